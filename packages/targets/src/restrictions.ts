import {
  type Access,
  type EntityKind,
  type Handler,
  isSameJson,
  type JsonObject,
  unique,
} from "@palm/core/internal";
import { allowList, commonName } from "./agents/tools";
import { alternativesOf, convertMatcher } from "./hooks/matchers";
import type { HookSupport } from "./hooks/support";
import { ALWAYS, type Trigger } from "./instructions/support";
import type { Target } from "./target";

/** The parts of a harness's copy of an entity that say what it may use and when it applies. @beta */
export interface Restrictions {
  /** The harness whose format the copy is in. */
  format: Target;
  frontmatter: JsonObject;
  handlers: readonly Handler[];
}

type Comparison = (copy: Restrictions, other: Restrictions) => boolean;

const COMPARISONS: Record<EntityKind, Comparison> = {
  skill: impliesKeys,
  agent: impliesAccess,
  instruction: impliesTrigger,
  hook: impliesEvents,
  // A server's tool filters can be kept for each harness by itself, so one copy never overrules another's.
  mcp: () => true,
};

/** Whether `other` has the restrictions of `copy`, or exactly as much of them as its own format can say. @beta */
export function impliesRestrictions(kind: EntityKind, copy: Restrictions, other: Restrictions): boolean {
  return COMPARISONS[kind](copy, other);
}

/** The keys by which a skill or command limits its tools, or who may call it. */
const SKILL_LIMITS = ["allowed-tools", "tools", "disable-model-invocation", "user-invocable"];

/** No adapter states which keys its commands take, so one that is absent in another format may have had no place there. */
function impliesKeys(copy: Restrictions, { format, frontmatter }: Restrictions): boolean {
  const stated = SKILL_LIMITS.filter((key) => format === copy.format || key in frontmatter);
  return stated.every((key) => isSameJson(copy.frontmatter[key], frontmatter[key]));
}

function impliesAccess(copy: Restrictions, other: Restrictions): boolean {
  const [from, to] = [copy.format.agents?.access, other.format.agents?.access];
  if (!from || !to) return isSameJson(copy.frontmatter, other.frontmatter);
  const access = from.read(copy.frontmatter);
  const spellings = from === to ? [access] : [access, to.read(to.write(access).data)];
  return spellings.some((one) => isSameJson(toolsOf(one), toolsOf(to.read(other.frontmatter))));
}

function toolsOf(access: Access): (string[] | undefined)[] {
  const lists = [allowList(access)?.map(commonName), access.deny.map(commonName), access.asks ?? []];
  return lists.map((names) => names && unique(names).sort());
}

function impliesTrigger(copy: Restrictions, other: Restrictions): boolean {
  const [own, theirs] = [triggerOf(copy), triggerOf(other)];
  const canSay =
    other.format === copy.format || other.format.instructions?.activations.includes(own.activation);
  return isSameJson(own, theirs) || (!canSay && theirs.activation === "always");
}

function triggerOf({ format, frontmatter }: Restrictions): Trigger {
  const { activation, globs } = format.instructions?.format?.read(frontmatter) ?? ALWAYS;
  return { activation, globs: unique(globs).sort() };
}

function impliesEvents(copy: Restrictions, other: Restrictions): boolean {
  const [from, to] = [copy.format.hooks, other.format.hooks];
  if (!from || !to) return isSameJson(copy.handlers, other.handlers);
  const occasions = (handlers: readonly Handler[], dialect: HookSupport): string[] =>
    unique(handlers.flatMap((handler) => occasionsOf(handler, dialect, to))).sort();
  return isSameJson(occasions(copy.handlers, from), occasions(other.handlers, to));
}

/** One line for each event and tool on which a handler runs, in the dialect `to`. What has no name there keeps its own. */
function occasionsOf(handler: Handler, from: HookSupport, to: HookSupport): string[] {
  const neutral = from.events.find(([, native]) => native === handler.event)?.[0] ?? "";
  const event = to.events.find(([name]) => name === neutral)?.[1] ?? handler.event;
  const converted =
    from === to ? undefined : convertMatcher(neutral, handler.matcher, { from, to, canFilter: false });
  const matchers = converted && "matchers" in converted ? converted.matchers : [handler.matcher];
  const places = matchers.flatMap(
    (matcher) =>
      to.matchers.eventsFor?.(event, matcher) ??
      alternativesOf(matcher ?? "").map((tool) => `${event} ${tool}`),
  );
  const condition = from === to || to.keys.condition ? handler.if : undefined;
  return places.map((place) => JSON.stringify([place, condition, handler.command ?? handler.options.prompt]));
}
