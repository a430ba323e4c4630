/** The text between two items, or an item and a bracket, as blanks, line breaks, comments and a comma. */
type Gap = string[];

const TOKEN = /[^\S\r\n]+|\r?\n|(?:\/\/|#)[^\r\n]*|\/\*[\s\S]*?\*\/|[\s\S]/g;

export function toGap(text: string): Gap {
  return text.match(TOKEN) ?? [];
}

/** JSON5 counts every Unicode space as a blank. */
function isBlank(token: string | undefined): boolean {
  return token !== undefined && /^[^\S\r\n]/.test(token);
}

function isBreak(token: string | undefined): boolean {
  return token === "\n" || token === "\r\n" || token === "\r";
}

function isSpace(token: string): boolean {
  return isBlank(token) || isBreak(token);
}

function isLineComment(token: string | undefined): boolean {
  return token !== undefined && (token.startsWith("//") || token.startsWith("#"));
}

/** Where the blanks at the end of a gap begin. */
function blanksAtEnd(gap: Gap): number {
  return gap.findLastIndex((token) => !isBlank(token)) + 1;
}

/** The indent of the item after this gap, if that item starts its line. */
function indentAfter(gap: Gap): string | undefined {
  const at = blanksAtEnd(gap);
  return isBreak(gap[at - 1]) ? gap.slice(at).join("") : undefined;
}

/** What lies between two brackets. `gaps[i]` comes before `items[i]`, and one more gap comes last. */
export interface CommaList {
  items: string[];
  gaps: Gap[];
}

export interface ListStyle {
  eol: string;
  /** What follows a comma when the list shows no example. */
  space: string;
  /** The indent for an item on its own line when the list shows no example. */
  indent(): string;
  /** The indent of the closing bracket, if an empty list should open onto several lines. */
  openAt?: string;
  /** Makes items fill lines up to `width`. `column` is where the text after the opening bracket begins. */
  wrap?: { width: number; column: number };
}

/** Writes a new item. It gets an indent when it has lines of its own. */
export type NewItem = (indent: string | undefined) => string;

export function joinList({ items, gaps }: CommaList): string {
  return gaps.map((gap, index) => gap.join("") + (items[index] ?? "")).join("");
}

/** Adds items at the end, in a way that `removeItems` undoes exactly. */
export function appendItems(list: CommaList, added: readonly NewItem[], style: ListStyle): CommaList {
  if (added.length === 0) return list;
  const last = list.gaps.at(-1) ?? [];
  const isEmpty = list.items.length === 0;
  const at = isEmpty ? startInEmpty(last) : endOfItemLine(last);
  const [head, tail] = [last.slice(0, at), last.slice(at)];
  const hasTrailingComma = head.includes(",");
  const lineIndent = list.gaps
    .slice(0, -1)
    .map(indentAfter)
    .findLast((indent) => indent !== undefined);
  const indent = () => lineIndent ?? style.indent();
  const ownLines = isEmpty ? opensOntoLines(last, style) : hasItemPerLine(list, style);
  const space = spaceAfterComma(list) ?? style.space;
  if (isEmpty && ownLines && last.every(isSpace)) tail.unshift(...closingBreak(last, style));

  const [items, gaps] = [[...list.items], list.gaps.slice(0, -1)];
  let column = style.wrap ? columnAfter(joinList({ items, gaps: [...gaps, head] }), style.wrap.column) : 0;
  for (const [index, write] of added.entries()) {
    const item = write(ownLines ? indent() : undefined);
    const isFirst = items.length === 0;
    const before = index === 0 ? head : [];
    const overflows = !isFirst && style.wrap !== undefined && column + item.length + 3 > style.wrap.width;
    const breaks = ownLines || overflows || isLineComment(before.at(-1));
    const comma = isFirst || before.includes(",") ? [] : [","];
    const blank = isFirst ? " ".repeat(Number(last.length > 0)) : space;
    const gap = breaks ? [...comma, ...before, style.eol, indent()] : [...before, ...comma, blank];
    gaps.push(gap.filter(Boolean));
    items.push(item);
    column = (breaks ? indent().length : column + comma.length + blank.length) + item.length;
  }
  return { items, gaps: [...gaps, hasTrailingComma ? [",", ...tail] : tail] };
}

/** Takes out items with their commas, and keeps every comment between items. */
export function removeItems(list: CommaList, removed: ReadonlySet<number>): CommaList {
  if (removed.size === 0) return list;
  const items: string[] = [];
  const gaps: Gap[] = [];
  let gap = [...(list.gaps[0] ?? [])];
  for (const [index, item] of list.items.entries()) {
    const after = [...(list.gaps[index + 1] ?? [])];
    if (removed.has(index)) {
      closeUp(gap, after, { isFirst: items.length === 0, isLast: index === list.items.length - 1 });
      continue;
    }
    gaps.push(gap);
    items.push(item);
    gap = after;
  }
  if (items.length === 0 && gap.every(isSpace) && gap.some(isBreak)) {
    const at = gap.findIndex(isBreak);
    // With the only line break goes the closing bracket's indent.
    gap.splice(at, at === gap.findLastIndex(isBreak) ? gap.length : 1);
  }
  return { items, gaps: [...gaps, gap] };
}

/** Joins `after` onto `before`, the two gaps around a removed item. */
function closeUp(before: Gap, after: Gap, { isFirst, isLast }: { isFirst: boolean; isLast: boolean }): void {
  const comma = after.indexOf(",");
  if (comma === 1 && isBlank(after[0])) after.splice(0, 2);
  else if (comma !== -1) after.splice(comma, 1);

  const lead = blanksAtEnd(before);
  const next = after.find((token) => !isBlank(token));
  const endsLine = isBreak(next) || (next === undefined && isLast && !isLineComment(before[lead - 2]));
  if (isBreak(before[lead - 1])) {
    if (endsLine) before.length = lead - 1;
    else while (isBlank(after[0])) after.shift();
  } else if (isFirst && !isLast && after.every(isSpace)) after.length = 0;
  else before.length = lead;

  if (comma === -1 && before.includes(",")) before.splice(before.indexOf(","), 1);
  for (const token of after) before.push(token);
}

/** The place after the last item's comma and the comments on its line. */
function endOfItemLine(gap: Gap): number {
  const comma = gap.indexOf(",");
  const lineBreak = gap.findIndex((token, index) => index > comma && isBreak(token));
  return blanksAtEnd(lineBreak === -1 ? gap : gap.slice(0, lineBreak));
}

function startInEmpty(gap: Gap): number {
  return gap.findLastIndex((token) => !isSpace(token)) + 1;
}

function opensOntoLines(gap: Gap, style: ListStyle): boolean {
  return gap.length === 0 ? style.openAt !== undefined : gap.some(isBreak);
}

// Emptying a list takes one line break out of it, so filling it adds one, even if it had one before.
function closingBreak(gap: Gap, style: ListStyle): Gap {
  return gap.length === 0 && style.openAt ? [style.eol, style.openAt] : [style.eol];
}

function hasItemPerLine({ gaps }: CommaList, style: ListStyle): boolean {
  const startsLine = (gap: Gap | undefined) => gap !== undefined && indentAfter(gap) !== undefined;
  return startsLine(gaps.at(-2)) && (!style.wrap || startsLine(gaps[0]));
}

function spaceAfterComma({ gaps }: CommaList): string | undefined {
  const example = gaps.slice(1, -1).findLast((gap) => gap.every((token) => token === "," || isBlank(token)));
  return example?.slice(example.indexOf(",") + 1).join("");
}

function columnAfter(text: string, startColumn: number): number {
  const at = text.lastIndexOf("\n");
  return at === -1 ? startColumn + text.length : text.length - at - 1;
}
