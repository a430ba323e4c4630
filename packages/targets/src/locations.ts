import { type EntityKind, joinPath, type ScopeName } from "@palm/core/internal";
import { fill, type PlaceStorage, placesFor, storesOf } from "./places";
import type { Machine, Target } from "./target";

/** Somewhere an adapter can write for one entity. A hook's container is a map of events. @beta */
export type Location = { target: Target; path: string } & PlaceStorage;

/** An entity, as far as its paths depend on it. @beta */
export interface EntityName {
  kind: EntityKind;
  name: string;
  at?: string;
  subfolders?: Machine["subfolders"];
}

/**
 * Everywhere these targets could have put an entity, whatever the machine. A lock is untrusted, so a
 * path in it counts only if it is one of these.
 * @beta
 */
export function locationsOf(
  { kind, name, at = "", subfolders }: EntityName,
  targets: readonly Target[],
  scope: ScopeName,
): Location[] {
  return targets.flatMap((target) =>
    storesOf(target, kind).flatMap(({ places, storage, nests }) =>
      placesFor(target, places[scope], subfolders).map((place) => ({
        target,
        path: joinPath(nests ? at : "", fill(place.path, name)),
        ...storage(place),
      })),
    ),
  );
}
