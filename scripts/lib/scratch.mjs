import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";

export const BINARY = fileURLToPath(new URL("../../apps/cli/dist/palm.js", import.meta.url));

export function temporaryFolder(prefix) {
  return realpathSync(mkdtempSync(join(tmpdir(), prefix)));
}

/** A new git repository with a home of its own, below `root`. Of the real environment it gets only PATH. */
export function createScratch(root) {
  if (!existsSync(BINARY)) throw new Error("palm is not built yet. Run: npm run build");
  const [home, project] = [join(root, "home"), join(root, "project")];
  for (const folder of [home, project]) mkdirSync(folder, { recursive: true });
  const options = { cwd: project, env: { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" } };
  const identity = ["-c", "user.name=palm", "-c", "user.email=palm@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { ...options, stdio: "pipe" });
  git("init", "--quiet", "--initial-branch=main");

  /** Runs Node in the project, and throws unless it succeeds or `mayFail`. */
  function node(args, { stdio = "pipe", mayFail = false } = {}) {
    const result = spawnSync(process.execPath, args, {
      ...options,
      stdio,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    if (result.status === 0 || (mayFail && result.status !== null)) return result;
    const ending = result.error?.message ?? result.signal ?? `exit code ${result.status}`;
    throw new Error(`node ${args.join(" ")} failed: ${ending}\n${result.stderr ?? ""}`);
  }

  const palm = (args, settings) => node([BINARY, ...args], settings);
  return { home, project, env: options.env, git, node, palm };
}

/** The relative paths of the files below a folder, sorted, without those of `.git`. */
export function filesIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll("\\", "/"))
    .filter((path) => !path.startsWith(".git/"))
    .sort();
}
