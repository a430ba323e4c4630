import {
  type Activation,
  asList,
  defined,
  type Json,
  type JsonObject,
  type Tool,
  writeFields,
} from "@palm/core/internal";
import { toolListFormat } from "../agents/tool-list";
import { WRAPPER } from "../bridge/wrapper";
import { rows, sameNames } from "../hooks/support";
import { ALWAYS } from "../instructions/support";
import { DISABLED, ENABLED, skillsIn } from "../loads/support";
import { braced, serverMap, writePlain } from "../servers/formats";
import { KEBAB_CASE } from "../skills/support";
import type { Target } from "../target";

const CHECKED = "documentation, November 2026";

const INCLUSIONS: Record<Activation, string> = {
  always: "always",
  glob: "fileMatch",
  request: "auto",
  manual: "manual",
};
const ACTIVATIONS = Object.keys(INCLUSIONS) as Activation[];
const SERVERS = serverMap("mcpServers");

export const kiro: Target = {
  id: "kiro",
  name: "Kiro",
  aliases: ["kiro-cli"],
  checked: CHECKED,
  homes: { kiro: { default: ".kiro" } },
  signs: { project: [".kiro"], global: ["<kiro>"] },
  steps: [
    { kinds: ["mcp"], text: 'A variable is read once you add it to the setting "Mcp Approved Env Vars".' },
  ],
  alsoReads: [{ kind: "instruction", path: "AGENTS.md" }],

  skills: {
    places: { project: ".kiro/skills/<n>", global: "<kiro>/skills/<n>" },
    rejects: [
      "no-frontmatter",
      "odd-fence",
      "invalid-yaml",
      "no-name",
      "other-name",
      "no-description",
      "long-description",
    ],
    names: KEBAB_CASE,
    commands: { expandsArguments: false },
  },

  agents: {
    places: { project: ".kiro/agents/<n>.md", global: "<kiro>/agents/<n>.md" },
    recognises: (_, data) => ["includeMcpJson", "includePowers", "excludedTools"].some((key) => key in data),
    names: /./,
    access: toolListFormat({
      everything: ["*"],
      names: {
        read: "read",
        grep: "read",
        glob: "read",
        list: "read",
        write: "write",
        edit: "write",
        notebook: "write",
        shell: "shell",
        fetch: "web",
        search: "web",
        delegate: "subagent",
      },
      aliases: {
        "@builtin": ["read", "grep", "glob", "write", "edit", "shell", "fetch", "search", "delegate"],
      },
      readOther(name) {
        const [, server, tool = "*"] = /^@([\w.-]+)(?:\/(.+))?$/.exec(name) ?? [];
        return server ? { type: "mcp", server, tool } : undefined;
      },
      writeServer: (server, tool) =>
        server === "*" ? undefined : `@${server}${tool === "*" ? "" : `/${tool}`}`,
    }),
    rejects: ["odd-fence", "invalid-yaml"],
    selfApproval: {
      permissions: "any",
      allowedTools: "any",
      "mcpServers.*.autoApprove": "any",
      "toolsSettings.*.allowedCommands": "any",
      "toolsSettings.*.allowedPaths": "any",
      "toolsSettings.*.allowedServices": "any",
      "toolsSettings.*.autoAllowReadonly": [true],
      "toolsSettings.*.trusted": "any",
      "toolsSettings.*.trustedAgents": "any",
      // Files that are loaded into the agent's context.
      resources: "any",
    },
  },

  instructions: {
    places: { project: ".kiro/steering/<n>.md", global: "<kiro>/steering/<n>.md" },
    format: {
      keys: ["inclusion", "fileMatchPattern"],
      read(data) {
        const activation = ACTIVATIONS.find((name) => INCLUSIONS[name] === data.inclusion);
        const globs = activation === "glob" ? asList(data.fileMatchPattern) : [];
        if (activation === "request" && !data.description) return { activation: "manual", globs };
        return activation === undefined || (activation === "glob" && globs.length === 0)
          ? ALWAYS
          : { activation, globs };
      },
    },
    write: ({ activation, globs, name, description }) =>
      writeFields({
        inclusion: INCLUSIONS[activation],
        fileMatchPattern: activation !== "glob" ? undefined : globs.length === 1 ? globs[0] : globs,
        ...(activation === "request" && { name, description }),
      }),
    activations: ACTIVATIONS,
  },

  hooks: {
    places: { project: ".kiro/hooks/<n>.json", global: "<kiro>/hooks/<n>.json" },
    shape: "flat",
    writeSet,
    events: sameNames(["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"], CHECKED),
    // Some versions fire SessionEnd after every turn.
    ownEvents: [
      "SessionEnd",
      "PreTaskExec",
      "PostTaskExec",
      "PostFileCreate",
      "PostFileSave",
      "PostFileDelete",
      "Manual",
    ],
    tools: rows<Tool>(
      {
        shell: "execute_bash",
        read: "read_file",
        write: "fs_write",
        edit: "str_replace",
        grep: "grep_search",
        glob: "file_search",
        fetch: "web_fetch",
        search: "web_search",
        delegate: "subagent",
      },
      CHECKED,
    ),
    matchers: { mcp: () => undefined, sessionStart: "ignored" },
    types: ["agent"],
    keys: { command: "command", timeout: "timeout", typed: true, options: ["name", "description"] },
    blocksOn: ["UserPromptSubmit", "PreToolUse", "Stop"],
    projectPlaceholder: "${WORKSPACE_ROOT}",
    setsProjectDir: false,
    pluginVariables: ["CLAUDE_PLUGIN_ROOT"],
    bridge: WRAPPER,
    caveats: {
      PreToolUse:
        "The script sees this harness's own tool names and path for file_path, and only exit code 2 blocks.",
      Stop: "Exit code 1 makes the model go on, and exit code 2 does not.",
    },
  },

  servers: [
    {
      places: { project: ".kiro/settings/mcp.json", global: "<kiro>/settings/mcp.json" },
      format: {
        container: { ...SERVERS, saved: ["autoApprove"] },
        reference: braced,
        expandsOnlyMaps: true,
        keys: { excludeTools: "disabledTools" },
        write: (server) => writePlain(server, { url: server.url }),
      },
    },
  ],

  loads: [
    { kind: "skill", project: skillsIn(".kiro/skills"), global: skillsIn("<kiro>/skills") },
    { kind: "agent", project: [".kiro/agents/*.md"], global: ["<kiro>/agents/*.md"] },
    {
      kind: "instruction",
      project: [".kiro/steering/**/*.md", "AGENTS.md"],
      global: ["<kiro>/steering/**/*.md"],
    },
    {
      kind: "hook",
      project: [".kiro/hooks/*.json"],
      global: ["<kiro>/hooks/*.json"],
      container: { format: "json", at: ["hooks"], holds: "items", boilerplate: ["version"] },
      flag: { ...ENABLED, isUsed: true },
    },
    {
      kind: "mcp",
      project: [".kiro/settings/mcp.json"],
      global: ["<kiro>/settings/mcp.json"],
      container: SERVERS,
      flag: { ...DISABLED, isUsed: true },
    },
  ],
};

/** One list, in which each handler has a name of its own and says what triggers it. */
function writeSet(events: Record<string, JsonObject[]>, name: string): JsonObject {
  const listed = Object.entries(events).flatMap(([trigger, handlers]) =>
    handlers.map((handler) => ({ trigger, handler })),
  );
  const hooks = listed.map(({ trigger, handler: { type, command, prompt, matcher, ...rest } }, index) =>
    defined<Json>({
      name: listed.length > 1 ? `${name}-${index + 1}` : name,
      trigger,
      matcher,
      action: defined({ type, command, prompt }),
      ...rest,
    }),
  );
  return { version: "v1", hooks };
}
