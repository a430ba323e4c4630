import { memoryTree, openFiles, subtree } from "@palm/core/internal";
import { discover, loadOffers } from "@palm/discover/internal";
import { describe, expect, test } from "vitest";
import { named, skills, TEXT } from "./support";

const TOKEN = `ghp_${"k9Qz7Lm2Xw4R".repeat(3)}`;

/** A skill as it is loaded: its files' paths, its licences' texts by name, and its warnings. */
async function load(files, name, folder = "") {
  const source = await openFiles(subtree(memoryTree(files), folder));
  const offer = (await discover(source, { name: "kit" })).offers.find((one) => one.name === name);
  const { entity, notes } = (await loadOffers(source, [offer])).get(offer);
  return {
    paths: entity.files.map(({ path }) => path).sort(),
    licences: Object.fromEntries(
      (entity.licences ?? []).map(({ path, bytes }) => [path, Buffer.from(bytes).toString()]),
    ),
    warnings: notes.filter(({ level }) => level === "warning").map(({ message }) => message),
  };
}

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, "x\n"]));

describe("a skill at the root", () => {
  test("leaves out the skills in its folder, apart from files of theirs that it cites", async () => {
    const { paths } = await load(
      {
        "SKILL.md": named("top", "See skills/a/SKILL.md, `skills/`, /b and b/table.csv.\n"),
        ...skills("skills/a", "b", ".agents/skills/c"),
        ...empty("skills/a/notes.md", "b/table.csv", "b/other.csv", "guide.md"),
        alias: { mode: "symlink", content: "b" },
      },
      "top",
    );
    expect(paths).toEqual(["SKILL.md", "b/table.csv", "guide.md"]);
  });

  const application = empty(
    "package.json",
    "README.md",
    "src/main.ts",
    "src/util.ts",
    "docs/a.md",
    "docs/b.md",
  );

  test("of an application takes what it cites, and none of the source", async () => {
    const body =
      "Run ./setup. Read docs/a.md. The src folder has it all; https://git.example/kit/src/util.ts too.\n";
    const files = {
      ...application,
      ...empty("references/r.md", "LICENSE"),
      setup: { mode: "executable", content: "cp -r ./src/ $1\n" },
      "SKILL.md": named("top", body),
    };
    expect((await load(files, "top")).paths).toEqual(["LICENSE", "SKILL.md", "docs/a.md", "references/r.md"]);
  });

  test("of an application takes the scripts that it runs, with what they import", async () => {
    const { paths } = await load(
      {
        ...application,
        ...empty("tools/data.json", "lib/x.js", "kit/__init__.py", "kit/cli.py"),
        "SKILL.md": named(
          "top",
          "Run `node ~/.claude/skills/top/tools/go.js` or `python -m kit`; see src/main.ts.\n",
        ),
        "tools/go.js":
          '// Like src/util.ts\nrequire("../lib/x");\nlog("docs");\nread(join(root, "tables"));\n',
        "tables/a.csv": "x\n",
      },
      "top",
    );
    expect(paths).toEqual([
      "SKILL.md",
      "kit/__init__.py",
      "kit/cli.py",
      "lib/x.js",
      "package.json",
      "src/main.ts",
      "tables/a.csv",
      "tools/data.json",
      "tools/go.js",
    ]);
  });

  test("keeps its whole folder if it builds that, or is one folder of its repository", async () => {
    const all = [...Object.keys(application), "SKILL.md"].sort();
    const building = { ...application, "SKILL.md": named("top", "First `npm install && npm start`.\n") };
    expect((await load(building, "top")).paths).toEqual(all);
    const inside = Object.entries({ ...application, "SKILL.md": named("top") }).map(([path, text]) => [
      `top/${path}`,
      text,
    ]);
    expect((await load(Object.fromEntries(inside), "top", "top")).paths).toEqual(all);
  });
});

describe("templates", () => {
  const held = empty(
    ...[
      ".env",
      ".env.local",
      ".env.example",
      "templates/.env",
      "templates/.github/ci.yml",
      "templates/.claude-plugin/plugin.json",
      "templates/.claude/settings.local.json",
      ".claude/settings.json",
    ].map((path) => `a/${path}`),
  );

  test.each([
    ["Nothing but `.claude/` and `.github/`.", []],
    ["Copy .env.example to .env, not .env.local.", [".env.example"]],
    ["Copy `templates/.github/`.", ["templates/.github/ci.yml"]],
    ["cp -r templates/. .", ["templates/.github/ci.yml"]],
    ["Copy templates/ and templates/.env.", ["templates/.github/ci.yml"]],
  ])("come as far as the text cites them: %s", async (body, kept) => {
    const { paths } = await load({ ...held, "a/SKILL.md": named("a", body) }, "a");
    expect(paths).toEqual([...kept, "SKILL.md"].sort());
  });

  test("one with a secret stays behind, and the skill installs", async () => {
    const files = { "a/SKILL.md": named("a", "Copy .env.example.\n"), "a/.env.example": `KEY=${TOKEN}\n` };
    expect(await load(files, "a")).toMatchObject({
      paths: ["SKILL.md"],
      warnings: [expect.stringContaining("a/.env.example:1 holds a secret")],
    });
  });
});

test("a Git LFS pointer refuses its entity by name, and no other", async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 9\n`;
  const files = {
    ...skills("a", "b"),
    "a/logo.png": pointer,
    "b/v.txt": "version 1\n",
    "rules/c.md": pointer,
  };
  const source = await openFiles(memoryTree(files));
  const loaded = await loadOffers(source, (await discover(source, { name: "kit" })).offers);
  expect(Object.fromEntries([...loaded].map(([{ name }, { message }]) => [name, message]))).toEqual({
    a: expect.stringContaining("a/logo.png is stored in Git LFS"),
    b: undefined,
    c: expect.stringContaining("rules/c.md is stored in Git LFS"),
  });
});

describe("a source's licence", () => {
  const files = {
    LICENSE: "root",
    NOTICE: "notice",
    "license.py": "code",
    ...skills("skills/a", "skills/own", "p/skills/b"),
    "skills/own/license.txt": "own",
    "p/LICENSE-MIT": "mit",
    "p/COPYING.md": "gpl",
    "commands/license.md": TEXT,
    "commands/go.md": TEXT,
  };

  test.each([
    ["a", { LICENSE: "root", NOTICE: "notice" }],
    ["go", { LICENSE: "root", NOTICE: "notice" }],
    ["b", { "COPYING.md": "gpl", "LICENSE-MIT": "mit" }],
    ["own", {}],
  ])("the skill %s gets the nearest, unless it has its own", async (name, licences) => {
    expect((await load(files, name)).licences).toEqual(licences);
  });

  test("comes from above the folder that was installed from, and is none of the skill's own files", async () => {
    expect(await load(files, "a", "skills/a")).toMatchObject({
      paths: ["SKILL.md"],
      licences: { LICENSE: "root" },
    });
  });
});
