import { type MemberNode, parse, type Token, tokenize, type ValueNode } from "@humanwhocodes/momoa";
import { enforceLimit, type Json, malformed, printable } from "@palm/core/internal";
import type { InlineNode } from "../inline/edit";
import type { Span } from "../lines";

const OPTIONS = { mode: "json5" } as const;

/** A value with its place in the text. */
interface Json5Node extends InlineNode {
  plain: Json;
}

/** Undefined when the text holds no value. */
export function parseJson5(text: string, file: string): Json5Node | undefined {
  try {
    const code = forParser(text, file);
    return code === "" ? undefined : toNode(parse(code, OPTIONS).body, text);
  } catch (error) {
    if (!(error instanceof Error && "offset" in error && typeof error.offset === "number")) throw error;
    const reason = error.message.replace(/(?: found)?\.? \(\d+:\d+\)$/, "");
    const offset = reason.includes("end of input") ? text.trimEnd().length : error.offset;
    throw malformed(file, text, offset, printable(reason.charAt(0).toLowerCase() + reason.slice(1)));
  }
}

/**
 * The text as the parser can take it, with every token in its place. The parser recurses on each bracket and
 * each comment, so brackets are counted and comments blanked. It also lacks one space, and refuses
 * the keys `null`, `true` and `false`, so it gets those in capitals.
 */
function forParser(text: string, file: string): string {
  const tokens = tokenize(text.replaceAll("\u1680", " "), OPTIONS).filter(({ type, loc }) => {
    const { start, end } = spanOf({ loc });
    // JSON5 ends a line comment at these two characters, and the parser does not.
    if (type === "LineComment" && /[\u2028\u2029]/.test(text.slice(start, end).trimEnd())) {
      throw malformed(file, text, start, "a comment holds a Unicode line separator");
    }
    return !type.endsWith("Comment");
  });
  let [code, depth] = ["", 0];
  for (const [index, { type, loc }] of tokens.entries()) {
    if (type === "LBrace" || type === "LBracket") enforceLimit("nesting", ++depth, file);
    else if (type === "RBrace" || type === "RBracket") depth--;
    const { start, end } = spanOf({ loc });
    const word = text.slice(start, end);
    const isKeywordKey = (type === "Null" || type === "Boolean") && tokens[index + 1]?.type === "Colon";
    code += " ".repeat(start - code.length) + (isKeywordKey ? word.toUpperCase() : word);
  }
  return code;
}

// The library's own `evaluate` lets `__proto__` set the prototype.
function toNode(node: ValueNode, text: string): Json5Node {
  const span = spanOf(node);
  const member = (key: string | number, first: Located, value: ValueNode) => {
    return { key, start: spanOf(first).start, value: toNode(value, text) };
  };
  if (node.type === "Object") {
    const members = node.members.map((one) => member(keyOf(one, text), one.name, one.value));
    return {
      ...span,
      members,
      plain: Object.fromEntries(members.map(({ key, value }) => [key, value.plain])),
    };
  }
  if (node.type === "Array") {
    const members = node.elements.map(({ value }, index) => member(index, value, value));
    return { ...span, members, plain: members.map(({ value }) => value.plain) };
  }
  if ("sign" in node) return { ...span, plain: Number(node.sign + node.type) };
  return { ...span, plain: node.type === "Null" ? null : node.value };
}

function keyOf({ name }: MemberNode, text: string): string {
  if (name.type === "String") return name.value;
  const written = text.slice(name.loc.start.offset, name.loc.end.offset);
  return written.includes("\\") ? name.name : written;
}

type Located = Pick<Token, "loc">;

function spanOf({ loc }: Located): Span {
  return { start: loc.start.offset, end: loc.end.offset };
}
