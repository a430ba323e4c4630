import {
  type Agent,
  asText,
  encode,
  type Invocation,
  isPlainName,
  type JsonObject,
} from "@palm/core/internal";
import { type InputFile, parseAgentFile, toAgent } from "../agents/read";
import { renderAgent } from "../agents/render";
import { embeddedInvocations } from "../programs/embedded";
import type { Target } from "../target";
import { formatsFor, ownerOfFolder, safeName, soleFile, stemOf } from "./formats";
import type { KindHandler } from "./handler";

export const agent: KindHandler<Agent> = {
  form: "file",
  synonyms: [],
  entryKeys: [],
  options: [],
  conventions: [
    {
      shape: "agent",
      layoutKey: "agents",
      holds: /\.(md|toml)$/,
      anywhere: /\.(agent|chatmode)\.md$/,
      folders: ["agents", "agent"],
      inFolder: /\.(md|toml)$/,
    },
  ],
  // An agent takes the name in its frontmatter, if that can be a file name.
  read(file, { format, formats }) {
    const markdown = parseAgentFile(file);
    const target = format ?? agentFormatOf(file.path, markdown.data, formatsFor(file.path, "agent", formats));
    const declared = asText(markdown.data.name);
    const name = declared !== undefined && isPlainName(declared) ? declared : safeName(stemOf(file.path));
    const entity = toAgent(file, markdown, name, target as Target);
    return [{ entity, notes: [], declared, markdown, invocations: embeddedInvocations(markdown, "agent") }];
  },
  render: renderAgent,
  invocations: ({ path, original }) => invocationsIn({ path, bytes: original }),
  runsInText: ({ path, text }) => invocationsIn({ path, bytes: encode(text) }),
  files: soleFile,
  template: (name) => ({
    [`agents/${name}.md`]: `---
name: ${name}
description: Say what this agent is for. The model hands work to it by this line.
# Without a tools line it may use every tool.
# tools: Read, Grep, Glob
---

Write the agent's instructions here.
`,
  }),
};

function invocationsIn(file: InputFile): Invocation[] {
  return embeddedInvocations(parseAgentFile(file), "agent");
}

function agentFormatOf(path: string, data: JsonObject, formats: readonly Target[]): Target | undefined {
  const recognising = formats.filter(({ agents }) => agents?.recognises(path, data));
  const owners = formats.filter((target) => !target.agents?.sharesFolder || recognising.includes(target));
  // Formats can have a tool's name in common, so one must know the whole list unless the file's name shows it.
  const isCertain = ({ agents }: Target): boolean =>
    agents?.recognises(path, {}) || !agents?.access.read(data).allow?.some(({ type }) => type === "unknown");
  return ownerOfFolder(path, "agent", owners) ?? recognising.find(isCertain) ?? recognising[0] ?? formats[0];
}
