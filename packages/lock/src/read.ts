import {
  attempt,
  type Exec,
  hasConflictMarkers,
  joinPath,
  loadYaml,
  PalmError,
  sideOf,
  sortBy,
  undotted,
} from "@palm/core/internal";
import {
  assetsOf,
  type Lock,
  type LockEntry,
  type LockedFile,
  type LockedFragment,
  type LockedOutput,
} from "./lock";
import { NewerLock, newerFeature } from "./newer";
import { lockSchema, type StoredEntry, type StoredFragment } from "./schema";
import { pathInExec, takenFrom } from "./shared-assets";

/**
 * Reads the text of a lock, which errors call `file`. Throws `NewerLock`, or `E_PARSE` if it is damaged. It checks the
 * form alone: whether its paths may be touched is for the caller, who knows the adapters.
 * @beta
 */
export function readLock(text: string, file: string): Lock {
  const { data, error } = lockSchema.safeParse(loadYaml(text, file), { reportInput: true });
  if (error) {
    const feature = newerFeature(error.issues);
    if (feature) throw new NewerLock(file, feature);
    const [issue] = error.issues;
    const where = issue?.path.join(".") || "the top level";
    throw new PalmError("E_PARSE", `${file} is damaged at ${where}: ${issue?.message}.`);
  }
  const { sources = [], entries = [], assets = [], shared = [], baselines, off } = data;
  const byFolder = new Map(assets);
  const whole = entries.map(({ assets: paths, ...entry }) =>
    toEntry(paths ? withAssets(entry, takenFrom(byFolder.get(entry.scripts ?? "") ?? {}, paths)) : entry),
  );
  return {
    sources: new Map(sources),
    entries: whole,
    shared: new Map(shared),
    ...(baselines && { baselines }),
    ...(off && { off: off.map(({ entity, ...fragment }) => ({ entity, ...toFragment(fragment) })) }),
  };
}

/**
 * The lock in a text, or the two that git could not merge: ours, then theirs.
 * @beta
 */
export function readLockSides(text: string, file: string): Lock[] {
  const texts = hasConflictMarkers(text) ? [sideOf(text, "ours"), sideOf(text, "theirs")] : [text];
  const sides = texts.map((side) => attempt(() => readLock(side, file)));
  return sides.map((side) => {
    // Damage on one side must not hide a newer palm on the other, since a damaged lock may be rebuilt.
    if (side instanceof PalmError) throw sides.find((other) => other instanceof NewerLock) ?? side;
    return side;
  });
}

/** An entry as it would be stored if it listed its plugin's shared files itself. */
function withAssets(entry: StoredEntry, files: Record<string, string>): StoredEntry {
  const { exec, scripts = "", folders = [] } = entry;
  const isImplied = exec && pathInExec(entry, "") === "";
  const listed = isImplied ? entry : { ...entry, folders: [{ at: [scripts], files }, ...folders] };
  if (!exec) return listed;
  const own = Object.entries(exec.closure?.files ?? {});
  const shared = Object.entries(files).map(([path, record]) => [pathInExec(entry, path), record] as const);
  const all = Object.fromEntries(sortBy([...own, ...shared], ([path]) => path));
  return { ...listed, exec: { ...exec, closure: { root: exec.closure?.root ?? ".", files: all } } };
}

function toEntry({ folders = [], files = {}, fragments = [], exec, ...entry }: StoredEntry): LockEntry {
  const outputs: LockedOutput[] = [
    ...folders.flatMap(({ at, files: inside }) =>
      at.flatMap((folder) =>
        Object.entries(inside).map(([path, record]) => toFile(joinPath(folder, path), record, folder)),
      ),
    ),
    ...Object.entries(files).map(([path, record]) => toFile(path, record)),
    ...fragments.map(toFragment),
  ];
  const program = { ...entry, ...(exec && { exec: toExec(exec) }) };
  return { ...program, outputs: [...assetsOf(program), ...outputs] };
}

function toFragment({ file, at = "", ...rest }: StoredFragment): LockedFragment {
  return { type: "fragment", path: file, at, ...rest };
}

function toExec({ version, commands, closure, hash }: NonNullable<StoredEntry["exec"]>): Exec {
  const files = Object.entries(closure?.files ?? {}).map(([path, record]) => toFile(path, record));
  return {
    version,
    commands: commands.map(({ id: _, ...command }) => command),
    root: undotted(closure?.root ?? ""),
    files: files.map(({ path, hash: own, executable }) => ({ path, hash: own, executable })),
    hash,
  };
}

function toFile(path: string, record: string, folder?: string): LockedFile {
  return {
    type: "file",
    path,
    hash: record.split(" ", 1)[0] ?? "",
    executable: record.includes(" executable"),
    adopted: record.endsWith(" adopted"),
    folder,
  };
}
