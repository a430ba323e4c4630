import {
  asciiName,
  attempt,
  type ErrorCode,
  isPlainName,
  isSkillFolder,
  label,
  type NextCommand,
  type Note,
  noteOf,
  PalmError,
} from "@palm/core/internal";
import { findNamesakes, type Offer } from "@palm/discover/internal";
import type { LockEntry } from "@palm/lock";
import { offerPool } from "../resolve/pools";
import type { OpenSource, Sources } from "../resolve/sources";
import { select } from "../selector";
import type { Mode } from "../workspace/mode";
import type { Wanted } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { installNext } from "./refusals";

export interface BuildOptions {
  force: boolean;
  /** Without one, nothing is refreshed and no edit is replaced. */
  mode?: Mode;
  /** Renders even the entries that stand as locked. */
  renderAll?: boolean;
}

/** The building of one source's entries. */
export interface Job {
  workspace: Workspace;
  sources: Sources;
  source: OpenSource;
  /** By `Wanted.key`. */
  locked: ReadonlyMap<string, LockEntry>;
  /** The entry that has each asset folder. Shared by all jobs of a run. */
  assetOwners: Map<string, { key: string; source: string }>;
  options: BuildOptions;
  /** Whether its entries are rendered again, whatever the lock says. */
  isRendered: boolean;
}

/** Why an entity cannot be installed. */
export interface Refusal extends Note<ErrorCode, "error">, Pick<PalmError, "next"> {
  wanted: Wanted;
  /** The source has nothing of its name. */
  isGone?: boolean;
  /** The options with which it would go in. */
  remedy?: Pick<NextCommand, "as" | "targets" | "exclude" | "force">;
}

export function refusal(wanted: Wanted, error: PalmError, more: Partial<Refusal> = {}): Refusal {
  return { ...noteOf(error), wanted, ...more };
}

export function isRefusal(result: object): result is Refusal {
  return "level" in result;
}

export function offerFor(
  { workspace, source, locked }: Pick<Job, "workspace" | "source" | "locked">,
  wanted: Wanted,
  offers: readonly Offer[],
): Offer | Refusal {
  const { key, entry } = wanted;
  const pool = offerPool(source, offers, installNext(workspace, source.name));
  const selector = { text: label(entry), kind: entry.kind, name: entry.name };
  const found = findNamesakes(offers, entry.kind, entry.name);
  // A namesake that arrives upstream must not take over, or block, what is installed.
  const offer =
    found.find(({ path }) => path === locked.get(key)?.path) ?? attempt(() => select(pool, selector)[0]);
  // The name is in the manifest, so there is none in the command to correct.
  return offer instanceof PalmError
    ? refusal(wanted, offer, { isGone: found.length === 0, next: [pool.listing] })
    : withLockedName(offer, entry.as === undefined ? locked.get(key) : undefined);
}

/** A skill that was installed as `daily` does not become `daily-新闻`, which not every harness lists. */
function withLockedName(offer: Offer, locked: LockEntry | undefined): Offer {
  const wasShortened = locked && !isPlainName(offer.name) && locked.name === asciiName(offer.name);
  return wasShortened && isSkillFolder(offer) ? { ...offer, name: locked.name } : offer;
}
