import { asObject, label, PalmError, settled, shortCommit, unique, uniqueBy } from "@palm/core/internal";
import { addressesOf, definitionOf, embeddedAddresses } from "@palm/targets";
import type { Inventory } from "../../inventory/inventory";
import { personalSwitches } from "../../plan/personal-switches";
import { serverBreaches } from "../../render/server-policy";
import { expandBaselines } from "../../resolve/baselines";
import { type Breach, hasServerPolicy, serverBreach, sourceBreaches, urlBreach } from "../../resolve/policy";
import { createSources } from "../../resolve/sources";
import { textAt } from "../../scope/disk-view";
import { ignoredAmong } from "../../scope/ignored";
import { isInside } from "../../scope/paths";
import { show } from "../../scope/scope";
import { conditionOf, keyOf } from "../../workspace/claims";
import { baselinesOf } from "../../workspace/layers";
import { lockedSwitchClaims } from "../../workspace/switch-claims";
import type { Workspace } from "../../workspace/workspace";
import { finding, INSTALL, type Problem } from "./finding";

/** Whether the lock has the baselines that `extends` names. A folder is read again, and with `rereads` a commit too. */
export async function baselineFindings(workspace: Workspace, rereads: boolean): Promise<Problem[]> {
  const { scope, layers, lock, missingBaselines, team } = workspace;
  const path = show(scope, scope.lockPath);
  const disagree = (message: string, fix = INSTALL): Problem =>
    finding("out-of-sync", message, { path, fix });
  const missing = [...missingBaselines, ...(team?.workspace.missingBaselines ?? [])];
  if (missing.length > 0)
    return missing.map((name) =>
      disagree(
        `The lock lacks the baseline ${name}, or its copy was edited, so what it asks for and allows is not known.`,
        { ...INSTALL, local: false },
      ),
    );
  const known = baselinesOf(layers).map(({ locked }) => locked);
  const unwanted = (lock.baselines ?? []).filter((record) => !known.includes(record));
  const isRead = known.some(({ pin }) => rereads || !pin);
  const fresh = isRead
    ? await settled(expandBaselines(workspace, createSources(scope), { rereads }), ["E_PARSE", "E_NOT_FOUND"])
    : workspace;
  if (fresh instanceof PalmError) return [finding("source-changed", fresh.message, { path, fix: INSTALL })];
  const digests = new Set(baselinesOf(fresh.layers).map(({ locked }) => locked.digest));
  return [
    ...unwanted.map(({ name }) => disagree(`The baseline ${name} is in the lock, and nothing extends it.`)),
    ...known
      .filter(({ digest }) => !digests.has(digest))
      .map(({ name, pin }) =>
        disagree(
          `The baseline ${name} is not as the lock has it.`,
          pin ? { run: "update", names: [name] } : INSTALL,
        ),
      ),
  ];
}

/** What the policy refuses: in the manifests, in the lock, and among the servers that someone wrote by hand. */
export async function policyFindings(workspace: Workspace, inventory: Inventory): Promise<Problem[]> {
  const { scope, lock } = workspace;
  const pinned = [...lock.sources.values()].flatMap(({ url }) => urlBreach(workspace, url) ?? []);
  const breaches: Breach[] = [
    ...sourceBreaches(workspace).map((breach) => ({ ...breach, path: show(scope, scope.manifestPath) })),
    ...pinned.map((message) => ({ message, path: show(scope, scope.lockPath) })),
    ...serverBreaches(
      workspace,
      lock.entries.map((entry) => ({ entry })),
    ),
    ...(hasServerPolicy(workspace) ? await handWrittenBreaches(workspace, inventory) : []),
  ];
  const fix = "Take it out, or ask whoever keeps that policy to allow it.";
  return breaches.map(({ message, ...details }) => finding("policy", message, { ...details, fix }));
}

/** Any harness counts, since a teammate may use one that is no target. What git ignores is one person's. */
async function handWrittenBreaches(workspace: Workspace, { found, hidden }: Inventory): Promise<Breach[]> {
  const { scope, disk } = workspace;
  const here = [...found, ...hidden].filter(
    ({ owner, real }) => !owner && (scope.name === "global" || isInside(scope.root, real)),
  );
  const breaches = uniqueBy(here, ({ key }) => key).flatMap((item) => {
    const { kind, real, inConfig, target } = item;
    const addresses =
      kind === "mcp"
        ? addressesOf(asObject(definitionOf(inConfig?.entry.value ?? null, [target])))
        : embeddedAddresses(kind, real, () => textAt(real));
    const messages = unique(addresses.flatMap((url) => serverBreach(workspace, url) ?? []));
    return messages.map((message) => ({
      real,
      entity: label(item),
      path: disk.show(real),
      message: `${disk.show(real)}: ${message}`,
    }));
  });
  const ignored = await ignoredAmong(
    scope,
    scope.name === "project" ? unique(breaches.map(({ real }) => real)) : [],
  );
  return breaches.flatMap(({ real, ...breach }) => (ignored.has(real) ? [] : breach));
}

/** The entries that stay behind their source. */
export function heldFindings({ lock }: Workspace): Problem[] {
  return lock.entries.flatMap((entry) => {
    const message = `It stays at ${shortCommit(entry.held ?? "")}, since its patch overlaps what ${entry.source} has changed. To see both sides:`;
    return entry.held
      ? finding("held", message, {
          entity: label(entry),
          fix: { run: "update", names: [entry.source], dryRun: true },
        })
      : [];
  });
}

/** Whether the team's things that the personal manifest switches off are off. */
export function switchFindings(workspace: Workspace): Problem[] {
  const { disk, lock, team } = workspace;
  if (!team) return [];
  const wanted = personalSwitches(workspace).flatMap(({ claim }) => claim ?? []);
  const keys = new Set(wanted.map(keyOf));
  const problem =
    (code: "missing" | "out-of-sync", what: string) =>
    ({ owner, real }: { owner: string; real: string }) =>
      finding(code, `Its switch in ${disk.show(real)} ${what}.`, {
        entity: owner,
        path: disk.show(real),
        fix: INSTALL,
      });
  return [
    ...wanted.filter((claim) => conditionOf(claim, disk) !== "intact").map(problem("missing", "is not set")),
    ...lockedSwitchClaims(workspace, lock)
      .filter((claim) => !keys.has(keyOf(claim)))
      .map(problem("out-of-sync", "is no longer wanted")),
  ];
}
