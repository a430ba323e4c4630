import { existsSync } from "node:fs";
import type { Readable } from "node:stream";
import { defined, interrupted, PalmError } from "@palm/core/internal";
import type { SimpleGit } from "simple-git";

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

// A git hook sets these for its own repository, where they would send palm's fetches too.
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|SHALLOW_FILE|GRAFT_FILE|REPLACE_REF_BASE)$/;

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
    ...environmentFor(options.env, call.config ?? {}),
    // Named outright, so that git never searches upwards from a damaged cache into some other repository.
    ...(!call.isWorkTree && { GIT_DIR: call.cwd }),
  };
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const stop = AbortSignal.any([silence.signal, ...(options.signal ? [options.signal] : [])]);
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
        if (onOutput) stdout.removeAllListeners("data").on("data", onOutput);
        for (const stream of [stdout, stderr] as Readable[]) {
          stream.on("data", () => timer.refresh());
          // git's own children outlive it when it is stopped, and would hold these open.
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
      throw new PalmError("E_SOURCE", "palm needs git, and found none on the PATH. Install git.", { cause });
    }
    throw new GitFailure(message.trim(), silence.signal.aborted);
  } finally {
    clearTimeout(timer);
  }
}

function environmentFor(user: Environment, config: Readonly<Record<string, string>>): Record<string, string> {
  const inherited = Object.entries(defined(user)).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
  const first = Number(user.GIT_CONFIG_COUNT) || 0;
  const settings = Object.entries(config).flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return {
    // Several fetches run side by side, and their prompts would run into each other.
    GIT_TERMINAL_PROMPT: "0",
    ...Object.fromEntries([...inherited, ...settings]),
    GIT_CONFIG_COUNT: String(first + Object.keys(config).length),
    // Failures are told apart by their English wording.
    LC_ALL: "C",
  };
}
