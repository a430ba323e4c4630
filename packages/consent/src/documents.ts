import {
  baseOf,
  cached,
  decode,
  isWithin,
  parentOf,
  readFiles,
  resolvePath,
  type SourceFiles,
  sortBy,
} from "@palm/core/internal";
import { type Closure, followClosure, isNeverInClosure } from "./closure/closure";
import { withoutUnsafe } from "./closure/copies";
import { noUsedPaths, type PluginFolder } from "./closure/used-paths";
import { pathsMentionedIn } from "./plugin-files";

/** A Markdown link's target, or any other path that starts from the document's folder. */
const RELATIVE = /(?<=\]\()[\w.][\w@+./-]{0,300}|(?<![\w./}$)-])\.\.?\/[\w@+./-]{1,300}/g;
const TO_READ_OR_RUN = /\.(?:md|txt|json|ya?ml|sh|py|[cm]?js)$/;
/** These show a person round the repository. */
const FOR_PEOPLE = /^(?:README|CHANGELOG|CONTRIBUTING)\b/i;

const namedByDocument = new WeakMap<SourceFiles, Map<string, string[]>>();

/** The closure of `paths`, with what the documents there send the model to. A text can do without any of that. */
export async function withFurtherFiles(
  closure: Closure,
  paths: readonly string[],
  plugin: PluginFolder,
): Promise<Closure> {
  const named = plugin.isPlugin && !closure.isWholePlugin ? await namedByDocuments(paths, plugin) : [];
  if (named.length === 0) return closure;
  const copied = closure.files.map(({ path }) => path);
  const further = await followClosure(plugin, { ...noUsedPaths(), paths: named }, copied);
  const { files, refused } = withoutUnsafe(further.files, [
    ...(closure.refused ?? []),
    ...(further.refused ?? []),
  ]);
  const all = sortBy([...closure.files, ...files], ({ path }) => path);
  return { ...closure, files: all, refused, isWholePlugin: further.isWholePlugin };
}

async function namedByDocuments(paths: readonly string[], plugin: PluginFolder): Promise<string[]> {
  const { source, root } = plugin;
  const known = cached(namedByDocument, source, () => new Map());
  const seen = new Set(paths);
  for (const path of seen) {
    const documents = source
      .list(path, isNeverInClosure)
      .files.map((file) => file.path)
      .filter((file) => file.endsWith(".md") && isWithin(file, root) && !FOR_PEOPLE.test(baseOf(file)));
    const unread = documents.filter((file) => !known.has(`${root}\n${file}`));
    for (const [file, bytes] of await readFiles(source, unread))
      known.set(`${root}\n${file}`, namedBy(file, decode(bytes), plugin));
    for (const named of documents.flatMap((file) => known.get(`${root}\n${file}`) ?? [])) seen.add(named);
    if (seen.has(root)) break;
  }
  return [...seen].filter((path) => !paths.includes(path));
}

function namedBy(document: string, text: string, plugin: PluginFolder): string[] {
  const linked = [...text.matchAll(RELATIVE)]
    .flatMap(([way]) => resolvePath(parentOf(document), way.replace(/\.$/, "")) ?? [])
    .filter((path) => TO_READ_OR_RUN.test(path) && plugin.source.find(path).type === "file")
    .filter((path) => isWithin(path, plugin.root) && !isNeverInClosure(path));
  return [...pathsMentionedIn(text, document, plugin), ...linked];
}

/** Some files and folders of a plugin, with all that their scripts reach and that they or `text` name from its root. @beta */
export async function filesReachedFrom(
  paths: readonly string[],
  text: string,
  plugin: PluginFolder,
): Promise<Pick<Closure, "files" | "refused">> {
  const follow = (all: readonly string[]): Promise<Closure> =>
    followClosure(plugin, { ...noUsedPaths(), paths: [...all] }, []);
  const configs = (await follow(paths)).files.filter(({ path }) => path.endsWith(".json"));
  const named = [text, ...configs.map(({ bytes }) => decode(bytes))].flatMap((one) =>
    pathsMentionedIn(one, "", plugin),
  );
  const { files, refused } = await follow([...paths, ...named]);
  return withoutUnsafe(files, refused);
}
