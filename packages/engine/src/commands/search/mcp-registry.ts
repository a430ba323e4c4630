import { allInOrder, attempt, baseOf, PalmError, quietly } from "@palm/core/internal";
import { REGISTRY_NAME } from "@palm/manifest";
import { nextPageQuery, serviceError } from "@palm/sources/internal";
import * as z from "zod";
import { entrySchema, OFFICIAL } from "../../registry/entry";
import { fill } from "../../registry/fill";
import { nothingGiven } from "../../registry/given";
import { launchesOf, type RegistryLaunch } from "../../registry/launches";
import { releaseOf, serverNameFor } from "../../registry/name";
import { mcpRegistry } from "../../registry/service";
import { serverBreach } from "../../resolve/policy";
import type { SearchCandidate, SearchResults, SearchScope } from "./candidate";
import { type Inquiry, inquire } from "./services";

/** The largest that the registry allows. */
const PAGE_SIZE = 100;
const MAX_PAGES = 30;
const MAX_TERMS = 3;

/** Go writes an empty list as `null`. */
const page = z.object({
  servers: z.array(z.unknown()).nullable(),
  metadata: z.unknown().optional(),
});

/** What a hit shows. The rest is kept, to be read as `install` would. */
const item = z.object({
  server: z.looseObject({
    name: z.string().regex(REGISTRY_NAME),
    title: z.string().max(200).optional().catch(undefined),
    description: z.string().nullish(),
  }),
  _meta: z
    .object({
      [OFFICIAL]: z.object({ status: z.string().optional(), isLatest: z.boolean().optional() }).optional(),
    })
    .nullish(),
});

/** The registry finds one substring of a name. So it is asked for each of the longest words, and palm ranks the rest. */
export function searchMcpRegistry(here: SearchScope, words: readonly string[]): Promise<SearchResults> {
  const { context } = here.workspace.scope;
  const service = mcpRegistry(context);
  // Nearly every name has these.
  const telling = words.filter((word) => word.length > 2 && !/^(?:mcp|servers?)$/.test(word));
  const terms = (telling.length > 0 ? telling : words)
    .toSorted((a, b) => b.length - a.length)
    .slice(0, MAX_TERMS);

  async function readPages(search: string, { get, valid, add }: Inquiry): Promise<void> {
    let query = new URLSearchParams({ search, version: "latest", limit: `${PAGE_SIZE}` });
    for (let count = 0; count < MAX_PAGES; count++) {
      const { servers, metadata } = await get(`/v0.1/servers?${query}`, page);
      add(
        valid((servers ?? []).slice(0, 10 * PAGE_SIZE), item).flatMap((one) => candidateOf(here, one) ?? []),
      );
      const next = nextPageQuery(query, metadata);
      if (!next) return;
      query = next;
    }
    throw serviceError(service, "E_LIMIT", `has more than ${MAX_PAGES} pages for "${search}"`);
  }

  return inquire(context, service, async (inquiry) => {
    await allInOrder(terms.map((term) => readPages(term, inquiry)));
  });
}

function candidateOf(
  here: SearchScope,
  { server, _meta }: z.infer<typeof item>,
): SearchCandidate | undefined {
  const { status, isLatest } = _meta?.[OFFICIAL] ?? {};
  if (status === "deleted" || isLatest === false) return undefined;
  const { name, title } = server;
  const entry = entrySchema.safeParse({ server }).data;
  const launches = entry
    ? attempt(() => launchesOf(entry))
    : new PalmError("E_PARSE", "Its entry is malformed.");
  return {
    kind: "mcp",
    name,
    title: baseOf(name),
    description: [title, server.description?.slice(0, 600)].filter(Boolean).join(": ") || undefined,
    source: "MCP registry",
    foundIn: "mcp-registry",
    deprecated: status === "deprecated" || undefined,
    problem: launches instanceof PalmError ? launches.message : undefined,
    standing: () => ({
      request: { source: "mcp", names: [name] },
      installed: isInstalled(here, name),
      forbidden: launches instanceof PalmError ? undefined : breachOfAll(here, launches, name),
    }),
  };
}

/** `install` takes any form that the policy allows, and a policy limits only addresses. */
function breachOfAll(
  { workspace }: SearchScope,
  launches: readonly RegistryLaunch[],
  name: string,
): string | undefined {
  const addressOf = (launch: RegistryLaunch): string =>
    String(quietly(() => fill(launch, nothingGiven(), serverNameFor(name)).definition.url));
  const breaches = launches.map((launch) =>
    launch.start ? undefined : serverBreach(workspace, addressOf(launch)),
  );
  return breaches.every(Boolean) ? breaches[0] : undefined;
}

function isInstalled({ all }: SearchScope, name: string): boolean {
  return all.some(({ manifest }) =>
    manifest?.sources.some(({ entries }) => entries.some((entry) => releaseOf(entry)?.name === name)),
  );
}
