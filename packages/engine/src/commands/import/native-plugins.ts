import {
  filled,
  groupBy,
  info,
  label,
  type Note,
  PalmError,
  portableName,
  unique,
  warning,
} from "@palm/core/internal";
import { headOf, withoutCredentials } from "@palm/sources/internal";
import { spell } from "../../hints";
import { takeInventory } from "../../inventory/inventory";
import { addressKey, type FoundPlugin, findPlugins, installedTwin } from "../../inventory/plugins";
import type { Scanner } from "../../inventory/scanner";
import { whyOff } from "../../inventory/states";
import type { StagedWorkspace } from "../../plan/edits";
import type { NamedEntity } from "../../references/reference";
import { selectHere } from "../../resolve/pools";
import { targetsOf } from "../../scope/scope";
import { parseSelector } from "../../selector";
import type { Workspace } from "../../workspace/workspace";
import { switchPlugins } from "../switch/plugins";
import { readSnapshots } from "../switch/snapshots";
import type { ImportDraft } from "./draft";
import { type Imported, type ImportedSource, leftOut } from "./imported";

export const ALL_PLUGINS = "plugin:*";

/** One plugin, as each harness that has it from the same repository. */
type Copies = [FoundPlugin, ...FoundPlugin[]];

/** What an import of the harnesses' own plugins reads, and what it does once their entries are drafted. */
export interface PluginImport {
  imported: Imported;
  /** Switches each off in the harnesses that now get it from palm. Throws if palm cannot install one. */
  takeOver(draft: ImportDraft, isInstallable: boolean): { notes: Note[]; plugins: string[] };
}

const labelOf = ({ kind, id }: FoundPlugin): string => label({ kind, name: id });

function pluginsHere(workspace: Workspace): { scanner: Scanner; all: FoundPlugin[] } {
  const { scanner, targets } = takeInventory(workspace, [], { kinds: [] });
  const { plugins } = findPlugins(scanner, targetsOf(workspace.scope, targets));
  return { scanner, all: plugins.filter(({ switchTo }) => switchTo) };
}

const copiesAmong = (plugins: readonly FoundPlugin[]): Copies[] => [
  ...groupBy(
    plugins,
    ({ name, origin, id }) => `${portableName(name)} ${origin ? addressKey(origin.address) : id}`,
  ).values(),
];

/** A glob is about the plugins of this scope that are on. In a project, one of the user's must be named. */
function choose({ scope }: Workspace, all: readonly FoundPlugin[], typed: string): Copies[] {
  const pool = parseSelector(typed).matches
    ? all.filter((plugin) => plugin.scope === scope.name && !plugin.off)
    : all;
  if (pool.length === 0 && typed === ALL_PLUGINS) return [];
  const namesOf = ({ kind, name, id }: FoundPlugin): NamedEntity[] =>
    [name, id].map((one) => ({ kind, name: one }));
  const picked = selectHere(pool.flatMap(namesOf), typed);
  return copiesAmong(pool).filter((copies) =>
    copies.flatMap(namesOf).some((one) => picked.includes(label(one))),
  );
}

/** The plugins that a name or a glob means, each by the id of its first copy. */
export function pluginsNamed(workspace: Workspace, typed: string): string[] {
  return unique(choose(workspace, pluginsHere(workspace).all, typed).map(([first]) => labelOf(first)));
}

/** The import of those of `typed` that have these ids. */
export async function pluginImport(
  workspace: StagedWorkspace,
  typed: string,
  ids: readonly string[],
): Promise<PluginImport> {
  const { scope } = workspace;
  const { scanner, all } = pluginsHere(workspace);
  const chosen = choose(workspace, all, typed).filter(([first]) => ids.includes(labelOf(first)));
  const costs = chosen.flatMap((copies) =>
    costNotes(workspace, copies, parseSelector(typed).matches === undefined),
  );
  const fresh = chosen.filter(([first]) => !installedTwin(workspace, first));
  const lines = await Promise.all(fresh.map((copies) => lineOf(workspace, scanner, copies)));
  const targets = unique(chosen.flat().map(({ target }) => target.id));

  function takeOver(draft: ImportDraft, isInstallable: boolean): ReturnType<PluginImport["takeOver"]> {
    const replaced = chosen.flatMap((copies) => {
      const line = lines[fresh.indexOf(copies)]?.[0];
      const entry = line ? draft.entries.get(line) : installedTwin(workspace, copies[0]);
      const served = entry && entry.enabled !== false ? (entry.targets ?? draft.manifest.targets) : [];
      const own = copies.filter(({ target }) => served.includes(target.id));
      if (own.length > 0 && isInstallable) return own;
      const { message = "palm would not install it there.", hint } = draft.leftOut.at(-1) ?? {};
      throw new PalmError(
        "E_SOURCE",
        `${label(copies[0])} stays with ${harnessesOf(copies)}: ${withoutCredentials(message)}`,
        {
          hint,
        },
      );
    });
    const { notes } = switchPlugins(workspace, scanner, { chosen: replaced, all, on: false });
    const switched = [
      ...groupBy(
        replaced.filter(({ off }) => !off),
        labelOf,
      ),
    ].map(([name, same]) => {
      const hint = spell(scope, { run: "enable", names: [name] });
      return info("adopted", `Switched off the copy that ${harnessesOf(same)} installed. To get that back:`, {
        entity: label(same[0]),
        hint,
      });
    });
    const warnings = notes.filter(({ level }) => level === "warning");
    return { notes: [...costs, ...warnings, ...switched], plugins: unique(replaced.map(({ id }) => id)) };
  }

  return { imported: { targets, items: lines.flat(), installed: [] }, takeOver };
}

const harnessesOf = (copies: readonly FoundPlugin[]): string =>
  copies.map(({ target }) => target.name).join(", ");

/** What the user loses, or gives away, with palm's copy. Only naming the plugin accepts that. */
function costNotes(workspace: Workspace, copies: Copies, isNamed: boolean): Note[] {
  const { scope, disk } = workspace;
  const parts = unique(copies.flatMap(({ ownParts = [] }) => ownParts));
  const offIn = readSnapshots(workspace).subjects.find(
    (subject) =>
      scope.name === "global" &&
      subject.scope !== scope.root &&
      copies.some((one) => labelOf(one) === label(subject)),
  );
  const costs = [
    parts.length > 0 && `palm cannot install its ${parts.join(" and ")}.`,
    scope.name === "project" &&
      copies.some((one) => one.isPersonal || one.scope === "global") &&
      "It is yours alone, and the files that palm writes are for the team.",
    offIn && `It is off in ${disk.show(offIn.scope)}, where palm's copy is on.`,
  ].filter((cost) => typeof cost === "string");
  if (isNamed || costs.length === 0)
    return costs.map((cost) => warning("left-out", cost, { entity: label(copies[0]) }));
  throw new PalmError("E_CONFLICT", `${costs.join(" ")} To take it over all the same, name it:`, {
    next: { names: [labelOf(copies[0])] },
  });
}

/** A plugin as a line of a manifest. Its first copy gives the commit, and a member that is off in any stays out. */
async function lineOf(
  { scope }: Workspace,
  scanner: Scanner,
  copies: Copies,
): Promise<[ImportedSource, ...Note[]]> {
  const [plugin] = copies;
  const { name, origin, target } = plugin;
  if (!origin)
    throw new PalmError(
      "E_SOURCE",
      `${target.name} records no git repository or folder for ${label(plugin)}.`,
      { next: { run: "scan" } },
    );
  const { address, ref, root, clones = [] } = origin;
  const heads = await Promise.all(clones.map((clone) => headOf(clone, scope.context)));
  const commit = origin.commit ?? heads.find(Boolean);
  const selection = {
    type: "named",
    kind: "plugin",
    name,
    path: root === undefined ? undefined : "",
  } as const;
  const off = copies
    .flatMap(({ members }) => members)
    .filter((member) => member.offBy.length > 0 && whyOff(scanner, member));
  const line = {
    address,
    root,
    ref,
    commit,
    selection,
    spareName: name,
    exclude: filled(unique(off.map(label))),
  };
  const isFolder = /^([~/]|\w:[/\\])/.test(address);
  const unpinned = leftOut(
    `the commit of ${label(plugin)}`,
    `${target.name} does not record it, so palm took the newest.`,
  );
  return commit || isFolder ? [line] : [line, unpinned];
}
