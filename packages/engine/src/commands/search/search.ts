import { dirname } from "node:path";
import {
  helpFor,
  KINDS,
  type Kind,
  type Note,
  oneLine,
  PalmError,
  portableName,
  printable,
  REDACTED,
  uniqueBy,
} from "@palm/core/internal";
import { replaceTokens } from "@palm/guard/internal";
import { LOCK_FILE } from "@palm/lock";
import type { Context } from "../../context";
import { spell } from "../../hints";
import { realFolder } from "../../resolve/origin";
import { checkRequest } from "../../scope/request";
import { inScope, type Scope } from "../../scope/scope";
import { parseKind } from "../../selector";
import { openPersonal } from "../../workspace/personal";
import { hasPersonalLayer } from "../../workspace/personal-outputs";
import { openWorkspace } from "../../workspace/workspace";
import type { FoundIn, HitRequest, SearchCandidate, SearchResults, SearchScope } from "./candidate";
import { openCatalogs } from "./catalogs";
import { searchMcpRegistry } from "./mcp-registry";
import { searchSkillsIndex } from "./skills-index";

/** What to look for. */
export interface SearchRequest {
  query: string;
  kind?: string;
  /** How many hits to give. 20 unless given. */
  limit?: number;
}

/** Something that a search found. */
export interface Hit {
  kind: Kind;
  name: string;
  source: string;
  foundIn: FoundIn;
  /** One line, which is empty where the source has none. */
  description: string;
  installed: boolean;
  /** The command that installs it, unless it is forbidden or has a problem. */
  install?: string;
  /** That command as data. */
  request?: HitRequest;
  /** Why the policy refuses it. */
  forbidden?: string;
  /** Why palm cannot install it. */
  problem?: string;
  /** The repository that a catalogue points to. */
  hostedAt?: string;
  deprecated?: boolean;
  /** How often the skills index has seen it installed. */
  installs?: number;
}

/** The best hits, in order. */
export interface SearchResult {
  items: Hit[];
  /** How many there are without the limit. */
  total: number;
  /** Whether the commands are for the user's own set-up, as they also are in the home folder. */
  global: boolean;
  /** How many catalogues, sources and services gave an answer. */
  searched: number;
  /** What was not searched, and why. */
  notes: Note[];
}

/** Finds things to install. It writes nothing but the cache, and sends the query to the two services. */
export async function search(context: Context, request: SearchRequest): Promise<SearchResult> {
  const { query, kind: kindWord, limit = 20 } = checkRequest(request, "query");
  return inScope(
    context,
    { run: "search", names: [query], kind: kindWord, anywhere: true },
    async (scope) => {
      if (isHome(scope)) return search({ ...context, global: true }, request);
      const { rank, wordsOf } = await import("./rank");
      const [words, kind] = [wordsOf(query), kindWord === undefined ? undefined : parseKind(kindWord)];
      if (words.length === 0) throw new PalmError("E_USAGE", "Give a word to search for.", helpFor("search"));
      if (kindWord !== undefined && !kind) {
        const message = `There is no kind "${kindWord}". Use one of: ${KINDS.join(", ")}.`;
        throw new PalmError("E_USAGE", message, helpFor("search"));
      }
      const harvests = await gather(await searchScope(scope), { query, words, kind });
      const candidates = harvests
        .flatMap((harvest) => harvest.candidates)
        .filter((one) => (kind ?? one.kind) === one.kind);
      const ranked = rank(withoutRepeats(candidates), words);
      return {
        items: await Promise.all(ranked.slice(0, limit).map((candidate) => hitOf(scope, candidate))),
        total: ranked.length,
        global: scope.name === "global",
        searched: harvests.filter(({ wasSearched }) => wasSearched).length,
        notes: harvests.flatMap(({ notes }) => notes),
      };
    },
  );
}

/** No project can be there, so `install` would ask for `-g`. */
function isHome(scope: Scope): boolean {
  const isAt = (folder: string): boolean => realFolder(scope, folder, ".") === scope.root;
  const isCheckout = scope.probe.exists(LOCK_FILE);
  return (
    scope.name === "project" &&
    (isAt(dirname(scope.cacheFolder)) || (isAt(scope.context.home) && !isCheckout))
  );
}

async function searchScope(scope: Scope): Promise<SearchScope> {
  const project = openWorkspace(scope);
  if (!scope.context.local && !hasPersonalLayer(scope)) return { workspace: project, all: [project] };
  const personal = await openPersonal(project);
  return { workspace: scope.context.local ? personal : project, all: [personal, project] };
}

async function gather(
  here: SearchScope,
  { query, words, kind }: { query: string; words: readonly string[]; kind: Kind | undefined },
): Promise<SearchResults[]> {
  here.workspace.scope.context.onProgress?.({ step: "fetch", message: "Searching" });
  const [readers, ...services] = await Promise.all([
    openCatalogs(here),
    ...((kind ?? "skill") === "skill" ? [searchSkillsIndex(here, oneLine(query))] : []),
    ...((kind ?? "mcp") === "mcp" ? [searchMcpRegistry(here, words)] : []),
  ]);
  const harvests: SearchResults[] = [];
  // One at a time, so that memory holds one repository's files and the progress line names it.
  for (const read of readers) harvests.push(await read());
  return [...harvests, ...services];
}

/** A service can give one thing twice, or point to what was read through git, which says more of it. */
function withoutRepeats(candidates: readonly SearchCandidate[]): SearchCandidate[] {
  const isPointer = ({ foundIn }: SearchCandidate): boolean =>
    foundIn === "skills-index" || foundIn === "mcp-registry";
  const keyOf = ({ kind, source, name }: SearchCandidate): string =>
    `${kind} ${source.toLowerCase()} ${kind === "mcp" ? name : portableName(name)}`;
  const [read, pointers] = [candidates.filter((one) => !isPointer(one)), candidates.filter(isPointer)];
  const sources = new Set(pointers.map(({ source }) => source.toLowerCase()));
  const known = new Set(read.filter(({ source }) => sources.has(source.toLowerCase())).map(keyOf));
  return [...read, ...uniqueBy(pointers, keyOf).filter((one) => !known.has(keyOf(one)))];
}

async function hitOf(scope: Scope, { standing, title: _, ...candidate }: SearchCandidate): Promise<Hit> {
  const { request, ...state } = await standing();
  const { needsUpdate, ...typed } = request;
  const update = needsUpdate ? [{ run: "update", names: [request.source] }] : [];
  const isInstallable = !candidate.problem && !state.forbidden;
  const line = (text: string): string => printable(oneLine(replaceTokens(text, () => REDACTED)));
  return {
    ...candidate,
    ...state,
    description: line(candidate.description ?? ""),
    problem: candidate.problem && line(candidate.problem),
    hostedAt: state.hostedAt && line(state.hostedAt),
    ...(isInstallable && { install: spell(scope, ...update, { run: "install", ...typed }), request }),
  };
}
