import {
  type ErrorCode,
  isPlugin,
  joinPath,
  label,
  type Note,
  type PalmError,
  portableName,
  settled,
} from "@palm/core/internal";
import { findOffers, type Offer } from "@palm/discover/internal";
import type { Source } from "@palm/manifest";
import { spell } from "../../hints";
import { versionOf } from "../../resolve/pins";
import { selectorFor } from "../../resolve/pools";
import type { OpenSource } from "../../resolve/sources";
import { unmetDependencies } from "./apm-yml";
import { addEntry, type ImportDraft, mapTargets } from "./draft";
import { type Imported, type ImportedSource, leftOut } from "./imported";
import { type DeclaredImport, openImported } from "./open-source";
import { describeNamed, type OfferPick, offerAt, offersFor, type UnmatchedName } from "./select";

/** These are about one source, and the rest can go in. Any other error ends the run. */
const SOURCE_ERRORS: readonly ErrorCode[] = [
  "E_NOT_FOUND",
  "E_SOURCE",
  "E_NETWORK",
  "E_PARSE",
  "E_UNSAFE",
  "E_LIMIT",
  "E_USAGE",
];

/** Turns each line into named entries. */
export async function addSources(draft: ImportDraft, { items }: Imported): Promise<void> {
  let networkError: PalmError | undefined;
  let isOnline = false;
  const add = async (line: ImportedSource): Promise<void> => {
    const source = await addSource(draft, line);
    isOnline ||= source.pin !== undefined;
    if (line.selection.type === "package")
      draft.leftOut.push(...(await unmetDependencies(source, line, items)));
  };
  for (const line of items.filter((item) => "address" in item)) {
    const error = await settled(add(line), SOURCE_ERRORS);
    if (!error) continue;
    if (error.code === "E_NETWORK") networkError ??= error;
    draft.leftOut.push(leftOut(`the source ${joinPath(line.address, line.root ?? "")}`, error.message));
  }
  // When no host answers, the fault is this machine's, and an import without its sources would only mislead.
  if (networkError && !isOnline) throw networkError;
}

async function addSource(draft: ImportDraft, line: ImportedSource): Promise<OpenSource> {
  const opened = await openImported(draft, line);
  const { declared, source } = opened;
  const { files, catalog } = await source.contents();
  const { selection } = line;
  // A skill in a folder that palm passes over, such as `docs`, is read from there as a source of its own.
  if (selection.type === "named" && selection.path && !offerAt(catalog.offers, selection)) {
    if (files.find(joinPath(selection.path, "SKILL.md")).type === "file")
      return addSource(draft, { ...line, root: selection.path, selection: { ...selection, path: "" } });
  }
  const picks = offersFor(catalog.offers, selection);
  if (picks.length === 0 && selection.type !== "everything")
    draft.leftOut.push(leftOut(`the source ${declared.name}`, "it offers nothing to install."));
  const present = declaredOffers(draft, declared, catalog.offers);
  const fresh = picks.filter((pick) => !("offer" in pick && present.has(pick.offer)));
  if (fresh.length === 0) return source;
  if (opened.rivalRef === undefined) addPicks(draft, opened, fresh);
  else draft.leftOut.push(rivalRefNote(draft, opened, fresh));
  return source;
}

/** What the manifest has from this source already, by name or through a plugin. */
function declaredOffers({ workspace }: ImportDraft, declared: Source, offers: readonly Offer[]): Set<Offer> {
  const locked = workspace.lock.entries.filter(({ source }) => source === declared.name);
  const names = [
    ...declared.entries,
    ...locked.map(({ kind, name, from }) => ({ kind, name: from ?? name })),
  ];
  return new Set(names.flatMap(({ kind, name }) => findOffers(offers, kind, name)[0] ?? []));
}

function addPicks(draft: ImportDraft, opened: DeclaredImport, picks: OfferPick[]): void {
  const { line, declared, source, note } = opened;
  const own = line.targets && mapTargets(draft.workspace.scope, line.targets);
  const targets = own
    ? (draft.narrowed ?? draft.targets).filter((id) => own.ids.includes(id))
    : draft.narrowed;
  draft.leftOut.push(...(note ? [note] : []), ...(own?.notes ?? []));
  // Were all of a source left out for running code, no source would be there to install it from later.
  const isAllCode = picks.every((pick) => "offer" in pick && pick.offer.isProgram);
  for (const pick of picks) {
    if (!("offer" in pick)) draft.leftOut.push(unmatchedNote(source, pick));
    else if (targets?.length === 0)
      draft.leftOut.push(leftOut(label(pick.offer), "it is for none of the targets."));
    else {
      const { offer, isNamed, as } = pick;
      const entry = { kind: offer.kind, name: offer.reference, as, targets, exclude: line.exclude };
      const needsConsent = (isNamed || isAllCode) && (offer.isProgram || isPlugin(offer));
      if (addEntry(draft, declared, entry, { name: as ?? offer.name, needsConsent }))
        draft.entries.set(line, entry);
    }
  }
}

function unmatchedNote({ name, pin }: OpenSource, { what, choices }: UnmatchedName): Note {
  const why =
    choices.length > 0 ? `has more than one: ${choices.map(selectorFor).join(", ")}` : "does not have it";
  return leftOut(what, `${name}${pin ? ` at ${versionOf(pin)}` : ""} ${why}.`);
}

function rivalRefNote(draft: ImportDraft, opened: DeclaredImport, picks: OfferPick[]): Note {
  const { line, declared, source, rivalRef: ref } = opened;
  const names = picks.map((pick) => ("offer" in pick ? selectorFor(pick.offer) : pick.what));
  // The hint names the source by its URL, since a declared name with another ref would move that source.
  const { url = "", root = "" } = source.origin.type === "git" ? source.origin : {};
  const sourceName = portableName(`${declared.name}-${ref}`);
  const next = { run: "install", source: `${url}#${ref}`, names, root: root || undefined, sourceName };
  const what = line.selection.type === "named" ? describeNamed(line.selection) : "the entries";
  const why = `a source has one ref, and this one has ${source.pin?.ref}. To declare it a second time:`;
  return leftOut(`${what} from ${declared.name} at ${ref}`, why, spell(draft.workspace.scope, next));
}
