// Preloaded into the binary, this makes the disk behave as another system's does. PALM_TEST_SYSTEM lists the traits.
const fs = require("node:fs");
const { basename, dirname, join, resolve } = require("node:path");

const traits = process.env.PALM_TEST_SYSTEM.split(",");
const real = { ...fs };
const fold = (name) => name.normalize("NFC").toLowerCase();

function onDisk(path) {
  if (dirname(path) === path) return path;
  const folder = onDisk(dirname(path));
  const names = real.statSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? real.readdirSync(folder)
    : [];
  return join(folder, names.find((name) => fold(name) === fold(basename(path))) ?? basename(path));
}

if (traits.includes("folds-names")) {
  const spelt = (path) =>
    typeof path === "string" && resolve(path).includes("palm-test-") ? onDisk(resolve(path)) : path;
  for (const verb of [
    "lstat",
    "stat",
    "open",
    "readFile",
    "readdir",
    "readlink",
    "mkdir",
    "rmdir",
    "unlink",
    "exists",
  ]) {
    fs[`${verb}Sync`] = (path, ...rest) => real[`${verb}Sync`](spelt(path), ...rest);
  }
  fs.renameSync = (from, to) => real.renameSync(spelt(from), spelt(to));
}

// On Windows a file cannot be replaced or deleted while another program has it open.
const held = traits.find((trait) => trait.startsWith("held:"))?.split(":");
if (held) {
  let refusals = Number(held[2]);
  for (const verb of ["renameSync", "unlinkSync"]) {
    fs[verb] = (...paths) => {
      if (basename(String(paths.at(-1))) === held[1] && refusals-- > 0)
        throw Object.assign(new Error("EPERM"), { code: "EPERM", errno: -1, syscall: verb });
      return real[verb](...paths);
    };
  }
}

if (traits.includes("no-modes")) {
  Object.defineProperty(process, "platform", { value: "win32" });
  fs.openSync = (path, flags) => real.openSync(path, flags, 0o666);
  fs.fchmodSync = () => {};
}

require("node:module").syncBuiltinESMExports();
