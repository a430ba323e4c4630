import { once } from "node:events";
import { createServer } from "node:http";
import { getJson } from "@palm/sources/internal";
import { expect, onTestFinished, test } from "vitest";
import { proxyFor } from "../src/service/proxy";

async function serve(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    answer(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const get = (options = {}, base = url) =>
    getJson({ name: "The index", url: base, variable: "INDEX" }, "/a?q=1", { env: {}, ...options });
  return { server, url, requests, get };
}

test("a reply is read from under the base URL, through a redirect", async () => {
  const { url, get, requests } = await serve((response, request) =>
    request.url === "/b" ? response.end('{"a":1}') : response.writeHead(308, { location: "/b" }).end(),
  );
  expect(await get({}, `${url}/base/`)).toEqual({ a: 1 });
  expect(requests).toEqual(["/base/a?q=1", "/b"]);
});

test.each([
  ["E_NOT_FOUND", "has no such page (HTTP 404)", (response) => response.writeHead(404).end()],
  ["E_NETWORK", "is limiting requests (HTTP 429)", (response) => response.writeHead(429).end("{}")],
  ["E_NETWORK", "has a server error (HTTP 503)", (response) => response.writeHead(503).end()],
  ["E_NETWORK", "is unreachable (ECONNRESET)", (response) => response.destroy()],
  ["E_NETWORK", "redirects too often", (response) => response.writeHead(302, { location: "/a" }).end()],
  ["E_PARSE", "sent something that is not JSON", (response) => response.end("<html>")],
  ["E_LIMIT", "sent more than 100 B", (response) => response.write("1".repeat(101))],
])("%s: the service %s", async (code, says, answer) => {
  const { url, get } = await serve(answer);
  await expect(get({ maxBytes: 100 })).rejects.toMatchObject({
    code,
    message: `The index at ${url} ${says}.`,
  });
});

test.each([
  ["never starts", () => {}],
  ["never ends", (response) => response.write("[")],
])("a reply that %s is given up at the deadline", async (_, answer) => {
  const { get } = await serve(answer);
  await expect(get({ timeoutMs: 100 })).rejects.toThrow("did not answer in time");
});

test("an interruption is no failure of the service", async () => {
  const stop = new AbortController();
  const { get } = await serve(() => stop.abort());
  await expect(get({ signal: stop.signal })).rejects.toMatchObject({ code: "E_CANCELLED" });
});

test("nothing is sent offline, or to a base that is no URL", async () => {
  const { get, requests } = await serve((response) => response.end("{}"));
  await expect(get({ offline: true })).rejects.toThrow("cannot be asked with --offline");
  await expect(get({}, "index")).rejects.toThrow("INDEX must be a URL");
  expect(requests).toEqual([]);
});

test("a request goes through the proxy, unless NO_PROXY has its host", async () => {
  const proxy = await serve((response) => response.end('"proxy"'));
  const { url, get } = await serve((response) => response.end('"direct"'));
  expect(await get({ env: { HTTP_PROXY: proxy.url } })).toBe("proxy");
  expect(proxy.requests).toEqual([`${url}/a?q=1`]);
  expect(await get({ env: { HTTP_PROXY: proxy.url, NO_PROXY: "127.0.0.1" } })).toBe("direct");
});

test("https asks the proxy for a tunnel, and hangs up on one that stays silent", async () => {
  const proxy = await serve(() => {});
  const { url, get } = await serve(() => {});
  const tunnel = once(proxy.server, "connect");
  const asked = get({ env: { https_proxy: proxy.url }, timeoutMs: 1000 }, url.replace("http", "https"));
  const [[request, socket]] = await Promise.all([tunnel, expect(asked).rejects.toThrow("in time")]);
  expect(request.url).toBe(new URL(url).host);
  if (!socket.readableEnded) await once(socket.resume(), "end");
  socket.destroy();
});

test.each([
  ["https://a.example", { HTTPS_PROXY: "p:1" }, "http://p:1"],
  ["https://a.example", { HTTP_PROXY: "p:1" }, undefined],
  ["https://a.example", { https_proxy: "http://low", HTTPS_PROXY: "http://up" }, "http://low"],
  ["https://a.example", { ALL_PROXY: "p", NO_PROXY: "*" }, undefined],
  ["https://b.a.example", { ALL_PROXY: "p", NO_PROXY: "x, .A.example" }, undefined],
  ["https://ba.example", { ALL_PROXY: "p", NO_PROXY: "a.example" }, "http://p"],
  ["https://a.example", { ALL_PROXY: "p", NO_PROXY: "a.example:443" }, undefined],
  ["https://a.example", { ALL_PROXY: "p", NO_PROXY: "a.example:8443" }, "http://p"],
  ["https://192.0.2.7", { ALL_PROXY: "p", NO_PROXY: "192.0.2.0/24" }, undefined],
  ["https://[::1]", { ALL_PROXY: "p", NO_PROXY: "::1" }, undefined],
])("the proxy for %s with %j is %s", (url, env, proxy) => {
  expect(proxyFor(new URL(url), env)).toBe(proxy);
});
