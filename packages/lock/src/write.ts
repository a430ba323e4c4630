import { below, type Exec, filled, groupBy, label, sortBy, uniqueBy } from "@palm/core/internal";
import {
  assetsOf,
  LOCKFILE_VERSION,
  type Lock,
  type LockEntry,
  type LockedBaseline,
  type LockedFile,
  type LockedFragment,
  type Pin,
  type SharedRecord,
} from "./lock";
import { printYaml } from "./print";
import { ENTRY_KEYS, type StoredEntry, type StoredFragment } from "./schema";
import { pathInExec, type Share, sharedAssetsOf } from "./shared-assets";

const HEADER = "# Written by palm. Commit it with palm.yaml, and do not edit it.\n";
const PERSONAL_HEADER = "# Written by palm, for you alone. Do not commit or edit it.\n";

/** The text of a lock. The same lock gives the same bytes on every machine. @beta */
export function writeLock(
  { sources, entries, shared, baselines = [], off = [] }: Lock,
  { isPersonal }: { isPersonal?: boolean } = {},
): string {
  const { lists, shares } = sharedAssetsOf(entries);
  const stored = {
    lockfileVersion: LOCKFILE_VERSION,
    baselines: filled(baselines.map(storeBaseline)),
    sources: sortedMap([...sources].map(([name, pin]) => [name, storePin(pin)])),
    entries: filled(sortBy(entries, label).map((entry) => storeEntry(entry, shares.get(entry)))),
    off: filled(inOrder(off).map((one) => ({ entity: one.entity, ...storeFragment(one) }))),
    assets: sortedMap([...lists].map(([folder, files]) => [folder, recordsOf(files)])),
    shared: sortedMap([...shared].map(([path, record]) => [path, storeShared(record)])),
  };
  return (isPersonal ? PERSONAL_HEADER : HEADER) + printYaml(stored);
}

function storePin({ url, ref, tag, commit }: Pin): Pin {
  return { url, ref, tag, commit };
}

function storeBaseline({ name, chain, pin, root, patches = {}, digest, manifest }: LockedBaseline): object {
  const place = { pin: pin && storePin(pin), root: root || undefined };
  return { name, chain, ...place, patches: sortedMap(Object.entries(patches)), digest, manifest };
}

function inOrder<T extends LockedFragment>(fragments: readonly T[]): T[] {
  return sortBy(fragments, ({ path, at, id }) => `${path}\n${at}\n${id}`);
}

function storeFragment({ path, at, id, hash, adopted }: LockedFragment): StoredFragment {
  return { file: path, at: at || undefined, id, hash, adopted: adopted || undefined };
}

function storeShared({ created, keep = [], nulls = {}, added = [], blank }: SharedRecord): object {
  return {
    created: created || undefined,
    keep: filled(keep.toSorted()),
    nulls: sortedMap(Object.entries(nulls)),
    added: filled(created ? [] : added),
    blank: (blank && !created) || undefined,
  };
}

function storeEntry(entry: LockEntry, share: Share | undefined): object {
  const { exec } = entry;
  const implied = new Set([...assetsOf(entry), ...(share?.files.values() ?? [])].map(({ path }) => path));
  const listedOnce = new Set([...(share?.files.keys() ?? [])].map((path) => pathInExec(entry, path)));
  const outputs = entry.outputs.filter(({ path }) => !implied.has(path));
  const files = outputs.filter((output) => output.type === "file");
  const fragments = outputs.filter((output) => output.type === "fragment");
  const loose = files.filter(({ folder }) => folder === undefined);
  const stored: Partial<Record<keyof StoredEntry, unknown>> = {
    ...entry,
    switches: filled(entry.switches ?? []),
    subfolders: sortedMap(Object.entries(entry.subfolders ?? {})),
    oversized: entry.oversized || undefined,
    through: filled(entry.through ?? []),
    variables: filled(entry.variables ?? []),
    withheld: filled(entry.withheld ?? []),
    assets: share?.paths,
    exec: exec && storeExec({ ...exec, files: exec.files.filter(({ path }) => !listedOnce.has(path)) }),
    folders: filled(storeFolders(files.filter(({ folder }) => folder !== undefined))),
    files: recordsOf(loose.map((file) => [file.path, file])),
    fragments: filled(inOrder(fragments).map(storeFragment)),
  };
  return new Map(ENTRY_KEYS.map((key) => [key, stored[key]]));
}

/** `id` is for the reader of a diff. The hash covers the fields that it is made of. */
function storeExec({ version, commands, root, files, hash }: Exec): object {
  return {
    version,
    commands: commands.map(
      ({ type, variant, event, matcher, command, args, cwd, env, headers, call, ...rest }) => ({
        id: event === undefined ? type : `${event}//${matcher ?? "-"}`,
        command,
        args,
        type: type === "command" ? undefined : type,
        variant,
        event,
        matcher,
        if: rest.if,
        cwd,
        env: sortedMap(Object.entries(env ?? {})),
        headers: sortedMap(Object.entries(headers ?? {})),
        call,
      }),
    ),
    closure:
      files.length > 0 || root
        ? { root: root || ".", files: new Map(files.map((file) => [file.path, recordOf(file)])) }
        : undefined,
    hash,
  };
}

/** States a file once for all the folders that hold it. */
function storeFolders(files: readonly LockedFile[]): object[] {
  const inside = (file: LockedFile): string => below(file.path, file.folder ?? "");
  const sorted = sortBy(files, ({ path }) => path);
  const copies = [...groupBy(sorted, (file) => `${inside(file)}\n${recordOf(file)}`).values()].map(
    (same) => ({
      at: uniqueBy(same, ({ path }) => path).map(({ folder }) => folder),
      file: [inside(same[0]), same[0]] as const,
    }),
  );
  const groups = groupBy(copies, ({ at }) => at.join("\n"));
  return sortBy(groups, ([key]) => key).map(([, group]) => ({
    at: group[0].at,
    files: recordsOf(group.map(({ file }) => file)),
  }));
}

function recordsOf(files: Iterable<readonly [path: string, LockedFile]>): Map<string, string> | undefined {
  return sortedMap([...files].map(([path, file]) => [path, recordOf(file)]));
}

function recordOf({ hash, executable, adopted }: Omit<LockedFile, "type">): string {
  return `${hash}${executable ? " executable" : ""}${adopted ? " adopted" : ""}`;
}

// A Map keeps its order for keys such as `1`, where an object would not.
function sortedMap<T>(pairs: readonly (readonly [string, T])[]): Map<string, T> | undefined {
  return pairs.length > 0 ? new Map(sortBy(pairs, ([key]) => key)) : undefined;
}
