import { type Exec, isObject, joinPath, loadYaml, PalmError } from "@palm/core/internal";
import {
  assetsOf,
  LOCKFILE_VERSION,
  type Lock,
  type LockEntry,
  type LockedFile,
  type LockedOutput,
} from "./lock";
import { lockSchema, type StoredEntry } from "./schema";

/** Checks the lock's form. Whether its paths may be touched is for the caller, who knows the adapters. */
export function readLock(text: string, file: string): Lock {
  const value = loadYaml(text, file);
  const version = isObject(value) ? value.lockfileVersion : undefined;
  if (typeof version === "number" && version > LOCKFILE_VERSION) {
    throw new NewerLock(`${file} has lockfileVersion ${version}, which needs a newer palm than this one.`);
  }
  const result = lockSchema.safeParse(value);
  if (!result.success) {
    const [issue] = result.error.issues;
    const where = issue?.path.join(".") || "the top level";
    throw new PalmError("E_PARSE", `${file} is damaged at ${where}: ${issue?.message}.`);
  }
  const { sources = [], entries = [], shared = [] } = result.data;
  return { sources: new Map(sources), entries: entries.map(toEntry), shared: new Map(shared) };
}

/** Unlike a damaged lock, this one must not be rebuilt. */
export class NewerLock extends PalmError {
  constructor(message: string) {
    super("E_PARSE", message, { hint: "palm --version" });
  }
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
