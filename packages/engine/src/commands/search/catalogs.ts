import {
  baseOf,
  info,
  isPlugin,
  label,
  type Note,
  once,
  PalmError,
  quietly,
  settled,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import type { Source } from "@palm/manifest";
import { hostAndPath, openCache, parseAddress, withoutCredentials } from "@palm/sources/internal";
import type { Context } from "../../context";
import { spell } from "../../hints";
import { type Origin, originOf } from "../../resolve/origin";
import { sourceBreach, urlBreach } from "../../resolve/policy";
import { createSources, isPinFor, type OpenSource, type Sources } from "../../resolve/sources";
import { declareSource } from "../../resolve/typed-source";
import type { Scope } from "../../scope/scope";
import { sourceNamed } from "../../workspace/layers";
import type { Workspace } from "../../workspace/workspace";
import { type Candidate, type Harvest, PATIENCE_MS, type Standing } from "./candidate";
import { type ListedOffer, listedOffers } from "./offers";
import { cachedSourcesOf, catalogsOf, type SearchPlace } from "./places";

/** A built-in catalogue is asked for its newest commit this often. One of `catalogs:` is asked every time. */
const PUBLIC_MAX_AGE_MS = 60 * 60 * 1000;

/** Where a search runs. */
export interface SearchScope {
  /** The one that `install` would work on. */
  workspace: Workspace;
  /** The personal layer, if there is one, and the project. */
  all: readonly Workspace[];
}

interface Catalogue extends SearchPlace {
  declared: Source;
  origin: Origin;
}

function sourcesWith(scope: Scope, changes: Partial<Context>): Sources {
  return createSources({ ...scope, context: { ...scope.context, ...changes } });
}

/**
 * Asks each catalogue for its newest commit, and gives what reads them. Reading a new commit keeps the processor busy,
 * so the caller starts that once nothing waits against a deadline.
 */
export async function openCatalogs(here: SearchScope): Promise<(() => Promise<Harvest>)[]> {
  const { scope, manifest } = here.workspace;
  const deadline = AbortSignal.timeout(PATIENCE_MS);
  const signal = AbortSignal.any([deadline, ...(scope.context.signal ? [scope.context.signal] : [])]);
  const [hurried, patient, stored] = [{ signal }, {}, { offline: true }].map((changes) =>
    sourcesWith(scope, changes),
  ) as [Sources, Sources, Sources];
  const inTime = <T>(work: Promise<T>, place: SearchPlace): Promise<T | PalmError> =>
    settled(
      work.catch((error: unknown) => {
        const isLate =
          error instanceof PalmError && error.code === "E_CANCELLED" && !scope.context.signal?.aborted;
        if (!isLate) throw error;
        throw new PalmError("E_NETWORK", "It did not answer in time. To wait for it, or to log in:", {
          hint: spell(scope, { run: "install", ...place.typed }),
        });
      }),
    );

  const declare = async (place: SearchPlace): Promise<Catalogue> => {
    const { declared } = await declareSource(scope, manifest, place.typed, place.pin ? stored : hurried);
    return { ...place, declared, origin: originOf(scope, declared) };
  };
  const places = [...catalogsOf(here.all), ...cachedSourcesOf(here.all, scope)];
  const declared = await Promise.all(
    places.map(async (place) => ({ place, result: await inTime(declare(place), place) })),
  );

  async function open(catalogue: Catalogue): Promise<() => Promise<Harvest>> {
    const { declared, origin, foundIn, pin } = catalogue;
    const age = origin.type === "git" ? openCache(scope.cacheFolder, origin.url).refsAgeMs() : undefined;
    const isFresh = pin !== undefined || (foundIn === "public" && (age ?? Infinity) < PUBLIC_MAX_AGE_MS);
    const newest = await inTime((isFresh ? stored : hurried).open(declared, pin), catalogue);
    const read = async (sources: Sources, at = pin): Promise<Candidate[]> =>
      candidatesOf(here, catalogue, await sources.open(declared, at), stored);
    return async () => {
      const current =
        newest instanceof PalmError ? newest : await settled(read(pin ? stored : patient, newest.pin));
      if (!(current instanceof PalmError)) return { candidates: current, notes: [], wasSearched: true };
      const earlier = await settled(read(stored));
      return earlier instanceof PalmError
        ? unsearched(scope, catalogue, current)
        : {
            candidates: earlier,
            notes: [failureNote(catalogue, "was searched as the cache has it", current)],
            wasSearched: true,
          };
    };
  }

  return Promise.all(
    uniqueBy(declared, ({ place, result }) =>
      result instanceof PalmError ? place.typed.source : keyOf(result.origin),
    ).map(({ place, result }) =>
      result instanceof PalmError ? async () => unsearched(scope, place, result) : open(result),
    ),
  );
}

function keyOf(origin: Origin): string {
  return origin.type === "git"
    ? `${hostAndPath(origin.url) ?? origin.url} ${origin.root}`
    : JSON.stringify(origin);
}

const nameOf = ({ typed }: SearchPlace): string => withoutCredentials(typed.source);

function failureNote(place: SearchPlace, outcome: string, { message, hint }: PalmError): Note {
  const [cause] = withoutCredentials(message).split("\n");
  return warning("not-searched", `The catalogue ${nameOf(place)} ${outcome}. ${cause}`, { hint });
}

/** A source that the cache lacks is just not among those in the cache. */
function unsearched({ context }: Scope, place: SearchPlace, error: PalmError): Harvest {
  const isUncached = context.offline && error.code === "E_NETWORK";
  const note = isUncached
    ? (place.foundIn === "public" ? info : warning)(
        "not-searched",
        `The catalogue ${nameOf(place)} was not searched, since the cache lacks it.`,
      )
    : failureNote(place, "was not searched", error);
  return { candidates: [], notes: place.pin ? [] : [note], wasSearched: false };
}

async function candidatesOf(
  here: SearchScope,
  catalogue: Catalogue,
  source: OpenSource,
  stored: Sources,
): Promise<Candidate[]> {
  const { scope, manifest, lock } = here.workspace;
  const { declared, typed, origin, foundIn } = catalogue;
  const own = sourceNamed(manifest, declared.name);
  const isDeclared =
    own !== undefined && own.ref === declared.ref && keyOf(originOf(scope, own)) === keyOf(origin);
  const entries = once(() => lockedFrom(here, origin));

  // `install` keeps a source at its locked commit, which may not have the hit yet.
  const lockedLabels = once(async () => {
    const locked = lock.sources.get(declared.name);
    if (!isDeclared || !source.pin || !isPinFor(locked, source.pin.url, declared.ref)) return undefined;
    if (locked.commit === source.pin.commit) return undefined;
    const offers = await settled(
      stored.open(declared, locked).then((old) => listedOffers(scope, declared, old)),
    );
    return offers instanceof PalmError ? new Set<string>() : new Set(offers.map(selectorOf));
  });
  // A source in the cache may be there at another ref than `install` would choose.
  const address = once(async () => {
    if (isDeclared && origin.type === "git") return { source: declared.name };
    const { pin } = catalogue;
    const usual = pin && (await settled(stored.open(declared, undefined)));
    const isUsual = !pin || (!(usual instanceof PalmError) && usual?.pin?.ref === pin.ref);
    return isUsual ? typed : { ...typed, source: `${typed.source}#${pin.ref}` };
  });

  const standing = async (offer: ListedOffer): Promise<Standing> => {
    const installed = entries().some((entry) => isInstallOf(entry, offer));
    const needsUpdate = (!installed && (await lockedLabels())?.has(selectorOf(offer)) === false) || undefined;
    const host = quietly(() => parseAddress(offer.hostedAt ?? ""));
    return {
      request: { ...(await address()), names: [selectorOf(offer)], needsUpdate },
      installed,
      forbidden:
        sourceBreach(here.workspace, declared) ??
        (host?.type === "git" ? urlBreach(here.workspace, host.url) : undefined),
      hostedAt: offer.hostedAt && withoutCredentials(offer.hostedAt).split("#")[0],
    };
  };
  const shown = isDeclared ? declared.name : nameOf(catalogue);
  return (await listedOffers(scope, declared, source)).map((offer) => {
    const { kind, name, description, problem } = offer;
    return { kind, name, description, problem, source: shown, foundIn, standing: () => standing(offer) };
  });
}

const selectorOf = ({ kind, reference }: ListedOffer): string => label({ kind, name: reference });

/** What any layer has installed from a place, whatever it calls that. */
export function lockedFrom({ all }: SearchScope, origin: Origin): LockEntry[] {
  return all.flatMap(({ scope, manifest, lock }) => {
    const names = (manifest?.sources ?? [])
      .filter((source) => quietly(() => keyOf(originOf(scope, source))) === keyOf(origin))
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
