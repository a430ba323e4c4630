import type { IncomingMessage } from "node:http";
import { formatBytes, interrupted, type Json, PalmError, printable } from "@palm/core/internal";
import { withoutCredentials } from "../address";
import { proxyAgent, proxyFor, type Variables } from "./proxy";

/** A web service that answers in JSON. */
export interface Service {
  /** As a sentence starts with it: `The MCP registry`. */
  name: string;
  /** What each request's path is added to. */
  url: string;
  /** The environment variable that replaces `url`. */
  variable: string;
}

export interface ServiceOptions {
  env: Variables;
  offline?: boolean;
  signal?: AbortSignal;
  /** For the whole exchange, redirects included. Five seconds unless given. */
  timeoutMs?: number;
  /** For the reply's body. 4 MB unless given. */
  maxBytes?: number;
}

const MAX_REDIRECTS = 3;

const STATUSES: Record<number, string> = {
  401: "asks for a login",
  403: "refuses the request",
  407: "lies behind a proxy that needs a login",
  429: "is limiting requests",
};

/**
 * GETs `path`, which starts with a slash and is already encoded. The reply is untrusted, and the caller checks its shape.
 * Fails with `E_NOT_FOUND` for a 404, `E_PARSE`, `E_LIMIT`, `E_USAGE` for a bad variable, `E_CANCELLED`, or else `E_NETWORK`.
 */
export async function getJson(service: Service, path: string, options: ServiceOptions): Promise<Json> {
  const { timeoutMs = 5000, maxBytes = 4 * 1024 * 1024 } = options;
  if (options.offline) throw serviceError(service, "E_NETWORK", "cannot be asked with --offline");
  if (service.url === "off")
    throw new PalmError("E_USAGE", `${service.name} is switched off, since ${service.variable} is "off".`);
  const url = webUrl(service.url.replace(/\/$/, "") + path);
  if (!url) throw new PalmError("E_USAGE", `${service.variable} must be a URL that starts with https://.`);
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), timeoutMs);
  const signal = options.signal ? AbortSignal.any([stop.signal, options.signal]) : stop.signal;
  try {
    const response = await follow(service, url, options.env, signal);
    return parse(service, await bodyOf(service, response, maxBytes));
  } catch (cause) {
    if (options.signal?.aborted) throw interrupted();
    if (cause instanceof PalmError) throw cause;
    const { code = "no reply" } = cause as { code?: string };
    const says = stop.signal.aborted ? "did not answer in time" : `is unreachable (${code})`;
    throw serviceError(service, "E_NETWORK", says, cause);
  } finally {
    clearTimeout(timer);
    // Closes whatever is still open, such as a reply that was not read to its end.
    stop.abort();
  }
}

/** An error that names the service and where it is. `says` continues that sentence. */
export function serviceError(
  service: Service,
  code: PalmError["code"],
  says: string,
  cause?: unknown,
): PalmError {
  const place = printable(withoutCredentials(service.url));
  return new PalmError(code, `${service.name} at ${place} ${says}.`, { cause });
}

function webUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

async function follow(service: Service, first: URL, env: Variables, signal: AbortSignal) {
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await send(service, url, env, signal);
    const { statusCode: status = 0, headers } = response;
    if (status === 200) return response;
    response.destroy();
    if (status < 300 || status >= 400 || !headers.location) {
      const says = STATUSES[status] ?? (status >= 500 ? "has a server error" : "has no such page");
      throw serviceError(service, status === 404 ? "E_NOT_FOUND" : "E_NETWORK", `${says} (HTTP ${status})`);
    }
    const next = webUrl(headers.location, url);
    if (!next || (url.protocol === "https:" && next.protocol !== "https:")) {
      throw serviceError(service, "E_NETWORK", "redirects to an address that is not https");
    }
    url = next;
  }
  throw serviceError(service, "E_NETWORK", "redirects too often");
}

async function send(
  service: Service,
  url: URL,
  env: Variables,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const proxy = proxyFor(url, env);
  if (proxy && !webUrl(proxy)) {
    throw serviceError(service, "E_USAGE", "is set to go through a proxy that is not http:// or https://");
  }
  const agent = proxy ? await proxyAgent(proxy, url, signal) : false;
  const { get } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const headers = { accept: "application/json", "user-agent": "palm" };
  return new Promise((resolve, reject) => {
    get(url, { agent, headers, signal }, resolve).on("error", reject);
  });
}

async function bodyOf(service: Service, response: IncomingMessage, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw serviceError(service, "E_LIMIT", `sent more than ${formatBytes(maxBytes)}`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function parse(service: Service, text: string): Json {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw serviceError(service, "E_PARSE", "sent something that is not JSON", cause);
  }
}
