import { type Container, isObject, own, PalmError, type ScopeName, unique } from "@palm/core/internal";
import { claude } from "./adapters/claude";
import { COMMON_ACCESS } from "./agents/common-access";
import { toolListFormat } from "./agents/tool-list";
import { checkShape, checkTarget, writtenPaths } from "./check-target";
import type { DefinedPlaces, TargetDefinition } from "./definition";
import { groupsAt, type HookSupport, rows } from "./hooks/support";
import { withOwnLoads } from "./loads/own";
import { placesIn, SCOPES } from "./places";
import { MCP_JSON } from "./servers/formats";
import type { ServerFile } from "./servers/support";
import type { Places, Target } from "./target";

const FORMATS: Record<string, Container["format"]> = {
  toml: "toml",
  yaml: "yaml",
  yml: "yaml",
  jsonc: "jsonc",
  json5: "json5",
};

/**
 * Makes a harness that `convert` and the engine take beside the built-in ones. It takes a whole `Target`, as those are
 * written, or the shorthand, which has no `loads`. Throws `E_USAGE` if it is not sound.
 */
export function defineTarget(definition: Target | TargetDefinition): Target {
  const isWhole = isObject(definition) && "loads" in definition;
  const target = isWhole ? checkTarget(definition as Target) : fromShorthand(definition as TargetDefinition);
  const { places, tomlPrompt } = target.agents ?? {};
  const toml = SCOPES.flatMap((scope) => placesIn(places?.[scope] ?? [])).find(({ path }) =>
    path.endsWith(".toml"),
  );
  if (toml && !tomlPrompt)
    throw new PalmError(
      "E_USAGE",
      `The target ${target.id} would write Markdown to "${toml.path}". A TOML agent needs a whole Target with agents.tomlPrompt.`,
    );
  return withOwnLoads(target);
}

function fromShorthand(definition: TargetDefinition): Target {
  checkShape("shorthand", definition);
  const { id, name, homes = {}, signs, skills, agents, instructions, hooks, servers } = definition;
  const target: Target = {
    id,
    name,
    checked: "its author",
    homes: Object.fromEntries(
      Object.entries(homes).map(([token, home]) => [
        token,
        { default: home.default, ...(home.variable && { override: { variable: home.variable } }) },
      ]),
    ),
    signs: {
      project: signs?.project ?? [],
      global: signs?.global ?? Object.keys(homes).map((token) => `<${token}>`),
    },
    loads: [],
    skills: skills && {
      places: placesOf(skills.places),
      rejects: ["no-frontmatter", "odd-fence", "invalid-yaml", "no-name", "other-name", "no-description"],
    },
    agents: agents && {
      places: placesOf(agents.places),
      recognises: () => false,
      names: /./,
      access: agents.tools ? toolListFormat({ names: agents.tools }) : COMMON_ACCESS,
    },
    instructions: instructions && {
      places: placesOf(instructions.places),
      activations: ["always"],
      capBytes: { project: instructions.mostBytes, global: instructions.mostBytes },
    },
    hooks: hooks && hooksOf(hooks),
    servers: servers && [serversOf(servers)],
  };
  checkPaths(target);
  return target;
}

function placesOf({ project, global }: DefinedPlaces): Places {
  const none = (scope: ScopeName): Places["project"] => ({
    skip: `the harness has no ${scope} scope for it`,
  });
  return { project: project ?? none("project"), global: global ?? none("global") };
}

/** What a config's file name says of its format. */
function formatOf(places: DefinedPlaces): Container["format"] {
  const paths = SCOPES.flatMap((scope) => places[scope] ?? []);
  const formats = unique(paths.map((path) => own(FORMATS, path.split(".").at(-1) ?? "") ?? "json"));
  if (formats.length > 1) throw new PalmError("E_USAGE", `${paths.join(" and ")} must be of one format.`);
  return formats[0] ?? "json";
}

function hooksOf({
  places,
  at = ["hooks"],
  events,
  tools,
}: NonNullable<TargetDefinition["hooks"]>): HookSupport {
  const usual = claude.hooks as HookSupport;
  const isShared = !SCOPES.some((scope) => places[scope]?.includes("<n>"));
  return {
    ...usual,
    places: placesOf(places),
    container: isShared ? { ...groupsAt(at, formatOf(places)), isSensitive: true } : undefined,
    events: events ? rows(events) : usual.events,
    tools: tools ? rows(tools) : usual.tools,
    matchers: { ...usual.matchers, isNeutral: !tools },
    // Only Claude Code is known to set the variable for the project's folder.
    projectDir: undefined,
    setsProjectDir: false,
  };
}

function serversOf({
  places,
  at = ["mcpServers"],
  reference,
  write,
}: NonNullable<TargetDefinition["servers"]>): ServerFile {
  return {
    places: placesOf(places),
    format: {
      container: { ...MCP_JSON.container, format: formatOf(places), at },
      reference: reference ?? MCP_JSON.reference,
      write: write ?? MCP_JSON.write,
    },
  };
}

function checkPaths(target: Target): void {
  const fail = (reason: string): never => {
    throw new PalmError("E_USAGE", `The target ${target.id} ${reason}.`);
  };
  for (const { kind, scope, path, isOwnFile } of writtenPaths(target)) {
    const token = /^<([\w-]+)>/.exec(path)?.[1];
    const isRooted =
      scope === "project" ? !token : token === "home" || Object.hasOwn(target.homes, token ?? "");
    if (!isRooted)
      fail(
        `puts a ${kind} at "${path}". A project path is relative, and a global one starts with <home> or one of its homes`,
      );
    if (isOwnFile && !path.includes("<n>")) fail(`needs <n>, for the name, in "${path}"`);
  }
}
