import { type ScopeName, toLf } from "@palm/core/internal";

/** A program of palm's own that lets a hook written for Claude Code work in another harness. */
export interface Bridge {
  places: Readonly<Record<ScopeName, string>>;
  /** Whether each command is run through it. Otherwise the harness loads it, and it finds the commands. */
  wraps: boolean;
  text: string;
  /** Projects keep the text that they were installed with, so when `text` changes, the old one goes here. */
  earlier?: readonly string[];
}

/** A lock can be edited to match any file. What palm itself has shipped cannot. */
export function isShipped({ text, earlier = [] }: Bridge, found: string): boolean {
  return [text, ...earlier].includes(toLf(found));
}
