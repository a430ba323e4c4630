import { toPointer } from "@palm/core/internal";
import type { LockEntry, LockedOutput } from "@palm/lock";
import type { Location } from "@palm/targets";
import { allLocationsFor, type Site } from "../scope/site";

/**
 * Gives the function that finds the companions' places that one of an entry's outputs is in. A rule has several in one
 * list, since its skill can have either of two names.
 */
export function companionsOf(
  site: Pick<Site, "name" | "adapters">,
  entry: LockEntry,
): (locked: LockedOutput) => Location[] {
  const locations = allLocationsFor(site, entry).filter(({ companion }) => companion);
  return (locked) =>
    locations.filter(
      (location) =>
        location.path === locked.path &&
        (location.type === "fragment" && toPointer(location.container.at)) ===
          (locked.type === "fragment" && locked.at),
    );
}
