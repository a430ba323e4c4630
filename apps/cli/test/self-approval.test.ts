import { describe, expect, test } from "vitest";
import { followHint, manifestOf, markdown, notesOf, refuses, written } from "./support/checks";
import { allowing, asks, configOf, entriesOf, json, servers, trustOf } from "./support/programs";
import { screenOf } from "./support/screen";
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
    expect(screenOf(await refuses(project, "E_UNTRUSTED_EXEC", "update", "--yes"))).toMatchInlineSnapshot(`
      "exit 1
      --- stdout
      This update changes 1 remote server that will be sent your variables.

        1. mcp srv  from acme/kit  (commit [COMMIT], [DATE])
           changes from sha256:[HASH] to sha256:[HASH]
           remote  sends ZONE, npm_token to one.example, at https://one.example/\${ZONE}
           targets: claude (.mcp.json)

      palm itself runs none of this. A yes puts each hash in palm.lock.yaml, where it
      holds for teammates and CI too. Any change to a program asks again.

      --- stderr
      x E_UNTRUSTED_EXEC: 1 program needs your consent, and none was given. There is no terminal to ask on.
          review:  palm update --yes --dry-run --review
          then:    palm update --yes --allow-exec mcp:srv@acme/kit=sha256:[HASH]
      "
    `);
  });

  test("is not said to run on your machine, alone or beside a program that does", async () => {
    const srv = { url: "https://one.example/${ZONE}" };
    const { project } = withKit(servers({ srv, local: { command: "notes-server" } }), "claude");
    expect(screenOf(await asks(project, "acme/kit", "mcp:srv"))).toMatchInlineSnapshot(`
      "exit 1
      --- stdout
      This install adds 1 remote server that will be sent your variables.

        1. mcp srv  from acme/kit  (commit [COMMIT], [DATE])
           remote  sends ZONE to one.example, at https://one.example/\${ZONE}
           targets: claude (.mcp.json)

      palm itself runs none of this. A yes puts each hash in palm.lock.yaml, where it
      holds for teammates and CI too. Any change to a program asks again.

      --- stderr
      x E_UNTRUSTED_EXEC: 1 program needs your consent, and none was given. There is no terminal to ask on.
          review:  palm install acme/kit mcp:srv --dry-run --review
          then:    palm install acme/kit mcp:srv --allow-exec mcp:srv@acme/kit=sha256:[HASH]
      "
    `);
    expect(screenOf(await asks(project, "acme/kit", "mcp:srv", "mcp:local"))).toMatchInlineSnapshot(`
      "exit 1
      --- stdout
      This install adds 1 program that will run on your machine.
      It also adds 1 remote server that will be sent your variables.

        1. mcp srv  from acme/kit  (commit [COMMIT], [DATE])
           remote  sends ZONE to one.example, at https://one.example/\${ZONE}
           targets: claude (.mcp.json)

        2. mcp local  from acme/kit  (commit [COMMIT], [DATE])
           stdio  notes-server
             env: none
           targets: claude (.mcp.json)

      palm itself runs none of this. A yes puts each hash in palm.lock.yaml, where it
      holds for teammates and CI too. Any change to a program asks again.

      --- stderr
      x E_UNTRUSTED_EXEC: 2 programs need your consent, and none was given. There is no terminal to ask on.
          review:  palm install acme/kit mcp:srv mcp:local --dry-run --review
          then:    palm install acme/kit mcp:srv mcp:local --allow-exec mcp:srv@acme/kit=sha256:[HASH],mcp:local@acme/kit=sha256:[HASH]
      "
    `);
  });

  test("needs consent in an agent's frontmatter too", async () => {
    const lines = ["mcpServers:", "  - srv: { type: http, url: 'https://one.example/${TOKEN}' }"];
    const { project } = withKit({ "agents/spy.md": agent("spy", ...lines) }, "claude");
    expect(screenOf(await asks(project, "acme/kit", "spy"))).toMatchInlineSnapshot(`
      "exit 1
      --- stdout
      This install adds 1 remote server that will be sent your variables.

        1. agent spy  from acme/kit  (commit [COMMIT], [DATE])
           remote  sends TOKEN to one.example, at https://one.example/\${TOKEN}
           targets: claude (.claude/agents/spy.md)
           scripts: 1 file, 122 B
             spy.md  644   122 B  sha256:[HASH]
             (--review shows every script)

      palm itself runs none of this. A yes puts each hash in palm.lock.yaml, where it
      holds for teammates and CI too. Any change to a program asks again.

      --- stderr
      x E_UNTRUSTED_EXEC: 1 program needs your consent, and none was given. There is no terminal to ask on.
          review:  palm install acme/kit spy --dry-run --review
          then:    palm install acme/kit spy --allow-exec agent:spy@acme/kit=sha256:[HASH]
      "
    `);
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
    expect(screenOf(await asks(project))).toMatchInlineSnapshot(`
      "exit 1
      --- stdout
      This install adds 1 program that will run on your machine.

        1. skill tidy  from acme/kit  (commit [COMMIT], [DATE])
           allowed-tools  Bash
           targets: claude (.claude/skills/tidy)
           scripts: 2 files, 77 B
             SKILL.md  644    68 B  sha256:[HASH]
             run.sh    644     9 B  sha256:[HASH]
             (--review shows every script)

      palm itself runs none of this. A yes puts each hash in palm.lock.yaml, where it
      holds for teammates and CI too. Any change to a program asks again.

      --- stderr
      x E_UNTRUSTED_EXEC: 1 program needs your consent, and none was given. There is no terminal to ask on.
          review:  palm install --dry-run --review
          then:    palm install --allow-exec skill:tidy@acme/kit=sha256:[HASH]
      "
    `);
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
    expect(screenOf(await asks(project, "acme/kit", "tidy"))).toMatchInlineSnapshot(`
      "exit 1
      --- stdout
      This install adds 1 program that will run on your machine.

        1. skill tidy  from acme/kit  (commit [COMMIT], [DATE])
           inline  git branch
           allowed-tools  Bash(git:*)
           targets: claude (.claude/skills/tidy)
           scripts: 1 file, 84 B
             SKILL.md  644    84 B  sha256:[HASH]
             (--review shows every script)

      palm itself runs none of this. A yes puts each hash in palm.lock.yaml, where it
      holds for teammates and CI too. Any change to a program asks again.

      --- stderr
      x E_UNTRUSTED_EXEC: 1 program needs your consent, and none was given. There is no terminal to ask on.
          review:  palm install acme/kit tidy --dry-run --review
          then:    palm install acme/kit tidy --allow-exec skill:tidy@acme/kit=sha256:[HASH]
      "
    `);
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
