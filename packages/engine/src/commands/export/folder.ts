import { basename } from "node:path";
import {
  baseOf,
  below,
  decode,
  isBinary,
  isWithin,
  joinPath,
  openFiles,
  PalmError,
  parentOf,
  type Tree,
  toLf,
  withChanges,
} from "@palm/core/internal";
import { discover, EXPORT_RECORD, exportedFolders, type Offering } from "@palm/discover/internal";
import { folderTree } from "@palm/sources/internal";
import type { Target } from "@palm/targets";
import ignore from "ignore";
import { withoutIgnored } from "../../scope/ignored";
import { repositoryOf } from "../../scope/paths";
import type { Scope } from "../../scope/scope";

/** An author's folder as a clone would have it, less any export in it. `out` is where this one goes, if that is inside. */
export async function openFolder(
  scope: Scope,
  folder: string,
  out: string | undefined,
  formats: readonly Target[],
): Promise<Offering> {
  const all = folderTree(folder);
  const tree = repositoryOf(folder)
    ? await withoutIgnored(scope, folder, all)
    : without(all, await ignoredByRules(all));
  if (tree.files.size === 0 && all.files.size > 0)
    throw new PalmError(
      "E_SOURCE",
      `Git ignores all of ${basename(folder)}, and an export holds no ignored file.`,
    );
  const paths = [...tree.files.keys(), ...(out === undefined ? [] : [joinPath(out, EXPORT_RECORD)])];
  const exported = exportedFolders(paths);
  const isWritten = (path: string): boolean =>
    baseOf(path) === EXPORT_RECORD || exported.some((other) => isWithin(path, other));
  const files = await openFiles(withLf(without(tree, paths.filter(isWritten))));
  return { files, catalog: await discover(files, { name: basename(folder), formats }) };
}

/** A checkout on Windows gives the same export, and scripts that a shell can run. Windows' own scripts keep their line ends. */
function withLf(tree: Tree): Tree {
  const plain = ([path, bytes]: [string, Uint8Array]): [string, Uint8Array] => [
    path,
    /\.(?:bat|cmd)$/i.test(path) || !bytes.includes(0x0d) || isBinary(bytes)
      ? bytes
      : Buffer.from(toLf(Buffer.from(bytes).toString("latin1")), "latin1"),
  ];
  return { ...tree, read: async (paths) => new Map([...(await tree.read(paths))].map(plain)) };
}

function without(tree: Tree, paths: readonly string[]): Tree {
  return withChanges(tree, new Map(paths.map((path) => [path, undefined])));
}

/** Git ignores nothing outside a repository, but an author's rules hold before `git init` too. */
async function ignoredByRules(tree: Tree): Promise<string[]> {
  const paths = [...tree.files.keys()];
  const lists = await tree.read(paths.filter((path) => baseOf(path) === ".gitignore"));
  const rules = [...lists].map(([path, bytes]) => ({
    folder: parentOf(path),
    list: ignore().add(decode(bytes)),
  }));
  return paths.filter((path) =>
    rules.some(({ folder, list }) => isWithin(path, folder) && list.ignores(below(path, folder))),
  );
}
