import type { Server } from "./entity";
import { PLUGIN_DATA, PLUGIN_ROOT, PROJECT_ROOT } from "./program";

/** A piece of a string that may name variables. */
export type Part =
  | { type: "text"; text: string }
  | { type: "variable"; name: string; fallback?: string }
  | { type: keyof typeof FOLDERS };

const FOLDERS = { plugin: PLUGIN_ROOT, project: PROJECT_ROOT, data: PLUGIN_DATA };

const REFERENCE = /(\$\{[A-Za-z_]\w{0,200}(?::-[^{}]{0,1000})?\})/;

/** Splits `Bearer ${TOKEN}` into its text and its references. */
export function partsOf(value: string): Part[] {
  return value.split(REFERENCE).flatMap((piece, index): Part[] => {
    if (index % 2 === 0) return piece === "" ? [] : [{ type: "text", text: piece }];
    if (piece === PLUGIN_ROOT) return [{ type: "plugin" }];
    if (piece === PROJECT_ROOT) return [{ type: "project" }];
    if (piece === PLUGIN_DATA) return [{ type: "data" }];
    const [name = "", fallback] = piece.slice(2, -1).split(/:-(.*)/s);
    return [{ type: "variable", name, fallback }];
  });
}

/** A value with each of its parts spelt anew. */
export function mapParts(value: string, spell: (part: Part) => string): string {
  return partsOf(value).map(spell).join("");
}

/** Whether a value names a variable or one of the folders. */
export function hasReference(value: string): boolean {
  return REFERENCE.test(value);
}

/** The variable, when a value is nothing but a reference to one. */
export function soleVariable(value: string): string | undefined {
  const [part, ...rest] = partsOf(value);
  return part?.type === "variable" && !part.fallback && rest.length === 0 ? part.name : undefined;
}

/** A name for an environment variable: `DOCS_API_KEY` for `docs` and `api-key`. */
export function variableName(...words: string[]): string {
  const split = words.join("_").replace(/([a-z0-9])([A-Z])/g, "$1_$2");
  const name = split
    .toUpperCase()
    .split(/[^A-Z0-9]+/)
    .filter(Boolean)
    .join("_");
  return /^[A-Z]/.test(name) ? name : `MCP_${name}`;
}

export function mapValues<T, U>(
  record: Readonly<Record<string, T>>,
  change: (value: T, key: string) => U,
): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

/** Every string of a server that can hold a reference. */
export function stringsOf({ command, args, cwd, env, url, headers }: Server): string[] {
  return [command, ...args, cwd, ...Object.values(env), url, ...Object.values(headers)].filter(
    (value) => value !== undefined,
  );
}

/** A part as it was written. */
export function textOf(part: Part): string {
  if (part.type === "text") return part.text;
  if (part.type !== "variable") return FOLDERS[part.type];
  return `\${${part.name}${part.fallback === undefined ? "" : `:-${part.fallback}`}}`;
}
