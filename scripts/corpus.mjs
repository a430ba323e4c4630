// Usage: npm run corpus -- <folder of git repositories> [--details]
// Takes each repository through list, install, check and remove for six targets. It runs none of their scripts.
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { REPORT_USAGE } from "./bench/measure.mjs";
import { BINARY, createScratch, filesIn, temporaryFolder } from "./lib/scratch.mjs";

const TARGETS = "claude,codex,copilot,cursor,gemini,opencode";
const PALMS_OWN = ["palm.yaml", "palm.lock.yaml"];

// The project has files of its own, so that "identical afterwards" says something about shared files too.
const USERS_FILES = {
  "AGENTS.md": "# Ours\n\nNo final newline",
  ".mcp.json": '{\n\t"mcpServers": { "ours": { "type": "http", "url": "https://mcp.example.com" } }\n}\n',
  "opencode.jsonc": '{\n  // why\n  "theme": "dark",\n}\n',
};

const REASONS = [
  [/reads only the first/, "over the AGENTS.md cap"],
  [/needs --force/, "oversized"],
  [/neither a command nor a URL/, "no command or URL"],
  [/not in the source|cannot take from the source|does not have its content/, "file not in the source"],
  [/holds a secret/, "secret"],
];

const DEAD_CODES = ["dead-name", "dead-link", "unexpanded-variable"];

const kilobytes = (bytes) => `${Math.round(bytes / 1000)} KB`;
const reasonOf = ({ message }) => REASONS.find(([pattern]) => pattern.test(message))?.[1] ?? "other";

/** Each heading, with the way to its cell from a repository's result. */
const COLUMNS = {
  Found: ({ found }) => found,
  Installed: ({ installed }) => installed,
  "Left out": ({ leftOut }) => tally(leftOut.map(reasonOf)),
  Check: ({ isChecked }) => (isChecked ? "passes" : "FAILS"),
  Dead: ({ dead }) => tally(dead.map(({ code, level }) => (level === "info" ? "doubtful" : code))),
  "Tree identical": ({ isIdentical }) => (isIdentical ? "yes" : "NO"),
  Lock: ({ costs }) => costs && kilobytes(costs.lockBytes),
  Assets: ({ costs }) => costs && `${costs.assetFiles} files, ${kilobytes(costs.assetBytes)}`,
  "Peak memory": ({ costs }) => costs && `${Math.round(costs.peakBytes / 1e6)} MB`,
  "Review lines": ({ costs }) => costs?.reviewLines,
};

const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

function findRepositories(folder, depth = 0) {
  const isRepository =
    existsSync(join(folder, ".git")) || ["HEAD", "objects"].every((name) => existsSync(join(folder, name)));
  if (isRepository) return [folder];
  const children =
    depth < 3
      ? readdirSync(folder)
          .sort()
          .map((name) => join(folder, name))
      : [];
  return children
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((path) => findRepositories(path, depth + 1));
}

function tally(words) {
  const counts = new Map();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].map(([word, count]) => `${count} ${word}`).join(", ") || "0";
}

function snapshot(project) {
  const files = filesIn(project).filter((path) => !PALMS_OWN.includes(path));
  return JSON.stringify(files.map((path) => [path, readFileSync(join(project, path), "latin1")]));
}

function sizesIn(project) {
  const sizeOf = (path) => statSync(join(project, path), { throwIfNoEntry: false })?.size ?? 0;
  const assets = filesIn(project).filter((path) => path.startsWith(".palm/assets/"));
  return {
    lockBytes: sizeOf("palm.lock.yaml"),
    assetFiles: assets.length,
    assetBytes: assets.reduce((sum, path) => sum + sizeOf(path), 0),
  };
}

/** Without a terminal, an install of programs prints its review and stops. */
function countReviewLines(palm, source, pending) {
  if (pending.length === 0) return 0;
  // A pin has the installed name, and only the hint has the one in the source.
  const names = pending.map(({ hint }) => /palm install \S+ '?([^\s']+)/.exec(hint)[1]);
  const { stdout, stderr } = palm(["install", ...source, ...names], { mayFail: true });
  return stderr.includes("E_UNTRUSTED_EXEC") ? stdout.trim().split("\n").length : "no review";
}

function succeeded(command, result) {
  if (!result.ok) throw new Error(`palm ${command}: ${result.error.code} ${result.error.message}`);
  return result;
}

/** Installs, and adds the most memory that this took to its result. */
function measureInstall(node, root, args) {
  const preload = join(root, "report-usage.cjs");
  writeFileSync(preload, REPORT_USAGE);
  const { stdout, output } = node(["--require", preload, BINARY, "install", ...args, "--json"], {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    mayFail: true,
  });
  return { ...succeeded("install", JSON.parse(stdout)), peakBytes: JSON.parse(output[3]).maxRSS * 1024 };
}

function tryRepository(repository, root) {
  const { project, palm, node } = createScratch(root);
  const ask = (...args) => JSON.parse(palm([...args, "--json"], { mayFail: true }).stdout);
  const must = (...args) => succeeded(args[0], ask(...args));
  for (const [path, text] of Object.entries(USERS_FILES)) writeFileSync(join(project, path), text);
  const before = snapshot(project);
  // The default branch, since a newest tag is often far behind.
  const source = [`${pathToFileURL(repository).href}#HEAD`, "--name", "source"];
  must("init", "--target", TARGETS);
  const offered = must("install", ...source).items;
  const found = tally(offered.map(({ kind, install }) => (install ? "elsewhere" : kind)));
  if (!offered.some(({ kind }) => kind !== "plugin"))
    return { found, installed: 0, leftOut: [], dead: [], problems: [], isChecked: true, isIdentical: true };

  // Programs are written, to test that too. Nothing here starts a harness, so none of them runs.
  const programs = offered.filter(({ program, kind, problem }) => program && kind !== "plugin" && !problem);
  const pending = programs.length > 0 ? pendingIn(ask("install", ...source, "--all", "--dry-run")) : [];
  const reviewLines = countReviewLines(palm, source, pending);
  const allowing = pending.length > 0 ? ["--allow-exec", pending.map(({ pin }) => pin).join(",")] : [];
  const { items, warnings, peakBytes } = measureInstall(node, root, [...source, "--all", ...allowing]);
  const costs = { ...sizesIn(project), peakBytes, reviewLines };
  const checked = ask("check");
  if (items.length > 0) must("remove", "source", "--all");
  return {
    found,
    installed: items.length,
    leftOut: warnings.filter(({ code }) => code === "left-out"),
    isChecked: checked.ok,
    problems: checked.items.filter(({ level }) => level === "error"),
    dead: checked.items.filter(({ code }) => DEAD_CODES.includes(code)),
    costs,
    isIdentical: snapshot(project) === before,
  };
}

function pendingIn({ warnings }) {
  return warnings.filter(({ pin }) => pin);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { details: { type: "boolean" } },
});
const folder = positionals.length === 1 ? resolve(process.env.INIT_CWD ?? ".", positionals[0]) : "";
const repositories = existsSync(folder) ? findRepositories(folder) : [];
if (repositories.length === 0) {
  console.error("Usage: npm run corpus -- <folder of git repositories> [--details]");
  process.exit(2);
}

const headings = ["Repository", ...Object.keys(COLUMNS)];
printRow(headings);
printRow(headings.map(() => "---"));
for (const repository of repositories) {
  const name = relative(folder, repository) || ".";
  const root = temporaryFolder("palm-corpus-");
  try {
    const result = tryRepository(repository, root);
    printRow([name, ...Object.values(COLUMNS).map((cellOf) => cellOf(result))]);
    const dead = result.dead.filter(({ level }) => values.details || level !== "info");
    for (const { entity, message } of [
      ...result.problems,
      ...dead,
      ...(values.details ? result.leftOut : []),
    ])
      console.error(`${name}: ${entity}: ${message}`);
    if (!result.isChecked || !result.isIdentical) process.exitCode = 1;
  } catch (error) {
    printRow([name, `FAILED: ${error.message.split("\n")[0]}`, ...headings.slice(2).fill("")]);
    process.exitCode = 1;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
