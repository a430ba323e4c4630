import { readFileSync } from "node:fs";
import { join } from "node:path";
import { install } from "../../test/live/launcher/harnesses.mjs";
import { BINARY } from "../lib/scratch.mjs";

/** All run on one Node, and `skills` needs this one. */
const NEEDS_NODE = "22.20.0";

/** Each installs every skill for Claude Code, Codex and Cursor. `files` are what a project needs first. */
export function installTools() {
  const [dotagents, skills] = ["@sentry/dotagents@1.19.0", "skills@1.7.4"].map((pin) =>
    install({ pin, needsNode: NEEDS_NODE }),
  );
  if (skills.skipped) throw new Error(`Cannot run the peers: ${skills.skipped}.`);
  const tools = {
    palm: {
      script: BINARY,
      files: { "palm.yaml": "targets: [claude, codex, cursor]\n" },
      install: (url) => ["install", url, "skill:*"],
      again: ["install"],
    },
    dotagents: {
      script: binaryOf(dotagents, "@sentry/dotagents", "dotagents"),
      files: { "agents.toml": 'version = 1\nagents = ["claude", "codex", "cursor"]\n' },
      install: (url) => ["add", `git:${url}`, "--all"],
      again: ["install"],
    },
    skills: {
      script: binaryOf(skills, "skills", "skills"),
      files: {},
      install: (url) => ["add", url, "-s", "*", "-a", "claude-code", "codex", "cursor", "-y"],
      again: ["experimental_install"],
    },
  };
  return { tools, node: skills.node };
}

function binaryOf({ installed }, name, command) {
  const folder = join(installed, "node_modules", name);
  return join(folder, JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).bin[command]);
}
