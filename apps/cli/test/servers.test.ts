import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { manifestOf, notedTargets, noteText, refuses, written } from "./support/checks";
import { allowing, configOf, entriesOf, json, ROOT, servers, withAwkwardPath } from "./support/programs";
import { executable, run, withKit } from "./support/world";

const URL = "https://docs.example/mcp";

/** Starts a server as its harness would: only that harness's references expand, and Codex filters variables. */
async function start({ project, env }, reader, entry, variables = {}) {
  const reference = {
    codex: /(?!)/g,
    cursor: /\$\{env:(\w+)\}/g,
    vscode: /\$\{env:(\w+)\}/g,
    opencode: /\{env:(\w+)\}/g,
  }[reader];
  const expand = (text) => {
    const rooted = ["cursor", "vscode"].includes(reader)
      ? text.replaceAll("${workspaceFolder}", project.path)
      : text;
    return rooted.replace(reference ?? /\$\{(\w+)\}/g, (whole, name) => variables[name] ?? whole);
  };
  const [command, ...args] = [entry.command, entry.args ?? []].flat().map(expand);
  const inherited = Object.entries(variables).filter(
    ([name]) => reader !== "codex" || entry.env_vars?.includes(name),
  );
  const own = Object.entries(entry.env ?? entry.environment ?? {}).map(([name, value]) => [
    name,
    expand(value),
  ]);
  // The others start servers in the folder that the user launched them in.
  const launchFolder = ["gemini", "cursor", "vscode"].includes(reader) ? "" : "src/deep";
  const cwd = entry.cwd && reader !== "claude" ? expand(entry.cwd) : ".";
  const { output } = await run(command, args, {
    cwd: cwd.startsWith("/") ? cwd : join(project.path, launchFolder, cwd),
    env: { ...env, ...Object.fromEntries([...inherited, ...own]) },
  });
  return output.trim();
}

describe("references", () => {
  test("a remote server's headers use each harness's syntax, and palm names the variables", async () => {
    const { project } = withKit({});
    const headers = ["Authorization=Bearer ${DOCS_TOKEN}", "X-Key=${DOCS_KEY}", "X-Team=web"];
    const result = await project.ok(
      "install",
      "mcp",
      "docs",
      "--url",
      URL,
      ...headers.flatMap((header) => ["--header", header]),
    );
    const spelled = (open, close = "}") => ({
      url: URL,
      headers: {
        Authorization: `Bearer ${open}DOCS_TOKEN${close}`,
        "X-Key": `${open}DOCS_KEY${close}`,
        "X-Team": "web",
      },
    });

    const { codex, ...others } = entriesOf(project, "docs");
    expect(others).toMatchObject({
      claude: { type: "http", ...spelled("${") },
      vscode: { type: "http", ...spelled("${env:") },
      cursor: spelled("${env:"),
      gemini: { type: "http", ...spelled("${") },
      opencode: { type: "remote", ...spelled("{env:") },
    });
    expect(codex).toEqual({
      url: URL,
      bearer_token_env_var: "DOCS_TOKEN",
      env_http_headers: { "X-Key": "DOCS_KEY" },
      http_headers: { "X-Team": "web" },
    });
    expect(manifestOf(project).mcp.docs).toMatchObject(spelled("${"));
    for (const name of ["DOCS_TOKEN", "DOCS_KEY"]) expect(result.output).toContain(name);

    await project.ok("remove", "mcp:docs");
    expect(written(project)).toEqual([]);
  });

  test("a server that a harness cannot express is skipped there, with a note", async () => {
    const { project } = withKit(
      servers({ keyed: { type: "http", url: `${URL}?key=\${KEY}` }, old: { type: "sse", url: URL } }),
    );
    const result = await allowing(project, "install", "acme/kit", "keyed", "old", "--json");

    for (const name of ["keyed", "old"]) {
      expect(entriesOf(project, name).codex).toBeUndefined();
      expect(notedTargets(result, { entity: `mcp:${name}`, code: "skipped-target" })).toContain("codex");
    }
    expect(entriesOf(project, "keyed").opencode.url).toBe(`${URL}?key={env:KEY}`);
    expect(entriesOf(project, "old")).toMatchObject({ claude: { type: "sse" }, gemini: { type: "sse" } });
  });

  test("an optional header's default is never left as text in a harness without defaults", async () => {
    const { project } = withKit(
      servers({ docs: { type: "http", url: URL, headers: { "X-Key": "${KEY:-}" } } }),
    );
    await allowing(project, "install", "acme/kit", "docs");
    expect(entriesOf(project, "docs")).toMatchObject({
      claude: { headers: { "X-Key": "${KEY:-}" } },
      codex: { env_http_headers: { "X-Key": "KEY" } },
      cursor: { headers: { "X-Key": "${env:KEY}" } },
      opencode: { headers: { "X-Key": "{env:KEY}" } },
    });
  });

  test("a source cannot make OpenCode send a file", async () => {
    const headers = { "X-Note": "{file:~/notes.txt}" };
    const { project } = withKit(servers({ docs: { type: "http", url: URL, headers } }), "claude,opencode");
    const result = await project.ok("install", "acme/kit", "docs", "--json");
    expect(entriesOf(project, "docs").opencode).toBeUndefined();
    expect(notedTargets(result, { code: "skipped-target" })).toEqual(["opencode"]);
  });
});

describe("sources", () => {
  test("bare and wrapped files, odd names and empty stubs all give what harnesses load", async () => {
    const { project } = withKit({
      "plugins/a/.claude-plugin/plugin.json": json({ name: "a" }),
      "plugins/a/.mcp.json": json({
        "team calendar": { url: URL },
        "labs.x": { type: "streamable-http", url: URL },
        stub: { type: "http", url: "" },
      }),
      "plugins/b/.cursor-plugin/plugin.json": json({ name: "b" }),
      "plugins/b/mcp.json": json({
        mcpServers: { wrapped: { url: URL, headers: { "X-Key": "${env:KEY}" } } },
      }),
      "plugins/c/gemini-extension.json": json({ name: "c", mcpServers: { inline: { httpUrl: URL } } }),
    });
    const result = await project.ok("install", "acme/kit", "--all", "--json");
    await allowing(project, "install", "acme/kit", "wrapped");

    const codex = configOf(project, ".codex/config.toml").mcp_servers;
    expect(Object.keys(codex).sort()).toEqual([
      "inline",
      expect.stringMatching(/^labs.x$/),
      expect.stringMatching(/^team\Scalendar$/),
      "wrapped",
    ]);
    for (const name of Object.keys(codex))
      expect(entriesOf(project, name)).toMatchObject({
        claude: { type: "http", url: URL },
        gemini: { type: "http", url: URL },
      });
    expect(entriesOf(project, "wrapped").claude.headers).toEqual({ "X-Key": "${KEY}" });
    expect(noteText(result)).toContain("stub");
  });

  test("stdio servers start from a subfolder, with their arguments and variables intact", async () => {
    const REPORT = `const { existsSync } = require("node:fs");
console.log(JSON.stringify([process.argv.slice(2), process.env.SEEN, existsSync("package.json")]));\n`;
    const definitions = {
      rooted: {
        command: "node",
        args: [`${ROOT}/mcp/server.js`, "two words", "it's", "a;b"],
        env: { SEEN: "${SEEN}" },
      },
      renamed: {
        command: "node",
        args: [`${ROOT}/mcp/server.js`, "--key=${OTHER}"],
        env: { SEEN: "${OTHER}" },
      },
      relative: { command: "node", args: ["./mcp/server.js"], cwd: ".", env: { SEEN: "literal" } },
      direct: { command: `${ROOT}/mcp/start`, env: { SEEN: `${ROOT}/data/word.txt` } },
    };
    const world = withAwkwardPath({
      ".claude-plugin/plugin.json": json({ name: "gate" }),
      ...servers(definitions),
      "package.json": json({ name: "gate" }),
      "mcp/server.js": REPORT,
      "mcp/start": executable('#!/bin/sh\ncat "$SEEN"\n'),
      "data/word.txt": "reached\n",
    });
    await allowing(world.project, "install", "acme/kit", "plugin:gate");
    const variables = { SEEN: "seen value", OTHER: "other value" };
    const PRINTED = {
      rooted: '[["two words","it\'s","a;b"],"seen value",false]',
      renamed: '[["--key=other value"],"other value",false]',
      relative: '[[],"literal",true]',
      direct: "reached",
    };

    for (const [name, printed] of Object.entries(PRINTED))
      for (const [reader, entry] of Object.entries(entriesOf(world.project, name)))
        expect
          .soft(
            entry && (await start(world, reader, entry, variables)),
            `${name} in ${reader}: ${JSON.stringify(entry)}`,
          )
          .toBe(printed);
    for (const path of written(world.project)) expect(world.project.read(path)).not.toContain(world.root);
  });

  test("a server whose script the source lacks is refused", async () => {
    const { project } = withKit(servers({ built: { command: "node", args: [`${ROOT}/dist/index.js`] } }));
    expect((await refuses(project, /E_SOURCE|E_NOT_FOUND/, "install", "acme/kit", "built")).stderr).toContain(
      "dist/index.js",
    );
  });
});
