import { basename, dirname, join } from "node:path";
import { foldName, unique, uniqueBy } from "@palm/core/internal";
import { LINK_MODE, modeOf } from "@palm/disk/internal";
import { isFromRendererOne, type LockEntry } from "@palm/lock";
import { remotesOf } from "@palm/sources/internal";
import { pasted } from "../hints";
import type { DiskView } from "../scope/disk-view";
import { ancestry, isInside, pathInside, repositoryOf } from "../scope/paths";
import type { Scope } from "../scope/scope";
import { locate } from "../scope/scope";
import { allLocationsFor } from "../scope/site";
import { type Claim, directPath, rootOf } from "./claims";
import type { WrittenCopy } from "./copies";
import { sourceNamed } from "./layers";
import type { Workspace } from "./workspace";

/** An output that a link has put among the user's own files. */
export interface ForeignLink {
  /** The entry, as `kind:name`. */
  owner: string;
  link: string;
  /** The real file or folder that must not be changed. */
  zone: string;
  /** The source that it lies in. */
  source?: string;
  /** The link holds other entities too. */
  isAbove: boolean;
}

/** The link nearest to a path, out of those on the way to it. Each folder above it is real. */
export function linkOnWay(disk: DiskView, path: string): string | undefined {
  return ancestry(path)
    .map(disk.unfollowed)
    .find((step) => modeOf(step) === LINK_MODE);
}

/** The real file or folder of the entity that a claim's file is in. A link inside the entity's folder gives the file alone. */
function zoneOf(disk: DiskView, claim: Claim): string {
  const root = disk.realAnywhere(rootOf(claim));
  return join(root, pathInside(rootOf(claim), claim.direct) ?? "") === claim.real ? root : claim.real;
}

/** The real folders that links lead these files into. */
export function linkedFolders(disk: DiskView, claims: readonly Claim[]): string[] {
  const linked = claims.filter(({ real, direct, container }) => real !== direct && !container);
  const roots = unique(linked.map(rootOf)).filter((root) => linkOnWay(disk, root));
  return unique(roots.map((root) => disk.show(dirname(disk.realAnywhere(root))))).sort();
}

/**
 * palm makes no links, so a file behind one is its own only where it is another target's copy of the same entry, or where
 * palm wrote it through that link. `written` is the entry as palm last wrote it. A config is followed anywhere but into a source.
 */
export function foreignLinks(
  workspace: Workspace,
  { entry, homes, claims }: WrittenCopy & { claims: readonly Claim[] },
  { written, sources }: { written: LockEntry | undefined; sources: readonly LocalSource[] },
): ForeignLink[] {
  const { scope, disk } = workspace;
  // With `-g`, a harness's home may itself be a link.
  const spelt = ({ direct, locked }: Claim): string =>
    scope.name === "global" ? locate(scope, locked.path, homes) : direct;
  const linked = claims.filter((claim) => claim.real !== spelt(claim));
  if (linked.length === 0) return [];
  // Renderer 1 recorded no links, and followed every one above an entity.
  const isUnrecorded = written !== undefined && isFromRendererOne(written);
  const targets = written && !isUnrecorded ? [...entry.targets, ...written.targets] : undefined;
  const places = allLocationsFor(scope, entry, targets).map(({ path }) =>
    directPath(scope, disk, path, homes),
  );
  const folders = (written?.through ?? []).map((folder) => scope.expand(folder));
  const found = uniqueBy(linked, (claim) => `${rootOf(claim)}\n${zoneOf(disk, claim)}`).flatMap(
    (claim): ForeignLink[] => {
      const { owner, real, direct, container } = claim;
      const link = linkOnWay(disk, spelt(claim));
      if (!link) return [];
      const [root, zone] = [rootOf(claim), zoneOf(disk, claim)];
      const source = sourceBehind(sources, { real, direct }) ?? clonedSource(workspace, entry, real);
      const isAbove = zone === disk.unfollowed(root);
      const isOwnPlace = [...places, ...folders.map((folder) => join(folder, basename(root)))].some(
        (place) => foldName(join(place, pathInside(root, direct) ?? "")) === foldName(real),
      );
      const isEmpty = (): boolean => disk.state(zone).type !== "file" && disk.filesBelow(zone).length === 0;
      const isFollowed =
        container || real === direct || isOwnPlace || (isAbove && (isUnrecorded || isEmpty()));
      return source !== undefined || !isFollowed ? [{ owner, link, zone, source, isAbove }] : [];
    },
  );
  return uniqueBy(found, ({ link, zone }) => `${link}\n${zone}`);
}

/** The foreign links among the outputs that palm has written. */
export function foreignLinksOfWritten(
  workspace: Workspace,
  { entry, homes }: WrittenCopy,
  sources: readonly LocalSource[],
): ForeignLink[] {
  const claims = workspace.last.claims(entry);
  return foreignLinks(workspace, { entry, homes, claims }, { written: entry, sources });
}

/** An entry's git source, if the file is that entry's original in a clone of it. */
function clonedSource({ manifest, lock }: Workspace, entry: LockEntry, real: string): string | undefined {
  const [url, clone] = [lock.sources.get(entry.source)?.url, repositoryOf(dirname(real))];
  if (url === undefined || clone === undefined) return undefined;
  const root = sourceNamed(manifest, entry.source)?.root ?? "";
  const isOriginal = isInside(join(clone, root, entry.path), real);
  // A clone often uses SSH, or a fork, where the source is named by its HTTPS URL.
  const nameOf = (address: string): string => foldName(basename(address, ".git"));
  return isOriginal && remotesOf(clone).some((remote) => nameOf(remote) === nameOf(url))
    ? entry.source
    : undefined;
}

/** A source that is on this machine. */
export interface LocalSource {
  name: string;
  folder: string;
  /** Where its installed entities are. */
  entities: string[];
}

/** The source that a link leads into. One that holds the link too, as the project's root may, counts by its entities. */
export function sourceBehind(
  sources: readonly LocalSource[],
  { real, direct }: { real: string; direct: string },
): string | undefined {
  const isEntered = (folder: string): boolean => isInside(folder, real) && !isInside(folder, direct);
  return sources.find(({ folder, entities }) => [folder, ...entities].some(isEntered))?.name;
}

export function describeLink(
  disk: DiskView,
  { link, zone, source }: Omit<ForeignLink, "owner" | "isAbove">,
): string {
  return `${disk.show(link)} is a link that palm did not make. It leads to ${disk.show(zone)}${source ? `, in the source ${source}` : ""}.`;
}

/** The command that takes links out, and so keeps what they lead to. */
export function unlinkCommand(scope: Scope, links: readonly { link: string }[]): string {
  const paths = unique(links.map(({ link }) => link));
  // PowerShell's `rm` takes one path.
  return pasted(
    scope,
    ...(scope.context.platform === "win32" ? paths.map((path) => ["rm", path]) : [["rm", ...paths]]),
  );
}

/** What to do about a link. One above the entity holds the user's other things too, so removing it is a last resort. */
export function linkRemedy(
  { scope, disk }: { scope: Scope; disk: DiskView },
  link: ForeignLink,
  install: string,
): { fix: string; hint?: string } {
  const hint = pasted(scope, unlinkCommand(scope, [link]), install);
  const fix = `If you only moved palm's files to ${disk.show(link.zone)}, delete them. Otherwise remove the link. Then run ${install}.`;
  return link.isAbove && !link.source ? { fix } : { fix: hint, hint };
}

/** Whether a real path lies behind one of these links. */
export function isBehind(links: readonly ForeignLink[], real: string): boolean {
  return links.some(({ zone }) => isInside(zone, real));
}
