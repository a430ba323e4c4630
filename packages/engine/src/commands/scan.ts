import {
  attempt,
  cached,
  ENTITY_KINDS,
  type EntityKind,
  groupBy,
  label,
  type Note,
  PalmError,
  someOf,
  sortBy,
  unique,
  warning,
} from "@palm/core/internal";
import type { Context } from "../context";
import { keepsRestrictions } from "../inventory/copies";
import { shownPath } from "../inventory/documents";
import { isOn, type LoadedCopy, type LoadedItem } from "../inventory/found";
import { takeInventory, unreadableNotes } from "../inventory/inventory";
import { checkRequest } from "../scope/request";
import { inScope, type Scope, show } from "../scope/scope";
import { placedKind } from "../scope/site";
import { checkTargets } from "../workspace/targets";
import { lockedKey, wantedIn } from "../workspace/wanted";
import { bareWorkspace, openWorkspace, type Workspace } from "../workspace/workspace";
import { isStranded, readSnapshots, type SnapshotSubject } from "./switch/snapshots";

/** Whose files to scan. */
export interface ScanRequest {
  /** The detected harnesses unless given. */
  targets?: readonly string[];
}

/** One skill, agent, instruction, hook or server as one harness would load it. */
export interface Scanned {
  kind: EntityKind;
  name: string;
  target: string;
  /** Its file, or a skill's folder. For what palm has taken out, where it was; for palm's own, `palm.yaml`. */
  path: string;
  enabled: boolean;
  /** Whether palm installed it. */
  managed: boolean;
  source?: string;
  /** The other harnesses that load these very bytes. */
  sharedWith: string[];
  /** For a hook, as the harness names it. */
  event?: string;
  /** Whether it runs code. */
  program: boolean;
  /** This, `url` and `secrets` hold no secret's value. */
  commands: string[];
  url?: string;
  /** The literal secrets in it. */
  secrets: string[];
  /** The paths of copies that have its name, and other content or other restrictions. */
  differsFrom: string[];
}

/** What `scan` found, and a warning for each file that it could not read. */
export interface ScanReport {
  items: Scanned[];
  /** The harnesses that were looked at. */
  targets: string[];
  notes: Note[];
}

/** Everything that the harnesses would load in a scope, whoever wrote it. It writes nothing. */
export async function scan(context: Context, request: ScanRequest = {}): Promise<ScanReport> {
  const { targets: only } = checkRequest(request);
  return inScope(context, { run: "scan", targets: only }, (scope) => {
    if (only) checkTargets(scope, only);
    // palm's own files being broken only hides which items are palm's.
    const opened = attempt(() => openWorkspace(scope));
    const workspace = opened instanceof PalmError ? bareWorkspace(scope) : opened;
    const inventory = takeInventory(workspace, only);
    const { found, targets } = inventory;
    const { subjects, damaged } = readSnapshots(workspace);
    // A harness may still load the copy that palm wrote for another.
    const loaded = new Set(
      found.flatMap(({ owner, target }) => (owner ? `${label(owner)} ${target.id}` : [])),
    );
    const items = [
      ...loadedItems(scope, found),
      ...takenOutItems(workspace, subjects),
      ...disabledEntries(workspace).filter((item) => !loaded.has(`${label(item)} ${item.target}`)),
    ];
    const problems = opened instanceof PalmError ? [opened, ...damaged] : damaged;
    return {
      items: sortBy(
        items.filter(({ target }) => only?.includes(target) ?? true),
        ({ kind, name, path }) => `${ENTITY_KINDS.indexOf(kind)} ${name.toLowerCase()}\n${path}`,
      ),
      targets: [...(only ?? targets)],
      notes: [
        ...problems.map(({ message }) => warning("unreadable", message.split("\n")[0] ?? "")),
        ...unreadableNotes(inventory),
        ...strandedNotes(workspace, subjects),
      ],
    };
  });
}

function loadedItems(scope: Scope, found: readonly LoadedItem[]): Scanned[] {
  const digests = new Map<string, string | PalmError>();
  const digestOf = ({ key, digest }: LoadedItem): unknown => cached(digests, key, () => attempt(digest));
  return [...groupBy(found, label).values()].flatMap((namesakes) => {
    const copies = groupBy(namesakes, ({ key }) => key);
    const distinct = [...copies.values()].map(([first]) => first);
    const byFile = groupBy(namesakes, ({ real }) => real);
    // palm's copies of one entry differ by design, and a file may well run one script in several ways.
    const differs = (a: LoadedItem, b: LoadedItem): boolean => {
      if (a.real === b.real || (a.owner && a.owner === b.owner)) return false;
      const [own, theirs] = [a, b].map(({ real }) =>
        byFile.get(real)?.filter((item) => digestOf(item) === digestOf(a)),
      ) as [LoadedCopy, LoadedCopy];
      return (
        theirs.length === 0 ||
        !(keepsRestrictions(scope, own, theirs) || keepsRestrictions(scope, theirs, own))
      );
    };
    return [...copies.values()].flatMap((same) => {
      const differsFrom = unique(distinct.filter((other) => differs(same[0], other)).map(({ path }) => path));
      return same.map((item): Scanned => {
        const { kind, name, path, target, owner, event, commands, url, secrets } = item;
        const sharedWith = same.filter((other) => other !== item).map((other) => other.target.id);
        const state = { enabled: isOn(item), managed: owner !== undefined, source: owner?.source };
        const runs = { event, program: commands.length > 0, commands, url, secrets };
        return { kind, name, target: target.id, path, ...state, sharedWith, ...runs, differsFrom };
      });
    });
  });
}

/** What `disable` has moved out of this scope's files, into snapshots. */
function takenOutItems({ scope, disk }: Workspace, subjects: readonly SnapshotSubject[]): Scanned[] {
  return subjects
    .filter((subject) => subject.isTakenOut && subject.scope === scope.root)
    .flatMap(({ kind, name, file, targets, event, commands, url, secrets }) => {
      const [path, program] = [shownPath(disk, file), commands.length > 0];
      return offItems(targets, { kind, name, path, managed: false, event, program, commands, url, secrets });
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

function disabledEntries({ scope, layers, lock }: Workspace): Scanned[] {
  const wanted = wantedIn(layers);
  const path = show(scope, scope.manifestPath);
  return lock.entries.flatMap((entry) => {
    const { name, source, exec } = entry;
    const kind = placedKind(entry);
    if (!kind) return [];
    const item = wanted.get(lockedKey(entry));
    const off = [
      ...(entry.enabled === false ? entry.targets : []),
      ...((item?.requiredBy ?? item)?.entry.disabledFor ?? []),
    ];
    const commands = (exec?.commands ?? []).map(({ command, args = [] }) => [command, ...args].join(" "));
    const program = exec !== undefined;
    return offItems(off, { kind, name, path, managed: true, source, program, commands, secrets: [] });
  });
}

function strandedNotes({ scope, disk }: Workspace, subjects: readonly SnapshotSubject[]): Note[] {
  const stranded = subjects.filter((subject) => isStranded(scope, subject));
  return [...groupBy(stranded, (subject) => subject.scope)].map(([folder, own]) =>
    warning(
      "kept",
      `${someOf(unique(own.map(label)))} stayed disabled when ${disk.show(folder)} went. Put that folder back to enable them.`,
    ),
  );
}
