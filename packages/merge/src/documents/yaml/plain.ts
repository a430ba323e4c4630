import { JS_TAG, type Json, yamlValue } from "@palm/core/internal";
import { type Document, Pair, visit, YAMLMap, YAMLSeq } from "yaml";
import type { YamlSchema } from "../types";

const JS_TAG_IN_FULL = "tag:yaml.org,2002:js";

/** The document as JSON data. Tags such as `!!timestamp` and `!!set` would otherwise give dates and sets. */
export function plainValue(document: Document, text: string, schema: YamlSchema): Json {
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
