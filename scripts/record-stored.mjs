import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { writeAll } from "./bench/fixtures.mjs";
import { createScratch, filesIn, temporaryFolder } from "./lib/scratch.mjs";
import { json, page, publish } from "./lib/stored.mjs";

const handler = (command) => [{ matcher: "Bash", hooks: [{ type: "command", command }] }];

const SOURCE = {
  ".claude-plugin/plugin.json": json({ name: "gate" }),
  "skills/tdd/SKILL.md": page("tdd"),
  "skills/triage/SKILL.md": page("triage"),
  "agents/scout.md": page("scout", "tools: Read\n"),
  "rules/sql.md": "---\npaths: [db/**]\n---\nMigrate.\n",
  "hooks/hooks.json": json({ hooks: { PreToolUse: handler('sh "${CLAUDE_PLUGIN_ROOT}/hooks/gate.sh"') } }),
  "hooks/gate.sh": "echo gate ran\n",
  ".mcp.json": json({
    mcpServers: { helper: { command: "npx", args: ["helper@1.0.0"], env: { MODE: "quiet" } } },
  }),
};

const MANIFEST = `# Ours
targets: [claude, codex, cursor]
sources:
  acme/kit:
    ref: main
    skills: [tdd, { name: triage, as: sort, enabled: false }]
    agents: [scout]
    instructions: [{ name: sql, at: db }]
    hooks: [gate]
    mcp: [helper]
mcp:
  docs:
    url: https://docs.example.com/mcp
    headers: { Authorization: "Bearer \${DOCS_TOKEN}" }
`;

const USERS = {
  "project/db/AGENTS.md": "Our rules.\n",
  "project/.claude/agents/mine.md": page("mine"),
  "project/.cursor/mcp.json": '{\n  "mcpServers": {\n    "own": { "command": "own" }\n  }\n}\n',
  "project/.codex/config.toml": '# Ours\n[mcp_servers.old]\ncommand = "old"\n',
  "home/.claude.json": json({ theme: "dark", mcpServers: { private: { command: "private" } } }),
};

const [name] = process.argv.slice(2);
const out = fileURLToPath(new URL(`../apps/cli/test/stored/${name}`, import.meta.url));
if (!name || existsSync(out)) throw new Error("Give a name that no recording has.");

const root = temporaryFolder("palm-stored-");
const { project, home, palm } = createScratch(root);
const stream = publish(root, SOURCE);
writeAll(root, Object.entries({ ...USERS, "project/palm.yaml": MANIFEST }));

const { programs } = JSON.parse(palm(["install", "--dry-run", "--json"]).stdout);
palm([
  "install",
  "--allow-exec",
  programs.map((one) => `${one.kind}:${one.name}@${one.source}=${one.hash}`).join(","),
]);
palm(["install", "-g", "acme/kit#main", "tdd", "--target", "claude"]);
palm(["disable", "agent:mine", "mcp:own", "mcp:old"]);
palm(["disable", "-g", "mcp:private"]);

// Local state is filed under a digest of the absolute path that it is about.
const keyed = ["project", "home", "home/.palm", ...Object.keys(USERS)].map((path) => {
  return [
    createHash("sha256").update(join(root, path)).digest("hex").slice(0, 16),
    `{${path.replaceAll("/", "+")}}`,
  ];
});
const portable = (text) =>
  [[root, "{root}"], ...keyed].reduce((rest, [from, to]) => rest.replaceAll(from, to), text);
const stored = [project, home]
  .flatMap((folder) => filesIn(folder).map((path) => join(folder, path)))
  .filter((path) => !/\/(cache|turns)\/|\.gitconfig$/.test(path))
  .map((path) => [portable(path.slice(root.length + 1)), portable(readFileSync(path, "utf8"))]);
const isFormat = ([path]) => /palm(\.lock)?\.yaml$|^home\/\.palm\/state\/.*\.(json|yaml)$/.test(path);
writeAll(out, [
  ["source.fast-import", stream],
  ["users.json", json(USERS)],
  ["generated.json", json(Object.fromEntries(stored.filter((file) => !isFormat(file))))],
  ...stored.filter(isFormat).map(([path, text]) => [`files/${path}`, text]),
]);
rmSync(root, { recursive: true });
