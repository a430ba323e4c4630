import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { assertSkillsCopied, INIT, pinnedPluginInstall } from "./everyday.mjs";
import { claudeState, hookPlugin, smallSkills, writeAll } from "./fixtures.mjs";

const WORK = {
  install: { sizes: [400, 4000], unit: "skills", scenario: installSkills },
  check: { sizes: [400, 4000], unit: "small-skills", scenario: checkSkills },
  remove: { sizes: [400, 4000], unit: "skills", scenario: removeSkills },
  add: { sizes: [50, 500], unit: "hooks", scenario: installHooks },
  "add-server-to": { sizes: [2, 20], unit: "mb", scenario: declareServer },
};

/** Each piece of work at two sizes, the second ten times the first. */
export const GROWTH = Object.fromEntries(
  Object.entries(WORK).flatMap(([verb, { sizes, unit, scenario }]) =>
    sizes.map((size) => [`${verb}-${size}-${unit}`, scenario(size)]),
  ),
);

function installSkills(count) {
  return {
    source: () => smallSkills(count),
    before: () => [INIT],
    timed: (url) => ["install", url, "--all"],
    verify: assertSkillsCopied,
  };
}

function checkSkills(count) {
  return {
    ...installSkills(count),
    before: (url) => [INIT, ["install", url, "--all", "--name", "kit"]],
    timed: () => ["check"],
  };
}

function removeSkills(count) {
  return {
    ...checkSkills(count),
    timed: () => ["remove", "kit", "--all"],
    verify(project) {
      if (existsSync(join(project, ".claude/skills/skill-1"))) throw new Error("A skill is left.");
    },
  };
}

function installHooks(count) {
  return {
    source: () => hookPlugin(count),
    before: () => [INIT],
    timed: (url, { palm }) => pinnedPluginInstall(url, palm),
    verify: (project) => assertHas(join(project, ".claude/settings.json"), `check-${count}.sh`),
  };
}

function declareServer(megabytes) {
  return {
    source: () => new Map([["README.md", "Nothing is installed from here.\n"]]),
    before: () => [["init", "-g", "--target", "claude"]],
    timed(_, { home }) {
      writeAll(home, [[".claude.json", claudeState(megabytes)]]);
      return ["install", "-g", "mcp", "docs", "--url", "https://docs.example.com/mcp"];
    },
    verify: (_project, _files, _stdout, home) => assertHas(join(home, ".claude.json"), "docs.example.com"),
  };
}

function assertHas(path, text) {
  if (!readFileSync(path, "utf8").includes(text)) throw new Error(`${path} lacks ${text}.`);
}
