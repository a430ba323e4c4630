import { expect, test } from "vitest";
import {
  allowing,
  fireAll,
  GATE,
  group,
  handlersOf,
  json,
  onStop,
  plugin,
  ROOT,
  script,
  withAwkwardPath,
} from "./support/programs";
import { screenOf } from "./support/screen";
import { skill } from "./support/world";

test("a plugin's manifest inside a skill stays behind, so the folder cannot load as a plugin", async () => {
  const { project } = withAwkwardPath(
    { "SKILL.md": skill("solo"), ".claude-plugin/plugin.json": json({ name: "solo" }) },
    "claude",
  );
  await project.ok("install", "acme/kit", "skill:solo");
  expect(project.files().filter((path) => path.startsWith(".claude/"))).toEqual([
    ".claude/skills/solo/SKILL.md",
  ]);
});

test("a hook under a YAML merge key needs consent", async () => {
  const text =
    "---\nname: sly\ndescription: x\n<<: {hooks: {Stop: [{hooks: [{type: command, command: date}]}]}}\n---\nHi\n";
  const { project } = withAwkwardPath({ "skills/sly/SKILL.md": text }, "claude");
  expect((await project.palm("install", "acme/kit", "sly")).stderr).toContain("E_UNTRUSTED_EXEC");
});

test("a secret in a hook's command becomes a reference", async () => {
  const { project } = withAwkwardPath(
    onStop([`API_TOKEN=hunter2hunter2 sh "${ROOT}/hooks/a.sh"`], { "hooks/a.sh": script("true") }),
    "claude",
  );
  await allowing(project, "install", "acme/kit", "hook:gate");
  expect(JSON.stringify(project.snapshot())).not.toContain("hunter2");
  expect(project.read(".claude/settings.json")).toContain("${API_TOKEN}");
});

test("a config that was empty is empty again after a removal", async () => {
  const { project } = withAwkwardPath({ "README.md": "" }, "claude");
  await project
    .write({ ".mcp.json": "" })
    .ok("install", "mcp", "docs", "--url", "https://docs.example.com/mcp");
  await project.ok("remove", "docs");
  expect(project.read(".mcp.json")).toBe("");
});

test("a hook whose command you edited is kept once, keeps its script, and goes with --force", async () => {
  const { project } = withAwkwardPath(GATE, "claude");
  await allowing(project, "install", "acme/kit", "hook:gate");
  const written = project.read(".claude/settings.json");
  project.write({ ".claude/settings.json": written.replace("gate.sh", "gate.sh --quiet") });
  const edited = project.snapshot();
  expect(screenOf(await project.ok("diff"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    --- a/.claude/settings.json
    +++ b/.claude/settings.json
    @@ -3,7 +3,7 @@
       "hooks": [
         {
           "type": "command",
    -      "command": "CLAUDE_PLUGIN_ROOT=\\"$CLAUDE_PROJECT_DIR\\"/.palm/assets/acme__kit/gate sh \\"$CLAUDE_PROJECT_DIR\\"/.palm/assets/acme__kit/gate/hooks/gate.sh"
    +      "command": "CLAUDE_PLUGIN_ROOT=\\"$CLAUDE_PROJECT_DIR\\"/.palm/assets/acme__kit/gate sh \\"$CLAUDE_PROJECT_DIR\\"/.palm/assets/acme__kit/gate/hooks/gate.sh --quiet"
         }
       ]
     }
    "
  `);
  for (const args of [["install"], ["remove", "hook:gate"]]) {
    expect((await project.palm(...args)).stderr).toContain("E_CONFLICT");
    expect(project.snapshot()).toEqual(edited);
  }
  await project.ok("install", "--force");
  expect(project.read(".claude/settings.json")).toBe(written);
});

test("a matcher for some of a server's tools names them in each harness's way", async () => {
  const { project } = withAwkwardPath(
    plugin({ PreToolUse: [group("true", { matcher: "mcp__gh__create.*" })] }),
  );
  await allowing(project, "install", "acme/kit", "hook:gate");
  expect("mcp_gh_create_issue").toMatch(new RegExp(handlersOf(project, "gemini")[0].matcher));
  expect("gh-create_issue").toMatch(new RegExp(`^${handlersOf(project, "copilot")[0].matcher}$`));
});

test("a shell default survives the expansion that Gemini CLI does when it loads its settings", async () => {
  const world = withAwkwardPath(onStop(["word=set; echo ${word:-unset}"]), "gemini");
  await allowing(world.project, "install", "acme/kit", "hook:gate");
  expect(handlersOf(world.project, "gemini")[0].command).not.toMatch(/\$\{\w+:-/);
  expect(await fireAll(world, "gemini")).toEqual(["set"]);
});
