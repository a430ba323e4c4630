import { devNull } from "node:os";
import {
  AGAIN,
  type Alternative,
  helpFor,
  hintWord,
  inTurn,
  type NextCommand,
  own,
  PalmError,
  type ScopeName,
  Unavailable,
} from "@palm/core/internal";
import { withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "./context";

// The one place that spells a palm command. Everywhere else a command is data.

/** The command that is running, and its scope. */
export interface Caller {
  name: ScopeName;
  call: NextCommand & WriteOptions;
  context?: Partial<Pick<Context, "platform" | "home" | "local">>;
}

/** The words of each writing command, in their order: a request's fields, and its flags. */
const WRITING: Record<string, string> = {
  init: "--target --extends",
  install: "source names --all --target --as --at --category --name --root --only --exclude --with-deps",
  "install mcp": "name --as --snippet --command --arg= --url --transport --env --header --literal= --target",
  remove: "names --all",
  update: "names --to",
  patch: "names --drop --ours",
  create: "names --target",
  enable: "names --target",
  disable: "names --target",
  adopt: "names --all --from --as --literal= --target",
  import: "names --literal= --target",
};

/** The same for the commands that only read. One that is not listed takes only names. */
const READING: Record<string, string> = {
  check: "--strict --sources",
  search: "names --kind",
  scan: "--target --tokens",
  "describe target": "targets",
  export: "source --out --target",
  preview: "source names --target --root --bridge --out --strict",
};

const SHARED = "--force --yes --allow-exec --dry-run --review --local -g";

/** The commands that work on the personal layer too. */
export const LOCAL_COMMANDS: readonly string[] = [
  ...["install", "install mcp", "remove", "update", "patch", "enable", "disable"],
  ...["outdated", "check", "diff", "describe", "list", "list sources", "search"],
];

/** The flags that are not named as their fields are. */
const FIELDS: Record<string, string> = {
  "--target": "targets",
  "--name": "sourceName",
  "--snippet": "snippetFile",
  "--arg=": "args",
  "--header": "headers",
  "--bridge": "bridgeHooks",
  "--allow-exec": "allowExec",
  "--dry-run": "dryRun",
  "--with-deps": "withDeps",
  "-g": "global",
};

/** The flags that are given once for each value. One that ends in `=` is too. */
const REPEATED = ["--extends", "--env", "--header"];

/** Commands for this scope, ready to paste. */
export function spell(caller: Caller, ...commands: readonly NextCommand[]): string {
  return pasted(caller, ...commands.map((next) => ["palm", ...wordsOf(completed(caller, next))]));
}

/** Commands for this system's shell, to run in turn. Each is a list of words, or is spelt already. */
export function pasted(
  { context }: Pick<Caller, "context">,
  ...commands: readonly (string | readonly string[])[]
): string {
  const lineOf = (words: readonly string[]): string =>
    words.map((word) => hintWord(word, context?.platform)).join(" ");
  return inTurn(
    commands.map((command) => (typeof command === "string" ? command : lineOf(command))),
    context?.platform,
  );
}

function wordsOf(command: NextCommand): string[] {
  const { run = "", help } = command;
  if (help) return [run, "--help"];
  const request: Record<string, unknown> = { ...command };
  const usage = `${own(WRITING, run) ?? own(READING, run) ?? "names"} ${SHARED}`;
  const words = usage.split(" ").flatMap((flag) => {
    const value = request[FIELDS[flag] ?? flag.replace(/^--|=$/g, "")];
    if (typeof value === "boolean") return value ? flag : [];
    const values = [value ?? []].flat().map(String);
    if (!flag.startsWith("-")) return values.map(withoutCredentials);
    if (flag.endsWith("=")) return values.map((one) => flag + one);
    return (REPEATED.includes(flag) || values.length === 0 ? values : [values.join()]).flatMap((one) => [
      flag,
      one,
    ]);
  });
  return [...run.split(" "), ...words];
}

function completed({ name, call, context }: Caller, next: NextCommand): NextCommand {
  const global = name === "global";
  const local =
    context?.local && !global && !next.global && LOCAL_COMMANDS.includes(next.run ?? call.run ?? "");
  if (next.run) return { global, local, ...next };
  const { force, yes, allowExec, dryRun: _, review: __, expect: ___, ...request } = call;
  // A hint with a guessed name drops `--force`, unless the command only adds.
  const { swap, keepsAnswers = call.run === "install" } = next;
  const names = call.names?.map((typed) => (typed === swap?.typed ? swap.meant : typed));
  return { ...request, names, global, local, ...(keepsAnswers && { force, yes, allowExec }), ...next };
}

export { AGAIN };

export function hintOf(caller: Caller, { hint, next }: Pick<PalmError, "hint" | "next">): string | undefined {
  return hint ?? (next.length > 0 ? spell(caller, ...next) : undefined);
}

/** Gives an error its hint. One that names no next command gets the one that failed, to run once the cause is gone. */
export async function withHints<T>(caller: Caller, work: () => Promise<T> | T): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Unavailable && error.what === "home") throw unwritableHome(caller, error);
    if (!(error instanceof PalmError) || error.hint !== undefined) throw error;
    // A caller that is no command has none to repeat.
    if (caller.call.run === undefined && error.next.includes(AGAIN)) throw error;
    const isRepeated = error.next.length === 0 && caller.call.run !== undefined;
    const failure = isRepeated
      ? new PalmError(error.code, `${error.message}\nThen try again:`, { next: AGAIN, cause: error })
      : error;
    throw failure.next.length === 0 ? failure : failure.withHint(spellAfter(caller, failure.next));
  }
}

function unwritableHome(caller: Caller, { message, cause }: PalmError): PalmError {
  const { home, platform } = caller.context ?? {};
  const lead = home === devNull ? "There is no home folder here." : message;
  if (caller.name === "global")
    return new PalmError("E_IO", `${lead} With -g, palm needs a home that it can write to.`, { cause });
  const advice = "palm needs a folder for its cache, journal and backups. Name one with PALM_HOME:";
  const setHome =
    platform === "win32" ? '$env:PALM_HOME = "$env:TEMP/palm"' : 'export PALM_HOME="$(mktemp -d)"';
  const again = caller.call.run === undefined ? [] : [spellAfter(caller, [AGAIN])];
  return new PalmError("E_IO", `${lead}\n${advice}`, { hint: pasted(caller, setHome, ...again), cause });
}

/** A hint that follows a dry run must not write either. */
function spellAfter(caller: Caller, commands: readonly NextCommand[]): string {
  const stayingDry = commands.map((next) => {
    const { run = "" } = completed(caller, next);
    return caller.call.dryRun && run in WRITING ? { ...next, dryRun: true } : next;
  });
  return spell(caller, ...stayingDry);
}

/** One way past an error: what it does, and its commands. */
export interface Remedy {
  message: string;
  next: readonly NextCommand[];
}

/** The options of an error that has these ways past it. The error's message ends with that of the first. */
export function offering(
  caller: Caller,
  first: Remedy,
  ...others: readonly Remedy[]
): { hint: string; next: readonly NextCommand[]; alternatives: Alternative[] } {
  return {
    hint: spellAfter(caller, first.next),
    next: first.next,
    alternatives: others.map(({ message, next }) => ({ message, hint: spellAfter(caller, next) })),
  };
}

export function installUsage(message: string): PalmError {
  return new PalmError("E_USAGE", message, helpFor("install"));
}
