import { type Container, isObject, type JsonObject } from "@palm/core/internal";
import { skillsIn } from "../loads/support";
import { braced, writePlain } from "../servers/formats";
import type { Target } from "../target";
import { ONLY_GLOBAL } from "./shared";

const STATE = "<penguin>/<sub>/agent_state";
const EVERY_STATE = "<penguin>/*/agents/*/agent_state";

const SERVERS: Container = {
  format: "yaml",
  at: ["tools", "mcpServers"],
  holds: "items",
  nameAt: ["name"],
  isSensitive: true,
};

const read = ({ config }: JsonObject): JsonObject | undefined => (isObject(config) ? config : undefined);

/** Everything belongs to one of its agents. palm installs for the first, by project and then by agent. */
export const penguin: Target = {
  id: "penguin",
  name: "PenguinHarness",
  checked: "documentation and source, December 2026",
  homes: { penguin: { default: ".penguin/data", override: { variable: "PENGUIN_HOME" } } },
  signs: { project: [], global: ["<penguin>"] },
  steps: [
    { kinds: ["mcp"], text: "A variable is read from the agent's vault, and not from the environment." },
  ],
  lacks: { hook: "the harness's hooks are Node scripts with an input and answers of their own" },
  subfolder: {
    choices: ({ folders }) =>
      folders("<penguin>").flatMap((project) =>
        folders(`<penguin>/${project}/agents`).map((agent) => `${project}/agents/${agent}`),
      ),
    missing: "the harness has no agent yet to install it for",
  },

  skills: {
    places: { project: ONLY_GLOBAL, global: `${STATE}/skills/<n>` },
    rejects: ["no-frontmatter", "odd-fence", "no-description", "folded-description"],
    names: /^[\w-]+$/,
  },

  instructions: { places: { project: ONLY_GLOBAL, global: `${STATE}/AGENTS.md` }, activations: ["always"] },

  servers: [
    {
      places: { project: ONLY_GLOBAL, global: `${STATE}/system_config.yaml` },
      format: {
        container: SERVERS,
        reference: braced,
        names: /^[\w-]+$/,
        write: (server) => ({
          name: server.name,
          config: writePlain(server, { transport: server.transport, url: server.url }),
        }),
        read,
      },
    },
  ],

  loads: [
    { kind: "skill", global: skillsIn(`${EVERY_STATE}/skills`) },
    { kind: "instruction", global: [`${EVERY_STATE}/AGENTS.md`] },
    { kind: "mcp", global: [`${EVERY_STATE}/system_config.yaml`] },
  ],
};
