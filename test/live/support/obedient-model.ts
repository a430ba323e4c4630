import { readdirSync, readFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { Driver } from "../drivers/driver.js";
import type { Call } from "../mock/apis.js";
import type { Step } from "../mock/server.js";

const ORDER = /DO ([\w-]+) (run|skill|agent|tool|read) (?:`([^`\n]+)`|\[this\]\(([^\n]+?)\))/g;

interface Task {
  driver: Driver;
  /** The skills to load unasked. */
  skills: string[];
  /** The ids of the orders to follow. */
  ids: string[];
  /** The folders from which the harness loads skills and agents. */
  loadedFrom: string[];
}

/**
 * A model that loads the skills, and follows each `DO <id> <verb> <what>` line that reaches it, once and to the
 * letter. It knows no name or path of its own, so it works with whatever an installer rewrites those to.
 */
export function obedientModel({ driver, skills, ids, loadedFrom }: Task): Step {
  const unloaded = [...skills];
  const followed = new Set<string>();

  const verbs: Record<string, (what: string, told: string, line: string) => Call | undefined> = {
    run: (command) => driver.shell(command),
    skill: (name, told) => driver.useSkill?.(name.replace(/^[/$]/, ""), told),
    agent: (name) => driver.delegate?.(name),
    tool: (name) => toolCall(driver, name),
    read: (target, _told, line) => driver.shell(readCommand(target, line, loadedFrom)),
  };

  return ({ text, agent }) => {
    const told = text();
    for (const [line, id = "", verb = "", quoted, linked] of told.matchAll(ORDER)) {
      if (followed.has(line) || !ids.includes(id)) continue;
      followed.add(line);
      const call = verbs[verb]?.(quoted ?? linked ?? "", told, line);
      if (call) return call;
    }
    while (!agent && unloaded.length > 0) {
      const call = driver.useSkill?.(unloaded.shift() ?? "", told);
      if (call) return call;
    }
    return undefined;
  };
}

/** Takes Claude Code's name for a server's tool to mean that server and tool, in the harness's own spelling. */
function toolCall(driver: Driver, written: string): Call | undefined {
  const [, name, tool] = written.match(/^mcp__(.+)__(.+)$/) ?? [];
  return name && tool ? driver.serverCall?.({ name, tool }) : { name: written, input: {} };
}

/** A relative link starts from the file that has it. It must lead somewhere from each such file. */
function readCommand(target: string, line: string, folders: string[]): string {
  const path = decodeURI(target.replace(/^<(.*)>$/, "$1"));
  const paths = isAbsolute(path) ? [path] : filesWith(line, folders).map((file) => join(dirname(file), path));
  return [...paths.map((each) => `test -f "${each}"`), `cat "${paths[0]}"`].join(" && ");
}

const filesWith = (line: string, folders: string[]): string[] =>
  folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) => readFileSync(file, "utf8").includes(line));
