import { defineConfig } from "vitest/config";

export default defineConfig({
  cacheDir: "../../node_modules/.vite/windows",
  test: { include: ["*.test.ts"], globalSetup: "support/set-up.ts", testTimeout: 180_000 },
});
