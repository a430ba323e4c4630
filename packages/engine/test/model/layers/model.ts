import { thingOf } from "../kits";
import { IDS, partsOf } from "./kits";

// What the manual promises of layers and patches, as plain data. Nothing here reads palm's files or reports.

export function createModel(baseline) {
  const first = (id) => Object.fromEntries(partsOf(id).map((part) => [part, 1]));
  const model = {
    /** The version of each part of each thing, at the tip of its source. */
    upstream: Object.fromEntries(IDS.map((id) => [id, first(id)])),
    /** What the baseline lists at its tip, and at the commit that the project has. */
    baseline,
    inherited: baseline,
    excluded: [],
    /** `pins` has `upstream` as it was, by source. An entry is `{ isOwn, isOff, patch: { base, lines } }`. */
    team: { entries: {}, pins: {} },
    local: { entries: {}, pins: {} },
    /** The team's things that the user has switched off for themselves. */
    offForMe: [],
  };
  settle(model);
  return model;
}

const pinned = (layer, id) => layer.pins[thingOf(id).source][id];

/** A patch overlaps where upstream has changed one of its lines to something else. */
export function isHeld(layer, id) {
  const { base, lines = {} } = layer.entries[id].patch ?? {};
  return Object.entries(lines).some(([part, own]) => ![base[part], own].includes(pinned(layer, id)[part]));
}

export function versionOf(layer, id) {
  const { patch } = layer.entries[id];
  return patch ? { ...patch.base, ...patch.lines } : pinned(layer, id);
}

const isOn = (layer, id) => id in layer.entries && !layer.entries[id].isOff;

/** What a layer has on disk. A personal entry stands aside for the team's of the same name. */
export function installedIn(model, layer) {
  return IDS.filter((id) => isOn(layer, id) && (layer === model.team || !isOn(model.team, id)));
}

function carryPatch(layer, id) {
  const entry = layer.entries[id];
  const base = pinned(layer, id);
  const lines = Object.entries(entry.patch.lines).filter(([part, own]) => base[part] !== own);
  entry.patch = { base, lines: Object.fromEntries(lines) };
}

function settle(model) {
  const { team, local } = model;
  for (const id of IDS) {
    if (model.inherited.includes(id) && !model.excluded.includes(id)) team.entries[id] ??= {};
    else if (!team.entries[id]?.isOwn) delete team.entries[id];
  }
  for (const layer of [team, local]) {
    const sources = Object.keys(layer.entries).map((id) => thingOf(id).source);
    const pinOf = (source) => layer.pins[source] ?? team.pins[source] ?? structuredClone(model.upstream);
    layer.pins = Object.fromEntries(sources.map((source) => [source, pinOf(source)]));
    for (const id of installedIn(model, layer))
      if (layer.entries[id].patch && !isHeld(layer, id)) carryPatch(layer, id);
  }
}

/** An inherited entry is in the project's own manifest for as long as it differs from the baseline's. */
function change(model, layer, id, fields) {
  const entry = Object.assign(layer.entries[id], fields);
  const isInherited = layer === model.team && model.inherited.includes(id) && !model.excluded.includes(id);
  entry.isOwn = !isInherited || Boolean(entry.isOff || entry.patch);
}

const EFFECTS = {
  install(_, layer, { id }) {
    layer.entries[id] = { isOwn: true };
  },
  remove(model, layer, { id }) {
    delete layer.entries[id];
    if (layer === model.team && model.inherited.includes(id)) model.excluded.push(id);
  },
  disable(model, layer, { id, isTeams }) {
    if (isTeams) model.offForMe.push(id);
    else change(model, layer, id, { isOff: true });
  },
  enable(model, layer, { id, isTeams }) {
    if (isTeams) model.offForMe = model.offForMe.filter((other) => other !== id);
    else change(model, layer, id, { isOff: false });
  },
  update(model, layer) {
    if (layer === model.team) model.inherited = model.baseline;
    for (const source of Object.keys(layer.pins)) layer.pins[source] = structuredClone(model.upstream);
  },
  patch(model, layer, { id, lines, ours, drop }) {
    const { base = pinned(layer, id), lines: earlier } = layer.entries[id].patch ?? {};
    change(model, layer, id, { patch: drop ? undefined : { base, lines: { ...earlier, ...lines } } });
    if (ours) carryPatch(layer, id);
  },
};

export function apply(model, layer, name, request) {
  EFFECTS[name](model, layer, request);
  settle(model);
}
