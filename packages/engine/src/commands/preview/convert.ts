import type { Examined, Review } from "@palm/consent";
import {
  decode,
  type EntityKind,
  FileError,
  isSameJson,
  type Json,
  label,
  mainFileOf,
  type Output,
  PalmError,
  quietly,
  readFiles,
  type ScopeName,
  type SourceFiles,
  unique,
} from "@palm/core/internal";
import { type Catalog, loadOffers, type Offer } from "@palm/discover/internal";
import { EMPTY_LOCK, type Pin } from "@palm/lock";
import { parseDocument } from "@palm/merge";
import { allPlaces, definitionsIn, handlerOf, isConfig, type Target } from "@palm/targets";
import { examineOffer, type Member } from "../../render/examine";
import { type Built, oversizeOf, renderEntry } from "../../render/render-entry";
import type { Sources } from "../../resolve/sources";
import { isPending, reviewOf } from "../../review/programs";
import { assetFolders } from "../../scope/assets";
import type { Site } from "../../scope/site";
import { type Wanted, wantedKey } from "../../workspace/wanted";
import { filesOf, type PreviewFile } from "./files";
import {
  findingsOf,
  findingTypeOf,
  flawsIn,
  mergeFindings,
  type PreviewFinding,
  refusalOf,
  type TextOf,
} from "./findings";
import { referenceFindings } from "./references";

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
  examined: Member | PalmError;
  built: Built[];
}

/** Renders as an install would, for each target by itself. */
export async function convertOffers(job: PreviewJob): Promise<Preview> {
  const { source, faults, targets } = job;
  const loaded = await loadOffers(source.files, job.offers);
  const conversions: ConvertedOffer[] = [];
  const choices = {
    renameOf: ({ distinctName }: Offer) => distinctName,
    settingsFor: () => undefined,
    formats: job.sites.project.adapters,
  };
  for (const offer of job.offers) {
    const examined = await examineOffer(source, [offer, loaded], { author: "git", choices });
    const built = targets.flatMap((target) => {
      if (examined instanceof PalmError) return [];
      const scope = scopeFor(job, target, examined.entity.kind);
      return renderOffer({ ...job, scope, targets: [target] }, offer, examined);
    });
    const name = offer.distinctName ?? (examined instanceof PalmError ? offer : examined).name;
    conversions.push({ offer, name, examined, built });
  }
  const textOf = await readTexts(job, conversions);
  const { machine } = job.sites.global;
  const renderings = targets.map((target, index) => ({
    target,
    built: conversions.flatMap(({ built }) => built[index] ?? []),
  }));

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
      ...referenceFindings(renderings, { catalog: source.catalog, machine, textOf }),
      ...faults.map((fault) => refusalOf(fault, { path: "." }, textOf)),
    ]),
    review: await reviewFor(job, conversions),
    files: () => renderings.flatMap(({ target, built }) => filesOf(machine, target.id, built)),
  };
}

/** A harness that keeps a kind in the home folder alone is previewed there. */
function scopeFor({ scope }: PreviewJob, target: Target, kind: EntityKind): ScopeName {
  return allPlaces(target, kind, scope).length > 0 ? scope : "global";
}

function renderOffer(job: PreviewJob, offer: Offer, examined: Member): Built {
  const { source, targets, scope, sites, bridgeHooks } = job;
  const { kind, reference, distinctName: as } = offer;
  const entry = { kind, name: reference, as, category: targets[0]?.subfolder?.defaultCategory };
  const wanted: Wanted = {
    baselines: [],
    isInherited: false,
    stack: { exclude: [], inherited: [] },
    key: wantedKey(source.name, entry),
    source: { name: source.name, entries: [] },
    entry,
    targets: targets.map(({ id }) => id),
    options: { bridgeHooks },
  };
  const member = { source: source.name, kind, name: as ?? examined.name, plugin: examined.plugin };
  const [folder] = assetFolders({ name: scope }, member);
  const facts = { content: "", locked: undefined, scripts: { folder, isCopy: true } };
  return renderEntry(sites[scope], wanted, examined, facts);
}

/** What a target makes of an entity. `lossy` means that it gets the entity, and something of it is lost. */
export type Outcome = "unchanged" | "converted" | "lossy" | "skipped";

function outcomeOf(found: Examined | PalmError, built: Built | undefined, textOf: TextOf): Outcome {
  if (found instanceof PalmError || !built?.outputs?.length) return "skipped";
  if (built.notes.some((note) => note.level === "warning" && findingTypeOf(note) === "loss")) return "lossy";
  return isUnchanged(found, built, textOf) ? "unchanged" : "converted";
}

function isUnchanged({ entity, assets }: Examined, { outputs = [], entry }: Built, textOf: TextOf): boolean {
  if (assets) return false;
  if ("variants" in entity) return entity.variants.some(({ format }) => entry.targets.includes(format));
  if (isConfig(entity)) {
    const config = quietly(() => parseDocument(textOf(entity.path), { format: "jsonc", file: entity.path }));
    const isWritten = (value: Json): boolean =>
      definitionsIn(config).some(([, own]) => isSameJson(own, value));
    return outputs.every((output) => output.type === "fragment" && isWritten(output.value));
  }
  if ("isCommand" in entity && entity.isCommand) return false;
  const originals = [
    ...handlerOf(entity).files(entity),
    ...(("licences" in entity && entity.licences) || []),
  ];
  const isOriginal = (output: Output): boolean =>
    output.type === "file" &&
    originals.some(({ bytes }) => bytes === output.bytes || Buffer.compare(bytes, output.bytes) === 0);
  // A file may also have to be listed in a config.
  return (
    outputs.some(isOriginal) && outputs.every((output) => output.type === "fragment" || isOriginal(output))
  );
}

function findingsFor(job: PreviewJob, conversion: ConvertedOffer, textOf: TextOf): PreviewFinding[] {
  const { offer, name, examined, built } = conversion;
  const subject = { entity: label({ kind: offer.kind, name }), path: mainFileOf(offer) };
  if (examined instanceof PalmError) return [refusalOf(examined, subject, textOf)];
  const { entity } = examined;
  const oversize = oversizeOf(entity);
  const ofTarget = (target: Target, index: number): PreviewFinding[] => {
    const setting = {
      entity,
      target,
      scope: scopeFor(job, target, entity.kind),
      bridgeHooks: job.bridgeHooks,
    };
    return (built[index]?.notes ?? []).flatMap((note) => findingsOf(note, setting, textOf));
  };
  return [
    ...(oversize ? [refusalOf(oversize, subject, textOf)] : []),
    ...flawsIn(entity, textOf),
    ...job.targets.flatMap(ofTarget),
  ];
}

/** What a user of all the targets at once would be asked to trust. */
async function reviewFor(job: PreviewJob, conversions: ConvertedOffer[]): Promise<Review | undefined> {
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
async function readTexts({ source, faults }: PreviewJob, conversions: ConvertedOffer[]): Promise<TextOf> {
  const notes = conversions.flatMap(({ built }) => built).flatMap((one) => one.notes);
  const paths = [
    ...conversions.map(({ offer }) => mainFileOf(offer)),
    ...notes.flatMap(({ path }) => path ?? []),
    ...[...conversions.map(({ examined }) => examined), ...faults].flatMap((fault) =>
      fault instanceof FileError && fault.position.word ? fault.position.path : [],
    ),
  ];
  const contents = await readFiles(source.files, unique(paths));
  const texts = new Map([...contents].map(([path, bytes]) => [path, decode(bytes)]));
  return (path) => texts.get(path) ?? "";
}
