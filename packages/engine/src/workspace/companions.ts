import { toPointer } from "@palm/core/internal";
import type { LockEntry, LockedOutput } from "@palm/lock";
import type { Companion } from "@palm/targets";
import { allLocationsFor, type Site } from "../scope/site";

/** Gives the function that finds which companion, if any, one of an entry's outputs is. */
export function companionsOf(
  site: Pick<Site, "name" | "adapters">,
  entry: LockEntry,
): (locked: LockedOutput) => Companion | undefined {
  const locations = allLocationsFor(site, entry).filter(({ companion }) => companion);
  return (locked) =>
    locations.find(
      (location) =>
        location.path === locked.path &&
        (location.type === "fragment" && toPointer(location.container.at)) ===
          (locked.type === "fragment" && locked.at),
    )?.companion;
}
