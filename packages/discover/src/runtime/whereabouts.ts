import { isTestMaterial, isWithin, joinPath, PLUGIN_ROOT, unique } from "@palm/core/internal";
import { isWorthACopy, type PathOrigin } from "./paths";

// Claude Code tells the model a skill's folder, from which the model can go up to the plugin's files. An installed skill
// lies elsewhere. Words cannot be rewritten, so such a skill is told where its plugin is.

/** A path, and what it starts from if the model is to fill that in: `$HOME_OF_KIT`, `<plugin root>` or `{root}`. */
const PATH =
  /(?<![\w./:~}>$-])(\$\w{1,40}|\$?\{\w[\w -]{0,40}\}|<\w[\w -]{0,40}>|\[\w[\w -]{0,40}\])?"?([\w./-]{1,300}\w)/g;
const AMONG_PLUGINS = /\.claude\/plugins\/([\w.*/-]{1,300})/g;
const NO_PLACEHOLDER = /CLAUDE_|PALM_|project|workspace|target|cwd|^\W{0,2}(?:HOME|PWD)\W?$/i;
/** A bare path in one of these folders is the project's, though the plugin has such a file too. */
const PROJECTS_FOLDER = /^(?:\.|(?:src|app|docs?|public|config)\/)/;

/** A skill's main text, with a last paragraph if it names files that only its plugin has, and no way to them. */
export function withWhereabouts(text: string, origin: PathOrigin, isApart: boolean): string {
  const { offer, files, own, rootNames } = origin;
  const isToCopy = (path: string): boolean =>
    ["file", "folder"].includes(files.find(path).type) &&
    !isWithin(offer.path, path) &&
    isWorthACopy(path, origin);
  const isPluginsOnly = (path: string): boolean =>
    path.includes("/") &&
    !own.has(path) &&
    !path.split("/").some((name) => name === ".." || isTestMaterial(name, true)) &&
    !isTestMaterial(path, false) &&
    isToCopy(joinPath(offer.root, path));
  // Claude Code tells a command no folder, so all that it can do is look among the installed plugins.
  const paths = offer.content
    ? []
    : [...text.matchAll(PATH)].map(([, start, path = ""]) => ({ start, path }));
  const looksForItself = [...text.matchAll(AMONG_PLUGINS)].some(([, path = ""]) =>
    path.split("/").some((name) => rootNames.includes(name)),
  );
  const needsRoot =
    looksForItself ||
    paths.some(
      ({ start = "", path }) =>
        path.startsWith("/") && !NO_PLACEHOLDER.test(start) && endingsOf(path).some(isPluginsOnly),
    );
  const bare = unique(paths.flatMap(({ start, path }) => (start ? [] : path.replace(/^\.\//, ""))))
    .filter((path) => !path.startsWith("/") && !PROJECTS_FOLDER.test(path) && isPluginsOnly(path))
    .filter((path) => !text.includes(`${PLUGIN_ROOT}/${path}`))
    .map((path) => `\`${PLUGIN_ROOT}/${path}\``);
  // `"${CLAUDE_PLUGIN_ROOT}"` by itself is rewritten where it stands.
  const hasRoot = /\$\{?CLAUDE_PLUGIN_ROOT\b(?!\}?"?\/)/.test(text);
  const where =
    needsRoot && !hasRoot
      ? `The plugin's root is \`${PLUGIN_ROOT}\`.`
      : bare.length > 0 && `Of the files named above, the plugin has ${bare.join(", ")}.`;
  const lead = isApart ? "This skill is installed apart from its plugin. " : "";
  return where ? `${text.trimEnd()}\n\n${lead}${where}\n` : text;
}

/** Any start of an absolute path may stand for the plugin's root, as `/path/to/kit` does. */
function endingsOf(path: string): string[] {
  return path.split("/").map((_, index, names) => names.slice(index + 1).join("/"));
}
