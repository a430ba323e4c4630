import { type Kind, type ScopeName, unique } from "@palm/core";
import type { Condition, Machine, Place, PlaceRule, Places, Target } from "./target";

export interface Setting {
  /** Every target that the entity is installed for. */
  targets: readonly Target[];
  scope: ScopeName;
  machine: Machine;
}

/** What conditions can ask about. */
type Facts = Pick<Setting, "targets"> & { machine: Pick<Machine, "switches" | "exists"> };

const SUPPORT = { skill: "skills", agent: "agents", instruction: "instructions" } as const;

/** Where a target keeps a kind, or why it has no place for it. */
export function ruleFor(target: Target, kind: Kind, scope: ScopeName): PlaceRule {
  const places: Places | undefined = target[SUPPORT[kind]]?.places;
  return places?.[scope] ?? { skip: `the harness has no ${kind} files` };
}

export function placesIn(rule: PlaceRule): readonly Place[] {
  if (typeof rule === "string") return [{ path: rule }];
  return "skip" in rule ? [] : rule;
}

export function skipReason(rule: PlaceRule): string | undefined {
  return typeof rule === "object" && "skip" in rule ? rule.skip : undefined;
}

/** The path template that applies here. */
export function choosePlace(rule: PlaceRule, setting: Facts): string | undefined {
  return placesIn(rule).find(({ path, when }) => !when || holds(when, path, setting))?.path;
}

function holds(condition: Condition, path: string, { targets, machine }: Facts): boolean {
  if ("target" in condition) return targets.some(({ id }) => id === condition.target);
  return "variable" in condition ? machine.switches.includes(condition.variable) : machine.exists(path);
}

/** The path templates that a target uses for a kind here, or why it has none. */
export function placementsOf(
  target: Target,
  where: Facts & { kind: Kind; scope: ScopeName },
): { paths: string[]; skipped?: string } {
  const rules = rulesFor(target, where.kind, where.scope);
  const paths = rules.flatMap((rule) => choosePlace(rule, where) ?? []);
  return { paths, skipped: skipReason(ruleFor(target, where.kind, where.scope)) };
}

/** The rule for a kind's own file, then those for the files that must list it. */
export function rulesFor(target: Target, kind: Kind, scope: ScopeName): PlaceRule[] {
  const list = kind === "instruction" ? target.instructions?.listedIn?.places[scope] : undefined;
  return [ruleFor(target, kind, scope), ...(list ? [list] : [])];
}

/** The variables in `env` that move a kind for these targets. */
export function switchesIn(
  env: Readonly<Record<string, string | undefined>>,
  where: { targets: readonly Target[]; kind: Kind; scope: ScopeName },
): string[] {
  const places = where.targets.flatMap((target) => placesIn(ruleFor(target, where.kind, where.scope)));
  const switches = places.flatMap(({ when }) => {
    if (!when || !("variable" in when)) return [];
    const value = env[when.variable]?.toLowerCase();
    return value && (when.is?.includes(value) ?? true) ? [when.variable] : [];
  });
  return unique(switches).sort();
}

export function fill(template: string, name: string): string {
  return template.replace("<n>", () => name);
}

/** A machine with no variables, files or links. */
export const BLANK_MACHINE: Machine = {
  switches: [],
  exists: () => false,
  realPath: (path) => path,
  homePath: (path) => path,
};
