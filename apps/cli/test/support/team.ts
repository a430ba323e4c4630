import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect } from "vitest";

export const LOCK = "palm.lock.yaml";

export const sha256 = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`;

/** Replaces text in a file, which must hold it. */
export function edit(folder, path, from, to) {
  const text = folder.read(path);
  expect(text).toMatch(from);
  folder.write({ [path]: { content: text.replaceAll(from, to), mode: folder.mode(path) } });
}

/** Commits as a person would, so that ignored files stay out. */
export function commitAll(folder) {
  folder.git("add", "-A");
  folder.git("commit", "-q", "--allow-empty", "-m", "change");
}

/** Makes each change on a branch of its own, and merges them, which must fail. */
export async function mergeInConflict(project, ours, theirs, how = "merge") {
  project.commit();
  project.git("switch", "-qc", "theirs");
  await theirs();
  project.commit();
  project.git("switch", "-q", "main");
  await ours();
  project.commit();
  expect(() => project.git(how, "theirs")).toThrow();
}

/** A clone of a repository on another machine: a world of its own, which sees the same sources. */
export function cloneOn(machine, { env }, repository) {
  machine.env.GIT_CONFIG_GLOBAL = env.GIT_CONFIG_GLOBAL;
  machine.home.git("clone", "-q", repository.path, join(machine.root, "clone"));
  return machine.folder("clone");
}

/** What a `--json` run did, by `kind:name`. */
export const statusesOf = (result) =>
  Object.fromEntries(result.json().items.map(({ kind, name, status }) => [`${kind}:${name}`, status]));

/** Runs `check`, which must write nothing and give each finding a fix. `found` has its distinct `level code`s. */
export async function checked(folder, ...args) {
  const before = folder.snapshot();
  const result = await folder.palm("check", "--json", ...args);
  const { items } = result.json();
  expect(items, result.output).toBeDefined();
  expect(folder.snapshot()).toEqual(before);
  expect(items.filter(({ fix }) => !fix)).toEqual([]);
  const found = [...new Set(items.map(({ level, code }) => `${level} ${code}`))].sort();
  return { ...result, items, found };
}

/** What `acme/kit` offers, as sorted `kind:name`, with each plugin's members. */
export async function offered(project, source = "acme/kit") {
  const { items } = (await project.ok("install", source, "--json")).json();
  const plugins = items.filter(({ kind }) => kind === "plugin");
  return {
    items,
    entities: items.flatMap(({ kind, name }) => (kind === "plugin" ? [] : `${kind}:${name}`)).sort(),
    plugins: Object.fromEntries(plugins.map(({ name, members = [] }) => [name, members.toSorted()])),
  };
}
