// Usage: node scripts/bench.mjs [--runs 7] [--source <git folder>] [peers | bridge | suite | scenario]...
// Times the built binary. Every run gets a new project and a new home, so the cache starts cold.
import { rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { measureBridge } from "./bench/bridge.mjs";
import { EVERYDAY } from "./bench/everyday.mjs";
import { GROWTH } from "./bench/growth.mjs";
import { LIMITS } from "./bench/limits.mjs";
import { median, publish, REPORT_USAGE } from "./bench/measure.mjs";
import { compareWithPeers } from "./bench/peers.mjs";
import { SEARCH } from "./bench/search.mjs";
import { BINARY, createScratch, temporaryFolder } from "./lib/scratch.mjs";

const SUITES = { everyday: EVERYDAY, growth: GROWTH, limits: LIMITS, search: SEARCH };
/** These print a table of their own. */
const OWN_TABLES = ["peers", "bridge"];
const SCENARIOS = Object.assign({}, ...Object.values(SUITES));

function measure({ source, before, timed, verify, refusal }, runs, root, folder) {
  const files = source();
  const url = publish(join(root, "source"), files);
  const preload = join(root, "report-usage.cjs");
  writeFileSync(preload, REPORT_USAGE);
  return Array.from({ length: runs }, (_, run) => {
    const scratch = createScratch(join(root, `run-${run}`));
    for (const step of before(url)) scratch.palm(step);
    const args = timed(url, scratch, folder && resolve(folder));
    const start = performance.now();
    const { output, stdout, stderr } = scratch.node(
      ["--max-old-space-size=512", "--require", preload, BINARY, ...args],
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
  options: { runs: { type: "string", default: "7" }, source: { type: "string" } },
  allowPositionals: true,
});
const names = (positionals.length > 0 ? positionals : ["peers"]).flatMap((name) =>
  Object.hasOwn(SUITES, name) ? Object.keys(SUITES[name]) : name,
);
if (
  !/^[1-9]\d*$/.test(values.runs) ||
  !names.every((name) => OWN_TABLES.includes(name) || Object.hasOwn(SCENARIOS, name))
) {
  console.error(
    `Usage: node scripts/bench.mjs [--runs 7] [--source <git folder>] [${[...OWN_TABLES, ...Object.keys({ ...SUITES, ...SCENARIOS })].join(" | ")}]...`,
  );
  process.exit(2);
}

const root = temporaryFolder("palm-bench-");
try {
  const runs = Number(values.runs);
  console.log(`Node ${process.version}, ${availableParallelism()} x ${cpus()[0]?.model}, ${runs} runs`);
  if (names.includes("peers")) compareWithPeers(join(root, "peers"), runs, values.source);
  if (names.includes("bridge")) console.table(measureBridge(join(root, "bridge"), runs));
  const rows = names
    .filter((name) => !OWN_TABLES.includes(name))
    .map((name) => [name, summarise(measure(SCENARIOS[name], runs, join(root, name), values.source))]);
  if (rows.length > 0) console.table(Object.fromEntries(rows));
  console.log(
    "Time includes Node's start and git. CPU time and the resident peak are those of the tool's own process.",
  );
} finally {
  rmSync(root, { recursive: true, force: true });
}
