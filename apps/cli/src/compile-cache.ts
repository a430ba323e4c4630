import { lstatSync, mkdirSync } from "node:fs";
import module from "node:module";

/**
 * Lets Node 22.8 and later keep the code that it compiles. Node's default folder will not do: TMPDIR may lie in the
 * project, and any user may have made that folder first and put code in it. Only Windows gives each user their own.
 */
export function enableCompileCache(): void {
  const enable = (module as { enableCompileCache?(folder?: string): unknown }).enableCompileCache;
  const user = process.getuid?.();
  if (!enable || user === undefined) return void enable?.();
  const folder = `/tmp/palm-compile-cache-${user}`;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stats = lstatSync(folder);
    if (stats.isDirectory() && stats.uid === user && (stats.mode & 0o077) === 0) enable(folder);
  } catch {
    // Without the cache, palm only starts more slowly.
  }
}
