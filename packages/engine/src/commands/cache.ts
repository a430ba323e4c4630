import { clearCache } from "@palm/sources/internal";
import type { Context } from "../context";
import { openScope } from "../scope/scope";

/** Empties the cache of git sources. Nothing installed depends on it. */
export async function cleanCache(
  context: Context,
  { dryRun = false } = {},
): Promise<{ path: string; bytes: number }> {
  const { cacheFolder } = openScope(context, { anywhere: true });
  return { path: cacheFolder, bytes: clearCache(cacheFolder, { dryRun }) };
}
