import { label, type Note, unique, warning } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { KIND_TABLE, loadedBy } from "@palm/targets";
import { show, targetsOf } from "../scope/scope";
import { placedKind, renderOptions } from "../scope/site";
import type { Workspace } from "../workspace/workspace";

/**
 * Harnesses read each other's files, so with `loadOnce: false` what is written once for each can reach one of them several times.
 * `texts` has the files that hold blocks, by real path.
 */
export function doubleLoads(
  workspace: Workspace,
  entry: LockEntry,
  texts: ReadonlyMap<string, string>,
): Note[] {
  const { scope, disk, site, manifest } = workspace;
  const { name, at, subfolders, outputs } = entry;
  const kind = placedKind(entry);
  if (!kind || !KIND_TABLE[kind].options.includes("loadOnce") || manifest?.loadOnce !== false) return [];
  const written = unique(outputs.map(({ path }) => path));
  const areEqual = (a: string, b: string): boolean => texts.get(disk.real(a)) === texts.get(disk.real(b));
  const where = { ...renderOptions(site, [], entry), areEqual };
  return targetsOf(scope, manifest?.targets ?? []).flatMap((target) => {
    const paths = loadedBy(target, { kind, name, at, subfolders }, written, where).map((path) =>
      show(scope, path),
    );
    if (paths.length < 2) return [];
    const times = paths.length === 2 ? "twice" : `${paths.length} times`;
    const message = `Loaded ${times}, since the harness also reads other targets' files and palm.yaml has loadOnce: false.`;
    return [warning("loaded-twice", message, { entity: label(entry), target: target.id, path: paths[0] })];
  });
}
