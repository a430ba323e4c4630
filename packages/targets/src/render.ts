import {
  type Entity,
  type EntityKind,
  groupBy,
  info,
  joinPath,
  label,
  type Note,
  type Output,
  type ScopeName,
  uniqueBy,
} from "@palm/core/internal";
import { TARGETS } from "./adapters";
import { checkArguments, targetOf } from "./arguments";
import { handlerOf, takes } from "./kinds";
import { withoutDuplicates } from "./loading";
import { choosePlace, fillName, isShared, noPlaceReason, type RenderSetting, ruleFor } from "./places";
import { combine, noteFor, type Placement, type Rendered, type SharedPlacements, skipped } from "./rendered";
import type { Machine, Options, Target } from "./target";

/** For whom and where to render an entity. */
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
  checkArguments("render", entity, options);
  const targets = options.targets.map(targetOf);
  const { scope = "project", machine = BLANK_MACHINE, formats = TARGETS, at } = options;
  const { loadOnce = true, bridgeHooks = true } = options;
  const name = options.as ?? entity.name;
  const setting: RenderSetting = {
    ...options,
    targets,
    scope,
    machine,
    formats,
    name,
    loadOnce,
    bridgeHooks,
  };
  const placements: Placement[] = [];
  const unplaced: Rendered[] = [];
  for (const target of targets) {
    const rule = ruleFor(target, entity.kind, scope);
    const place = choosePlace(target, rule, setting);
    const folder = takes(entity, "at") && target.instructions?.nests ? at : undefined;
    if (place) placements.push({ target, place, path: joinPath(folder ?? "", fillName(place.path, name)) });
    else unplaced.push(skipped(target, noPlaceReason(target, entity.kind, scope)));
  }

  // `loadOnce` drops no copy of a hook: one bad entry can void a shared file.
  // Each harness keeps its own copy, and a marker variable makes the other's exit early.
  const dropsDuplicates = options.loadOnce && entity.kind === "instruction";
  const kept = dropsDuplicates
    ? withoutDuplicates(placements, { kind: entity.kind, name, at, subfolders: machine.subfolders }, setting)
    : placements;
  const parts = [...groupBy(kept, ({ path }) => machine.realPath(path)).values()].map((shared) => {
    const rendered = handlerOf(entity).render(entity, shared, setting);
    return {
      ...rendered,
      notes: [...rendered.notes, ...stepsFor(shared, rendered.outputs, entity.kind, scope)],
    };
  });
  const { outputs, notes, runs } = combine([...parts, ...unplaced]);
  notes.push(...unscopedNotes(entity, placements, kept));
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
function stepsFor(shared: SharedPlacements, outputs: Output[], kind: EntityKind, scope: ScopeName): Note[] {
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

/** A machine with no variables, files or links. */
const BLANK_MACHINE: Machine = {
  switches: [],
  pathInRepository: "",
  exists: () => false,
  realPath: (path) => path,
  homePath: (path) => path,
};

/** A machine with nothing on it, whose homes are where they are when no variable moves them. @beta */
export function blankMachine(formats: readonly Target[]): Machine {
  const homes = new Map(
    formats.flatMap((target) => Object.entries(target.homes).map(([token, home]) => [token, home.default])),
  );
  const homePath = (path: string): string =>
    path.replace(/^<([\w-]+)>/, (_, token: string) =>
      joinPath("~", token === "palm" ? ".palm" : (homes.get(token) ?? "")),
    );
  return { ...BLANK_MACHINE, homePath };
}
