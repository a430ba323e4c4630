import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { PalmError, Unavailable } from "@palm/core/internal";
import { GitFailure, type GitOptions, gitText } from "./run";

/** The URLs that a clone fetches from. */
export function remotesOf(clone: string): string[] {
  const file = join(clone, ".git", "config");
  const config = existsSync(file) ? readFileSync(file, "utf8") : "";
  return [...config.matchAll(/^[ \t]*url = (\S.*)$/gm)].map(([, url = ""]) => url.trim());
}

/** Whether git failed, as outside a repository, or is not installed. */
function hasNoAnswer(error: unknown): boolean {
  return error instanceof GitFailure || (error instanceof PalmError && error.code === "E_SOURCE");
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
    if (hasNoAnswer(error)) return [];
    throw error;
  }
}

/** Those of a project's paths that git ignores and does not track, each with the rule that says so. */
export async function ignoredByGit(
  root: string,
  paths: readonly string[],
  options: GitOptions,
): Promise<{ path: string; rule: string }[]> {
  // simple-git never closes an empty input, and git would wait for it.
  if (paths.length === 0) return [];
  const ask = (args: string[], input?: string): Promise<string[]> =>
    gitText(args, { cwd: root, input, isWorkTree: true }, options).then((output) => output.split("\0"));
  try {
    // With the index, check-ignore searches it once per path. So tracked files are taken out afterwards.
    const fields = await ask(
      ["check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin"],
      paths.map((path) => `./${path}\0`).join(""),
    );
    const ignored = paths.flatMap((path, index) => {
      const [file, line, pattern] = fields.slice(index * 4, index * 4 + 3);
      return pattern && !pattern.startsWith("!") ? [{ path, rule: `${file}:${line}` }] : [];
    });
    const tracked = new Set(ignored.length > 0 ? await ask(["ls-files", "-z"]) : []);
    return ignored.filter(({ path }) => !tracked.has(path));
  } catch (error) {
    // Outside a repository nothing is ignored.
    if (error instanceof GitFailure && /not a git repository/.test(error.message)) return [];
    if (error instanceof GitFailure)
      throw new Unavailable("git", {
        code: "E_IO",
        message: `Could not ask git what it ignores.\ngit: ${error.message}`,
      });
    throw error instanceof PalmError && error.code === "E_SOURCE" ? new Unavailable("git", error) : error;
  }
}

/** Those of some paths that git would show as untracked even with these lines in its exclude file, each with the rule that says so. */
export async function exposedDespite(
  root: string,
  lines: readonly string[],
  paths: readonly string[],
  options: GitOptions,
): Promise<{ path: string; rule?: string }[]> {
  const folder = mkdtempSync(join(tmpdir(), "palm-exclude-"));
  try {
    // This file ranks below every `.gitignore`, as the exclude file does.
    const file = join(folder, "exclude");
    writeFileSync(file, lines.join("\n"));
    const args = [
      "-c",
      `core.excludesFile=${file}`,
      "check-ignore",
      "--no-index",
      "--verbose",
      "--non-matching",
      "-z",
      "--stdin",
    ];
    const input = paths.map((path) => `./${path}\0`).join("");
    const fields = (await gitText(args, { cwd: root, input, isWorkTree: true }, options)).split("\0");
    return paths.flatMap((path, index) => {
      const [source, line, pattern] = fields.slice(index * 4, index * 4 + 3);
      return pattern && !pattern.startsWith("!")
        ? []
        : { path, rule: pattern ? `${source}:${line}` : undefined };
    });
  } catch (error) {
    if (hasNoAnswer(error)) return [];
    throw error;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The files below a folder that git tracks as executable. None where there is no git or no repository to ask. */
export async function executablesInIndex(folder: string, options: GitOptions): Promise<string[]> {
  try {
    const listing = await gitText(["ls-files", "--stage", "-z"], { cwd: folder, isWorkTree: true }, options);
    const executables = listing.split("\0").filter((line) => line.startsWith("100755 "));
    return executables.map((line) => line.slice(line.indexOf("\t") + 1));
  } catch (error) {
    if (hasNoAnswer(error)) return [];
    throw error;
  }
}

/** The commit that a clone has checked out. A folder that is no clone has none, even inside another repository. */
export async function headOf(clone: string, options: GitOptions): Promise<string | undefined> {
  if (!existsSync(join(clone, ".git"))) return undefined;
  try {
    return (
      await gitText(["rev-parse", "--verify", "HEAD"], { cwd: clone, isWorkTree: true }, options)
    ).trim();
  } catch (error) {
    if (hasNoAnswer(error)) return undefined;
    throw error;
  }
}

/** The files at or below some paths of a work tree that git tracks, and those that it shows as untracked. */
export async function visibleToGit(
  root: string,
  paths: readonly string[],
  options: GitOptions,
): Promise<{ tracked: string[]; untracked: string[] }> {
  const args = ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", "--"];
  const literal = paths.map((path) => `:(literal)${path}`);
  const listing = await gitText([...args, ...literal], { cwd: root, isWorkTree: true }, options).catch(
    (error: unknown) => {
      if (!(error instanceof GitFailure)) throw error;
      if (/not a git repository/.test(error.message)) return "";
      throw new PalmError("E_IO", `Could not ask git what it tracks.\ngit: ${error.message}`);
    },
  );
  const lines = listing.split("\0").filter(Boolean);
  const pathsOf = (isUntracked: boolean): string[] =>
    lines.filter((line) => line.startsWith("?") === isUntracked).map((line) => line.slice(2));
  return { tracked: pathsOf(false), untracked: pathsOf(true) };
}

/** A work tree's own git folder, and the one that it shares with the repository's other work trees. */
export function gitFolders(workTree: string): { own: string; common: string } {
  const pointer = (file: string): string =>
    statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "utf8").trim() : "";
  const own = resolve(workTree, pointer(join(workTree, ".git")).replace(/^gitdir: /, "") || ".git");
  return { own, common: resolve(own, pointer(join(own, "commondir"))) };
}
