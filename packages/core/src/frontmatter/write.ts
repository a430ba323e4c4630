import { Document, Scalar, visit } from "yaml";
import { defined, type Json } from "../json";

type Fields = Readonly<Record<string, Json | undefined>>;

/** Frontmatter lines that YAML 1.1 and 1.2 parsers read alike, with each text value on one line. */
export function writeFields(data: Fields): string {
  const fields = defined(data);
  if (Object.keys(fields).length === 0) return "";
  const document = new Document(fields, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && /[\r\n]/.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}

/** A Markdown file with the given frontmatter. */
export function writeMarkdown(data: Fields, body: string): string {
  const fields = writeFields(data);
  // Without fences of its own, a body that starts with one would be read as frontmatter.
  return fields || body.trimStart().startsWith("---") ? `---\n${fields}---\n${body}` : body;
}
