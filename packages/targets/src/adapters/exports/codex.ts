import { defined, type Json } from "@palm/core/internal";
import type { PluginFormat } from "../../export/format";
import { declared, HOOKS_IN_PLUGIN, inPlugin, pluginBase } from "../../export/layout";
import { serverMap } from "../../servers/formats";

const SERVERS = ".mcp.json";

export const CODEX_EXPORT: PluginFormat = {
  within: (target) => ({
    ...pluginBase(target),
    steps: [
      { kinds: ["hook"], text: "Each new or changed hook stays off until its user trusts it in /hooks." },
    ],
    // Codex fills in no root here, so the format has no `folders`.
    servers: target.servers?.map(({ format }) => ({
      places: inPlugin(SERVERS),
      format: { ...format, container: serverMap("mcpServers") },
    })),
  }),
  root: () => ({ inHooks: "${PLUGIN_ROOT}", variables: ["CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT"], inTexts: {} }),
  prefixes: ["skill"],
  // It makes skills of a plugin's commands.
  loads: /^commands\/.*\.md$/,
  ownParts: [".app.json"],
  requires: { name: /^[\w-]+$/, version: /^[\w.+-]*$/ },
  manifest: ({ name, about, own }, contents) => ({
    name,
    ...about,
    ...declared(contents, { skills: "skills/", hooks: HOOKS_IN_PLUGIN, mcpServers: SERVERS }),
    ...own,
  }),
  marketplace: {
    path: ".agents/plugins/marketplace.json",
    write: ({ name, plugins }) => ({
      name,
      plugins: plugins.map(({ source, ...plugin }) =>
        defined<Json>({ ...plugin, source: { source: "local", path: source } }),
      ),
    }),
  },
};
