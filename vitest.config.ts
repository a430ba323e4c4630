import { existsSync, readFileSync, statfsSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { defineConfig } from "vitest/config";

/** These sweep many inputs or faults through one rule. */
const SWEEPS = [
  "packages/engine/test/{faults,model}/**/*.test.ts",
  "apps/cli/test/faults.test.ts",
  "packages/testkit/test/built-in.test.ts",
  "test/fuzz.test.ts",
];

/** Throwaway projects cost a sixth less in memory. A container's /dev/shm is often small, or runs no scripts. */
function quickFolder(): string {
  const mounts = existsSync("/proc/mounts") ? readFileSync("/proc/mounts", "utf8") : "";
  const options = mounts.match(/ \/dev\/shm tmpfs \S+/g)?.at(-1);
  if (!options || options.includes("noexec")) return tmpdir();
  const { bavail, bsize } = statfsSync("/dev/shm");
  return bavail * bsize > 2e9 ? "/dev/shm" : tmpdir();
}

export default defineConfig({
  // Libraries are tested from source, so a test run needs no build unless it drives the binary.
  ssr: { resolve: { conditions: ["@palm/source", "node"] } },
  test: {
    // Most tests wait for a child process, so the core that vitest keeps for itself would be idle.
    maxWorkers: availableParallelism(),
    // No test changes a module, so a worker loads the libraries once for all its files.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: {
          name: "quick",
          include: ["{packages,apps}/*/test/**/*.test.ts", "test/*.test.ts"],
          exclude: SWEEPS,
          env: { TMPDIR: quickFolder() },
        },
      },
      { extends: true, test: { name: "slow", include: SWEEPS } },
    ],
  },
});
