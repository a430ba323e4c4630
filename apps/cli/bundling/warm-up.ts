// V8 compiles a function when it is first called. This runs the usual commands in a throwaway project, and saves
// the result beside the bundles.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { openBundle } from "../src/bundles";

const CHILD = "--rehearse-here";

const SAMPLE = {
  "skills/review/SKILL.md":
    "---\nname: review\ndescription: Reviews a change\n---\nRead references/steps.md.\n",
  "skills/review/references/steps.md": "Read the diff.\n",
};

async function rehearse(url: string): Promise<void> {
  const [program, commands] = [
    openBundle("program", { isAfresh: true }),
    openBundle("commands", { isAfresh: true }),
  ];
  const lines = [["install", url, "skill:*"], ["install"], ["check"], ["--help"]];
  for (const line of lines) {
    if ((await program.exports.run(line, () => commands.exports)) !== 0)
      throw new Error(`palm ${line[0]} failed.`);
  }
  for (const bundle of [program, commands]) bundle.saveCompiled();
}

/** In a process of its own, which sees neither the user's home nor their settings for Node and git. */
function rehearseIn(root: string): void {
  const [home, source, project] = [join(root, "home"), join(root, "source"), join(root, "project")];
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: "1" };
  const start = (program: string, args: string[], cwd: string): unknown =>
    execFileSync(program, args, { cwd, env, stdio: "pipe" });
  for (const [path, text] of Object.entries(SAMPLE)) {
    mkdirSync(dirname(join(source, path)), { recursive: true });
    writeFileSync(join(source, path), text);
  }
  for (const folder of [source, project]) start("git", ["init", folder], root);
  // Without one of its own, palm would take up a manifest from any folder above.
  writeFileSync(join(project, "palm.yaml"), "targets: [claude, codex]\n");
  start("git", ["add", "."], source);
  start("git", ["-c", "user.name=palm", "-c", "user.email=palm@example.com", "commit", "-m", "Add"], source);
  start(process.execPath, [fileURLToPath(import.meta.url), CHILD, pathToFileURL(source).href], project);
}

const [flag, url] = process.argv.slice(2);
if (flag === CHILD && url) await rehearse(url);
else {
  const root = mkdtempSync(join(tmpdir(), "palm-warm-up-"));
  try {
    rehearseIn(root);
  } catch (error) {
    console.error(`Could not warm palm up. It works, and starts more slowly.\n${error}`);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
