import { attempt, cached, groupBy, type Note, PalmError, uniqueBy, warning } from "@palm/core";
import type { Load, OffList, Target } from "@palm/targets";
import { showsIn } from "../scope/targets";
import type { Workspace } from "../scope/workspace";
import { readConfig } from "./configs";
import { readDocument } from "./documents";
import type { Found, Spot, Thing } from "./found";
import { listedIn, switchesOf } from "./off-lists";
import { ownersIn } from "./owners";
import { createWalk, type Match } from "./walk";

export interface Inventory {
  /** One item for each thing and harness that loads it. */
  found: Found[];
  /** The ids of the harnesses that were looked at. */
  targets: string[];
  /** One for each file that could not be read. */
  notes: Note[];
}

/** What the harnesses would load in this scope: those that are in use, and any others that are `asked` for. */
export function takeInventory(workspace: Workspace, asked: readonly string[] = []): Inventory {
  const { scope, manifest } = workspace;
  const isInUse = (target: Target): boolean =>
    [...asked, ...(manifest?.targets ?? [])].includes(target.id) ||
    showsIn(scope, target, scope.name) ||
    showsIn(scope, target, "global");
  const look = createLook(workspace);
  const all = scope.adapters
    .filter((target) => scope.name === "project" || isInUse(target))
    .map((target) => ({ target, ...look(target) }));
  // In a project, a file that only one harness reads shows that someone there uses it.
  const readers = groupBy(
    all.flatMap(({ found }) => found),
    ({ key }) => key,
  );
  const kept = all.filter(
    ({ target, found }) => isInUse(target) || found.some(({ key }) => readers.get(key)?.length === 1),
  );
  const problems = kept.flatMap(({ target, problems: own }) =>
    own.map(({ message }) => ({ message, target: target.id })),
  );
  const wanted = problems.filter(({ target }) => asked.length === 0 || asked.includes(target));
  return {
    found: kept.flatMap(({ found }) => found),
    targets: kept.map(({ target }) => target.id),
    notes: uniqueBy(wanted, ({ message }) => message).map(({ message, target }) =>
      warning("unreadable", message, { target }),
    ),
  };
}

/** Gives the function that looks for one harness. What several of them load is read once. */
function createLook(workspace: Workspace): (target: Target) => { found: Found[]; problems: PalmError[] } {
  const { scope, disk } = workspace;
  const reader = { disk, owners: ownersIn(workspace) };
  const contents = new Map<string, Thing[] | PalmError>();
  let problems: PalmError[] = [];
  const walk = createWalk(workspace, (problem) => problems.push(problem));
  const orNone = <T>(result: T[] | PalmError): T[] => {
    if (!(result instanceof PalmError)) return result;
    problems.push(result);
    return [];
  };

  function read(load: Load, pattern: string, match: Match): Thing[] {
    const at = load.container?.at.map((key) => (key === "<project>" ? scope.root : key));
    const isNamedByPattern = /\*[^/]*$/.test(pattern);
    const work = (): Thing[] =>
      load.container && at
        ? readConfig(load, { ...load.container, at }, match.real, reader)
        : readDocument(load.kind, { ...match, isNamedByPattern }, reader);
    return orNone(
      load.container ? attempt(work) : cached(contents, `${load.kind} ${match.file}`, () => attempt(work)),
    );
  }

  return (target) => {
    problems = [];
    const lists = new Map<OffList, Spot[]>();
    const entriesOf = (list: OffList): Spot[] =>
      cached(lists, list, () => orNone(attempt(() => listedIn(workspace, list))));
    const sightings = target.loads.flatMap((load) => {
      const paths = load[scope.name] ?? [];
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
      return load.firstWins ? uniqueBy(things, ({ name }) => name) : things;
    });
    const found = uniqueBy(sightings, ({ key }) => key).map((thing) => ({
      ...thing,
      ...switchesOf(scope, thing, entriesOf),
    }));
    return { found, problems };
  };
}
