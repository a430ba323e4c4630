import {
  asObject,
  defined,
  filled,
  isObject,
  type Json,
  type JsonObject,
  KINDS,
  loneCrMessage,
  own,
  PalmError,
  parseYaml,
  pickBy,
  unique,
  yamlValue,
} from "@palm/core/internal";
import { isScalar, visit } from "yaml";
import { explainIssue } from "./issues";
import { type Entry, INLINE_SOURCE, LIST_KEYS, type Manifest, type Source } from "./manifest";
import { type ManifestData, type ManifestRole, roleSchema } from "./schema";

/** What `readManifest` must know. */
export interface ReadOptions {
  /** How to name the file in errors. */
  file: string;
  targetIds: readonly string[];
  /** A project's or the user's own, unless given. */
  role?: ManifestRole;
}

/** Throws `E_PARSE` with the line, and for a wrong key the nearest right one. */
export function readManifest(text: string, { file, targetIds, role }: ReadOptions): Manifest {
  if (/\r(?!\n)/.test(text.trimEnd())) throw new PalmError("E_PARSE", loneCrMessage(file));
  const schema = roleSchema(targetIds, role);
  const document = parseYaml(text, file, "failsafe");
  const value = normalise(yamlValue(document) || {});
  const { data, error } = schema.safeParse(value, { reportInput: true });
  if (error) throw explainIssue(error.issues, { schema, document, text, file });
  const names = isObject(value) ? [value.sources, value.mcp].filter(isObject).flatMap(Object.keys) : [];
  const reserved = names.find((name) => name === "__proto__" || name === INLINE_SOURCE);
  if (reserved)
    throw new PalmError("E_PARSE", `${file}: ${reserved} cannot be the name of a source or server.`);

  const {
    targets = [],
    sources = {},
    mcp = {},
    extends: baselines,
    disable,
    ...options
  }: ManifestData = data;
  const typed = Object.values(mcp).some(({ harnessKeys }) => harnessKeys)
    ? harnessKeysIn(text, file)
    : undefined;
  const servers = Object.entries(mcp).map(
    ([name, { targets: narrowed, enabled, disabledFor, ...definition }]): Entry => {
      // The schema's copy of a map lacks a key named `__proto__`.
      const { env, headers } = (value as { mcp: Record<string, JsonObject> }).mcp[name] ?? {};
      return {
        kind: "mcp",
        name,
        targets: narrowed,
        enabled,
        disabledFor,
        definition: defined<Json>({ ...definition, env, headers, harnessKeys: typed?.get(name) }),
      };
    },
  );
  return {
    targets: unique(targets),
    ...options,
    ...(baselines && {
      extends: [baselines].flat().map((item) => (typeof item === "string" ? { source: item } : item)),
    }),
    ...(disable && { disable: disable.map((item) => (typeof item === "string" ? { name: item } : item)) }),
    sources: [
      ...Object.entries(sources).map(([name, data]) => toSource(name, data)),
      ...(servers.length > 0 ? [{ name: INLINE_SOURCE, entries: servers }] : []),
    ],
  };
}

/** Each server's `harnessKeys`. A harness tells `9` from `"9"`, so these alone are read with their types. */
function harnessKeysIn(text: string, file: string): Map<string, JsonObject | undefined> {
  const document = parseYaml(text, file);
  visit(document, {
    Pair(_, { key, value }) {
      // A key is always text, so that a server may be called `1.10`. With nothing after it, it counts as absent.
      if (isScalar(key) && key.source !== undefined) key.value = key.source;
      return isScalar(value) && value.value === null && value.source === "" ? visit.REMOVE : undefined;
    },
  });
  const { mcp } = yamlValue(document) as { mcp: Record<string, JsonObject> };
  const filledMaps = (keys: Json | undefined): JsonObject | undefined =>
    filled(pickBy(asObject(keys), isObject));
  return new Map(Object.entries(mcp).map(([name, server]) => [name, filledMaps(server?.harnessKeys)]));
}

const FLAGS: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
};

const ENTRY_FLAGS = ["enabled", "allowTools"];

const BLANKS: readonly unknown[] = [null, "", "~", "null"];

/**
 * Every scalar was read as text, so this gives the flags their type: those at the top level, and an entry's own.
 * A key with nothing after it, as is left when its last item is deleted, counts as absent.
 */
function normalise(value: unknown, path: readonly string[] = []): unknown {
  const [top, key = ""] = [path[0], path.at(-1)];
  if (Array.isArray(value)) return path.length > 1 ? value.map((item) => normalise(item, path)) : value;
  if (!isObject(value)) {
    const isFlag =
      path.length === 1 || (ENTRY_FLAGS.includes(key) && path.length === (top === "mcp" ? 3 : 4));
    return isFlag && typeof value === "string" ? (own(FLAGS, value.toLowerCase()) ?? value) : value;
  }
  // A server's variable or header may be empty, and so may a plugin's setting.
  if (top === "mcp" && path.length > 2 && (key === "env" || key === "headers")) return value;
  if (top === "sources" && path.length === 4 && key === "settings") return value;
  const entries = Object.entries(value).flatMap(([name, item]) => {
    if (!BLANKS.includes(item)) return [[name, normalise(item, [...path, name])]];
    return top === "sources" && path.length === 1 ? [[name, {}]] : [];
  });
  return Object.fromEntries(entries);
}

function toSource(name: string, data: NonNullable<ManifestData["sources"]>[string]): Source {
  const entries = KINDS.flatMap((kind) =>
    (data[LIST_KEYS[kind]] ?? []).map(
      (item): Entry => (typeof item === "string" ? { kind, name: item } : { kind, ...item }),
    ),
  );
  const { url, ref, root, layout } = data;
  return {
    name,
    url,
    ref,
    root: root === "." ? undefined : root,
    layout,
    entries: entries.map((entry) => (entry.at === "." ? { ...entry, at: undefined } : entry)),
  };
}
