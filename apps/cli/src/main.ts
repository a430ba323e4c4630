#!/usr/bin/env node
import { openBundle } from "./bundles";

// A reader such as `head` may close the pipe early. That must not stop a run half way.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

// These save about 50 MB in a large install, for a few percent of its time. V8 refuses code that was compiled under
// other flags, so they wait until palm first waits for git. A run that never does is spared them.
// The heap grows in small steps, since a collection in a busy moment counts much garbage as live.
const LEAN_HEAP = "--semi-space-growth-factor=1 --heap-growing-percent=25";
setImmediate(() => process.getBuiltinModule("v8").setFlagsFromString(LEAN_HEAP)).unref();

const { run } = openBundle("program").exports;
process.exitCode = await run(process.argv.slice(2), () => openBundle("commands").exports);
