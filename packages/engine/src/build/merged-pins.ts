import { allInOrder, info, type Note, unique } from "@palm/core/internal";
import type { Pin } from "@palm/lock/internal";
import { originOf } from "../resolve/origin";
import { isPinFor, type Sources, versionOf } from "../resolve/sources";
import { intactShare } from "../scope/join-locks";
import type { Workspace } from "../scope/workspace";
import { renderAgain } from "./build";
/**
 * Gives each source of a merged lock one commit. Git joins the sides line by line, so no entry says for certain
 * which commit it came from. Of the pins that `palm.yaml` allows the later wins, and of two from the same second,
 * the one whose render the merged files match.
 */
export async function withMergedPins(workspace: Workspace, sources: Sources): Promise<Workspace> {
  const { scope, disk, manifest, lock, merge } = workspace;
  if (!merge) return workspace;
  const pins = new Map(lock.sources);
  for (const source of manifest?.sources ?? []) {
    const origin = originOf(scope, source);
    const rivals = merge.rivals.get(source.name) ?? [];
    const allowed = rivals.filter((pin) => origin.type === "git" && isPinFor(pin, origin.url, source.ref));
    const rank = async (pin: Pin): Promise<{ pin: Pin; time: number; fit: number }> => {
      const pinned = { ...workspace, lock: { ...lock, sources: new Map([[source.name, pin]]) } };
      const own = lock.entries.filter((entry) => entry.source === source.name);
      const { built } = await renderAgain(pinned, own, sources);
      const fit = built.reduce((sum, { entry }) => sum + intactShare(scope, disk, entry), 0);
      return { pin, time: (await (await sources.repository(pin)).date(pin.commit)).getTime(), fit };
    };
    const ranked = allowed.length > 1 ? await allInOrder(allowed.map(rank)) : [];
    const pin = ranked.sort((a, b) => b.time - a.time || b.fit - a.fit)[0]?.pin ?? allowed[0];
    if (pin) pins.set(source.name, pin);
  }
  return { ...workspace, lock: { ...lock, sources: pins } };
}

export function mergeNotes({ merge }: Workspace, pins: ReadonlyMap<string, Pin>): Note[] {
  if (!merge) return [];
  const choices = [...merge.rivals].flatMap(([name, rivals]) => {
    const [had, chosen] = [unique(rivals.map(versionOf)).join(" and "), versionOf(pins.get(name))];
    return chosen ? `The two sides had ${name} at ${had}. All of it is now from ${chosen}.` : [];
  });
  return ["Resolved the conflict markers in the lock.", ...choices].map((text) => info("recovered", text));
}
