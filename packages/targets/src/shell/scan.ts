/** The quote that a character of a shell line stands in. @beta */
export type Quote = "" | "'" | '"';

/** One word of a shell line. @beta */
export interface Word {
  start: number;
  end: number;
  /** Without its quotes. Expansions stay as written. */
  value: string;
  /** The words before it in its command, so none for the program itself. Assignments do not count. */
  before: readonly string[];
  /** It names a file to write to. */
  isOutput: boolean;
}

/** A shell line in words. @beta */
export interface ShellLine {
  words: Word[];
  /** The quote that is open at each offset. */
  quotes: Quote[];
  /** One command, with no pipe, list or keyword, so that `NAME=value` in front applies to all of it. */
  isSimple: boolean;
}

interface Level {
  quote: Quote;
  closer: string;
  word?: Pick<Word, "start" | "value">;
  before: string[];
  isOutput: boolean;
}

const KEYWORD = /^(?:if|then|else|elif|do|while|until|for|case|\{|!|\[\[|time|exec)$/;

// Enough to tell an interpreter's script from its other arguments, and it keeps a long line linear.
const MAX_BEFORE = 8;

/** Splits a POSIX shell line into words, also inside `$( )`. It finds paths; it is no full parser. @beta */
export function scanShell(line: string): ShellLine {
  const result: ShellLine = { words: [], quotes: [], isSimple: true };
  const outer: Level[] = [];
  let level: Level = { quote: "", closer: "", before: [], isOutput: false };

  const append = (at: number, text: string): void => {
    level.word ??= { start: at, value: "" };
    level.word.value += text;
  };
  const endWord = (end: number): void => {
    const { word, before, isOutput } = level;
    if (!word) return;
    result.words.push({ ...word, end, before, isOutput });
    const isPrefix = before.length === 0 && (KEYWORD.test(word.value) || /^\w+=/.test(word.value));
    if (isPrefix && outer.length === 0 && KEYWORD.test(word.value)) result.isSimple = false;
    if (!isPrefix && !isOutput && before.length < MAX_BEFORE) level.before = [...before, word.value];
    Object.assign(level, { word: undefined, isOutput: false });
  };

  for (let at = 0; at < line.length; at++) {
    const character = line[at] ?? "";
    result.quotes[at] = level.quote;
    if (level.quote !== "" && character === level.quote) level.quote = "";
    else if (level.quote === "'") append(at, character);
    else if (character === "\\") {
      const next = line[at + 1] ?? "";
      append(at++, level.quote === '"' && !'$`"\\'.includes(next) ? `\\${next}` : next);
    } else if (level.quote === "" && character === level.closer) {
      endWord(at);
      level = outer.pop() ?? level;
    } else if (character === "`" || line.startsWith("$(", at)) {
      append(at, "$()");
      outer.push(level);
      level = { quote: "", closer: character === "`" ? "`" : ")", before: [], isOutput: false };
      if (character === "$") at++;
    } else if (level.quote === '"') append(at, character);
    else if (character === "'" || character === '"') {
      append(at, "");
      level.quote = character;
    } else if (/[\s;&|()<>]/.test(character)) {
      endWord(at);
      if (character === ">") level.isOutput = true;
      else if (/[\n;&|()]/.test(character) && line[at - 1] !== ">") {
        level.before = [];
        result.isSimple &&= outer.length > 0;
      }
    } else append(at, character);
  }
  endWord(line.length);
  return result;
}

/** Whether a word is the script that `sh -c` runs. @beta */
export function isInnerScript({ before }: Word): boolean {
  return /^-\w*c$/.test(before.at(-1) ?? "") && before.some((word) => /(^|\/)(ba|da|z)?sh$/.test(word));
}

/** A part of a text, and what replaces it. @beta */
export interface Range {
  start: number;
  end: number;
  text: string;
}

/** Replaces ranges of a text. Of two that overlap, the earlier wins. @beta */
export function replaceRanges(text: string, ranges: readonly Range[]): string {
  let offset = 0;
  let result = "";
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    if (range.start < offset) continue;
    result += text.slice(offset, range.start) + range.text;
    offset = range.end;
  }
  return result + text.slice(offset);
}
