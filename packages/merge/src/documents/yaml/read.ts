import { JS_TAG, type Json, lineEndOf, parseYaml, yamlValue } from "@palm/core/internal";
import { type Document, isMap, isPair, isScalar, Pair, type ParsedNode, visit, YAMLMap, YAMLSeq } from "yaml";
import { columnAt, indentBefore, lineStop, replaceRoot, replaceSpan } from "../lines";
import { applyChange } from "../plan";
import type { DocumentChange, DocumentReader, YamlSchema } from "../types";
import { copy } from "../values";
import { addedAsValue, editBlock, editFlow, type YamlText } from "./edit";
import { blockStart, isBlock, spanAt, valueEnd } from "./locate";
import { writeFlow, writeRoot, type YamlStyle } from "./write";

export const readYaml: DocumentReader = (text, { file, yamlSchema = "core", longLists }) => {
  const document = parseYaml(text, file, yamlSchema);
  const { contents } = document;
  const root = contents && contents.range[0] < contents.range[1] ? contents : undefined;
  const value = root && plainValue(document, text, yamlSchema);
  const isFailsafe = yamlSchema === "failsafe";
  return {
    value,
    isVacant: (member) => member === null || (isFailsafe && member === ""),
    spanAt: (path) => root && spanAt(text, root, path),
    splice: (change) =>
      splice({ text, file, style: { ...styleOf(text, root, yamlSchema), longLists } }, root, change),
    expected(change) {
      const after = applyChange(value, change);
      return isFailsafe && after !== undefined ? copy(after, String) : after;
    },
  };
};

const JS_TAG_IN_FULL = "tag:yaml.org,2002:js";

/** The document as JSON data. Tags such as `!!timestamp` and `!!set` would otherwise give dates and sets. */
function plainValue(document: Document, text: string, schema: YamlSchema): Json {
  if (!text.includes("!")) return yamlValue(document) as Json;
  const plain = document.clone();
  visit(plain, {
    Scalar(place, node) {
      if (node.tag === JS_TAG_IN_FULL && place !== "key" && schema === "core") {
        return Object.assign(new YAMLMap(), { items: [new Pair(JS_TAG, node.source)], anchor: node.anchor });
      }
      if (typeof node.value === "object" && node.value !== null) node.value = node.source;
      return undefined;
    },
    Map: (_, node) => (node.constructor === YAMLMap ? undefined : Object.assign(new YAMLMap(), node)),
    Seq: (_, { constructor: kind, items, anchor }) => {
      return kind === YAMLSeq ? undefined : Object.assign(new YAMLSeq(), { items, anchor });
    },
  });
  return yamlValue(plain) as Json;
}

function splice(source: YamlText, root: ParsedNode | undefined, change: DocumentChange): string {
  const { text, style } = source;
  if (!root) return change.kind === "replace" ? addRoot(text, writeRoot(change.value, style), style) : text;
  const span = { start: isBlock(root) ? blockStart(text, root) : root.range[0], end: valueEnd(text, root) };
  if (change.kind === "remove") return replaceRoot(text, span, undefined);
  const startsLine = columnAt(text, span.start) === 0;
  const hasOwnLines = startsLine && lineStop(text, span.end) === span.end;
  if (change.kind === "replace") {
    // After a block, the comment on a scalar's line would belong to the block's last entry.
    const asBlock = isScalar(root) ? hasOwnLines : startsLine;
    return replaceSpan(text, span, asBlock ? writeRoot(change.value, style) : writeFlow(change.value, style));
  }
  if (isBlock(root)) {
    const edited = editBlock(source, root, change);
    return replaceSpan(text, edited, (edited.emptied ?? "") + edited.text);
  }
  const isBare = hasOwnLines && span.end - span.start === 2;
  if (isBare) return replaceSpan(text, span, writeRoot(addedAsValue(root, change), style));
  return replaceSpan(text, span, editFlow(source, root, change, indentBefore(text, span.start)?.length ?? 0));
}

function addRoot(text: string, written: string, { eol }: YamlStyle): string {
  const endMarker = text.search(/^\.\.\.(?!\S)/m);
  if (endMarker === -1) return replaceRoot(text, undefined, written);
  return replaceSpan(text, { start: endMarker, end: endMarker }, written + eol);
}

/** Takes the indents from the first nested map and the first nested list. */
function styleOf(text: string, root: ParsedNode | undefined, schema: YamlSchema): YamlStyle {
  const found: { map?: number; list?: number } = {};
  const search = (node: unknown): void => {
    if (!isBlock(node)) return;
    const column = columnAt(text, blockStart(text, node));
    for (const item of node.items) {
      if (found.map !== undefined && found.list !== undefined) return;
      const value = isPair(item) ? item.value : item;
      if (isPair(item) && isBlock(value)) {
        found[isMap(value) ? "map" : "list"] ??= columnAt(text, blockStart(text, value)) - column;
      }
      search(value);
    }
  };
  search(root);
  const mapIndent = found.map || found.list || 2;
  return { schema, eol: lineEndOf(text), mapIndent, listIndent: found.list ?? mapIndent };
}
