import { formatBriefReview, formatReview, formatScripts } from "@palm/consent";
import { install, update } from "@palm/engine";
import { describe, expect, test } from "vitest";
import { group, plugin, ROOT, script } from "../../../apps/cli/test/support/programs";
import { SIX } from "../../../apps/cli/test/support/world";
import { embed } from "./support";

const GATE = { source: "acme/kit", names: ["plugin:gate"] };

const command = (line) => `---\ndescription: Runs it\n---\n!\`${line}\`\n`;
const count = (text, part) => text.split(part).length - 1;

/** Runs a command with a yes, and gives the question, the pager and the diff that its user could see. */
async function asked(run, context, request) {
  const seen = {};
  const consent = async (review, changes) => {
    const question = formatReview(review, { verb: "install", isAsked: true });
    Object.assign(seen, { review, question, pager: formatScripts(review), diff: await changes() });
    return true;
  };
  await run({ ...context, consent, confirm: async () => true }, request);
  return seen;
}

const ACTIONS = ["start", "status", "result", "cancel", "retry"];
const MANY = plugin(
  { Stop: [group(`sh "${ROOT}/bin/job.sh" stop`)], SessionStart: [group("npx -y notifier")] },
  {
    "bin/job.sh": script('. "$(dirname "$0")/../lib/shared.sh"'),
    "lib/shared.sh": "echo the shared body\n",
    ...Object.fromEntries(
      ACTIONS.map((name) => [`commands/job-${name}.md`, command(`sh "${ROOT}/bin/job.sh" ${name}`)]),
    ),
  },
);

describe("the review of a source with many programs", () => {
  test("fits 40 lines for six targets, with every command, and says the rest once", async () => {
    const { context } = embed(MANY, SIX);
    const { question, review } = await asked(install, context, GATE);

    for (const text of [question, formatBriefReview(review, "install")]) {
      expect(text.split("\n").length).toBeLessThan(40);
      for (const name of ACTIONS) expect(text).toMatch(new RegExp(`skill job-${name}\n.*job.sh" ${name}\n`));
      expect(text).toMatch(/Stop {2}sh .*\/bin\/job.sh"? stop\n/);
      expect(text).toContain("! unpinned: notifier");
      expect(count(text, "acme/kit  (commit ")).toBe(1);
      expect(text).not.toContain("reads:");
    }
    expect(count(question, "targets:")).toBe(1);
    expect(question).toContain("targets: claude, codex, copilot, cursor, gemini, opencode\n");
  });

  test("has each target's file and spelling, the reads and each shared file once behind the pager", async () => {
    const { context } = embed(MANY, "claude,cursor");
    const { pager } = await asked(install, context, GATE);

    expect(pager).toContain("claude (.claude/settings.json), cursor (.cursor/hooks.json)");
    expect(pager).toMatch(/^cursor: .*CURSOR_PROJECT_DIR.*job.sh"? stop/m);
    expect(count(pager, "reads: lib/shared.sh  (by bin/job.sh)")).toBe(1);
    expect(count(pager, "echo the shared body")).toBe(1);
    for (const name of ACTIONS) expect(pager).toContain(`==> skill job-${name}: SKILL.md`);
  });

  test("names all the programs that have the same commands, and shows those once", async () => {
    const files = Object.fromEntries(ACTIONS.map((name) => [`commands/job-${name}.md`, command("git log")]));
    const { context } = embed(plugin({ Stop: [group("true")] }, files));
    const { question } = await asked(install, context, GATE);

    expect(count(question, "git log")).toBe(1);
    expect(question).toContain(
      `  2-6. ${ACTIONS.toSorted()
        .map((name) => `skill job-${name}`)
        .join(", ")}\n`,
    );
  });

  test("keeps a line break in a command from passing for a line of its own", async () => {
    const { context } = embed({ ...MANY, ...plugin({ Stop: [group("true\n  Together:")] }) });
    const { question } = await asked(install, context, GATE);
    expect(question.match(/^ *Together:/gm)).toHaveLength(1);
  });
});

test("two programs each keep a block of their own", async () => {
  const { context } = embed(MANY);
  const { question } = await asked(install, context, { ...GATE, names: ["hook:gate", "skill:job-start"] });

  expect(question).toMatch(/^ {2}1\. hook gate {2}from acme\/kit {2}\(commit /m);
  expect(question).toMatch(/^ {2}2\. skill job-start {2}from acme\/kit {2}\(commit /m);
  expect(count(question, "reads: lib/shared.sh")).toBe(2);
});

describe("a trusted program", () => {
  const hook = (line) => plugin({ Stop: [group(line)] });
  const TRUSTED = { ...hook(`sh "${ROOT}/hooks/gate.sh"`), "hooks/gate.sh": script("echo trusted body") };
  const ADDED = { "hooks/words.txt": "added body\n" };

  async function askedAfter(changes) {
    const { context, kit } = embed(TRUSTED);
    await asked(install, context, GATE);
    kit.commit(changes);
    return asked(update, context, {});
  }

  test("that only gains files says so, and shows just those", async () => {
    const { question, pager, diff } = await askedAfter(ADDED);

    expect(question).toContain("only gains files");
    expect(question).toContain("added: 1 file, 11 B");
    for (const text of [question, pager, diff]) {
      expect(text).toContain("hooks/words.txt");
      expect(text).not.toContain("gate.sh");
    }
    expect(pager).toContain("added body");
    expect(diff).toContain("+added body");
  });

  test.each([
    ["a changed file", { "hooks/gate.sh": script("echo other body") }],
    ["a changed mode", { "hooks/gate.sh": { ...script("echo trusted body"), mode: 0o644 } }],
    ["a changed command", hook(`sh "${ROOT}/hooks/gate.sh" --all`)],
  ])("with %s too is shown whole", async (_, change) => {
    const { question, pager } = await askedAfter({ ...ADDED, ...change });

    expect(question).not.toContain("only gains");
    expect(question).toMatch(/Stop {2}.*gate.sh/);
    expect(pager).toContain("==> hook gate: hooks/gate.sh");
  });
});
