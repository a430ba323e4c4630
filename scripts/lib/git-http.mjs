import { spawnSync } from "node:child_process";

/** What git's HTTP backend answers to a request for a repository below `root`. */
export function askGitBackend(root, env, request, input) {
  const options = { input, maxBuffer: 1 << 30, env: { ...env, ...backendVariables(root, request) } };
  return replyOf(spawnSync("git", ["http-backend"], options).stdout);
}

export function backendVariables(root, { url, method, headers }) {
  const [path, query = ""] = url.split("?");
  return {
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: headers["git-protocol"] ?? "",
    HTTP_CONTENT_ENCODING: headers["content-encoding"] ?? "",
    CONTENT_TYPE: headers["content-type"] ?? "",
    REQUEST_METHOD: method,
    PATH_INFO: path,
    QUERY_STRING: query,
  };
}

/** The status, headers and body in what the backend printed. */
export function replyOf(output) {
  const end = output.indexOf("\r\n\r\n");
  const lines = output.toString("latin1", 0, end).split("\r\n");
  const { Status = "200", ...fields } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers: fields, body: output.subarray(end + 4) };
}
