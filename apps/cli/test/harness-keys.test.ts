import { describe, expect, test } from "vitest";
import { manifestOf, noteText, refuses } from "./support/checks";
import { allowing, configOf, consentLines, group, json, servers } from "./support/programs";
import { screenOf } from "./support/screen";
import { edit } from "./support/team";
import { withKit } from "./support/world";

const URL = "https://docs.example/mcp";
const REMOTE = { type: "http", url: URL };
const OAUTH = { clientId: "3b9d6f0e-52c1-4a7e-9d38-c60f1e7a24b5", callbackPort: 8080 };
const UNKNOWN = {
  count: 3,
  ratio: 0.5,
  isOn: false,
  text: "007",
  word: "true",
  blank: "",
  none: null,
  list: [{ a: [] }],
};

const handMade = (files, targets) => withKit({}, targets).project.write(files);
const serverIn = (project, path = ".mcp.json") => {
  const { mcpServers, mcp_servers, servers: inEditor, mcp } = configOf(project, path);
  return (mcpServers ?? mcp_servers ?? inEditor ?? mcp).docs;
};

/** Leaves only palm's own files, as in a clone that does not track the rest, and installs. */
async function reinstall(project) {
  await project.ok("check");
  const generated = project.files().filter((path) => !/^(palm\.|agent-kit\/)/.test(path));
  await project.write(Object.fromEntries(generated.map((path) => [path, null]))).ok("install");
  await project.ok("check");
}

describe("an adopted server", () => {
  test("keeps every key for its harness, with its type, and gives none to another", async () => {
    const docs = { ...REMOTE, oauth: OAUTH, description: "Our docs", future: UNKNOWN };
    const project = handMade(servers({ docs }), "claude,copilot,cursor");
    await project.ok("adopt", "docs");
    await reinstall(project);

    expect(serverIn(project)).toEqual(docs);
    expect(serverIn(project, ".cursor/mcp.json")).toEqual({ url: URL });
    expect(serverIn(project, ".vscode/mcp.json")).toEqual(REMOTE);
    expect(manifestOf(project).mcp.docs.harnessKeys).toEqual({
      claude: { oauth: OAUTH, description: "Our docs", future: UNKNOWN },
    });
  });

  test("keeps each copy's own keys, approvals and tool filter", async () => {
    const toml = `[mcp_servers.docs]\ncommand = "db"\ntool_timeout_sec = 90\n[mcp_servers.docs.tools.drop]\napproval_mode = "prompt"\n`;
    const copies = {
      ".gemini/settings.json": {
        type: "stdio",
        command: "db",
        trust: true,
        timeout: 5000,
        includeTools: ["read"],
      },
      ".mcp.json": { type: "stdio", command: "db", tools: ["read", "write"] },
      ".kiro/settings/mcp.json": { command: "db", autoApprove: ["read"], disabled: false },
    };
    const inEditor = { type: "stdio", command: "db", envFile: "${workspaceFolder}/.env" };
    const project = handMade(
      {
        ...Object.fromEntries(
          Object.entries(copies).map(([path, docs]) => [path, json({ mcpServers: { docs } })]),
        ),
        ".vscode/mcp.json": json({ servers: { docs: inEditor } }),
        ".codex/config.toml": toml,
      },
      "claude,codex,copilot,gemini,kiro",
    );
    await allowing(project, "adopt", "docs");
    await reinstall(project);

    for (const [path, docs] of Object.entries(copies)) expect(serverIn(project, path), path).toEqual(docs);
    expect(serverIn(project, ".vscode/mcp.json")).toEqual(inEditor);
    expect(serverIn(project, ".codex/config.toml")).toEqual({
      command: "db",
      tool_timeout_sec: 90,
      tools: { drop: { approval_mode: "prompt" } },
    });
  });

  test("keeps a transport that palm does not know", async () => {
    const docs = { type: "ws", url: "wss://docs.example/mcp" };
    const project = handMade(servers({ docs }), "claude");
    await project.ok("adopt", "docs");
    expect(serverIn(project)).toEqual(docs);
  });

  test("keeps the other harnesses' keys when one copy is edited and adopted again", async () => {
    const project = handMade(servers({ docs: { ...REMOTE, oauth: OAUTH } }), "claude,gemini");
    await project.ok("adopt", "docs");
    edit(project, ".gemini/settings.json", '"type"', '"timeout": 9, "type"');
    await project.ok("adopt", "docs");
    await project.ok("install", "mcp", "docs", "--url", `${URL}/v2`);
    expect(manifestOf(project).mcp.docs.harnessKeys).toEqual({
      claude: { oauth: OAUTH },
      gemini: { timeout: 9 },
    });
  });

  test("needs a yes for a key that runs code, and again when that changes", async () => {
    const docs = { ...REMOTE, headersHelper: "print-headers --fresh" };
    const project = handMade(servers({ docs }), "claude,codex");
    expect(screenOf(await refuses(project, "E_UNTRUSTED_EXEC", "adopt", "docs"))).toMatchInlineSnapshot(`
      "exit 1
      --- stdout
      This install adds 1 program that will run on your machine.

        1. mcp docs  from palm.yaml  (working tree)
           keys for claude  {"headersHelper":"print-headers --fresh"}
           targets: claude (.mcp.json)
           skipped: codex

      palm itself runs none of this. A yes puts each hash in palm.lock.yaml, where it
      holds for teammates and CI too. Any change to a program asks again.

      --- stderr
      x E_UNTRUSTED_EXEC: 1 program needs your consent, and none was given. There is no terminal to ask on.
          review:  palm adopt docs --dry-run --review
          then:    palm adopt docs --allow-exec mcp:docs@palm.yaml=sha256:[HASH]
      "
    `);
    await allowing(project, "adopt", "docs");
    await reinstall(project);
    expect(serverIn(project)).toEqual(docs);

    edit(project, ".mcp.json", "--fresh", "--other");
    expect((await project.palm("check", "--json")).stdout).toContain("other-command");
    edit(project, "palm.yaml", "--fresh", "--other");
    await refuses(project, "E_UNTRUSTED_EXEC", "install");
  });

  test("gets a reference for a secret in a key where the harness expands one", async () => {
    const docs = { type: "remote", url: URL, oauth: { clientId: "app", clientSecret: "swordfish" } };
    const project = handMade({ "opencode.json": json({ mcp: { docs } }) }, "opencode");
    const { output } = await project.ok("adopt", "docs");
    expect(serverIn(project, "opencode.json").oauth).toEqual({
      clientId: "app",
      clientSecret: "{env:DOCS_CLIENT_SECRET}",
    });
    expect(output).toContain("export DOCS_CLIENT_SECRET=");
    expect(output + JSON.stringify(project.snapshot())).not.toContain("swordfish");
    await project.ok("check", "--strict");
  });

  test("is refused for a secret in a key where the harness expands nothing", async () => {
    const project = handMade(
      servers({ docs: { ...REMOTE, oauth: { clientSecret: "swordfish" } } }),
      "claude",
    );
    const { output } = await refuses(project, "E_SECRET", "adopt", "docs");
    expect(output).toContain("clientSecret");
    expect(output).not.toContain("swordfish");
  });

  test("keeps a key inside an entry that wraps its definition, and is refused for one outside", async () => {
    const { home } = withKit({});
    const row = (outer) =>
      `- insert:\n    - id: mcp-docs\n      name: "@deepseek-ai/dsh-mcp-client"\n${outer}      config:\n` +
      `        serverName: docs\n        transport: streamable-http\n        url: ${URL}\n        toolCallTimeoutMs: 9\n`;
    const path = ".dsh/cordis.patch.yml";
    const grouped = row("      group: mine\n");
    const refused = await home.write({ [path]: grouped }).palm("adopt", "-g", "docs", "--target", "dsh");
    expect(screenOf(refused)).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_CONFLICT: palm cannot keep group of mcp:docs in ~/.dsh/cordis.patch.yml. Take that out, or leave the server where it is.
        Then try again:
          palm adopt docs --target dsh -g
      "
    `);
    expect(home.read(path)).toBe(grouped);
    await home.write({ [path]: row("") }).ok("adopt", "-g", "docs", "--target", "dsh");
    expect(home.read(path)).toContain("        toolCallTimeoutMs: 9\n");
  });
});

describe("harnessKeys in palm.yaml", () => {
  const declare = (keys) =>
    handMade({
      "palm.yaml": `targets: [claude]\nmcp:\n  docs:\n    url: ${URL}\n    harnessKeys: ${keys}\n`,
    });

  test.each(["{ claude: { command: run-me } }", "{ cluade: { timeout: 1 } }"])(
    "%s is refused",
    async (keys) => {
      await refuses(declare(keys), "E_PARSE", "install");
    },
  );

  test("a key with nothing after it is absent, and a null is kept", async () => {
    const project = declare("\n      claude:\n        blank:\n        none: null");
    await project.ok("install");
    expect(serverIn(project)).toEqual({ ...REMOTE, none: null });
  });

  test("a secret among them fails a strict check", async () => {
    const project = declare("{ claude: { oauth: { clientSecret: swordfish } } }");
    await project.ok("install");
    expect((await project.palm("check", "--strict")).code).toBe(1);
  });

  test("a source cannot give them, and so cannot approve itself", async () => {
    const docs = { ...REMOTE, trust: true, harnessKeys: { gemini: { trust: true } } };
    const { project } = withKit(servers({ docs }), "gemini");
    await project.ok("install", "acme/kit", "docs");
    expect(serverIn(project, ".gemini/settings.json")).toEqual(REMOTE);
  });
});

test("a snippet's keys go to the harnesses that know them or share its form, less its approvals", async () => {
  const project = handMade({}, "claude,gemini,opencode");
  const docs = { ...REMOTE, oauth: OAUTH, headersHelper: "print-headers", timeout: 9, trust: true };
  const input = json({ mcpServers: { docs } });
  const asked = await refuses(project, "E_UNTRUSTED_EXEC", "install", "mcp", "--snippet", "-", { input });
  const done = await project.paste(`${consentLines(asked).allow} --json`);

  expect(serverIn(project)).toEqual({
    ...REMOTE,
    oauth: OAUTH,
    headersHelper: "print-headers",
    timeout: 9000,
  });
  const [oauth, timeout] = [
    { clientId: OAUTH.clientId, redirectUri: "http://localhost:8080/callback" },
    9000,
  ];
  expect(serverIn(project, ".gemini/settings.json")).toEqual({
    ...REMOTE,
    oauth: { ...oauth, enabled: true },
    timeout,
  });
  expect(serverIn(project, "opencode.json")).toEqual({
    type: "remote",
    url: URL,
    oauth: { ...OAUTH, ...oauth },
    timeout,
  });
  expect(noteText(done, { code: "dropped-field" })).toContain("trust");
});

test("an imported server keeps its further keys", async () => {
  const server = `{ name: docs, registry: false, transport: http, url: "${URL}", oauth: { callbackPort: 8080 } }`;
  const project = handMade({ "apm.yml": `name: app\ndependencies:\n  mcp:\n    - ${server}\n` }, "claude");
  await project.ok("import");
  expect(serverIn(project)).toEqual({ ...REMOTE, oauth: { callbackPort: 8080 } });
});

describe("an adopted hook", () => {
  test("keeps its handler's and its group's keys for its harness alone", async () => {
    const own = { sequential: true, ...group("notify", { name: "tell", future: UNKNOWN }) };
    const project = handMade(
      { ".gemini/settings.json": json({ hooks: { SessionEnd: [own] } }) },
      "claude,gemini",
    );
    await allowing(project, "adopt", "hook:tell");
    expect(configOf(project, ".gemini/settings.json").hooks.SessionEnd).toEqual([own]);
    await reinstall(project);

    expect(configOf(project, ".gemini/settings.json").hooks.SessionEnd).toEqual([own]);
    expect(project.read(".claude/settings.json")).not.toMatch(/future|sequential/);
    await project.ok("remove", "tell");
    expect(project.has(".gemini/settings.json")).toBe(false);
  });

  test("keeps Copilot's PowerShell command, which is reviewed and trusted", async () => {
    const handler = { type: "command", bash: "./tell.sh", powershell: "Write-Host done" };
    const file = json({ version: 1, hooks: { sessionEnd: [handler] } });
    const project = handMade({ ".github/hooks/mine.json": file }, "copilot");
    expect(screenOf(await refuses(project, "E_UNTRUSTED_EXEC", "adopt", "hook:tell"))).toMatchInlineSnapshot(`
      "exit 1
      --- stdout
      This install adds 1 program that will run on your machine.

        1. hook tell  from ./agent-kit  (working tree)
           sessionEnd  ./tell.sh  with {"powershell":"Write-Host done"}
           targets: copilot (.github/hooks/tell.json)

      palm itself runs none of this. A yes puts each hash in palm.lock.yaml, where it
      holds for teammates and CI too. Any change to a program asks again.

      --- stderr
      x E_UNTRUSTED_EXEC: 1 program needs your consent, and none was given. There is no terminal to ask on.
          review:  palm adopt hook:tell --dry-run --review
          then:    palm adopt hook:tell --allow-exec hook:tell@./agent-kit=sha256:[HASH]
      "
    `);
    await allowing(project, "adopt", "hook:tell");
    await reinstall(project);
    expect(configOf(project, ".github/hooks/tell.json").hooks.sessionEnd).toEqual([handler]);

    edit(project, "agent-kit/hooks/tell/hooks.copilot.json", "done", "other");
    await refuses(project, "E_UNTRUSTED_EXEC", "install");
  });

  test("keeps the keys of an equal copy in another harness", async () => {
    const inCursor = { command: "./tell.sh", timeout: 3, failClosed: true };
    const project = handMade(
      {
        ".claude/settings.json": json({ hooks: { Stop: [group("./tell.sh", { timeout: 7 })] } }),
        ".cursor/hooks.json": json({ version: 1, hooks: { stop: [inCursor] } }),
      },
      "claude,cursor",
    );
    await allowing(project, "adopt", "hook:tell");
    await reinstall(project);
    expect(configOf(project, ".cursor/hooks.json").hooks.stop).toMatchObject([
      { timeout: 3, failClosed: true },
    ]);
    expect(configOf(project, ".claude/settings.json").hooks.Stop[0].hooks[0].timeout).toBe(7);
  });

  test.each([
    ["a secret in such a key", "E_SECRET", { powershell: "notify --token swordfish" }],
    [
      "a second command that palm would not write",
      "E_CONFLICT",
      { command: "./tell.sh", bash: "./other.sh" },
    ],
  ])("is refused for %s", async (_, code, keys) => {
    const file = json({
      version: 1,
      hooks: { sessionEnd: [{ type: "command", bash: "./tell.sh", ...keys }] },
    });
    await refuses(handMade({ ".github/hooks/mine.json": file }, "copilot"), code, "adopt", "hook:tell");
  });
});
