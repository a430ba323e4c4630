import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, lstatSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import { systemCode } from "@palm/core/internal";
import { GitFailure, type GitOptions, gitText } from "./run";

const PACK = ["pack-objects", "--progress", "--window=0", "--compression=1", "objects/pack/pack"];

export function isLocalUrl(url: string): boolean {
  return /^(file:\/\/|\/)/.test(url);
}

/**
 * Copies contents from a repository on this machine into the cache, several times faster than a fetch. Only its
 * objects are read, so none of its settings apply. Gives false where that fails, as in a linked work tree.
 */
export async function copyBlobs(
  url: string,
  { cwd, ids }: { cwd: string; ids: readonly string[] },
  options: GitOptions,
): Promise<boolean> {
  const folder = decodePercents(url.replace(/^file:\/\//, ""));
  const borrowed = [join(folder, ".git/objects"), join(folder, "objects")].find(existsSync);
  if (borrowed === undefined) return false;
  try {
    const temporary = join(cwd, `tmp-${randomUUID()}`);
    const packed = ids.filter(
      (id) => !copyLoose(fileOf(borrowed, id), temporary, fileOf(join(cwd, "objects"), id)),
    );
    if (packed.length > 0) await gitText(PACK, { cwd, borrowed, input: `${packed.join("\n")}\n` }, options);
    return true;
  } catch (error) {
    if (error instanceof GitFailure || systemCode(error)) return false;
    throw error;
  }
}

function fileOf(objects: string, id: string): string {
  return join(objects, id.slice(0, 2), id.slice(2));
}

/** git would compress an object that has a file of its own all over again. */
function copyLoose(from: string, temporary: string, to: string): boolean {
  if (!existsSync(from) || !lstatSync(from).isFile()) return false;
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, temporary);
  renameSync(temporary, to);
  return true;
}
