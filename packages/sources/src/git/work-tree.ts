import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { GitFailure, type GitOptions, gitText } from "./run";

/** The URLs that a clone fetches from. */
export function remotesOf(clone: string): string[] {
  const file = join(clone, ".git", "config");
  const config = existsSync(file) ? readFileSync(file, "utf8") : "";
  return [...config.matchAll(/^[ \t]*url = (\S.*)$/gm)].map(([, url = ""]) => url.trim());
}

const MAX_VERSIONS = 10;

/** A file's latest committed versions, on any branch. Outside a repository it has none. */
export async function committedVersions(
  folder: string,
  path: string,
  options: GitOptions,
): Promise<string[]> {
  const ask = (...args: string[]): Promise<string> =>
    gitText(args, { cwd: folder, isWorkTree: true }, options);
  try {
    const log = ["log", "--all", "--full-history", "--diff-filter=AM", `-${MAX_VERSIONS}`, "--format=%H"];
    const commits = (await ask(...log, "--no-show-signature", "--", path)).split("\n").filter(Boolean);
    return await Promise.all(commits.map((commit) => ask("cat-file", "blob", `${commit}:./${path}`)));
  } catch (error) {
    if (error instanceof GitFailure) return [];
    throw error;
  }
}
