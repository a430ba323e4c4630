import { expect, test } from "vitest";
import { COMMANDS } from "../src/command-table";
import { refuses } from "./support/checks";
import { script } from "./support/programs";
import { BINARY, createWorld, TRIO, withKit } from "./support/world";

test.each(["", ...COMMANDS.map(({ name }) => name)])("palm %s --help fits in 80 columns", async (name) => {
  const { stdout } = await createWorld().project.ok(...(name ? [name] : []), "--help");
  expect(stdout).toContain(`Usage: palm ${name}`);
  expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
});

test("the top-level help groups the commands by job", async () => {
  const { stdout } = await createWorld().project.ok("--help");
  const groups = [...stdout.matchAll(/^(\w.*):\n((?: {2}[a-z]+ {2}.*\n)+)/gm)].map(
    ([, heading, lines]) => `${heading}: ${lines.match(/(?<=^ {2})\w+/gm).join(" ")}`,
  );
  expect(groups).toEqual([
    "Find and install: init search install remove list describe",
    "Stay current: update outdated check",
    "Change or write your own: diff patch create",
    "Manage what is already there: scan disable enable adopt import",
    "Publish a plugin: preview export",
    "Other commands: cache completion schema help",
  ]);
});

test("outdated takes --local, and its hint stays in that layer", async () => {
  const { project, kit } = withKit(TRIO, "claude");
  await project.ok("install", "--local", "acme/kit", "tdd");
  kit.commit();
  const { code, hint } = await project.palm("outdated", "--local", "--exit-code");
  expect([code, hint]).toEqual([1, "palm update --local"]);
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

test("bash completes commands, flags, targets and installed names", async () => {
  const { project, home } = withKit(TRIO, "claude");
  await project.ok("install", "acme/kit", "--all");
  home.write({
    "bin/palm": script(`exec "${process.execPath}" "${BINARY}" "$@"`),
    "try.bash": `PATH=~/bin:$PATH; source <(palm completion bash)
      function=$(complete -p palm | sed 's/.*-F \\([^ ]*\\).*/\\1/')
      for line in "outd" "check --str" "init --target cod" "rm rev" "update ac"; do
        COMP_WORDS=(palm $line); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); $function; echo "\${COMPREPLY[*]}"
      done`,
  });
  const { output } = await project.paste('bash "$HOME/try.bash"');
  expect(output.trim().split("\n")).toEqual(["outdated", "--strict", "codex", "reviewer", "acme/kit"]);
  for (const shell of ["zsh", "fish"])
    expect((await project.ok("completion", shell)).stdout).toContain("outdated");
  await refuses(project, "E_USAGE", "completion", "csh");
});
