import { info, label, type Note, PalmError, settled } from "@palm/core/internal";
import { type States, statesOf } from "../plan/states";
import type { Permissions } from "../plan/steps";
import { type Admitted, admit, amendments } from "../render/admit";
import { type Build, build } from "../render/build";
import { mergeNotes } from "../render/merged-pins";
import type { Built } from "../render/render-entry";
import { serverBreaches } from "../render/server-policy";
import { expandBaselines } from "../resolve/baselines";
import { resolveGraph } from "../resolve/graph";
import { policyError, sourceBreaches } from "../resolve/policy";
import { baselineNotes } from "../workspace/baseline-notes";
import type { Claim } from "../workspace/claims";
import { withDependencies } from "../workspace/dependencies";
import type { Layer } from "../workspace/layers";
import { sourceNamed } from "../workspace/layers";
import { isAbout, isNamed, isOptional, type Mode, removes, renders } from "../workspace/mode";
import { byKey, declaredIn } from "../workspace/wanted";
import { edited, type Workspace } from "../workspace/workspace";
import type { Goal, Run } from "./goal";

/** What a run wants of one lock: the project's, or the personal one. */
export interface LayerPart
  extends Pick<Run, "workspace" | "sources">,
    Omit<Admitted, "edits">,
    Pick<Build, "pins"> {
  /** With its layers as the run leaves them. */
  wanted: Workspace;
  mode: Mode;
  states: States;
  permissions: Permissions;
  /** For the personal layer: what switches the team's things off. */
  switches?: Claim[];
}

/** Resolves and renders a goal. Throws if the policy or a refusal stops it. */
export async function renderPart(run: Run, goal: Goal): Promise<LayerPart> {
  const { workspace, sources } = run;
  const { mode } = goal;
  const asked = edited({ ...workspace, installing: goal.installing }, goal.edits);
  const start = renders(mode) ? await expandBaselines(asked, sources, goal.baselines) : asked;
  assertNone(renders(mode) ? sourceBreaches(start) : []);
  const { wanted, ...rendered } = await renderGoal(run, start, mode);
  const { built } = rendered;
  assertNone(serverBreaches(wanted, built));
  const lost = await renderLost(run, wanted.layers);
  const states = await statesOf(workspace, { built, lost, mode, sources: wanted.manifest?.sources ?? [] });
  const permissions = permissionsFor(workspace, mode, built, states);
  const notes = [...baselineNotes(workspace.layers, wanted.layers), ...rendered.notes];
  return { ...rendered, workspace, sources, wanted, mode, states, permissions, notes };
}

function assertNone(breaches: Parameters<typeof policyError>[0]): void {
  if (breaches.length > 0) throw policyError(breaches);
}

/** Renders what the layers want, and gives the workspace as that leaves it. */
async function renderGoal(
  { sources, consent, askSettings }: Run,
  start: Workspace,
  mode: Mode,
): Promise<Omit<Admitted, "edits"> & Pick<LayerPart, "pins" | "wanted">> {
  const { force = false } = start.scope.call;
  const renderAll = async (workspace: Workspace): Promise<Build & { notes: Note[] }> => {
    const declared = renders(mode) ? declaredIn(workspace.layers) : [];
    const graph = await resolveGraph(workspace, sources, declared, mode);
    return {
      ...(await build(workspace, sources, withDependencies(declared, graph), { force, mode })),
      notes: graph.notes,
    };
  };
  const first = await renderAll(start);
  const amended = amendments(start, first.built);
  const learnt = [...amended.edits, ...(await askSettings(first.built))];
  const workspace = edited(start, learnt);
  const result = learnt.length > 0 ? await renderAll(workspace) : first;
  const leaveOut = (built: Built): Note | undefined =>
    consent.leaveOut(workspace, built, isOptional(mode, built.wanted));
  const { built, gone, edits, notes } = admit(workspace, result, { mode, force, leaveOut });

  // A source without a ref gets the one that palm chose.
  const { pins } = result;
  const admitted = edited(workspace, edits);
  const chosen = (admitted.manifest?.sources ?? []).flatMap(({ name, ref }) => {
    // A ref here would hold against the one that a baseline sets later.
    const lowest = admitted.layers.find(({ manifest }) => sourceNamed(manifest, name));
    const pin = ref === undefined && !lowest?.baseline ? pins.get(name) : undefined;
    return pin ? { op: "setRef" as const, source: name, ...pin } : [];
  });
  const refNotes = chosen.map(({ source, ref, tag }) => {
    const why = tag ? `its newest release is ${tag}` : "it has no release tag";
    return info(
      "ref-saved",
      `Saved ref: ${ref} for ${source}, since ${why}. Edit ${start.scope.isPersonal ? start.scope.manifestPath : "palm.yaml"} to follow another.`,
    );
  });
  const all = [...refNotes, ...mergeNotes(start, pins), ...amended.notes, ...notes, ...result.notes];
  return { built, gone, pins, wanted: edited(admitted, chosen), notes: all };
}

/** The entries that the lock has lost and that go or change targets. What they once wrote shows only by rendering them, if that can be done. */
async function renderLost({ workspace, sources }: Run, after: readonly Layer[]): Promise<Built[]> {
  const locked = byKey(workspace.lock);
  const staying = new Set(declaredIn(after).map(({ key, targets }) => `${key} ${targets}`));
  const lost = declaredIn(workspace.layers).filter(
    ({ key, targets }) => !locked.has(key) && !staying.has(`${key} ${targets}`),
  );
  const result = await settled(build(workspace, sources, lost, { force: true }));
  return result instanceof PalmError ? [] : result.built;
}

function permissionsFor(
  { scope, last }: Workspace,
  mode: Mode,
  built: readonly Built[],
  { links }: States,
): Permissions {
  const { force = false } = scope.call;
  const labelsOf = (test: typeof isNamed): string[] =>
    built.filter(({ wanted }) => test(mode, wanted)).map(({ entry }) => label(entry));
  const leaving = last.lock.entries.filter((entry) => force && removes(mode, entry)).map(label);
  const named = force || mode.name === "takeOver" || mode.name === "patch" ? labelsOf(isNamed) : [];
  return {
    force,
    merged: new Set(labelsOf((_, { key }) => mode.name === "patch" && mode.merged.has(key))),
    overwritten: new Set([...(force ? labelsOf(isAbout) : []), ...leaving]),
    takenOver: new Set([
      ...named.filter((entity) => !links.some(({ owner }) => owner === entity)),
      ...leaving,
    ]),
  };
}
