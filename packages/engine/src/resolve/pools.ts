import {
  baseOf,
  groupBy,
  isPlugin,
  type Kind,
  label,
  type NextCommand,
  nearest,
  portableName,
  uniqueBy,
} from "@palm/core/internal";
import { findOffers, type Offer } from "@palm/discover/internal";
import { stemOf } from "@palm/targets";
import { fits, type Pool, parseSelector, type Selector, select } from "../selector";
import { versionOf } from "./pins";
import type { OpenSource } from "./sources";

/** How a command names exactly this offer. */
export function selectorFor({ kind, reference }: Offer): string {
  return label({ kind, name: reference });
}

/** What a source offers. */
export function offerPool(
  source: Pick<OpenSource, "name" | "pin">,
  offers: readonly Offer[],
  listing: NextCommand,
): Pool<Offer> {
  // A plugin only bundles what is offered by itself too, so it takes a glob for that kind.
  const isMatch = (selector: Selector, offer: Offer): boolean =>
    !offer.isUnlisted &&
    !(offer.hostedAt && isPlugin(offer)) &&
    (selector.kind !== undefined || !isPlugin(offer)) &&
    fits(selector, offer.kind, [offer.name, offer.reference]);
  return {
    listing,
    find: (selector) =>
      selector.matches
        ? offers.filter((offer) => isMatch(selector, offer))
        : findOffers(offers, selector.kind, selector.name),
    ambiguous({ text }, found) {
      const choices = found.map((offer) => `${selectorFor(offer)}  (${offer.path})`).join("\n");
      const message = `${source.name} has more than one "${text}". Name one of these:\n${choices}`;
      return [message, selectorFor(found.find(isPlugin) ?? found[0])];
    },
    missing({ text, kind, name, matches }) {
      if (text === "**") return [`${source.name} offers nothing to install.`];
      if (matches) return [`${source.name} has nothing that matches "${text}".`];
      const usable = offers.filter(
        ({ isUnlisted, problem, hostedAt }) => !isUnlisted && (!problem || hostedAt?.listing),
      );
      const byName = groupBy(usable, (offer) => offer.name);
      const guesses = nearest(name, byName.keys())
        .flatMap(
          (guess) => byName.get(guess)?.find((offer) => offer.kind === kind) ?? byName.get(guess)?.[0] ?? [],
        )
        .map(selectorFor);
      const where = source.pin ? ` at ${versionOf(source.pin)}` : "";
      const advice = guesses[0] ? `Did you mean ${guesses.join(" or ")}?` : "See what it offers:";
      return [`${source.name} has no "${text}"${where}. ${advice}`, guesses[0]];
    },
  };
}

export interface Present {
  kind: Kind;
  name: string;
  /** Another name that finds it, such as the one in `palm.yaml`. */
  from?: string;
}

const LISTINGS = { installed: "list", here: "scan" };

/** What palm has `installed`, or all that is `here`, whoever wrote it. */
export function presentPool<T extends Present>(
  all: readonly T[],
  state: keyof typeof LISTINGS = "installed",
): Pool<T> {
  return {
    listing: { run: LISTINGS[state] },
    find(selector) {
      const loose = { ...selector, name: portableName(selector.name) };
      // From the most exact reading to the loosest. The first that finds anything decides.
      const readings: ((item: T) => unknown)[] = [
        ({ kind, name }) => fits(selector, kind, selector.matches ? [name, baseOf(name)] : [name]),
        ({ kind, from }) => !selector.matches && from && fits(selector, kind, [from]),
        ({ kind, name }) => !selector.matches && fits(loose, kind, [portableName(name)]),
      ];
      const reading = readings.find((one) => all.some(one));
      return reading ? all.filter(reading) : [];
    },
    ambiguous: ({ text }, found) => [
      `More than one "${text}" is ${state}: ${found.map(label).join(", ")}. Name one:`,
      label(found.find(isPlugin) ?? found[0]),
    ],
    missing({ text, name }) {
      const names = all.map((item) => item.name);
      const [guess] = nearest(name, names);
      const [meant] = all.filter((item) => item.name === guess).map(label);
      return [`"${text}" is not ${state}. ${meant ? `Did you mean ${meant}?` : "See what is:"}`, meant];
    },
  };
}

/** What a name or glob means among the things that `scan` shows, as `kind:name`. */
export function selectHere(items: readonly Present[], text: string): string[] {
  // `AGENTS` finds `AGENTS.md`. Where nothing has just that name, `commit` finds `git:commit`, and likewise for a path.
  const candidates = uniqueBy(items, label).map(({ kind, name }) => ({
    kind,
    name,
    from: /[/:]/.test(name) ? name.split(/[/:]/).at(-1) : stemOf(name),
  }));
  return select(presentPool(candidates, "here"), parseSelector(text)).map(label);
}
