import { allInOrder, type ErrorCode, helpFor, type NextCommand, PalmError } from "@palm/core/internal";
import { assertSafeUrl, withoutCredentials } from "../address";
import type { GitCall } from "./run";
import { DEFAULT_TIMEOUT_MS, GitFailure, type GitOptions, gitText } from "./run";

export interface RemoteOptions extends GitOptions {
  /** The URL with its credentials, if the user typed any. */
  login?: string;
  offline?: boolean;
  onProgress?: (message: string) => void;
}

/** A repository somewhere else. Every call that can reach the network goes through here. */
export interface Remote {
  readonly url: string;
  listRefs(cwd: string): Promise<string>;
  /** Fetches one commit with its trees, and without file contents where the server allows that. */
  fetchCommit(cwd: string, commit: string): Promise<void>;
  /** Fetches all of history, for a commit that cannot be asked for by its id. */
  fetchHistory(cwd: string): Promise<void>;
  /** Gives the ids that the repository turns out not to have. */
  fetchBlobs(cwd: string, ids: readonly string[]): Promise<string[]>;
}

// `--progress` keeps a slow fetch from looking silent, and spares simple-git's pause after a quiet command.
const FETCH = ["fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];

const MAX_LACKING = 20;
const DAMAGED_CACHE = /index file|packfile/;

const SETTINGS = {
  "remote.palm.promisor": "true",
  "remote.palm.partialclonefilter": "blob:none",
  "protocol.ext.allow": "never",
  "fetch.negotiationAlgorithm": "noop",
  "fetch.unpackLimit": "1",
  "gc.auto": "0",
  "maintenance.auto": "false",
};

// A repository on this machine is served by our own child process, which can be told to filter.
const LOCAL_SETTINGS = {
  "remote.palm.uploadpack":
    "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true -c pack.window=0 -c pack.compression=1 upload-pack",
};

export function openRemote(url: string, options: RemoteOptions): Remote {
  assertSafeUrl(url);
  // An HTTP helper that git leaves behind ends by itself this way.
  const httpTimeouts = {
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": String(Math.ceil((options.timeoutMs ?? DEFAULT_TIMEOUT_MS) / 1000) + 5),
  };
  const settings = { ...SETTINGS, ...httpTimeouts, "remote.palm.url": options.login ?? url };

  let isLocal: Promise<boolean> | undefined;

  async function call(args: string[], { cwd, input, config }: GitCall): Promise<string> {
    if (options.offline) {
      throw new PalmError("E_NETWORK", `The cache lacks what this needs from ${url}, and --offline is set.`);
    }
    return gitText(args, { cwd, input, config: { ...settings, ...config } }, options).catch(
      (error: unknown) => {
        throw explainFailure(error, url);
      },
    );
  }

  /** Asked of git, since `insteadOf` can turn any URL into a local one. */
  function askIsLocal(cwd: string): Promise<boolean> {
    isLocal ??= call(["ls-remote", "--get-url", "palm"], { cwd }).then((real) =>
      /^(file:\/\/|\/)/.test(real),
    );
    return isLocal;
  }

  async function fetch(args: string[], cwd: string, input?: string): Promise<void> {
    const config = (await askIsLocal(cwd)) ? LOCAL_SETTINGS : {};
    options.onProgress?.(`Fetching ${url}`);
    await call([...FETCH, "--filter=blob:none", ...args], { cwd, input, config });
  }

  return {
    url,
    async listRefs(cwd) {
      options.onProgress?.(`Asking ${url} for its versions`);
      const listing = call(["ls-remote", "--symref", "palm", "HEAD", "refs/heads/*", "refs/tags/*"], { cwd });
      // A fetch usually follows, and need not wait for this answer then.
      await allInOrder<unknown>([listing, askIsLocal(cwd)]);
      return listing;
    },
    fetchCommit: (cwd, commit) => fetch(["--depth=1", "palm", commit], cwd),
    fetchHistory: (cwd) =>
      fetch(["palm", "+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*"], cwd),
    async fetchBlobs(cwd, ids) {
      // One object that the server lacks fails the whole request, so the rest are asked for again.
      const lacking: string[] = [];
      while (lacking.length < ids.length) {
        const input = ids.flatMap((id) => (lacking.includes(id) ? [] : `${id}\n`)).join("");
        try {
          await fetch(["--stdin", "palm"], cwd, input);
          break;
        } catch (error) {
          const said = gitsReason(error);
          if (DAMAGED_CACHE.test(said)) throw new GitFailure(said);
          const id = /not our ref (\w+)/.exec(said)?.[1];
          if (!id || lacking.push(id) === MAX_LACKING) throw error;
        }
      }
      return lacking;
    },
  };
}

const CAUSES: readonly { pattern: RegExp; code: ErrorCode; says: string; next?: NextCommand }[] = [
  {
    pattern: /No space left|Out of diskspace|File too large|Disk quota|Read-only file system/i,
    code: "E_IO",
    says: "could not be saved in palm's cache",
  },
  {
    pattern:
      /could not read (Username|Password)|Authentication failed|Permission denied \(|error: 40[13]|Access denied/i,
    code: "E_SOURCE",
    says: "needs a login, or does not exist. Check the name, or give git a credential helper or an SSH key",
  },
  {
    pattern: /not found|does not appear to be a git repository|does not exist|error: 404/i,
    code: "E_NOT_FOUND",
    says: "was not found. Check its spelling, and that you have access",
    ...helpFor("install"),
  },
  {
    pattern:
      /resolve (host|proxy)|connect|timed out|unreachable|unable to access|hung up|early EOF|RPC failed|Empty reply/i,
    code: "E_NETWORK",
    says: "is unreachable. Check the network, or use --offline",
  },
];

/** Says why talking to a repository failed: it is not there, it needs a login, or it cannot be reached. */
function explainFailure(error: unknown, url: string): unknown {
  if (!(error instanceof GitFailure)) return error;
  if (error.isTimeout) return new PalmError("E_NETWORK", `${url} is unreachable: it stopped answering.`);
  const lines = withoutCredentials(error.message).split(/[\r\n]+/);
  const cause = CAUSES.find(({ pattern }) => lines.some((line) => pattern.test(line)));
  const reason = lines.find((line) => (cause?.pattern ?? /^(fatal|error):/).test(line)) ?? lines.at(-1);
  const said = reason?.replace(/^fatal: /, "") ?? "";
  const message = `${url} ${cause?.says ?? "could not be fetched"}.\ngit: ${said}`;
  return new PalmError(cause?.code ?? "E_SOURCE", message, {
    next: cause?.next,
    cause: new GitFailure(said),
  });
}

/** git's own words, which are all that tells its failures apart. palm's message also has the URL, and may be reworded. */
function gitsReason(error: unknown): string {
  return error instanceof PalmError && error.cause instanceof GitFailure ? error.cause.message : "";
}

/** Older servers give out only the tips of refs, and the simplest ones cannot cut history short. */
export function needsHistory(error: PalmError): boolean {
  return /not our ref|unadvertised|shallow|remote ref/.test(gitsReason(error));
}
