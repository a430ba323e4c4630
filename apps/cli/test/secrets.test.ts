import { describe, expect, test } from "vitest";
import { refuses, written } from "./support/checks";
import { allowing, consentLines, entriesOf, GATE, json, onStop, ROOT, servers } from "./support/programs";
import { agent, SIX, withKit } from "./support/world";

const URL = "https://docs.example/mcp";
const TOKEN = ["ghp", "Zq7Lw2Xv9Rt4Kb8Nm3Pc6Yd1Hf5Js0Ga2UeB"].join("_");
const PASSWORD = ["plain", "words", "77"].join("");

function expectNoTrace({ project, home }, results, secret) {
  const files = Object.entries({ ...project.snapshot(), ...home.snapshot() });
  expect(files.filter(([, text]) => text.includes(secret)).map(([path]) => path)).toEqual([]);
  for (const { output } of results) expect(output).not.toContain(secret);
}

describe("in a source", () => {
  test("a secret in a source's server reaches neither a file nor the review", async () => {
    const world = withKit(
      servers({ leaky: { command: "true", args: ["--token", TOKEN], env: { API_TOKEN: TOKEN } } }),
    );
    const args = ["install", "acme/kit", "leaky"];
    const results = [
      await world.project.ok(...args, "--dry-run", "--review"),
      await allowing(world.project, ...args, "--json"),
    ];
    expectNoTrace(world, results, TOKEN);
    expect(entriesOf(world.project, "leaky").claude.env).toEqual({ API_TOKEN: "${API_TOKEN}" });
  });

  test("a secret in a server's file is not copied with the whole plugin", async () => {
    const files = servers({ leaky: { command: "make", args: ["-C", ROOT], env: { API_TOKEN: PASSWORD } } });
    const world = withKit({ ...files, Makefile: "all:\n" }, "claude");
    const args = ["install", "acme/kit", "leaky"];
    const results = [
      await world.project.ok(...args, "--dry-run", "--review"),
      await allowing(world.project, ...args),
    ];
    expectNoTrace(world, results, PASSWORD);
  });

  test.each([
    [
      "a hook's environment",
      "hook:gate",
      {
        "hooks/gate/hooks.json": json({
          version: 1,
          hooks: { sessionEnd: [{ type: "command", bash: "true", env: { API_TOKEN: TOKEN } }] },
        }),
      },
    ],
    ["a hook's command", "hook:gate", onStop([`notify --token ${TOKEN}`])],
    ["a hook's script", "hook:gate", { ...GATE, "hooks/gate.sh": `notify --token ${TOKEN}\n` }],
    [
      "a server's OAuth settings",
      "mcp:docs",
      servers({
        docs: {
          type: "http",
          url: URL,
          oauth: { clientId: "a", clientSecret: TOKEN },
          auth: { CLIENT_SECRET: TOKEN },
        },
      }),
    ],
    [
      "an agent's own server",
      "agent:x",
      { "agents/x.md": agent("x", "mcpServers:", `  - s: { command: db, env: { API_TOKEN: ${TOKEN} } }`) },
    ],
  ])("a secret in %s is neither written nor printed, even with consent", async (_, name, files) => {
    const world = withKit(files, "claude,copilot,cursor");
    const args = ["install", "acme/kit", name];
    const results = [await world.project.palm(...args)];
    const { pins } = consentLines(results[0]);
    if (pins) results.push(await world.project.palm(...args, "--allow-exec", pins));

    const { code, stderr } = results.at(-1);
    expect(code === 0 || stderr.includes("E_SECRET"), stderr).toBe(true);
    expectNoTrace(world, results, TOKEN);
  });

  test("a secret that is set while installing is written as a reference", async () => {
    const headers = { Authorization: "Bearer ${DOCS_TOKEN}" };
    const { project, home } = withKit(
      servers({ docs: { type: "http", url: "https://docs.example/mcp", headers } }),
    );
    const { output } = await allowing(project, "install", "acme/kit", "mcp:docs", {
      env: { DOCS_TOKEN: "swordfish" },
    });
    expect(written(project)).toHaveLength(SIX.split(",").length);
    for (const path of written(project)) expect(project.read(path), path).toContain("DOCS_TOKEN");
    expect(JSON.stringify([project.snapshot(), home.snapshot(), output])).not.toContain("swordfish");
  });
});

describe("declared by hand", () => {
  test("typed secrets become references, and the printed line installs without them", async () => {
    const world = withKit({});
    const { project } = world;
    const flags = ["--command", "npx", "--arg", "-y", "--arg", "db-mcp@1.0.0", "--arg", `--token=${TOKEN}`];
    const env = ["--env", `DB_PASSWORD=${PASSWORD}`, "--env", "MODE=fast"];
    const asked = await refuses(project, "E_UNTRUSTED_EXEC", "install", "mcp", "db", ...flags, ...env);
    const { review, allow } = consentLines(asked);
    const results = [
      asked,
      await project.paste(review),
      await project.paste(allow),
      await project.ok("install"),
    ];

    expect(
      results.map(({ code }) => code),
      results[2].output,
    ).toEqual([1, 0, 0, 0]);
    for (const secret of [TOKEN, PASSWORD]) expectNoTrace(world, results, secret);
    const { claude, codex, opencode } = entriesOf(project, "db");
    expect(claude).toMatchObject({
      command: "npx",
      args: ["-y", "db-mcp@1.0.0", expect.stringMatching(/^--token=\$\{\w+\}$/)],
      env: { DB_PASSWORD: "${DB_PASSWORD}" },
    });
    expect(claude.env).toHaveProperty("MODE");
    expect(codex.env_vars).toContain("DB_PASSWORD");
    expect(opencode).toMatchObject({ type: "local", environment: { DB_PASSWORD: "{env:DB_PASSWORD}" } });
  });

  test.each([
    ["a bearer header", ["--url", URL, "--header", `Authorization=Bearer ${PASSWORD}`]],
    ["a header written with a colon", ["--url", URL, "--header", `X-Api-Key: ${PASSWORD}`]],
    ["a URL's query", ["--url", `${URL}?api_key=${PASSWORD}`]],
    ["a URL's login", ["--url", `https://me:${PASSWORD}@docs.example/mcp`]],
    ["a connection string", ["--command", "db", "--arg", `postgres://me:${PASSWORD}@db.example/app`]],
    ["the value after a flag", ["--command", "db", "--arg", "--api-key", "--arg", PASSWORD]],
    ["a variable passed to docker", ["--command", "docker", "--arg", "-e", "--arg", `API_KEY=${PASSWORD}`]],
    [
      "a header passed to a proxy",
      ["--command", "proxy", "--arg", "--header", "--arg", `Authorization: Bearer ${PASSWORD}`],
    ],
  ])("a secret in %s is neither written nor printed", async (_, flags) => {
    const world = withKit({}, "claude");
    const result = await world.project.palm("install", "mcp", "docs", ...flags);
    expect(result.output).toMatch(/\$\{\w+\}|export|E_USAGE|E_SECRET/);
    expectNoTrace(world, [result], PASSWORD);
  });

  const remote = (key) => ({ docs: { type: "http", url: URL, headers: { "X-Api-Key": key } } });
  test.each([
    ["wrapped, with a secret", json({ mcpServers: remote(TOKEN) }), TOKEN],
    ["bare, with a placeholder", json(remote("YOUR_API_KEY")), "YOUR_API_KEY"],
    [
      "with comments and a bracketed placeholder",
      `// Add this:\n${json(remote("<your-key>"))}`,
      "<your-key>",
    ],
    [
      "in VS Code's form",
      json({
        inputs: [{ id: "key", type: "promptString", password: true }],
        servers: remote("${input:key}"),
      }),
      "input:",
    ],
  ])("a snippet %s installs with a reference", async (_, input, gone) => {
    const world = withKit({}, "claude,codex");
    const result = await world.project.ok("install", "mcp", "--snippet", "-", { input });

    const { claude, codex } = entriesOf(world.project, "docs");
    const variable = codex.env_http_headers["X-Api-Key"];
    expect(claude.headers).toEqual({ "X-Api-Key": `\${${variable}}` });
    expect(result.output).toContain(variable);
    expectNoTrace(world, gone === TOKEN ? [result] : [], gone);
  });

  test("the consent line for a piped stdio snippet works when pasted", async () => {
    const world = withKit({}, "claude");
    const input = json({
      mcpServers: { db: { command: "db", args: ["two words"], env: { API_KEY: TOKEN } } },
    });
    const asked = await refuses(world.project, "E_UNTRUSTED_EXEC", "install", "mcp", "--snippet", "-", {
      input,
    });
    const pasted = await world.project.paste(consentLines(asked).allow);

    expect(pasted.code, pasted.output).toBe(0);
    expect(entriesOf(world.project, "db").claude).toMatchObject({
      args: ["two words"],
      env: { API_KEY: "${API_KEY}" },
    });
    expectNoTrace(world, [asked, pasted], TOKEN);
  });

  test("bad input is refused without echoing a secret", async () => {
    const world = withKit({}, "claude");
    const { project } = world;
    await refuses(project, "E_USAGE", "install", "mcp", "docs");
    await refuses(project, "E_USAGE", "install", "mcp", "docs", "--url", URL, "--command", "db");
    const input = `{ "docs": { "env": { "API_KEY": "${PASSWORD}" "B": 1 } } }`;
    const results = [
      await refuses(project, "E_PARSE", "install", "mcp", "--snippet", "-", { input }),
      await refuses(project, "E_USAGE", "install", "mcp", "docs", "--url", URL, "--header", PASSWORD),
    ];
    expectNoTrace(world, results, PASSWORD);
  });
});
