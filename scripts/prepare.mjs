// Builds the CLI when npm installs this repository from a git URL, and does nothing anywhere else.
// The root package.json stands in for apps/cli then. It has the same name, so that a copy from git and
// one from the tarball replace each other instead of clashing over `palm`.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = realpathSync(fileURLToPath(new URL("..", import.meta.url)));

/** Settings of the outer install that would send the build's tools elsewhere, or leave them out. */
const OUTER_SETTINGS = /^(npm_config_(global|prefix|location|force|dry_run|omit|production)|NODE_ENV)$/i;

const isNpmsClone = basename(ROOT).startsWith("git-clone");
// npm calls this twice: from an `npm install` that it nests in its clone, and then before packing the clone.
const isNestedInstall = "_PACOTE_NO_PREPARE_" in process.env;

if (isNpmsClone && !isNestedInstall) {
  undoGlobalLink();
  buildCli();
}

/**
 * Before npm 12, the nested install inherits `--global`, and puts a link to the clone where the package is about
 * to be unpacked. The package would vanish with the clone, leaving a `palm` that leads nowhere.
 */
function undoGlobalLink() {
  const { npm_config_global_prefix: prefix = "", npm_package_name: name = "" } = process.env;
  const place = join(prefix, "lib/node_modules", name);
  if (!existsSync(place) || !lstatSync(place).isSymbolicLink() || realpathSync(place) !== ROOT) return;
  unlinkSync(place);
  mkdirSync(place);
}

/** The CLI is bundled from the libraries' source, so they need no build of their own. */
function buildCli() {
  const kept = Object.entries(process.env).filter(([name]) => !OUTER_SETTINGS.test(name));
  // Without CI, pnpm asks before it replaces a node_modules that the nested install left.
  const options = { env: { ...Object.fromEntries(kept), CI: "1" }, stdio: "inherit" };
  execFileSync("npm", ["run", "setup"], { ...options, cwd: ROOT });
  execFileSync("npm", ["run", "build"], { ...options, cwd: join(ROOT, "apps/cli") });
}
