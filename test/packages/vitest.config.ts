import { defineConfig } from "vitest/config";

export default defineConfig({
  cacheDir: "../../node_modules/.vite/packages",
  test: {
    include: ["*.test.ts"],
    // Installs start from an empty cache, so they take as long as the registry does.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
