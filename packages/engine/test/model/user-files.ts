import { readToml } from "../../../../apps/cli/test/support/checks";

const HOOK = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo own"}]}';
const SERVER = '"own": {"url": "https://own.example/mcp"}';

/** Shared files as people write them. What stands between « and » must stay in one piece. */
export const USER_FILES = {
  "AGENTS.md": "«# Ours\n\nBe kind.  \nNo final newline»",
  "GEMINI.md": "«# Ours\r\n\r\nBe brief.\r\n»",
  ".claude/settings.json": `{«\n\t"ratio": 1.0»,\n\t"hooks": {"PreToolUse": [«${HOOK}»]}\n}`,
  ".codex/hooks.json": `{"hooks": {"PreToolUse": [«${HOOK}»]}}\n`,
  ".codex/config.toml":
    "«# Ours\nratio = 1.0 # why\n»\n«[mcp_servers.own]\nurl = 'https://own.example/mcp' # ours»\n",
  ".cursor/hooks.json": '{ «"version": 1» }\n',
  ".cursor/mcp.json": `{\r\n    "mcpServers": {\r\n        «${SERVER}»\r\n    }\r\n}\r\n`,
  ".gemini/settings.json": '{«\n  // Ours\n  "theme": "dark"»\n}\n',
  ".mcp.json": `{"mcpServers": {«${SERVER}»}, «"big": 12345678901234567890»}`,
  ".vscode/mcp.json": '{«\n  /* none yet */\n  "inputs": []»\n}\n',
  "opencode.json": '{\n  "instructions": [«"docs/own.md"»]\n}\n',
};

/** One of those as it is without palm. `isExact` says that it must come back byte for byte. */
export function ownFile(path) {
  const marked = USER_FILES[path];
  return { text: marked.replace(/[«»]/g, ""), phrases: marked.match(/(?<=«)[^»]+/g), isExact: true };
}

/** One more setting or sentence of the user's: the `phrase`, and how to `add` it to a file that may not exist. */
export function additionTo(path, serial, atEnd) {
  if (path.endsWith(".json")) {
    const phrase = `"own${serial}":  1.50`;
    const add = (text) => (text === undefined ? `{ ${phrase} }\n` : text.replace("{", `{ ${phrase},`));
    return { phrase, add };
  }
  const isToml = path.endsWith(".toml");
  const table = `[own${serial}]\nsize = 0x10 # why`;
  const phrase = isToml ? (atEnd ? table : `own${serial} = 0x10`) : `Our sentence ${serial}.`;
  return { phrase, add: (text = "") => (atEnd ? `${text}\n${phrase}\n` : `${phrase}\n${text}`) };
}

const sorted = (items) => items.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));

/** What a shared file says, without the order of its merged entries. Any other file counts byte for byte. */
export function meaningOf(path, text) {
  if (!(path in USER_FILES)) return text;
  if (path.endsWith(".toml")) return readToml(text);
  if (path.endsWith(".md")) {
    const pieces = text.match(/<!-- palm:begin[\s\S]*?<!-- palm:end.*?-->|\S.*/g) ?? [];
    return sorted(pieces.map((piece) => piece.replaceAll("\r", "")));
  }
  const isMerged = (key) => /^(PreToolUse|BeforeTool|instructions)$/i.test(key);
  const bare = text.replace(/^ *(\/\/.*|\/\*.*\*\/)$/gm, "");
  // An empty group only holds a position for Codex.
  const entries = (list) => sorted(list.filter((entry) => entry.hooks?.length !== 0));
  const value = JSON.parse(bare, (key, inner) => (isMerged(key) ? entries(inner) : inner));
  // Cursor needs its `version`, so that stays in a file which palm began and the user went on with.
  return path === ".cursor/hooks.json" ? { version: 1, ...value } : value;
}
