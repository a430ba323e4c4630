import { once, PalmError, type Tree } from "@palm/core/internal";
import { openCache } from "./cache";
import type { RemoteOptions } from "./git/connection";
import { MissingCommit } from "./git/failures";
import { withLargeFiles } from "./git/lfs";
import { hasFewFiles, readCommit } from "./git/objects";
import { type Extent, openRemote } from "./git/remote";
import { GitFailure, gitText } from "./git/run";
import { hasReleaseElsewhere, parseRefs, type Refs } from "./refs";

export interface RepositoryOptions extends RemoteOptions {
  cacheFolder: string;
}

export interface Repository {
  /**
   * Its tags and branches as they are now; offline, as they were last seen. With `tip`, a repository that is new to the
   * cache gives its default branch's commit in the same conversation, with that much of its contents. Where it has a
   * release at another commit, `small` applies to that one.
   */
  refs(options?: { tip?: Extent }): Promise<Refs>;
  /** Makes sure that the cache has a commit, and gives its full id. */
  fetch(commit: string): Promise<string>;
  tree(commit: string): Promise<Tree>;
  /** When a commit was made. */
  date(commit: string): Promise<Date>;
}

export function openRepository(url: string, options: RepositoryOptions): Repository {
  const remote = openRemote(url, options);
  const cache = openCache(options.cacheFolder, url);

  /** Whether all that a release offers is wanted, and so most of its small files. */
  let wantsAll = false;
  let listed: Promise<Refs> | undefined;
  const refs: Repository["refs"] = ({ tip } = {}) => {
    listed ??= listRefs(tip);
    return listed;
  };

  async function listRefs(tip: Extent | undefined): Promise<Refs> {
    const saved = options.offline ? cache.savedRefs() : undefined;
    if (saved !== undefined) return parseRefs(saved);
    const isNew = tip && cache.savedRefs() === undefined;
    const listing = (isNew ? await fetchTip(tip) : undefined) ?? (await remote.listRefs(cache.scratch()));
    cache.saveRefs(listing);
    return parseRefs(listing);
  }

  async function fetchTip(extent: Extent): Promise<string | undefined> {
    let listing: string | undefined;
    await cache.add(40, async (cwd) => {
      const tip = await remote.fetchTip(cwd, extent, (refs) => !hasReleaseElsewhere(parseRefs(refs)));
      listing = tip?.listing;
      // After a retry, the last answer is the one that was fetched.
      return tip?.hasCommit ? [...tip.listing.matchAll(/^(\w+)\tHEAD$/gm)].at(-1)?.[1] : undefined;
    });
    wantsAll = extent === "small" && hasReleaseElsewhere(parseRefs(listing ?? ""));
    return listing;
  }

  /** One commit is much like another, so the last one fetched shows whether the small files of the next can come with it. */
  async function isLikelySmall(): Promise<boolean> {
    const other = cache.lastCommit();
    return other !== undefined && hasFewFiles(cache.find(other) ?? "", other, options);
  }

  async function fetch(commit: string): Promise<string> {
    if (!/^[0-9a-f]{7,64}$/.test(commit)) throw new PalmError("E_UNSAFE", `${commit} is not a commit id.`);
    if (cache.find(commit)) return commit;
    if (commit.length === 40 && !options.offline && (wantsAll || (await isLikelySmall()))) {
      const expected = wantsAll ? "mostWanted" : "few";
      await cache.add(40, async (cwd) =>
        (await remote.fetchSmall(cwd, commit, expected)) ? commit : undefined,
      );
      if (cache.find(commit)) return commit;
    }
    return cache.add(commit.length, (cwd) => fill(cwd, commit, "none"));
  }

  /** Fetches a commit in the cheapest way that the server allows, and gives its full id. */
  async function fill(cwd: string, commit: string, extent: Extent): Promise<string> {
    const isFullId = commit.length === 40 || commit.length === 64;
    if (isFullId && (await remote.fetchCommit(cwd, commit, extent))) return commit;
    await remote.fetchHistory(cwd, extent);
    const input = `${commit}^{commit}\n`;
    const found = await gitText(["cat-file", "--batch-check"], { cwd, input }, options);
    const [id = "", type] = found.split(" ");
    if (type === "commit") return id;
    // A sign-in page looks like an empty history, and the listing tells the two apart.
    await refs();
    throw new MissingCommit(url, commit);
  }

  async function fetchBlobs(cwd: string, commit: string, ids: readonly string[]): Promise<string[]> {
    const lacking = await remote.fetchBlobs(cwd, ids);
    if (lacking?.length === 0) return lacking;
    // The server refuses single files, or has lost them. Asking for the commit again shows if that has gone too.
    await cache.extend(commit, (folder) => fill(folder, commit, lacking ? "none" : "all"));
    return lacking ?? [];
  }

  async function fetchSmall(commit: string): Promise<void> {
    await cache.extend(commit, (cwd) => remote.fetchSmall(cwd, commit, "mostWanted"));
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
    refs,
    fetch,
    async tree(commit) {
      const tree = await inCache(commit, (cwd) =>
        readCommit(
          cwd,
          commit,
          { url, fetchBlobs: (ids) => fetchBlobs(cwd, commit, ids), fetchSmall: () => fetchSmall(commit) },
          options,
        ),
      );
      return {
        files: tree.files,
        read: async (paths) => withLargeFiles(await inCache(commit, () => tree.read(paths)), remote, cache),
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
