import { lineEndOf, toLf, withoutBom } from "@palm/core/internal";
import { diffIndices } from "node-diff3";

/** A file as palm wrote it and as the user left it, and the file in the source that it was made from. */
export interface EditedCopy {
  written: string;
  edited: string;
  source: string;
  /** Whether a line that palm reworded may stand in the source as it is. */
  isSameSyntax: boolean;
}

/**
 * Makes the same edit in the source. Gives the number of the edited line instead, if palm made that one up in
 * converting the file.
 */
export function transplant({ written, edited, source, isSameSyntax }: EditedCopy): string | { line: number } {
  const [before, after, lines] = [written, edited, source].map((text) =>
    toLf(withoutBom(text)).split("\n"),
  ) as [string[], string[], string[]];
  const places = placesIn(lines, before, isSameSyntax);
  const result = [...lines];
  // What follows a closing paragraph of palm's goes at the end of the source.
  const endsInMadeLine = places[before.findLastIndex((text) => text.trim() !== "")] === undefined;
  for (const {
    buffer1: [start, length],
    buffer2: [line],
    buffer2Content,
  } of diffIndices(before, after).reverse()) {
    const previous = places[start - 1];
    const isAppended = isSameSyntax && length === 0 && before.slice(start).join("").trim() === "";
    if (isAppended && endsInMadeLine) {
      const text = `${result.join("\n").trimEnd()}\n\n${buffer2Content.join("\n").replace(/^\n+/, "").trimEnd()}\n`;
      result.splice(0, result.length, ...text.split("\n"));
      continue;
    }
    const at = length === 0 && previous !== undefined ? previous + 1 : places[start];
    if (at === undefined || places.slice(start, start + length).some((place, index) => place !== at + index))
      return { line: line + 1 };
    result.splice(at, length, ...buffer2Content);
  }
  return source.slice(0, source.length - withoutBom(source).length) + result.join(lineEndOf(source));
}

/** For each written line, the index of the source's line that it came from. */
function placesIn(source: string[], written: string[], isSameSyntax: boolean): (number | undefined)[] {
  const places: (number | undefined)[] = [];
  const follow = (until: number, shift: number): void => {
    while (places.length < until) places.push(places.length + shift);
  };
  for (const {
    buffer1: [start, length],
    buffer2: [from, count],
  } of diffIndices(written, source)) {
    follow(isSameSyntax && length === count ? start + length : start, from - start);
    while (places.length < start + length) places.push(undefined);
  }
  follow(written.length, source.length - written.length);
  return places;
}
