import { expect, test } from "vitest";
import { followHint, manifestOf, readToml, refuses } from "./support/checks";
import { allowing, json } from "./support/programs";
import { withKit } from "./support/world";

const CLIENT = "0oa9Xk2LmQ7vRt4WzB5d7Hn3Jc8Ys6Ue";

test("a command after -- keeps its own flags, and the hint installs it", async () => {
  const { project } = withKit({}, "claude");
  const line = ["npx", "-y", "srv", "--force", "--json", "a b"];
  const { hint } = await refuses(
    project,
    "E_UNTRUSTED_EXEC",
    "install",
    "mcp",
    "x",
    "--transport",
    "stdio",
    "--",
    ...line,
  );
  await followHint(project, { hint: hint.replace(/^then: +/, "") });
  expect(manifestOf(project).mcp.x).toEqual({ command: "npx", args: line.slice(1) });
  await refuses(project, "E_USAGE", "install", "mcp", "y", "npx", "-y", "srv");
  await refuses(project, "E_USAGE", "install", "mcp", "y", "--", "srv", "--allow-exec", "all");
});

test("an address may follow the name", async () => {
  const { project } = withKit({}, "claude");
  await project.ok("install", "mcp", "--transport", "sse", "x", "https://x.example/sse");
  expect(manifestOf(project).mcp.x).toEqual({ url: "https://x.example/sse", type: "sse" });
});

test("a TOML snippet installs with its timeouts, and a target that comes later gets them too", async () => {
  const { project } = withKit({}, "claude");
  const input =
    '```toml\n# config.toml\n[mcp_servers.notes]\ncommand = "notes"\nstartup_timeout_sec = 20\ntool_timeout_sec = 45\n```\n';
  await allowing(project, "install", "mcp", "--snippet", "-", { input });
  expect(JSON.parse(project.read(".mcp.json")).mcpServers.notes.timeout).toBe(45000);
  await project.ok("init", "--force", "--target", "claude,codex");
  expect(readToml(project.read(".codex/config.toml")).mcp_servers.notes).toEqual({
    command: "notes",
    startup_timeout_sec: 20,
    tool_timeout_sec: 45,
  });
  await project.ok("check", "--strict", "--sources");
});

test("a snippet's command that is a whole line is split", async () => {
  const { project } = withKit({}, "claude");
  await allowing(project, "install", "mcp", "--snippet", "-", {
    input: json({ context_servers: { x: { command: "npx -y 'a b'" } } }),
  });
  expect(manifestOf(project).mcp.x).toEqual({ command: "npx", args: ["-y", "a b"] });
});

test("any name is made into one that every target takes", async () => {
  const { project } = withKit({}, "claude,pi");
  const names = ["@acme/notes", "github.com/acme/wiki", "My Mail", "labs.core"];
  const input = json({
    mcpServers: Object.fromEntries(names.map((name) => [name, { url: "https://a.example" }])),
  });
  await project.ok("install", "mcp", "--snippet", "-", { input });
  expect(Object.keys(JSON.parse(project.read(".pi/mcp.json")).mcpServers)).toEqual([
    "acme-notes",
    "github-com-acme-wiki",
    "labs-core",
    "my-mail",
  ]);
});

test("a snippet's client secret becomes a reference, and its defaults pass check", async () => {
  const { project, home } = withKit({});
  const notes = {
    url: "${URL:-https://a.example}",
    oauth: { clientId: CLIENT, clientSecret: "hunter2", callbackPort: 8080 },
  };
  const files = { command: "files", args: ["${ROOT:-.}"], env: { MODE: "${MODE:-read-only}" } };
  const result = await allowing(project, "install", "mcp", "--snippet", "-", {
    input: json({ notes, files }),
  });
  expect(result.output).toContain("export NOTES_CLIENT_SECRET=");
  expect(manifestOf(project).mcp.notes.oauth).toEqual({
    clientId: CLIENT,
    clientSecret: "${NOTES_CLIENT_SECRET}",
    callbackPort: 8080,
  });
  expect(project.read(".codex/config.toml")).toContain(CLIENT);
  expect(JSON.stringify([project.snapshot(), home.snapshot()])).not.toContain("hunter2");
  await project.ok("check", "--strict", "--sources");
});
