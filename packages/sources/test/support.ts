import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { openRepository } from "@palm/sources/internal";
import { onTestFinished } from "vitest";
import { createWorld } from "../../../apps/cli/test/support/world";
import { askGitBackend } from "../../../scripts/lib/git-http.mjs";

export const HAS_GIT_LFS = spawnSync("git", ["lfs", "version"]).status === 0;

/**
 * A repository of two commits behind an HTTP server on loopback. `answer` gets each request, with `smart` and `dumb` to
 * answer it as git's own backend or as a plain file server would.
 */
export async function served(answer, files = {}) {
  const world = createWorld();
  const kit = world.source("kit", { "a.md": "first\n", ...files });
  const first = kit.git("rev-parse", "HEAD");
  // A dumb server then has both a pack and loose objects.
  kit.git("repack", "-adq");
  const tip = kit.commit({ "a.md": "second\n" });
  kit.git("update-server-info");
  const requests = [];
  const server = createServer(async (request, response) => {
    const input = await buffer(request);
    requests.push(request.url);
    const smart = (send = (body) => response.end(body)) => {
      const { status, headers, body } = askGitBackend(world.mirror, world.env, request, input);
      response.writeHead(status, headers);
      send(body);
    };
    const dumb = () => {
      const file = join(kit.path, ".git", request.url.replace(/^\/kit|\?.*/g, ""));
      return existsSync(file) ? response.end(readFileSync(file)) : response.writeHead(404).end();
    };
    answer({ request, response, input, smart, dumb, count: requests.length });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  world.configureGit("protocol.http.allow", "always");
  const url = `http://127.0.0.1:${server.address().port}/kit`;
  const cache = world.folder("cache");
  const open = (options = {}) =>
    openRepository(url, { cacheFolder: cache.path, env: world.env, retryDelayMs: 5, ...options });
  return { ...world, kit, first, tip, url, requests, cache, open };
}

export async function textAt(repository, commit, path = "a.md") {
  const contents = await (await repository.tree(commit)).read([path]);
  return Buffer.from(contents.get(path)).toString();
}

/** The command lines of the running processes that have this text in theirs. */
export const processesWith = (text) =>
  execFileSync("ps", ["-A", "-o", "args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(text));
