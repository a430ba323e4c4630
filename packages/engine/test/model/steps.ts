import { spawnSync } from "node:child_process";
import { disable, enable, init, install, remove, scan, sync, update } from "@palm/engine";
import fc from "fast-check";
import { expect } from "vitest";
import { savedState } from "../../../../apps/cli/test/support/checks";
import { fork, ignoreFile, linkOutput } from "./detours";
import { filesOf, SOURCES, TARGETS, THINGS, thingOf } from "./kits";
import { predict, problemsOf } from "./model";
import { additionTo, USER_FILES } from "./user-files";

const COMMANDS = { disable, enable, init, install, remove, sync, update };

/** Steps choose by number among what is there when their turn comes, so a shrunk sequence is still a valid one. */
const nth = (items, number) => items[number % items.length];
const some = (items, numbers) => [...new Set(items.length > 0 ? numbers.map((n) => nth(items, n)) : [])];
const installed = ({ model }) => Object.keys(model.wanted);
const present = ({ model }) => Object.values(model.outputs).filter(({ found }) => found !== null);

/** Runs a command on palm and on the model, which must agree on how it ends. */
export async function command(run, name, request, options = {}) {
  const { project, home, context, trace } = run;
  trace.push(`${name} ${JSON.stringify(request).replaceAll('"', "")}`);
  const predicted = predict(run.model, name, request);
  const before = project.snapshot();
  const asked = [];
  const consent = async ({ programs }) => {
    asked.push(...programs.map(({ kind, name }) => `${kind}:${name}`));
    return request.consents;
  };
  const error = await COMMANDS[name]({ ...context, consent }, { force: request.force, ...options }).then(
    () => undefined,
    (thrown) => thrown,
  );
  run.count(`${name} ${error?.code ?? "ok"}`);
  expect(error?.code ?? error, error?.message).toBe(predicted.error);
  expect(asked.sort(), "the programs asked about").toEqual(predicted.asked.sort());
  if (error) return expect(project.snapshot(), "after a refusal").toEqual(before);

  run.model = predicted.next;
  // An entry that is off may lose its neighbours. It then comes back as it was spelt, but maybe not where it was.
  const after = project.snapshot();
  for (const [path, own] of Object.entries(run.own))
    if (run.ownOff.length > 0 && after[path] !== before[path]) own.isExact = false;
  for (const id of asked) run.allow(id);
  for (const mark of predicted.saved) expect(savedState(home).join("\n"), "the backups").toContain(mark);
}

/** Switches off some of the user's own things, or switches on again all that are off. */
export async function switchOwn(run, { picks }) {
  const { context, trace } = run;
  const name = run.ownOff.length > 0 ? "enable" : "disable";
  const own = (await scan(context)).items.filter(({ managed }) => !managed);
  const labels = [...new Set(own.map((item) => `${item.kind}:${item.name}`))];
  const names = name === "enable" ? run.ownOff : some(labels, picks);
  if (names.length === 0) return;
  trace.push(`${name} the user's ${names}`);
  await COMMANDS[name](context, { names });
  run.count(`${name} own`);
  run.ownOff = name === "enable" ? [] : names;
}

function switching(name) {
  return (run, { picks, flag, pick, force, consents }) => {
    const { wanted, targets } = run.model;
    const off = installed(run).filter((id) => wanted[id].off || wanted[id].offFor?.length > 0);
    const ids = some(name === "enable" ? off : installed(run), picks);
    const target = nth(targets, pick);
    const only = flag && ids.every((id) => wanted[id].only?.includes(target) ?? true) ? [target] : undefined;
    if (ids.length > 0)
      return command(run, name, { ids, only, force, consents }, { names: ids, targets: only });
  };
}

const LOCK = "palm.lock.yaml";

const isSound = (run) => installed(run).length > 0 && problemsOf(run.model).length === 0;

function updateAll(run) {
  const request = { sources: Object.keys(run.model.pinned), force: true, consents: true };
  return command(run, "update", request, { yes: true });
}

/** Each with how often it is drawn. */
const STEPS = {
  install: [
    5,
    (run, { pick, picks, flag, targets, force, consents }) => {
      const source = nth(SOURCES, pick);
      const ids = some(
        THINGS.filter((thing) => thing.source === source),
        picks,
      ).map(({ id }) => id);
      const common = targets.filter((target) => run.model.targets.includes(target));
      const only = flag && common.length > 0 ? common : undefined;
      const options = { source: `acme/${source}`, names: ids, targets: only };
      return command(run, "install", { source, ids, only, force, consents }, options);
    },
  ],
  sync: [2, (run, { force, consents }) => command(run, "sync", { force, consents })],
  update: [
    4,
    (run, { pick, flag, force, consents }) => {
      const pinned = Object.keys(run.model.pinned);
      const sources = flag ? some(pinned, [pick]) : pinned;
      const options = { sources: flag ? sources.map((source) => `acme/${source}`) : [], yes: true };
      return command(run, "update", { sources, force, consents }, options);
    },
  ],
  remove: [
    2,
    (run, { picks, force }) => {
      const ids = some(installed(run), picks.slice(0, 2));
      if (ids.length > 0) return command(run, "remove", { ids, force }, { names: ids });
    },
  ],
  disable: [2, switching("disable")],
  enable: [2, switching("enable")],
  switchOwn: [3, switchOwn],
  retarget: [
    3,
    (run, { targets, flag, pick, force, consents }) => {
      if (flag && targets.join() !== run.model.targets.join())
        return command(run, "init", { targets, force: true, consents }, { targets });
      run.trace.push(`edit the targets to ${targets}`);
      const manifest = run.project.read("palm.yaml");
      run.project.write({
        "palm.yaml": manifest.replace(/^targets:.*/m, `targets: [${targets.join(", ")}]`),
      });
      run.model.targets = targets;
      if (pick % 3 > 0) return command(run, "sync", { force, consents });
    },
  ],
  editOutput: [
    3,
    (run, { pick }) => {
      const [output] = some(
        present(run).filter(({ mark }) => mark),
        [pick],
      );
      if (!output) return;
      run.trace.push(`edit ${output.id} in ${output.path}`);
      const edited = output.mark.replace(/\d+$/, `edit${run.trace.length}`);
      run.rewrite(output.path, (text) => text.replace(new RegExp(`${output.found}\\b`), edited));
      run.allowed.add(edited);
      output.found = edited;
    },
  ],
  deleteOutput: [
    1,
    (run, { pick }) => {
      const [path] = some(present(run), [pick]).map((output) => output.path);
      if (!path || (path in USER_FILES && run.ownOff.length > 0)) return;
      run.trace.push(`delete ${path}`);
      run.project.write({ [path]: null });
      delete run.own[path];
      for (const output of present(run)) if (output.path === path) output.found = null;
    },
  ],
  editOwnPart: [
    3,
    (run, { pick, flag }) => {
      const path = nth(Object.keys(USER_FILES), pick);
      // A new text in the place of one that is off is a conflict of its own, which is tested by example.
      if (path.endsWith(".md") && run.ownOff.length > 0) return;
      run.trace.push(`add to ${path}${flag ? ", at its end" : ""}`);
      const { phrase, add } = additionTo(path, run.trace.length, flag);
      const { text, phrases = [], isExact = true } = run.own[path] ?? {};
      // Beside palm's entries, it is open whose a comma or a blank line is.
      const isAlone = (run.project.has(path) ? run.project.read(path) : undefined) === text;
      run.own[path] = { text: add(text), phrases: [...phrases, phrase], isExact: isExact && isAlone };
      run.rewrite(path, add);
    },
  ],
  addFile: [
    1,
    (run, { pick }) => {
      const [output] = some(
        present(run).filter(({ path }) => path.endsWith("/SKILL.md")),
        [pick],
      );
      if (!output) return;
      const path = output.path.replace("SKILL.md", `docs/own${run.trace.length}.md`);
      run.trace.push(`add ${path}`);
      run.own[path] = { text: "Our notes.\n", phrases: ["Our notes.\n"], isExact: true };
      run.project.write({ [path]: "Our notes.\n" });
    },
  ],
  upstream: [
    4,
    (run, { picks }) => {
      const ids = some([...installed(run), ...installed(run), ...THINGS.map(({ id }) => id)], picks);
      const { source } = thingOf(ids[0]);
      const versions = run.model.upstream[source];
      for (const [index, { id, parts }] of ids.map(thingOf).entries()) {
        if (thingOf(id).source !== source) continue;
        const change = nth(
          [...parts, ...parts, ...(parts.includes("notes") ? ["no notes"] : []), "gone"],
          picks[index] >> 4,
        );
        run.trace.push(`upstream ${id}: ${change}`);
        versions[id] ??= Object.fromEntries(parts.map((part) => [part, run.trace.length + 1]));
        if (change === "gone") delete versions[id];
        else if (change === "no notes") delete versions[id].notes;
        else versions[id][change] = run.trace.length + 1;
      }
      run.env.GIT_COMMITTER_DATE = `${2_000_000_000 + run.trace.length} +0000`;
      run.kits[source].commit(filesOf(source, versions));
    },
  ],
  link: [
    2,
    (run, step) => {
      const [output] = some(
        present(run).filter(({ path }) => path.endsWith("/SKILL.md")),
        step.picks,
      );
      if (output) return linkOutput(run, output, step);
    },
  ],
  ignore: [1, ignoreFile],
  loseLock: [
    2,
    async (run) => {
      await updateAll(run);
      const { pinned, locked } = run.model;
      const isOffered = (id) => pinned[thingOf(id).source][id];
      if (!isSound(run) || !installed(run).every(isOffered)) return;
      run.trace.push("lose the lock");
      run.project.write({ [LOCK]: null });
      for (const entry of Object.values(locked)) entry.trusted = false;
      await command(run, "sync", { consents: true });
    },
  ],
  /** Another branch updates to one commit and this one to the next, and git merges the two locks. */
  mergeLocks: [
    2,
    async (run, step) => {
      if (installed(run).length === 0) return;
      const base = run.project.read(LOCK);
      await takeStep(run, { ...step, name: "upstream" });
      const branch = fork(run);
      await branch.attempt(update, {});
      await takeStep(run, { ...step, name: "upstream", picks: step.picks.map((pick) => pick + 1) });
      await updateAll(run);
      const sides = [branch.project.read(LOCK), run.project.read(LOCK)];
      const [ours, theirs] = step.flag ? sides.toReversed() : sides;
      const { path: cwd } = branch.project.write({ ours, base, theirs });
      const merged = spawnSync("git", ["merge-file", "-p", "ours", "base", "theirs"], { cwd, env: run.env });
      // A source that lost its last entry has no commit to agree on.
      const isComplete = (side) =>
        Object.keys(run.model.pinned).every((name) => side.includes(`acme/${name}:`));
      if (!isSound(run) || !sides.every(isComplete)) return;
      run.trace.push("merge the locks");
      run.project.write({ [LOCK]: merged.stdout });
      await command(run, "sync", { consents: true });
      run.count("merges");
    },
  ],
};

const number = fc.noBias(fc.nat(999));
const chance = (outOfTen) => fc.noBias(fc.nat(9)).map((value) => value >= 10 - outOfTen);
const targets = fc.noBias(fc.subarray(TARGETS, { minLength: 1 }));

const stepNamed = (name) =>
  fc.record({
    name,
    pick: number,
    picks: fc.array(number, { minLength: 1, maxLength: 5 }),
    flag: chance(3),
    targets,
    force: chance(3),
    consents: chance(2).map((declines) => !declines),
  });

const names = Object.entries(STEPS).flatMap(([name, [weight]]) => Array(weight).fill(name));

export const sequences = fc.record({
  targets,
  ownFiles: fc.noBias(fc.subarray(Object.keys(USER_FILES))),
  first: fc.tuple(stepNamed(fc.constant("install")), stepNamed(fc.constant("install"))),
  steps: fc.array(stepNamed(fc.noBias(fc.constantFrom(...names))), { maxLength: 30, size: "max" }),
});

export const takeStep = (run, step) => STEPS[step.name][1](run, step);
