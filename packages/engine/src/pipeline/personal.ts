import { PalmError, someOf, warning } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import { visibleToGit } from "@palm/sources/internal";
import { withHints } from "../hints";
import { patchesIn } from "../patches/files";
import type { Hidden } from "../plan/git-exclude";
import { personalSwitches, switchNotes } from "../plan/personal-switches";
import type { Sources } from "../resolve/sources";
import { folderOf } from "../scope/outputs";
import { pathInside, repositoryOf } from "../scope/paths";
import { personalScope } from "../scope/scope";
import { type Claim, conditionOf, keyOf, rootOf } from "../workspace/claims";
import { type Mode, removes, renders } from "../workspace/mode";
import { openPersonal } from "../workspace/personal";
import { hasPersonalLayer } from "../workspace/personal-outputs";
import { lockedSwitchClaims } from "../workspace/switch-claims";
import type { Team, Workspace } from "../workspace/workspace";
import type { Goal, Run } from "./goal";
import { type LayerPart, renderPart } from "./part";

/** After a command of the team's, the personal layer fits itself to what that leaves. */
export async function followingPart(
  run: Run,
  team: LayerPart,
  sources: Sources,
): Promise<LayerPart | undefined> {
  const { workspace, wanted, mode, built, pins } = team;
  if (!hasPersonalLayer(workspace.scope)) return undefined;
  const entries = renders(mode)
    ? built.map(({ entry }) => entry)
    : workspace.lock.entries.filter((entry) => !removes(mode, entry));
  const after = { ...wanted, lock: { ...workspace.lock, entries, sources: pins } };
  const own: Mode = { name: mode.name === "sync" ? "sync" : renders(mode) ? "reconcile" : "keep" };
  // What is wrong there is mended by a command with --local, whichever is running.
  const caller = personalScope({
    ...workspace.scope,
    call: { run: "install", dryRun: workspace.scope.call.dryRun },
  });
  return withHints(caller, async () =>
    personalPart({ ...run, workspace: await openPersonal(after), sources }, { edits: [], mode: own }, team),
  );
}

/** Renders a goal for the personal layer. What the team wants, or git tracks, is then none of its business. */
export async function personalPart(run: Run, goal: Goal, team: LayerPart): Promise<LayerPart> {
  const { workspace, sources } = run;
  const { tracked, workspace: project } = workspace.team as Team;
  const [missing] = renders(goal.mode) ? project.missingBaselines : [];
  if (missing)
    throw new PalmError(
      "E_POLICY",
      `The lock lacks the baseline ${missing}, so its policy is not known. Bring the project up to date first:`,
      {
        next: { run: "install", local: false },
      },
    );
  sources.recall(workspace.lock.entries);
  const part = await renderPart(run, goal);
  const outcomes = personalSwitches(part.wanted);
  const switches = outcomes.flatMap(({ claim }) => claim ?? []);
  const [wanted, last] = [team.states.wanted, team.states.last].map(
    (claims) => new Set(claims.map(({ real }) => real)),
  ) as [Set<string>, Set<string>];
  const isTeams = ({ real }: Claim): boolean => tracked.has(real) || wanted.has(real);
  // A tracked file may have come with a pull, and hold the team's equal entries. So palm edits it only while a command of
  // the team's is changing it anyway, or to take out a block, whose markers show that it is personal.
  const teams = new Set([...team.states.wanted, ...team.states.last].map(keyOf));
  const isStranded = (claim: Claim): boolean =>
    claim.container !== undefined &&
    !teams.has(keyOf(claim)) &&
    conditionOf(claim, workspace.disk) === "intact";
  const isOwnBlock = (claim: Claim): boolean => claim.container?.holds === "blocks" && isStranded(claim);
  const isLeftAlone = (claim: Claim): boolean =>
    tracked.has(claim.real) && !(team.mode.name !== "keep" && (last.has(claim.real) || isOwnBlock(claim)));
  const stranded = part.states.last
    .filter((claim) => isLeftAlone(claim) && isStranded(claim))
    .map(({ owner, real }) =>
      warning(
        "kept",
        `It is in ${workspace.disk.show(real)}, which git now tracks. Take it out there, unless the team wants it.`,
        { entity: owner },
      ),
    );
  const switched = lockedSwitchClaims(workspace, workspace.lock);
  const records = switched.flatMap(({ real, locked }) => {
    const record = workspace.lock.shared.get(locked.path);
    return record ? [[real, record] as const] : [];
  });
  const states = {
    ...part.states,
    wanted: [...part.states.wanted, ...switches].map((claim) =>
      isTeams(claim) ? { ...claim, isHeld: true } : claim,
    ),
    last: [...part.states.last, ...switched].filter((claim) => !isLeftAlone(claim)),
    shared: new Map([...part.states.shared, ...records].filter(([real]) => !tracked.has(real))),
  };
  return {
    ...part,
    states,
    switches,
    notes: [...part.notes, ...stranded, ...switchNotes(workspace, outcomes)],
  };
}

/** The personal layer's files, which git must not show. */
export function hiddenOf({ workspace, wanted, states }: LayerPart, team: LayerPart): Hidden {
  const { scope, disk } = workspace;
  const teams = new Set(team.states.wanted.map(({ real }) => real));
  const own = states.wanted.filter(({ real }) => !teams.has(real) && !workspace.team?.tracked.has(real));
  return {
    names: [scope.manifestPath, scope.lockPath],
    reals: [
      ...patchesIn(wanted.layers).map(disk.real),
      ...own.map((claim) => (folderOf(claim.locked) ? `${disk.realAnywhere(rootOf(claim))}/` : claim.real)),
    ],
  };
}

/** The last guard of a command with `--local`, for a file that no adapter's place accounts for. */
export async function assertUntracked({ scope }: Workspace, changes: readonly Change[]): Promise<void> {
  const paths = changes.flatMap(({ path, expect }) => (expect && pathInside(scope.root, path)) || []);
  const roots = [...new Set(paths.map((path) => path.split("/", 3).join("/")))];
  const { tracked = [] } =
    roots.length > 0 && repositoryOf(scope.root) ? await visibleToGit(scope.root, roots, scope.context) : {};
  const touched = paths.filter((path) => tracked.includes(path));
  if (touched.length === 0) return;
  const message = `That would change ${someOf(touched)}, which git tracks, and --local changes no such file. Leave its harness out with --target.`;
  throw new PalmError("E_CONFLICT", message);
}
