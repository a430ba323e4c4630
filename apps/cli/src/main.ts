#!/usr/bin/env node
import { run } from "./program";

// A reader such as `head` may close the pipe early. That must not stop a run half way.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

process.exitCode = await run(process.argv.slice(2));
