import {
  asObject,
  defined,
  droppedKeys,
  filled,
  info,
  type JsonObject,
  label,
  mapValues,
  type Note,
  omit,
  PalmError,
  type Server,
  soleVariable,
  unique,
  variableName,
} from "@palm/core/internal";
import {
  type Cleaning,
  cleanSettings,
  createReferences,
  isMarked,
  referenceSecrets,
  referenceTypedValues,
  type Strictness,
} from "@palm/guard/internal";
import { distributeKeys, extraKeys, serverFilesOf, splitSettings } from "@palm/targets";
import { type Scope, targetsOf } from "../scope/scope";

/** A server that is fit for `palm.yaml`, and what the user should know of the way there. */
export interface Declarable {
  server: Server;
  notes: Note[];
}

/** A server that the user gave, with references in place of its private values. Its `literal` keeps the marks that apply. */
export function withoutPrivateValues(scope: Scope, given: Server, strictness: Strictness): Declarable {
  const typed = referenceTypedValues(given, strictness);
  // Each install applies the rule for sources, which must then find nothing more.
  const settled = referenceSecrets({ ...typed.server, extra: {} });
  const keys = cleanHarnessKeys(scope, given, strictness);
  const { settings, variables: secret } = cleanOauth(given);
  const server = {
    ...settled.server,
    extra: settings,
    literal: filled(unique([...typed.marks, ...settled.marks, ...keys.marks])),
    harnessKeys: filled(keys.harnessKeys),
  };
  const variables = unique([...typed.variables, ...settled.variables, ...keys.variables, ...secret]);
  return {
    server,
    notes: [...referenceNotes(variables, label(server)), ...keptKeyNotes(keys.harnessKeys, label(server))],
  };
}

/** A server's settings, with a reference in place of its client's secret. */
function cleanOauth({ name, extra }: Server): { settings: JsonObject; variables: string[] } {
  const { settings } = splitSettings(extra);
  const oauth = asObject(settings.oauth);
  if (oauth.clientSecret === undefined || soleVariable(String(oauth.clientSecret)))
    return { settings, variables: [] };
  const variable = variableName(name, "client secret");
  return {
    settings: { ...settings, oauth: { ...oauth, clientSecret: `\${${variable}}` } },
    variables: [variable],
  };
}

/** Says which variables now stand for the user's values. */
export function referenceNotes(variables: readonly string[], entity: string): Note[] {
  const message = `Wrote a reference to ${variables.join(", ")} in place of a value that may be private. --literal <name> writes one as it is.`;
  return variables.length > 0 ? [info("secret", message, { entity })] : [];
}

export function keptKeyNotes(harnessKeys: Readonly<Record<string, JsonObject>>, entity: string): Note[] {
  return Object.entries(harnessKeys).map(([id, keys]) =>
    info("kept", `Kept ${Object.keys(keys).join(", ")} for ${id}, under harnessKeys.`, { entity }),
  );
}

function cleanHarnessKeys(
  { adapters }: Scope,
  server: Server,
  strictness: Strictness,
): { harnessKeys: Record<string, JsonObject>; variables: string[]; marks: string[] } {
  const { referUnmarked, values, marks } = createReferences(server);
  const harnessKeys = mapValues(server.harnessKeys ?? {}, (keys, id) => {
    const format = serverFilesOf(adapters).find((file) => file.id === id)?.format;
    return mapValues(keys, (setting, key) => {
      const refer: Cleaning["refer"] = (words, value) => {
        const variable = soleVariable(referUnmarked([server.name, ...words], value));
        if (variable === undefined || !values.has(variable)) return value;
        if (format?.reference && format.alsoExpands?.test(key)) return format.reference(variable);
        const place = isMarked(words, key) ? key : `${key} (${words.join(" ")})`;
        throw new PalmError(
          "E_SECRET",
          `${server.path}: the key ${place} of ${label(server)} seems to hold a secret, and palm can write no reference there for ${id}. Take the value out. If it is no secret, add --literal=${words.at(-1)}.`,
        );
      };
      return cleanSettings(setting, { refer, strictness }, [key]);
    });
  });
  return { harnessKeys, variables: [...values.keys()], marks: [...marks] };
}

/** Makes a server that was written for no one harness fit for `palm.yaml`. Its further keys go to the targets that take them. */
export function asDeclarable(
  scope: Scope,
  given: Server,
  { targets, wrapper, refused = [] }: { targets: readonly string[]; wrapper: string; refused?: string[] },
): Declarable {
  const { settings, rest: extra } = splitSettings(extraKeys(given));
  const where = { scope: scope.name, wrapper };
  const harnessKeys = distributeKeys(omit(extra, refused), targetsOf(scope, targets), where);
  const dropped = Object.keys(omit(extra, Object.values(harnessKeys).flatMap(Object.keys)));
  const keyed = { ...given, extra: settings, headersCommand: undefined, harnessKeys };
  const { server, notes } = withoutPrivateValues(scope, keyed, "strict");
  return { server, notes: [...droppedKeys(dropped, { entity: label(given) }), ...notes] };
}

/** Two sets of keys by harness as one. The later set wins. */
export function mergeHarnessKeys(...sets: Server["harnessKeys"][]): Record<string, JsonObject> {
  const ids = unique(sets.flatMap((set) => Object.keys(set ?? {})));
  return defined(
    Object.fromEntries(ids.map((id) => [id, filled(Object.assign({}, ...sets.map((set) => set?.[id])))])),
  );
}
