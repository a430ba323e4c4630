// Loaded into palm with `--import`, so that a test can interfere at the same point every time. Once palm has
// put a file whose path ends in `after` in place, this sends it `signal`, or saves `text` in `file`.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { after, signal, file, text } = JSON.parse(process.env.STUMBLE);
const { renameSync } = fs;
fs.renameSync = (from, to) => {
  renameSync(from, to);
  if (!to.endsWith(after)) return;
  if (signal) process.kill(process.pid, signal);
  else fs.writeFileSync(file, text);
};
syncBuiltinESMExports();
