import type { Examined, Review } from "@palm/consent";
import {
  decode,
  type EntityKind,
  FileError,
  label,
  noteOf,
  PalmError,
  readFiles,
  type ScopeName,
  type SourceFiles,
  unique,
} from "@palm/core/internal";
import { type Catalog, loadOffers, type Offer, siblingsOf } from "@palm/discover/internal";
import { EMPTY_LOCK, type Pin } from "@palm/lock";
import { allPlaces, isConfig, type Target } from "@palm/targets";
import { examineOffer } from "../../render/examine";
import { linkNotes } from "../../render/needs";
import { type Built, oversizeOf, renderEntry } from "../../render/render-entry";
import type { Sources } from "../../resolve/sources";
import { isPending, reviewOf } from "../../review/programs";
import { assetFolders } from "../../scope/assets";
import { blankSite } from "../../scope/site";
import { type Wanted, wantedKey } from "../../workspace/wanted";
import { findingsOf, mainFileOf, merged, type PreviewFinding, refusalOf } from "./findings";
import { flawsIn } from "./flaws";
import { type Outcome, outcomeOf } from "./outcome";
import { filesOf, type PreviewFile } from "./trees";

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
  adapters: readonly Target[];
  scope: ScopeName;
  bridgeHooks?: boolean;
  sources?: Sources;
}

/** Renders as an install would, for each target by itself. */
export async function convertOffers(conversion: PreviewJob): Promise<Preview> {
  const { source, offers, faults, targets, adapters, scope, bridgeHooks } = conversion;
  const sites = { project: blankSite("project", adapters), global: blankSite("global", adapters) };
  const examined = new Map<Offer, Examined | PalmError>();
  for (const loaded of await loadOffers(source.files, offers))
    examined.set(loaded[0], await examineOffer(source.files, loaded, { author: "git" }));
  const renderFor = (offer: Offer, found: Examined, ids: string[], where: ScopeName): Built => {
    const category = targets.find(({ id }) => ids.includes(id))?.subfolder?.defaultCategory;
    const entry = { kind: offer.kind, name: offer.reference, as: offer.distinctName, category };
    const wanted: Wanted = {
      layer: "main",
      key: wantedKey(source.name, entry),
      source: { name: source.name, entries: [] },
      entry,
      targets: ids,
      options: { bridgeHooks },
    };
    const [folder] = assetFolders(where, {
      source: source.name,
      kind: offer.kind,
      name: offer.distinctName ?? offer.name,
    });
    return renderEntry(sites[where], wanted, found, {
      inputs: "",
      locked: undefined,
      scripts: { folder, isCopy: true },
    });
  };
  // A harness that keeps a kind in the home folder alone is previewed there.
  const scopeFor = (target: Target, kind: EntityKind): ScopeName =>
    allPlaces(target, kind, scope).length > 0 ? scope : "global";

  const rows = offers.map((offer) => {
    const found = examined.get(offer) as Examined | PalmError;
    const built =
      found instanceof PalmError
        ? []
        : targets.map((target) => renderFor(offer, found, [target.id], scopeFor(target, found.entity.kind)));
    return { offer, found, built };
  });
  const texts = await textsFor(source.files, rows, faults);
  const textOf = (path: string): string => texts.get(path) ?? "";

  const findings = rows.flatMap(({ offer, found, built }) => {
    const entity = label({ kind: offer.kind, name: offer.distinctName ?? offer.name });
    const refusal = found instanceof PalmError ? found : oversizeOf(found.entity);
    const refusals = refusal ? [refusalOf(noteOf(refusal), { entity, path: mainFileOf(offer) }, textOf)] : [];
    if (found instanceof PalmError) return refusals;
    const { files } = siblingsOf(found.entity, offer, source);
    const links = built[0] ? linkNotes(label(built[0].entry), files) : [];
    return [
      ...refusals,
      ...flawsIn(found.entity, { entity, root: offer.root, files: source.files }, textOf),
      ...[...built.flatMap(({ notes }) => notes), ...links].flatMap((note) =>
        findingsOf(
          note,
          found.entity,
          textOf,
          targets.find(({ id }) => id === note.target),
        ),
      ),
    ];
  });
  const together = rows.flatMap(({ offer, found }) =>
    found instanceof PalmError || !(found.program || isConfig(found.entity))
      ? []
      : renderFor(
          offer,
          found,
          targets.map(({ id }) => id),
          scope,
        ),
  );
  const fresh = { site: sites[scope], lock: EMPTY_LOCK };
  const pending = together.filter((item) => isPending(fresh, item));
  const pins = new Map(source.pin ? [[source.name, source.pin]] : []);
  return {
    targets: targets.map(({ id }) => id),
    items: rows.map(({ offer, found, built }) => ({
      kind: offer.kind as EntityKind,
      name: offer.distinctName ?? offer.name,
      path: offer.path || ".",
      program: offer.isProgram,
      targets: Object.fromEntries(
        targets.map(({ id }, index) => [id, outcomeOf(found, built[index], textOf)]),
      ),
    })),
    findings: merged([
      ...findings,
      ...faults.map((fault) => refusalOf(noteOf(fault), { path: "." }, textOf)),
    ]),
    review:
      pending.length > 0
        ? await reviewOf(fresh, conversion.sources, { built: together, pending, pins })
        : undefined,
    files: () =>
      targets.flatMap(({ id }, index) =>
        filesOf(
          sites.global.machine,
          id,
          rows.flatMap(({ built }) => built[index]?.outputs ?? []),
        ),
      ),
  };
}

/** The files that findings point into. */
async function textsFor(
  files: SourceFiles,
  rows: readonly { offer: Offer; found: Examined | PalmError; built: readonly Built[] }[],
  faults: readonly PalmError[],
): Promise<Map<string, string>> {
  const paths = [
    ...rows.flatMap(({ offer, built }) => [
      mainFileOf(offer),
      ...built.flatMap(({ notes }) => notes.flatMap(({ path }) => path ?? [])),
    ]),
    ...[...rows.map(({ found }) => found), ...faults].flatMap((fault) =>
      fault instanceof FileError && fault.position.word ? fault.position.path : [],
    ),
  ];
  return new Map([...(await readFiles(files, unique(paths)))].map(([path, bytes]) => [path, decode(bytes)]));
}
