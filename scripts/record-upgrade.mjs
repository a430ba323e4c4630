// Usage: node scripts/record-upgrade.mjs <an earlier build> renderer-<revision>[-restricted | -guards | -bridged-guards | -plugin | -powershell]
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { writeAll } from "./bench/fixtures.mjs";
import { createScratch, filesIn, temporaryFolder } from "./lib/scratch.mjs";
import { json, page, publish } from "./lib/stored.mjs";

const SOURCE = {
  ".claude-plugin/plugin.json": json({ name: "gate" }),
  "skills/tdd/SKILL.md": page("tdd"),
  "skills/tidy/SKILL.md": page("tidy", "allowed-tools: Read, Bash\n"),
  "skills/status/SKILL.md": `${page("status", "allowed-tools: Bash(git:*)\n")}On !\`git branch\`.\nHead:!\`git log\`\nSee @.env now.\n`,
  "skills/branch/SKILL.md": `${page("branch")}Branch:!\`git branch\`\n`,
  "agents/scout.md": page("scout", "tools: Read, Bash\n"),
  "rules/style.md": "See @.env now.\n",
  "hooks/hooks.json": json({
    hooks: { Stop: [{ hooks: [{ type: "command", command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/gate.sh"' }] }] },
  }),
  "hooks/gate.sh": "echo gate ran\n",
  ".mcp.json": json({
    mcpServers: {
      helper: { command: "npx", args: ["helper@1.0.0"] },
      signed: { type: "http", url: "https://signed.example/mcp", headersHelper: "print-headers" },
      keyed: { type: "http", url: "https://keyed.example/mcp", headers: { "X-Key": "${DOCS_KEY}" } },
    },
  }),
};

const PROJECT = {
  "palm.yaml": `targets: [claude, codex, opencode]
loadOnce: true
sources:
  acme/kit:
    ref: main
    skills: [tdd, tidy, status, branch]
    agents: [scout]
    instructions: [style]
    hooks: [gate]
    mcp: [helper, signed, keyed]
  ./kit:
    skills: [mine]
    hooks: [log]
`,
  ".gitignore": "/kit/skills/mine/private.txt\n/kit/hooks/log/run.log\n",
  "kit/skills/mine/SKILL.md": page("mine"),
  "kit/skills/mine/private.txt": "Only for me.\n",
  "kit/hooks/log/hooks.json": json({
    hooks: {
      Stop: [{ hooks: [{ type: "command", command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/log/run.sh"' }] }],
    },
  }),
  "kit/hooks/log/run.sh": "echo logged\n",
  "kit/hooks/log/run.log": "logged\n",
};

const server = (filter) => ({ command: "npx", args: ["helper@1.0.0"], ...filter });

// An entry with `targets` has no copy that shows its restriction.
const RESTRICTED = {
  source: {
    "skills/ship/SKILL.md": page("ship", "disable-model-invocation: true\n"),
    "commands/sum.toml": 'prompt = "Sum it up."\n',
    "agents/scout.md": page("scout", "tools: Read\n"),
    "agents/spy.md": page("spy", "tools: Read\n"),
    ".mcp.json": json({
      mcpServers: { db: server({ excludeTools: ["drop"] }), fs: server({ excludeTools: ["rm"] }) },
    }),
  },
  project: {
    "palm.yaml": `targets: [claude, codex, copilot, gemini]
sources:
  acme/kit:
    ref: main
    skills: [ship, sum]
    agents: [scout, { name: spy, targets: [codex] }]
    mcp: [db, { name: fs, targets: [claude] }]
mcp:
  docs: { url: "https://docs.example/mcp", includeTools: [find] }
`,
    ".github/mcp.json": json({ mcpServers: { ours: { type: "http", url: "https://ours.example/mcp" } } }),
  },
};

const deny = (matcher, keys) => ({
  matcher,
  hooks: [{ type: "command", command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/gate/deny.sh"', ...keys }],
});

const GUARDS = {
  "hooks/gate/hooks.json": json({
    hooks: {
      PreToolUse: [
        deny("Edit"),
        deny("WebFetch"),
        deny("mcp__my-db__drop"),
        deny("Bash", { if: "Bash(git push*)" }),
      ],
    },
  }),
  "hooks/gate/deny.sh": "echo No >&2; exit 2\n",
  "hooks/before/hooks.json": json({
    hooks: { BeforeTool: [{ matcher: "read_file", hooks: [{ type: "command", command: "echo read" }] }] },
  }),
};

const withGuards = (keys) => ({
  "palm.yaml": `targets: [claude, codex, copilot, cursor, gemini, opencode]
${keys}sources:
  acme/kit:
    ref: main
    hooks: [gate, before]
`,
});

/** Of its programs, only the hook `gate` reads a file by a computed path. */
const PLUGIN = {
  ".claude-plugin/plugin.json": json({ name: "gate" }),
  "hooks/hooks.json": json({
    hooks: {
      Stop: [{ hooks: [{ type: "command", command: 'node "${CLAUDE_PLUGIN_ROOT}/hooks/gate.mjs" stop' }] }],
    },
  }),
  "hooks/gate.mjs": `import { readFileSync } from "node:fs";
import path from "node:path";
const baseDir = path.dirname(import.meta.dirname);
console.log(readFileSync(path.join(baseDir, "texts", process.argv[2] + ".txt"), "utf8"));
`,
  "texts/stop.txt": "Review first.\n",
  ".mcp.json": json({ mcpServers: { db: { command: "sh", args: ["${CLAUDE_PLUGIN_ROOT}/lib/db.sh"] } } }),
  "lib/db.sh": 'echo "$CLAUDE_PLUGIN_DATA"\n',
  "lib/state.sh": "echo fine\n",
  "agents/helper.md": page("helper"),
  "commands/status.md": 'Ask gate:helper about !`sh "${CLAUDE_PLUGIN_ROOT}/lib/state.sh"`\n',
};

const WITH_PLUGIN = {
  "palm.yaml": "targets: [claude, codex]\nsources:\n  acme/kit:\n    ref: main\n    plugins: [gate]\n",
};

const POWERSHELL = {
  "hooks/gate/hooks.json": json({
    version: 1,
    hooks: { sessionEnd: [{ type: "command", bash: "echo told", powershell: "Write-Output told" }] },
  }),
};

const WITH_COPILOT = {
  "palm.yaml": "targets: [codex, copilot]\nsources:\n  acme/kit:\n    ref: main\n    hooks: [gate]\n",
};

/** A source and a project, by the end of the recording's name. */
const SCENES = {
  "": [SOURCE, PROJECT],
  "-restricted": [RESTRICTED.source, RESTRICTED.project],
  "-plugin": [PLUGIN, WITH_PLUGIN],
  "-powershell": [POWERSHELL, WITH_COPILOT],
  "-guards": [GUARDS, withGuards("")],
  "-bridged-guards": [GUARDS, withGuards("loadOnce: true\nbridgeHooks: true\n")],
};

const [binary, name] = process.argv.slice(2);
const out = fileURLToPath(new URL(`../apps/cli/test/stored/${name}`, import.meta.url));
if (!name || existsSync(out)) throw new Error("Give a build, and a name that no recording has.");

const [sourceFiles, projectFiles] = SCENES[name.replace(/^renderer-\d+/, "")];
const root = temporaryFolder("palm-stored-");
const { project, node } = createScratch(root);
const stream = publish(root, sourceFiles);
writeAll(project, Object.entries(projectFiles));

const { programs } = JSON.parse(node([resolve(binary), "install", "--dry-run", "--json"]).stdout);
const pins = programs.map((one) => `${one.kind}:${one.name}@${one.source}=${one.hash}`);
node([resolve(binary), "install", "--allow-exec", pins.join(",")]);

const files = filesIn(project).map((path) => [path, readFileSync(join(project, path), "utf8")]);
writeAll(out, [
  ["source.fast-import", stream],
  ["project.json", json(Object.fromEntries(files))],
]);
rmSync(root, { recursive: true });
