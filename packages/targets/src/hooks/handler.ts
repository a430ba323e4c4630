import {
  defined,
  filled,
  type Handler,
  type HookVariant,
  type Json,
  type JsonObject,
  type Note,
  nearest,
  omit,
  own,
  pickBy,
  spaced,
} from "@palm/core/internal";
import { cosmetic, droppedFields, noteFor } from "../rendered";
import type { Roots } from "../shell/roots";
import type { Target } from "../target";
import { type Route, routeFor } from "./bridging";
import { lineFor } from "./command";
import { KEY_MAPS, keysFor } from "./harness-keys";
import { type ConvertedMatcher, splitArguments, TOOL_EVENTS } from "./matchers";
import type { WrittenHandler } from "./outputs";
import { eventNames, type HookSupport } from "./support";
import { authorsPowerShell, EARLY_EXIT_ON_WINDOWS, throughGitBash, withPowerShellSetUp } from "./windows";

/** How one hook gets from the dialect it was written in to a target's. */
export interface HookConversion {
  target: Target;
  /** The variant in the target's dialect, or else the first. */
  variant: HookVariant | undefined;
  from: HookSupport;
  to: HookSupport;
  roots: Roots;
  /** Whether a handler that needs a bridge gets one. */
  isBridging: boolean;
  /** The other harnesses that load this file and must not run this handler from it, with the variable that marks each. */
  othersFor(handler: Handler): { marker: string; windowsKey?: string }[];
  notes: Note[];
}

const BLOCKING_EVENTS = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SubagentStop"];

/** What a target gets for one handler. Nothing, with a note, when it cannot run it. */
export function convertHandler(original: Handler, conversion: HookConversion): WrittenHandler[] {
  const { target, from, to, notes } = conversion;
  const subject = spaced(original.event, original.matcher);
  const skip = (reason: string, fields = [original.event], fix?: string): WrittenHandler[] => {
    notes.push(noteFor(target, "skipped-target", `Skipped the ${subject} handler: ${reason}.`, fields, fix));
    return [];
  };
  const split = splitArguments(original.matcher);
  const handler = split ? { ...original, matcher: split.tool, if: split.condition } : original;
  const route = routeFor(handler, conversion);
  const obstacle = obstacleTo(handler, route, conversion);
  if (obstacle) return skip(obstacle, [original.if ?? original.event]);
  const moved = `Moved ${original.matcher} from the matcher, where it never fires, to "if".`;
  if (split) notes.push(noteFor(target, "repaired", moved));

  const { event: neutral, bridge } = route;
  const row = to.events.find(([name]) => name === neutral);
  const isOwn = from === to && !bridge && (neutral !== undefined || to.ownEvents.includes(handler.event));
  const event = isOwn ? handler.event : row?.[1];
  if (event === undefined) {
    const known = eventNames(from);
    const [meant] = known.includes(handler.event) ? [] : nearest(handler.event, known);
    return skip("the harness has no such event", [handler.event], meant && `Did you mean ${meant}?`);
  }
  const converted: ConvertedMatcher = isOwn ? { matchers: [handler.matcher] } : route.converted;
  if ("skip" in converted) return skip(converted.skip, [`"${handler.matcher}"`, handler.event]);
  if (!isOwn && !bridge && to.needsBridge?.includes(neutral ?? "")) {
    const remedy = from.matchers.isNeutral ? ", and bridgeHooks is false" : "";
    return skip(`the harness would take a script's silence for a refusal${remedy}`);
  }

  const { remark, isHarmless, fix } = converted;
  const note = noteFor(target, "activation", `The ${subject} handler ${remark}.`, undefined, fix);
  if (remark) notes.push(isHarmless ? cosmetic(note) : note);
  if (!isOwn && handler.type === "command") notes.push(...caveatsFor(route, converted.matchers, conversion));
  const fields = fieldsFor(handler, route, conversion);
  const slots =
    to.matchers
      .eventsFor?.(event, converted.matchers[0])
      ?.map((one) => ({ event: one, matcher: undefined })) ??
    converted.matchers.map((matcher) => ({ event, matcher }));
  const group = keysFor(handler, "groupKeys", target.id);
  return slots.map((slot) => ({
    ...slot,
    fields,
    group,
    handler: original,
    isBridged: bridge !== undefined,
  }));
}

/** Where a script that was written for one harness may be misunderstood by another. */
function caveatsFor(
  { event = "", bridge }: Route,
  matchers: (string | undefined)[],
  conversion: HookConversion,
): Note[] {
  const { target, from, to } = conversion;
  const isTranslated =
    bridge !== undefined && (from.matchers.isNeutral || from.protocol?.dialect !== undefined);
  const caveat = own(bridge?.wraps ? to.bridgedCaveats : to.caveats, event);
  const seesEdits =
    event.endsWith("ToolUse") && matchers.some((matcher) => /Edit|Write/.test(matcher ?? "Edit"));
  const messages = [
    caveat,
    seesEdits && !bridge && to.editCaveat,
    BLOCKING_EVENTS.includes(event) &&
      to.blocksOn?.includes(event) === false &&
      `A ${event} hook runs, but cannot block.`,
    !from.matchers.isNeutral &&
      !isTranslated &&
      !caveat &&
      "It was written for another harness's input and answers, which are not translated.",
  ];
  return messages.flatMap((message) => (message ? [noteFor(target, "unsupported", message)] : []));
}

function obstacleTo(
  handler: Handler,
  { event = "", bridge }: Route,
  conversion: HookConversion,
): string | undefined {
  const { from, to } = conversion;
  const { type, command, options, call } = handler;
  if (handler.if !== undefined && !to.keys.condition && !(bridge && TOOL_EVENTS.includes(event)))
    return `the harness would ignore its filter ${handler.if}, and run it on every call`;
  if (type !== "command" && !(to.types?.includes(type) && (from === to || type === "prompt"))) {
    return `a hook of type ${type} has no equivalent there`;
  }
  // One handler without what its type needs can cost every hook in the file.
  const content = own<Json | undefined>(
    { command, prompt: options.prompt, agent: options.prompt, http: call?.url, mcp_tool: call?.tool },
    type,
  );
  if (typeof (content ?? authorsPowerShell(handler, conversion)) !== "string")
    return `it has no ${type === "command" ? "command for a POSIX shell" : "content"}`;
  return call?.shell === "powershell" ? "its command is for PowerShell" : undefined;
}

/** A handler's line for each system, by the key that holds it. */
function linesFor(handler: Handler, route: Route, conversion: HookConversion): JsonObject {
  const { to, isBridging, othersFor } = conversion;
  const line = handler.command === undefined ? undefined : lineFor(handler, route, conversion);
  const authors = authorsPowerShell(handler, conversion);
  const generated = isBridging && line !== undefined ? throughGitBash(line) : undefined;
  // PowerShell cannot read the line's own early exit, and Copilot takes that failure for a refusal of every tool.
  const exits = othersFor(handler).flatMap(({ windowsKey }) =>
    windowsKey ? [[windowsKey, EARLY_EXIT_ON_WINDOWS]] : [],
  );
  return defined<Json>({
    [to.keys.command]: line,
    ...Object.fromEntries(exits),
    ...(to.keys.windows && {
      [to.keys.windows]: authors ? withPowerShellSetUp(authors, handler, conversion) : generated,
    }),
  });
}

/** A handler's keys and values as the target spells them. */
function fieldsFor(handler: Handler, route: Route, conversion: HookConversion): JsonObject {
  const { target, to, notes } = conversion;
  const { type, timeoutSeconds, options, call = {}, headers } = handler;
  const isCommand = type === "command";
  const accepted = (key: string): boolean =>
    to.keys.options.includes(key) || (!isCommand && key === "prompt");
  const all = { ...options, ...(isCommand ? defined({ shell: call.shell }) : {}) };
  // A key that only states the default loses nothing.
  const lost = Object.keys(all).filter((key) => !accepted(key) && all[key] !== false && key !== "shell");
  const seconds = to.timeoutFor?.(timeoutSeconds) ?? timeoutSeconds;
  const ownKeys = keysFor(handler, "harnessKeys", target.id);
  if (seconds && !to.keys.timeout && !ownKeys.timeout) lost.push("timeout");
  // The other harnesses run the POSIX line on Windows too, so only one with a key for PowerShell loses anything.
  if (call.powershell && to.keys.windows === "powershell" && !authorsPowerShell(handler, conversion))
    lost.push("powershell");
  notes.push(...droppedFields(target, lost));
  const cut = `Cut a timeout to ${seconds} seconds, the most that the harness takes.`;
  if (timeoutSeconds && seconds !== timeoutSeconds) notes.push(noteFor(target, "repaired", cut));
  return defined<Json>({
    type: to.keys.typed || !isCommand ? type : undefined,
    ...(isCommand ? linesFor(handler, route, conversion) : { ...omit(call, KEY_MAPS), headers }),
    if: to.keys.condition ? handler.if : undefined,
    // A bridge that finds the commands itself reads its options beside them.
    bridge: route.bridge?.wraps === false ? filled({ ...route.options }) : undefined,
    ...(to.keys.timeout && { [to.keys.timeout]: seconds && Math.ceil(seconds * (to.timeoutPerSecond ?? 1)) }),
    ...pickBy(all, (_, key) => accepted(key)),
    ...ownKeys,
  });
}
