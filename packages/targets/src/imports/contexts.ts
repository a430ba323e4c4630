import { splitAtFences } from "../markdown";

/** How the harnesses' Markdown readers, which all differ, take a character. */
export const CONTEXT = {
  prose: 0,
  /** On a line whose backticks do not pair, so that some reader may take any part of it for prose. */
  unpaired: 1,
  /** Code, though a reader may import from it: a span in a list, a `~~~` fence, whatever follows odd backticks. */
  code: 2,
  /** In or after a fence that holds another, where Copilot loses count and may import even what is in quotes. */
  nested: 3,
  /** Code to every reader. */
  inert: 4,
} as const;

const FENCE = /^\s*(?:`{3,}|~{3,})/;
/** Ends a block of HTML that began earlier in the file, and with it the fence that seemed to be open. */
const HTML_END = /<\/(?:pre|script|style|textarea)>|-->|\?>|\]\]>/i;

interface ScanState {
  contexts: Uint8Array;
  /** Readers may disagree from here on about which backticks pair. */
  isInDoubt: boolean;
  hasNestedFence: boolean;
  paragraph: { isPlain: boolean; hasHtml: boolean; isUnpaired: boolean };
}

const newParagraph = (): ScanState["paragraph"] => ({ isPlain: true, hasHtml: false, isUnpaired: false });

/** The `CONTEXT` of each character of a Markdown text. */
export function contextsOf(text: string): Uint8Array {
  const state: ScanState = {
    contexts: new Uint8Array(text.length),
    isInDoubt: false,
    hasNestedFence: false,
    paragraph: newParagraph(),
  };
  let offset = 0;
  for (const { lines, isCode, open } of splitAtFences(text)) {
    const block = lines.join("\n");
    if (isCode)
      state.contexts.fill(readFence(state, open ? [...lines, ""] : lines), offset, offset + block.length + 1);
    else readLine(state, block, offset);
    offset += block.length + 1;
  }
  return state.contexts;
}

/** Gives the `CONTEXT` of a fenced block. */
function readFence(state: ScanState, [first = "", ...rest]: readonly string[]): number {
  const opener = FENCE.exec(first)?.[0] ?? "";
  const marker = opener.trim();
  const indent = opener.slice(0, -marker.length);
  const content = rest.slice(0, -1);
  const isOdd = (line: string): boolean =>
    line.includes(marker) || HTML_END.test(line) || (line.trim() !== "" && !line.startsWith(indent));
  const isPlain = /^ {0,3}`/.test(opener) && rest.at(-1)?.trimEnd() === opener && !content.some(isOdd);
  state.isInDoubt ||= !isPlain || state.paragraph.hasHtml;
  state.hasNestedFence ||= content.some((line) => FENCE.test(line));
  state.paragraph.isUnpaired = false;
  if (state.hasNestedFence) return CONTEXT.nested;
  return state.isInDoubt ? CONTEXT.code : CONTEXT.inert;
}

function readLine(state: ScanState, line: string, offset: number): void {
  if (line.trim() === "") {
    state.paragraph = newParagraph();
    return;
  }
  const { paragraph, contexts } = state;
  paragraph.hasHtml ||= /^[\s>*+\d.)-]*</.test(line);
  // Claude Code looks for imports in the raw text of a list's items, and of what follows a comment.
  paragraph.isPlain &&= !/^(?:[\s<>]|[*+-]\s|\d+[.)]\s)/.test(line);
  state.isInDoubt ||= /^\s*<(?:pre|script|style|textarea|[!?](?!--))/i.test(line);
  state.hasNestedFence ||= FENCE.test(line);
  const spans = spansIn(line);
  paragraph.isUnpaired ||= spans === undefined;
  state.isInDoubt ||= paragraph.isUnpaired;
  if (paragraph.isUnpaired) {
    contexts.fill(CONTEXT.unpaired, offset, offset + line.length);
    return;
  }
  for (const [start, end] of spans ?? []) {
    // In a table, `|` ends the cell and the span with it.
    const isSure = paragraph.isPlain && !state.isInDoubt && !line.slice(start, end).includes("|");
    contexts.fill(isSure ? CONTEXT.inert : CONTEXT.code, offset + start, offset + end);
    contexts[offset + start] = CONTEXT.inert;
  }
}

/** The insides of a line's code spans. Undefined unless every reader would find the same ones. */
function spansIn(line: string): [start: number, end: number][] | undefined {
  const spans: [number, number][] = [];
  let [open, proseStart] = [undefined as { start: number; length: number } | undefined, 0];
  for (const { 0: run, index } of line.matchAll(/`+/g)) {
    if (open === undefined) {
      if (run.length > 2 || hidesBacktick(line.slice(proseStart, index))) return undefined;
      open = { start: index + run.length, length: run.length };
    } else if (run.length === open.length) {
      spans.push([open.start, index]);
      [open, proseStart] = [undefined, index + run.length];
    } else return undefined;
  }
  return open ? undefined : spans;
}

/** After this prose a backtick opens no span: it is escaped, or part of a tag, a link's address or a URL. */
function hidesBacktick(prose: string): boolean {
  const after = (mark: string): string => prose.slice(prose.lastIndexOf(mark) + 1);
  const lastWord = prose.slice(prose.lastIndexOf(" ") + 1);
  return (
    prose.endsWith("\\") ||
    /<\S/.test(after(">")) ||
    /\][([]/.test(after(")")) ||
    /:\/\/|www\./.test(lastWord)
  );
}
