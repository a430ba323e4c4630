import { join } from "node:path";
import type { Examined } from "@palm/consent";
import { canonicalJson, isAsset, label, PalmError } from "@palm/core/internal";
import { type Loaded, loadOffers, type Offer, siblingsOf } from "@palm/discover/internal";
import { isFromRendererOne } from "@palm/lock";
import { authorOf } from "../resolve/origin";
import { assetFolders } from "../scope/assets";
import { pathInside } from "../scope/paths";
import { type Claim, claimsOf, conditionOf, directPath, isSameOutput, keyOf } from "../workspace/claims";
import { inputsOf, type Wanted } from "../workspace/wanted";
import { digestOf } from "./digests";
import { examineOrRefuse } from "./examine";
import { type Job, offerFor, type Refusal } from "./job";
import { isIncomplete, isTrusted } from "./locked-programs";
import { placingFor } from "./machine";
import { outdatedBecause } from "./outdated";
import { type Built, type Facts, installedName, oversizeOf, renderEntry } from "./render-entry";

export async function buildEntities(job: Job, entries: readonly Wanted[]): Promise<(Built | Refusal)[]> {
  const { pin } = job.source;
  const results = new Map<Wanted, Built | Refusal | undefined>(
    entries.map((wanted) => [wanted, pin && reuse(job, wanted, inputsOf(wanted, pin.commit))]),
  );
  const stale = entries.filter((wanted) => !results.get(wanted));
  if (stale.length > 0) {
    const { files, catalog } = await job.source.contents();
    const offers = new Map(stale.map((wanted) => [wanted, offerFor(job, wanted, catalog.offers)]));
    const loaded = await loadOffers(
      files,
      [...offers.values()].filter((offer): offer is Offer => !("error" in offer)),
    );
    for (const [wanted, offer] of offers) {
      results.set(
        wanted,
        "error" in offer
          ? offer
          : await buildEntity(job, wanted, offer, loaded.get(offer) as Loaded | PalmError),
      );
    }
  }
  return [...results.values()].filter((result) => result !== undefined);
}

async function buildEntity(
  job: Job,
  wanted: Wanted,
  offer: Offer,
  loaded: Loaded | PalmError,
): Promise<Built | Refusal> {
  if (loaded instanceof PalmError) return { wanted, error: loaded };
  const { workspace, source, options } = job;
  const inRepo = inRepoPath(job);
  const examined = await examineOrRefuse((await source.contents()).files, loaded.entity, {
    root: offer.root,
    inRepo,
    author: authorOf(workspace.scope, source.origin),
    allowTools: wanted.entry.allowTools,
  });
  if (examined instanceof PalmError) return { wanted, error: examined };

  const locked = job.locked.get(wanted.key);
  const inputs = inputsOf(wanted, source.pin?.commit ?? digestOf(examined));
  const standing = source.pin ? undefined : reuse(job, wanted, inputs);
  if (standing) return standing;
  const question = options.force || locked?.oversized ? undefined : oversizeOf(examined.entity);
  if (question) return { wanted, error: question, yieldsToForce: true };
  const scripts =
    inRepo === undefined ? assetFolderFor(job, wanted, examined) : { folder: inRepo, isCopy: false };
  const built = renderEntry(
    workspace,
    wanted,
    { ...examined, notes: [...loaded.notes, ...examined.notes] },
    { inputs, locked, scripts, isUsersOwn: authorOf(workspace.scope, source.origin) === "kit" },
  );
  return (
    overlapOf(job, built, inRepo) ?? {
      ...built,
      needs: siblingsOf(loaded.entity, offer, await source.contents()),
    }
  );
}

/** A source's path in the project, when its scripts can run in place. */
function inRepoPath({ workspace: { scope }, source: { origin } }: Job): string | undefined {
  if (scope.name === "global" || origin.type === "git") return undefined;
  return origin.type === "inline" ? "" : pathInside(scope.root, origin.folder);
}

function assetFolderFor(
  { workspace, assetOwners, locked }: Job,
  wanted: Wanted,
  { entity, assets }: Examined,
): Facts["scripts"] {
  const folders = assetFolders(workspace.scope.name, {
    source: wanted.source.name,
    kind: entity.kind,
    name: installedName(wanted, entity),
  });
  const isFree = (folder: string): boolean =>
    (assetOwners.get(folder.toLowerCase()) ?? wanted.key) === wanted.key;
  const folder =
    folders.find((candidate) => candidate === locked.get(wanted.key)?.scripts) ??
    folders.find(isFree) ??
    folders[1];
  if (assets) assetOwners.set(folder.toLowerCase(), wanted.key);
  return { folder, isCopy: true };
}

/** Writing an entity over its own source would make the next run read palm's output. */
function overlapOf(
  { workspace: { scope, disk }, source: { origin } }: Job,
  { wanted, entry }: Built,
  inRepo: string | undefined,
): Refusal | undefined {
  if (origin.type !== "folder" || entry.kind === "hook" || entry.kind === "mcp") return undefined;
  const own = join(origin.folder, entry.path);
  // The plan deals with a link into the source.
  const output = entry.outputs.find(
    ({ path }) => !isAsset(path) && pathInside(own, directPath(scope, disk, path)) !== undefined,
  );
  if (!output) return undefined;
  const advice = inRepo === undefined ? "" : " Move the source to a folder of its own, such as ./agent-kit.";
  return {
    wanted,
    error: new PalmError("E_CONFLICT", `Its output ${output.path} would lie inside its own source.${advice}`),
  };
}

/** The locked entry, if it came from the same inputs and nothing of it has to be written. */
function reuse(
  { workspace, locked, options, isRendered }: Job,
  wanted: Wanted,
  inputs: string,
): Built | undefined {
  const { scope, disk, last } = workspace;
  const entry = locked.get(wanted.key);
  if (isRendered || entry?.inputs !== inputs || entry.enabled === false || !isTrusted(entry))
    return undefined;
  // Renderer 1 recorded no digest, so only a fresh render shows lines that a merge has mixed.
  if (isFromRendererOne(entry) && options.overwrites(wanted)) return undefined;
  if (isIncomplete(workspace, entry, wanted.options) || outdatedBecause(workspace, entry)) return undefined;
  const { switches, subfolders } = placingFor(workspace, wanted, entry);
  if (canonicalJson([switches, subfolders]) !== canonicalJson([entry.switches, entry.subfolders]))
    return undefined;
  const isUsersEdit = (claim: Claim): boolean => {
    const written = last.lock.entries.filter((other) => label(other) === label(entry)).flatMap(last.claims);
    return written.some((other) => keyOf(other) === keyOf(claim) && isSameOutput(other, claim));
  };
  const stands = claimsOf(scope, disk, entry).every((claim) => {
    const condition = conditionOf(claim, disk);
    return (
      condition === "intact" || (condition === "changed" && !options.overwrites(wanted) && isUsersEdit(claim))
    );
  });
  return stands ? { wanted, entry, notes: [] } : undefined;
}
