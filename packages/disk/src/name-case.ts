import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { cached, foldName } from "@palm/core/internal";
import { entryAt, namesIn } from "./read";

/**
 * Gives a function that spells an existing file's name as its folder has it. The usual disks of macOS and Windows take
 * several spellings for one file, and a plan that saw two files there would delete the one that it meant to keep.
 */
export function createCaseResolver(): (folder: string, name: string, inode: number) => string {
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
    const listing = cached(
      listings,
      folder,
      () => new Map(namesIn(folder).map((entry) => [foldName(entry), entry])),
    );
    const listed = listing.get(foldName(name));
    return listed !== undefined && isSameFile(listed) ? listed : name;
  };
}
