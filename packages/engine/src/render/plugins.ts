import { isPlainName, label, type Note, warning } from "@palm/core/internal";
import { hashValue } from "@palm/core/internal/hash";
import {
  type Contents,
  findOffers,
  type Offer,
  otherPartNotes,
  settingNotes,
  unsetSettings,
} from "@palm/discover/internal";
import type { LockEntry } from "@palm/lock";
import { hintOf } from "../hints";
import { parseSelector, picksMember } from "../selector";
import { inputsOf, RENDERER_REVISION, type Wanted } from "../workspace/wanted";
import { isRefusal, type Job, offerFor, type Refusal, refusal } from "./job";
import type { Built } from "./render-entry";

/** A plugin's entry only lists its members, so that later commands know them without the source. */
export async function buildPlugin(job: Job, wanted: Wanted): Promise<Built | Refusal> {
  const { source, locked, isRendered } = job;
  const standing = locked.get(wanted.key);
  if (standing && source.pin && !isRendered && standing.inputs === inputsOf(wanted, source.pin.commit))
    return { wanted, entry: standing, notes: unknownMembers(wanted, standing) };
  const contents = await source.contents();
  const offer = offerFor(job, wanted, contents.catalog.offers);
  if (isRefusal(offer)) return offer;
  return offer.problem ? refusal(wanted, offer.problem) : listMembers(job, wanted, offer, contents);
}

function listMembers(
  { source, locked, workspace }: Job,
  wanted: Wanted,
  offer: Offer,
  { files, catalog: { offers } }: Contents,
): Built {
  // A member that the manifest also names keeps the spelling that it has there, so that the two are one entry.
  // So does one that the lock has without the letters of its script, since `exclude` and `rename` name it so.
  const known = locked.get(wanted.key)?.members ?? [];
  const spell = ({ kind, name }: { kind?: Offer["kind"]; name: string }) =>
    [findOffers(offers, kind, name)[0], name] as const;
  const spellings = new Map([
    ...known
      .map(parseSelector)
      .map(spell)
      .filter(([member]) => member && !isPlainName(member.name)),
    ...wanted.source.entries.map(spell),
  ]);
  // A part that cannot be read is left out. One that is installed must not go over a typing error.
  const isStub = (member: Offer): boolean =>
    member.problem?.code === "E_PARSE" && !member.stopsPlugin && !known.includes(label(member));
  const all = offer.members ?? [];
  const members = all
    .filter((member) => !isStub(member))
    .map((member) =>
      label({ kind: member.kind, name: spellings.get(member) ?? member.qualified ?? member.reference }),
    )
    .sort();
  const entry: LockEntry = {
    kind: "plugin",
    name: offer.name,
    source: source.name,
    from: wanted.entry.name === offer.name ? undefined : wanted.entry.name,
    path: offer.path || ".",
    targets: wanted.targets,
    inputs: inputsOf(wanted, source.pin?.commit ?? hashValue(members)),
    renderer: RENDERER_REVISION,
    members,
    outputs: [],
  };
  const stubs = all
    .filter(isStub)
    .map((stub) => warning("left-out", `Left out. ${stub.problem?.message}`, { entity: label(stub) }));
  const lacks = (offer.lacks ?? []).map((lack) =>
    warning("left-out", lack.message, { entity: label(entry), hint: hintOf(workspace.scope, lack) }),
  );
  const { settings } = wanted.entry;
  const own = [...settingNotes(offer, settings), ...otherPartNotes(offer, files)].map((note) => ({
    ...note,
    entity: label(entry),
  }));
  const unset = unsetSettings(offer, settings);
  return {
    wanted,
    entry,
    outputs: [],
    unset,
    notes: [...stubs, ...lacks, ...own, ...unknownMembers(wanted, entry)],
  };
}

function unknownMembers({ entry: { only = [], exclude = [] } }: Wanted, plugin: LockEntry): Note[] {
  const members = (plugin.members ?? []).map(parseSelector);
  const isKnown = (text: string): boolean =>
    members.some(({ kind, name }) => kind && picksMember(text, { kind, name }));
  return [...only, ...exclude]
    .filter((text) => !isKnown(text))
    .map((text) =>
      warning("left-out", `palm.yaml names "${text}", which is not one of its members.`, {
        entity: label(plugin),
      }),
    );
}
