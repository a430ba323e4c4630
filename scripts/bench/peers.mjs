import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createScratch } from "../lib/scratch.mjs";
import { largeRepository, smallSkills, writeAll } from "./fixtures.mjs";
import { median, publish, REPORT_USAGE } from "./measure.mjs";
import { installTools } from "./tools.mjs";
import { bytesSent } from "./transfer.mjs";

const PATIENCE_MS = 30_000;
const ISOLATE = ["unshare", "--map-root-user", "--net"];

/** Times palm and its peers in turn, on two generated repositories or on the one in `given`. */
export async function compareWithPeers(root, runs, given) {
  if (spawnSync(ISOLATE[0], [...ISOLATE.slice(1), "true"]).status !== 0)
    throw new Error("The peers are run without a network, which needs Linux and unshare.");
  const { tools, node } = installTools();
  console.log(`All three run on Node ${spawnSync(node, ["--version"], { encoding: "utf8" }).stdout.trim()}.`);
  mkdirSync(root, { recursive: true });
  writeFileSync(join(root, "usage.cjs"), REPORT_USAGE);
  const generated = (name, files) => ({ name, files, url: publish(join(root, name), files) });
  // Linked, for the ending that `publish` gives too.
  if (given) symlinkSync(resolve(given), join(root, "kit.git"));
  const sources = given
    ? [{ name: "given", url: pathToFileURL(join(root, "kit.git")).href }]
    : [generated("40-skills", smallSkills(40)), generated("400-skills", largeRepository())];

  const samples = new Map();
  const record = (work, tool, sample) =>
    samples.set(`${work}: ${tool}`, [...(samples.get(`${work}: ${tool}`) ?? []), sample]);
  let skill;
  for (let run = 0; run < runs; run++) {
    inScratch({ root, node }, {}, (time) => {
      record("start", "node -e 0", time(["-e", "0"]));
      for (const flag of ["--version", "--help"])
        record("start", `palm ${flag}`, time([tools.palm.script, flag]));
    });
    for (const source of sources) {
      for (const [name, { script, files, install, again }] of Object.entries(tools)) {
        inScratch({ root, node }, files, (time, project) => {
          record(`${source.name}, cold`, name, time([script, ...install(source.url)]));
          const installed = assertInstalled(name, project, source.files);
          if (!source.files && run === 0) console.log(`${name} installed ${installed.length} skills.`);
          // One that has run out of time is not waited for again.
          const isHopeless = samples.get(`${source.name}, again: ${name}`)?.[0].isCut;
          if (!isHopeless) record(`${source.name}, again`, name, time([script, ...again]));
          if (name !== "palm") return;
          [skill] = installed;
          record(`${source.name}, again`, "palm check", time([script, "check"]));
        });
      }
    }
  }
  console.table(tableOf(samples));
  const { palm, clone } = await bytesSent(join(root, "http"), fileURLToPath(sources.at(-1).url), skill);
  console.log(
    `One skill over HTTP: ${palm} bytes, ${(palm / clone).toFixed(4)} of a shallow clone's ${clone}.`,
  );
}

/** A new project and home. `time` runs Node there, without a network. */
function inScratch({ root, node }, files, work) {
  const folder = join(root, "run");
  const { project, home } = createScratch(folder);
  writeAll(project, Object.entries(files));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: folder,
    GIT_CONFIG_NOSYSTEM: "1",
    DO_NOT_TRACK: "1",
    DISABLE_TELEMETRY: "1",
  };
  const time = (args) => {
    const start = performance.now();
    const { status, error, output } = spawnSync(
      ISOLATE[0],
      [...ISOLATE.slice(1), node, "--require", join(root, "usage.cjs"), ...args],
      {
        cwd: project,
        env,
        stdio: ["ignore", "pipe", "pipe", "pipe"],
        encoding: "utf8",
        timeout: PATIENCE_MS,
        killSignal: "SIGKILL",
        maxBuffer: 1 << 28,
      },
    );
    const milliseconds = performance.now() - start;
    if (error?.code === "ETIMEDOUT") return { milliseconds, isCut: true };
    if (status !== 0) throw new Error(`${args.join(" ")} failed:\n${output?.join("\n") ?? error}`);
    return { milliseconds, megabytes: (JSON.parse(output[3]).maxRSS * 1024) / 1e6 };
  };
  work(time, project);
  rmSync(folder, { recursive: true, maxRetries: 10 });
}

/** Gives the skills' names. Every file of a generated source must be readable, the same, in both folders. */
function assertInstalled(tool, project, files = new Map()) {
  const wanted = [...files].filter(([path]) => path.startsWith("skills/"));
  for (const folder of [".agents", ".claude"]) {
    const missing = wanted.find(([path, text]) => {
      const copy = join(project, folder, path);
      return !existsSync(copy) || readFileSync(copy, "utf8") !== text;
    });
    if (missing) throw new Error(`${tool} did not install ${folder}/${missing[0]}.`);
  }
  const names = readdirSync(join(project, ".agents/skills"));
  if (names.length === 0) throw new Error(`${tool} installed no skill.`);
  return names;
}

/** Each ratio is to the fastest of the others at the same work. */
function tableOf(samples) {
  const rows = [...samples].map(([key, list]) => ({
    key,
    work: key.split(": ")[0],
    isOurs: key.includes(": palm"),
    time: median(list.map(({ milliseconds }) => milliseconds)),
    peak: list.some(({ isCut }) => isCut)
      ? "stopped"
      : Math.round(Math.max(...list.map(({ megabytes }) => megabytes))),
  }));
  const bestAt = (work) =>
    Math.min(...rows.filter((row) => row.work === work && !row.isOurs).map(({ time }) => time));
  return Object.fromEntries(
    rows
      .toSorted(
        (a, b) =>
          rows.findIndex(({ work }) => work === a.work) - rows.findIndex(({ work }) => work === b.work),
      )
      .map(({ key, work, time, peak }) => [
        key,
        { "median ms": time, ratio: Number((time / bestAt(work)).toFixed(3)), "peak MB": peak },
      ]),
  );
}
