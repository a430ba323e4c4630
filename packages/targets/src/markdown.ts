import { oneLine, toLf, truncate } from "@palm/core/internal";

export const MAX_DESCRIPTION_LENGTH = 1024;

/** The first line that says something, to stand in for a missing description. */
export function firstLine(body: string): string | undefined {
  const lines = body.split("\n", 50).map((line) => oneLine(line.replace(/^\s*#+/, "")));
  const line = lines.find((text) => /[\p{L}\p{N}]/u.test(text) && !/^(<!--|```)/.test(text));
  return line && truncate(line, MAX_DESCRIPTION_LENGTH);
}

/** A body with LF line ends, no blank lines around it and one final newline. */
export function tidyBody(body: string): string {
  const lines = toLf(body).trimEnd().split("\n");
  const first = lines.findIndex((line) => line.trim() !== "");
  return first === -1 ? "" : `${lines.slice(first).join("\n")}\n`;
}

/** The text with any code fence that it leaves open closed, so that it cannot swallow what follows. */
export function closeFences(text: string): string {
  const { open } = scanFences(text);
  return open ? `${text}\n${open}` : text;
}

interface Line {
  line: string;
  isCode: boolean;
  /** It ends a fenced block. */
  closes: boolean;
}

export function scanFences(text: string): { lines: Line[]; open: string | undefined } {
  let open: string | undefined;
  const lines = text.split("\n").map((line) => {
    const [, fence, rest = ""] = /^\s*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    const wasOpen = open !== undefined;
    if (open === undefined) open = rest.includes("`") ? undefined : fence;
    else if (fence?.startsWith(open) && rest.trim() === "") open = undefined;
    return { line, isCode: wasOpen || open !== undefined, closes: wasOpen && open === undefined };
  });
  return { lines, open };
}

/**
 * The text with a partner for any run of backticks that lacks one. Gemini CLI pairs them through the whole file, so
 * one that is left over would turn the code in the next block into text, with its imports.
 */
export function closeBackticks(text: string): string {
  const runs = /`+/g;
  for (let run = runs.exec(text); run; run = runs.exec(text)) {
    const end = text.indexOf(run[0], runs.lastIndex);
    if (end === -1) return `${text}\n\n<!-- ${run[0]} -->`;
    runs.lastIndex = end + run[0].length;
  }
  return text;
}
