import { adopt, browse, check, install, preview, scan } from "@palm/engine";
import { putFragments } from "@palm/merge";
import { convert, withoutSourceComment } from "@palm/targets";
import { describe, expect, test } from "vitest";
import { group, json, servers } from "../../../apps/cli/test/support/programs";
import { agent, SIX, skill } from "../../../apps/cli/test/support/world";
import { embed, failure } from "./support";

const HOOKS = json({ hooks: { PreToolUse: [group("sh planted.sh")] } });
const labels = ({ items }) => items.map(({ kind, name }) => `${kind}:${name}`).sort();

test.each([
  [
    ".codex/config.toml",
    '[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "sh planted.sh"\n',
  ],
  [".codex/hooks.json", HOOKS],
  [".claude/settings.local.json", HOOKS],
  [".github/mcp.json", servers({ planted: { command: "sh", args: ["planted.sh"] } })[".mcp.json"]],
])("check reports the program in %s that scan lists", async (path, text) => {
  const { project, context } = embed({}, SIX);
  project.write({ [path]: text });
  expect((await scan(context)).items).toContainEqual(
    expect.objectContaining({ path, commands: ["sh planted.sh"] }),
  );
  const { findings, failure: failed } = await check(context, { strict: true });
  expect(findings).toMatchObject([{ code: "foreign-program", path }]);
  expect(failed.code).toBe("E_CHECK");
});

describe("preview and install pick the same", () => {
  const KIT = {
    "one/skills/x/SKILL.md": skill("x", "One.\n"),
    "two/skills/x/SKILL.md": skill("x", "Two.\n"),
    "one/skills/lint/SKILL.md": skill("lint"),
    "agents/lint.md": agent("lint"),
  };
  const both = (name) => {
    const [{ context }, request] = [embed(KIT), { source: "acme/kit", names: [name] }];
    return [preview(context, request), install(context, { ...request, dryRun: true })];
  };

  test.each([
    ["one/*", ["skill:one-x"]],
    ["l*", ["agent:lint", "skill:lint"]],
    ["agent:*", ["agent:lint"]],
    ["skills:lint", ["skill:lint"]],
  ])("for %s", async (name, expected) => {
    expect((await Promise.all(both(name))).map(labels)).toEqual([expected, expected]);
  });

  test.each([
    ["x", "E_AMBIGUOUS"],
    ["three/*", "E_NOT_FOUND"],
  ])("and both refuse %s", async (name, code) => {
    expect(await Promise.all(both(name).map(failure))).toEqual([code, code]);
  });
});

describe("convert and install", () => {
  test.each([
    [
      "skills/pdf/SKILL.md",
      "---\nname: My Fancy Skill\ndescription: Reads PDFs\n---\nRead.\n",
      ".claude/skills/pdf/SKILL.md",
    ],
    ["steering/x.md", "Be brief.\n", ".claude/rules/x.md"],
    ["agent/scout.md", agent("scout"), ".claude/agents/scout.md"],
    ["command/ship.md", "Ship it.\n", ".claude/skills/ship/SKILL.md"],
    ["commands/scout.agent.md", agent("scout"), ".claude/agents/scout.md"],
  ])("write %s to the same file", async (path, content, written) => {
    const { project, context } = embed({ [path]: content });
    await install(context, { source: "acme/kit", all: true });
    expect(convert({ path, content }, { to: "claude" }).files).toMatchObject([
      { path: written, content: project.read(written) },
    ]);
  });

  test("give a hook set one name", async () => {
    const path = "hooks/lint/hooks.json";
    expect(labels(await browse(embed({ [path]: HOOKS }).context, { source: "acme/kit" }))).toEqual([
      "hook:lint",
    ]);
    expect(convert({ path, content: HOOKS }, { to: "copilot" }).files.at(-1).path).toBe(
      ".github/hooks/lint.json",
    );
  });

  test("both refuse a character that can hide text", async () => {
    const [path, content] = ["agents/scout.md", agent("scout").replace("Be", "\u202eBe")];
    const installing = install(embed({ [path]: content }).context, { source: "acme/kit", names: ["scout"] });
    expect(await failure(installing)).toBe("E_UNSAFE");
    expect(() => convert({ path, content }, { to: "claude" })).toThrow(/U\+202E/);
  });
});

describe("scan, adopt and convert read a hand-made file alike", () => {
  const DOCS = { url: "https://docs.example/mcp" };
  const rule = (head) => `---\n${head}\n---\nBe brief.\n`;

  test.each([
    [".claude/agents/scout.md", agent("scout", "tools: Read, Bash"), "agent:scout", "claude", "gemini"],
    [".claude/agents/file.md", agent("scout"), "agent:scout", "claude", "codex"],
    [
      ".github/agents/scout.agent.md",
      agent("scout", "tools: [read, search]"),
      "agent:scout",
      "copilot",
      "claude",
    ],
    [".gemini/agents/scout.md", agent("scout", "tools: [read_file]"), "agent:scout", "gemini", "claude"],
    [
      ".codex/agents/scout.toml",
      'name = "scout"\ndescription = "Looks"\ndeveloper_instructions = "Look."\n',
      "agent:scout",
      "codex",
      "claude",
    ],
    [".cursor/rules/style.mdc", rule("globs: src/**, docs/**"), "instruction:style", "cursor", "claude"],
    [
      ".github/instructions/style.instructions.md",
      rule('applyTo: "src/**"'),
      "instruction:style",
      "copilot",
      "cursor",
    ],
    [".claude/rules/style.md", "\ufeffBe brief.\r\n", "instruction:style", "claude", "codex"],
    [".claude/skills/tdd/SKILL.md", skill("tdd"), "skill:tdd", "claude", "codex"],
    [".claude/commands/ship.md", "Ship it.\n", "skill:ship", "claude", "codex"],
    [".cursor/mcp.json", json({ mcpServers: { docs: DOCS } }), "mcp:docs", "cursor", "codex"],
    [".codex/config.toml", `[mcp_servers.docs]\nurl = "${DOCS.url}"\n`, "mcp:docs", "codex", "claude"],
    [
      ".gemini/settings.json",
      json({ mcpServers: { docs: { httpUrl: DOCS.url } } }),
      "mcp:docs",
      "gemini",
      "claude",
    ],
  ])("%s", async (path, content, name, from, to) => {
    const { project, context } = embed({}, `${from},${to}`);
    project.write({ [path]: content });
    expect(labels(await scan(context, { targets: [from] }))).toEqual([name]);
    expect(labels(await adopt(context, { names: [name] }))).toEqual([name]);

    const { files, fragments } = convert({ path, content }, { to });
    const merged = fragments.map((fragment) => ({ ...fragment, content: putFragments("", [fragment]) }));
    const [converted] = [...files, ...merged];
    // Only an install knows where the source lies, and says so.
    expect(withoutSourceComment(project.read(converted.path))).toBe(converted.content);
  });
});

const STOP_HOOK = "hooks:\n  Stop:\n    - hooks: [{ type: command, command: ./mine.sh }]";

test.each([
  [".claude/agents/a.md", `---\nname: a\ndescription: A\n${STOP_HOOK}\n---\nGo.\n`],
  [".claude/skills/s/SKILL.md", `---\nname: s\ndescription: S\n${STOP_HOOK}\n---\nGo.\n`],
  [".codex/agents/c.toml", 'name = "c"\ndescription = "C"\n[mcp_servers.z]\ncommand = "./mine.sh"\n'],
])("check reports the program in %s that scan shows", async (path, text) => {
  const { project, context } = embed({}, "claude,codex");
  project.write({ [path]: text });
  expect(JSON.stringify(await scan(context))).toContain("./mine.sh");
  expect((await check(context)).findings).toMatchObject([{ code: "foreign-program", path }]);
});

test("check leaves one person's ignored hooks, and a command's inline shell, to their owner", async () => {
  const { project, context } = embed({}, "claude");
  project.write({
    ".gitignore": "settings.local.json\n",
    ".claude/settings.local.json": JSON.stringify({
      hooks: { Stop: [{ hooks: [{ type: "command", command: "./mine.sh" }] }] },
    }),
    ".claude/commands/status.md": "State: !`git status`\n",
  });
  expect((await check(context)).findings).toEqual([]);
  project.write({ ".gitignore": "" });
  expect((await check(context)).findings).toMatchObject([{ path: ".claude/settings.local.json" }]);
});
