import { attempt, type Container, cached, isObject, type Json, PalmError } from "@palm/core/internal";
import { valueAt } from "@palm/merge";
import type { OffFlag, OffList, OffListSubject } from "@palm/targets";
import picomatch from "picomatch";
import { isInside } from "../scope/paths";
import type { Scope } from "../scope/scope";
import { containerIn } from "../scope/scope";
import type { Workspace } from "../workspace/workspace";
import { configEntriesIn } from "./configs";
import {
  type ConfigEntry,
  entryKey,
  type InventoryReader,
  type LoadedItem,
  type OffCause,
  withoutSuffix,
} from "./found";

/** A loaded item, before its switches are known. */
export type ItemInHarness = Omit<LoadedItem, "offBy" | "forcedBy">;

type Switches = Pick<LoadedItem, "offBy" | "forcedBy">;

export const slashed = (path: string): string => path.replaceAll("\\", "/");

/** The real paths of the files that hold a list here. A project's file does not count in the home folder. */
export function offListFiles({ scope, disk }: Workspace, files: OffList["files"]): string[] {
  return files.flatMap((file) => {
    if (file.startsWith("<")) return disk.realAnywhere(scope.expand(file));
    return scope.name === "project" ? disk.real(file) : [];
  });
}

export function asListed(
  { expand, root, name: here }: Scope,
  { name, declared, scope, file, inConfig, fields, document, plugin }: ItemInHarness,
): OffListSubject {
  const own = isObject(fields) ? fields : undefined;
  return {
    name,
    declared,
    scope,
    file: slashed(withoutSuffix(file)),
    locate: (path, folder = "") => slashed(expand(path, expand(folder))),
    matches: (path, glob) => glob !== "" && picomatch.isMatch(path, glob, { dot: true }),
    keys: inConfig?.entry.path ?? [],
    value: inConfig && own,
    frontmatter: document && own,
    flaws: document?.flaws,
    plugin,
    project: here === "project" ? slashed(root) : undefined,
  };
}

/** Gives the function that tells what switches an item off here, or forces it on. Each list is read once. */
export function createSwitchReader(
  workspace: Workspace,
  ownerOf: InventoryReader["ownerOf"],
  report: (file: string, problem: PalmError) => void,
): (item: ItemInHarness) => Switches {
  const { scope, disk } = workspace;
  const lists = new Map<OffList, ConfigEntry[][]>();
  const entriesIn = (real: string, container: Container): ConfigEntry[] => {
    const { format, at, shorthand } = container;
    const value = disk.shared(real, format).valueAt(at);
    return shorthand !== undefined && typeof value === "string"
      ? [{ real, container, entry: { id: shorthand, hash: "", value, path: at } }]
      : configEntriesIn(disk, real, container);
  };
  const read = (file: string, { container, says }: OffList): ConfigEntry[] => {
    const entries = attempt(() =>
      offListFiles(workspace, [file]).flatMap((real) => entriesIn(real, containerIn(scope, container))),
    );
    if (entries instanceof PalmError) report(scope.expand(file), entries);
    // palm lists a manual-only skill to keep it from the model. The user can still start it.
    return entries instanceof PalmError
      ? []
      : entries.filter(({ real, entry }) => says || !ownerOf(real, entry));
  };
  return (item) =>
    switchesOf(scope, item, (list) => cached(lists, list, () => list.files.map((file) => read(file, list))));
}

const saysOff = (value: Json | undefined, { key, off }: OffFlag): boolean => valueAt(value, [key]) === off;

function switchesOf(
  scope: Scope,
  item: ItemInHarness,
  entriesByFile: (list: OffList) => ConfigEntry[][],
): Switches {
  const { target, load, kind, file, real, inConfig, fields, key } = item;
  const subject = asListed(scope, item);
  const listed = (target.offLists ?? [])
    .filter((list) => list.kind === kind)
    .map((list) => {
      const byFile = entriesByFile(list).map((entries) =>
        entries.filter(({ entry }) => list.names(entry, subject)),
      );
      return { list, ...(list.says ? layered(list.says, byFile) : { entries: byFile.flat(), isOn: false }) };
    });
  const offBy: OffCause[] = file === withoutSuffix(file) ? [] : [{ type: "renamed" }];
  const { flag } = load;
  // Where layers override each other's flag, the item's own entry is one of them.
  const isOverridden = listed.some(
    ({ list, entries, isOn }) =>
      list.flag?.key === flag?.key && (isOn || entries.some((at) => entryKey(at.real, at.entry) === key)),
  );
  if (flag && saysOff(fields, flag) && !isOverridden)
    offBy.push(inConfig ? { type: "entry", inConfig, flag } : { type: "by-hand", real });
  const forcedBy = listed.flatMap(({ list, entries }) => (list.forcesOn ? entries : []));
  for (const { list, entries } of listed.filter(({ list }) => !list.forcesOn))
    for (const at of entries.filter(({ entry }) => !list.flag || saysOff(entry.value, list.flag)))
      offBy.push(
        list.isPattern?.(at.entry.value, at.entry.id)
          ? { type: "by-hand", real: at.real, key: at.container.at.join(".") }
          : {
              type: "entry",
              inConfig: at,
              flag: list.flag,
              isProjects: isInside(scope.root, at.real) || at.container.at.includes(scope.root),
            },
      );
  const isForcedOff = listed.some(({ list, entries }) => list.forcesOff && entries.length > 0);
  return { offBy, forcedBy: isForcedOff ? [] : forcedBy };
}

/** The entries that say "off" and that no "on" outranks. Taking only the first out would uncover the next. */
function layered(
  says: NonNullable<OffList["says"]>,
  byFile: ConfigEntry[][],
): { entries: ConfigEntry[]; isOn: boolean } {
  const ranked = byFile.flatMap((entries) => entries.toReversed()).filter(({ entry }) => says(entry.value));
  const firstOn = ranked.findIndex(({ entry }) => says(entry.value) === "on");
  return { entries: firstOn === -1 ? ranked : ranked.slice(0, firstOn), isOn: firstOn === 0 };
}
