import { AssertionError } from "node:assert";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { decode, type InlineFile, isBinary, label, memoryTree, PalmError, spaced } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { type Previewed, type PreviewFinding, type PreviewTreeOptions, previewTree } from "@palm/engine";
import { folderTree } from "@palm/sources";
import { withoutSourceComment } from "@palm/targets";

/** How a plugin converts. It is plain data, the same on every machine. */
export interface Conversion {
  /** The ids of the harnesses that it was converted for. */
  targets: string[];
  /** Each entity, with what each target makes of it. */
  items: Previewed[];
  /** What is lost, rejected or unresolved, each with its file, line and fix. */
  findings: PreviewFinding[];
  /** By target and then by path, each file's text. A binary file is given by its size and hash. */
  files: Record<string, Record<string, string>>;
}

/** Converts a plugin as `palm preview` does. It takes a folder's absolute path or URL, or a map of paths to contents. */
export async function convertPlugin(
  plugin: string | URL | Readonly<Record<string, InlineFile>>,
  options: PreviewTreeOptions = {},
): Promise<Conversion> {
  const isFolder = typeof plugin === "string" || plugin instanceof URL;
  const folder =
    plugin instanceof URL && plugin.protocol === "file:" ? fileURLToPath(plugin) : String(plugin);
  const tree = isFolder ? folderTree(folder) : memoryTree(plugin);
  const { targets, items, findings, files } = await previewTree(tree, {
    name: isFolder ? basename(folder) : "plugin",
    ...options,
  });
  const all = files();
  const textOf = (bytes: Uint8Array): string =>
    isBinary(bytes) ? `(${bytes.length} bytes, ${sha256(bytes)})` : decode(bytes);
  const filesFor = (id: string): Record<string, string> =>
    Object.fromEntries(
      all.filter(({ target }) => target === id).map(({ path, bytes }) => [path, textOf(bytes)]),
    );
  return { targets, items, findings, files: Object.fromEntries(targets.map((id) => [id, filesFor(id)])) };
}

/** A conversion as one text that reads well in a diff, for a snapshot. It leaves out the comment that names a rule's source, which changes with the plugin's folder. */
export function snapshotOf({ items, findings, files }: Conversion): string {
  const outcomes = items.map((item) => {
    const byTarget = Object.entries(item.targets).map((pair) => pair.join(" "));
    return `${label(item)}: ${byTarget.join(", ")}`;
  });
  const texts = Object.entries(files).flatMap(([target, own]) =>
    Object.entries(own).map(
      ([path, text]) => `=== ${target} ${path}\n${withoutSourceComment(text).replace(/\n$/, "")}`,
    ),
  );
  return `${[outcomes.join("\n"), ...findings.map(describe), ...texts].join("\n\n")}\n`;
}

/** Fails if any of these targets loses, skips or rejects something, or if a script cannot be resolved. A cosmetic loss passes. All targets unless given. */
export function assertNothingLost(
  conversion: Conversion,
  targets: readonly string[] = conversion.targets,
): void {
  const unknown = targets.find((id) => !conversion.targets.includes(id));
  if (unknown !== undefined) throw new PalmError("E_USAGE", `The plugin was not converted for "${unknown}".`);
  const relevant = conversion.findings
    .filter(({ level }) => level !== "info")
    .filter((finding) => finding.targets.length === 0 || finding.targets.some((id) => targets.includes(id)))
    .map((finding) => ({ ...finding, targets: finding.targets.filter((id) => targets.includes(id)) }));
  if (relevant.length > 0)
    throw new AssertionError({
      message: ["The plugin does not convert whole.", ...relevant.map(describe)].join("\n\n"),
    });
}

function describe({ path, line, entity, targets, message, fix }: PreviewFinding): string {
  return `${spaced(`${path}:${line}`, entity, targets)}\n  ${message}\n  fix: ${fix}`;
}
