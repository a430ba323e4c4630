import {
  attempt,
  baseOf,
  below,
  contentOf,
  decode,
  type EntityFile,
  info,
  isTemplateMaterial,
  isWithin,
  joinPath,
  mapOf,
  type Note,
  PalmError,
  readFiles,
  type SourceFiles,
  someOf,
  unique,
  warning,
} from "@palm/core/internal";
import { inspectFile } from "@palm/guard/internal";
import { handlerOf, inspectDocument } from "@palm/targets";
import { isApplication } from "./folder/application";
import { followCitations, listFolder, type Selection, type SkillListing } from "./folder/listing";
import { scanOptional } from "./folder/scan";
import { type Licences, licencesAbove, licencesFor } from "./folder/terms";
import type { Loaded, Offer } from "./offer";

type FileContents = ReadonlyMap<string, Uint8Array>;

/** Reads offers in full and scans them. Each gives its entity, or the reason it is refused. */
export async function loadOffers(
  source: SourceFiles,
  offers: readonly Offer[],
): Promise<Map<Offer, Loaded | PalmError>> {
  const skills = offers.filter(({ kind, problem }) => kind === "skill" && !problem);
  const { listings, contents } = await readFolders(
    source,
    skills.filter(({ content }) => !content),
  );
  const licences = await licencesAbove(
    source.tree,
    skills.map(({ path }) => path),
  );
  const submodules = listings.size > 0 ? ((await source.tree.submodules?.()) ?? []) : [];
  const load = (offer: Offer): Loaded => {
    const listing = listings.get(offer);
    if (listing instanceof PalmError) throw listing;
    if (!listing) return withLicences(scanned(offer), licences.get(offer.path));
    const { entity, notes } = assemble(offer, listing, contents);
    const absent = submodules
      .filter(({ path }) => isWithin(path, offer.path))
      .map(({ path, url }) =>
        warning("left-out", `Not copied: ${path}, which is a submodule of ${url}.`, { path }),
      );
    return withLicences({ entity, notes: [...notes, ...absent] }, licences.get(offer.path));
  };
  return mapOf(offers, (offer) => offer.problem ?? attempt(() => load(offer)));
}

/** Reads all folders in one batch, and then in one more for each round of what their texts cite. */
async function readFolders(
  source: SourceFiles,
  offers: readonly Offer[],
): Promise<{ listings: Map<Offer, SkillListing | PalmError>; contents: FileContents }> {
  const listings = new Map<Offer, SkillListing | PalmError>();
  const contents = new Map<string, Uint8Array>();
  const hasRoot = offers.some(({ path }) => path === "");
  const rootText = hasRoot ? (await readFiles(source, ["SKILL.md"])).get("SKILL.md") : undefined;
  let open = offers.map((offer): [Offer, Selection] => [
    offer,
    {
      root: offer.path,
      nested: new Set(offer.nested),
      isApplication: offer.path === "" && rootText !== undefined && isApplication(source, decode(rootText)),
      cited: new Set(),
      citedTests: new Set(),
      used: new Set(),
      followed: new Set(),
    },
  ]);
  while (open.length > 0) {
    const listed = open.flatMap(([offer, selection]) => {
      const listing = attempt(() => listFolder(source, selection));
      listings.set(offer, listing);
      return listing instanceof PalmError ? [] : { offer, selection, listing };
    });
    const paths = unique(listed.flatMap(({ listing }) => listing.files.map(({ real }) => real)));
    for (const [path, bytes] of await source.tree.read(paths.filter((one) => !contents.has(one))))
      contents.set(path, bytes);
    open = listed
      .filter(({ selection, listing }) => followCitations(source, selection, listing, contents))
      .map(({ offer, selection }) => [offer, selection]);
  }
  return { listings, contents };
}

/** An entity that is one file. */
function scanned({ path, content }: Offer): Loaded {
  const { entity, notes } = content as Loaded;
  const own = handlerOf(entity).files(entity);
  return { entity, notes: [...notes, ...own.flatMap(({ bytes }) => inspectDocument(path, bytes))] };
}

function assemble(offer: Offer, listing: SkillListing, contents: FileContents): Loaded {
  const notes: Note[] = [];
  const files = listing.files.flatMap(({ path, real, executable }): EntityFile | [] => {
    const file = { path: below(path, offer.path), bytes: contentOf(contents, real), executable };
    const isTemplate = file.path.split("/").some((name) => isTemplateMaterial(name, name !== baseOf(path)));
    const scan = isTemplate
      ? scanOptional(path, file.bytes)
      : { isSafe: true, notes: (file.path === "SKILL.md" ? inspectDocument : inspectFile)(path, file.bytes) };
    notes.push(...scan.notes);
    return scan.isSafe ? file : [];
  });
  const text = files.find(({ path }) => path === "SKILL.md")?.bytes;
  if (text && decode(text).trim() === "")
    notes.push(
      warning("unreadable", "Its SKILL.md is empty, so it tells the model nothing.", {
        path: joinPath(offer.path, "SKILL.md"),
      }),
    );
  const leftOut = [...listing.leftOut.keys()].map((path) => below(path, offer.path));
  if (leftOut.length > 0) notes.push(info("left-out", `Not copied: ${someOf(leftOut.sort())}.`));
  const { name, path, description } = offer;
  return { entity: { kind: "skill", name, path, description, files, isCommand: false }, notes };
}

function withLicences({ entity, notes }: Loaded, above: Licences | undefined): Loaded {
  if (entity.kind !== "skill") return { entity, notes };
  const taken = licencesFor(entity.files, above);
  return {
    entity: taken.files.length > 0 ? { ...entity, licences: taken.files } : entity,
    notes: [...notes, ...taken.notes],
  };
}
