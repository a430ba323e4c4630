import { cached, isPlugin, label, portableName } from "@palm/core/internal";
import { hashValue } from "@palm/core/internal/hash";
import { type Choices, findOffers, type Offer } from "@palm/discover/internal";
import type { Entry, Source } from "@palm/manifest";
import { isFolderKind, KIND_TABLE } from "@palm/targets";
import { parseSelector } from "../selector";
import { wantedKey } from "../workspace/wanted";
import type { Job } from "./job";

/** Every other name that a source's entries give, each with what it is for. */
function renamesIn({ entries }: Source): Pick<Entry, "kind" | "name" | "as">[] {
  return entries.flatMap(({ kind, name, as, rename = {} }) => [
    ...(as === undefined ? [] : [{ kind, name, as }]),
    ...Object.entries(rename).flatMap(([member, as]) => {
      const { kind, name } = parseSelector(member);
      return kind ? { kind, name, as } : [];
    }),
  ]);
}

const known = new WeakMap<readonly Offer[], WeakMap<Source, Choices>>();

/**
 * The names and settings that `palm.yaml` gives a source's offers. A skill that it names by itself keeps the name that it
 * is installed under, since people call it so.
 */
export function choicesFor({ workspace, locked }: Job, source: Source, offers: readonly Offer[]): Choices {
  const formats = workspace.scope.adapters;
  return cached(
    cached(known, offers, () => new WeakMap()),
    source,
    () => {
      const offerOf = ({ kind, name }: Pick<Entry, "kind" | "name">): Offer | undefined =>
        findOffers(offers, kind, name)[0];
      const kept = source.entries.filter(isFolderKind).flatMap((entry) => {
        const { name, from } = locked.get(wantedKey(source.name, entry)) ?? {};
        return name !== undefined && from === undefined ? { ...entry, as: name } : [];
      });
      const renames = new Map(
        [...kept, ...renamesIn(source)].map((entry) => [offerOf(entry), chosenName(entry)]),
      );
      const settings = new Map(
        source.entries.filter(isPlugin).map((entry) => [offerOf(entry), entry.settings]),
      );
      return {
        renameOf: (offer) => renames.get(offer),
        settingsFor: (plugin) => settings.get(plugin),
        formats,
      };
    },
  );
}

/** The name that an entry's `as` installs it under. */
export function chosenName({ kind, as }: Pick<Entry, "kind" | "as">): string | undefined {
  return as !== undefined && KIND_TABLE[kind].needsPortableName ? portableName(as) : as;
}

/** What the lock records of them, to tell without the source that an entry's texts are out of date. */
export function digestOfChoices(source: Source): string {
  const renames = renamesIn(source).map((entry) => [label(entry), entry.as]);
  const settings = source.entries.flatMap((entry) =>
    entry.settings ? [[label(entry), entry.settings]] : [],
  );
  return hashValue(Object.fromEntries([...renames, ...settings]));
}
