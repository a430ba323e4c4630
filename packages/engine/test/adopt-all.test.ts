import { adopt, disable } from "@palm/engine";
import { expect, test } from "vitest";
import { savedState } from "../../../apps/cli/test/support/checks";
import { group, json } from "../../../apps/cli/test/support/programs";
import { agent, skill } from "../../../apps/cli/test/support/world";
import { embed } from "./support";

const labels = ({ items }) => items.map(({ kind, name }) => `${kind}:${name}`).sort();
const leftOut = ({ notes }) =>
  notes
    .filter(({ code }) => code === "left-out")
    .map(({ entity }) => entity)
    .sort();

const HAND_MADE = {
  ".claude/skills/tdd/SKILL.md": skill("tdd"),
  ".claude/skills/split/SKILL.md": skill("split", "Claude's.\n"),
  ".agents/skills/split/SKILL.md": skill("split", "Codex's.\n"),
  ".agents/skills/split/extra.md": "Only here.\n",
  ".claude/skills/huge/SKILL.md": skill("huge"),
  ...Object.fromEntries(
    Array.from({ length: 201 }, (_, index) => [`.claude/skills/huge/${index}.md`, "Text.\n"]),
  ),
  ".claude/agents/reviewer.md": agent("reviewer"),
  ".gemini/commands/ship.toml": 'description = "Ships"\nprompt = "Ship {{args}}."\n',
  ".claude/settings.local.json": json({ hooks: { Stop: [group("sh mine.sh")] } }),
  "CLAUDE.md": "Main.\n",
  "db/CLAUDE.md": "Database.\n",
};

test("all takes what can be adopted, and leaves the rest where it is with a reason", async () => {
  const { project, context } = embed({}, "claude,codex,gemini");
  project.write(HAND_MADE);
  const report = await adopt(context, { all: true });
  expect(labels(report)).toEqual(["agent:reviewer", "skill:ship", "skill:tdd"]);
  expect(leftOut(report)).toEqual(["hook:mine", "skill:huge", "skill:split"]);
  expect(project.read(".claude/skills/ship/SKILL.md")).toContain("Ship $ARGUMENTS.");
  const untouched = Object.keys(HAND_MADE).filter((path) => /split|huge|local|CLAUDE/.test(path));
  expect(untouched.map(project.read)).toEqual(untouched.map((path) => HAND_MADE[path]));
});

test("from settles differing copies with a backup of the other, and with all leaves nothing else out", async () => {
  const { project, home, context } = embed({}, "claude,codex,gemini");
  project.write(HAND_MADE);
  const report = await adopt(context, { all: true, from: "claude" });
  expect(labels(report)).toEqual(["agent:reviewer", "skill:ship", "skill:split", "skill:tdd"]);
  expect(project.read(".agents/skills/split/SKILL.md")).toContain("Claude's.");
  expect(project.has(".agents/skills/split/extra.md")).toBe(false);
  expect(JSON.stringify(savedState(home))).toMatch(/Codex's\..*Only here\.|Only here\..*Codex's\./);
});

test("all leaves what is switched off, and does not warn of it", async () => {
  const { project, context } = embed({}, "claude");
  project.write({ ".claude/skills/tdd/SKILL.md": skill("tdd"), ".claude/skills/old/SKILL.md": skill("old") });
  await disable(context, { names: ["old"] });
  const report = await adopt(context, { all: true });
  expect(labels(report)).toEqual(["skill:tdd"]);
  expect(report.notes.filter(({ entity }) => entity === "skill:old")).toMatchObject([
    { level: "info", code: "kept" },
  ]);
});
