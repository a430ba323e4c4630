import { defineConfig } from "vitest/config";

export default defineConfig({
  cacheDir: "../../node_modules/.vite/live",
  test: {
    include: ["*.test.ts"],
    // A harness that is starved of processor time gives up on its servers and hooks.
    fileParallelism: false,
    hookTimeout: 600_000,
  },
});
