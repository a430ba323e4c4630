import { defined, filled, type Json } from "@palm/core/internal";
import type { Companion } from "../../companions";
import type { PluginFormat, PluginIdentity } from "../../export/format";
import { agentsIn, inPlugin, pluginBase } from "../../export/layout";
import type { ManualSkill } from "../../skills/support";
import { manualCommandsIn } from "../gemini-manual";

const ROOT = "${extensionPath}";

/** Gemini CLI fills in no root in a command or a context file, so those name the folder that it installs to. */
const installedAt = ({ name }: PluginIdentity): string =>
  `\${GEMINI_CLI_HOME:-$HOME}/.gemini/extensions/${name}`;

function commandsOf(plugin: PluginIdentity): Companion<ManualSkill> {
  const commands = manualCommandsIn(inPlugin("commands/<n>.toml"));
  const placed = (text: string): string => text.replaceAll(ROOT, () => installedAt(plugin));
  return {
    ...commands,
    write: ({ body, folder, ...skill }) =>
      commands.write({ ...skill, body: placed(body), folder: folder && placed(folder), scope: "global" }),
  };
}

export const GEMINI_EXPORT: PluginFormat = {
  within(target, plugin) {
    const { instructions, servers } = target;
    const base = pluginBase(target);
    const agents = agentsIn("agents/<n>.md", target);
    const folders = { project: "${workspacePath}", home: "${HOME}", plugin: ROOT };
    return {
      ...base,
      skills: base.skills && {
        ...base.skills,
        manualOnly: [commandsOf(plugin)],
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
  root: (plugin) => ({
    inHooks: ROOT,
    variables: [],
    inTexts: { skill: ROOT, agent: ROOT, instruction: installedAt(plugin) },
  }),
  prefixes: [],
  loads: /^agents\/[^/]*\.md$|^commands\/.*\.toml$/,
  ownParts: ["policies", "excludeTools"],
  requires: { name: /^[A-Za-z0-9-]+$/, version: /./ },
  // A server's `${NAME}` comes from the user's environment. A setting for it would make the install wait for an answer.
  manifest: ({ name, about, own }, { paths, inline }) =>
    defined<Json>({
      name,
      ...about,
      ...own,
      contextFileName: filled(paths.filter((path) => path.startsWith("rules/"))),
      ...inline,
    }),
};
