import { execFileSync } from "node:child_process";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createScratch } from "../lib/scratch.mjs";

// Node has no measure of a child's memory or CPU time, so the child reports its own on a spare descriptor.
// On Linux a child's maxRSS starts at its parent's size, so there the peak comes from /proc.
export const REPORT_USAGE = `const { existsSync, readFileSync, writeSync } = require("node:fs");
process.on("exit", () => {
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  const usage = process.resourceUsage();
  writeSync(3, JSON.stringify({ ...usage, maxRSS: Number(/VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? usage.maxRSS) }));
});
`;

/** Through fast-import, since a source may have too many files to write out. */
export function publish(root, files) {
  const { project, git } = createScratch(root);
  // As on GitHub, so that palm takes its blobless route.
  git("config", "uploadpack.allowFilter", "true");
  const entries = [...files].map(
    ([path, text]) => `M 644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
  );
  const commit = "commit refs/heads/main\ncommitter palm <palm@example.com> 0 +0000\ndata 4\nAdd\n";
  execFileSync("git", ["fast-import", "--quiet"], {
    cwd: project,
    env: { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1" },
    input: commit + entries.join(""),
  });
  // One of the peers takes a URL for a repository only with this ending.
  renameSync(project, join(root, "kit.git"));
  return pathToFileURL(join(root, "kit.git")).href;
}

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return Math.round((sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2);
}
