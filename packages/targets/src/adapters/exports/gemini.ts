import { asObject, defined, filled, type Json } from "@palm/core/internal";
import type { PluginFormat } from "../../export/format";
import { agentsIn, inPlugin, pluginBase } from "../../export/layout";
import { manualCommandsIn } from "../gemini-manual";

const ROOT = "${extensionPath}";

export const GEMINI_EXPORT: PluginFormat = {
  within(target) {
    const { instructions, servers } = target;
    const base = pluginBase(target);
    const agents = agentsIn("agents/<n>.md", target);
    const folders = { project: "${workspacePath}", home: "${HOME}", plugin: ROOT };
    return {
      ...base,
      skills: base.skills && {
        ...base.skills,
        manualOnly: [manualCommandsIn(inPlugin("commands/<n>.toml"))],
      },
      // It fills in the root before it looks for an agent's inputs.
      agents: agents && {
        ...agents,
        escapePrompt: (prompt) =>
          prompt
            .split(ROOT)
            .map(agents.escapePrompt ?? String)
            .join(ROOT),
      },
      instructions: instructions && { ...instructions, places: inPlugin("rules/<n>.md") },
      servers: servers?.map(({ format }) => ({
        places: inPlugin("gemini-extension.json"),
        format: { ...format, folders },
      })),
    };
  },
  root: { inHooks: ROOT, variables: [], inTexts: ROOT },
  prefixes: [],
  loads: /^agents\/[^/]*\.md$|^commands\/.*\.toml$/,
  ownParts: ["policies"],
  requires: { name: /^[A-Za-z0-9-]+$/, version: /./ },
  manifest({ name, about, own }, { paths, inline, variables }) {
    // An extension gets only those of the user's variables that it declares.
    const declared = [own.settings ?? []].flat();
    const added = variables
      .filter((variable) => !declared.some((setting) => asObject(setting).envVar === variable))
      .map((envVar) => ({ name: envVar, description: `The value of ${envVar}`, envVar, sensitive: true }));
    return defined<Json>({
      name,
      ...about,
      ...own,
      contextFileName: filled(paths.filter((path) => path.startsWith("rules/"))),
      settings: filled([...declared, ...added]),
      ...inline,
    });
  },
};
