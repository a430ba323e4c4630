import {
  type Entity,
  type EntityKind,
  groupBy,
  joinPath,
  type Note,
  notesAbout,
  type Output,
  type ScopeName,
  uniqueBy,
} from "@palm/core/internal";
import { TARGETS } from "./adapters";
import { checkArguments, targetOf } from "./arguments";
import { withPluginFolders } from "./export/texts";
import { withPlacedFolders } from "./folders/place";
import { withInertReferences } from "./inert-references";
import { handlerOf, takes } from "./kinds";
import { noPlaceReason, placementFor, type RenderSetting } from "./places";
import {
  combine,
  type Rendered,
  type RenderPart,
  type SharedPlacements,
  skipped,
  stepNote,
} from "./rendered";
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
  /** For a skill, agent or rule with `files`: its plugin's folder within them. */
  root?: string;
  /** For a program that keeps data: the folder in the scope for that. */
  data?: string;
  /** A second name, `plugin:member`, for the harnesses that can answer to one. */
  alias?: string;
  /** The harnesses whose dialects the entity may be in. The built-in ones unless given. */
  formats?: readonly Target[];
  machine?: Machine;
  /** The user wrote it, so an agent keeps the approvals in its own format. */
  isUsersOwn?: boolean;
  /** Where its source is, for a converted rule to say. */
  origin?: string;
  /** All the harnesses in use, where these are more than `targets`. No file of theirs gets hidden. */
  readers?: readonly Target[];
  /** The name of the skill that stands in for a rule. The rule's own unless given. */
  skillName?: string;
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
  const placements = targets.flatMap((target) => {
    const placement = placementFor(target, entity.kind, name, setting);
    const folder = takes(entity, "at") && target.instructions?.nests ? at : undefined;
    return placement ? { ...placement, path: joinPath(folder ?? "", placement.path) } : [];
  });

  const { parts, ...beside } = handlerOf(entity).arrange?.(entity, placements, setting) ?? {
    parts: [{ entity, placements, setting }],
    outputs: [],
    notes: [],
  };
  const placed = [...placements, ...parts.flatMap((part) => part.placements)].map(({ target }) => target);
  const unplaced = targets
    .filter((target) => !placed.includes(target))
    .map((target) => skipped(target, noPlaceReason(target, entity.kind, scope)));
  const { outputs, notes, runs } = combine([...parts.flatMap(renderPart), beside, ...unplaced]);
  const distinct = uniqueBy(notes, ({ target, message }) => `${target} ${message}`);
  return {
    // Two harnesses that read one file get one entry in it.
    outputs: uniqueBy(outputs, (output) =>
      output.type === "file"
        ? output.path
        : JSON.stringify([output.path, output.container.at, output.key ?? output.value]),
    ),
    notes: notesAbout({ kind: entity.kind, name }, distinct),
    runs,
  };
}

function renderPart({ entity, placements, setting }: RenderPart): Rendered[] {
  return [...groupBy(placements, ({ path }) => setting.machine.realPath(path)).values()].map((shared) => {
    const { plugin } = setting.machine;
    const placed = plugin
      ? withPluginFolders(entity, shared[0], plugin)
      : withPlacedFolders(entity, { path: shared[0].path, readers: shared }, setting);
    const rendered = handlerOf(entity).render(placed, shared, setting);
    const inert = withInertReferences(rendered, entity, shared, setting);
    const steps = stepsFor(shared, rendered.outputs, entity.kind, setting.scope);
    return { ...inert, notes: [...inert.notes, ...steps] };
  });
}

/** What the user must do in each harness that got something. */
function stepsFor(shared: SharedPlacements, outputs: Output[], kind: EntityKind, scope: ScopeName): Note[] {
  const served = shared.filter(({ path }) =>
    outputs.some((output) => output.path === path || output.path.startsWith(`${path}/`)),
  );
  return served.flatMap(({ target }) =>
    (target.steps ?? [])
      .filter((step) => step.kinds.includes(kind) && (step.scope ?? scope) === scope)
      .map((step) => stepNote(target, step)),
  );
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
