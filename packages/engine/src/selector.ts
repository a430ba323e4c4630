import { baseOf, KINDS, type Kind, own } from "@palm/core/internal";
import picomatch from "picomatch";

/** A `[kind:]name` from the command line. */
export interface Selector {
  text: string;
  kind: Kind | undefined;
  name: string;
  /** Set when the name is a glob. */
  matches?: (name: string) => boolean;
}

const SYNONYMS: Record<string, Kind> = {
  command: "skill",
  prompt: "skill",
  rule: "instruction",
  server: "mcp",
};

/** A kind as people type it: singular, plural, or by another harness's word for it. */
export function parseKind(word: string): Kind | undefined {
  const singular = word.replace(/s$/, "");
  return KINDS.find((kind) => kind === singular) ?? own(SYNONYMS, singular);
}

export function parseSelector(text: string): Selector {
  const colon = text.indexOf(":");
  // A name can have a colon of its own.
  const kind = colon === -1 ? undefined : parseKind(text.slice(0, colon));
  const name = kind ? text.slice(colon + 1) : text;
  return { text, kind, name, matches: /[*?[{]/.test(name) ? picomatch(name, { dot: true }) : undefined };
}

/** Whether a `[kind:]name` in `only` or `exclude` means a member. A member's name may have a folder before it. */
export function picksMember(text: string, member: { kind: Kind; name: string }): boolean {
  const { kind, name, matches } = parseSelector(text);
  const names = [member.name, baseOf(member.name)];
  return (
    (kind ?? member.kind) === member.kind &&
    (matches ? names.some((other) => matches(other)) : names.includes(name))
  );
}
