import type { JsonObject } from "@palm/core/internal";
import {
  asList,
  asObject,
  baseOf,
  cached,
  FileError,
  filled,
  firstExisting,
  foldersAbove,
  isObject,
  isWithin,
  parentOf,
  resolvePath,
  type SourceFiles,
} from "@palm/core/internal";
import { isConfig, kindOf, type Shape } from "@palm/targets";
import { canHold } from "../conventions";
import type { Candidate } from "../offer";
import type { Plugin } from "./find";

/** The keys by which plugins' manifests declare each shape. */
const KEYS: Record<Shape, readonly string[]> = {
  skill: ["skills"],
  agent: ["agents"],
  command: ["commands"],
  instruction: ["rules", "instructions", "contextFileName"],
  hook: ["hooks"],
  mcp: ["mcpServers"],
};

export const MEMBER_KEYS = Object.values(KEYS).flat();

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
  const byManifest = (hostedAt === undefined ? manifests : []).map(({ path, data, format: declaredFor }) => {
    const filesNamed = (block: JsonObject, key: string, shape: Shape): string[] => {
      const value = block[key];
      // Hooks and servers can be written out in the manifest itself.
      if (isObject(value)) return filled(value) && isConfig({ kind: kindOf(shape) }) ? [path] : [];
      // An extension block lists members that may lie in the repository's shared folders.
      const bases = block === data ? [root] : [root, ""];
      return (typeof value === "string" ? [value] : asList(value)).flatMap((word) => {
        // A manifest may name `a.md` for the file `a.agent.md` or `a.prompt.md`.
        const spellings = [".md", ".agent.md", ".prompt.md"].map((ending) => word.replace(/\.md$/, ending));
        const found = firstExisting(source, bases, spellings);
        if (found !== undefined) return filesAt(found, shape, source);
        // Generated manifests name the usual folder, such as `./skills/`, whether or not the plugin has one.
        const message = `${path} names ${word}, which is not in the source.`;
        if (resolvePath("", word) !== key) lacks.push(new FileError("E_NOT_FOUND", message, { path, word }));
        return [];
      });
    };
    const declared = new Map<Shape, Candidate[]>();
    for (const block of [data, ...Object.values(asObject(data.extensions)).filter(isObject)]) {
      for (const [key, shape] of DECLARING.filter(([name]) => block[name] !== undefined)) {
        const candidates = cached(declared, shape, () => []);
        for (const file of filesNamed(block, key, shape))
          candidates.push({ shape, file, home: root, isSecondary: false, declaredFor });
      }
    }
    return declared;
  });
  return { plugin, byManifest, lacks };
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
