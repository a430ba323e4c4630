import {
  attempt,
  baseOf,
  decode,
  encode,
  type Note,
  PalmError,
  portableName,
  readFiles,
  resolvePath,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import { inspectDocument } from "@palm/targets";
import type { Offer } from "../offer";
import { defaultName, withInstalledNames } from "./names";
import type { Offering } from "./plugin";
import type { Choices } from "./supply";

/** One of a plugin's output styles. */
export interface OutputStyle {
  /** Its file's name, after its plugin's, since the harness has one folder for all. */
  name: string;
  bytes: Uint8Array;
}

/** The output styles that a plugin's manifest names, or else those in their usual folder. */
export async function outputStylesOf(
  plugin: Offer,
  { files: source, catalog }: Offering,
  choices: Choices,
): Promise<{ styles: OutputStyle[]; notes: Note[] }> {
  const { name, root, manifests = [] } = plugin;
  const declared = manifests.map(({ data }) => data.outputStyles).find(Boolean) ?? "output-styles";
  const paths = [declared]
    .flat()
    .flatMap((written) => (typeof written === "string" && resolvePath(root, written)) || [])
    .flatMap((path) => [...source.list(path, () => false).files.map((file) => file.path)])
    .filter((path) => path.endsWith(".md") && source.find(path).type === "file");
  const nameOf = (member: Offer): string => choices.renameOf(member) ?? defaultName(member, catalog);
  const named = (bytes: Uint8Array): Uint8Array => {
    const [text, renamed] = [decode(bytes), withInstalledNames(decode(bytes), { catalog, plugin, nameOf })];
    return renamed === text ? bytes : encode(renamed);
  };
  const read = [...(await readFiles(source, paths))].map(([path, bytes]) => ({
    style: { name: portableName(`${name}-${baseOf(path).slice(0, -".md".length)}`), bytes: named(bytes) },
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
