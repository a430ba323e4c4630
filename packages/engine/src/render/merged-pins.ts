import { allInOrder, info, type Note, PalmError, settled, unique } from "@palm/core/internal";
import type { Pin } from "@palm/lock";
import { isNewer } from "@palm/sources/internal";
import { originOf } from "../resolve/origin";
import { isPinFor, versionOf } from "../resolve/pins";
import type { Sources } from "../resolve/sources";
import { intactShare } from "../workspace/join-locks";
import type { Workspace } from "../workspace/workspace";
import { renderAgain } from "./build";

interface Ranked {
  pin: Pin;
  /** How much of its render the merged files match. Git keeps each side's changes, so they match the descendant. */
  fit: number;
  time: number;
}

function newestFirst(a: Ranked, b: Ranked): number {
  const byVersion = Number(isNewer(b.pin.tag, a.pin.tag)) - Number(isNewer(a.pin.tag, b.pin.tag));
  return byVersion || b.fit - a.fit || b.time - a.time;
}

/** Gives each source of a merged lock one commit. Git joins the sides line by line, so no entry says for certain which commit it came from. */
export async function withMergedPins(workspace: Workspace, sources: Sources): Promise<Workspace> {
  const { scope, manifest, lock, merge } = workspace;
  if (!merge) return workspace;
  const pins = new Map(lock.sources);
  for (const source of manifest?.sources ?? []) {
    const origin = originOf(scope, source);
    const rivals = merge.rivals.get(source.name) ?? [];
    const allowed = rivals.filter((pin) => origin.type === "git" && isPinFor(pin, origin.url, source.ref));
    const rank = async (pin: Pin): Promise<Ranked> => {
      const pinned = { ...workspace, lock: { ...lock, sources: new Map([[source.name, pin]]) } };
      const own = lock.entries.filter((entry) => entry.source === source.name);
      const { built } = await renderAgain(pinned, own, sources);
      const fit = built.reduce((sum, { entry }) => sum + intactShare(workspace, entry), 0);
      return { pin, time: (await (await sources.repository(pin)).date(pin.commit)).getTime(), fit };
    };
    // A commit that upstream no longer has cannot win.
    const tried =
      allowed.length > 1 ? allowed.map((pin) => settled(rank(pin), ["E_SOURCE", "E_NOT_FOUND"])) : [];
    const ranked = (await allInOrder(tried)).flatMap((one) => (one instanceof PalmError ? [] : one));
    const pin = ranked.sort(newestFirst)[0]?.pin ?? allowed[0];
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
