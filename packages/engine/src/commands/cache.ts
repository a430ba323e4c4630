import { clearCache } from "@palm/sources/internal";
import type { Context } from "../context";
import { inScope } from "../scope/scope";

/** Empties the cache of git sources. Nothing installed depends on it. */
export async function cleanCache(
  context: Context,
  { dryRun = false } = {},
): Promise<{ path: string; bytes: number }> {
  return inScope(context, { anywhere: true }, ({ cacheFolder: path }) => ({
    path,
    bytes: clearCache(path, { dryRun }),
  }));
}
