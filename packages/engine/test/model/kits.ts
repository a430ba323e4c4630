import { group, json, ROOT, script } from "../../../../apps/cli/test/support/programs";
import { skill } from "../../../../apps/cli/test/support/world";

export const TARGETS = ["claude", "codex", "copilot", "cursor", "gemini", "opencode"];
export const SOURCES = ["ant", "bee"];

/** Each source offers one thing of every shape, so every shared file can have several owners. */
export const THINGS = SOURCES.flatMap((source) =>
  [
    ["skill", `${source}-skill`, ["text", "notes"]],
    ["agent", `${source}-agent`, ["text"]],
    ["instruction", `${source}-rule`, ["text"]],
    ["hook", source, ["entry", "script"]],
    ["mcp", `${source}-local`, ["entry", "script"]],
    ["mcp", `${source}-remote`, ["entry"]],
  ].map(([kind, name, parts]) => ({ id: `${kind}:${name}`, source, kind, name, parts })),
);

export const thingOf = (id) => THINGS.find((thing) => thing.id === id);
export const isProgram = (id) => thingOf(id).parts.includes("script");

/** Every part of a thing carries a mark with its version, so a search of the disk tells what is where. */
export const markOf = (id, part, version) => `mark_${id.replace(/\W/g, "")}_${part}_${version}`;
export const MARKS = /mark_[a-z]+_[a-z]+_[a-z\d]+/g;

/** A source's files, from the version of each part of each thing that it still has. `null` deletes. */
export function filesOf(source, versions) {
  const file = (id, part, write) =>
    versions[id]?.[part] ? write(markOf(id, part, versions[id][part])) : null;
  const [tdd, helper, rule, hook, local, remote] = THINGS.filter((thing) => thing.source === source);
  const servers = Object.entries({
    [local.name]: file(local.id, "entry", (mark) => ({
      command: "sh",
      args: [`${ROOT}/bin/serve.sh`, mark],
    })),
    [remote.name]: file(remote.id, "entry", (mark) => ({
      type: "http",
      url: `https://docs.example/${mark}`,
    })),
  }).filter(([, server]) => server);
  return {
    ".claude-plugin/plugin.json": json({ name: source }),
    [`skills/${tdd.name}/SKILL.md`]: file(tdd.id, "text", (mark) => skill(tdd.name, `${mark}\n`)),
    [`skills/${tdd.name}/docs/notes.md`]: file(tdd.id, "notes", (mark) => `${mark}\n`),
    [`agents/${helper.name}.md`]: file(helper.id, "text", (mark) => skill(helper.name, `${mark}\n`)),
    [`rules/${rule.name}.md`]: file(rule.id, "text", (mark) => `${mark}\n`),
    "hooks/hooks.json": file(hook.id, "entry", (mark) =>
      json({ hooks: { PreToolUse: [group(`sh "${ROOT}/hooks/gate.sh" ${mark}`, { matcher: "Bash" })] } }),
    ),
    "hooks/gate.sh": file(hook.id, "script", (mark) => script(`echo ${mark}`)),
    ".mcp.json": servers.length > 0 ? json({ mcpServers: Object.fromEntries(servers) }) : null,
    "bin/serve.sh": file(local.id, "script", (mark) => script(`echo ${mark}`)),
  };
}

/** The targets matrix, written out again so that the model shares nothing with the adapters. */
const PLACES = {
  agent: {
    claude: [".claude/agents/<n>.md"],
    codex: [".codex/agents/<n>.toml"],
    copilot: [".github/agents/<n>.agent.md"],
    cursor: [".cursor/agents/<n>.md"],
    gemini: [".gemini/agents/<n>.md"],
    opencode: [".opencode/agents/<n>.md"],
  },
  instruction: {
    claude: [".claude/rules/<n>.md"],
    codex: ["AGENTS.md"],
    copilot: [".github/instructions/<n>.instructions.md"],
    cursor: [".cursor/rules/<n>.mdc"],
    gemini: ["GEMINI.md"],
    opencode: [".opencode/instructions/<n>.md"],
  },
  hook: {
    claude: [".claude/settings.json"],
    codex: [".codex/hooks.json"],
    copilot: [".github/hooks/<n>.json"],
    cursor: [".cursor/hooks.json"],
    gemini: [".gemini/settings.json"],
    opencode: [],
  },
  mcp: {
    claude: [".mcp.json"],
    codex: [".codex/config.toml"],
    copilot: [".mcp.json", ".vscode/mcp.json"],
    cursor: [".cursor/mcp.json"],
    gemini: [".gemini/settings.json"],
    opencode: ["opencode.json"],
  },
};

/** What a thing puts where, for these targets. A rule's line in OpenCode's list has no mark. */
export function outputsOf(id, versions, targets) {
  const { kind, name, source } = thingOf(id);
  const at = (part, paths) =>
    [...new Set(versions[part] ? paths : [])].map((path) => ({
      id,
      path: path.replace("<n>", name),
      mark: markOf(id, part, versions[part]),
    }));
  if (kind === "skill") {
    const isClaudes = (target) => target === "claude" || (target === "cursor" && targets.includes("claude"));
    const inFolders = (file) =>
      targets.map((target) => `${isClaudes(target) ? ".claude" : ".agents"}/skills/<n>/${file}`);
    return [...at("text", inFolders("SKILL.md")), ...at("notes", inFolders("docs/notes.md"))];
  }
  const places = targets.flatMap((target) => PLACES[kind][target]);
  const asset = (path) => (places.length > 0 ? [`.palm/assets/acme__${source}/${source}/${path}`] : []);
  return [
    ...at("text", places),
    ...at("entry", kind === "hook" ? [...places, ...asset("hooks/hooks.json")] : places),
    ...at("script", asset(kind === "hook" ? "hooks/gate.sh" : "bin/serve.sh")),
    ...(kind === "instruction" && targets.includes("opencode") ? [{ id, path: "opencode.json" }] : []),
  ];
}
