import { basename, dirname, join } from "node:path";
import { foldName, shellWord, unique, uniqueBy } from "@palm/core/internal";
import { exists, LINK_MODE, modeOf } from "@palm/disk/internal";
import { FIRST_WITH_DIGEST } from "@palm/lock/internal";
import { type Claim, directPath, locationsFor, rootOf } from "./claims";
import type { WrittenCopy } from "./copies";
import type { DiskView } from "./disk-view";
import { ancestry, pathInside } from "./paths";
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
  /** The link holds other entities too, and was not there when palm wrote this one. */
  isAbove: boolean;
}

/** The link nearest to a path, out of those on the way to it. Each folder above it is real. */
export function linkOnWay(disk: DiskView, path: string): string | undefined {
  return ancestry(path)
    .map((step) => join(disk.realAnywhere(dirname(step)), basename(step)))
    .find((step) => modeOf(step) === LINK_MODE);
}

/** The real folders that hold an entry's files, where a link above them leads there. */
export function linkedFolders(disk: DiskView, claims: readonly Claim[]): string[] {
  const linked = claims.filter(({ real, direct, container }) => real !== direct && !container);
  const folders = unique(linked.map((claim) => dirname(rootOf(claim))));
  return folders
    .flatMap((folder) => (linkOnWay(disk, folder) ? disk.show(disk.realAnywhere(folder)) : []))
    .sort();
}

/**
 * palm makes no links, so a file behind one is its own only where it is another harness's copy of the same entry,
 * or where palm wrote it through a link above the entity. `through` has the folders for which that holds, and
 * is undefined for outputs that are still to be written. A config is followed anywhere but into a source.
 */
export function foreignLinks(
  { scope, disk }: Pick<Workspace, "scope" | "disk">,
  { entry, homes, claims, through }: WrittenCopy & { claims: readonly Claim[]; through?: readonly string[] },
  sources: readonly LocalSource[],
): ForeignLink[] {
  const linked = claims.filter(({ real, direct }) => real !== direct);
  if (linked.length === 0) return [];
  const places = locationsFor(scope, entry).map(({ path }) => directPath(scope, disk, path, homes));
  const folders = [...(through ?? linkedFolders(disk, claims))].map((folder) => scope.expand(folder));
  const found = linked.flatMap((claim): ForeignLink[] => {
    const { owner, real, direct, container } = claim;
    const link = linkOnWay(disk, direct);
    if (!link) return [];
    const root = rootOf(claim);
    const inside = pathInside(root, direct) ?? "";
    const zone = join(disk.realAnywhere(root), inside) === real ? disk.realAnywhere(root) : real;
    const source = sourceBehind(sources, { real, direct });
    const isAbove = zone === join(disk.realAnywhere(dirname(root)), basename(root));
    const isOwnPlace = [...places, ...folders.map((folder) => join(folder, basename(root)))].some(
      (place) => foldName(join(place, inside)) === foldName(real),
    );
    // Where a new link leads to none of the entry's files, there is nothing to lose.
    const isForeign = source !== undefined || !(container || isOwnPlace || (isAbove && !exists(zone)));
    return isForeign ? [{ owner, link, zone, source, isAbove }] : [];
  });
  return uniqueBy(found, ({ link, zone }) => `${link}\n${zone}`);
}

/** The same for what palm has written. Before it recorded links, it followed every one above an entity. */
export function foreignLinksOfWritten(
  workspace: Workspace,
  { entry, homes }: WrittenCopy,
  sources: readonly LocalSource[],
): ForeignLink[] {
  const through = entry.renderer < FIRST_WITH_DIGEST ? undefined : (entry.through ?? []);
  return foreignLinks(workspace, { entry, homes, claims: workspace.last.claims(entry), through }, sources);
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
  const isEntered = (folder: string): boolean =>
    pathInside(folder, real) !== undefined && pathInside(folder, direct) === undefined;
  return sources.find(({ folder, entities }) => [folder, ...entities].some(isEntered))?.name;
}

export function describeLink(
  disk: DiskView,
  { link, zone, source }: Omit<ForeignLink, "owner" | "isAbove">,
): string {
  return `${disk.show(link)} is a link that palm did not make. It leads to ${disk.show(zone)}${source ? `, in the source ${source}` : ""}.`;
}

/** The command that takes links out, and so keeps what they lead to. */
export function unlinkCommand(links: readonly { link: string }[]): string {
  return `rm ${unique(links.map(({ link }) => shellWord(link))).join(" ")}`;
}
