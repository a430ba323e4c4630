import { baseOf, joinPath, type Note, parentOf, warning } from "@palm/core/internal";
import { exists } from "@palm/disk/internal";
import type { Target } from "@palm/targets";
import { locate, show, targetsOf } from "../scope/scope";
import type { Workspace } from "../workspace/workspace";

/** Harnesses pick one of several instruction files, so one can hide another. */
export function hiddenFileNotes(
  { scope, disk, last, manifest }: Workspace,
  path: string,
  readers: readonly Target[],
): Note[] {
  const beside = (name: string | undefined): string | undefined => {
    const other = name && joinPath(parentOf(path), name);
    return other && exists(locate(scope, other)) ? show(scope, other) : undefined;
  };
  const file = show(scope, path);
  const isOurs = last.shared().get(disk.real(path))?.created || !disk.text(disk.real(path));
  const replaced = readers.flatMap(({ id, instructions }) => {
    const other = instructions?.replacedBy?.map(beside).find(Boolean);
    return other
      ? [warning("hidden-file", `${other} is read instead of ${file}.`, { target: id, path: file })]
      : [];
  });
  // A project's files are read by every harness, and a home's by its own.
  const possible = scope.name === "project" ? targetsOf(scope, manifest?.targets ?? []) : readers;
  const hidden = (isOurs ? possible : []).flatMap(({ id, instructions }) => {
    // At the root, palm lists the hidden file in the config of a harness that has such a list, unless git ignores it.
    const fallback = instructions?.fallbacks?.[baseOf(path)];
    const isListed = instructions?.listedIn && manifest?.loadOnce !== false && path === baseOf(path);
    const other = isListed && !scope.ignored?.includes(fallback ?? "") ? undefined : beside(fallback);
    const message = `The new ${file} hides your ${other}, which is read only where there is no ${file}.`;
    return other ? [warning("hidden-file", message, { target: id, path: file })] : [];
  });
  return [...replaced, ...hidden];
}
