import { type Kind, label, nearest, PalmError, portableName, uniqueBy } from "@palm/core/internal";
import { stemOf } from "@palm/targets";
import { commandLine, type Scope } from "../scope/scope";
import { parseSelector, type Selector } from "../selector";

interface Named {
  kind: string;
  name: string;
  /** Its name in `palm.yaml`, when it is installed under another. */
  from?: string;
}

/** The installed things that a name or glob picks. `retry` gives the command with another name, or with none. */
export function pickInstalled<T extends Named>(
  all: readonly T[],
  selector: Selector,
  retry: (name?: string) => string,
  state = "installed",
): T[] {
  const { text, kind, name, matches } = selector;
  const ofKind = all.filter((entry) => (kind ?? entry.kind) === entry.kind);
  const readings: ((entry: T) => boolean)[] = matches
    ? [(entry) => matches(entry.name)]
    : [
        (entry) => entry.name === name,
        (entry) => entry.from === name,
        (entry) => portableName(entry.name) === portableName(name),
      ];
  const found = readings.map((reading) => ofKind.filter(reading)).find(({ length }) => length > 0) ?? [];
  const first = found.find((entry) => entry.kind === "plugin") ?? found[0];
  if (first && (matches || found.length === 1)) return found;
  if (first) {
    const message = `More than one "${text}" is ${state}: ${found.map(label).join(", ")}. Name one:`;
    throw new PalmError("E_AMBIGUOUS", message, { hint: retry(label(first)) });
  }
  const [guess] = nearest(
    name,
    all.map((entry) => entry.name),
    1,
  );
  const meant = all.find((entry) => entry.name === guess);
  const advice = meant ? `Did you mean ${label(meant)}?` : "See what is:";
  throw new PalmError("E_NOT_FOUND", `"${text}" is not ${state}. ${advice}`, {
    hint: retry(meant && label(meant)),
  });
}

/** The things that some names or globs mean, as `kind:name`. */
export function pickNames(
  scope: Scope,
  things: readonly { kind: Kind; name: string }[],
  names: readonly string[],
  retry: (names: string[]) => string[],
): Set<string> {
  // `AGENTS` finds `AGENTS.md`.
  const candidates = uniqueBy(things, label).map(({ kind, name }) => ({ kind, name, from: stemOf(name) }));
  const picked = names.flatMap((text) => {
    const hint = (name?: string): string =>
      commandLine(
        scope,
        name === undefined ? ["scan"] : retry(names.map((other) => (other === text ? name : other))),
      );
    return pickInstalled(candidates, parseSelector(text), hint, "here");
  });
  return new Set(picked.map(label));
}
