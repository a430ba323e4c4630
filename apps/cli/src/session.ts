import { homedir } from "node:os";
import { type ErrorCode, type Note, PalmError } from "@palm/core/internal";
import { type Context, UnconfirmedUpdate, UntrustedPrograms } from "@palm/engine";
import type { Flags } from "./flags";
import { printError } from "./output/errors";
import { printNotes } from "./output/notes";
import { createProgress } from "./output/progress";
import { printReview, programsAsData, reportOutcome } from "./output/report";
import { printJson } from "./output/terminal";
import { createPrompts, type Shown } from "./prompts";

/** What a command gives back: data for `--json`, and a way to show it as text. */
export interface CommandResult {
  items: readonly object[];
  /** Further top-level JSON fields. */
  fields?: object;
  notes?: readonly Note[];
  print(): void;
  /** Printed after the notes. */
  summarise?(): void;
  /** The command did its work and must still exit with an error. */
  failure?: PalmError;
}

export interface Session {
  context: Context;
  flags: Flags;
  /** How a review names this run. */
  verb: string;
  shown: Shown;
  /** Whether palm may ask questions. */
  isInteractive: boolean;
  /** Clears the progress line, before a prompt. */
  pause(): void;
}

export type CommandHandler = (args: string[], flags: Flags, session: Session) => Promise<CommandResult>;

const EXIT_CODES: Partial<Record<ErrorCode, number>> = { E_USAGE: 2, E_CANCELLED: 130 };

export async function execute(
  handler: CommandHandler,
  command: string,
  args: string[],
  flags: Flags,
): Promise<number> {
  // Node 24 lets its young generation grow to 64 MB, which takes an install of 400 skills from 130 MB to 170 or more.
  // V8 refuses code that was compiled under other flags, so this waits until palm is loaded and first waits for git.
  setImmediate(() =>
    process.getBuiltinModule("v8").setFlagsFromString("--semi-space-growth-factor=1"),
  ).unref();
  const abort = new AbortController();
  // The first interrupt lets a transaction end cleanly. A second one ends the process as usual.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => abort.abort());
  const progress = createProgress();
  const verb = command === "update" ? command : "install";
  const isInteractive = !flags.json && process.stderr.isTTY && process.stdin.isTTY;
  const { shown, ...prompts } = createPrompts(verb, progress.clear, flags.review);
  try {
    const context: Context = {
      cwd: process.cwd(),
      home: homedir(),
      env: process.env,
      platform: process.platform,
      global: flags.global,
      offline: flags.offline,
      signal: abort.signal,
      onProgress: ({ message }) => progress.show(message),
      ...(isInteractive && prompts),
    };
    const session = { context, flags, verb, shown, isInteractive, pause: progress.clear };
    return finish(await handler(args, flags, session).finally(progress.clear), flags.json ?? false);
  } catch (error) {
    return finish(failureOutcome(toPalmError(error), { flags, verb, shown }), flags.json ?? false);
  }
}

/** An error for want of a terminal still shows what the question would have been about. */
function failureOutcome(
  failure: PalmError,
  session: Pick<Session, "flags" | "verb" | "shown">,
): CommandResult {
  if (failure instanceof UnconfirmedUpdate)
    return { ...reportOutcome(failure.plan, session), summarise: undefined, failure };
  if (!(failure instanceof UntrustedPrograms)) return { items: [], print() {}, failure };
  const { verb, flags } = session;
  const fields = { programs: programsAsData(failure.review, flags.review) };
  return { items: [], fields, print: () => printReview(failure.review, verb, flags.review), failure };
}

export function failUsage(message: string, command: string | undefined, isJson: boolean): number {
  const failure = new PalmError("E_USAGE", message, {
    hint: command ? `palm ${command} --help` : "palm --help",
  });
  return finish({ items: [], print() {}, failure }, isJson);
}

function finish(
  { items, fields, notes = [], print, summarise, failure }: CommandResult,
  isJson: boolean,
): number {
  if (isJson) {
    const ofLevel = (level: Note["level"]): Note[] => notes.filter((note) => note.level === level);
    const error = failure && { code: failure.code, message: failure.message, hint: failure.hint };
    const shown = failure && items.length === 0 ? undefined : items;
    printJson({
      ok: !failure,
      error,
      items: shown,
      warnings: ofLevel("warning"),
      notes: ofLevel("info"),
      ...fields,
    });
  } else {
    print();
    printNotes(notes);
    summarise?.();
    if (failure) printError(failure);
  }
  return failure ? (EXIT_CODES[failure.code] ?? 1) : 0;
}

function toPalmError(error: unknown): PalmError {
  if (error instanceof PalmError) return error;
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return new PalmError(
    "E_INTERNAL",
    `This is a bug in palm. Please report it, with the version.\n${detail}`,
    {
      hint: "palm --version",
    },
  );
}
