import { asObject, isObject, isSameJson, type Json, quietly, sortBy } from "@palm/core/internal";
import { type KeyPath, parseDocument, reorderYaml, valueAt } from "@palm/merge";
import { LIST_KEYS } from "./manifest";

const TOP_KEYS = [
  "targets",
  "loadOnce",
  "bridgeHooks",
  "extends",
  "policy",
  "catalogs",
  "disable",
  "sources",
  "mcp",
  "accept",
];
const SOURCE_KEYS = ["url", "ref", "root", "layout", ...Object.values(LIST_KEYS)];

/** A map or list of the manifest. Its members are sorted as in `keys`, or else by name. */
interface Collection {
  path: KeyPath;
  keys?: readonly string[];
}

/**
 * Moves what an edit appended to its sorted place, so that the order of installs leaves no trace and two branches seldom
 * add at one line. A map or list that the user has ordered otherwise keeps its order.
 */
export function withSortedAdditions(old: string, edited: string, file: string): string {
  const read = (text: string): Json | undefined =>
    parseDocument(text, { format: "yaml", file, yamlSchema: "failsafe" });
  const [before, after] = [read(old), read(edited)];
  const sorted = collectionsIn(after).reduce((text, collection) => {
    const [was, is] = [membersOf(before, collection), membersOf(after, collection)];
    if (!isSorted(was) || isSorted(is)) return text;
    const ranks = new Map(sortBy(is, ({ order }) => order).map(({ key }, index) => [key, index]));
    return reorderYaml(text, collection.path, { file, rank: (key) => ranks.get(key) ?? 0 });
  }, edited);
  // Moving an alias above its anchor would break the file.
  return sorted === edited || quietly(() => read(sorted)) ? sorted : edited;
}

function collectionsIn(root: Json | undefined): Collection[] {
  const sources = Object.keys(asObject(valueAt(root, ["sources"]))).flatMap((name) => [
    { path: ["sources", name], keys: SOURCE_KEYS },
    ...Object.values(LIST_KEYS).map((key) => ({ path: ["sources", name, key] })),
  ]);
  return [{ path: [], keys: TOP_KEYS }, { path: ["sources"] }, { path: ["mcp"] }, ...sources];
}

type Member = { key: string | number; order: string };

function membersOf(root: Json | undefined, { path, keys }: Collection): Member[] {
  const value = valueAt(root, path);
  if (Array.isArray(value))
    return value.map((item, key) => ({ key, order: String(isObject(item) ? item.name : item) }));
  return Object.keys(asObject(value)).map((key) => ({
    key,
    order: keys ? `${keys.indexOf(key)}`.padStart(2) : key,
  }));
}

function isSorted(members: readonly Member[]): boolean {
  return isSameJson(
    members,
    sortBy(members, ({ order }) => order),
  );
}
