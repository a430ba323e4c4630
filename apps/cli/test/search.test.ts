import { expect, test } from "vitest";
import { described, searching, serve, skillsIndex } from "../../../packages/engine/test/search/support";
import { onTerminal } from "./support/terminal";

const SOURCES = {
  "acme/kit": described("release-notes", "Writes release notes"),
  "other/kit": described("daily-notes", "Keeps a diary"),
};

async function world() {
  const made = searching("catalogs: [acme/kit]", SOURCES);
  made.env.PALM_SKILLS_API = (await serve(skillsIndex([{ source: "other/kit", name: "daily-notes" }]))).url;
  return made;
}

test("a hit's printed command installs it", async () => {
  const { project } = await world();
  const { stdout } = await project.ok("search", "notes");
  expect(stdout).toBe(
    "skill\trelease-notes\tacme/kit\tWrites release notes\tpalm install acme/kit skill:release-notes\n" +
      "skill\tdaily-notes\tother/kit\tFrom the skills.sh index, with 1 install\tpalm install other/kit skill:daily-notes\n",
  );
  await project.paste(stdout.trim().split("\t").at(-1));
  expect(project.has(".claude/skills/daily-notes/SKILL.md")).toBe(true);
  expect((await project.ok("search", "diary", "--json")).json().items).toEqual([
    {
      kind: "skill",
      name: "daily-notes",
      source: "other/kit",
      foundIn: "cache",
      description: "Keeps a diary",
      installed: true,
      install: "palm install other/kit skill:daily-notes",
    },
  ]);
});

test("a search that failed in part, or as a whole, does not say that nothing was found", async () => {
  const { project, env } = searching("", {});
  env.PALM_MCP_REGISTRY = (await serve((_, response) => response.writeHead(503).end())).url;
  const none = await project.palm("search", "notes");
  expect(none).toMatchObject({ code: 1, stderr: expect.stringContaining("E_NETWORK") });
  env.PALM_SKILLS_API = (await serve(skillsIndex([]))).url;
  const some = await project.ok("search", "notes");
  expect(some.stderr).toMatch(/The MCP registry .*HTTP 503.*The search was incomplete/s);
  expect(none.output + some.output).not.toMatch(/nothing/i);
});

test("on a terminal the first search shows progress, leaving the list is no failure, and ticked hits are installed", async () => {
  const made = await world();
  const left = await onTerminal(made, ["search", "notes"], ["\x03"]);
  expect(left.screen).toContain("Reading what acme/kit offers…");
  expect(left.screen).toContain(
    "skill:release-notes  acme/kit\n  Writes release notes\n  palm install acme/kit skill:release-notes\n",
  );
  expect([left.code, made.project.has(".claude")]).toEqual([0, false]);

  expect((await onTerminal(made, ["search", "notes"], ["\t\x1b[B\t"])).code).toBe(0);
  expect(made.project.files().filter((path) => path.endsWith("SKILL.md"))).toEqual([
    ".claude/skills/daily-notes/SKILL.md",
    ".claude/skills/release-notes/SKILL.md",
  ]);
});
