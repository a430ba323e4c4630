import { decode, info, type Note, someOf } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import { openShared, type Placed, type SharedFile } from "@palm/merge";
import {
  copiesAmong,
  type HiddenServers,
  hiddenServerNotes,
  missingAmong,
} from "../inventory/hidden-servers";
import type { DiskView } from "../scope/disk-view";
import type { Step } from "./steps";

// A file that palm made must not hide the user's servers, so it gets copies of them. Those are the user's entries.

/** The copies to add to a file, given all the steps on it. A file that nothing of palm's stays in needs none. */
export function copiesFor(file: HiddenServers, shared: SharedFile, steps: readonly Step[]): Placed[] {
  const { container } = file;
  const wanted = steps.flatMap(({ isWanted, claim: { locked } }) =>
    isWanted && "id" in locked ? locked.id : [],
  );
  const taken = [...wanted, ...shared.entries(container).map(({ id }) => id)];
  const missing = wanted.length > 0 ? missingAmong(taken, file) : [];
  return missing.map(({ key, value }) => ({ container, key, value }));
}

export function holdsOnlyCopies(file: HiddenServers, text: string): boolean {
  const { container, path } = file;
  const shared = openShared(text, container.format, path);
  const take = copiesAmong(shared.entries(container), file).map(({ id }) => ({ container, id }));
  return shared.edit({ put: [], take }).isHollow;
}

export function copiedServerNotes(file: HiddenServers, changes: readonly Change[], disk: DiskView): Note[] {
  const { container, real, path, hidden, target } = file;
  const content = changes.find((change) => change.path === real)?.content;
  if (!content) return [];
  const entries = openShared(decode(content.bytes), container.format, path).entries(container);
  const added = copiesAmong(entries, file)
    .map(({ id }) => id)
    .filter((id) => !disk.shared(real, container.format).find({ container, id }));
  const message = `Copied ${someOf(added)} from ${hidden} to ${path}, which is now read instead, by other harnesses too. Make later edits there.`;
  return [
    ...(added.length > 0 ? [info("manual-step", message, { target, path })] : []),
    ...hiddenServerNotes(entries, file),
  ];
}
