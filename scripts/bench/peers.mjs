import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { findIsolation } from "../../test/live/launcher/isolation.mjs";
import { installTools } from "./tools.mjs";

const RACE = fileURLToPath(new URL("race.mjs", import.meta.url));

/** Installs the tools, and then times them where there is no network but loopback. `given` replaces the generated repositories. */
export function compareWithPeers(root, runs, given) {
  const { flags, reason } = findIsolation();
  if (!flags) throw new Error(`The peers are run in a network namespace, and there is none: ${reason}.`);
  mkdirSync(root, { recursive: true });
  const { scripts, node } = installTools(join(root, "palm"));
  const job = JSON.stringify({ root, runs, given: given && resolve(given), node, scripts });
  const { status } = spawnSync("unshare", [...flags, process.execPath, RACE, job], { stdio: "inherit" });
  if (status !== 0) throw new Error("The comparison failed.");
}
