#!/usr/bin/env node
import { openBundle } from "./bundles";

// A reader such as `head` may close the pipe early. That must not stop a run half way.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

function loadCommands(): typeof import("./commands") {
  const { exports } = openBundle("commands");
  // V8 would let short-lived objects take up 30 to 60 MB, and be no faster for it. Set only now, since it refuses
  // code that was compiled under other flags.
  process.getBuiltinModule("v8").setFlagsFromString("--semi-space-growth-factor=1");
  return exports;
}

process.exitCode = await openBundle("program").exports.run(process.argv.slice(2), loadCommands);
