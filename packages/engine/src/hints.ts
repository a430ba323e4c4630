import { helpFor, type NextCommand, own, PalmError, type ScopeName, shellWord } from "@palm/core/internal";
import { withoutCredentials } from "@palm/sources/internal";

// The one place that spells a palm command. Everywhere else a command is data.

/** The command that is running, and its scope. */
export interface Caller {
  name: ScopeName;
  call: NextCommand;
}

type Spelling = (values: string[]) => string[];

const plain: Spelling = (values) => values.map(withoutCredentials);
const option =
  (flag: string): Spelling =>
  (values) => [flag, values.join(",")];
const toggle =
  (flag: string): Spelling =>
  () => [flag];
const repeated =
  (flag: string): Spelling =>
  (values) =>
    values.flatMap((value) => [flag, value]);
const attached =
  (flag: string): Spelling =>
  (values) =>
    values.map((value) => `${flag}=${value}`);

const targets = option("--target");
const literal = attached("--literal");
const [all, as, root] = [toggle("--all"), option("--as"), option("--root")];

/** The fields of each writing command's request, in the order of their words. */
const WRITING: Record<string, Record<string, Spelling>> = {
  init: { targets },
  install: {
    source: plain,
    names: plain,
    all,
    targets,
    as,
    at: option("--at"),
    category: option("--category"),
    sourceName: option("--name"),
    root,
    only: option("--only"),
    exclude: option("--exclude"),
  },
  "install mcp": {
    name: plain,
    snippetFile: option("--snippet"),
    command: option("--command"),
    args: attached("--arg"),
    url: option("--url"),
    transport: option("--transport"),
    env: repeated("--env"),
    headers: repeated("--header"),
    literal,
    targets,
  },
  remove: { names: plain, all },
  update: { names: plain, to: option("--to") },
  create: { names: plain, targets },
  enable: { names: plain, targets },
  disable: { names: plain, targets },
  adopt: { names: plain, from: option("--from"), as, literal, targets },
  import: { names: plain, literal, targets },
};

/** The same for the commands that only read. One that is not listed takes only names. */
const READING: Record<string, Record<string, Spelling>> = {
  check: { strict: toggle("--strict"), sources: toggle("--sources") },
  scan: { targets },
  "describe target": { targets: plain },
  preview: {
    source: plain,
    names: plain,
    targets,
    root,
    bridgeHooks: toggle("--bridge"),
    out: option("--out"),
  },
};

const SHARED: Record<string, Spelling> = {
  force: toggle("--force"),
  yes: toggle("--yes"),
  allowExec: option("--allow-exec"),
  dryRun: toggle("--dry-run"),
  review: toggle("--review"),
  global: toggle("-g"),
};

/** Commands for this scope, ready to paste. */
export function spell(caller: Caller, ...commands: readonly NextCommand[]): string {
  return commands
    .map((next) => ["palm", ...wordsOf(completed(caller, next))].map(shellWord).join(" "))
    .join(" && ");
}

function wordsOf(command: NextCommand): string[] {
  const { run = "", help } = command;
  if (help) return [run, "--help"];
  const fields = { ...(own(WRITING, run) ?? own(READING, run) ?? { names: plain }), ...SHARED };
  const request: Record<string, unknown> = { ...command };
  const words = Object.entries(fields).flatMap(([field, spelling]) => {
    const values = [request[field] ?? []].flat().filter((value) => value !== false);
    return values.length > 0 ? spelling(values.map(String)) : [];
  });
  return [...run.split(" "), ...words];
}

function completed({ name, call }: Caller, next: NextCommand): NextCommand {
  const global = name === "global";
  if (next.run) return { global, ...next };
  const { force, yes, allowExec, dryRun: _, review: __, ...request } = call;
  // A guessed name must not be forced. `install` adds, and so can lose nothing by one.
  const { swap, keepsAnswers = call.run === "install" } = next;
  const names = call.names?.map((typed) => (typed === swap?.typed ? swap.meant : typed));
  return { ...request, names, global, ...(keepsAnswers && { force, yes, allowExec }), ...next };
}

/** The running command once more, as it was typed. */
export const AGAIN: NextCommand = { keepsAnswers: true };

export function hintOf(caller: Caller, { hint, next }: Pick<PalmError, "hint" | "next">): string | undefined {
  return hint ?? (next.length > 0 ? spell(caller, ...next) : undefined);
}

/** Gives an error its hint. One that names no next command gets the one that failed, to run once the cause is gone. */
export async function withHints<T>(caller: Caller, work: () => Promise<T> | T): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof PalmError) || error.hint !== undefined) throw error;
    const isRepeated = error.next.length === 0 && caller.call.run !== undefined;
    const failure = isRepeated
      ? new PalmError(error.code, `${error.message}\nThen try again:`, { next: AGAIN, cause: error })
      : error;
    const hint = hintOf(caller, failure);
    // A hint that follows a dry run must not write either.
    const writes = ({ run = "", help, dryRun }: NextCommand): boolean => run in WRITING && !help && !dryRun;
    const staysDry = caller.call.dryRun && failure.next.some((next) => writes(completed(caller, next)));
    throw hint === undefined ? failure : failure.withHint(staysDry ? `${hint} --dry-run` : hint);
  }
}

export function installUsage(message: string): PalmError {
  return new PalmError("E_USAGE", message, helpFor("install"));
}
