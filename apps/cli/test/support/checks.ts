import toml from "@iarna/toml";
import { expect } from "vitest";
import { parse } from "yaml";

/** Reads Markdown as strictly as the strictest harness: frontmatter starts the file and is valid YAML. */
export function markdown(text) {
  const match = /^---\r?\n(.*?)^---[ \t]*(?:\r?\n|$)/ms.exec(text);
  return { head: (match && parse(match[1])) ?? {}, body: text.slice(match?.[0].length ?? 0).trim() };
}

export const readToml = (text) => JSON.parse(JSON.stringify(toml.parse(text)));

/** A list that may be written as a YAML list or as one string with commas. */
export const listOf = (value) =>
  typeof value === "string" ? value.split(/,(?![^{(]*[})])/).map((item) => item.trim()) : value;

export const manifestOf = (project) => parse(project.read("palm.yaml"));
export const lockOf = (project) => parse(project.read("palm.lock.yaml"));

/** A folder's snapshot without palm's own two files. */
export function contents(project) {
  const { "palm.yaml": _manifest, "palm.lock.yaml": _lock, ...rest } = project.snapshot();
  return rest;
}

/** The same without `.gitattributes`, which only describes the other files. */
export function outputs(project) {
  const { ".gitattributes": _marks, ...rest } = contents(project);
  return rest;
}

export const written = (project) => Object.keys(outputs(project));

/** The files below a folder, relative to it. */
export const filesIn = (project, folder) =>
  project.files().flatMap((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : []));

/** The items of a `--json` run, as sorted `kind:name`. */
export const itemsOf = (result) =>
  result
    .json()
    .items.map(({ kind, name }) => `${kind}:${name}`)
    .sort();

/** The warnings and notes of a `--json` run that have these fields. */
export function notesOf(result, fields = {}) {
  const { warnings = [], notes = [] } = result.json();
  return [...warnings, ...notes].filter((note) => Object.entries(fields).every(([k, v]) => note[k] === v));
}

export const noteText = (result, fields) =>
  notesOf(result, fields)
    .map(({ message, path = "", hint = "" }) => `${message} ${path} ${hint}`)
    .join("\n");

export const notedTargets = (result, fields) =>
  [...new Set(notesOf(result, fields).map(({ target }) => target))].sort();

/**
 * Runs palm, which must fail with this code (or one that matches this pattern) and leave the folder as it
 * was. The result's `hint` is the command that the error ends with.
 */
export async function refuses(folder, code, ...args) {
  const before = folder.snapshot();
  const result = await folder.palm(...args);
  const printed = /\bE_[A-Z_]+/.exec(result.stderr)?.[0] ?? "no error code";
  expect(printed, `palm ${args.join(" ")}\n${result.output}`).toMatch(code);
  expect(result.code, result.output).toBe(printed === "E_USAGE" ? 2 : 1);
  expect(folder.snapshot()).toEqual(before);
  return result;
}

/** Pastes the command that an error ended with, which must succeed. */
export async function followHint(folder, { hint }) {
  const result = await folder.paste(hint);
  expect(result.code, `$ ${hint}\n${result.output}`).toBe(0);
  return result;
}

/** The text of every file that palm keeps in this home's state folder. */
export const savedState = (home) =>
  Object.entries(home.snapshot()).flatMap(([path, text]) => (path.startsWith(".palm/state/") ? text : []));
