import { join, sep } from "node:path";
import {
  attempt,
  type Container,
  cached,
  fromPointer,
  isAsset,
  isSafePath,
  type Json,
  joinPath,
  label,
  type Output,
  PalmError,
  PLUGIN_ROOT,
  parentOf,
  printable,
  resolvePath,
  toPointer,
  unique,
} from "@palm/core/internal";
import type { FileState } from "@palm/disk/internal";
import { type Lock, type LockEntry, type LockedFile, type LockedOutput, NewerLock } from "@palm/lock";
import type { SharedEntry } from "@palm/merge";
import type { Location } from "@palm/targets";
import { isExact, isOwnAsset, scriptsOf } from "../scope/assets";
import type { DiskView } from "../scope/disk-view";
import { textAt } from "../scope/disk-view";
import { folderOf } from "../scope/outputs";
import { splitToken } from "../scope/paths";
import { containerIn, type Homes, locate, type Scope, show } from "../scope/scope";
import { allLocationsFor } from "../scope/site";

/** One output of one entry, at the place on disk where it really is. */
export interface Claim {
  /** Its entry, as `kind:name`. */
  owner: string;
  isPersonal?: boolean;
  /** Whether its entry runs code. */
  isProgram: boolean;
  real: string;
  /** Where it would be if there were no link below its scope's root, or with `-g` below its home. */
  direct: string;
  locked: LockedOutput;
  /** Whether the run leaves this output alone, whatever its condition. */
  isHeld?: boolean;
  /** Whether the entry is the user's, and is claimed only because it names a script that goes. */
  isUsers?: boolean;
  /** For a fragment. */
  container?: Container;
  /** Its content, when the entry was rendered in this run. */
  output?: Output;
  /** Its entry's categories and agents, whose folders stay when they are emptied. */
  subfolders: readonly string[];
  /** For a locked hook: where its scripts are, and the ids of all its handlers. */
  hookScripts?: { paths: readonly string[]; ids: ReadonlySet<string> };
}

/** As much of a workspace as claims need. */
export type ScopeOnDisk = { scope: Scope; disk: DiskView };

/** How an output on disk compares with what palm wrote. */
export type Condition = "intact" | "missing" | "changed";

/** `outputs` are the contents of `entry.outputs`. `homes` are those that it was written under, if not today's. */
export function claimsOf(
  { scope, disk }: ScopeOnDisk,
  entry: LockEntry,
  from: { outputs?: readonly Output[]; homes?: Homes } = {},
): Claim[] {
  const locations = entry.outputs.some(({ type }) => type === "fragment")
    ? allLocationsFor(scope, entry)
    : [];
  const hasScripts =
    entry.kind === "hook" && entry.scripts !== undefined && isAsset(entry.scripts) && !from.outputs;
  const ids = new Set(entry.outputs.flatMap((locked) => (locked.type === "fragment" ? locked.id : [])));
  const hookScripts = hasScripts ? { paths: scriptPaths(entry), ids } : undefined;
  const subfolders = Object.values(entry.subfolders ?? {});
  const owner = label(entry);
  return entry.outputs.map((locked, index) => {
    const location =
      locked.type === "fragment" ? locations.find((candidate) => fits(candidate, entry, locked)) : undefined;
    const isShared = location?.type === "fragment" && locked.type === "fragment";
    const container = isShared
      ? containerIn(scope, { ...location.container, at: fromPointer(locked.at) })
      : undefined;
    const output = from.outputs?.[index];
    return {
      owner,
      isPersonal: scope.isPersonal,
      isProgram: entry.exec !== undefined,
      real: disk.real(from.homes ? locate(scope, locked.path, from.homes) : locked.path),
      direct: directPath(scope, disk, locked.path, from.homes),
      locked,
      container,
      output:
        output?.type === "fragment" ? { ...output, container: containerIn(scope, output.container) } : output,
      subfolders,
      hookScripts,
    };
  });
}

/** A hook's asset folder. Where a plugin's other hooks share that, the paths in it that its own commands name. */
function scriptPaths({ scripts = "", plugin, exec }: LockEntry): string[] {
  if (!plugin || !exec) return [scripts];
  const tails = exec.commands.flatMap(({ command = "" }) => command.split(PLUGIN_ROOT).slice(1));
  return unique(
    tails.map(
      (tail) =>
        resolvePath(joinPath(scripts, exec.root), `.${/^"?(\/[\w@%+./-]*)?/.exec(tail)?.[1] ?? ""}`) ??
        scripts,
    ),
  );
}

export function directPath(scope: Scope, disk: DiskView, path: string, homes?: Homes): string {
  const [token, rest] = splitToken(path);
  // A locked path is already plain, and there are thousands.
  if (token === undefined) return `${scope.root}/${path}`.replaceAll("/", sep);
  return join(disk.realAnywhere(locate(scope, `<${token}>`, homes)), rest);
}

/** The `direct` path of the skill's or program's folder that a file is in, or else of the file. */
export function rootOf({ direct, locked }: Claim): string {
  const folder = folderOf(locked);
  return folder ? direct.slice(0, folder.length - locked.path.length) : direct;
}

/** Claims with one key are one thing on disk. */
export function keyOf({ real, locked }: Claim): string {
  return locked.type === "file" ? real : `${real}\n${locked.at}\n${locked.id}`;
}

export function isSameOutput({ locked: a }: Claim, { locked: b }: Claim): boolean {
  return a.hash === b.hash && (a.type === "file" && a.executable) === (b.type === "file" && b.executable);
}

export function conditionOf(claim: Claim, disk: DiskView): Condition {
  const { real, locked } = claim;
  if (locked.type === "file") {
    const state = disk.state(real);
    if (state.type !== "file") return "missing";
    return isAsLocked(state, locked, disk) ? "intact" : "changed";
  }
  const found = findFragment(claim, disk);
  if (!found) return "missing";
  return found.hash === locked.hash ? "intact" : "changed";
}

/**
 * A claim's entry in its shared file. A hook's command is its identity, so one whose command was edited is
 * known by still naming its own scripts. Taken for missing, it would be added again, or left without them.
 */
export function findFragment(
  { real, locked, container, hookScripts }: Claim,
  disk: DiskView,
): SharedEntry | undefined {
  if (!container || locked.type !== "fragment") return undefined;
  const file = disk.shared(real, container.format);
  const isEditedHandler = ({ id, value }: SharedEntry): boolean =>
    container.holds !== "keys" &&
    hookScripts !== undefined &&
    !hookScripts.ids.has(id) &&
    hookScripts.paths.some((path) => namesPath(value, path));
  return (
    file.find({ container, id: locked.id }) ?? (hookScripts && file.entries(container).find(isEditedHandler))
  );
}

/** Whether a config entry names a path of the scope, or something below it. */
export function namesPath(value: Json, path: string): boolean {
  const [, ...after] = JSON.stringify(value).split(splitToken(path)[1]);
  return after.some((rest) => !/^[\w.+-]/.test(rest));
}

function isAsLocked(
  state: Extract<FileState, { type: "file" }>,
  locked: LockedFile,
  disk: DiskView,
): boolean {
  const isCrlfCheckout = (): boolean => {
    const skillFile = disk.state(disk.real(`${locked.folder}/SKILL.md`));
    return skillFile.type === "file" && skillFile.hash !== skillFile.textHash;
  };
  const isByBytes =
    state.hash === locked.hash || state.hash === state.textHash || isExact(locked, isCrlfCheckout);
  const hash = isByBytes ? state.hash : state.textHash;
  return hash === locked.hash && (state.executable ?? locked.executable) === locked.executable;
}

/** A lock can come from anyone, so it may only name places where an adapter would put that very entry. */
export function assertLockFits(scope: Scope, lock: Lock): void {
  const seen = new Map<string, LockEntry>();
  for (const entry of lock.entries) {
    const file = show(scope, scope.lockPath);
    if (cached(seen, label(entry), () => entry) !== entry) {
      throw new PalmError("E_PARSE", `${file} lists ${label(entry)} twice.`);
    }
    const outside = (outputs: readonly LockedOutput[], targets?: readonly string[]): LockedOutput[] => {
      const locations = outputs.length > 0 ? allLocationsFor(scope, entry, targets) : [];
      return outputs.filter((locked) => !locations.some((location) => fits(location, entry, locked)));
    };
    const placed = entry.outputs.filter((locked) => !isOwnAsset(scope, entry, locked));
    // The entry's own targets are tried first, since they nearly always account for every output.
    const [stray] = outside(outside(placed, entry.targets));
    const escaping = scriptsOf(entry)
      .map(({ inScope }) => inScope)
      .find((path) => !isSafePath(path) || (path.startsWith("<") && !isAsset(path)));
    const unknown = entry.targets.find((id) => !scope.adapters.some((target) => target.id === id));
    if (stray && unknown) throw new NewerLock(file, `the target "${printable(unknown)}"`);
    if (stray || escaping) {
      const message = `${file} names ${stray?.path ?? escaping} for ${label(entry)}, where palm never writes it.`;
      throw new PalmError("E_UNSAFE", message);
    }
  }
}

function fits(location: Location, entry: LockEntry, locked: LockedOutput): boolean {
  if (locked.type === "file") {
    if (location.type === "folder") return locked.folder === location.path && isSafePath(locked.path);
    return location.type === "file" && location.path === locked.path;
  }
  if (location.type !== "fragment" || location.path !== locked.path) return false;
  const { at, holds, nameAt } = location.container;
  const { isOwnKey } = location.companion ?? {};
  if (isOwnKey) return toPointer(at) === locked.at && isOwnKey(locked.id, entry.name);
  // A hook's container lies one key further down, under its event.
  const pointer = entry.kind === "hook" && holds !== "keys" ? parentOf(locked.at) : locked.at;
  const name =
    holds === "blocks"
      ? label(entry)
      : holds === "keys" || nameAt
        ? (location.standIn ?? entry.name)
        : locked.id;
  return toPointer(at) === pointer && locked.id === name;
}

/** What a claim's file or block says now. */
export function textOnDisk(claim: Claim, disk: DiskView): string {
  return claim.container ? String(findFragment(claim, disk)?.value ?? "") : textAt(claim.real);
}

/** `conditionOf`, for where a shared file that cannot be parsed has its finding elsewhere. */
export function hasCondition(condition: Condition, disk: DiskView): (claim: Claim) => boolean {
  return (claim) => attempt(() => conditionOf(claim, disk)) === condition;
}

/** A fragment's place in its shared file. A whole file has none. */
export function slotOf({
  real,
  container,
  locked,
}: Claim): { real: string; container: Container; id: string } | [] {
  return container && locked.type === "fragment" ? { real, container, id: locked.id } : [];
}
