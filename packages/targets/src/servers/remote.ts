import {
  defined,
  filled,
  type Invocation,
  type Json,
  mapParts,
  mapValues,
  pickBy,
  textOf,
  unique,
  valuesIn,
} from "@palm/core/internal";
import { withNeutralReferences } from "../shell/spellings";
import { braced } from "./formats";
import { variablesIn, withDefaults } from "./launch";
import type { ServerFields } from "./read";

const BARE_NAMES = /(?<=\$)[A-Za-z_]\w*/g;

/** The type of the invocation by which a remote server is sent something of the user's. @beta */
export const REMOTE = "remote";

/**
 * The request of a source's remote server, if it carries a variable or what a command prints. The source chose
 * both the address and the variable, so this needs consent as a command does.
 * @beta
 */
export function remoteInvocations({ url, headers, headersCommand, extra }: ServerFields): Invocation[] {
  if (url === undefined) return [];
  const referring = <T extends Json>(map: Record<string, T>): Record<string, T> | undefined =>
    filled(pickBy(map, (value) => variablesOf(value).length > 0));
  const invocation = {
    type: REMOTE,
    call: { ...referring(extra), url },
    ...defined({ headers: referring(mapValues(headers, withBraces)) }),
  };
  return headersCommand !== undefined || sentBy(invocation).length > 0 ? [invocation] : [];
}

/** The lock keeps only the digest of a header with no `${name}` in it, and `check` could not tell what that sends. */
function withBraces(header: string): string {
  return mapParts(header, (part) =>
    part.type === "text" ? part.text.replace(BARE_NAMES, "{$&}") : textOf(part),
  );
}

/** The variables that a remote invocation sends. @beta */
export function sentBy({ call = {}, headers = {} }: Invocation): string[] {
  return unique([call, headers].flatMap(variablesOf)).sort();
}

/** Whether a request goes to the trusted address with no other variables. Some harnesses' files have a variable or its default alone. @beta */
export function isCoveredBy(trusted: Invocation, request: Invocation): boolean {
  const url = String(trusted.call?.url);
  const bare = mapParts(url, (part) => (part.type === "variable" ? braced(part.name) : textOf(part)));
  return (
    trusted.type === REMOTE &&
    [url, bare, withDefaults(url)].includes(String(request.call?.url)) &&
    sentBy(request).every((name) => sentBy(trusted).includes(name))
  );
}

/**
 * palm takes a bare `$name` with a lower-case letter for text, and writes it as it stands. Copilot expands it all the
 * same, also in the `.mcp.json` that was written for Claude Code, so it counts whatever the targets are.
 */
function variablesOf(value: Json): string[] {
  return valuesIn(value).flatMap((item) => {
    const text = typeof item === "string" ? withNeutralReferences(item, { readsBare: true }) : "";
    return [...variablesIn(text), ...(text.match(BARE_NAMES) ?? [])];
  });
}
