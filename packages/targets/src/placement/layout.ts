import { type JsonObject, uniqueBy } from "@palm/core/internal";
import { honours, triggerFor } from "../instructions/activation";
import { isAskedFor, type Trigger } from "../instructions/support";
import { foreignFiles } from "../loading";
import { isShared, placementFor, type RenderSetting, ruleFor } from "../places";
import type { Placement } from "../rendered";
import type { Target } from "../target";
import { type LoadRoute, routesTo } from "./reach";

/** What each harness gets of a rule, so that it loads the text once, and only when the rule's author meant. */
export interface RuleLayout {
  /** These hold the rule's text. */
  texts: Placement[];
  /** These import it, since a harness that has the text already reads them too. */
  imports: Placement[];
  /** These say when to read it, since their harnesses cannot tell. */
  pointers: Placement[];
  /** These get it as a skill, which the user starts or the model asks for. */
  skills: Target[];
  /** These read another harness's file only while they have none of their own. */
  fallingBack: Target[];
  /** These load the text through files that other targets need, more often than the rule says. */
  surplus: { target: Target; paths: string[]; isUnscoped: boolean }[];
}

export function layOutRule(
  rule: Trigger,
  placements: readonly Placement[],
  setting: RenderSetting,
): RuleLayout {
  const routes = new Map(setting.targets.map((target) => [target, routesTo(target, placements, setting)]));
  const canImport = (placement: Placement): boolean => importsInstead(placement, routes, setting);
  const isServed = (some: readonly Placement[], target: Target): boolean =>
    routesIn(routes, some, target).some(({ placement, as }) => as !== "foreign" || !canImport(placement));

  const able = placements.filter((placement) =>
    honours(placement, triggerFor(placement.target, rule, setting.at)),
  );
  const kept = fewestOf(able, isServed);
  const unable = placements.filter((placement) => !able.includes(placement));
  const unserved = unable.filter(({ target }) => !isServed(kept, target));
  // A harness with no place for rules can still have one for skills.
  const placeless = setting.targets.filter(
    (target) => !placements.some((placement) => placement.target === target) && !isServed(kept, target),
  );
  const skills = [...unserved.map(({ target }) => target), ...placeless].filter(
    (target) => isAskedFor(rule.activation) && placementFor(target, "skill", setting.name, setting),
  );
  const needsPointer = ({ target }: Placement): boolean =>
    !skills.includes(target) || (rule.activation === "request" && target.skills?.listsNamesOnly === true);

  const imports = kept.filter(canImport);
  const written = kept.filter((placement) => !imports.includes(placement));
  const reliesOnFallback = (target: Target): boolean => {
    const own = routesIn(routes, kept, target);
    return own.length > 0 && own.every(({ as }) => as === "fallback");
  };
  return {
    texts: written.map((placement) => ({ ...placement, fields: mutingFields(placement, written, routes) })),
    imports,
    pointers: fewestOf(unserved.filter(needsPointer), isServed),
    skills,
    fallingBack: setting.targets.filter(reliesOnFallback),
    surplus: placements.flatMap((placement) =>
      surplusOf(
        placement.target,
        routesIn(routes, written, placement.target),
        unable.includes(placement),
        setting,
      ),
    ),
  };
}

type RouteTable = ReadonlyMap<Target, LoadRoute[]>;

/** The ways in which a harness loads some of the placements. */
function routesIn(routes: RouteTable, some: readonly Placement[], target: Target): LoadRoute[] {
  const own = (routes.get(target) ?? []).filter(({ placement }) => some.includes(placement));
  return uniqueBy(own, ({ placement, as }) => `${as} ${placement.path}`);
}

/** The frontmatter that keeps other harnesses from loading a rule file whose text they have already. */
function mutingFields(placement: Placement, written: readonly Placement[], routes: RouteTable): JsonObject {
  const muted = [...routes.keys()].filter((reader) =>
    isMuted(placement, reader, routesIn(routes, written, reader)),
  );
  return Object.assign({}, ...muted.map(({ instructions }) => instructions?.mutedBy));
}

/** What a harness loads beyond the one copy that it should have, or beyond none if it cannot keep the rule's scope. */
function surplusOf(
  target: Target,
  own: readonly LoadRoute[],
  lacksScope: boolean,
  setting: RenderSetting,
): RuleLayout["surplus"] {
  const heard = own.filter(({ placement }) => !isMuted(placement, target, own));
  const paths = heard
    .filter((route) => !isEqualCopy(route, target, setting))
    .map(({ placement }) => placement.path);
  const isUnscoped = lacksScope && heard.length > 0;
  return isUnscoped || paths.length > 1 ? [{ target, paths, isUnscoped }] : [];
}

/** Leaves out each placement whose target is served by another that has to stay. No target ends with none. */
function fewestOf(
  placements: readonly Placement[],
  isServed: (some: readonly Placement[], target: Target) => boolean,
): Placement[] {
  const readersOf = (one: Placement): number =>
    placements.filter(({ target }) => isServed([one], target)).length;
  let kept = [...placements];
  // The file with the fewest readers is dropped first, so that those with many remain.
  for (const candidate of placements.toSorted((a, b) => readersOf(a) - readersOf(b))) {
    const rest = kept.filter((placement) => placement !== candidate);
    if (placements.every(({ target }) => isServed(rest, target))) kept = rest;
  }
  // Harnesses that share a file all keep it, so that the file suits each.
  return placements.filter(({ path }) => kept.some((placement) => placement.path === path));
}

/** Gemini CLI follows an import in `GEMINI.md`. Copilot, which reads that file too, does not. */
function importsInstead(placement: Placement, routes: RouteTable, setting: RenderSetting): boolean {
  const isOverheard = ([reader, own]: [Target, LoadRoute[]]): boolean =>
    own.some(
      (route) =>
        route.placement === placement && route.as === "foreign" && !isEqualCopy(route, reader, setting),
    );
  const imports = placement.target.instructions?.importsIn?.project?.includes(placement.path) === true;
  return imports && [...routes].some(isOverheard);
}

/** Copilot reads two equal files as one. The same blocks in both keep the user's copies equal. */
function isEqualCopy(
  { placement: { path } }: LoadRoute,
  reader: Target,
  { scope, machine, targets }: RenderSetting,
): boolean {
  const twin = foreignFiles(reader, "instruction", scope).find((file) => file.path === path)?.unlessEqualTo;
  const text = twin && machine.text?.(twin);
  const isWritten = targets.some((target) => ruleFor(target, "instruction", scope) === twin);
  return isWritten && Boolean(text) && text === machine.text?.(path);
}

/** A harness that has the text from a shared file is kept from another's rule file, if it has a key for that. */
function isMuted(placement: Placement, reader: Target, routes: readonly LoadRoute[]): boolean {
  const isForeignFile = routes.some((route) => route.placement === placement && route.as === "foreign");
  const hasBlock = routes.some((route) => isShared(route.placement.place));
  return (
    reader.instructions?.mutedBy !== undefined && !isShared(placement.place) && isForeignFile && hasBlock
  );
}
