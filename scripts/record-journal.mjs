// Records what a palm leaves when it is killed in mid-install, for the tests that every later version must pass.
// Usage: node scripts/record-journal.mjs <that palm's palm.js> <name>
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { writeAll } from "./bench/fixtures.mjs";
import { createScratch, filesIn, temporaryFolder } from "./lib/scratch.mjs";
import { json, page } from "./lib/stored.mjs";

const [binary, name] = process.argv.slice(2);
const tests = fileURLToPath(new URL("../apps/cli/test", import.meta.url));
const root = temporaryFolder("palm-journal-");
const { project, home } = createScratch(root);
const before = {
  "palm.yaml": "targets: [claude, codex]\n",
  "AGENTS.md": "My text.\n",
  "kit/skills/tdd/SKILL.md": page("tdd"),
  "kit/rules/style.md": "Write short functions.\n",
};
writeAll(project, Object.entries(before));

const args = ["--import", join(tests, "support/stumble.mjs"), resolve(binary), "install", "./kit", "--all"];
const STUMBLE = json({ after: "AGENTS.md", signal: "SIGKILL" });
spawnSync(process.execPath, args, { cwd: project, env: { PATH: process.env.PATH, HOME: home, STUMBLE } });

const textsIn = (folder) =>
  Object.fromEntries(
    filesIn(folder).map((path) => [
      path,
      readFileSync(join(folder, path), "utf8").replaceAll(root, "{root}"),
    ]),
  );
const [journal] = filesIn(home).filter((path) => path.endsWith("journal/journal"));
const recording = { before, killed: textsIn(project), journal: textsIn(join(home, journal, "..")) };
writeAll(join(tests, "stored", name), [["killed.json", json(recording)]]);
rmSync(root, { recursive: true });
