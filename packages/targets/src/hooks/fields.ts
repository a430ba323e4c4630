import { defined, type Handler, type Json, type JsonObject, omit, shellWord } from "@palm/core/internal";
import { droppedFields, noteFor } from "../rendered";
import { inScope } from "../shell/roots";
import { commandFor } from "./command";
import type { HookConversion } from "./conversion";
import { KEY_MAPS, keysFor } from "./harness-keys";

/** A handler's keys and values as the target spells them. */
export function fieldsFor(handler: Handler, event: string, conversion: HookConversion): JsonObject {
  const { target, to, notes } = conversion;
  const { type, timeoutSeconds, options, call = {}, headers } = handler;
  const isCommand = type === "command";
  const accepted = (key: string): boolean =>
    to.keys.options.includes(key) || (!isCommand && key === "prompt");
  const all = { ...options, ...(isCommand ? defined({ shell: call.shell }) : {}) };
  // A key that only states the default loses nothing.
  const lost = Object.keys(all).filter((key) => !accepted(key) && all[key] !== false && key !== "shell");
  const seconds = to.timeoutFor?.(timeoutSeconds) ?? timeoutSeconds;
  const own = keysFor(handler, "harnessKeys", target.id);
  notes.push(
    ...droppedFields(target, seconds && !to.keys.timeout && !own.timeout ? [...lost, "timeout"] : lost),
  );
  if (timeoutSeconds && seconds !== timeoutSeconds) {
    notes.push(
      noteFor(target, "repaired", `Cut a timeout to ${seconds} seconds, the most that the harness takes.`),
    );
  }
  return defined<Json>({
    type: to.keys.typed || !isCommand ? type : undefined,
    ...(isCommand
      ? { [to.keys.command]: lineFor(handler, event, conversion) }
      : { ...omit(call, KEY_MAPS), headers }),
    if: handler.if,
    ...(to.keys.timeout && { [to.keys.timeout]: seconds && Math.ceil(seconds * (to.timeoutPerSecond ?? 1)) }),
    ...Object.fromEntries(Object.entries(all).filter(([key]) => accepted(key))),
    ...own,
  });
}

function lineFor(
  handler: Handler,
  event: string,
  { target, from, to, roots, bridge, markersFor }: HookConversion,
): string {
  const command = commandFor(handler, { from, to: bridge?.wraps ? { ...to, hasBash: false } : to }, roots);
  const quoted = to.expandsAtLoad ? shellWord(command).replace(to.expandsAtLoad, "$$''") : shellWord(command);
  const plain = quoted === shellWord(command) ? command : `bash -c ${quoted}`;
  const line = bridge?.wraps
    ? `node ${inScope(roots, bridge.places[roots.scope])} ${target.id} ${event} ${quoted}`
    : plain;
  const markers = markersFor(handler)
    .map((name) => `$${name}`)
    .join("");
  const startsOutsideProject = to.toProject && roots.scope === "project" && from !== to;
  const whole = `${markers && `[ -z "${markers}" ] || exit 0; `}${startsOutsideProject ? `cd ${to.toProject}; ` : ""}${line}`;
  const needsShell =
    (to.lacksShell && /[^\w @%+:,./-]/.test(whole)) || (from !== to && to.needsShell?.(whole));
  return needsShell ? `sh -c ${shellWord(whole)}` : whole;
}
