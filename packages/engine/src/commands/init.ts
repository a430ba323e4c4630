import { PalmError } from "@palm/core/internal";
import type { Context, WriteOptions } from "../context";
import { targetFlag } from "../hints";
import { checkRequest } from "../input";
import { runPipeline } from "../pipeline/run";
import type { Report } from "../report";
import { commandLine, openScope } from "../scope/scope";
import { firstTargets } from "../workspace/targets";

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
  checkRequest(request);
  const scope = openScope(context);
  const wordsFor = (ids: readonly string[] | undefined): string[] => ["init", ...targetFlag(ids)];
  const words = wordsFor(request.targets);
  let chosen: string[] = [];
  const report = await runPipeline(scope, {
    ...request,
    words,
    decide({ manifest }) {
      const { targets, notes } = firstTargets(scope, request.targets ?? manifest?.targets, wordsFor);
      chosen = targets;
      const isSame = targets.toSorted().join() === manifest?.targets.toSorted().join();
      if (!manifest || isSame)
        return {
          manifest: manifest ?? { targets, sources: [] },
          removed: new Set(),
          named: new Set(),
          notes,
        };
      if (request.force) return { manifest: { ...manifest, targets }, named: new Set() };
      const message = `palm.yaml already has the targets ${manifest.targets.join(", ")}. To change them and keep its sources:`;
      throw new PalmError("E_CONFLICT", message, { hint: commandLine(scope, [...words, "--force"]) });
    },
  });
  return { ...report, targets: chosen };
}
