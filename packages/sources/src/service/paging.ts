import { asObject, type Json } from "@palm/core/internal";

/** The query for the page after this one, from its `metadata`, as MCP registries page their lists. Undefined after the last. */
export function nextPageQuery(query: URLSearchParams, metadata: unknown): URLSearchParams | undefined {
  const { nextCursor: cursor } = asObject(metadata as Json);
  if (typeof cursor !== "string" || cursor === "") return undefined;
  return new URLSearchParams({ ...Object.fromEntries(query), cursor });
}
