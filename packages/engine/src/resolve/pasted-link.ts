import {
  baseOf,
  foldersAbove,
  isPlugin,
  isSafePath,
  isWithin,
  joinPath,
  PalmError,
  parentOf,
  settled,
} from "@palm/core/internal";
import type { Offer } from "@palm/discover/internal";
import { type GitAddress, type Refs, resolveRef, shorthand, splitPlace } from "@palm/sources/internal";
import { installUsage } from "../hints";
import type { Sources } from "./sources";

/** An address with its ref and root settled. */
export interface FollowedLink extends GitAddress {
  /** For a link to less than a source, such as one agent: that file or folder. */
  linked?: string;
}

/** Whether a link with this `linked` shows an offer. */
export function isLinked(offer: Offer, linked: string | undefined): boolean {
  return linked === undefined || (!isPlugin(offer) && isWithin(offer.path, linked));
}

/** Asks the repository what a pasted link means. Any other address needs no question. */
export async function followLink(address: GitAddress, sources: Sources): Promise<FollowedLink> {
  const { place, otherwise, mayBeAnchor } = address;
  // Opened now, so that every later use of this URL has the login.
  const repository = await sources.repository(address);
  if (!place && !otherwise && !mayBeAnchor) return address;
  const refs = await settled(repository.refs());
  if (refs instanceof PalmError) {
    const isHostDown = refs.code === "E_NETWORK" && place !== undefined;
    if (!isHostDown && (await isRepository(otherwise, sources)) && otherwise) return otherwise;
    throw refs;
  }
  const { ref = ownRef(address, refs), path } = place ? splitPlace(refs, place) : { path: "" };
  const wanted = { ...address, ref: ownRef(address, refs) ?? ref };
  const resolved = wanted.ref === undefined ? undefined : resolveRef(refs, wanted.ref, { root: path });
  if (!resolved && place && otherwise && (await isRepository(otherwise, sources))) return otherwise;
  if (path === "") return wanted;
  if (!isSafePath(path)) throw installUsage(`${path} leads out of its repository.`);

  const tree =
    resolved && (await settled(repository.fetch(resolved.commit).then(repository.tree), ["E_NOT_FOUND"]));
  if (!tree || tree instanceof PalmError) return atRoot(wanted, path.replace(/(^|\/)SKILL\.md$/, ""));
  const isFile = tree.files.has(path);
  const skill = [path, ...foldersAbove(path)].find((folder) => tree.files.has(joinPath(folder, "SKILL.md")));
  if (skill === path || (isFile && (skill || path === "SKILL.md"))) return atRoot(wanted, skill ?? "");
  if (!isFile && (await offersOf(atRoot(wanted, path), sources)).length > 0) return atRoot(wanted, path);
  // An agent or a rule is known by the folders above it, so its source is the whole repository.
  if ((await offersOf(wanted, sources)).some((offer) => isLinked(offer, path)))
    return { ...wanted, linked: path };
  const folder = isFile ? parentOf(path) : path;
  return atRoot(wanted, /^\.\w+-plugin$/.test(baseOf(folder)) ? parentOf(folder) : (skill ?? folder));
}

/** The ref after the `#`, unless that only points into the page. */
function ownRef({ ref, mayBeAnchor }: GitAddress, refs: Refs): string | undefined {
  return ref !== undefined && mayBeAnchor && !resolveRef(refs, ref) ? undefined : ref;
}

async function isRepository(address: GitAddress | undefined, sources: Sources): Promise<boolean> {
  const refs = address && (await settled((await sources.repository(address)).refs()));
  return refs !== undefined && !(refs instanceof PalmError) && refs.branches.size > 0;
}

function atRoot(address: GitAddress, root: string): GitAddress {
  return {
    ...address,
    ...(address.isShorthand ? shorthand(address.name, root) : { root: root || undefined }),
  };
}

async function offersOf({ name, url, ref, root }: GitAddress, sources: Sources): Promise<Offer[]> {
  const source = await sources.open({ name, url, ref, root, entries: [] }, undefined);
  return (await source.contents()).catalog.offers;
}
