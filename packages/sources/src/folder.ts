import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import {
  encode,
  enforceLimit,
  type FileMode,
  guarded,
  isLitter,
  isWithin,
  joinPath,
  PalmError,
  sortBy,
  type Tree,
} from "@palm/core/internal";

/** A folder's working tree, or `only` some paths of it. Symlinks are listed as such, and never followed here. */
export function folderTree(root: string, only?: readonly string[]): Tree {
  if (typeof root !== "string" || !isAbsolute(root))
    throw new PalmError("E_USAGE", `The folder ${root} must be an absolute path.`);
  const files: [string, FileMode][] = [];
  const walk = (folder: string): void => {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = joinPath(folder, entry.name);
      if (entry.name === ".git" || isLitter(entry.name)) continue;
      if (only && !only.some((wanted) => isWithin(path, wanted) || isWithin(wanted, path))) continue;
      if (entry.isDirectory()) walk(path);
      else if (entry.isSymbolicLink()) files.push([path, "symlink"]);
      else if (entry.isFile())
        files.push([path, lstatSync(join(root, path)).mode & 0o100 ? "executable" : "file"]);
      enforceLimit("sourceFiles", files.length, root);
    }
  };
  guarded("read", root, () => walk(""));
  const modes = new Map(sortBy(files, ([path]) => path));

  function readOne(path: string): Uint8Array {
    if (modes.get(path) === "symlink") return encode(readlinkSync(join(root, path)).replaceAll("\\", "/"));
    enforceLimit("fileBytes", lstatSync(join(root, path)).size, path);
    return readFileSync(join(root, path));
  }

  return {
    files: modes,
    read: async (paths) => {
      const listed = paths.filter((path) => modes.has(path));
      return new Map(listed.map((path) => [path, guarded("read", join(root, path), () => readOne(path))]));
    },
  };
}
