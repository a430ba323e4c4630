import {
  baseOf,
  cached,
  type EntityKind,
  foldersAbove,
  groupBy,
  isSkillFolder,
  isWithin,
  KINDS,
  parentOf,
  readFiles,
  type SourceFiles,
  sortBy,
  unique,
  uniqueBy,
} from "@palm/core/internal";
import { kindOf, TARGETS, type Target } from "@palm/targets";
import { guessAgents, type LayoutGlobs, surveyByConvention, surveyByLayout } from "./conventions";
import { mergeCopies } from "./copies";
import { withoutExports } from "./exports";
import type { Candidate, Catalog, Offer, Survey } from "./offer";
import { type Declared, declaredBy } from "./plugins/declared";
import { findPlugins, isInMarketplace, type Plugin } from "./plugins/find";
import { pluginOffers, withBrokenManifests } from "./plugins/members";
import { readHookSets } from "./read-hooks";
import { type Reader, readDocuments, readServers } from "./read-offer";
import { qualify } from "./references";
import { withPathHook } from "./runtime/parts";
import { surveySubmodules } from "./submodules";
import { isExampleFolder, markExtras, markUnlisted, splitMirrors } from "./unlisted";

interface DiscoverOptions {
  /** Names a skill or a hook set at the root that does not name itself. */
  name: string;
  layout?: LayoutGlobs;
  /** The harnesses whose formats its files may be in. The built-in ones unless given. */
  formats?: readonly Target[];
  /** Whether palm installs into the source's own folder, so that the harnesses' folders there hold palm's output. */
  isProject?: boolean;
}

/** How each kind's files become offers. Several files can be one hook set, and one file several servers. */
const READERS: Record<EntityKind, typeof readDocuments> = {
  skill: readDocuments,
  agent: readDocuments,
  instruction: readDocuments,
  hook: readHookSets,
  mcp: readServers,
};

/** Finds what a source offers. It reads the manifests in one batch, and then one file per entity in another. */
export async function discover(all: SourceFiles, options: DiscoverOptions): Promise<Catalog> {
  const source = options.layout ? all : await withoutExports(all);
  const { name, layout, formats = TARGETS, isProject } = options;
  const found = layout
    ? { plugins: [], broken: [], rules: [], passedOver: [] }
    : await findPlugins(source, name);
  const { offered, mirrors } = splitMirrors(found.plugins);
  const declared = offered.map((plugin) => declaredBy(plugin, source));
  const local = found.plugins.filter(({ hostedAt }) => hostedAt === undefined);
  const survey = layout ? surveyByLayout(source, layout) : surveyWithManifests(source, local, declared);
  const candidates = survey.candidates.filter(({ file }) =>
    ["file", "outside"].includes(source.find(file).type),
  );
  const files = candidates.map(({ file }) => file);
  const contents = await readFiles(source, files);

  const byRoot = groupBy(local, ({ root }) => root);
  const reader: Reader = { contents, name, formats, isProject, pluginsAt: (root) => byRoot.get(root) ?? [] };
  const byReader = groupBy(candidates, ({ shape }) => READERS[kindOf(shape)]);
  const read = unique(Object.values(READERS)).flatMap((readAll) =>
    readAll(byReader.get(readAll) ?? [], reader),
  );
  const marked = markUnlisted(markExtras(read, candidates, putForwardBy(declared)), mirrors);
  const here = await mergeCopies(source, withNested(marked), contents);
  const submodules = (await source.tree.submodules?.()) ?? [];
  const hosted = new Set(found.plugins.map(({ root }) => root).filter((root) => root !== ""));
  const linked = surveySubmodules(layout ? [] : submodules.filter(({ path }) => !hosted.has(path)), here);
  const entities = qualify([...here, ...linked.offers]);
  const plugins = pluginOffers(declared, candidates, entities).map((plugin) => {
    const isExample = isExampleFolder(plugin.root) && plugin.members?.every(({ isUnlisted }) => isUnlisted);
    return withPathHook(
      { ...plugin, isUnlisted: mirrors.has(plugin.root) || isExample === true },
      source,
      contents,
    );
  });
  const members = plugins.flatMap((plugin) => plugin.members ?? []);
  const offers = [
    ...unique([...entities, ...members]),
    ...qualify(withBrokenManifests(plugins, found.broken)),
  ];
  const orderOf = ({ kind, name, path }: Offer): string =>
    `${KINDS.indexOf(kind)} ${name.toLowerCase()} ${path}`;
  return {
    offers: sortBy(offers, orderOf),
    rules: layout ? ["layout in palm.yaml"] : [...found.rules, "conventions"],
    passedOver: [
      ...found.passedOver,
      ...survey.passedOver,
      ...linked.passedOver,
      ...declared.flatMap(({ lacks }) => lacks.map((reason) => ({ path: reason.position.path, reason }))),
    ],
  };
}

/** A skill at the root of the source or of a plugin can have other skills in its folder. */
function withNested(offers: readonly Offer[]): Offer[] {
  const paths = new Set(offers.filter(isSkillFolder).map(({ path }) => path));
  const inside = new Map<string, string[]>();
  for (const path of paths)
    for (const folder of foldersAbove(path))
      if (paths.has(folder)) cached(inside, folder, () => []).push(path);
  return offers.map((offer) =>
    isSkillFolder(offer) && inside.has(offer.path) ? { ...offer, nested: inside.get(offer.path) } : offer,
  );
}

/** Whether an offer lies in a marketplace's plugin, or is declared by a plugin that is no example itself. */
function putForwardBy(declared: readonly Declared[]): (offer: Offer) => boolean {
  const real = declared.filter(({ plugin }) => isInMarketplace(plugin) || !isExampleFolder(plugin.root));
  const roots = new Set(real.map(({ plugin }) => plugin.root));
  const files = new Set(real.flatMap(namedBy).map(({ file }) => file));
  return ({ root, path }) => roots.has(root) || files.has(path) || files.has(`${path}/SKILL.md`);
}

function namedBy({ byManifest }: Declared): Candidate[] {
  return byManifest.flatMap((shapes) => [...shapes.values()].flat());
}

function surveyWithManifests(source: SourceFiles, plugins: Plugin[], declared: Declared[]): Survey {
  const roots = new Set(plugins.map(({ root }) => root));
  const listed = new Set(plugins.filter(isInMarketplace).map(({ root }) => root));
  const survey = surveyByConvention(source, roots, listed);
  const named = declared.flatMap(namedBy);
  const keyOf = ({ shape, file, home }: Candidate): string =>
    `${shape} ${file} ${baseOf(file) === "marketplace.json" ? home : ""}`;
  const namedByKey = groupBy(named, keyOf);
  // A file that a manifest names is listed, even in a harness's own folder.
  const conventional = survey.candidates.map((candidate) => {
    const [declaration] = namedByKey.get(keyOf(candidate)) ?? [];
    if (declaration && (candidate.shape === "hook" || candidate.isSecondary || candidate.isCollected))
      return declaration;
    if (roots.has(candidate.home)) return candidate;
    // A member belongs to the plugin that declares it, in whichever of that plugin's folders it lies.
    if (declaration && isWithin(candidate.file, declaration.home))
      return { ...candidate, home: declaration.home };
    if (candidate.shape !== "skill") return candidate;
    // A skill outside any `skills` folder belongs to the plugin that it lies directly in, if any.
    const nearest = foldersAbove(candidate.file).slice(0, 2);
    const home = nearest.find((folder) => folder !== "" && roots.has(folder)) ?? candidate.home;
    return { ...candidate, home };
  });
  const files = new Set(named.map(({ file }) => file));
  // Agents may lie in plain folders: beside those that a manifest names, or anywhere in a source with nothing else.
  const agentFolders = new Set(
    named.filter(({ shape }) => shape === "agent").map(({ file }) => parentOf(file)),
  );
  const isBare = ![...conventional, ...named].some(
    ({ isSecondary, isCollected }) => !isSecondary && !isCollected,
  );
  const guessed = guessAgents(
    source,
    (folder) => agentFolders.has(folder) || (isBare && !/(^|\/)\./.test(folder)),
  );
  return {
    candidates: uniqueBy([...conventional, ...named, ...guessed], keyOf),
    passedOver: survey.passedOver.filter(({ path }) => !files.has(path)),
  };
}
