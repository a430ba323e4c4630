import {
  asList,
  baseOf,
  FileError,
  foldersAbove,
  isObject,
  isWithin,
  type Json,
  parentOf,
  resolvePath,
  type SourceFiles,
} from "@palm/core/internal";
import { isConfig, kindOf, type Shape } from "@palm/targets";
import { canHold } from "../layout";
import type { Candidate } from "../offer";
import type { Plugin, PluginManifest } from "./plugin";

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
  /** One for each path that a manifest names in vain. */
  lacks: FileError[];
}

export function declaredBy(plugin: Plugin, source: SourceFiles): Declared {
  const manifests = plugin.hostedAt === undefined ? plugin.manifests : [];
  const lacks: FileError[] = [];
  const byManifest = manifests.map((manifest) => declaredIn(manifest, plugin, { source, lacks }));
  return { plugin, byManifest, lacks };
}

interface Search {
  source: SourceFiles;
  lacks: FileError[];
}

function declaredIn(manifest: PluginManifest, { root }: Plugin, search: Search): Map<Shape, Candidate[]> {
  // An extension block lists members that may lie in the repository's shared folders.
  const blocks = Object.values(isObject(manifest.data.extensions) ? manifest.data.extensions : {}).filter(
    isObject,
  );
  const declared = new Map<Shape, Candidate[]>();
  for (const [data, bases] of [
    [manifest.data, [root]] as const,
    ...blocks.map((block) => [block, [root, ""]] as const),
  ]) {
    for (const [key, shape] of DECLARING.filter(([name]) => data[name] !== undefined)) {
      const files = filesOf(data[key], { key, shape }, manifest, bases, search);
      const candidates = files.map((file) => ({
        shape,
        file,
        home: root,
        isSecondary: false,
        declaredFor: manifest.format,
      }));
      declared.set(shape, [...(declared.get(shape) ?? []), ...candidates]);
    }
  }
  return declared;
}

function filesOf(
  value: Json | undefined,
  { key, shape }: { key: string; shape: Shape },
  manifest: PluginManifest,
  bases: readonly string[],
  { source, lacks }: Search,
): string[] {
  // Hooks and servers can be written out in the manifest itself.
  if (isObject(value))
    return Object.keys(value).length > 0 && isConfig({ kind: kindOf(shape) }) ? [manifest.path] : [];
  return (typeof value === "string" ? [value] : asList(value)).flatMap((reference) => {
    const spellings = [
      reference,
      ...[".agent.md", ".prompt.md"].map((ending) => reference.replace(/\.md$/, ending)),
    ];
    const path = bases
      .flatMap((base) => spellings.flatMap((spelling) => resolvePath(base, spelling) ?? []))
      .find((candidate) => source.find(candidate).type !== "missing");
    if (path !== undefined) return filesAt(path, shape, source);
    // Generated manifests name the usual folder, such as `./skills/`, whether or not the plugin has one.
    if (resolvePath("", reference) === key) return [];
    const message = `${manifest.path} names ${reference}, which is not in the source.`;
    lacks.push(new FileError("E_NOT_FOUND", message, { path: manifest.path, word: reference }));
    return [];
  });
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
