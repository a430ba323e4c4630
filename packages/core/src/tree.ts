import { sortBy } from "./collections";
import { PalmError } from "./errors";
import { isObject } from "./json";
import { assertNoPointer } from "./lfs";
import { below, isWithin, resolvePath } from "./paths";
import { encode } from "./text";

/** What git knows of a file beside its content. */
export type FileMode = "file" | "executable" | "symlink";

/** The files of a source. It lists them at once and reads them on demand, so only what is needed is fetched. */
export interface Tree {
  /** Every path, sorted. */
  readonly files: ReadonlyMap<string, FileMode>;
  /** The contents of many files in one batch. A symlink's content is its target. A file that the source has lost is absent. */
  read(paths: readonly string[]): Promise<Map<string, Uint8Array>>;
  /** The other repositories that it has as folders. None of their files is in it. */
  submodules?(): Promise<Submodule[]>;
  /** For a tree that is one folder of a repository: all of that, and the folder. */
  readonly partOf?: { tree: Tree; folder: string };
}

/** A folder that stands for a commit of another repository. */
export interface Submodule {
  path: string;
  url: string;
  commit: string;
}

/** A file's content, with its mode if that is not a plain file's. A symlink's content is its target. */
export type InlineFile = string | Uint8Array | { content: string | Uint8Array; mode: FileMode };

/** A tree of the given files, held in memory. */
export function memoryTree(inline: Readonly<Record<string, InlineFile>>): Tree {
  const isContent = (value: unknown): value is string | Uint8Array =>
    typeof value === "string" || value instanceof Uint8Array;
  if (!isObject(inline)) throw new PalmError("E_USAGE", "Files are given as a map of paths to contents.");
  const entries = sortBy(Object.entries<InlineFile>(inline), ([path]) => path).map(([path, file]) => {
    const { content, mode = "file" } = isContent(file) ? { content: file } : { ...file };
    if (!isContent(content) || resolvePath("", path) !== path) {
      throw new PalmError(
        "E_USAGE",
        `${path} needs a plain relative path, and text or bytes as its content.`,
      );
    }
    return { path, mode, bytes: typeof content === "string" ? encode(content) : content };
  });
  return {
    files: new Map(entries.map(({ path, mode }) => [path, mode])),
    async read(paths) {
      const asked = new Set(paths);
      return new Map(entries.filter(({ path }) => asked.has(path)).map(({ path, bytes }) => [path, bytes]));
    },
  };
}

/** The part of a tree below `folder`, with that folder as its root. */
export function subtree(tree: Tree, folder: string): Tree {
  if (folder === "") return tree;
  const inside = [...tree.files].filter(([path]) => path !== folder && isWithin(path, folder));
  return {
    files: new Map(inside.map(([path, mode]) => [below(path, folder), mode])),
    async read(paths) {
      const contents = await tree.read(paths.map((path) => `${folder}/${path}`));
      return new Map([...contents].map(([path, bytes]) => [below(path, folder), bytes]));
    },
    async submodules() {
      const all = (await tree.submodules?.()) ?? [];
      return all
        .filter(({ path }) => isWithin(path, folder))
        .map((one) => ({ ...one, path: below(one.path, folder) }));
    },
    partOf: { tree, folder },
  };
}

/** A tree with some files added or replaced, and without those that are undefined. */
export function withChanges(
  tree: Tree,
  changes: ReadonlyMap<string, { bytes: Uint8Array; executable?: boolean } | undefined>,
): Tree {
  const added = [...changes].flatMap(([path, file]) => (file ? [{ path, ...file }] : []));
  const kept = [...tree.files].filter(([path]) => !changes.has(path));
  const modes = added.map(({ path, executable }) => [path, executable ? "executable" : "file"] as const);
  return {
    files: new Map(sortBy([...kept, ...modes], ([path]) => path)),
    read: async (paths) =>
      new Map([
        ...(await tree.read(paths.filter((path) => !changes.has(path)))),
        ...added.filter(({ path }) => paths.includes(path)).map(({ path, bytes }) => [path, bytes] as const),
      ]),
  };
}

/** One file out of what `Tree.read` gave. */
export function contentOf(contents: ReadonlyMap<string, Uint8Array>, path: string): Uint8Array {
  const bytes = contents.get(path);
  if (!bytes) throw new PalmError("E_NOT_FOUND", `The source lists ${path}, but does not have its content.`);
  assertNoPointer(path, bytes);
  return bytes;
}
