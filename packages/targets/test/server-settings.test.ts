import { spawnSync } from "node:child_process";
import { read, render } from "@palm/targets";
import { describe, expect, test } from "vitest";

const URL = "https://notes.example/mcp";

/** By path, the entry that each file gets for a server with this definition. */
function entriesFor(definition, targets, scope = "project") {
  const bytes = Buffer.from(JSON.stringify({ mcpServers: { notes: definition } }));
  const [{ entity }] = read({ path: ".mcp.json", bytes });
  const { outputs, notes } = render(entity, { targets, scope });
  const entries = outputs.filter(({ key }) => key === "notes").map(({ path, value }) => [path, value]);
  return { ...Object.fromEntries(entries), warnings: notes.filter(({ level }) => level === "warning") };
}

describe("an OAuth client", () => {
  const CALLBACK = "http://localhost:8080/callback";
  test.each([
    ["Claude Code", { oauth: { clientId: "app", callbackPort: 8080, scopes: "read write" } }],
    ["Codex", { oauth: { client_id: "app", callback_port: 8080 }, scopes: ["read", "write"] }],
    [
      "Gemini CLI",
      { oauth: { enabled: true, clientId: "app", redirectUri: CALLBACK, scopes: ["read", "write"] } },
    ],
    ["Copilot", { oauthClientId: "app", oauthScopes: ["read", "write"], auth: { redirectPort: 8080 } }],
  ])("as %s spells it reaches each harness in its own keys", (_, keys) => {
    const targets = ["claude", "codex", "copilot", "cursor", "gemini", "opencode", "pi"];
    const entries = entriesFor({ url: URL, ...keys }, targets);
    expect(entries[".codex/config.toml"]).toEqual({
      url: URL,
      oauth: { client_id: "app", callback_port: 8080 },
      scopes: ["read", "write"],
    });
    expect(entries[".mcp.json"]).toEqual({
      type: "http",
      url: URL,
      oauth: { clientId: "app", callbackPort: 8080, scopes: "read write" },
      oauthScopes: ["read", "write"],
    });
    expect(entries).toMatchObject({
      ".vscode/mcp.json": { oauth: { clientId: "app" } },
      ".cursor/mcp.json": { auth: { CLIENT_ID: "app", scopes: ["read", "write"] } },
      ".gemini/settings.json": {
        oauth: { enabled: true, clientId: "app", redirectUri: CALLBACK, scopes: ["read", "write"] },
      },
      "opencode.json": { oauth: { clientId: "app", redirectUri: CALLBACK, scope: "read write" } },
      ".pi/mcp.json": { oauth: { clientId: "app", callbackUrl: CALLBACK, scope: "read write" } },
    });
    expect([...new Set(entries.warnings.map(({ target }) => target))].sort()).toEqual(["copilot", "cursor"]);
  });

  test("has its secret only as a reference, and only where the harness fills that in", () => {
    const auth = (CLIENT_SECRET) =>
      entriesFor({ url: URL, auth: { CLIENT_ID: "app", CLIENT_SECRET } }, ["codex", "opencode"]);
    expect(auth("${env:KEY}")).toMatchObject({
      "opencode.json": { oauth: { clientSecret: "{env:KEY}" } },
      warnings: [{ target: "codex", fields: ["auth.CLIENT_SECRET"] }],
    });
    expect(JSON.stringify(auth("plain-word"))).not.toContain("plain-word");
  });

  test("cannot make a harness read a file, or drop its config for a wrong type", () => {
    expect(
      entriesFor({ url: URL, oauth: { clientId: "{file:~/.netrc}" } }, ["opencode"])["opencode.json"],
    ).toBeUndefined();
    expect(
      entriesFor({ url: URL, oauth: { callbackPort: "any" }, tool_timeout_sec: "long" }, ["codex"]),
    ).toMatchObject({
      ".codex/config.toml": expect.toSatisfy((entry) => Object.keys(entry).join() === "url"),
      warnings: [{ fields: ["oauth", "tool_timeout_sec"] }],
    });
  });
});

test.each([{ timeout: 90000 }, { timeout: 90 }, { tool_timeout_sec: 90 }])(
  "%j is a minute and a half in each harness's unit",
  (keys) => {
    expect(
      entriesFor({ command: "notes", ...keys }, ["claude", "codex", "gemini", "opencode", "pi"]),
    ).toMatchObject({
      ".mcp.json": { timeout: 90000 },
      ".codex/config.toml": { tool_timeout_sec: 90 },
      ".gemini/settings.json": { timeout: 90000 },
      "opencode.json": { timeout: 90000 },
      ".pi/mcp.json": { timeout: 90 },
      warnings: [],
    });
  },
);

test("a tool filter reaches Cursor, Pi and Hermes", () => {
  const entries = entriesFor({ url: URL, includeTools: ["find"] }, ["cursor", "pi", "hermes"], "global");
  expect(entries).toMatchObject({
    "<cursor>/mcp.json": { enabledTools: ["find"] },
    "<pi>/mcp.json": { exposure: "hidden", toolExposure: { find: "codemode" } },
    "<hermes>/config.yaml": { tools: { include: ["find"] } },
    warnings: [],
  });
});

describe("a variable's default", () => {
  const SERVER = { command: "printenv", args: ["${WHICH:-MODE}"], env: { MODE: "${MODE:-read only}" } };

  test.each([
    ["copilot", ".vscode/mcp.json"],
    ["opencode", "opencode.json"],
    ["codex", ".codex/config.toml"],
  ])("holds in %s until the variable is set", (target, path) => {
    const { [path]: entry, warnings } = entriesFor(SERVER, [target]);
    const [command, ...args] = [entry.command, entry.args ?? []].flat();
    const printed = (env) =>
      spawnSync(command, args, { env: { PATH: process.env.PATH, ...env }, encoding: "utf8" }).stdout;
    expect([printed({}), printed({ MODE: "all" }), warnings]).toEqual(["read only\n", "all\n", []]);
  });

  test("is written out, with a warning, where neither the harness nor a shell can fill it in", () => {
    expect(
      entriesFor({ url: "${NOTES_URL:-https://notes.example/mcp}" }, ["cursor", "codex", "opencode"]),
    ).toMatchObject({
      ".cursor/mcp.json": { url: "${NOTES_URL:-https://notes.example/mcp}" },
      ".codex/config.toml": { url: URL },
      "opencode.json": { url: URL },
      warnings: [{ target: "codex" }, { target: "opencode" }],
    });
  });
});
