import { info, type Note, PalmError, plural } from "@palm/core";
import { commit, recover, StalePlan, withTurn } from "@palm/disk";
import type { WriteOptions } from "./context";
import { type Goal, type Prepared, prepare } from "./prepare";
import type { Report } from "./report";
import { createSources, type Sources } from "./resolve/sources";
import { createConfirm } from "./review/confirm";
import { createConsent } from "./review/consent";
import { programChanges } from "./review/diffs";
import { commandLine, type Scope } from "./scope/scope";
import { openWorkspace, type Workspace } from "./scope/workspace";

/** A writing command. All it does by itself is say what the manifest should be. */
export interface Command extends WriteOptions {
  /** The words after `palm` that run it again, for hints. */
  words: readonly string[];
  decide(workspace: Workspace, sources: Sources): Promise<Goal> | Goal;
  /** It resolves conflict markers in the lock, and with `force` starts a damaged one anew. */
  mendLock?: boolean;
  /** Whether this plan is an update, which is shown and asked about first. */
  needsYes?(plan: Report): boolean;
}

const MOST_TRIES = 4;

/** The one way by which palm changes anything: resolve, discover, render, plan, review, apply. */
export function runPipeline(scope: Scope, command: Command): Promise<Report> {
  return withRetryHint(scope, [...command.words, ...(command.dryRun ? ["--dry-run"] : [])], async () => {
    const sources = createSources(scope);
    const consent = createConsent(scope, command);
    const plan = async (): Promise<Prepared> => {
      const workspace = openWorkspace(scope, command);
      return prepare({ workspace, sources, consent, command }, await command.decide(workspace, sources));
    };
    if (command.dryRun)
      return plan().then(
        ({ report }) => report,
        (error: unknown) => Promise.reject(asDryRun(error)),
      );

    const { signal, onProgress, files } = scope.context;
    const onWait = (pid: number): void => onProgress?.(`Waiting for another palm (process ${pid})`);
    return withTurn(scope.state, { signal, onWait }, async () => {
      const notes: Note[] = recover(scope.state, files)
        ? [info("recovered", "Undid a run that was cut short.")]
        : [];
      const confirm = createConfirm(scope, command);
      for (let tries = 1; ; ) {
        const prepared = await plan();
        const { review } = prepared.report;
        if (review) consent.assertAskable(review, command.needsYes?.(prepared.report) ?? false);
        await confirm(prepared.report);
        const changes = (): Promise<string> => programChanges(prepared.workspace, sources, prepared.pending);
        if (review && !(await consent.ask(review, prepared.pending, { isNamed: prepared.isNamed, changes })))
          continue;
        try {
          const report = apply(scope, prepared);
          return {
            ...report,
            notes: [...notes, ...(report.review ? consent.notes(report.review) : []), ...report.notes],
          };
        } catch (error) {
          if (!(error instanceof StalePlan) || tries++ === MOST_TRIES) throw error;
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

/** A hint that follows a dry run must not write either. */
function asDryRun(error: unknown): unknown {
  const writes =
    error instanceof PalmError &&
    /^palm (init|install|remove|update|create)\b(?!.*--(help|dry-run))/.test(error.hint ?? "");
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
