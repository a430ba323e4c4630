import { isTestMaterial, joinPath, PLUGIN_ROOT, unique } from "@palm/core/internal";
import type { PathOrigin } from "./paths";

// Claude Code tells the model a skill's folder, from which the model can go up to the plugin's files. An installed skill
// lies elsewhere. Words cannot be rewritten, so such a skill is told where its plugin is.

/** A path after whatever the model is to fill in: `$HOME_OF_KIT/`, `<plugin root>/`, `{root}/`, `/path/to/kit/`. */
const AFTER_PLACEHOLDER =
  /(\$\w{1,40}|\$?\{\w[\w -]{0,40}\}|<\w[\w -]{0,40}>|\[\w[\w -]{0,40}\]|\/path\/to\/[\w-]{1,40})"?\/([\w-]{1,80}\/[\w./-]{0,200}\w)/g;
const USERS_FOLDER = /^\W*(?:HOME|PWD|\w*(?:project|workspace|target|cwd)[\w -]*)\W*$/i;
/** A bare path is as a rule the project's, unless it starts with one of the folders in which skills keep things. */
const BARE =
  /(?<![\w./}>$-])(?:\.\/)?((?:scripts|references|templates|assets|shared|skills|agents)\/[\w./-]{0,200}\.\w{1,5})\b/g;

/** A skill's main text, with a last paragraph if it names files that only its plugin has, and no way to them. */
export function withWhereabouts(text: string, { offer, files, own }: PathOrigin): string {
  const isPluginsOnly = (path: string): boolean =>
    !own.has(path) && !isTestMaterial(path, false) && files.find(joinPath(offer.root, path)).type === "file";
  const needsRoot = [...text.matchAll(AFTER_PLACEHOLDER)].some(
    ([, placeholder = "", path = ""]) =>
      !/CLAUDE_|PALM_/.test(placeholder) && !USERS_FOLDER.test(placeholder) && isPluginsOnly(path),
  );
  const bare = unique([...text.matchAll(BARE)].map(([, path = ""]) => path))
    .filter((path) => isPluginsOnly(path) && !text.includes(`${PLUGIN_ROOT}/${path}`))
    .map((path) => `\`${PLUGIN_ROOT}/${path}\``);
  // `"${CLAUDE_PLUGIN_ROOT}"` by itself is rewritten where it stands.
  const hasRoot = /\$\{?CLAUDE_PLUGIN_ROOT\b(?!\}?"?\/)/.test(text);
  const where =
    needsRoot && !hasRoot
      ? `The plugin's root is \`${PLUGIN_ROOT}\`.`
      : bare.length > 0 && `Of the files named above, the plugin has ${bare.join(", ")}.`;
  return where ? `${text.trimEnd()}\n\nThis skill is installed apart from its plugin. ${where}\n` : text;
}
