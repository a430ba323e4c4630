import {
  attempt,
  cached,
  decode,
  type EntityFile,
  type Note,
  PalmError,
  PLUGIN_DATA,
  PLUGIN_ROOT,
} from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { inspectFile } from "@palm/guard/internal";
import { filesWithoutImports } from "@palm/targets";
import { isScript } from "./script";

// A plugin's members share their copies, so each of these is worked out once for a file.

function oncePerFile<T>(compute: (file: EntityFile) => T): (file: EntityFile) => T {
  const known = new WeakMap<EntityFile, T>();
  return (file) => cached(known, file, () => compute(file));
}

/** Throws for what must not be copied. */
export const inspectCopy = oncePerFile(({ path, bytes }): Note[] => inspectFile(path, bytes));

/** A copy as `exec` lists it. */
export const hashedCopy = oncePerFile(({ path, bytes, executable }) => ({
  path,
  hash: sha256(bytes),
  executable,
}));

/** A skill's text can import a copy, and so what that imports. */
export const escapedCopy = oncePerFile((file) => filesWithoutImports([file]));

/** The folders that Claude Code gives a plugin's programs as variables. */
export const FOLDER_VARIABLES = { CLAUDE_PLUGIN_ROOT: PLUGIN_ROOT, CLAUDE_PLUGIN_DATA: PLUGIN_DATA };

/** Those of `FOLDER_VARIABLES` that a script has the name of. */
export const folderVariablesIn = oncePerFile((file): string[] => {
  const code = isScript(file) ? decode(file.bytes) : "";
  return Object.keys(FOLDER_VARIABLES).filter((name) => code.includes(name));
});

/** Those of some files that may be copied, and the reasons why the others may not. */
export function withoutUnsafe(
  files: readonly EntityFile[],
  earlier: readonly PalmError[] = [],
): { files: EntityFile[]; refused: PalmError[] } {
  const scanned = files.map((file) => ({ file, scan: attempt(() => inspectCopy(file)) }));
  return {
    files: scanned.flatMap(({ file, scan }) => (scan instanceof PalmError ? [] : file)),
    refused: [...earlier, ...scanned.flatMap(({ scan }) => (scan instanceof PalmError ? scan : []))],
  };
}
