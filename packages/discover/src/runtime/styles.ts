import {
  attempt,
  baseOf,
  joinPath,
  type Note,
  PalmError,
  portableName,
  readFiles,
  resolvePath,
  type SourceFiles,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import { inspectDocument } from "@palm/targets";
import type { Offer } from "../offer";

/** One of a plugin's output styles. */
export interface OutputStyle {
  /** Its file's name, after its plugin's, since the harness has one folder for all. */
  name: string;
  bytes: Uint8Array;
}

/** The output styles that a plugin's manifest names, or else those in their usual folder. */
export async function outputStylesOf(
  plugin: Offer,
  source: SourceFiles,
): Promise<{ styles: OutputStyle[]; notes: Note[] }> {
  const { name, root, manifests = [] } = plugin;
  const declared = manifests.map(({ data }) => data.outputStyles).find(Boolean) ?? "output-styles";
  const paths = [declared]
    .flat()
    .flatMap((written) => (typeof written === "string" && resolvePath(root, written)) || [])
    .flatMap((path) => [path, ...source.names(path).map((inside) => joinPath(path, inside))])
    .filter((path) => path.endsWith(".md") && source.find(path).type === "file");
  const read = [...(await readFiles(source, paths))].map(([path, bytes]) => ({
    style: { name: portableName(`${name}-${baseOf(path).slice(0, -".md".length)}`), bytes },
    scan: attempt(() => inspectDocument(path, bytes)),
  }));
  return {
    styles: uniqueBy(
      read.flatMap(({ style, scan }) => (scan instanceof PalmError ? [] : style)),
      (style) => style.name,
    ),
    notes: read.flatMap(({ scan }) =>
      scan instanceof PalmError ? warning("left-out", `Left out. ${scan.message}`) : scan,
    ),
  };
}
