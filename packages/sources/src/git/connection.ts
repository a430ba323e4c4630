import { setTimeout as sleep } from "node:timers/promises";
import { AGAIN, interrupted, PalmError } from "@palm/core/internal";
import { afterLine, type Exchange, isDownloading, mayAwaitLogin, TRACE_HEADERS } from "./exchange";
import { explainFailure, type RemoteError } from "./failures";
import { DEFAULT_TIMEOUT_MS, type GitCall, GitFailure, type GitOptions, gitText } from "./run";

export interface RemoteOptions extends GitOptions {
  /** The URL with its credentials, if the user typed any. */
  login?: string;
  offline?: boolean;
  onProgress?: (message: string) => void;
  /** The pause before the first retry. Each later one is twice as long. */
  retryDelayMs?: number;
}

export interface RemoteCall extends GitCall {
  /** Whether palm has another way on after this failure, so that it is worth no retry. */
  isAvoidable?: (error: RemoteError) => boolean;
}

/** Runs git with the remote `palm` set to one repository. Every call that can reach the network goes through here. */
export interface Connection {
  call(args: string[], call: RemoteCall): Promise<{ output: Buffer; exchange: Exchange }>;
  /** Asked of git, since `insteadOf` can turn any URL into a local one. */
  isLocal(cwd: string): Promise<boolean>;
}

const MAX_RETRIES = 3;
const RETRY_DELAY_MS = 500;

export function connect(url: string, options: RemoteOptions): Connection {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, retryDelayMs = RETRY_DELAY_MS, signal } = options;
  const settings = {
    "remote.palm.url": options.login ?? url,
    "protocol.ext.allow": "never",
    // This ends a stalled download from a dumb server, and an HTTP helper that outlives a killed palm.
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": String(Math.ceil(timeoutMs / 1000) + 5),
  };
  let realUrl = url;
  let isLocal: Promise<boolean> | undefined;

  async function call(args: string[], own: RemoteCall, retries = 0): ReturnType<Connection["call"]> {
    if (options.offline) {
      const message = `The cache lacks what this needs from ${url}, and --offline is set. Without it:`;
      throw new PalmError("E_NETWORK", message, { next: AGAIN });
    }
    let exchange: Exchange = { hasBegun: false };
    // Nobody logs in to a folder or to git's own protocol.
    const current = (): Exchange => (/^(file:|git:|\/)/.test(realUrl) ? { hasBegun: true } : exchange);
    const pieces: Buffer[] = [];
    const watched: GitCall = {
      isSilenceExpected: () => mayAwaitLogin(current()) || isDownloading(exchange),
      ...own,
      config: { ...settings, ...own.config },
      env: { ...TRACE_HEADERS, ...own.env },
      onLine(line) {
        exchange = afterLine(exchange, line);
        own.onLine?.(line);
      },
    };
    try {
      await gitText(args, watched, options, (piece) => pieces.push(piece));
      return { output: Buffer.concat(pieces), exchange };
    } catch (failure) {
      if (!(failure instanceof GitFailure)) throw failure;
      const error = explainFailure(failure, url, current());
      const delayMs = Math.max(retryDelayMs * 2 ** retries, exchange.retryAfterMs ?? 0);
      const isLast = retries === MAX_RETRIES || delayMs > Math.max(timeoutMs, DEFAULT_TIMEOUT_MS);
      if (!error.isTransient || isLast || own.isAvoidable?.(error)) throw error;
      options.onProgress?.(`Asking ${url} again`);
      await sleep(delayMs, undefined, { signal }).catch(() => Promise.reject(interrupted()));
      return call(args, own, retries + 1);
    }
  }

  return {
    call,
    isLocal(cwd) {
      isLocal ??= call(["ls-remote", "--get-url", "palm"], { cwd }).then(({ output }) => {
        realUrl = output.toString();
        return /^(file:\/\/|\/)/.test(realUrl);
      });
      return isLocal;
    },
  };
}
