import { expect, test } from "vitest";
import { COMMANDS } from "../src/command-table";
import { createWorld, TRIO, withKit } from "./support/world";

test.each(["", ...COMMANDS.map(({ name }) => name)])("palm %s --help fits in 80 columns", async (name) => {
  const { stdout } = await createWorld().project.ok(...(name ? [name] : []), "--help");
  expect(stdout).toContain(`Usage: palm ${name}`);
  expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
});

test("a shared flag is worded for its command, in the help and in fish's completions", async () => {
  const { project } = createWorld();
  const words = "change the targets of an existing palm.yaml";
  expect((await project.ok("init", "--help")).stdout).toContain(words);
  expect((await project.ok("completion", "fish")).stdout).toContain(`init' -l force -d '${words}'`);
});

test("a flag that does nothing for a command is accepted, but not advertised", async () => {
  const { project } = withKit(TRIO, "claude");
  await project.ok("install", "acme/kit", "tdd");
  expect((await project.ok("remove", "--help")).stdout).not.toContain("--yes");
  await project.ok("remove", "tdd", "--yes");
  expect(project.has(".claude/skills/tdd")).toBe(false);
});
