import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { createWorld } from "../../../../apps/cli/test/support/world";
import { assertInvariants } from "./invariants";
import { filesOf, markOf, SOURCES, thingOf } from "./kits";
import { createModel } from "./model";
import { playSequences } from "./play";
import { command, sequences, switchOwn, takeStep } from "./steps";
import { ownFile } from "./user-files";

function start({ targets, ownFiles }, count) {
  const world = createWorld();
  const { project, home, env } = world;
  const model = createModel(targets);
  const own = ownFiles.map((path) => [path, ownFile(path)]);
  project.write({
    // The model knows each target's own files. placement.test.ts has what the two keys change about rules.
    "palm.yaml": `targets: [${targets.join(", ")}]\nloadOnce: false\nbridgeHooks: false\n`,
    ...Object.fromEntries(own.map(([path, { text }]) => [path, text])),
  });
  const kits = SOURCES.map((name) => [
    name,
    world.source(`acme/${name}`, filesOf(name, model.upstream[name])),
  ]);
  const run = {
    ...world,
    context: { cwd: project.path, home: home.path, env },
    kits: Object.fromEntries(kits),
    model,
    /** The user's files as they would be without palm. */
    own: Object.fromEntries(own),
    /** Those of the user's own things that are switched off. */
    ownOff: [],
    /** The marks of the programs that the user said yes to, or wrote. */
    allowed: new Set(),
    trace: [`start with ${targets}, and the user's ${ownFiles}`],
    count,
    allow(id) {
      const versions = run.model.pinned[thingOf(id).source][id];
      for (const [part, version] of Object.entries(versions)) run.allowed.add(markOf(id, part, version));
    },
    /** Edits in place, as an editor does, so a script stays executable. */
    rewrite: (path, change) =>
      project.has(path)
        ? writeFileSync(join(project.path, path), change(project.read(path)))
        : project.write({ [path]: change(undefined) }),
  };
  return run;
}

async function play(run, steps) {
  for (const step of steps) {
    const before = run.trace.length;
    await takeStep(run, step);
    await assertInvariants(run);
    if (run.trace.length > before) run.count("steps");
  }
  const ids = Object.keys(run.model.wanted);
  if (ids.length > 0) await command(run, "remove", { ids, force: true }, { names: ids });
  if (run.ownOff.length > 0) await switchOwn(run, {});
  await assertInvariants(run);
}

test("any sequence of commands, hand edits and upstream changes keeps the promises", async () => {
  await playSequences({ sequences, start, play, runs: 14, seed: 1 });
}, 0);
