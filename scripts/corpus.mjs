// Usage: npm run corpus -- <folder of git repositories> [--details]
// Takes each repository through list, install, check and remove for six targets. It runs none of their scripts.
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { createScratch, filesIn, temporaryFolder } from "./lib/scratch.mjs";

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

function tryRepository(repository, root) {
  const { project, palm } = createScratch(root);
  const ask = (...args) => JSON.parse(palm([...args, "--json"], { mayFail: true }).stdout);
  const must = (...args) => {
    const result = ask(...args);
    if (!result.ok) throw new Error(`palm ${args[0]}: ${result.error.code} ${result.error.message}`);
    return result;
  };
  for (const [path, text] of Object.entries(USERS_FILES)) writeFileSync(join(project, path), text);
  const before = snapshot(project);
  // The default branch, since a newest tag is often far behind.
  const source = [`${pathToFileURL(repository).href}#HEAD`, "--name", "source"];
  must("init", "--target", TARGETS);
  const offered = must("install", ...source).items;
  const found = tally(offered.map(({ kind, install }) => (install ? "elsewhere" : kind)));
  if (!offered.some(({ kind }) => kind !== "plugin"))
    return { found, installed: 0, leftOut: [], isChecked: true, isIdentical: true };

  // Programs are written, to test that too. Nothing here starts a harness, so none of them runs.
  const programs = offered.filter(({ program, kind, problem }) => program && kind !== "plugin" && !problem);
  const pins = programs.length > 0 ? pinsFor(ask("install", ...source, "--all", "--dry-run")) : [];
  const { items, warnings } = must(
    "install",
    ...source,
    "--all",
    ...(pins.length > 0 ? ["--allow-exec", pins.join(",")] : []),
  );
  const checked = ask("check");
  if (items.length > 0) must("remove", "source", "--all");
  return {
    found,
    installed: items.length,
    leftOut: warnings.filter(({ code }) => code === "left-out"),
    isChecked: checked.ok,
    problems: checked.items.filter(({ level }) => level === "error"),
    isIdentical: snapshot(project) === before,
  };
}

function pinsFor({ warnings }) {
  return warnings.flatMap(({ pin }) => pin ?? []);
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

console.log(
  "| Repository | Found | Installed | Left out | Check | Tree identical |\n| --- | --- | --- | --- | --- | --- |",
);
for (const repository of repositories) {
  const name = relative(folder, repository) || ".";
  const root = temporaryFolder("palm-corpus-");
  try {
    const {
      found,
      installed,
      leftOut,
      isChecked,
      problems = [],
      isIdentical,
    } = tryRepository(repository, root);
    const why = tally(
      leftOut.map(({ message }) => REASONS.find(([pattern]) => pattern.test(message))?.[1] ?? "other"),
    );
    console.log(
      `| ${name} | ${found} | ${installed} | ${why} | ${isChecked ? "passes" : "FAILS"} | ${isIdentical ? "yes" : "NO"} |`,
    );
    for (const { entity, message } of [...problems, ...(values.details ? leftOut : [])])
      console.error(`${name}: ${entity}: ${message}`);
    if (!isChecked || !isIdentical) process.exitCode = 1;
  } catch (error) {
    console.log(`| ${name} | FAILED: ${error.message.split("\n")[0]} | | | | |`);
    process.exitCode = 1;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
