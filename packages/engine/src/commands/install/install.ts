import { isSafeName, isSafePath, label, PalmError, portableName, resolvePath } from "@palm/core/internal";
import { findOffers } from "@palm/discover/internal";
import {
  type Entry,
  MANIFEST_FILE,
  type Manifest,
  type Source,
  withEntries,
  withSource,
} from "@palm/manifest";
import { withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "../../context";
import { installUsage } from "../../hints";
import { checkRequest } from "../../input";
import type { Goal } from "../../pipeline/prepare";
import { runPipeline } from "../../pipeline/run";
import { assertReachable } from "../../render/build";
import type { Report } from "../../report";
import { selectorFor } from "../../resolve/pick";
import type { Sources } from "../../resolve/sources";
import { declareSource } from "../../resolve/typed-source";
import { pathInside } from "../../scope/paths";
import { commandLine, openScope, type Scope } from "../../scope/scope";
import { startingPoint } from "../../workspace/targets";
import { lockedKey, wantedKey } from "../../workspace/wanted";
import { requireManifest, type Workspace } from "../../workspace/workspace";
import { answeredWords, type InstallRequest, installingOf, wordsOf } from "../install-request";
import { type CategoryQuestion, createCategoryQuestion } from "./category";
import { type Choice, chooseOffers } from "./choose";

/** Makes the disk match `palm.yaml` and the lock, at the locked commits. */
export async function sync(context: Context, options: WriteOptions = {}): Promise<Report> {
  checkRequest(options);
  return runPipeline(openScope(context), {
    ...options,
    words: ["install"],
    mendLock: true,
    decide: (workspace) => ({ manifest: requireManifest(workspace) }),
  });
}

/** Installs entities from a source, and records them. */
export async function install(context: Context, request: InstallRequest): Promise<Report> {
  checkRequest(request, "source");
  const scope = openScope(context);
  const askCategory = createCategoryQuestion(scope);
  return runPipeline(scope, {
    ...request,
    needsYes: ({ moves }) => moves.length > 0,
    words: wordsOf(request),
    decide: (workspace, sources) => decide(workspace, sources, request, askCategory),
  });
}

async function decide(
  workspace: Workspace,
  sources: Sources,
  request: InstallRequest,
  askCategory: CategoryQuestion,
): Promise<Goal> {
  const { scope, lock } = workspace;
  const retry = (changes: Partial<InstallRequest>): string[] => answeredWords({ ...request, ...changes });
  const { manifest, targets, notes } = startingPoint(workspace, request.targets, (ids) =>
    retry({ targets: ids }),
  );

  const declared = await declareSource(scope, manifest, request, sources);
  assertNameIsFree(scope, manifest, declared, (sourceName) => retry({ sourceName }));
  const source = await sources.open(declared, lock.sources.get(declared.name));
  // A first install with -g needs targets too.
  const globalTargets = scope.probe.exists(`<palm>/${MANIFEST_FILE}`)
    ? undefined
    : (targets ?? manifest.targets);
  assertReachable(workspace, source, retry({ targets: globalTargets }));
  const { offers } = (await source.contents()).catalog;
  const choices = await chooseOffers({ scope, sources, declared, source, offers }, request, retry);
  const options = entryOptions(scope, request, choices);

  const existing = new Map(
    declared.entries.map((entry) => [findOffers(offers, entry.kind, entry.name)[0], entry]),
  );
  const [{ offer: first } = {}, other] = choices;
  const isOneNewSkill = first?.kind === "skill" && !other && !existing.has(first);
  const category =
    options.category ?? (isOneNewSkill ? await askCategory(targets ?? manifest.targets) : undefined);
  const entries = choices.map((choice) =>
    toEntry(choice, existing.get(choice.offer), { ...options, targets, category }),
  );
  const installed = new Set(lock.entries.map(lockedKey));
  const keys = entries.map((entry) => wantedKey(declared.name, entry));
  return {
    manifest: withSource(manifest, withEntries(withoutExclusions(declared, choices), entries)),
    named: new Set(keys),
    optional: new Set(
      keys.filter(
        (key, index) =>
          !choices[index]?.isNamed && !existing.has(choices[index]?.offer) && !installed.has(key),
      ),
    ),
    notes,
    installing: installingOf(workspace, request, {
      source: declared.name,
      picked: entries.map((entry, index) => ({ entry, typed: choices[index]?.typed })),
      targets: manifest.targets,
    }),
  };
}

/** Naming a member takes back its exclusion from a plugin. */
function withoutExclusions(source: Source, choices: readonly Choice[]): Source {
  const named = choices
    .filter(({ isNamed }) => isNamed)
    .flatMap(({ offer }) => [label(offer), selectorFor(offer)]);
  const entries = source.entries.map((entry) => {
    const exclude = entry.exclude?.filter((text) => !named.includes(text));
    return exclude?.length === entry.exclude?.length
      ? entry
      : { ...entry, exclude: exclude?.length ? exclude : undefined };
  });
  return { ...source, entries };
}

function assertNameIsFree(
  scope: Scope,
  manifest: Manifest,
  source: Source,
  retry: (name: string) => string[],
): void {
  const owner = manifest.sources.find(({ name }) => name === source.name);
  if (!owner || (owner.url === source.url && owner.root === source.root)) return;
  const message = `The source name ${source.name} is taken by ${withoutCredentials(owner.url ?? owner.name)}. Pick another:`;
  throw new PalmError("E_CONFLICT", message, {
    hint: commandLine(scope, retry(`${portableName(source.name)}-2`)),
  });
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
  const plugins = choices.filter(({ offer }) => offer.kind === "plugin");
  if (as !== undefined && plugins.length > 0)
    throw installUsage("--as renames an entity, and a plugin is only a list of them.");
  if ((only || exclude) && plugins.length === 0)
    throw installUsage("--only and --exclude pick from a plugin, so name one.");
  if (category !== undefined && !isSafeName(category))
    throw installUsage(`--category takes letters, digits and hyphens, not "${category}".`);
  const options = { as, category, only: only && [...only], exclude: exclude && [...exclude] };
  if (at === undefined) return options;
  if (scope.name === "global" || !choices.some(({ offer }) => offer.kind === "instruction")) {
    throw installUsage("--at places a project's instructions in a subfolder, and there are none to place.");
  }
  const folder = resolvePath(pathInside(scope.root, scope.context.cwd) ?? "", at);
  if (folder === undefined || (folder !== "" && !isSafePath(folder)))
    throw installUsage(`--at ${at} is not inside the project.`);
  return { ...options, at: folder };
}

/** Options that the command does not give stay as the manifest has them. */
function toEntry(
  { offer, isNamed, needsDistinctName }: Choice,
  existing: Entry | undefined,
  options: Partial<Entry>,
): Entry {
  const as = options.as ?? (existing ? existing.as : needsDistinctName ? offer.distinctName : undefined);
  const at = offer.kind === "instruction" ? (options.at ?? existing?.at) : undefined;
  return {
    ...existing,
    kind: offer.kind,
    name: existing?.name ?? offer.reference,
    as: as === offer.name ? undefined : as,
    at: at || undefined,
    targets: options.targets ?? existing?.targets,
    category:
      offer.kind === "skill" || offer.kind === "plugin"
        ? (options.category ?? existing?.category)
        : undefined,
    // Asking for it by name switches it on again.
    enabled: isNamed ? undefined : existing?.enabled,
    ...(offer.kind === "plugin" && {
      only: options.only ?? existing?.only,
      exclude: options.exclude ?? existing?.exclude,
    }),
  };
}
