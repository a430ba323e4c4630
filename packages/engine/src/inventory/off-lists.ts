import { isObject, type Json } from "@palm/core/internal";
import { valueAt } from "@palm/merge";
import type { OffFlag, OffList, OffListSubject } from "@palm/targets";
import picomatch from "picomatch";
import type { Scope } from "../scope/scope";
import type { Workspace } from "../workspace/workspace";
import { type ConfigEntry, type LoadedItem, type OffCause, withoutSuffix } from "./found";

/** A loaded item, before its switches are known. */
export type ItemInHarness = Omit<LoadedItem, "offBy" | "forcedBy">;

/** The real paths of the files that hold a list here. A project's file does not count in the home folder. */
export function offListFiles({ scope, disk }: Workspace, files: OffList["files"]): string[] {
  return files.flatMap((file) => {
    if (file.startsWith("<")) return disk.realAnywhere(scope.expand(file));
    return scope.name === "project" ? disk.real(file) : [];
  });
}

export function asListed(
  { expand }: Scope,
  { name, declared, scope, file, inConfig, fields }: ItemInHarness,
): OffListSubject {
  const slashed = (path: string): string => path.replaceAll("\\", "/");
  return {
    name,
    declared,
    scope,
    file: slashed(withoutSuffix(file)),
    locate: (path, folder = "") => slashed(expand(path, expand(folder))),
    matches: (path, glob) => glob !== "" && picomatch.isMatch(path, glob, { dot: true }),
    keys: inConfig?.entry.path ?? [],
    value: inConfig && isObject(fields) ? fields : undefined,
  };
}

/** Everything that switches an item off for one harness, or forces it on. */
export function switchesOf(
  scope: Scope,
  item: ItemInHarness,
  entriesOf: (list: OffList) => ConfigEntry[],
): Pick<LoadedItem, "offBy" | "forcedBy"> {
  const { target, load, kind, file, real, inConfig, fields } = item;
  const { flag } = load;
  const saysOff = (value: Json | undefined, { key, off }: OffFlag): boolean => valueAt(value, [key]) === off;
  const offBy: OffCause[] = file === withoutSuffix(file) ? [] : [{ type: "renamed" }];
  if (flag && saysOff(fields, flag))
    offBy.push(inConfig ? { type: "entry", inConfig, flag } : { type: "by-hand", real });
  const forcedBy: ConfigEntry[] = [];
  let isForcedOff = false;
  for (const list of target.offLists?.filter((other) => other.kind === kind) ?? []) {
    for (const at of entriesOf(list).filter(({ entry }) => list.names(entry, asListed(scope, item)))) {
      isForcedOff ||= list.forcesOff === true;
      if (list.forcesOn) forcedBy.push(at);
      else if (list.flag && !saysOff(at.entry.value, list.flag)) continue;
      else if (list.isPattern?.(at.entry.value)) offBy.push({ type: "by-hand", real: at.real });
      else offBy.push({ type: "entry", inConfig: at, flag: list.flag });
    }
  }
  return { offBy, forcedBy: isForcedOff ? [] : forcedBy };
}
