import { groupBy, info, type Note, PalmError, settled, warning } from "@palm/core/internal";
import type { Pin } from "@palm/lock";
import { openCache, withoutCredentials } from "@palm/sources/internal";
import type { Context } from "../../context";
import { hintOf, spell } from "../../hints";
import { originOf } from "../../resolve/origin";
import { createSources, type Sources } from "../../resolve/sources";
import { declareSource } from "../../resolve/typed-source";
import type { Scope } from "../../scope/scope";
import { DEADLINE_MS, type SearchResults, type SearchScope } from "./candidate";
import { cachedSourcesOf, catalogsOf, nameOf, type OpenedPlace, originKey, type SearchPlace } from "./places";
import { candidatesOf } from "./standing";

/** A built-in catalogue is asked for its newest commit this often. One of `catalogs:` is asked every time. */
const PUBLIC_MAX_AGE_MS = 60 * 60 * 1000;

/** The same sources, reached in three ways. */
interface Routes {
  /** Gives up at the search's deadline. For asking what the newest commit is. */
  hurried: Sources;
  /** For the download, which may be large, once the host has answered. */
  patient: Sources;
  offline: Sources;
}

type Reader = () => Promise<SearchResults>;

/**
 * Asks each catalogue for its newest commit, and gives what reads them. Reading a new commit keeps the processor busy,
 * so the caller starts that once nothing waits against a deadline.
 */
export async function openCatalogs(here: SearchScope): Promise<Reader[]> {
  const { scope, manifest } = here.workspace;
  const routes = routesOf(scope);
  const declare = async (place: SearchPlace): Promise<OpenedPlace> => {
    const sources = place.pin ? routes.offline : routes.hurried;
    const { declared } = await declareSource(scope, manifest, place.typed, sources);
    return { ...place, declared, origin: originOf(scope, declared) };
  };
  const places = [...catalogsOf(here.all), ...cachedSourcesOf(here.all, scope)];
  const results = await Promise.all(places.map((place) => inTime(scope, place, declare(place))));
  const unknown = places.flatMap((place, at) => {
    const result = results[at];
    return result instanceof PalmError ? async () => unsearched(scope, place, result) : [];
  });
  const catalogues = results.flatMap((result) => (result instanceof PalmError ? [] : result));
  const opened = [...groupBy(catalogues, ({ origin }) => originKey(origin)).values()].map((same) =>
    openCatalog(
      here,
      routes,
      same[0],
      same.flatMap(({ pin }) => pin ?? []),
    ),
  );
  return [...unknown, ...(await Promise.all(opened))];
}

function routesOf(scope: Scope): Routes {
  const { context } = scope;
  const sourcesWith = (changes: Partial<Context>): Sources =>
    createSources({ ...scope, context: { ...context, ...changes } });
  // Node 20 may collect an `AbortSignal.timeout` that only `any` holds, and it then never fires.
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(), DEADLINE_MS).unref();
  const signal = AbortSignal.any([deadline.signal, ...(context.signal ? [context.signal] : [])]);
  return {
    hurried: sourcesWith({ signal }),
    patient: createSources(scope),
    offline: sourcesWith({ offline: true }),
  };
}

/** `settled`, where the deadline is a failure of the catalogue and no interruption. */
async function inTime<T>(scope: Scope, { typed }: SearchPlace, work: Promise<T>): Promise<T | PalmError> {
  const result = await settled(settled(work, ["E_CANCELLED"]));
  if (!(result instanceof PalmError) || result.code !== "E_CANCELLED") return result;
  if (scope.context.signal?.aborted) throw result;
  const hint = spell(scope, { run: "install", ...typed });
  return new PalmError("E_NETWORK", "It did not answer in time. To wait for it, or to log in:", { hint });
}

/** `cachedPins` are the commits of it that palm has read before. They stand in when the newest cannot be had. */
async function openCatalog(
  here: SearchScope,
  routes: Routes,
  catalogue: OpenedPlace,
  cachedPins: readonly Pin[],
): Promise<Reader> {
  const { scope } = here.workspace;
  const { declared, origin, foundIn, pin } = catalogue;
  const read = async (sources: Sources, at: Pin | undefined): Promise<SearchResults> => {
    const candidates = await candidatesOf(here, catalogue, await sources.open(declared, at), routes.offline);
    return { candidates, notes: [], wasSearched: true };
  };
  const orCached = async (failure: PalmError): Promise<SearchResults> => {
    for (const at of cachedPins) {
      const harvest = await settled(read(routes.offline, at));
      if (harvest instanceof PalmError) continue;
      const isExpected = scope.context.offline || pin !== undefined;
      return isExpected
        ? harvest
        : { ...harvest, notes: [failureNote(scope, catalogue, "was searched as the cache has it", failure)] };
    }
    return unsearched(scope, catalogue, failure);
  };

  const age = origin.type === "git" ? openCache(scope.cacheFolder, origin.url).refsAgeMs() : undefined;
  const isFresh = pin !== undefined || (foundIn === "public" && age !== undefined && age < PUBLIC_MAX_AGE_MS);
  const newest = await inTime(
    scope,
    catalogue,
    (isFresh ? routes.offline : routes.hurried).open(declared, pin),
  );
  return async () => {
    const harvest =
      newest instanceof PalmError
        ? newest
        : await settled(read(pin ? routes.offline : routes.patient, newest.pin));
    return harvest instanceof PalmError ? orCached(harvest) : harvest;
  };
}

function failureNote(scope: Scope, place: SearchPlace, outcome: string, error: PalmError): Note {
  const [cause = ""] = withoutCredentials(error.message).split("\n");
  const hint = cause.endsWith(":") ? hintOf(scope, error) : undefined;
  return warning("not-searched", `The catalogue ${nameOf(place)} ${outcome}. ${cause}`, { hint });
}

/** A locked source that the cache lacks is just not among those in the cache, and gets no note. */
function unsearched(scope: Scope, place: SearchPlace, error: PalmError): SearchResults {
  const uncached = `The catalogue ${nameOf(place)} was not searched, since the cache lacks it.`;
  const note =
    scope.context.offline && error.code === "E_NETWORK"
      ? (place.foundIn === "public" ? info : warning)("not-searched", uncached)
      : failureNote(scope, place, "was not searched", error);
  return { candidates: [], notes: place.pin ? [] : [note], wasSearched: false };
}
