import { disable, enable, install, patch, remove, sync, update } from "@palm/engine";
import fc from "fast-check";
import { expect } from "vitest";
import { savedState } from "../../../../../apps/cli/test/support/checks";
import { edit } from "../../layers/support";
import { markOf, TARGETS, thingOf } from "../kits";
import { USER_FILES } from "../user-files";
import { assertCloneIsSound, seenByGit } from "./invariants";
import { baselineFiles, IDS, isText, kitFiles, LINES, partsOf } from "./kits";
import { apply, installedIn, isHeld, versionOf } from "./model";

const COMMANDS = { disable, enable, install, patch, remove, update };

/** Steps choose by number among what is there when their turn comes, so a shrunk sequence is still a valid one. */
const nth = (items, number) => items[number % items.length];
const idsIn = (layer, test = () => true) =>
  IDS.filter((id) => id in layer.entries && test(layer.entries[id], id));
const textsIn = (model, layer) => installedIn(model, layer).filter(isText);
const requestFor = (id, more) => id && { id, ...more };

/** What each command can be asked for now, if anything. */
const REQUESTS = {
  install: (_, layer, { pick }) =>
    requestFor(
      nth(
        IDS.filter((id) => !(id in layer.entries)),
        pick,
      ),
    ),
  remove: (_, layer, { pick }) => requestFor(nth(idsIn(layer), pick)),
  disable(model, layer, { pick }) {
    const own = installedIn(model, layer);
    const teams = installedIn(model, model.team).filter((id) => !model.offForMe.includes(id));
    const id = nth(layer === model.local ? [...own, ...teams] : own, pick);
    return requestFor(id, { isTeams: !own.includes(id) });
  },
  enable(model, layer, { pick }) {
    const isLocal = layer === model.local;
    const teams = installedIn(model, model.team);
    const own = idsIn(layer, ({ isOff }, id) => isOff && !(isLocal && teams.includes(id)));
    const others = model.offForMe.filter((id) => isLocal && (teams.includes(id) || !(id in layer.entries)));
    const id = nth([...own, ...others], pick);
    return requestFor(id, { isTeams: !own.includes(id) });
  },
  update: (model, layer) => (layer === model.team || idsIn(layer).length > 0 ? {} : undefined),
  patch(model, layer, { pick, line, flag, serial }) {
    const texts = textsIn(model, layer);
    const lines = { [nth(LINES, line)]: `own${serial}` };
    const held = nth(
      texts.filter((id) => isHeld(layer, id)),
      pick,
    );
    if (held)
      return {
        id: held,
        ...nth([{ ours: true }, { ours: true, lines }, { drop: true }, { lines }], pick + line),
      };
    const id = nth(texts, pick);
    return requestFor(id, flag && layer.entries[id]?.patch ? { drop: true } : { lines });
  },
};

/** Changes the lines in one of a thing's copies. */
function editCopy({ project }, { id, lines = {} }, version, pick) {
  for (const [part, own] of Object.entries(lines)) {
    const old = markOf(id, part, version[part]);
    const copies = project
      .files()
      .filter((path) => !path.includes(".palm/") && project.read(path).includes(old));
    edit(project, nth(copies, pick), old, markOf(id, part, own));
  }
}

/** Runs a command in these checkouts and on the model. */
async function command(run, name, step, checkouts) {
  const { model, trace } = run;
  const layer = step.isLocal ? model.local : model.team;
  const request = REQUESTS[name](model, layer, { ...step, serial: trace.length });
  if (!request) return;
  const { id, ours, drop, lines } = request;
  trace.push(`${name}${step.isLocal ? " --local" : ""} ${JSON.stringify(request).replaceAll('"', "")}`);
  const version = lines && versionOf(layer, id);
  const dropped = Object.entries(drop ? layer.entries[id].patch.lines : {});
  const options = {
    install: id && { source: `acme/${thingOf(id).source}`, names: [id] },
    update: { yes: true },
  }[name] ?? { names: [id], ...(name === "patch" && { ours, drop }) };
  apply(model, layer, name, request);
  const held = textsIn(model, layer).filter((one) => isHeld(layer, one));
  run.count(`${name}${step.isLocal ? " --local" : ""}${ours ? " --ours" : ""}${drop ? " --drop" : ""}`);
  if (name === "update" && held.length > 0) run.count("overlaps");
  for (const checkout of checkouts) {
    editCopy(checkout, request, version, step.pick);
    const { failure } = await COMMANDS[name]({ ...checkout.context, local: step.isLocal }, options);
    if (name === "update") for (const one of held) expect(failure?.message, "the overlap").toContain(one);
    const isOverlap = failure?.code === "E_CONFLICT" && failure.message.includes("its patch overlaps");
    const mayOverlap = [model.team, model.local].some((one) =>
      idsIn(one).some((other) => isHeld(one, other)),
    );
    if (!(isOverlap && mayOverlap)) expect(failure?.message).toBeUndefined();
    for (const [part, own] of dropped)
      expect(savedState(checkout.home).join("\n"), "the backups").toContain(markOf(id, part, own));
  }
}

function commitAll({ project }) {
  project.git("add", "-A");
  project.git("commit", "-q", "--allow-empty", "-m", "change");
}

/** A bare `install`, which lets the personal layer take up the room that the team has left. */
async function settle({ user }) {
  const { failure } = await sync(user.context);
  if (!failure?.message.includes("its patch overlaps")) expect(failure?.message).toBeUndefined();
}

/** Commits in the user's checkout, and gives the twin the same history. */
async function commit(run) {
  run.trace.push("commit");
  commitAll(run.user);
  run.committed = installedIn(run.model, run.model.team);
  run.twin.project.git("fetch", "-q", run.user.project.path);
  run.twin.project.git("reset", "-q", "FETCH_HEAD");
  await settle(run);
}

const STEPS = {
  async team(run, step) {
    const { model } = run;
    const before = installedIn(model, model.team);
    await command(run, step.name, step, [run.twin, run.user]);
    if (before.some((id) => !installedIn(model, model.team).includes(id))) await settle(run);
  },
  async local(run, step) {
    const before = seenByGit(run.user.project);
    await command(run, step.name, { ...step, isLocal: true }, [run.user]);
    expect(seenByGit(run.user.project), "what git sees after --local").toEqual(before);
  },
  /** The twin is the teammate. */
  async pull(run, step) {
    await commit(run);
    await command(run, step.name, step, [run.twin]);
    run.trace.push("  by a teammate, then git pull and install");
    commitAll(run.twin);
    run.user.project.git("pull", "-q", "--ff-only", run.twin.project.path);
    run.committed = installedIn(run.model, run.model.team);
    await settle(run);
    run.count("pulls");
  },
  async commit(run) {
    await commit(run);
    await assertCloneIsSound(run);
  },
  baseline({ model, repos, trace }, { pick }) {
    const id = nth(IDS, pick);
    const isDropped = model.baseline.includes(id);
    model.baseline = isDropped ? model.baseline.filter((other) => other !== id) : [...model.baseline, id];
    trace.push(`the baseline ${isDropped ? "drops" : "adds"} ${id}`);
    repos.base.commit(baselineFiles(model.baseline));
  },
  /** Mostly changes a thing that has a patch: another line, the same line, or that line to what the patch has. */
  upstream({ model, repos, trace, count }, { pick, line, flag, isLocal }) {
    const layers = isLocal ? [model.local] : [model.team, model.local];
    const patches = layers.flatMap((layer) =>
      idsIn(layer, (entry) => entry.patch).map((id) => [id, layer.entries[id].patch.lines]),
    );
    const [id, lines] = (pick % 4 > 0 && nth(patches, pick)) || [nth(IDS, pick + line), {}];
    const part = nth([...Object.keys(lines), ...partsOf(id)], line);
    const isAbsorbing = flag && pick % 3 > 0 && part in lines;
    model.upstream[id][part] = isAbsorbing ? lines[part] : `up${trace.length}`;
    trace.push(`upstream sets ${id} ${part} to ${model.upstream[id][part]}`);
    const { source } = thingOf(id);
    repos[source].commit(kitFiles(source, model.upstream));
    if (isAbsorbing) count("absorbed");
  },
};

export async function takeStep(run, step) {
  await STEPS[step.type](run, step);
  // A name is the team's until its removal is committed.
  if (installedIn(run.model, run.model.local).some((id) => run.committed.includes(id))) await commit(run);
}

const weighted = (weights) =>
  fc.constantFrom(...Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name)));
const number = fc.noBias(fc.nat(119));
const stepOf = (type, name) => fc.record({ type, name, pick: number, line: number, flag: fc.boolean() });
const step = stepOf(
  fc.noBias(weighted({ team: 5, local: 6, pull: 2, commit: 1, baseline: 2, upstream: 2 })),
  fc.noBias(weighted({ install: 3, remove: 2, disable: 4, enable: 3, update: 3, patch: 2 })),
);

/** Chance alone seldom lines up a patch, a change upstream, an update and the answer to it. */
const episode = fc.tuple(step, fc.constantFrom("team", "local"), number).map(([one, type, line]) => [
  { ...one, type, name: "patch", flag: false },
  { ...one, type: "upstream", line: line % 3, isLocal: type === "local" },
  { ...one, type, name: "update" },
  { ...one, type, name: "patch", line },
]);
const stretch = fc.oneof(
  { arbitrary: step.map((one) => [one]), weight: 6 },
  { arbitrary: episode, weight: 1 },
);

export const sequences = fc.record({
  others: fc.subarray(
    TARGETS.filter((id) => id !== "claude"),
    { minLength: 1 },
  ),
  ownFiles: fc.subarray(Object.keys(USER_FILES)),
  baseline: fc.subarray(IDS, { minLength: 1, maxLength: 4 }),
  hasDefaults: fc.boolean(),
  first: fc.tuple(
    ...["local install", "local install"].map((words) =>
      stepOf(...words.split(" ").map((word) => fc.constant(word))),
    ),
  ),
  steps: fc.array(stretch, { minLength: 10, maxLength: 14 }).map((some) => some.flat()),
});
