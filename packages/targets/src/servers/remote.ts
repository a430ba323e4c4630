import {
  defined,
  filled,
  type Invocation,
  type Json,
  partsOf,
  type Server,
  textOf,
  unique,
} from "@palm/core/internal";
import { withNeutralReferences } from "../shell/spellings";
import { variablesIn } from "./launch";

type Remote = Pick<Server, "url" | "headers" | "headersCommand" | "extra">;

/** The type of the invocation by which a remote server is sent something of the user's. */
export const REMOTE = "remote";

/**
 * The request of a source's remote server, if it carries a variable or what a command prints. The source chose
 * both the address and the variable, so this needs consent as a command does.
 */
export function remoteInvocations({ url, headers, headersCommand, extra }: Remote): Invocation[] {
  if (url === undefined) return [];
  const referring = <T extends Json>(map: Record<string, T>): Record<string, T> | undefined =>
    filled(Object.fromEntries(Object.entries(map).filter(([, value]) => variablesOf(value).length > 0)));
  const invocation = {
    type: REMOTE,
    call: { ...referring(extra), url },
    ...defined({ headers: referring(headers) }),
  };
  return headersCommand !== undefined || sentBy(invocation).length > 0 ? [invocation] : [];
}

/** The variables that a remote invocation sends. */
export function sentBy({ call = {}, headers = {} }: Invocation): string[] {
  return unique([call, headers].flatMap(variablesOf)).sort();
}

/** Whether a request goes to the trusted address with no other variables. Some harnesses' files leave defaults out. */
export function isCoveredBy(trusted: Invocation, request: Invocation): boolean {
  const url = String(trusted.call?.url);
  const bare = partsOf(url).map((part) =>
    textOf({ ...part, ...(part.type === "variable" && { fallback: undefined }) }),
  );
  return (
    trusted.type === REMOTE &&
    [url, bare.join("")].includes(String(request.call?.url)) &&
    sentBy(request).every((name) => sentBy(trusted).includes(name))
  );
}

function variablesOf(value: Json): string[] {
  if (typeof value === "string") return variablesIn(withNeutralReferences(value, { readsBare: true }));
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(variablesOf) : [];
}
