import { devNull, homedir } from "node:os";
import { isAbsolute } from "node:path";
import { type ErrorCode, filled, type Note, PalmError, systemCode } from "@palm/core/internal";
import { type Context, UnconfirmedUpdate, UntrustedPrograms } from "@palm/engine";
import type { HeadStart } from "@palm/engine/internal/head-start";
import type { Flags } from "./flags";
import { printNotes, printSteps } from "./output/notes";
import type { ProgressLine } from "./output/progress";
import { printReview, programsAsData, reportOutcome } from "./output/report";
import { printJson, printMessage } from "./output/terminal";
import { createPrompts, type Shown } from "./prompts";
import { usageError } from "./usage";

/** What a command gives back: data for `--json`, and a way to show it as text. */
export interface CommandResult {
  items: readonly object[];
  /** Further top-level JSON fields. */
  fields?: object;
  notes?: readonly Note[];
  /** Prints every note, as `--verbose` does. */
  isInFull?: boolean;
  print?(): void;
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
  /** Calls one of the engine's writing commands, with the flags that they all share. */
  write<Request, Result>(
    command: (context: Context, request: Request) => Result,
    request: NoInfer<Request>,
  ): Result;
}

export type CommandHandler = (args: string[], flags: Flags, session: Session) => Promise<CommandResult>;

/** What a run has begun before its command is loaded. */
export interface UnderWay {
  signal: AbortSignal;
  progress: ProgressLine;
  headStart?: HeadStart;
}

const EXIT_CODES: Partial<Record<ErrorCode, number>> = { E_USAGE: 2, E_CANCELLED: 130 };

export async function execute(
  handler: CommandHandler,
  { command, args, flags }: { command: string; args: string[]; flags: Flags },
  { progress, ...underWay }: UnderWay,
): Promise<number> {
  // Left alone, V8 lets its heap grow in steps that take an install of 400 skills from 140 MB to 170 or more.
  // Optimising for size costs up to a quarter more time, so only the commands that hold a source's contents do.
  // V8 refuses code that was compiled under other flags, so this waits until palm is loaded.
  const forSize = command === "install" || command === "update" ? " --optimize-for-size" : "";
  process.getBuiltinModule("v8").setFlagsFromString(`--semi-space-growth-factor=1${forSize}`);

  const verb = command === "update" ? command : "install";
  const isInteractive = !flags.json && process.stderr.isTTY && process.stdin.isTTY;
  const { shown, ...prompts } = createPrompts(verb, progress.clear, flags.review);
  try {
    const context: Context = {
      cwd: process.cwd(),
      home: homeFolder(),
      env: process.env,
      platform: process.platform,
      global: flags.global,
      local: flags.local,
      offline: flags.offline,
      ...underWay,
      onProgress: ({ message }) => progress.show(message),
      ...(isInteractive && prompts),
    };
    const { dryRun, review, force, yes, allowExec } = flags;
    const write: Session["write"] = (run, request) =>
      run(context, { dryRun, review, force, yes, allowExec, ...request });
    const session = { context, flags, verb, shown, isInteractive, pause: progress.clear, write };
    return finish(await handler(args, flags, session).finally(progress.clear), flags);
  } catch (error) {
    return finish(failureOutcome(toPalmError(error), { flags, verb, shown }), flags);
  }
}

/** A container may run as a user that has no home. */
function homeFolder(): string {
  try {
    return isAbsolute(homedir()) ? homedir() : devNull;
  } catch {
    return devNull;
  }
}

/** When palm could not ask for want of a terminal, the error still shows the plan or the programs in question. */
function failureOutcome(
  failure: PalmError,
  session: Pick<Session, "flags" | "verb" | "shown">,
): CommandResult {
  if (failure instanceof UnconfirmedUpdate)
    return {
      ...reportOutcome(failure.plan, session),
      summarise: undefined,
      failure: unasked(failure, session.flags),
    };
  if (!(failure instanceof UntrustedPrograms)) return { items: [], failure };
  const { verb, flags } = session;
  const fields = { programs: programsAsData(failure.review, flags.review) };
  return {
    items: [],
    fields,
    print: () => printReview(failure.review, verb, flags.review),
    failure: unasked(failure, session.flags),
  };
}

/** The engine knows only that it could not ask. Here the cause is known. */
function unasked(failure: PalmError, { allowExec }: Flags): PalmError {
  const aboutAll = allowExec?.includes("all") ? " --allow-exec all works only on a terminal." : "";
  return new PalmError(
    failure.code,
    `${failure.message} There is no terminal to ask on.${aboutAll}`,
    failure,
  );
}

export function failUsage(message: string, command: string | undefined, isJson: boolean): number {
  return finish({ items: [], failure: usageError(message, command) }, { json: isJson });
}

/** Prints a result as text. A command that goes on to ask something calls this itself. */
export function printResult(
  { notes = [], isInFull = false, print, summarise, failure }: CommandResult,
  { verbose = false }: Pick<Flags, "verbose">,
): void {
  print?.();
  printNotes(notes, verbose || isInFull);
  summarise?.();
  printSteps(notes);
  if (failure) printError(failure);
}

function finish(result: CommandResult, flags: Pick<Flags, "json" | "verbose">): number {
  const { items, fields, notes = [], failure } = result;
  if (flags.json) {
    const ofLevel = (level: Note["level"]): Note[] => notes.filter((note) => note.level === level);
    const error = failure && {
      code: failure.code,
      message: failure.message,
      hint: failure.hint,
      alternatives: filled(failure.alternatives),
    };
    const shown = failure && items.length === 0 ? undefined : items;
    printJson({
      ok: !failure,
      error,
      items: shown,
      warnings: ofLevel("warning"),
      notes: ofLevel("info"),
      ...fields,
    });
  } else printResult(result, flags);
  return failure ? (EXIT_CODES[failure.code] ?? 1) : 0;
}

function toPalmError(error: unknown): PalmError {
  if (error instanceof PalmError) return error;
  if (error instanceof Error && systemCode(error) !== undefined) {
    const isCwdGone = "syscall" in error && error.syscall === "uv_cwd";
    return new PalmError(
      "E_IO",
      isCwdGone ? "The working folder has been deleted. Change to another." : `${error.message}.`,
    );
  }
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  const message = `This is a bug in palm. Please report it, with the version.\n${detail}`;
  return new PalmError("E_INTERNAL", message, { hint: "palm --version" });
}

/** The cause with its code, and each command to run next on a line of its own. */
function printError({ code, message, hint, alternatives }: PalmError): void {
  const indented = (command: string): string => `  ${command.replaceAll("\n", "\n  ")}`;
  const others = alternatives.flatMap((other) => [other.message, indented(other.hint)]);
  printMessage(`${code}: ${message}`, "x", hint && [indented(hint), ...others].join("\n"));
}
