import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import type { Driver } from "../drivers/driver.js";
import { DRIVERS } from "../drivers/index.js";
import { CHECKS, marketplace, PLUGIN_NAMES } from "../fixtures/plugins/index.js";
import { SETTINGS } from "../fixtures/plugins/parts.js";
import { type Check, canary, type Need } from "../fixtures/plugins/plugin.js";
import type { Mock } from "../mock/server.js";
import { writeFiles } from "./files.js";
import { createMachine, type Machine } from "./machine.js";
import { obedientModel } from "./obedient-model.js";
import { runSession, type Script, type Session } from "./session.js";

const TARGETS = ["claude", "codex", "copilot", "cursor", "gemini", "opencode"];

/** More than the plugins ask for. The model stops when no order is left. */
const MAX_CALLS = 100;

/** A machine where the plugins are installed in one way. */
export interface Installation {
  machine: Machine;
  /** The folders from which a harness loads their skills and agents. */
  loadedFrom: string[];
  /** What the harness needs on its command line to load them. */
  args?: string[];
}

/** Installs each plugin by name for six targets, then adds the user's settings to palm.yaml and installs again. */
export async function installWithPalm(mock: Mock, scope: "project" | "global") {
  const machine = await createMachine(marketplace(`${mock.url}/mcp`));
  for (const { home = {} } of DRIVERS) writeFiles(machine.home, home);
  const flags = scope === "global" ? ["-g"] : [];
  const plugins = PLUGIN_NAMES.map((name) => `plugin:${name}`);
  const notes = await machine.installAllowing(machine.url, ...plugins, "--target", TARGETS.join(), ...flags);
  addSettings(join(scope === "global" ? join(machine.home, ".palm") : machine.project, "palm.yaml"));
  await machine.installAllowing(...flags);

  const root = scope === "global" ? machine.home : machine.project;
  const loadedFrom = [".agents", ".claude", ".codex", ".gemini", ".github", ".opencode"]
    .flatMap((folder) => ["skills", "agents"].map((kind) => join(root, folder, kind)))
    .filter(existsSync);
  return { machine, loadedFrom, notes };
}

function addSettings(path: string): void {
  const manifest = parse(readFileSync(path, "utf8"));
  for (const source of Object.values<{ plugins: unknown[] }>(manifest.sources)) {
    for (const [name, settings] of Object.entries(SETTINGS))
      source.plugins = source.plugins.map((entry) => (entry === name ? { name, settings } : entry));
  }
  writeFileSync(path, stringify(manifest));
}

export const checksWithout = (lacks: Need[]): Check[] =>
  CHECKS.filter(({ needs = [] }) => !needs.some((need) => lacks.includes(need)));

/** What each check showed, by its id. */
export type Outcome = Record<string, unknown[]>;

/** Runs one session in which the model starts every plugin and follows the orders of these checks. */
export async function tryPlugins(
  driver: Driver,
  { machine, loadedFrom, args = [] }: Installation,
  mock: Mock,
  checks: Check[],
  script: Script,
): Promise<Outcome> {
  const skills = PLUGIN_NAMES.map((name) => `${name}-start`);
  const model = obedientModel({ driver, skills, ids: checks.map(({ id }) => id), loadedFrom });
  const calls = Array(MAX_CALLS).fill(model);
  const agents = checks.filter(({ agent }) => agent).map(({ id }) => ({ canary: canary(id), calls }));
  const session = await runSession(driver, machine, mock, {
    ...script,
    args: [...args, ...(script.args ?? [])],
    calls,
    agents,
  });
  return Object.fromEntries(checks.map(({ id }) => [id, shownBy(session, id)]));
}

/** The values of a check's `SAW` lines and of its `X-Mark` headers, then its marks. */
export function shownBy({ requests, headers, marks }: Session, id: string): unknown[] {
  // A conversation's last request repeats all of its earlier ones.
  const lastRequests = new Map(
    requests.filter(({ tools }) => tools.length > 0).map((each) => [each.agent, each]),
  );
  const told = [...lastRequests.values()].map(({ text }) => text()).join("\n");
  const lines = [...told.matchAll(new RegExp(`SAW ${id}: \\[(.*?)\\]`, "g"))].map(([, value]) => value);
  const sent = headers.flatMap((each) => String(each["x-mark"]).split(`${id}=`).slice(1));
  return [...new Set([...lines, ...sent]), ...marks(id)];
}
