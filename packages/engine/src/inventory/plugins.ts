import { basename } from "node:path";
import { baseOf, isPlugin, type Note, portableName, quietly, uniqueBy } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { hostAndPath, parseAddress } from "@palm/sources/internal";
import { type NativePlugin, type PluginMachine, placesIn, type Target } from "@palm/targets";
import type { Workspace } from "../workspace/workspace";
import type { LoadedItem } from "./found";
import { slashed } from "./off-lists";
import type { Scanner } from "./scanner";

/** A plugin that one harness's own manager installed, with what that harness loads of it. */
export interface FoundPlugin extends NativePlugin {
  kind: "plugin";
  target: Target;
  /** Its name with where it is from, which tells it from a namesake that palm or another marketplace brought. */
  id: string;
  /** `folder`, or its one file of code, as reports show it. */
  path: string;
  members: LoadedItem[];
  /** It is itself a file of code. */
  isModule?: boolean;
}

/** The plugins that some harnesses would consider in the scanner's scope. In a project those include the user's. */
export function findPlugins(
  scanner: Scanner,
  targets: readonly Target[],
): { plugins: FoundPlugin[]; problems: Note[] } {
  const scanned = targets.map((target) =>
    scanner.reporting(target, () => [...installed(scanner, target), ...modules(scanner, target)]),
  );
  return {
    plugins: scanned.flatMap(({ result }) => result),
    problems: scanned.flatMap(({ problems }) => problems),
  };
}

function installed(scanner: Scanner, target: Target): FoundPlugin[] {
  const { scope, disk } = scanner.workspace;
  const machine: PluginMachine = {
    ...scanner.probe,
    project: scope.name === "project" ? slashed(scope.root) : undefined,
    locate: (path) => slashed(scope.expand(path)),
  };
  return (target.plugins?.find?.(machine) ?? []).map((plugin) => {
    const { name, marketplace, folder, loads } = plugin;
    const items = uniqueBy(
      loads.flatMap((load) => scanner.read(target, load, load.paths)),
      ({ key }) => key,
    );
    const members = items.map((item) => scanner.withSwitches({ ...item, plugin: name, scope: plugin.scope }));
    const off = machine.exists(folder) ? plugin.off : "its files are gone";
    return {
      ...plugin,
      kind: "plugin",
      target,
      id: `${name}@${marketplace ?? target.id}`,
      path: disk.show(folder),
      off,
      members,
    };
  });
}

function modules({ workspace, walk }: Scanner, target: Target): FoundPlugin[] {
  const { scope, disk } = workspace;
  // palm's own plugin is how its hooks run there, and those are listed.
  const bridges = placesIn(target.hooks?.bridge?.places[scope.name] ?? []).map(({ path }) =>
    scope.expand(path),
  );
  const files = (target.plugins?.modules?.[scope.name] ?? []).flatMap(walk).map(({ file }) => file);
  return files
    .filter((file) => !bridges.includes(file))
    .map((file) => {
      const name = basename(file).replace(/\.\w+$/, "");
      const place = { folder: file, path: disk.show(file), scope: scope.name };
      return {
        kind: "plugin",
        name,
        id: `${name}@${target.id}`,
        target,
        ...place,
        loads: [],
        members: [],
        isModule: true,
      };
    });
}

/** Equal for the addresses of one repository or folder, however they are spelt. */
export function addressKey(address: string): string {
  const parsed = quietly(() => parseAddress(address));
  const place = parsed && parsed.type !== "folder" ? parsed.url : address;
  return hostAndPath(place) ?? place.replace(/(?:\/?\.git)?\/?$/, "");
}

/** The plugin that palm has installed under the same name, from the same repository or folder. */
export function installedTwin(
  { scope, lock }: Workspace,
  { name, origin }: FoundPlugin,
): LockEntry | undefined {
  const addressOf = (source: string): string => lock.sources.get(source)?.url ?? scope.expand(source);
  return lock.entries.find(
    (entry) =>
      isPlugin(entry) &&
      portableName(baseOf(entry.from ?? entry.name)) === portableName(name) &&
      origin !== undefined &&
      addressKey(addressOf(entry.source)) === addressKey(origin.address),
  );
}
