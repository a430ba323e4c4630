import {
  allInOrder,
  below,
  decode,
  encode,
  hasConflictMarkers,
  isWithin,
  joinPath,
  label,
  PalmError,
  type SourceFiles,
  settled,
} from "@palm/core/internal";
import { findOffers, type Offer } from "@palm/discover/internal";
import { isConfig } from "@palm/targets";
import { baselineFiles } from "../resolve/baselines";
import type { OpenSource, Sources } from "../resolve/sources";
import { show } from "../scope/scope";
import type { Wanted } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { joined, sidesOf } from "./branches";
import { patchFile, patchPath } from "./files";
import {
  addedLines,
  changedPaths,
  type Patch,
  patchedTexts,
  printPatch,
  readPatch,
  type Texts,
} from "./format";
import { mergeTexts, type Overlap } from "./merge";

/** An entity's files at one commit, and as its patch leaves them. */
export interface Patched {
  source: OpenSource;
  offer: Offer;
  before: Texts;
  after: Texts;
  executables: ReadonlySet<string>;
}

export interface PatchOutcome {
  /** What is installed. Where the patch overlaps the source's changes, that is at the patch's own commit. */
  patched: Patched;
  /** The patch as it is saved. */
  saved: string;
  overlaps: Overlap[];
  /** Whether it is two branches' patches, between which git left a conflict. */
  isMerged?: boolean;
}

/** A source that is open, with what it takes to open it at another commit. */
export interface PatchJob {
  workspace: Workspace;
  sources: Sources;
  source: OpenSource;
}

/** Applies an entry's patch to its source, three ways if the source has moved since. Without an `offer`, upstream has deleted it. */
export async function applyEntryPatch(
  job: PatchJob,
  wanted: Wanted,
  offer: Offer | undefined,
): Promise<PatchOutcome> {
  const saved = await savedPatch(job, wanted);
  if (!offer || !hasConflictMarkers(saved)) return applySaved(job, wanted, offer, saved);
  const sides = await sidesOf(job.workspace, wanted, saved);
  const outcomes = await allInOrder(sides.map((side) => applySaved(job, wanted, offer, side)));
  const patched = joined(
    outcomes.map((outcome) => outcome.patched),
    patchFile(job.workspace, wanted),
  );
  return { patched, saved, overlaps: outcomes.flatMap(({ overlaps }) => overlaps), isMerged: true };
}

/** The lines of context that may differ where the commit that a patch was made against has gone. */
const FUZZ = 2;

async function applySaved(
  job: PatchJob,
  wanted: Wanted,
  offer: Offer | undefined,
  saved: string,
): Promise<PatchOutcome> {
  const { source, workspace } = job;
  const file = patchFile(workspace, wanted);
  const patch = readPatch(saved, file);
  const hasMoved = patch.base !== undefined && source.pin !== undefined && patch.base !== source.pin.commit;
  const earlier = hasMoved ? await atBase(job, wanted, patch) : undefined;
  if (earlier && !offer) {
    const overlaps = patch.files.map(({ path, diff }) => ({ path, line: 1, ours: addedLines(diff) }));
    return { patched: earlier, saved, overlaps };
  }
  if (earlier && offer) {
    const { patched, overlaps } = await mergedInto(source, offer, earlier);
    return { patched: overlaps.length > 0 ? earlier : patched, saved, overlaps };
  }
  const patched =
    offer &&
    ((await applied(source, offer, patch)) ??
      (hasMoved ? await applied(source, offer, patch, FUZZ) : undefined));
  if (patched) return { patched, saved, overlaps: [] };
  const names = [label(wanted.entry)];
  const message = `${file} does not fit the source, and names no commit that it fits. Mend it by hand, or`;
  // `--drop` renders at the locked commit, which may be the one that has gone.
  if (hasMoved && patch.base === workspace.lock.sources.get(source.name)?.commit)
    throw new PalmError("E_CONFLICT", `${message} start again from upstream's text. The file stays:`, {
      next: [{ run: "remove", names }, { run: "update" }, { run: "install", source: source.name, names }],
    });
  throw new PalmError("E_CONFLICT", `${message} drop it:`, { next: { run: "patch", names, drop: true } });
}

async function savedPatch({ workspace, sources }: PatchJob, wanted: Wanted): Promise<string> {
  const { scope, disk } = workspace;
  const { path = "", baseline } = wanted.patch ?? {};
  if (baseline) return (await baselineFiles(scope, sources, baseline.locked, [path])).map(decode).join("");
  const text = disk.text(disk.real(patchPath(scope, path)))?.text;
  if (text !== undefined) return text;
  const message = `${show(scope, scope.manifestPath)} names the patch ${path}, which is not there. Restore it from git, or do without it:`;
  throw new PalmError("E_NOT_FOUND", message, {
    next: { run: "patch", names: [label(wanted.entry)], drop: true },
  });
}

async function applied(
  source: OpenSource,
  offer: Offer,
  patch: Patch,
  fuzz = 0,
): Promise<Patched | undefined> {
  const { files } = await source.contents();
  const before = await textsIn(
    files,
    patch.files.map(({ path }) => path),
  );
  const after = patchedTexts(patch, before, fuzz);
  const executables = patch.files.filter(
    ({ path, isExecutable }) => isExecutable || files.tree.files.get(path) === "executable",
  );
  return after && { source, offer, before, after, executables: new Set(executables.map(({ path }) => path)) };
}

/** Undefined where the commit has gone, or has no such entity. The patch may fit the source as it is now all the same. */
async function atBase(
  { sources, source, workspace }: PatchJob,
  wanted: Wanted,
  patch: Patch,
): Promise<Patched | undefined> {
  const { url = "", ref = "" } = source.pin ?? {};
  const earlier = await sources.open(
    { ...wanted.source, ref },
    { url, ref, commit: patch.base ?? "" },
    workspace.manifest?.targets,
  );
  const contents = await settled(earlier.contents(), ["E_NOT_FOUND"]);
  const [offer] =
    contents instanceof PalmError
      ? []
      : findOffers(contents.catalog.offers, wanted.entry.kind, wanted.entry.name);
  return offer && applied(earlier, offer, patch);
}

/** Carries a patch to another commit, in which the entity may lie elsewhere. Where the two overlap, the patch's side wins. */
export async function mergedInto(
  source: OpenSource,
  offer: Offer,
  earlier: Patched,
): Promise<{ patched: Patched; overlaps: Overlap[] }> {
  const from = earlier.offer.path;
  const moved = (path: string): string =>
    isConfig(offer) || !isWithin(path, from)
      ? path
      : joinPath(offer.path, path === from ? "" : below(path, from));
  const allMoved = (texts: Texts): Texts => new Map([...texts].map(([path, text]) => [moved(path), text]));
  const [base, ours] = [allMoved(earlier.before), allMoved(earlier.after)];
  const before = await textsIn((await source.contents()).files, [...ours.keys()]);
  const { texts, overlaps } = mergeTexts(base, ours, before);
  return {
    patched: {
      source,
      offer,
      before,
      after: texts,
      executables: new Set([...earlier.executables].map(moved)),
    },
    overlaps,
  };
}

export async function textsIn({ tree }: SourceFiles, paths: readonly string[]): Promise<Texts> {
  const isFile = (path: string): boolean => (tree.files.get(path) ?? "symlink") !== "symlink";
  const contents = await tree.read(paths.filter(isFile));
  return new Map(
    paths.map((path) => [path, contents.has(path) ? decode(contents.get(path) as Uint8Array) : undefined]),
  );
}

export function isAbsorbed({ before, after }: Patched): boolean {
  return changedPaths(before, after).length === 0;
}

export function textOfPatch({ entry }: Wanted, { source, before, after, executables }: Patched): string {
  return printPatch({ entity: label(entry), base: source.pin?.commit, executables }, before, after);
}

/** The source with a patch applied, and what the entity is there. */
export async function patchedContents({
  source,
  offer,
  after,
  executables,
}: Patched): Promise<{ contents: Awaited<ReturnType<OpenSource["contents"]>>; offer: Offer }> {
  const changes = [...after].map(
    ([path, text]) =>
      [path, text === undefined ? text : { bytes: encode(text), executable: executables.has(path) }] as const,
  );
  const contents = await source.contents(new Map(changes));
  const same = contents.catalog.offers.filter(({ kind, path }) => kind === offer.kind && path === offer.path);
  const found = same.find(({ name }) => name === offer.name) ?? same[0];
  if (found) return { contents, offer: found };
  throw new PalmError(
    "E_PARSE",
    `With its patch, ${offer.path} is no longer a ${offer.kind} that palm can read.`,
  );
}
