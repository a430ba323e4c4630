import { join } from "node:path";
import type { Examined } from "@palm/consent";
import { canonicalJson, isAsset, label, PalmError, settled } from "@palm/core/internal";
import { type Loaded, loadOffers, type Offer, siblingsOf } from "@palm/discover/internal";
import { isFromRendererOne } from "@palm/lock";
import { isAskedFor, isConfig } from "@palm/targets";
import { hasSamePatch } from "../patches/files";
import { authorOf } from "../resolve/origin";
import { assetFolders } from "../scope/assets";
import { isInside, pathInside } from "../scope/paths";
import { type Claim, claimsOf, conditionOf, directPath, isSameOutput, keyOf } from "../workspace/claims";
import { isAbout } from "../workspace/mode";
import { hasInputs, type Wanted } from "../workspace/wanted";
import { choicesFor, digestOfChoices } from "./choices";
import { digestOf } from "./digests";
import { examineOffer, type Member } from "./examine";
import { isRefusal, type Job, offerFor, type Refusal, refusal } from "./job";
import { isIncomplete, isTrusted } from "./locked-programs";
import { mayLackRestriction } from "./lost-restrictions";
import { outdatedBecause } from "./outdated";
import { type LoadedEntry, loadPatched } from "./patched";
import { hasMoved, placingFor } from "./placing";
import { unwritableNames } from "./portability";
import { type Built, type Facts, installedName, oversizeOf, renderEntry } from "./render-entry";
import { isMisplaced, skillNameFor } from "./rule-placing";
import { hasOtherPlaces, withTakenFiles } from "./taken-files";
import { conflictInSource } from "./unmerged-source";

export async function buildEntities(job: Job, entries: readonly Wanted[]): Promise<(Built | Refusal)[]> {
  const { pin } = job.source;
  // A doubt is no reason for an install to fail offline.
  const isOffline =
    entries.some((wanted) => isInDoubt(job, wanted)) &&
    (await settled(job.source.contents())) instanceof PalmError;
  const results = new Map<Wanted, Built | Refusal | undefined>(
    entries.map((wanted) => [
      wanted,
      pin && (isOffline || !isInDoubt(job, wanted)) ? reuse(job, wanted, pin.commit) : undefined,
    ]),
  );
  const stale = entries.filter((wanted) => !results.get(wanted));
  if (stale.length > 0) {
    const contents = await job.source.contents();
    const { files, catalog } = contents;
    const offers = new Map(stale.map((wanted) => [wanted, offerFor(job, wanted, catalog.offers)]));
    const loaded = await loadOffers(
      files,
      [...offers.values()].filter((offer): offer is Offer => !isRefusal(offer)),
    );
    const buildOne = async (wanted: Wanted, offer: Offer): Promise<Built | Refusal> => {
      const loading = wanted.patch
        ? await settled(loadPatched(job, wanted, offer), ["E_PARSE", "E_UNSAFE", "E_CONFLICT", "E_NOT_FOUND"])
        : { contents, offer, all: loaded, finish: (built: Built) => built };
      return loading instanceof PalmError ? refusal(wanted, loading) : buildEntity(job, wanted, loading);
    };
    // A deletion overlaps any patch, so the entity stays where its patch still has a commit to stand on.
    const buildGone = async (wanted: Wanted, gone: Refusal): Promise<Built | Refusal> => {
      const isPatched = gone.isGone && wanted.patch && !wanted.patch.baseline && job.locked.has(wanted.key);
      const loading =
        isPatched &&
        (await settled(loadPatched(job, wanted, undefined), ["E_PARSE", "E_CONFLICT", "E_NOT_FOUND"]));
      return !loading || loading instanceof PalmError ? gone : buildEntity(job, wanted, loading);
    };
    for (const [wanted, offer] of offers)
      results.set(wanted, isRefusal(offer) ? await buildGone(wanted, offer) : await buildOne(wanted, offer));
  }
  return [...results.values()].filter((result) => result !== undefined);
}

function isInDoubt({ workspace, locked }: Job, wanted: Wanted): boolean {
  const entry = locked.get(wanted.key);
  // Renderer 1 gave a plugin no runtime, and only the source shows whether a member needs one.
  const mayLackRuntime =
    entry && isFromRendererOne(entry) && (wanted.requiredBy || isAsset(entry.scripts ?? ""));
  return Boolean(mayLackRuntime) || mayLackRestriction(workspace, entry);
}

async function buildEntity(
  job: Job,
  wanted: Wanted,
  { contents, offer, all, finish }: LoadedEntry,
): Promise<Built | Refusal> {
  const { workspace, source, options } = job;
  // A patched script cannot run in place.
  const inRepo = wanted.patch && isConfig(offer) ? undefined : inRepoPath(job);
  const author = authorOf(workspace.scope, source.origin);
  const examined = await examineOffer(contents, [offer, all], {
    inRepo,
    author,
    allowTools: wanted.entry.allowTools,
    choices: choicesFor(job, wanted.source, contents.catalog.offers),
  });
  if (examined instanceof PalmError) return refusal(wanted, examined);

  const locked = job.locked.get(wanted.key);
  const content = source.pin?.commit ?? digestOf(examined);
  const standing = source.pin || isInDoubt(job, wanted) ? undefined : reuse(job, wanted, content);
  if (standing) return standing;
  const conflict = await conflictInSource(job, examined);
  if (conflict) return refusal(wanted, conflict);
  const question = options.force || locked?.oversized ? undefined : oversizeOf(examined.entity);
  if (question) return refusal(wanted, question, { remedy: { force: true } });
  const scripts =
    inRepo === undefined ? assetFolderFor(job, wanted, examined) : { folder: inRepo, isCopy: false };
  const rendered = renderEntry(workspace.site, wanted, examined, {
    content,
    locked,
    scripts,
    isUsersOwn: author === "kit",
    skillName: standInName(job, wanted, examined, contents.catalog.offers),
  });
  const built = finish(withTakenFiles(workspace, rendered));
  const unwritable = unwritableNames(workspace.site, built.outputs);
  if (unwritable) return refusal(wanted, unwritable);
  return (
    overlapOf(job, built, inRepo) ?? {
      ...built,
      siblings: {
        all: contents.catalog.offers,
        called: () => siblingsOf((all.get(offer) as Loaded).entity, offer, contents.catalog),
      },
    }
  );
}

function standInName(
  { workspace, locked }: Job,
  wanted: Wanted,
  { entity }: Examined,
  offers: readonly Offer[],
): string | undefined {
  if (!("activation" in entity) || !isAskedFor(entity.activation)) return undefined;
  const rule = {
    name: installedName(wanted, entity),
    targets: wanted.targets,
    locked: locked.get(wanted.key),
  };
  return skillNameFor(workspace, rule, offers.map(label));
}

/** A source's path in the project, when its scripts can run in place. */
function inRepoPath({ workspace: { scope }, source: { origin } }: Job): string | undefined {
  if (scope.name === "global" || origin.type === "git") return undefined;
  return origin.type === "inline" ? "" : pathInside(scope.root, origin.folder);
}

function assetFolderFor(
  { workspace, assetOwners, locked }: Job,
  wanted: Wanted,
  examined: Member,
): Facts["scripts"] {
  const { entity, assets, plugin } = examined;
  const member = {
    source: wanted.source.name,
    kind: entity.kind,
    name: installedName(wanted, examined),
    plugin,
  };
  const folders = assetFolders(workspace.scope, member);
  // Copies keep their paths in the source, so those of one source never collide.
  const isFree = (folder: string): boolean => {
    const owner = assetOwners.get(folder.toLowerCase());
    return (
      !owner || owner.key === wanted.key || (plugin !== undefined && owner.source === wanted.source.name)
    );
  };
  const folder =
    folders.find((candidate) => candidate === locked.get(wanted.key)?.scripts) ??
    folders.find(isFree) ??
    folders[1];
  if (assets) assetOwners.set(folder.toLowerCase(), { key: wanted.key, source: wanted.source.name });
  return { folder, isCopy: true };
}

/** Writing an entity over its own source would make the next run read palm's output. */
function overlapOf(
  { workspace: { scope, disk }, source: { origin } }: Job,
  { wanted, entry }: Built,
  inRepo: string | undefined,
): Refusal | undefined {
  if (origin.type !== "folder" || isConfig(entry)) return undefined;
  const own = join(origin.folder, entry.path);
  // The plan deals with a link into the source.
  const output = entry.outputs.find(
    ({ path }) => !isAsset(path) && isInside(own, directPath(scope, disk, path)),
  );
  if (!output) return undefined;
  const advice = inRepo === undefined ? "" : " Move the source to a folder of its own, such as ./agent-kit.";
  return refusal(
    wanted,
    new PalmError("E_CONFLICT", `Its output ${output.path} would lie inside its own source.${advice}`),
  );
}

/** The locked entry, if it came from the same inputs and nothing of it has to be written. */
function reuse(
  { workspace, locked, options, isRendered }: Job,
  wanted: Wanted,
  content: string,
): Built | undefined {
  const { disk, last } = workspace;
  const entry = locked.get(wanted.key);
  const overwrites = options.force && options.mode !== undefined && isAbout(options.mode, wanted);
  if (
    isRendered ||
    !entry ||
    !hasInputs(entry, wanted, content) ||
    entry.enabled === false ||
    !isTrusted(entry) ||
    !hasSamePatch(workspace, wanted, entry) ||
    hasOtherPlaces(workspace, wanted, entry)
  )
    return undefined;
  if (entry.choices && entry.choices !== digestOfChoices(wanted.source)) return undefined;
  // Renderer 1 recorded no digest, so only a fresh render shows lines that a merge has mixed.
  if (isFromRendererOne(entry) && overwrites) return undefined;
  if (isIncomplete(workspace, entry, wanted.options) || outdatedBecause(workspace, entry)) return undefined;
  const { switches, subfolders } = placingFor(workspace.site, wanted, entry);
  if (canonicalJson([switches, subfolders]) !== canonicalJson([entry.switches, entry.subfolders]))
    return undefined;
  if (hasMoved(workspace.site, entry)) return undefined;
  if (!isFromRendererOne(entry) && isMisplaced(workspace, wanted, entry)) return undefined;
  const isUsersEdit = (claim: Claim): boolean => {
    const written = last.lock.entries.filter((other) => label(other) === label(entry)).flatMap(last.claims);
    return written.some((other) => keyOf(other) === keyOf(claim) && isSameOutput(other, claim));
  };
  const stands = claimsOf(workspace, entry).every((claim) => {
    const condition = conditionOf(claim, disk);
    return condition === "intact" || (condition === "changed" && !overwrites && isUsersEdit(claim));
  });
  return stands ? { wanted, entry, notes: [] } : undefined;
}
