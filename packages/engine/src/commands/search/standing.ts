import { baseOf, isPlugin, label, once, PalmError, quietly, settled } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { parseAddress, withoutCredentials } from "@palm/sources/internal";
import { type Origin, originOf } from "../../resolve/origin";
import { isPinFor } from "../../resolve/pins";
import { sourceBreach, urlBreach } from "../../resolve/policy";
import type { OpenSource, Sources } from "../../resolve/sources";
import type { TypedSource } from "../../resolve/typed-source";
import { sourceNamed } from "../../workspace/layers";
import type { Workspace } from "../../workspace/workspace";
import type { SearchCandidate, SearchScope, Standing } from "./candidate";
import { type ListedOffer, listedOffers } from "./offers";
import { nameOf, type OpenedPlace, originKey } from "./places";

const selectorOf = ({ kind, reference }: ListedOffer): string => label({ kind, name: reference });

/** A source's offers, each of which can tell how it stands in this scope. */
export async function candidatesOf(
  here: SearchScope,
  catalogue: OpenedPlace,
  source: OpenSource,
  offline: Sources,
): Promise<SearchCandidate[]> {
  const { workspace } = here;
  const { declared, origin, foundIn } = catalogue;
  const isOwn = isInManifest(workspace, catalogue);
  const entries = once(() => lockedFrom(here, origin));
  const address = once(async () => (isOwn ? { source: declared.name } : withCachedRef(catalogue, offline)));
  const locked = once(async () =>
    isOwn ? lockedSelectors(workspace, catalogue, source, offline) : undefined,
  );

  const standing = async (offer: ListedOffer): Promise<Standing> => {
    const installed = entries().some((entry) => isInstallOf(entry, offer));
    const needsUpdate = (!installed && (await locked())?.has(selectorOf(offer)) === false) || undefined;
    const host = quietly(() => parseAddress(offer.hostedAt ?? ""));
    return {
      request: { ...(await address()), names: [selectorOf(offer)], needsUpdate },
      installed,
      forbidden:
        sourceBreach(workspace, declared) ??
        (host?.type === "git" ? urlBreach(workspace, host.url) : undefined),
      hostedAt: offer.hostedAt && withoutCredentials(offer.hostedAt).split("#")[0],
    };
  };
  const shown = isOwn ? declared.name : nameOf(catalogue);
  return (await listedOffers(workspace.scope, declared, source)).map((offer) => {
    const { kind, name, description, problem } = offer;
    return { kind, name, description, problem, source: shown, foundIn, standing: () => standing(offer) };
  });
}

/** Whether `palm.yaml` has this repository at this ref, so that its name there stands for it. */
function isInManifest({ scope, manifest }: Workspace, { declared, origin }: OpenedPlace): boolean {
  const own = sourceNamed(manifest, declared.name);
  return (
    origin.type === "git" &&
    own !== undefined &&
    own.ref === declared.ref &&
    originKey(originOf(scope, own)) === originKey(origin)
  );
}

/** A source may be in the cache at another ref than `install` would choose. */
async function withCachedRef({ typed, declared, pin }: OpenedPlace, offline: Sources): Promise<TypedSource> {
  if (!pin) return typed;
  const usual = await settled(offline.open(declared, undefined));
  return !(usual instanceof PalmError) && usual.pin?.ref === pin.ref
    ? typed
    : { ...typed, source: `${typed.source}#${pin.ref}` };
}

/** What the locked commit offers, since `install` stays there. Undefined when that is the commit which was searched. */
async function lockedSelectors(
  { scope, lock }: Workspace,
  { declared }: OpenedPlace,
  { pin }: OpenSource,
  offline: Sources,
): Promise<Set<string> | undefined> {
  const locked = lock.sources.get(declared.name);
  if (!pin || !isPinFor(locked, pin.url, declared.ref) || locked.commit === pin.commit) return undefined;
  const offers = await settled(
    offline.open(declared, locked).then((old) => listedOffers(scope, declared, old)),
  );
  return new Set(offers instanceof PalmError ? [] : offers.map(selectorOf));
}

/** What any layer has installed from a place, whatever it calls that. */
export function lockedFrom({ all }: SearchScope, origin: Origin): LockEntry[] {
  return all.flatMap(({ scope, manifest, lock }) => {
    const names = (manifest?.sources ?? [])
      .filter((source) => quietly(() => originKey(originOf(scope, source))) === originKey(origin))
      .map(({ name }) => name);
    return lock.entries.filter(({ source }) => names.includes(source));
  });
}

/** One file can hold several servers, and one folder be several plugins. Anything else is known by its path. */
function isInstallOf(entry: LockEntry, offer: ListedOffer): boolean {
  const hasName = baseOf(entry.from ?? entry.name) === offer.name;
  const hasPath = (entry.path || ".") === (offer.path || ".");
  return (
    entry.kind === offer.kind && (isPlugin(offer) ? hasName : hasPath && (offer.kind !== "mcp" || hasName))
  );
}
