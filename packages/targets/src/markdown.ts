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
  const open = splitAtFences(text).at(-1)?.open;
  return open ? `${text}\n${open}` : text;
}

/** A text as its fenced blocks and the single lines between them. `open` is the fence of a block that never ends. @beta */
export function splitAtFences(text: string): { lines: string[]; isCode: boolean; open?: string }[] {
  const blocks: ReturnType<typeof splitAtFences> = [];
  for (const line of text.split("\n")) {
    const [, fence, rest = ""] = /^\s*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    const last = blocks.at(-1);
    const open = rest.includes("`") ? undefined : fence;
    if (last?.open) {
      last.lines.push(line);
      if (fence?.startsWith(last.open) && rest.trim() === "") last.open = undefined;
    } else blocks.push({ lines: [line], isCode: open !== undefined, open });
  }
  return blocks;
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

/** A text with each of its fenced blocks, and each line between them, rewritten. @beta */
export function mapBlocks(text: string, rewrite: (block: string, isCode: boolean) => string): string {
  return splitAtFences(text)
    .map(({ lines, isCode }) => rewrite(lines.join("\n"), isCode))
    .join("\n");
}
