import { asObject, PLUGIN_ROOT, PROJECT_ROOT, variableName } from "@palm/core/internal";
import type { PluginFormat } from "../../export/format";
import { agentsIn, inPlugin, listPlugins, pluginBase } from "../../export/layout";
import { braced, MCP_JSON } from "../../servers/formats";

export const CLAUDE_EXPORT: PluginFormat = {
  within(target, { own }) {
    const base = pluginBase(target);
    // The reader has made each setting that a server names a variable.
    const settingOf = (variable: string): string | undefined =>
      Object.keys(asObject(own.userConfig)).find((key) => variableName(key) === variable);
    const reference = (variable: string): string =>
      braced(settingOf(variable) ? `user_config.${settingOf(variable)}` : variable);
    const folders = { project: PROJECT_ROOT, home: "${HOME}", plugin: PLUGIN_ROOT };
    return {
      ...base,
      agents: agentsIn("agents/<n>.md", target),
      servers: [{ places: inPlugin(".mcp.json"), format: { ...MCP_JSON, reference, folders } }],
    };
  },
  root: () => ({
    inHooks: PLUGIN_ROOT,
    variables: ["CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"],
    inTexts: { skill: PLUGIN_ROOT, agent: PLUGIN_ROOT },
  }),
  prefixes: ["skill", "agent", "mcp"],
  serverName: (plugin, server) => `plugin_${plugin}_${server}`.replace(/[^\w-]/g, "_"),
  hasRuntime: true,
  commands: "commands",
  loads: /^(?:agents|commands)\/.*\.md$/,
  ownParts: [".lsp.json", "bin", "monitors", "output-styles", "settings.json", "themes", "workflows"],
  requires: { name: /^[A-Za-z0-9][\w.-]*$/ },
  manifest: ({ name, about, own }) => ({ name, ...about, ...own }),
  marketplace: { path: ".claude-plugin/marketplace.json", write: listPlugins },
};
