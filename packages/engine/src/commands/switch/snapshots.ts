import { dirname, join } from "node:path";
import { attempt, encode, PalmError } from "@palm/core/internal";
import { shortKey } from "@palm/core/internal/hash";
import { type Change, exists, namesIn } from "@palm/disk/internal";
import { parseDocument } from "@palm/merge";
import type { Workspace } from "../../workspace/workspace";
import { type Snapshot, type SnapshotSubject, snapshotFormat } from "./snapshot-format";

export type { Snapshot, SnapshotSubject };

function folderOf({ scope, disk }: Workspace): string {
  return disk.realAnywhere(join(scope.state.root, "disabled"));
}

function placeOf(workspace: Workspace, real: string): string {
  return join(folderOf(workspace), `${shortKey(real)}.json`);
}

function readAt({ disk }: Workspace, place: string): Snapshot | undefined {
  const text = disk.text(place)?.text;
  if (text === undefined) return undefined;
  const value = parseDocument(text, { format: "json", file: disk.show(place) });
  const result = snapshotFormat.safeParse(value);
  if (result.success) return result.data;
  throw new PalmError("E_PARSE", `${disk.show(place)} is damaged, or was written by a newer palm.`);
}

export function snapshotOf(workspace: Workspace, real: string): Snapshot {
  return readAt(workspace, placeOf(workspace, real)) ?? { version: 1, path: real, toggles: [] };
}

/** Every snapshot on this machine, or for one that cannot be read, why. */
export function allSnapshots(workspace: Workspace): (Snapshot | PalmError)[] {
  const folder = folderOf(workspace);
  const names = namesIn(folder).filter((name) => name.endsWith(".json"));
  return names.flatMap((name) => attempt(() => readAt(workspace, join(folder, name))) ?? []);
}

/** The folders above a new file that are there only for the sake of switches. One left behind would look like a harness's home. */
export function foldersMadeFor(workspace: Workspace, real: string): string[] {
  const made = allSnapshots(workspace).flatMap((other) =>
    other instanceof PalmError ? [] : (other.folders ?? []),
  );
  const upFrom = (folder: string): string[] =>
    exists(folder) && !made.includes(folder) ? [] : [folder, ...upFrom(dirname(folder))];
  return upFrom(dirname(real));
}

export function subjectsOf({ toggles, file }: Snapshot): SnapshotSubject[] {
  return [...toggles, ...(file ? [file] : [])].map(({ subject }) => subject);
}

/** The change that stores a snapshot, or deletes one that has nothing left to give back. */
export function snapshotChange(workspace: Workspace, snapshot: Snapshot): Change {
  const path = placeOf(workspace, snapshot.path);
  const bytes = encode(`${JSON.stringify(snapshotFormat.parse(snapshot), undefined, 2)}\n`);
  return {
    path,
    expect: workspace.disk.text(path)?.hash,
    content: subjectsOf(snapshot).length > 0 ? { bytes, isPrivate: true, isPrecious: true } : undefined,
  };
}
