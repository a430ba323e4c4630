import { defined, type Handler, own } from "@palm/core/internal";
import type { Bridge, BridgeOptions } from "../bridge/bridge";
import type { HookConversion } from "./handler";
import { type ConvertedMatcher, convertMatcher, TOOL_EVENTS } from "./matchers";
import type { HookSupport } from "./support";

/** A handler in neutral terms, and how it reaches a target. */
export interface Route {
  /** Undefined for an event that has no equivalent. */
  event: string | undefined;
  converted: ConvertedMatcher;
  bridge?: Bridge;
  options: BridgeOptions;
}

export function routeFor(handler: Handler, conversion: HookConversion): Route {
  const { variant, from, to } = conversion;
  const dialect = from.protocol?.dialect;
  const general = from.events.find(([, native]) => native === handler.event)?.[0];
  const forTools = from === to ? undefined : own(dialect?.toolEvents, handler.event);
  const bridge = bridgeFor(handler, general ?? forTools?.[0] ?? "", conversion);
  const [event, matcher] = (bridge && forTools) || [general, bridgedMatcher(handler) ?? handler.matcher];
  const isAboutTools = bridge !== undefined && TOOL_EVENTS.includes(event ?? "");
  const converted = convertMatcher(event ?? "", matcher, { from, to, canFilter: bridge !== undefined });
  const isFiltered = "matchers" in converted && converted.needsFilter;
  const options = defined({
    // A name in Claude Code's spelling is one that the bridge cannot work out from the harness's.
    matcher: isAboutTools && !isFiltered && needsSpelling(matcher ?? "") ? matcher : undefined,
    only: isFiltered ? matcher : undefined,
    if: to.keys.condition ? undefined : handler.if,
    commands: forTools?.[0] && /Shell/.test(handler.event) ? handler.matcher : undefined,
    from: dialect && `${variant?.format}:${handler.event}`,
  });
  return { event, converted, bridge, options: bridge ? options : {} };
}

/** An exported hook's line states its author's matcher. A harness's own spelling may not show where a server's name ends. */
function bridgedMatcher({ command = "" }: Handler): string | undefined {
  const [, , matcher] = / matcher=('?)([^\s']+)\1(?: |$)/.exec(command) ?? [];
  return command.includes("/bridge/claude-hook.sh") && matcher?.includes("mcp__") ? matcher : undefined;
}

function needsSpelling(matcher: string): boolean {
  return matcher.includes("mcp__") || /\bEdit\b/.test(matcher) !== /\bWrite\b/.test(matcher);
}

function bridgeFor(
  handler: Handler,
  event: string,
  { from, to, isBridging }: HookConversion,
): Bridge | undefined {
  if (!isBridging || handler.type !== "command") return undefined;
  if (to.bridge?.wraps === false) return to.bridge;
  const needsFilter = handler.if !== undefined && !to.keys.condition;
  const isNeeded = from.matchers.isNeutral
    ? needsFilter || (from !== to && misreads(to, event))
    : from !== to && from.protocol?.dialect !== undefined;
  return isNeeded ? to.bridge : undefined;
}

/** Whether a harness would misunderstand a script for Claude Code on this event. */
function misreads({ protocol }: HookSupport, event: string): boolean {
  return protocol?.translates?.includes(event) ?? true;
}
