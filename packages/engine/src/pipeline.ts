import { info, type Note, PalmError, plural } from "@palm/core";
import { commit, recover, StalePlan, withTurn } from "@palm/disk";
import type { WriteOptions } from "./context";
import { type Goal, type Prepared, prepare } from "./prepare";
import type { Report } from "./report";
import { createSources, type Sources } from "./resolve/sources";
import { commandLine, type Scope } from "./scope/scope";
import { openWorkspace, type Workspace } from "./scope/workspace";

/** A writing command. All it does by itself is say what the manifest should be. */
export interface Command extends WriteOptions {
  /** The words after `palm` that run it again, for hints. */
  words: readonly string[];
  decide(workspace: Workspace, sources: Sources): Promise<Goal> | Goal;
  /** With `force`, a lock that cannot be read is made anew. */
  mayRebuildLock?: boolean;
}

const MOST_TRIES = 4;

/** The one way by which palm changes anything: resolve, discover, render, plan, review, apply. */
export function runPipeline(scope: Scope, command: Command): Promise<Report> {
  const sources = createSources(scope);
  const plan = async (): Promise<Prepared> => {
    const workspace = openWorkspace(scope, { rebuildLock: command.force && command.mayRebuildLock });
    return prepare(workspace, sources, await command.decide(workspace, sources), command);
  };

  return withRetryHint(scope, command.words, async () => {
    if (command.dryRun) return (await plan()).report;
    const { signal, onProgress, files } = scope.context;
    const onWait = (pid: number): void => onProgress?.(`Waiting for another palm (process ${pid})`);
    return withTurn(scope.state, { signal, onWait }, async () => {
      const notes: Note[] = recover(scope.state, files)
        ? [info("recovered", "Undid a run that was cut short.")]
        : [];
      for (let tries = 1; ; tries++) {
        try {
          const report = apply(scope, await plan());
          return { ...report, notes: [...notes, ...report.notes] };
        } catch (error) {
          if (!(error instanceof StalePlan) || tries === MOST_TRIES) throw error;
        }
      }
    });
  });
}

function apply(scope: Scope, { transaction, report }: Prepared): Report {
  if (scope.context.signal?.aborted) throw new PalmError("E_CANCELLED", "Interrupted. Nothing was written.");
  const { backup } = commit(transaction, scope.state, scope.context.files);
  if (backup === undefined) return report;
  const files = plural(transaction.changes.filter(({ backupAs }) => backupAs).length, "file");
  return {
    ...report,
    notes: [...report.notes, info("backup", `Saved a backup of ${files} in ${backup}`, { path: backup })],
  };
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
