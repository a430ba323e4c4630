import { check, install, remove, sync } from "@palm/engine";
import fc from "fast-check";
import { expect, test } from "vitest";
import { contents } from "../../../../apps/cli/test/support/checks";
import { createWorld, SIX } from "../../../../apps/cli/test/support/world";
import { meaningOf } from "./user-files";

const { PALM_MODEL_RUNS = "14", PALM_MODEL_SEED = "1" } = process.env;

const RULES = {
  "always.md": "Always.\n",
  "other.md": "Always too.\n",
  "scoped.md": "---\npaths: [db/**]\n---\nScoped.\n",
  "asked.mdc": "---\ndescription: For queries\n---\nAsked.\n",
  "manual.mdc": "---\nalwaysApply: false\n---\nManual.\n",
};
const NAMES = Object.keys(RULES).map((file) => file.split(".")[0]);

const step = fc.record({
  targets: fc.subarray(SIX.split(","), { minLength: 1 }),
  names: fc.subarray(NAMES, { minLength: 1 }),
  claude: fc.constantFrom(null, "Ours.\n", "@AGENTS.md\n"),
});

/** The generated files, without the order of their entries. */
const meanings = (folder) =>
  Object.fromEntries(Object.entries(contents(folder)).map(([path, text]) => [path, meaningOf(path, text)]));

async function play(steps) {
  const { project, home, env, source, folder } = createWorld();
  source(
    "acme/kit",
    Object.fromEntries(Object.entries(RULES).map(([file, text]) => [`rules/${file}`, text])),
  );
  const context = { cwd: project.path, home: home.path, env };
  project.write({ "palm.yaml": "targets: [claude]\n" });
  for (const [index, { targets, names, claude }] of steps.entries()) {
    const manifest = project.read("palm.yaml").replace(/^targets:.*/m, `targets: [${targets}]`);
    project.write({ "palm.yaml": manifest, "CLAUDE.md": claude });
    await install(context, { source: "acme/kit", names });
    await sync(context);
    expect((await check(context, { strict: true })).findings).toEqual([]);
    const clone = folder(`clone ${index}`).write({
      "palm.yaml": project.read("palm.yaml"),
      "CLAUDE.md": claude,
    });
    await sync({ ...context, cwd: clone.path });
    expect(meanings(project)).toEqual(meanings(clone));
  }
  await remove(context, { names: ["acme/kit"], all: true });
  expect(Object.keys(contents(project))).toEqual(steps.at(-1).claude ? ["CLAUDE.md"] : []);
}

test(
  "rules end up where a fresh install puts them, however the targets and CLAUDE.md change",
  { timeout: 3_600_000 },
  () =>
    fc.assert(fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 4 }), play), {
      numRuns: Number(PALM_MODEL_RUNS),
      seed: Number(PALM_MODEL_SEED),
      endOnFailure: true,
    }),
);
