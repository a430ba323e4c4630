import { type Hunk, hunksIn } from "@palm/core/internal";
import { splitAtFences } from "@palm/targets";

/** Whether markers stand where Markdown shows an example: in a code block, in `<pre>`, or in a comment. */
export function isQuoted(text: string, { start }: Hunk): boolean {
  const before = text.slice(0, start);
  const isOpen = (opener: string, closer: string): boolean =>
    before.lastIndexOf(opener) > before.lastIndexOf(closer);
  return splitAtFences(before).at(-1)?.open !== undefined || isOpen("<pre", "</pre") || isOpen("<!--", "-->");
}

/** The line of the first whole conflict in a text that is no example. */
export function conflictLine(text: string): number | undefined {
  return hunksIn(text).find((hunk) => hunk.sides && !isQuoted(text, hunk))?.line;
}
