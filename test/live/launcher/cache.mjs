import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/**
 * The cache's folder for a pin, filled first if the cache lacks it.
 * @type {(pin: string, fill: (folder: string) => void) => string}
 */
export function cached(pin, fill) {
  const { PALM_LIVE_CACHE, XDG_CACHE_HOME } = process.env;
  const cache = resolve(PALM_LIVE_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "palm-live"));
  const folder = join(cache, pin.replace("/", "+"));
  if (existsSync(folder)) return folder;
  console.error(`Installing ${pin} into ${cache}`);
  mkdirSync(cache, { recursive: true });
  // The folder gets its name last, so an interrupted install is never taken for a whole one.
  const partial = mkdtempSync(join(cache, "partial-"));
  try {
    fill(partial);
    if (!existsSync(folder)) renameSync(partial, folder);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  return folder;
}
