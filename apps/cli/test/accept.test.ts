import { expect, test } from "vitest";
import { manifestOf, refuses } from "./support/checks";
import { allowing, GATE } from "./support/programs";
import { screenOf } from "./support/screen";
import { skill, TRIO, withKit } from "./support/world";

const settings = (...commands) => ({
  ".claude/settings.json": JSON.stringify({
    hooks: { Stop: [{ hooks: commands.map((command) => ({ type: "command", command })) }] },
  }),
});
const withHiddenCharacter = (name) => ({ [`skills/${name}/SKILL.md`]: skill(name, "One\u200btwo.\n") });

/** Pastes into palm.yaml what a failed strict check says to add. */
async function acceptWarning(project) {
  const { stderr } = await refuses(project, "E_CHECK", "check", "--strict");
  project.write({ "palm.yaml": `${project.read("palm.yaml")}${/accept: \[.*/.exec(stderr)[0]}\n` });
}

test("an accepted warning passes a strict check, for that entry alone", async () => {
  const { project } = withKit({ ...withHiddenCharacter("known"), ...withHiddenCharacter("later") }, "claude");
  await project.ok("install", "acme/kit", "known");
  await acceptWarning(project);
  const passed = await project.ok("check", "--strict", { env: { GITHUB_ACTIONS: "true" } });
  expect(passed.output).toBe("Checked 1 entry: no problems, and 1 accepted warning.\n");
  expect(screenOf(await project.ok("check", "--verbose"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    i hidden-unicode skill:known: .claude/skills/known/SKILL.md holds the hidden character U+200B (invisible).
      fix: Have it taken out of the source, or remove the entity.
    Checked 1 entry: no problems, and 1 accepted warning.
    "
  `);
  expect((await project.ok("check", "--json")).json()).toMatchObject({
    items: [{ code: "hidden-unicode", level: "info", accepted: true }],
    warnings: [],
  });

  await project.ok("install", "acme/kit", "later");
  expect(manifestOf(project).accept).toEqual([{ code: "hidden-unicode", entry: "skill:known" }]);
  const { stderr } = await refuses(project, "E_CHECK", "check", "--strict");
  expect(stderr.match(/^! .*?:\w+/gm)).toEqual(["! hidden-unicode skill:later"]);
});

test("an install does not repeat an accepted warning", async () => {
  const { project } = withKit(withHiddenCharacter("known"), "claude");
  expect(screenOf(await project.ok("install", "acme/kit", "known", "--dry-run"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    + skill  known  acme/kit [COMMIT]  .claude/skills/known/
    i Saved ref: main for acme/kit, since it has no release tag. Edit palm.yaml to follow another.
    1 added. Dry run: 4 files would change, and none did.
    --- stderr
    ! skill:known: skills/known/SKILL.md:5 holds U+200B, an invisible character.
    "
  `);
  project.write({
    "palm.yaml": 'targets: [claude]\naccept:\n  - { code: hidden-unicode, entry: "skill:known" }\n',
  });
  expect((await project.ok("install", "acme/kit", "known")).output).not.toContain("invisible");
});

test("accepting a foreign program accepts neither another in its file, nor a change to it", async () => {
  const { project } = withKit({}, "claude");
  project.write(settings("make lint"));
  await acceptWarning(project);
  await project.ok("check", "--strict");
  for (const commands of [["make lint", "make deploy"], ["make lint deploy"]]) {
    project.write(settings(...commands));
    const { stderr } = await refuses(project, "E_CHECK", "check", "--strict");
    expect(stderr.match(/explain: .*/g)).toEqual([`explain: ${commands.at(-1)}`]);
  }
});

test("an error cannot be accepted", async () => {
  const { project } = withKit({}, "claude");
  await project.ok("install", "mcp", "docs", "--url", "https://docs.example.com/mcp");
  const manifest = project.read("palm.yaml");
  const accepting = (code) => ({ "palm.yaml": `${manifest}accept: [{ code: ${code}, entry: .mcp.json }]\n` });
  project.write({ ...accepting("unreadable"), ".mcp.json": "{" });
  expect(screenOf(await refuses(project, "E_CHECK", "check"))).toMatchInlineSnapshot(`
    "exit 1
    --- stderr
    x unreadable: .mcp.json:1: close brace expected.
      fix: Repair .mcp.json.
    x E_CHECK: The check found 1 problem. Each fix is an edit by hand. To look closer:
        palm scan
    "
  `);
  project.write(accepting("secret"));
  expect((await refuses(project, "E_PARSE", "check")).stderr).toMatch(/secret.*foreign-program/s);
});

test("a fresh install of every kind for six targets needs none", async () => {
  const { project } = withKit({ ...TRIO, ...GATE });
  await allowing(project, "install", "acme/kit", "plugin:gate", "style");
  await project.ok("install", "mcp", "docs", "--url", "https://docs.example.com/mcp");
  expect((await project.ok("check", "--strict", "--sources", "--json")).json().items).toEqual([]);
});
