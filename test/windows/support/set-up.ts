// Gives the tests the Windows build of Node, a Wine prefix to run it in, and PowerShell for this system.
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cached } from "../../live/launcher/cache.mjs";

const NODE = "nodejs=22.22.2";
const POWERSHELL = "powershell=7.6.6";

function fromCondaForge(pin, ...flags) {
  const channel = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"];
  const folder = cached([pin.replace("=", "@"), ...flags.slice(1)].join("-"), (partial) =>
    execFileSync("micromamba", ["create", "--prefix", join(partial, "env"), ...channel, ...flags, pin], {
      stdio: "inherit",
    }),
  );
  return join(folder, "env");
}

export default function setUp({ provide }) {
  for (const program of ["wine", "wineserver", "micromamba"]) {
    if (spawnSync(program, ["--version"]).error)
      throw new Error(`The Windows suite needs ${program} on the PATH.`);
  }
  const node = join(fromCondaForge(NODE, "--platform", "win-64"), "node.exe");
  const powerShell = join(fromCondaForge(POWERSHELL), "bin", "pwsh");
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "palm-windows-")));
  const env = {
    PATH: process.env.PATH,
    HOME: scratch,
    LANG: "C.UTF-8",
    WINEDEBUG: "-all",
    // Wine would offer to download .NET and a browser engine, and would write menu entries.
    WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
  };
  const wine = (program, ...args) => execFileSync(program, args, { env, stdio: "ignore" });
  const prefix = cached("wine-prefix", (partial) => {
    env.WINEPREFIX = partial;
    wine("wine", "winecfg", "-v", "win10");
    wine("wineserver", "--wait");
  });
  env.WINEPREFIX = prefix;
  const drives = { "D:": join(scratch, "d"), "E:": join(scratch, "e") };
  for (const [letter, folder] of Object.entries(drives)) {
    const link = join(prefix, "dosdevices", letter.toLowerCase());
    fs.mkdirSync(folder);
    fs.rmSync(link, { force: true });
    fs.symlinkSync(folder, link);
  }
  // Otherwise Wine starts anew for each command.
  wine("wineserver", "--persistent");
  provide("windows", { node, powerShell, env, drives });
  return () => {
    wine("wineserver", "--kill");
    fs.rmSync(scratch, { recursive: true, force: true });
  };
}
