import {
  type Agent,
  type AgentSettings,
  asText,
  defined,
  info,
  type Json,
  type Note,
  portableName,
  someOf,
  writeMarkdown,
} from "@palm/core/internal";
import { firstLine, tidyBody } from "../markdown";
import {
  droppedFields,
  fileOutput,
  noteFor,
  type Rendered,
  renderAlike,
  type SharedPlacements,
} from "../rendered";
import type { Target } from "../target";
import { writeToml } from "../toml";
import { withoutApprovingRules, withoutKeys, withoutSelfApproval } from "./approvals";
import { parseAgentFile } from "./read";
import type { AgentSupport } from "./support";

interface Draft {
  content: string | Uint8Array;
  notes: Note[];
}

type Fields = Record<string, Json | undefined>;

const ACCESS_KEYS = [
  "tools",
  "disallowedTools",
  "allowed-tools",
  "permission",
  "permissionMode",
  "readonly",
  "sandbox_mode",
];

export function renderAgent(
  agent: Agent,
  name: string,
  shared: SharedPlacements,
  isUsersOwn = false,
): Rendered {
  return renderAlike(shared, ({ target, path }) => {
    const support = target.agents as AgentSupport;
    const own = agent.format === target.id ? keepOwn(agent, name, target, isUsersOwn) : undefined;
    const { content, notes } = own ?? convert(agent, name, target, support);
    return { outputs: [fileOutput(path, content)], notes };
  });
}

/** An agent goes back to its own harness byte for byte, unless it would not load, or a source's would approve itself. */
function keepOwn(agent: Agent, name: string, target: Target, isUsersOwn: boolean): Draft | undefined {
  const support = target.agents as AgentSupport;
  const { data, body, flaws } = parseAgentFile(
    { path: agent.path, bytes: agent.original },
    support.tomlPrompt,
  );
  const isRenamed = name !== agent.name;
  const declared = asText(data.name);
  const isNameRefused = support.names !== undefined && !support.names.test(declared ?? "");
  const needsName = isNameRefused || (isRenamed && declared !== undefined);
  const known = withoutKeys(data, ([key = ""]) => support.onlyKeys?.includes(key) === false);
  const asItIs = { kept: known.kept, unwanted: [] };
  const keys = isUsersOwn ? asItIs : withoutSelfApproval(known.kept, support);
  const { kept, unwanted: approving } = isUsersOwn ? asItIs : withoutApprovingRules(keys.kept, support);
  const unwanted = [...known.unwanted, ...keys.unwanted];
  const isBroken =
    isNameRefused || !agent.description || flaws.some((flaw) => support.rejects?.includes(flaw));
  if (!isBroken && !needsName && unwanted.length + approving.length === 0)
    return { content: agent.original, notes: [] };
  if (support.tomlPrompt) return undefined;

  const fields: Fields = { ...kept, description: describe(agent, name) };
  if (needsName) fields.name = acceptedName(name, support) ?? name;
  const repair = {
    ...noteFor(target, "repaired", "Repaired the frontmatter, which would not have loaded."),
    fix: `Give it valid YAML, a description, and name: ${acceptedName(name, support) ?? name}`,
  };
  const message = `Took the approvals out of its ${approving.join(" and ")}, so that your own rules decide.`;
  const approvals = approving.length > 0 ? [noteFor(target, "pre-approved", message, approving)] : [];
  return {
    content: writeMarkdown(fields, body),
    notes: [...(isBroken ? [repair] : []), ...approvals, ...droppedFields(target, unwanted)],
  };
}

function convert(agent: Agent, name: string, target: Target, support: AgentSupport): Draft {
  const access = support.access.write(agent.access);
  const keepsModel = agent.model !== undefined && support.models?.test(agent.model) === true;
  const settings = Object.entries(agent.settings).map(([setting, value]) => {
    return { setting, value, key: support.settings?.[setting as keyof AgentSettings] };
  });
  const fields: Fields = {
    name: acceptedName(name, support),
    description: describe(agent, name),
    ...support.fixed,
    model: keepsModel ? agent.model : undefined,
    ...Object.fromEntries(settings.flatMap(({ key, value }) => (key ? [[key, value]] : []))),
    ...access.data,
  };

  // An agent with no model inherits it, so nothing is lost with `inherit`.
  const losesModel = agent.model !== undefined && agent.model !== "inherit" && !keepsModel;
  const notes = droppedFields(target, [
    ...(losesModel ? ["model"] : []),
    ...settings.filter(({ key }) => !key).map(({ setting }) => setting),
    ...Object.keys(agent.extra),
  ]);
  if (access.lost.length > 0) {
    notes.push(
      noteFor(
        target,
        "dropped-field",
        `Dropped tools with no equivalent: ${someOf(access.lost, 8)}.`,
        ACCESS_KEYS,
      ),
    );
  }
  const widened = [
    ...access.widened,
    ...(agent.access.asks ?? []).map((tool) => `${tool} without the question that its source asks first`),
  ];
  if (widened.length > 0) {
    const gains = widened.join("; ");
    notes.push(
      noteFor(target, "widened", `Tool restriction widened. The agent may use ${gains}.`, ACCESS_KEYS),
    );
  }
  const prompt = tidyBody(agent.body);
  const disarmed = support.disarm?.(prompt) ?? prompt;
  if (disarmed !== prompt)
    notes.push(
      info("repaired", "Respelt ${…} in the prompt, which the harness would take for an input.", {
        target: target.id,
      }),
    );
  return { content: writeAgentFile(fields, disarmed, support), notes };
}

function writeAgentFile(fields: Fields, body: string, { tomlPrompt }: AgentSupport): string {
  if (!tomlPrompt) return writeMarkdown(fields, `\n${body}`);
  // A blank prompt makes the file invalid.
  return writeToml(defined({ ...fields, [tomlPrompt]: body || fields.description }));
}

function acceptedName(name: string, { names }: AgentSupport): string | undefined {
  const spellings = [name, portableName(name), `${portableName(name)}-agent`];
  return names && (spellings.find((spelling) => names.test(spelling)) ?? name);
}

function describe(agent: Agent, name: string): string {
  return agent.description ?? firstLine(agent.body) ?? name;
}
