import { readlinkSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { cached, guarded, PalmError } from "@palm/core/internal";
import { createCaseResolver } from "./name-case";
import { entryAt } from "./read";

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
