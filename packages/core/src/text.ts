// The BOM is kept, so that text which is decoded and encoded again has the same bytes.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();

export const BOM = "\uFEFF";

export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function encode(text: string): Uint8Array {
  return encoder.encode(text);
}

/** Git's own test: a NUL byte near the start. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

export function withoutBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text;
}

export function toLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** The line ending that a text already uses. */
export function lineEndOf(text: string): "\n" | "\r\n" {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}

/** The line number, from 1, of an offset. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

export function oneLine(text: string): string {
  return text.split(/\s+/).join(" ").trim();
}

export function truncate(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** Shows control and direction characters as escapes, so that a source cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069\u{E0000}-\u{E007F}]/gu, (character) => {
    return `\\u{${character.codePointAt(0)?.toString(16)}}`;
  });
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** A commit as messages name it. */
export function shortCommit(id: string): string {
  return id.slice(0, 7);
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const [amount, unit] = bytes < 1024 * 1024 ? [bytes / 1024, "KB"] : [bytes / 1024 / 1024, "MB"];
  return `${amount < 10 ? amount.toFixed(1) : Math.round(amount)} ${unit}`;
}

/** Names a few items and counts the rest: `a, b, c and 4 more`. */
export function someOf(items: readonly string[], most = 5): string {
  if (items.length <= most) return items.join(", ");
  return `${items.slice(0, most).join(", ")} and ${items.length - most} more`;
}

/** One word for a POSIX shell, quoted only when it must be. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-][\w@%+=:,./#-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Text as a PowerShell string in which nothing expands. PowerShell takes curly quotes for straight ones. */
export function powerShellText(text: string): string {
  return `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
}

/**
 * One word of a command that a person pastes. On Windows, double quotes mean the same to PowerShell, cmd and Git Bash.
 * A word that one of them would expand there is quoted for PowerShell.
 */
export function hintWord(word: string, platform: string | undefined): string {
  if (platform !== "win32") return shellWord(word);
  if (/^[\w+=:./-][\w@+=:./#-]*$/.test(word)) return word;
  return /[$`%"\u201c-\u201e]|\\$|^$/.test(word) ? powerShellText(word) : `"${word}"`;
}

/** Commands to paste and run in turn. Windows PowerShell has no `&&`, so there each has a line of its own. */
export function inTurn(commands: readonly string[], platform: string | undefined): string {
  return commands.join(platform === "win32" ? "\n" : " && ");
}

/** A character as JSON, YAML and TOML all escape it. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Stands in for a value that must not be shown. */
export const REDACTED = "<redacted>";

/** The words that are there, with a space between them. A list of them stands in brackets, unless it is empty. */
export function spaced(...words: (string | false | undefined | readonly string[])[]): string {
  const spelt = words.map((word) => (Array.isArray(word) ? word.length > 0 && `(${word.join(", ")})` : word));
  return spelt.filter(Boolean).join(" ");
}

/** Every offset at which a word starts in a text. */
export function offsetsOf(text: string, word: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(word); at !== -1; at = text.indexOf(word, at + 1)) offsets.push(at);
  return offsets;
}
