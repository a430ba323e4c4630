import { Document, Scalar, visit } from "yaml";
import { defined, type Json } from "../json";
import { unicodeEscape } from "../text";

type Fields = Readonly<Record<string, Json | undefined>>;

/** Frontmatter lines that YAML 1.1 and 1.2 parsers read alike, with each text value on one line. */
export function writeFields(data: Fields): string {
  const fields = defined(data);
  if (Object.keys(fields).length === 0) return "";
  const document = new Document(fields, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && /[\p{Cc}\u2028\u2029]|---/u.test(node.value))
        node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  // JSON leaves these as they are, and YAML 1.1 refuses them or reads them as line breaks.
  // Claude Code ends the frontmatter at `---` wherever that stands.
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(/[\u007F-\u009F\u2028\u2029]|-(?=--)/g, unicodeEscape);
}

/** A Markdown file with the given frontmatter. */
export function writeMarkdown(data: Fields, body: string): string {
  const fields = writeFields(data);
  // Without fences of its own, a body that starts with one would be read as frontmatter.
  return fields || body.trimStart().startsWith("---") ? `---\n${fields}---\n${body}` : body;
}
