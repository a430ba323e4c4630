import {
  ENTITY_KINDS,
  isObject,
  isSafeName,
  isSafePath,
  PalmError,
  type ScopeName,
} from "@palm/core/internal";
import { claude } from "./adapters/claude";
import { COMMON_ACCESS } from "./agents/common-access";
import type { AgentSupport } from "./agents/support";
import { type ToolList, toolListFormat } from "./agents/tool-list";
import type { HookSupport } from "./hooks/support";
import type { InstructionSupport } from "./instructions/support";
import type { Load } from "./loads/support";
import { holdersOf, placesIn } from "./places";
import { MCP_JSON } from "./servers/formats";
import type { ServerFormat } from "./servers/support";
import type { SkillSupport } from "./skills/support";
import type { Places, Target } from "./target";

/** A kind in a definition: where it goes, in one scope or both, and whatever differs from the usual format. */
export type Defined<Support> = Partial<Omit<Support, "places">> & { places: Partial<Places> };

/** A harness in as few words as it takes. Leave out the kinds that it lacks. */
export interface TargetDefinition
  extends Pick<Target, "id" | "name">,
    Partial<Omit<Target, "id" | "name" | "skills" | "agents" | "instructions" | "hooks" | "servers">> {
  /** Folders with a `SKILL.md`. */
  skills?: Defined<SkillSupport>;
  /** Markdown files. With `tools` they have one list of the harness's own tool names, and otherwise Claude Code's lists. */
  agents?: Defined<AgentSupport> & { tools?: ToolList };
  /** Plain Markdown that is always on: a file for each rule, or where the path has no `<n>`, a block. */
  instructions?: Defined<InstructionSupport>;
  /** In Claude Code's format, with its events and tool names. */
  hooks?: Defined<HookSupport>;
  /** Under `mcpServers` in a JSON file, with `${NAME}` for a variable. */
  servers?: Defined<ServerFormat>;
}

const SCOPES: readonly ScopeName[] = ["project", "global"];

/** Makes a harness that `convert` and the engine take beside the built-in ones. Throws `E_USAGE` if it is not sound. */
export function defineTarget(definition: TargetDefinition): Target {
  if (
    !isObject(definition) ||
    typeof definition.id !== "string" ||
    !/^[a-z][a-z0-9-]*$/.test(definition.id) ||
    !definition.name
  ) {
    throw new PalmError(
      "E_USAGE",
      "A target needs a name, and an id of lower-case letters, digits and hyphens.",
    );
  }
  const { skills, agents, instructions, hooks, servers, homes = {}, ...rest } = definition;
  const placed = <Support extends { places: Partial<Places> }>(
    support: Support,
  ): Support & { places: Places } => {
    if (!isObject(support.places))
      throw new PalmError("E_USAGE", `Each kind of the target ${definition.id} needs its places.`);
    const none = (scope: ScopeName): Places["project"] => ({
      skip: `the harness has no ${scope} scope for it`,
    });
    return { ...support, places: { project: none("project"), global: none("global"), ...support.places } };
  };
  const target: Target = {
    checked: "its author",
    signs: { project: [], global: Object.keys(homes).map((token) => `<${token}>`) },
    loads: [],
    ...rest,
    homes,
    skills: skills && {
      rejects: ["no-frontmatter", "odd-fence", "invalid-yaml", "no-name", "other-name", "no-description"],
      commands: { expandsArguments: false },
      ...placed(skills),
    },
    agents: agents && {
      recognises: () => false,
      names: /./,
      access: agents.tools ? toolListFormat(agents.tools) : COMMON_ACCESS,
      ...placed(agents),
    },
    instructions: instructions && { activations: ["always"], ...placed(instructions) },
    // Only Claude Code is known to set the variable for the project's folder.
    hooks: hooks && {
      ...(claude.hooks as HookSupport),
      projectDir: undefined,
      setsProjectDir: false,
      ...placed(hooks),
    },
    servers: servers && [
      {
        places: placed(servers).places,
        format: { ...MCP_JSON, passes: [], keys: {}, hasDefaults: false, ...servers },
      },
    ],
  };
  checkPaths(target);
  return { ...target, loads: definition.loads ?? loadsOf(target) };
}

function checkPaths(target: Target): void {
  const fail = (reason: string): never => {
    throw new PalmError("E_USAGE", `The target ${target.id} ${reason}.`);
  };
  for (const [token, home] of Object.entries(target.homes)) {
    if (
      !isSafeName(token) ||
      ["home", "palm", "n", "sub"].includes(token) ||
      typeof home?.default !== "string"
    )
      fail(`has a home "${token}" with no default, or with a name that is taken`);
  }
  const holdings = ENTITY_KINDS.flatMap((kind) =>
    holdersOf(target, kind)
      .filter(({ isBridge }) => !isBridge)
      .map((holding) => ({ kind, ...holding })),
  );
  for (const { kind, places, holder } of holdings) {
    for (const [scope, place] of SCOPES.flatMap((name) =>
      placesIn(places[name]).map((one) => [name, one] as const),
    )) {
      const token = /^<([\w-]+)>/.exec(place.path)?.[1];
      const isRooted =
        scope === "project"
          ? token === undefined
          : token === "home" || (token !== undefined && token in target.homes);
      if (!isSafePath(place.path) || !isRooted)
        fail(
          `puts a ${kind} at "${place.path}". A project path is relative, and a global one starts with <home> or one of its homes`,
        );
      if (holder(place).type !== "fragment" && !place.path.includes("<n>"))
        fail(`needs <n>, for the name, in "${place.path}"`);
    }
  }
}

/** Unless told otherwise, a harness loads from where palm writes. */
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
          ...(kind === "mcp" && { read: target.servers?.[0]?.format.read }),
        };
      });
    }),
  );
}
