import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { analyse } from "scslre";
import ts from "typescript";
import { expect, test, vi } from "vitest";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const FOLDERS = [
  ...readdirSync(join(ROOT, "packages")).map((name) => `packages/${name}/src`),
  "apps/cli/src",
];
const FILES = FOLDERS.flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => /\.(ts|c?js)$/.test(name))
    .map((name) => join(ROOT, folder, name)),
);

function literalsIn(file) {
  const found = [];
  const visit = (node) => {
    if (ts.isRegularExpressionLiteral(node)) {
      const end = node.text.lastIndexOf("/");
      found.push({ file, source: node.text.slice(1, end), flags: node.text.slice(end + 1) });
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest));
  return found;
}

/** The expressions that the libraries put together from parts as they load. */
async function built() {
  const found = [];
  const construct = (target, args) => {
    const pattern = new target(...args);
    const caller = new Error().stack.split("\n")[2];
    const file = FILES.find((path) => caller.includes(path));
    if (file) found.push({ file, source: pattern.source, flags: pattern.flags });
    return pattern;
  };
  // An earlier test file may have loaded the libraries already.
  vi.resetModules();
  vi.stubGlobal("RegExp", new Proxy(RegExp, { construct }));
  try {
    await import("../packages/engine/src/index");
  } finally {
    vi.unstubAllGlobals();
  }
  return found;
}

const slowAmong = (patterns) =>
  patterns
    .filter((pattern) => analyse(pattern).reports.length > 0)
    .map(({ file, source }) => `${relative(ROOT, file)}: /${source}/`);

test("the analyser knows an exponential, a quadratic and a restarting pattern", () => {
  const slow = ["^(a+)+$", "^\\s*\\s*$", "\\.+$"].map((source) => ({ file: ROOT, source, flags: "" }));
  expect(slowAmong(slow)).toHaveLength(3);
});

test("no regular expression in the source is found to be worse than linear", () => {
  const literals = FILES.flatMap(literalsIn);
  expect(literals.length).toBeGreaterThan(400);
  expect(slowAmong(literals)).toEqual([]);
});

test("nor is one that is built from parts", async () => {
  const patterns = await built();
  expect(patterns.length).toBeGreaterThan(5);
  expect(slowAmong(patterns)).toEqual([]);
});
