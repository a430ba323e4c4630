import {
  baseOf,
  below,
  cached,
  decode,
  type EntityFile,
  foldersAbove,
  isNeverCopied,
  isSkillFolder,
  isWithin,
  joinPath,
  PLUGIN_ROOT,
  parentOf,
  relativePath,
  resolvePath,
  SKILL_FOLDER,
  SOURCE_ROOT,
} from "@palm/core/internal";
import { mapBlocks } from "@palm/targets";
import type { Catalog, Offer } from "../offer";
import type { Offering } from "./plugin";

/** Whose text it is, and what its paths can mean. */
export interface PathOrigin extends Offering {
  offer: Offer;
  /** The names by which its author may call the root's folder once that is installed. */
  rootNames: readonly string[];
  /** For a skill: the paths in its folder that are copied with it. */
  own: ReadonlySet<string>;
  nameOf(offer: Offer): string;
}

const skillsByFolder = new WeakMap<Catalog, Map<string, Offer>>();

function skillsOf(catalog: Catalog): Map<string, Offer> {
  return cached(skillsByFolder, catalog, () => {
    const skills = catalog.offers.filter(
      (offer) => isSkillFolder(offer) && offer.path !== "" && !offer.problem,
    );
    return new Map(
      skills.flatMap((offer) => [offer.path, ...offer.copies].map((path) => [path, offer] as const)),
    );
  });
}

const exists = ({ files }: Offering, path: string | undefined): path is string =>
  path !== undefined && ["file", "folder"].includes(files.find(path).type);

/** A sentence's full stop is no part of a path. */
const withoutStop = (path: string): [path: string, stop: string] => {
  const bare = path.replace(/(?<![./])\.{1,3}$/, "");
  return [bare, path.slice(bare.length)];
};

const rooted = (root: string, path: string): string =>
  joinPath(PLUGIN_ROOT, path === root ? "" : relativePath(root, path));

const INSTALL_PATH =
  /(?<![\w./~-])(?:(?:~|\$HOME|\$\{HOME\}|\$CLAUDE_PROJECT_DIR|\$\{CLAUDE_PROJECT_DIR\}|\.)\/)?\.(?:claude|agents|codex|cursor|gemini|github)\/skills\/([\w.-]+)((?:\/[\w@%+.-]+)+)/g;

/** Authors name their files by where they expect them to be installed. `inSkill` says whether the text can name its skill's folder. */
export function withoutInstallPaths(
  text: string,
  origin: PathOrigin,
  inSkill: (at: number) => boolean,
): string {
  const { offer, rootNames, own, catalog } = origin;
  return withoutCachePaths(text, origin).replace(
    INSTALL_PATH,
    (whole, name: string, written: string, at: number) => {
      const [rest, stop] = withoutStop(written.slice(1));
      const isNamed = (skill: Offer): boolean => skill.name === name || skill.aliases.includes(name);
      const skill =
        isSkillFolder(offer) && isNamed(offer) ? offer : [...skillsOf(catalog).values()].find(isNamed);
      if (skill?.path === offer.path && own.has(rest) && inSkill(at)) return `${SKILL_FOLDER}/${rest}${stop}`;
      const folders = [...(skill ? [skill.path] : []), ...(rootNames.includes(name) ? [offer.root] : [])];
      const path = folders.map((folder) => resolvePath(folder, rest)).find((one) => exists(origin, one));
      if (path === undefined) return whole;
      // The skill's own documents have their paths rewritten too, which the plugin's copies have not.
      const inside = below(path, offer.path);
      if (path.endsWith(".md") && isWithin(path, offer.path) && own.has(inside) && inSkill(at))
        return `${SKILL_FOLDER}/${inside}${stop}`;
      // A way up from the root would lead through a folder that may not be installed.
      return (
        (inSkill(at) && !isWithin(path, offer.root) ? `${SOURCE_ROOT}/${path}` : rooted(offer.root, path)) +
        stop
      );
    },
  );
}

const DOCUMENT_FROM_ROOT =
  /\$(?:\{CLAUDE_PLUGIN_ROOT\}|CLAUDE_PLUGIN_ROOT\b)("?)\/([\w@%+./-]{1,300}\.md)(?![\w/-]|\.\w)/g;

/** A skill that names one of its own documents from the plugin's root gets the installed one, whose paths are rewritten. */
export function withOwnDocuments(
  text: string,
  { offer, own }: PathOrigin,
  inSkill: (at: number) => boolean,
): string {
  return text.replace(DOCUMENT_FROM_ROOT, (whole, quote: string, rest: string, at: number) => {
    const path = resolvePath(offer.root, rest);
    if (path === undefined || !isWithin(path, offer.path)) return whole;
    const inside = below(path, offer.path);
    return own.has(inside) && inSkill(at) ? `${SKILL_FOLDER}${quote}/${inside}` : whole;
  });
}

const PLUGIN_CACHE =
  /(?<![\w./~-])(?:(?:~|\$HOME|\$\{HOME\})\/\.claude|\$\{CLAUDE_CONFIG_DIR:-(?:~|\$HOME)\/\.claude\})("?)\/plugins\/cache\/[\w.*-]+\/([\w.-]+)\/(?:\*|\d[\w.-]*)(?=[/\s"'`]|$)/g;

/** Claude Code keeps a plugin in its cache by marketplace, name and version, and some plugins look for themselves there. */
function withoutCachePaths(text: string, { rootNames }: PathOrigin): string {
  return text.replace(PLUGIN_CACHE, (whole, quote: string, name: string) =>
    rootNames.includes(name) ? PLUGIN_ROOT + quote : whole,
  );
}

const SEARCH =
  /(?<=\bfind (?:-L )?)(?="?(?:~|\$HOME|\$\{HOME\})\/\.claude\b[^|;]{0,400}? -name ["']?([\w.-]{1,80}))/g;

/** A text that searches Claude Code's home for a file of its plugin searches the plugin's root first. */
export function withRootedSearches(text: string, { offer, files, rootNames }: PathOrigin): string {
  if (rootNames.length === 0 || !text.includes("find ")) return text;
  const has = (name: string): boolean =>
    [...files.tree.files.keys()].some((path) => baseOf(path) === name && isWithin(path, offer.root));
  return text.replace(SEARCH, (_, name: string) => (has(name) ? `"${PLUGIN_ROOT}" ` : ""));
}

const FROM_SKILL_FOLDER = /\$(?:\{CLAUDE_SKILL_DIR\}|CLAUDE_SKILL_DIR\b)("?)((?:\/[\w@%+.-]+)*)/g;

/** A file by its path in its skill, which may follow what the model is to fill in: `<SKILL_DIR>/`, `{baseDir}/`. */
const OWN_SCRIPT =
  /(?<![\w./}$-])(?:\.\/|(?:<|\$?\{|\$)(?:skill|base)[\w -]{0,20}[>}]?\/)?([\w-]+(?:(?:\/[\w.-]+)*\.\w+|(?:\/[\w-]+)+))/gi;

/** What a skill reaches from its own folder and does not have there, or must run inside its plugin, is named from the root. */
export function withRootedReach(
  text: string,
  origin: PathOrigin,
  outreaching: readonly string[],
  inSkill: (at: number) => boolean,
): string {
  const { offer } = origin;
  const reached = text.replace(FROM_SKILL_FOLDER, (whole, quote: string, written: string, at: number) => {
    const [rest, stop] = withoutStop(written);
    const path = resolvePath(offer.path, `.${rest}`);
    if (!exists(origin, path)) return whole;
    const isOwn = inSkill(at) && isWithin(path, offer.path) && !outreaching.includes(below(path, offer.path));
    if (inSkill(at) && !isWithin(path, offer.root) && !isWithin(offer.root, path))
      return `${SOURCE_ROOT}${quote}/${path}${stop}`;
    return isOwn ? whole : rooted(offer.root, path).replace(PLUGIN_ROOT, () => PLUGIN_ROOT + quote) + stop;
  });
  return outreaching.length === 0
    ? reached
    : reached.replace(OWN_SCRIPT, (whole, path: string) =>
        outreaching.includes(path) ? rooted(offer.root, joinPath(offer.path, path)) : whole,
      );
}

const UPWARDS = /(?<![\w.])(?:\.\.\/)+(?:[\w@+-][\w@+./-]*|\.\.)/g;

/** Those of a skill's scripts that name a file of its source outside the skill, and so work only in their place there. */
export function outreachingScripts(files: readonly EntityFile[], origin: PathOrigin): string[] {
  const { offer, rootNames } = origin;
  const leaves = ({ path, bytes }: EntityFile): boolean => {
    const joined = decode(bytes).replace(/["'] ?[,/] ?["']/g, "/");
    return [...joined.matchAll(UPWARDS)].some(([way]) => {
      const target = resolvePath(joinPath(offer.path, parentOf(path)), way);
      if (!exists(origin, target) || isWithin(target, offer.path)) return false;
      return !isWithin(offer.path, target) || (target === offer.root && rootNames.length > 0);
    });
  };
  const isScript = ({ path, bytes }: EntityFile): boolean =>
    /\.(?:sh|bash|[cm]?[jt]s|py|rb)$/.test(path) || decode(bytes.subarray(0, 2)) === "#!";
  return files.filter((file) => isScript(file) && leaves(file)).map(({ path }) => path);
}

/** A Markdown link's target, or any other path that starts upwards. */
const RELATIVE =
  /(?<=\]\(|^\[[^\]\n]{1,200}\]: )(?![a-z]+:|[#/$~<])[^\s()#?]+|(?<![\w./}$)-])(?:\.\.\/)+[\w@+-][\w@+./-]*/gm;
/** Outside a link, a path may be an example that happens to exist. These endings are what a text tells to read or run. */
const TO_READ_OR_RUN = /\.(?:md|sh|py|[cm]?js)$/;
/** In a code block, any other path may be part of a template. */
const STARTS_USE = /(?:\b(?:sh|bash|source|python3?|node|run|cat|[Rr]ead) ["']?|\n[ \t]*)$/;

/** `file` is the text's path in the source. A link that would lead nowhere once installed is named from the source's root. */
export function withRootedLinks(text: string, file: string, origin: PathOrigin): string {
  if (!text.includes("../") && !text.includes("](")) return text;
  const rewrite = (block: string, isCode: boolean): string =>
    block.replace(RELATIVE, (written, at: number) => {
      const isLink = /(?:\]\(|\]: )$/.test(block.slice(Math.max(0, at - 3), at));
      const [way, stop] = withoutStop(written);
      const isMeant = isCode
        ? TO_READ_OR_RUN.test(way) && STARTS_USE.test(block.slice(Math.max(0, at - 40), at))
        : isLink || /\.\w{1,5}$/.test(way);
      const moved = isMeant ? movedLink(way, file, origin) : undefined;
      return moved === undefined ? written : moved + (way.endsWith("/") ? "/" : "") + stop;
    });
  return mapBlocks(text, rewrite);
}

function movedLink(way: string, file: string, origin: PathOrigin): string | undefined {
  const { offer, own, catalog, nameOf } = origin;
  const path = resolvePath(parentOf(file), way);
  if (!exists(origin, path) || isWithin(file, path)) return undefined;
  const copy = isWorthACopy(path, origin) ? `${SOURCE_ROOT}/${path}` : undefined;
  if (!isSkillFolder(offer)) return copy;
  const from = parentOf(below(file, offer.path));
  // A link may leave its skill and come back by the folder's name, which can change.
  if (isWithin(path, offer.path) && own.has(below(path, offer.path)))
    return resolvePath(from, way) === undefined ? relativePath(from, below(path, offer.path)) : undefined;
  // Installed skills lie side by side.
  const folder = [path, ...foldersAbove(path)].find((above) => skillsOf(catalog).has(above));
  const sibling = skillsOf(catalog).get(folder ?? "");
  if (folder === undefined || !sibling) return copy;
  if (sibling.path === offer.path) return undefined;
  return relativePath(joinPath("self", from), joinPath(nameOf(sibling), below(path, folder)));
}

const MAX_LINKED_FILES = 50;

/** A link to a large folder shows the way round a repository, and one to its main instructions means the user's own. */
export function isWorthACopy(path: string, { files }: Offering): boolean {
  const isBarred = path
    .split("/")
    .some((name) => isNeverCopied(name) || /^\.git|^(?:AGENTS|CLAUDE|GEMINI)\.md$/.test(name));
  return !isBarred && files.list(path, () => false).files.length <= MAX_LINKED_FILES;
}

const COMMAND_WORD = /(?<=^[ \t]{0,20}(?:\$ )?|`|&& |\|\| |\| |; |\$\(|Bash\()[\w][\w.-]*(?=[\s`:;)]|$)/gm;

/** Claude Code has a plugin's `bin` on the PATH. Where a text runs one of those programs, it gets the path. */
export function withCommandPaths(text: string, commands: readonly string[]): string {
  if (!commands.some((name) => text.includes(name))) return text;
  const rewrite = (block: string, isCode: boolean): string =>
    block.replace(COMMAND_WORD, (word, at: number) => {
      if (!commands.includes(word)) return word;
      const before = block.slice(0, at);
      const isInSpan = before.split("`").length % 2 === 0;
      // One plain word in a span may be a name of anything.
      if (isInSpan && !isCode && /^[a-z]+$/i.test(word) && block[at + word.length] === "`") return word;
      const isRun = before.endsWith("Bash(") || ((isCode || isInSpan) && block[at + word.length] !== ":");
      return isRun ? `${PLUGIN_ROOT}/bin/${word}` : word;
    });
  return mapBlocks(text, rewrite);
}
