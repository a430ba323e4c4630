import { quietly } from "@palm/core/internal";
import { shortKey } from "@palm/core/internal/hash";
import type { Pin } from "@palm/lock";
import { cachedRecords, openCache } from "@palm/sources/internal";
import * as z from "zod";
import type { Scope } from "../scope/scope";

// The cache's folders are named by hashes, so these records are how `search` knows which sources it holds.

const PREFIX = "source-";

const remembered = z.object({
  root: z.string(),
  pin: z.object({ url: z.string(), ref: z.string(), tag: z.string().optional(), commit: z.string() }),
});

/** A git source, at the commit where palm last read its offers. */
export type RememberedSource = z.infer<typeof remembered>;

/** No command depends on the record, so a cache that cannot be written to is no failure. */
export function rememberSource({ cacheFolder }: Scope, root: string, pin: Pin): void {
  quietly(() => openCache(cacheFolder, pin.url).saveRecord(PREFIX + shortKey(root), { root, pin }));
}

export function rememberedSources({ cacheFolder }: Scope): RememberedSource[] {
  return cachedRecords(cacheFolder, PREFIX).flatMap((record) => remembered.safeParse(record).data ?? []);
}
