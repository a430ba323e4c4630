import { allInOrder, asText, baseOf } from "@palm/core/internal";
import { nextPageQuery, serviceError } from "@palm/sources/internal";
import * as z from "zod";
import { mcpRegistry } from "../../registry/service";
import { serverBreach } from "../../resolve/policy";
import type { Harvest, SearchCandidate, SearchScope } from "./candidate";
import { type Inquiry, inquire } from "./services";

/** The largest that the registry allows. */
const PAGE_SIZE = 100;
const MAX_PAGES = 30;
const MAX_TERMS = 3;
const RUNNABLE = ["npm", "pypi", "oci", "nuget"];
const OFFICIAL = "io.modelcontextprotocol.registry/official";

/** Go writes an empty list as `null`. */
const page = z.object({
  servers: z.array(z.unknown()).nullable(),
  metadata: z.unknown().optional(),
});

const item = z.object({
  server: z.object({
    name: z.string().regex(/^[A-Za-z0-9][A-Za-z0-9.-]{0,199}\/[\w.-]{1,200}$/),
    title: z.string().max(200).optional().catch(undefined),
    description: z.string().nullish(),
    packages: z.array(z.object({ registryType: z.string().optional() })).nullish(),
    remotes: z.array(z.object({ url: z.string() })).nullish(),
  }),
  _meta: z
    .object({
      [OFFICIAL]: z.object({ status: z.string().optional(), isLatest: z.boolean().optional() }).optional(),
    })
    .nullish(),
});

/** The registry finds one substring of a name. So it is asked for each of the longest words, and palm ranks the rest. */
export function searchMcpRegistry(here: SearchScope, words: readonly string[]): Promise<Harvest> {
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
  const [packages, remotes] = [server.packages ?? [], server.remotes ?? []];
  const hasPackage = packages.some(({ registryType = "" }) => RUNNABLE.includes(registryType));
  return {
    kind: "mcp",
    name,
    title: baseOf(name),
    description: [title, server.description?.slice(0, 600)].filter(Boolean).join(": ") || undefined,
    source: "MCP registry",
    foundIn: "mcp-registry",
    deprecated: status === "deprecated" || undefined,
    problem:
      hasPackage || remotes.length > 0
        ? undefined
        : "It has no remote address, and no package that palm can run.",
    standing() {
      const breaches = remotes.map(({ url }) => serverBreach(here.workspace, url));
      return {
        request: { source: "mcp", names: [name] },
        installed: isInstalled(here, name),
        forbidden: !hasPackage && breaches.every(Boolean) ? breaches[0] : undefined,
      };
    },
  };
}

/** `palm.yaml` notes the release that a server came from, as `name@version`. */
function isInstalled({ all }: SearchScope, name: string): boolean {
  return all.some(({ manifest }) =>
    manifest?.sources.some(({ entries }) =>
      entries.some(({ definition }) => asText(definition?.registry)?.startsWith(`${name}@`)),
    ),
  );
}
