import { mapValues, partsOf, type Server, variableName } from "@palm/core";
import { replaceTokens } from "./secrets";

const SECRET_NAME =
  /(?:^|_)(?:(?:API|ACCESS|PRIVATE)?KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|PWD|PAT|CREDENTIALS?|AUTH(?:ORIZATION)?|BEARER|COOKIE|DSN|SIG(?:NATURE)?)$/;
const PLAIN_VALUE = /^(?:true|false|none|oauth2?|[01]|(?:\.{0,2}|~)\/[\w./-]*)$/i;
const PLACEHOLDER =
  /^(?:your[_ -][\w -]{1,80}|<[\w -]{1,80}>|\{[A-Z_]{2,80}\}|[\w-]{1,80}[_-]here|(?:replace|change)[_-]?me)$/i;

/** Whether a variable, header or flag of this name carries a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(variableName(name));
}

/** A server with every secret and placeholder turned into a reference, and the variables that this took. */
export function referenceSecrets(server: Server): {
  server: Server;
  variables: string[];
  hadSecret: boolean;
} {
  const values = new Map<string, string>();
  const refer: Refer = (words, value) => {
    const base = variableName(...words);
    let name = base;
    for (let count = 2; (values.get(name) ?? value) !== value; count++) name = `${base}_${count}`;
    values.set(name, value);
    return `\${${name}}`;
  };
  const own: Refer = (words, value) => refer([server.name, ...words], value);
  return {
    server: {
      ...server,
      env: mapValues(server.env, (value, key) =>
        isSecret(key, value) ? refer([key], value) : cleanText(value, [key], refer),
      ),
      headers: mapValues(server.headers, (value, key) => cleanHeader(key, value, own)),
      args: server.args.map((arg, index) => cleanArgument(arg, server.args[index - 1] ?? "", own)),
      url:
        server.url &&
        (PLACEHOLDER.test(server.url) ? own(["url"], server.url) : cleanText(server.url, [], own)),
    },
    variables: [...values.keys()],
    hadSecret: [...values.values()].some((value) => !isPlaceholder(value)),
  };
}

/** Gives the reference that stands for a value, named after `words`. */
type Refer = (words: string[], value: string) => string;

/** Whether a literal under this name must not be written. A default inside a reference is a literal too. */
export function isSecret(name: string, value: string): boolean {
  const parts = partsOf(value);
  const fallbacks = parts.flatMap((part) =>
    part.type === "variable" && part.fallback ? [part.fallback] : [],
  );
  if (parts.some(({ type }) => type !== "text"))
    return fallbacks.some((fallback) => isSecret(name, fallback));
  if (value === "" || PLAIN_VALUE.test(value)) return false;
  return isSecretName(name) || isPlaceholder(value) || looksRandom(value);
}

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value);
}

function looksRandom(text: string): boolean {
  return (
    /^[\w+=-]{28,}$/.test(text) &&
    [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(text)) &&
    !/[a-z]{9}/.test(text)
  );
}

function cleanHeader(key: string, value: string, refer: Refer): string {
  // Any other scheme stays inside the variable: some harnesses can add no text to one.
  const [, scheme = "", credential = value] = /^(Bearer )\s*(.*)$/is.exec(value) ?? [];
  const words = /^authorization$/i.test(key) ? [scheme ? "token" : key] : [key.replace(/^x-/i, "")];
  if (isSecret(scheme ? "token" : key, credential)) return scheme + refer(words, credential);
  return cleanText(value, words, refer);
}

function cleanArgument(arg: string, previous: string, refer: Refer): string {
  const header = /^([\w-]{1,80}): ?(?!\/\/)(.+)$/s.exec(arg);
  if (header?.[1] && header[2] && /^(-H|--header)$/.test(previous)) {
    return arg.slice(0, -header[2].length) + cleanHeader(header[1], header[2], refer);
  }
  const [, key, value = arg] = /^([\w.-]{1,80})=(.*)$/s.exec(arg) ?? [];
  const name = key ?? (/^--?[\w-]+$/.test(previous) && !arg.startsWith("-") ? previous : "");
  const cleaned = isSecret(name, value)
    ? refer([name.length > 2 ? name : "key"], value)
    : cleanText(value, [], refer);
  return key === undefined ? cleaned : `${key}=${cleaned}`;
}

/** Secrets inside a longer value: vendor tokens anywhere, and the password, query and path of a URL. */
function cleanText(text: string, words: string[], refer: Refer): string {
  const withoutTokens = replaceTokens(text, (token) =>
    refer(words.length > 0 && token === text ? words : [...words, "token"], token),
  );
  if (!/^[a-z][\w+.:-]{0,40}:\/\//i.test(withoutTokens)) return withoutTokens;
  const clean = (name: string, value: string): string =>
    isSecret(name, value) ? refer([...words, name], value) : value;
  return withoutTokens
    .replace(
      /^([^/]*\/\/[^/:@]*:)([^/]+)(?=@)/,
      (_, head: string, password: string) => head + clean("password", password),
    )
    .replace(
      /([?&;])([\w.-]{1,80})=([^&;#]*)/g,
      (_, mark: string, name: string, value: string) => `${mark}${name}=${clean(name, value)}`,
    )
    .replace(/(?<=[^/]\/)[^/?#]+/g, (segment) =>
      looksRandom(segment) || isPlaceholder(segment) ? refer([...words, "key"], segment) : segment,
    );
}
