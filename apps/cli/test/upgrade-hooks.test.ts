import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { fire, handlersOf, trustOf } from "./support/programs";
import { publishStored, readStored } from "./support/stored";
import { createWorld } from "./support/world";

// Projects with guards for six targets, as the build of fc8ae78 wrote them. scripts/record-upgrade.mjs has their source.
describe.each([
  ["no key set", "renderer-1-guards"],
  ["loadOnce and bridgeHooks", "renderer-1-bridged-guards"],
])("an earlier palm's hooks, with %s", (_, recording) => {
  function oldProject() {
    const world = createWorld();
    world.project.write(JSON.parse(readStored(recording, "project.json"))).git("add", "-A");
    return world;
  }
  const findings = async (project) =>
    (await project.palm("check", "--json"))
      .json()
      .items.filter(({ level }) => level !== "info")
      .map(({ level, code, entity }) => `${level} ${code} ${entity}`);

  test("are only outdated to check, which needs no source", async () => {
    expect((await findings(oldProject().project)).sort()).toEqual([
      "warning outdated-render hook:before",
      "warning outdated-render hook:gate",
    ]);
  });

  test("get the new handlers and bridge from a plain install, with no question", async () => {
    const world = oldProject();
    const { project } = world;
    const trust = trustOf(project);
    publishStored(world, recording);
    await project.ok("install");
    await project.ok("check", "--strict", "--sources");
    expect(trustOf(project)).toEqual(trust);

    const guards = handlersOf(project, "codex");
    expect(guards.map(({ matcher }) => matcher).sort()).toEqual(["Bash", "Edit", "mcp__my_db__drop"]);
    const shellGuard = guards.find(({ matcher }) => matcher === "Bash");
    const answers = ["git push", "git pull"].map((command) =>
      fire(world, "codex", shellGuard, {
        input: JSON.stringify({ tool_name: "Bash", tool_input: { command } }),
      }),
    );
    expect(await Promise.all(answers)).toEqual([expect.stringContaining('"deny"'), "{}"]);
  });

  test("still fail check with another command, even when the lock is edited to match", async () => {
    const { project } = oldProject();
    const path = ".github/hooks/gate.json";
    const hash = (text) => createHash("sha256").update(text).digest("hex");
    const [before, after] = [project.read(path), project.read(path).replace("deny.sh", "other.sh")];
    const lock = project.read("palm.lock.yaml").replace(hash(before), hash(after));
    project.write({ [path]: after, "palm.lock.yaml": lock });
    expect(await findings(project)).toContain("error other-command hook:gate");
  });
});
