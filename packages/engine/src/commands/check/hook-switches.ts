import { isAbsolute } from "node:path";
import { type Json, label } from "@palm/core/internal";
import { jsonExtensionsIn } from "@palm/merge";
import type { SettingSwitch, SyntaxSwitch } from "@palm/targets";
import { memberOf } from "../../inventory/configs";
import type { LoadedItem } from "../../inventory/found";
import type { Workspace } from "../../workspace/workspace";
import { finding, type Problem } from "./finding";

/** A setting that switches a hook off: its file as shown, and its key or the words for it. */
interface Setting {
  path: string;
  key: string;
  line?: number;
  expected?: Json;
}

/** Finds the hooks that palm installed and that a setting keeps one of their targets from running. */
export function hookSwitchFindings(workspace: Workspace, hooks: readonly LoadedItem[]): Problem[] {
  return hooks.flatMap((hook) => {
    const { owner, target } = hook;
    if (!owner?.targets.includes(target.id)) return [];
    const switches = (target.hookSwitches ?? []).flatMap((each) =>
      "refuses" in each ? refusedSyntax(workspace, each, hook) : settingsOf(workspace, each, hook),
    );
    return [...switches, ...listings(workspace, hook)].map(({ path, key, line, expected }) =>
      finding("hook-off", `It is switched off for ${target.name} by ${key} in ${path}.`, {
        entity: label(owner),
        target: target.id,
        path,
        line,
        fix:
          expected === undefined
            ? `Take ${key} out of ${path}.`
            : `Set ${key} to ${JSON.stringify(expected)} in ${path}.`,
      }),
    );
  });
}

function refusedSyntax(workspace: Workspace, { refuses }: SyntaxSwitch, hook: LoadedItem): Setting[] {
  const { disk } = workspace;
  return ownFiles(hook).flatMap((file) => {
    const [line] = jsonExtensionsIn(disk.text(hook.real)?.text ?? "")[refuses];
    return line === undefined ? [] : { path: disk.show(file), key: `the ${refuses} on line ${line}`, line };
  });
}

/** The file that holds a hook, unless it is another harness's: that has other rules, and the target has its own copy. */
function ownFiles({ load, file }: LoadedItem): string[] {
  return load.marker ? [] : [file];
}

function settingsOf(workspace: Workspace, hookSwitch: SettingSwitch, hook: LoadedItem): Setting[] {
  const { scope, disk } = workspace;
  const { inConfig } = hook;
  const { format, at, offBy, overriddenBy, expected, files = ownFiles(hook) } = hookSwitch;
  const valueIn = (path: string): ReturnType<typeof scope.probe.config> =>
    scope.probe.config(path, format, ...at);
  const isProject = scope.name === "project";
  if (isProject && overriddenBy && valueIn(overriddenBy) !== undefined) return [];
  return files
    .filter((path) => isProject || path.startsWith("<") || isAbsolute(path))
    .flatMap((path) => {
      const value = valueIn(path);
      const keys = value === undefined ? undefined : offBy(value, inConfig && memberOf(inConfig));
      return keys ? { path: disk.show(scope.expand(path)), key: [...at, ...keys].join("."), expected } : [];
    });
}

/** A key in the hook's own entry is a change to that entry, and has its finding already. */
function listings({ disk }: Workspace, { offBy, inConfig: own }: LoadedItem): Setting[] {
  return offBy.flatMap((cause) => {
    if (cause.type !== "entry" || cause.inConfig === own) return [];
    const list = cause.inConfig.container.at.join(".");
    return { path: disk.show(cause.inConfig.real), key: list ? `its entry under ${list}` : "its line" };
  });
}
