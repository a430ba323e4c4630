import { type Json, yamlValue } from "@palm/core";
import { type Document, visit, YAMLMap, YAMLSeq } from "yaml";

/** The document as JSON data. Tags such as `!!timestamp` and `!!set` would otherwise give dates and sets. */
export function plainValue(document: Document, text: string): Json {
  if (!text.includes("!")) return yamlValue(document) as Json;
  const plain = document.clone();
  visit(plain, {
    Scalar(_, node) {
      if (typeof node.value === "object" && node.value !== null) node.value = node.source;
    },
    Map: (_, node) => (node.constructor === YAMLMap ? undefined : Object.assign(new YAMLMap(), node)),
    Seq: (_, { constructor: kind, items, anchor }) => {
      return kind === YAMLSeq ? undefined : Object.assign(new YAMLSeq(), { items, anchor });
    },
  });
  return yamlValue(plain) as Json;
}
