import {
  canonicalJson,
  defined,
  filled,
  type Invocation,
  isObject,
  JS_TAG,
  type Json,
  type JsonObject,
  mapValues,
  omit,
  pickBy,
  type Server,
} from "@palm/core/internal";
import { choosePlace, type RenderSetting } from "../places";
import { withNeutralReferences } from "../shell/spellings";
import type { Target } from "../target";
import { KEYS } from "./read";
import type { ServerFile } from "./support";

/** The type of the invocation that holds one harness's own keys for a server. @beta */
export const HARNESS_KEYS = "keys";

/** What a server is. These are the same for every harness, so that no harness's keys can get around consent. @beta */
export const LAUNCH_KEYS = ["command", "args", ...KEYS.url];

/** Each file for servers, with the name under which `harnessKeys` holds its keys. @beta */
export function serverFilesOf(targets: readonly Target[]): (ServerFile & { id: string; target: Target })[] {
  return targets.flatMap((target) =>
    (target.servers ?? []).map((file) => ({ ...file, id: file.keysId ?? target.id, target })),
  );
}

type TargetFiles = ReturnType<typeof serverFilesOf>;

/** Those of some files for servers that are the one at `path` here. It has one entry, which gets the keys of each. */
export function filesAt(path: string, files: TargetFiles, setting: RenderSetting): TargetFiles {
  return files.filter(({ target, places }) => {
    const place = choosePlace(target, places[setting.scope], setting);
    return place !== undefined && setting.machine.realPath(place.path) === setting.machine.realPath(path);
  });
}

/** A server's own keys for the harnesses that read one file. */
export function harnessKeysAt(
  path: string,
  { harnessKeys = {} }: Server,
  setting: RenderSetting,
): JsonObject {
  const named = serverFilesOf(setting.formats).filter(({ id }) => Object.hasOwn(harnessKeys, id));
  return Object.fromEntries(
    filesAt(path, named, setting).flatMap(({ id }) =>
      Object.entries(omit(harnessKeys[id] ?? {}, LAUNCH_KEYS)),
    ),
  );
}

/** Whether a value is a server's definition. Some harnesses wrap that in an entry with other keys. */
export function isDefinition(value: Json): boolean {
  return isObject(value) && LAUNCH_KEYS.some((key) => key in value);
}

/** An entry with these keys in its definition. Variables and headers are added to those that it has. */
export function withKeys(entry: Json, keys: JsonObject): Json {
  if (Array.isArray(entry)) return entry.map((item) => withKeys(item, keys));
  if (!isObject(entry)) return entry;
  if (!isDefinition(entry)) return mapValues(entry, (value) => withKeys(value, keys));
  const merge = (value: Json, key: string): Json => {
    const written = entry[key];
    if (isObject(written) && isObject(value)) return { ...value, ...written };
    return key === "env_vars" ? [written ?? [], value].flat() : value;
  };
  return { ...entry, ...mapValues(keys, merge) };
}

// Trusted hashes cover what these select, so they must not depend on the adapters.
const CODE_KEY = /command|cmd|helper|script$|exec/i;

function holdsCode(key: string, value: Json): boolean {
  if (CODE_KEY.test(key) || key === JS_TAG) return true;
  if (typeof value === "string") return value.startsWith("!");
  if (Array.isArray(value)) return value.some((item) => holdsCode(key, item));
  return isObject(value) && Object.entries(value).some((inner) => holdsCode(...inner));
}

/** Those of a remote server's keys that can make a harness run something, such as `headersHelper`. */
export function codeKeys(keys: JsonObject): JsonObject | undefined {
  return filled(pickBy(keys, (value, key) => holdsCode(key, value)));
}

/** What consent covers of each harness's keys. Beside a command that is all of them, since any may change what runs. @beta */
export function invocationsOfKeys({ transport, harnessKeys = {} }: Server): Invocation[] {
  return Object.entries(harnessKeys).flatMap(([variant, keys]) => {
    const call = transport === "stdio" ? filled(keys) : codeKeys(keys);
    return call ? [{ type: HARNESS_KEYS, variant, call }] : [];
  });
}

/** The reverse of `invocationsOfKeys`. */
export function keysOfInvocations(invocations: readonly Invocation[]): Server["harnessKeys"] {
  const own = invocations.filter(({ type }) => type === HARNESS_KEYS);
  return filled(defined(Object.fromEntries(own.map(({ variant = "", call }) => [variant, call]))));
}

/** The harnesses' keys as one text, in which each reference has the neutral form. */
export function harnessKeysText({ harnessKeys = {} }: Server): string {
  return withNeutralReferences(canonicalJson(harnessKeys), { readsBare: false });
}
