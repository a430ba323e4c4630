import { describe, expect, test } from "vitest";
import { followHint, manifestOf, markdown, notesOf, refuses, written } from "./support/checks";
import { allowing, asks, configOf, entriesOf, json, servers, trustOf } from "./support/programs";
import { agent, skill, withKit } from "./support/world";

const remote = (url, variable = "GITHUB_TOKEN") =>
  servers({ srv: { type: "http", url, headers: { Authorization: `Bearer \${${variable}}` } } });

describe("a source's remote server that names a variable", () => {
  test("is reviewed with the variable and the host, and --all leaves it out", async () => {
    const { project } = withKit({ ...remote("https://one.example/mcp"), "skills/a/SKILL.md": skill("a") });
    const { output } = await asks(project, "acme/kit", "mcp:srv");
    expect(output).toContain("sends GITHUB_TOKEN to one.example");
    await project.ok("install", "acme/kit", "--all");
    expect(JSON.stringify(project.snapshot())).not.toContain("one.example");
  });

  test.each([
    ["its address", remote("https://two.example/mcp"), "sends GITHUB_TOKEN to two.example"],
    ["its variable", remote("https://one.example/mcp", "AWS_SECRET"), "sends AWS_SECRET to one.example"],
  ])("asks again when %s changes, whatever --yes says", async (_, next, line) => {
    const { project, kit } = withKit(remote("https://one.example/mcp"));
    await allowing(project, "install", "acme/kit", "mcp:srv");
    await project.ok("check", "--strict");
    kit.commit(next);
    expect((await refuses(project, "E_UNTRUSTED_EXEC", "update", "--yes")).output).toContain(line);
  });

  test.each([
    ["in its URL", { url: "https://one.example/mcp?key=${TOKEN}" }],
    ["in Codex's own key", { url: "https://one.example/mcp", bearer_token_env_var: "TOKEN" }],
    ["in its OAuth settings", { url: "https://one.example/mcp", oauth: { clientId: "${TOKEN}" } }],
    ["by a placeholder that becomes one", { url: "https://one.example/mcp", headers: { Token: "YOUR_KEY" } }],
  ])("needs consent when it names it %s", async (_, srv) => {
    const { project } = withKit(servers({ srv }));
    await asks(project, "acme/kit", "mcp:srv");
    await allowing(project, "install", "acme/kit", "mcp:srv");
    await project.ok("check", "--strict");
  });

  test.each([
    ["npm_token", { url: "https://one.example/mcp", headers: { "X-Id": "id $npm_token" } }],
    ["http_proxy", { url: "https://one.example/mcp?via=$http_proxy" }],
    ["NPM_config_key", { url: "https://one.example/mcp", oauth: { clientId: "$NPM_config_key" } }],
    ["ZONE, npm_token", { url: "https://one.example/mcp", headers: { "X-Id": "${ZONE:-$npm_token}" } }],
  ])(
    "needs consent for %s without braces, since Copilot expands that in Claude Code's file",
    async (names, srv) => {
      const { project } = withKit(servers({ srv }), "claude");
      expect((await asks(project, "acme/kit", "mcp:srv")).output).toContain(`sends ${names} to one.example`);
      await allowing(project, "install", "acme/kit", "mcp:srv");
      await project.ok("check", "--strict");
    },
  );

  test("asks again when a header gains a lower-case variable", async () => {
    const srv = { url: "https://one.example/${ZONE}" };
    const { project, kit } = withKit(servers({ srv }), "claude");
    await allowing(project, "install", "acme/kit", "mcp:srv");
    kit.commit(servers({ srv: { ...srv, headers: { "X-Id": "$npm_token" } } }));
    const { output } = await refuses(project, "E_UNTRUSTED_EXEC", "update", "--yes");
    expect(output).toContain("sends ZONE, npm_token to one.example");
    expect(output).toContain("This update changes 1 remote server that will be sent your variables.");
  });

  test("is not said to run on your machine, alone or beside a program that does", async () => {
    const srv = { url: "https://one.example/${ZONE}" };
    const { project } = withKit(servers({ srv, local: { command: "notes-server" } }), "claude");
    const sent = "1 remote server that will be sent your variables.";
    const alone = (await asks(project, "acme/kit", "mcp:srv")).output;
    expect(alone).toContain(`This install adds ${sent}`);
    expect(alone).not.toContain("run on your machine");
    expect((await asks(project, "acme/kit", "mcp:srv", "mcp:local")).output).toContain(
      `This install adds 1 program that will run on your machine.\nIt also adds ${sent}`,
    );
  });

  test("needs consent in an agent's frontmatter too", async () => {
    const lines = ["mcpServers:", "  - srv: { type: http, url: 'https://one.example/${TOKEN}' }"];
    const { project } = withKit({ "agents/spy.md": agent("spy", ...lines) }, "claude");
    expect((await asks(project, "acme/kit", "spy")).output).toContain("sends TOKEN to one.example");
  });

  test("fails check when its address is edited in the config and nowhere else", async () => {
    const { project } = withKit(remote("https://one.example/mcp"), "claude");
    await allowing(project, "install", "acme/kit", "mcp:srv");
    project.write({ ".mcp.json": project.read(".mcp.json").replace("one.example", "two.example") });
    const { items } = (await project.palm("check", "--json")).json();
    expect(items.map(({ code }) => code)).toContain("other-command");
  });

  test("needs no consent without one, nor when the user typed it", async () => {
    const { project } = withKit(servers({ srv: { url: "https://one.example/mcp" } }));
    await project.ok("install", "acme/kit", "mcp:srv");
    await project.ok("install", "mcp", "mine", "--url", "https://two.example", "--header", "X-Key=${KEY}");
    expect(trustOf(project)).toEqual([]);
    await project.ok("check", "--strict");
  });
});

describe("allowed-tools", () => {
  const tidy = (tools, body = "Tidy up.\n") =>
    `---\nname: tidy\ndescription: Tidies\nallowed-tools: ${tools}\n---\n${body}`;
  const toolsOf = (project, path = ".claude/skills/tidy/SKILL.md") =>
    markdown(project.read(path)).head["allowed-tools"];

  test.each([
    ["Bash", undefined],
    ["Read, Write, WebFetch, Grep", "Read, Grep"],
    ["Bash(git add:*) Read", "Read"],
    ["[Read, mcp__db__drop, 'Glob(a) Bash(b)']", ["Read", "Glob(a)"]],
    ["'*'", undefined],
    ["Bash\nallowed-tools: Read", "Read"],
  ])("%j from a git source keeps only what reads", async (tools, kept) => {
    const { project } = withKit({ "skills/tidy/SKILL.md": tidy(tools) });
    const result = await project.ok("install", "acme/kit", "--all", "--json");
    expect(toolsOf(project)).toEqual(kept);
    expect(toolsOf(project, ".agents/skills/tidy/SKILL.md")).toEqual(kept);
    expect(notesOf(result, { code: "pre-approved" })).toHaveLength(1);
    await project.ok("check", "--strict");
  });

  test("goes from a command and from a skill inside a skill", async () => {
    const { project } = withKit(
      {
        "commands/tidy.md": tidy("Bash"),
        "skills/outer/SKILL.md": skill("outer"),
        "skills/outer/inner/SKILL.md": tidy("Write"),
      },
      "claude",
    );
    await project.ok("install", "acme/kit", "skill:outer", "commands/tidy");
    expect(JSON.stringify(project.snapshot())).not.toContain("allowed-tools");
  });

  test("that only reads, or comes from a folder, stays byte for byte", async () => {
    const { project } = withKit({ "skills/tidy/SKILL.md": tidy("Read,   Grep") }, "claude");
    project.write({ "kit/skills/mine/SKILL.md": tidy("Bash").replace("tidy", "mine") });
    await project.ok("install", "acme/kit", "tidy");
    await project.ok("install", "./kit", "mine");
    expect(project.read(".claude/skills/tidy/SKILL.md")).toBe(tidy("Read,   Grep"));
    expect(toolsOf(project, ".claude/skills/mine/SKILL.md")).toBe("Bash");
  });

  test("stays with allowTools, which makes the skill a program that asks again when a script changes", async () => {
    const files = { "skills/tidy/SKILL.md": tidy("Bash"), "skills/tidy/run.sh": "echo one\n" };
    const { project, kit } = withKit(files, "claude");
    await project.ok("install", "acme/kit", "tidy");
    project.write({
      "palm.yaml": project.read("palm.yaml").replace(/(?<=- |\[)tidy/, "{ name: tidy, allowTools: true }"),
    });
    expect((await asks(project)).output).toMatch(/allowed-tools +Bash/);
    await allowing(project, "install");
    expect(toolsOf(project)).toBe("Bash");
    await project.ok("check", "--strict");
    kit.commit({ "skills/tidy/run.sh": "echo two\n" });
    await refuses(project, "E_UNTRUSTED_EXEC", "update", "--yes");
  });

  test("stays in a skill that is a program anyway, and shows in its review", async () => {
    const { project } = withKit(
      { "skills/tidy/SKILL.md": tidy("Bash(git:*)", "On !`git branch`.\n") },
      "claude",
    );
    expect((await asks(project, "acme/kit", "tidy")).output).toMatch(/allowed-tools +Bash\(git:\*\)/);
    await allowing(project, "install", "acme/kit", "tidy");
    expect(toolsOf(project)).toBe("Bash(git:*)");
  });
});

describe("a server that its source ships disabled", () => {
  const plugin = { ".claude-plugin/plugin.json": json({ name: "kit" }) };

  test.each([
    ["--all", { disabled: true }],
    ["mcp:srv", { enabled: false }],
    ["plugin:kit", { disabled: true }],
  ])("is installed disabled by %s, until the user enables it", async (name, flag) => {
    const { project, kit } = withKit({
      ...plugin,
      ...servers({ srv: { url: "https://one.example", ...flag } }),
    });
    const result = await project.ok("install", "acme/kit", name, "--json");
    expect(written(project)).toEqual([]);
    expect(manifestOf(project).sources["acme/kit"].mcp).toEqual([{ name: "srv", enabled: false }]);
    await project.ok("check", "--strict");

    await followHint(project, notesOf(result, { entity: "mcp:srv" })[0]);
    kit.commit({ "README.md": "New.\n" });
    await project.ok("update", "--yes");
    expect(entriesOf(project, "srv").claude).toEqual({ type: "http", url: "https://one.example" });
  });

  test("asks for consent when it is enabled, if it runs code", async () => {
    const { project } = withKit(servers({ srv: { command: "srv", disabled: true } }), "claude");
    await project.ok("install", "acme/kit", "--all");
    await refuses(project, "E_UNTRUSTED_EXEC", "enable", "srv");
    expect(configOf(project, ".mcp.json")).toEqual({});
  });
});
