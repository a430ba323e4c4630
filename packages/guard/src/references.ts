import {
  cached,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  type Server,
  variableName,
} from "@palm/core/internal";
import { cleanText, isPlaceholder, isSecret, type Refer } from "./values";

export interface Referenced {
  server: Server;
  /** The variables that now stand for a secret or a placeholder. */
  variables: string[];
  /** Those of them that stand for more than a placeholder, and names for the secrets that were left out. */
  secrets: string[];
}

/** Hands out references, one name per distinct value. */
export function createReferences(): { refer: Refer; values: ReadonlyMap<string, string> } {
  const values = new Map<string, string>();
  const given = new Map<string, string>();
  const counts = new Map<string, number>();
  const nameFor = (base: string, value: string): string => {
    let name = base;
    while ((values.get(name) ?? value) !== value) {
      const count = (counts.get(base) ?? 1) + 1;
      counts.set(base, count);
      name = `${base}_${count}`;
    }
    values.set(name, value);
    return name;
  };
  const refer: Refer = (words, value) => {
    const base = variableName(...words);
    return `\${${cached(given, `${base}=${value}`, () => nameFor(base, value))}}`;
  };
  return { refer, values };
}

/** A server with every secret and placeholder turned into a reference. */
export function referenceSecrets(server: Server): Referenced {
  const { refer, values } = createReferences();
  const own: Refer = (words, value) => refer([server.name, ...words], value);
  // A variable of the server's own keeps its name, and is replaced whole if any part of it is secret.
  const cleanVariable = (value: string, key: string): string =>
    holdsSecret(key, value) ? refer([key], value) : value;
  const dropped: string[] = [];
  const cleaned: Server = {
    ...server,
    env: mapValues(server.env, cleanVariable),
    headers: mapValues(server.headers, (value, key) => cleanHeader(key, value, own)),
    command: server.command && cleanText(server.command, own),
    args: server.args.map((arg, index) => cleanArgument(arg, server.args[index - 1] ?? "", own)),
    url: server.url && (isPlaceholder(server.url) ? own(["url"], server.url) : cleanText(server.url, own)),
    extra: withoutSecrets(server.extra, (key) => dropped.push(variableName(server.name, key))),
  };
  return { server: cleaned, variables: [...values.keys()], secrets: [...secretsAmong(values), ...dropped] };
}

export function secretsAmong(values: ReadonlyMap<string, string>): string[] {
  return [...values].flatMap(([name, value]) => (isPlaceholder(value) ? [] : name));
}

export function holdsSecret(name: string, value: string): boolean {
  return isSecret(name, value) || cleanText(value, () => "") !== value;
}

function cleanHeader(key: string, value: string, refer: Refer): string {
  // Any other scheme stays inside the variable: some harnesses can add no text to one.
  const scheme = /^Bearer /i.exec(value)?.[0] ?? "";
  const credential = scheme ? value.slice(scheme.length).trimStart() : value;
  const words = /^authorization$/i.test(key) && scheme ? ["token"] : [key.replace(/^x-/i, "")];
  return holdsSecret(scheme ? "token" : key, credential) ? scheme + refer(words, credential) : value;
}

function cleanArgument(arg: string, previous: string, refer: Refer): string {
  const header = /^([\w-]{1,80}): ?(?!\/\/)(.+)$/s.exec(arg);
  if (header?.[1] && header[2] && /^(-H|--header)$/.test(previous)) {
    return arg.slice(0, -header[2].length) + cleanHeader(header[1], header[2], refer);
  }
  const [, key, value = arg] = /^([\w.-]{1,80})=([^;]*)$/s.exec(arg) ?? [];
  const name = key ?? (/^--?[\w-]+$/.test(previous) && !arg.startsWith("-") ? previous : "");
  if (!isSecret(name, value)) return cleanText(arg, refer);
  const reference = refer([name.length > 2 ? name : "key"], value);
  return key === undefined ? reference : `${key}=${reference}`;
}

/** Settings with no neutral form take no reference, so a secret among them is left out. */
function withoutSecrets(settings: JsonObject, onSecret: (key: string) => void): JsonObject {
  const entries = Object.entries(settings).flatMap(([key, value]): [string, Json][] => {
    if (isObject(value)) return [[key, withoutSecrets(value, onSecret)]];
    if (typeof value !== "string" || !holdsSecret(key, value)) return [[key, value]];
    if (!isPlaceholder(value)) onSecret(key);
    return [];
  });
  return Object.fromEntries(entries);
}
