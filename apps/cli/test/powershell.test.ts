import { describe, expect, test } from "vitest";
import { filesIn } from "./support/checks";
import { allowing, asks, handlersOf, json, script, trustOf } from "./support/programs";
import { publishStored, readStored } from "./support/stored";
import { createWorld, withKit } from "./support/world";

const kitWith = (powershell) => ({
  "hooks/gate/hooks.json": json({
    version: 1,
    hooks: { sessionEnd: [{ type: "command", bash: "./scripts/tell.sh", powershell }] },
  }),
  "scripts/tell.sh": script("echo told"),
  "windows/tell.ps1": "Write-Output told\n",
});
const INSTALL = ["acme/kit", "hook:gate"];

describe("a Copilot hook's PowerShell line", () => {
  test.each(["copilot", "claude", "codex,copilot"])("is in the review for %s", async (targets) => {
    const { project } = withKit(kitWith("Write-Output marker"), targets);
    expect((await asks(project, ...INSTALL)).output).toContain("on Windows: Write-Output marker");
  });

  test("brings its script, and a change to either needs a new yes", async () => {
    const { project, kit } = withKit(kitWith(".\\windows\\tell.ps1"), "copilot");
    await allowing(project, "install", ...INSTALL);
    expect(handlersOf(project, "copilot")[0].powershell).toMatch(
      /; & "\$\{CLAUDE_PLUGIN_ROOT\}\/.*windows\/tell\.ps1"$/,
    );
    expect(filesIn(project, ".palm/assets")).toContain("acme__kit/gate/windows/tell.ps1");
    for (const change of [
      { "windows/tell.ps1": "Write-Output other\n" },
      kitWith(".\\windows\\tell.ps1 -All"),
    ]) {
      const trusted = trustOf(project);
      kit.commit(change);
      await allowing(project, "update", "--yes");
      expect(trustOf(project)).not.toEqual(trusted);
    }
  });

  test("that the build of fc8ae78 dropped is no fault to check, and install asks before it adds it", async () => {
    const world = createWorld();
    const project = world.project.write(JSON.parse(readStored("renderer-1-powershell", "project.json")));
    await project.ok("check");
    publishStored(world, "renderer-1-powershell");
    expect((await asks(project)).output).toContain("on Windows: Write-Output told");
    await allowing(project, "install");
    expect(handlersOf(project, "copilot")[0].powershell).toBe("Write-Output told");
    await project.ok("check", "--strict");
  });

  test("gives way to the POSIX line when the source lacks its script", async () => {
    const { project } = withKit(kitWith("./windows/gone.ps1"), "copilot");
    expect((await allowing(project, "install", ...INSTALL, "--verbose")).output).toContain("powershell");
    const [{ powershell }] = handlersOf(project, "copilot");
    expect(powershell).toContain("scripts/tell.sh");
    expect(powershell).not.toContain("gone.ps1");
  });
});

test.each([
  ["copilot", ".github/hooks/gate.json", "Write-Output one", "Write-Output one"],
  ["codex", ".codex/hooks.json", undefined, "unset GIT_DIR"],
])("check takes an edit of %s's line for Windows for another command", async (target, path, line, text) => {
  const { project } = withKit(kitWith(line), target);
  await allowing(project, "install", ...INSTALL);
  project.write({ [path]: project.read(path).replace(text, "other") });
  const { items } = (await project.palm("check", "--json")).json();
  expect(items.map(({ code }) => code)).toContain("other-command");
});
