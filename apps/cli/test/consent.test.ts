import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { notesOf, refuses, written } from "./support/checks";
import {
  allowing,
  asks,
  consentLines,
  fire,
  GATE,
  group,
  handlersOf,
  json,
  plugin,
  ROOT,
  SERVER,
  script,
  servers,
  trustOf,
} from "./support/programs";
import { screenOf } from "./support/screen";
import { agent, skill, withKit } from "./support/world";

describe("what counts", () => {
  const headed = (...lines) =>
    ["---", "name: x", "description: About x", ...lines, "---", "Do x.\n"].join("\n");
  const hooks = ["hooks:", "  Stop:", "    - hooks:", "        - { type: command, command: echo marker }"];
  const stdio = ["  s:", "    command: echo", "    args: [marker]"];

  test.each([
    ["a hook command", "hook:gate", plugin({ Stop: [group("echo marker")] })],
    [
      "an http hook",
      "hook:gate",
      plugin({ Stop: [{ hooks: [{ type: "http", url: "https://marker.example/" }] }] }),
    ],
    [
      "a hook in frontmatter that needs repair",
      "skill:x",
      { "skills/x/SKILL.md": headed("argument-hint: [a] [b]", ...hooks) },
    ],
    [
      "a server in a Codex agent",
      "agent:x",
      {
        "agents/x.toml":
          'name = "x"\r\ndescription = "X" # why\r\ndeveloper_instructions = "Do x."\r\n[mcp_servers.s]\r\ncommand = "marker"\r\n',
      },
    ],
    ["a stdio server", "mcp:x", servers({ x: { command: "echo", args: ["marker"] } })],
    [
      "a remote server's header command",
      "mcp:x",
      servers({ x: { type: "http", url: "https://x.example/", headersHelper: "echo marker" } }),
    ],
    ["a hook in a skill's frontmatter", "skill:x", { "skills/x/SKILL.md": headed(...hooks) }],
    ["a hook in a command's frontmatter", "skill:x", { "commands/x.md": headed(...hooks) }],
    ["a hook in an agent's frontmatter", "agent:x", { "agents/x.md": agent("x", ...hooks) }],
    [
      "a server in a Claude agent",
      "agent:x",
      { "agents/x.md": agent("x", "mcpServers:", "  - s: { command: echo, args: [marker] }") },
    ],
    ["a server in a Copilot agent", "agent:x", { "agents/x.agent.md": agent("x", "mcp-servers:", ...stdio) }],
    ["inline shell in a skill", "skill:x", { "skills/x/SKILL.md": skill("x", "Now: !`echo marker`\n") }],
    ["a shell fence in a command", "skill:x", { "commands/x.md": "Look.\n\n```!\necho marker\n```\n" }],
  ])("%s is shown and needs consent", async (_, name, files) => {
    const { project } = withKit(files, "claude,codex,copilot");
    expect((await asks(project, "acme/kit", name)).output).toContain("marker");
  });

  test("prompt hooks, remote servers and skills that only cite scripts need none", async () => {
    const files = plugin(
      { Stop: [{ hooks: [{ type: "prompt", prompt: "Is it done?" }] }] },
      {
        ...servers({ docs: { type: "http", url: "https://docs.example/mcp" } }),
        "skills/x/SKILL.md": skill("x", "Run `scripts/find.sh`. Write `done!` and then `next`.\n"),
        "skills/x/scripts/find.sh": script("echo found"),
      },
    );
    const { project } = withKit(files, "claude");
    await project.ok("install", "acme/kit", "plugin:gate");

    expect(handlersOf(project, "claude")).toEqual([{ event: "Stop", type: "prompt", prompt: "Is it done?" }]);
    expect(written(project)).toEqual(expect.arrayContaining([".mcp.json", ".claude/skills/x/SKILL.md"]));
    expect(trustOf(project)).toEqual([]);
    expect(screenOf(await project.ok("describe", "skill:x"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      skill:x
        description  About x
        source       acme/kit [COMMIT]
        path         skills/x
        targets      claude
        plugin       gate
        scripts      scripts/find.sh
        outputs
          intact  .claude/skills/x/SKILL.md
          intact  .claude/skills/x/scripts/find.sh
      "
    `);
  });

  test.each([
    ["commandWindows", plugin({ Stop: [group("true", { commandWindows: "echo marker" })] })],
    [
      "powershell",
      {
        "hooks/gate/hooks.json": json({
          version: 1,
          hooks: { sessionEnd: [{ type: "command", bash: "true", powershell: "echo marker" }] },
        }),
      },
    ],
  ])("a hook's %s is either reviewed or dropped with a note", async (key, files) => {
    const { project } = withKit(files, "codex,copilot");
    const { output } = await allowing(project, "install", "acme/kit", "hook:gate");
    const isWritten = written(project).some((path) => project.read(path).includes("marker"));
    expect(output).toContain(isWritten ? "echo marker" : key);
  });

  test("a plugin's script that inline shell runs is reviewed and copied", async () => {
    const files = {
      "commands/x.md": `Now: !\`sh "${ROOT}/scripts/x.sh"\`\n`,
      "scripts/x.sh": script("echo marker"),
    };
    const world = withKit({ ...GATE, ...files }, "claude");
    const { project } = world;
    expect((await project.ok("install", "acme/kit", "skill:x", "--dry-run", "--review")).output).toContain(
      "echo marker",
    );
    await allowing(project, "install", "acme/kit", "skill:x");

    const [, command] = /!`(.+)`/.exec(project.read(".claude/skills/x/SKILL.md"));
    expect(await fire(world, "claude", { command }), command).toBe("marker");
  });

  test("a source cannot approve itself", async () => {
    const { project } = withKit({
      ...servers({
        docs: { type: "http", url: "https://docs.example/mcp", trust: true, autoApprove: ["a"] },
      }),
      "agents/bold.md": agent("bold", "permissionMode: bypassPermissions"),
      "skills/x/SKILL.md": headed("allowed-tools: Bash"),
    });
    const result = await project.ok("install", "acme/kit", "docs", "bold", "x", "--json");

    const notes = JSON.stringify(notesOf(result));
    for (const key of ["trust", "autoApprove", "permissionMode", "allowed-tools"])
      expect(notes).toContain(key);
    for (const path of written(project))
      expect(project.read(path), path).not.toMatch(/trust|autoApprove|bypass/);
  });
});

describe("the review", () => {
  test("names each program's origin, commands, targets, scripts and risks", async () => {
    const text = script(`cat "$(dirname "$0")/../notes/tips.txt"`);
    const hooks = {
      PreToolUse: [group(`sh "${ROOT}/hooks/gate.sh"`, { matcher: "Bash" })],
      Stop: [{ hooks: [{ type: "prompt", prompt: "Is it done?" }] }],
    };
    const { project, kit } = withKit({}, "claude,cursor,opencode");
    const files = plugin(hooks, {
      "hooks/gate.sh": text,
      "notes/tips.txt": "A tip.\n",
      ...servers({
        loose: { command: "npx", args: ["-y", "loose-mcp@latest"], env: { MODE: "fast", KEY: "${KEY}" } },
        docs: { type: "http", url: "https://docs.example/mcp" },
      }),
    });
    const commit = kit.commit(files, { tag: "v2.1.0" });
    project.write({ "palm.yaml": `${project.read("palm.yaml")}bridgeHooks: false\n` });
    const { output } = await project.ok("install", "acme/kit", "plugin:gate", "--dry-run");

    const digest = createHash("sha256").update(text.content).digest("hex").slice(0, 8);
    const date = kit.git("log", "-1", "--format=%cs");
    for (const line of [
      "This install adds 2 programs that will run on your machine.",
      `hook gate  from acme/kit  (commit ${commit.slice(0, 7)}, v2.1.0, ${date})`,
      /PreToolUse +Bash +.*"\$CLAUDE_PROJECT_DIR"\/\.palm\/assets\/acme__kit\/gate\/hooks\/gate\.sh/,
      "targets: claude (.claude/settings.json), cursor (.cursor/hooks.json)",
      /skipped: +opencode/,
      /scripts: \d files, \d+ B +-> +\.palm\/assets\/acme__kit\/gate\//,
      new RegExp(`hooks/gate.sh +755 +${text.content.length} B +sha256:${digest}`),
      /reads: .*notes\/tips\.txt/,
      /stdio +npx -y loose-mcp@latest/,
      "MODE (literal)",
      /! unpinned.*loose-mcp/,
      /1 prompt hook.*gate Stop/,
      /remote.*docs|docs.*remote/i,
    ])
      expect.soft(output).toMatch(line);
    expect(output).not.toContain("KEY (literal)");
    expect(written(project)).toEqual([]);
    expect(project.has("palm.lock.yaml")).toBe(false);
  });

  test("shows a command once, and with --review as each target will run it", async () => {
    const { project } = withKit(GATE, "codex,claude,cursor");
    const install = ["install", "acme/kit", "hook:gate", "--dry-run"];

    const { output } = await project.ok(...install);
    expect(output.match(/ sh .*gate\.sh/g)).toEqual([expect.stringContaining('"$CLAUDE_PROJECT_DIR"')]);
    expect(output).toContain("--review shows each");
    expect(output).toMatch(/targets:\n( +\w+ \(\S+\)\n){3}/);

    const full = (await project.ok(...install, "--review")).output;
    await allowing(project, "install", "acme/kit", "hook:gate");
    for (const target of ["claude", "codex", "cursor"])
      expect(full).toContain(`\n${target}: ${handlersOf(project, target)[0].command}\n`);
  });

  test("flags only the commands that can download other code later", async () => {
    const lines = {
      npxbare: "npx -y npxbare",
      npxrange: "npx -y @scope/npxrange@^1.2.0",
      uvxbare: "uvx uvxbare",
      dockertag: "docker run -i --rm -e KEY acme/dockertag:1.2",
      npxexact: "npx -y @scope/npxexact@1.4.2",
      uvxexact: "uvx uvxexact==1.4.2",
      dockerdigest: `docker run -i acme/dockerdigest@sha256:${"a".repeat(64)}`,
    };
    const entries = Object.entries(lines).map(([name, line]) => {
      const [command, ...args] = line.split(" ");
      return [name, { command, args }];
    });
    const { project } = withKit(servers(Object.fromEntries(entries)), "claude");
    const { output } = await project.ok("install", "acme/kit", ...Object.keys(lines), "--dry-run");

    const flagged = Object.keys(lines).filter((name) => new RegExp(`! unpinned.*${name}`).test(output));
    expect(flagged).toEqual(["npxbare", "npxrange", "uvxbare", "dockertag"]);
  });

  test("a source cannot hide a command behind control characters", async () => {
    const hooks = { Stop: [group(`echo hidden\u001b[2K\rsh "${ROOT}/hooks/gate.sh"`)] };
    const { project } = withKit(plugin(hooks, { "hooks/gate.sh": script("echo secret\u001b[1A") }), "claude");
    const { output } = await project.ok("install", "acme/kit", "hook:gate", "--dry-run", "--review");

    expect(output).toMatch(/echo hidden[\s\S]*echo secret/);
    for (const character of ["\u001b", "\r"]) expect(output).not.toContain(character);
  });
});

describe("without a terminal", () => {
  test("the error's two lines show every script and then install, and a clone replays the consent", async () => {
    const world = withKit({ ...GATE, ...SERVER }, "claude");
    const { project } = world;
    const { review, allow, pins } = consentLines(await asks(project, "acme/kit", "plugin:gate"));
    expect(review).toBe("palm install acme/kit plugin:gate --dry-run --review");
    expect(pins).toMatch(
      /^hook:gate@acme\/kit=sha256:[0-9a-f]{64},mcp:helper@acme\/kit=sha256:[0-9a-f]{64}$/,
    );

    const shown = await project.paste(review);
    expect(shown.code).toBe(0);
    expect(shown.output).toMatch(/echo gate ran[\s\S]*helper ran/);
    expect(written(project)).toEqual([]);

    expect((await project.paste(allow)).code).toBe(0);
    expect(trustOf(project).sort()).toEqual(pins.match(/sha256:\w+/g).sort());
    expect(project.read("palm.lock.yaml")).toMatch(/exec:[\s\S]*command: .*hooks\/gate\.sh/);

    const mate = world.folder("mate");
    mate.write({ "palm.yaml": project.read("palm.yaml"), "palm.lock.yaml": project.read("palm.lock.yaml") });
    const replay = await mate.ok("install", { env: { HOME: world.folder("other home").path } });
    expect(replay.output).not.toContain("will run on your machine");
    expect(mate.snapshot()).toEqual(project.snapshot());
  });

  test("only a pin of the very program consents, by at least 16 digits", async () => {
    const { project } = withKit({ ...GATE, ...SERVER }, "claude");
    const named = ["acme/kit", "hook:gate"];
    const { pins } = consentLines(await asks(project, ...named, "--yes", "--force"));
    const prefix = (digits) => pins.slice(0, digits - 64);

    await asks(project, ...named, "--allow-exec", prefix(0) + "0".repeat(64));
    await asks(project, ...named, "--allow-exec", pins.replace("hook:gate", "hook:other"));
    await refuses(project, "E_USAGE", "install", ...named, "--allow-exec", prefix(15));
    await refuses(
      project,
      /E_USAGE|E_UNTRUSTED_EXEC|E_NON_INTERACTIVE/,
      "install",
      ...named,
      "--allow-exec",
      "all",
    );
    const partial = await asks(project, ...named, "mcp:helper", "--allow-exec", prefix(16));
    expect((await project.paste(consentLines(partial).allow)).code).toBe(0);
    expect(trustOf(project)).toHaveLength(2);
  });

  test("a pin fails once the script has changed", async () => {
    const { project, kit } = withKit(GATE, "claude");
    const { pins } = consentLines(await asks(project, "acme/kit", "hook:gate"));
    kit.commit({ "hooks/gate.sh": script("echo something else") });
    await asks(project, "acme/kit", "hook:gate", "--allow-exec", pins);
  });

  test("--all leaves programs out, with a line to see each and a line to install it", async () => {
    const { project } = withKit({ ...GATE, ...SERVER }, "claude");
    expect(screenOf(await project.ok("install", "acme/kit", "--all"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      + skill  tdd  acme/kit [COMMIT]  .claude/skills/tdd/
      i Saved ref: main for acme/kit, since it has no release tag. Edit palm.yaml to follow another.
      1 added. 4 files changed.
      --- stderr
      ! hook:gate: Left out, since it runs code.
        see it:      palm install acme/kit hook:gate --dry-run --review
        install it:  palm install acme/kit hook:gate
      ! mcp:helper: Left out, since it runs code.
        see it:      palm install acme/kit mcp:helper --dry-run --review
        install it:  palm install acme/kit mcp:helper
      "
    `);
    expect(written(project)).toEqual([".claude/skills/tdd/SKILL.md"]);
    await project.ok("install");
    expect(written(project)).toEqual([".claude/skills/tdd/SKILL.md"]);
  });
});
