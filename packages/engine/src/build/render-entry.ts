import {
  type Entity,
  formatBytes,
  label,
  type Note,
  type Output,
  PalmError,
  portableName,
  toPointer,
  unique,
} from "@palm/core";
import { hashText, hashValue } from "@palm/core/hash";
import type { Loaded } from "@palm/discover";
import { exists } from "@palm/disk";
import type { LockEntry, LockedOutput } from "@palm/lock";
import { hashOf, identityOf } from "@palm/merge";
import { type Machine, render, switchesIn } from "@palm/targets";
import { locate, show, targetsOf } from "../scope/scope";
import type { Workspace } from "../scope/workspace";
import { RENDERER_REVISION, type Wanted } from "./wanted";

/** An entry as it should be after this run. */
export interface Built {
  wanted: Wanted;
  entry: LockEntry;
  /** The contents of `entry.outputs`, in their order. Absent when the locked entry still stands. */
  outputs?: Output[];
  notes: Note[];
}

const USUAL_SKILL = { files: 200, bytes: 5 * 1024 * 1024 };

export function renderEntry(
  workspace: Workspace,
  wanted: Wanted,
  { entity, notes }: Loaded,
  facts: { inputs: string; locked: LockEntry | undefined },
): Built {
  const { scope, disk } = workspace;
  const { at } = wanted.entry;
  // Some harnesses load a skill only under a name in this form.
  const as = entity.kind === "skill" && wanted.entry.as ? portableName(wanted.entry.as) : wanted.entry.as;
  const name = as ?? entity.name;
  const switches = switchesFor(workspace, wanted, facts.locked);
  const machine: Machine = {
    switches,
    exists: (path) => exists(locate(scope, path)),
    realPath: disk.real,
    homePath: (path) => show(scope, path),
  };
  const rendered = render(entity, {
    targets: targetsOf(scope, wanted.targets),
    scope: scope.name,
    as,
    at,
    machine,
  });
  const hashes = new Map<Uint8Array, string>();
  const entry: LockEntry = {
    kind: entity.kind,
    name,
    source: wanted.source.name,
    from: wanted.entry.name === name ? undefined : wanted.entry.name,
    path: entity.path || ".",
    targets: wanted.targets,
    at,
    switches,
    activation: entity.kind === "instruction" ? entity.activation : undefined,
    oversized: oversizeOf(entity) !== undefined,
    inputs: facts.inputs,
    renderer: RENDERER_REVISION,
    outputs: rendered.outputs.map((output) => lockOutput(output, hashes)),
  };
  const own = notes.map((note) => ({ ...note, entity: label(entry) }));
  return { wanted, entry, outputs: rendered.outputs, notes: [...own, ...rendered.notes] };
}

/** A project is shared, so a path that a variable chose on one machine stays on those without it. */
export function switchesFor({ scope }: Workspace, wanted: Wanted, locked: LockEntry | undefined): string[] {
  const where = { targets: targetsOf(scope, wanted.targets), kind: wanted.entry.kind, scope: scope.name };
  const inherited = scope.name === "project" ? (locked?.switches ?? []) : [];
  return unique([...inherited, ...switchesIn(scope.context.env, where)]).sort();
}

function lockOutput(output: Output, hashes: Map<Uint8Array, string>): LockedOutput {
  const { path } = output;
  if (output.type === "fragment") {
    return {
      type: "fragment",
      path,
      at: toPointer(output.container.at),
      id: identityOf(output),
      hash: hashOf(output),
    };
  }
  const hash = hashes.get(output.bytes) ?? hashText(output.bytes);
  hashes.set(output.bytes, hash);
  return { type: "file", path, hash, executable: output.executable, folder: output.folder };
}

/** Stands in for a commit where the source is a folder. Line ends do not count. */
export function digestOf(entity: Entity): string {
  if (entity.kind !== "skill") return hashValue([entity.path, hashText(entity.original)]);
  return hashValue([
    entity.path,
    entity.files.map(({ path, bytes, executable }) => [path, hashText(bytes), executable]),
  ]);
}

/** The question that a very large skill raises. */
export function oversizeOf(entity: Entity): PalmError | undefined {
  if (entity.kind !== "skill") return undefined;
  const bytes = entity.files.reduce((sum, file) => sum + file.bytes.length, 0);
  if (entity.files.length <= USUAL_SKILL.files && bytes <= USUAL_SKILL.bytes) return undefined;
  const size = `${entity.files.length} files, ${formatBytes(bytes)}`;
  return new PalmError("E_LIMIT", `It has ${size}; a skill past 200 files or 5 MB needs --force.`);
}
