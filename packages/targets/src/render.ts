import {
  type Entity,
  groupBy,
  info,
  joinPath,
  label,
  type Note,
  type ScopeName,
  uniqueBy,
} from "@palm/core/internal";
import { TARGETS } from "./adapters";
import { renderAgent } from "./agents/render";
import { renderHook } from "./hooks/render";
import { renderInstruction } from "./instructions/render";
import { withoutDuplicates } from "./loading";
import {
  BLANK_MACHINE,
  choosePlace,
  fill,
  isShared,
  type RenderSetting,
  ruleFor,
  whyNowhere,
} from "./places";
import {
  combine,
  noteFor,
  type Placement,
  type Rendered,
  renderAlike,
  type SharedPlacements,
  skipped,
} from "./rendered";
import { renderServer } from "./servers/render";
import { renderSkill } from "./skills/render";
import type { Machine, Options, Target } from "./target";

export interface RenderOptions extends Options {
  targets: readonly Target[];
  /** `project` unless given. */
  scope?: ScopeName;
  /** Installs the entity under another name. */
  as?: string;
  /** The subfolder of the project that an instruction is for. */
  at?: string;
  /** For a program with files: the folder in the scope that holds them, as the source's root did. */
  files?: string;
  /** The harnesses whose dialects the entity may be in. The built-in ones unless given. */
  formats?: readonly Target[];
  machine?: Machine;
  /** The user wrote it, so an agent keeps the approvals in its own format. */
  isUsersOwn?: boolean;
}

/** Converts an entity to the files and fragments of the given targets. It touches no disk. */
export function render(entity: Entity, options: RenderOptions): Required<Rendered> {
  const { targets, scope = "project", machine = BLANK_MACHINE, formats = TARGETS, at, files } = options;
  const setting: RenderSetting = { ...options, scope, machine, formats, files };
  const name = options.as ?? entity.name;
  const placements: Placement[] = [];
  const unplaced: Rendered[] = [];
  for (const target of targets) {
    const rule = ruleFor(target, entity.kind, scope);
    const place = choosePlace(target, rule, setting);
    const folder = entity.kind === "instruction" && target.instructions?.nests ? at : undefined;
    if (place) placements.push({ target, place, path: joinPath(folder ?? "", fill(place.path, name)) });
    else unplaced.push(skipped(target, whyNowhere(target, entity.kind, scope)));
  }

  const renderShared = (shared: SharedPlacements): Rendered => {
    switch (entity.kind) {
      case "skill":
        return renderSkill(entity, name, shared, targets);
      case "agent":
        return renderAgent(entity, name, shared, options.isUsersOwn);
      case "instruction":
        return renderInstruction(entity, { name, at }, shared, setting);
      case "hook":
        return combine(shared.map((placement) => renderHook({ ...entity, name }, placement, setting)));
      case "mcp":
        return renderAlike(shared, ({ target }) => renderServer(entity, name, target, setting));
    }
  };
  // A hook keeps its copy for each harness, since one bad entry can void a shared file. There the other's copy stands aside.
  const isThinned = options.loadOnce && entity.kind === "instruction";
  const kept = isThinned
    ? withoutDuplicates(placements, { kind: entity.kind, name, at, subfolders: machine.subfolders }, setting)
    : placements;
  const parts = [...groupBy(kept, ({ path }) => machine.realPath(path)).values()].map((shared) => {
    const rendered = renderShared(shared);
    return { ...rendered, notes: [...rendered.notes, ...stepsFor(shared, rendered, entity, scope)] };
  });
  const { outputs, notes, runs } = combine([
    ...parts,
    ...unplaced,
    { outputs: [], notes: unscopedNotes(entity, placements, kept) },
  ]);
  return {
    // Two harnesses that read one file get one entry in it.
    outputs: uniqueBy(outputs, (output) =>
      output.type === "file"
        ? output.path
        : JSON.stringify([output.path, output.container.at, output.key ?? output.value]),
    ),
    notes: uniqueBy(notes, ({ target, message }) => `${target} ${message}`).map((note) => ({
      ...note,
      entity: label({ kind: entity.kind, name }),
    })),
    runs,
  };
}

/** What the user must do in each harness that got something. */
function stepsFor(
  shared: SharedPlacements,
  { outputs }: Rendered,
  { kind }: Entity,
  scope: ScopeName,
): Note[] {
  const served = shared.filter(({ path }) =>
    outputs.some((output) => output.path === path || output.path.startsWith(`${path}/`)),
  );
  return served.flatMap(({ target }) =>
    (target.steps ?? [])
      .filter((step) => step.kinds.includes(kind) && (step.scope ?? scope) === scope)
      .map(({ text, code = "manual-step" }) => info(code, text, { target: target.id })),
  );
}

/** A target that `loadOnce` serves from another's block loads the rule always, as it did beside its own copy. */
function unscopedNotes(entity: Entity, placements: readonly Placement[], kept: readonly Placement[]): Note[] {
  const isInBlock = kept.some(({ place }) => isShared(place));
  if (entity.kind !== "instruction" || entity.activation === "always" || !isInBlock) return [];
  const message = "Always-on, since the harness also reads the block that another target needs.";
  return placements
    .filter((placement) => !kept.includes(placement))
    .map(({ target }) => noteFor(target, "activation", message));
}
