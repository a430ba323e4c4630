import { join } from "node:path";
import { allInOrder, type LfsPointer, once } from "@palm/core/internal";
import { assertSafeUrl } from "../address";
import { listingIn, type Trace, withTrace } from "./advertised";
import { connect, type RemoteCall, type RemoteOptions } from "./connection";
import { gitSaid, REFUSED_REQUEST, webPageError } from "./failures";
import { GitFailure } from "./run";
import { type Expectation, SMALL_BYTES, trySmallFiles } from "./small-files";

/** Which file contents come with a commit, where the server lets palm choose. */
export type Extent = "none" | "small" | "all";

const FILTERS: Record<Extent, string | undefined> = {
  none: "blob:none",
  small: `blob:limit=${SMALL_BYTES}`,
  all: undefined,
};

/** What one conversation with a new repository gave. */
interface Tip {
  /** What `listRefs` would give. */
  listing: string;
  /** Whether the default branch's newest commit came too. */
  hasCommit: boolean;
}

/** The requests that palm makes of a repository somewhere else. */
export interface Remote {
  readonly url: string;
  listRefs(cwd: string): Promise<string>;
  /**
   * Lists the refs and fetches the default branch's newest commit. Undefined if the server allows only one of the two. With
   * `small`, the download is given up as in `fetchSmall`, or if `isWanted` says so of the listing.
   */
  fetchTip(cwd: string, extent: Extent, isWanted: (listing: string) => boolean): Promise<Tip | undefined>;
  /** Fetches one commit with its trees and small files. False where they are more than expected, or the server fails at it. */
  fetchSmall(cwd: string, commit: string, expected: Expectation): Promise<boolean>;
  /** Fetches one commit with its trees. False if the server does not give it out by its id. */
  fetchCommit(cwd: string, commit: string, extent: Extent): Promise<boolean>;
  /** Fetches all of history, for a commit that cannot be asked for by its id. */
  fetchHistory(cwd: string, extent: Extent): Promise<void>;
  /** Gives the ids that the repository turns out not to have, or undefined if it does not give these out singly. */
  fetchBlobs(cwd: string, ids: readonly string[]): Promise<string[] | undefined>;
  fetchLargeFile(cwd: string, pointer: LfsPointer): Promise<Uint8Array>;
}

// `--progress` keeps a slow fetch from looking silent, and spares simple-git's pause after a quiet command.
const FETCH = ["fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
const ALL_REFS = ["palm", "+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*"];

// A filtered fetch from a dumb server starts further fetches without end. With any depth it is refused at once.
const ANY_DEPTH = "--depth=2147483647";

const MAX_LACKING = 20;
const DAMAGED_CACHE = /index file|packfile/;

const FETCH_SETTINGS = {
  "fetch.negotiationAlgorithm": "noop",
  "fetch.unpackLimit": "1",
  "gc.auto": "0",
  "maintenance.auto": "false",
};

// These match no ref. They make git ask the server for all its branches and tags.
const ASKING = ["refs/heads/*.palm-none:refs/none/heads/*", "refs/tags/*.palm-none:refs/none/tags/*"];

// A repository on this machine is served by our own child process, which can be told to filter.
const LOCAL_SETTINGS = {
  "remote.palm.uploadpack":
    "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true -c pack.window=0 -c pack.compression=1 upload-pack",
};

// Each of these undoes a setting with which git-lfs would hand the pointer back.
const LFS_SETTINGS = { "lfs.fetchinclude": "", "lfs.fetchexclude": "", "lfs.skipdownloaderrors": "false" };
const LFS_VARIABLES = { GIT_LFS_SKIP_SMUDGE: "0", GIT_LFS_SKIP_DOWNLOAD_ERRORS: "0" };

export function openRemote(url: string, options: RemoteOptions): Remote {
  assertSafeUrl(url);
  const { call, isLocal } = connect(url, options);

  async function fetch(
    args: string[],
    cwd: string,
    extent: Extent,
    more?: Omit<RemoteCall, "cwd" | "config">,
  ): Promise<void> {
    const filter = FILTERS[extent];
    const config = {
      ...FETCH_SETTINGS,
      ...(filter && { "remote.palm.promisor": "true", "remote.palm.partialclonefilter": filter }),
      ...((await isLocal(cwd)) && LOCAL_SETTINGS),
    };
    options.onProgress?.(`Fetching ${url}`);
    await call([...FETCH, ...(filter ? [`--filter=${filter}`] : []), ...args], { cwd, config, ...more });
  }

  let failsAtSmall = false;

  async function fetchWithSmallFiles(
    args: string[],
    cwd: string,
    { env, text }: Trace,
    watch: { expected: Expectation; isWanted?(): boolean },
  ): Promise<boolean> {
    const outcome = await trySmallFiles((more) => fetch(args, cwd, "small", { env, ...more }), {
      ...watch,
      hasAskedForPack: () => text() !== undefined,
    });
    failsAtSmall ||= outcome === "failed";
    return outcome === "fetched";
  }

  async function listAndFetch(
    cwd: string,
    extent: Extent,
    trace: Trace,
    isWanted: (listing: string) => boolean,
  ): Promise<Tip | undefined> {
    const args = ["--depth=1", "palm", "HEAD", ...ASKING];
    const readListing = once(() => listingIn(trace.text() ?? ""));
    const isTipWanted = once(() => readListing() !== undefined && isWanted(readListing() ?? ""));
    const hasCommit =
      extent === "small"
        ? await fetchWithSmallFiles(args, cwd, trace, { expected: "mostWanted", isWanted: isTipWanted })
        : await fetch(args, cwd, extent, { env: trace.env }).then(() => true);
    const listing = readListing();
    return listing === undefined ? undefined : { listing, hasCommit };
  }

  const isGranted = (request: Promise<void>): Promise<boolean> =>
    request.then(
      () => true,
      (error: unknown) => (gitSaid(error, REFUSED_REQUEST) ? false : Promise.reject(error)),
    );

  return {
    url,
    async listRefs(cwd) {
      options.onProgress?.(`Asking ${url} for its versions`);
      const listing = call(["ls-remote", "--symref", "palm", "HEAD", "refs/heads/*", "refs/tags/*"], { cwd });
      // A fetch usually follows, and need not wait for this answer then.
      await allInOrder<unknown>([listing, isLocal(cwd)]);
      const { output, exchange } = await listing;
      if (exchange.gotWebPage && !output.includes("\trefs/")) throw webPageError(url);
      return output.toString();
    },
    fetchTip: (cwd, extent, isWanted) =>
      withTrace(cwd, (trace) => listAndFetch(cwd, extent, trace, isWanted)).catch((error: unknown) => {
        if (gitSaid(error, REFUSED_REQUEST) || gitSaid(error, /algorithm|object.format|filter .blob/))
          return undefined;
        throw error;
      }),
    fetchSmall: async (cwd, commit, expected) =>
      !failsAtSmall &&
      withTrace(cwd, (trace) => fetchWithSmallFiles(["--depth=1", "palm", commit], cwd, trace, { expected })),
    fetchCommit: (cwd, commit, extent) => isGranted(fetch(["--depth=1", "palm", commit], cwd, extent)),
    async fetchHistory(cwd, extent) {
      if (extent !== "all" && (await isGranted(fetch([ANY_DEPTH, ...ALL_REFS], cwd, extent)))) return;
      await fetch(ALL_REFS, cwd, "all");
    },
    async fetchBlobs(cwd, ids) {
      // One object that the server lacks fails the whole request, so the rest are asked for again.
      const lacking: string[] = [];
      while (lacking.length < ids.length) {
        const input = ids.flatMap((id) => (lacking.includes(id) ? [] : `${id}\n`)).join("");
        try {
          await fetch(["--stdin", "palm"], cwd, "none", { input });
          break;
        } catch (error) {
          if (gitSaid(error, DAMAGED_CACHE) && !error.isTransient) throw new GitFailure(error.said);
          if (!gitSaid(error, REFUSED_REQUEST)) throw error;
          const id = /not our ref (\w+)/.exec(error.said)?.[1];
          if (!id || lacking.push(id) === MAX_LACKING) return undefined;
        }
      }
      return lacking;
    },
    async fetchLargeFile(cwd, { id, size }) {
      options.onProgress?.(`Fetching a Git LFS file of ${url}`);
      const { output } = await call(["lfs", "smudge"], {
        cwd,
        input: `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize ${size}\n`,
        // git-lfs installs its hooks wherever it runs, which must not be the user's own hooks folder.
        config: { ...LFS_SETTINGS, "remote.lfsdefault": "palm", "core.hooksPath": join(cwd, "hooks") },
        env: LFS_VARIABLES,
        // git-lfs prints nothing while it downloads, and gives up on a silent server by itself.
        isSilenceExpected: () => true,
      });
      return output;
    },
  };
}
