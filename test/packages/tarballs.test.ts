import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLI, LIBRARIES, manifestIn, PACKAGES, ROOT, toolPath } from "./support/checkout";
import { createMachine } from "./support/machine";

const { run, newFolder } = createMachine();

async function expectToPass(command) {
  const { code, stdout, stderr } = await run(newFolder(), command, { mayFail: true });
  expect(code, stdout + stderr).toBe(0);
}

test("there is one tarball for each package", () => {
  const expected = PACKAGES.map(({ tarball }) => basename(tarball));
  expect(readdirSync(join(ROOT, "tarballs")).sort()).toEqual(expected.sort());
});

describe.each(PACKAGES)("$name", ({ tarball }) => {
  test("passes publint", () => expectToPass([toolPath("publint"), "run", "--strict", tarball]));

  test("has a licence and a README, and needs exactly this version of palm's other packages", async () => {
    const folder = newFolder();
    await run(folder, ["tar", "-xzf", tarball, "--strip-components=1"]);
    const { version, dependencies = {} } = manifestIn(folder);
    const siblings = Object.entries(dependencies).filter(([name]) => name.startsWith("@palm/"));

    expect(readdirSync(folder)).toEqual(expect.arrayContaining(["LICENSE", "README.md", "dist"]));
    expect(version).toBe(CLI.version);
    expect(siblings.filter(([, range]) => range !== version)).toEqual([]);
  });
});

test("the CLI carries the licence of each library that it bundles", async () => {
  const { stdout } = await run(newFolder(), ["tar", "-xzOf", CLI.tarball, "package/dist/NOTICES.txt"]);
  // Libraries with the same text have their headings one below the other.
  const notices = stdout.split(/(?<=\n\n)(?=== )/);

  expect(stdout.match(/(?<=^== )\S+/gm)).toEqual(
    expect.arrayContaining(["@clack/prompts", "commander", "simple-git", "yaml", "zod"]),
  );
  expect(notices.filter((notice) => !/copyright/i.test(notice))).toEqual([]);
});

test.each(LIBRARIES)("$name has the right types for an ES module", async ({ tarball }) => {
  const command = [toolPath("attw"), tarball, "--profile", "esm-only", "--no-definitely-typed"];
  const { stdout } = await run(newFolder(), command);
  // It also succeeds for a package that has no types at all.
  expect(stdout).toContain("node16 (from ESM)");
});
