import { label, PalmError, portableName } from "@palm/core/internal";
import { loadOffers, type Offer, siblingsOf } from "@palm/discover/internal";
import type { OpenSource } from "../../resolve/sources";
import type { Scope } from "../../scope/scope";
import { picksMember } from "../../selector";
import type { Workspace } from "../../workspace/workspace";

/** For each chosen offer, the siblings that it leads to, at any remove, and that nothing else installs. */
export async function lackingSiblings(
  { lock }: Workspace,
  source: OpenSource,
  chosen: readonly Offer[],
  { only, exclude = [] }: { only?: readonly string[]; exclude?: readonly string[] },
): Promise<Map<Offer, Offer[]>> {
  const { files, catalog } = await source.contents();
  const nameOf = ({ kind, name }: Pick<Offer, "kind" | "name">): string =>
    label({ kind, name: portableName(name) });
  // One of this source that is there already is named all the same, so that it stays as long as any caller does.
  const others = lock.entries.filter((entry) => entry.source !== source.name);
  const isAmong =
    (texts: readonly string[]) =>
    ({ kind, reference: name }: Offer) =>
      texts.some((text) => picksMember(text, { kind, name }));
  const callersIn = (offer: Offer): Offer[] =>
    offer.members?.filter((member) => !isAmong(exclude)(member) && (!only || isAmong(only)(member))) ?? [
      offer,
    ];
  const excluded = chosen.flatMap(({ members = [] }) => members.filter(isAmong(exclude)));
  const present = new Set([...others, ...chosen, ...chosen.flatMap(callersIn), ...excluded].map(nameOf));
  const direct = new Map<Offer, Offer[]>();
  for (let work = chosen.flatMap(callersIn).filter(({ problem }) => !problem); work.length > 0; ) {
    for (const [offer, loaded] of await loadOffers(files, work)) {
      const siblings = loaded instanceof PalmError ? [] : siblingsOf(loaded.entity, offer, catalog);
      direct.set(
        offer,
        siblings.filter((sibling) => !present.has(nameOf(sibling))),
      );
    }
    work = [...new Set([...direct.values()].flat())].filter((offer) => !direct.has(offer));
  }
  return new Map(
    chosen.map((offer) => {
      const reached = new Set(callersIn(offer).flatMap((caller) => direct.get(caller) ?? []));
      for (const sibling of reached) for (const next of direct.get(sibling) ?? []) reached.add(next);
      return [offer, [...reached]];
    }),
  );
}

/** Whether to bring these siblings too. */
export type SiblingQuestion = (names: readonly string[]) => Promise<boolean>;

/** It is asked once, however often the plan is made. Undefined where the answer is no in any case. */
export function createSiblingQuestion(
  { context }: Scope,
  withDeps: boolean | undefined,
): SiblingQuestion | undefined {
  if (withDeps) return async () => true;
  const { confirmSiblings } = context;
  let answer: Promise<boolean> | undefined;
  return confirmSiblings && ((names) => (answer ??= confirmSiblings(names)));
}
