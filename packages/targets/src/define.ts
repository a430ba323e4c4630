import { type Container, ENTITY_KINDS, own, PalmError, type ScopeName, unique } from "@palm/core/internal";
import { claude } from "./adapters/claude";
import { COMMON_ACCESS } from "./agents/common-access";
import { toolListFormat } from "./agents/tool-list";
import { checkDefinition, type DefinedPlaces, type TargetDefinition } from "./definition";
import { groupsAt, type HookSupport, rows } from "./hooks/support";
import type { Load } from "./loads/support";
import { holdersOf, placesIn } from "./places";
import { MCP_JSON } from "./servers/formats";
import type { ServerFile } from "./servers/support";
import type { Adapter, Places, Target } from "./target";

const SCOPES: readonly ScopeName[] = ["project", "global"];
const CHECKED = "its author";

const FORMATS: Record<string, Container["format"]> = {
  toml: "toml",
  yaml: "yaml",
  yml: "yaml",
  jsonc: "jsonc",
  json5: "json5",
};

/** Makes a harness that `convert` and the engine take beside the built-in ones. Throws `E_USAGE` if it is not sound. */
export function defineTarget(definition: TargetDefinition): Adapter {
  checkDefinition(definition);
  const { id, name, homes = {}, signs, skills, agents, instructions, hooks, servers } = definition;
  const target: Target = {
    id,
    name,
    checked: CHECKED,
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
      commands: { expandsArguments: false },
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
  const loading: Target = { ...target, loads: loadsOf(target) };
  return loading;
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
    events: events ? rows(events, CHECKED) : usual.events,
    tools: tools ? rows(tools, CHECKED) : usual.tools,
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
  const holdings = ENTITY_KINDS.flatMap((kind) =>
    holdersOf(target, kind).map((holding) => ({ kind, ...holding })),
  );
  for (const { kind, places, holder } of holdings) {
    for (const [scope, place] of SCOPES.flatMap((name) =>
      placesIn(places[name]).map((one) => [name, one] as const),
    )) {
      const token = /^<([\w-]+)>/.exec(place.path)?.[1];
      const isRooted =
        scope === "project"
          ? token === undefined
          : token === "home" || (token !== undefined && Object.hasOwn(target.homes, token));
      if (!isRooted)
        fail(
          `puts a ${kind} at "${place.path}". A project path is relative, and a global one starts with <home> or one of its homes`,
        );
      if (holder(place).type !== "fragment" && !place.path.includes("<n>"))
        fail(`needs <n>, for the name, in "${place.path}"`);
    }
  }
}

/** Such a harness loads from where palm writes. */
function loadsOf(target: Target): Load[] {
  return ENTITY_KINDS.flatMap((kind) =>
    SCOPES.flatMap((scope) => {
      const [main] = holdersOf(target, kind);
      return placesIn(main?.places[scope] ?? []).map((place): Load => {
        const holder = main?.holder(place);
        const pattern =
          place.path.replace("<sub>", "**").replace("<n>", "*") + (kind === "skill" ? "/SKILL.md" : "");
        const ownFile = { format: "json", at: ["hooks"], holds: "items" } as const;
        const container =
          holder?.type === "fragment" && kind !== "instruction"
            ? holder.container
            : kind === "hook"
              ? ownFile
              : undefined;
        return {
          kind,
          [scope]: [pattern],
          container,
        };
      });
    }),
  );
}
