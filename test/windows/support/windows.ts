import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, inject, vi } from "vitest";
import { BINARY, createWorld, SIX } from "../../../apps/cli/test/support/world";

const { node, env: wineEnv, drives } = inject("windows");
const PROFILE = fileURLToPath(new URL("profile.cjs", import.meta.url));

/** A path of this machine as Wine shows it. */
export function onWindows(path) {
  const [letter, root] = Object.entries(drives).find(([, root]) => path.startsWith(root)) ?? ["Z:", "/"];
  return `${letter}\\${relative(root, path).replaceAll("/", "\\")}`;
}

/** A throwaway machine on one of Wine's drives. */
export function worldOn(drive, options) {
  vi.stubEnv("TMPDIR", drives[drive]);
  const world = createWorld(options);
  vi.unstubAllEnvs();
  return world;
}

/**
 * A project with these files on `D:`. `linux` and `windows` are the same folder, with palm run on each system. It is no
 * git repository, since Wine has no git.
 */
export function onBothSystems(files = {}, targets = SIX) {
  const world = worldOn("D:");
  const linux = world.project.write({ ".git": null, "palm.yaml": `targets: [${targets}]\n`, ...files });
  return { ...world, linux, windows: fromWindows(world, linux) };
}

/** A folder whose `palm` and `ok` run the Windows build of Node. */
export function fromWindows(world, folder) {
  const nodeHere = (...args) => runNode(world, folder.path, args);
  const palm = (...args) => nodeHere(onWindows(BINARY), ...args);
  async function ok(...args) {
    const result = await palm(...args);
    expect(result.code, result.output).toBe(0);
    return result;
  }
  return { ...folder, node: nodeHere, palm, ok };
}

/** Node under Wine cannot use a pipe of this system, so its input and output are files. */
async function runNode(world, cwd, args) {
  const options = typeof args.at(-1) === "object" ? args.pop() : {};
  const files = ["stdin", "stdout", "stderr"].map((name) => join(world.root, name));
  fs.writeFileSync(files[0], options.input ?? "");
  const stdio = files.map((file, index) => fs.openSync(file, index === 0 ? "r" : "w"));
  const env = { ...wineEnv, PALM_TEST_PROFILE: onWindows(world.home.path), ...options.env };
  const words = [node, "--require", onWindows(PROFILE), ...args];
  const [code] = await once(spawn("wine", words, { cwd: join(cwd, options.cwd ?? ""), env, stdio }), "close");
  for (const descriptor of stdio) fs.closeSync(descriptor);
  const [, stdout, stderr] = files.map((file) => fs.readFileSync(file, "utf8"));
  const hint = stderr.trim().split("\n").at(-1).trim();
  return { code, stdout, stderr, output: stdout + stderr, hint, json: () => JSON.parse(stdout) };
}

/** A folder's files without their executable bits, which Windows neither shows nor sets. */
export function bytesOf(folder) {
  return Object.fromEntries(folder.files().map((path) => [path, folder.read(path)]));
}

/** Files below a folder. */
export const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, file]) => [`${folder}/${path}`, file]));
