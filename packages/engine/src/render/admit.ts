import { info, label, type Note, portableName, warning } from "@palm/core/internal";
import { handlerOf } from "@palm/targets";
import { hintOf, spell } from "../hints";
import { dropping, type ManifestEdit, memberSwitch, putting } from "../workspace/edits";
import { isOptional, type Mode } from "../workspace/mode";
import { asOwnEntry, byKey, type Wanted } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { weighBlocks } from "./block-sizes";
import type { Build } from "./build";
import { doubleLoads } from "./double-loads";
import type { Refusal } from "./job";
import { nameClashes } from "./names";
import { needNotes } from "./needs";
import { missingShellNotes } from "./portability";
import { cannotInstall, nextAfterwards } from "./refusals";
import type { Built } from "./render-entry";

export interface Admission {
  mode: Mode;
  /** The note for a program that is left out without a question, or was declined. */
  leaveOut(built: Built): Note | undefined;
  force: boolean;
}

export interface Admitted {
  built: Built[];
  /** The edits that drop the left-out entries from the layers. */
  edits: ManifestEdit[];
  notes: Note[];
  /** The entries that an update drops because their source no longer has them, as `kind:name`. */
  gone: Set<string>;
}

/** Takes out of the run what cannot go in and need not. Any other refusal ends the run. */
export function admit(workspace: Workspace, result: Build, { mode, leaveOut, force }: Admission): Admitted {
  const { scope, lock } = workspace;
  const locked = byKey(lock);
  const gone = new Set<string>();
  const dropped = new Map<Wanted, Note | undefined>();
  const remaining = (): Built[] => result.built.filter(({ wanted }) => !dropped.has(wanted));
  const refuse = (refusals: readonly Refusal[]): void => {
    for (const refused of refusals) {
      const { wanted, message, isGone } = refused;
      const [before, after] = [lock.sources, result.pins].map((pins) => pins.get(wanted.source.name)?.commit);
      const installed = locked.get(wanted.key);
      if (isGone && installed && before !== after) {
        gone.add(label(installed));
        dropped.set(wanted, undefined);
      } else if (isOptional(mode, wanted)) {
        const hint = hintOf(scope, { hint: refused.hint, next: nextAfterwards(workspace, refused) });
        dropped.set(
          wanted,
          warning("left-out", `Left out. ${message}`, { entity: label(wanted.entry), hint }),
        );
      } else {
        const later = refusals.filter((other) => other !== refused && !isOptional(mode, other.wanted));
        throw cannotInstall(workspace, refused, { isInstalled: installed !== undefined, later });
      }
    }
  };

  refuse(result.refusals);
  for (const item of remaining()) {
    const note = leaveOut(item);
    if (note) dropped.set(item.wanted, note);
  }
  refuse(nameClashes(workspace, remaining()));
  const weighed = weighBlocks(workspace, remaining(), force);
  refuse(weighed.refusals);
  const built = remaining();
  const notes = [
    ...built.flatMap((item) => item.notes),
    ...[...dropped.values()].flatMap((note) => note ?? []),
    ...weighed.notes,
    ...built.flatMap(({ entry, outputs }) => (outputs ? doubleLoads(workspace, entry, weighed.texts) : [])),
    ...needNotes(workspace, built),
    ...missingShellNotes(workspace.site, built),
  ];
  return { built, edits: dropping([...dropped.keys()]), gone, notes };
}

/** What a first render shows that the layers must say, before the entries are rendered again. */
export function amendments(
  workspace: Workspace,
  built: readonly Built[],
): { edits: ManifestEdit[]; notes: Note[] } {
  // A plugin's member that clashes with another of its own source gets a name of its own.
  const renames = nameClashes(workspace, built).flatMap(({ wanted, owner }): ManifestEdit[] => {
    const { requiredBy: plugin, entry, source } = wanted;
    if (!plugin || entry.as !== undefined || owner.entry.source !== source.name) return [];
    const name = portableName(entry.name.includes("/") ? entry.name : `${plugin.entry.name}-${entry.name}`);
    return [{ op: "amend", source: plugin.source, plugin: plugin.entry, rename: { [label(entry)]: name } }];
  });
  // What its source ships switched off starts so. From then on the user decides.
  const installed = byKey(workspace.lock);
  const off = built.filter(
    ({ wanted, entity }) =>
      entity &&
      handlerOf(entity).isShippedOff?.(entity) &&
      !wanted.entry.enabled &&
      !installed.has(wanted.key),
  );
  return {
    edits: [
      ...renames,
      ...off.map(
        ({ wanted }) =>
          memberSwitch(wanted, []) ??
          putting(workspace, wanted.source, [{ ...asOwnEntry(wanted), enabled: false }]),
      ),
    ],
    notes: off.map(({ entry }) =>
      info("manual-step", "Its source ships it disabled, so it is installed that way. To switch it on:", {
        entity: label(entry),
        hint: spell(workspace.scope, { run: "enable", names: [label(entry)] }),
      }),
    ),
  };
}
