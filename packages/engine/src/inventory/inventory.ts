import {
  attempt,
  cached,
  ENTITY_KINDS,
  type EntityKind,
  groupBy,
  type Note,
  PalmError,
  quietly,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import type { Load, OffList, Target } from "@palm/targets";
import { findFragment } from "../workspace/claims";
import { companionsOf } from "../workspace/companions";
import { showsIn } from "../workspace/targets";
import type { Workspace } from "../workspace/workspace";
import { configEntriesIn, readConfig } from "./configs";
import { readDocument, shownPath } from "./documents";
import {
  type ConfigEntry,
  entryKey,
  type InventoryItem,
  type InventoryReader,
  type LoadedItem,
} from "./found";
import { type ItemInHarness, offListFiles, switchesOf } from "./off-lists";
import { createWalk, type PathMatch } from "./walk";

export interface Inventory {
  /** One for each item and harness that loads it. */
  found: LoadedItem[];
  /** What a harness would load if a namesake in `found` were not there. */
  hidden: LoadedItem[];
  /** The hooks that palm wrote for an agent or a server. They are part of that entry, and no items of their own. */
  companions: LoadedItem[];
  /** The ids of the harnesses that were looked at. */
  targets: string[];
  /** One for each file that could not be read. */
  problems: Note[];
}

interface InventoryFilter extends Pick<InventoryReader, "skipsOwned"> {
  kinds?: readonly EntityKind[];
}

/** What the harnesses would load in this scope: those that are in use, and any others that are `asked` for. */
export function takeInventory(
  workspace: Workspace,
  asked: readonly string[] = [],
  { kinds = ENTITY_KINDS, skipsOwned }: InventoryFilter = {},
): Inventory {
  const { scope, manifest } = workspace;
  const isInUse = (target: Target): boolean =>
    [...asked, ...(manifest?.targets ?? [])].includes(target.id) ||
    showsIn(scope, target, scope.name) ||
    showsIn(scope, target, "global");
  const scanTarget = createScanner(workspace, kinds, skipsOwned);
  const all = scope.adapters
    .filter((target) => scope.name === "project" || isInUse(target))
    .map((target) => ({ target, ...scanTarget(target) }));
  // In a project, a file that only one harness reads shows that someone there uses it.
  const readers = groupBy(
    all.flatMap(({ found, hidden }) => [...found, ...hidden]),
    ({ key }) => key,
  );
  const kept = all.filter(
    ({ target, found }) => isInUse(target) || found.some(({ key }) => readers.get(key)?.length === 1),
  );
  const problems = kept
    .filter(({ target }) => asked.length === 0 || asked.includes(target.id))
    .flatMap((scanned) => scanned.problems);
  return {
    found: kept.flatMap(({ found }) => found.filter((item) => !isCompanion(item))),
    companions: kept.flatMap(({ found }) => found.filter(isCompanion)),
    hidden: kept.flatMap(({ hidden }) => hidden),
    targets: kept.map(({ target }) => target.id),
    problems: uniqueBy(problems, ({ path, message }) => path ?? message),
  };
}

function isCompanion({ kind, owner, inConfig }: LoadedItem): boolean {
  return inConfig !== undefined && owner !== undefined && owner.kind !== kind;
}

/** Gives the function that finds what one harness loads. What several of them load is read once. */
function createScanner(
  workspace: Workspace,
  kinds: readonly EntityKind[],
  skipsOwned?: boolean,
): (target: Target) => Omit<Inventory, "targets" | "companions"> {
  const { scope, disk } = workspace;
  const reader = { disk, ...ownersIn(workspace), formats: scope.adapters, skipsOwned };
  const documents = new Map<string, InventoryItem[] | PalmError>();
  const paths = new Map<string, string>();
  let errors: Pick<Note, "message" | "path">[] = [];
  const walk = createWalk(workspace, ({ message }) => errors.push({ message }));
  const orNone = <T>(file: string, result: T[] | PalmError): T[] => {
    if (!(result instanceof PalmError)) return result;
    errors.push({ path: disk.show(file), message: result.message });
    return [];
  };

  function read(load: Load, pattern: string, match: PathMatch): InventoryItem[] | PalmError {
    const { kind, container } = load;
    if (!container)
      return cached(documents, `${kind} ${match.file}`, () =>
        attempt(() => readDocument(kind, match, pattern, reader)),
      );
    const at = container.at.map((key) => (key === "<project>" ? scope.root : key));
    return attempt(() => readConfig(load, { ...container, at }, match.real, reader));
  }

  function readOffList({ files, container }: OffList): ConfigEntry[] {
    return files.flatMap((file) => {
      const entries = attempt(() =>
        offListFiles(workspace, [file]).flatMap((real) => configEntriesIn(disk, real, container)),
      );
      // palm lists a manual-only skill to keep it from the model. The user can still start it.
      return orNone(scope.expand(file), entries).filter(({ real, entry }) => !reader.ownerOf(real, entry));
    });
  }

  function itemsOf(target: Target, load: Load): ItemInHarness[] {
    const patterns = (kinds.includes(load.kind) && load[scope.name]) || [];
    return (typeof patterns === "function" ? patterns(scope.probe) : patterns).flatMap((pattern) =>
      walk(pattern).flatMap(({ file, real }) => {
        const path = cached(paths, file, () => shownPath(disk, file));
        const items = orNone(file, read(load, pattern, { file, real }));
        return items.map((item) => ({ ...item, target, load, scope: scope.name, file, path }));
      }),
    );
  }

  return (target) => {
    errors = [];
    const lists = new Map<OffList, ConfigEntry[]>();
    const entriesOf = (list: OffList): ConfigEntry[] => cached(lists, list, () => readOffList(list));
    const byLoad = target.loads.map((load) => itemsOf(target, load));
    const winners = new Set(
      byLoad.flatMap((items) => (items[0]?.load.firstWins ? uniqueBy(items, ({ name }) => name) : items)),
    );
    const [found, hidden]: [LoadedItem[], LoadedItem[]] = [[], []];
    for (const item of uniqueBy(byLoad.flat(), ({ key }) => key))
      (winners.has(item) ? found : hidden).push({ ...item, ...switchesOf(scope, item, entriesOf) });
    const problems = errors.map(({ message, ...about }) =>
      warning("unreadable", message, { ...about, target: target.id }),
    );
    return { found, hidden, problems };
  };
}

function ownersIn({ scope, disk, last }: Workspace): Pick<InventoryReader, "ownerOf" | "isCompanion"> {
  const owners = new Map<string, LockEntry>();
  for (const entry of last.lock.entries) {
    // A file that cannot be read here gets its warning when it is scanned.
    for (const claim of quietly(() => last.claims(entry)) ?? []) {
      const fragment = quietly(() => findFragment(claim, disk));
      if (claim.locked.type === "file") owners.set(claim.real, entry);
      else if (fragment) owners.set(entryKey(claim.real, fragment), entry);
    }
  }
  const isCompanion = (real: string, owner: LockEntry): boolean =>
    last
      .claims(owner)
      .some((claim) => claim.real === real && companionsOf(scope, owner)(claim.locked).length > 0);
  return {
    ownerOf: (real, entry) => owners.get(real) ?? (entry && owners.get(entryKey(real, entry))),
    isCompanion,
  };
}

/** An inventory's problems as a report shows them. Each message names its file already. */
export function unreadableNotes({ problems }: Pick<Inventory, "problems">): Note[] {
  return problems.map(({ path: _, ...note }) => note);
}
