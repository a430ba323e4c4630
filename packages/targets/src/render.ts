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
import { handlerOf, takes } from "./kinds";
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
  const { targets, scope = "project", machine = BLANK_MACHINE, formats = TARGETS, at, files } = options;
  const setting: RenderSetting = { ...options, scope, machine, formats, files };
  const name = options.as ?? entity.name;
  const handler = handlerOf(entity);
  const placements: Placement[] = [];
  const unplaced: Rendered[] = [];
  for (const target of targets) {
    const rule = ruleFor(target, entity.kind, scope);
    const place = choosePlace(target, rule, setting);
    const folder = takes(entity, "at") && target.instructions?.nests ? at : undefined;
    if (place) placements.push({ target, place, path: joinPath(folder ?? "", fill(place.path, name)) });
    else unplaced.push(skipped(target, whyNowhere(target, entity.kind, scope)));
  }

  // Hooks are not thinned: one bad entry can void a shared file, so each harness keeps its own copy and skips the other's.
  const isThinned = options.loadOnce && entity.kind === "instruction";
  const kept = isThinned
    ? withoutDuplicates(placements, { kind: entity.kind, name, at, subfolders: machine.subfolders }, setting)
    : placements;
  const parts = [...groupBy(kept, ({ path }) => machine.realPath(path)).values()].map((shared) => {
    const rendered = handler.render(entity, shared, { ...setting, name, at });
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
