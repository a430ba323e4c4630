import { sync } from "@palm/engine";
import { test } from "vitest";
import { createWorld } from "../../../../../apps/cli/test/support/world";
import { SOURCES } from "../kits";
import { playSequences } from "../play";
import { ownFile } from "../user-files";
import { assertInvariants } from "./invariants";
import { baselineFiles, kitFiles } from "./kits";
import { createModel } from "./model";
import { sequences, takeStep } from "./steps";

/** Two checkouts of one project, each with a home of its own. Only the user's gets a personal layer. */
function start({ others, ownFiles, baseline, hasDefaults }, count) {
  const { root, env, project, home, folder, source } = createWorld();
  const targets = ["claude", ...others];
  const model = createModel(baseline);
  const kits = SOURCES.map((name) => [name, source(`acme/${name}`, kitFiles(name, model.upstream))]);
  const options = hasDefaults ? "" : "loadOnce: false\nbridgeHooks: false\n";
  project.commit({
    "palm.yaml": `targets: [${targets.join(", ")}]\n${options}extends: [acme/base]\n`,
    ...Object.fromEntries(ownFiles.map((path) => [path, ownFile(path).text])),
  });
  project.write({ ".git/info/exclude": "/scratch\n" });
  const twin = folder("twin");
  twin.git("clone", "-q", project.path, ".");
  const checkout = (project, home) => ({
    project,
    home,
    context: {
      cwd: project.path,
      home: home.path,
      env: { ...env, HOME: home.path },
      consent: async () => true,
    },
  });
  return {
    root,
    folder,
    model,
    targets,
    hasDefaults,
    /** The team's things in the last commit. */
    committed: [],
    repos: { ...Object.fromEntries(kits), base: source("acme/base", baselineFiles(baseline)) },
    user: checkout(project, home),
    twin: checkout(twin, folder("twin home")),
    /** What the user wrote, by file. */
    phrases: {
      ...Object.fromEntries(ownFiles.map((path) => [path, ownFile(path).phrases])),
      ".git/info/exclude": ["/scratch\n"],
    },
    trace: [
      `start with ${targets}, ${JSON.stringify(options)}, a baseline of ${baseline}, and the user's ${ownFiles}`,
    ],
    count,
  };
}

async function play(run, steps) {
  for (const { context } of [run.user, run.twin]) await sync(context);
  for (const step of steps) {
    await takeStep(run, step);
    await assertInvariants(run);
  }
  await takeStep(run, { type: "commit" });
}

test("any sequence of changes to a baseline, patches and a personal layer keeps the promises", async () => {
  // A sequence takes seconds, so one is played by default. This seed has overlaps, a pull and a personal switch.
  await playSequences({ sequences, start, play, runs: 1, seed: 8 });
}, 0);
