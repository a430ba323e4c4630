import { groupBy, label } from "@palm/core/internal";
import type { LockEntry, SharedRecord } from "@palm/lock";
import type { Source } from "@palm/manifest";
import type { Built } from "../render/render-entry";
import { localSources } from "../resolve/origin";
import type { DiskView } from "../scope/disk-view";
import { type Claim, claimsOf, keyOf, slotOf } from "../workspace/claims";
import { type ForeignLink, foreignLinks, foreignLinksOfWritten, isBehind } from "../workspace/links";
import { type Mode, removes, renders } from "../workspace/mode";
import { byLabel } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { shippedBridge, withTodaysBridge } from "./bridges";
import { held, type KeptCopy, otherProfiles } from "./profiles";
import { danglingClaims, reclaimed } from "./reclaim";

/** What a run wants, as far as planning needs to know. */
export interface RenderedRun {
  built: readonly Built[];
  /** The entries that the lock has lost and that this run changes or takes out, rendered as `palm.yaml` had them. */
  lost: readonly Built[];
  mode: Mode;
  sources: readonly Source[];
}

/** The two states that a plan compares with the disk. */
export interface States {
  wanted: Claim[];
  last: Claim[];
  /** By real path. */
  shared: Map<string, SharedRecord>;
  /** The copies that stay in other profiles. In a mode that renders nothing, in all. */
  copies: KeptCopy[];
  links: ForeignLink[];
}

export async function statesOf(
  workspace: Workspace,
  { built, lost, mode, sources: declared }: RenderedRun,
): Promise<States> {
  const { scope, disk, last } = workspace;
  const copies = renders(mode)
    ? otherProfiles(workspace, built)
    : last.copies
        .filter(({ entry }) => !removes(mode, entry))
        .map((copy) => ({ ...copy, claims: last.claims(copy.entry).map(held) }));
  const fresh = [...built, ...lost].map(({ entry, outputs }) => ({
    entry,
    claims: claimsOf(workspace, entry, { outputs }),
  }));
  const wanted = [...fresh.slice(0, built.length), ...copies]
    .flatMap(({ claims }) => claims)
    .map((claim) => withTodaysBridge(scope, claim));
  const locked = last.copies.flatMap(({ entry }) => last.claims(entry));

  const sources = localSources(workspace, declared);
  const entries = byLabel(last.lock);
  const writtenIn = ({ entry, homes }: KeptCopy): LockEntry | undefined =>
    last.copies.find((copy) => copy.homes === homes && label(copy.entry) === label(entry))?.entry;
  const links = [
    ...last.copies.flatMap((copy) => foreignLinksOfWritten(workspace, copy, sources)),
    ...fresh.flatMap((copy) =>
      foreignLinks(workspace, copy, { written: entries.get(label(copy.entry)), sources }),
    ),
    ...(renders(mode) ? copies : []).flatMap((copy) =>
      foreignLinks(workspace, copy, { written: writtenIn(copy), sources }),
    ),
  ];
  const own = (await reclaimed(workspace, [...built, ...lost], new Set(locked.map(keyOf)))).filter(
    ({ real }) => !isBehind(links, real),
  );
  const written = [...locked, ...own, ...wanted.flatMap((claim) => shippedBridge(workspace, claim))];
  const unlocked = fresh.map(({ entry }) => entry).filter((entry) => !entries.has(label(entry)));
  return {
    wanted,
    last: [...written, ...danglingClaims(workspace, { wanted, last: written, unlocked })],
    shared: new Map([...createdFiles(disk, own), ...last.shared()]),
    copies,
    links,
  };
}

/** A shared file that holds nothing but reclaimed entries was made by palm. */
function createdFiles(disk: DiskView, claims: readonly Claim[]): [string, SharedRecord][] {
  return [...groupBy(claims.flatMap(slotOf), ({ real }) => real)]
    .filter(([real, take]) => disk.shared(real, take[0].container.format).edit({ put: [], take }).isHollow)
    .map(([real]) => [real, { created: true }]);
}
