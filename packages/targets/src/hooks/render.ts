import {
  canonicalJson,
  defined,
  type Handler,
  type Hook,
  type HookVariant,
  info,
  type Json,
  type JsonObject,
  type Note,
  nearest,
  omit,
  own,
  shellWord,
  uniqueBy,
} from "@palm/core/internal";
import type { Bridge } from "../bridge/shipped";
import { foreignFiles } from "../loading";
import type { Setting } from "../places";
import { runsCode } from "../programs/embedded";
import { inScope, type Roots } from "../programs/roots";
import { droppedFields, fileOutput, noteFor, type Placement, type Rendered, type Run } from "../rendered";
import type { Target } from "../target";
import { commandFor } from "./command";
import { type Converted, convertMatcher, splitArguments } from "./matchers";
import { outputsFor, type Written } from "./outputs";
import type { HookSupport } from "./support";

const BLOCKING_EVENTS = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SubagentStop"];

interface Conversion {
  target: Target;
  from: HookSupport;
  to: HookSupport;
  roots: Roots;
  bridge: Bridge | undefined;
  /** The variables that show that another harness, which must not run this copy of a handler, is reading it. */
  markersFor(handler: Handler): string[];
  notes: Note[];
}

function conversionFor(
  hook: Hook,
  target: Target,
  setting: Setting,
): Conversion & { variant: HookVariant | undefined } {
  const to = target.hooks as HookSupport;
  const variant = hook.variants.find(({ format }) => format === target.id) ?? hook.variants[0];
  const from = setting.formats.find(({ id }) => id === variant?.format)?.hooks ?? to;
  const { scope, machine, files } = setting;
  const roots: Roots = { scope, machine, files, plugin: hook.root, projectDir: to.projectDir };
  const speaksOtherwise = from !== to && (from.matchers.isNeutral || to.bridge?.wraps === false);
  const bridge = setting.bridgeHooks && speaksOtherwise ? to.bridge : undefined;
  return { target, variant, from, to, roots, bridge, markersFor: () => [], notes: [] };
}

/**
 * Under `loadOnce`, a harness that also reads this file must pass over a handler if it has a copy of its
 * own, or would ignore the handler's filter. Otherwise this copy is the only one that it could run.
 */
function markersOf(hook: Hook, path: string, setting: Setting): Conversion["markersFor"] {
  const readers = (setting.loadOnce ? setting.targets : []).flatMap((target) =>
    foreignFiles(target, "hook", setting).flatMap(({ path: read, marker }) =>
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

export function renderHook(hook: Hook, { target, path, place }: Placement, setting: Setting): Rendered {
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
    .map(
      ({ handler, fields }): Run => ({
        target: target.id,
        path,
        of: handler,
        command: String(fields[to.keys.command] ?? fields.url ?? fields.tool),
      }),
    );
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

function convertHandler(original: Handler, conversion: Conversion): Written[] {
  const { target, from, to, notes } = conversion;
  const subject = [original.event, original.matcher].filter(Boolean).join(" ");
  const skip = (reason: string, fields = [original.event], fix?: string): Written[] => {
    notes.push({
      ...noteFor(target, "skipped-target", `Skipped the ${subject} handler: ${reason}.`, fields),
      ...(fix && { fix }),
    });
    return [];
  };
  const split = splitArguments(original.matcher);
  const handler = split ? { ...original, matcher: split.tool, if: split.condition } : original;
  const obstacle = obstacleTo(handler, conversion);
  if (obstacle) return skip(obstacle, [original.if ?? original.event]);
  if (split)
    notes.push(
      noteFor(
        target,
        "repaired",
        `Moved ${original.matcher} from the matcher, where it never fires, to "if".`,
      ),
    );

  const neutral = from.events.find(([, native]) => native === handler.event)?.[0];
  const row = to.events.find(([name]) => name === neutral);
  const isOwn = from === to && (neutral !== undefined || to.ownEvents.includes(handler.event));
  const event = isOwn ? handler.event : row?.[1];
  if (event === undefined) {
    const known = [...from.events.map(([, native]) => native), ...from.ownEvents];
    const [meant] = known.includes(handler.event) ? [] : nearest(handler.event, known);
    return skip("the harness has no such event", [handler.event], meant && `Did you mean ${meant}?`);
  }
  const converted: Converted = isOwn
    ? { matchers: [handler.matcher] }
    : convertMatcher(neutral ?? "", handler.matcher, from, to);
  if ("skip" in converted) return skip(converted.skip, [`"${handler.matcher}"`, handler.event]);
  if (!isOwn && !conversion.bridge && to.needsBridge?.includes(neutral ?? "")) {
    const remedy = from.matchers.isNeutral ? "; bridgeHooks: true in palm.yaml mends that" : "";
    return skip(`the harness would take a script's silence for a refusal${remedy}`);
  }

  if (converted.remark)
    notes.push({
      ...noteFor(target, "activation", `The ${subject} handler ${converted.remark}.`),
      ...(converted.firesMore && { fix: "Let the script test its input, and exit early." }),
    });
  if (!isOwn && handler.type === "command")
    notes.push(...caveatsFor(neutral ?? "", converted.matchers, conversion));
  const fields = fieldsFor(handler, neutral ?? "", conversion);
  const { inEventName } = to.matchers;
  const slots =
    inEventName && event.includes("<tool>")
      ? (converted.matchers[0]?.split("|") ?? inEventName).map((tool) => ({
          event: event.replace("<tool>", tool),
          matcher: undefined,
        }))
      : converted.matchers.map((matcher) => ({ event, matcher }));
  return slots.map((slot) => ({ ...slot, fields, handler: original }));
}

/** Where a script that was written for one harness may be misunderstood by another. */
function caveatsFor(
  event: string,
  matchers: readonly (string | undefined)[],
  { target, from, to, bridge }: Conversion,
): Note[] {
  const canBridge = to.bridge?.wraps && from.matchers.isNeutral;
  const caveat = bridge?.wraps ? undefined : own(to.caveats, event);
  const seesEdits =
    event.endsWith("ToolUse") && matchers.some((matcher) => /Edit|Write/.test(matcher ?? "Edit"));
  const messages = [
    caveat && (canBridge ? `${caveat} bridgeHooks: true in palm.yaml mends that.` : caveat),
    seesEdits && to.editCaveat,
    BLOCKING_EVENTS.includes(event) &&
      to.blocksOn?.includes(event) === false &&
      `A ${event} hook runs, but cannot block.`,
    !from.matchers.isNeutral &&
      !caveat &&
      "It was written for another harness's input and answers, which are not translated.",
  ];
  return messages.flatMap((message) => (message ? [noteFor(target, "unsupported", message)] : []));
}

function obstacleTo(handler: Handler, { from, to }: Conversion): string | undefined {
  const { type, command, options, call } = handler;
  if (handler.if !== undefined && !to.keys.condition)
    return `the harness would ignore its filter ${handler.if}, and run it on every call`;
  if (type !== "command" && !(to.types?.includes(type) && (from === to || type === "prompt"))) {
    return `a hook of type ${type} has no equivalent there`;
  }
  // One handler without what its type needs can cost every hook in the file.
  const content = own<Json | undefined>(
    { command, prompt: options.prompt, agent: options.prompt, http: call?.url, mcp_tool: call?.tool },
    type,
  );
  if (typeof content !== "string")
    return `it has no ${type === "command" ? "command for a POSIX shell" : "content"}`;
  return call?.shell === "powershell" ? "its command is for PowerShell" : undefined;
}

function lineFor(
  handler: Handler,
  event: string,
  { target, from, to, roots, bridge, markersFor }: Conversion,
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
  const isAway = to.toProject && roots.scope === "project" && from !== to;
  const whole = `${markers && `[ -z "${markers}" ] || exit 0; `}${isAway ? `cd ${to.toProject}; ` : ""}${line}`;
  const needsShell =
    (to.lacksShell && /[^\w @%+:,./-]/.test(whole)) ||
    (to.hasBarePaths && from !== to && !/[ $]/.test(whole));
  return needsShell ? `sh -c ${shellWord(whole)}` : whole;
}

function fieldsFor(handler: Handler, event: string, conversion: Conversion): JsonObject {
  const { target, to, notes } = conversion;
  const { type, timeoutSeconds = to.defaultSeconds, options, call = {}, headers } = handler;
  const isCommand = type === "command";
  const accepted = (key: string): boolean =>
    to.keys.options.includes(key) || (!isCommand && key === "prompt");
  const all = { ...options, ...(isCommand ? defined({ shell: call.shell }) : {}) };
  // A key that only states the default loses nothing.
  const lost = Object.keys(all).filter((key) => !accepted(key) && all[key] !== false && key !== "shell");
  const seconds = timeoutSeconds && Math.min(timeoutSeconds, to.mostSeconds ?? timeoutSeconds);
  notes.push(...droppedFields(target, seconds && !to.keys.timeout ? [...lost, "timeout"] : lost));
  if (seconds !== timeoutSeconds) {
    notes.push(
      noteFor(target, "repaired", `Cut a timeout to ${seconds} seconds, the most that the harness takes.`),
    );
  }
  return defined<Json>({
    type: to.keys.typed || !isCommand ? type : undefined,
    ...(isCommand ? { [to.keys.command]: lineFor(handler, event, conversion) } : { ...call, headers }),
    if: handler.if,
    ...(to.keys.timeout && { [to.keys.timeout]: seconds && Math.ceil(seconds * (to.second ?? 1)) }),
    ...Object.fromEntries(Object.entries(all).filter(([key]) => accepted(key))),
  });
}
