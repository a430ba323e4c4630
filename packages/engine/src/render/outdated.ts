import type { Program } from "@palm/consent";
import { attempt, below, canonicalJson, decode, isAsset, uniqueBy } from "@palm/core/internal";
import { readBytes } from "@palm/disk/internal";
import { isFromRendererOne, type LockEntry } from "@palm/lock";
import { isConfig, REMOTE, renderFault, wasGated } from "@palm/targets";
import { authorOf, originOf } from "../resolve/origin";
import type { DiskView } from "../scope/disk-view";
import { locationsFor, placedKind } from "../scope/site";
import { type Claim, claimsOf, conditionOf, findFragment } from "../workspace/claims";
import type { Workspace } from "../workspace/workspace";
import { isIncomplete, isTrusted, lockedPrograms, sendsMore, unexplainedInText } from "./locked-programs";
import { lostRestriction } from "./lost-restrictions";

// What renderer revision 1 got wrong. Only an entry that shows one of these is rendered again, so that the others
// still need no source.

/** A hook from renderer 1, whose handlers may lack the bridge or the filters that it would get today. */
export function isOldHook(entry: LockEntry): boolean {
  return isFromRendererOne(entry) && entry.kind === "hook";
}

/** Why an entry must be rendered again, as a sentence, going by its files alone. An edited file is the user's. */
export function outdatedBecause(workspace: Workspace, entry: LockEntry): string | undefined {
  const { scope, disk, manifest } = workspace;
  const { exec } = entry;
  const kind = placedKind(entry);
  if (!isFromRendererOne(entry) || !kind) return undefined;
  const source = manifest?.sources.find(({ name }) => name === entry.source);
  const lost = lostRestriction(workspace, entry);
  if (isOldHook(entry)) {
    const { loadOnce, bridgeHooks } = manifest ?? {};
    const differs = isIncomplete(workspace, entry, { loadOnce, bridgeHooks });
    return differs ? "Its handlers may miss calls, or fire twice, in some harnesses." : undefined;
  }
  if (!source) return lost;
  if (isConfig(entry)) {
    const isSent = lockedPrograms(workspace, entry, entry.kind).configured.some((item) =>
      sendsMore(entry, item),
    );
    return isSent ? "No hash covers what this server is sent, and where." : lost;
  }
  const author = authorOf(scope, originOf(scope, source));
  const claims = claimsOf(scope, disk, entry);
  const inside = ({ locked }: Claim): string =>
    locked.type === "file" && locked.folder ? below(locked.path, locked.folder) : locked.path;
  const isUntouched = claims.every((claim) => attempt(() => conditionOf(claim, disk)) !== "changed");
  if (kind === "instruction" && manifest?.loadOnce !== false && isUntouched && claims.length > 0)
    return "A harness may load it twice, or outside its scope.";
  const locations = locationsFor(scope, entry, entry.targets);
  const faults = uniqueBy(claims, (claim) => `${inside(claim)} ${claim.locked.hash}`).flatMap((claim) => {
    const text = ownText(disk, claim);
    if (text === undefined) return [];
    const file = {
      path: inside(claim),
      text,
      folder: claim.locked.type === "file" ? claim.locked.folder : undefined,
    };
    const isCopy = isAsset(claim.locked.path);
    if (
      !isCopy &&
      unexplainedInText(workspace.site, entry, file).some((invocation) => !wasGated(invocation, text))
    )
      return "It makes a harness run or send something that its review did not show.";
    const fault = renderFault({
      ...file,
      kind: isCopy ? "skill" : kind,
      targets: locations.filter(({ path }) => path === claim.locked.path).map(({ target }) => target),
      isFromGit: author === "git",
      isUsersOwn: author === "kit",
      isProgram: isCopy || exec !== undefined,
      files: claims.map(inside),
    });
    return fault ?? [];
  });
  return faults[0] ?? lost;
}

function ownText(disk: DiskView, claim: Claim): string | undefined {
  const { real, locked, container } = claim;
  const isText = /\.(mdc?|ya?ml|toml)$/i.test(locked.path);
  if (!isText || locked.adopted || attempt(() => conditionOf(claim, disk)) !== "intact") return undefined;
  return container ? String(findFragment(claim, disk)?.value) : decode(readBytes(real) ?? new Uint8Array());
}

/**
 * Whether the yes that renderer 1 recorded covers a program although its hash is now another: every file is one that
 * was trusted, and so is every command that no such file holds. A request counts if the config has it already.
 */
export function hadAYes(
  before: LockEntry,
  { entry, program }: { entry: LockEntry; program: Program },
): boolean {
  if (!isFromRendererOne(before) || !before.exec || !isTrusted(before)) return false;
  const trusted = new Set([...before.exec.files, ...before.exec.commands].map(canonicalJson));
  const written = new Set(before.outputs.map(({ path, hash }) => `${path} ${hash}`));
  const isInPlace = entry.outputs.every(({ path, hash }) => written.has(`${path} ${hash}`));
  const { files, commands } = program.shipped;
  const parts = [...files, ...commands.filter(({ type }) => type !== REMOTE || !isInPlace)];
  return parts.every((part) => trusted.has(canonicalJson(part)));
}
