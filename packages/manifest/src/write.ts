import {
  defined,
  filled,
  groupBy,
  isSameJson,
  type Json,
  type JsonObject,
  KINDS,
  type Kind,
  label,
} from "@palm/core/internal";
import { type Edit, editDocument, type KeyPath } from "@palm/merge";
import { type Entry, INLINE_SOURCE, LIST_KEYS, type Manifest, type Source } from "./manifest";
import { withSortedAdditions } from "./order";

/** What an empty text stands for in `writeManifest`. */
export const EMPTY_MANIFEST: Manifest = { targets: [], sources: [] };

const SOURCE_SETTINGS = ["url", "ref", "root", "layout"] as const;

/**
 * Changes `text`, which reads as `before`, just enough to read as `after`. Comments, order and style stay. A new entry
 * gets a line of its own, in its sorted place.
 */
export function writeManifest(text: string, before: Manifest, after: Manifest, file: string): string {
  const edits = [
    ...changed(["targets"], before.targets, after.targets),
    ...itemsEdits("extends", "source", before.extends, after.extends),
    ...itemsEdits("disable", "name", before.disable, after.disable),
    ...sourcesEdits(declared(before), declared(after)),
    ...serversEdits(inline(before), inline(after)),
  ];
  if (edits.length === 0) return text;
  const longLists = [...Object.values(LIST_KEYS), "extends", "disable"];
  const edited = editDocument(text, edits, { format: "yaml", file, yamlSchema: "failsafe", longLists });
  return withSortedAdditions(text, edited, file);
}

/** For a top-level list whose items are written as their `main` key alone, where they have no other. */
function itemsEdits(
  key: string,
  main: string,
  before: readonly object[] = [],
  after: readonly object[] = [],
): Edit[] {
  const [old, now] = [before, after].map((items) =>
    items.map((item) => {
      const given = defined<Json>({ ...item });
      return Object.keys(given).length === 1 ? String(given[main]) : given;
    }),
  ) as [Item[], Item[]];
  // A single item may stand without a list.
  if (old.length <= 1 || now.length === 0) return changed([key], filled(old), filled(now));
  if (old.length === now.length)
    return old.flatMap((item, index) => entryEdits([key, index], item, now[index]));
  const isIn = (items: readonly Item[], item: Item): boolean =>
    items.some((other) => isSameJson(item, other));
  return [
    ...old.flatMap((item, index) => (isIn(now, item) ? [] : changed([key, index], item, undefined))),
    ...now.filter((item) => !isIn(old, item)).map((value): Edit => ({ op: "append", path: [key], value })),
  ];
}

type Item = string | JsonObject;

function declared({ sources }: Manifest): Source[] {
  return sources.filter(({ name }) => name !== INLINE_SOURCE);
}

function inline({ sources }: Manifest): Map<string, JsonObject> {
  const entries = sources.find(({ name }) => name === INLINE_SOURCE)?.entries ?? [];
  return new Map(
    entries.map(({ kind: _, name, definition, ...switches }) => [
      name,
      { ...definition, ...defined<Json>(switches) },
    ]),
  );
}

function serversEdits(
  before: ReadonlyMap<string, JsonObject>,
  after: ReadonlyMap<string, JsonObject>,
): Edit[] {
  if (after.size === 0) return before.size === 0 ? [] : [{ op: "remove", path: ["mcp"] }];
  const names = new Set([...before.keys(), ...after.keys()]);
  return [...names].flatMap((name) => entryEdits(["mcp", name], before.get(name), after.get(name)));
}

function changed(path: KeyPath, before: Json | undefined, after: Json | undefined): Edit[] {
  if (isSameJson(before, after)) return [];
  return [after === undefined ? { op: "remove", path } : { op: "set", path, value: after }];
}

function sourcesEdits(before: readonly Source[], after: readonly Source[]): Edit[] {
  if (after.length === 0) return before.length === 0 ? [] : [{ op: "remove", path: ["sources"] }];
  const known = groupBy(before, ({ name }) => name);
  const gone = before.filter((old) => !after.some(({ name }) => name === old.name));
  return [
    ...gone.map(({ name }): Edit => ({ op: "remove", path: ["sources", name] })),
    ...after.flatMap((source) => sourceEdits(known.get(source.name)?.[0], source)),
  ];
}

function sourceEdits(before: Source | undefined, after: Source): Edit[] {
  const path = ["sources", after.name];
  const ofKind = (source: Source | undefined, kind: Kind): Entry[] => {
    return source?.entries.filter((entry) => entry.kind === kind) ?? [];
  };
  return [
    ...SOURCE_SETTINGS.flatMap((key) => changed([...path, key], before?.[key], after[key])),
    ...KINDS.flatMap((kind) =>
      listEdits([...path, LIST_KEYS[kind]], ofKind(before, kind), ofKind(after, kind)),
    ),
  ];
}

function listEdits(path: KeyPath, before: readonly Entry[], after: readonly Entry[]): Edit[] {
  if (after.length === 0) return before.length === 0 ? [] : [{ op: "remove", path }];
  const [known, kept, byLabel] = [new Set(before.map(label)), new Set(after), groupBy(after, label)];
  const added = after.filter((entry) => !known.has(label(entry)));
  return [
    ...before.flatMap((old, index) => {
      const entry = kept.has(old) ? old : byLabel.get(label(old))?.[0];
      return entryEdits([...path, index], toItem(old), entry && toItem(entry));
    }),
    ...added.map((entry): Edit => ({ op: "append", path, value: toItem(entry) })),
  ];
}

/** Key by key where it can, so that comments inside an entry stay. */
function entryEdits(
  path: KeyPath,
  before: string | JsonObject | undefined,
  after: string | JsonObject | undefined,
): Edit[] {
  if (typeof before !== "object" || typeof after !== "object") return changed(path, before, after);
  return Object.keys({ ...before, ...after }).flatMap((key) =>
    changed([...path, key], before[key], after[key]),
  );
}

function toItem({ kind: _, name, ...options }: Entry): string | JsonObject {
  const given = defined<Json>(options);
  return Object.keys(given).length === 0 ? name : { name, ...given };
}
