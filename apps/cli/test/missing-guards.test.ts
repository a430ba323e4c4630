import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { lockOf } from "./support/checks";
import { allowing, GATE } from "./support/programs";
import { SIX, withKit } from "./support/world";

describe.each([
  ["a lock with a digest", {}, "incomplete"],
  ["a lock without one", { renderer: 1, digest: undefined }, "outdated-render"],
])("in %s", (_, keys, code) => {
  test.each([
    ".claude/settings.json",
    ".github/hooks/gate.json",
    ".palm/bridge/claude-hook.cjs",
    ".palm/bridge/claude-hook.sh",
    ".opencode/plugins/palm-bridge.js",
  ])("deleting %s along with its line fails check --strict, and install puts it back", async (path) => {
    const { project } = withKit(GATE);
    project.write({ "palm.yaml": `targets: [${SIX}]\n` });
    await allowing(project, "install", "acme/kit", "hook:gate");
    const [text, lock] = [project.read(path), lockOf(project)];
    const entry = Object.assign(lock.entries[0], keys);
    await project.write({ "palm.lock.yaml": stringify(lock) }).ok("check", "--strict");

    delete entry.files[path];
    entry.fragments = entry.fragments.filter(({ file }) => file !== path);
    project.write({ "palm.lock.yaml": stringify(lock), [path]: null });
    const { ok, items } = (await project.palm("check", "--strict", "--json")).json();
    expect([ok, items]).toMatchObject([false, [{ code, fix: "palm install" }]]);
    await project.ok("install");
    expect(project.read(path)).toBe(text);
  });
});
