import { encode, groupBy, unique } from "@palm/core/internal";
import type { Change, FileState } from "@palm/disk/internal";
import type { SharedRecord } from "@palm/lock";
import type { DiskView } from "../scope/disk-view";
import { copiesFor, holdsOnlyCopies } from "./copied-servers";
import type { FileOnDisk, OnDisk } from "./observe";
import type { PlanOptions } from "./plan";
import { isActing, type Step } from "./steps";

/** A name for a file's backup that shows where it came from. */
export function backupName(shown: string): string {
  return shown.replace(/^~/, "home").replace(/^[A-Za-z]:|^\//, "");
}

export function hashIn(state: FileState): string | undefined {
  return state.type === "file" ? state.hash : undefined;
}

/** The change that replaces a file as it was seen. Without content, it deletes the file. */
export function changeAt(
  disk: OnDisk,
  path: string,
  content: Change["content"],
  isBackedUp: boolean,
): Change {
  const { state, shown } = disk.files.get(path) as FileOnDisk;
  return { path, expect: hashIn(state), content, backupAs: isBackedUp ? backupName(shown) : undefined };
}

export function fileChanges(steps: readonly Step[], disk: OnDisk): Change[] {
  return steps
    .filter((step) => step.claim.locked.type === "file" && isActing(step))
    .map(({ claim: { real, output }, verdict, isForced }) => {
      const content =
        verdict === "write" && output?.type === "file"
          ? { bytes: output.bytes, executable: output.executable }
          : undefined;
      return changeAt(disk, real, content, isForced);
    });
}

/** One change per shared file, and what to remember about each, by real path. */
export function sharedChanges(
  steps: readonly Step[],
  disk: OnDisk,
  { shared: known, isPrivate, hidden = [] }: Pick<PlanOptions, "shared" | "isPrivate" | "hidden">,
): { changes: Change[]; records: Map<string, SharedRecord> } {
  const records = new Map(known);
  const onFragments = steps.filter(({ claim }) => claim.container);
  const changes = [...groupBy(onFragments, ({ claim }) => claim.real)].flatMap(([real, all]): Change | [] => {
    const { state, shared } = disk.files.get(real) as Required<FileOnDisk>;
    const record = state.type === "file" ? (known.get(real) ?? {}) : { created: true };
    const behind = record.created ? hidden.find((file) => file.real === real) : undefined;
    const copies = behind ? copiesFor(behind, shared, all) : [];
    const group = all.filter(isActing);
    if (group.length + copies.length === 0) return [];
    const put = group.flatMap(({ claim: { output }, verdict }) =>
      verdict === "write" && output?.type === "fragment" ? [output] : [],
    );
    // An edited hook has another identity, so writing palm's again also takes that one out.
    const take = group.flatMap(({ claim, last, verdict }) => {
      const found = last && disk.claims.get(last)?.found;
      const isReplaced = claim.locked.type === "fragment" && found?.id !== claim.locked.id;
      return found && claim.container && (verdict === "delete" || isReplaced)
        ? [{ container: claim.container, id: found.id }]
        : [];
    });
    const { text, memory, isHollow } = shared.edit({ put: [...copies, ...put], take, memory: record });
    records.set(real, { created: record.created, ...memory });
    const isUnneeded =
      isHollow || (behind && !all.some(({ isWanted }) => isWanted) && holdsOnlyCopies(behind, text));
    const content = {
      bytes: encode(text),
      isPrivate: isPrivate && group.some(({ claim }) => claim.container?.isSensitive),
    };
    const isForced = group.some((step) => step.isForced);
    return changeAt(disk, real, isUnneeded && record.created ? undefined : content, isForced);
  });
  return { changes, records };
}

/** The files that stand where a write needs a folder, or inside a folder that stands where it needs a file. */
export function obstaclesTo(changes: readonly Change[], disk: OnDisk): string[] {
  const states = changes.map(({ path, content }) => content && disk.files.get(path)?.state);
  return unique(states.flatMap((state) => (state?.type === "blocked" ? state.by : [])));
}

/** The change that gives a file this text, if it has another. Undefined stands for no file. */
export function textChange(disk: DiskView, path: string, text: string | undefined): Change[] {
  const old = disk.text(path);
  const content = text === undefined ? undefined : { bytes: encode(text) };
  return text === old?.text ? [] : [{ path, expect: old?.hash, content }];
}
