import { CORE_SCHEMA, load } from "js-yaml";
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isPair,
  isScalar,
  Lexer,
  type Node,
  parseDocument,
  type YAMLMap,
} from "yaml";
import { cached } from "./collections";
import { malformed } from "./errors";
import { enforceLimit } from "./limits";

/**
 * Parses YAML from outside, within palm's limits. Throws `E_PARSE` with the file and line.
 * `failsafe` reads every scalar as text, which keeps `1.10` and `0755` as written.
 */
export function parseYaml(text: string, file: string, schema: "core" | "failsafe" = "core"): Document.Parsed {
  enforceFlowNesting(text, file);
  // The library compares each key with all before it, so `checkNodes` finds a repeated one instead.
  const document = parseDocument(text, {
    schema,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: "silent",
  });
  const [error] = document.errors;
  if (error?.code === "RESOURCE_EXHAUSTION") enforceLimit("nesting", Number.POSITIVE_INFINITY, file);
  if (error) throw malformed(file, text, error.pos[0], error.message);
  checkNodes(document, text, file);
  return document;
}

/**
 * The value of a YAML text, within the same limits. js-yaml is several times faster, which counts over a
 * lock or a thousand files; it keeps no positions and bounds nothing, so a text with anchors or
 * deep nesting goes to `parseYaml`.
 */
export function loadYaml(text: string, file: string): unknown {
  const needsLimits = /[\s[{,]&\S|[[{][^\]}]{0,400}[[{]|^[ -]{190}/m.test(text);
  try {
    if (!needsLimits) return load(text, { schema: CORE_SCHEMA });
  } catch {
    // `parseYaml` words the error, and decides what is valid.
  }
  return yamlValue(parseYaml(text, file));
}

/** The plain value of a document from `parseYaml`, which has already bounded its aliases. */
export function yamlValue(document: Document): unknown {
  return document.toJS({ maxAliasCount: -1 });
}

// The parser recurses, so brackets are counted before it runs.
function enforceFlowNesting(text: string, file: string): void {
  if (!/[[{][^\]}]{0,400}[[{]/.test(text)) return;
  let depth = 0;
  for (const token of new Lexer().lex(text)) {
    if (token === "[" || token === "{") enforceLimit("nesting", ++depth, file);
    else if (token === "]" || token === "}") depth--;
  }
}

function checkNodes(document: Document, text: string, file: string): void {
  const sizes = new Map<unknown, number>();
  const anchors = new Map<string, Node>();
  let fromAliases = 0;
  const fail = (node: Node, reason: string): never => {
    throw malformed(file, text, node.range?.[0] ?? 0, reason);
  };
  const measure = (node: unknown, depth: number): number => {
    enforceLimit("nesting", depth, file);
    if (isPair(node)) return measure(node.key, depth) + measure(node.value, depth);
    if (isAlias(node)) {
      const target = anchors.get(node.source) ?? fail(node, "a value that starts with * needs quotes");
      const size = measure(target, depth);
      fromAliases += size;
      enforceLimit("aliasNodes", fromAliases, file);
      return size;
    }
    if ((isScalar(node) || isCollection(node)) && node.anchor) anchors.set(node.anchor, node);
    if (!isCollection(node)) return 1;
    return cached(sizes, node, () => {
      const repeated = isMap(node) ? repeatedKey(node) : undefined;
      if (repeated) fail(repeated, "Map keys must be unique");
      const items: unknown[] = node.items;
      return items.reduce((sum: number, item) => sum + measure(item, depth + 1), 1);
    });
  };
  measure(document.contents, 0);
}

function repeatedKey({ items }: YAMLMap): Node | undefined {
  const seen = new Set<unknown>();
  for (const key of items.map((item) => item.key).filter(isScalar)) {
    if (seen.has(key.value)) return key;
    seen.add(key.value);
  }
  return undefined;
}
