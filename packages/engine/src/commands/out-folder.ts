import { dirname, join } from "node:path";
import {
  type EntityFile,
  encode,
  foldersAbove,
  groupBy,
  isObject,
  isSafePath,
  isWithin,
  jsonText,
  type Output,
  PalmError,
  plural,
  sortBy,
  unique,
} from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import {
  type Change,
  commit,
  createRealPath,
  fileState,
  readText,
  recover,
  scopeState,
  withLock,
} from "@palm/disk/internal";
import { parseDocument, putFragments } from "@palm/merge";
import { hashIn } from "../plan/changes";
import { transactionOf } from "../plan/edits";
import type { FileChange } from "../report";
import { pathInside } from "../scope/paths";
import type { Scope } from "../scope/scope";

// The folder that `preview` and `export` write to. It is in no scope, so a record there says which files are palm's.

interface OutOptions {
  /** The name of the record. */
  record: string;
  /** The folders that this run answers for. All unless given. */
  within?: readonly string[];
  isDryRun?: boolean;
}

/** Whole files, with the fragments of each shared one put together. */
export function wholeFiles(outputs: readonly Output[]): EntityFile[] {
  return [...groupBy(outputs, ({ path }) => path)].map(([path, own]) => {
    const [first] = own;
    const fragments = own.filter((output) => output.type === "fragment");
    const bytes = first.type === "file" ? first.bytes : encode(putFragments("", fragments));
    return { path, bytes, executable: first.type === "file" && first.executable };
  });
}

/** Makes a folder hold these files. It replaces and deletes only what an earlier run wrote, and nobody has changed. */
export async function writeOut(
  scope: Scope,
  folder: string,
  files: readonly EntityFile[],
  options: OutOptions,
): Promise<{ changes: FileChange[] }> {
  const root = createRealPath()(folder);
  if (options.isDryRun) return planOut(scope, root, files, options);
  const state = scopeState(dirname(scope.state.root), root);
  return withLock(state, scope.context, async () => {
    recover(state, scope.context.files);
    const { writes, inTheWay, ...planned } = planOut(scope, root, files, options);
    if (inTheWay.length > 0) {
      const head = `${folder} has ${plural(inTheWay.length, "file")} of yours in the way. Move them, or name another folder.`;
      throw new PalmError(
        "E_CONFLICT",
        [head, ...inTheWay.slice(0, 20).map((path) => `! ${path}`)].join("\n"),
      );
    }
    const emptied = planned.changes
      .flatMap(({ path, action }) => (action === "delete" ? foldersAbove(path).filter(Boolean) : []))
      .map((path) => join(root, path));
    if (writes.length > 0) commit(transactionOf({ changes: writes, emptied }), state, scope.context.files);
    return planned;
  });
}

function planOut(
  { hasModes }: Scope,
  root: string,
  files: readonly EntityFile[],
  { record: recordName, within = [""] }: OutOptions,
): { changes: FileChange[]; writes: Change[]; inTheWay: string[] } {
  const realPath = createRealPath();
  const wanted = new Map(files.map((file) => [file.path, file]));
  const hashes = new Map(files.map(({ path, bytes }) => [path, sha256(bytes)]));
  const recordPath = join(root, recordName);
  const record = readText(recordPath);
  const listed = parseDocument(record?.text ?? "", { format: "json", file: recordPath });
  const recorded = Object.entries(isObject(listed) ? listed : {}).filter(([path]) => isSafePath(path));
  const isInRun = ([path]: [string, unknown]): boolean => within.some((folder) => isWithin(path, folder));
  const last = new Map(recorded.filter(isInRun));

  // A file may become a folder, and a folder a file.
  const isLeaving = (real: string): boolean => {
    const path = pathInside(root, real) ?? "";
    return !wanted.has(path) && last.has(path) && hashIn(fileState(real)) === last.get(path);
  };
  const steps = unique([...last.keys(), ...wanted.keys()]).map((path) => {
    const real = realPath(join(root, path));
    const found = fileState(real);
    const hash = hashIn(found);
    const content = wanted.get(path);
    const isWritten = hash !== undefined && [last.get(path), hashes.get(path)].includes(hash);
    // Behind a link, a safe path can still lead out of the folder or into `.git`.
    const isFree = found.type === "missing" || (found.type === "blocked" && found.by.every(isLeaving));
    const isOurs = (isFree || isWritten) && isSafePath(pathInside(root, real) ?? "..");
    const hasOtherMode = hasModes && found.type === "file" && found.executable === !content?.executable;
    return {
      path,
      real,
      hash,
      content,
      isOurs,
      differs: hash !== hashes.get(path) || (content && hasOtherMode),
    };
  });
  const acting = steps.filter(({ differs, isOurs, content }) => (isOurs ? differs : content));
  const text = jsonText(
    Object.fromEntries(sortBy([...recorded.filter((one) => !isInRun(one)), ...hashes], ([path]) => path)),
  );
  return {
    changes: acting.map(({ path, content }) => ({ path, action: content ? "write" : "delete" })),
    inTheWay: acting.filter(({ isOurs }) => !isOurs).map(({ path }) => path),
    writes: [
      ...acting.map(({ real, hash, content }) => ({ path: real, expect: hash, content })),
      ...(text === record?.text
        ? []
        : [{ path: recordPath, expect: record?.hash, content: { bytes: encode(text) } }]),
    ],
  };
}
