import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Each folder is what one version stored. Every later version must open them all, so none is ever edited. */
export const STORED = fileURLToPath(new URL("../stored", import.meta.url));

export const readStored = (name, path) => readFileSync(join(STORED, name, path), "utf8");

/** Makes `acme/kit` the source that a recording was made from. */
export function publishStored({ folder, env }, name) {
  const source = folder("mirror/acme/kit");
  source.git("init", "-q");
  const input = readStored(name, "source.fast-import");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: source.path, env, input });
  return source;
}
