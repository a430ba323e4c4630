import {
  filled,
  isPlainName,
  label,
  type Note,
  notesAbout,
  type Output,
  PalmError,
  settled,
  unique,
  warning,
} from "@palm/core/internal";
import { hashText, hashValue } from "@palm/core/internal/hash";
import {
  findOffers,
  type Offer,
  type Offering,
  otherPartNotes,
  outputStylesOf,
  settingNotes,
  unsetSettings,
} from "@palm/discover/internal";
import { digestOfEntry, isFromRendererOne, type LockEntry } from "@palm/lock";
import { styleLocations } from "@palm/targets";
import { hintOf } from "../hints";
import { hostedPlugin, isHostedIn } from "../resolve/indirect";
import { targetsOf } from "../scope/scope";
import { parseSelector, picksMember } from "../selector";
import { claimsOf, hasCondition } from "../workspace/claims";
import { inputsOf, type Wanted } from "../workspace/wanted";
import { choicesFor } from "./choices";
import { lockOutputs } from "./digests";
import { isRefusal, type Job, offerFor, type Refusal, refusal } from "./job";
import { type Built, bareEntry } from "./render-entry";

/** A plugin's entry lists its members, so that later commands know them without the source, and has its output styles. */
export async function buildPlugin(job: Job, wanted: Wanted, host?: Job): Promise<Built | Refusal> {
  const { source, locked, isRendered } = job;
  const standing = locked.get(wanted.key);
  const hasMoved =
    host && host.source.pin?.commit !== job.workspace.lock.sources.get(host.source.name)?.commit;
  const isSame =
    standing &&
    source.pin &&
    !isRendered &&
    !hasMoved &&
    standing.inputs === inputsOf(wanted, source.pin.commit);
  // Renderer 1 knew fewer of a plugin's parts. That is no reason for an install to fail offline.
  const isCurrent = async (entry: LockEntry): Promise<boolean> =>
    !isFromRendererOne(entry) || (await settled(source.contents())) instanceof PalmError;
  if (isSame && hasItsStyles(job, wanted, standing) && (await isCurrent(standing)))
    return { wanted, entry: standing, notes: unknownMembers(wanted, standing) };
  const listed = offerFor(job, wanted, (await source.contents()).catalog.offers);
  if (isRefusal(listed)) return listed;
  const contents = await (host ?? job).source.contents();
  const offer = wanted.host
    ? isHostedIn(listed, wanted.host) && hostedPlugin(contents.catalog.offers, listed.name)
    : listed;
  if (!offer)
    return refusal(
      wanted,
      new PalmError("E_SOURCE", `${source.name} does not list it in ${wanted.host?.name}.`),
    );
  if (offer.problem) return refusal(wanted, offer.problem);
  return withStyles(
    job,
    listMembers(job, wanted, offer, contents),
    await outputStylesOf(
      offer,
      contents,
      choicesFor(job, wanted.host ?? wanted.source, contents.catalog.offers),
    ),
  );
}

function hasItsStyles({ workspace }: Job, { entry }: Wanted, locked: LockEntry): boolean {
  if (!locked.styles) return true;
  const claims = claimsOf(workspace, locked);
  const isOff = entry.enabled === false;
  return isOff
    ? claims.length === 0
    : claims.length > 0 && claims.every(hasCondition("intact", workspace.disk));
}

function withStyles(
  { workspace: { site }, source }: Job,
  built: Built,
  { styles, notes }: Awaited<ReturnType<typeof outputStylesOf>>,
): Built {
  const { wanted } = built;
  const { only, enabled } = wanted.entry;
  const placed = (only ? [] : styles).flatMap(({ name, bytes }) =>
    styleLocations(name, targetsOf(site, wanted.targets), site.name).map(({ path }) => ({
      name,
      path,
      bytes,
    })),
  );
  const outputs = (enabled === false ? [] : placed).map(
    ({ path, bytes }): Output => ({ type: "file", path, bytes, executable: false }),
  );
  const digest = hashValue([built.entry.members, placed.map(({ bytes }) => hashText(bytes))]);
  const entry = {
    ...built.entry,
    styles: filled(unique(placed.map(({ name }) => name))),
    outputs: lockOutputs(outputs),
    // A folder has no commit to show that a style has changed.
    ...(!source.pin && placed.length > 0 && { inputs: inputsOf(wanted, digest) }),
  };
  const isLost = styles.length > 0 && placed.length === 0 && !only;
  const lost = isLost
    ? [warning("left-out", "Its output styles are not installed, since none of its targets has those.")]
    : [];
  const own = notesAbout(entry, [...notes, ...lost]);
  return {
    ...built,
    entry: { ...entry, digest: digestOfEntry(entry) },
    outputs,
    notes: [...built.notes, ...own],
  };
}

function listMembers(
  { source, locked, workspace }: Job,
  wanted: Wanted,
  offer: Offer,
  { files, catalog: { offers } }: Offering,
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
    ...(wanted.host ?? wanted.source).entries.map(spell),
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
  const entry = {
    ...bareEntry(wanted, offer.name, offer, source.pin?.commit ?? hashValue(members)),
    members,
  };
  const stubs = all
    .filter(isStub)
    .map((stub) => warning("left-out", `Left out. ${stub.problem?.message}`, { entity: label(stub) }));
  const lacks = (offer.lacks ?? []).map((lack) =>
    warning("left-out", lack.message, { entity: label(entry), hint: hintOf(workspace.scope, lack) }),
  );
  const { settings } = wanted.entry;
  const own = notesAbout(entry, [...settingNotes(offer, settings), ...otherPartNotes(offer, files)]);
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
