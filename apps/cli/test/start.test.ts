import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { BINARY, createWorld, run } from "./support/world";

const WATCH = `const vm = require("node:vm");
vm.Script = class extends vm.Script {
  constructor(...args) {
    super(...args);
    console.error(this.cachedDataRejected === false ? "reused" : "compiled");
  }
};`;

test.each([
  ["is reused", () => {}, "reused"],
  ["may be missing", fs.rmSync, "compiled"],
  ["may be cut short", (path) => fs.truncateSync(path, 1000), "compiled"],
])("the code that the build compiled %s", async (_, change, expected) => {
  const { project, folder, env } = createWorld();
  const { path } = folder("copy").write({ "package.json": '{ "type": "module" }', "watch.cjs": WATCH });
  fs.cpSync(dirname(BINARY), path, { recursive: true });
  for (const name of fs.readdirSync(join(path, "bundles")).filter((name) => name.endsWith(".v8")))
    change(join(path, "bundles", name));

  const args = ["--require", join(path, "watch.cjs"), join(path, "palm.js"), "init", "--target", "claude"];
  const { code, stderr } = await run(process.execPath, args, { cwd: project.path, env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: `${expected}\n${expected}\n` });
  expect(project.read("palm.yaml")).toContain("claude");
});
