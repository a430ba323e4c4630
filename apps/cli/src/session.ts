import { homedir } from "node:os";
import { type ErrorCode, type Note, PalmError } from "@palm/core";
import type { Context } from "@palm/engine";
import type { Flags } from "./flags";
import { printError } from "./output/errors";
import { printNotes } from "./output/notes";
import { createProgress } from "./output/progress";
import { printJson } from "./output/terminal";

/** What a command gives back: data for `--json`, and a way to show it as text. */
export interface Outcome {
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
  /** Whether palm may ask questions. */
  isInteractive: boolean;
  /** Clears the progress line, before a prompt. */
  pause(): void;
}

export type Handler = (args: string[], flags: Flags, session: Session) => Promise<Outcome>;

const EXIT_CODES: Partial<Record<ErrorCode, number>> = { E_USAGE: 2, E_CANCELLED: 130 };

export async function execute(handler: Handler, args: string[], flags: Flags): Promise<number> {
  const abort = new AbortController();
  // The first interrupt lets a transaction end cleanly. A second one ends the process as usual.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => abort.abort());
  const progress = createProgress();
  try {
    const context: Context = {
      cwd: process.cwd(),
      home: homedir(),
      env: process.env,
      offline: flags.offline,
      signal: abort.signal,
      onProgress: progress.show,
    };
    const isInteractive = process.stdin.isTTY && process.stderr.isTTY && !flags.json;
    const outcome = await handler(args, flags, { context, isInteractive, pause: progress.clear }).finally(
      progress.clear,
    );
    return finish(outcome, flags.json ?? false);
  } catch (error) {
    return finish({ items: [], print() {}, failure: toPalmError(error) }, flags.json ?? false);
  }
}

export function failUsage(message: string, command: string | undefined, isJson: boolean): number {
  const failure = new PalmError("E_USAGE", message, {
    hint: command ? `palm ${command} --help` : "palm --help",
  });
  return finish({ items: [], print() {}, failure }, isJson);
}

function finish({ items, fields, notes = [], print, summarise, failure }: Outcome, isJson: boolean): number {
  if (isJson) {
    const ofLevel = (level: Note["level"]): Note[] => notes.filter((note) => note.level === level);
    const error = failure && { code: failure.code, message: failure.message, hint: failure.hint };
    const shown = failure && items.length === 0 ? undefined : items;
    printJson({
      ok: !failure,
      error,
      ...fields,
      items: shown,
      warnings: ofLevel("warning"),
      notes: ofLevel("info"),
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
