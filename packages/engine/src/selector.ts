import { baseOf, KINDS, type Kind, type NextCommand, PalmError } from "@palm/core/internal";
import { KIND_TABLE } from "@palm/targets";
import picomatch from "picomatch";

/** A `[kind:]name` from the command line. */
export interface Selector {
  text: string;
  kind: Kind | undefined;
  name: string;
  /** Set when the name is a glob. */
  matches?: (name: string) => boolean;
}

/** A kind as people type it: singular, plural, or by another harness's word for it. */
export function parseKind(word: string): Kind | undefined {
  const singular = word.replace(/s$/, "");
  return KINDS.find((kind) => [kind, ...KIND_TABLE[kind].synonyms].includes(singular));
}

export function parseSelector(text: string): Selector {
  const colon = text.indexOf(":");
  // A name can have a colon of its own.
  const kind = colon === -1 ? undefined : parseKind(text.slice(0, colon));
  const name = kind ? text.slice(colon + 1) : text;
  return { text, kind, name, matches: /[*?[{]/.test(name) ? picomatch(name, { dot: true }) : undefined };
}

/** Whether a selector means something of this kind that goes by one of these names. */
export function fits({ kind, name, matches }: Selector, own: Kind, names: readonly string[]): boolean {
  return (kind ?? own) === own && names.some((other) => (matches ? matches(other) : other === name));
}

/** Whether a `[kind:]name` in `only` or `exclude` means a member. A member's name may have a folder before it. */
export function picksMember(text: string, { kind, name }: { kind: Kind; name: string }): boolean {
  return fits(parseSelector(text), kind, [name, baseOf(name)]);
}

/** What names are picked from. Each error gives its message, and the name that was likely meant. */
export interface Pool<T> {
  find(selector: Selector): T[];
  ambiguous(selector: Selector, found: [T, ...T[]]): [message: string, meant: string];
  missing(selector: Selector): [message: string, meant?: string];
  /** The command that shows them all. */
  listing: NextCommand;
}

/** The one thing that a name picks, or all that a glob does. Every command picks by this. */
export function select<T>(pool: Pool<T>, selector: Selector): [T, ...T[]] {
  const [first, ...others] = pool.find(selector);
  if (first && (selector.matches || others.length === 0)) return [first, ...others];
  const [message, meant] = first ? pool.ambiguous(selector, [first, ...others]) : pool.missing(selector);
  const next = meant === undefined ? pool.listing : { swap: { typed: selector.text, meant } };
  throw new PalmError(first ? "E_AMBIGUOUS" : "E_NOT_FOUND", message, { next });
}
