import { cached, mapOf } from "./collections";
import { FileError } from "./errors";
import { enforceLimit } from "./limits";
import { baseOf, isSafePath, joinPath, parentOf, resolvePath } from "./paths";
import { decode } from "./text";
import type { Tree } from "./tree";

/** A tree seen as folders, with its symlinks followed for as long as they stay inside it. @beta */
export interface SourceFiles {
  readonly tree: Tree;
  find(path: string): Lookup;
  /** The names directly in a folder. */
  names(folder: string): readonly string[];
  /** Every file below a folder, apart from the files and folders that `skip` names. */
  list(folder: string, skip?: (path: string, isFolder: boolean) => boolean): FolderListing;
}

/** What lies at a path. @beta */
export type Lookup = { type: "file" | "folder"; real: string } | { type: "missing" | "outside" };

/** A file in a listing. @beta */
export interface ListedFile {
  /** Its path as the folder shows it. */
  path: string;
  /** Its path in the tree, behind any links. */
  real: string;
  executable: boolean;
}

/** The files below a folder. @beta */
export interface FolderListing {
  files: ListedFile[];
  /** Symlinks that lead out of the source, or round in a loop. */
  escapes: string[];
}

const MAX_HOPS = 40;

export async function openFiles(tree: Tree): Promise<SourceFiles> {
  const linkPaths = [...tree.files].filter(([, mode]) => mode === "symlink").map(([path]) => path);
  const links = await tree.read(linkPaths);
  const folders = indexFolders(tree);

  function find(path: string): Lookup {
    const pending = path.split("/").reverse();
    let real = "";
    // Below what is no folder there are no links, so those names are only counted.
    let beyond = 0;
    for (let hops = 0, name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (name === "" || name === ".") continue;
      if (beyond > 0 || (name !== ".." && !folders.has(real))) {
        beyond += name === ".." ? -1 : 1;
        continue;
      }
      if (name === ".." && real === "") return { type: "outside" };
      const next = name === ".." ? parentOf(real) : joinPath(real, name);
      const link = links.get(next);
      if (!link) {
        real = next;
        continue;
      }
      const target = decode(link);
      if (++hops > MAX_HOPS || /^([/\\]|[A-Za-z]:)/.test(target)) return { type: "outside" };
      for (const part of target.split("/").reverse()) pending.push(part);
    }
    if (beyond > 0) return { type: "missing" };
    if (tree.files.has(real)) return { type: "file", real };
    return folders.has(real) ? { type: "folder", real } : { type: "missing" };
  }

  function names(folder: string): readonly string[] {
    const found = find(folder);
    return (found.type === "folder" && folders.get(found.real)) || [];
  }

  function list(folder: string, skip?: (path: string, isFolder: boolean) => boolean): FolderListing {
    const listing: FolderListing = { files: [], escapes: [] };
    let visited = 0;
    const visit = (path: string, above: readonly string[]): void => {
      enforceLimit("sourceFiles", ++visited, folder || "The source");
      enforceLimit("nesting", above.length, path);
      const found = find(path);
      if (path !== folder && skip?.(path, found.type === "folder")) return;
      if (found.type === "file") {
        const { real } = found;
        listing.files.push({ path, real, executable: tree.files.get(real) === "executable" });
      } else if (found.type === "folder" && !above.includes(found.real)) {
        for (const name of names(found.real)) visit(joinPath(path, name), [...above, found.real]);
      } else if (found.type !== "missing") listing.escapes.push(path);
    };
    visit(folder, []);
    return listing;
  }

  return { tree, find, names, list };
}

function indexFolders(tree: Tree): Map<string, string[]> {
  const folders = new Map<string, string[]>([["", []]]);
  for (const file of tree.files.keys()) {
    for (let path = file, isNew = true; isNew; path = parentOf(path)) {
      isNew = !folders.has(parentOf(path));
      cached(folders, parentOf(path), () => []).push(baseOf(path));
    }
  }
  return folders;
}

/** The files of a listing that is to be copied. Throws if any of it leads elsewhere. */
export function safeFiles({ files, escapes }: FolderListing): ListedFile[] {
  const refuse = (path: string, what: string): FileError =>
    new FileError("E_UNSAFE", `${path} is ${what}.`, { path });
  if (escapes[0]) throw refuse(escapes[0], "a symlink that leaves the source, or loops");
  const unsafe = files.find(({ path }) => !isSafePath(path));
  if (unsafe) throw refuse(unsafe.path, "not a safe path to write");
  return files;
}

/** Reads files in one batch, through symlinks. A link that leaves the source has no entry. */
export async function readFiles(
  source: SourceFiles,
  paths: readonly string[],
): Promise<Map<string, Uint8Array>> {
  const reals = mapOf(paths, (path) => {
    const found = source.find(path);
    return found.type === "file" ? found.real : undefined;
  });
  const contents = await source.tree.read([...reals.values()]);
  return mapOf(paths, (path) => contents.get(reals.get(path) ?? ""));
}

/** The first of the candidates that exists, from the first base that has one. */
export function firstExisting(
  source: SourceFiles,
  bases: string[],
  candidates: string[],
): string | undefined {
  return bases
    .flatMap((base) => candidates.flatMap((candidate) => resolvePath(base, candidate) ?? []))
    .find((path) => source.find(path).type !== "missing");
}
