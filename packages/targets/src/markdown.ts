import { oneLine, toLf, truncate } from "@palm/core/internal";

export const MOST_DESCRIPTION_LENGTH = 1024;

/** The first line that says something, to stand in for a missing description. */
export function firstLine(body: string): string | undefined {
  const lines = body.split("\n", 50).map((line) => oneLine(line.replace(/^\s*#+/, "")));
  const line = lines.find((text) => /[\p{L}\p{N}]/u.test(text) && !/^(<!--|```)/.test(text));
  return line && truncate(line, MOST_DESCRIPTION_LENGTH);
}

/** A body with LF line ends, no blank lines around it and one final newline. */
export function tidyBody(body: string): string {
  const lines = toLf(body).trimEnd().split("\n");
  const first = lines.findIndex((line) => line.trim() !== "");
  return first === -1 ? "" : `${lines.slice(first).join("\n")}\n`;
}

/** Changes the prose of a Markdown text, and leaves its code spans and fenced blocks alone. */
function mapProse(text: string, change: (prose: string) => string): string {
  const changeLine = (line: string): string => {
    const parts = line.split("`");
    // A backtick with no partner opens no span.
    const isProse = (index: number): boolean => index % 2 === 0 || index === parts.length - 1;
    return parts.map((part, index) => (isProse(index) ? change(part) : part)).join("`");
  };
  return scanFences(text)
    .lines.map(({ line, isCode }) => (isCode ? line : changeLine(line)))
    .join("\n");
}

/** The text with any code fence that it leaves open closed, so that it cannot swallow what follows. */
export function closeFences(text: string): string {
  const { open } = scanFences(text);
  return open ? `${text}\n${open}` : text;
}

function scanFences(text: string): { lines: { line: string; isCode: boolean }[]; open: string | undefined } {
  let open: string | undefined;
  const lines = text.split("\n").map((line) => {
    const [, fence, rest = ""] = /^\s*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    const wasOpen = open !== undefined;
    if (open === undefined) open = rest.includes("`") ? undefined : fence;
    else if (fence?.startsWith(open) && rest.trim() === "") open = undefined;
    return { line, isCode: wasOpen || open !== undefined };
  });
  return { lines, open };
}

/** Keeps a harness from reading `@word` as a file to import. */
export function escapeImports(text: string): string {
  return mapProse(text, (prose) => prose.replace(/(^|\s)@(?=\S)/g, "$1\\@"));
}
