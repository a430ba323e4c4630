import { groupBy, label, type Note, PalmError, uniqueBy } from "@palm/core";
import { sha256 } from "@palm/core/hash";
import { applyForGood, undoToggles } from "@palm/merge";
import { withoutSuffix } from "../inventory/documents";
import { type Found, isOn } from "../inventory/found";
import { hashAt } from "../plan/changes";
import type { Workspace } from "../scope/workspace";
import type { Edits } from "./edits";
import { type Snapshot, type Subject, snapshotChange } from "./snapshots";
import { setting, sharingNotes, taking } from "./switch-off";

/** Takes back what `disable` did to a file, for the things that are picked. */
export function restore(
  workspace: Workspace,
  edits: Edits,
  snapshot: Snapshot,
  isPicked: (subject: Subject) => boolean,
): void {
  const { disk } = workspace;
  const { path, file, created } = snapshot;
  const isFilePicked = file !== undefined && isPicked(file.subject);
  if (isFilePicked) {
    const bytes = Buffer.from(file.base64, "base64");
    if (hashAt(disk, path) !== sha256(bytes)) edits.create(path, { bytes, mode: file.mode });
  }
  const isUndone = ({ subject }: Snapshot["toggles"][number]): boolean => isPicked(subject);
  let { toggles } = snapshot;
  if (toggles.some(isUndone)) {
    const before = disk.text(path)?.text;
    const { text, left } = undoToggles(before ?? "", toggles, { file: disk.show(path), isUndone });
    edits.setText(path, text === "" && (created || before === undefined) ? undefined : text);
    toggles = left;
  }
  edits.make(snapshotChange(workspace, { ...snapshot, toggles, file: isFilePicked ? undefined : file }));
}

/** Switches on what is off with no snapshot: renamed skills, and whatever was switched off in the harness. */
export function switchOn(
  workspace: Workspace,
  edits: Edits,
  chosen: readonly Found[],
  all: readonly Found[],
): { switched: Found[]; notes: Note[] } {
  const { disk } = workspace;
  const off = chosen.filter((found) => !isOn(found));
  const causes = off.flatMap((found) => found.offBy.map((cause) => ({ found, cause })));
  const placeOf = ({ found, cause }: (typeof causes)[number]): string =>
    cause.type === "entry" ? `${cause.spot.real} ${cause.spot.entry.path}` : `${cause.type} ${found.key}`;
  for (const { found, cause } of uniqueBy(causes, placeOf)) {
    if (cause.type === "by-hand") {
      throw new PalmError(
        "E_CONFLICT",
        `${label(found)} is switched off by a line in ${disk.show(cause.real)} that palm does not edit. Change that.`,
      );
    }
    if (cause.type === "renamed") edits.rename(found.real, withoutSuffix(found.real));
    else {
      const { spot, flag } = cause;
      const toggle = flag ? setting(spot, flag, !flag.off) : taking(spot);
      edits.setText(spot.real, applyForGood(disk.text(spot.real)?.text ?? "", toggle, disk.show(spot.real)));
    }
  }
  const results = [...groupBy(off, ({ key }) => key)].map(([key, same]) => {
    const isFreed = (found: Found): boolean =>
      same.includes(found) || (found.offBy.length === 1 && found.offBy[0]?.type === "renamed");
    const affected = all.filter((found) => found.key === key && isFreed(found));
    return { affected, notes: sharingNotes(workspace, same, affected, "on") };
  });
  return {
    switched: results.flatMap(({ affected }) => affected),
    notes: results.flatMap(({ notes }) => notes),
  };
}
