import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { skill, withKit } from "./support/world";

const MB = 1024 * 1024;
const SMALL_HEAP = { env: { NODE_OPTIONS: "--max-old-space-size=512" } };
const ALIASES = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`);

const withKeys = (lines) => skill("big").replace("description:", () => `${lines}\ndescription:`);

async function expectLimit(project, limit, ...args) {
  const before = project.files();
  const { error } = (await project.palm("install", ...args, "--json", SMALL_HEAP)).json();
  expect(error).toMatchObject({ code: "E_LIMIT", message: expect.stringContaining(limit) });
  expect(project.files()).toEqual(before);
}

test.each([
  ["100 MB", () => ({ "skills/big/SKILL.md": skill("big"), "skills/big/data": "a".repeat(100 * MB + 1) })],
  ["256 KB", () => ({ "skills/big/SKILL.md": withKeys("key: value\n".repeat(30_000)) })],
  ["200 levels", () => ({ "skills/big/SKILL.md": withKeys(`a: ${"[".repeat(201)}${"]".repeat(201)}`) })],
  ["10,000 nodes", () => ({ "skills/big/SKILL.md": withKeys(["a0: &a0 [x]", ...ALIASES].join("\n")) })],
])("a source past the limit of %s is refused, even with --force", async (limit, files) => {
  await expectLimit(withKit(files(), "claude").project, limit, "acme/kit", "big", "--force");
});

test("a source of more than 200,000 files is refused", async () => {
  const { project, kit, env } = withKit({ "skills/big/SKILL.md": skill("big") }, "claude");
  const tree = (rows) =>
    execFileSync("git", ["mktree"], { cwd: kit.path, env, input: rows.join("\n"), encoding: "utf8" }).trim();
  const many = (count, what) => Array.from({ length: count }, (_, index) => `${what}\t${index}`);
  const folder = tree(many(500, `100644 blob ${kit.git("rev-parse", "HEAD:skills/big/SKILL.md")}`));
  const root = tree([kit.git("ls-tree", "HEAD"), ...many(400, `040000 tree ${folder}`)]);
  kit.git("update-ref", "HEAD", kit.git("commit-tree", "-m", "many", root));
  await expectLimit(project, "200,000 files", "acme/kit", "big");
});

test.each([
  ["64 MB", () => `{"history":"${"a".repeat(64 * MB)}"}`],
  ["200 levels", () => `{"a":${"[".repeat(MB)}${"]".repeat(MB)}}`],
])("a config past the limit of %s is refused", async (limit, text) => {
  const { project } = withKit({}, "claude");
  await expectLimit(
    project.write({ ".mcp.json": text() }),
    limit,
    "mcp",
    "docs",
    "--url",
    "https://example.com/mcp",
  );
});
