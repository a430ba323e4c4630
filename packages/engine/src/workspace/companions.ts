import { toPointer } from "@palm/core/internal";
import type { LockEntry, LockedOutput } from "@palm/lock";
import type { Location } from "@palm/targets";
import { allLocationsFor, type Site } from "../scope/site";

/** Gives the function that finds the companion's place, if any, that one of an entry's outputs is in. */
export function companionsOf(
  site: Pick<Site, "name" | "adapters">,
  entry: LockEntry,
): (locked: LockedOutput) => Location | undefined {
  const locations = allLocationsFor(site, entry).filter(({ companion }) => companion);
  return (locked) =>
    locations.find(
      (location) =>
        location.path === locked.path &&
        (location.type === "fragment" && toPointer(location.container.at)) ===
          (locked.type === "fragment" && locked.at),
    );
}
