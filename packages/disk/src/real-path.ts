import { readlinkSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { cached, PalmError } from "@palm/core/internal";
import { guarded } from "./errors";
import { entryAt } from "./read";
import { createSpelling } from "./spelling";

const MOST_HOPS = 40;

/**
 * Gives a function that resolves every symlink in an absolute path. Unlike `realpath`, it also answers
 * for a path that does not exist yet, or a link that dangles. It remembers answers, so make one per plan.
 */
export function createRealPath(): (path: string) => string {
  const known = new Map<string, string>();
  const spell = createSpelling();

  function realPath(path: string, hops: number): string {
    const parent = dirname(path);
    if (parent === path) return path;
    return cached(known, path, () => {
      const folder = realPath(parent, hops);
      const candidate = join(folder, basename(path));
      const entry = entryAt(candidate);
      if (!entry) return candidate;
      if (!entry.isSymbolicLink()) return join(folder, spell(folder, basename(path), entry.ino));
      if (hops >= MOST_HOPS)
        throw new PalmError("E_UNSAFE", `${path} is a symlink that leads round in a loop.`);
      const target = guarded("read", candidate, () => readlinkSync(candidate));
      // Not joined: `..` after a link must step up from where the link leads.
      return realPath(isAbsolute(target) ? target : `${folder}${sep}${target}`, hops + 1);
    });
  }

  return (path) => realPath(path, 0);
}
