import { fileURLToPath, pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { contents, lockOf, manifestOf } from "../../apps/cli/test/support/checks";
import { allowing, json } from "../../apps/cli/test/support/programs";
import { BINARY, skill, TRIO } from "../../apps/cli/test/support/world";
import { ENTITIES, PLAIN_KIT } from "./support/kit";
import { below, bytesOf, fromWindows, onBothSystems, onWindows, worldOn } from "./support/windows";

const STUMBLE = fileURLToPath(new URL("../../apps/cli/test/support/stumble.mjs", import.meta.url));
const MINE = { ".claude/settings.json": '{\r\n  "model": "opus"\r\n}\r\n', "AGENTS.md": "# Ours\r\n" };

describe("in a project", () => {
  test("install, check, update, disable, enable and remove give the folder back", async () => {
    const { windows } = onBothSystems({ ...MINE, ...below("tools/kit", PLAIN_KIT) });
    const before = contents(windows);
    await allowing(windows, "install", ".\\tools\\kit", ...ENTITIES);
    expect(windows.read(".claude/skills/tdd/notes/steps.md")).toBe(TRIO["skills/tdd/notes/steps.md"]);
    expect(windows.read("palm.yaml")).toContain("./tools/kit");
    await windows.ok("check", { cwd: "tools" });

    windows.write({ "tools/kit/skills/tdd/notes/steps.md": "Then tidy.\n" });
    expect((await windows.palm("check")).code).toBe(1);
    await windows.ok("update", "--yes");
    expect(windows.read(".agents/skills/tdd/notes/steps.md")).toBe("Then tidy.\n");

    await windows.ok("disable", "skill:tdd");
    expect(windows.has(".claude/skills/tdd")).toBe(false);
    await windows.ok("enable", "skill:tdd");
    expect(windows.has(".claude/skills/tdd/SKILL.md")).toBe(true);

    await windows.ok("remove", "./tools/kit", "--all");
    expect(contents(windows)).toEqual({ ...before, "tools/kit/skills/tdd/notes/steps.md": "Then tidy.\n" });
  });

  test("disable, enable and adopt work on what palm did not write", async () => {
    const mine = {
      ".claude/skills/mine/SKILL.md": skill("mine"),
      ".claude/skills/mine/notes/a.md": "A.\n",
      ".mcp.json": json({ mcpServers: { docs: { type: "http", url: "https://docs.example.com/mcp" } } }),
    };
    const { windows, linux } = onBothSystems(mine, "claude");
    await windows.ok("disable", "skill:mine", "mcp:docs");
    expect(windows.has(".claude/skills/mine/SKILL.md")).toBe(false);
    await windows.ok("enable", "skill:mine", "mcp:docs");
    expect(contents(windows)).toEqual(mine);
    await windows.ok("adopt", "skill:mine", "mcp:docs");
    expect(windows.read("agent-kit/skills/mine/notes/a.md")).toBe("A.\n");
    expect(windows.read("palm.yaml") + windows.read("palm.lock.yaml")).not.toContain("\\");
    await linux.ok("check");
  });

  test("a server that needs sh says so, until that is on the PATH", async () => {
    const { windows } = onBothSystems({ ...below("kit", PLAIN_KIT), "git/bin/sh.exe": "" }, "codex");
    const install = ["install", "./kit", "mcp:helper"];
    expect((await allowing(windows, ...install)).output).toContain(
      "start mcp:helper with sh, which is not on the PATH",
    );
    await windows.ok("remove", "mcp:helper");
    const env = { WINEPATH: onWindows(`${windows.path}/git/bin`) };
    expect((await allowing(windows, ...install, { env })).output).not.toContain("PATH");
  });

  test("the next run undoes one that was killed", async () => {
    const { windows } = onBothSystems({ ...MINE, ...below("kit", TRIO) });
    const before = windows.snapshot();
    const env = {
      NODE_OPTIONS: `--import=${pathToFileURL(STUMBLE).href.replace("///", "///Z:/")}`,
      STUMBLE: JSON.stringify({ after: "\\AGENTS.md", signal: "SIGKILL" }),
    };
    expect((await windows.palm("install", "./kit", "--all", { env })).code).not.toBe(0);
    expect(windows.read("AGENTS.md")).toContain("Write short functions.");
    expect(windows.has("palm.lock.yaml")).toBe(false);

    expect((await windows.ok("install")).output).toContain("Undid a run that was cut short.");
    const { "palm.lock.yaml": _, ...after } = windows.snapshot();
    expect(after).toEqual(before);
  });
});

describe("with -g", () => {
  test("a source on another drive installs into the profile, and goes again", async () => {
    const world = onBothSystems();
    const { windows, home } = world;
    const kit = worldOn("E:").folder("my kit").write(PLAIN_KIT);
    const name = onWindows(kit.path).replaceAll("\\", "/");
    await allowing(
      windows,
      "install",
      "-g",
      onWindows(kit.path),
      ...ENTITIES,
      "--target",
      "claude,codex,copilot",
    );
    expect(home.has(".claude/skills/tdd/SKILL.md")).toBe(true);
    expect(home.read(".claude/settings.json")).toContain('\\"$HOME\\"/.palm/assets/');
    expect(Object.keys(manifestOf(fromWindows(world, world.folder("home/.palm"))).sources)).toEqual([name]);
    expect(home.read(".palm/palm.lock.yaml")).not.toMatch(/\\[^"]/);
    await windows.ok("check", "-g");

    await windows.ok("disable", "-g", "skill:tdd");
    expect(home.has(".claude/skills/tdd")).toBe(false);
    await windows.ok("remove", "-g", name, "--all");
    expect(home.files().filter((path) => !path.startsWith(".palm/"))).toEqual([]);
  });

  test("homes that variables move to another drive are followed", async () => {
    const { windows, home } = onBothSystems();
    home.write(below("kit", PLAIN_KIT));
    const other = worldOn("E:").folder("settings");
    const env = { CLAUDE_CONFIG_DIR: onWindows(other.path), PALM_HOME: `${onWindows(other.path)}\\palm` };
    await allowing(windows, "install", "-g", "~\\kit", ...ENTITIES, "--target", "claude", { env });
    expect(other.has("skills/tdd/SKILL.md")).toBe(true);
    expect(other.read("palm/palm.yaml")).toContain("~/kit");
    expect(other.read("settings.json")).toContain(`${env.PALM_HOME.replaceAll("\\", "/")}/assets/`);
    await windows.ok("check", "-g", { env });
  });
});

describe("paths", () => {
  test("a drive letter, another case and backslashes all name the one source and place", async () => {
    const { windows } = onBothSystems(below("tools/kit", TRIO), "claude,codex");
    await windows.ok("install", `${onWindows(windows.path).toLowerCase()}\\TOOLS\\Kit\\`, "skill:tdd");
    await windows.ok("install", "..\\tools\\kit", "style", "--at", "apps\\web", { cwd: "tools" });
    expect(Object.keys(manifestOf(windows).sources)).toEqual(["./tools/kit"]);
    expect(windows.read("tools/apps/web/AGENTS.md")).toContain("Write short functions.");
    expect(windows.read("palm.yaml") + windows.read("palm.lock.yaml")).not.toContain("\\");
  });

  test("a folder that differs only in case is the user's", async () => {
    const mine = { ".Claude/Skills/TDD/skill.md": "Mine.\n" };
    const { windows } = onBothSystems({ ...mine, ...below("kit", TRIO) }, "claude");
    const before = windows.snapshot();
    expect((await windows.palm("install", "./kit", "skill:tdd")).stderr).toContain("E_CONFLICT");
    expect(windows.snapshot()).toEqual(before);
  });

  test("a harness's folder in another case gets the files, and the lock its usual name", async () => {
    const { windows } = onBothSystems({ ".Claude/notes.md": "Mine.\n", ...below("kit", TRIO) }, "claude");
    await windows.ok("install", "./kit", "skill:tdd");
    expect(windows.has(".Claude/skills/tdd/SKILL.md")).toBe(true);
    expect(JSON.stringify(lockOf(windows))).not.toContain(".Claude");
    await windows.ok("check");
  });

  test("a file whose name changes only in case stays", async () => {
    const { windows } = onBothSystems(below("kit", TRIO), "claude");
    await windows.ok("install", "./kit", "skill:tdd");
    windows.write({ "kit/skills/tdd/notes/steps.md": null, "kit/skills/tdd/notes/Steps.md": "New.\n" });
    await windows.ok("install");
    const copies = Object.entries(bytesOf(windows)).filter(([path]) =>
      path.startsWith(".claude/skills/tdd/notes"),
    );
    expect(copies.map(([, text]) => text)).toEqual(["New.\n"]);
    await windows.ok("check");
  });

  test("a reserved name is refused, and the rest installs", async () => {
    const files = { ...TRIO, "skills/ports/SKILL.md": skill("ports"), "skills/ports/aux.md": "Aux.\n" };
    const { windows } = onBothSystems(below("kit", files), "claude");
    expect((await windows.palm("install", "./kit", "skill:ports")).stderr).toContain(
      "does not allow the name of aux.md",
    );
    expect((await windows.palm("install", "./kit", "skill:tdd", "--as", "nul")).code).toBe(2);
    expect(windows.has(".claude")).toBe(false);
    await windows.ok("install", "./kit", "--all");
    expect([windows.has(".claude/skills/tdd"), windows.has(".claude/skills/ports")]).toEqual([true, false]);
  });

  test("a hint runs when it is pasted into cmd", async () => {
    const { windows } = onBothSystems(below("my kit", TRIO), "claude");
    const { hint } = await windows.palm("install", ".\\my kit", "skill:tddd");
    const paste = `
      const [binary, line] = [process.env.PALM, process.env.LINE];
      require("fs").writeFileSync("paste.cmd", line.replace("palm", '"' + process.execPath + '" "' + binary + '"'));
      process.exitCode = require("child_process").spawnSync("cmd", ["/c", "paste.cmd"], { stdio: "inherit" }).status;`;
    const env = { PALM: onWindows(BINARY), LINE: hint };
    const pasted = await windows.node("--eval", paste, { env });
    expect(windows.has(".claude/skills/tdd/SKILL.md"), pasted.output).toBe(true);
  });
});
