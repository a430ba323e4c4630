import { encode, groupBy, unique } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import type { SharedRecord } from "@palm/lock";
import type { DiskView } from "../scope/disk-view";
import { findFragment } from "../workspace/claims";
import { isActing, type Step } from "./steps";

/** A name for a file's backup that shows where it came from. */
export function backupName(disk: DiskView, real: string): string {
  return disk
    .show(real)
    .replace(/^~/, "home")
    .replace(/^[A-Za-z]:|^\//, "");
}

export function hashAt(disk: DiskView, real: string): string | undefined {
  const state = disk.state(real);
  return state.type === "file" ? state.hash : undefined;
}

export function fileChanges(steps: readonly Step[], disk: DiskView): Change[] {
  return steps
    .filter((step) => step.claim.locked.type === "file" && isActing(step))
    .map(({ claim: { real, output }, verdict, isForced }) => ({
      path: real,
      expect: hashAt(disk, real),
      content:
        verdict === "write" && output?.type === "file"
          ? { bytes: output.bytes, executable: output.executable }
          : undefined,
      backupAs: isForced ? backupName(disk, real) : undefined,
    }));
}

/** One change per shared file, and what to remember about each, by real path. */
export function sharedChanges(
  steps: readonly Step[],
  {
    disk,
    shared: known,
    isPrivate,
  }: { disk: DiskView; shared: ReadonlyMap<string, SharedRecord>; isPrivate: boolean },
): { changes: Change[]; records: Map<string, SharedRecord> } {
  const records = new Map(known);
  const acting = steps.filter((step) => step.claim.container && isActing(step));
  const changes = [...groupBy(acting, ({ claim }) => claim.real)].map(([real, group]): Change => {
    const before = disk.text(real);
    const record = before ? (known.get(real) ?? {}) : { created: true };
    const put = group.flatMap(({ claim: { output }, verdict }) =>
      verdict === "write" && output?.type === "fragment" ? [output] : [],
    );
    // An edited hook has another identity, so writing palm's again also takes that one out.
    const take = group.flatMap(({ claim, last, verdict }) => {
      const found = last && findFragment(last, disk);
      const isReplaced = claim.locked.type === "fragment" && found?.id !== claim.locked.id;
      return found && claim.container && (verdict === "delete" || isReplaced)
        ? [{ container: claim.container, id: found.id }]
        : [];
    });
    const format = group[0].claim.container?.format ?? "json";
    const { text, memory, isHollow } = disk.shared(real, format).edit({ put, take, memory: record });
    records.set(real, { created: record.created, ...memory });
    return {
      path: real,
      expect: before?.hash,
      content:
        isHollow && record.created
          ? undefined
          : {
              bytes: encode(text),
              isPrivate: isPrivate && group.some(({ claim }) => claim.container?.isSensitive),
            },
      backupAs: group.some(({ isForced }) => isForced) ? backupName(disk, real) : undefined,
    };
  });
  return { changes, records };
}

/** The files that stand where a write needs a folder, or inside a folder that stands where it needs a file. */
export function obstaclesTo(changes: readonly Change[], disk: DiskView): string[] {
  return unique(
    changes.flatMap(({ path, content }) => {
      const state = content && disk.state(path);
      return state?.type === "blocked" ? state.by : [];
    }),
  );
}
