import { join, resolve } from "node:path";
import { openRepository, type Repository } from "@palm/sources/internal";
import type { Context } from "../context";

export function palmHomeOf({ cwd, home, env }: Context): string {
  return resolve(cwd, env.PALM_HOME || join(home, ".palm"));
}

export function cacheFolderOf(context: Context): string {
  return join(palmHomeOf(context), "cache");
}

/** A git source, through the cache in palm's home. */
export function openGitSource(context: Context, { url, login }: { url: string; login?: string }): Repository {
  const { env, offline, signal, onProgress } = context;
  return openRepository(url, {
    cacheFolder: cacheFolderOf(context),
    env,
    login,
    offline,
    signal,
    timeoutMs: Number(env.PALM_GIT_TIMEOUT) * 1000 || undefined,
    onProgress: (message) => onProgress?.({ step: "fetch", message }),
  });
}
