import { expect, test } from "vitest";
import { allowing } from "./support/programs";
import { skill, withKit } from "./support/world";

const manual = (body) => skill("ship", body).replace("\n---", "\ndisable-model-invocation: true\n---");
const KIT = { "skills/ship/SKILL.md": manual(), "skills/ship/steps.md": "Tag it.\n" };
const EXTRAS = [
  ".agents/skills/ship/agents/openai.yaml",
  ".gemini/commands/ship.toml",
  ".gemini/settings.json",
  "opencode.json",
];

const extrasIn = (project) => EXTRAS.filter(project.has);

test("a manual-only skill installs with no warning, counts as on, and can be switched and removed", async () => {
  const { project } = withKit(KIT);
  expect(
    (await project.ok("install", "acme/kit", "ship", "--json"))
      .json()
      .warnings.filter(({ level }) => level === "warning"),
  ).toEqual([]);
  expect(extrasIn(project)).toEqual(EXTRAS);
  await project.ok("check", "--strict", "--sources");
  for (const command of ["scan", "list"]) {
    const { items } = (await project.ok(command, "--json")).json();
    expect(items.map(({ name, enabled }) => [name, enabled])).toEqual(items.map(() => ["ship", true]));
    expect(items).not.toEqual([]);
  }

  await project.ok("disable", "ship");
  expect(extrasIn(project)).toEqual([]);
  await project.ok("enable", "ship");
  expect(extrasIn(project)).toEqual(EXTRAS);
  await project.ok("remove", "ship");
  expect(project.files()).toEqual(["palm.lock.yaml", "palm.yaml"]);
});

test.each([
  ['{\n  // Mine.\n  "permission": "ask"\n}\n', ["*", "skill*"]],
  ['{ "permission": { "skill": "ask", "*": "allow" } }\n', ["skill", "*", "skill*"]],
])(
  "OpenCode's denial comes after the user's rules in %j, which come back as they were",
  async (config, keys) => {
    const { project } = withKit(
      { ...KIT, "skills/sail/SKILL.md": manual().replace("ship", "sail") },
      "opencode",
    );
    project.write({ "opencode.json": config });
    await project.ok("install", "acme/kit", "ship", "sail");
    const { permission } = JSON.parse(project.read("opencode.json").replace("// Mine.", ""));
    expect([Object.keys(permission), permission["skill*"]]).toEqual([keys, { sail: "deny", ship: "deny" }]);
    await project.ok("remove", "ship");
    await project.ok("remove", "sail");
    expect(project.read("opencode.json")).toBe(config);
  },
);

test("with -g it is kept from the model too, and leaves nothing behind", async () => {
  const { project, home } = withKit(KIT);
  await project.ok("install", "acme/kit", "ship", "-g", "--target", "gemini,opencode");
  expect(JSON.parse(home.read(".gemini/settings.json"))).toEqual({ skills: { disabled: ["ship"] } });
  expect(home.read(".gemini/commands/ship.toml")).toContain("~/.agents/skills/ship");
  expect(home.read(".config/opencode/opencode.json")).toContain('"ship": "deny"');
  await project.ok("check", "-g", "--strict");
  await project.ok("remove", "ship", "-g");
  expect(home.files().filter((path) => !/^\.(palm|cache)\//.test(path))).toEqual([]);
});

test("one that is a program passes check with the policy that palm added", async () => {
  const { project } = withKit({ "skills/ship/SKILL.md": manual("On !`git branch`.\n") });
  await allowing(project, "install", "acme/kit", "ship");
  expect(extrasIn(project)).toEqual(EXTRAS);
  await project.ok("check", "--strict");
});

test("adopting a hand-made one makes it manual-only everywhere, and adopting an edit can undo that", async () => {
  const { project } = withKit({});
  project.write({ ".claude/skills/ship/SKILL.md": manual() });
  await project.ok("adopt", "ship");
  expect(extrasIn(project)).toEqual(EXTRAS);
  project.write({ ".agents/skills/ship/SKILL.md": skill("ship") });
  await project.ok("adopt", "ship");
  expect(extrasIn(project)).toEqual([]);
  await project.ok("check", "--strict");
});
