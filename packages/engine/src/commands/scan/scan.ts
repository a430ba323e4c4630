import { attempt, KINDS, label, PalmError, sortBy, unique, uniqueBy, warning } from "@palm/core/internal";
import type { Context } from "../../context";
import type { LoadedItem } from "../../inventory/found";
import { type Inventory, takeInventory, unreadableNotes } from "../../inventory/inventory";
import { findPlugins } from "../../inventory/plugins";
import { promptSizes } from "../../inventory/prompt-sizes";
import { whyOff, withNamesakes, withPaths } from "../../inventory/states";
import type { InLayer } from "../../report";
import { checkRequest } from "../../scope/request";
import { inScope, type Scope, targetsOf } from "../../scope/scope";
import { checkTargets } from "../../workspace/targets";
import { layerOf, lockedKey, wantedIn } from "../../workspace/wanted";
import { bareWorkspace, openWorkspace, type Workspace } from "../../workspace/workspace";
import { readSnapshots } from "../switch/snapshots";
import { type ItemVerdict, loadedItems, pluginItems } from "./items";
import type { Scanned, ScanReport, ScanRequest } from "./report";
import { disabledEntries, strandedNotes, takenOutItems } from "./taken-out";

/** Everything that the harnesses would load in a scope, whoever wrote it. It writes nothing, and starts nothing. */
export async function scan(context: Context, request: ScanRequest = {}): Promise<ScanReport> {
  const { targets: only, tokens } = checkRequest(request);
  const call = { run: "scan", targets: only, tokens };
  return inScope(context, call, async (scope) => {
    if (only) checkTargets(scope, only);
    const { workspace, damage } = openAnyway(scope);
    const inventory = takeInventory(workspace, only);
    const targets = [...(only ?? inventory.targets)];
    const home = context.global
      ? undefined
      : await inScope({ ...context, global: true, local: false }, call, (own) =>
          takeInventory(openAnyway(own).workspace, targets),
        );
    const loaded = loadedHere(inventory, home, { targets, tokens });
    const { subjects, damaged } = readSnapshots(workspace);
    // A harness may still load the copy that palm wrote for another.
    const owned = new Set(
      inventory.found.flatMap(({ owner, target }) => (owner ? `${label(owner)} ${target.id}` : [])),
    );
    const gone = [
      ...takenOutItems(workspace, subjects),
      ...disabledEntries(workspace).filter((item) => !owned.has(`${label(item)} ${item.target}`)),
    ].map((item) => (tokens ? { ...item, tokens: 0 } : item));
    const items = inOrder(
      [...loaded.items, ...gone].filter(({ target }) => only?.includes(target) ?? true),
      tokens,
    );
    const read = tokens && home ? [inventory, home] : [inventory];
    const problems = uniqueBy(
      [...read.flatMap((one) => one.problems), ...loaded.problems],
      ({ path, message }) => path ?? message,
    );
    return {
      items,
      targets,
      inHome: loaded.inHome,
      totals: tokens ? targets.map((target) => totalOf(items, target)) : undefined,
      notes: [
        ...[...damage, ...damaged].map(({ message }) => warning("unreadable", message.split("\n")[0] ?? "")),
        ...unreadableNotes({ problems: [...problems, ...inventory.deadLinks] }),
        ...strandedNotes(workspace, subjects),
      ],
    };
  });
}

/** palm's own files being broken only hides which items are palm's. */
function openAnyway(scope: Scope): { workspace: Workspace; damage: PalmError[] } {
  const opened = attempt(() => openWorkspace(scope));
  return opened instanceof PalmError
    ? { workspace: bareWorkspace(scope), damage: [opened] }
    : { workspace: opened, damage: [] };
}

/** A project's scan has those of the user's things that its settings switch, and with `tokens` all of them. */
function loadedHere(
  { found, scanner }: Inventory,
  home: Inventory | undefined,
  { targets, tokens }: { targets: string[]; tokens?: boolean },
): Pick<ScanReport, "items" | "inHome"> & Pick<Inventory, "problems"> {
  const { scope } = scanner.workspace;
  const native = findPlugins(scanner, targetsOf(scope, targets));
  const plugins = native.plugins.map((plugin) => ({
    ...plugin,
    off: plugin.off && withPaths(scanner, plugin.off),
  }));
  const own = new Set(found.map(({ target, key }) => `${target.id} ${key}`));
  const users = (home?.found ?? [])
    .filter(({ target, key }) => targets.includes(target.id) && !own.has(`${target.id} ${key}`))
    .map((item) => ({ item: scanner.withSwitches(item), isOnAtHome: home && !whyOff(home.scanner, item) }));
  const states = withNamesakes([
    ...[...found, ...users.map(({ item }) => item)].map((item) => ({ item, off: whyOff(scanner, item) })),
    ...plugins.flatMap(({ members, off }) =>
      members.map((item) => ({ item, off: off ? "its plugin is off" : whyOff(scanner, item) })),
    ),
  ]);
  const reasons = new Map(states.map(({ item, off }) => [item, off]));
  const sizes = tokens ? promptSizes(scanner, states) : undefined;
  const wanted = wantedIn(scanner.workspace.layers);
  const layerAt = ({ owner, isPersonal, scope: name }: LoadedItem): InLayer | undefined =>
    owner &&
    layerOf(
      { name, isPersonal },
      isPersonal || name !== scope.name ? undefined : wanted.get(lockedKey(owner)),
    );
  const verdictOn: ItemVerdict = (item) => ({
    off: reasons.get(item),
    tokens: sizes?.get(item),
    ...layerAt(item),
  });
  const isShown = ({ item, isOnAtHome }: (typeof users)[number]): boolean =>
    tokens || isOnAtHome === Boolean(reasons.get(item));
  const rest: LoadedItem[] = users.filter((one) => !isShown(one) && one.isOnAtHome).map(({ item }) => item);
  return {
    items: [
      ...loadedItems(scope, found, verdictOn),
      ...(home
        ? loadedItems(
            home.scanner.workspace.scope,
            users.filter(isShown).map(({ item }) => item),
            verdictOn,
          )
        : []),
      ...plugins.flatMap((plugin) => pluginItems(scope, plugin, verdictOn)),
    ],
    inHome: unique(rest.map(({ key }) => key)).length,
    problems: native.problems,
  };
}

/** By kind and name, with each plugin's members after it. With `tokens`, the largest first, and then the unknown ones. */
function inOrder(items: readonly Scanned[], tokens = false): Scanned[] {
  const sorted = sortBy(items, ({ kind, name, path, plugin, target }) => {
    const rank = kind === "plugin" ? 0 : KINDS.indexOf(kind) + 1;
    return `${plugin ? `1 ${plugin} ${target}` : "0"}\n${rank} ${name.toLowerCase()}\n${path}`;
  });
  const weight = ({ tokens: size = 0 }: Scanned): number => size ?? 0.5;
  return tokens ? sorted.toSorted((a, b) => weight(b) - weight(a)) : sorted;
}

function totalOf(items: readonly Scanned[], target: string): NonNullable<ScanReport["totals"]>[number] {
  const sizes = items.filter((item) => item.target === target).map(({ tokens }) => tokens);
  const tokens = sizes.reduce<number>((sum, size) => sum + (size ?? 0), 0);
  return { target, tokens, unknown: sizes.filter((size) => size === null).length };
}
