import type { Container } from "@palm/core/internal";
import { closeFences } from "../markdown";

/** The managed blocks of a Markdown file. @beta */
export const BLOCKS: Container = { format: "markdown", at: [], holds: "blocks" };

/** Text that can neither end its managed block early nor reach past it. */
export function blockText(body: string): string {
  return closeFences(body.trimEnd()).replace(/<!--(?=[ \t]{0,20}palm:)/g, "&lt;!--");
}
