import type { Examined, Review } from "@palm/consent";
import {
  decode,
  type EntityKind,
  FileError,
  label,
  type Output,
  PalmError,
  readFiles,
  type ScopeName,
  type SourceFiles,
  unique,
} from "@palm/core/internal";
import { type Catalog, type Loaded, loadOffers, type Offer, siblingsOf } from "@palm/discover/internal";
import { EMPTY_LOCK, type Pin } from "@palm/lock";
import { allPlaces, isConfig, type Target } from "@palm/targets";
import { examineOffer } from "../../render/examine";
import { linkNotes } from "../../render/needs";
import { type Built, oversizeOf, renderEntry } from "../../render/render-entry";
import type { Sources } from "../../resolve/sources";
import { isPending, reviewOf } from "../../review/programs";
import { assetFolders } from "../../scope/assets";
import type { Site } from "../../scope/site";
import { type Wanted, wantedKey } from "../../workspace/wanted";
import { filesOf, type PreviewFile } from "./files";
import {
  findingsOf,
  mainFileOf,
  mergeFindings,
  type PreviewFinding,
  refusalOf,
  type TextOf,
} from "./findings";
import { flawsIn } from "./flaws";
import { type Outcome, outcomeOf } from "./outcome";

/** One entity, and how each target takes it. */
export interface Previewed {
  kind: EntityKind;
  name: string;
  /** In the source. */
  path: string;
  /** Whether it runs code, and so needs consent. */
  program: boolean;
  /** By target id. */
  targets: Record<string, Outcome>;
}

/** How a source converts. */
export interface Preview {
  targets: string[];
  items: Previewed[];
  /** In the order of the source's files and lines. */
  findings: PreviewFinding[];
  /** What a user would be asked to trust. Absent when nothing runs code. */
  review?: Review;
  /** What each target would get, if it were the only one. */
  files(): PreviewFile[];
}

export interface PreviewJob {
  source: { name: string; files: SourceFiles; catalog: Catalog; pin: Pin | undefined };
  offers: readonly Offer[];
  /** What is wrong with the manifests of what was asked for. */
  faults: readonly PalmError[];
  targets: readonly Target[];
  sites: Record<ScopeName, Site>;
  scope: ScopeName;
  bridgeHooks?: boolean;
  sources?: Sources;
}

/** An offer, and for each target of the job what it gets. A refused offer has no `built`. */
interface ConvertedOffer {
  offer: Offer;
  name: string;
  examined: Examined | PalmError;
  built: Built[];
}

/** Renders as an install would, for each target by itself. */
export async function convertOffers(job: PreviewJob): Promise<Preview> {
  const { source, faults, targets } = job;
  const loaded = new Map(await loadOffers(source.files, job.offers));
  const conversions: ConvertedOffer[] = [];
  for (const offer of job.offers) {
    const examined = await examineOffer(source.files, [offer, loaded.get(offer) as Loaded | PalmError], {
      author: "git",
    });
    const built = targets.flatMap((target) => {
      if (examined instanceof PalmError) return [];
      // A harness that keeps a kind in the home folder alone is previewed there.
      const scope = allPlaces(target, examined.entity.kind, job.scope).length > 0 ? job.scope : "global";
      return renderOffer({ ...job, scope, targets: [target] }, offer, examined);
    });
    conversions.push({ offer, name: offer.distinctName ?? offer.name, examined, built });
  }
  const textOf = await readTexts(job, conversions);
  const { machine } = job.sites.global;
  const outputsFor = (index: number): Output[] =>
    conversions.flatMap(({ built }) => built[index]?.outputs ?? []);
  return {
    targets: targets.map(({ id }) => id),
    items: conversions.map(({ offer, name, examined, built }) => ({
      kind: offer.kind as EntityKind,
      name,
      path: offer.path || ".",
      program: offer.isProgram,
      targets: Object.fromEntries(
        targets.map(({ id }, index) => [id, outcomeOf(examined, built[index], textOf)]),
      ),
    })),
    findings: mergeFindings([
      ...conversions.flatMap((conversion) => findingsFor(job, conversion, textOf)),
      ...faults.map((fault) => refusalOf(fault, { path: "." }, textOf)),
    ]),
    review: await reviewFor(job, conversions),
    files: () => targets.flatMap(({ id }, index) => filesOf(machine, id, outputsFor(index))),
  };
}

function renderOffer(
  { source, targets, scope, sites, bridgeHooks }: PreviewJob,
  offer: Offer,
  examined: Examined,
): Built {
  const { kind, reference, distinctName: as } = offer;
  const entry = { kind, name: reference, as, category: targets[0]?.subfolder?.defaultCategory };
  const wanted: Wanted = {
    layer: "main",
    key: wantedKey(source.name, entry),
    source: { name: source.name, entries: [] },
    entry,
    targets: targets.map(({ id }) => id),
    options: { bridgeHooks },
  };
  const [folder] = assetFolders(scope, { source: source.name, kind, name: as ?? offer.name });
  const facts = { inputs: "", locked: undefined, scripts: { folder, isCopy: true } };
  return renderEntry(sites[scope], wanted, examined, facts);
}

function findingsFor(
  { source, targets }: PreviewJob,
  conversion: ConvertedOffer,
  textOf: TextOf,
): PreviewFinding[] {
  const { offer, name, examined, built } = conversion;
  const subject = { entity: label({ kind: offer.kind, name }), path: mainFileOf(offer) };
  if (examined instanceof PalmError) return [refusalOf(examined, subject, textOf)];
  const { entity } = examined;
  const oversize = oversizeOf(entity);
  const links = built[0] ? linkNotes(label(built[0].entry), siblingsOf(entity, offer, source).files) : [];
  const notes = [...built.flatMap((one) => one.notes), ...links];
  return [
    ...(oversize ? [refusalOf(oversize, subject, textOf)] : []),
    ...flawsIn(entity, { entity: subject.entity, root: offer.root, files: source.files }, textOf),
    ...notes.flatMap((note) => findingsOf(note, entity, textOf, targets)),
  ];
}

/** What a user of all the targets at once would be asked to trust. */
async function reviewFor(
  job: PreviewJob,
  conversions: readonly ConvertedOffer[],
): Promise<Review | undefined> {
  const { source, sites, scope, sources } = job;
  const built = conversions.flatMap(({ offer, examined }) =>
    examined instanceof PalmError || !(examined.program || isConfig(examined.entity))
      ? []
      : renderOffer(job, offer, examined),
  );
  const fresh = { site: sites[scope], lock: EMPTY_LOCK };
  const pending = built.filter((item) => isPending(fresh, item));
  const pins = new Map(source.pin ? [[source.name, source.pin]] : []);
  return pending.length > 0 ? reviewOf(fresh, sources, { built, pending, pins }) : undefined;
}

/** Reads the files that findings point into. */
async function readTexts(
  { source, faults }: PreviewJob,
  conversions: readonly ConvertedOffer[],
): Promise<TextOf> {
  const paths = [
    ...conversions.map(({ offer }) => mainFileOf(offer)),
    ...conversions.flatMap(({ built }) =>
      built.flatMap(({ notes }) => notes.flatMap(({ path }) => path ?? [])),
    ),
    ...[...conversions.map(({ examined }) => examined), ...faults].flatMap((fault) =>
      fault instanceof FileError && fault.position.word ? fault.position.path : [],
    ),
  ];
  const texts = new Map(
    [...(await readFiles(source.files, unique(paths)))].map(([path, bytes]) => [path, decode(bytes)]),
  );
  return (path) => texts.get(path) ?? "";
}
