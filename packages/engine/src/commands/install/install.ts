import {
  filled,
  isPlugin,
  isSafeName,
  isSafePath,
  label,
  PalmError,
  portableName,
  resolvePath,
  unique,
  withTypedName,
} from "@palm/core/internal";
import { findOffers } from "@palm/discover/internal";
import { type Entry, MANIFEST_FILE, type Manifest, type Source } from "@palm/manifest";
import { withoutCredentials } from "@palm/sources/internal";
import { type EntryKey, isFolderKind, takes, usesSubfolder } from "@palm/targets";
import type { Context, WriteOptions } from "../../context";
import { installUsage } from "../../hints";
import type { Goal } from "../../pipeline/goal";
import { runCommand, runPipeline } from "../../pipeline/run";
import { assertReachable } from "../../render/build";
import type { Report } from "../../report";
import { originOf } from "../../resolve/origin";
import { assertAllowed } from "../../resolve/policy";
import { selectorFor } from "../../resolve/pools";
import type { Sources } from "../../resolve/sources";
import { declareSource, openTyped, type TypedSource } from "../../resolve/typed-source";
import { pathInside } from "../../scope/paths";
import { checkRequest } from "../../scope/request";
import { inScope, type Scope, targetsOf } from "../../scope/scope";
import { putting } from "../../workspace/edits";
import { sourceNamed } from "../../workspace/layers";
import { narrowing, startingPoint } from "../../workspace/targets";
import { byKey, lockedKey, wantedIn, wantedKey } from "../../workspace/wanted";
import { requireManifest, type Workspace } from "../../workspace/workspace";
import { type Choice, chooseOffers } from "./choose";
import { withPluginRef } from "./plugin-ref";
import { createSiblingQuestion, lackingSiblings, type SiblingQuestion } from "./siblings";

/** What to install from a source. */
export interface InstallRequest extends TypedSource, WriteOptions {
  /** Each a `[kind:]name` or a glob. */
  names?: readonly string[];
  all?: boolean;
  /** The targets of a new manifest, or else those to narrow these entries to. */
  targets?: readonly string[];
  as?: string;
  /** The subfolder of the project that these instructions are for. */
  at?: string;
  /** The folder for these skills, in a harness that sorts them into categories. */
  category?: string;
  /** For a plugin: the members to install, or to leave out. */
  only?: readonly string[];
  exclude?: readonly string[];
  /** Also installs the siblings that these entities call or link to. */
  withDeps?: boolean;
}

/** Makes the disk match `palm.yaml` and the lock, at the locked commits. */
export async function sync(context: Context, options: WriteOptions = {}): Promise<Report> {
  const decide = (workspace: Workspace): Goal => {
    requireManifest(workspace);
    return { edits: [], mode: { name: "sync" } };
  };
  return runCommand(context, { ...checkRequest(options), run: "install" }, { rebuildsLock: true, decide });
}

/** Installs entities from a source, and records them. */
export async function install(context: Context, typed: InstallRequest): Promise<Report> {
  const request = withTypedName(checkRequest(typed, "source"));
  return inScope(context, { ...request, run: "install" }, (scope) => {
    const askCategory = createCategoryQuestion(scope);
    const askSiblings = createSiblingQuestion(scope, request.withDeps);
    return runPipeline(scope, {
      needsYes: ({ moves }) => moves.length > 0,
      decide: (workspace, sources) => decide(workspace, sources, request, { askCategory, askSiblings }),
    });
  });
}

async function decide(
  workspace: Workspace,
  sources: Sources,
  request: InstallRequest,
  { askCategory, askSiblings }: { askCategory: CategoryQuestion; askSiblings?: SiblingQuestion },
): Promise<Goal> {
  const { scope, manifest, lock } = workspace;
  const { edits, targets: all, narrowed: targets, notes } = startingPoint(workspace, request.targets);
  const { declared: given, linked } = await declareSource(scope, manifest, request, sources);
  const typed = apartFromIndirect(workspace, given);
  assertNameIsFree(manifest, typed);
  assertAllowed(workspace, typed);
  const { declared, notes: refNotes } = lock.sources.has(typed.name)
    ? { declared: typed, notes: [] }
    : await withPluginRef(sources, typed, request.names);
  const source = await openTyped(scope, lock, declared, sources);
  // A first install with -g needs targets too.
  const globalTargets = scope.probe.exists(`<palm>/${MANIFEST_FILE}`) ? undefined : (targets ?? all);
  assertReachable(workspace, source, { targets: globalTargets });
  const { offers } = (await source.contents()).catalog;
  const choices = await chooseOffers({ sources, declared, source, offers, linked }, request);
  const options = entryOptions(scope, request, choices);

  const existing = new Map(
    declared.entries.map((entry) => [findOffers(offers, entry.kind, entry.name)[0], entry]),
  );
  const [{ offer: first } = {}, other] = choices;
  const isOneNewSkill = first && isFolderKind(first) && !other && !existing.has(first);
  const category = options.category ?? (isOneNewSkill ? await askCategory(targets ?? all) : undefined);
  const siblings =
    askSiblings &&
    (await lackingSiblings(
      workspace,
      source,
      choices.map(({ offer }) => offer),
      request,
    ));
  const called = unique([...(siblings?.values() ?? [])].flat().map(selectorFor));
  const lacking = called.filter(
    (name) => !lock.entries.some((entry) => lockedKey(entry) === `${name}@${declared.name}`),
  );
  const bringsSiblings = lacking.length > 0 ? await askSiblings?.(lacking) : request.withDeps;
  const entries = choices.map((choice) => {
    const before = existing.get(choice.offer);
    return toEntry(choice, before, {
      needs: bringsSiblings ? filled(siblings?.get(choice.offer)?.map(selectorFor).sort() ?? []) : undefined,
      ...options,
      targets: narrowing({ targets: all, narrowed: targets }, before),
      category,
    });
  });
  const installed = byKey(lock);
  const keys = entries.map((entry) => wantedKey(declared.name, entry));
  const optional = keys.filter(
    (key, index) =>
      choices[index]?.typed === undefined && !existing.has(choices[index]?.offer) && !installed.has(key),
  );
  return {
    edits: [
      ...edits,
      ...[withoutExclusions(declared, choices), entries].map((own) => putting(workspace, declared, own)),
    ],
    mode: { name: "add", named: new Set(keys), optional: new Set(optional) },
    notes: [...notes, ...refNotes],
    installing: {
      source: declared.name,
      picked: entries.map((entry, index) => ({ entry, typed: choices[index]?.typed })),
      firstTargets: manifest ? undefined : all,
    },
  };
}

/** Gives the category that the user picks for a skill, or undefined where there is no one to ask or no choice. */
type CategoryQuestion = (targets: readonly string[]) => Promise<string | undefined>;

/** The category is asked for once, however often the plan is made. */
function createCategoryQuestion(scope: Scope): CategoryQuestion {
  let answer: Promise<string> | undefined;
  return async (ids) => {
    const target = targetsOf(scope, ids).find(
      (candidate) => candidate.subfolder?.defaultCategory && usesSubfolder(candidate, "skill", scope.name),
    );
    const { choices, defaultCategory = "" } = target?.subfolder ?? {};
    const categories = new Set([...(choices?.(scope.probe).filter(isSafeName) ?? []), defaultCategory]);
    if (target && categories.size > 1)
      answer ??= scope.context.chooseCategory?.(target.name, [...categories]);
    return answer;
  };
}

/** Naming a member takes back its exclusion from a plugin. Gives the plugins that this changes. */
function withoutExclusions({ entries }: Source, choices: readonly Choice[]): Entry[] {
  const named = choices
    .filter(({ typed }) => typed !== undefined)
    .flatMap(({ offer }) => [label(offer), selectorFor(offer)]);
  return entries
    .filter(({ exclude }) => exclude?.some((text) => named.includes(text)))
    .map((entry) => ({
      ...entry,
      exclude: filled(entry.exclude?.filter((text) => !named.includes(text)) ?? []),
    }));
}

/** A catalogue or a dependency may hold a repository at a commit of its own, and keeps the name that it has for it. */
function apartFromIndirect({ scope, layers }: Workspace, source: Source): Source {
  const isHeld = [...wantedIn(layers).values()].some(
    ({ source: other, requiredBy, isDependency }) =>
      other.name === source.name && (requiredBy?.host || isDependency),
  );
  const origin = originOf(scope, source);
  if (!isHeld || source.entries.length > 0 || origin.type !== "git") return source;
  return { ...source, name: portableName(source.name), url: origin.url, root: origin.root || undefined };
}

function assertNameIsFree(manifest: Manifest | undefined, source: Source): void {
  const owner = sourceNamed(manifest, source.name);
  if (!owner || (owner.url === source.url && owner.root === source.root)) return;
  const message = `The source name ${source.name} is taken by ${withoutCredentials(owner.url ?? owner.name)}. Pick another:`;
  throw new PalmError("E_CONFLICT", message, { next: { sourceName: `${portableName(source.name)}-2` } });
}

function entryOptions(
  scope: Scope,
  { as, at, category, only, exclude }: InstallRequest,
  choices: readonly Choice[],
): Partial<Entry> {
  if (as !== undefined && choices.length !== 1)
    throw installUsage("--as renames one entity, so name exactly one.");
  if (as !== undefined && !isSafeName(as))
    throw installUsage(`--as takes letters, digits and hyphens, not "${as}".`);
  const plugins = choices.filter(({ offer }) => isPlugin(offer));
  if (as !== undefined && plugins.length > 0)
    throw installUsage("--as renames an entity, and a plugin is only a list of them.");
  if ((only || exclude) && plugins.length === 0)
    throw installUsage("--only and --exclude pick from a plugin, so name one.");
  if (category !== undefined && !isSafeName(category))
    throw installUsage(`--category takes letters, digits and hyphens, not "${category}".`);
  const options = { as, category, only: only && [...only], exclude: exclude && [...exclude] };
  if (at === undefined) return options;
  if (scope.name === "global" || !choices.some(({ offer }) => takes(offer, "at"))) {
    throw installUsage("--at places a project's instructions in a subfolder, and there are none to place.");
  }
  const folder = resolvePath(pathInside(scope.root, scope.context.cwd) ?? "", at.replaceAll("\\", "/"));
  if (folder === undefined || (folder !== "" && !isSafePath(folder)))
    throw installUsage(`--at ${at} is not inside the project.`);
  return { ...options, at: folder };
}

/** Options that the command does not give stay as the manifest has them. */
function toEntry(
  { offer, typed, needsDistinctName }: Choice,
  existing: Entry | undefined,
  options: Partial<Entry>,
): Entry {
  const as = options.as ?? (existing ? existing.as : needsDistinctName ? offer.distinctName : undefined);
  const given = <Key extends EntryKey>(key: Key): Entry[Key] =>
    takes(offer, key) ? (options[key] ?? existing?.[key]) : undefined;
  return {
    ...existing,
    kind: offer.kind,
    name: existing?.name ?? offer.reference,
    as: as === offer.name ? undefined : as,
    at: given("at") || undefined,
    targets: options.targets,
    needs: options.needs ?? existing?.needs,
    category: given("category"),
    // Asking for it by name switches it on again.
    enabled: typed === undefined ? existing?.enabled : undefined,
    only: given("only"),
    exclude: given("exclude"),
  };
}
