import { lstatSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BINARY, createWorld, run } from "./support/world";

// Not every supported Node has a compile cache, so this stands in for it, and prints the folder that palm gives it.
const watch = (setUp) =>
  `require("node:module").enableCompileCache = (folder) => console.error(folder);\n${setUp}`;

async function cacheFolder(setUp = "") {
  const { project, folder, env } = createWorld();
  const { path } = folder("preload").write({ "watch.cjs": watch(setUp) });
  const args = ["--require", join(path, "watch.cjs"), BINARY, "--version"];
  const options = { cwd: project.path, env: { ...env, TMPDIR: project.path } };
  const { code, stderr } = await run(process.execPath, args, options);
  expect([code, project.files()]).toEqual([0, []]);
  return { cache: stderr.trim(), project };
}

test("compiled code is kept in a private folder, outside a project that holds the temporary folder", async () => {
  const { cache, project } = await cacheFolder();
  const { uid, mode } = lstatSync(cache);

  expect(cache).not.toContain(project.path);
  expect([uid, mode & 0o777]).toEqual([process.getuid(), 0o700]);
});

test.each([
  ["another user owns", "stats.uid++"],
  ["others can write to", "stats.mode |= 0o002"],
  ["is a link", "stats.mode = 0o120700"],
])("no compiled code is taken from a folder that %s", async (_, change) => {
  const { cache } = await cacheFolder(`const fs = require("node:fs"), { lstatSync } = fs;
fs.lstatSync = (...args) => { const stats = lstatSync(...args); ${change}; return stats; };`);

  expect(cache).toBe("");
});
