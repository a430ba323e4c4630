import { expect, test } from "vitest";
import { findDeadReferences } from "../src/references/find";

const FOLDER = ".agents/skills/plan";
const FILES = [
  `${FOLDER}/here.md`,
  `${FOLDER}/two words.md`,
  ".agents/skills/tdd",
  ".agents/skills/tdd/SKILL.md",
  ".palm/assets/kit/kit/run.sh",
  "docs/ours.md",
];
const PRESENT = [
  { kind: "skill", name: "tdd" },
  { kind: "skill", name: "ship" },
  { kind: "agent", name: "reviewer" },
  { kind: "mcp", name: "db" },
  { kind: "mcp", name: "web" },
];
const ABSENT = [{ kind: "skill", name: "deploy" }];

/** Each finding in a skill of the plugin `kit`, as its level, code and what was written. */
function found(text, referrer = {}, surroundings = {}) {
  return findDeadReferences(
    {
      path: `${FOLDER}/SKILL.md`,
      text,
      role: "main",
      folder: FOLDER,
      expandsFolder: () => false,
      ...referrer,
    },
    {
      plugins: new Map([["kit", [...PRESENT, ...ABSENT]]]),
      likelyPlugins: new Set(),
      siblings: PRESENT,
      absent: ABSENT,
      names: new Set(["tdd", "ship", "kit:ship", "reviewer", "db", "plugin_kit_web"]),
      assets: ".palm/assets",
      exists: (path) => FILES.includes(path),
      ...surroundings,
    },
  ).map(({ level, code, written }) => `${level} ${code} ${written}`);
}

const fenced = (language, line) => `\`\`\`${language}\n${line}\n\`\`\`\n`;

test.each([
  ["Follow kit:tdd.", "dead-name kit:tdd"],
  ['Task(subagent_type="kit:reviewer")', "dead-name kit:reviewer"],
  ["Run `/kit:gone` first.", "dead-name kit:gone"],
  ["Call mcp__plugin_kit_db__query.", "dead-name mcp__plugin_kit_db__"],
  ["See [it](references/gone.md#top).", "dead-link references/gone.md"],
  ['See [it](gone.md "Title").', "dead-link gone.md"],
  ["See [it](<./three more words.md>).", "dead-link ./three more words.md"],
  ["[it]: ../../shared/done.md\r\n", "dead-link ../../shared/done.md"],
  ["See [it](../tdd/gone.md).", "dead-link ../tdd/gone.md"],
  ["See [it](../../../.palm/assets/kit/kit/A.md).", "dead-link ../../../.palm/assets/kit/kit/A.md"],
  [fenced("sh", 'sh "$(pwd)"/.palm/assets/kit/kit/gone.sh'), "dead-link .palm/assets/kit/kit/gone.sh"],
  ["Run `sh ${CLAUDE_PLUGIN_ROOT}/run.sh`.", "unexpanded-variable ${CLAUDE_PLUGIN_ROOT}"],
  [fenced("bash", 'D="${CLAUDE_PLUGIN_DATA}"'), "unexpanded-variable ${CLAUDE_PLUGIN_DATA}"],
  ["Read ${CLAUDE_SKILL_DIR}/here.md.", "unexpanded-variable ${CLAUDE_SKILL_DIR}"],
  ["Post to ${user_config.endpoint} then.", "unexpanded-variable ${user_config.endpoint}"],
  [fenced("json", "${PALM_SOURCE_ROOT}/a.md"), "unexpanded-variable ${PALM_SOURCE_ROOT}"],
])("%j is a warning", (text, finding) => {
  expect(found(text)).toEqual([`warning ${finding}`]);
});

test.each([
  ["Then run `/deploy`.", "dead-name deploy"],
  ["Then kit:deploy.", "dead-name kit:deploy"],
  ["Name it well, for example `/kit:thing`.", "dead-name kit:thing"],
  ["For forms, see [FORMS.md](FORMS.md).", "dead-link FORMS.md"],
  ["Update [the log](docs/decisions.md).", "dead-link docs/decisions.md"],
  ["See [it](../deploy/SKILL.md).", "dead-link ../deploy/SKILL.md"],
  ["It writes .palm/assets/kit/kit/state.json.", "dead-link .palm/assets/kit/kit/state.json"],
  [fenced("json", '"command": "${CLAUDE_PLUGIN_ROOT}/a.sh"'), "unexpanded-variable ${CLAUDE_PLUGIN_ROOT}"],
])("%j is doubtful", (text, finding) => {
  expect(found(text)).toEqual([`info ${finding}`]);
});

test.each([
  "Use `/kit:ship` and mcp__plugin_kit_web__get.",
  "Use other:tdd, toolkit:tdd and mcp__plugin_other_db__query.",
  "Run npm run kit:build, or any of /kit:* and `/kit:<name>`.",
  "We deploy on Fridays.",
  "[a](here.md) [b](two%20words.md) [c](../tdd/SKILL.md) [d](docs/ours.md)",
  "[a](url) [b](https://example.com/b.md) [c](#top) [d](/etc/d.md) [e]({name}.md) [f](path/to/file.md)",
  `\`[a](gone.md)\`\n${fenced("md", "[b](./gone.md)")}`,
  "Run .palm/assets/kit/kit/run.sh. Or .palm/assets/kit/kit/<name>.sh.",
  `Start each path with \`\${CLAUDE_PLUGIN_ROOT}\`:\n${fenced("sh", "sh ${CLAUDE_PLUGIN_ROOT}/a.sh")}`,
  'Run `export CLAUDE_PLUGIN_ROOT=/a; sh "${CLAUDE_PLUGIN_ROOT}/a.sh"`.',
  "Run `sh ${CLAUDE_PLUGIN_ROOT:-.}/a.sh` in ${PALM_HOME}/x.",
])("%j is no finding", (text) => {
  expect(found(text)).toEqual([]);
});

test("where the harness fills in the skill's folder, only a missing file counts", () => {
  const text = "Read ${CLAUDE_SKILL_DIR}/here.md, and run ${CLAUDE_SKILL_DIR}/gone.sh.";
  expect(found(text, { expandsFolder: () => true })).toEqual([
    "warning dead-link ${CLAUDE_SKILL_DIR}/gone.sh",
  ]);
});

test("a skill's other documents may teach, so their links and variables are no warnings", () => {
  const text = "See [it](./gone.md), and run ${CLAUDE_PLUGIN_ROOT}/a.sh.";
  expect(found(text, { role: "support" })).toEqual(["info dead-link ./gone.md"]);
});

test("a guessed plugin's name is certain only in a call, or in a text from an earlier palm", () => {
  const guessed = { plugins: new Map(), likelyPlugins: new Set(["kit"]), absent: [] };
  expect(found("npm run kit:tdd", {}, guessed)).toEqual(["info dead-name kit:tdd"]);
  expect(found("Run /kit:tdd", {}, guessed)).toEqual(["warning dead-name kit:tdd"]);
  expect(found("Follow kit:tdd", { isStale: true }, guessed)).toEqual(["warning dead-name kit:tdd"]);
});

test("the tools of another plugin of the source may be an example", () => {
  const text = "Call mcp__plugin_kit_db__query.";
  expect(found(text, { owners: ["manual"] })).toEqual(["info dead-name mcp__plugin_kit_db__"]);
  expect(found(text, { owners: ["kit"] })).toEqual(["warning dead-name mcp__plugin_kit_db__"]);
});

test("a config has a dead matcher, and a variable unless it sets that itself", () => {
  const inConfig = (value) => found(JSON.stringify(value), { role: "config" });
  const command = 'sh "${CLAUDE_PLUGIN_DATA}/a.sh"';
  expect(inConfig({ matcher: "mcp__plugin_kit_db__.*", command })).toEqual([
    "warning dead-name mcp__plugin_kit_db__",
    "warning unexpanded-variable ${CLAUDE_PLUGIN_DATA}",
  ]);
  expect(
    inConfig({ matcher: "(?:kit:reviewer|^reviewer$)", command, env: { CLAUDE_PLUGIN_DATA: "/d" } }),
  ).toEqual([]);
});
