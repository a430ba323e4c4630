import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

export const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
export const toolPath = (name) => join(ROOT, "node_modules/.bin", name);

function packageIn(folder) {
  const { name, version } = manifestIn(join(ROOT, folder));
  const tarball = join(ROOT, "tarballs", `${name.replace("@palm/", "palm-")}-${version}.tgz`);
  return { name, version, folder, tarball };
}

export const CLI = packageIn("apps/cli");
export const LIBRARIES = readdirSync(join(ROOT, "packages")).map((name) => packageIn(`packages/${name}`));
export const PACKAGES = [CLI, ...LIBRARIES];

/** Copies what a commit of the whole working tree would hold. */
export function copyWorkingTree(folder) {
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const paths = execFileSync("git", list, { cwd: ROOT, encoding: "utf8" }).split("\0").filter(Boolean);
  for (const path of paths.filter((path) => existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, path), join(folder, path));
  }
}

export function copyExample(name, parent) {
  cpSync(join(ROOT, "examples", name), join(parent, name), { recursive: true });
}
