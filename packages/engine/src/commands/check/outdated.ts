import { groupBy, label } from "@palm/core/internal";
import { isFolder } from "@palm/disk/internal";
import type { LockEntry } from "@palm/lock";
import { isFromRendererOne } from "@palm/lock";
import type { Source } from "@palm/manifest";
import { renderAgain } from "../../render/build";
import { outdatedBecause } from "../../render/outdated";
import { originOf } from "../../resolve/origin";
import { createSources } from "../../resolve/sources";
import { WhollyIgnored } from "../../scope/ignored";
import type { Workspace } from "../../workspace/workspace";
import type { Problem } from "./finding";
import { finding, INSTALL } from "./finding";
/** The entries that an earlier palm rendered wrongly. They differ from today's render, which is no fault of the user's. */
export async function outdatedFindings(workspace: Workspace): Promise<Problem[]> {
  const { lock } = workspace;
  const withIgnored = await renderedFromIgnored(workspace);
  return lock.entries.flatMap((entry) => {
    const reason = withIgnored.has(entry)
      ? "It includes files that git ignores."
      : outdatedBecause(workspace, entry);
    const details = { entity: label(entry), fix: INSTALL };
    return reason ? finding("outdated-render", `An earlier palm rendered it. ${reason}`, details) : [];
  });
}

async function renderedFromIgnored(workspace: Workspace): Promise<Set<LockEntry>> {
  const { scope, lock, manifest } = workspace;
  const isAtHand = (source: Source): boolean => {
    const origin = originOf(scope, source);
    return origin.type === "inline" || (origin.type === "folder" && isFolder(origin.folder));
  };
  const local = new Set(manifest?.sources.filter(isAtHand).map(({ name }) => name));
  const old = lock.entries.filter((entry) => isFromRendererOne(entry) && local.has(entry.source));
  const matching = async (entries: LockEntry[], readsIgnored: boolean): Promise<Set<LockEntry>> => {
    if (entries.length === 0) return new Set();
    const renders = [...groupBy(entries, ({ source }) => source).values()].map((own) =>
      renderAgain(workspace, own, createSources(scope, { readsIgnored })).catch((error: unknown) => {
        if (error instanceof WhollyIgnored) return { built: [] };
        throw error;
      }),
    );
    const inputs = new Set(
      (await Promise.all(renders)).flatMap(({ built }) => built.map(({ entry }) => entry.inputs)),
    );
    return new Set(entries.filter((entry) => inputs.has(entry.inputs)));
  };
  const current = await matching(old, false);
  return matching(
    old.filter((entry) => !current.has(entry)),
    true,
  );
}
