import { isProgram, outputsOf, SOURCES, THINGS, thingOf } from "./kits";

/** What palm should do, from its promises alone. It is plain data, and never reads palm's files. */
export function createModel(targets) {
  const offered = (source) =>
    THINGS.filter((thing) => thing.source === source).map(({ id, parts }) => [
      id,
      Object.fromEntries(parts.map((part) => [part, 1])),
    ]);
  return {
    /** By source, thing and part: the versions at the newest commit, and at the pinned one. */
    upstream: Object.fromEntries(SOURCES.map((source) => [source, Object.fromEntries(offered(source))])),
    pinned: {},
    targets,
    /** By thing: `{ only, offFor, off }`, as the manifest has it. */
    wanted: {},
    /** By thing: `{ targets, off, trusted }`, as of the last run that wrote it. */
    locked: {},
    /** By output: `{ id, path, mark }` as last written, and `found`, which is a mark or `null` for missing. */
    outputs: {},
  };
}

const keyOf = ({ id, path }) => `${id} ${path}`;
const versionsOf = (model, id) => model.pinned[thingOf(id).source][id];
const programOf = (model, id) => JSON.stringify(versionsOf(model, id));
const isMissing = ({ found }) => found === null;
const isEdited = (output) => !isMissing(output) && output.found !== output.mark;

function targetsOf({ targets, wanted }, id) {
  const { only = targets, offFor = [] } = wanted[id];
  return targets.filter((target) => only.includes(target) && !offFor.includes(target)).sort();
}

/** How each command changes what is wanted. It gives the things that it names; a bare install is about all. */
const GOALS = {
  sync: () => undefined,
  init(next, { targets }) {
    next.targets = targets;
    return [];
  },
  install(next, { source, ids, only }) {
    next.pinned[source] ??= structuredClone(next.upstream[source]);
    for (const id of ids) {
      const before = next.wanted[id];
      // Naming every target that an entry has already narrows nothing.
      const isRepeated = before && !before.only && next.targets.every((target) => only?.includes(target));
      next.wanted[id] = { ...before, ...(only && !isRepeated && { only }), off: false };
    }
    return ids;
  },
  update(next, { sources }) {
    for (const source of sources) next.pinned[source] = structuredClone(next.upstream[source]);
    // What is off is not read, so it stays until someone switches it on and is told that it is gone.
    for (const [id, { off }] of Object.entries(next.wanted))
      if (!off && !versionsOf(next, id)) delete next.wanted[id];
    return [];
  },
  remove(next, { ids }) {
    for (const id of ids) delete next.wanted[id];
    return ids;
  },
  disable: (next, request) => setSwitch(next, request, false),
  enable: (next, request) => setSwitch(next, request, true),
};

function setSwitch(next, { ids, only }, on) {
  for (const id of ids) {
    const entry = next.wanted[id];
    const all = entry.only ?? next.targets;
    const before = entry.off ? all : (entry.offFor ?? []);
    const asked = only ?? all;
    const offFor = on ? before.filter((target) => only && !only.includes(target)) : [...before, ...asked];
    entry.off = all.every((target) => offFor.includes(target));
    entry.offFor = entry.off ? [] : offFor;
  }
  return ids;
}

/** The outcome of a command: an `error` or the `next` model, who is `asked` about, and the marks `saved` in a backup. */
export function predict(model, command, request) {
  const next = structuredClone(model);
  const named = GOALS[command](next, request);
  const ids = Object.keys(next.wanted);
  if (ids.some((id) => !next.wanted[id].off && !versionsOf(next, id)))
    return { error: "E_NOT_FOUND", asked: [] };

  // A removal leaves every other thing just as it finds it.
  const touched = command === "remove" ? named : [...new Set([...ids, ...Object.keys(model.locked)])];
  const active = touched.filter((id) => next.wanted[id] && !next.wanted[id].off);
  const wanted = active.flatMap((id) => outputsOf(id, versionsOf(next, id), targetsOf(next, id)));
  const last = Object.values(model.outputs).filter(({ id }) => touched.includes(id));
  const isSame = (output) =>
    wanted.some((other) => keyOf(other) === keyOf(output) && other.mark === output.mark);
  const inTheWay = last.filter((output) => isEdited(output) && !isSame(output));
  if (inTheWay.length > 0 && !request.force) return { error: "E_CONFLICT", asked: [] };

  // A program that no target takes is written nowhere, so it needs no yes and keeps none.
  const runs = (id) => isProgram(id) && wanted.some((output) => output.id === id);
  const asked = active.filter((id) => runs(id) && model.locked[id]?.trusted !== programOf(next, id));
  if (asked.length > 0 && !request.consents) return { error: "E_CANCELLED", asked };

  const isOverwritten = ({ id }) => request.force && (named?.includes(id) ?? true);
  const kept = last.filter((output) => isEdited(output) && isSame(output) && !isOverwritten(output));
  for (const output of last) delete next.outputs[keyOf(output)];
  for (const output of wanted) next.outputs[keyOf(output)] = { ...output, found: output.mark };
  for (const output of kept) next.outputs[keyOf(output)] = { ...output };
  for (const id of touched) {
    const trusted = active.includes(id) ? runs(id) && programOf(next, id) : model.locked[id]?.trusted;
    if (next.wanted[id])
      next.locked[id] = { targets: targetsOf(next, id), off: next.wanted[id].off, trusted };
    else delete next.locked[id];
  }
  for (const source of SOURCES)
    if (!ids.some((id) => thingOf(id).source === source)) delete next.pinned[source];
  const saved = last.filter((output) => isEdited(output) && !kept.includes(output)).map(({ found }) => found);
  return { next, asked, saved };
}

/** What `check` should call an error, as `problem thing path`. */
export function problemsOf(model) {
  const outputs = Object.values(model.outputs);
  const isStale = ([id, { targets, off }]) => !off && targets.join() !== targetsOf(model, id).join();
  return [
    ...outputs.filter(isMissing).map((output) => `missing ${keyOf(output)}`),
    ...outputs.filter(isEdited).map((output) => `changed ${keyOf(output)}`),
    ...Object.entries(model.locked)
      .filter(isStale)
      .map(([id]) => `out-of-sync ${id} palm.yaml`),
  ].sort();
}
