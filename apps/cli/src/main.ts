#!/usr/bin/env node
import { enableCompileCache } from "./compile-cache";

// A reader such as `head` may close the pipe early. That must not stop a run half way.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

enableCompileCache();
const { run } = await import("./program");
process.exitCode = await run(process.argv.slice(2));
