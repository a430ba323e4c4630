import {
  defined,
  filled,
  isObject,
  type Json,
  type JsonObject,
  KINDS,
  loadYaml,
  own,
  PalmError,
  parseYaml,
  unique,
  yamlValue,
} from "@palm/core/internal";
import { isScalar, visit } from "yaml";
import { explainIssue } from "./issues";
import { type Entry, INLINE_SOURCE, LIST_KEYS, type Manifest, type Source } from "./manifest";
import { type ManifestData, manifestSchema } from "./schema";

/** What `readManifest` must know. */
export interface ReadOptions {
  /** How to name the file in errors. */
  file: string;
  targetIds: readonly string[];
}

/** Throws `E_PARSE` with the line, and for a wrong key the nearest right one. */
export function readManifest(text: string, { file, targetIds }: ReadOptions): Manifest {
  const { value, data } = validate(text, file, manifestSchema(targetIds));
  const names = isObject(value) ? [value.sources, value.mcp].filter(isObject).flatMap(Object.keys) : [];
  const reserved = names.find((name) => name === "__proto__" || name === INLINE_SOURCE);
  if (reserved)
    throw new PalmError("E_PARSE", `${file}: ${reserved} cannot be the name of a source or server.`);

  const { targets, sources = {}, mcp = {}, ...options } = data;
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
    filled(Object.fromEntries(Object.entries(isObject(keys) ? keys : {}).filter(([, own]) => isObject(own))));
  return new Map(Object.entries(mcp).map(([name, server]) => [name, filledMaps(server?.harnessKeys)]));
}

// The faster parser lets some faults pass that an edit would then trip over, so it is given only text without doubts.
const WORD = String.raw`[\w./^][\w./^@+-]*(?::[\w./][\w./^@+-]*)*`;
const VALUE = String.raw`(?:${WORD}|\[${WORD}(?:, ${WORD})*\])`;
const PLAIN_LINE = new RegExp(`^(?: *(?:- ${WORD}|${WORD}:(?: ${VALUE})?)(?: +#[ -~]*)?| *#[ -~]*)?$`);

function validate(
  text: string,
  file: string,
  schema: ReturnType<typeof manifestSchema>,
): { value: unknown; data: ManifestData } {
  const isPlain = text.split(/\r?\n/).every((line) => PLAIN_LINE.test(line));
  const quickValue = isPlain ? tidy(loadYaml(text, file, "failsafe")) : undefined;
  const { data } = schema.safeParse(quickValue);
  if (data) return { value: quickValue, data };
  // The slower parser knows each value's line, and reads an empty variable as text.
  const document = parseYaml(text, file, "failsafe");
  const value = tidy(yamlValue(document));
  const result = schema.safeParse(value, { reportInput: true });
  if (!result.success) throw explainIssue(result.error.issues, { schema, document, text, file });
  return { value, data: result.data };
}

function tidy(value: unknown): unknown {
  return withFlags(withoutBlanks(value || {}));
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

/** Every scalar was read as text. The flags are those at the top level, and an entry's own. */
function withFlags(value: unknown, path: readonly string[] = []): unknown {
  if (Array.isArray(value)) return path.length > 1 ? value.map((item) => withFlags(item, path)) : value;
  if (isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, withFlags(item, [...path, key])]),
    );
  }
  const isFlag =
    path.length === 1 ||
    (ENTRY_FLAGS.includes(path.at(-1) ?? "") && path.length === (path[0] === "mcp" ? 3 : 4));
  return isFlag && typeof value === "string" ? (own(FLAGS, value.toLowerCase()) ?? value) : value;
}

/** A key with nothing after it, as is left when its last item is deleted, counts as absent. */
function withoutBlanks(value: unknown, parentKey = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutBlanks(item));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const isBlank = item === null || item === "" || item === "~" || item === "null";
    if (isBlank && parentKey !== "strings") return parentKey === "sources" ? [[key, {}]] : [];
    return [
      [
        key,
        withoutBlanks(
          item,
          parentKey === "" ? key : key === "env" || key === "headers" ? "strings" : "nested",
        ),
      ],
    ];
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
