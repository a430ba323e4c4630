import { COMMON_ACCESS, defineTarget, writePlain } from "@palm/targets";
import { describe, expect, test } from "vitest";
import { adapterContract } from "../src";

const SERVERS = { format: "json", at: ["servers"], holds: "keys" };
const HOOKS = { format: "json", at: ["hooks"], holds: "items", identity: ["matcher", "command"] };
const both = (path) => ({ project: `.acme/${path}`, global: `<acme>/${path}` });

const FORMAT = {
  container: SERVERS,
  reference: (name) => `\${${name}}`,
  write: (server) => ({ type: server.transport, ...writePlain(server, { url: server.url }) }),
};

/** A made-up harness, described as someone outside palm would. */
const ACME = defineTarget({
  id: "acme",
  name: "Acme",
  checked: "1.0",
  homes: { acme: { default: ".acme" } },
  signs: { project: [".acme"], global: ["<acme>"] },
  skills: { places: both("skills/<n>"), rejects: [] },
  agents: {
    places: both("agents/<n>.md"),
    recognises: () => false,
    names: /./,
    access: COMMON_ACCESS,
  },
  instructions: {
    places: both("rules/<n>.md"),
    activations: ["always", "glob"],
    format: {
      keys: ["files"],
      read: ({ files }) => ({ activation: files ? "glob" : "always", globs: files ?? [] }),
    },
    write: ({ globs }) => (globs.length > 0 ? `files: ${JSON.stringify(globs)}\n` : ""),
  },
  hooks: {
    places: both("hooks.json"),
    container: HOOKS,
    shape: "flat",
    events: [["PreToolUse", "before"]],
    ownEvents: [],
    tools: [["shell", "run"]],
    matchers: {},
    keys: { command: "command", typed: false, options: [] },
    projectDir: '"$ACME_DIR"',

    pluginVariables: [],
  },
  servers: [{ places: both("mcp.json"), format: FORMAT }],
  loads: [],
});

describe("an outside adapter", () => {
  test.each(adapterContract(ACME))("$name", ({ run }) => run());
});

const changed = (kind, change) => ({ [kind]: { ...ACME[kind], ...change } });
const withFormat = (change) => ({
  servers: [{ places: both("mcp.json"), format: { ...FORMAT, ...change } }],
});
const writing = (change) => withFormat({ write: (server) => FORMAT.write({ ...server, ...change(server) }) });
const counter = { count: 0 };

test.each([
  ["a built-in id", { id: "kiro" }, "its names", /has this id/],
  ["another's token", { homes: { kiro: { default: ".acme" } } }, "its names", /<kiro> stands for another/],
  ["an undefined token", { homes: {} }, "its paths", /starts at no home/],
  ["a path that leaves", changed("skills", { places: both("../../<n>") }), "its paths", /not a safe path/],
  ["one file for all agents", changed("agents", { places: both("agent.md") }), "its paths", /every agent/],
  [
    "JSON in a TOML file",
    { servers: [...ACME.servers, { places: both("mcp.toml"), format: FORMAT }] },
    "project: each kind",
    /mcp\.toml/,
  ],
  [
    "broken frontmatter",
    changed("instructions", { write: () => "files: [\n" }),
    "project: each kind",
    /faulty/,
  ],
  ["a counter", writing(() => ({ env: { RUN: `${counter.count++}` } })), "global: two machines", /RUN/],
  [
    "a render that varies",
    writing(() => ({ env: { RUN: `${counter.count++}` } })),
    "project: check",
    /differs|other-command/,
  ],
  [
    "a place that it does not load",
    { loads: ACME.loads.filter(({ kind }) => kind !== "skill") },
    "global: scan",
    /skill:sample/,
  ],
  [
    "a silently dropped tool list",
    changed("agents", {
      access: { ...ACME.agents.access, write: () => ({ data: {}, widened: [], lost: [] }) },
    }),
    "project: an agent",
    /gained the tool write without a note/,
  ],
  [
    "an activation that it cannot write",
    changed("instructions", { activations: ["always", "glob", "manual"] }),
    "project: a rule",
    /manual reads back as always/,
  ],
  [
    "an unquoted description",
    changed("instructions", { write: ({ description }) => `description: ${description}\n` }),
    "project: odd text in an agent or a rule",
    /faulty frontmatter/,
  ],
  [
    "values that the harness runs",
    withFormat({ codeIn: ({ env = {} }) => Object.values(env).filter((value) => value.startsWith("!")) }),
    "project: odd text in a server",
    /would run !/,
  ],
  [
    "a lost reference",
    withFormat({ reference: (name) => name }),
    "project: no literal secret",
    /no reference/,
  ],
  ["an unquoted folder", changed("hooks", { projectDir: "$ACME_DIR" }), "project: a hook's", /did not run/],
  [
    "arguments joined by spaces",
    writing(({ args }) => ({ args: args.join(" ").split(" ") })),
    "project: a stdio server",
    /did not run/,
  ],
])("an adapter with %s fails", async (_, change, clause, message) => {
  const { run } = adapterContract({ ...ACME, ...change }).find(({ name }) => name.startsWith(clause));
  await expect(run()).rejects.toThrow(message);
});
