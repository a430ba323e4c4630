import type { Agent } from "node:http";
import { BlockList, isIP } from "node:net";

export type Variables = Readonly<Record<string, string | undefined>>;

/** The proxy that the usual variables name for a URL. As in curl, a lower-case name comes first. */
export function proxyFor(url: URL, env: Variables): string | undefined {
  const read = (name: string) => env[name] || env[name.toUpperCase()];
  const proxy = read(`${url.protocol.slice(0, -1)}_proxy`) || read("all_proxy");
  const exempt = (read("no_proxy") ?? "").toLowerCase().split(/[,\s]+/);
  if (!proxy || exempt.some((pattern) => pattern && exempts(pattern, url))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** One item of `NO_PROXY`: `*`, a domain with its subdomains, an address or a range of them, or a host and port. */
function exempts(pattern: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const [, network = "", bits] = /^(.+)\/(\d{1,3})$/.exec(pattern) ?? [];
  if (bits) return isInRange(host, network, Number(bits));
  const name = pattern.replace(/^\*?\./, "");
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const spellings = [host, url.hostname, `${url.hostname}:${port}`];
  return name === "*" || spellings.some((spelling) => spelling === name || spelling.endsWith(`.${name}`));
}

function isInRange(host: string, network: string, bits: number): boolean {
  const version = isIP(host);
  if (version === 0 || version !== isIP(network) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const range = new BlockList();
  range.addSubnet(network, bits, family);
  return range.check(host, family);
}

/** The signal also closes a connection on which the proxy has not answered yet, which no request owns. */
export async function proxyAgent(proxy: string, url: URL, signal: AbortSignal): Promise<Agent> {
  const { HttpProxyAgent, HttpsProxyAgent } = await import("./proxy-agents");
  return url.protocol === "https:"
    ? new HttpsProxyAgent(proxy, { signal })
    : new HttpProxyAgent(proxy, { signal });
}
