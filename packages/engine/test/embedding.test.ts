import * as engine from "@palm/engine";
import { defineTarget } from "@palm/targets";
import { describe, expect, test } from "vitest";
import { GATE } from "../../../apps/cli/test/support/programs";
import { agent, TRIO } from "../../../apps/cli/test/support/world";
import { embed, failure } from "./support";

const { check, install, plan, remove } = engine;

describe("a plan", () => {
  test("writes nothing, shows its programs, and is applied with the callback's consent", async () => {
    const { project, context } = embed(GATE);
    const before = project.snapshot();
    const [asked, steps] = [[], []];
    const consent = async ({ programs }) => asked.push(...programs.map(({ hash }) => hash)) > 0;
    const planned = await plan(
      install,
      { ...context, consent, onProgress: ({ step }) => steps.push(step) },
      { source: "acme/kit", names: ["hook:gate"] },
    );
    expect(project.snapshot()).toEqual(before);
    expect(asked).toEqual([]);

    await planned.apply();
    expect(asked).toEqual([planned.review.programs[0].hash]);
    expect(project.files()).toEqual(planned.changes.map(({ path }) => path).sort());
    expect([...new Set(steps)]).toEqual(["plan", "fetch", "apply"]);
  });

  test("is refused once it would write something else", async () => {
    const { project, context, kit } = embed(TRIO);
    const planned = await plan(install, context, { source: "acme/kit", names: ["style"] });
    kit.commit({ "rules/style.md": "Something else.\n" });
    expect(await failure(planned.apply())).toBe("E_CONFLICT");
    expect(project.files()).toEqual(["palm.yaml"]);
  });
});

test("an error for want of a callback does not speak of a terminal", async () => {
  const { context, kit } = embed({ ...GATE, ...TRIO });
  const messageOf = (run) => run.catch(({ code, message }) => `${code} ${message}`);
  const program = { source: "acme/kit", names: ["hook:gate"], allowExec: ["all"] };
  expect(await messageOf(install(context, program))).toBe(
    "E_UNTRUSTED_EXEC 1 program needs your consent, and none was given.",
  );
  await install(context, { source: "acme/kit", names: ["style"] });
  kit.commit({ "rules/style.md": "Something else.\n" });
  expect(await messageOf(engine.update(context, {}))).toBe(
    "E_NON_INTERACTIVE This update needs a yes, and none was given. Nothing was written.",
  );
});

test("git reads the settings in the context's home, where the environment names none", async () => {
  const { project, home, context, kit } = embed(TRIO);
  // Without the setting, the address is a missing folder, so the test can reach no network.
  const source = `${kit.url}-elsewhere`;
  home.write({ ".gitconfig": `[url "${kit.url}"]\ninsteadOf = ${source}\n` });
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  await install({ ...context, env }, { source, names: ["tdd"] });
  expect(project.has(".claude/skills/tdd/SKILL.md")).toBe(true);
});

test.each([
  ["no callback", undefined, "E_UNTRUSTED_EXEC"],
  ["a no", async () => false, "E_CANCELLED"],
])("with %s, a program is not written", async (_, consent, code) => {
  const { project, context } = embed(GATE);
  expect(await failure(install({ ...context, consent }, { source: "acme/kit", names: ["hook:gate"] }))).toBe(
    code,
  );
  expect(project.files()).toEqual(["palm.yaml"]);
});

test.each(["plan", "fetch", "apply"])(
  "a signal at the step %s cancels, and nothing is written",
  async (last) => {
    const { project, context } = embed(TRIO);
    const abort = new AbortController();
    const onProgress = ({ step }) => step === last && abort.abort();
    const run = install({ ...context, signal: abort.signal, onProgress }, { source: "acme/kit", all: true });
    expect(await failure(run)).toBe("E_CANCELLED");
    expect(project.files()).toEqual(["palm.yaml"]);
  },
);

test("an outside harness is installed for, checked and removed, and its format is read in a source", async () => {
  const acme = defineTarget({
    id: "acme",
    name: "Acme",
    agents: { places: { project: ".acme/agents/<n>.md" }, tools: { read: "open" } },
  });
  const world = embed({ ".acme/agents/scout.md": agent("scout", "tools: [open]") }, "claude,acme");
  const context = { ...world.context, adapters: [acme] };
  await install(context, { source: "acme/kit", names: ["scout"] });
  expect(world.project.read(".acme/agents/scout.md")).toContain("tools: [open]");
  expect(world.project.read(".claude/agents/scout.md")).toContain("tools: Read\n");
  expect((await check(context)).findings).toEqual([]);
  await remove(context, { names: ["scout"] });
  expect(world.project.files()).toEqual(["palm.lock.yaml", "palm.yaml"]);
});

test("every command answers a wrong context or request with a coded error", async () => {
  const { context } = embed(TRIO);
  const others = ["PalmError", "UnconfirmedUpdate", "UntrustedPrograms", "plan", "previewTree", "schema"];
  const commands = Object.entries(engine).filter(([name]) => !others.includes(name));
  const request = {
    source: "acme/kit",
    names: ["tdd"],
    kind: "skill",
    name: "a",
    url: "https://a.example.com",
  };
  expect(commands.length).toBeGreaterThan(20);
  for (const [name, command] of commands) {
    const takesWord = /^(describe|diff|listInstalled)/.test(name);
    for (const wrong of [
      undefined,
      { ...context, cwd: "relative" },
      { ...context, env: undefined },
      { ...context, adapters: [{}] },
    ]) {
      expect(await failure(command(wrong, takesWord ? "a" : name === "outdated" ? [] : request)), name).toBe(
        "E_USAGE",
      );
    }
    if (command.length < 2 && /^(list[ST]|cleanCache)/.test(name)) continue;
    for (const wrong of [7, null, { ...request, names: "tdd", targets: 7 }]) {
      expect(await failure(command(context, wrong)), `${name} with ${JSON.stringify(wrong)}`).toBe("E_USAGE");
    }
  }
});
