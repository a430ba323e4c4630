/** The text between two items, or an item and a bracket, as blanks, line breaks, comments and a comma. */
export type Gap = string[];

const TOKEN = /[^\S\r\n]+|\r?\n|(?:\/\/|#)[^\r\n]*|\/\*[\s\S]*?\*\/|[\s\S]/g;

export function toGap(text: string): Gap {
  return text.match(TOKEN) ?? [];
}

/** JSON5 counts every Unicode space as a blank. */
export function isBlank(token: string | undefined): boolean {
  return token !== undefined && /^[^\S\r\n]/.test(token);
}

export function isBreak(token: string | undefined): boolean {
  return token === "\n" || token === "\r\n" || token === "\r";
}

export function isSpace(token: string): boolean {
  return isBlank(token) || isBreak(token);
}

export function isLineComment(token: string | undefined): boolean {
  return token !== undefined && (token.startsWith("//") || token.startsWith("#"));
}

/** Where the blanks at the end of a gap begin. */
export function blanksAtEnd(gap: Gap): number {
  return gap.findLastIndex((token) => !isBlank(token)) + 1;
}

/** The indent of the item after this gap, if that item starts its line. */
export function indentAfter(gap: Gap): string | undefined {
  const at = blanksAtEnd(gap);
  return isBreak(gap[at - 1]) ? gap.slice(at).join("") : undefined;
}
