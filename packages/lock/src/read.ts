import { type Exec, joinPath, loadYaml, PalmError } from "@palm/core/internal";
import { assetsOf, type Lock, type LockEntry, type LockedFile, type LockedOutput } from "./lock";
import { NewerLock, newerFeature } from "./newer";
import { lockSchema, type StoredEntry } from "./schema";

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
  const { sources = [], entries = [], shared = [] } = data;
  return { sources: new Map(sources), entries: entries.map(toEntry), shared: new Map(shared) };
}

function toEntry({ folders = [], files = {}, fragments = [], exec, ...entry }: StoredEntry): LockEntry {
  const outputs: LockedOutput[] = [
    ...folders.flatMap(({ at, files: inside }) =>
      at.flatMap((folder) =>
        Object.entries(inside).map(([path, record]) => toFile(joinPath(folder, path), record, folder)),
      ),
    ),
    ...Object.entries(files).map(([path, record]) => toFile(path, record)),
    ...fragments.map(({ file, at = "", ...rest }) => ({
      type: "fragment" as const,
      path: file,
      at,
      ...rest,
    })),
  ];
  const program = { ...entry, ...(exec && { exec: toExec(exec) }) };
  return { ...program, outputs: [...assetsOf(program), ...outputs] };
}

function toExec({ version, commands, closure, hash }: NonNullable<StoredEntry["exec"]>): Exec {
  const files = Object.entries(closure?.files ?? {}).map(([path, record]) => toFile(path, record));
  return {
    version,
    commands: commands.map(({ id: _, ...command }) => command),
    root: closure?.root === "." ? "" : (closure?.root ?? ""),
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
