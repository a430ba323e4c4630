import { canonicalJson, filled, type Hook, info, type Note, omit, uniqueBy } from "@palm/core/internal";
import { foreignFiles } from "../loading";
import type { RenderSetting } from "../places";
import { fileOutput, type Placement, type Rendered, type RenderedCommand } from "../rendered";
import { conversionFor, type HookConversion } from "./conversion";
import { convertHandler } from "./handler";
import { keysFor } from "./harness-keys";
import { outputsFor } from "./outputs";
import { runsCode } from "./read";

export function renderHook(hook: Hook, { target, path, place }: Placement, setting: RenderSetting): Rendered {
  const { scope } = setting;
  const conversion = { ...conversionFor(hook, target, setting), markersFor: markersOf(hook, path, setting) };
  const { variant, to, bridge } = conversion;
  const all = (variant?.handlers ?? []).flatMap((handler) => {
    const notes: Note[] = [];
    const converted = convertHandler(handler, { ...conversion, notes });
    conversion.notes.push(
      ...notes.map((note) => ({ path: variant?.path, fields: [handler.event], ...note })),
    );
    return converted;
  });
  // Two handlers of one identity would be one entry to the lock, and a harness may run them as one too.
  const written = uniqueBy(all, ({ event, matcher, fields }) =>
    canonicalJson([event, matcher, omit(fields, [to.keys.timeout ?? "", ...to.keys.options])]),
  );

  const runs = written
    .filter(({ handler }) => runsCode(handler))
    .map(({ handler, fields, group }): RenderedCommand => {
      const command = String(fields[to.keys.command] ?? fields.url ?? fields.tool);
      const keys = filled({ ...group, ...keysFor(handler, "harnessKeys", target.id) });
      return {
        target: target.id,
        path,
        of: handler,
        command: keys ? `${command}  with ${canonicalJson(keys)}` : command,
      };
    });
  if (bridge && runs.length > 0) {
    conversion.notes.push(
      info("bridged", `Runs through palm's bridge, ${bridge.places[scope]}.`, { target: target.id }),
    );
  }
  return {
    outputs: [
      ...(bridge && runs.length > 0 ? [fileOutput(bridge.places[scope], bridge.text)] : []),
      ...outputsFor(written, { name: hook.name, path, at: place.at }, to),
    ],
    notes: uniqueBy(conversion.notes, ({ message }) => message),
    runs,
  };
}

/**
 * Under `loadOnce`, a harness that also reads this file must pass over a handler if it has a copy of its
 * own, or would ignore the handler's filter. Otherwise this copy is the only one that it could run.
 */
function markersOf(hook: Hook, path: string, setting: RenderSetting): HookConversion["markersFor"] {
  const readers = (setting.loadOnce ? setting.targets : []).flatMap((target) =>
    foreignFiles(target, "hook", setting.scope).flatMap(({ path: read, marker }) =>
      read === path && marker ? [{ marker, own: conversionFor(hook, target, setting) }] : [],
    ),
  );
  return (handler) => {
    const isServed = ({ own }: (typeof readers)[number]): boolean =>
      own.from === own.to || convertHandler(handler, own).length > 0;
    return readers
      .filter((reader) => handler.if !== undefined || isServed(reader))
      .map(({ marker }) => marker);
  };
}
