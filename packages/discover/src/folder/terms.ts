import {
  baseOf,
  cached,
  type EntityFile,
  foldersAbove,
  foldName,
  groupBy,
  isLicence,
  isWithin,
  joinPath,
  type Note,
  parentOf,
  type Tree,
  unique,
} from "@palm/core/internal";
import { scanOptional } from "./scan";

// pnpm leaves palm's own licence out of a tarball that has a file named like one, hence this file's name.

export interface Licences {
  files: EntityFile[];
  notes: Note[];
}

const isNotice = (path: string): boolean => /^notice/i.test(baseOf(path));

/** The nearest licence above each of these paths, with its notices. Each is read and scanned once, however many share it. */
export async function licencesAbove(part: Tree, paths: readonly string[]): Promise<Map<string, Licences>> {
  const { tree, folder } = part.partOf ?? { tree: part, folder: "" };
  // Below the root, `commands/license.md` is a command. A link leads as a rule to the licence further up.
  const isStated = (path: string): boolean =>
    isLicence(path) &&
    (parentOf(path) === "" || /^[A-Z]/.test(baseOf(path))) &&
    tree.files.get(path) !== "symlink";
  const byFolder = groupBy(paths.length > 0 ? [...tree.files.keys()].filter(isStated) : [], parentOf);
  const nearest = (path: string): string[] => {
    const levels = foldersAbove(joinPath(folder, path)).flatMap((above) => [byFolder.get(above) ?? []]);
    const terms = levels.findIndex((level) => !level.every(isNotice));
    const notices = levels
      .slice(0, terms === -1 ? undefined : terms + 1)
      .find((level) => level.some(isNotice));
    return [...(levels[terms] ?? []).filter((one) => !isNotice(one)), ...(notices ?? []).filter(isNotice)];
  };
  const wanted = new Map(paths.map((path) => [path, nearest(path)]));
  const contents = await tree.read(unique([...wanted.values()].flat()));
  const shared = new Map<string, Licences>();
  const load = (found: readonly string[]): Licences => {
    const scanned = found.flatMap((path) => {
      const bytes = contents.get(path);
      return bytes
        ? { file: { path: baseOf(path), bytes, executable: false }, ...scanOptional(path, bytes) }
        : [];
    });
    return {
      files: scanned.filter(({ isSafe }) => isSafe).map(({ file }) => file),
      notes: scanned.flatMap(({ notes }) => notes),
    };
  };
  return new Map(
    [...wanted].map(([path, found]) => [path, cached(shared, found.join("\n"), () => load(found))]),
  );
}

/** What a skill with these files takes of the licence above it: nothing if it has its own. */
export function licencesFor(own: readonly EntityFile[], above: Licences | undefined): Licences {
  const hasOwn = own.some(({ path }) => parentOf(path) === "" && isLicence(path) && !isNotice(path));
  if (hasOwn || !above?.files.length) return { files: [], notes: hasOwn ? [] : (above?.notes ?? []) };
  const taken = new Set(own.map(({ path }) => foldName(path.split("/")[0] ?? "")));
  const files = above.files.filter(({ path }) => !taken.has(foldName(path)) && taken.add(foldName(path)));
  return { files, notes: above.notes };
}

const copies = new WeakMap<Tree, Map<string, Promise<Map<string, Licences>>>>();

/** The licence that covers the folder `root`, for a copy of that folder's files. */
export async function licenceCopies(
  tree: Tree,
  root: string,
  copied: readonly EntityFile[],
): Promise<EntityFile[]> {
  const inside = joinPath(root, "LICENSE");
  const found = await cached(
    cached(copies, tree, () => new Map<string, Promise<Map<string, Licences>>>()),
    root,
    () => licencesAbove(tree, [inside]),
  );
  const isFree = ({ path }: EntityFile): boolean =>
    !copied.some((file) => baseOf(file.path) === path && isWithin(root, parentOf(file.path)));
  return (found.get(inside)?.files ?? []).filter(isFree).map((file) => ({
    ...file,
    path: tree.files.has(joinPath(root, file.path)) ? joinPath(root, file.path) : file.path,
  }));
}
