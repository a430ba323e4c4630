import {
  attempt,
  baseOf,
  cached,
  ENTITY_KINDS,
  type EntityKind,
  groupBy,
  type Note,
  PalmError,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import type { Load, OffList, Target } from "@palm/targets";
import { showsIn } from "../workspace/targets";
import type { Workspace } from "../workspace/workspace";
import { readConfig } from "./configs";
import { readDocument } from "./documents";
import type { ConfigEntry, InventoryItem, LoadedItem } from "./found";
import { listedIn, switchesOf } from "./off-lists";
import { ownersIn } from "./owners";
import { createWalk, type Match } from "./walk";

interface Problem {
  /** The file, where it is known. */
  path?: string;
  message: string;
}

export interface Inventory {
  /** One item for each thing and harness that loads it. */
  found: LoadedItem[];
  /** What a harness would load if a namesake in `found` were not there. */
  hidden: LoadedItem[];
  /** The ids of the harnesses that were looked at. */
  targets: string[];
  /** One for each file that could not be read. */
  problems: Note[];
}

/** What the harnesses would load in this scope: those that are in use, and any others that are `asked` for. */
export function takeInventory(
  workspace: Workspace,
  asked: readonly string[] = [],
  kinds: readonly EntityKind[] = ENTITY_KINDS,
): Inventory {
  const { scope, manifest } = workspace;
  const isInUse = (target: Target): boolean =>
    [...asked, ...(manifest?.targets ?? [])].includes(target.id) ||
    showsIn(scope, target, scope.name) ||
    showsIn(scope, target, "global");
  const look = createLook(workspace, kinds);
  const all = scope.adapters
    .filter((target) => scope.name === "project" || isInUse(target))
    .map((target) => ({ target, ...look(target) }));
  // In a project, a file that only one harness reads shows that someone there uses it.
  const readers = groupBy(
    all.flatMap(({ found, hidden }) => [...found, ...hidden]),
    ({ key }) => key,
  );
  const kept = all.filter(
    ({ target, found }) => isInUse(target) || found.some(({ key }) => readers.get(key)?.length === 1),
  );
  const problems = kept.flatMap(({ target, problems: own }) =>
    own.map((problem) => ({ ...problem, target: target.id })),
  );
  const wanted = problems.filter(({ target }) => asked.length === 0 || asked.includes(target));
  return {
    found: kept.flatMap(({ found }) => found),
    hidden: kept.flatMap(({ hidden }) => hidden),
    targets: kept.map(({ target }) => target.id),
    problems: uniqueBy(wanted, ({ path, message }) => path ?? message).map(({ message, ...about }) =>
      warning("unreadable", message, about),
    ),
  };
}

/** Gives the function that looks for one harness. What several of them load is read once. */
function createLook(
  workspace: Workspace,
  kinds: readonly EntityKind[],
): (target: Target) => Pick<Inventory, "found" | "hidden"> & { problems: Problem[] } {
  const { scope, disk } = workspace;
  const reader = { disk, owners: ownersIn(workspace), formats: scope.adapters };
  const contents = new Map<string, InventoryItem[] | PalmError>();
  let problems: Problem[] = [];
  const walk = createWalk(workspace, ({ message }) => problems.push({ message }));
  const orNone = <T>(file: string, result: T[] | PalmError): T[] => {
    if (!(result instanceof PalmError)) return result;
    problems.push({ path: disk.show(file), message: result.message });
    return [];
  };

  function read(load: Load, pattern: string, match: Match): InventoryItem[] {
    const at = load.container?.at.map((key) => (key === "<project>" ? scope.root : key));
    const isNamedByPattern = baseOf(pattern).includes("*");
    const work = (): InventoryItem[] =>
      load.container && at
        ? readConfig(load, { ...load.container, at }, match.real, reader)
        : readDocument(load.kind, { ...match, isNamedByPattern }, reader);
    return orNone(
      match.file,
      load.container ? attempt(work) : cached(contents, `${load.kind} ${match.file}`, () => attempt(work)),
    );
  }

  return (target) => {
    problems = [];
    const lists = new Map<OffList, ConfigEntry[]>();
    const entriesOf = (list: OffList): ConfigEntry[] =>
      cached(lists, list, () =>
        list.files.flatMap((file) =>
          orNone(
            scope.expand(file),
            attempt(() => listedIn(workspace, { ...list, files: [file] })),
          ),
        ),
      );
    const losers = new Set<InventoryItem>();
    const sightings = target.loads.flatMap((load) => {
      const paths = (kinds.includes(load.kind) && load[scope.name]) || [];
      const things = (typeof paths === "function" ? paths(scope.probe) : paths).flatMap((pattern) =>
        walk(pattern).flatMap((match) =>
          read(load, pattern, match).map((thing) => ({
            ...thing,
            target,
            load,
            scope: scope.name,
            file: match.file,
          })),
        ),
      );
      const winners = new Set(load.firstWins ? uniqueBy(things, ({ name }) => name) : things);
      for (const thing of things) if (!winners.has(thing)) losers.add(thing);
      return things;
    });
    const [found, hidden]: [LoadedItem[], LoadedItem[]] = [[], []];
    for (const thing of uniqueBy(sightings, ({ key }) => key))
      (losers.has(thing) ? hidden : found).push({ ...thing, ...switchesOf(scope, thing, entriesOf) });
    return { found, hidden, problems };
  };
}

/** An inventory's problems as a report shows them. Each message names its file already. */
export function unreadableNotes({ problems }: Pick<Inventory, "problems">): Note[] {
  return problems.map(({ path: _, ...note }) => note);
}
