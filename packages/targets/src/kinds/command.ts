import {
  asText,
  decode,
  droppedKeys,
  encode,
  isPlainName,
  type JsonObject,
  type Note,
  omit,
  pickBy,
  portableName,
  readMarkdown,
  type Skill,
  toLf,
  warning,
  writeMarkdown,
} from "@palm/core/internal";
import type { InputFile } from "../agents/read";
import { firstLine } from "../markdown";
import { embeddedInvocations } from "../programs/embedded";
import { withoutInlineShell } from "../shell/inline";
import { hintText } from "../skills/repair";
import { parseToml } from "../toml";
import { stemOf } from "./formats";
import type { Reading } from "./handler";

interface Command {
  data: JsonObject;
  body: string;
  /** The keys that mean the same in a skill. */
  kept: readonly string[];
  notes: Note[];
}

const SKILL_KEYS = [
  "argument-hint",
  "allowed-tools",
  "disable-model-invocation",
  "user-invocable",
  "license",
  "context",
  "effort",
  "hooks",
];

/** Reads a command or prompt file, in any harness's format, as a skill. */
export function readCommand(file: InputFile): Reading<Skill> {
  const name = portableName(stemOf(file.path));
  const { data, body, kept, notes } = parseCommand(file);
  const description = asText(data.description) ?? firstLine(body) ?? name;
  const others = omit(data, ["name", "description"]);
  const fields = pickBy(others, (_, key) => kept.includes(key));
  const hint = hintText(fields["argument-hint"]);
  const text = writeMarkdown({ name, description, ...fields, "argument-hint": hint }, body);

  // Claude Code also answers to this name.
  const declared = asText(data.name) ?? "";
  const dropped = Object.keys(omit(others, kept));
  notes.push(...droppedKeys(dropped));
  if (dropped.includes("tools"))
    notes.push(warning("widened", "A skill cannot limit tools as this prompt did.", { fields: ["tools"] }));
  const files = [{ path: "SKILL.md", bytes: encode(text), executable: false }];
  return {
    entity: { kind: "skill", name, path: file.path, description, files, isCommand: true },
    notes,
    declared: isPlainName(declared) ? declared : undefined,
    markdown: { data, body },
    invocations: embeddedInvocations({ data: fields, body }, "skill"),
  };
}

function parseCommand({ path, bytes }: InputFile): Command {
  const text = toLf(decode(bytes));
  if (path.endsWith(".toml")) return parseTomlCommand(text, path);
  const { data, body } = readMarkdown(text, path);
  if (path.endsWith(".prompt.md"))
    return { data, body: withoutInlineShell(body), kept: ["argument-hint"], notes: [] };
  const isClaudeModel = /^(sonnet|opus|haiku|inherit|claude-[\w.-]+)$/.test(asText(data.model) ?? "");
  const kept = [...SKILL_KEYS, ...(isClaudeModel ? ["model"] : []), ...(data.context ? ["agent"] : [])];
  return { data, body, kept, notes: [] };
}

function parseTomlCommand(text: string, path: string): Command {
  const { prompt, ...data } = parseToml(text, path);
  const body = `${asText(prompt) ?? ""}\n`.replaceAll("{{args}}", "$ARGUMENTS");
  const message = "A skill does not expand !{…} or @{…}, so the model sees them as text.";
  const notes = /[!@]\{/.test(body) ? [warning("unsupported", message, { fields: ["!{", "@{"] })] : [];
  return { data, body: withoutInlineShell(body), kept: [], notes };
}
