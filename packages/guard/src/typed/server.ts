import { mapValues, type Server, unique } from "@palm/core/internal";
import { createReferences, headerParts, isMarked, type Referenced } from "../references";
import { isPlaceholder, type Refer } from "../values";
import { cleanWords } from "./arguments";
import { isMistakenForSecret, type Strictness } from "./shapes";
import { type Cleaning, cleanTypedText } from "./text";
import { isPrivateValue } from "./variables";

/** Variables that a user's shell may well set, so that a reference to one would quietly get another value. */
const AMBIENT = [
  /^(?:USER|USERNAME|LOGNAME|HOME|PATH|PWD|SHELL|LANG|TZ|HOST|HOSTNAME|TERM|TMPDIR|EDITOR|VISUAL|PAGER|BROWSER)$/i,
  /^(?:AWS|AZURE|CLOUDSDK|GOOGLE_(?:CLOUD|APPLICATION)|DOCKER|HELM|TF|VAULT|GIT|SSH|SSL|XDG|LC|LD|DYLD|NODE|NPM_CONFIG|JAVA|PIP|UV|CONDA|CARGO)_/i,
  /^(?:KUBE|PYTHON|RUST|PG(?:HOST|PORT|USER|PASSWORD|DATABASE|OPTIONS|SERVICE)|GO(?:PATH|FLAGS|PROXY)|VIRTUAL_ENV)/i,
  /(?:_PROXY|DISPLAY|_CA_BUNDLE)$/i,
];

/** The words that name the reference for one of `owner`'s variables. */
export function wordsForVariable(owner: string, name: string): string[] {
  return AMBIENT.some((family) => family.test(name)) ? [owner, name] : [name];
}

/**
 * A server that the user gave, with references in place of the values that must not be written. A harmless value that
 * the rule for sources would replace at each install is marked literal.
 */
export function referenceTypedValues(server: Server, strictness: Strictness): Referenced {
  const { name, command, args, env, url, headers, literal = [] } = server;
  const { refer, referUnmarked, result } = createReferences(server);
  const own: Refer = (words, value) => referUnmarked([name, ...words], value);
  const kept = Object.entries(env).flatMap(([key, value]) =>
    isMistakenForSecret(key, value) && !isPrivateValue(key, value, strictness) ? key : [],
  );
  const cleaning = { refer: own, strictness, onKept: (key: string) => kept.push(key) };
  const [program, ...rest] = command === undefined ? [] : cleanWords([command, ...args], cleaning);
  const cleaned: Server = {
    ...server,
    env: mapValues(env, (value, key) =>
      !isMarked(literal, key) && isPrivateValue(key, value, strictness)
        ? refer(wordsForVariable(name, key), value)
        : value,
    ),
    headers: cleanTypedHeaders({ name, headers, literal }, { refer, strictness }),
    ...(kept.length > 0 && { literal: unique([...literal, ...kept]) }),
    command: program,
    args: rest,
    url: url && (isPlaceholder(url) ? own(["url"], url) : cleanTypedText(url, cleaning)),
  };
  return result(cleaned);
}

/** The headers of a server or a hook that the user gave, with references in place of their private values. */
export function cleanTypedHeaders(
  { name, headers, literal = [] }: Pick<Server, "name" | "headers" | "literal">,
  { refer, strictness }: Cleaning,
): Record<string, string> {
  return mapValues(headers, (value, key) => {
    const { scheme, credential, words } = headerParts(key, value);
    const isPrivate =
      !isMarked(literal, key) && isPrivateValue(scheme ? "token" : key, credential, strictness);
    return isPrivate ? scheme + refer([name, ...words], credential) : value;
  });
}
