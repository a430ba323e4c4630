import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { BINARY, createScratch } from "../lib/scratch.mjs";

/** The bytes that a server on loopback sends for one skill through palm, and for a shallow clone. */
export async function bytesSent(root, repository, skill) {
  const { project, home } = createScratch(root);
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  let sent = 0;
  const server = createServer(async (request, response) => {
    const { headers, body } = answer(repository, env, request, await buffer(request));
    sent += body.length;
    response.writeHead(200, headers).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/kit.git`;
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

function answer(repository, env, { url, method, headers }, input) {
  const [path, query = ""] = url.replace("/kit.git", "").split("?");
  // As on GitHub.
  const filter = ["-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true"];
  const { stdout } = spawnSync("git", [...filter, "http-backend"], {
    input,
    maxBuffer: 1 << 30,
    env: {
      ...env,
      GIT_PROJECT_ROOT: repository,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: headers["git-protocol"] ?? "",
      HTTP_CONTENT_ENCODING: headers["content-encoding"] ?? "",
      CONTENT_TYPE: headers["content-type"] ?? "",
      REQUEST_METHOD: method,
      PATH_INFO: path,
      QUERY_STRING: query,
    },
  });
  const end = stdout.indexOf("\r\n\r\n");
  const lines = stdout.toString("latin1", 0, end).split("\r\n");
  return {
    headers: Object.fromEntries(lines.map((line) => line.split(": "))),
    body: stdout.subarray(end + 4),
  };
}
