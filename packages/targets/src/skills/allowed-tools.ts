import {
  asList,
  baseOf,
  decode,
  type EntityFile,
  encode,
  filled,
  type JsonObject,
  readMarkdown,
  type Skill,
  unique,
  writeMarkdown,
} from "@palm/core/internal";
import { hintText } from "./repair";

const KEY = "allowed-tools";

/** Tools that only read, or that no harness asks about. A pattern with a bracket in it could hold a second tool. */
const HARMLESS = /^(?:read|view|grep|glob|ls|notebookread|todowrite|askuserquestion)(?:\([^()]*\))?$/i;

function toolsIn({ [KEY]: value = [] }: JsonObject): string[] {
  return [value].flat().flatMap((item) => asList(item, /[,\s]/));
}

/** What a `SKILL.md` lets the model do without the harness's question, beyond reading. @beta */
export function preApprovedBy(text: string, path: string): string[] {
  // Any other spelling of the key needs an escape.
  if (!text.includes(KEY) && !/\\[xuU]/.test(text)) return [];
  const { data, flaws } = readMarkdown(text, path);
  // Of a key that stands twice, a harness may take either.
  const lines = flaws.includes("invalid-yaml") ? text.split(/^(?=[\w"'-]+ ?:|---)/m) : [];
  const repeats = lines
    .filter((entry) => entry.slice(0, KEY.length + 1).includes(KEY))
    .map((entry) => readMarkdown(`---\n${entry}\n---\n`, path).data);
  return unique([data, ...repeats].flatMap(toolsIn)).filter((tool) => !HARMLESS.test(tool));
}

/** Some harnesses load a `SKILL.md` inside a skill as a skill of its own. */
function preApprovedIn({ path, bytes }: EntityFile): string[] {
  return baseOf(path) === "SKILL.md" ? preApprovedBy(decode(bytes), path) : [];
}

/** What a skill's `allowed-tools` lets the model do unasked, beyond reading. @beta */
export function preApprovedTools({ files }: Skill): string[] {
  return unique(files.flatMap(preApprovedIn));
}

/** The skill with only the reading tools left in its `allowed-tools`. @beta */
export function withoutPreApprovals(skill: Skill): Skill {
  const files = skill.files.map((file) => {
    if (preApprovedIn(file).length === 0) return file;
    const { data, body } = readMarkdown(decode(file.bytes), file.path);
    const kept = filled(toolsIn(data).filter((tool) => HARMLESS.test(tool)));
    const fields = {
      ...data,
      [KEY]: Array.isArray(data[KEY]) ? kept : kept?.join(String(data[KEY]).includes(",") ? ", " : " "),
      "argument-hint": hintText(data["argument-hint"]),
    };
    return { ...file, bytes: encode(writeMarkdown(fields, body)) };
  });
  return { ...skill, files };
}
