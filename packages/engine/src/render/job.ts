import { attempt, label, PalmError } from "@palm/core/internal";
import { findOffers, type Offer } from "@palm/discover/internal";
import type { LockEntry } from "@palm/lock";
import { installHint } from "../hints";
import { pickOffer } from "../resolve/pick";
import type { OpenSource } from "../resolve/sources";
import type { Wanted } from "../workspace/wanted";
import type { Remedy, Workspace } from "../workspace/workspace";

export interface BuildOptions {
  force: boolean;
  /** Whether an entry's changed outputs are to be written again. */
  overwrites(wanted: Wanted): boolean;
  /** The sources to move to the newest commit that their ref allows. */
  refresh?: ReadonlySet<string>;
  /** Renders even the entries that stand as locked. */
  renderAll?: boolean;
}

/** The building of one source's entries. */
export interface Job {
  workspace: Workspace;
  source: OpenSource;
  /** By `Wanted.key`. */
  locked: ReadonlyMap<string, LockEntry>;
  /** The key of the entry that has each asset folder. Shared by all jobs of a run. */
  assetOwners: Map<string, string>;
  options: BuildOptions;
  /** Whether its entries are rendered again, whatever the lock says. */
  isRendered: boolean;
}

/** An entity that cannot be installed. */
export interface Refusal {
  wanted: Wanted;
  error: PalmError;
  /** The source has nothing of its name. */
  isGone?: boolean;
  /** `--force` lets it in. */
  yieldsToForce?: boolean;
  remedy?: Remedy;
}

export function offerFor(
  { workspace, source, locked }: Job,
  wanted: Wanted,
  offers: readonly Offer[],
): Offer | Refusal {
  const { key, entry } = wanted;
  const found = findOffers(offers, entry.kind, entry.name);
  // A namesake that arrives upstream must not take over, or block, what is installed.
  const installed = found.length === 1 ? found[0] : found.find(({ path }) => path === locked.get(key)?.path);
  const list = (): string => installHint(workspace, { source: source.name });
  const offer = installed ?? attempt(() => pickOffer(source, offers, { ...entry, text: label(entry) }, list));
  return offer instanceof PalmError ? { wanted, error: offer, isGone: found.length === 0 } : offer;
}
