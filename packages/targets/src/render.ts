import { type Entity, groupBy, joinPath, label, type Note, type ScopeName } from "@palm/core";
import { renderAgent } from "./agents/render";
import { renderInstruction } from "./instructions/render";
import { BLANK_MACHINE, choosePlace, fill, ruleFor, type Setting, skipReason } from "./places";
import { combine, noteFor, type Placement, type Rendered, type Shared, skipped } from "./rendered";
import { renderSkill } from "./skills/render";
import type { Machine, Target } from "./target";

export interface RenderOptions {
  targets: readonly Target[];
  /** `project` unless given. */
  scope?: ScopeName;
  /** Installs the entity under another name. */
  as?: string;
  /** The subfolder of the project that an instruction is for. */
  at?: string;
  machine?: Machine;
}

/** Converts an entity to the files and fragments of the given targets. It touches no disk. */
export function render(entity: Entity, options: RenderOptions): Rendered {
  const { targets, scope = "project", machine = BLANK_MACHINE, at } = options;
  const setting: Setting = { targets, scope, machine };
  const name = options.as ?? entity.name;
  const placements: Placement[] = [];
  const unplaced: Rendered[] = [];
  for (const target of targets) {
    const rule = ruleFor(target, entity.kind, scope);
    const template = choosePlace(rule, setting);
    const folder = entity.kind === "instruction" && target.instructions?.nests ? at : undefined;
    if (template) placements.push({ target, path: joinPath(folder ?? "", fill(template, name)) });
    else unplaced.push(skipped(target, skipReason(rule) ?? "it has no place for this here"));
  }

  const renderShared = (shared: Shared): Rendered => {
    if (entity.kind === "skill") return renderSkill(entity, name, shared);
    if (entity.kind === "agent") return renderAgent(entity, name, shared);
    return renderInstruction(entity, { name, at }, shared, setting);
  };
  const groups = groupBy(placements, ({ path }) => machine.realPath(path));
  const { outputs, notes } = combine([...[...groups.values()].map(renderShared), ...unplaced]);
  for (const { target } of placements.filter((placed) => !isSkipped(placed.target, notes))) {
    const steps = target.steps?.filter(
      (step) => step.kinds.includes(entity.kind) && (step.scope ?? scope) === scope,
    );
    notes.push(...(steps ?? []).map(({ text }) => noteFor(target, "manual-step", text)));
  }
  return { outputs, notes: notes.map((note) => ({ ...note, entity: label({ kind: entity.kind, name }) })) };
}

function isSkipped(target: Target, notes: readonly Note[]): boolean {
  return notes.some((note) => note.code === "skipped-target" && note.target === target.id);
}
