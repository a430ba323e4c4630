import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { group, json, servers } from "./support/programs";
import { onTerminal, settled } from "./support/terminal";
import { createWorld } from "./support/world";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** The pages that have transcripts, each with what its project holds beside `team-kit`. */
const PAGES = {
  "docs/getting-started.md": async () => {},
  "docs/cli.md": (project) => project.ok("init", "--target", "claude"),
  "docs/existing-setup.md": async (project) => {
    project.write({
      ".claude/settings.json": json({ hooks: { PostToolUse: [group("sh .claude/hooks/format.sh")] } }),
      ...servers({
        docs: {
          type: "http",
          url: "https://docs.example.com/mcp",
          headers: { "X-Api-Key": "k3Zp9Qw7Lm2Xv8Rt" },
        },
      }),
    });
    await project.ok("install", "./team-kit", "root-cause", "--target", "claude,cursor");
    await project.ok("disable", "mcp:docs");
  },
};

/** Each `$ command` of a page's `console` blocks, with the text below it. */
function stepsOf(page) {
  const blocks = [...readFileSync(join(ROOT, page), "utf8").matchAll(/^```console\n(.*?)^```$/gms)];
  return blocks
    .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
    .map((step) => ({
      command: step.slice(0, step.indexOf("\n")),
      shown: step.slice(step.indexOf("\n") + 1),
    }));
}

/** What a terminal of 80 columns shows. Questions get the answers that the page gives them. */
async function replay(world, { command, shown }) {
  const [program, ...args] = command.split(" ");
  if (program !== "palm") return (await world.project.paste(command)).output;
  const answers = [...shown.matchAll(/\[y\/N[^\]]*\] (.*)/g)].map(([, answer]) => answer);
  return settled((await onTerminal(world, args, answers, { COLUMNS: "80" })).screen);
}

test.each(Object.keys(PAGES))("the transcript in %s is what palm prints", async (page) => {
  const world = createWorld();
  cpSync(join(ROOT, "examples/team-kit"), join(world.project.path, "team-kit"), { recursive: true });
  await PAGES[page](world.project);
  for (const step of stepsOf(page)) expect(await replay(world, step), `$ ${step.command}`).toBe(step.shown);
});

test("those are all the pages with a transcript", () => {
  const pages = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)];
  expect(pages.filter((page) => stepsOf(page).length > 0).sort()).toEqual(Object.keys(PAGES).sort());
});
