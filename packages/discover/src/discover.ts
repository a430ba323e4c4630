import {
  baseOf,
  cached,
  type EntityKind,
  foldersAbove,
  groupBy,
  KINDS,
  label,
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
import type { Candidate, Catalog, Offer, Survey } from "./offer";
import { type Declared, declaredBy } from "./plugins/declared";
import { findPlugins, type Plugin } from "./plugins/find";
import { pluginOffers } from "./plugins/members";
import { readHookSets } from "./read-hooks";
import { type Reader, readDocuments, readServers } from "./read-offer";
import { qualify } from "./references";

interface DiscoverOptions {
  /** Names a skill or a hook set at the root that does not name itself. */
  name: string;
  layout?: LayoutGlobs;
  /** The harnesses whose formats its files may be in. The built-in ones unless given. */
  formats?: readonly Target[];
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
export async function discover(source: SourceFiles, options: DiscoverOptions): Promise<Catalog> {
  const { name, layout, formats = TARGETS } = options;
  const found = layout ? { plugins: [], rules: [], passedOver: [] } : await findPlugins(source, name);
  const { main, mirrors } = splitMirrors(found.plugins);
  const declared = main.map((plugin) => declaredBy(plugin, source));
  const local = found.plugins.filter(({ hostedAt }) => hostedAt === undefined);
  const survey = layout ? surveyByLayout(source, layout) : surveyWithManifests(source, local, declared);
  const candidates = survey.candidates.filter(({ file }) =>
    ["file", "outside"].includes(source.find(file).type),
  );
  const files = candidates.map(({ file }) => file);
  const contents = await readFiles(source, files);

  const byRoot = groupBy(local, ({ root }) => root);
  const reader: Reader = { contents, name, formats, pluginAt: (root) => byRoot.get(root)?.[0] };
  const byReader = groupBy(candidates, ({ shape }) => READERS[kindOf(shape)]);
  const read = unique(Object.values(READERS)).flatMap((readAll) =>
    readAll(byReader.get(readAll) ?? [], reader),
  );
  const entities = qualify(await mergeCopies(source, markUnlisted(read, mirrors), contents));
  const offers = [...entities, ...qualify(pluginOffers(declared, candidates, entities))];
  const orderOf = ({ kind, name, path }: Offer): string =>
    `${KINDS.indexOf(kind)} ${name.toLowerCase()} ${path}`;
  return {
    offers: sortBy(offers, orderOf),
    rules: layout ? ["layout in palm.yaml"] : [...found.rules, "conventions"],
    passedOver: [
      ...found.passedOver,
      ...survey.passedOver,
      ...declared.flatMap(({ lacks }) => lacks.map((reason) => ({ path: reason.position.path, reason }))),
    ],
  };
}

/** A plugin that is kept once per harness has one name at several roots. The first is the plugin, and the rest mirror it. */
function splitMirrors(plugins: readonly Plugin[]): { main: Plugin[]; mirrors: Set<string> } {
  const formatOf = ({ manifests }: Plugin): string | undefined => manifests[0]?.format;
  const firsts = groupBy(plugins, ({ name }) => name);
  const main = plugins.filter((plugin) => {
    const first = firsts.get(plugin.name)?.[0] ?? plugin;
    return plugin === first || (formatOf(plugin) === formatOf(first) && plugin.root !== first.root);
  });
  const roots = new Set(main.map(({ root }) => root));
  return { main, mirrors: new Set(plugins.map(({ root }) => root).filter((root) => !roots.has(root))) };
}

function surveyWithManifests(source: SourceFiles, plugins: Plugin[], declared: Declared[]): Survey {
  const roots = new Set(plugins.map(({ root }) => root));
  const survey = surveyByConvention(source, roots);
  const named = declared.flatMap(({ byManifest }) =>
    byManifest.flatMap((shapes) => [...shapes.values()].flat()),
  );
  const keyOf = ({ shape, file, home }: Candidate): string =>
    `${shape} ${file} ${baseOf(file) === "marketplace.json" ? home : ""}`;
  const namedByKey = groupBy(named, keyOf);
  // A file that a manifest names is listed, even in a harness's own folder.
  const conventional = survey.candidates.map((candidate) => {
    const [declaration] = namedByKey.get(keyOf(candidate)) ?? [];
    if (declaration && (candidate.shape === "hook" || candidate.isSecondary)) return declaration;
    if (candidate.shape !== "skill" || roots.has(candidate.home)) return candidate;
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
  const isBare = ![...conventional, ...named].some(({ isSecondary }) => !isSecondary);
  const guessed = guessAgents(
    source,
    (folder) => agentFolders.has(folder) || (isBare && !/(^|\/)\./.test(folder)),
  );
  return {
    candidates: uniqueBy([...conventional, ...named, ...guessed], keyOf),
    passedOver: survey.passedOver.filter(({ path }) => !files.has(path)),
  };
}

/** Offers in a harness's folder are listed only when the source has nothing else, and a mirror's only under a new name. */
function markUnlisted(offers: readonly Offer[], mirrors: ReadonlySet<string>): Offer[] {
  const isMirror = ({ root }: Offer): boolean => mirrors.has(root);
  const primary = offers.filter((offer) => !offer.isUnlisted && !isMirror(offer));
  // The skills in a harness's folder stay listed when the rest of the source has only rules or servers.
  const kinds = new Set(primary.map(({ kind }) => kind));
  const hasPrimary = ({ kind }: Offer): boolean =>
    kinds.has("skill") || kinds.has("agent") || kinds.has(kind);
  const taken = new Set(primary.map(label));
  const firstFolder = new Map<string, string>();
  return offers.map((offer) => {
    if (hasPrimary(offer) && offer.isUnlisted) return offer;
    if (!offer.isUnlisted && !isMirror(offer)) return offer;
    // Of one name in several harnesses' folders, the first is listed.
    const folder = isMirror(offer) ? offer.root : (/(?:^|\/)\.[^/]+/.exec(offer.path)?.[0] ?? "");
    const isFirst = cached(firstFolder, label(offer), () => folder) === folder;
    return { ...offer, isUnlisted: taken.has(label(offer)) || !isFirst };
  });
}
