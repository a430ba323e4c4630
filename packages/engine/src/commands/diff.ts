import { type Kind, label, PalmError, unique } from "@palm/core/internal";
import { readBytes } from "@palm/disk/internal";
import type { Context } from "../context";
import { addedFiles } from "../plan/strays";
import { renderAgain } from "../render/build";
import { presentPool } from "../resolve/pools";
import { unifiedDiff, type Versions, versionsOf } from "../review/diffs";
import { redactFile } from "../review/redact";
import { checkRequest } from "../scope/request";
import { parseSelector, select } from "../selector";
import { claimsOf, conditionOf, keyOf } from "../workspace/claims";
import { inWorkspace } from "../workspace/personal";
import { requireManifest } from "../workspace/workspace";

/** An entity that is not as palm wrote it. */
export interface Edited {
  kind: Kind;
  name: string;
  source: string;
  paths: string[];
  /** From what palm wrote to what is on disk. */
  diff: string;
}

/** Shows the user's edits. Only entities that have any are rendered again, so with none it needs no source. */
export async function diff(context: Context, name?: string): Promise<Edited[]> {
  checkRequest({ name });
  return inWorkspace(context, { run: "diff", names: name ? [name] : [] }, async (workspace) => {
    requireManifest(workspace);
    const { disk, lock } = workspace;

    const picked = name === undefined ? lock.entries : select(presentPool(lock.entries), parseSelector(name));
    const members = picked.flatMap((entry) => entry.members ?? []);
    const entries = lock.entries.filter(
      (entry) =>
        picked.includes(entry) || members.includes(label({ ...entry, name: entry.from ?? entry.name })),
    );
    const edits = entries.map((entry) => {
      const altered = claimsOf(workspace, entry).filter((claim) => conditionOf(claim, disk) !== "intact");
      const added = addedFiles(workspace, entry).map((real): Versions => {
        const bytes = readBytes(real);
        return { path: disk.show(real), before: undefined, after: bytes && redactFile(real, bytes) };
      });
      return { entry, altered: new Map(altered.map((claim) => [keyOf(claim), claim])), added };
    });

    const stale = edits.filter(({ altered }) => altered.size > 0).map(({ entry }) => entry);
    const { built, refusals } = await renderAgain(workspace, stale);
    if (refusals[0]) {
      const { code, wanted, message } = refusals[0];
      throw new PalmError(code, `Cannot render ${label(wanted.entry)} to compare. ${message}`);
    }
    const results: Edited[] = [];
    for (const { entry, altered, added } of edits) {
      if (altered.size + added.length === 0) continue;
      const fresh = built.find((item) => label(item.entry) === label(entry));
      const claims = fresh ? claimsOf(workspace, fresh.entry, { outputs: fresh.outputs }) : [];
      const changed = claims
        .filter((claim) => altered.has(keyOf(claim)))
        .map((claim) => ({ ...claim, hookScripts: altered.get(keyOf(claim))?.hookScripts }))
        .map((claim) => versionsOf({ claim, isWanted: true }, disk))
        .map(({ path, before, after }) => ({ path, before: after, after: before }));
      const files = [...changed, ...added];
      const paths = unique(files.map(({ path }) => path));
      const { kind, name, source } = entry;
      results.push({ kind, name, source, paths, diff: await unifiedDiff(files) });
    }
    return results;
  });
}
