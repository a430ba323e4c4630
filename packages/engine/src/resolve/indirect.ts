import { baseOf, isPlugin, joinPath, PalmError } from "@palm/core/internal";
import { findOffers, type Offer } from "@palm/discover/internal";
import { findSecrets } from "@palm/guard/internal";
import type { Source } from "@palm/manifest";
import { type GitAddress, hostAndPath, isSameRepository, parseAddress } from "@palm/sources/internal";
import type { IndirectSource } from "../workspace/dependencies";
import { baselineOwning, sourceNamed } from "../workspace/layers";
import type { Mode } from "../workspace/mode";
import type { Workspace } from "../workspace/workspace";
import { isPinFor, MissingRef } from "./pins";
import { assertAllowed } from "./policy";
import type { OpenSource, Sources } from "./sources";

/** What following marketplaces and dependencies takes. `named` has the indirect sources so far. */
export interface Resolver {
  workspace: Workspace;
  sources: Sources;
  mode?: Mode;
  named: Map<string, IndirectSource>;
}

/** Whether a run moves a source, and so renders its entries again. */
export function isRefreshed(mode: Mode | undefined, source: IndirectSource): boolean {
  return source.isRefreshed ?? (mode?.name === "update" && mode.sources.has(source.name));
}

/** Opens a source at the commit that this run has for it. Only a run with a mode is held to the policy, since `check` reports a breach itself. */
export function openWanted(
  { workspace, sources, mode }: Omit<Resolver, "named">,
  source: IndirectSource,
): Promise<OpenSource> {
  const { layers, lock, manifest } = workspace;
  if (mode) assertAllowed(workspace, source);
  const locked = isRefreshed(mode, source) ? undefined : lock.sources.get(source.name);
  return sources.open(
    source,
    source.pin ?? baselineOwning(layers, source.name)?.locked.pin ?? locked,
    manifest?.targets,
  );
}

/** A repository that a stranger's file names. A path on this machine is none. */
export function gitAddress(text: string, root?: string): (GitAddress & { root?: string }) | undefined {
  const address = parseAddress(text);
  if (address?.type !== "git") return undefined;
  const folder = joinPath(address.root ?? "", root ?? "") || undefined;
  const place = hostAndPath(address.url) ?? address.name;
  const name = place.startsWith("/") ? baseOf(place) : place.replace(/^github\.com\//, "");
  return {
    ...address,
    name: address.isShorthand ? joinPath(address.name, root ?? "") : joinPath(name, folder ?? ""),
    root: folder,
  };
}

/** Gives a repository a name that no other source of the run has, and the commit that its ref leads to. */
export async function pinned(
  resolver: Resolver,
  wanted: Required<Pick<Source, "name" | "url" | "ref">> &
    Pick<IndirectSource, "root" | "listing" | "isRefreshed">,
  { suffix, chain }: { suffix: string; chain: string },
): Promise<IndirectSource> {
  const { workspace, sources, named } = resolver;
  const { url, ref, root = "" } = wanted;
  const isTaken = sourceNamed(workspace.manifest, wanted.name) !== undefined || named.has(wanted.name);
  const name = isTaken ? `${wanted.name}+${suffix}` : wanted.name;
  const source = { ...wanted, name, entries: [] };
  assertAllowed(workspace, source);
  const locked = workspace.lock.sources.get(name);
  named.set(name, source);
  if (!wanted.isRefreshed && isPinFor(locked, url, ref)) return { ...source, pin: locked };
  const pin = await sources.newest({ name, url, root, ref }).catch((error: unknown) => {
    // No command of the user's can set this ref.
    throw error instanceof MissingRef
      ? new PalmError(error.code, `${chain} asks for ${url} at ${ref}, which that repository does not have.`)
      : error;
  });
  return { ...source, pin };
}

/** The source of a plugin that its marketplace points to, at the marketplace's pin unless `ref` is given. */
export async function hostOf(
  resolver: Resolver,
  offer: Offer,
  from: IndirectSource,
  ref?: string,
): Promise<IndirectSource | undefined> {
  const { source = "", root, listing } = offer.hostedAt ?? {};
  const address = listing && gitAddress(source, root);
  if (!address) return undefined;
  const chain = `The entry ${offer.name} in ${from.name}`;
  if (findSecrets(listing.text).length > 0)
    throw new PalmError("E_SECRET", `${chain} holds a secret, which the lock would copy.`);
  const { name, url } = address;
  const place = {
    name,
    url,
    root: address.root,
    ref: ref ?? address.ref ?? "HEAD",
    listing,
    isRefreshed: isRefreshed(resolver.mode, from),
  };
  return pinned(resolver, place, { suffix: offer.name, chain });
}

/** Whether a marketplace's entry leads to this source. */
export function isHostedIn({ hostedAt }: Offer, { url = "", root }: Source): boolean {
  const address = hostedAt && gitAddress(hostedAt.source, hostedAt.root);
  return address !== undefined && isSameRepository(address.url, url) && address.root === root;
}

/** The plugin that a host's listing puts at its root. */
export function hostedPlugin(offers: readonly Offer[], name: string): Offer | undefined {
  return (
    offers.find((offer) => isPlugin(offer) && offer.root === "" && offer.name === name) ??
    findOffers(offers, "plugin", name)[0]
  );
}
