import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

export const NAME = "io.example/notes";

export const npm = (version, more = {}) => ({
  registryType: "npm",
  identifier: "@example/notes",
  version,
  transport: { type: "stdio" },
  ...more,
});

export const remote = (url, more = {}) => ({ type: "streamable-http", url, ...more });
export const positional = (more) => ({ type: "positional", ...more });
export const named = (name, more = {}) => ({ type: "named", name, ...more });
export const SECRET = { isRequired: true, isSecret: true };

/** The registry's reply for one version. */
export const reply = ({ status = "active", statusMessage, ...server }) => ({
  server: { name: NAME, version: "1.0.0", description: "Notes", ...server },
  _meta: { "io.modelcontextprotocol.registry/official": { status, statusMessage } },
});

/** A registry on loopback. Of a name's `entries`, the last is its latest. `status` makes every request fail. */
export async function serveRegistry(...entries) {
  const registry = { entries, requests: [], status: undefined, url: "" };
  const server = createServer((request, response) => {
    registry.requests.push(request.url);
    const { pathname, searchParams } = new URL(request.url, registry.url);
    const [name, version] = (/^\/v0\.1\/servers\/([^/]+)\/versions\/([^/]+)$/.exec(pathname) ?? [])
      .slice(1)
      .map(decodeURIComponent);
    const found = registry.entries
      .filter(({ status }) => status !== "deleted" || searchParams.get("include_deleted") === "true")
      .map(reply)
      .findLast(({ server }) => server.name === name && ["latest", server.version].includes(version));
    response.writeHead(registry.status ?? (found ? 200 : 404)).end(JSON.stringify(found ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  registry.url = `http://127.0.0.1:${server.address().port}`;
  return registry;
}
