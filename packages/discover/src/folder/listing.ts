import {
  baseOf,
  decode,
  foldersAbove,
  foldName,
  groupBy,
  isBinary,
  isNeverCopied,
  isTemplateMaterial,
  isTestMaterial,
  isWithin,
  type ListedFile,
  PalmError,
  parentOf,
  type SourceFiles,
  safeFiles,
} from "@palm/core/internal";
import { dependencyFiles, isSkillsOwn } from "./application";
import { type Citation, citationsIn, citedTests, isProse } from "./citations";

/** Which of the files in a skill's folder are the skill's. It grows until its texts cite nothing more. */
export interface Selection {
  root: string;
  /** The folders of the other skills that lie in it. */
  nested: ReadonlySet<string>;
  isApplication: boolean;
  /** What its texts ask for, of all that is copied only then. */
  cited: Set<string>;
  citedTests: Set<string>;
  /** What its scripts read, and the folders that they lie in, since a script may compute paths. These cite nothing. */
  used: Set<string>;
  /** The files whose citations are known. */
  followed: Set<string>;
}

/** Why something is not copied. All but `never` can be overcome by citing it. */
type Reason = "never" | "test" | "template" | "other-skill" | "application";

export interface SkillListing {
  files: ListedFile[];
  leftOut: Map<string, Reason>;
}

export function listFolder(source: SourceFiles, selection: Selection): SkillListing {
  const leftOut = new Map<string, Reason>();
  const ways = new Set(
    [...selection.cited, ...selection.used].flatMap((path) => [path, ...foldersAbove(path)]),
  );
  const listing = source.list(selection.root, (path, isFolder) => {
    const reason = reasonsAgainst(source, selection, path, isFolder).find(
      ([why, from]) => !isOvercome(selection, why, from, path, ways),
    )?.[0];
    if (reason) leftOut.set(path, reason);
    return reason !== undefined;
  });
  const files = safeFiles(listing);
  const collision = [...groupBy(files, ({ path }) => foldName(path)).values()].find(
    ({ length }) => length > 1,
  );
  if (collision) {
    const names = collision.map(({ path }) => path).join(" and ");
    throw new PalmError("E_UNSAFE", `${names} would be one file on macOS and Windows.`);
  }
  return { files, leftOut };
}

/** Each with the file or folder that it is about, which may lie above `path`. */
function reasonsAgainst(
  source: SourceFiles,
  { root, nested, isApplication }: Selection,
  path: string,
  isFolder: boolean,
): [Reason, from: string][] {
  const steps = [path, ...foldersAbove(path)].filter((step) => step.length > root.length);
  const template = steps.find((step) => isTemplateMaterial(step, isFolder || step !== path));
  // At a repository's root, a harness's folder is the repository's own set-up.
  const isOwnSetUp = isFolder && parentOf(path) === "" && !source.tree.partOf;
  if (isNeverCopied(path) && (template !== path || isOwnSetUp)) return [["never", path]];
  if (template && /\.local\.\w+$/.test(path)) return [["never", path]];
  const other = nested.size > 0 ? steps.find((step) => nested.has(realOf(source, step))) : undefined;
  // A harness that finds a second SKILL.md lists that skill once more.
  if (other && baseOf(path) === "SKILL.md") return [["never", path]];
  const reasons: [Reason, string | undefined][] = [
    ["other-skill", other],
    ["application", isApplication && !isSkillsOwn(path) ? steps.at(-1) : undefined],
    ["test", isTestMaterial(path, isFolder) ? path : undefined],
    ["template", template],
  ];
  return reasons.filter((pair): pair is [Reason, string] => pair[1] !== undefined);
}

function realOf(source: SourceFiles, path: string): string {
  const found = source.find(path);
  return found.type === "folder" ? found.real : path;
}

function isOvercome(
  { root, cited, citedTests, used }: Selection,
  reason: Reason,
  from: string,
  path: string,
  ways: ReadonlySet<string>,
): boolean {
  if (reason === "never") return false;
  if (reason === "test") return [path, ...foldersAbove(path)].some((step) => citedTests.has(step));
  // Citing `templates/` takes all that is in it, while citing `skills/` does not take the skills.
  const top = reason === "template" ? root : from;
  return (
    ways.has(path) ||
    foldersAbove(path).some(
      (folder) => (cited.has(folder) || (reason !== "template" && used.has(folder))) && isWithin(folder, top),
    )
  );
}

/** A text that names one of these means the user's. */
const USERS_FILE = /^(?:(?:CLAUDE|AGENTS|GEMINI|README|CHANGELOG)\.md|\.git(?:ignore|attributes))$/;

/** An installer names everything in its repository, and its job is palm's. */
const INSTALLER = /^(?:setup|install)(?:\.sh)?$/;

/** Adds to the selection what the listed files cite. True if that is anything new. */
export function followCitations(
  source: SourceFiles,
  selection: Selection,
  { files, leftOut }: SkillListing,
  contents: ReadonlyMap<string, Uint8Array>,
): boolean {
  const { root, cited, followed, isApplication } = selection;
  const sizeOf = (): number => cited.size + selection.citedTests.size + selection.used.size;
  const before = sizeOf();
  const withheld = groupBy(leftOut.keys(), (path) => leftOut.get(path));
  const tests = withheld.get("test") ?? [];
  const envFiles = (withheld.get("template") ?? []).filter((path) => baseOf(path).startsWith(".env"));
  const mayCite = [...withheld.keys()].some((reason) => reason !== "never" && reason !== "test");
  if (!mayCite && tests.length === 0) return false;
  for (const { path, real } of files) {
    const bytes = contents.get(real);
    const isMarkdown = /\.md$/i.test(path);
    const isCited = [path, ...foldersAbove(path)].some((step) => cited.has(step));
    // An application's other documents are about the application, and lead only to further documents.
    const speaks = isApplication ? isSkillsOwn(path) || (isCited && isScript(source, path)) : isMarkdown;
    if (!bytes || isBinary(bytes) || !(speaks || (isMarkdown && isCited))) continue;
    const text = decode(bytes);
    if (speaks && isMarkdown) {
      for (const test of citedTests(source, root, tests, text)) selection.citedTests.add(test);
      for (const file of envFiles) if (text.includes(baseOf(file))) cited.add(file);
    }
    if (!mayCite || followed.has(path)) continue;
    followed.add(path);
    for (const citation of citationsIn(source, root, path, text))
      if (speaks || isProse(citation.path)) take(source, selection, citation);
  }
  return sizeOf() > before;
}

function isScript({ tree }: SourceFiles, path: string): boolean {
  return /\.(?:sh|bash|[cm]?[jt]s|py|rb)$/.test(path) || tree.files.get(path) === "executable";
}

function take(source: SourceFiles, selection: Selection, { path, isFolder, isRun, isData }: Citation): void {
  const { root, nested, isApplication, cited, used } = selection;
  const isUsers =
    parentOf(path) === root && (isFolder ? isTemplateMaterial(path, true) : USERS_FILE.test(baseOf(path)));
  if (isUsers || INSTALLER.test(path) || nested.has(realOf(source, path))) return;
  (isData ? used : cited).add(path);
  if (!isRun || !isScript(source, path)) return;
  if (parentOf(path) !== root) used.add(parentOf(path));
  if (isApplication) for (const file of dependencyFiles(source)) cited.add(file);
}
