import type { ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { AGAIN, defined, interrupted, PalmError } from "@palm/core/internal";
import type { SimpleGit } from "simple-git";
import { endProcessTree, watchChildren } from "./processes";

type Environment = Readonly<Record<string, string | undefined>>;

export interface GitOptions {
  /** The user's environment, so that their credential helpers, SSH and proxies apply. */
  env: Environment;
  signal?: AbortSignal;
  /** How long git may stay silent before palm gives up on it. */
  timeoutMs?: number;
}

export interface GitCall {
  /** A bare repository, unless `isWorkTree`. */
  cwd: string;
  /** A question about the user's own checkout, to which exit code 1 is an answer. */
  isWorkTree?: boolean;
  input?: string;

  /** Settings for this call. They travel in the environment, so no file or process list shows a login. */
  config?: Readonly<Record<string, string>>;
  env?: Readonly<Record<string, string>>;
  /** Gets each line of standard error as it comes. */
  onLine?: (line: string) => void;
  /** Ends this call alone, as a `GitFailure`. */
  signal?: AbortSignal;
  /** Whether git has a reason to be silent just now, such as a login. It then gets ten times as long. */
  isSilenceExpected?: () => boolean;
}

/** git ran and failed. The message is what it printed. */
export class GitFailure extends Error {
  constructor(
    message: string,
    readonly isTimeout = false,
  ) {
    super(message);
  }
}

export const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_EXPECTED_SILENCES = 10;

// A git hook sets these for its own repository, where they would send palm's fetches too.
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|SHALLOW_FILE|GRAFT_FILE|REPLACE_REF_BASE)$/;

/** Committed files can make a folder look like a bare repository, whose config would then name a command to run. */
const WORK_TREE_CONFIG = { "safe.bareRepository": "explicit", "core.fsmonitor": "" };

/** Runs git and gives what it printed, unless `onOutput` takes that piece by piece. */
export async function gitText(
  args: string[],
  call: GitCall,
  options: GitOptions,
  onOutput?: (piece: Buffer) => void,
): Promise<string> {
  // Loaded on first use, so that a run which needs no git does not pay for it.
  const { simpleGit } = await import("simple-git");
  const env = {
    ...environmentFor(options.env, { ...(call.isWorkTree && WORK_TREE_CONFIG), ...call.config }),
    ...call.env,
    // Named outright, so that git never searches upwards from a damaged cache into some other repository.
    ...(!call.isWorkTree && { GIT_DIR: call.cwd }),
  };
  const silence = new AbortController();
  let silences = 0;
  const timer = setInterval(() => {
    if (++silences === MAX_EXPECTED_SILENCES || !call.isSilenceExpected?.()) silence.abort();
  }, options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const stop = AbortSignal.any([silence.signal, call.signal ?? [], options.signal ?? []].flat());
  const children = watchChildren();
  let git: ChildProcess | undefined;
  // Added before simple-git's own listener: once git has gone, nothing shows which processes were below it.
  const endAll = (): void => git && endProcessTree(git);
  stop.addEventListener("abort", endAll);
  const open = (): SimpleGit =>
    simpleGit({
      baseDir: call.cwd,
      abort: stop,
      input: () => call.input,
      // The default gives up on output 50 ms after git exits, which under load cuts it short.
      completion: { onClose: true, onExit: false },
      errors: (error, { exitCode, stdErr }) => {
        if (error instanceof Error || exitCode === 0) return error;
        if (exitCode === 1 && call.isWorkTree) return undefined;
        return Buffer.concat([...stdErr, Buffer.from(" ")]);
      },
      // These guards are for programs that pass on a stranger's settings. Here they are the user's own.
      allowEnvironment: Object.keys(env),
      allowConfig: ["*"],
      unsafe: { allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
    })
      .env(env)
      .outputHandler((_, ...[stdout, stderr]) => {
        git = children.withOutput(stdout);
        if (call.onLine) createInterface(stderr).on("line", call.onLine);
        if (onOutput) stdout.removeAllListeners("data").on("data", onOutput);
        for (const stream of [stdout, stderr] as Readable[]) {
          stream.on("data", () => {
            silences = 0;
            timer.refresh();
          });
          // A process that git left in the background, as ssh's shared connection, would hold these open.
          stop.addEventListener("abort", () => stream.destroy());
        }
      });
  try {
    return await open().raw(args);
  } catch (cause) {
    if (options.signal?.aborted) throw interrupted();
    const message = cause instanceof Error ? cause.message : String(cause);
    // Node says the same of a working folder that has gone.
    if (/spawn git ENOENT/.test(message) && existsSync(call.cwd)) {
      throw new PalmError("E_SOURCE", "palm needs git, and found none on the PATH. Install git.", {
        cause,
        next: AGAIN,
      });
    }
    throw new GitFailure(message.trim(), silence.signal.aborted);
  } finally {
    clearInterval(timer);
    children.close();
    stop.removeEventListener("abort", endAll);
  }
}

function environmentFor(user: Environment, config: Readonly<Record<string, string>>): Record<string, string> {
  const inherited = Object.entries(defined(user)).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
  const settings = Object.entries(config).map(([key, value]) => `'${key}=${value.replaceAll("'", "'\\''")}'`);
  return {
    // Several fetches run side by side, and their prompts would run into each other.
    GIT_TERMINAL_PROMPT: "0",
    ...Object.fromEntries(inherited),
    // This is how `git -c` passes settings on. GIT_CONFIG_COUNT would need git 2.31.
    GIT_CONFIG_PARAMETERS: [user.GIT_CONFIG_PARAMETERS, ...settings].filter(Boolean).join(" "),
    // Failures are told apart by their English wording.
    LC_ALL: "C",
  };
}
