import { asObject, asText, defined, type Json, type JsonObject, pickBy } from "@palm/core/internal";
import type { PluginFormat } from "../../export/format";
import { agentsIn, declared, HOOKS_IN_PLUGIN, inPlugin, listPlugins, pluginBase } from "../../export/layout";
import { braced } from "../../servers/formats";

const SERVERS = "mcp.json";
const ROOT = "${CURSOR_PLUGIN_ROOT}";

/** Cursor's schema allows no key that it does not know. */
const OWN_KEYS = ["displayName", "minClientVersions", "publisher", "logo", "category", "tags", "variables"];

function personOf(author: Json | undefined): JsonObject | undefined {
  const { name, email } = asObject(author);
  return name === undefined ? undefined : defined<Json>({ name, email });
}

const asUrl = (value: Json | undefined): string | undefined =>
  URL.canParse(asText(value) ?? "") ? asText(value) : undefined;

export const CURSOR_EXPORT: PluginFormat = {
  within(target) {
    const { instructions, servers } = target;
    const base = pluginBase(target);
    const folders = { home: "${HOME}", plugin: ROOT };
    return {
      ...base,
      agents: agentsIn("agents/<n>.md", target),
      instructions: instructions && { ...instructions, places: inPlugin("rules/<n>.mdc") },
      // It starts a plugin's hooks in the plugin's folder.
      hooks: base.hooks && { ...base.hooks, toProject: base.hooks.projectDir },
      servers: servers?.map(({ format }) => ({
        places: inPlugin(SERVERS),
        // Only this spelling takes a default.
        format: { ...format, folders, reference: braced },
      })),
    };
  },
  root: () => ({
    inHooks: ROOT,
    variables: ["CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT"],
    // The model reads a skill from its file, where nothing is filled in.
    inTexts: { agent: ROOT, instruction: ROOT },
  }),
  prefixes: [],
  loads: /^(?:agents|commands|rules)\/.*\.mdc?$/,
  requires: { name: /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/ },
  manifest: ({ name, about, own }, contents) =>
    defined<Json>({
      name,
      ...about,
      author: personOf(about.author),
      homepage: asUrl(about.homepage),
      repository: asUrl(about.repository),
      ...pickBy(own, (_, key) => OWN_KEYS.includes(key)),
      ...declared(contents, {
        skills: "skills/",
        agents: "agents/",
        rules: "rules/",
        hooks: HOOKS_IN_PLUGIN,
        mcpServers: SERVERS,
      }),
    }),
  marketplace: {
    path: ".cursor-plugin/marketplace.json",
    write: (marketplace) => listPlugins({ ...marketplace, owner: personOf(marketplace.owner) ?? {} }),
  },
};
