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

const edit = (path) => fs.writeFileSync(path, fs.readFileSync(path, "utf8").replace("harness", "HARNESS"));

test.each([
  ["is reused", () => {}, "reused"],
  ["may be missing", fs.rmSync, "compiled"],
  [
    "may be damaged",
    (path) => fs.writeFileSync(path, fs.readFileSync(path).fill(0, 40_000, 44_000)),
    "compiled",
  ],
  ["gives way to an edited bundle", (path) => edit(path.replace(/\.v\d.*\.v8$/, ".cjs")), "compiled"],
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

test("warming up leaves alone a project that holds the temporary folder", async () => {
  const { project, folder, env } = createWorld();
  const { path } = folder("copy").write({ "package.json": '{ "type": "module" }' });
  fs.cpSync(dirname(BINARY), path, { recursive: true });
  const before = project.write({ "palm.yaml": "targets: [claude, codex]\n", "tmp/keep": "" }).snapshot();
  const options = { cwd: project.path, env: { ...env, TMPDIR: join(project.path, "tmp") } };
  expect(await run(process.execPath, [join(path, "warm-up.js"), "--help"], options)).toMatchObject({
    code: 0,
    stderr: "",
  });
  expect(project.snapshot()).toEqual(before);
});
