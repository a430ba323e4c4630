import {
  ASSETS,
  baseOf,
  cached,
  decode,
  foldersAbove,
  groupBy,
  isPlugin,
  joinPath,
  label,
  lineAt,
  mainFileOf,
  type Output,
} from "@palm/core/internal";
import type { Catalog } from "@palm/discover/internal";
import type { Machine, Target } from "@palm/targets";
import { type DeadReference, findDeadReferences, roleOf, SOURCE_FIXES } from "../../references/find";
import type { Referrer, Surroundings } from "../../references/reference";
import type { Built } from "../../render/render-entry";
import { pathInFolder } from "../../scope/outputs";
import { mergeFindings, type PreviewFinding, type TextOf } from "./findings";

/** Everything that one target gets. */
interface Rendering {
  target: Target;
  built: readonly Built[];
}

interface Previewing {
  catalog: Catalog;
  machine: Machine;
  textOf: TextOf;
}

/** What `check` would find dead after an install for each target, at its place in the source. */
export function referenceFindings(renderings: readonly Rendering[], source: Previewing): PreviewFinding[] {
  // A skill's other documents are mostly the same bytes for every target.
  const inDocuments = new Map<Uint8Array, DeadReference[]>();
  const listings = groupBy(
    source.catalog.offers
      .filter(isPlugin)
      .flatMap(({ name, members = [] }) => members.map(({ path }) => ({ name, path }))),
    ({ path }) => path || ".",
  );
  const ownersOf = ({ entry }: Built): string[] => listings.get(entry.path)?.map(({ name }) => name) ?? [];
  const findings = renderings.flatMap(({ target, built }) => {
    const installed = installedBy(built, source);
    return built.flatMap((one) =>
      (one.outputs ?? []).flatMap((output) => {
        const role = roleOf(one.entry, output);
        if (!role) return [];
        const find = (): DeadReference[] =>
          findDeadReferences(
            { ...referrerOf(output, role, target, source.machine), owners: ownersOf(one) },
            { ...installed, assets: assetsOf(output, source.machine) },
          );
        const found =
          role === "support" && output.type === "file" ? cached(inDocuments, output.bytes, find) : find();
        return found.map((dead) => ({
          type: "unresolved" as const,
          code: dead.code,
          ...(dead.level === "info" && { level: dead.level }),
          entity: label(one.entry),
          message: dead.message,
          fix: SOURCE_FIXES[dead.code],
          word: baseOf(dead.written),
          ...placeInSource(dead, one, role === "support" ? output : undefined, source.textOf),
          targets: [target.id],
        }));
      }),
    );
  });
  // The targets spell one path in several ways.
  const byPlace = groupBy(
    findings,
    ({ entity, path, line, code, word }) => `${entity} ${path}:${line} ${code} ${word}`,
  );
  const alike = [...byPlace.values()].flatMap((same) => {
    const { word: _, ...first } = same.find(({ level }) => !level) ?? same[0];
    return same.map(({ targets }) => ({ ...first, targets }));
  });
  return mergeFindings(alike).map((one) =>
    one.targets.length === renderings.length ? { ...one, targets: [] } : one,
  );
}

function referrerOf(output: Output, role: Referrer["role"], target: Target, { homePath }: Machine): Referrer {
  const path = homePath(output.path);
  if (output.type === "fragment") {
    const text = typeof output.value === "string" ? output.value : JSON.stringify(output.value);
    return { path, text, role, expandsFolder: () => false };
  }
  const folder = output.folder && homePath(output.folder);
  const expandsFolder = (): boolean => role === "main" && Boolean(folder && target.skills?.expandsFolder);
  return { path, text: decode(output.bytes), role, folder, expandsFolder };
}

/** Rendering keeps the lines of a skill's other `document`. A main text gets another head, so it is searched. */
function placeInSource(
  { written, line }: DeadReference,
  { entry }: Built,
  document: Output | undefined,
  textOf: TextOf,
): Pick<PreviewFinding, "path" | "line"> {
  const inSource = { kind: entry.kind, path: entry.path === "." ? "" : entry.path };
  if (document?.type === "file") return { path: joinPath(inSource.path, pathInFolder(document)), line };
  const path = mainFileOf(inSource);
  const text = textOf(path);
  const offset = [`](${written}`, written, baseOf(written)]
    .map((word) => text.indexOf(word))
    .find((at) => at !== -1);
  return { path, line: lineAt(text, offset ?? 0) };
}

/** One target's entities may be in both scopes, where it keeps some kinds in the home folder alone. */
function assetsOf({ path }: Output, { homePath }: Machine): string {
  return homePath(ASSETS[path.startsWith("<") ? "global" : "project"]);
}

function installedBy(
  built: readonly Built[],
  { catalog, machine }: Previewing,
): Omit<Surroundings, "assets"> {
  const files = built.flatMap(({ outputs = [] }) => outputs.map(({ path }) => machine.homePath(path)));
  const paths = new Set(files);
  for (const file of new Set(files)) for (const folder of foldersAbove(file)) paths.add(folder);
  return {
    plugins: new Map(catalog.offers.filter(isPlugin).map(({ name, members = [] }) => [name, members])),
    likelyPlugins: new Set(),
    siblings: catalog.offers,
    // What was left out of the preview is no fault of the source.
    absent: [],
    names: new Set(built.flatMap(({ entry: { name, alias } }) => (alias ? [name, alias] : name))),
    exists: (path) => paths.has(path.replace(/\/$/, "")),
  };
}
