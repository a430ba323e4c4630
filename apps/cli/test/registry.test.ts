import { expect, test } from "vitest";
import {
  NAME,
  named,
  npm,
  positional,
  SECRET,
  serveRegistry,
} from "../../../packages/engine/test/registry/support";
import { onTerminal } from "./support/terminal";
import { createWorld } from "./support/world";

const release = (version) => {
  const packageArguments = [
    positional({ valueHint: "team", isRequired: true }),
    named("--mode", { isRequired: true, choices: ["ro", "rw"], default: "rw" }),
  ];
  return {
    version,
    packages: [npm(version, { packageArguments, environmentVariables: [{ name: "NOTES_KEY", ...SECRET }] })],
  };
};

test("a registry's server is installed by answering questions, and updated by pasting what palm prints", async () => {
  const registry = await serveRegistry(release("1.0.0"));
  const world = createWorld();
  const { project, env } = world;
  env.PALM_MCP_REGISTRY = registry.url;
  project.write({ "palm.yaml": "targets: [claude]\n" });
  const argsOf = (name) => JSON.parse(project.read(".mcp.json")).mcpServers[name].args;

  const { code, screen } = await onTerminal(
    world,
    ["install", "mcp", NAME, "--as", "mine"],
    ["red", "", "y"],
  );
  expect([code, screen]).toEqual([0, expect.stringContaining("export NOTES_KEY=")]);
  expect(argsOf("mine")).toEqual(["-y", "@example/notes@1.0.0", "red", "--mode", "rw"]);

  registry.entries.push(release("1.1.0"));
  const typed = ["--env", "NOTES_KEY=sesame", "--arg", "team=it's; blue", "--json"];
  const asked = await project.palm("install", "mcp", NAME, ...typed);
  expect(asked.output).not.toContain("sesame");
  expect((await project.paste(asked.json().error.hint.split("then:")[1])).code).toBe(0);
  expect(argsOf("mine")).toEqual(["-y", "@example/notes@1.1.0", "it's; blue", "--mode", "rw"]);
});
