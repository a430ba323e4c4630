import { once, PalmError, settled, type Tree } from "@palm/core/internal";
import { openCache } from "./cache";
import { readCommit } from "./git/objects";
import { needsHistory, openRemote, type RemoteOptions } from "./git/remote";
import { GitFailure, gitText } from "./git/run";
import { parseRefs, type Refs } from "./refs";

export interface RepositoryOptions extends RemoteOptions {
  cacheFolder: string;
}

export interface Repository {
  /** Its tags and branches as they are now; offline, as they were last seen. */
  refs(): Promise<Refs>;
  /** Makes sure that the cache has a commit, and gives its full id. */
  fetch(commit: string): Promise<string>;
  tree(commit: string): Promise<Tree>;
  /** When a commit was made. */
  date(commit: string): Promise<Date>;
}

export function openRepository(url: string, options: RepositoryOptions): Repository {
  const remote = openRemote(url, options);
  const cache = openCache(options.cacheFolder, url);

  async function listRefs(): Promise<Refs> {
    const saved = options.offline ? cache.savedRefs() : undefined;
    if (saved !== undefined) return parseRefs(saved);
    const listing = await remote.listRefs(cache.scratch());
    cache.saveRefs(listing);
    return parseRefs(listing);
  }

  async function fetch(commit: string): Promise<string> {
    if (!/^[0-9a-f]{7,64}$/.test(commit)) throw new PalmError("E_UNSAFE", `${commit} is not a commit id.`);
    if (cache.find(commit)) return commit;
    if (commit.length === 40 || commit.length === 64) {
      const fill = (folder: string): Promise<string> => remote.fetchCommit(folder, commit).then(() => commit);
      const added = await settled(cache.add(commit.length, fill));
      if (!(added instanceof PalmError)) return added;
      if (!needsHistory(added)) throw added;
    }
    return cache.add(commit.length, async (cwd) => {
      await remote.fetchHistory(cwd);
      const input = `${commit}^{commit}\n`;
      const found = await gitText(["cat-file", "--batch-check"], { cwd, input }, options);
      const [id = "", type] = found.split(" ");
      if (type !== "commit") throw new PalmError("E_NOT_FOUND", `${url} has no commit ${commit}.`);
      return id;
    });
  }

  /** The cache is only a copy, so whatever git cannot read there is fetched once more. */
  async function inCache<T>(commit: string, work: (cwd: string) => Promise<T>): Promise<T> {
    const run = async (): Promise<T> => work(cache.find(await fetch(commit)) ?? "");
    try {
      return await run();
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      cache.drop(commit);

      return run().catch((cause: unknown) => {
        if (!(cause instanceof GitFailure)) throw cause;
        throw new PalmError("E_SOURCE", `Could not read ${url} at ${commit}.\ngit: ${cause.message}`);
      });
    }
  }

  return {
    refs: once(listRefs),
    fetch,
    async tree(commit) {
      const tree = await inCache(commit, (cwd) => readCommit(cwd, commit, remote, options));
      return {
        files: tree.files,
        read: (paths) => inCache(commit, () => tree.read(paths)),
        submodules: once(async () => (await tree.submodules?.()) ?? []),
      };
    },
    date: (commit) =>
      inCache(commit, async (cwd) => {
        const text = await gitText(["cat-file", "commit", commit], { cwd }, options);
        const seconds = Number(/^committer .* (\d+) [+-]\d+$/m.exec(text)?.[1] ?? 0);
        return new Date(seconds * 1000);
      }),
  };
}
