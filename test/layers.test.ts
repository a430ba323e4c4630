import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { TARGETS } from "../packages/targets/src";
import { filesIn } from "../scripts/lib/scratch.mjs";
import { violations } from "./support/layers";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
// `agents` is no harness, and is a word of palm's own too.
const HARNESS_IDS = TARGETS.filter(({ isGeneric }) => !isGeneric).map(({ id }) => id);

const folders = ["packages", "apps"]
  .flatMap((group) => readdirSync(join(ROOT, group)).map((name) => `${group}/${name}`))
  .filter((folder) => existsSync(join(ROOT, folder, "package.json")));

test.each(folders)("%s keeps to its layer", (folder) => {
  const read = (path) => readFileSync(join(ROOT, folder, path), "utf8");
  // The bridges, in JavaScript, are only text to their package. A harness runs them.
  const paths = filesIn(join(ROOT, folder, "src"))
    .filter((path) => path.endsWith(".ts"))
    .map((path) => `src/${path}`);
  const sources = Object.fromEntries(paths.map((path) => [path, read(path)]));

  expect(paths).not.toEqual([]);
  expect(violations({ manifest: JSON.parse(read("package.json")), sources }, HARNESS_IDS)).toEqual([]);
});

/** From the bottom up, as the architecture page lists them. The engine's list has its loose files too. */
const ORDERS = {
  engine:
    "report context hints selector scope head-start workspace registry resolve patches repair render inventory references plan review pipeline commands index",
  targets:
    "shell imports bridge agents instructions hooks servers programs skills loads native-plugins folders export placement adapters kinds",
};

/** Each import within a package, as the paths of its two ends. */
function importsIn(name) {
  const source = join(ROOT, "packages", name, "src");
  return filesIn(source).flatMap((path) =>
    [...readFileSync(join(source, path), "utf8").matchAll(/from "(\.[^"]+)"/g)].map(([, to]) => ({
      from: path.replace(/\.\w+$/, ""),
      to: posix.join(posix.dirname(path), to),
    })),
  );
}

test.each(Object.entries(ORDERS))("each folder of %s imports only from those below it", (name, order) => {
  const isOrdered = ({ from, to }) => name === "engine" || (from.includes("/") && to.includes("/"));
  const imports = importsIn(name).filter(isOrdered);
  const level = (path) => order.split(" ").indexOf(path.split("/")[0]);

  expect(imports).not.toEqual([]);
  expect(imports.filter(({ from, to }) => level(to) === -1 || level(to) > level(from))).toEqual([]);
});

test("the commands import from each other without a cycle", () => {
  const commandOf = (path) => /^commands\/([\w-]+)/.exec(path)?.[1];
  const edges = importsIn("engine")
    .map(({ from, to }) => [commandOf(from), commandOf(to)])
    .filter(([from, to]) => from && to && from !== to);
  const reaches = (from, goal, seen) =>
    edges.some(
      ([a, b]) => a === from && (b === goal || (!seen.includes(b) && reaches(b, goal, [...seen, b]))),
    );
  expect(edges).not.toEqual([]);
  expect(edges.filter(([from]) => reaches(from, from, []))).toEqual([]);
});

test("no two exported types share a name", () => {
  const names = folders.flatMap((folder) =>
    filesIn(join(ROOT, folder, "src")).flatMap((path) => {
      const text = readFileSync(join(ROOT, folder, "src", path), "utf8");
      return [...text.matchAll(/^export (?:interface|type|class) (\w+)/gm)].map(([, name]) => name);
    }),
  );
  expect(names).toContain("Target");
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

describe("the checker", () => {
  const check = (name, text, path = "src/a.ts") =>
    violations({ manifest: { name: `@palm/${name}` }, sources: { [path]: text } }, HARNESS_IDS);

  test.each([
    ["core", 'import { a } from "@palm/merge";', "imports @palm/merge, which is not in a lower layer"],
    [
      "lock",
      'import type { A } from "@palm/targets";',
      "imports @palm/targets, which is not in a lower layer",
    ],
    ["merge", 'export * from "@palm/engine/a";', "imports @palm/engine, which is not in a lower layer"],
    ["engine", 'await import("@palm/testkit");', "imports @palm/testkit, which is not in a lower layer"],
    ["engine", 'import "@palm/stranger";', "imports @palm/stranger, which is not in a lower layer"],
    ["disk", 'import "../../engine/src";', "imports ../../engine/src, which is outside the package"],
    ["engine", 'import { a } from "./commands/a";', "imports ./commands/a, which is a command"],
    ["guard", 'import { readFile } from "node:fs/promises";', "imports node:fs/promises, which does I/O"],
    ["consent", 'const { spawn } = require("child_process");', "imports child_process, which does I/O"],
    ["discover", 'import { exists } from "@palm/disk";', "imports @palm/disk, which does I/O"],
    ["targets", "const home = process.env.HOME;", "uses process"],
    ["manifest", "const { env } = globalThis.process;", "uses process"],
    ["engine", "const root = process.cwd();", "uses process.cwd"],
    ["sources", "const { PATH } = process.env;", "uses process.env"],
    ["merge", 'console.log("a");', "uses console.log"],
    ["engine", 'if (id === "codex") skip();', "names the harness codex"],
    ["cli", "const home = env.CLAUDE_CONFIG_DIR;", "names the harness claude"],
    ["cli", 'const command = { help: "init --target codex" };', "names the harness codex"],
  ])("refuses in %s: %s", (name, text, fault) => {
    expect(check(name, text)).toEqual([`src/a.ts ${fault}`]);
  });

  test.each([
    ["merge", 'import { sha256 } from "@palm/core/internal/hash"; import { b } from "./b";'],
    ["core", '// Reads no process.env, and has no import "node:fs".\nimport "node:crypto";'],
    ["disk", 'import { readFileSync } from "node:fs"; process.kill(1, 0);'],
    ["targets", 'const id = "codex";'],
    ["engine", "const precursor = 1;"],
  ])("allows in %s: %s", (name, text) => {
    expect(check(name, text)).toEqual([]);
  });

  test("allows a harness in the command table's help, and nowhere else in that file", () => {
    const text = 'const command = { help: "init --target codex", fallback: "gemini" };';
    expect(check("cli", text, "src/command-table.ts")).toEqual([
      "src/command-table.ts names the harness gemini",
    ]);
  });

  test.each(["dependencies", "devDependencies"])("refuses a higher layer in %s", (key) => {
    const manifest = { name: "@palm/lock", [key]: { "@palm/core": "*", "@palm/engine": "*" } };
    expect(violations({ manifest, sources: {} }, [])).toEqual([
      "package.json imports @palm/engine, which is not in a lower layer",
    ]);
  });

  test("refuses a package that has no layer", () => {
    expect(check("stranger", "")).toEqual(["@palm/stranger is not in the layer table"]);
  });
});
