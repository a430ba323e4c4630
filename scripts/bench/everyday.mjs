import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { busyHome, homeWithPlugins, mixedPlugin, PLUGIN, smallSkills, writeAll } from "./fixtures.mjs";

export const INIT = ["init", "--target", "claude,codex,cursor"];
const SKILL_FOLDERS = [".claude", ".agents"];

/**
 * `source` gives the repository's files. `before` is run untimed, `timed` gives the measured arguments
 * of palm, and `verify` throws unless the work was done.
 */
export const EVERYDAY = {
  "install-41-skills": {
    source: () => smallSkills(41),
    before: () => [INIT],
    timed: (url) => ["install", url, "--all"],
    verify: assertSkillsCopied,
  },
  "nothing-to-do": {
    source: () => smallSkills(41),
    before: (url) => [INIT, ["install", url, "--all"]],
    timed: () => ["install"],
    verify: assertSkillsCopied,
  },
  // The same 41 skills as above: 40 from a baseline with a policy, one of them off, and one personal.
  "nothing-to-do-with-layers": {
    source() {
      const skills = smallSkills(41);
      const names = [...skills.keys()].flatMap((path) => /^skills\/(.*)\/SKILL\.md$/.exec(path)?.[1] ?? []);
      const manifest = `policy:\n  sources: ["**"]\n  servers: []\nsources:\n  ./:\n    skills: [${names.slice(1)}]\n`;
      return new Map([...skills, ["palm.yaml", manifest]]);
    },
    before: (url) => [[...INIT, "--extends", url]],
    timed(url, { palm }) {
      const { items } = JSON.parse(palm(["install", url, "--json"]).stdout);
      const [inherited, personal] = [true, false].map((is) =>
        items.find(({ installed }) => installed === is),
      );
      palm(["install", "--local", url, personal.name]);
      palm(["disable", "--local", inherited.name]);
      return ["install"];
    },
    verify: (project, files) => assertSkillsCopied(project, [...files].slice(0, -1)),
  },
  "install-plugin": {
    source: () => new Map([...smallSkills(14), ...PLUGIN]),
    before: () => [["init", "--target", "claude,codex,copilot,cursor,gemini,opencode"]],
    timed: (url, { palm }) => pinnedPluginInstall(url, palm),
    verify: (project) => readFileSync(join(project, ".palm/assets/kit/kit/hooks/start.sh")),
  },
  "check-400-skills": {
    source: () => smallSkills(400, 400),
    before: (url) => [INIT, ["install", url, "--all"]],
    timed: () => ["check", "--strict"],
    verify: assertSkillsCopied,
  },
  "scan-1000-items": {
    source: () => new Map([["README.md", "Nothing is installed.\n"]]),
    before: () => [],
    timed(_, { home }) {
      writeAll(home, busyHome());
      return ["scan", "-g"];
    },
    verify(_project, _files, stdout) {
      const count = stdout.trimEnd().split("\n").length;
      if (count !== 1000) throw new Error(`The scan found ${count} items.`);
    },
  },
  "scan-500-items-with-tokens": {
    source: () => new Map([["README.md", "Nothing is installed.\n"]]),
    before: () => [],
    timed(_, { home }) {
      writeAll(home, homeWithPlugins(home));
      return ["scan", "-g", "--tokens", "--json"];
    },
    verify(_project, _files, stdout) {
      const { size } = new Set(
        JSON.parse(stdout).items.map(({ kind, name, path }) => `${kind} ${name} ${path}`),
      );
      if (size !== 500) throw new Error(`The scan found ${size} things.`);
    },
  },
  // With `--source`, that folder takes the place of the generated plugin.
  export: {
    source: () => new Map(),
    before: () => [],
    timed(_url, { project }, folder) {
      const manifest = [".claude-plugin/plugin.json", '{ "name": "kit", "version": "1.0.0" }'];
      if (!folder) writeAll(project, new Map([...mixedPlugin(), manifest]));
      return ["export", folder ?? ".", "--out", "dist", "--json"];
    },
    verify(project, _files, stdout) {
      const { items, changes } = JSON.parse(stdout);
      const isWhole = items.length === 5 && items.every(({ entities }) => entities.length > 0);
      if (!isWhole || !changes.every(({ path }) => existsSync(join(project, "dist", path))))
        throw new Error("The export is not whole.");
    },
  },
  "preview-100-entities": {
    source: () => mixedPlugin(),
    before: () => [],
    timed: (url) => ["preview", url, "--json"],
    verify(_project, _files, stdout) {
      const { length } = JSON.parse(stdout).items;
      if (length !== 100) throw new Error(`The preview has ${length} entities.`);
    },
  },
};

/** The pin comes from a dry run, whose cache is then cleared. */
export function pinnedPluginInstall(url, palm) {
  const install = ["install", url, "plugin:kit", "--name", "kit"];
  const [{ hash }] = JSON.parse(palm([...install, "--dry-run", "--json"]).stdout).programs;
  palm(["cache", "clean"]);
  return [...install, "--allow-exec", `hook:kit@kit=${hash}`];
}

export function assertSkillsCopied(project, files) {
  for (const [path, text] of files) {
    for (const copy of SKILL_FOLDERS.map((folder) => join(project, folder, path))) {
      if (readFileSync(copy, "utf8") !== text) throw new Error(`${copy} differs from its source.`);
    }
  }
}
