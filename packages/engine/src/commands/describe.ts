import { resolve } from "node:path";
import {
  type Activation,
  baseOf,
  decode,
  ENTITY_KINDS,
  type EntityFile,
  type EntityKind,
  type Invocation,
  label,
  type Note,
  PalmError,
  type ScopeName,
  type Skill,
  settled,
  uniqueBy,
} from "@palm/core/internal";
import { createRealPath, exists } from "@palm/disk/internal";
import type { LockEntry } from "@palm/lock";
import { placementsOf, switchesIn, type Target } from "@palm/targets";
import type { Context } from "../context";
import { summariser } from "../plan/items";
import { renderAgain } from "../render/build";
import { isTrusted } from "../render/locked-programs";
import { subfoldersFor } from "../render/placing";
import { presentPool } from "../resolve/pools";
import { isInside } from "../scope/paths";
import { checkRequest } from "../scope/request";
import { inScope, locate, show, targetsOf } from "../scope/scope";
import { parseSelector, select } from "../selector";
import { type Condition, claimsOf, conditionOf } from "../workspace/claims";
import { inWorkspace } from "../workspace/personal";
import { checkTargets } from "../workspace/targets";
import { openWorkspace, type Workspace } from "../workspace/workspace";
import type { Installed } from "./list";

/** One installed entity in full. */
export interface Description extends Installed {
  /** Where it is in the source. */
  path: string;
  commit?: string;
  description?: string;
  /** When the source declared that an instruction applies. */
  activation?: Activation;
  globs?: string[];
  members?: string[];
  /** The scripts that a skill's text cites. */
  scripts?: string[];
  variables?: string[];
  exec?: { commands: Invocation[]; hash: string; trusted: boolean };
  outputs: { path: string; state: Condition; adopted: boolean }[];
  /** What its conversion lost or changed. Empty when the source cannot be read. */
  notes: Note[];
}

/** Describes an installed entity by its name, or those that wrote a path. */
export async function describe(context: Context, subject: string): Promise<Description[]> {
  checkRequest({ name: subject }, "name");
  return inWorkspace(context, { run: "describe", names: [subject] }, (workspace) => {
    const entries = findEntries(workspace, subject);
    return Promise.all(entries.map((entry) => describeEntry(workspace, entry)));
  });
}

function findEntries({ scope, disk, lock }: Workspace, subject: string): LockEntry[] {
  const path = createRealPath()(resolve(scope.context.cwd, subject));
  const isName = lock.entries.some((entry) => entry.name === subject || label(entry) === subject);
  const writers = lock.entries.filter(({ outputs }) =>
    outputs.some((output) => isInside(path, disk.real(output.path))),
  );
  if (!isName && writers.length > 0) return writers;
  if (!isName && exists(path)) {
    throw new PalmError("E_NOT_FOUND", `palm did not write ${subject}. See what it did install:`, {
      next: { run: "list" },
    });
  }
  return select(presentPool(lock.entries), parseSelector(subject));
}

async function describeEntry(workspace: Workspace, entry: LockEntry): Promise<Description> {
  const { scope, disk, lock } = workspace;
  const outputs = claimsOf(workspace, entry).map((claim) => ({
    path: show(scope, claim.locked.path),
    state: conditionOf(claim, disk),
    adopted: claim.locked.adopted ?? false,
  }));
  const { path, activation, members, variables, exec } = entry;
  // Only the source knows the last four fields. The lock is enough for the rest, so a source out of reach is no error.
  const rendered = await settled(renderAgain(workspace, [entry]));
  const { entity, notes = [] } = (rendered instanceof PalmError ? undefined : rendered.built[0]) ?? {};
  return {
    ...summariser(workspace)(entry),
    path,
    commit: lock.sources.get(entry.source)?.commit,
    activation,
    members,
    variables,
    exec: exec && { commands: exec.commands, hash: exec.hash, trusted: isTrusted(entry) },
    outputs: uniqueBy(outputs, (output) => `${output.path} ${output.state}`),
    notes,
    description: entity?.description,
    globs: entity && "globs" in entity ? entity.globs : undefined,
    scripts: entity && "files" in entity ? citedScripts(entity) : undefined,
  };
}

/** The model may run these, after the harness has asked. */
function citedScripts({ files }: Skill): string[] {
  const text = files
    .filter(({ path }) => path.endsWith(".md"))
    .map(({ bytes }) => decode(bytes))
    .join("\n");
  const isScript = ({ path, executable }: EntityFile): boolean =>
    executable || /\.(sh|bash|py|[cm]?js|ts|rb|ps1)$/.test(path);
  return files.filter((file) => isScript(file) && text.includes(baseOf(file.path))).map(({ path }) => path);
}

/** Where one harness keeps each kind. */
export interface TargetDescription {
  /** The id. */
  name: string;
  title: string;
  checked: string;
  /** `<n>` stands for an entity's name. */
  places: { kind: EntityKind; scope: ScopeName; paths: string[]; skipped?: string }[];
}

/** Where a harness's files go on this machine, with every override applied. */
export async function describeTarget(context: Context, id: string): Promise<TargetDescription> {
  const { targets: ids } = checkRequest({ targets: [id] });
  return inScope(context, { run: "describe target", targets: ids, anywhere: true }, (scope) => {
    const target = targetsOf(scope, checkTargets(scope, ids))[0] as Target;
    const { manifest } = openWorkspace(scope);
    const targets = targetsOf(scope, [id, ...(manifest?.targets ?? [])]);
    const places = (["project", "global"] as const).flatMap((scopeName) =>
      ENTITY_KINDS.map((kind) => {
        const where = { targets, kind, scope: scopeName };
        const machine = {
          switches: switchesIn(context.env, where),
          subfolders: subfoldersFor({ ...scope, name: scopeName }, { entry: { kind }, targets: [id] }),
          exists: (path: string) => exists(locate(scope, path)),
        };
        const { paths, skipped } = placementsOf(target, {
          ...where,
          machine,
          bridgeHooks: manifest?.bridgeHooks,
        });
        return { kind, scope: scopeName, paths: paths.map((path) => show(scope, path)), skipped };
      }),
    );
    return { name: id, title: target.name, checked: target.checked, places };
  });
}
