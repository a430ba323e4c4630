import { cached, mapValues, pickBy, type Server, variableName, withoutKeys } from "@palm/core/internal";
import { findSecrets } from "./secrets";
import { cleanText, holdsSecret, isPlaceholder, isSecret, type Refer } from "./values";

export interface Referenced {
  server: Server;
  /** The variables that now stand for a secret or a placeholder. */
  variables: string[];
  /** Those of them that stand for more than a placeholder, and names for the secrets that were left out. */
  secrets: string[];
  /** The names in its `literal` list that match a variable, a header or an argument. */
  marks: string[];
}

interface References {
  refer: Refer;
  /** Like `refer`, but it gives back a value that is marked literal: by its flag or key, or by its variable. */
  referUnmarked: Refer;
  values: ReadonlyMap<string, string>;
  /** The names in `literal` that match a variable or header, or have kept a value. */
  marks: ReadonlySet<string>;
  /** The cleaned server, with what was replaced in it. `dropped` names the secrets that were left out. */
  result(server: Server, dropped?: readonly string[]): Referenced;
}

/** Whether one of a server's `literal` marks is this name, in any spelling. */
export function isMarked(literal: readonly string[], name: string): boolean {
  return literal.some((mark) => variableName(mark) === variableName(name));
}

/** A server without the variables and headers that are marked literal. */
export function withoutMarked(server: Server): Server {
  const unmarked = (map: Record<string, string>): Record<string, string> =>
    pickBy(map, (_, name) => !isMarked(server.literal ?? [], name));
  return { ...server, env: unmarked(server.env), headers: unmarked(server.headers) };
}

/** Hands out references, one name per distinct value. */
export function createReferences(
  owner: Partial<Pick<Server, "literal" | "env" | "headers">> = {},
): References {
  const { literal = [], env, headers } = owner;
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
  // The mark of a variable or header must not also free an argument that happens to get its name.
  const free = literal.filter((mark) => !isMarked(Object.keys({ ...env, ...headers }), mark));
  const marks = new Set(literal.filter((mark) => !free.includes(mark)));
  const referUnmarked: Refer = (words, value) => {
    const mark = free.find((other) => isMarked([words.at(-1) ?? "", words.join("_")], other));
    if (mark === undefined) return refer(words, value);
    marks.add(mark);
    return value;
  };
  const result: References["result"] = (server, dropped = []) => ({
    server,
    variables: [...values.keys()],
    secrets: [...secretsAmong(values), ...dropped],
    marks: [...marks],
  });
  return { refer, referUnmarked, values, marks, result };
}

/**
 * A server with every secret and placeholder turned into a reference. Trusted hashes cover the result, so this rule
 * never learns a new shape; `referenceTypedValues` does.
 */
export function referenceSecrets(server: Server): Referenced {
  const { literal = [] } = server;
  const { refer, referUnmarked, result } = createReferences(server);
  const own: Refer = (words, value) => referUnmarked([server.name, ...words], value);
  // A variable of the server's own keeps its name, and is replaced whole if any part of it is secret.
  const cleanVariable = (value: string, key: string): string =>
    !isMarked(literal, key) && holdsSecret(key, value) ? refer([key], value) : value;
  // Settings with no neutral form take no reference, so a secret among them is left out.
  const dropped: string[] = [];
  const { kept: extra } = withoutKeys(server.extra, (path, value) => {
    const key = path.at(-1) ?? "";
    if (typeof value !== "string" || !holdsSecret(key, value)) return false;
    // These keep a harness's own spelling of a reference. An OAuth client's id looks random, and is public.
    if (/^\$?\{env:\w+\}$/.test(value) || (/client_?id$/i.test(key) && findSecrets(value).length === 0))
      return false;
    if (!isPlaceholder(value)) dropped.push(variableName(server.name, key));
    return true;
  });
  const cleaned: Server = {
    ...server,
    env: mapValues(server.env, cleanVariable),
    headers: mapValues(server.headers, (value, key) =>
      isMarked(literal, key) ? value : cleanHeader(key, value, own),
    ),
    command: server.command && cleanText(server.command, own),
    args: server.args.map((arg, index) => cleanArgument(arg, server.args[index - 1] ?? "", own)),
    url: server.url && (isPlaceholder(server.url) ? own(["url"], server.url) : cleanText(server.url, own)),
    extra,
  };
  return result(cleaned, dropped);
}

export function secretsAmong(values: ReadonlyMap<string, string>): string[] {
  return [...values].flatMap(([name, value]) => (isPlaceholder(value) ? [] : name));
}

/** A header's scheme, what follows it, and the words that name a reference to that. */
export function headerParts(
  key: string,
  value: string,
): { scheme: string; credential: string; words: string[] } {
  // Any other scheme stays inside the variable: some harnesses can add no text to one.
  const scheme = /^Bearer /i.exec(value)?.[0] ?? "";
  const credential = scheme ? value.slice(scheme.length).trimStart() : value;
  const words = /^authorization$/i.test(key) && scheme ? ["token"] : [key.replace(/^x-/i, "")];
  return { scheme, credential, words };
}

function cleanHeader(key: string, value: string, refer: Refer): string {
  const { scheme, credential, words } = headerParts(key, value);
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
