import { label, nearest, PalmError } from "@palm/core/internal";
import { findOffers, type Offer } from "@palm/discover/internal";
import type { Selector } from "../selector";
import { type OpenSource, versionOf } from "./sources";

/** How a command names exactly this offer. */
export function selectorFor({ kind, reference }: Offer): string {
  return label({ kind, name: reference });
}

/** The one offer that a name picks. `retry` gives the command with another name in its place, or with none. */
export function pickOffer(
  source: Pick<OpenSource, "name" | "pin">,
  offers: readonly Offer[],
  selector: Pick<Selector, "text" | "kind" | "name">,
  retry: (name?: string) => string,
): Offer {
  const [found, ...others] = findOffers(offers, selector.kind, selector.name);
  if (found && others.length === 0) return found;
  if (found) {
    const choices = [found, ...others].map((offer) => `${selectorFor(offer)}  (${offer.path})`);
    const message = `${source.name} has more than one "${selector.text}". Name one of these:\n${choices.join("\n")}`;
    throw new PalmError("E_AMBIGUOUS", message, { hint: retry(selectorFor(found)) });
  }

  const usable = offers.filter(({ isUnlisted, problem }) => !isUnlisted && !problem);
  const guesses = nearest(
    selector.name,
    usable.map(({ name }) => name),
  ).flatMap((name) => {
    const named = usable.filter((offer) => offer.name === name);
    return named.find(({ kind }) => kind === selector.kind) ?? named.slice(0, 1);
  });
  const [best] = guesses;
  const where = source.pin ? ` at ${versionOf(source.pin)}` : "";
  const advice = best ? `Did you mean ${guesses.map(selectorFor).join(" or ")}?` : "See what it offers:";
  throw new PalmError("E_NOT_FOUND", `${source.name} has no "${selector.text}"${where}. ${advice}`, {
    hint: retry(best && selectorFor(best)),
  });
}
