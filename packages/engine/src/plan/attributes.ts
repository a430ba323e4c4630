import { join } from "node:path";
import { groupBy, isAsset, lineEndOf, quietly, unique } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import type { Lock, LockEntry } from "@palm/lock";
import { isConfig } from "@palm/targets";
import { folderOf } from "../scope/outputs";
import { pathInside } from "../scope/paths";
import type { Workspace } from "../workspace/workspace";
import { textChange } from "./changes";

const FILE = ".gitattributes";
const BEGIN = "# palm:begin Generated files, which a pull request folds. Lines below this block override it.";
const END = "# palm:end";
/** Ends the block in a file that was there and empty, and so must outlive the block. */
const END_IN_EMPTY_FILE = `${END} (the file was empty)`;
/** With it, git keeps both sides' lines where two branches add some at one place. */
const UNION = `/${FILE} merge=union`;

/** A merge can leave several blocks, or two ends to one. */
const BLOCK = /^# palm:begin .*\r?\n(?:.*\r?\n)*?(?:# palm:end.*(?:\r?\n|$))+/gm;
const OWN_LINE =
  /^(# palm:(begin|end)\b|\/\.gitattributes merge=union$|\/\S+ linguist-generated$|([<=>|])\3{6}( |$)|$)/;

/** Brings palm's block in the project's `.gitattributes` into line with the lock. A run that writes nothing else starts none. */
export function attributesChange(
  workspace: Workspace,
  lock: Lock,
  { isIdle }: { isIdle: boolean },
): Change[] {
  const { scope, disk } = workspace;
  const path = join(scope.root, FILE);
  // Git reads no attributes through a link, and the marks are not worth failing a run for.
  if (scope.name !== "project" || disk.realAnywhere(path) !== path) return [];
  const { old, isReadable } = quietly(() => ({ old: disk.text(path), isReadable: true })) ?? {};
  if (!isReadable || (isIdle && !old?.text.includes(END))) return [];
  const patterns = unique(lock.entries.flatMap((entry) => patternsOf(workspace, entry))).sort();
  return textChange(disk, path, withGeneratedBlock(old?.text, patterns));
}

/** A reviewer must see all that runs, all that a person wrote, and each file that others write to as well. */
function patternsOf({ scope, disk }: Workspace, entry: LockEntry): string[] {
  if (entry.exec || isConfig(entry)) return [];
  const files = entry.outputs.filter(({ type, path }) => type === "file" && !isAsset(path));
  const patternFor = (path: string): string => `/${escaped(pathInside(scope.root, disk.real(path)) ?? path)}`;
  return [...groupBy(files, folderOf)].flatMap(([folder, own]) => {
    const written = own.filter(({ adopted }) => !adopted);
    const isWhole = folder !== undefined && written.length === own.length;
    return isWhole ? `${patternFor(folder)}/**` : written.map(({ path }) => patternFor(path));
  });
}

/** A space would end the pattern. */
function escaped(path: string): string {
  return path.replace(/[\\*?[]/g, "\\$&").replace(/[ \t\r\n]/g, "[[:space:]]");
}

/** The file's text with a block for these patterns, and for none without one. Undefined stands for no file. */
export function withGeneratedBlock(
  text: string | undefined,
  patterns: readonly string[],
): string | undefined {
  const mark = text?.startsWith("\uFEFF") ? "\uFEFF" : "";
  const body = text?.slice(mark.length) ?? "";
  const lineEnd = lineEndOf(body);
  const asText = (lines: readonly string[]): string => lines.map((line) => line + lineEnd).join("");
  // A line that the user put inside a block stays.
  const strip = (block: string): string =>
    asText(block.split(/\r?\n/).filter((line) => !OWN_LINE.test(line)));
  const rest = body.replace(BLOCK, strip);
  const wasEmpty = text === "" || body.includes(END_IN_EMPTY_FILE);
  if (patterns.length === 0) return mark + rest || (wasEmpty ? "" : undefined);
  const lines = patterns.map((pattern) => `${pattern} linguist-generated`);
  // A new block goes first, since a later line wins.
  const at = Math.max(body.search(BLOCK), 0);
  const block = asText([BEGIN, UNION, ...lines, wasEmpty ? END_IN_EMPTY_FILE : END]);
  return mark + rest.slice(0, at) + block + rest.slice(at);
}
