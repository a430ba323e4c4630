import { lineAt, nearest, PalmError } from "@palm/core/internal";
import { type Document, isMap, isNode, isScalar, isSeq } from "yaml";
import type * as z from "zod";
import { keysAt } from "./schema";

type Issue = z.core.$ZodIssue;

interface Context {
  schema: z.ZodType;
  document: Document;
  text: string;
  file: string;
}

const TYPE_NAMES: Record<string, string> = {
  array: "a list, such as [a, b]",
  object: "a map of keys and values",
  record: "a map of keys and values",
  string: "one value",
  boolean: "true or false",
};

/** Words the most telling of zod's issues for someone who edits the file by hand. */
export function explainIssue(issues: readonly Issue[], context: Context): PalmError {
  const all = issues.flatMap(unfold);
  // A misspelt key also shows as a missing one, and the misspelling is the cause.
  const issue = all.find(({ code }) => code === "unrecognized_keys") ?? (all[0] as Issue);
  const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  const line = lineAt(context.text, offsetOf(context.document.contents, path));
  return new PalmError("E_PARSE", `${context.file}:${line}: ${describe(issue, context.schema)}`);
}

/** An entry is a name or a map. When it is neither, what is wrong with it as a map says more. */
function unfold(issue: Issue): Issue[] {
  const inner = issue.code === "invalid_union" ? issue.errors.at(-1) : undefined;
  return inner?.flatMap((child) => unfold({ ...child, path: [...issue.path, ...child.path] })) ?? [issue];
}

function describe(issue: Issue, schema: z.ZodType): string {
  const key = issue.path.findLast((step) => typeof step === "string");
  const subject =
    key === undefined
      ? "the file"
      : `${typeof issue.path.at(-1) === "number" ? "each item of " : ""}"${key}"`;
  switch (issue.code) {
    case "unrecognized_keys":
      return unknown("key", issue.keys[0] ?? "", keysAt(schema, issue.path));
    case "invalid_value":
      return unknown(key === "targets" ? "target" : "value", String(issue.input), issue.values.map(String));
    case "invalid_type":
      if (issue.input === undefined) return `${subject} is missing.`;
      return `${subject} must be ${TYPE_NAMES[issue.expected] ?? issue.expected}.`;
    case "invalid_key":
      return `${subject} must be letters, digits, dots, hyphens and underscores.`;
    default:
      return issue.code === "custom" ? `${subject} ${issue.message}.` : `${subject} is empty.`;
  }
}

function unknown(noun: string, word: string, valid: readonly string[]): string {
  const [guess] = nearest(word, valid, 1);
  return `unknown ${noun} "${word}". ${guess ? `Did you mean "${guess}"?` : `Use one of: ${valid.join(", ")}.`} If a newer palm wrote it, upgrade palm.`;
}

/** Where the deepest part of `path` that exists begins. */
function offsetOf(node: unknown, path: readonly PropertyKey[], fallback = 0): number {
  const [step, ...rest] = path;
  if (isMap(node)) {
    const pair = node.items.find(({ key }) => isScalar(key) && key.value === step);
    if (isScalar(pair?.key)) return offsetOf(pair.value, rest, pair.key.range?.[0]);
  }
  const item = isSeq(node) && typeof step === "number" ? node.items[step] : undefined;
  return isNode(item) ? offsetOf(item, rest, item.range?.[0]) : fallback;
}
