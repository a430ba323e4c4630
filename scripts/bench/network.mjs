import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { backendVariables, replyOf } from "../lib/git-http.mjs";

export const LATENCY_MS = 50;
export const MEGABITS = 200;
const PIECE_BYTES = 64 * 1024;

const AS_ON_GITHUB = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "2",
  GIT_CONFIG_KEY_0: "uploadpack.allowFilter",
  GIT_CONFIG_VALUE_0: "true",
  GIT_CONFIG_KEY_1: "uploadpack.allowAnySHA1InWant",
  GIT_CONFIG_VALUE_1: "true",
};

/** Serves the repositories below `root` on loopback, as over a good connection. All requests share the bandwidth. */
export async function startNetwork(root) {
  const traffic = { requests: 0, bytes: 0 };
  let freeAt = 0;
  const server = createServer(async (request, response) => {
    traffic.requests++;
    const [input] = await Promise.all([buffer(request), sleep(LATENCY_MS)]);
    const git = spawn("git", ["http-backend"], {
      env: { ...AS_ON_GITHUB, ...backendVariables(root, request) },
    });
    git.stdin.end(input);
    const { status, headers, body } = replyOf(await buffer(git.stdout));
    response.writeHead(status, headers);
    for (let at = 0; at < body.length && !response.destroyed; at += PIECE_BYTES) {
      const piece = body.subarray(at, at + PIECE_BYTES);
      // A timer fires late, so a few milliseconds of that are made up for.
      freeAt = Math.max(freeAt, performance.now() - 5) + (piece.length * 8) / (MEGABITS * 1000);
      if (freeAt > performance.now()) await sleep(freeAt - performance.now());
      traffic.bytes += piece.length;
      response.write(piece);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    traffic,
    close: () => server.close().closeAllConnections(),
  };
}
