import {
  ENTITY_KINDS,
  type Entity,
  type EntityKind,
  type Hook,
  jsonText,
  type Kind,
  pickBy,
  type Server,
} from "@palm/core/internal";
import { agent } from "./agent";
import type { Convention, EntryKey, KindFacts, KindHandler, Shape } from "./handler";
import { hook } from "./hook";
import { instruction } from "./instruction";
import { mcp } from "./mcp";
import { skill, skillTemplate } from "./skill";

const plugin: KindFacts = {
  form: "list",
  synonyms: [],
  entryKeys: ["category", "allowTools", "only", "exclude"],
  options: [],
  template: (name) => ({
    [`plugins/${name}/.claude-plugin/plugin.json`]: jsonText({
      name,
      version: "0.1.0",
      description: "Say what this plugin is for.",
    }),
    [`plugins/${name}/skills/${name}-guide/SKILL.md`]: skillTemplate(`${name}-guide`),
  }),
};

/** One handler for each kind. @beta */
export const KIND_TABLE: { [K in EntityKind]: KindHandler<Extract<Entity, { kind: K }>> } & {
  plugin: KindFacts;
} = { skill, agent, instruction, hook, mcp, plugin };

/** Every kind's conventions. @beta */
export const CONVENTIONS: readonly Convention[] = ENTITY_KINDS.flatMap(
  (kind) => KIND_TABLE[kind].conventions,
);

/** The handler of an entity's kind. @beta */
export function handlerOf({ kind }: { kind: EntityKind }): KindHandler {
  return KIND_TABLE[kind];
}

/** The kind that a file of this shape gives. @beta */
export function kindOf(shape: Shape): EntityKind {
  return shape === "command" ? "skill" : shape;
}

/** Whether something is held in a harness's config, as hooks and servers are. @beta */
export function isConfig<T extends { kind: Kind }>(subject: T): subject is T & Pick<Hook | Server, "kind"> {
  return KIND_TABLE[subject.kind].form === "config";
}

/** Whether something is a whole folder, as a skill is. @beta */
export function isFolderKind({ kind }: { kind: Kind }): boolean {
  return KIND_TABLE[kind].form === "folder";
}

/** Whether an entry of this kind takes a key in `palm.yaml`. @beta */
export function takes({ kind }: { kind: Kind }, key: EntryKey): boolean {
  return KIND_TABLE[kind].entryKeys.includes(key);
}

/** Those of some keys for an entry that its kind takes. @beta */
export function entryKeysFor<T extends Partial<Record<EntryKey, unknown>>>(kind: Kind, keys: T): Partial<T> {
  return pickBy(keys, (_, key) => takes({ kind }, key as EntryKey)) as Partial<T>;
}
