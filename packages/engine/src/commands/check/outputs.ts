import {
  attempt,
  baseOf,
  decode,
  isAsset,
  isBinary,
  label,
  PalmError,
  quietly,
  uniqueBy,
} from "@palm/core/internal";
import { readBytes } from "@palm/disk/internal";
import { findHiddenCharacters } from "@palm/guard/internal";
import type { LockEntry, LockedOutput } from "@palm/lock";
import { spell } from "../../hints";
import { patchesIn } from "../../patches/files";
import { type EditedEntry, keepingEdits, SHOW_EDITS, sourceFileOf } from "../../plan/remedies";
import { findStrays } from "../../plan/strays";
import { localSources } from "../../resolve/origin";
import { scriptsOf } from "../../scope/assets";
import { conflictLine } from "../../scope/conflicts";
import { textAt } from "../../scope/disk-view";
import { ignoredNotes } from "../../scope/ignored";
import { isInside } from "../../scope/paths";
import { show } from "../../scope/scope";
import { type Claim, conditionOf, keyOf } from "../../workspace/claims";
import type { WrittenCopy } from "../../workspace/copies";
import { describeLink, type ForeignLink, foreignLinksOfWritten, linkRemedy } from "../../workspace/links";
import type { Workspace } from "../../workspace/workspace";
import { FORCED_INSTALL, finding, INSTALL, type Problem } from "./finding";

export type Claimed = { entry: LockEntry; claims: Claim[] };

export interface InstalledText {
  path: string;
  text: string;

  locked: LockedOutput;
  /** For a block of a shared Markdown file: its own lines, where `text` is their JSON. */
  block?: string;
}

/** Whether each output is as the lock says. */
export function outputFindings(
  workspace: Workspace,
  { entry, claims }: Claimed,
  isSourceChanged: boolean,
): Problem[] {
  const { scope, disk } = workspace;
  const entity = label(entry);
  const conditions = claims.map((claim) => ({ claim, condition: attempt(() => conditionOf(claim, disk)) }));
  const changed = conditions.flatMap(({ claim, condition }) => (condition === "changed" ? claim : []));
  return conditions.flatMap(({ claim, condition }): Problem | [] => {
    if (condition === "intact") return [];
    const path = show(scope, claim.locked.path);
    if (condition instanceof PalmError)
      return finding("unreadable", condition.message, { path, fix: `Repair ${path}.` });
    const what = claim.locked.type === "file" ? path : `Its entry in ${path}`;
    const line = condition === "changed" && !claim.container ? conflictLine(textAt(claim.real)) : undefined;
    if (line)
      return finding("merge-conflict", `${path}:${line} holds a merge conflict.`, {
        entity,
        path,
        line,
        fix: "Resolve it by hand.",
      });
    if (condition === "changed")
      return { ...editFinding(workspace, { entry, changed, isSourceChanged }, what), path };
    const code = entry.exec && isAsset(claim.locked.path) ? "script-missing" : "missing";
    return finding(code, `${what} is missing.`, { entity, path, fix: INSTALL });
  });
}

/** The files that appeared among programs' own. A plugin's members share a folder, so all entries are taken together. */
export function strayFindings({ disk }: Workspace, all: readonly Claimed[]): Problem[] {
  return findStrays(
    all.flatMap(({ claims }) => claims),
    disk,
  ).flatMap(({ real, owner, isLitter }) => {
    const path = disk.show(real);
    const message = `${path} appeared among its scripts, and no one reviewed it.`;
    return isLitter ? [] : finding("script-changed", message, { entity: owner, path, fix: FORCED_INSTALL });
  });
}

function editFinding(workspace: Workspace, edited: EditedEntry, what: string): Problem {
  const entity = label(edited.entry);
  const lead = `${what} was changed. ${spell(workspace.scope, ...SHOW_EDITS.next)} shows how.`;
  const { message, next: [keep] = [] } = keepingEdits(workspace, [edited])[0] ?? {};
  if (keep) return finding("changed", `${lead} ${message}`, { entity, fix: keep, discard: FORCED_INSTALL });
  const file = sourceFileOf(workspace, edited.entry);
  const source = file ? ` To keep the edit, first make it in ${file}.` : "";
  return finding("changed", lead + source, { entity, fix: FORCED_INSTALL });
}

export async function ignoreFindings(
  { scope, disk, layers }: Workspace,
  all: readonly Claimed[],
): Promise<Problem[]> {
  if (scope.name === "global" || scope.isPersonal) return [];
  const scripts = all.flatMap(({ entry }) => scriptsOf(entry).map(({ inScope }) => inScope));
  const reals = [
    ...[scope.manifestPath, scope.lockPath, ...scripts, ...patchesIn(layers)].map(disk.real),
    ...all.flatMap(({ claims }) => claims.map(({ real }) => real)),
  ];
  return (await ignoredNotes(scope, reals)).map(({ message, path, fix, hint }) =>
    finding("git-ignored", message, { path, fix, hint }),
  );
}

/** The text of each distinct file among an entry's outputs, and of its blocks. */
export function textsOf({ disk }: Workspace, { claims }: Claimed): InstalledText[] {
  const contentKey = (claim: Claim): string => {
    const state = claim.locked.type === "file" ? disk.state(claim.real) : undefined;
    return state?.type === "file"
      ? `${state.hash} ${isAsset(claim.locked.path)} ${baseOf(claim.real)}`
      : keyOf(claim);
  };
  return uniqueBy(claims, contentKey).flatMap(({ real, locked, container }): InstalledText[] => {
    const path = disk.show(real);
    if (locked.type === "fragment") {
      const found =
        container && quietly(() => disk.shared(real, container.format).find({ container, id: locked.id }));
      if (!found) return [];
      const block = typeof found.value === "string" ? found.value : undefined;
      return [{ path, text: JSON.stringify(found.value), locked, block }];
    }
    const bytes = readBytes(real);
    return bytes && !isBinary(bytes) ? [{ path, text: decode(bytes), locked }] : [];
  });
}

export function unicodeFindings(entry: LockEntry, texts: readonly InstalledText[]): Problem[] {
  const fix = "Have it taken out of the source, or remove the entity.";
  return texts.flatMap(({ path, text, locked }) =>
    findHiddenCharacters(text).map(({ type, codePoint, line }) => {
      const details = { entity: label(entry), path, line: locked.type === "file" ? line : undefined, fix };
      return finding("hidden-unicode", `${path} holds the hidden character ${codePoint} (${type}).`, details);
    }),
  );
}

/** A link that stands where palm wrote makes every later change of that entry stop. */
export function linkFindings(workspace: Workspace): Problem[] {
  const { scope, disk, last } = workspace;
  const sources = localSources(workspace);
  const holdsOwnOutput = ({ entry }: WrittenCopy, { zone }: ForeignLink): boolean =>
    last.claims(entry).some(({ real, locked }) => !locked.adopted && isInside(zone, real));
  return last.copies
    .flatMap((copy) =>
      foreignLinksOfWritten(workspace, copy, sources).filter((link) => holdsOwnOutput(copy, link)),
    )
    .map((link) => {
      const details = {
        entity: link.owner,
        path: disk.show(link.link),
        ...linkRemedy({ scope, disk }, link, spell(scope, INSTALL)),
      };
      return finding("linked", describeLink(disk, link), details);
    });
}
