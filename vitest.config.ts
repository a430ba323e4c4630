import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // Libraries are tested from source, so a test run needs no build unless it drives the binary.
  ssr: { resolve: { conditions: ["@palm/source", "node"] } },
  test: {
    include: ["{packages,apps}/*/test/**/*.test.ts", "test/*.test.ts"],
    // Most tests wait for a child process, so the core that vitest keeps for itself would be idle.
    maxWorkers: availableParallelism(),
    // No test changes a module, so a worker loads the libraries once for all its files.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
