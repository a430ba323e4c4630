import { groupBy, PalmError, type Side } from "@palm/core/internal";
import { GitFailure, type GitOptions, gitText } from "./run";

/** A file that a merge, a rebase or a stash has left unresolved. */
export interface Unmerged {
  /** From the folder that was asked about. */
  path: string;
  /** The version that both sides started from, and each side's. One that had no such file is empty. */
  versions(): Promise<Record<"base" | Side, string>>;
}

/** The unresolved files below a folder. Where git cannot tell, as outside a repository, there are none. */
export async function unmergedIn(folder: string, options: GitOptions): Promise<Unmerged[]> {
  const ask = (...args: string[]): Promise<string> =>
    gitText(args, { cwd: folder, isWorkTree: true }, options);
  const listing = await ask("ls-files", "--unmerged", "-z").catch((error: unknown) => {
    if (error instanceof GitFailure || (error instanceof PalmError && error.code !== "E_CANCELLED"))
      return "";
    throw error;
  });
  const stages = groupBy(listing.matchAll(/ (\w+) ([123])\t([^\0]+)/g), ([, , , path = ""]) => path);
  return [...stages].map(([path, own]) => {
    const read = async (stage: string): Promise<string> => {
      const id = own.find((match) => match[2] === stage)?.[1];
      return id ? ask("cat-file", "blob", id) : "";
    };
    return {
      path,
      versions: async () => ({ base: await read("1"), ours: await read("2"), theirs: await read("3") }),
    };
  });
}
