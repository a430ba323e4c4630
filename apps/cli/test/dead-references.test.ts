import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { refuses } from "./support/checks";
import { allowing, group, json, ROOT, script, servers } from "./support/programs";
import { screenOf } from "./support/screen";
import { agent, skill, withKit } from "./support/world";

const KIT = {
  ".claude-plugin/plugin.json": json({ name: "kit" }),
  "agents/scout.md": agent("scout"),
  "skills/tdd/SKILL.md": skill("tdd"),
};
const BROKEN = {
  ...KIT,
  "skills/draft/SKILL.md": skill(
    "draft",
    "Run /kit:gone.\nSee [it](references/gone.md).\nUse ${user_config.tone}.\n",
  ),
};

const findingsOf = async (project, ...args) => (await project.ok("check", "--json", ...args)).json().items;
const lineOf = (text, word) => text.split("\n").findIndex((line) => line.includes(word)) + 1;

test.each([[[]], [["-g"]]])("a well-made plugin has no finding in check %j or preview", async (flags) => {
  const { project } = withKit({
    ...KIT,
    ...servers({ db: { url: "https://db.example.com" } }),
    "hooks/hooks.json": json({
      hooks: {
        PreToolUse: [
          group(`sh "${ROOT}/run.sh" "\${CLAUDE_PLUGIN_DATA}"`, { matcher: "mcp__plugin_kit_db__.*" }),
        ],
      },
    }),
    "run.sh": script("exit 0"),
    "shared/done.md": "Done.\n",
    "skills/draft/notes.md": "Notes.\n",
    "skills/draft/SKILL.md": skill(
      "draft",
      `Start kit:scout, and call mcp__plugin_kit_db__query.\nSee [a](../../shared/done.md) and [b](../tdd/SKILL.md).\nRun \`sh ${ROOT}/run.sh \${CLAUDE_SKILL_DIR}/notes.md\`.\n`,
    ),
  });
  if (flags.length > 0) await project.ok("init", "--target", "claude,codex", ...flags);
  await allowing(project, "install", "acme/kit", "plugin:kit", ...flags);
  expect(await findingsOf(project, "--strict", ...flags)).toEqual([]);
  const { findings } = (await project.ok("preview", "acme/kit", "--json", ...flags)).json();
  expect(findings.filter(({ code }) => code)).toEqual([]);
});

test("check names each dead reference once, with its line, and a team can accept it", async () => {
  const { project } = withKit(BROKEN, "claude,codex");
  await project.ok("install", "acme/kit", "plugin:kit");
  const path = ".agents/skills/draft/SKILL.md";
  const at = (word) => ({
    level: "warning",
    entity: "skill:draft",
    path,
    line: lineOf(project.read(path), word),
  });
  expect(await findingsOf(project)).toMatchObject([
    { code: "dead-name", ...at("kit:gone") },
    { code: "dead-link", ...at("gone.md") },
    { code: "unexpanded-variable", ...at("user_config") },
  ]);
  const { stderr } = await refuses(project, "E_CHECK", "check", "--strict");
  const items = stderr.match(/\{ code: .*?\}/g);
  project.write({ "palm.yaml": `${project.read("palm.yaml")}accept: [${items.join(", ")}]\n` });
  expect(screenOf(await project.ok("check", "--strict"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    Checked 4 entries: no problems, and 3 accepted warnings.
    "
  `);
});

test("preview gives the same codes at their lines in the source", async () => {
  const { project } = withKit(BROKEN);
  const { findings } = (
    await project.ok("preview", "acme/kit", "draft", "--target", "claude,codex", "--json")
  ).json();
  const path = "skills/draft/SKILL.md";
  const at = (word) => ({ type: "unresolved", targets: [], path, line: lineOf(BROKEN[path], word) });
  expect(findings).toMatchObject([
    { code: "dead-name", ...at("kit:gone") },
    { code: "dead-link", ...at("gone.md") },
    { code: "unexpanded-variable", ...at("user_config") },
  ]);
});

test("a member that was left out shows only with --verbose, and its fix works", async () => {
  const { project } = withKit(
    { ...KIT, "skills/draft/SKILL.md": skill("draft", "Run /kit:tdd.\n") },
    "claude",
  );
  await project.ok("install", "acme/kit", "plugin:kit", "--exclude", "tdd");
  expect((await project.ok("check", "--strict")).output).not.toContain("dead-name");
  expect(screenOf(await project.ok("check", "--verbose"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    i dead-name skill:draft: .claude/skills/draft/SKILL.md:5: It names tdd, which is not installed.
      fix: Install skill:tdd from acme/kit too.
    Checked 3 entries: no problems.
    "
  `);
  await project.ok("install", "acme/kit", "skill:tdd");
  expect(await findingsOf(project)).toEqual([]);
});

test("a name that an earlier palm left is cured by the update that check names", async () => {
  const { project } = withKit(
    { ...KIT, "skills/draft/SKILL.md": skill("draft", "Follow kit:tdd.\n") },
    "claude",
  );
  await project.ok("install", "acme/kit", "draft", "tdd");
  const path = ".claude/skills/draft/SKILL.md";
  const hashOf = (text) => createHash("sha256").update(text).digest("hex");
  const [fresh, old] = [project.read(path), skill("draft", "Follow kit:tdd.\n")];
  const lock = project
    .read("palm.lock.yaml")
    .replace(hashOf(fresh), hashOf(old))
    .replace(/renderer: \d+/g, "renderer: 1")
    .replace(/^ +(?:digest|choices): .*\n/gm, "");
  project.write({ [path]: old, "palm.lock.yaml": lock });
  expect(await findingsOf(project)).toMatchObject([
    { code: "dead-name", level: "warning", path, fix: "palm update acme/kit" },
  ]);
  await project.ok("update", "acme/kit", "--yes");
  expect(await findingsOf(project, "--strict")).toEqual([]);
});
