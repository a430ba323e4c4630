import { attempt, groupBy, label, PalmError, portableName, uniqueBy } from "@palm/core/internal";
import { findOffers, type Offer } from "@palm/discover/internal";
import type { Source } from "@palm/manifest";
import { withoutCredentials } from "@palm/sources/internal";
import { pickOffer } from "../../resolve/pick";
import type { OpenSource, Sources } from "../../resolve/sources";
import { commandLine, type Scope } from "../../scope/scope";
import { parseSelector, type Selector } from "../../selector";

export interface Choice {
  offer: Offer;
  /** Picked by its name, and not by `--all` or a glob. */
  isNamed: boolean;
  /** That name. */
  typed?: string;
  /** It goes in beside a namesake. */
  needsDistinctName: boolean;
}

interface Shelf {
  scope: Scope;
  sources: Sources;
  declared: Source;
  source: OpenSource;
  offers: readonly Offer[];
}

interface Selection {
  source: string;
  names?: readonly string[];
  all?: boolean;
}

type Retry = (changes: Partial<Selection>) => string[];

/** The offers that the names, globs and `--all` of a command pick. */
export async function chooseOffers(shelf: Shelf, selection: Selection, retry: Retry): Promise<Choice[]> {
  const selectors = [...(selection.names ?? []), ...(selection.all ? ["**"] : [])].map(parseSelector);
  const named: Offer[] = [];
  const plain = selectors.filter(({ matches }) => !matches);
  for (const selector of plain) {
    named.push(await pickNamed(shelf, selector, selection, retry));
  }
  const matched = selectors
    .filter(({ matches }) => matches)
    .flatMap((selector) => pickMatching(shelf, selector, selection));
  const chosen = uniqueBy([...named, ...matched], ({ kind, path, name }) => `${kind} ${path} ${name}`);
  const spelling = ({ kind, name }: Offer): string => label({ kind, name: portableName(name) });
  const namesakes = groupBy(named, spelling);
  return chosen.map((offer) => ({
    offer,
    isNamed: named.includes(offer),
    typed: plain[named.indexOf(offer)]?.text,
    needsDistinctName: !named.includes(offer) || new Set(namesakes.get(spelling(offer))).size > 1,
  }));
}

function listCommand({ scope }: Shelf, selection: Selection): string {
  return commandLine(scope, ["install", withoutCredentials(selection.source)]);
}

function pickMatching(shelf: Shelf, { text, kind, matches }: Selector, selection: Selection): Offer[] {
  const found = shelf.offers.filter(
    // A plugin only bundles what is offered by itself too, so it takes a glob for that kind.
    (offer) =>
      !offer.isUnlisted &&
      !offer.hostedAt &&
      (kind ? kind === offer.kind : offer.kind !== "plugin") &&
      [offer.name, offer.reference].some((name) => matches?.(name)),
  );
  if (found.length > 0) return found;
  const what = text === "**" ? "offers nothing to install" : `has nothing that matches "${text}"`;
  throw new PalmError("E_NOT_FOUND", `${shelf.source.name} ${what}.`, {
    hint: listCommand(shelf, selection),
  });
}

async function pickNamed(
  shelf: Shelf,
  selector: Selector,
  selection: Selection,
  retry: Retry,
): Promise<Offer> {
  const withName = (name?: string): string => {
    if (name === undefined) return listCommand(shelf, selection);
    const names = selection.names?.map((other) => (other === selector.text ? name : other));
    return commandLine(shelf.scope, retry({ names }));
  };
  const offer = attempt(() => pickOffer(shelf.source, shelf.offers, selector, withName));
  if (!(offer instanceof PalmError)) return offer;
  const branch = offer.code === "E_NOT_FOUND" ? await branchThatHas(shelf, selector) : undefined;
  if (branch === undefined) throw offer;
  const message = `${shelf.source.name} has no "${selector.text}" at ${shelf.source.pin?.tag}, but has it on ${branch}:`;
  const source = `${selection.source.split("#")[0]}#${branch}`;
  throw new PalmError("E_NOT_FOUND", message, { hint: commandLine(shelf.scope, retry({ source })) });
}

/** A repository's newest tag is often far behind, so a name that it lacks is looked for on the default branch. */
async function branchThatHas(
  { sources, declared, source }: Shelf,
  selector: Selector,
): Promise<string | undefined> {
  if (source.origin.type !== "git" || source.pin?.tag === undefined) return undefined;
  try {
    const { defaultBranch } = await (await sources.repository(source.origin)).refs();
    const { catalog } = await (await sources.open({ ...declared, ref: defaultBranch }, undefined)).contents();
    return findOffers(catalog.offers, selector.kind, selector.name).length > 0 ? defaultBranch : undefined;
  } catch (error) {
    // This is only for a better hint, so the first error stands.
    if (error instanceof PalmError) return undefined;
    throw error;
  }
}
