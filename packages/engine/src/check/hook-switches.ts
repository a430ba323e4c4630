import { isAbsolute } from "node:path";
import { label } from "@palm/core/internal";
import type { HookSwitch } from "@palm/targets/internal";
import { memberOf } from "../inventory/configs";
import type { Found } from "../inventory/found";
import { takeInventory } from "../inventory/inventory";
import type { Workspace } from "../scope/workspace";
import { type Finding, finding } from "./finding";

/** A setting that switches a hook off: its file as shown, and its key. */
interface Setting {
  path: string;
  key: string;
}

/** Finds the hooks that palm installed and that a setting keeps one of their targets from running. */
export function hookSwitchFindings(workspace: Workspace): Finding[] {
  if (!workspace.lock.entries.some(({ kind }) => kind === "hook")) return [];
  return takeInventory(workspace, [], ["hook"]).found.flatMap((hook) => {
    const { owner, target } = hook;
    if (!owner?.targets.includes(target.id)) return [];
    const switches = (target.hookSwitches ?? []).flatMap((each) => settingsOf(workspace, each, hook));
    return [...switches, ...listings(workspace, hook)].map(({ path, key }) =>
      finding("hook-off", `It is switched off for ${target.name} by ${key} in ${path}.`, {
        entity: label(owner),
        target: target.id,
        path,
        fix: `Take ${key} out of ${path}.`,
      }),
    );
  });
}

function settingsOf({ scope, disk }: Workspace, hookSwitch: HookSwitch, { file, spot }: Found): Setting[] {
  const { format, at, offBy, overriddenBy, files = [file] } = hookSwitch;
  const valueIn = (path: string): ReturnType<typeof scope.probe.config> =>
    scope.probe.config(path, format, ...at);
  const isProject = scope.name === "project";
  if (isProject && overriddenBy && valueIn(overriddenBy) !== undefined) return [];
  return files
    .filter((path) => isProject || path.startsWith("<") || isAbsolute(path))
    .flatMap((path) => {
      const value = valueIn(path);
      const keys = value === undefined ? undefined : offBy(value, spot && memberOf(spot));
      return keys ? { path: disk.show(scope.expand(path)), key: [...at, ...keys].join(".") } : [];
    });
}

/** A key in the hook's own entry is a change to that entry, and has its finding already. */
function listings({ disk }: Workspace, { offBy, spot: own }: Found): Setting[] {
  return offBy.flatMap((cause) => {
    if (cause.type !== "entry" || cause.spot === own) return [];
    const list = cause.spot.container.at.join(".");
    return { path: disk.show(cause.spot.real), key: list ? `its entry under ${list}` : "its line" };
  });
}
