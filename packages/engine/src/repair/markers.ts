import { relative, sep } from "node:path";
import {
  groupBy,
  type Hunk,
  hasConflictMarkers,
  hunksIn,
  lineEndOf,
  quietly,
  toLf,
} from "@palm/core/internal";
import type { Lock } from "@palm/lock";
import type { MergeVersions } from "@palm/merge";
import { type StoppedMerge, stoppedMerge } from "@palm/sources/internal";
import { BLOCKS } from "@palm/targets";
import { isQuoted } from "../scope/conflicts";
import { type Claim, claimsOf, hasCondition, type ScopeOnDisk, textOnDisk } from "../workspace/claims";

/** A file as a merge has left it. */
export interface MergedFile {
  real: string;
  text: string;
  /** Its conflicts. Markers that it only quotes are none. */
  hunks: Hunk[];
  /** The locks' claims on entries in it. */
  claims: readonly Claim[];
  /** As git has them while the merge is stopped, with this file's line ends. */
  versions: MergeVersions | undefined;
  /** Whether it is still what git made of those. */
  isUnedited: boolean;
}

/** By real path, the claims of these locks on the files that they share with the user. */
export function sharedClaims(workspace: ScopeOnDisk, locks: readonly Lock[]): Map<string, Claim[]> {
  const claims = locks
    .flatMap(({ entries }) => entries)
    .filter(({ outputs }) => outputs.some(({ type }) => type === "fragment"))
    .flatMap((entry) => claimsOf(workspace, entry))
    .filter(({ container }) => container);
  return groupBy(claims, ({ real }) => real);
}

/** The conflicts in the shared files of a lock. Git is asked only where there are markers. */
export async function sharedConflicts(
  workspace: ScopeOnDisk,
  lock: Lock,
): Promise<{ path: string; hunk: Hunk }[]> {
  const { scope, disk } = workspace;
  const marked = [...sharedClaims(workspace, [lock])].filter(([real]) =>
    hasConflictMarkers(textOf(workspace, real)),
  );
  if (marked.length === 0) return [];
  const merge = await stoppedMerge(scope.root, scope.context);
  const files = await Promise.all(marked.map(([real, claims]) => mergedFile(workspace, merge, real, claims)));
  return files.flatMap(({ real, hunks }) => hunks.map((hunk) => ({ path: disk.show(real), hunk })));
}

function textOf({ disk }: ScopeOnDisk, real: string): string {
  return quietly(() => disk.text(real)?.text) ?? "";
}

export async function mergedFile(
  workspace: ScopeOnDisk,
  merge: StoppedMerge,
  real: string,
  claims: readonly Claim[] = [],
): Promise<MergedFile> {
  const { scope, disk } = workspace;
  const [text, path] = [textOf(workspace, real), relative(scope.root, real).replaceAll(sep, "/")];
  const asHere = (version: string): string => toLf(version).replaceAll("\n", lineEndOf(text));
  const inGit = await merge.versions(path);
  const versions = inGit && {
    base: asHere(inGit.base),
    ours: asHere(inGit.ours),
    theirs: asHere(inGit.theirs),
  };
  const result = versions && (await merge.result(path));

  // A text about git may show markers. It does so in a code block, or in a block that is just as palm wrote it.
  const blocks = claims.filter(
    (claim) => claim.container?.holds === BLOCKS.holds && hasCondition("intact", disk)(claim),
  );
  const quoted = [...Object.values(versions ?? {}), ...blocks.map((claim) => textOnDisk(claim, disk))].map(
    toLf,
  );

  const isExample = (hunk: Hunk): boolean =>
    quoted.some((known) => known.includes(toLf(hunk.text).trim())) || (!versions && isQuoted(text, hunk));
  const hunks = hunksIn(text).filter((hunk) => !isExample(hunk));
  return {
    real,
    text,
    hunks,
    claims,
    versions,
    isUnedited: result !== undefined && asHere(result) === asHere(text),
  };
}
