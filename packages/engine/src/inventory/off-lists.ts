import { isObject } from "@palm/core/internal";
import { valueAt } from "@palm/merge";
import type { Listed, OffList } from "@palm/targets";
import picomatch from "picomatch";
import type { Scope } from "../scope/scope";
import type { Workspace } from "../workspace/workspace";
import { configEntriesIn, memberOf } from "./configs";
import { withoutSuffix } from "./documents";
import type { Cause, ConfigEntry, LoadedItem } from "./found";

type Sighting = Omit<LoadedItem, "offBy" | "forcedBy">;

/** The real paths of the files that hold a list here. A project's file does not count in the home folder. */
export function filesOf({ scope, disk }: Workspace, { files }: OffList): string[] {
  return files.flatMap((file) => {
    if (file.startsWith("<")) return disk.realAnywhere(scope.expand(file));
    return scope.name === "project" ? disk.real(file) : [];
  });
}

export function listedIn(workspace: Workspace, list: OffList): ConfigEntry[] {
  return filesOf(workspace, list).flatMap((real) => configEntriesIn(workspace.disk, real, list.container));
}

export function asListed({ expand }: Scope, { name, declared, scope, file, inConfig }: Sighting): Listed {
  const slashed = (path: string): string => path.replaceAll("\\", "/");
  const member = inConfig && memberOf(inConfig);
  return {
    name,
    declared,
    scope,
    file: slashed(withoutSuffix(file)),
    locate: (path, folder = "") => slashed(expand(path, expand(folder))),
    matches: (path, glob) => glob !== "" && picomatch.isMatch(path, glob, { dot: true }),
    keys: inConfig?.entry.path ?? [],
    value: isObject(member) ? member : undefined,
  };
}

/** Everything that switches a thing off for one harness, or forces it on. */
export function switchesOf(
  scope: Scope,
  thing: Sighting,
  entriesOf: (list: OffList) => ConfigEntry[],
): Pick<LoadedItem, "offBy" | "forcedBy"> {
  const {
    target,
    load: { flag },
    kind,
    file,
    real,
    inConfig,
  } = thing;
  const listing = (target.offLists ?? [])
    .filter((list) => list.kind === kind)
    .flatMap((list) =>
      entriesOf(list)
        .filter(({ entry }) => list.names(entry, asListed(scope, thing)))
        .map((at) => ({ list, at })),
    );
  const inLists = listing
    .filter(
      ({ list, at }) =>
        !list.forcesOn && (!list.flag || valueAt(at.entry.value, [list.flag.key]) === list.flag.off),
    )
    .map(
      ({ list, at }): Cause =>
        list.isPattern?.(at.entry.value)
          ? { type: "by-hand", real: at.real }
          : { type: "entry", inConfig: at, flag: list.flag },
    );
  const own: Cause = inConfig ? { type: "entry", inConfig, flag } : { type: "by-hand", real };
  return {
    offBy: [
      ...(file === withoutSuffix(file) ? [] : [{ type: "renamed" } as const]),
      ...(flag && thing.says(flag) ? [own] : []),
      ...inLists,
    ],
    forcedBy: listing.some(({ list }) => list.forcesOff)
      ? []
      : listing.filter(({ list }) => list.forcesOn).map(({ at }) => at),
  };
}
