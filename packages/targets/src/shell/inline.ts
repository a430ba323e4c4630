import { asText } from "@palm/core/internal";
import { type Range, replaceRanges } from "./scan";

/** Inline shell as Claude Code finds it: after a blank. It runs also inside a longer code block. */
export const SPACED_SHELL = /!`(?<!\S!`)([^`]+)`/g;

/** Inline shell as OpenCode finds it: after anything, so also from the end of `println!` to the next code span. */
const ANY_SHELL = /!`([^`]+)`/g;

/** Arguments are filled in first, and may be empty. */
const PLACEHOLDER = /\$\w+(?:\[\d+\])?/g;

/** The commands that a harness runs when a skill with this text is called. */
export function inlineShell(text: string): string[] {
  if (!text.includes("!")) return [];
  const written = commandsIn(text);
  const filled = text.includes("$") ? commandsIn(text.replace(PLACEHOLDER, "")) : [];
  const known = new Set(written.map((command) => command.replace(PLACEHOLDER, "").trim()));
  return [...written, ...filled.filter((command) => !known.has(command))];
}

/** The contents of the code blocks that start with three backticks and `!`. */
export function fencedShell(text: string): string[] {
  const [, ...rests] = text.split("```!");
  return rests.map((rest) => rest.split("```", 1)[0] ?? "");
}

function commandsIn(text: string): string[] {
  const spans = new Map(
    [...text.matchAll(SPACED_SHELL), ...text.matchAll(ANY_SHELL)].map((match) => [match.index, match[1]]),
  );
  return [...spans.values(), ...fencedShell(text)].flatMap((command) => asText(command) ?? []);
}

/** The text with a space after each `!` that ends a code span or a string, and that its author meant as no command. */
export function withoutStrayShell(text: string): string {
  if (!text.includes("!`")) return text;
  const spaced = new Set(
    [...text.matchAll(SPACED_SHELL)].flatMap(({ 0: whole, index }) => [index, index + whole.length - 2]),
  );
  const last = text.lastIndexOf("`");
  const strays: Range[] = [];
  let [isInSpan, commandEnd] = [false, -1];
  for (const { 0: mark, index } of text.matchAll(/`+|\n/g)) {
    const wasInSpan: boolean = isInSpan;
    isInSpan = mark !== "\n" && !wasInSpan;
    if (mark !== "`" || text[index - 1] !== "!" || index <= commandEnd || index === last) continue;
    const end = text.indexOf("`", index + 1);
    if (spaced.has(index - 1) || (!wasInSpan && !text.slice(index, end).includes("\n"))) commandEnd = end;
    else strays.push({ start: index, end: index, text: " " });
  }
  return replaceRanges(text, strays);
}

/** Text from a format without inline shell, with a space wherever a skill would take it for a command. @beta */
export function withoutInlineShell(text: string): string {
  return withoutStrayShell(text)
    .replace(ANY_SHELL, "! `$1`")
    .replace(SPACED_SHELL, "! `$1`")
    .replaceAll("```!", "``` !");
}
