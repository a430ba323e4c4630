import { dirname, join } from "node:path";
import {
  encode,
  foldersAbove,
  groupBy,
  isObject,
  isSafePath,
  jsonText,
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
import type { Machine } from "@palm/targets";
import { hashIn } from "../../plan/changes";
import { transactionOf } from "../../plan/edits";
import type { Built } from "../../render/render-entry";
import { pathInside } from "../../scope/paths";
import type { Scope } from "../../scope/scope";

/** A file as an install into an empty project would write it. */
export interface PreviewFile {
  target: string;
  /** From the project's root. One in the home folder starts with `~/`. */
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

/** Everything that one target gets, with the fragments of each shared file put together. */
export function filesOf({ homePath }: Machine, target: string, built: readonly Built[]): PreviewFile[] {
  const outputs = built.flatMap((one) => one.outputs ?? []);
  const files = [...groupBy(outputs, ({ path }) => path)].map(([path, own]) => {
    const [first] = own;
    const fragments = own.filter((output) => output.type === "fragment");
    const bytes = first.type === "file" ? first.bytes : encode(putFragments("", fragments));
    return { target, path: homePath(path), bytes, executable: first.type === "file" && first.executable };
  });
  return sortBy(files, ({ path }) => path);
}

/** Lists what the last preview wrote, so that the next replaces those files and no others. */
const RECORD = ".palm-preview.json";

/** Writes one folder for each target. What belongs in the home folder goes under `home/`. */
export async function writeOut(scope: Scope, folder: string, files: readonly PreviewFile[]): Promise<void> {
  const realPath = createRealPath();
  const root = realPath(folder);
  const state = scopeState(dirname(scope.state.root), root);
  const wanted = new Map(files.map((file) => [`${file.target}/${file.path.replace(/^~\//, "home/")}`, file]));
  const hashes = new Map([...wanted].map(([path, { bytes }]) => [path, sha256(bytes)]));
  await withLock(state, scope.context, async () => {
    recover(state, scope.context.files);
    const record = readText(join(root, RECORD));
    const listed = parseDocument(record?.text ?? "", { format: "json", file: join(folder, RECORD) });
    const last = new Map(Object.entries(isObject(listed) ? listed : {}).filter(([path]) => isSafePath(path)));
    const steps = unique([...last.keys(), ...wanted.keys()]).map((path) => {
      const real = realPath(join(root, path));
      const found = fileState(real);
      const hash = hashIn(found);
      const isOurs =
        found.type === "missing" || (hash !== undefined && [last.get(path), hashes.get(path)].includes(hash));
      // Behind a link, a safe path can still lead out of the folder or into `.git`.
      return { path, real, hash, isOurs: isOurs && isSafePath(pathInside(root, real) ?? "..") };
    });
    const inTheWay = steps
      .filter(({ path, isOurs }) => !isOurs && wanted.has(path))
      .map(({ path }) => `! ${path}`);
    if (inTheWay.length > 0) {
      const head = `${folder} has ${plural(inTheWay.length, "file")} of yours in the way. Move them, or name another folder.`;
      throw new PalmError("E_CONFLICT", [head, ...inTheWay.slice(0, 20)].join("\n"));
    }
    const acting = steps.filter(({ path, hash, isOurs }) => isOurs && hash !== hashes.get(path));
    const changes: Change[] = [
      ...acting.map(({ path, real, hash }) => ({ path: real, expect: hash, content: wanted.get(path) })),
      {
        path: join(root, RECORD),
        expect: record?.hash,
        content: { bytes: encode(jsonText(Object.fromEntries(hashes))) },
      },
    ];
    const gone = acting.filter(({ path }) => !wanted.has(path));
    const emptied = gone
      .flatMap(({ path }) => foldersAbove(path).filter(Boolean))
      .map((path) => join(root, path));
    commit(transactionOf({ changes, emptied }), state, scope.context.files);
  });
}
