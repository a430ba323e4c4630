import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { realFileSystem } from "@palm/disk";
import { remove } from "@palm/engine";
import { expect } from "vitest";
import { createWorld } from "../../../../apps/cli/test/support/world";

/** The real disk, on which the operations that `fails` picks by number find it full. A torn write gets half way. */
export function faulty(fails, { isTorn = false } = {}) {
  const calls = [];
  let failures = 0;
  const operations = Object.entries(realFileSystem).map(([name, real]) => [
    name,
    (path, ...rest) => {
      if (!fails(calls.push({ name, path: name === "rename" ? rest[0] : path }) - 1))
        return real(path, ...rest);
      if (isTorn && failures++ === 0 && name === "write")
        real(path, rest[0].subarray(0, rest[0].length >> 1), rest[1]);
      throw Object.assign(new Error("No space left"), { code: "ENOSPC" });
    },
  ]);
  return { ...Object.fromEntries(operations), calls };
}

/** Like a killed process, it does nothing from this operation on. */
export const crashingAt = (first, options) => faulty((number) => number >= first, options);

/** A project and a home that can be saved and put back, in which commands run in this process. */
export function createStage({ global = false } = {}) {
  const world = createWorld();
  const { project, home, env, root } = world;
  const context = { cwd: project.path, home: home.path, env, global, consent: async () => true };
  const roots = [project.path, home.path];

  /** Every file as `mode text` and every folder, apart from git's, the cache, the turns and the journal's own folder. */
  function tree(folders = roots) {
    const found = {};
    for (const folder of folders) {
      for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
        const path = join(folder, entry.name);
        if (/\/(\.git|\.palm\/cache|turns)$/.test(path)) continue;
        const name = path.slice(root.length + 1);
        if (entry.isFile())
          found[name] = `${(fs.statSync(path).mode & 0o777).toString(8)} ${fs.readFileSync(path, "latin1")}`;
        else Object.assign(found, /\/scopes(\/|$)/.test(path) ? {} : { [name]: "folder" }, tree([path]));
      }
    }
    return found;
  }

  function restore(saved) {
    const now = tree();
    for (const name of Object.keys(now))
      if (now[name] !== saved[name]) fs.rmSync(join(root, name), { recursive: true, force: true });
    for (const [name, content] of Object.entries(saved)) {
      if (content === now[name]) continue;
      const path = join(root, name);
      fs.mkdirSync(content === "folder" ? path : dirname(path), { recursive: true });
      if (content !== "folder")
        fs.writeFileSync(path, content.slice(4), { mode: Number.parseInt(content, 8), encoding: "latin1" });
    }
  }

  /** The next writing command: one that has nothing of its own to do. */
  async function next(files) {
    const error = await remove({ ...context, files }, { names: ["nothing-of-this-name"] }).catch((e) => e);
    if (!files) expect(error.code, error.stack).toBe("E_NOT_FOUND");
  }

  return { ...world, context, tree, restore, next };
}

/** A tree with the time of each backup left out, and without the copies that a recovery keeps and tells of. */
export const timeless = (tree) =>
  Object.fromEntries(
    Object.entries(tree)
      .filter(([name]) => !/state\/backups(\/recovered(\/|$)|$)/.test(name))
      .map(([name, content]) => [name.replace(/backups\/[^/]+/, "backups/*"), content]),
  );

const isScratch = (name) => /\/journal\/|\/\.palm-\w+\.tmp$/.test(name);

/** The files that are neither as they were nor as they will be. */
export const brokenFiles = (now, before, after) =>
  Object.keys({ ...before, ...now }).filter(
    (name) => !isScratch(name) && now[name] !== before[name] && now[name] !== after[name],
  );

/** The scripts that the harnesses' configs name, each with whether it is there. */
export function namedScripts(tree) {
  const configs = Object.keys(tree).filter((name) => /^[^/]+\/\.(claude|codex)\/.*\.(json|md)$/.test(name));
  return configs.flatMap((config) =>
    [...tree[config].matchAll(/(\.palm|\.claude|agent-kit)\/[\w./@-]+\.sh/g)].map(([script]) => ({
      config,
      script,
      isThere: `${config.split("/")[0]}/${script}` in tree,
    })),
  );
}

export const missingScripts = (tree) => namedScripts(tree).filter(({ isThere }) => !isThere);
