/** Makes git print its HTTP headers. Its own messages leave out the status, the content type and a wait for a login. */
export const TRACE_HEADERS = {
  GIT_TRACE_CURL: "2",
  GIT_TRACE_CURL_NO_DATA: "1",
  GIT_TRACE_BARE: "1",
  GIT_TRACE_REDACT: "1",
};

const TRACE_LINE = /^(?:=> Send|<= Recv|== Info)/;

/** How far one run of git has got with its server. */
export interface Exchange {
  /** Whether git has begun to connect over HTTP, or any server has spoken. */
  hasBegun: boolean;
  /** The last HTTP request's path, and its answer so far. */
  path?: string;
  status?: number;
  retryAfterMs?: number;
  /** Whether the request for the refs was answered with HTML. */
  gotWebPage?: boolean;
}

/** The exchange after one more line of git's standard error. */
export function afterLine(before: Exchange, line: string): Exchange {
  const path = /^=> Send header: (?:GET|POST) (\S+)/.exec(line)?.[1];
  if (path) return { hasBegun: true, path, gotWebPage: before.gotWebPage };
  const [, name = "", value = ""] = /^<= Recv header: (\S+) (.*)/.exec(line.trim()) ?? [];
  if (name.startsWith("HTTP/")) return { ...before, status: Number.parseInt(value, 10) };
  if (/^retry-after:$/i.test(name))
    return { ...before, retryAfterMs: Number(value) * 1000 || Date.parse(value) - Date.now() || undefined };
  if (/^content-type:$/i.test(name) && /^2/.test(`${before.status}`) && !isDownloading(before))
    return { ...before, gotWebPage: /html/i.test(value) };
  return /^(?:== Info|remote: )/.test(line) ? { ...before, hasBegun: true } : before;
}

/** Before a connection, ssh or a proxy's helper may be asking for a secret. After a 401 or 407, a credential helper is. */
export function mayAwaitLogin({ hasBegun, status }: Exchange): boolean {
  return !hasBegun || status === 401 || status === 407;
}

/** From a dumb server git takes plain files, and prints no progress meanwhile. */
export function isDownloading({ path = "" }: Exchange): boolean {
  return /\/objects\/|\/HEAD$/.test(path);
}

/** What git itself said, line by line. */
export function withoutTrace(stderr: string): string[] {
  return stderr.split(/[\r\n]+/).filter((line) => line.trim() !== "" && !TRACE_LINE.test(line));
}
