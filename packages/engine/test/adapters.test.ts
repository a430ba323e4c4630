import { adopt, check, install, remove, sync, update } from "@palm/engine";
import { defineTarget, TARGETS } from "@palm/targets";
import { describe, expect, test } from "vitest";
import { group, json } from "../../../apps/cli/test/support/programs";
import { embed } from "./support";

const hooks = (command, event = "PreToolUse") => json({ hooks: { [event]: [group(command)] } });
const consent = async () => true;
const acme = defineTarget({
  id: "acme",
  name: "Acme",
  hooks: { places: { project: ".acme/settings.json" }, events: { PreToolUse: "beforeCall" } },
});

describe("knowing one more harness", () => {
  test.each(["hooks/acme-lint/hooks.json", "hooks/acme/hooks.json", "hooks/hooks.acme.json"])(
    "changes no name or hash of %s",
    async (path) => {
      const { project, context } = embed({ [path]: hooks("echo lint") });
      await install({ ...context, consent }, { source: "acme/kit", names: ["hook:*"], allowExec: ["all"] });
      const before = project.snapshot();
      expect(project.read("palm.lock.yaml")).toContain("echo lint");
      await update({ ...context, adapters: [acme] }, { yes: true });
      expect(project.snapshot()).toEqual(before);
    },
  );

  test("lets adopt convert a hook from its dialect", async () => {
    const { project, context } = embed({}, "claude,acme");
    project.write({ ".acme/settings.json": hooks("sh lint.sh", "beforeCall") });
    await adopt({ ...context, consent, adapters: [acme] }, { names: ["hook:lint"] });
    expect(Object.keys(JSON.parse(project.read(".claude/settings.json")).hooks)).toEqual(["PreToolUse"]);
    expect(Object.keys(JSON.parse(project.read(".acme/settings.json")).hooks)).toEqual(["beforeCall"]);
  });
});

describe("a new version of a bridge", () => {
  const BRIDGE = ".palm/bridge/claude-hook.sh";
  const gemini = TARGETS.find(({ id }) => id === "gemini");
  const bridge = { ...gemini.hooks.bridge, text: `${gemini.hooks.bridge.text} ` };
  const newer = TARGETS.filter((target) => target.hooks?.bridge?.places.project === BRIDGE).map((target) => ({
    ...target,
    hooks: { ...target.hooks, bridge },
  }));

  async function withOneBridged() {
    const { project, context } = embed({
      "hooks/one.json": hooks("echo one"),
      "hooks/two.json": hooks("echo two"),
    });
    project.write({ "palm.yaml": "targets: [gemini]\n" });
    await install({ ...context, consent }, { source: "acme/kit", names: ["one"] });
    return { project, context, next: { ...context, adapters: newer } };
  }

  test("replaces the old one when another hook is installed, and goes with the last", async () => {
    const { project, next } = await withOneBridged();
    await install({ ...next, consent }, { source: "acme/kit", names: ["two"] });
    expect(project.read(BRIDGE)).toBe(bridge.text);
    expect((await check(next, { strict: true, sources: true })).findings).toEqual([]);
    await remove(next, { names: ["one"] });
    expect(project.has(BRIDGE)).toBe(true);
    await remove(next, { names: ["two"] });
    expect(project.has(BRIDGE)).toBe(false);
  });

  test("comes with a plain install, which asks nothing", async () => {
    const { project, next } = await withOneBridged();
    await sync(next);
    expect(project.read(BRIDGE)).toBe(bridge.text);
  });

  test("does not replace an edited one", async () => {
    const { project, next } = await withOneBridged();
    project.write({ [BRIDGE]: "// mine\n" });
    await expect(sync(next)).rejects.toMatchObject({ code: "E_CONFLICT" });
  });
});

test("an agent in the folder of a harness that is known, and no target, is read as before", async () => {
  const agent =
    "---\nname: g\ndescription: Guards\nhooks:\n  Stop:\n    - hooks: [{ type: command, command: echo done }]\n---\nGo.\n";
  const { project, context } = embed({ ".zorp/agents/g.md": agent });
  await install({ ...context, consent }, { source: "acme/kit", names: ["agent:g"], allowExec: ["all"] });
  const before = project.snapshot();
  const zorp = defineTarget({
    id: "zorp",
    name: "Zorp",
    agents: { places: { project: ".zorp/agents/<n>.md" } },
  });
  await update({ ...context, adapters: [zorp] }, { yes: true });
  expect(project.read(".claude/agents/g.md")).toContain("echo done");
  expect(project.snapshot()).toEqual(before);
});

test("a lock with files for a harness that this palm does not know asks for an upgrade, even with force", async () => {
  const { project, context } = embed({ "hooks/hooks.json": hooks("echo lint") }, "claude,acme");
  await install(
    { ...context, consent, adapters: [acme] },
    { source: "acme/kit", names: ["hook:*"], allowExec: ["all"] },
  );
  await expect(sync(context)).rejects.toThrow(/upgrade palm/);
  project.write({ "palm.yaml": project.read("palm.yaml").replace(/, ?acme\]/, "]") });
  const before = project.snapshot();
  await expect(sync(context, { force: true })).rejects.toThrow(/the target "acme".*\n.*upgrade palm/);
  expect(project.snapshot()).toEqual(before);
});
