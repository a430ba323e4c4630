import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { askGitBackend } from "../lib/git-http.mjs";
import { BINARY, createScratch } from "../lib/scratch.mjs";

const AS_ON_GITHUB = {
  GIT_CONFIG_COUNT: "2",
  GIT_CONFIG_KEY_0: "uploadpack.allowFilter",
  GIT_CONFIG_VALUE_0: "true",
  GIT_CONFIG_KEY_1: "uploadpack.allowAnySHA1InWant",
  GIT_CONFIG_VALUE_1: "true",
};

/** The bytes that a server on loopback sends for one skill through palm, and for a shallow clone. */
export async function bytesSent(root, repository, skill) {
  const { project, home } = createScratch(root);
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  let sent = 0;
  const server = createServer(async (request, response) => {
    const { status, headers, body } = askGitBackend(
      dirname(repository),
      { ...env, ...AS_ON_GITHUB },
      request,
      await buffer(request),
    );
    sent += body.length;
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/${basename(repository)}`;
  const count = async (program, ...args) => {
    sent = 0;
    await promisify(execFile)(program, args, { cwd: project, env });
    return sent;
  };
  try {
    await count(process.execPath, BINARY, "init", "--target", "claude");
    const palm = await count(process.execPath, BINARY, "install", url, `skill:${skill}`);
    readFileSync(join(project, ".claude/skills", skill, "SKILL.md"));
    return { palm, clone: await count("git", "clone", "--depth=1", url, join(root, "clone")) };
  } finally {
    server.close().closeAllConnections();
  }
}
