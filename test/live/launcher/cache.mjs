import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** @type {Record<string, string>} */
const PINS = JSON.parse(readFileSync(new URL("../pins.json", import.meta.url), "utf8"));

/**
 * Installs the pinned harnesses that the cache lacks.
 * @returns {Record<string, string>} Each harness's folder.
 */
export function installHarnesses() {
  const { PALM_LIVE_CACHE, XDG_CACHE_HOME } = process.env;
  const cache = resolve(PALM_LIVE_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "palm-live"));
  mkdirSync(cache, { recursive: true });
  return Object.fromEntries(Object.entries(PINS).map(([id, pin]) => [id, install(pin, cache)]));
}

/** @type {(pin: string, cache: string) => string} */
function install(pin, cache) {
  const folder = join(cache, pin.replace("/", "+"));
  if (existsSync(folder)) return folder;
  console.error(`Installing ${pin} into ${cache}`);
  // The folder gets its name last, so an interrupted install is never taken for a whole one.
  const partial = mkdtempSync(join(cache, "partial-"));
  const flags = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"];
  try {
    execFileSync("npm", ["install", "--prefix", partial, ...flags, pin], { cwd: partial, stdio: "inherit" });
    if (!existsSync(folder)) renameSync(partial, folder);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  return folder;
}
