import { type Fragment, PalmError, toPointer } from "@palm/core/internal";
import type { Lock, LockedSwitch } from "@palm/lock";
import type { Claim, ScopeOnDisk } from "./claims";

/** An entry that switches one of the team's things off for one person, where it is on disk. */
export function switchClaim(
  { disk }: ScopeOnDisk,
  locked: LockedSwitch,
  from: Pick<Claim, "container"> & { output?: Fragment },
): Claim {
  const real = disk.real(locked.path);
  return {
    owner: locked.entity,
    isPersonal: true,
    isProgram: false,
    real,
    direct: real,
    locked,
    subfolders: [],
    ...from,
  };
}

/** A lock is untrusted, so a switch in it counts only where an adapter has one. */
export function lockedSwitchClaims(place: ScopeOnDisk, { off = [] }: Lock): Claim[] {
  const { adapters, lockPath } = place.scope;
  const switches = adapters.flatMap(({ personal }) => personal?.switches ?? []);
  return off.map((locked) => {
    const known = switches.find(
      ({ files, container }) => files.includes(locked.path) && toPointer(container.at) === locked.at,
    );
    if (!known)
      throw new PalmError(
        "E_UNSAFE",
        `${lockPath} names ${locked.path} for ${locked.entity}, where palm never writes it.`,
      );
    return switchClaim(place, locked, { container: known.container });
  });
}
