import {
  baseOf,
  type Container,
  defined,
  isObject,
  type Json,
  type JsonObject,
  mapParts,
  mapValues,
  parentOf,
  type ScopeName,
  textOf,
} from "@palm/core/internal";
import {
  ENABLED,
  type OffList,
  type OffListSubject,
  OWN,
  SHARED_SKILLS,
  skillsBelow,
} from "../loads/support";
import { bangCommands, braced, NO_SSE, serverMap, writePlain } from "../servers/formats";
import type { Launch } from "../servers/support";
import type { Target } from "../target";
import { trustStep } from "./shared";

const INSTRUCTIONS = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
const SKILL_FILTERS: Container = { format: "json", at: ["skills"], holds: "items" };

export const pi: Target = {
  id: "pi",
  name: "Pi",
  checked: "1.10.0",
  tested: { version: "1.10.0", live: ["skill", "instruction", "mcp"] },
  homes: { pi: { default: ".pi/agent", override: { variable: "PI_CODING_AGENT_DIR" } } },
  signs: { project: [".pi"], global: ["<pi>"] },
  steps: [trustStep("skill", "mcp")],
  lacks: { hook: "the harness's hooks are code extensions, not commands" },

  skills: {
    places: { project: ".pi/skills/<n>", global: "<pi>/skills/<n>" },
    rejects: ["no-frontmatter", "odd-fence", "invalid-yaml", "other-name", "no-description"],
    commands: { noSlashCall: "write /skill:name instead" },
  },

  instructions: {
    places: { project: "AGENTS.md", global: "<pi>/AGENTS.md" },
    activations: ["always"],
    nests: true,
    replacedBy: ["AGENTS.override.md"],
    fallbacks: { "AGENTS.md": "CLAUDE.md" },
  },

  servers: [
    {
      places: { project: ".pi/mcp.json", global: "<pi>/mcp.json" },
      format: {
        container: serverMap("mcpServers"),
        reference: braced,
        expandsOnlyMaps: true,
        names: /^[\w-]+$/,
        settings: {
          clientId: "oauth.clientId",
          scopes: ["oauth.scope", "words"],
          redirectUri: "oauth.callbackUrl",
          metadataUrl: "oauth.authServerMetadataUrl",
          timeout: "timeout",
        },
        writeFilter: ({ includeTools, excludeTools = [] }) => ({
          ...(includeTools && { exposure: "hidden" }),
          toolExposure: Object.fromEntries([
            ...(includeTools ?? []).map((tool) => [tool, "codemode"]),
            ...excludeTools.map((tool) => [tool, "hidden"]),
          ]),
        }),
        codeIn: bangCommands,
        write: writeServer,
        read,
      },
    },
  ],

  loads: [
    {
      kind: "skill",
      project: skillsBelow(OWN, SHARED_SKILLS.project),
      global: skillsBelow(OWN, SHARED_SKILLS.global),
    },
    { kind: "instruction", project: INSTRUCTIONS, global: INSTRUCTIONS.map((name) => `<pi>/${name}`) },
    { kind: "mcp", flag: { ...ENABLED, isUsed: true } },
  ],
  offLists: (["global", "project"] as const).flatMap((scope) => [
    skillFilter(scope, "!"),
    { ...skillFilter(scope, "+"), forcesOn: true },
    { ...skillFilter(scope, "-"), forcesOff: true },
  ]),
  personal: {
    switches: [
      // A folder's name covers the copy in `.pi` and the one in `.agents`. A path would leave the other on.
      {
        kind: "skill",
        files: [".pi/settings.json"],
        container: SKILL_FILTERS,
        write: ({ name, file }) => ({ value: `!${file ? filterName(file) : name}` }),
      },
    ],
  },
};

/** A filter knows a skill by its folder, or by its file where it has none. */
function filterName(file: string): string {
  return baseOf(baseOf(file) === "SKILL.md" ? parentOf(file) : file);
}

function writeServer(server: Launch): JsonObject | string {
  if (server.transport === "sse") return NO_SSE;
  const [env, headers] = [server.env, server.headers].map((map) => mapValues(map, asPlainText));
  // Its type is optional, and makes the entry one that Oh My Pi reads too when the two share a folder.
  return writePlain({ ...server, env: env ?? {}, headers: headers ?? {} }, { type: "http", url: server.url });
}

/** Pi would expand a `$`, and run what follows a leading `!`. */
function asPlainText(value: string): string {
  const escaped = mapParts(value, (part) =>
    part.type === "text" ? part.text.replaceAll("$", "$$$$") : textOf(part),
  );
  return escaped.replace(/^!/, "$$!");
}

function read(entry: JsonObject): JsonObject {
  const plain = (map: Json | undefined): Json | undefined =>
    isObject(map) ? mapValues(map, (value) => String(value).replace(/\$([$!])/g, "$1")) : map;
  return defined({ ...entry, env: plain(entry.env), headers: plain(entry.headers) });
}

/**
 * In its `skills` list, `-path` and `+path` are about one skill, and `!glob` about all that match. A list
 * counts only for the skills of its own scope, and a relative path starts at the folder that has `skills`.
 */
function skillFilter(scope: ScopeName, sign: string): OffList {
  const [folder, shared] = scope === "global" ? ["<pi>", "<home>/.agents"] : [".pi", ".agents"];
  const isAbout = (filter: string, { file, locate, matches }: OffListSubject): boolean => {
    const pattern = filter.startsWith("~/") ? locate(filter) : filter;
    const paths = baseOf(file) === "SKILL.md" ? [file, parentOf(file)] : [file];
    const bases = [folder, shared].map((base) => `${locate(base)}/`);
    const base = bases.find((candidate) => file.startsWith(candidate)) ?? "";
    const spellings = paths.flatMap((path) => [path, path.slice(base.length)]);
    return sign === "!"
      ? [...spellings, ...paths.map(baseOf)].some((path) => matches(path, pattern))
      : spellings.includes(pattern.replace(/^\.\//, ""));
  };
  return {
    kind: "skill",
    files: [`${folder}/settings.json`],
    container: SKILL_FILTERS,
    names: ({ value }, skill) =>
      skill.scope === scope &&
      typeof value === "string" &&
      value.startsWith(sign) &&
      isAbout(value.slice(1), skill),
    isPattern: (value) => /[*?[{]/.test(String(value)),
  };
}
