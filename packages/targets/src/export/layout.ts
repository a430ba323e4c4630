import { defined, filled, type Json, type JsonObject } from "@palm/core/internal";
import type { Places, Target } from "../target";
import type { PluginContents, PluginMarketplace } from "./format";

// What the adapters' plugin formats have in common.

export const HOOKS_IN_PLUGIN = "hooks/hooks.json";

/** A place in a plugin, which is rendered as a project. */
export function inPlugin(path: string): Places {
  return { project: path, global: [] };
}

/** A harness with skills and a bridge where every plugin has them, and no other kind. An adapter adds those that it has. */
export function pluginBase(target: Target): Target {
  const { skills, hooks } = target;
  const moved = <File extends { places: { project: string } }>(file: File): File => ({
    ...file,
    places: { ...file.places, project: file.places.project.replace(".palm/", "hooks/") },
  });
  const bridge = hooks?.bridge && { ...moved(hooks.bridge), beside: hooks.bridge.beside?.map(moved) };
  return {
    ...target,
    steps: [],
    lacks: {
      agent: "the harness's plugins cannot carry an agent",
      instruction: "the harness's plugins cannot carry a rule that is always on or for certain files",
    },
    skills: skills && { ...skills, places: inPlugin("skills/<n>"), alias: undefined, manualOnly: undefined },
    agents: undefined,
    instructions: undefined,
    hooks: hooks && { ...hooks, places: inPlugin(HOOKS_IN_PLUGIN), bridge, leavesProject: false },
    servers: undefined,
  };
}

/** A harness's agents as files of a plugin. */
export function agentsIn(path: string, { agents }: Target): Target["agents"] {
  return agents && { ...agents, places: inPlugin(path), alias: undefined, guard: undefined };
}

/** The keys by which a manifest declares its members, for those of these paths that the plugin has. */
export function declared({ paths }: PluginContents, places: Readonly<Record<string, string>>): JsonObject {
  const present = Object.entries(places).filter(([, place]) => paths.some((path) => path.startsWith(place)));
  return Object.fromEntries(present.map(([key, place]) => [key, `./${place}`]));
}

/** A marketplace in Claude Code's form, which Copilot and Cursor read too. */
export function listPlugins({ name, owner, description, plugins }: PluginMarketplace): JsonObject {
  const metadata = filled(defined({ description }));
  return defined<Json>({ name, owner, metadata, plugins: plugins.map((plugin) => defined(plugin)) });
}
