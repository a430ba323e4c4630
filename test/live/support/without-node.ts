import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "./files.js";
import type { Machine } from "./machine.js";

/** Gives the machine a PATH with every program of its present one but Node. */
export function hideNode({ home, env }: Machine): void {
  const bin = join(home, "bin");
  const folders = env.PATH.split(":").filter((folder) => existsSync(folder));
  const programs = new Map(
    folders.reverse().flatMap((folder) => readdirSync(folder).map((name) => [name, join(folder, name)])),
  );
  programs.delete("node");
  mkdirSync(bin);
  for (const [name, path] of programs) symlinkSync(path, join(bin, name));
  env.PATH = bin;
  // A hook that runs in a login shell gets the system's PATH back.
  writeFiles(home, { ".profile": `PATH='${bin}'\n` });
}
