import { encode, joinPath, own } from "@palm/core/internal";
import { hashText } from "@palm/core/internal/hash";
import type { LockEntry } from "@palm/lock";
import { patchesOf } from "@palm/manifest";
import { type Scope, show } from "../scope/scope";
import { baselineFile } from "../workspace/baselines";
import type { Wanted } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";

/** Where a new patch goes, from the manifest's folder. */
export function newPatchPath({ name, isPersonal }: Scope, entry: Pick<LockEntry, "kind" | "name">): string {
  return joinPath(
    name === "global" ? "" : ".palm",
    "patches",
    isPersonal ? "local" : "",
    `${entry.kind}-${entry.name}.patch`,
  );
}

/** A patch's path in the scope. */
export function patchPath({ name }: Scope, path: string): string {
  return name === "global" ? `<palm>/${path}` : path;
}

/** How messages name an entry's patch. */
export function patchFile({ scope }: Workspace, { patch }: Wanted): string {
  const { path = "", baseline } = patch ?? {};
  return baseline ? baselineFile(baseline.locked, path) : show(scope, patchPath(scope, path));
}

export function hashOfPatch(text: string): string {
  return hashText(encode(text));
}

/** Whether an entry was rendered with the patch that the layers name now, or with none if they name none. It needs no source. */
export function hasSamePatch({ scope, disk }: Workspace, { patch }: Wanted, entry: LockEntry): boolean {
  if (!patch || !entry.patch) return !patch && !entry.patch;
  if (patch.baseline) return entry.patch === own(patch.baseline.locked.patches, patch.path);
  const text = disk.text(disk.real(patchPath(scope, patch.path)))?.text;
  return text !== undefined && entry.patch === hashOfPatch(text);
}

/** The patches that the highest layer names. */
export function patchesIn(layers: Workspace["layers"]): string[] {
  return (layers.at(-1)?.manifest?.sources ?? []).flatMap(({ entries }) =>
    entries.flatMap(patchesOf).map(([, path]) => path),
  );
}
