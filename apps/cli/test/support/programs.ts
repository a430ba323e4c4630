import { join } from "node:path";
import { expect } from "vitest";
import { lockOf, readToml, refuses } from "./checks";
import { createWorld, executable, run, SIX, skill } from "./world";

export const ROOT = "${CLAUDE_PLUGIN_ROOT}";

export const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
export const script = (...lines) => executable(["#!/bin/sh", ...lines, ""].join("\n"));

/** A group of one command in Claude Code's dialect. Keys other than `matcher` go on the handler. */
export const group = (command, { matcher, ...keys } = {}) => ({
  matcher,
  hooks: [{ type: "command", command, ...keys }],
});

/** A source that is one plugin, `gate`, with these events in its hook file and these further files. */
export const plugin = (hooks, files = {}) => ({
  ".claude-plugin/plugin.json": json({ name: "gate", version: "1.0.0" }),
  "hooks/hooks.json": json({ hooks }),
  ...files,
});

/** The plugin `gate`, which runs these commands on `Stop`. */
export const onStop = (commands, files) => plugin({ Stop: commands.map((command) => group(command)) }, files);

/** The plugin `gate`: a skill, and a hook whose script prints `gate ran`. */
export const GATE = plugin(
  { PreToolUse: [group(`sh "${ROOT}/hooks/gate.sh"`, { matcher: "Bash" })] },
  { "hooks/gate.sh": script("echo gate ran"), "skills/tdd/SKILL.md": skill("tdd") },
);

export const servers = (mcpServers) => ({ ".mcp.json": json({ mcpServers }) });

export const SERVER = {
  ...servers({ helper: { command: "node", args: [`${ROOT}/server.js`] } }),
  "server.js": "console.log('helper ran');\n",
};

/** Expects an install to stop for want of consent. */
export const asks = (project, ...args) => refuses(project, "E_UNTRUSTED_EXEC", "install", ...args);

/** Like `withKit`, in a project whose path breaks a command that is quoted carelessly. */
export function withAwkwardPath(files, targets = SIX) {
  const world = createWorld({ projectName: "it's my project" });
  world.project.write({ "palm.yaml": `targets: [${targets}]\n`, "src/deep/keep": "" });
  return { ...world, kit: world.source("acme/kit", files) };
}

/** The two commands that `E_UNTRUSTED_EXEC` offers, and the value of `--allow-exec` in the second. */
export function consentLines({ stderr }) {
  const line = (label) => new RegExp(`^ +${label}: +(palm .+)$`, "m").exec(stderr)?.[1];
  const allow = line("then");
  return {
    review: line("review"),
    allow,
    pins: /--allow-exec (?:'([^']+)|"([^"]+)|(\S+))/.exec(allow)?.slice(1).join(""),
  };
}

/** Runs palm, which must ask for consent, and gives the result of running it again with that consent. */
export async function allowing(project, ...args) {
  const asked = await project.palm(...args.filter((arg) => arg !== "--json"));
  expect(asked.stderr).toContain("E_UNTRUSTED_EXEC");
  const options = typeof args.at(-1) === "object" ? [args.pop()] : [];
  return project.ok(...args, "--allow-exec", consentLines(asked).pins, ...options);
}

/** The hashes that the lock trusts. */
export function trustOf(project) {
  const found = (value) =>
    Object.entries(value ?? {}).flatMap(([key, inner]) => {
      if (key === "trust") return inner;
      return typeof inner === "object" ? found(inner) : [];
    });
  return found(lockOf(project));
}

export function configOf(project, path) {
  if (!project.has(path)) return {};
  return path.endsWith(".toml") ? readToml(project.read(path)) : JSON.parse(project.read(path));
}

export const HOOK_FILES = {
  claude: ".claude/settings.json",
  codex: ".codex/hooks.json",
  copilot: ".github/hooks/gate.json",
  cursor: ".cursor/hooks.json",
  gemini: ".gemini/settings.json",
};

/** A target's installed handlers, flat, each with its `event` and `matcher` and its shell line as `command`. */
export function handlersOf(project, target, path = HOOK_FILES[target]) {
  return Object.entries(configOf(project, path).hooks ?? {}).flatMap(([event, entries]) =>
    entries.flatMap(({ hooks = [{}], ...outer }) =>
      hooks.map((inner) => {
        const { bash, ...handler } = { event, ...outer, ...inner };
        return bash ? { ...handler, command: bash } : handler;
      }),
    ),
  );
}

const PROJECT_VARIABLES = {
  claude: ["CLAUDE_PROJECT_DIR"],
  codex: [],
  copilot: ["CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR"],
  cursor: ["CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR"],
  gemini: ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"],
};

/** Runs a handler with the variables that its harness sets, and gives what it printed. */
export async function fire({ project, env }, target, handler, { cwd = "", input } = {}) {
  const variables = Object.fromEntries(PROJECT_VARIABLES[target].map((name) => [name, project.path]));
  const isCopilot = target === "copilot";
  const { output } = await run("sh", ["-c", handler.command], {
    cwd: join(project.path, (isCopilot && handler.cwd) || cwd),
    env: { ...env, ...variables, ...(isCopilot && handler.env) },
    input,
  });
  return output.trim();
}

/** What each of a target's installed hooks prints, without the empty reply of a bridge. */
export const fireAll = (world, target, options) =>
  Promise.all(
    handlersOf(world.project, target).map(async (handler) =>
      (await fire(world, target, handler, options)).replace(/^\{\}\n/, ""),
    ),
  );

const SERVER_FILES = {
  claude: [".mcp.json", "mcpServers"],
  codex: [".codex/config.toml", "mcp_servers"],
  vscode: [".vscode/mcp.json", "servers"],
  cursor: [".cursor/mcp.json", "mcpServers"],
  gemini: [".gemini/settings.json", "mcpServers"],
  opencode: ["opencode.json", "mcp"],
};

/** One server's entry in each harness's file. Copilot CLI reads Claude Code's. */
export const entriesOf = (project, name) =>
  Object.fromEntries(
    Object.entries(SERVER_FILES).map(([reader, [path, key]]) => [
      reader,
      configOf(project, path)[key]?.[name],
    ]),
  );
