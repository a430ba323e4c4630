import { info, label, type Note, PalmError, shortCommit, warning } from "@palm/core/internal";
import { loadOffers, type Offer, type Offering } from "@palm/discover/internal";
import { replaceTokens } from "@palm/guard/internal";
import { isConfig } from "@palm/targets";
import { offering, type Remedy, spell } from "../hints";
import { hashOfPatch, patchFile } from "../patches/files";
import type { Wanted } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import type { LoadedOffers } from "./examine";
import type { Job } from "./job";
import type { Built } from "./render-entry";

/** What to render for an entry, and what its patch adds to the result. */
export interface LoadedEntry {
  contents: Offering;
  offer: Offer;
  all: LoadedOffers;
  finish(built: Built): Built;
}

/** Loads an entity with its patch applied. Without an `offer`, upstream has deleted it, and it stays as it was. */
export async function loadPatched(job: Job, wanted: Wanted, offer: Offer | undefined): Promise<LoadedEntry> {
  const { workspace, source } = job;
  const { applyEntryPatch, isAbsorbed, patchedContents, textOfPatch } = await import("../patches/apply");
  const { describeOverlap } = await import("../patches/merge");
  const { patched, saved, overlaps, isMerged } = await applyEntryPatch(job, wanted, offer);
  const own = await patchedContents(patched);
  const all = await loadOffers(own.contents.files, [own.offer]);
  const held = overlaps.length > 0 ? patched.source.pin?.commit : undefined;
  const isMoved =
    isMerged ||
    (!held && !wanted.patch?.baseline && source.pin !== undefined && !saved.includes(source.pin.commit));
  const text = isMoved ? textOfPatch(wanted, patched) : saved;
  const finish = (built: Built): Built => {
    const entity = label(built.entry);
    return {
      ...built,
      entry: { ...built.entry, patch: hashOfPatch(text), held },
      isDeleted: !offer,
      movedPatch: isMoved ? text : undefined,
      overlap:
        held && replaceTokens(overlaps.map((one) => describeOverlap(one)).join("\n"), () => "<redacted>"),
      notes: [...built.notes, ...(isAbsorbed(patched) ? [absorbedNote(workspace, wanted, entity)] : [])],
    };
  };
  if (!offer || isConfig(offer)) return { ...own, all, finish };
  // What a text reaches outside its own files, it shares with its plugin's other members. So that stays as the source has it.
  return {
    contents: await source.contents(),
    offer,
    all: new Map([...all.values()].map((loaded) => [offer, loaded])),
    finish,
  };
}

function absorbedNote(workspace: Workspace, wanted: Wanted, entity: string): Note {
  const message = `Upstream has absorbed its patch, so ${patchFile(workspace, wanted)} changes nothing now.`;
  if (wanted.patch?.baseline) return info("patch", message, { entity });
  const hint = spell(workspace.scope, { run: "patch", names: [entity], drop: true });
  return warning("patch", `${message} To drop it:`, { entity, hint });
}

function waysOn(held: readonly Built[]): [Remedy, ...Remedy[]] {
  const names = held.flatMap(({ entry, isDeleted }) => (isDeleted ? label(entry) : []));
  if (names.length > 0)
    return [
      {
        message: `Upstream has deleted ${names.join(", ")}. To keep yours as the project's own:`,
        next: [{ run: "adopt", names }],
      },
      { message: "Or to let it go:", next: [{ run: "remove", names }] },
    ];
  const each = (some: readonly Built[], flag: "ours" | "drop") =>
    some.map(({ entry }) => ({ run: "patch", names: [label(entry)], [flag]: true }));
  const own = held.filter(({ wanted }) => !wanted.patch?.baseline);
  const lead = own.length < held.length ? "Wait for the baseline to mend its patch. Or to" : "To";
  return [
    {
      message: `${lead} keep your side of these lines and take the rest, edit the installed file if you like, then:`,
      next: each(held, "ours"),
    },
    ...(own.length > 0
      ? [{ message: "Or to take upstream's, with a backup of the patch:", next: each(own, "drop") }]
      : []),
  ];
}

/** For the entries that stay behind, since their patches overlap what upstream has changed. All else goes ahead. */
export function overlapError({ scope }: Workspace, built: readonly Built[]): PalmError | undefined {
  const held = built.filter(({ overlap }) => overlap);
  if (held.length === 0) return undefined;
  const lines = held.map(
    ({ entry, overlap }) =>
      `${label(entry)} stays at ${shortCommit(entry.held ?? "")}, since its patch overlaps what ${entry.source} has changed.\n${overlap}`,
  );
  const [first, ...others] = waysOn(held);
  return new PalmError("E_CONFLICT", [...lines, first.message].join("\n"), offering(scope, first, ...others));
}
