import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { canRunWarm, runWarm } from "./warm";

export const BINARY = fileURLToPath(new URL("../../dist/palm.js", import.meta.url));

export const SIX = "claude,codex,copilot,cursor,gemini,opencode";

/** In a map of files: an executable file. */
export const executable = (content) => ({ content, mode: 0o755 });
/** In a map of files: a symlink. */
export const link = (target) => ({ target });

/** A small valid `SKILL.md`. */
export const skill = (name, body = `Do ${name}.\n`) =>
  `---\nname: ${name}\ndescription: About ${name}\n---\n${body}`;

/** A small agent in Claude Code's format, with these further lines of frontmatter. */
export const agent = (name, ...lines) =>
  ["---", `name: ${name}`, `description: About ${name}`, ...lines, "---", `Be ${name}.\n`].join("\n");

/** One entity of each kind. */
export const TRIO = {
  "skills/tdd/SKILL.md": skill("tdd"),
  "skills/tdd/notes/steps.md": "Red, then green.\n",
  "agents/reviewer.md": agent("reviewer"),
  "rules/style.md": "Write short functions.\n",
};

// A large process, as a test worker is, takes several times as long to start a program as git takes to run.
// So a commit is one script, and only the first repository is made by `git init`.
const COMMIT = `git add -A --force
git commit -q --allow-empty -m change
[ -z "$1" ] || git tag -a -m "$1" "$1"
git rev-parse HEAD`;

/** The paths in the first repository's `.git`, each file with its bytes. */
let emptyRepository = null;

function initRepository({ path, git }) {
  const at = (name = "") => join(path, ".git", name);
  if (!emptyRepository) {
    git("init", "-q");
    emptyRepository = fs
      .readdirSync(at(), { recursive: true })
      .filter((name) => !name.endsWith(".sample"))
      .map((name) => [name, fs.statSync(at(name)).isFile() && fs.readFileSync(at(name))]);
  }
  for (const [name, bytes] of emptyRepository) {
    if (bytes) writeFile(at(name), bytes);
    else fs.mkdirSync(at(name), { recursive: true });
  }
}

/**
 * A throwaway machine for one test: a home, a project whose path has a space in it, and a mirror that
 * stands in for GitHub. Nothing of the real environment reaches palm or git but PATH.
 */
export function createWorld({ projectName = "my project" } = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "palm-test-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const mirror = join(root, "mirror");
  const gitConfig = join(root, "gitconfig");
  fs.writeFileSync(
    gitConfig,
    `[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[url "${pathToFileURL(mirror)}/"]\ninsteadOf = https://github.com/\n` +
      // Otherwise each commit starts a second git.
      "[maintenance]\nauto = false\n" +
      // A URL that misses the mirror fails instead of reaching the network.
      '[protocol]\nallow = never\n[protocol "file"]\nallow = always\n',
  );
  const home = folder(join(root, "home"));
  const env = {
    PATH: process.env.PATH,
    HOME: home.path,
    GIT_CONFIG_GLOBAL: gitConfig,
    GIT_CONFIG_NOSYSTEM: "1",
    // A test that needs one of these services names a server of its own.
    PALM_SKILLS_API: "off",
    PALM_MCP_REGISTRY: "off",
  };

  function folder(path) {
    fs.mkdirSync(path, { recursive: true });
    const self = {
      path,
      /** Writes a map of paths to contents. `null` deletes. */
      write(files) {
        for (const [name, file] of Object.entries(files)) writeFile(join(path, name), file);
        return self;
      },
      read: (name) => fs.readFileSync(join(path, name), "utf8"),
      bytes: (name) => fs.readFileSync(join(path, name)),
      has: (name) => fs.lstatSync(join(path, name), { throwIfNoEntry: false }) !== undefined,
      mode: (name) => fs.statSync(join(path, name)).mode & 0o777,
      /** Every file and symlink outside `.git`, with its bytes and executable bit. */
      snapshot: () => snapshot(path, path),
      files: () => Object.keys(self.snapshot()),
      git: (...args) => execFileSync("git", args, { cwd: path, env, encoding: "utf8", stdio: "pipe" }).trim(),
      /** Runs the built binary here. A last argument may be `{ env, input, cwd }`. */
      palm: (...args) => runPalm(path, env, args),
      /** Like `palm`, but the test fails unless it exits with 0. */
      async ok(...args) {
        const result = await self.palm(...args);
        if (result.code !== 0)
          throw new Error(`palm ${args.join(" ")} exited with ${result.code}:\n${result.output}`);
        return result;
      },
      /** Runs a printed command through a real shell, as if it were pasted. */
      paste: (line) => paste(line, { cwd: path, env }),
    };
    return self;
  }

  function repository(path) {
    const self = folder(path);
    if (!self.has(".git")) initRepository(self);
    return Object.assign(self, {
      url: pathToFileURL(path).href,
      /** Commits the given changes and gives the commit's id. */
      commit(files = {}, { tag } = {}) {
        self.write(files);
        const options = { cwd: path, env, encoding: "utf8", stdio: "pipe" };
        return execFileSync("/bin/sh", ["-ec", COMMIT, "sh", tag ?? ""], options).trim();
      },
    });
  }

  return {
    root,
    env,
    home,
    mirror,
    /** Adds a setting to the user's git configuration. */
    configureGit: (key, value) => home.git("config", "--global", "--add", key, value),
    project: repository(join(root, projectName)),
    folder: (name) => folder(join(root, name)),
    /** A repository that `owner/repo` leads to. */
    source(name, files, options) {
      const source = repository(join(mirror, name));
      source.commit(files, options);
      return source;
    },
  };
}

/** A world whose project has these targets, and whose source `acme/kit` has these files. */
export function withKit(files, targets = SIX) {
  const world = createWorld();
  world.project.write({ "palm.yaml": `targets: [${targets.split(",").join(", ")}]\n` });
  return { ...world, kit: world.source("acme/kit", files) };
}

function writeFile(path, file) {
  fs.rmSync(path, { recursive: true, force: true });
  if (file === null) return;
  fs.mkdirSync(dirname(path), { recursive: true });
  if (file.target) fs.symlinkSync(file.target, path);
  else fs.writeFileSync(path, file.content ?? file, { mode: file.mode });
}

function snapshot(root, folder) {
  const entries = fs.readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== ".git");
  const pairs = entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return Object.entries(snapshot(root, path));
    if (entry.isSymbolicLink()) return [[relative(root, path), `-> ${fs.readlinkSync(path)}`]];
    const mark = fs.statSync(path).mode & 0o100 ? "(executable) " : "";
    return [[relative(root, path), mark + fs.readFileSync(path, "latin1")]];
  });
  return Object.fromEntries(pairs.sort(([a], [b]) => (a < b ? -1 : 1)));
}

async function runPalm(folder, usual, args) {
  const { input, cwd = "", env } = typeof args.at(-1) === "object" ? args.pop() : {};
  const options = { input, cwd: join(folder, cwd), env: { ...usual, ...env } };
  return canRunWarm(options)
    ? resultOf(await runWarm(BINARY, args, options))
    : run(process.execPath, [BINARY, ...args], options);
}

/** Whether a line only calls palm, once or joined by `&&`. The shell then has nothing to do but split it into words. */
const onlyCallsPalm = (line) =>
  line
    .replace(/'[^']*'/g, "")
    .split(" && ")
    .every((command) => /^palm [\w @#:=,./~^+-]*$/.test(command));

async function paste(line, { cwd, env }) {
  const inShell = (palm) =>
    run("sh", ["-c", `palm() { ${palm}; }; ${line}`], {
      cwd,
      env: { ...env, NODE: process.execPath, PALM: BINARY },
    });
  if (!onlyCallsPalm(line) || !canRunWarm({ env })) return inShell('"$NODE" "$PALM" "$@"');
  const { stdout } = await inShell(String.raw`printf '%s\0' "$@"; printf '\1'`);
  let all = { code: 0, stdout: "", stderr: "" };
  for (const call of stdout.split("\x01").slice(0, -1)) {
    if (all.code !== 0) break;
    const last = await runWarm(BINARY, call.split("\0").slice(0, -1), { cwd, env });
    all = { code: last.code, stdout: all.stdout + last.stdout, stderr: all.stderr + last.stderr };
  }
  return resultOf(all);
}

function resultOf({ code, stdout, stderr }) {
  const hint = stderr.trim().split("\n").at(-1).trim();
  return { code, stdout, stderr, output: stdout + stderr, hint, json: () => JSON.parse(stdout) };
}

/** Runs a program to its end. `hint` is the last line of stderr, where an error puts the next command. */
export function run(program, args, { cwd, env, input = "" }) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env });
    const printed = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        printed[name] += text;
      });
    }
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject).on("close", (code) => resolve(resultOf({ code, ...printed })));
  });
}
