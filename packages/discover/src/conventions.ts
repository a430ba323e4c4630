import { baseOf, foldersAbove, joinPath, own, parentOf, type SourceFiles } from "@palm/core/internal";
import { CONVENTIONS, conventionOf, type Shape } from "@palm/targets";
import picomatch from "picomatch";
import { matchCollection } from "./collections";
import type { Candidate, Survey } from "./offer";

const NOT_AN_ENTITY =
  /^(?:_|(?:README|LICENSE|CHANGELOG|CONTRIBUTING)(?:[._-][\w-]+)?\.md$|(?:AGENTS|CLAUDE|GEMINI)\.md$|[Rr]eadme\.md$)/;

const IGNORED_FOLDERS: readonly (readonly [RegExp, string])[] = [
  [/^(tests?|__tests__|testdata|(__)?fixtures(__)?)$/, "test data"],
  [/^templates?$/, "a template"],
  [/^(docs?|website)$/, "documentation or a translation"],
  [/^(node_modules|apm_modules|\.palm)$/, "a copy of another package"],
];

interface Match {
  shape: Shape;
  /** The folders that lead to the conventional one. Those below it are categories, whatever their names. */
  above: string[];
  isByFolder?: boolean;
  isCollected?: boolean;
}

/** Finds entities by where they lie and how they are named. `listed` is the plugin roots that a marketplace names. */
export function surveyByConvention(
  source: SourceFiles,
  pluginRoots: ReadonlySet<string>,
  listed: ReadonlySet<string>,
): Survey {
  const paths = [...source.tree.files.keys()];
  // A skill at the root of the source or of a plugin has all of that as its folder, and hides nothing in it.
  const skillFolders = new Set(paths.filter((path) => path.endsWith("/SKILL.md")).map(parentOf));
  const hides = (folder: string): boolean => skillFolders.has(folder) && !pluginRoots.has(folder);
  const survey: Survey = { candidates: [], passedOver: [] };
  for (const file of paths) {
    const match = matchConvention(file) ?? asCollected(source, file);
    if (!match) continue;
    const { shape, isCollected } = match;
    const isOwnPlugin =
      shape === "skill" && listed.has(parentOf(file)) && !pluginRoots.has(match.above.join("/"));
    const above = isOwnPlugin ? file.split("/").slice(0, -1) : match.above;
    if (foldersAbove(shape === "skill" ? parentOf(file) : file).some(hides)) {
      if (shape === "skill") survey.passedOver.push({ path: file, reason: "part of another skill" });
      continue;
    }
    const reason =
      ignoredFolderReason(above.join("/"), pluginRoots) ??
      (match.isByFolder ? lookAlikeReason(file, above, pluginRoots) : undefined);
    // A dot folder on the way to a marketplace's plugin is not the repository's own set-up.
    const start = above.findLastIndex((_, index) => listed.has(above.slice(0, index + 1).join("/")));
    const dotFolder = above.findIndex((folder, index) => index > start && folder.startsWith("."));
    const home = above.slice(0, dotFolder === -1 ? undefined : dotFolder).join("/");
    const isSecondary = (dotFolder !== -1 && above[dotFolder] !== ".apm") || isTranslation(home, pluginRoots);
    if (!reason) survey.candidates.push({ shape, file, home, isSecondary, isCollected });
    else if (!isCollected) survey.passedOver.push({ path: file, reason });
  }
  return survey;
}

function asCollected(source: SourceFiles, file: string): Match | undefined {
  const match = NOT_AN_ENTITY.test(baseOf(file)) ? undefined : matchCollection(source, file);
  return match && { ...match, isByFolder: true, isCollected: true };
}

function matchConvention(file: string): Match | undefined {
  if (!/\.(mdc?|toml|json)$/.test(file) || NOT_AN_ENTITY.test(baseOf(file))) return undefined;
  const name = baseOf(file);
  const folders = file.split("/").slice(0, -1);
  if (name === "settings.json" && folders.at(-1)?.startsWith(".")) return { shape: "hook", above: folders };
  const convention = conventionOf(file);
  if (!convention) return undefined;
  const index = folders.findIndex((folder) => convention.folders.includes(folder));
  const categories = index === -1 ? [] : folders.slice(index + 1);
  if (convention.shape !== "skill" && categories.includes("references")) return undefined;
  if (convention.shape === "hook" && !convention.anywhere.test(name) && categories.length > 0)
    return undefined;
  return {
    shape: convention.shape,
    above: index === -1 ? folders : folders.slice(0, index),
    isByFolder: !convention.anywhere.test(name),
  };
}

function isTranslation(home: string, pluginRoots: ReadonlySet<string>): boolean {
  return (
    !pluginRoots.has(home) &&
    /(^|\/)(i18n|l10n|locales?|translations?|[a-z]{2}[-_](?:[A-Z]{2}|Han[st]))(\/|$)/.test(home)
  );
}

/** Folders named `agents`, `commands` or `prompts` are also common in a program's own code, and as a plugin's data. */
function lookAlikeReason(
  file: string,
  above: string[],
  pluginRoots: ReadonlySet<string>,
): string | undefined {
  const home = above.join("/");
  if (pluginRoots.has(home)) {
    const isData = file.startsWith(joinPath(home, "prompts/")) && (home !== "" || file.split("/").length > 2);
    return isData ? "a prompt that its plugin does not declare" : undefined;
  }
  return above.some((folder) => ["src", "lib", "scripts"].includes(folder))
    ? "part of a program's code"
    : undefined;
}

/** Markdown that lies in no conventional place, and is an agent if its frontmatter says so. */
export function guessAgents({ tree }: SourceFiles, isLikelyFolder: (folder: string) => boolean): Candidate[] {
  return [...tree.files.keys()]
    .filter(
      (file) => file.endsWith(".md") && isLikelyFolder(parentOf(file)) && !NOT_AN_ENTITY.test(baseOf(file)),
    )
    .filter((file) => !matchConvention(file) && !ignoredFolderReason(parentOf(file), new Set()))
    .map((file) => ({ shape: "agent", file, home: parentOf(file), isSecondary: false, isGuess: true }));
}

/** Why nothing in a folder is offered, as with tests and docs. A folder that a marketplace lists is exempt. */
export function ignoredFolderReason(folder: string, listed: ReadonlySet<string>): string | undefined {
  const steps = [folder, ...foldersAbove(folder)];
  const top = steps.findIndex((step) => step === "" || listed.has(step));
  const names = steps
    .slice(0, top)
    .flatMap((step) => (baseOf(parentOf(step)) === "plugins" ? [] : baseOf(step)));
  return IGNORED_FOLDERS.find(([pattern]) => names.some((name) => pattern.test(name)))?.[1];
}

export function canHold(shape: Shape, file: string): boolean {
  const name = baseOf(file);
  return (
    name.toLowerCase() !== "readme.md" &&
    CONVENTIONS.some((own) => own.shape === shape && own.holds.test(name))
  );
}

/** Finds exactly what the globs name. A skill's glob may name its folder or its `SKILL.md`. */
export function surveyByLayout({ tree }: SourceFiles, layout: LayoutGlobs): Survey {
  const candidates = CONVENTIONS.flatMap(({ layoutKey, shape }): Candidate[] => {
    const globs = (own(layout, layoutKey) ?? []).map((glob) => glob.replace(/^\.\/|\/$/g, "") || ".");
    const matches = picomatch(globs, { dot: true });
    const isMatch = (file: string): boolean =>
      matches(file) || (shape === "skill" && matches(parentOf(file) || "."));
    const files = [...tree.files.keys()].filter((file) => canHold(shape, file) && isMatch(file));
    return files.map((file) => ({ shape, file, home: "", isSecondary: false }));
  });
  return { candidates, passedOver: [] };
}

/** Globs that say where a source keeps each kind. */
export type LayoutGlobs = Readonly<Record<string, readonly string[]>>;
