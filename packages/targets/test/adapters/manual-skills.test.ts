import { encode } from "@palm/core/internal";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { read } from "../../src";
import { parseToml } from "../../src/toml";
import { headOf, markdown, renderFor } from "./support";

const MANUAL = "disable-model-invocation: true";
const POLICY = "policy:\n  allow_implicit_invocation: false\n";

function skillOf(lines, { body, files = {} } = {}) {
  const texts = { "SKILL.md": markdown(["name: ship", "description: Ships", ...lines], body), ...files };
  const all = Object.entries(texts).map(([path, text]) => ({ path, bytes: encode(text), executable: false }));
  return { kind: "skill", name: "ship", path: "skills/ship", files: all, isCommand: false };
}

const at = ({ outputs }, end) => outputs.find(({ path }) => path.endsWith(end));
const promptOf = (skill, options) =>
  parseToml(at(renderFor("gemini", skill, options), "/commands/ship.toml").text, "").prompt;

test("a skill that the model may use gets nothing beside its folder", () => {
  const { only } = renderFor("codex,gemini,opencode", skillOf(["disable-model-invocation: false"]));
  expect(only.path).toBe(".agents/skills/ship/SKILL.md");
});

describe("in Codex a manual-only skill", () => {
  const rendered = (shipped) =>
    renderFor("codex", skillOf([MANUAL], { files: shipped && { "agents/openai.yaml": shipped } }));

  test.each([
    ["gets a policy", undefined, POLICY],
    [
      "keeps the rest of its file",
      "# Ours\ninterface:\n  display_name: Ship\n",
      `# Ours\ninterface:\n  display_name: Ship\n${POLICY}`,
    ],
    ["has a policy that says otherwise changed", POLICY.replace("false", "true"), POLICY],
    ["keeps a file that says so already", `${POLICY}# Ours\n`, `${POLICY}# Ours\n`],
  ])("%s", (_, shipped, expected) => {
    const result = rendered(shipped);
    expect([at(result, "openai.yaml").text, result.said("unsupported")]).toEqual([expected, ""]);
  });

  test("gets a warning if its file can take no policy", () => {
    expect(rendered("- a list\n").said("unsupported")).toContain("may use it unasked");
  });
});

test("a policy for Codex makes a skill manual-only in every harness", () => {
  const result = renderFor("claude,opencode", skillOf([], { files: { "agents/openai.yaml": POLICY } }));
  expect(headOf(at(result, ".claude/skills/ship/SKILL.md"))).toMatchObject(parse(MANUAL));
  expect(at(result, "opencode.json")).toMatchObject({ key: "ship", value: "deny" });
});

describe("in Gemini CLI a manual-only skill", () => {
  test("is switched off, and is a command that takes its arguments", () => {
    const skill = skillOf([MANUAL], { body: "Ship $ARGUMENTS.\n" });
    expect(at(renderFor("gemini", skill), "settings.json")).toMatchObject({
      container: { at: ["skills", "disabled"] },
      value: "ship",
    });
    expect(promptOf(skill)).toBe("Ship {{args}}.\n");
  });

  test("triggers no shell, file or placeholder by its text", () => {
    const body = "!{id} HEAD@{1} {{args}} !$ARGUMENTS @$ARGUMENTS\n";
    const parts = promptOf(skillOf([MANUAL], { body })).split("!{}");
    expect(parts.filter((part) => /[!@]\{/.test(part))).toEqual([]);
    expect(parts.map((part) => part.replaceAll("{{args}}", "x")).join("")).toBe(
      "!{id} HEAD@{1} {{args}} !x @x\n",
    );
  });

  test("says where its other files are", () => {
    expect(promptOf(skillOf([MANUAL], { files: { "steps.md": "" } }))).toContain("`.agents/skills/ship`");
  });
});

test.each([
  ["commands/ship.toml", true],
  [".github/prompts/ship.prompt.md", true],
  ["prompts/ship.md", true],
  [".cursor/commands/ship.md", true],
  [".opencode/commands/ship.md", true],
  [".opencode/command/ship.md", true],
  ["commands/ship.md", undefined],
  [".claude/commands/ship.md", undefined],
])("the command %s is manual-only: %s", (path, expected) => {
  const [{ entity }] = read({ path, bytes: encode(path.endsWith(".toml") ? 'prompt = "Ship."' : "Ship.\n") });
  expect(headOf(renderFor("claude", entity).only)["disable-model-invocation"]).toBe(expected);
  // A trusted hash covers the files as they were read.
  expect(new TextDecoder().decode(entity.files[0].bytes)).not.toContain("disable-model-invocation");
});
