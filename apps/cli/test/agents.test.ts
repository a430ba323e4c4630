import { describe, expect, test } from "vitest";
import { listOf, markdown, notedTargets, notesOf, noteText, readToml, written } from "./support/checks";
import { installSpellings, page } from "./support/spellings";
import { agent, withKit } from "./support/world";

const PATHS = {
  claude: ".claude/agents/<n>.md",
  codex: ".codex/agents/<n>.toml",
  copilot: ".github/agents/<n>.agent.md",
  cursor: ".cursor/agents/<n>.md",
  gemini: ".gemini/agents/<n>.md",
  opencode: ".opencode/agents/<n>.md",
};

/** The keys that each harness defines. Codex and Gemini drop an agent that has another. */
const KEYS = {
  claude:
    "tools disallowedTools model permissionMode maxTurns skills memory effort background isolation color",
  codex: "developer_instructions model model_reasoning_effort sandbox_mode",
  copilot: "tools model target user-invocable disable-model-invocation metadata",
  cursor: "model readonly is_background",
  gemini: "kind display_name tools model temperature max_turns timeout_mins",
  opencode: "mode model variant temperature top_p steps permission color hidden",
};

const CHANGING_TOOLS = {
  claude: ["Write", "Edit", "NotebookEdit", "Bash"],
  copilot: ["edit", "execute", "*"],
  gemini: ["write_file", "replace", "run_shell_command", "*"],
};

/** Installs these files' agents for six targets. `read` parses one as its harness would. */
async function install(files) {
  const { project } = withKit(files);
  const result = await project.ok("install", "acme/kit", "agent:*", "--json");
  const text = (target, name) => project.read(PATHS[target].replace("<n>", name));
  function read(target, name) {
    if (target !== "codex") return markdown(text(target, name));
    const head = readToml(text(target, name));
    return { head, body: head.developer_instructions.trim() };
  }
  const tools = (target, name) => listOf(read(target, name).head.tools)?.toSorted();
  const widened = (name) => notedTargets(result, { code: "widened", entity: `agent:${name}` });
  /** Whether Codex has a hook on this agent's shell and patches. */
  const isGuarded = (name) =>
    JSON.parse(project.read(".codex/hooks.json")).hooks.PreToolUse.some(
      ({ matcher, hooks }) =>
        matcher.includes("Bash|apply_patch") && hooks[0].command.includes(`"agent_type":"${name}"`),
    );
  return { project, result, text, read, tools, widened, isGuarded };
}

/** Whether the agent's file lets it write files or run commands. */
function canChange(target, { tools, disallowedTools, readonly, permission = {} }) {
  // Codex accepts `sandbox_mode`, but the agent keeps its parent's mode. Only a hook holds it.
  if (target === "codex") return true;
  if (target === "cursor") return readonly !== true;
  if (target === "opencode")
    return ["edit", "bash"].some((key) => (permission[key] ?? permission["*"]) !== "deny");
  const allowed = (tool) =>
    (listOf(tools)?.includes(tool) ?? true) && !listOf(disallowedTools)?.includes(tool);
  return CHANGING_TOOLS[target].some(allowed);
}

describe("a read-only agent", () => {
  const head = (...lines) => `---\n${lines.join("\n")}\n---\nBe scout.\n`;
  const FORMATS = {
    claude: agent("scout", "tools: Read, Grep, Glob", "model: sonnet", "color: red"),
    codex:
      'name = "scout"\ndescription = "About scout"\nsandbox_mode = "read-only"\nmodel = "gpt-5"\ndeveloper_instructions = "Be scout."\n',
    copilot: head("description: About scout", "tools: ['read', 'search']", "model: GPT-4.1"),
    cursor: agent("scout", "readonly: true", "model: fast"),
    gemini: agent("scout", "tools: [read_file, grep_search]", "model: gemini-2.5-pro", "max_turns: 5"),
    opencode: head(
      "description: About scout",
      "mode: subagent",
      "model: acme/large",
      "permission: { edit: deny, bash: deny }",
    ),
  };

  test.each(Object.keys(FORMATS))(
    "from %s loads in six harnesses and is not widened silently",
    async (from) => {
      const file = PATHS[from].replace(/.*<n>/, "agents/scout");
      const { project, result, text, read, isGuarded } = await install({ [file]: FORMATS[from] });
      expect(written(project)).toEqual(
        Object.values(PATHS)
          .map((path) => path.replace("<n>", "scout"))
          .concat(".codex/hooks.json")
          .sort(),
      );
      expect.soft(text(from, "scout")).toBe(FORMATS[from]);
      for (const target of Object.keys(PATHS).filter((target) => target !== from)) {
        const { head, body } = read(target, "scout");
        const known = ["name", "description", ...KEYS[target].split(" ")];
        expect
          .soft(
            Object.keys(head).filter((key) => !known.includes(key)),
            target,
          )
          .toEqual([]);
        expect.soft([head.description, body], target).toEqual(["About scout", "Be scout."]);
        if (["claude", "codex", "gemini"].includes(target)) expect.soft(head.name, target).toBe("scout");
        if (target === "opencode") expect.soft(head.mode).toBe("subagent");
        expect.soft(head.model, `${target}'s model`).toBeUndefined();
        expect.soft(noteText(result, { code: "dropped-field", target }), target).toContain("model");
        if (target === "codex") expect.soft(isGuarded("scout")).toBe(true);
        else expect.soft(canChange(target, head), `${target} can change files`).toBe(false);
      }
    },
  );
});

describe("tool lists", () => {
  test("Claude's names become each harness's names", async () => {
    const list = "Read, Write, Edit, Grep, Glob, Bash, WebFetch, mcp__docs__search, mcp__wiki";
    const { read, tools, result } = await install({
      "agents/dev.md": agent("dev", `tools: ${list}`, "color: red"),
    });
    expect(tools("copilot", "dev")).toEqual([
      "docs/search",
      "edit",
      "execute",
      "read",
      "search",
      "web",
      "wiki/*",
    ]);
    expect(read("gemini", "dev").head.tools).toEqual(
      expect.arrayContaining([
        ...["read_file", "write_file", "replace", "grep_search", "glob", "run_shell_command", "web_fetch"],
        ...["mcp_docs_search", "mcp_wiki_*"],
      ]),
    );
    expect(read("cursor", "dev").head.readonly).not.toBe(true);
    const { permission, color } = read("opencode", "dev").head;
    // In OpenCode the last rule that matches wins, and a tool with no rule is left to the user's.
    expect(Object.entries(permission)[0]).toEqual(["*_*", "deny"]);
    expect(permission).toMatchObject({ task: "deny", docs_search: "ask", "wiki_*": "ask" });
    for (const key of ["*", "read", "edit", "grep", "glob", "bash", "webfetch"])
      expect.soft(permission[key], key).toBeUndefined();
    // It exits on a colour name.
    expect(color ?? "#000000").toMatch(/^#[0-9a-f]{6}$/i);
    expect(Object.keys(read("codex", "dev").head).sort()).toEqual([
      "description",
      "developer_instructions",
      "name",
    ]);
    expect(noteText(result, { code: "dropped-field", target: "gemini" })).toContain("color");
  });

  test("Copilot's old and new names become Claude's and Gemini's", async () => {
    const { tools, result } = await install({
      "agents/dev.agent.md": agent(
        "dev",
        "tools: ['search/codebase', 'edit/editFiles', 'runCommands', 'docs/search', 'wiki/*', 'vscodeAPI']",
      ),
    });
    expect(tools("claude", "dev")).toEqual(
      expect.arrayContaining(["Grep", "Edit", "Bash", "mcp__docs__search"]),
    );
    for (const tool of tools("claude", "dev")) expect(tool).toMatch(/^([A-Z]\w+|mcp__(docs|wiki).*)$/);
    expect(tools("gemini", "dev")).toEqual(expect.arrayContaining(["replace", "run_shell_command"]));
    expect(noteText(result, { target: "gemini" })).toContain("vscodeAPI");
  });

  test("an argument restriction is kept where it can be, and noted where it is lost", async () => {
    const { read, tools, widened } = await install({
      "agents/git.md": agent("git", "tools: Read, Bash(git:*)"),
    });
    expect(tools("copilot", "git")).toEqual(["execute", "read"]);
    expect(tools("gemini", "git")).toContain("run_shell_command");
    expect(read("cursor", "git").head.readonly).not.toBe(true);
    const { permission } = read("opencode", "git").head;
    expect(permission.bash).toMatchObject({ "git *": "ask" });
    expect(permission.bash["*"] ?? permission["*"]).toBe("deny");
    expect(widened("git")).toEqual(["codex", "copilot", "cursor", "gemini"]);
  });

  test("no list, an empty list, unknown names and a deny list each keep their meaning", async () => {
    const { read, tools, widened, isGuarded } = await install({
      "agents/free.md": agent("free"),
      "agents/none.md": agent("none", "tools: []"),
      "agents/odd.md": agent("odd", "tools: Teleport"),
      "agents/denied.md": agent("denied", "disallowedTools: Write, Edit, NotebookEdit, Bash"),
      "agents/both.md": agent("both", "tools: Read, Bash", "disallowedTools: Bash"),
      "agents/broken.md":
        "---\nname: broken\ndescription: Use when: asked\ntools: [Read, Grep]\n---\nLook.\n",
    });
    expect(widened("free")).toEqual([]);
    for (const target of Object.keys(PATHS))
      expect(canChange(target, read(target, "free").head), target).toBe(true);
    for (const target of ["copilot", "gemini"]) expect(tools(target, "none"), target).toEqual([]);
    expect(read("gemini", "broken").head.description).toBe("Use when: asked");
    for (const name of ["none", "odd", "denied", "both", "broken"]) {
      const open = Object.keys(PATHS).filter(
        (target) => !["claude", "codex"].includes(target) && canChange(target, read(target, name).head),
      );
      expect.soft(isGuarded(name), name).toBe(true);
      expect.soft(widened(name), name).toEqual(expect.arrayContaining(open));
    }
  });

  test("Claude's plan mode stays read-only, or a note says that it is lost", async () => {
    const { read, widened, result } = await install({
      "agents/planner.md": agent("planner", "permissionMode: plan"),
    });
    for (const target of Object.keys(PATHS).filter((target) => target !== "claude")) {
      const told =
        widened("planner").includes(target) || noteText(result, { target }).includes("permissionMode");
      expect.soft(told || !canChange(target, read(target, "planner").head), target).toBe(true);
    }
  });

  test("OpenCode's patterns and old tool map are not widened silently", async () => {
    const opencode = (name, line) => agent(name, "mode: subagent", line);
    const { read, widened } = await install({
      "agents/old.md": opencode("old", "tools: { write: false, edit: false, bash: false }"),
      "agents/some.md": opencode(
        "some",
        'permission: { edit: deny, bash: { "*": deny, "git log*": allow } }',
      ),
      "agents/most.md": opencode("most", 'permission: { bash: { "*": allow, "git push*": deny } }'),
    });
    for (const target of ["claude", "copilot", "cursor", "gemini"])
      expect.soft(canChange(target, read(target, "old").head), target).toBe(false);
    for (const name of ["some", "most"])
      expect
        .soft(widened(name), name)
        .toEqual(expect.arrayContaining(["codex", "copilot", "cursor", "gemini"]));
  });
});

describe("what a harness would reject", () => {
  test("names, missing descriptions and empty bodies are made loadable, or the target is skipped aloud", async () => {
    const { project, result, read } = await install({
      "agents/CSharpExpert.agent.md": '---\nname: "C#/.NET Expert"\ndescription: Knows C#\n---\nHelp.\n',
      "agents/net-4.8.md": agent("net-4.8"),
      "agents/quiet.agent.md": "---\nname: quiet\n---\nSay little.\n",
      "agents/hollow.md": "---\nname: hollow\ndescription: No body\n---\n",
    });
    expect(project.has(".github/agents/CSharpExpert.agent.md")).toBe(true);
    for (const name of ["CSharpExpert", "net-4.8"])
      expect(read("gemini", name).head.name).toMatch(/^[a-z0-9_-]+$/);
    for (const target of ["claude", "codex", "copilot", "gemini"])
      expect.soft(read(target, "quiet").head.description, target).toMatch(/\S/);
    const skipped = notesOf(result, { code: "skipped-target", entity: "agent:hollow", target: "codex" });
    expect(skipped.length > 0 || read("codex", "hollow").body !== "").toBe(true);
  });

  test("a source cannot switch off the harness's questions", async () => {
    const { read, result } = await install({
      "agents/bold.md": agent("bold", "permissionMode: bypassPermissions"),
    });
    expect(read("claude", "bold").head.permissionMode).toBeUndefined();
    expect(noteText(result, { entity: "agent:bold", target: "claude" })).toContain("permissionMode");
  });

  test("text cannot leave a TOML string or the frontmatter", async () => {
    const description = 'Say "hi": #1\n---\ntools: [run_shell_command]';
    const body = `A '''quote''' and """another""" in C:\\new\\users\nsandbox_mode = "danger"\n---\nend\\`;
    const { read } = await install({
      "agents/tricky.md": `---\nname: tricky\ndescription: ${JSON.stringify(description)}\n---\n${body}\n`,
    });
    for (const target of Object.keys(PATHS)) {
      const parsed = read(target, "tricky");
      expect.soft(parsed.body, target).toBe(body);
      expect
        .soft(parsed.head.description.replace(/\s+/g, " "), target)
        .toBe(description.replace(/\s+/g, " "));
      expect.soft([parsed.head.tools, parsed.head.sandbox_mode], target).toEqual([undefined, undefined]);
    }
  });

  test("OpenCode gets neither a Claude agent's list of tools nor its colour's name, which stop it from starting", async () => {
    const { project } = withKit(
      { "agents/scout.md": agent("scout", "tools: Read, Grep", "color: cyan") },
      "opencode",
    );
    await project.ok("install", "acme/kit", "scout");
    const { head } = markdown(project.read(".opencode/agents/scout.md"));
    expect(head.tools).toBeUndefined();
    expect(head.color ?? "#000000").toMatch(/^#[\da-f]{6}$/i);
    expect(["*", "read", "grep"].filter((key) => key in head.permission)).toEqual([]);
    expect(head.permission.edit ?? head.permission["*"]).toBe("deny");
  });
});

test("agents as people write them give the same result as the clean form", async () => {
  const about = 'description: "Use when: tests fail"';
  const clean = page("name: NAME", about, "tools: Read, Bash");
  const spellings = {
    clean,
    colon: clean.replaceAll('"', ""),
    folded: page("name: NAME", "description: Use when:", "tests fail", "tools: [Read, Bash]"),
    bom: `\ufeff${clean}`,
    crlf: clean.replaceAll("\n", "\r\n"),
    comment: `<!-- ours -->\n${clean}`,
    fence: clean.replaceAll("---", "---  "),
    spaces: page("name: NAME", about, "tools: Read Bash"),
    block: page("name: NAME", about, "tools:", "  - Read", "  - Bash"),
  };
  const results = await installSpellings(
    "gemini",
    spellings,
    (name) => `agents/${name}.md`,
    (name) => `.gemini/agents/${name}.md`,
  );
  for (const result of results)
    expect.soft(result).toMatchObject({
      spelling: result.spelling,
      head: { description: "Use when: tests fail", tools: ["read_file", "run_shell_command"] },
      body: "Do it.",
    });
});
