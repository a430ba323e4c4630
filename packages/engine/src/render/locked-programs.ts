import { hashOfExec, unexplainedIn, unsealed } from "@palm/consent";
import {
  baseOf,
  decode,
  type Invocation,
  isAsset,
  isObject,
  type Json,
  type Output,
  quietly,
} from "@palm/core/internal";
import { readBytes } from "@palm/disk/internal";
import { hasValidDigest, isFromRendererOne, type LockEntry } from "@palm/lock";
import { INLINE_SOURCE } from "@palm/manifest";
import { parseDocument } from "@palm/merge";
import {
  definitionOf,
  entitiesOf,
  isCoveredBy,
  isFolderKind,
  isLoadedInSkill,
  type Options,
  programsIn,
  REMOTE,
  readServerFields,
  remoteInvocations,
  render,
  type Target,
  withoutWindowsLines,
  withRendererOneFolders,
} from "@palm/targets";
import { rootsOf } from "../scope/assets";
import { bridgeAt } from "../scope/bridges";
import type { DiskView } from "../scope/disk-view";
import { targetsOf } from "../scope/scope";
import { locationsFor, readersAmong, renderOptions, type Site } from "../scope/site";
import { type Claim, claimsOf, findFragment, hasCondition } from "../workspace/claims";
import { companionsOf } from "../workspace/companions";
import type { Workspace } from "../workspace/workspace";

/** One of an entry's hooks or servers as its config has it now. */
interface Configured {
  claim: Claim;
  value: Json;
  /** The harnesses that read its file. */
  readers: Target[];
}

/** What a hook's or server's entry runs, by its files and by the lock's `exec`. Comparing the two needs no source. */
export interface LockedPrograms {
  configured: (Configured & { programs: string[] })[];
  /** What `exec` renders to, once for each dialect that could be the one for targets without their own. */
  renders(options: Options, adapt?: (target: Target) => Target): { path: string; programs: string[] }[][];
}

export function lockedPrograms(workspace: Workspace, entry: LockEntry, kind: "hook" | "mcp"): LockedPrograms {
  const { scope, disk, site } = workspace;
  const { name, exec } = entry;
  const readersOf = readersAmong(locationsFor(scope, entry));
  const companionsAt = companionsOf(scope, entry);
  const configured = claimsOf(workspace, entry)
    .filter(
      ({ locked }) =>
        !isAsset(locked.path) && !bridgeAt(scope, locked.path) && companionsAt(locked).length === 0,
    )
    .flatMap((claim) => {
      const value = quietly(() => valueOnDisk(disk, claim));
      if (value === undefined) return [];
      const readers = readersOf(claim.locked.path);
      return [{ claim, value, readers, programs: programsIn(kind, value, claim.container, readers) }];
    });
  const invocations = unsealed(
    exec?.commands ?? [],
    configured.map(({ value, readers }) => (kind === "mcp" ? definitionOf(value, readers) : value)),
  );
  const programsOf = (output: Output): string[] => {
    const { path } = output;
    if (output.type === "fragment") return programsIn(kind, output.value, output.container, readersOf(path));
    return bridgeAt(scope, path)
      ? []
      : programsIn(kind, parseJson(output.bytes, path), undefined, readersOf(path));
  };
  const rendered: LockedPrograms["renders"] = (options, adapt) => {
    const adapted = adapt ? { ...site, adapters: site.adapters.map(adapt) } : site;
    const { files, data, plugin: root } = rootsOf(site, entry);
    const setting = { ...renderOptions(adapted, entry.targets, entry), ...options, files, data };
    return entitiesOf({ kind, name, root, withheld: entry.withheld }, invocations).map((entity) =>
      render(entity, setting).outputs.map((output) => ({
        path: output.path,
        programs: programsOf(output),
      })),
    );
  };
  return {
    configured,
    renders: (options, adapt) => {
      const isOldServer = kind === "mcp" && isFromRendererOne(entry) && !adapt;
      return [...rendered(options, adapt), ...(isOldServer ? rendered(options, withRendererOneFolders) : [])];
    },
  };
}

/**
 * Whether an entry that looks intact lacks an output, since the lock's line for it went too. The digest shows that
 * for any kind. A hook is also held against its `exec`, which no one can change without a new yes.
 */
export function isIncomplete(workspace: Workspace, entry: LockEntry, options: Options): boolean {
  const { disk } = workspace;
  if (!hasValidDigest(entry)) return true;
  if (entry.kind !== "hook" || !entry.exec || entry.enabled === false) return false;
  const claims = claimsOf(workspace, entry);
  if (!claims.every(hasCondition("intact", disk))) return false;
  const { configured, renders } = lockedPrograms(workspace, entry, entry.kind);
  const present = new Set([
    ...claims.map(({ real }) => real),
    ...configured.flatMap(({ claim, programs }) => programs.map((program) => `${claim.real} ${program}`)),
  ]);
  const isThere = ({ path, programs }: { path: string; programs: string[] }): boolean =>
    present.has(disk.real(path)) && programs.every((program) => present.has(`${disk.real(path)} ${program}`));
  const isWhole = (adapt?: (target: Target) => Target): boolean =>
    renders(options, adapt).some((outputs) => outputs.every(isThere));
  // An entry from before the lines for Windows gets them with its next update. One from renderer 1 gets them at once.
  return !isWhole() && (isFromRendererOne(entry) || !isWhole(withoutWindowsLines));
}

function valueOnDisk(disk: DiskView, claim: Claim): Json | undefined {
  const { real, locked } = claim;
  if (locked.type === "fragment") return findFragment(claim, disk)?.value;
  const bytes = readBytes(real);
  return bytes && parseJson(bytes, locked.path);
}

function parseJson(bytes: Uint8Array, file: string): Json {
  const value = parseDocument(decode(bytes), { format: "jsonc", file });
  return isObject(value) ? value : {};
}

/** Whether a source's or the registry's server is sent something in its config that `exec` does not cover. */
export function sendsMore({ kind, source, exec }: LockEntry, { value, readers }: Configured): boolean {
  const isStrangers = source !== INLINE_SOURCE || exec?.commands.some(({ type }) => type === REMOTE);
  const definition = kind === "mcp" && isStrangers && definitionOf(value, readers);
  const requests = isObject(definition) ? remoteInvocations(readServerFields(definition)) : [];
  return requests.some((request) => !exec?.commands.some((trusted) => isCoveredBy(trusted, request)));
}

/** What one of a skill's or agent's installed files runs beyond `exec`. */
export function unexplainedInText(
  site: Site,
  entry: LockEntry,
  { path, text, folder }: { path: string; text: string; folder?: string },
): Invocation[] {
  const { kind, exec, targets } = entry;
  if (isFolderKind(entry) && !isLoadedInSkill(path)) return [];
  return unexplainedIn(exec, {
    // The skill that stands in for a rule could run what any skill can.
    kind: baseOf(path) === "SKILL.md" ? "skill" : kind,
    path,
    text,
    roots: rootsOf(site, entry),
    folder,
    runsStrays: targetsOf(site, targets).some(({ skills }) => skills?.runsStrayShell),
  });
}

export function isTrusted({ exec, trust = [] }: LockEntry): boolean {
  return exec === undefined || (trust.includes(exec.hash) && hashOfExec(exec) === exec.hash);
}
