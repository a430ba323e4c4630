import { relative, sep } from "node:path";
import { PalmError, unique } from "@palm/core/internal";
import type { Extension } from "@palm/manifest";
import { isFolderAddress, withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "../context";
import type { Goal } from "../pipeline/goal";
import { runCommand } from "../pipeline/run";
import type { Report } from "../report";
import { realFolder } from "../resolve/origin";
import { checkRequest } from "../scope/request";
import type { Scope } from "../scope/scope";
import type { ManifestEdit } from "../workspace/edits";
import { firstTargets } from "../workspace/targets";
import type { Workspace } from "../workspace/workspace";

/** How to start a `palm.yaml`. */
export interface InitRequest extends WriteOptions {
  /** Detected unless given. */
  targets?: readonly string[];
  /** Baselines to inherit, each in any form that a source takes. What they have is installed. */
  extends?: readonly string[];
}

/** Starts a `palm.yaml`. With `force`, sets the targets of one that exists. */
export async function init(
  context: Context,
  request: InitRequest = {},
): Promise<Report & { targets: string[] }> {
  const decide = ({ scope, manifest }: Workspace): Goal & { result: { targets: string[] } } => {
    const { edits, targets, notes } = firstTargets(scope, request.targets ?? manifest?.targets);
    const result = { targets };
    const extending = extendingEdits(scope, manifest?.extends ?? [], request.extends ?? []);
    const mode = { name: extending.length > 0 ? "reconcile" : "keep" } as const;
    if (!manifest) return { edits: [...edits, ...extending], mode, notes, result };
    if (targets.toSorted().join() === manifest.targets.toSorted().join())
      return { edits: extending, mode, result };
    if (request.force) return { edits: [...edits, ...extending], mode: { name: "reconcile" }, result };
    const message = `palm.yaml already has the targets ${manifest.targets.join(", ")}. To change them and keep its sources:`;
    throw new PalmError("E_CONFLICT", message, { next: { force: true } });
  };
  return runCommand(
    context,
    { ...checkRequest(request), ...{ extends: request.extends?.map(withoutCredentials) }, run: "init" },
    { decide },
  );
}

/** A baseline that is there already gets the ref that was typed. A folder is typed from the working folder. */
function extendingEdits(
  scope: Scope,
  before: readonly Extension[],
  typed: readonly string[],
): ManifestEdit[] {
  const spelt = typed.map((text) =>
    isFolderAddress(text) ? relativeFolder(scope, text) : withoutCredentials(text),
  );
  const isSame = (a: string, b: string): boolean => a.split("#")[0] === b.split("#")[0];
  const kept = before.map((old) => ({
    ...old,
    source: spelt.find((source) => isSame(source, old.source)) ?? old.source,
  }));
  const added = unique(spelt).filter((source) => !before.some((old) => isSame(source, old.source)));
  return typed.length > 0
    ? [{ op: "setExtends", extends: [...kept, ...added.map((source) => ({ source }))] }]
    : [];
}

function relativeFolder(scope: Scope, typed: string): string {
  const path = relative(scope.root, realFolder(scope, scope.context.cwd, typed)).replaceAll(sep, "/");
  return isFolderAddress(path) ? path : `./${path}`;
}
