import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createWorld } from "../support/world";

/** Writes files into a world: those that start with `~/` into its home, and others into its project. */
export function place(world, files) {
  for (const [path, content] of Object.entries(files)) {
    const folder = path.startsWith("~/") ? world.home : world.project;
    const name = path.replace(/^~\//, "");
    if (path.endsWith("/")) mkdirSync(join(folder.path, name), { recursive: true });
    else folder.write({ [name]: content });
  }
  return world;
}

export const worldWith = (files) => place(createWorld(), files);

/** The files of the home and the project, named as `place` takes them, without palm's own folder in the home. */
export function everything({ home, project }) {
  const inHome = Object.entries(home.snapshot()).filter(([path]) => !path.startsWith(".palm/"));
  return { ...Object.fromEntries(inHome.map(([path, text]) => [`~/${path}`, text])), ...project.snapshot() };
}

/** Every name in a folder at any depth, so that an empty folder counts too. */
export const namesBelow = ({ path }) =>
  readdirSync(path, { recursive: true })
    .filter((name) => !/^\.(git|palm)(\/|$)/.test(name))
    .sort();

export const scanned = async ({ project }, ...args) => (await project.ok("scan", "--json", ...args)).json();

/** What a scan finds, as sorted lines: `kind:name path`, and ` off` after what is switched off. */
export const linesOf = ({ items }) =>
  items.map(({ kind, name, path, enabled }) => `${kind}:${name} ${path}${enabled ? "" : " off"}`).sort();

export const pathsOf = ({ items }) => items.map(({ path }) => path).sort();

/** Whether each thing is on, by `kind:name target`. */
export const statesOf = ({ items }) =>
  Object.fromEntries(items.map(({ kind, name, target, enabled }) => [`${kind}:${name} ${target}`, enabled]));

export const node = (name, more) => ({ command: "node", args: [`${name}.js`], ...more });
