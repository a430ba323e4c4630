import { devNull } from "node:os";
import {
  canonicalJson,
  helpFor,
  info,
  interrupted,
  type Note,
  PalmError,
  plural,
  Stopped,
  settled,
  Unavailable,
  warning,
} from "@palm/core/internal";
import { commit, needsRecovery, type Recovery, recover, StalePlan, withLock } from "@palm/disk/internal";
import type { Context } from "../context";
import { LOCAL_COMMANDS, spell } from "../hints";
import { withMergedPins } from "../render/merged-pins";
import { openRepaired } from "../repair/open";
import type { Report } from "../report";
import { createSources, type Sources } from "../resolve/sources";
import { createConfirm } from "../review/confirm";
import { createConsent } from "../review/consent";

import { createAskSettings } from "../review/settings";
import type { Scope } from "../scope/scope";
import { inScope, personalScope } from "../scope/scope";
import type { Workspace } from "../workspace/workspace";
import type { Goal, Run } from "./goal";
import { type Prepared, prepare } from "./prepare";

/** A writing command. All it does by itself is state its goal, and what it adds to the report. */
export interface Command<Result> {
  decide(
    workspace: Workspace,
    sources: Sources,
  ): Promise<Goal & { result?: Result }> | (Goal & { result?: Result });
  /** Whether the command starts a damaged lock anew, given `force`. */
  rebuildsLock?: boolean;
  /** Whether this plan is an update, which is shown and asked about first. */
  needsYes?(plan: Report): boolean;
}

const MAX_TRIES = 4;

/** One command on its way through the pipeline. What it has fetched and been told outlives each plan. */
interface Pass<Result = unknown> extends Omit<Run, "workspace"> {
  scope: Scope;
  command: Command<Result>;
  /** A folder that git ignores can be a personal source, and no other. */
  personalSources: Sources;
  confirm(plan: Report): Promise<void>;
}

/** `runPipeline` for a command that needs nothing of its scope beforehand. */
export function runCommand<Result>(
  context: Context,
  call: Scope["call"],
  command: Command<Result>,
): Promise<Report & Result> {
  return inScope(context, call, (scope) => runPipeline(scope, command));
}

/** The one way by which palm changes anything: resolve, discover, render, plan, review, apply. */
export async function runPipeline<Result = unknown>(
  scope: Scope,
  command: Command<Result>,
): Promise<Report & Result> {
  const { run = "" } = scope.call;
  if (scope.context.local && !LOCAL_COMMANDS.includes(run))
    throw new PalmError("E_USAGE", `${run} is for the whole team, and takes no --local.`, helpFor(run));
  const pass = startPass(scope, command);
  const { signal, onProgress } = scope.context;
  const onWait = (pid: number): void =>
    onProgress?.({ step: "wait", message: `Waiting for another palm (process ${pid})` });
  const report = scope.call.dryRun
    ? dryRun(pass)
    : withLock(scope.state, { signal, onWait }, () => recoverAndWrite(pass));
  return report.catch(
    async (error: unknown) =>
      (error instanceof Unavailable && (await idleReport(scope, command))) || Promise.reject(error),
  ) as Promise<Report & Result>;
}

function startPass(scope: Scope, command: Command<unknown>): Pass {
  return {
    scope,
    command,
    sources: createSources(scope),
    personalSources: createSources(personalScope(scope)),
    consent: createConsent(scope),
    askSettings: createAskSettings(scope),
    confirm: createConfirm(scope),
  };
}

/** The report of an install that turns out to have nothing to write, and so needs no git, cache or turn. */
async function idleReport(scope: Scope, command: Command<unknown>): Promise<Report | undefined> {
  if (scope.call.run !== "install" || needsRecovery(scope.state)) return undefined;
  const bare = {
    ...scope,
    isGitOptional: true,
    cacheFolder: devNull,
    context: { ...scope.context, offline: true },
  };
  const prepared = await settled(plan(startPass(bare, command)));
  if (prepared instanceof PalmError) return undefined;
  return prepared.report.changes.length + prepared.pending.length === 0 ? prepared.report : undefined;
}

async function plan(pass: Pass): Promise<Prepared & Pick<Goal, "mode">> {
  const { scope, command, personalSources } = pass;
  const sources = scope.context.local ? personalSources : pass.sources;
  scope.context.onProgress?.({ step: "plan", message: "Planning" });
  const { repairs, workspace: opened } = await openRepaired(scope, command);
  sources.stage(repairs.changes);
  sources.recall(opened.lock.entries);
  // A personal entry starts at the commit that the team has of its source.
  if (scope.call.run !== "update")
    for (const [name, pin] of opened.team?.workspace.lock.sources ?? []) sources.hold(name, pin);
  const workspace = await withMergedPins(opened, sources);
  const goal = await command.decide(workspace, sources);
  const { files: { changes = [], prune = [] } = {}, notes = [] } = goal;
  const prepared = await prepare(
    { ...pass, workspace, sources },
    {
      ...goal,
      files: { changes: [...repairs.changes, ...changes], prune },
      notes: [...repairs.notes, ...notes],
    },
    personalSources,
  );
  if (scope.context.signal?.aborted) throw interrupted();
  return { ...prepared, report: Object.assign(prepared.report, goal.result), mode: goal.mode };
}

async function dryRun(pass: Pass): Promise<Report> {
  const install = spell(pass.scope, { run: "install" });
  const message = `A run was cut short, so a real run may differ from this one. ${install} recovers it.`;
  const notes = needsRecovery(pass.scope.state) ? [warning("recovered", message)] : [];
  return withNotes(notes, async () => (await plan(pass)).report);
}

async function recoverAndWrite(pass: Pass): Promise<Report> {
  const recovery = recover(pass.scope.state, pass.scope.context.files);
  if (!recovery) return write(pass);
  return withNotes([recoveryNote(pass.scope, recovery)], () =>
    write(pass).catch((error: unknown) => {
      // A failure knows only of its own run, and the recovery has written before it.
      if (error instanceof Stopped) error.message = error.say("else was written");
      throw error;
    }),
  );
}

const RECOVERIES: Record<Recovery["outcome"], string> = {
  undone: "Undid a run that was cut short.",
  finished: "Finished a run that was cut short.",
  damaged: "A run was cut short, and its journal is damaged, so it was not undone.",
  outdated: "A run was cut short, and its lock or folders have been replaced since, so it was not undone.",
};

function recoveryNote(scope: Scope, { outcome, keptIn: path }: Recovery): Note {
  if (path === undefined) return info("recovered", RECOVERIES[outcome]);
  const rest =
    outcome === "undone" || outcome === "finished"
      ? `What it had copied of yours is in ${path}.`
      : `The journal is now in ${path}. ${spell(scope, { run: "check" })} shows what is amiss.`;
  return warning("recovered", `${RECOVERIES[outcome]} ${rest}`, { path });
}

/** A failure tells these notes too, since they may be its reason. */
async function withNotes(notes: readonly Note[], work: () => Promise<Report>): Promise<Report> {
  try {
    const report = await work();
    return { ...report, notes: [...notes, ...report.notes] };
  } catch (error) {
    if (error instanceof PalmError)
      error.message = [...notes, error].map(({ message }) => message).join("\n");
    throw error;
  }
}

/** Plans again when an answer changes the plan, or another program changes a file meanwhile. */
async function write(pass: Pass): Promise<Report> {
  const { scope, consent } = pass;
  let { expect } = scope.call;
  for (let tries = 1; ; ) {
    const prepared = await plan(pass);
    if (expect && canonicalJson(expect) !== canonicalJson(prepared.report.changes)) {
      throw new Stopped(
        "E_CONFLICT",
        (wasWritten) => `Something changed since the plan was made. Nothing ${wasWritten}.`,
      );
    }
    if (!(await isApproved(pass, prepared))) {
      // The caller's own answer has changed the plan.
      expect = undefined;
      continue;
    }
    try {
      const report = apply(scope, prepared);
      return {
        ...report,
        notes: [...(report.review ? consent.notes(report.review) : []), ...report.notes],
      };
    } catch (error) {
      if (!(error instanceof StalePlan) || tries++ === MAX_TRIES) throw error;
    }
  }
}

/** Throws when the run must end, and gives false when it goes on without what was declined. */
async function isApproved(
  { command, consent, confirm }: Pass,
  { report, pending, mode, changes }: Awaited<ReturnType<typeof plan>>,
): Promise<boolean> {
  const { review } = report;
  const needsYes = command.needsYes?.(report) ?? false;
  if (review) consent.assertAskable(review, needsYes);
  if (needsYes) await confirm(report);

  return review ? consent.ask(review, pending, { mode, changes }) : true;
}

function apply(scope: Scope, { transaction, report }: Prepared): Report {
  const { length } = report.changes;
  if (length > 0) scope.context.onProgress?.({ step: "apply", message: `Writing ${plural(length, "file")}` });
  if (scope.context.signal?.aborted) throw interrupted();
  const { backup } = commit(transaction, scope.state, scope.context.files);
  if (backup === undefined) return report;
  const files = plural(transaction.changes.filter(({ backupAs }) => backupAs).length, "file");
  return {
    ...report,
    notes: [...report.notes, info("backup", `Saved a backup of ${files} in ${backup}`, { path: backup })],
  };
}
