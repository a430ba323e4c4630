import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { askGitBackend } from "../../../../scripts/lib/git-http.mjs";

/**
 * Serves a world's mirror over HTTP on loopback, with a `login` only to those who send that `user:password`.
 * `send` writes each answer's body. Gives `host:port`.
 */
export async function serveMirror(world, login, send = (response, body) => response.end(body)) {
  const server = createServer(async (request, response) => {
    const input = await buffer(request);
    if (login && request.headers.authorization !== `Basic ${btoa(login)}`)
      return response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end();
    const { status, headers, body } = askGitBackend(world.mirror, world.env, request, input);
    send(response.writeHead(status, headers), body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  world.configureGit("protocol.http.allow", "always");
  return `127.0.0.1:${server.address().port}`;
}
