import { joinPath, label, PalmError, portableName } from "@palm/core/internal";
import { findOffers, type Offer } from "@palm/discover/internal";
import { selectorFor } from "../../resolve/pools";
import { versionOf } from "../../resolve/sources";
import { unmetNeeds } from "./apm-needs";
import { addEntry, type Draft } from "./draft";
import type { Imported, ImportedSource, LeftOut } from "./imported";
import { type ImportContext, type Opened, openImported } from "./open-source";
import { describeNamed, type Missed, offerAt, offersFor, type Picked } from "./select";
import { mapTargets } from "./targets";

/** These are about one source, and the rest can go in. Any other error ends the run. */
const ABOUT_ONE_SOURCE: readonly PalmError["code"][] = [
  "E_NOT_FOUND",
  "E_SOURCE",
  "E_NETWORK",
  "E_PARSE",
  "E_UNSAFE",
  "E_LIMIT",
  "E_USAGE",
];

/** Turns each line into named entries. */
export async function addSources(from: ImportContext, draft: Draft, imported: Imported): Promise<void> {
  let networkError: PalmError | undefined;
  let isOnline = false;
  for (const line of imported.sources) {
    try {
      const opened = await addSource(from, draft, line);
      isOnline ||= opened.source.pin !== undefined;
      if (line.selection.type === "package")
        draft.leftOut.push(...(await unmetNeeds(opened, line, imported)));
    } catch (error) {
      if (!(error instanceof PalmError && ABOUT_ONE_SOURCE.includes(error.code))) throw error;
      if (error.code === "E_NETWORK") networkError ??= error;
      draft.leftOut.push({
        what: `the source ${joinPath(line.address, line.root ?? "")}`,
        why: error.message,
      });
    }
  }
  // When no host answers, the fault is this machine's, and an import without its sources would only mislead.
  if (networkError && !isOnline) throw networkError;
}

async function addSource(from: ImportContext, draft: Draft, line: ImportedSource): Promise<Opened> {
  const opened = await openImported(from, draft.manifest, line);
  const { files, catalog } = await opened.source.contents();
  const { selection } = line;
  // A skill in a folder that palm passes over, such as `docs`, is read from there as a source of its own.
  if (selection.type === "named" && selection.path && !offerAt(catalog.offers, selection)) {
    if (files.find(joinPath(selection.path, "SKILL.md")).type === "file")
      return addSource(from, draft, {
        ...line,
        root: selection.path,
        selection: { ...selection, path: "" },
      });
  }
  const results = offersFor(catalog.offers, selection);
  const isDeclared = declaredOffers(from, opened, catalog.offers);
  const news = results.filter((result) => !("offer" in result && isDeclared(result.offer)));
  if (results.length === 0 && selection.type !== "everything")
    draft.leftOut.push({ what: `the source ${opened.declared.name}`, why: "it offers nothing to install." });
  if (news.length === 0) return opened;
  if (opened.rivalRef !== undefined) {
    draft.leftOut.push(rivalRef(opened, line, news));
    return opened;
  }
  draft.leftOut.push(...opened.leftOut);
  const targets = targetsFor(from, draft, line);
  // Were all of a source left out for running code, no source would be there to install it from later.
  const isAllCode = news.every((result) => "offer" in result && result.offer.isProgram);
  for (const result of news) {
    if (!("offer" in result)) draft.leftOut.push(missing(opened, result));
    else if (targets?.length !== 0)
      addOffer(from, draft, opened, { ...result, isNamed: result.isNamed || isAllCode }, targets);
    else draft.leftOut.push({ what: label(result.offer), why: "it is for none of the targets." });
  }
  return opened;
}

/** What the manifest has from this source already, by name or through a plugin. */
function declaredOffers(
  { workspace }: ImportContext,
  { declared }: Opened,
  offers: readonly Offer[],
): (offer: Offer) => boolean {
  const locked = workspace.lock.entries.filter(({ source }) => source === declared.name);
  const names = [
    ...declared.entries,
    ...locked.map(({ kind, name, from }) => ({ kind, name: from ?? name })),
  ];
  const found = new Set(names.map(({ kind, name }) => findOffers(offers, kind, name)[0]));
  return (offer) => found.has(offer);
}

function targetsFor({ workspace }: ImportContext, draft: Draft, line: ImportedSource): string[] | undefined {
  if (!line.targets) return draft.narrowed;
  const { ids, leftOut } = mapTargets(workspace.scope, line.targets);
  draft.leftOut.push(...leftOut);
  return (draft.narrowed ?? draft.targets).filter((id) => ids.includes(id));
}

function addOffer(
  { workspace }: ImportContext,
  draft: Draft,
  { declared }: Opened,
  { offer, isNamed, as }: Picked,
  targets: string[] | undefined,
): void {
  const entry = { kind: offer.kind, name: offer.reference, as, targets };
  addEntry(workspace, draft, declared, entry, {
    name: as ?? offer.name,
    needsConsent: isNamed && offer.isProgram,
  });
}

function missing({ source }: Opened, { what, choices }: Missed): LeftOut {
  const where = `${source.name}${source.pin ? ` at ${versionOf(source.pin)}` : ""}`;
  const why =
    choices.length > 0
      ? `${where} has more than one: ${choices.map(selectorFor).join(", ")}.`
      : `${where} does not have it.`;
  return { what, why };
}

function rivalRef(
  { declared, source, rivalRef: ref = "" }: Opened,
  { selection }: ImportedSource,
  results: readonly (Picked | Missed)[],
): LeftOut {
  const names = results.map((result) => ("offer" in result ? selectorFor(result.offer) : result.what));
  // By its URL, since a declared name with another ref would move that source.
  const { url = "", root = "" } = source.origin.type === "git" ? source.origin : {};
  const sourceName = portableName(`${declared.name}-${ref}`);
  return {
    what: `${selection.type === "named" ? describeNamed(selection) : "the entries"} from ${declared.name} at ${ref}`,
    why: `a source has one ref, and this one has ${source.pin?.ref}. To declare it a second time:`,
    next: { run: "install", source: `${url}#${ref}`, names, root: root || undefined, sourceName },
  };
}
