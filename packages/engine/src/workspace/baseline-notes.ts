import { info, isSameJson, label, type Note, own, someOf, warning } from "@palm/core/internal";
import type { Policy } from "@palm/manifest";
import { baselineFile } from "./baselines";
import {
  type Baseline,
  baselinesOf,
  exclusionsOf,
  inheritedManifests,
  installedLabel,
  isExcluded,
  type Layer,
  sourceNamed,
} from "./layers";
import { declaredIn } from "./wanted";

/** What a run changes about the baselines, and no installed file shows. */
export function baselineNotes(before: readonly Layer[], after: readonly Layer[]): Note[] {
  if ([before, after].every((layers) => baselinesOf(layers).length === 0)) return [];
  const standing = (layers: readonly Layer[]): Note[] => [...overriddenIn(layers), ...rivalRefsIn(layers)];
  const known = new Set(standing(before).map(({ entity, message }) => `${entity} ${message}`));
  return [
    ...standing(after).filter(({ entity, message }) => !known.has(`${entity} ${message}`)),
    ...policyChanges(baselinesOf(before), baselinesOf(after)),
    ...shadowedChanges(before, after),
  ];
}

/** The inherited entries whose name a higher layer takes. */
function overriddenIn(layers: readonly Layer[]): Note[] {
  const inherited = inheritedManifests(layers);
  return layers.flatMap(({ manifest, baseline }, index) => {
    if (!baseline) return [];
    const kept = new Set(inherited[index]?.sources.flatMap(({ entries }) => entries));
    const exclude = exclusionsOf(layers, baseline);
    return (manifest?.sources ?? []).flatMap(({ name, entries }) =>
      entries
        .filter((entry) => !kept.has(entry) && !isExcluded(entry, exclude))
        .map((entry) =>
          warning(
            "overridden",
            `It takes the place of the one that ${baseline.locked.name} has from ${name}.`,
            { entity: installedLabel(entry) },
          ),
        ),
    );
  });
}

/** A source has one commit, so of two baselines that give it different refs, the later one decides. */
function rivalRefsIn(layers: readonly Layer[]): Note[] {
  return layers.flatMap(({ manifest, baseline }, index) =>
    (baseline ? (manifest?.sources ?? []) : []).flatMap(({ name, ref }) => {
      const winner = layers.slice(index + 1).findLast((layer) => sourceNamed(layer.manifest, name)?.ref);
      const other = sourceNamed(winner?.manifest, name)?.ref;
      const message = `${name} follows ${other}, as ${winner?.baseline?.locked.name} says, and not ${baseline?.locked.name}'s ${ref}.`;
      return ref && winner?.baseline && other !== ref ? warning("overridden", message) : [];
    }),
  );
}

function policyChanges(before: readonly Baseline[], after: readonly Baseline[]): Note[] {
  const allowed = (list: Policy[keyof Policy]): string => (list ? someOf(list, 20) || "none" : "all");
  return after.flatMap(({ locked, written }) => {
    const old = before.find((other) => other.locked.name === locked.name);
    const changes = (["sources", "servers"] as const).flatMap((key) => {
      const [was, is] = [old?.written.policy?.[key], written.policy?.[key]];
      const message = `policy.${key} in ${baselineFile(locked)} allows ${allowed(is)}${old ? `, and allowed ${allowed(was)}` : ""}.`;
      return isSameJson(was ?? null, is ?? null) ? [] : (old ? warning : info)("baseline", message);
    });
    return old ? changes : [info("baseline", `Inherits ${baselineFile(locked)}.`), ...changes];
  });
}

/** What a baseline has changed about an entry that the project has too, as when it is patched or off, does not arrive. */
function shadowedChanges(before: readonly Layer[], after: readonly Layer[]): Note[] {
  const was = new Map(declaredIn(before).map((wanted) => [wanted.key, wanted]));
  const patchOf = (baselines: readonly Baseline[], key: string): string | undefined => {
    const baseline = baselines.findLast(({ patches }) => patches.has(key));
    return own(baseline?.locked.patches, baseline?.patches.get(key) ?? "");
  };
  return declaredIn(after).flatMap(({ key, entry, baselines, isInherited }) => {
    const old = was.get(key)?.baselines ?? [];
    const [name, entity] = [old.at(-1)?.locked.name, label(entry)];
    if (isInherited || name === undefined) return [];
    if (baselines.length === 0)
      return warning(
        "baseline",
        `${name} no longer brings it. It stays for its entry in palm.yaml, until you remove it.`,
        { entity },
      );
    const message = `${name} has changed its patch, and yours takes the place of that. Make the same change in an installed copy, and patch it again.`;
    return entry.patch && patchOf(old, key) !== patchOf(baselines, key)
      ? warning("baseline", message, { entity })
      : [];
  });
}
