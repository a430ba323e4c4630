import { expect, test } from "vitest";
import { manifestOf } from "./support/checks";
import {
  allowing,
  asks,
  consentLines,
  GATE,
  group,
  handlersOf,
  json,
  ROOT,
  SERVER,
  script,
  servers,
  trustOf,
} from "./support/programs";
import { executable, skill, withKit } from "./support/world";

const hook = (event, command, keys) => ({
  "hooks/hooks.json": json({ hooks: { [event]: [group(command, keys)] } }),
});
const command = `sh "${ROOT}/hooks/gate.sh"`;
const helper = (keys) =>
  servers({ helper: { command: "node", args: [`${ROOT}/server.js`], env: { A: "1" }, ...keys } });
const reader = script(`cat "$(dirname "$0")/../notes.txt"`);
const files = {
  ...GATE,
  ...SERVER,
  ...helper(),
  "hooks/gate.sh": reader,
  "notes.txt": "One.\n",
  "skills/live/SKILL.md": skill("live", "Now: !`date`\n"),
  "skills/live/more.md": "One.\n",
};
const CHANGES = [
  [
    "a new server",
    "mcp:extra",
    servers({ ...JSON.parse(helper()[".mcp.json"]).mcpServers, extra: { command: "true" } }),
  ],
  ["a changed command", "hook:gate", hook("PreToolUse", `${command} -v`, { matcher: "Bash" })],
  ["a changed event", "hook:gate", hook("PostToolUse", command, { matcher: "Bash" })],
  ["a changed matcher", "hook:gate", hook("PreToolUse", command, { matcher: "Edit" })],
  ["a script's byte", "hook:gate", { "hooks/gate.sh": executable(`${reader.content} `) }],
  [
    "a script's line ends",
    "hook:gate",
    { "hooks/gate.sh": executable(reader.content.replaceAll("\n", "\r\n")) },
  ],
  ["a mode bit", "hook:gate", { "hooks/gate.sh": reader.content }],
  ["a file that a script reads", "hook:gate", { "notes.txt": "Two.\n" }],
  ["a server's script", "mcp:helper", { "server.js": "console.log(2);\n" }],
  ["an environment key", "mcp:helper", helper({ env: { A: "1", B: "${B}" } })],
  ["a literal environment value", "mcp:helper", helper({ env: { A: "2" } })],
  ["a working folder", "mcp:helper", helper({ cwd: "/tmp" })],
  ["a file in a gated skill's folder", "skill:live", { "skills/live/more.md": "Two.\n" }],
];

test("each change to what runs asks for that program alone, and other commits ask nothing", async () => {
  const { project, kit } = withKit(files, "claude,codex");
  await allowing(project, "install", "acme/kit#main", "plugin:gate");
  const [trusted, manifest] = [trustOf(project), project.read("palm.yaml")];
  const moveTo = (branch, change) => {
    kit.git("checkout", "-q", "-b", branch, "main");
    kit.commit(change);
    project.write({ "palm.yaml": manifest.replace("ref: main", `ref: ${branch}`) });
  };

  for (const [index, [what, program, change]] of CHANGES.entries()) {
    moveTo(`change-${index}`, change);
    const { pins = "" } = consentLines(await project.palm("install", "--yes"));
    expect.soft(pins.replace(/@acme\/kit=sha256:\w+/g, ""), what).toBe(program);
  }
  moveTo("prose", { "skills/tdd/SKILL.md": skill("tdd", "Newer.\n") });
  await project.ok("install", "--yes");
  expect(project.read(".claude/skills/tdd/SKILL.md")).toContain("Newer.");
  expect(trustOf(project)).toEqual(trusted);
});

test("an added target does not ask, and trust removed from the lock does", async () => {
  const { project } = withKit(GATE, "claude");
  await allowing(project, "install", "acme/kit", "hook:gate");
  const trusted = trustOf(project);
  project.write({ "palm.yaml": project.read("palm.yaml").replace("[claude]", "[claude, gemini]") });
  await project.ok("install");
  expect(manifestOf(project).targets).toContain("gemini");
  expect(handlersOf(project, "gemini")).toHaveLength(1);
  expect(trustOf(project)).toEqual(trusted);

  project.write({
    "palm.lock.yaml": project.read("palm.lock.yaml").replace(/^ +trust:.*\n( +- sha256.*\n)*/m, ""),
  });
  expect(trustOf(project)).toEqual([]);
  expect(consentLines(await asks(project)).pins).toBe(`hook:gate@acme/kit=${trusted}`);
});

test("a lock from a palm that rendered differently does not ask", async () => {
  const { project } = withKit(GATE, "claude");
  await allowing(project, "install", "acme/kit", "hook:gate");
  const lock = project.read("palm.lock.yaml");
  const older = lock.replace(/(render\w*|revision): \d+/g, "$1: 0");
  expect(older).not.toBe(lock);
  project.write({ "palm.lock.yaml": older, ".claude": null, ".palm": null });

  await project.ok("install");
  expect(handlersOf(project, "claude")).toHaveLength(1);
});
