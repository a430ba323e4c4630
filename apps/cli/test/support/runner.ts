import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { executable, run } from "./world";

const REPOSITORY = fileURLToPath(new URL("../../../..", import.meta.url));
const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");

/** How the manual names this repository's action. */
export const USES_PALM = "your-org/palm@COMMIT";
export const ACTION_TEXT = read("action.yml");
export const ACTION = parse(ACTION_TEXT);

/** The text of the workflow of this name in a page of the manual. */
export const documented = (name, page = "docs/ci.md") =>
  new RegExp(`^\`\`\`yaml\\n(name: ${name}\\n.*?)^\`\`\`$`, "ms").exec(read(page))[1];

/** A stand-in for `gh pr`, which keeps the pull requests in a file. Like `gh`, it lists a fork's too. */
const GH = `#!/usr/bin/env node
const fs = require("node:fs");
const text = { type: "string" };
const options = Object.fromEntries(
  ["head", "state", "limit", "json", "jq", "title", "body-file", "comment"].map((name) => [name, text]),
);
const { values, positionals: [, verb, number] } = require("node:util").parseArgs({ options, allowPositionals: true });
if (!process.env.GH_TOKEN) throw new Error("no token");
const pulls = JSON.parse(fs.readFileSync(process.env.PULLS, "utf8"));
const open = pulls.filter(({ state, head }) => state === "open" && head === values.head);
const body = values["body-file"] && fs.readFileSync(values["body-file"], "utf8");
if (body?.length > 65536) throw new Error("Body is too long");
({
  list: () => require("node:child_process").execFileSync("jq", ["-r", values.jq], {
    input: JSON.stringify(open),
    stdio: ["pipe", "inherit", "inherit"],
  }),
  create: () => pulls.push({ number: pulls.length + 1, state: "open", isCrossRepository: false, ...values, body }),
  edit: () => Object.assign(pulls[number - 1], { body }),
  close: () => Object.assign(pulls[number - 1], { state: "closed" }),
})[verb]();
fs.writeFileSync(process.env.PULLS, JSON.stringify(pulls));
`;

/** Runs a job's shell steps as GitHub's runner does, in `workspace`. The action's checkout is this repository unless given. */
export function createRunner(world, pulls = []) {
  const tools = world.folder("tools").write({ gh: executable(GH), "pulls.json": JSON.stringify(pulls) });

  async function runJob(steps, workspace, actionPath = REPOSITORY) {
    const temp = mkdtempSync(join(world.root, "runner "));
    const [script, paths, summary] = ["step.sh", "path", "summary"].map((name) => join(temp, name));
    for (const file of [paths, summary]) writeFileSync(file, "");
    let [code, log] = [0, ""];
    for (const step of steps.flatMap(shellSteps)) {
      const added = readFileSync(paths, "utf8").split("\n").filter(Boolean);
      const env = {
        ...world.env,
        PATH: [...added, tools.path, world.env.PATH].join(":"),
        PULLS: join(tools.path, "pulls.json"),
        GITHUB_ACTIONS: "true",
        GITHUB_ACTION_PATH: actionPath,
        GITHUB_PATH: paths,
        GITHUB_STEP_SUMMARY: summary,
        GITHUB_WORKSPACE: workspace.path,
        RUNNER_TEMP: temp,
        ...step.env,
      };
      writeFileSync(script, `exec 2>&1\n${step.run}`);
      const result = await run("bash", ["--noprofile", "--norc", "-eo", "pipefail", script], {
        cwd: workspace.path,
        env,
      });
      [code, log] = [result.code, log + result.output];
      if (code !== 0) break;
    }
    return { code, log, commands: commandsIn(log), summary: readFileSync(summary, "utf8") };
  }

  return { runJob, tools, pulls: () => JSON.parse(tools.read("pulls.json")) };
}

/** A step, or the steps of palm's action, with the expressions in `env` filled in. The test does the checkout. */
function shellSteps(step) {
  if (step.uses?.startsWith("actions/checkout@")) return [];
  const context = { "github.token": "made-up" };
  for (const [name, input] of Object.entries(ACTION.inputs))
    context[`inputs.${name}`] = String(step.with?.[name] ?? input.default);
  const filled = ([name, value]) => [name, value.replace(/\$\{\{ (.+?) \}\}/g, (_, key) => context[key])];
  return (step.uses === USES_PALM ? ACTION.runs.steps : [step]).map(({ run, env = {} }) => {
    if (run.includes("${{")) throw new Error("The runner would paste an expression's value into a script.");
    return { run, env: Object.fromEntries(Object.entries(env).map(filled)) };
  });
}

/** The lines that the runner obeys: `::name::` after any indent and `##[name]` anywhere, unless commands are stopped. */
function commandsIn(log) {
  let token = "";
  return log.split(/[\r\n]/).filter((line) => {
    if (token) {
      if (line === `::${token}::`) token = "";
      return false;
    }
    token = /^::stop-commands::(.+)/.exec(line)?.[1] ?? "";
    return !token && /^\s*::.*::|##\[.*\]/.test(line);
  });
}
