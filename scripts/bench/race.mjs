// Times palm and its peers in turn. peers.mjs starts it, in a network namespace.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createScratch } from "../lib/scratch.mjs";
import { largeRepository, smallSkills, writeAll } from "./fixtures.mjs";
import { median, publish, REPORT_USAGE } from "./measure.mjs";
import { LATENCY_MS, MEGABITS, startNetwork } from "./network.mjs";
import { TOOLS } from "./tools.mjs";

const { root, runs, given, node, scripts } = JSON.parse(process.argv[2]);
const PATIENCE_MS = 30_000;
/** One of the peers takes only https, so git is told to go to the server instead. */
const HOST = "https://git.example.com/";
const PEERS = Object.keys(TOOLS).filter((name) => name !== "palm");
const NO_SAVED_CODE = { NODE_DISABLE_COMPILE_CACHE: "1" };

const network = await startNetwork(root);
const samples = new Map();
writeFileSync(join(root, "usage.cjs"), REPORT_USAGE);

function served(name, files) {
  if (files) publish(join(root, name), files);
  else execFileSync("git", ["clone", "--quiet", "--bare", given, join(root, name, "kit.git")]);
  // A host keeps its repositories packed, and does not compress them for each request.
  execFileSync("git", ["repack", "-adq"], { cwd: join(root, name, "kit.git") });
  return { name, files, url: `${HOST}${name}/kit.git` };
}

/** A new project and home for one tool. `time` runs it there, and records that under `work`, if given. */
async function inScratch(tool, use) {
  const folder = join(root, "run");
  const { project, home, git } = createScratch(folder);
  git("config", "--global", `url.${network.url}.insteadOf`, HOST);
  writeAll(project, Object.entries(TOOLS[tool].files));
  const usual = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: folder,
    GIT_CONFIG_NOSYSTEM: "1",
    DO_NOT_TRACK: "1",
    DISABLE_TELEMETRY: "1",
  };
  async function time(work, args, env) {
    const key = `${work}: ${tool}`;
    // One that has run out of time is not waited for again.
    if (samples.get(key)?.[0].isCut) return;
    Object.assign(network.traffic, { requests: 0, bytes: 0 });
    const start = performance.now();
    const child = spawn(node, ["--require", join(root, "usage.cjs"), scripts[tool], ...args], {
      cwd: project,
      env: { ...usual, ...env },
      stdio: ["ignore", "pipe", "pipe", "pipe"],
      timeout: PATIENCE_MS,
      killSignal: "SIGKILL",
    });
    const [[code, signal], ...printed] = await Promise.all([
      once(child, "close"),
      ...child.stdio.slice(1).map(text),
    ]);
    const milliseconds = performance.now() - start;
    if (code !== 0 && !signal) throw new Error(`${tool} ${args.join(" ")} failed:\n${printed.join("\n")}`);
    const megabytes = signal ? 0 : (JSON.parse(printed[2]).maxRSS * 1024) / 1e6;
    const sample = { milliseconds, megabytes, isCut: Boolean(signal), ...network.traffic };
    if (work) samples.set(key, [...(samples.get(key) ?? []), sample]);
  }
  await use(time, project);
  rmSync(folder, { recursive: true, maxRetries: 10 });
}

/** Gives the skills' names. Every wanted file of a generated source must be readable, the same, in both folders. */
function assertInstalled(tool, project, { files = new Map() }, skill) {
  const wanted = [...files].filter(([path]) => path.startsWith(`skills/${skill ? `${skill}/` : ""}`));
  for (const folder of [".agents", ".claude"]) {
    const missing = wanted.find(([path, own]) => {
      const copy = join(project, folder, path);
      return !existsSync(copy) || readFileSync(copy, "utf8") !== own;
    });
    if (missing) throw new Error(`${tool} did not install ${folder}/${missing[0]}.`);
  }
  const names = readdirSync(join(project, ".agents/skills"));
  if (names.length === 0 || (skill && names.length > 1))
    throw new Error(`${tool} installed ${names.length} skills.`);
  return names;
}

async function raceOn(source) {
  const { name, url } = source;
  let skill;
  for (const [tool, { install, again }] of Object.entries(TOOLS)) {
    await inScratch(tool, async (time, project) => {
      await time(`all of ${name}, cold`, install(url));
      const [first] = assertInstalled(tool, project, source);
      skill ??= first;
      if (name === "40") return;
      await time(`install again on ${name}`, again, tool === "palm" && NO_SAVED_CODE);
      if (tool === "palm") await time(`check on ${name}`, ["check"], NO_SAVED_CODE);
    });
    await inScratch(tool, async (time, project) => {
      await time(`one of ${name}, cold`, install(url, skill));
      assertInstalled(tool, project, source, skill);
    });
  }
}

/** `outdated`, and an `update` that moves each source to a new commit. */
async function keepCurrent(sources) {
  await inScratch("palm", async (time, project) => {
    const entries = sources.map(
      ({ name, url }) => `  ${name}:\n    url: ${url}\n    ref: main\n    skills: [${name}]\n`,
    );
    writeFileSync(
      join(project, "palm.yaml"),
      `${TOOLS.palm.files["palm.yaml"]}sources:\n${entries.join("")}`,
    );
    await time(undefined, ["install"]);
    const commits = sources.map(({ name }) => advance(join(root, name, "kit.git")));
    await time(`outdated over ${sources.length}`, ["outdated"]);
    await time(`update over ${sources.length}`, ["update", "--yes"]);
    const lock = readFileSync(join(project, "palm.lock.yaml"), "utf8");
    if (!commits.every((commit) => lock.includes(commit))) throw new Error("A source did not move.");
  });
}

function advance(cwd) {
  const identity = ["-c", "user.name=palm", "-c", "user.email=palm@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8" }).trim();
  const commit = git("commit-tree", "main^{tree}", "-p", "main", "-m", "Again");
  git("update-ref", "refs/heads/main", commit);
  return commit;
}

function summaryOf(key) {
  const list = samples.get(key);
  const of = (field) => median(list.map((sample) => sample[field]));
  const peak = Math.round(Math.max(...list.map(({ megabytes }) => megabytes)));
  return {
    ms: of("milliseconds"),
    "peak MB": list[0].isCut ? "stopped" : peak,
    requests: of("requests"),
    bytes: of("bytes"),
  };
}

/** Each work with its target, and the work of palm's or the peers' that it is held against. */
function ratios(names) {
  const peers = (work) => PEERS.map((peer) => `${work}: ${peer}`);
  const targets = { "all of 40": 0.8, "one of 40": 1, "one of 400": 0.2, "all of 400": 0.35 };
  const rows = [
    ...names
      .flatMap((name) => [`all of ${name}`, `one of ${name}`])
      .map((work) => [`${work}, cold`, targets[work], peers(`${work}, cold`)]),
    ...["install again", "check"].map((work) => [
      `${work} on ${names.at(-1)}`,
      0.17,
      peers(`install again on ${names.at(-1)}`),
    ]),
    ...["outdated", "update"].map((work) => [`${work} over 10`, 2, [`${work} over 1: palm`]]),
    ["4000 small skills", 12, ["400 small skills: palm"]],
  ];
  return rows.map(([work, target, others]) => {
    const [against] = others.toSorted((a, b) => summaryOf(a).ms - summaryOf(b).ms);
    const ratio = Number((summaryOf(`${work}: palm`).ms / summaryOf(against).ms).toFixed(2));
    return [work, { against, ratio, ...(target && { target, met: ratio <= target }) }];
  });
}

try {
  const sources = given
    ? [served("yours")]
    : [served("40", smallSkills(40)), served("400", largeRepository())];
  const ten = Array.from({ length: 10 }, (_, index) => served(`skill-${index + 1}`, smallSkills(10)));
  const growing = [400, 4000].map((count) => ({ count, ...served(`small-${count}`, smallSkills(count)) }));
  for (let run = 0; run < runs; run++) {
    for (const source of sources) await raceOn(source);
    for (const some of [ten.slice(0, 1), ten]) await keepCurrent(some);
    for (const source of growing)
      await inScratch("palm", async (time, project) => {
        await time(`${source.count} small skills`, TOOLS.palm.install(source.url));
        assertInstalled("palm", project, source);
      });
  }
  const version = execFileSync(node, ["--version"], { encoding: "utf8" }).trim();
  console.log(
    `All tools on Node ${version}, over HTTP with ${LATENCY_MS} ms a request at ${MEGABITS} Mbit/s.`,
  );
  console.table(Object.fromEntries([...samples.keys()].sort().map((key) => [key, summaryOf(key)])));
  console.table(Object.fromEntries(ratios(sources.map(({ name }) => name))));
} finally {
  network.close();
}
