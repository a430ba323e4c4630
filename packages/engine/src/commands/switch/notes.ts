import { basename, dirname } from "node:path";
import { info, label, type Note, warning } from "@palm/core/internal";
import type { LoadedItem } from "../../inventory/found";
import type { Workspace } from "../../workspace/workspace";
import type { SnapshotSubject } from "./snapshots";

/** Says when one file or folder serves several harnesses, and warns when that reaches one that was not asked for. */
export function sharingNotes(
  { disk }: Workspace,
  asked: readonly LoadedItem[],
  affected: readonly LoadedItem[],
  state: "on" | "off",
): Note[] {
  const [first] = affected;
  if (!first || affected.length < 2) return [];
  const others = affected.filter((found) => !asked.includes(found));
  const ids = (others.length > 0 ? others : affected).map(({ target }) => target.id).join(", ");
  const path = disk.show(basename(first.real).startsWith("SKILL.md") ? dirname(first.real) : first.real);
  const details = { entity: label(first), path };
  return others.length > 0
    ? [warning("shared", `${path} is shared, so this also switches it ${state} for ${ids}.`, details)]
    : [info("shared", `${path} is shared, so it is ${state} for ${ids}.`, details)];
}

export function widerNotes(
  { disk }: Workspace,
  subject: SnapshotSubject,
  only: readonly string[] | undefined,
): Note[] {
  const others = subject.targets.filter((id) => only && !only.includes(id));
  const message = `${disk.show(subject.file)} is shared, so this also switches it on for ${others.join(", ")}.`;
  return others.length > 0 ? [warning("shared", message, { entity: label(subject) })] : [];
}
