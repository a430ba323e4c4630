import { check, install } from "@palm/engine";
import { expect, test } from "vitest";
import { group, json, onStop, ROOT, script } from "../../../apps/cli/test/support/programs";
import { agent, skill } from "../../../apps/cli/test/support/world";
import { embed } from "./support";

const stop = (command) => json({ hooks: { Stop: [group(command)] } });

async function installed(files) {
  const { project, context } = embed(files, "claude,codex");
  await install({ ...context, consent: async () => true }, { source: "acme/kit", names: ["plugin:gate"] });
  const { findings } = await check(context, {});
  expect(findings.filter(({ level }) => level === "error")).toEqual([]);
  return project;
}

test("a harness whose own hook file has scripts that cannot be found gets the main one", async () => {
  const project = await installed(
    onStop([`sh "${ROOT}/hooks/stop.sh"`], {
      "hooks/stop.sh": script(),
      "hooks/codex-hooks.json": stop('it=hooks/stop.sh; sh "$HOME/.codex/gate/$it"'),
    }),
  );
  expect(project.read(".codex/hooks.json")).toContain("acme__kit/gate/hooks/stop.sh");
});

test("a variable that a hook sets to a script of the project is no missing script", async () => {
  const project = await installed(onStop(['it=tools/lint.sh; [ ! -f "$it" ] || sh "$it"']));
  expect(project.read(".claude/settings.json")).toContain("it=tools/lint.sh");
});

test("Claude Code gets neither a spare hook file nor one that only another manifest declares", async () => {
  const project = await installed({
    ".claude-plugin/plugin.json": json({ name: "gate" }),
    ".codex-plugin/plugin.json": json({ name: "gate", hooks: "./other/hooks.json" }),
    "other/hooks.json": stop("echo declared"),
    "hooks/hooks-template.json": stop("echo spare"),
    "skills/go/SKILL.md": skill("go"),
  });
  expect(project.read(".codex/hooks.json")).toContain("echo declared");
  expect(project.read(".codex/hooks.json")).not.toContain("echo spare");
  expect(project.has(".claude/settings.json")).toBe(false);
});

test("an agent goes without the hooks for which Claude Code would drop it", async () => {
  const hooks = { PreToolUse: [{ matcher: "Bash", command: "echo flat" }], Stop: [group("echo grouped")] };
  const project = await installed({
    ".claude-plugin/plugin.json": json({ name: "gate" }),
    "agents/helper.md": agent("helper", `hooks: ${JSON.stringify(hooks)}`),
  });
  expect(project.read(".claude/agents/helper.md")).toContain("echo grouped");
  expect(project.read(".claude/agents/helper.md")).not.toContain("echo flat");
});
