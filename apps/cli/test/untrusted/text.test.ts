import { describe, expect, test } from "vitest";
import { contents, itemsOf } from "../support/checks";
import { allowing } from "../support/programs";
import { agent, skill, withKit } from "../support/world";

const hook = (command, more = {}) => ({ ...more, hooks: [{ type: "command", command }] });
const URL = "https://docs.example.com/mcp";

/** Runs each command, which may refuse its input, but only with a code. Gives all that they printed. */
async function survives(project, ...commands) {
  let printed = "";
  for (const args of commands) {
    const { code, output } = await project.palm(...args);
    if (code !== 0) expect.soft(output, args.join(" ")).toMatch(/\bE_[A-Z]+/);
    expect.soft(output, args.join(" ")).not.toMatch(/E_INTERNAL|\[native code\]|\[object Object\]/);
    printed += output;
  }
  return printed;
}

/** The word in each place where a file chooses a name or a key. */
const filesNaming = (word, base = "") => ({
  [`${base}skills/${word}/SKILL.md`]: skill(word),
  [`${base}skills/keys/SKILL.md`]: `---\nname: keys\ndescription: Keys\n${word}: { a: 1 }\n---\nText.\n`,
  [`${base}skills/keys/${word}`]: "Text.\n",
  [`${base}agents/${word}.md`]: agent(word),
  [`${base}agents/values.md`]: agent("values", `${word}: 1`, `model: ${word}`, `tools: Read, ${word}`),
  [`${base}rules/${word}.md`]: `---\ntrigger: ${word}\ninclusion: ${word}\n---\nText.\n`,
  [base ? `${base}settings.json` : "hooks/hooks.json"]: JSON.stringify({
    hooks: {
      [word]: [hook("echo event")],
      PreToolUse: [hook(`./a.${word}`, { matcher: word }), hook("echo key", { [word]: 1 })],
      Stop: [{ hooks: [{ type: word, command: "echo type" }] }, hook(`\${CLAUDE_PLUGIN_ROOT}/a.${word}`)],
    },
  }),
  [`a.${word}`]: "echo\n",
  ".mcp.json": JSON.stringify({
    mcpServers: {
      [word]: { command: "server" },
      local: { command: word, env: { [word]: "1" }, [word]: { a: 1 } },
      remote: { url: URL, headers: { [word]: "1" } },
      typed: { type: word, url: URL },
    },
  }),
});

describe.each(["__proto__", "constructor"])("the word %s", (word) => {
  test("as any name or key of a source is previewed, installed, checked and removed", async () => {
    const { project } = withKit(filesNaming(word));
    await survives(project, ["preview", "acme/kit", "--bridge"]);
    const offered = itemsOf(await project.ok("install", "acme/kit", "--json"));
    const wanted = offered.filter((item) => item !== "mcp:typed");
    expect(wanted).toEqual(expect.arrayContaining(["skill:keys", "agent:values", "mcp:local", "hook:kit"]));
    await allowing(project, "install", "acme/kit", ...wanted);
    expect(project.read(`.claude/skills/keys/${word}`)).toBe("Text.\n");
    expect(Object.entries(JSON.parse(project.read(".mcp.json")).mcpServers.local.env)).toEqual([[word, "1"]]);
    expect(JSON.stringify(project.snapshot())).not.toMatch(/\[native code\]|\[object Object\]/);
    await project.ok("check");
    await project.ok("remove", ...wanted);
    expect(contents(project)).toEqual({});
  });

  test("in your own files is scanned, switched off and on, and adopted", async () => {
    const { project } = withKit({}, "claude");
    const before = project.write(filesNaming(word, ".claude/")).snapshot();
    expect(itemsOf(await project.ok("scan", "--json"))).toContain(`mcp:${word}`);
    const names = [`mcp:${word}`, `skill:${word}`, `agent:${word}`];
    await project.ok("disable", ...names);
    await project.ok("enable", ...names);
    expect(project.snapshot()).toEqual(before);
    await survives(project, ...names.map((name) => ["adopt", name]));
    await allowing(project, "adopt", "mcp:local");
    expect(Object.entries(JSON.parse(project.read(".mcp.json")).mcpServers.local.env)).toEqual([[word, "1"]]);
  });

  test("as a header in palm.yaml is kept", async () => {
    const { project } = withKit({}, "claude");
    await project.ok("install", "mcp", "docs", "--url", URL, "--header", `${word}: 1`);
    await project.ok("check");
    await project.ok("install");
    expect(Object.entries(JSON.parse(project.read(".mcp.json")).mcpServers.docs.headers)).toEqual([
      [word, "1"],
    ]);
  });

  test("typed as an argument gives a result or a coded error", async () => {
    const { project } = withKit({ "skills/tdd/SKILL.md": skill("tdd") }, "claude");
    await survives(
      project,
      ...["list", "describe", "remove", "update", "completion", "disable"].map((command) => [command, word]),
      [word],
      ["create", word, word],
      ["describe", "target", word],
      ["install", "acme/kit", `${word}:tdd`],
      ["install", "acme/kit", "tdd", "--target", word],
      ["install", "mcp", word, "--url", URL, "--transport", word],
    );
  });

  test("in another tool's manifest gives a result or a coded error", async () => {
    const { project } = withKit({ "skills/tdd/SKILL.md": skill("tdd") }, "claude");
    const files = {
      "skills-lock.json": JSON.stringify({
        version: 1,
        skills: {
          [word]: { source: "acme/kit", sourceType: "github" },
          tdd: { source: "acme/kit", sourceType: word },
        },
      }),
      "apm.yml": `name: a\ntarget: ${word}\n${word}: 1\ndependencies:\n  ${word}: [a]\n  mcp:\n    - { name: ${word}, registry: false, transport: ${word}, url: "${URL}" }\n`,
      "agents.toml": `version = 1\nagents = ["${word}"]\n${word} = 1\n[[mcp]]\nname = "${word}"\nurl = "${URL}"\n`,
    };
    for (const [file, text] of Object.entries(files))
      await survives(
        project.write({ "palm.yaml": null, [file]: text }),
        ["import", file, "--dry-run"],
        ["import", file, "--dry-run", "--target", "claude"],
      );
  });
});

test("terminal escapes in any file reach the terminal from no command", async () => {
  const loud = "a\u001b[31m\u0007\u009b\rb";
  const files = (base) => ({
    ...filesNaming("plain", base),
    [`${base}agents/${loud}.md`]: agent("loud", `${JSON.stringify(loud)}: 1`),
    [base ? `${base}settings.json` : "hooks/hooks.json"]: JSON.stringify({
      hooks: { [loud]: [hook("echo")], PreToolUse: [hook(`echo ${loud}`, { matcher: loud })] },
    }),
    ".mcp.json": JSON.stringify({
      mcpServers: { [loud]: { command: loud }, quiet: { command: "a", args: [loud] } },
    }),
  });
  const { project } = withKit(files(""), "claude");
  project.write({
    ...files(".claude/"),
    "apm.yml": JSON.stringify({ name: "a", dependencies: { [loud]: [loud] } }),
  });
  const printed = await survives(
    project,
    ["preview", "acme/kit", "--review"],
    ["install", "acme/kit", "hook:kit", "--dry-run", "--review"],
    ["scan"],
    ["check"],
    ["adopt", "mcp:quiet", "--dry-run"],
    ["import", "--dry-run"],
  );
  expect(printed).toContain("\\u{1b}");
  expect(printed.replace(/[\n\t]/g, "")).not.toMatch(/\p{Cc}/u);
});

test("shell metacharacters in a source's paths run nothing from a pasted hint", async () => {
  const odd = "a $(touch ran) `touch ran`; touch ran '\"";
  const { project } = withKit(
    { [`${odd}/skills/tdd/SKILL.md`]: skill("tdd"), "other/skills/tdd/SKILL.md": skill("tdd", "Other.\n") },
    "claude",
  );
  const { stderr } = await project.palm("install", "acme/kit", "tdd");
  const hints = stderr.split("\n").filter((line) => /^\s+palm install/.test(line));
  expect(hints, stderr).not.toEqual([]);
  for (const hint of hints) await project.paste(hint);
  expect(project.has("ran")).toBe(false);
  expect(project.has(".claude/skills/tdd/SKILL.md")).toBe(true);
});
