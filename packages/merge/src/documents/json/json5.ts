import { type MemberNode, parse, type Token, tokenize, type ValueNode } from "@humanwhocodes/momoa";
import { enforceLimit, type Json, printable } from "@palm/core";
import { malformed } from "../errors";
import type { InlineNode } from "../inline/edit";
import type { Span } from "../lines";

const OPTIONS = { mode: "json5" } as const;

export interface Json5Text {
  value: Json;
  root: InlineNode;
}

/** Undefined when the text holds no value. */
export function parseJson5(text: string, file: string): Json5Text | undefined {
  try {
    const code = withoutComments(text, file);
    if (code.trim() === "") return undefined;
    const { body } = parse(code, OPTIONS);
    return { value: plainValue(body), root: locate(body) };
  } catch (error) {
    if (!(error instanceof Error && "offset" in error && typeof error.offset === "number")) throw error;
    const reason = error.message.replace(/(?: found)?\.? \(\d+:\d+\)$/, "");
    throw malformed(file, text, error.offset, printable(reason.charAt(0).toLowerCase() + reason.slice(1)));
  }
}

/** The parser recurses on each bracket and each comment, so brackets are counted and comments blanked first. */
function withoutComments(text: string, file: string): string {
  let [code, depth] = ["", 0];
  for (const { type, loc } of tokenize(text, OPTIONS)) {
    if (type === "LBrace" || type === "LBracket") enforceLimit("nesting", ++depth, file);
    else if (type === "RBrace" || type === "RBracket") depth--;
    else if (type === "LineComment" || type === "BlockComment") {
      const { start, end } = spanOf({ loc });
      // JSON5 ends a line comment at these two characters, and the parser does not.
      if (type === "LineComment" && /[\u2028\u2029]/.test(text.slice(start, end).trimEnd())) {
        throw malformed(file, text, start, "a comment holds a Unicode line separator");
      }
      code += text.slice(code.length, start) + " ".repeat(end - start);
    }
  }
  return code + text.slice(code.length);
}

// The library's own `evaluate` lets `__proto__` set the prototype.
function plainValue(node: ValueNode): Json {
  switch (node.type) {
    case "Object":
      return Object.fromEntries(node.members.map((member) => [keyOf(member), plainValue(member.value)]));
    case "Array":
      return node.elements.map(({ value }) => plainValue(value));
    case "Null":
      return null;
    case "NaN":
    case "Infinity":
      return Number(node.sign + node.type);
    default:
      return node.value;
  }
}

function locate(node: ValueNode): InlineNode {
  const member = (key: string | number, first: Located, value: ValueNode) => {
    return { key, start: spanOf(first).start, value: locate(value) };
  };
  if (node.type === "Object") {
    return { ...spanOf(node), members: node.members.map((one) => member(keyOf(one), one.name, one.value)) };
  }
  if (node.type !== "Array") return spanOf(node);
  return { ...spanOf(node), members: node.elements.map(({ value }, index) => member(index, value, value)) };
}

function keyOf({ name }: MemberNode): string {
  return name.type === "String" ? name.value : name.name;
}

type Located = Pick<Token, "loc">;

function spanOf({ loc }: Located): Span {
  return { start: loc.start.offset, end: loc.end.offset };
}
