import { spawnSync } from "node:child_process";

/** What git's HTTP backend answers to a request for a repository below `root`. */
export function askGitBackend(root, env, { url, method, headers }, input) {
  const [path, query = ""] = url.split("?");
  const { stdout } = spawnSync("git", ["http-backend"], {
    input,
    maxBuffer: 1 << 30,
    env: {
      ...env,
      GIT_PROJECT_ROOT: root,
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
  const { Status = "200", ...fields } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers: fields, body: stdout.subarray(end + 4) };
}
