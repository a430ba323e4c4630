import { OUTSIDE } from "@palm/consent";
import {
  baseOf,
  canonicalJson,
  decode,
  encode,
  groupBy,
  isBinary,
  type Json,
  joinPath,
  jsonText,
  label,
  mapOf,
  REDACTED,
  readFiles,
  toLf,
  unique,
} from "@palm/core/internal";
import { readBytes } from "@palm/disk/internal";
import { createRedactor, replaceTokens } from "@palm/guard/internal";
import type { LockEntry } from "@palm/lock";
import { isConfig } from "@palm/targets";
import type { ChangePlan } from "../plan/plan";
import { isActing, type Step } from "../plan/steps";
import type { Sources } from "../resolve/sources";
import type { DiskView } from "../scope/disk-view";
import { conditionOf, findFragment } from "../workspace/claims";
import type { Workspace } from "../workspace/workspace";
import { type Pending, predecessorOf } from "./programs";
import { redactFile, redactValues } from "./redact";

export interface Versions {
  path: string;
  before: Uint8Array | undefined;
  after: Uint8Array | undefined;
}

/** A unified diff. Files with the same change, as a skill's copies have, are shown once. */
export async function unifiedDiff(files: readonly Versions[]): Promise<string> {
  const { createPatch, OMIT_HEADERS } = await import("diff");
  const options = { context: 3, timeout: 5000, headerOptions: OMIT_HEADERS };
  const textOf = (bytes: Uint8Array | undefined): string => (bytes ? toLf(decode(bytes)) : "");
  const bodyOf = ({ before, after }: Versions): string => {
    if ([before, after].some((bytes) => bytes && isBinary(bytes))) return "Binary files differ";
    const patch = createPatch("", textOf(before), textOf(after), "", "", options);
    if (patch === undefined) return "Too different to compare";
    return patch.slice(0, -1) || "Only the mode or the line ends differ";
  };
  const patches = files.map((file) => ({ ...file, body: bodyOf(file) }));
  const alike = groupBy(patches, ({ path, body }) => `${baseOf(path)}\n${body}`);
  const sections = [...alike.values()].flatMap(([first, ...same]) => [
    ...same.map(({ path }) => `Also in ${path}:`),
    `--- ${first.before ? `a/${first.path}` : "/dev/null"}`,
    `+++ ${first.after ? `b/${first.path}` : "/dev/null"}`,
    first.body,
  ]);
  // A diff shows the user's own file, which may hold a token.
  return replaceTokens(sections.join("\n"), () => REDACTED);
}

/** What a plan changes. New files count in an update; in a first install they have nothing to differ from. */
export function diffOf({ steps }: ChangePlan, disk: DiskView, isUpdate: boolean): Promise<string> {
  return unifiedDiff(
    steps.filter((step) => isActing(step) && (step.last || isUpdate)).map((step) => versionsOf(step, disk)),
  );
}

/** What is on disk, and what a step would put there, without secrets. Of a shared file, only the entry is shown. */
export function versionsOf(
  { claim, last, isWanted }: Pick<Step, "claim" | "isWanted"> & Partial<Pick<Step, "last">>,
  disk: DiskView,
): Versions {
  const { real, locked, output } = claim;
  const path = disk.show(real);
  const isEdited = last === undefined || conditionOf(last, disk) !== "intact";
  const wanted = isWanted ? output : undefined;
  const versions = (before: Uint8Array | undefined, after: Uint8Array | undefined): Versions => ({
    path,
    before: before && isEdited ? redactFile(path, before, after) : before,
    after,
  });
  if (locked.type === "file")
    return versions(readBytes(real), wanted?.type === "file" ? wanted.bytes : undefined);

  const shown = (value: Json | undefined): Uint8Array | undefined =>
    value === undefined ? undefined : encode(typeof value === "string" ? `${value}\n` : jsonText(value));
  const found = findFragment(claim, disk)?.value;
  const rendered = wanted?.type === "fragment" ? wanted.value : undefined;
  if (typeof (found ?? rendered) === "string") return versions(shown(found), shown(rendered));
  const { before, after } = redactValues(found, rendered, isEdited);
  return { path, before: shown(before), after: shown(after) };
}

/** How changed programs differ from the versions that were trusted, which are read from their commits. */
export async function programChanges(
  workspace: Workspace,
  sources: Sources,
  pending: readonly Pending[],
): Promise<string> {
  const linesOf = (commands: readonly unknown[] = []): Uint8Array =>
    encode(commands.map((command) => `${canonicalJson(command)}\n`).join(""));
  const files: Versions[] = [];
  const listed = new Set<string>();
  for (const item of pending) {
    const before = predecessorOf(workspace, item);
    const old = new Map(before?.exec?.files.map((file) => [file.path, canonicalJson(file)]));
    const now = new Map(item.program.exec.files.map((file) => [file.path, canonicalJson(file)]));
    const changed = unique([...old.keys(), ...now.keys()]).filter((path) => old.get(path) !== now.get(path));
    // A file that the source always had may still be new to the program.
    const replaced = changed.filter((path) => old.has(path));
    const trusted =
      before && replaced.length > 0
        ? await trustedFiles(workspace, sources, item, before, replaced)
        : undefined;
    const [was, is] = [linesOf(before?.exec?.commands), linesOf(item.program.exec.commands)];
    // An earlier command may hold the very secret that this change takes out.
    const shown = before?.exec?.commands.map((command) => createRedactor().value({ ...command }, "likely"));
    if (decode(was) !== decode(is))
      files.push({ path: `${label(item.entry)} commands`, before: linesOf(shown), after: is });
    const contents = new Map(item.program.files.map(({ path, bytes }) => [path, bytes]));
    for (const path of changed) {
      // The members of a plugin share its files, and one change to them is shown once.
      const owner = isConfig(item.entry) || path.startsWith(OUTSIDE) ? item.entry.source : label(item.entry);
      const key = [owner, path, old.get(path), now.get(path)].join("\n").replaceAll(OUTSIDE, "");
      if (!listed.has(key)) files.push({ path, before: trusted?.get(path), after: contents.get(path) });
      listed.add(key);
    }
  }
  return unifiedDiff(files);
}

/** A folder keeps no old versions, so there every changed file shows in full. */
async function trustedFiles(
  { lock }: Workspace,
  sources: Sources,
  { wanted }: Pending,
  before: LockEntry,
  paths: readonly string[],
): Promise<Map<string, Uint8Array>> {
  const pin = lock.sources.get(before.source);
  if (!pin) return new Map();
  const { files } = await (await sources.open({ ...wanted.source, ref: pin.ref }, pin)).contents();
  const base = isConfig(before) ? "" : before.path;
  const inSource = (path: string): string => {
    if (path.startsWith(OUTSIDE)) return path.slice(OUTSIDE.length);
    return files.find(base).type === "file" ? base : joinPath(base, path);
  };
  const contents = await readFiles(files, paths.map(inSource));
  return mapOf(paths, (path) => contents.get(inSource(path)));
}
