import {
  agentGuardIn,
  beyondAgentGuard,
  CLAUDE_MATCHERS,
  defineTarget,
  groupsAt,
  OWN,
  offByKeyBesides,
  offUnless,
  rows,
  sameNames,
  serverMap,
  skillsBelow,
} from "@palm/targets";

const CONFIG = { project: ".codex/config.toml", global: "<codex>/config.toml" };
const ENABLED = { key: "enabled", off: false };
const FEATURES = ["hooks", "codex_hooks"];
const HOOKS = {
  ...groupsAt(["hooks"]),
  isPositional: true,
  afterShift:
    "Codex trusts hooks by position, so those after the removed one in its group are off until you trust them again in /hooks.",
};

/** Codex, as someone outside palm can write it: this file imports only what `@palm/targets` exports. */
export const codex = defineTarget({
  id: "codex",
  name: "Codex",
  checked: "0.177.3",
  homes: { codex: { default: ".codex", override: { variable: "CODEX_HOME" } } },
  pluginManifest: ".codex-plugin/plugin.json",
  signs: { project: [".codex", "AGENTS.md"], global: ["<codex>"] },
  steps: [
    {
      kinds: ["agent", "hook", "mcp"],
      scope: "project",
      text: "Loads once you trust the project in the harness.",
    },
    { kinds: ["hook"], text: "Each new or changed hook stays off until you trust it in /hooks." },
  ],

  skills: {
    places: { project: ".agents/skills/<n>", global: "<home>/.agents/skills/<n>" },
    rejects: ["bom", "no-frontmatter", "odd-fence", "invalid-yaml", "other-name", "no-description"],
    ignoresManualOnly: true,
    readsPolicyFile: true,
    listsNamesOnly: true,
    commands: { noSlashCall: "write $name instead" },
  },

  agents: {
    places: { project: ".codex/agents/<n>.toml", global: "<codex>/agents/<n>.toml" },
    tomlPrompt: "developer_instructions",
    recognises: (path) => path.endsWith(".toml"),
    names: /./,
    access: {
      keys: ["sandbox_mode"],
      read: (data) => ({ deny: [], readonly: data.sandbox_mode === "read-only" }),
      // A `tools` key makes Codex drop the agent, and a child keeps its parent's sandbox whatever the file says.
      write: (access) => ({
        data: {},
        widened: beyondAgentGuard(access),
        lost: [],
      }),
    },
    guard: agentGuardIn({ project: ".codex/hooks.json", global: "<codex>/hooks.json" }, HOOKS),
    selfApproval: {
      approval_policy: ["never"],
      sandbox_mode: ["danger-full-access"],
      "mcp_servers.*.default_tools_approval_mode": ["approve"],
      "mcp_servers.*.tools.*.approval_mode": ["approve"],
    },
  },

  instructions: {
    places: { project: "AGENTS.md", global: "<codex>/AGENTS.md" },
    activations: ["always"],
    nests: true,
    capBytes: { project: 32 * 1024 },
    replacedBy: ["AGENTS.override.md"],
  },

  hooks: {
    places: { project: ".codex/hooks.json", global: "<codex>/hooks.json" },
    container: HOOKS,
    shape: "groups",
    events: sameNames([
      "SessionStart",
      "SessionEnd",
      "UserPromptSubmit",
      "PreToolUse",
      "PostToolUse",
      "Stop",
      "SubagentStart",
      "SubagentStop",
      "PermissionRequest",
      "PreCompact",
      "PostCompact",
      "Interrupt",
    ]),
    ownEvents: ["PreModelRequest", "PostModelRequest"],
    tools: [
      ...rows({ shell: "Bash", edit: "Edit", write: "Write", delegate: "Agent" }),
      ...rows({ edit: "apply_patch", write: "apply_patch" }),
    ],
    matchers: CLAUDE_MATCHERS,
    keys: { command: "command", timeout: "timeout", typed: true, options: ["async", "statusMessage"] },
    hasBash: true,
    editCaveat:
      "A file edit arrives as apply_patch with no file_path, so a script that looks for one sees nothing.",
    pluginVariables: ["CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT"],
  },

  servers: [
    {
      places: CONFIG,
      format: {
        // Codex saves the user's tool approvals under the server.
        container: { ...serverMap("mcp_servers", "toml"), saved: ["tools"] },
        settings: {
          clientId: "oauth.client_id",
          scopes: "scopes",
          callbackPort: "oauth.callback_port",
          resource: "oauth_resource",
          timeout: "tool_timeout_sec",
          startupTimeout: "startup_timeout_sec",
        },
        keys: { includeTools: "enabled_tools", excludeTools: "disabled_tools" },
        write: writeServer,
      },
    },
  ],

  loads: [
    { kind: "skill", project: skillsBelow(OWN, ".codex/skills"), global: skillsBelow(OWN, "<codex>/skills") },
    {
      kind: "instruction",
      project: instructionFiles,
      global: (probe) => instructionFiles(probe).map((name) => `<codex>/${name}`),
    },
    { kind: "hook" },
    {
      kind: "hook",
      project: [CONFIG.project],
      global: [CONFIG.global],
      container: { ...HOOKS, format: "toml" },
    },
    { kind: "mcp", flag: ENABLED },
  ],
  offLists: [
    {
      kind: "skill",
      files: [CONFIG.global, CONFIG.project],
      container: { format: "toml", at: ["skills", "config"], holds: "items" },
      names: ({ value }, { name, declared = name, file, locate }) =>
        value?.name === declared ||
        [file, file.replace(/\/[^/]*$/, "")].includes(locate(value?.path ?? "/", "<codex>")),
      flag: ENABLED,
    },
    {
      kind: "hook",
      files: [CONFIG.global],
      container: { format: "toml", at: ["hooks", "state"], holds: "keys" },
      names: ({ id }, { file, keys: [, event, group, , handler] }) =>
        id === `${file}:${event.replace(/\B[A-Z]/g, "_$&").toLowerCase()}:${group}:${handler}`,
      flag: ENABLED,
    },
  ],
  hookSwitches: [
    {
      files: [CONFIG.project],
      format: "toml",
      at: ["features"],
      offBy(features) {
        const key = FEATURES.find((name) => features?.[name] !== undefined);
        return key && features[key] !== true ? [key] : undefined;
      },
    },
    ...FEATURES.map((key) => ({
      files: [CONFIG.global],
      format: "toml",
      at: ["features", key],
      offBy: offUnless(true),
      overriddenBy: CONFIG.project,
    })),
    { format: "json", at: [], offBy: offByKeyBesides("hooks", "description") },
    { refuses: "comment" },
  ],
});

function instructionFiles({ config }) {
  const fallbacks = config(CONFIG.global, "toml", "project_doc_fallback_filenames");
  return ["AGENTS.md", "AGENTS.override.md", ...(fallbacks ?? ["TEAM_GUIDE.md", ".agents.md"])];
}

function writeServer({ transport, command, args, env, url, headers }) {
  if (transport === "sse") return "the harness cannot connect over SSE";
  const soleName = (value) => /^\$\{(\w+)\}$/.exec(value)?.[1];
  const refers = ([, value]) => /\$\{\w+\}/.test(value);
  const literals = (map) => Object.fromEntries(Object.entries(map).filter((entry) => !refers(entry)));
  const withoutEmpty = (entry) =>
    Object.fromEntries(Object.entries(entry).filter(([, value]) => Object.keys(value ?? {}).length > 0));
  if (transport === "stdio")
    return withoutEmpty({
      command,
      args,
      env: literals(env),
      env_vars: Object.values(env).flatMap((value) => soleName(value) ?? []),
    });

  const tokenOf = ([key, value]) => /^authorization$/i.test(key) && /^Bearer \$\{(\w+)\}$/i.exec(value)?.[1];
  const referring = Object.entries(headers).filter(refers);
  const others = referring.filter((header) => !tokenOf(header));
  const mixed = others.find(([, value]) => !soleName(value));
  if (mixed) return `the harness cannot join text and a variable in the header ${mixed[0]}`;
  return withoutEmpty({
    url,
    bearer_token_env_var: referring.map(tokenOf).find(Boolean),
    http_headers: literals(headers),
    env_http_headers: Object.fromEntries(others.map(([key, value]) => [key, soleName(value)])),
  });
}
