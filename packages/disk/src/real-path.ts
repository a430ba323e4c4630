import { existsSync, readlinkSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { cached, foldName, guarded, PalmError } from "@palm/core/internal";
import { entryAt, namesIn } from "./read";

const MAX_HOPS = 40;

/**
 * Gives a function that resolves every symlink in an absolute path. Unlike `realpath`, it also answers
 * for a path that does not exist yet, or a link that dangles. It remembers answers, so make one per plan.
 */
export function createRealPath(): (path: string) => string {
  const known = new Map<string, string>();
  const missing = new Set<string>();
  const spell = createCaseResolver();

  function follow(path: string, hops: number): string {
    const [parent, name] = [dirname(path), basename(path)];
    if (parent === path) return path;
    const folder = realPath(parent, hops);
    const isStep = name === "." || name === "..";
    const candidate = isStep || folder.endsWith(sep) ? join(folder, name) : folder + sep + name;
    const entry = missing.has(folder) && !isStep ? undefined : entryAt(candidate);
    if (!entry) {
      missing.add(candidate);
      return candidate;
    }
    if (!entry.isSymbolicLink()) {
      const spelt = spell(folder, name, entry.ino);
      return spelt === name ? candidate : join(folder, spelt);
    }
    if (hops >= MAX_HOPS) throw new PalmError("E_UNSAFE", `${path} is a symlink that leads round in a loop.`);
    const target = guarded("read", candidate, () => readlinkSync(candidate));
    // Not joined: `..` after a link must step up from where the link leads.
    return realPath(isAbsolute(target) ? target : `${folder}${sep}${target}`, hops + 1);
  }

  function realPath(path: string, hops: number): string {
    return cached(known, path, () => follow(path, hops));
  }

  return (path) => realPath(path, 0);
}

/**
 * Gives a function that spells an existing file's name as its folder has it. The usual disks of macOS and Windows take
 * several spellings for one file, and a plan that saw two files there would delete the one that it meant to keep.
 */
function createCaseResolver(): (folder: string, name: string, inode: number) => string {
  const ignoresCase = new Map<string, boolean>();
  const listings = new Map<string, Map<string, string>>();

  return (folder, name, inode) => {
    // For a missing file, `existsSync` is several times cheaper than `entryAt`.
    const isSameFile = (other: string): boolean =>
      existsSync(folder + sep + other) && entryAt(join(folder, other))?.ino === inode;
    const otherCase = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
    const mayDiffer =
      /[^ -~]/.test(name) || (otherCase !== name && cached(ignoresCase, folder, () => isSameFile(otherCase)));
    if (!mayDiffer) return name;
    const list = (): Map<string, string> => new Map(namesIn(folder).map((entry) => [foldName(entry), entry]));
    const listed = cached(listings, folder, list).get(foldName(name));
    return listed !== undefined && isSameFile(listed) ? listed : name;
  };
}
