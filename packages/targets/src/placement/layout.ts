import { type JsonObject, uniqueBy } from "@palm/core/internal";
import { honours, triggerFor } from "../instructions/activation";
import { isAskedFor, type Trigger } from "../instructions/support";
import { foreignFiles } from "../loading";
import { choosePlace, isShared, type RenderSetting, ruleFor } from "../places";
import type { Placement } from "../rendered";
import type { Target } from "../target";
import { type LoadRoute, routesOf } from "./reach";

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
  const routes = routesOf(placements, setting);
  const routesIn = (some: readonly Placement[], target: Target): LoadRoute[] =>
    uniqueBy(
      (routes.get(target) ?? []).filter(({ placement }) => some.includes(placement)),
      ({ placement, as }) => `${as} ${placement.path}`,
    );
  const canImport = (placement: Placement): boolean => importsInstead(placement, routes, setting);
  const isServed = (some: readonly Placement[], target: Target): boolean =>
    routesIn(some, target).some(({ placement, as }) => as !== "foreign" || !canImport(placement));
  const fewest = (some: readonly Placement[]): Placement[] => fewestOf(some, isServed);

  const able = placements.filter((placement) =>
    honours(placement, triggerFor(placement.target, rule, setting.at)),
  );
  const kept = fewest(able);
  const unable = placements.filter((placement) => !able.includes(placement));
  const unserved = unable.filter(({ target }) => !isServed(kept, target));
  // A harness with no place for rules can still have one for skills.
  const placeless = setting.targets.filter(
    (target) => !placements.some((placement) => placement.target === target) && !isServed(kept, target),
  );
  const skills = [...unserved.map(({ target }) => target), ...placeless].filter(
    (target) => isAskedFor(rule.activation) && hasSkills(target, setting),
  );
  const needsPointer = ({ target }: Placement): boolean =>
    !skills.includes(target) || (rule.activation === "request" && target.skills?.listsNamesOnly === true);
  const pointers = fewest(unserved.filter(needsPointer));

  const imports = kept.filter(canImport);
  const written = kept.filter((placement) => !imports.includes(placement));
  const mutes = (placement: Placement): Target[] =>
    setting.targets.filter((target) => isMuted(placement, target, routesIn(written, target)));
  const surplus = placements.flatMap(({ target }) => {
    const heard = routesIn(written, target).filter(({ placement }) => !mutes(placement).includes(target));
    const isUnscoped = heard.length > 0 && unable.some((placement) => placement.target === target);
    const paths = heard
      .filter((route) => !isEqualCopy(route, target, setting))
      .map(({ placement }) => placement.path);
    return isUnscoped || paths.length > 1 ? { target, paths, isUnscoped } : [];
  });
  const fieldsOf = (placement: Placement): JsonObject =>
    Object.assign({}, ...mutes(placement).map(({ instructions }) => instructions?.mutedBy));
  const reliesOnFallback = (target: Target): boolean => {
    const own = routesIn(kept, target);
    return own.length > 0 && own.every(({ as }) => as === "fallback");
  };
  return {
    texts: written.map((placement) => ({ ...placement, fields: fieldsOf(placement) })),
    imports,
    pointers,
    skills,
    fallingBack: setting.targets.filter(reliesOnFallback),
    surplus,
  };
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
function importsInstead(
  placement: Placement,
  routes: Map<Target, LoadRoute[]>,
  setting: RenderSetting,
): boolean {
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

function hasSkills(target: Target, setting: RenderSetting): boolean {
  return choosePlace(target, ruleFor(target, "skill", setting.scope), setting) !== undefined;
}
