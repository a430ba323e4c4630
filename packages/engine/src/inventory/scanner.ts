import {
  attempt,
  cached,
  type EntityKind,
  type Note,
  PalmError,
  quietly,
  type ScopeName,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import type { Load, Probe, Target } from "@palm/targets";
import { containerIn } from "../scope/scope";
import { type Claim, findFragment } from "../workspace/claims";
import { companionsOf } from "../workspace/companions";
import { personalOutputs } from "../workspace/personal-outputs";
import type { Workspace } from "../workspace/workspace";
import { readConfig } from "./configs";
import { readDocument, shownPath } from "./documents";
import { entryKey, type InventoryItem, type InventoryReader, type LoadedItem } from "./found";
import { createSwitchReader, type ItemInHarness } from "./off-lists";
import { createWalk, type PathMatch } from "./walk";

/** Reads what harnesses load in one scope. What several of them load is read once. */
export interface Scanner {
  workspace: Workspace;
  /** What the files that fit some patterns hold. */
  read(target: Target, load: Load, patterns: readonly string[]): ItemInHarness[];
  withSwitches(item: ItemInHarness): LoadedItem;
  walk(pattern: string): PathMatch[];
  /** The scope's probe, which here reads each config once, and reports one that is broken. */
  probe: Probe;
  /** Does some work for one harness, and gives a warning for each file that it could not read. */
  reporting<T>(target: Target, work: () => T): { result: T; problems: Note[] };
}

export function createScanner(workspace: Workspace, skipsOwned?: boolean): Scanner {
  const { scope, disk } = workspace;
  const reader = { disk, ...ownersIn(workspace, !skipsOwned), formats: scope.adapters, skipsOwned };
  const documents = new Map<string, InventoryItem[] | PalmError>();
  const paths = new Map<string, string>();
  let problems: Note[] = [];
  const report = (file: string, { message }: PalmError): void => {
    problems.push(warning("unreadable", message, { path: disk.show(file) }));
  };
  const walk = createWalk(workspace, (problem) => problems.push(problem));
  const switchesOf = createSwitchReader(workspace, reader.ownerOf, report);

  function readFile(load: Load, pattern: string, match: PathMatch): InventoryItem[] {
    const { kind, container } = load;
    const items = container
      ? attempt(() => readConfig(load, containerIn(scope, container), match.real, reader))
      : cached(documents, `${kind} ${match.file}`, () =>
          attempt(() => readDocument(load, match, pattern, reader)),
        );
    if (items instanceof PalmError) report(match.file, items);
    return items instanceof PalmError ? [] : items;
  }

  const config: Probe["config"] = (path, format, ...keys) => {
    if (format === "markdown") return scope.probe.config(path, format, ...keys);
    const isInProject = !/^([<~/]|\w:)/.test(path);
    if (isInProject && scope.name === "global") return undefined;
    const file = scope.expand(path);
    const value = attempt(() =>
      disk.shared(isInProject ? disk.real(path) : disk.realAnywhere(file), format).valueAt(keys),
    );
    if (value instanceof PalmError) report(file, value);
    return value instanceof PalmError ? undefined : value;
  };

  return {
    workspace,
    walk,
    probe: { ...scope.probe, config },
    read: (target, load, patterns) =>
      patterns.flatMap((pattern) =>
        walk(pattern).flatMap((match) => {
          const { file } = match;
          const path = cached(paths, file, () => shownPath(disk, file));
          return readFile(load, pattern, match).map((item) => ({
            ...item,
            isPersonal: item.owner && reader.isPersonal(item.owner),
            target,
            load,
            scope: scope.name,
            file,
            path,
          }));
        }),
      ),
    withSwitches: (item) => ({ ...item, ...switchesOf(item) }),
    reporting(target, work) {
      problems = [];
      const result = work();
      return { result, problems: problems.map((note) => ({ ...note, target: target.id })) };
    },
  };
}

/** What one harness loads of some kinds, and what it would load if a namesake were not there. */
export function scanTarget(
  scanner: Scanner,
  target: Target,
  kinds: readonly EntityKind[],
  where: ScopeName = scanner.workspace.scope.name,
): { found: LoadedItem[]; hidden: LoadedItem[] } {
  const { scope } = scanner.workspace;
  const byLoad = target.loads.map((load) => {
    const patterns = (kinds.includes(load.kind) && load[where]) || [];
    return scanner.read(target, load, typeof patterns === "function" ? patterns(scope.probe) : patterns);
  });
  const winners = new Set(
    byLoad.flatMap((items) => (items[0]?.load.firstWins ? uniqueBy(items, ({ name }) => name) : items)),
  );
  const [found, hidden]: [LoadedItem[], LoadedItem[]] = [[], []];
  for (const item of uniqueBy(byLoad.flat(), ({ key }) => key))
    (winners.has(item) ? found : hidden).push(scanner.withSwitches({ ...item, scope: where }));
  return { found, hidden };
}

/** The personal lock is in no one's review, so it explains nothing to the team's `check`. */
function ownersIn(
  workspace: Workspace,
  withPersonal: boolean,
): Pick<InventoryReader, "ownerOf" | "isCompanion" | "isPersonal"> {
  const { scope, disk, last } = workspace;
  const owners = new Map<string, LockEntry>();
  const personal = new Map(
    (withPersonal ? personalOutputs(workspace) : []).flatMap(({ entry, claims }) =>
      entry ? [[entry, claims] as const] : [],
    ),
  );
  // A file that cannot be read here gets its warning when it is scanned.
  const claimsOf = (entry: LockEntry): Claim[] =>
    personal.get(entry) ?? quietly(() => last.claims(entry)) ?? [];
  for (const entry of [...personal.keys(), ...last.lock.entries]) {
    for (const claim of claimsOf(entry)) {
      const fragment = quietly(() => findFragment(claim, disk));
      if (claim.locked.type === "file") owners.set(claim.real, entry);
      else if (fragment) owners.set(entryKey(claim.real, fragment), entry);
    }
  }
  const isCompanion = (real: string, owner: LockEntry): boolean =>
    claimsOf(owner).some(
      (claim) => claim.real === real && companionsOf(scope, owner)(claim.locked).length > 0,
    );
  return {
    ownerOf: (real, entry) => owners.get(real) ?? (entry && owners.get(entryKey(real, entry))),
    isCompanion,
    isPersonal: (owner) => personal.has(owner),
  };
}
