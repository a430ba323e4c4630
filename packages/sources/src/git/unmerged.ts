import { once, PalmError, type Side, unique } from "@palm/core/internal";
import { GitFailure, type GitOptions, gitText } from "./run";

/** A merge, rebase, cherry-pick or stash that has stopped at conflicts. Paths start from the folder that was asked about. */
export interface StoppedMerge {
  unmerged: string[];
  /** The version that both sides started from, and each side's. One that had no such file is empty. */
  versions(path: string): Promise<Record<"base" | Side, string> | undefined>;
  /** The text that git made of them. Before version 2.34 git keeps no record of it. */
  result(path: string): Promise<string | undefined>;
}

/** Where git cannot tell, as outside a repository, nothing is unmerged and no file has versions. */
export async function stoppedMerge(folder: string, options: GitOptions): Promise<StoppedMerge> {
  const ask = (...args: string[]): Promise<string | undefined> =>
    gitText(args, { cwd: folder, isWorkTree: true }, options).catch((error: unknown) => {
      if (error instanceof GitFailure || (error instanceof PalmError && error.code !== "E_CANCELLED"))
        return undefined;
      throw error;
    });
  const commit = async (...args: string[]): Promise<string | undefined> =>
    (await ask(...args))?.trim() || undefined;
  const listing = (await ask("ls-files", "--unmerged", "-z")) ?? "";
  const unmerged = unique([...listing.matchAll(/\t([^\0]+)/g)].map(([, path = ""]) => path));

  /** The commits of the base, of our side and of theirs. A stash leaves no ref to its own. */
  async function findCommits(): Promise<string[] | undefined> {
    const base = await commit("merge-base", "HEAD", "MERGE_HEAD");
    if (base) return [base, "HEAD", "MERGE_HEAD"];
    const picked =
      (await commit("rev-parse", "-q", "--verify", "CHERRY_PICK_HEAD")) ??
      (await commit("rev-parse", "-q", "--verify", "REBASE_HEAD"));
    return picked === undefined ? undefined : [`${picked}^`, "HEAD", picked];
  }
  const commits = once(findCommits);
  const read = (where: string, path: string): Promise<string | undefined> =>
    ask("cat-file", "blob", `${where}:./${path}`);
  return {
    unmerged,
    result: (path) => read("AUTO_MERGE", path),
    async versions(path) {
      const places = unmerged.includes(path)
        ? [":1", ":2", ":3"]
        : unmerged.length > 0
          ? await commits()
          : undefined;
      if (!places) return undefined;
      const [base = "", ours = "", theirs = ""] = await Promise.all(places.map((where) => read(where, path)));
      return { base, ours, theirs };
    },
  };
}
