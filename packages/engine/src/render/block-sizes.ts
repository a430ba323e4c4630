import {
  baseOf,
  foldersAbove,
  formatBytes,
  groupBy,
  joinPath,
  type Note,
  PalmError,
  parentOf,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import { openShared } from "@palm/merge";
import { BLOCKS, type Target } from "@palm/targets";
import { show } from "../scope/scope";
import { locationsFor, readersAmong } from "../scope/site";
import { type Claim, claimsOf, keyOf, slotOf } from "../workspace/claims";
import type { Workspace } from "../workspace/workspace";
import { hiddenFileNotes } from "./hidden-files";
import { type Refusal, refusal } from "./job";
import type { Built } from "./render-entry";

const WARN_BYTES = 24 * 1024;
const size = Buffer.byteLength;

export interface Weighed {
  refusals: Refusal[];
  notes: Note[];
  /** The text that each file will have, by real path. */
  texts: Map<string, string>;
}

interface Block extends Claim {
  built: Pick<Built, "entry"> & Partial<Built>;
}

/** Weighs the files that hold managed blocks as they will be, and refuses blocks that a harness would cut off. */
export function weighBlocks(workspace: Workspace, built: readonly Block["built"][], force: boolean): Weighed {
  const blocksOf = (item: Block["built"]): Block[] => {
    if (!item.entry.outputs.some(({ type }) => type === "fragment")) return [];
    const claims = claimsOf(workspace, item.entry, item);
    return claims.flatMap((claim) => (claim.container?.holds === "blocks" ? { ...claim, built: item } : []));
  };
  const last = workspace.last.lock.entries.flatMap((entry) => blocksOf({ entry }));
  const files = [...groupBy(built.flatMap(blocksOf), ({ real }) => real).values()];
  const weighed: Weighed = { refusals: [], notes: [], texts: new Map() };
  for (const blocks of files) weighFile(workspace, blocks, { last, force }, weighed);
  return weighed;
}

function weighFile(
  workspace: Workspace,
  blocks: readonly [Block, ...Block[]],
  { last, force }: { last: readonly Block[]; force: boolean },
  { refusals, notes, texts }: Weighed,
): void {
  const { scope, disk } = workspace;
  const [{ real, locked }] = blocks;
  const file = show(scope, locked.path);
  const readers = uniqueBy(
    blocks.flatMap(({ built: { entry }, locked: { path } }) =>
      readersAmong(locationsFor(scope, entry, entry.targets))(path),
    ),
    ({ id }) => id,
  );
  const capOf = ({ instructions }: Target): number =>
    instructions?.capBytes?.[scope.name] ?? Number.POSITIVE_INFINITY;
  const cap = Math.min(...readers.map(capOf));
  const capped = Number.isFinite(cap) ? readers.find((reader) => capOf(reader) === cap) : undefined;
  const room = cap - (capped && scope.name === "project" ? bytesAbove(workspace, locked.path) : 0);

  const wantedKeys = new Set(blocks.map(keyOf));
  const slots = last.filter((old) => old.real === real && !wantedKeys.has(keyOf(old))).flatMap(slotOf);
  let text = disk.shared(real, "markdown").edit({ put: [], take: slots }).text;

  const distinct = uniqueBy(blocks, keyOf);
  const put = distinct.flatMap(({ output }) => (output?.type === "fragment" ? [output] : []));
  const whole = openShared(text, "markdown", file).edit({ put, take: [] }).text;
  const fits = force || size(whole) <= room;
  if (fits) text = whole;
  const accepted = new Set(last.map((old) => `${keyOf(old)} ${old.locked.hash}`));
  // When the blocks do not all fit, each is added by itself, so that those which do are kept.
  for (const block of fits ? [] : distinct) {
    const { output, built } = block;
    if (output?.type !== "fragment") continue;
    const next = openShared(text, "markdown", file).edit({ put: [output], take: [] }).text;
    const wasAccepted = accepted.has(`${keyOf(block)} ${block.locked.hash}`);
    const overflows = size(next) > room && size(next) > size(text) && !wasAccepted;
    if (overflows && capped && built.wanted) {
      const others = built.wanted.targets.filter((id) => !readers.some((reader) => reader.id === id));
      const message = `It would take ${file} to ${formatBytes(size(next) + cap - room)}, and ${capped.name} reads only the first ${formatBytes(cap)}. Keep it out of that file with targets: on the entry, or go ahead with --force.`;
      const remedy = others.length > 0 ? { targets: others } : { force: true };
      refusals.push(refusal(built.wanted, new PalmError("E_LIMIT", message), { remedy }));
    } else text = next;
  }

  const managed = openShared(text, "markdown", file).entries(BLOCKS);
  const managedBytes = managed.reduce((sum, { value }) => sum + size(String(value)), 0);
  notes.push(...hiddenFileNotes(workspace, locked.path, readers));
  if (managedBytes > WARN_BYTES || size(text) > room) {
    const cut = size(text) > room ? ` ${capped?.name} cuts the file off at ${formatBytes(cap)}.` : "";
    const message = `${file} holds ${formatBytes(managedBytes)} of managed blocks, which every prompt carries.${cut} Narrow entries with targets: to keep it under 24 KB.`;
    notes.push(warning("block-size", message, { path: file }));
  }
  texts.set(real, text);
}

/** A cap counts the files of the same name in the folders above as well. */
function bytesAbove({ disk }: Workspace, path: string): number {
  const files = foldersAbove(parentOf(path)).map((folder) =>
    disk.text(disk.real(joinPath(folder, baseOf(path)))),
  );
  return files.reduce((sum, file) => sum + size(file?.text ?? ""), 0);
}
