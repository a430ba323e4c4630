import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createContext, runInContext } from "node:vm";
import { build } from "esbuild";
import { beforeAll, describe, expect, test } from "vitest";
import { filesIn } from "../../scripts/lib/scratch.mjs";
import { copyExample, LIBRARIES, manifestIn, ROOT } from "./support/checkout";
import { createMachine } from "./support/machine";

const { run, git, newFolder } = createMachine();
const project = newFolder();

const COMPILER_OPTIONS = {
  module: "NodeNext",
  target: "ES2023",
  lib: ["ES2023"],
  types: ["node"],
  strict: true,
  noUncheckedIndexedAccess: true,
  exactOptionalPropertyTypes: true,
  verbatimModuleSyntax: true,
  skipLibCheck: false,
};

function readmeBlocks(folder, language) {
  const readme = readFileSync(join(ROOT, folder, "README.md"), "utf8");
  return [...readme.matchAll(new RegExp(`^\`{3}${language}\n(.*?)^\`{3}$`, "gms"))].map(([, text]) => text);
}

let compilation: unknown;

beforeAll(async () => {
  const write = (path, text) => writeFileSync(join(project, path), text);
  write("package.json", JSON.stringify({ private: true, type: "module" }));
  write("tsconfig.json", JSON.stringify({ compilerOptions: COMPILER_OPTIONS }));
  const { devDependencies } = manifestIn(ROOT);
  const tools = ["typescript", "@types/node"].map((name) => `${name}@${devDependencies[name]}`);
  const tarballs = LIBRARIES.map(({ tarball }) => tarball);
  await run(project, ["npm", "install", "--ignore-scripts", ...tarballs, ...tools]);

  mkdirSync(join(project, "readme"));
  for (const { folder } of LIBRARIES)
    write(`readme/${basename(folder)}.ts`, readmeBlocks(folder, "ts").join(""));
  for (const name of ["embedding-tool", "custom-target", "plugin-test", "team-kit"])
    copyExample(name, project);
  compilation = await run(project, [join(project, "node_modules/.bin/tsc")], { mayFail: true });
});

test("the examples and the libraries' declarations type-check in a strict NodeNext project", () => {
  expect(compilation).toEqual({ code: 0, stdout: "", stderr: "" });
});

test.each(LIBRARIES)("the example in the README of $name prints what it says", async ({ folder }) => {
  expect(readmeBlocks(folder, "ts")).toHaveLength(1);
  const { stdout } = await run(newFolder(), ["node", join(project, `readme/${basename(folder)}.js`)]);
  expect([stdout.trim()]).toEqual(readmeBlocks(folder, "text").map((text) => text.trim()));
});

test.each(["custom-target/acme.test.js", "plugin-test/plugin.test.js"])("%s passes", async (path) => {
  const { stdout } = await run(project, ["node", "--test", "--test-reporter=tap", path]);
  // A file without tests counts as one that passed.
  expect(Number(/^# pass (\d+)$/m.exec(stdout)?.[1])).toBeGreaterThan(1);
});

describe("the embedding tool", () => {
  async function installKit(variables) {
    const folder = newFolder();
    await git(folder, "init", "--quiet");
    copyExample("team-kit", folder);
    const args = ["./team-kit", "claude", "root-cause", "no-force-push"];
    const command = ["node", join(project, "embedding-tool/main.js"), ...args];
    const { code, stdout, stderr } = await run(folder, command, { variables, mayFail: true });
    const written = filesIn(folder).filter((path) => !path.startsWith("team-kit/"));
    return { code, lines: stdout.split("\n"), stderr, written };
  }

  test("writes what its plan shows when TRUSTED names the hook", async () => {
    const { code, lines, stderr, written } = await installKit({ TRUSTED: "no-force-push" });
    expect(code, stderr).toBe(0);
    expect(lines).toEqual(expect.arrayContaining(["skill root-cause: added", "hook no-force-push: added"]));
    expect(written).toEqual(
      expect.arrayContaining([".claude/skills/root-cause/SKILL.md", ".claude/settings.json"]),
    );
    expect(lines.filter((line) => line.startsWith("will ")).sort()).toEqual(
      written.map((path) => `will write ${path}`),
    );
  });

  test("shows its plan and writes nothing without TRUSTED", async () => {
    const { code, lines, stderr, written } = await installKit({});
    expect(lines).toContain("no-force-push runs on PreToolUse Bash");
    expect(stderr).toMatch(/^E_CANCELLED: .*\n {2}palm install .*--review$/m);
    expect({ code, written }).toEqual({ code: 1, written: [] });
  });
});

describe("@palm/targets, bundled for a browser", () => {
  // Only what the language has, and these from the web platform.
  const page = createContext({ TextEncoder, TextDecoder, URL, structuredClone });
  const convert = (path, content, to) =>
    JSON.parse(
      runInContext(`JSON.stringify(palm.convert(...${JSON.stringify([{ path, content }, { to }])}))`, page),
    );

  beforeAll(async () => {
    const { outputFiles } = await build({
      stdin: { contents: 'export * from "@palm/targets";', resolveDir: project },
      absWorkingDir: project,
      bundle: true,
      platform: "browser",
      globalName: "palm",
      write: false,
    });
    runInContext(outputFiles[0].text, page);
  });

  test.each(["process", "Buffer", "require", "global"])("loads where there is no %s", (name) => {
    expect(runInContext(`[typeof palm.convert, typeof ${name}].join()`, page)).toBe("function,undefined");
  });

  test("converts a TOML agent", () => {
    const agent = 'name = "scout"\ndescription = "Looks around"\ndeveloper_instructions = "Look."\n';
    expect(convert(".codex/agents/scout.toml", agent, "claude").files).toMatchObject([
      {
        path: ".claude/agents/scout.md",
        content: "---\nname: scout\ndescription: Looks around\n---\n\nLook.\n",
      },
    ]);
  });

  test("converts a hook file", () => {
    const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "guard" }] }] };
    const { fragments } = convert("hooks/hooks.json", JSON.stringify({ hooks }), "gemini");
    expect(fragments).toMatchObject([
      {
        path: ".gemini/settings.json",
        container: { at: ["hooks", "BeforeTool"] },
        value: {
          matcher: expect.stringContaining("run_shell_command"),
          hooks: [
            { type: "command", command: expect.stringMatching(/claude-hook\.sh" gemini PreToolUse guard$/) },
          ],
        },
      },
    ]);
  });

  test("converts an MCP config", () => {
    const mcpServers = { notes: { command: "notes-server", args: ["--quiet"] } };
    const { fragments } = convert(".mcp.json", JSON.stringify({ mcpServers }), "codex");
    expect(fragments).toMatchObject([
      {
        path: ".codex/config.toml",
        container: { format: "toml", at: ["mcp_servers"] },
        key: "notes",
        value: mcpServers.notes,
      },
    ]);
  });
});
