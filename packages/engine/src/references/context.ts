import { once } from "@palm/core/internal";
import { splitAtFences } from "@palm/targets";

/** What a place in a Markdown text is part of. `inline` is shell that the harness runs, and `shell` a fence of commands. */
type Markup = "prose" | "span" | "inline" | "shell" | "fence";

/** A place in a text, with the rest of its line. */
export interface TextPlace {
  markup: Markup;
  before: string;
  after: string;
}

export type PlaceOf = (offset: number, length: number) => TextPlace;

interface Fence {
  start: number;
  end: number;
  markup: Markup;
}

/** Most texts name nothing that is missing, so the fences are found only when a place is asked for. */
export function placesIn(text: string): PlaceOf {
  const fences = once(() => fencesIn(text));
  return (offset, length) => {
    const before =
      text
        .slice(Math.max(0, offset - 2000), offset)
        .split("\n")
        .at(-1) ?? "";
    const [after = ""] = text.slice(offset + length, offset + length + 200).split("\n");
    const fence = fences().find(({ start, end }) => start <= offset && offset < end);
    return { markup: fence?.markup ?? markupInLine(before), before, after };
  };
}

function fencesIn(text: string): Fence[] {
  let end = 0;
  return splitAtFences(text).flatMap(({ lines, isCode }) => {
    const start = end;
    end += lines.join("\n").length + 1;
    return isCode ? { start, end, markup: markupOfFence(lines[0] ?? "") } : [];
  });
}

function markupOfFence(opening: string): Markup {
  const language = opening.trim().replace(/^[`~]+ ?/, "");
  if (language === "!") return "inline";
  return ["sh", "bash", "zsh", "shell"].includes(language) ? "shell" : "fence";
}

function markupInLine(before: string): Markup {
  const pieces = before.split(/`+/);
  if (pieces.length % 2 === 0) return pieces.at(-2)?.endsWith("!") ? "inline" : "span";
  return "prose";
}

const EXAMPLE_LEAD =
  /\b(?:e\.g\.|for example|examples?:|such as|like\b|instead of|never|(?:do not|don't) use)/i;

/** Whether a place shows how something is written, and does not use it. */
export function isExample({ markup, before }: TextPlace): boolean {
  return markup === "fence" || (markup !== "inline" && EXAMPLE_LEAD.test(before.slice(-80)));
}
