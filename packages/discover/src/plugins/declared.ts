import {
  asList,
  baseOf,
  FileError,
  filled,
  foldersAbove,
  isObject,
  isWithin,
  type Json,
  parentOf,
  resolvePath,
  type SourceFiles,
} from "@palm/core/internal";
import { isConfig, kindOf, type Shape } from "@palm/targets";
import { canHold } from "../conventions";
import type { Candidate } from "../offer";
import type { Plugin, PluginManifest } from "./find";

/** The keys by which plugins' manifests declare each shape. */
const KEYS: Record<Shape, readonly string[]> = {
  skill: ["skills"],
  agent: ["agents"],
  command: ["commands"],
  instruction: ["rules", "instructions", "contextFileName"],
  hook: ["hooks"],
  mcp: ["mcpServers"],
};

const DECLARING = Object.entries(KEYS).flatMap(([shape, keys]) =>
  keys.map((key) => [key, shape as Shape] as const),
);

/** A plugin, with the files that each of its manifests declares. */
export interface Declared {
  plugin: Plugin;
  /** A shape that a manifest is silent on is absent. */
  byManifest: Map<Shape, Candidate[]>[];
  /** An error for each path that a manifest names and the source lacks. */
  lacks: FileError[];
}

export function declaredBy(plugin: Plugin, source: SourceFiles): Declared {
  const { root, hostedAt, manifests } = plugin;
  const lacks: FileError[] = [];
  const filesNamed = (
    { path }: PluginManifest,
    key: string,
    shape: Shape,
    value: Json,
    bases: string[],
  ): string[] => {
    // Hooks and servers can be written out in the manifest itself.
    if (isObject(value)) return filled(value) && isConfig({ kind: kindOf(shape) }) ? [path] : [];
    return (typeof value === "string" ? [value] : asList(value)).flatMap((word) => {
      const found = locate(word, bases, source);
      if (found !== undefined) return filesAt(found, shape, source);
      // Generated manifests name the usual folder, such as `./skills/`, whether or not the plugin has one.
      if (resolvePath("", word) !== key)
        lacks.push(
          new FileError("E_NOT_FOUND", `${path} names ${word}, which is not in the source.`, { path, word }),
        );
      return [];
    });
  };
  const byManifest = (hostedAt === undefined ? manifests : []).map((manifest) => {
    const { data, format: declaredFor } = manifest;
    const declared = new Map<Shape, Candidate[]>();
    for (const block of [
      data,
      ...Object.values(isObject(data.extensions) ? data.extensions : {}).filter(isObject),
    ]) {
      // An extension block lists members that may lie in the repository's shared folders.
      const bases = block === data ? [root] : [root, ""];
      for (const [key, shape] of DECLARING.filter(([name]) => block[name] !== undefined)) {
        const files = filesNamed(manifest, key, shape, block[key] as Json, bases);
        const candidates = files.map((file) => ({
          shape,
          file,
          home: root,
          isSecondary: false,
          declaredFor,
        }));
        declared.set(shape, [...(declared.get(shape) ?? []), ...candidates]);
      }
    }
    return declared;
  });
  return { plugin, byManifest, lacks };
}

/** A manifest may name `a.md` for the file `a.agent.md` or `a.prompt.md`. */
function locate(word: string, bases: readonly string[], source: SourceFiles): string | undefined {
  const spellings = [".md", ".agent.md", ".prompt.md"].map((ending) => word.replace(/\.md$/, ending));
  return bases
    .flatMap((base) => spellings.flatMap((spelling) => resolvePath(base, spelling) ?? []))
    .find((path) => source.find(path).type !== "missing");
}

function filesAt(path: string, shape: Shape, source: SourceFiles): string[] {
  const found = source.find(path);
  if (found.type !== "folder") return canHold(shape, path) ? [found.type === "file" ? found.real : path] : [];
  const inside = source
    .list(found.real, (inner) => /^(_|node_modules$|references$)/.test(baseOf(inner)))
    .files.map((file) => file.path);
  const files = inside.filter((file) => canHold(shape, file));
  if (shape !== "skill") return files.filter((file) => !inside.includes(`${parentOf(file)}/SKILL.md`));
  const folders = new Set(files.map(parentOf));
  return files.filter(
    (file) =>
      !foldersAbove(parentOf(file)).some((folder) => folders.has(folder) && isWithin(folder, found.real)),
  );
}
