import { CORE_SCHEMA, load } from "js-yaml";
import { type Document, isAlias, isCollection, isPair, Lexer, parseDocument } from "yaml";
import { cached } from "./collections";
import { PalmError } from "./errors";
import { enforceLimit } from "./limits";
import { lineAt } from "./text";

/**
 * Parses YAML from outside, within palm's limits. Throws `E_PARSE` with the file and line.
 * `failsafe` reads every scalar as text, which keeps `1.10` and `0755` as written.
 */
export function parseYaml(text: string, file: string, schema: "core" | "failsafe" = "core"): Document.Parsed {
  enforceFlowNesting(text, file);
  const document = parseDocument(text, { schema, prettyErrors: false, logLevel: "silent" });
  const [error] = document.errors;
  if (error?.code === "RESOURCE_EXHAUSTION") enforceLimit("nesting", Number.POSITIVE_INFINITY, file);
  if (error) throw new PalmError("E_PARSE", `${file}:${lineAt(text, error.pos[0])}: ${error.message}.`);
  enforceSize(document, text, file);
  return document;
}

/**
 * The value of a YAML text, within the same limits. js-yaml is several times faster, which counts over a
 * lock or a thousand files; it keeps no positions and bounds nothing, so odd input goes the long way.
 */
export function loadYaml(text: string, file: string): unknown {
  const isOdd = /[\s[{,]&\S|[[{][^\]}]{0,400}[[{]|^[ -]{190}/m.test(text);
  try {
    if (!isOdd) return load(text, { schema: CORE_SCHEMA });
  } catch {
    // The other parser words the error, and has the last word on what is valid.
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

function enforceSize(document: Document, text: string, file: string): void {
  const sizes = new Map<unknown, number>();
  let fromAliases = 0;
  const measure = (node: unknown, depth: number): number => {
    enforceLimit("nesting", depth, file);
    if (isPair(node)) return measure(node.key, depth) + measure(node.value, depth);
    if (isAlias(node)) {
      const target = node.resolve(document);
      const where = `${file}:${lineAt(text, node.range?.[0] ?? 0)}`;
      if (!target) throw new PalmError("E_PARSE", `${where}: a value that starts with * needs quotes.`);
      const size = measure(target, depth);
      fromAliases += size;
      enforceLimit("aliasNodes", fromAliases, file);
      return size;
    }
    if (!isCollection(node)) return 1;
    const items: unknown[] = node.items;
    return cached(sizes, node, () => items.reduce((sum: number, item) => sum + measure(item, depth + 1), 1));
  };
  measure(document.contents, 0);
}
