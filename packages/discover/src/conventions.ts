import { baseOf, foldersAbove, parentOf, type SourceFiles } from "@palm/core";
import type { Catalog, Shape } from "./offer";

export interface Candidate {
  shape: Shape;
  /** The file to read: for a skill, its `SKILL.md`. */
  file: string;
  /** It lies in a harness's own folder, such as `.claude/`. */
  isInHarnessFolder: boolean;
}

export interface Survey {
  candidates: Candidate[];
  passedOver: Catalog["passedOver"];
}

/** A file is of a shape by its ending anywhere, or by its folder when it has one of the plainer endings. */
const CONVENTIONS: readonly {
  shape: Shape;
  anywhere: RegExp;
  folders: readonly string[];
  inFolder: RegExp;
}[] = [
  { shape: "agent", anywhere: /\.(agent|chatmode)\.md$/, folders: ["agents"], inFolder: /\.(md|toml)$/ },
  { shape: "command", anywhere: /\.prompt\.md$/, folders: ["commands", "prompts"], inFolder: /\.(md|toml)$/ },
  {
    shape: "instruction",
    anywhere: /\.(instructions\.md|mdc)$/,
    folders: ["rules", "instructions"],
    inFolder: /\.md$/,
  },
];

const NOT_AN_ENTITY =
  /^(?:_|(?:README|LICENSE|CHANGELOG|CONTRIBUTING)(?:[._-][\w-]+)?\.md$|(?:AGENTS|CLAUDE|GEMINI)\.md$)/;

const SIDE_FOLDERS: readonly (readonly [RegExp, string])[] = [
  [/^(tests?|__tests__|testdata|(__)?fixtures(__)?)$/, "test data"],
  [/^templates?$/, "a template"],
  [/^(docs?|website)$/, "documentation"],
  [/^(node_modules|\.palm)$/, "a copy of another package"],
];

/** Finds entities by where they lie and how they are named. */
export function surveyByConvention({ tree }: SourceFiles): Survey {
  const paths = [...tree.files.keys()];
  // A skill at the root has the whole repository as its folder, and hides nothing in it.
  const skillFolders = new Set(paths.filter((path) => path.endsWith("/SKILL.md")).map(parentOf));
  const survey: Survey = { candidates: [], passedOver: [] };
  for (const file of paths) {
    const match = matchConvention(file);
    if (!match) continue;
    const own = match.shape === "skill" ? parentOf(file) : file;
    if (foldersAbove(own).some((folder) => skillFolders.has(folder))) {
      if (match.shape === "skill") survey.passedOver.push({ path: file, reason: "part of another skill" });
      continue;
    }
    const reason = sideReason(match.above);
    if (reason) survey.passedOver.push({ path: file, reason });
    else
      survey.candidates.push({
        shape: match.shape,
        file,
        isInHarnessFolder: match.above.some(isHarnessFolder),
      });
  }
  return survey;
}

/** `above` is the folders that lead to the conventional one. Those below it are categories, whatever their names. */
function matchConvention(file: string): { shape: Shape; above: string[] } | undefined {
  const name = baseOf(file);
  const folders = file.split("/").slice(0, -1);
  const upTo = (names: readonly string[]): string[] => {
    const index = folders.findIndex((folder) => names.includes(folder));
    return index === -1 ? folders : folders.slice(0, index);
  };
  if (name === "SKILL.md") return { shape: "skill", above: upTo(["skills"]) };
  if (NOT_AN_ENTITY.test(name) || name.toLowerCase() === "readme.md") return undefined;
  const innermost =
    folders.findLast((folder) => CONVENTIONS.some((rule) => rule.folders.includes(folder))) ?? "";
  const convention =
    CONVENTIONS.find(({ anywhere }) => anywhere.test(name)) ??
    CONVENTIONS.find((rule) => rule.folders.includes(innermost) && rule.inFolder.test(name));
  if (!convention || folders.slice(upTo(convention.folders).length).includes("references")) return undefined;
  return { shape: convention.shape, above: upTo(convention.folders) };
}

function sideReason(folders: readonly string[]): string | undefined {
  // `plugins/docs` is a plugin that happens to be called that.
  const plain = folders.filter((_, index) => folders[index - 1] !== "plugins");
  return SIDE_FOLDERS.find(([pattern]) => plain.some((folder) => pattern.test(folder)))?.[1];
}

function isHarnessFolder(folder: string): boolean {
  return folder.startsWith(".") && folder !== ".apm";
}
