import {
  ENTITY_KINDS,
  type EntityKind,
  isSafeName,
  isSafePath,
  PalmError,
  type ScopeName,
  TOOLS,
} from "@palm/core/internal";
import * as z from "zod";
import { TARGETS } from "./adapters";
import type { TargetDefinition } from "./define";
import { OWN } from "./loads/support";
import { RULE_TEXT } from "./placement/stand-ins";
import { mainPlaces, placesIn, SCOPES, storesOf } from "./places";
import type { Target } from "./target";

// Types do not bind a caller in JavaScript, and a mistyped key would give a harness that silently lacks a kind.

const SHARED_TOKENS = ["home", "palm"];
const TOKEN = /^<([^>]+)>\/?/;

function schemas(): Record<"shorthand" | "whole", z.ZodType> {
  const word = z.string().min(1);
  const path = z.string().refine(isSafePath, "must be a relative path that does not lead upwards");
  const perScope = (value: z.ZodType): z.ZodType => z.strictObject({ project: value, global: value });
  const kind = (more: z.ZodRawShape = {}): z.ZodType =>
    z.strictObject({ places: perScope(path.optional()), ...more }).optional();
  const tools = z.partialRecord(z.enum(TOOLS), word).optional();
  const at = z.array(word).optional();
  const callback = z.custom((value) => typeof value === "function", "must be a function").optional();
  const token = z
    .string()
    .refine((name) => isSafeName(name) && ![...SHARED_TOKENS, "n", "sub"].includes(name));
  const names = {
    id: z.string().regex(/^[a-z][a-z0-9-]*$/, "must be lower-case letters, digits and hyphens"),
    name: word,
  };
  const rule = z.union([word, z.array(z.object({ path: word })), z.object({ skip: word })]);
  const support = (more: z.ZodRawShape): z.ZodType =>
    z.object({ places: perScope(rule), ...more }).optional();
  const [method, list] = [callback.unwrap(), z.array(z.unknown())];
  const unchecked = [
    "aliases",
    "tested",
    "steps",
    "subfolder",
    "expandsInTexts",
    "isGeneric",
    "offRules",
    "namesakes",
    "prompt",
    "plugins",
    "hookSwitches",
    "personal",
    "lacks",
    "pluginManifest",
    "pluginFormat",
  ];
  return {
    shorthand: z.strictObject({
      ...names,
      homes: z.record(token, z.strictObject({ default: path, variable: word.optional() })).optional(),
      signs: perScope(z.array(path).optional()).optional(),
      skills: kind(),
      agents: kind({ tools }),
      instructions: kind({ mostBytes: z.int().positive().optional() }),
      hooks: kind({ at, tools, events: z.record(word, word).optional() }),
      servers: kind({ at, reference: callback, write: callback }),
    }),
    whole: z.strictObject({
      ...names,
      checked: word,
      homes: z.record(token, z.object({ default: z.string() })),
      signs: perScope(z.array(word)),
      outputStyles: z.object({ project: word, global: word }).optional(),
      skills: support({ rejects: list }),
      agents: support({ recognises: method, access: z.object({ keys: list, read: method, write: method }) }),
      instructions: support({ activations: list }),
      hooks: support({
        shape: z.enum(["groups", "flat"]),
        ...{ events: list, ownEvents: list, tools: list },
        matchers: z.object({}),
        keys: z.object({ command: word, options: list }),
      }),
      servers: z.array(support({ format: z.object({ container: z.object({}), write: method }) })).optional(),
      loads: z.array(z.object({ kind: z.enum(ENTITY_KINDS) })),
      offLists: z.array(z.object({ files: z.array(word) })).optional(),
      ...Object.fromEntries(unchecked.map((key) => [key, z.unknown().optional()])),
    }),
  };
}

function check(isSound: unknown, message: string): void {
  if (!isSound) throw new PalmError("E_USAGE", message);
}

export function checkShape(form: "shorthand" | "whole", definition: Target | TargetDefinition): void {
  const [issue] = schemas()[form].safeParse(definition).error?.issues ?? [];
  check(!issue, `${["target", ...(issue?.path ?? [])].join(".")}: ${issue?.message}.`);
}

/** Refuses a whole target with a path that leads out of its scope, or that two entities would share. */
export function checkTarget(target: Target): Target {
  checkShape("whole", target);
  const { homes, signs, hooks, loads, offLists = [] } = target;
  for (const [token, home] of Object.entries(homes))
    check(home.default === "" || isSafePath(home.default), `<${token}> is not below the home folder`);
  for (const scope of SCOPES) for (const path of signs[scope]) checkPath(target, path, scope);
  for (const { kind, scope, path, isOwnFile } of writtenPaths(target)) {
    checkPath(target, path, scope);
    check(!isOwnFile || path.includes("<n>"), `every ${kind} would be written to ${path}`);
  }
  // `disable` writes to these files. A project's load may name a global file, so the token decides the scope.
  const loaded = loads.flatMap(({ project, global }) => [project, global].filter(Array.isArray).flat());
  for (const path of [...loaded, ...offLists.flatMap(({ files }) => files)])
    checkPath(target, path.replace(OWN, "x"), TOKEN.test(path.replace(OWN, "x")) ? "global" : "project");
  const isInWrapper = TARGETS.some(
    ({ id, hooks: own }) => id === target.id && own?.protocol === hooks?.protocol,
  );
  check(
    !hooks?.protocol || isInWrapper,
    "target.hooks.protocol: the wrapper serves the built-in harnesses alone.",
  );
  return target;
}

function checkPath({ homes, subfolder }: Target, path: string, scope: ScopeName): void {
  const token = TOKEN.exec(path)?.[1];
  if (scope === "project") check(token === undefined, `${path} is not in the project`);
  else check([...SHARED_TOKENS, ...Object.keys(homes)].includes(token ?? ""), `${path} starts at no home`);
  const rest = path.replace(TOKEN, "").replace(subfolder ? /<n>|<sub>/g : /<n>/g, "x");
  check(!rest.includes("<"), `${path} has a token that nothing defines`);
  check((token !== undefined && rest === "") || isSafePath(rest), `${path} is not a safe path`);
}

/** The shorthand has fewer tokens than a whole target, and its messages name only those. */
export function checkShorthandPaths(target: Target): Target {
  const { id, homes } = target;
  const rule = "A project path is relative, and a global one starts with <home> or one of its homes";
  for (const { kind, scope, path, isOwnFile, isPalms } of writtenPaths(target)) {
    if (isPalms) continue;
    const token = /^<([\w-]+)>/.exec(path)?.[1];
    const isRooted = scope === "project" ? !token : token === "home" || Object.hasOwn(homes, token ?? "");
    check(isRooted, `The target ${id} puts a ${kind} at "${path}". ${rule}.`);
    check(!isOwnFile || path.includes("<n>"), `The target ${id} needs <n>, for the name, in "${path}".`);
  }
  return target;
}

export function checkAgentFormat(target: Target): void {
  const rule = "A TOML agent needs a whole Target with agents.tomlPrompt";
  for (const { path } of SCOPES.flatMap((scope) => mainPlaces(target, "agent", scope))) {
    const isSound = target.agents?.tomlPrompt || !path.endsWith(".toml");
    check(isSound, `The target ${target.id} would write Markdown to "${path}". ${rule}.`);
  }
}

/** Every path template that a target writes to. `isOwnFile` says that it holds one entity alone. */
function* writtenPaths(
  target: Target,
): Iterable<{ kind: EntityKind; scope: ScopeName; path: string; isOwnFile: boolean; isPalms: boolean }> {
  for (const kind of ENTITY_KINDS)
    for (const { places, storage, isBridge, companion } of storesOf(target, kind))
      for (const scope of SCOPES)
        for (const place of placesIn(places[scope]))
          yield {
            kind,
            scope,
            path: place.path,
            isOwnFile: !isBridge && !companion && storage(place).type !== "fragment",
            isPalms: companion === RULE_TEXT,
          };
}
