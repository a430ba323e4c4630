import { isSafePath, lineEndOf, PalmError, sortBy, toLf, withoutBom } from "@palm/core/internal";
import { applyPatch, createPatch, OMIT_HEADERS, parsePatch, reversePatch, type StructuredPatch } from "diff";

/** Texts by their path in a source. Undefined stands for no file. */
export type Texts = ReadonlyMap<string, string | undefined>;

/** A patch file: a diff that `git apply` takes, below comments that say what it is against. */
export interface Patch {
  /** The commit of the source that it was made against. A folder has none. */
  base?: string;
  files: { path: string; isDeleted: boolean; isExecutable: boolean; diff: StructuredPatch }[];
}

const NO_FILE = "/dev/null";

export function readPatch(saved: string, file: string): Patch {
  const text = toLf(withoutBom(saved));
  const executables = [...text.matchAll(/^new file mode 100755\n.*\n\+\+\+ b\/(.*)/gm)].map(
    ([, path]) => path,
  );
  const diffs = parsed(text, file).filter(({ oldFileName }) => oldFileName !== undefined);
  if (text.trim() === "") throw new PalmError("E_PARSE", `${file} is empty. Restore it from git.`);
  if (diffs.length === 0 && /^[^#\n]/m.test(text))
    throw new PalmError("E_PARSE", `${file} is no patch: it has no line that starts with "--- ".`);
  const files = diffs.map((diff) => {
    const isDeleted = diff.newFileName === NO_FILE;
    const path = ((isDeleted ? diff.oldFileName : diff.newFileName) ?? "").replace(/^[ab]\//, "");
    if (!isSafePath(path))
      throw new PalmError("E_UNSAFE", `${file} changes ${path}, which is not inside its source.`);
    return { path, isDeleted, isExecutable: executables.includes(path), diff };
  });
  return { base: /^# base: ([0-9a-f]{40,64})\s*$/m.exec(text)?.[1], files };
}

function parsed(text: string, file: string): StructuredPatch[] {
  try {
    return parsePatch(text);
  } catch (error) {
    throw new PalmError(
      "E_PARSE",
      `${file} is no whole patch: ${(error as Error).message}. Restore it from git.`,
    );
  }
}

/** The patch that makes `after` out of `before`. Line ends do not count. */
export function printPatch(
  { entity, base, executables }: { entity: string; base?: string; executables: ReadonlySet<string> },
  before: Texts,
  after: Texts,
): string {
  const sections = sortBy(changedPaths(before, after), String).map((path) => {
    const [old, now] = [before.get(path), after.get(path)];
    const mode = `file mode ${executables.has(path) ? "100755" : "100644"}\n`;
    const state = old === undefined ? `new ${mode}` : now === undefined ? `deleted ${mode}` : "";
    const hunks = createPatch("", toLf(old ?? ""), toLf(now ?? ""), "", "", {
      context: 3,
      headerOptions: OMIT_HEADERS,
    });
    const [from, to] = [old === undefined ? NO_FILE : `a/${path}`, now === undefined ? NO_FILE : `b/${path}`];
    return `diff --git a/${path} b/${path}\n${state}--- ${from}\n+++ ${to}\n${hunks.replace(/^\n$/, "")}`;
  });
  return [
    `# Changes to ${entity}, which palm applies to its source.\n`,
    base ? `# base: ${base}\n` : "",
    ...sections,
  ].join("");
}

export function changedPaths(before: Texts, after: Texts): string[] {
  const plain = (text: string | undefined): string | undefined => text && toLf(text);
  return [...after.keys()].filter((path) => plain(before.get(path)) !== plain(after.get(path)));
}

/**
 * The patched files, or undefined where a hunk does not fit. A file that has the changes already stays as it is.
 * `fuzzFactor` is how many lines around a change may differ.
 */
export function patchedTexts({ files }: Patch, texts: Texts, fuzzFactor = 0): Texts | undefined {
  const patched = files.map(({ path, isDeleted, diff }): [string, string | undefined | false] => {
    const old = texts.get(path);
    if (old === undefined && diff.oldFileName !== NO_FILE) return [path, isDeleted && undefined];
    const plain = toLf(old ?? "");
    const [forward, back] = [diff, reversePatch(diff)].map((one) => applyPatch(plain, one, { fuzzFactor }));
    // An addition fits a second time, where a removal would not.
    const isDone =
      !isDeleted &&
      old !== undefined &&
      back !== false &&
      (forward === false || String(back).length < plain.length);
    if (isDone) return [path, old];
    if (typeof forward !== "string" || (diff.oldFileName === NO_FILE && old !== undefined))
      return [path, false];
    return [path, isDeleted ? undefined : forward.replaceAll("\n", lineEndOf(old ?? ""))];
  });
  return patched.some(([, text]) => text === false)
    ? undefined
    : new Map(patched as [string, string | undefined][]);
}

export function addedLines({ hunks }: StructuredPatch): string[] {
  return hunks.flatMap(({ lines }) => lines.flatMap((line) => (line.startsWith("+") ? line.slice(1) : [])));
}
