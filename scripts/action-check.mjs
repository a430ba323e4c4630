// The check step of action.yml. The runner obeys `##[command]` anywhere in a line of a log, so this prints what palm
// says of a project only as the text of annotations.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const PALM = fileURLToPath(new URL("../apps/cli/dist/palm.js", import.meta.url));
const { GITHUB_WORKSPACE, INPUT_FOLDER: folder, RUNNER_TEMP } = process.env;

try {
  if (isOn("check")) console.log(check());
} catch (error) {
  console.log(`::error title=palm check::${error.message.replace(/[%\r\n]/g, encodeURIComponent)}`);
  process.exitCode = 1;
}

function check() {
  const flags = ["strict", "sources"].filter(isOn).map((name) => `--${name}`);
  const cwd = resolve(GITHUB_WORKSPACE, folder);
  // palm would look further up, and might pass another project.
  if (!existsSync(join(cwd, "palm.yaml"))) throw new Error(`There is no palm.yaml in ${folder}.`);
  // With --json, stderr has the annotations and nothing else.
  const { stdout, status } = spawnSync(process.execPath, [PALM, "check", "--json", ...flags], {
    cwd,
    env: {
      ...process.env,
      PALM_HOME: mkdtempSync(join(RUNNER_TEMP, "palm-home.")),
      // Committed files can make a folder look like a repository, whose config would give git commands to run.
      GIT_CONFIG_PARAMETERS:
        `${process.env.GIT_CONFIG_PARAMETERS ?? ""} 'safe.bareRepository=explicit'`.trim(),
    },
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (status === 0) return `palm ${["check", ...flags].join(" ")} passed.`;
  if (!stdout) throw new Error("palm ended without a report. It needs Node 20.19 or later.");
  const { code, message, hint = "" } = JSON.parse(stdout).error;
  throw new Error(`${code}: ${message}\n${hint}`.trim());
}

/** A mistyped value must not switch a part of the check off. */
function isOn(name) {
  const value = process.env[`INPUT_${name.toUpperCase()}`];
  if (value === "true" || value === "false") return value === "true";
  throw new Error(`The input ${name} must be true or false, not "${value}".`);
}
