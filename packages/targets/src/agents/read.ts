import {
  type Agent,
  type AgentSettings,
  asText,
  decode,
  type JsonObject,
  leftOver,
  type Markdown,
  omit,
  readMarkdown,
} from "@palm/core/internal";
import type { Target } from "../target";
import { parseToml } from "../toml";
import type { AgentSupport } from "./support";

/** An agent's keys and prompt, from Markdown or TOML. @beta */
export function parseAgentFile({ path, bytes }: InputFile, promptKey = "developer_instructions"): Markdown {
  if (!path.endsWith(".toml")) return readMarkdown(decode(bytes), path);
  const data = parseToml(decode(bytes), path);
  return { data: omit(data, [promptKey]), body: `${asText(data[promptKey]) ?? ""}\n`, flaws: [] };
}

export function toAgent(file: InputFile, markdown: Markdown, name: string, format: Target): Agent {
  const { data, body } = markdown;
  const support = format.agents;
  const neutral = ["name", "description", "model", ...Object.values(support?.settings ?? {})];
  const implied = Object.keys(support?.fixed ?? {}).filter((key) => data[key] === support?.fixed?.[key]);
  return {
    kind: "agent",
    name,
    title: asText(data.name),
    path: file.path,
    description: asText(data.description),
    format: format.id,
    original: file.bytes,
    body,
    access: support?.access.read(data) ?? { deny: [], readonly: false },
    model: Array.isArray(data.model) ? data.model.join(", ") : asText(data.model),
    settings: readSettings(data, support),
    extra: leftOver(markdown, [...neutral, ...implied, ...(support?.access.keys ?? [])]),
  };
}

function readSettings(data: JsonObject, support: AgentSupport | undefined): AgentSettings {
  const read = (setting: keyof AgentSettings): unknown => data[support?.settings?.[setting] ?? ""];
  const [maxTurns, temperature, background] = [read("maxTurns"), read("temperature"), read("background")];
  return {
    ...(typeof maxTurns === "number" && { maxTurns }),
    ...(typeof temperature === "number" && { temperature }),
    ...(typeof background === "boolean" && { background }),
  };
}

/** A file of a source or of a harness. */
export interface InputFile {
  /** Its name and folder help to tell its kind and format. */
  path: string;
  bytes: Uint8Array;
}
