// Usage: node scripts/bench.mjs [--runs 7] [suite or scenario...]
// Times the built binary. Every run gets a new project and a new home, so the cache starts cold.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { EVERYDAY } from "./bench/everyday.mjs";
import { GROWTH } from "./bench/growth.mjs";
import { LIMITS } from "./bench/limits.mjs";
import { BINARY, createScratch, temporaryFolder } from "./lib/scratch.mjs";

const SUITES = { everyday: EVERYDAY, growth: GROWTH, limits: LIMITS };
const SCENARIOS = Object.assign({}, ...Object.values(SUITES));

// Node has no measure of a child's memory or CPU time, so the child reports its own on a spare descriptor.
// On Linux a child's maxRSS starts at its parent's size, so there the peak comes from /proc.
const REPORT_USAGE = `const { existsSync, readFileSync, writeSync } = require("node:fs");
process.on("exit", () => {
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  const usage = process.resourceUsage();
  writeSync(3, JSON.stringify({ ...usage, maxRSS: Number(/VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? usage.maxRSS) }));
});
`;

/** Through fast-import, since a source may have too many files to write out. */
function publish(root, files) {
  const { project, git } = createScratch(root);
  // As on GitHub, so that palm takes its blobless route.
  git("config", "uploadpack.allowFilter", "true");
  const entries = [...files].map(
    ([path, text]) => `M 644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
  );
  const commit = "commit refs/heads/main\ncommitter palm <palm@example.com> 0 +0000\ndata 4\nAdd\n";
  execFileSync("git", ["fast-import", "--quiet"], {
    cwd: project,
    env: { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1" },
    input: commit + entries.join(""),
  });
  return pathToFileURL(project).href;
}

function measure({ source, before, timed, verify, script = BINARY, refusal }, runs, root) {
  const files = source();
  const url = publish(join(root, "source"), files);
  const preload = join(root, "report-usage.cjs");
  writeFileSync(preload, REPORT_USAGE);
  return Array.from({ length: runs }, (_, run) => {
    const scratch = createScratch(join(root, `run-${run}`));
    for (const step of before(url)) scratch.palm(step);
    const args = timed(url, scratch);
    const start = performance.now();
    const { output, stdout, stderr } = scratch.node(
      ["--max-old-space-size=512", "--require", preload, script, ...args],
      {
        stdio: ["ignore", "pipe", "pipe", "pipe"],
        mayFail: refusal !== undefined,
      },
    );
    const milliseconds = performance.now() - start;
    if (refusal && !stderr.includes(refusal)) throw new Error(`Expected the limit of ${refusal}: ${stderr}`);
    verify?.(scratch.project, files, stdout, scratch.home);
    rmSync(join(root, `run-${run}`), { recursive: true });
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
const names = (positionals.length > 0 ? positionals : ["everyday"]).flatMap((name) =>
  Object.hasOwn(SUITES, name) ? Object.keys(SUITES[name]) : name,
);
if (!/^[1-9]\d*$/.test(values.runs) || !names.every((name) => Object.hasOwn(SCENARIOS, name))) {
  console.error(
    `Usage: node scripts/bench.mjs [--runs 7] [${Object.keys({ ...SUITES, ...SCENARIOS }).join(" | ")}]...`,
  );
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
