import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * Serves a world's mirror over HTTP on loopback, with a `login` only to those who send that `user:password`.
 * `send` writes each answer's body. Gives `host:port`.
 */
export async function serveMirror(world, login, send = (response, body) => response.end(body)) {
  const server = createServer(async (request, response) => {
    const input = await buffer(request);
    if (login && request.headers.authorization !== `Basic ${btoa(login)}`)
      return response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end();
    const [path, query = ""] = request.url.split("?");
    const env = {
      ...world.env,
      GIT_PROJECT_ROOT: world.mirror,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"] ?? "",
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"] ?? "",
      CONTENT_TYPE: request.headers["content-type"] ?? "",
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
    };
    const { stdout } = spawnSync("git", ["http-backend"], { env, input });
    const end = stdout.indexOf("\r\n\r\n");
    const lines = stdout.toString("latin1", 0, end).split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
    send(response.writeHead(Number.parseInt(Status, 10), headers), stdout.subarray(end + 4));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  world.configureGit("protocol.http.allow", "always");
  return `127.0.0.1:${server.address().port}`;
}
