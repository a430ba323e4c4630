import { info, label, type Note, warning } from "@palm/core/internal";
import type { Context, WriteOptions } from "../../context";
import type { LoadedItem } from "../../inventory/found";
import { runPipeline } from "../../pipeline/run";
import type { Item, Report } from "../../report";
import { checkRequest } from "../../scope/request";
import { inScope } from "../../scope/scope";
import { checkTargets } from "../../workspace/targets";
import { decideSwitch, type Switched } from "./decide";
import { decidePersonalSwitch } from "./personal";

/** What to switch off or on. */
export interface SwitchRequest extends WriteOptions {
  /** Each a `[kind:]name` or a glob, as `scan` shows it. */
  names: readonly string[];
  /** The harnesses to switch it for. All that load it unless given. */
  targets?: readonly string[];
}

/** A report whose items are just what was named. */
export type SwitchReport = Omit<Report, "items"> & { items: Switched[] };

/** Switches items off so that `enable` gives back the same bytes, whoever wrote them. */
export function disable(context: Context, request: SwitchRequest): Promise<SwitchReport> {
  return setSwitch(context, request, false);
}

/** Switches items on again. It never overwrites something that has taken their place. */
export function enable(context: Context, request: SwitchRequest): Promise<SwitchReport> {
  return setSwitch(context, request, true);
}

async function setSwitch(context: Context, request: SwitchRequest, on: boolean): Promise<SwitchReport> {
  const call = { ...checkRequest(request, "names"), run: on ? "enable" : "disable" };
  const { picked, others, loaded, ...report } = await inScope(context, call, (scope) => {
    if (request.targets) checkTargets(scope, request.targets);
    return runPipeline(scope, {
      decide: (workspace) => (workspace.team ? decidePersonalSwitch : decideSwitch)(workspace, request, on),
    });
  });
  const own = report.items.filter((item) => item.status !== "unchanged" || picked.has(label(item)));
  const isIdle = (entity: string): boolean =>
    report.changes.length + others.length === 0 &&
    !loaded.some((item) => label(item) === entity) &&
    !report.notes.some((note) => note.entity === entity && ["kept", "skipped-target"].includes(note.code));
  const idle = [...picked]
    .filter(isIdle)
    .map((entity) => info("kept", `It is ${on ? "on" : "off"} already.`, { entity }));
  return {
    ...report,
    items: [...own.map((item) => ({ ...item, managed: true })), ...others],
    notes: [...report.notes, ...stillLoadedNotes(loaded, own), ...idle],
  };
}

/** A copy that stays for another target is still loaded by a harness that reads the same place. */
function stillLoadedNotes(loaded: readonly LoadedItem[], items: readonly Item[]): Note[] {
  return loaded.flatMap((copy) => {
    const [entity, target, path] = [label(copy), copy.target.id, copy.path];
    const item = items.find((other) => label(other) === entity);
    const message = `Still loaded from ${path}, which is shared with ${item?.targets.join(", ")}.`;
    const stays = item?.paths.some((other) => other === path || other === `${path}/`);
    return stays ? [warning("shared", message, { entity, target, path })] : [];
  });
}
