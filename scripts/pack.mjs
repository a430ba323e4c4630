// Packs every package into tarballs/, in place of what was there. Run it as `npm run pack`, which builds first.
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const TARBALLS = join(ROOT, "tarballs");

rmSync(TARBALLS, { recursive: true, force: true });
// Unlike npm, pnpm turns `workspace:*` into the exact version, and adds the root's LICENSE.
const packages = ["--filter", "./packages/*", "--filter", "./apps/*"];
execFileSync("pnpm", [...packages, "pack", "--pack-destination", TARBALLS], { cwd: ROOT, encoding: "utf8" });
for (const name of readdirSync(TARBALLS)) {
  console.log(`tarballs/${name}  ${Math.ceil(statSync(join(TARBALLS, name)).size / 1000)} KB`);
}
