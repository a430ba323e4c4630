import { mapValues, type Server } from "@palm/core/internal";
import { createReferences, headerParts, isMarked, type Referenced, secretsAmong } from "../references";
import { isPlaceholder, type Refer } from "../values";
import { cleanWords } from "./arguments";
import type { Strictness } from "./shapes";
import { cleanTypedText } from "./text";
import { isPrivateValue } from "./variables";

/** Every shell sets these, so a reference to one would quietly get another value. */
const AMBIENT = /^(?:USER|USERNAME|LOGNAME|HOME|PATH|PWD|SHELL|LANG|HOST|HOSTNAME|TERM|TMPDIR|EDITOR)$/i;

/** The words that name the reference for one of `owner`'s variables. */
export function wordsForVariable(owner: string, name: string): string[] {
  return AMBIENT.test(name) ? [owner, name] : [name];
}

/** A server that the user gave, with references in place of the values that must not be written. */
export function referenceTypedValues(server: Server, strictness: Strictness): Referenced {
  const { name, command, args, env, url, headers, literal = [] } = server;
  const { refer, referUnmarked, values, marks } = createReferences(server);
  const own: Refer = (words, value) => referUnmarked([name, ...words], value);
  const cleaning = { refer: own, strictness };
  const [program, ...rest] = command === undefined ? [] : cleanWords([command, ...args], cleaning);
  const cleaned: Server = {
    ...server,
    env: mapValues(env, (value, key) =>
      !isMarked(literal, key) && isPrivateValue(key, value, strictness)
        ? refer(wordsForVariable(name, key), value)
        : value,
    ),
    headers: mapValues(headers, (value, key) => {
      const { scheme, credential, words } = headerParts(key, value);
      const isPrivate =
        !isMarked(literal, key) && isPrivateValue(scheme ? "token" : key, credential, strictness);
      return isPrivate ? scheme + refer([name, ...words], credential) : value;
    }),
    command: program,
    args: rest,
    url: url && (isPlaceholder(url) ? own(["url"], url) : cleanTypedText(url, cleaning)),
  };
  return {
    server: cleaned,
    variables: [...values.keys()],
    secrets: secretsAmong(values),
    marks: [...marks],
  };
}
