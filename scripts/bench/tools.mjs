import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { install } from "../../test/live/launcher/harnesses.mjs";
import { BINARY } from "../lib/scratch.mjs";

/** All run on one Node, and `skills` needs this one. */
const NEEDS_NODE = "22.20.0";

/** palm as its users get it: from its tarball, outside the checkout. */
function packedPalm(folder) {
  mkdirSync(folder, { recursive: true });
  const cli = dirname(dirname(BINARY));
  const pack = ["pack", "--silent", "--ignore-scripts", "--pack-destination", folder];
  const tarball = execFileSync("npm", pack, { cwd: cli, encoding: "utf8" }).trim();
  execFileSync("tar", ["-xzf", tarball], { cwd: folder });
  return join(folder, "package/dist/palm.js");
}

/** Each installs every skill, or one, for Claude Code, Codex and Cursor. `files` are what a project needs first. */
export const TOOLS = {
  palm: {
    files: { "palm.yaml": "targets: [claude, codex, cursor]\n" },
    install: (url, skill = "*") => ["install", url, `skill:${skill}`],
    again: ["install"],
  },
  dotagents: {
    files: { "agents.toml": 'version = 1\nagents = ["claude", "codex", "cursor"]\n' },
    install: (url, skill = "--all") => ["add", `git:${url}`, skill],
    again: ["install"],
  },
  skills: {
    files: {},
    install: (url, skill = "*") => ["add", url, "-s", skill, "-a", "claude-code", "codex", "cursor", "-y"],
    again: ["experimental_install"],
  },
};

/** Gives each tool's script, and the Node that runs them all. */
export function installTools(folder) {
  const [dotagents, skills] = ["@sentry/dotagents@1.19.0", "skills@1.7.4"].map((pin) =>
    install({ pin, needsNode: NEEDS_NODE }),
  );
  if (skills.skipped) throw new Error(`Cannot run the peers: ${skills.skipped}.`);
  const scripts = {
    palm: packedPalm(folder),
    dotagents: binaryOf(dotagents, "@sentry/dotagents", "dotagents"),
    skills: binaryOf(skills, "skills", "skills"),
  };
  return { scripts, node: skills.node };
}

function binaryOf({ installed }, name, command) {
  const folder = join(installed, "node_modules", name);
  return join(folder, JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).bin[command]);
}
