import { sortBy } from "./collections";
import { PalmError } from "./errors";
import { below, isWithin } from "./paths";
import { encode } from "./text";

export type FileMode = "file" | "executable" | "symlink";

/** The files of a source. It lists them at once and reads them on demand, so only what is needed is fetched. */
export interface Tree {
  /** Every path, sorted. */
  readonly files: ReadonlyMap<string, FileMode>;
  /** The contents of many files in one batch. A symlink's content is its target. A file that the source has lost is absent. */
  read(paths: readonly string[]): Promise<Map<string, Uint8Array>>;
}

type InlineFile = string | Uint8Array | { content: string | Uint8Array; mode: FileMode };

/** A tree of the given files, held in memory. */
export function memoryTree(inline: Readonly<Record<string, InlineFile>>): Tree {
  const entries = sortBy(Object.entries(inline), ([path]) => path).map(([path, file]) => {
    const { content, mode } =
      typeof file === "string" || file instanceof Uint8Array
        ? { content: file, mode: "file" as const }
        : file;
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
  };
}

/** Several trees as one. Of two files at one path, the later tree's counts. */
export function overlay(trees: readonly Tree[]): Tree {
  return {
    files: new Map(
      sortBy(
        trees.flatMap(({ files }) => [...files]),
        ([path]) => path,
      ),
    ),
    read: async (paths) =>
      new Map(
        (await Promise.all(trees.map((tree) => tree.read(paths)))).flatMap((contents) => [...contents]),
      ),
  };
}

/** One file out of what `Tree.read` gave. */
export function contentOf(contents: ReadonlyMap<string, Uint8Array>, path: string): Uint8Array {
  const bytes = contents.get(path);
  if (!bytes) throw new PalmError("E_NOT_FOUND", `The source lists ${path}, but does not have its content.`);
  return bytes;
}
