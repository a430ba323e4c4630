import { PalmError } from "@palm/core/internal";
import type { Context, WriteOptions } from "../context";
import type { Goal } from "../pipeline/prepare";
import { runCommand } from "../pipeline/run";
import type { Report } from "../report";
import { checkRequest } from "../scope/request";
import { firstTargets } from "../workspace/targets";
import type { Workspace } from "../workspace/workspace";

/** How to start a `palm.yaml`. */
export interface InitRequest extends WriteOptions {
  /** Detected unless given. */
  targets?: readonly string[];
}

/** Starts a `palm.yaml`. With `force`, sets the targets of one that exists. */
export async function init(
  context: Context,
  request: InitRequest = {},
): Promise<Report & { targets: string[] }> {
  const decide = ({ scope, manifest }: Workspace): Goal & { result: { targets: string[] } } => {
    const { edits, targets, notes } = firstTargets(scope, request.targets ?? manifest?.targets);
    const result = { targets };
    if (!manifest) return { edits, mode: { name: "keep" }, notes, result };
    if (targets.toSorted().join() === manifest.targets.toSorted().join())
      return { edits: [], mode: { name: "keep" }, result };
    if (request.force) return { edits, mode: { name: "reconcile" }, result };
    const message = `palm.yaml already has the targets ${manifest.targets.join(", ")}. To change them and keep its sources:`;
    throw new PalmError("E_CONFLICT", message, { next: { force: true } });
  };
  return runCommand(context, { ...checkRequest(request), run: "init" }, { decide });
}
