import { PalmError } from "@palm/core/internal";
import type { WriteOptions } from "./context";
import { commandLine, type Scope } from "./scope/scope";
import type { Workspace } from "./workspace/workspace";

/** A hint that follows a dry run must not write either. */
export function asDryRun(error: unknown): unknown {
  const writes =
    error instanceof PalmError &&
    /^palm (init|install|remove|update|create|enable|disable|adopt|import)\b(?!.*--(help|dry-run))/.test(
      error.hint ?? "",
    );
  return writes ? error.withHint(`${error.hint} --dry-run`) : error;
}

/** Gives an error that has no next command of its own the one that failed, to run once the cause is gone. */
export async function withRetryHint<T>(
  scope: Scope,
  words: readonly string[],
  work: () => Promise<T> | T,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof PalmError) || error.hint !== undefined) throw error;
    const hint = commandLine(scope, words);
    throw new PalmError(error.code, `${error.message}\nThen try again:`, { hint, cause: error });
  }
}

export function installUsage(message: string): PalmError {
  return new PalmError("E_USAGE", message, { hint: "palm install --help" });
}

export function targetFlag(ids: readonly string[] | undefined): string[] {
  return ids ? ["--target", ids.join(",")] : [];
}

/** The words that run a command again with the answers that it was given. */
export function withAnswers({
  words,
  force,
  yes,
  allowExec = [],
}: WriteOptions & { words: readonly string[] }): string[] {
  return [
    ...words,
    ...(force ? ["--force"] : []),
    ...(yes ? ["--yes"] : []),
    ...(allowExec.length > 0 ? ["--allow-exec", allowExec.join(",")] : []),
  ];
}

/** The command that installs these from a source, or with no names lists it. */
export function installHint(
  { scope, installing }: Workspace,
  {
    source,
    names = [],
    targets,
    flags = [],
  }: { source: string; names?: readonly string[]; targets?: readonly string[]; flags?: readonly string[] },
): string {
  const words =
    installing?.source === source
      ? installing.only(names, targets)
      : ["install", source, ...names, ...targetFlag(targets)];
  return commandLine(scope, [...words, ...flags]);
}

/** Only the marks' names are repeated, so a `NAME=value` is refused before it can reach a hint. */
export function literalFlags(literal: readonly string[] = []): string[] {
  if (literal.some((name) => !/^[\w.-]+$/.test(name)))
    throw installUsage("--literal takes the name of a variable, header or flag, without its value.");
  return literal.map((name) => `--literal=${name}`);
}
