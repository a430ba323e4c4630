// Usage: node scripts/bench.mjs [--runs 7] [scenario...]
// Times the built binary. Every run gets a new project and a new home, so the cache starts cold.
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { BINARY, createScratch, temporaryFolder } from "./lib/scratch.mjs";

const INIT = ["init", "--target", "claude,codex,cursor"];
const SKILL_FOLDERS = [".claude", ".agents"];

/**
 * `source` gives the repository's files. `before` is run untimed, `timed` gives the measured arguments
 * of palm or of `script`, and `verify` throws unless the work was done.
 */
const SCENARIOS = {
  "install-41-skills": {
    source: () => smallSkills(41),
    before: () => [INIT],
    timed: (url) => ["install", url, "--all"],
    verify: assertSkillsCopied,
  },
  "nothing-to-do": {
    source: () => smallSkills(41),
    before: (url) => [INIT, ["install", url, "--all"]],
    timed: () => ["install"],
    verify: assertSkillsCopied,
  },
  "install-plugin": {
    source: () => new Map([...smallSkills(14), ...PLUGIN]),
    before: () => [["init", "--target", "claude,codex,copilot,cursor,gemini,opencode"]],
    timed: (url, { palm }) => pinnedPluginInstall(url, palm),
    verify: (project) => readFileSync(join(project, ".palm/assets/kit/kit/hooks/start.sh")),
  },
  "check-400-skills": {
    source: () => smallSkills(400, 400),
    before: (url) => [INIT, ["install", url, "--all"]],
    timed: () => ["check", "--strict"],
    verify: assertSkillsCopied,
  },
  "scan-1000-items": {
    source: () => new Map([["README.md", "Nothing is installed.\n"]]),
    before: () => [],
    timed(_, { home }) {
      writeAll(home, busyHome());
      return ["scan", "-g"];
    },
    verify(_project, _files, stdout) {
      const count = stdout.trimEnd().split("\n").length;
      if (count !== 1000) throw new Error(`The scan found ${count} items.`);
    },
  },
  "preview-100-entities": {
    source: () => mixedPlugin(),
    before: () => [],
    timed: (url) => ["preview", url, "--json"],
    verify(_project, _files, stdout) {
      const { length } = JSON.parse(stdout).items;
      if (length !== 100) throw new Error(`The preview has ${length} entities.`);
    },
  },
  "bridged-hook": {
    source: () => new Map([...smallSkills(1), ...PLUGIN]),
    before: () => [["init", "--target", "gemini"]],
    script: ".palm/bridge/claude-hook.cjs",
    timed(url, { palm, project }) {
      appendFileSync(join(project, "palm.yaml"), "bridgeHooks: true\n");
      palm(pinnedPluginInstall(url, palm));
      return ["gemini", "PreToolUse", "cat > input.json"];
    },
    verify: (project) => JSON.parse(readFileSync(join(project, "input.json"), "utf8")),
  },
};

const PLUGIN = Object.entries({
  ".claude-plugin/plugin.json": '{ "name": "kit" }',
  "hooks/hooks.json": JSON.stringify({
    hooks: {
      SessionStart: [{ hooks: [{ type: "command", command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/start.sh"' }] }],
    },
  }),
  "hooks/start.sh": 'cat "$(dirname "$0")/../skills/skill-1/SKILL.md"\n',
});

// Node has no measure of a child's memory or CPU time, so the child reports its own on a spare descriptor.
const REPORT_USAGE = `const { writeSync } = require("node:fs");
process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));
`;

/** The pin comes from a dry run, whose cache is then cleared. */
function pinnedPluginInstall(url, palm) {
  const install = ["install", url, "plugin:kit", "--name", "kit"];
  const [{ hash }] = JSON.parse(palm([...install, "--dry-run", "--json"]).stdout).programs;
  palm(["cache", "clean"]);
  return [...install, "--allow-exec", `hook:kit@kit=${hash}`];
}

function smallSkills(count, lines = 30) {
  const steps = (name) => `Read the ${name} input, make one change, and check the result.\n`.repeat(lines);
  const files = Array.from({ length: count }, (_, index) => {
    const name = `skill-${index + 1}`;
    return [
      [`skills/${name}/SKILL.md`, `---\nname: ${name}\ndescription: Use for ${name}\n---\n${steps(name)}`],
      [`skills/${name}/references/notes.md`, `# Notes\n\n${steps(name)}`],
      ...(index % 2 === 0 ? [[`skills/${name}/scripts/run.sh`, `#!/bin/sh\necho ${name}\n`]] : []),
    ];
  });
  return new Map(files.flat());
}

/** 500 skills, of which 100 have a namesake to be compared with, 100 agents, 100 rules, 150 hooks and 150 servers. */
function busyHome() {
  const names = (stem, count) => Array.from({ length: count }, (_, index) => `${stem}-${index + 1}`);
  const skillsIn = (folder, count) =>
    [...smallSkills(count)].map(([path, text]) => [`${folder}/${path}`, text]);
  const page = (name) =>
    `---\nname: ${name}\ndescription: Use for ${name}\n---\n${"Be brief.\n".repeat(100)}`;
  const server = (name) => [name, { command: "node", args: [`${name}.js`], env: { MODE: "quiet" } }];
  const hook = (name) => ({ matcher: "Bash", hooks: [{ type: "command", command: `sh ~/bin/${name}.sh` }] });
  return new Map([
    ...skillsIn(".agents", 400),
    ...skillsIn(".claude", 100),
    ...names("agent", 100).map((name) => [`.claude/agents/${name}.md`, page(name)]),
    ...names("rule", 100).map((name) => [`.claude/rules/${name}.md`, page(name)]),
    [
      ".claude/settings.json",
      JSON.stringify({ hooks: { PreToolUse: names("hook", 150).map(hook) } }, undefined, 2),
    ],
    [
      ".claude.json",
      JSON.stringify({ mcpServers: Object.fromEntries(names("server", 100).map(server)) }, undefined, 2),
    ],
    [
      ".codex/config.toml",
      names("tool", 50)
        .map((name) => `[mcp_servers.${name}]\ncommand = "${name}"\n`)
        .join("\n"),
    ],
    // Four more harnesses, which read the same folders.
    ...[".copilot", ".cursor", ".gemini", ".config/opencode"].map((home) => [`${home}/installed`, ""]),
  ]);
}

function writeAll(folder, files) {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

function assertSkillsCopied(project, files) {
  for (const [path, text] of files) {
    for (const copy of SKILL_FOLDERS.map((folder) => join(project, folder, path))) {
      if (readFileSync(copy, "utf8") !== text) throw new Error(`${copy} differs from its source.`);
    }
  }
}

function publish(root, files) {
  const { project, git } = createScratch(root);
  writeAll(project, files);
  // As on GitHub, so that palm takes its blobless route.
  git("config", "uploadpack.allowFilter", "true");
  git("add", "--all");
  git("commit", "--quiet", "--message", "Add skills");
  return pathToFileURL(project).href;
}

function measure({ source, before, timed, verify, script = BINARY }, runs, root) {
  const files = source();
  const url = publish(join(root, "source"), files);
  const preload = join(root, "report-usage.cjs");
  writeFileSync(preload, REPORT_USAGE);
  return Array.from({ length: runs }, (_, run) => {
    const scratch = createScratch(join(root, `run-${run}`));
    for (const step of before(url)) scratch.palm(step);
    const args = timed(url, scratch);
    const start = performance.now();
    const { output, stdout } = scratch.node(["--require", preload, script, ...args], {
      stdio: ["ignore", "pipe", "pipe", "pipe"],
    });
    const milliseconds = performance.now() - start;
    verify(scratch.project, files, stdout);
    const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(output[3]);
    return { milliseconds, cpu: (userCPUTime + systemCPUTime) / 1000, megabytes: (maxRSS * 1024) / 1e6 };
  });
}

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return Math.round((sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2);
}

function summarise(samples) {
  const times = samples.map(({ milliseconds }) => milliseconds);
  return {
    "median ms": median(times),
    "fastest ms": Math.round(Math.min(...times)),
    "slowest ms": Math.round(Math.max(...times)),
    "median CPU ms": median(samples.map(({ cpu }) => cpu)),
    "peak MB": Math.round(Math.max(...samples.map(({ megabytes }) => megabytes))),
  };
}

const { values, positionals } = parseArgs({
  options: { runs: { type: "string", default: "7" } },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(SCENARIOS);
if (!/^[1-9]\d*$/.test(values.runs) || !names.every((name) => Object.hasOwn(SCENARIOS, name))) {
  console.error(`Usage: node scripts/bench.mjs [--runs 7] [${Object.keys(SCENARIOS).join(" | ")}]...`);
  process.exit(2);
}

const root = temporaryFolder("palm-bench-");
try {
  const rows = names.map((name) => {
    return [name, summarise(measure(SCENARIOS[name], Number(values.runs), join(root, name)))];
  });
  console.log(
    `Node ${process.version}, ${availableParallelism()} x ${cpus()[0]?.model}, ${values.runs} runs`,
  );
  console.table(Object.fromEntries(rows));
  console.log(
    "Time includes Node's start and git. CPU time and the resident peak are those of palm's process, without git.",
  );
} finally {
  rmSync(root, { recursive: true, force: true });
}
