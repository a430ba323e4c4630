import { describe, expect, test } from "vitest";
import { refuses } from "./support/checks";
import { allowing, configOf, group, handlersOf, json, servers } from "./support/programs";
import { withKit } from "./support/world";

const UUID = "3b9d6f0e-52c1-4a7e-9d38-c60f1e7a24b5";
const URL = "https://docs.example/mcp";
const [TRACKED, PRIVATE] = [".claude/settings.json", ".claude/settings.local.json"];

const handMade = (files, targets = "claude") => withKit({}, targets).project.write(files);
const withGuard = (file, command, more) =>
  handMade({ [file]: json({ hooks: { PreToolUse: [group(command, { name: "guard", ...more })] } }) });
const commandIn = (project) => handlersOf(project, "claude")[0].command;

describe("an adopted guard", () => {
  const plain = "BLOCKED=terraform RUSTFLAGS=-Dwarnings sh ./guard.sh && npx nx run-many -p web";

  test.each([
    [TRACKED, `${plain} && grep -q ${UUID}`],
    [PRIVATE, plain],
  ])("from %s keeps its settings", async (file, command) => {
    const project = withGuard(file, command, { env: { ALSO: "terragrunt" } });
    const { output } = await allowing(project, "adopt", "hook:guard");
    expect(commandIn(project)).toContain(command);
    expect(commandIn(project)).toContain("terragrunt");
    expect(output).not.toContain("Wrote a reference");
  });

  test.each([`grep -q ${UUID}`, `BLOCKED=${UUID} sh ./guard.sh`, `sh ./guard.sh ${UUID}`])(
    "from a private file, %s is neither published nor changed unasked",
    async (command) => {
      const project = withGuard(PRIVATE, command);
      const { output } = await refuses(project, "E_SECRET", "adopt", "hook:guard");
      await allowing(project, "adopt", "hook:guard", "--literal", /--literal (\w+)/.exec(output)[1]);
      expect(commandIn(project)).toContain(command);
    },
  );

  test("from a private file loses what has a secret's name", async () => {
    const project = withGuard(PRIVATE, "DB_PW=swordfish sh ./guard.sh");
    expect((await allowing(project, "adopt", "hook:guard")).output).toContain("export DB_PW=");
    expect(commandIn(project)).toContain('DB_PW="${DB_PW}" sh');
  });

  test.each(["grep -qE 'password=[a-z]+'", "sort --key 2", 'case "$(cat)" in *token=x*) exit 2;; esac'])(
    "stays where it is if each install would rewrite %s",
    async (command) => {
      const { output } = await refuses(withGuard(TRACKED, command), "E_SECRET", "adopt", "hook:guard");
      expect(output).toContain("into a script");
    },
  );
});

describe("an adopted server", () => {
  test.each([
    [
      "opencode.json",
      "mcp",
      { type: "remote", url: URL, headers: { Authorization: "Bearer {file:~/.tok}" } },
    ],
    ["opencode.json", "mcp", { type: "local", command: ["db"], environment: { TOKEN: "{file:~/.tok}" } }],
    [".vscode/mcp.json", "servers", { type: "http", url: URL, headers: { "X-Key": "${input:k}" } }],
  ])("stays in %s if only that harness can work out a value", async (file, key, docs) => {
    const project = handMade({ [file]: json({ [key]: { docs } }) }, "opencode,copilot");
    expect((await refuses(project, "E_CONFLICT", "adopt", "docs")).output).toMatch(/\{(file|input):/);
  });

  test.each([
    [{ url: "https://docs.example/sse" }, "sse"],
    [{ httpUrl: "https://docs.example/sse" }, "http"],
    [{ url: "https://docs.example/sse", type: "http" }, "http"],
    [{ url: URL }, "http"],
  ])("Gemini's %j gets the type %s", async (docs, type) => {
    const project = handMade({ ".gemini/settings.json": json({ mcpServers: { docs } }) }, "gemini");
    await project.ok("adopt", "docs");
    expect(configOf(project, ".gemini/settings.json").mcpServers.docs.type).toBe(type);
  });

  test("keeps the tenant in the address of its login server", async () => {
    const oauth = {
      authServerMetadataUrl: `https://login.example/${UUID}/v2.0/.well-known/openid-configuration`,
    };
    const project = handMade(servers({ docs: { type: "http", url: URL, oauth } }));
    await project.ok("adopt", "docs");
    expect(configOf(project, ".mcp.json").mcpServers.docs.oauth).toEqual(oauth);
    await project.ok("check", "--strict");
  });
});
