import {
  asList,
  asText,
  baseOf,
  type Container,
  defined,
  filled,
  hasReference,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  parentOf,
  pickBy,
  soleVariable,
} from "@palm/core/internal";
import { BLOCK_REPLY, CONTEXT_REPLY, toolReply, verdict } from "../bridge/bridge";
import { CLAUDE_MATCHERS, COMMON_EVENTS, groupsAt, rows, sameNames } from "../hooks/support";
import { type HookSwitch, offByKeyBesides, offUnless } from "../loads/hook-switches";
import { dropsOver, LOOSE_SKILLS, layersOf } from "../loads/off-rules";
import {
  ENABLED,
  nestedInstructions,
  type OffListSubject,
  OWN,
  saysByFlag,
  skillsBelow,
  snakeCase,
} from "../loads/support";
import { NO_SSE, serverMap } from "../servers/formats";
import type { Launch } from "../servers/support";
import type { Probe, Target } from "../target";
import { agentGuardIn, beyondAgentGuard } from "./codex-guard";
import { CODEX_PLUGINS } from "./codex-plugins";
import { CODEX_EXPORT } from "./exports/codex";
import { trustStep } from "./shared";

const CONFIG = { project: ".codex/config.toml", global: "<codex>/config.toml" };
const FALLBACKS = "project_doc_fallback_filenames";
const HOOK_FILES = { project: ".codex/hooks.json", global: "<codex>/hooks.json" };

const HOOKS: Container = {
  ...groupsAt(["hooks"]),
  isPositional: true,
  afterShift:
    "Codex trusts hooks by position, so those after the removed one in its group are off until you trust them again in /hooks.",
};

export const codex: Target = {
  id: "codex",
  name: "Codex",
  checked: "0.177.3",
  tested: { version: "0.177.3", live: ["skill", "agent", "instruction", "hook", "mcp"] },
  homes: { codex: { default: ".codex", override: { variable: "CODEX_HOME" } } },
  pluginManifest: ".codex-plugin/plugin.json",
  pluginFormat: CODEX_EXPORT,
  signs: { project: [".codex", "AGENTS.md"], global: ["<codex>"] },
  steps: [
    trustStep("agent", "hook", "mcp"),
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
      write: (access) => ({ data: {}, widened: beyondAgentGuard(access), lost: [] }),
    },
    guard: agentGuardIn(HOOK_FILES, HOOKS),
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
    places: HOOK_FILES,
    container: HOOKS,
    shape: "groups",
    events: sameNames([
      ...COMMON_EVENTS,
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
    matchers: { ...CLAUDE_MATCHERS, mcp: (server, tool) => `mcp__${server}__${tool}`.replaceAll("-", "_") },
    keys: {
      command: "command",
      windows: "commandWindows",
      timeout: "timeout",
      typed: true,
      options: ["async", "statusMessage"],
    },
    hasBash: true,
    editCaveat:
      "A file edit arrives as apply_patch with no file_path, so a script that looks for one sees nothing.",
    pluginVariables: ["CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT"],
    protocol: {
      translates: ["PreToolUse", "PostToolUse"],
      mcp: { prefix: "mcp__", separator: "__" },
      replies: [
        // Codex lets a tool run when a hook asks, and takes a new input only beside this word. Its approvals still apply.
        toolReply("reason", verdict("deny")),
        toolReply("input", { permissionDecision: "allow", updatedInput: "$input" }),
        BLOCK_REPLY,
        CONTEXT_REPLY,
        { json: { systemMessage: "$message" } },
      ],
    },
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
    nestedInstructions("AGENTS.md", "AGENTS.override.md"),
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
      // Codex reads this list in no project's config.
      files: [CONFIG.global],
      container: { format: "toml", at: ["skills", "config"], holds: "items" },
      names: ({ value }, { name, declared = name, file, locate }) =>
        isObject(value) &&
        (value.name === declared ||
          [file, parentOf(file)].includes(locate(asText(value.path) ?? "/", "<codex>"))),
      flag: ENABLED,
    },
    {
      kind: "hook",
      files: [CONFIG.global],
      container: { format: "toml", at: ["hooks", "state"], holds: "keys" },
      names: ({ id }, { file, keys: [, event = "", group, , handler] }) =>
        id === `${file}:${snakeCase(String(event))}:${group}:${handler}`,
      flag: ENABLED,
    },
    {
      kind: "mcp",
      files: [CONFIG.project, CONFIG.global],
      container: serverMap("mcp_servers", "toml"),
      names: ({ id }, { name, plugin }) => !plugin && id === name,
      says: saysByFlag(ENABLED),
      flag: ENABLED,
    },
  ],
  offRules: [
    LOOSE_SKILLS,
    dropsOver("skill", ["bom", "no-frontmatter", "no-description"]),
    dropsOver("agent", ["no-name", "no-description"]),
    { kind: "instruction", why: whyPassedOver },
  ],
  namesakes: { agent: "project", mcp: "project" },
  personal: {
    switches: [
      // A path names this project's copy alone. A server's switch there goes by its name, and so holds everywhere.
      {
        kind: "skill",
        files: [CONFIG.global],
        container: { format: "toml", at: ["skills", "config"], holds: "items", identity: ["path"] },
        write: ({ file }) => (file ? { value: { path: file, enabled: false } } : undefined),
      },
    ],
  },
  prompt: {
    skill: { each: 25, names: 2, keys: [] },
    agent: { each: 8, once: 1900 },
    instruction: { each: 20, names: 0, once: 90 },
  },
  plugins: CODEX_PLUGINS,
  hookSwitches: [
    { files: [CONFIG.project], format: "toml", at: ["features"], offBy: offByFeature },
    ...["hooks", "codex_hooks"].map(
      (key): HookSwitch => ({
        files: [CONFIG.global],
        format: "toml",
        at: ["features", key],
        offBy: offUnless(true),
        overriddenBy: CONFIG.project,
      }),
    ),
    { format: "json", at: [], offBy: offByKeyBesides("hooks", "description") },
    { refuses: "comment" },
  ],
};

/** `codex_hooks` is the feature's older name, and the newer one wins. */
function offByFeature(features: Json): string[] | undefined {
  const key = ["hooks", "codex_hooks"].find((name) => isObject(features) && name in features);
  return key && isObject(features) && features[key] !== true ? [key] : undefined;
}

/** Codex always reads its own two files. `project_doc_fallback_filenames` only adds to them. */
function instructionFiles({ config }: Probe): string[] {
  const fallbacks = config(CONFIG.project, "toml", FALLBACKS) ?? config(CONFIG.global, "toml", FALLBACKS);
  return [
    "AGENTS.md",
    "AGENTS.override.md",
    ...(Array.isArray(fallbacks) ? asList(fallbacks) : ["TEAM_GUIDE.md", ".agents.md"]),
  ];
}

/** In each folder Codex reads the first of its instruction files that is there. Only a project has fallbacks. */
function whyPassedOver({ file, scope }: OffListSubject, probe: Probe): string | undefined {
  const [setting] = layersOf(probe, {
    files: [CONFIG.project, CONFIG.global],
    format: "toml",
    at: [FALLBACKS],
  });
  const names = ["AGENTS.override.md", "AGENTS.md", ...(scope === "project" ? asList(setting?.value) : [])];
  if (!names.includes(baseOf(file))) return `Codex reads it only in a project, once ${FALLBACKS} names it`;
  const first = names.find((name) => probe.exists(`${parentOf(file)}/${name}`));
  return first === baseOf(file) ? undefined : `${first} beside it is read in its place`;
}

/** Codex expands nothing. It has keys that name variables instead. */
function writeServer({ transport, command, args, env, url = "", headers }: Launch): JsonObject | string {
  const literals = (map: Record<string, string>): JsonObject | undefined =>
    filled(pickBy(map, (value) => !hasReference(value)));
  if (transport === "stdio") {
    const passedOn = Object.values(env).flatMap((value) => soleVariable(value) ?? []);
    return defined<Json>({ command, args: filled(args), env: literals(env), env_vars: filled(passedOn) });
  }
  if (transport === "sse") return NO_SSE;

  const referring = Object.entries(headers).filter(([, value]) => hasReference(value));
  const tokenOf = ([key, value]: [string, string]): string | undefined =>
    /^authorization$/i.test(key) && /^Bearer /i.test(value)
      ? soleVariable(value.slice("Bearer ".length))
      : undefined;
  const others = referring.filter((header) => !tokenOf(header));
  const mixed = others.find(([, value]) => !soleVariable(value));
  if (mixed) return `the harness cannot join text and a variable in the header ${mixed[0]}`;
  return defined<Json>({
    url,
    bearer_token_env_var: referring.map(tokenOf).find(Boolean),
    http_headers: literals(headers),
    env_http_headers: filled(mapValues(Object.fromEntries(others), (value) => soleVariable(value) ?? "")),
  });
}
