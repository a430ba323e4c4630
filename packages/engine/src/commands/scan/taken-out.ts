import { groupBy, label, type Note, someOf, unique, warning } from "@palm/core/internal";
import { shownPath } from "../../inventory/documents";
import { show } from "../../scope/scope";
import { placedKind } from "../../scope/site";
import { asOwnEntry, layerOf, lockedKey, wantedIn } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
import { isStranded, type SnapshotSubject } from "../switch/snapshots";
import type { Scanned } from "./report";

/** What `disable` has moved out of this scope's files, into snapshots. */
export function takenOutItems({ scope, disk }: Workspace, subjects: readonly SnapshotSubject[]): Scanned[] {
  return subjects
    .filter((subject) => subject.isTakenOut && subject.scope === scope.root)
    .flatMap(({ kind, name, file, targets, event, commands, url, secrets }) => {
      const [path, program] = [shownPath(disk, file), commands.length > 0];
      return offItems(targets, {
        kind,
        name,
        path,
        scope: scope.name,
        managed: false,
        event,
        program,
        commands,
        url,
        secrets,
      });
    });
}

function offItems(
  targets: readonly string[],
  known: Omit<Scanned, "target" | "enabled" | "sharedWith" | "differsFrom">,
): Scanned[] {
  return targets.map((target) => ({
    ...known,
    target,
    enabled: false,
    sharedWith: targets.filter((id) => id !== target),
    differsFrom: [],
  }));
}

export function disabledEntries({ scope, layers, lock }: Workspace): Scanned[] {
  const wanted = wantedIn(layers);
  const path = show(scope, scope.manifestPath);
  return lock.entries.flatMap((entry) => {
    const { name, source, exec } = entry;
    const kind = placedKind(entry);
    if (!kind) return [];
    const item = wanted.get(lockedKey(entry));
    const off = [
      ...(entry.enabled === false ? entry.targets : []),
      ...((item && asOwnEntry(item).disabledFor) ?? []),
    ];
    const commands = (exec?.commands ?? []).map(({ command, args = [] }) => [command, ...args].join(" "));
    const program = exec !== undefined;
    return offItems(off, {
      kind,
      name,
      path,
      scope: scope.name,
      managed: true,
      ...layerOf(scope, item),
      source,
      program,
      commands,
      secrets: [],
    });
  });
}

export function strandedNotes({ scope, disk }: Workspace, subjects: readonly SnapshotSubject[]): Note[] {
  const stranded = subjects.filter((subject) => isStranded(scope, subject));
  return [...groupBy(stranded, (subject) => subject.scope)].map(([folder, own]) =>
    warning(
      "kept",
      `${someOf(unique(own.map(label)))} stayed disabled when ${disk.show(folder)} went. Put that folder back to enable them.`,
    ),
  );
}
