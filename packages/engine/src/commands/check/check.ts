import {
  ENTITY_KINDS,
  isAsset,
  label,
  type NextCommand,
  type Note,
  PalmError,
  plural,
  quietly,
  uniqueBy,
} from "@palm/core/internal";
import { needsRecovery } from "@palm/disk/internal";
import { isConfig, KIND_TABLE } from "@palm/targets";
import type { Context } from "../../context";
import { offering, type Remedy, spell } from "../../hints";
import { takeInventory } from "../../inventory/inventory";
import { SHOW_EDITS } from "../../plan/remedies";
import { weighBlocks } from "../../render/block-sizes";
import { doubleLoads } from "../../render/double-loads";
import { sharedConflicts } from "../../repair/markers";
import { restoredModes } from "../../repair/modes";
import { checkRequest } from "../../scope/request";
import { inScope, type Scope } from "../../scope/scope";
import { acceptanceOf, unlessAccepted } from "../../workspace/accepted";
import { type Claim, claimsOf } from "../../workspace/claims";
import { openPersonal } from "../../workspace/personal";
import { openWorkspace, requireManifest, type Workspace } from "../../workspace/workspace";
import { manifestFindings } from "./agreement";
import { companionFindings } from "./companions";
import { configFindings } from "./configs";
import { type Finding, type FindingCode, finding, INSTALL, type Problem } from "./finding";
import { hiddenServerFindings } from "./hidden-servers";
import { hookSwitchFindings } from "./hook-switches";
import { baselineFindings, heldFindings, policyFindings, switchFindings } from "./layers";
import { nativePluginFindings } from "./native-plugins";
import {
  ignoreFindings,
  linkFindings,
  outputFindings,
  strayFindings,
  textsOf,
  unicodeFindings,
} from "./outputs";
import { bridgeFindings, programFindings } from "./programs";
import { referenceFinder } from "./references";
import { outdatedFindings, sourceFindings } from "./sources";

/** How closely to check. */
export interface CheckRequest {
  /** Fails on warnings too. */
  strict?: boolean;
  /** Also renders again from the locked commits, which takes the cache or the network. */
  sources?: boolean;
}

/** What `check` found. It has a `failure` when CI should fail. */
export interface CheckReport {
  findings: Finding[];
  /** How many entries were checked. */
  entries: number;
  /** The way from the git root to the project, which the findings' paths start from. */
  pathInRepository: string;
  failure?: PalmError;
}

const LEVELS = ["error", "warning", "info"];

/** Proves that the disk, the lock and the manifest agree, and that only trusted programs would run. It writes nothing. */
export async function check(context: Context, request: CheckRequest = {}): Promise<CheckReport> {
  const { strict, sources } = checkRequest(request);
  const call = { run: "check", strict, sources };
  return inScope(context, call, async (scope) => {
    const project = openWorkspace({ ...scope, isGitOptional: true });
    const workspace = context.local ? await openPersonal(project) : project;
    const all = (await findAll(workspace, sources ?? false)).map((one) =>
      unlessAccepted({ ...one, accept: acceptanceOf(one) }, workspace.manifest),
    );
    const findings = uniqueBy(
      all.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level)),
      ({ entity, target, message, accept }) => `${entity} ${target} ${message} ${accept?.entry}`,
    );
    const failing = findings.filter(({ level }) => level === "error" || (level === "warning" && strict));
    return {
      findings: findings.map((one) => spelt(scope, one)),
      entries: workspace.lock.entries.length,
      pathInRepository: scope.pathInRepository,
      failure: failing.length > 0 ? failureOf(scope, failing) : undefined,
    };
  });
}

function spelt(scope: Scope, { fix, discard, ...rest }: Problem): Finding {
  if (typeof fix === "string") return { ...rest, fix };
  const hint = spell(scope, fix);
  return { ...rest, fix: hint, hint, discard: discard && spell(scope, discard) };
}

/** Its hint is the first fix that is a command, after a look at the edits that this would discard. */
function failureOf(scope: Scope, failing: readonly Problem[]): PalmError {
  const found = `The check found ${plural(failing.length, "problem")}.`;
  const breach = failing.find(({ code }) => code === "policy");
  if (breach)
    return new PalmError("E_POLICY", `${found} ${breach.message}`, {
      hint: spell(scope, { run: "list sources" }),
    });
  const fail = (first: Remedy, ...others: Remedy[]): PalmError =>
    new PalmError("E_CHECK", `${found} ${first.message}`.trim(), offering(scope, first, ...others));
  const discarding = (next: NextCommand): Remedy => ({
    message: "Or to discard your edits, with a backup:",
    next: [next],
  });
  const { fix, discard, hint } = failing.find((one) => typeof one.fix !== "string" || one.hint) ?? {};
  if (typeof fix === "string") return new PalmError("E_CHECK", found, { hint });
  if (fix && discard) return fail({ message: "To keep your edit:", next: [fix] }, discarding(discard));
  if (fix?.force && failing.some(({ code }) => code === "changed")) return fail(SHOW_EDITS, discarding(fix));
  if (fix) return fail({ message: "", next: [fix] });
  const entity = failing[0]?.entity;
  const look = entity ? { run: "describe", names: [entity] } : { run: "scan" };
  return fail({ message: "Each fix is an edit by hand. To look closer:", next: [look] });
}

async function findAll(workspace: Workspace, rendersAll: boolean): Promise<Problem[]> {
  const { scope, disk, lock } = workspace;
  const manifest = requireManifest(workspace);
  // Beside each of these three, other findings would blame the user for what a crash, git or a zip file did.
  if (needsRecovery(scope.state))
    return [finding("out-of-sync", "A run was cut short, and is not recovered yet.", { fix: INSTALL })];
  const marked = (await sharedConflicts(workspace, lock)).map(({ path, hunk: { line } }) =>
    finding("merge-conflict", `${path}:${line} holds a merge conflict.`, { path, line, fix: INSTALL }),
  );
  if (marked.length > 0) return marked;
  const modes = restoredModes(workspace).map(({ path: real }) => {
    const path = disk.show(real);
    return finding(isAsset(path) ? "script-changed" : "changed", `${path} has lost its executable bit.`, {
      path,
      fix: INSTALL,
    });
  });
  if (modes.length > 0) return modes;
  const baselines = await baselineFindings(workspace, rendersAll);
  if (workspace.missingBaselines.length > 0) return baselines;
  const claimed = lock.entries.map((entry) => ({ entry, claims: claimsOf(workspace, entry) }));
  const outdated = await outdatedFindings(workspace);
  const current = claimed.filter(({ entry }) => !outdated.some(({ entity }) => entity === label(entry)));
  const [ignored, sourced] = await Promise.all([
    ignoreFindings(workspace, current),
    sourceFindings(workspace, current, rendersAll),
  ]);
  // A copy that a plugin's members share is read once.
  const read = new Set<string>();
  const isUnread = ({ real, locked }: Claim): boolean =>
    !isAsset(locked.path) || (!read.has(real) && Boolean(read.add(real)));
  const referenceFindings = referenceFinder(workspace);
  const perEntry = claimed.flatMap((item) => {
    const texts = textsOf(workspace, { ...item, claims: item.claims.filter(isUnread) });
    const isSourceChanged = sourced.some(({ entity }) => entity === label(item.entry));
    return [
      ...outputFindings(workspace, item, isSourceChanged),
      ...programFindings(workspace, item, texts),
      ...companionFindings(workspace, item),
      ...unicodeFindings(item.entry, texts),
      ...referenceFindings(item.entry, texts),
    ];
  });
  // A shared file that cannot be parsed has its finding already.
  const weighed = quietly(() => weighBlocks(workspace, claimed, true));
  const twice = lock.entries.flatMap((entry) =>
    weighed ? doubleLoads(workspace, entry, weighed.texts) : [],
  );
  const kinds = ENTITY_KINDS.filter((kind) => isConfig({ kind }) || KIND_TABLE[kind].runsInText);
  // What the team has, and what is written by hand, is for the team's check.
  const configs = takeInventory(workspace, manifest.targets, {
    kinds: workspace.team ? [] : kinds,
    skipsOwned: true,
  });
  const hooks = configs.found.filter(({ event }) => event !== undefined);
  const unset = lock.entries.flatMap(({ variables = [], ...entry }) =>
    variables
      .filter((name) => !scope.context.env[name])
      .map((name) => {
        const details = { entity: label(entry), fix: `export ${name}=…` };
        return finding("unset-variable", `${name} is not set here.`, details);
      }),
  );
  return [
    ...(await policyFindings(workspace, configs)),
    ...baselines,
    ...linkFindings(workspace),
    ...switchFindings(workspace),
    ...heldFindings(workspace),
    ...manifestFindings(workspace, manifest),
    ...sourced,
    ...outdated,
    ...perEntry,
    ...strayFindings(workspace, claimed),
    ...bridgeFindings(workspace),
    ...hookSwitchFindings(workspace, [...hooks, ...configs.companions]),
    ...nativePluginFindings(workspace, configs),
    ...ignored,
    ...(await hiddenServerFindings(workspace)),
    ...(await configFindings(workspace, configs, claimed)),
    ...[...(weighed?.notes ?? []), ...twice].map((note) => fromNote(scope, note)),
    ...unset,
  ];
}

const FIXES: Partial<Record<Note["code"], string>> = {
  "block-size": "Give the larger instructions a targets: list in palm.yaml.",
  "hidden-file":
    "Move the hidden file's text into the one that is read, or narrow the instructions with targets:.",
  "loaded-twice": "Take loadOnce: false out of palm.yaml, or give the entry a targets: list.",
};

function fromNote(scope: Scope, { code, message, entity, target, path }: Note): Problem {
  const fix = `${FIXES[code] ?? ""} Then run ${spell(scope, INSTALL)}.`;
  return finding(code as FindingCode, message, { entity, target, path, fix });
}
