import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { temporaryFolder } from "../../../scripts/lib/scratch.mjs";

const NETWORK_VARIABLE =
  /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|npm_config_(registry|ca|cafile|strict_ssl|(https_|no)?proxy))$/i;

/** How npm reaches its registry here. A new home and prefix would hide both of its settings files. */
function registrySettings() {
  const setting = (key) => execFileSync("npm", ["config", "get", key], { encoding: "utf8" }).trim();
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK_VARIABLE.test(name))),
    npm_config_userconfig: setting("userconfig"),
    npm_config_globalconfig: setting("globalconfig"),
  };
}

/** A user's machine: a new home, empty caches, and none of the checkout's tools. It lasts for one test file. */
export function createMachine() {
  const root = temporaryFolder("palm-packages-");
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  const home = join(root, "home");
  mkdirSync(home);
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.endsWith("node_modules/.bin"));
  const env = {
    ...registrySettings(),
    PATH: folders.join(delimiter),
    HOME: home,
    GIT_CONFIG_NOSYSTEM: "1",
    npm_config_cache: join(home, ".npm"),
    npm_config_prefix: join(home, "prefix"),
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };

  /** Gives the program's output, and throws unless it succeeds or `mayFail`. */
  async function run(cwd, [program, ...args], { variables = {}, mayFail = false } = {}) {
    try {
      return {
        code: 0,
        ...(await promisify(execFile)(program, args, { cwd, env: { ...env, ...variables } })),
      };
    } catch (error) {
      const { code, stdout, stderr } = error;
      if (mayFail) return { code, stdout, stderr };
      throw new Error(`${error.message}\n${stdout}`);
    }
  }

  const identity = ["-c", "user.name=palm", "-c", "user.email=palm@example.com"];
  const git = (cwd, ...args) => run(cwd, ["git", ...identity, ...args]);
  const newFolder = () => mkdtempSync(join(root, "folder-"));
  return { run, git, newFolder };
}
