import { browse, install } from "@palm/engine";
import { expect, test } from "vitest";
import { manifestOf, written } from "../../../apps/cli/test/support/checks";
import { skill, TRIO } from "../../../apps/cli/test/support/world";
import { embed } from "./support";

const HOST = "https://git.example.com";
const URL = `${HOST}/acme/kit`;

/** `acme/kit` under a second host name, with more on the branch `feature/x`. */
function hosted() {
  const world = embed(TRIO);
  world.configureGit(`url.file://${world.mirror}/.insteadOf`, `${HOST}/`);
  world.kit.git("checkout", "-qb", "feature/x");
  world.kit.commit({ "skills/lint/SKILL.md": skill("lint") });
  world.kit.git("checkout", "-q", "main");
  return world;
}

test("links to a folder and to a skill's file become a URL, a ref and a root", async () => {
  const { context, project } = hosted();
  for (const path of [
    "-/tree/feature/x/skills/lint?ref_type=heads",
    "raw/branch/main/skills/tdd/notes/steps.md#L1",
  ])
    await install(context, { source: `${URL}/${path}`, all: true });
  expect(manifestOf(project).sources).toEqual({
    kit: { url: URL, ref: "feature/x", root: "skills/lint", skills: ["lint"] },
    "kit-tdd": { url: URL, ref: "main", root: "skills/tdd", skills: ["tdd"] },
  });
});

test("a link to an agent's file, or to a folder of rules, offers just that", async () => {
  const { context, project } = hosted();
  await install(context, {
    source: "https://raw.githubusercontent.com/acme/kit/main/agents/reviewer.md",
    all: true,
  });
  expect(manifestOf(project).sources).toEqual({ "acme/kit": { ref: "main", agents: ["reviewer"] } });
  const { items } = await browse(context, { source: "github.com/acme/kit/tree/main/rules" });
  expect(items.map(({ selector }) => selector)).toEqual(["instruction:style"]);
  const inSkill = await browse(context, { source: "github.com/acme/kit/tree/main/skills/tdd/notes" });
  expect(inSkill.source).toBe("acme/kit/skills/tdd");
});

test("a clone URL that has a link's shape is still that repository", async () => {
  const { context, source } = hosted();
  source("team/tools/src/kit", { "SKILL.md": skill("deep") });
  expect(await browse(context, { source: `${HOST}/team/tools/src/kit` })).toMatchObject({
    url: `${HOST}/team/tools/src/kit`,
    items: [{ name: "deep" }],
  });
});

test("a name may follow an @, and a version there gets the command with a #", async () => {
  const { context, project } = hosted();
  const { hint } = await install(context, { source: "acme/kit@main", names: ["style"] }).catch(
    (error) => error,
  );
  expect(hint).toMatch(/^palm install '?acme\/kit#main'? style$/);
  expect((await project.paste(`${hint} && palm install acme/kit@reviewer`)).code).toBe(0);
  expect(written(project)).toEqual([".claude/agents/reviewer.md", ".claude/rules/style.md"]);
});

test.each([
  ["kit", { hint: "palm install ./kit tdd" }],
  ["tools/kit", { message: expect.stringContaining("write ./tools/kit") }],
])("the folder %s, typed without its ./, is offered with it", async (folder, advice) => {
  const { project, context } = embed({}, "claude");
  project.write({ [`${folder}/skills/tdd/SKILL.md`]: skill("tdd") });
  await expect(install(context, { source: folder, names: ["tdd"] })).rejects.toMatchObject({
    code: "E_NOT_FOUND",
    ...advice,
  });
});
