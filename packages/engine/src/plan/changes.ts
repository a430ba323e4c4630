import { encode, type Fragment, groupBy, sortBy, toPointer, unique } from "@palm/core/internal";
import type { Change, FileState } from "@palm/disk/internal";
import type { SharedRecord } from "@palm/lock";
import { type EditedFile, inOrder } from "@palm/merge";
import type { DiskView } from "../scope/disk-view";
import { slotOf } from "../workspace/claims";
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
  { shared: known, hidden = [] }: Pick<PlanOptions, "shared" | "hidden">,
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
    const put = outputsOf(group);
    // An edited hook has another identity, so writing palm's again also takes that one out.
    const take = group.flatMap(({ claim, last, verdict }) => {
      const found = last && disk.claims.get(last)?.found;
      const isReplaced = claim.locked.type === "fragment" && found?.id !== claim.locked.id;
      return found && claim.container && (verdict === "delete" || isReplaced)
        ? [{ container: claim.container, id: found.id }]
        : [];
    });
    const { memory, isHollow, ...edited } = shared.edit({ put: [...copies, ...put], take, memory: record });
    const text = sortedText(all, disk, { text: edited.text, memory });
    records.set(real, { created: record.created, ...memory });
    const isUnneeded =
      isHollow || (behind && !all.some(({ isWanted }) => isWanted) && holdsOnlyCopies(behind, text));
    const content = {
      bytes: encode(text),
      // Two names of one file, as instruction files often are, cannot each take their own edit.
      keepsLinks: all[0].claim.container?.holds !== "blocks",
      isPrivate: group.some(({ claim }) => claim.locked.path.startsWith("<") && claim.container?.isSensitive),
    };
    const isForced = group.some((step) => step.isForced);
    return changeAt(disk, real, isUnneeded && record.created ? undefined : content, isForced);
  });
  return { changes, records };
}

/** What the steps write into one shared file, in the order that `inOrder` keeps. */
function outputsOf(steps: readonly Step[]): Fragment[] {
  const orderOf = ({ claim: { container, owner } }: Step): string =>
    `${toPointer(container?.at ?? [])}\0${owner}`;
  return sortBy(steps, orderOf).flatMap(({ claim: { output }, verdict }) =>
    verdict === "write" && output?.type === "fragment" ? [output] : [],
  );
}

/** Where new entries join some of palm's, the file is as if all had come in one run. */
function sortedText(
  steps: readonly Step[],
  disk: OnDisk,
  { text, memory }: Omit<EditedFile, "isHollow">,
): string {
  const own = steps.filter(
    ({ isWanted, verdict }) => isWanted && (verdict === "write" || verdict === "none"),
  );
  const added = own.filter(({ claim }) => !disk.claims.get(claim)?.found);
  const { real = "", container } = own[0]?.claim ?? {};
  if (!container || added.length === 0 || added.length === own.length) return text;
  const { shown: file, shared } = disk.files.get(real) as Required<FileOnDisk>;
  const ranked = own.flatMap(({ claim }) =>
    [slotOf(claim)].flat().map((slot) => ({ ...slot, rank: claim.owner })),
  );
  const options = { format: container.format, file, own: ranked, added: outputsOf(added), memory };
  return inOrder({ before: shared.text, after: text }, options);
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
