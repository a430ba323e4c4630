import { writeFields } from "@palm/core/internal";
import type { PluginFormat } from "../../export/format";
import { agentsIn, declared, HOOKS_IN_PLUGIN, inPlugin, listPlugins, pluginBase } from "../../export/layout";
import { HANDLER_IDENTITY, HOOK_FILE } from "../../hooks/support";

const SERVERS = ".mcp.json";
const PROJECT = '"$CLAUDE_PROJECT_DIR"';

export const COPILOT_EXPORT: PluginFormat = {
  within(target) {
    const base = pluginBase(target);
    const folders = { home: "${HOME}", plugin: "${PLUGIN_ROOT}" };
    return {
      ...base,
      agents: agentsIn("agents/<n>.agent.md", target),
      // A plugin's rules are in Cursor's format, and only those that are always on reach the model.
      instructions: {
        places: inPlugin("rules/<n>.mdc"),
        write: ({ name, description = name }) => writeFields({ description, alwaysApply: true }),
        misreads: () => true,
        activations: ["always"],
      },
      hooks: base.hooks && {
        ...base.hooks,
        container: { ...HOOK_FILE, identity: [...HANDLER_IDENTITY, "bash"], required: { version: 1 } },
        projectDir: PROJECT,
        // It starts a plugin's hooks in the plugin's folder.
        toProject: PROJECT,
      },
      servers: target.servers
        ?.slice(0, 1)
        .map(({ format }) => ({ places: inPlugin(SERVERS), format: { ...format, folders } })),
    };
  },
  root: () => ({
    inHooks: "${PLUGIN_ROOT}",
    variables: ["CLAUDE_PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "PLUGIN_ROOT"],
    inTexts: {},
  }),
  prefixes: ["agent"],
  // Without the key it takes the plugin's folder. An empty one is the session's, and no reader takes it for the plugin's.
  serverInProject: { cwd: "" },
  loads: /^(?:agents|commands)\/.*\.md$|^rules\/[^/]*\.mdc$/,
  requires: { name: /^[A-Za-z0-9.-]{1,64}$/ },
  manifest: ({ name, about, own }, contents) => ({
    name,
    ...about,
    ...declared(contents, {
      skills: "skills/",
      agents: "agents/",
      hooks: HOOKS_IN_PLUGIN,
      mcpServers: SERVERS,
    }),
    ...own,
  }),
  marketplace: { path: ".github/plugin/marketplace.json", write: listPlugins },
};
