import { attempt, BOM, encode, enforceLimit, type Json, PalmError, withoutBom } from "@palm/core/internal";
import { cannotSplice } from "./errors";
import { readJson, readJson5 } from "./json/read";
import { readLineList } from "./line-list";
import { applyChange, planEdits } from "./plan";
import { readToml } from "./toml/read";
import type {
  DocumentChange,
  DocumentFormat,
  DocumentOptions,
  DocumentReader,
  Edit,
  KeyPath,
  ParsedText,
} from "./types";
import { sameValue } from "./values";
import { readYaml } from "./yaml/read";

export { entriesAt, nameOfEntry } from "./containers";
export type { DocumentFormat, DocumentOptions, Edit, KeyPath } from "./types";
export { valueAt } from "./values";

const JSON_ADVICE = "Check that the value to write is plain JSON, or make the change by hand.";

/** `advice` is for the user when an edit does not read back as intended. */
const FORMATS: Record<DocumentFormat, { read: DocumentReader; advice: string }> = {
  json: { read: readJson, advice: JSON_ADVICE },
  jsonc: { read: readJson, advice: JSON_ADVICE },
  json5: { read: readJson5, advice: JSON_ADVICE },
  lines: { read: readLineList, advice: "Each value must be one line of text that does not start with #." },
  toml: { read: readToml, advice: "Write it as a [table] with one key on each line." },
  yaml: { read: readYaml, advice: "Write it as plain keys and lists, without anchors, aliases or tags." },
};

/** The plain value of a text, or undefined if it is blank or holds only comments. */
export function parseDocument(text: string, options: DocumentOptions): Json | undefined {
  return read(text, options).value;
}

/**
 * The text with the edits made and every other byte kept. All paths refer to the original text.
 * The result is parsed again, and `E_PARSE` is thrown unless it holds exactly the intended value.
 */
export function editDocument(text: string, edits: readonly Edit[], options: DocumentOptions): string {
  const before = read(text, options);
  const change = planEdits(before, edits, options.file);
  if (!change) return text;
  const edited = (text.startsWith(BOM) ? BOM : "") + before.splice(change);
  const expected = before.expected ? before.expected(change) : applyChange(before.value, change);
  const after = attempt(() => read(edited, options));
  if (after instanceof PalmError && after.code === "E_LIMIT") throw after;
  if (after instanceof PalmError || !sameValue(after.value, expected)) {
    throw cannotSplice(options.file, commonPath(change), FORMATS[options.format].advice);
  }
  return edited;
}

/** One format's view of a text. Its offsets leave out a BOM. */
export function read(text: string, options: DocumentOptions): ParsedText {
  // A code unit takes one to three bytes, so a text too long in code units need not be encoded.
  enforceLimit("configBytes", text.length, options.file);
  if (/[^\0-\x7f]/.test(text)) enforceLimit("configBytes", encode(text).length, options.file);
  return FORMATS[options.format].read(withoutBom(text), options);
}

/** The deepest path that holds the whole change. */
function commonPath(change: DocumentChange): KeyPath {
  if (change.kind !== "inside") return [];
  const [only, other] = change.changes;
  if (!only || other || change.added.size > 0) return change.path;
  return only[1].kind === "inside" ? commonPath(only[1]) : [...change.path, only[0]];
}
