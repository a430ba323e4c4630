import { basename, dirname } from "node:path";
import { groupBy, type Hunk, hunksIn, lineEndOf, quietly, sideOf, toLf } from "@palm/core/internal";
import type { Lock } from "@palm/lock";
import type { Versions } from "@palm/merge";
import { unmergedIn } from "@palm/sources/internal";
import { BLOCKS, splitAtFences } from "@palm/targets";
import { type Claim, claimsOf, hasCondition, type ScopeOnDisk, textOnDisk } from "../workspace/claims";

/** A file in which git left conflicts. */
export interface MarkedFile {
  real: string;
  hunks: [Hunk, ...Hunk[]];
  /** The ways to read what the sides had, the most reliable first. There is none where a marker is damaged. */
  readings: Versions[];
  /** The locks' claims on entries in it. */
  claims: readonly Claim[];
}

/** The files with conflicts among those that these locks share with the user. */
export async function markedSharedFiles(
  workspace: ScopeOnDisk,
  locks: readonly Lock[],
): Promise<MarkedFile[]> {
  const claims = locks
    .flatMap(({ entries }) => entries)
    .filter(({ outputs }) => outputs.some(({ type }) => type === "fragment"))
    .flatMap((entry) => claimsOf(workspace, entry))
    .filter(({ container }) => container);
  const files = [...groupBy(claims, ({ real }) => real)].map(([real, own]) =>
    markedFile(workspace, real, own),
  );
  return (await Promise.all(files)).filter((file) => file !== undefined);
}

export async function markedFile(
  { scope, disk }: ScopeOnDisk,
  real: string,
  claims: readonly Claim[] = [],
): Promise<MarkedFile | undefined> {
  const text = quietly(() => disk.text(real)?.text) ?? "";
  const all = hunksIn(text);
  if (all.length === 0) return undefined;
  const unmerged = await unmergedIn(dirname(real), scope.context);
  const inGit = await unmerged.find(({ path }) => path === basename(real))?.versions();
  const asHere = (version: string): string => toLf(version).replaceAll("\n", lineEndOf(text));
  const staged = inGit && {
    base: asHere(inGit.base),
    ours: asHere(inGit.ours),
    theirs: asHere(inGit.theirs),
  };
  const base = staged?.base;
  // A text about git may show markers. It does so in a code block, or in a block that is just as palm wrote it.
  const blocks = claims.filter(
    (claim) => claim.container?.holds === BLOCKS.holds && hasCondition("intact", disk)(claim),
  );
  const quoted = [...Object.values(staged ?? {}), ...blocks.map((claim) => textOnDisk(claim, disk))].map(
    toLf,
  );
  const isFenced = ({ start }: Hunk): boolean =>
    splitAtFences(text.slice(0, start)).at(-1)?.open !== undefined;
  const isExample = (hunk: Hunk): boolean =>
    quoted.some((known) => known.includes(toLf(hunk.text).trim())) || (base === undefined && isFenced(hunk));
  const [first, ...rest] = all.filter((hunk) => !isExample(hunk));
  if (!first) return undefined;
  const hunks: MarkedFile["hunks"] = [first, ...rest];
  const marked = { base, ours: sideOf(text, "ours", hunks), theirs: sideOf(text, "theirs", hunks) };
  // Git pairs up alike lines of different entries, so the sides between its markers can be mixtures.
  const readings = [...(staged && isUnedited(marked, staged) ? [staged] : []), marked];
  return { real, hunks, readings: hunks.every(({ sides }) => sides) ? readings : [], claims };
}

/** Whether no one has added a line to a file, or taken one out, since git failed to merge it. */
function isUnedited(marked: Versions, staged: Required<Versions>): boolean {
  const linesOf = (...texts: string[]): Set<string> => new Set(texts.flatMap((text) => text.split(/\r?\n/)));
  const [present, known] = [linesOf(marked.ours, marked.theirs), linesOf(staged.ours, staged.theirs)];
  const [base, ours, theirs] = [linesOf(staged.base), linesOf(staged.ours), linesOf(staged.theirs)];
  const isKept = (line: string): boolean => !base.has(line) || (ours.has(line) && theirs.has(line));
  return (
    [...present].every((line) => known.has(line)) &&
    [...known].filter(isKept).every((line) => present.has(line))
  );
}
