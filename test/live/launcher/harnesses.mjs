import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cached } from "./cache.mjs";

/**
 * @typedef {{ pin: string, needsNode?: string }} Harness
 * @typedef {{ installed: string, node: string } | { skipped: string }} Install
 */

/** @type {{ harnesses: Record<string, Harness>, node: string }} */
const PINS = JSON.parse(readFileSync(new URL("../pins.json", import.meta.url), "utf8"));

/**
 * Installs the pinned harnesses that the cache lacks.
 * @returns {Record<string, Install>} Each harness's folder and Node, or why it cannot run here.
 */
export function installHarnesses() {
  return Object.fromEntries(Object.entries(PINS.harnesses).map(([id, harness]) => [id, install(harness)]));
}

/**
 * Installs one pinned package, and finds a Node that is new enough for it.
 * @type {(harness: Harness) => Install}
 */
export function install({ pin, needsNode = "0" }) {
  const isNewEnough = process.versions.node.localeCompare(needsNode, "en", { numeric: true }) >= 0;
  const node = isNewEnough ? process.execPath : pinnedNode();
  if (!node) return { skipped: `it needs Node ${needsNode} or later, or micromamba on the PATH to get one` };
  const flags = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"];
  const installed = cached(pin, (cwd) =>
    execFileSync("npm", ["install", "--prefix", cwd, ...flags, pin], { cwd, stdio: "inherit" }),
  );
  return { installed, node };
}

/** Only a missing micromamba is a reason to skip. One that fails stops the suite, as a failing npm does. */
function pinnedNode() {
  if (spawnSync("micromamba", ["--version"]).error) return undefined;
  const flags = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"];
  const folder = cached(`nodejs@${PINS.node}`, (partial) =>
    execFileSync(
      "micromamba",
      ["create", "--prefix", join(partial, "env"), ...flags, `nodejs=${PINS.node}`],
      {
        stdio: "inherit",
      },
    ),
  );
  return join(folder, "env/bin/node");
}
