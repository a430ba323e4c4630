import { below, isWithin, joinPath, parentOf, resolvePath, type SourceFiles } from "@palm/core/internal";

/** A file or folder of a skill that one of its texts names. */
export interface Citation {
  path: string;
  isFolder: boolean;
  /** The text has the model run it. */
  isRun: boolean;
  /** A script only reads it, so what it names in turn is not needed. */
  isData?: boolean;
}

const URL = /\b[a-z]{2,10}:\/\/\S+/g;
const CODE_COMMENT = /^[ \t]*(?:#|\/\/|\/?\*).*/gm;
const PROSE_COMMENT = /<!--.{0,500}?-->/g;
const WORD = /[\p{L}\p{N}_@+./-]{2,300}/gu;
const RUNNER =
  /(?:\b(?:node|deno|bun|tsx|ts-node|python3?|ruby|perl|php|bash|sh|zsh|source|run)(?: -\S+)* ["']?\S*)$/;
const MODULE = /(?:\bpython3? -m|^[ \t]*(?:from|import)) (\w+)/gm;
const ENDINGS = ["", ".js", ".ts", ".mjs", ".cjs", ".py"];

export const isProse = (path: string): boolean => /\.(?:mdx?|txt|rst)$/i.test(path);

/** What the text of `file` names in the skill at `root`. A path may have anything before it, such as where the skill is installed. */
export function citationsIn(source: SourceFiles, root: string, file: string, written: string): Citation[] {
  const isCode = !isProse(file);
  const text = written.replace(URL, "").replace(isCode ? CODE_COMMENT : PROSE_COMMENT, "");
  const names = new Set([root, parentOf(file)].flatMap((folder) => source.names(folder)));
  const lookUp = (word: string): string | undefined => {
    const steps = word.split("/");
    const tails = steps.flatMap((step, index) =>
      names.has(step) || (index === 0 && /^\.\.?$/.test(step)) ? steps.slice(index).join("/") : [],
    );
    const spellings = tails.flatMap((tail) => (isCode ? ENDINGS.map((ending) => tail + ending) : tail));
    return spellings
      .flatMap((tail) => [parentOf(file), root].flatMap((folder) => resolvePath(folder, tail) ?? []))
      .find(
        (path) => isWithin(path, root) && below(path, root) !== "" && source.find(path).type !== "missing",
      );
  };
  const cited = [...text.matchAll(WORD)].flatMap(({ 0: match, index }): Citation | [] => {
    const word = match.replace(/(?<![./])\.+$/, "");
    const path = lookUp(word);
    if (path === undefined) return [];
    const isFolder = source.find(path).type === "folder";
    const before = text.slice(Math.max(0, index - 80), index);
    const isMeant = isCode
      ? namesInCode(word, path, file, before)
      : !isFolder || namesFolder(word, below(path, root), before);
    if (!isMeant) return [];
    const isCalled = RUNNER.test(before);
    const isProgram =
      source.tree.files.get(path) === "executable" || /^(?:scripts|bin)\//.test(below(path, root));
    return {
      path,
      isFolder,
      isRun: !isCode && (isCalled || isProgram),
      isData:
        isCode &&
        (isFolder ? !source.names(path).some((name) => /^index\.[cm]?[jt]s$/.test(name)) : isProse(path)),
    };
  });
  const modules = [...text.matchAll(MODULE)].flatMap(([, name = ""]) =>
    [name, `${name}.py`, `src/${name}`]
      .flatMap((inside) => [root, parentOf(file)].map((folder) => joinPath(folder, inside)))
      .flatMap((path): Citation | [] => {
        const { type } = source.find(path);
        const isPython = path.endsWith(".py") || source.names(path).some((inner) => inner.endsWith(".py"));
        return type !== "missing" && isPython ? { path, isFolder: type === "folder", isRun: false } : [];
      }),
  );
  return [...cited, ...modules];
}

/** Code is full of words, so only a path counts: a written one, a piece that is joined to one, or a neighbour's name. */
function namesInCode(word: string, path: string, file: string, before: string): boolean {
  const isJoined = /(?:(?:join|resolve|open|Path)\([^\n]*|\/ ?)["']$/.test(before);
  return (
    /\w\/|\.\//.test(word) ||
    (/[})"]$/.test(before) && word.startsWith("/")) ||
    isJoined ||
    (parentOf(path) === parentOf(file) && /\w[.-]\w/.test(word))
  );
}

/** In a sentence a folder's bare name is just a word, and `/name` is a command. */
function namesFolder(word: string, folder: string, before: string): boolean {
  const isQuoted = word === folder && /[`"']$/.test(before);
  const isFromVariable = word.includes("/") && /[$}]$/.test(before);
  return isQuoted || isFromVariable || folder.includes("/") || /^\.\.?\/|\/\.?$/.test(word);
}

/** The test folders and files that a text points into: it links to one, or names something that is really in it. */
export function citedTests(
  source: SourceFiles,
  root: string,
  tests: readonly string[],
  text: string,
): string[] {
  return tests.filter((path) => {
    const inside = below(path, root);
    const children = source.names(path).map((name) => joinPath(inside, name));
    const links = [`](${inside})`, `](${inside}/)`, `./${inside}/`, `\`${inside}/\``];
    return (children.length > 0 ? [...children, ...links] : [inside]).some((mention) =>
      text.includes(mention),
    );
  });
}
