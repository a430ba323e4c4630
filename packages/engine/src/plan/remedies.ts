import {
  cached,
  groupBy,
  isAsset,
  isPlugin,
  joinPath,
  label,
  type NextCommand,
  unique,
} from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { INLINE_SOURCE } from "@palm/manifest";
import { isConfig } from "@palm/targets";
import { AGAIN, type Remedy } from "../hints";
import { otherName } from "../render/names";
import { apart, installNext } from "../render/refusals";
import type { Built } from "../render/render-entry";
import { KIT, type Scope, show } from "../scope/scope";
import { type Claim, rootOf } from "../workspace/claims";
import { companionsOf } from "../workspace/companions";
import { lockedKey, type Wanted, wantedIn } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import type { Step } from "./steps";

// The ways past a conflict that keep the user's work. They are offered before `--force`.

/** An entry whose outputs the user changed. */
export interface EditedEntry {
  entry: LockEntry;
  changed: readonly Claim[];
  /** Whether its source differs too from what was installed. */
  isSourceChanged: boolean;
}

/** The remedies for these steps, each a conflict or a kept change. `workspace` is as the run wants it. */
export function remediesFor(workspace: Workspace, built: readonly Built[], steps: readonly Step[]): Remedy[] {
  const locked = groupBy(workspace.last.lock.entries, label);
  const rendered = groupBy(built, ({ entry }) => label(entry));
  const edits = steps.filter(({ last }) => last && !last.locked.adopted && !last.isUsers);
  if (edits.length === 0) {
    const owners = unique(steps.map(({ claim }) => claim.owner));
    const arriving = owners.flatMap((owner) => (locked.has(owner) ? [] : (rendered.get(owner) ?? [])));
    const both = arriving.length > 0 && arriving.length === owners.length && keepingBoth(workspace, arriving);
    return both ? [both] : [];
  }
  const edited = [...groupBy(edits, ({ claim }) => claim.owner)].flatMap(([owner, own]) => {
    const [entry] = locked.get(owner) ?? [];
    const isSourceChanged = rendered.get(owner)?.some((item) => item.entry.inputs !== entry?.inputs) ?? false;
    return entry ? { entry, changed: own.map(({ claim }) => claim), isSourceChanged } : [];
  });

  const keeping = edits.length === steps.length ? keepingEdits(workspace, edited) : [];
  return keeping.length > 0 ? keeping : [SHOW_EDITS];
}

/** The commands that keep these edits, the best first. */
export function keepingEdits(workspace: Workspace, edited: readonly EditedEntry[]): Remedy[] {
  const { call, isPersonal } = workspace.scope;
  if (call.run === "adopt" || call.run === "patch") return [];
  const patch = call.run === "remove" ? undefined : patching(workspace, edited);
  const adopt = isPersonal ? undefined : adopting(workspace, edited);
  const second = adopt && patch ? { ...adopt, message: adopt.message.replace(/^To/, "Or to") } : adopt;
  return [patch, second].filter((remedy) => remedy !== undefined);
}

/** `check` asks for the remedies of each edited file in turn. */
const wantedBy = new WeakMap<Workspace, ReadonlyMap<string, Wanted>>();

/** A patch is for the text of what comes from git. A folder's is best edited where it is. */
function patching(workspace: Workspace, edited: readonly EditedEntry[]): Remedy | undefined {
  const { scope, lock, layers } = workspace;
  const wanted = cached(wantedBy, workspace, () => wantedIn(layers, lock));
  const isPatchable = (one: EditedEntry): boolean =>
    wanted.has(lockedKey(one.entry)) &&
    lock.sources.has(one.entry.source) &&
    !isPlugin(one.entry) &&
    !isConfig(one.entry) &&
    holdsEntity(scope, one);
  if (edited.length === 0 || !edited.every(isPatchable)) return undefined;
  const names = edited.map(({ entry }) => label(entry));
  return {
    message:
      names.length > 1
        ? "To keep your edits as patches, which reach every target and outlive updates:"
        : "To keep your edit as a patch, which reaches every target and outlives updates:",
    next: [{ run: "patch", names }],
  };
}

/** The block of a rule that is not always on may only point to the rule. */
function holdsEntity(scope: Scope, { entry, changed }: EditedEntry): boolean {
  const companionsAt = companionsOf(scope, entry);
  return changed.every(
    ({ locked, container }) =>
      !isAsset(locked.path) &&
      companionsAt(locked).length === 0 &&
      (container?.holds !== "blocks" || entry.activation === "always"),
  );
}

export const SHOW_EDITS: Remedy = { message: "To see your edits:", next: [{ run: "diff" }] };

/** Undefined where `adopt` would have a question of its own about one of them. */
function adopting(workspace: Workspace, edited: readonly EditedEntry[]): Remedy | undefined {
  const [first, second] = edited;
  if (!first || !edited.every((one) => isAdoptable(workspace, one))) return undefined;
  const message = second
    ? `To keep your edits, with ${KIT} as their source:`
    : adoptMessage(workspace, first.entry);
  return { message, next: [{ run: "adopt", names: edited.map(({ entry }) => label(entry)) }] };
}

function isAdoptable({ scope }: Workspace, edited: EditedEntry): boolean {
  const { entry, changed, isSourceChanged } = edited;
  const isInOnePlace = unique(changed.map(rootOf)).length === 1;
  return (
    !entry.exec &&
    !isPlugin(entry) &&
    isInOnePlace &&
    holdsEntity(scope, edited) &&
    !(isSourceChanged && isOwn(entry))
  );
}

const isOwn = ({ source }: LockEntry): boolean => source === KIT || source === INLINE_SOURCE;

function adoptMessage(workspace: Workspace, entry: LockEntry): string {
  const file = sourceFileOf(workspace, entry);
  if (isOwn(entry)) return `To carry your edit to its source, ${file}:`;
  const copy = `keep your edit in a copy of your own, which no longer follows ${entry.source}:`;
  return file ? `Make the edit in its source, ${file}. Or to ${copy}` : `To ${copy}`;
}

/** The file or folder to edit, for an entry whose source is on this machine. */
export function sourceFileOf({ scope, lock }: Workspace, { source, path }: LockEntry): string | undefined {
  if (source === INLINE_SOURCE) return show(scope, scope.manifestPath);
  if (lock.sources.has(source)) return undefined;
  const file = joinPath(source, path).replace(/^\.\//, "");
  return scope.name === "global" && source.startsWith(".") ? show(scope, `<palm>/${file}`) : file;
}

/** For new entries whose places hold something of the user's. */
function keepingBoth(workspace: Workspace, arriving: readonly Built[]): Remedy | undefined {
  const { call } = workspace.scope;
  const names = arriving.map(({ entry }) => label(entry));
  if (call.run === "install mcp" && workspace.scope.isPersonal) return undefined;
  if (call.run === "create" || call.run === "install mcp")
    return { message: "To keep yours, and have palm manage it:", next: [{ run: "adopt", names }] };
  if (call.run === "adopt") {
    const next = [{ as: `my-${arriving[0]?.entry.name}` }];
    const isAlone = workspace.installing?.picked.length === 1;
    return isAlone ? { message: "To keep both, under two names:", next } : undefined;
  }
  const next = installingAround(workspace, arriving);
  const hasMember = arriving.some(({ wanted }) => wanted.requiredBy);
  const how = hasMember ? "leave out the plugin's" : "give the new one another name";
  return next && { message: `To keep yours, and ${how}:`, next };
}

/** A plugin does without its member, and any other entry gets another name. */
function installingAround(workspace: Workspace, arriving: readonly Built[]): NextCommand[] | undefined {
  const { scope, installing } = workspace;
  const remedies = [...groupBy(arriving, ({ wanted }) => (wanted.requiredBy ?? wanted).key).values()].map(
    (group) => {
      const [item] = group;
      const { entry, source } = item.wanted.requiredBy ?? item.wanted;
      const exclude = [...(entry.exclude ?? []), ...group.map(({ wanted }) => label(wanted.entry))];
      return {
        entry,
        source: source.name,
        remedy: item.wanted.requiredBy ? { exclude } : { as: otherName(item) },
      };
    },
  );
  if (installing && remedies.every(({ source }) => source === installing.source))
    return apart(scope.call, installing, remedies);
  const commands = remedies.map(({ entry, source, remedy }) => ({
    ...installNext(workspace, source, [label(entry)]),
    ...remedy,
  }));
  if (scope.call.run === "update") return [...commands, AGAIN];
  // Every install renders all that palm.yaml wants, so the first of two commands would meet the second's conflict.
  const isOne = remedies.length === 1 && remedies[0]?.source !== INLINE_SOURCE;
  return scope.call.run === "install" && !installing && isOne ? commands : undefined;
}
