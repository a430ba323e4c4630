import { check, install } from "@palm/engine";
import { describe, expect, test } from "vitest";
import { group, json, plugin, ROOT, script } from "../../../apps/cli/test/support/programs";
import { agent, SIX, skill } from "../../../apps/cli/test/support/world";
import { embed } from "./support";

const FOLDER = ".palm/assets/acme__kit/gate";
const MANIFEST = { ".claude-plugin/plugin.json": json({ name: "gate" }) };
const INSTALLED = ".agents/skills/go/SKILL.md";

async function installed(files, name = "plugin:gate") {
  const world = embed({ ...MANIFEST, ...files }, "codex");
  await install({ ...world.context, consent: async () => true }, { source: "acme/kit", names: [name] });
  return world.project;
}

describe("a skill that leaves it to the model to find its plugin", () => {
  const withBody = (body) =>
    installed({
      "scripts/core.sh": script(),
      "data/words.txt": "Words.\n",
      "data/.DS_Store": "Litter.\n",
      "data/forms/one.md": "One.\n",
      "src/index.ts": "export {};\n",
      "skills/go/SKILL.md": skill("go", body),
      "skills/go/scripts/own.sh": script(),
    });

  test.each(["$KIT_HOME", "<plugin root>", "{root}", "/path/to/gate", "/absolute/product/root"])(
    "is told the root that %s stands for",
    async (root) => {
      const project = await withBody(`Go up from this folder, and run \`${root}/scripts/core.sh\`.\n`);
      expect(project.read(INSTALLED)).toMatch(/The plugin's root is `.*\/\.palm\/assets\/acme__kit\/gate`/);
      expect(project.has(`${FOLDER}/data/words.txt`)).toBe(true);
      expect(project.has(`${FOLDER}/data/.DS_Store`)).toBe(false);
    },
  );

  test("is told where a file is that it names by a bare path", async () => {
    const project = await withBody("Run `sh scripts/core.sh`, two folders up.\n");
    expect(project.read(INSTALLED)).toContain(`${FOLDER}/scripts/core.sh`);
    expect(project.files().filter((path) => path.startsWith(FOLDER))).toEqual([`${FOLDER}/scripts/core.sh`]);
  });

  test("is told of a file in any folder of its plugin", async () => {
    const project = await withBody("Read `data/words.txt`.\n");
    expect(project.read(INSTALLED)).toContain(`${FOLDER}/data/words.txt`);
  });

  test("is told of a folder that it names", async () => {
    const project = await withBody("Copy what is in the plugin's `data/forms/`.\n");
    expect(project.read(INSTALLED)).toContain(`${FOLDER}/data/forms`);
    expect(project.has(`${FOLDER}/data/forms/one.md`)).toBe(true);
  });

  test("stays as it is where the files are its own, or the user's", async () => {
    const body =
      "Run `scripts/own.sh`, `$PROJECT_DIR/scripts/core.sh` and `$DIR/scripts/yours.sh` on src/index.ts.\n";
    expect((await withBody(body)).read(INSTALLED)).toBe(skill("go", body));
  });
});

describe("a document that a text names", () => {
  test("is the skill's own installed one, with its paths rewritten", async () => {
    const project = await installed({
      "lib/x.sh": script(),
      "skills/go/SKILL.md": skill("go", `Read ${ROOT}/skills/go/references/more.md.\n`),
      "skills/go/references/more.md": `Run \`sh ${ROOT}/lib/x.sh\`.\n`,
    });
    expect(project.read(INSTALLED)).toContain("Read .agents/skills/go/references/more.md.");
    expect(project.read(".agents/skills/go/references/more.md")).toContain(`${FOLDER}/lib/x.sh`);
  });

  test("is the plugin's copy if it lies outside the skill", async () => {
    const project = await installed({
      "guides/first.md": "First.\n",
      "skills/go/SKILL.md": skill("go", `Read ${ROOT}/guides/first.md.\n`),
    });
    expect(project.read(INSTALLED)).toContain(`Read ${FOLDER}/guides/first.md.`);
    expect(project.read(`${FOLDER}/guides/first.md`)).toBe("First.\n");
  });

  test("brings the files that it names in turn", async () => {
    const project = await installed({
      "agents/helper.md": `${agent("helper")}Read ${ROOT}/guides/first.md.\n`,
      "guides/first.md": "Go on with [the second](second.md), and see [the project](../README.md).\n",
      "guides/second.md": `Run \`${ROOT}/lib/x.sh\`, then go back to ./first.md.\n`,
      "README.md": "See [the rest](guides/unused.md).\n",
      "guides/unused.md": "Unused.\n",
      "lib/x.sh": script(),
    });
    expect(project.files().filter((path) => path.startsWith(FOLDER))).toEqual(
      ["README.md", "guides/first.md", "guides/second.md", "lib/x.sh"].map((path) => `${FOLDER}/${path}`),
    );
  });
});

test("the bare name of a plugin that its marketplace lists by URL means that plugin", async () => {
  const project = await installed(
    {
      ".claude-plugin/marketplace.json": json({
        plugins: [{ name: "gate", source: { source: "url", url: "https://example.com/kit.git" } }],
      }),
      "extras/commands/gate.md": "---\ndescription: Another\n---\nNo member.\n",
      "skills/go/SKILL.md": skill("go"),
      "skills/stop/SKILL.md": skill("stop"),
    },
    "gate",
  );
  expect(project.has(INSTALLED)).toBe(true);
});

test("a plugin at the project's root does not take the hook files that palm writes there for its own", async () => {
  const { project, context } = embed({}, SIX);
  project.write(plugin({ Stop: [group(`sh "${ROOT}/hooks/stop.sh"`)] }, { "hooks/stop.sh": script() }));
  await install({ ...context, consent: async () => true }, { source: ".", names: ["plugin:gate"] });
  expect(project.has(".codex/hooks.json")).toBe(true);
  const { findings } = await check(context, { sources: true });
  expect(findings.filter(({ level }) => level === "error")).toEqual([]);
});

test("a member is called by the names that its plugin's manifest and its own frontmatter give", async () => {
  const project = await installed({
    ".claude-plugin/marketplace.json": json({ plugins: [{ name: "gate-plugin", source: "./" }] }),
    "commands/gate-shut.md": "---\nname: shut\ndescription: Shuts\n---\nShut it.\n",
    "commands/status.md": "---\ndescription: Tells\n---\nTell it.\n",
    "skills/go/SKILL.md": skill("go", "Run /gate:shut, /gate:status and /gate-plugin:status.\n"),
  });
  expect(project.read(INSTALLED)).toContain("Run /gate-shut, /gate-status and /gate-status.");
});

test("an agent with Claude Code's own keys reaches it whole, though one key is Cursor's", async () => {
  const text = "---\nname: helper\ndescription: Helps\nreadonly: true\nmemory: project\n---\nHelp.\n";
  const { project, context } = embed({ ...MANIFEST, "agents/helper.md": text });
  await install(context, { source: "acme/kit", names: ["plugin:gate"] });
  expect(project.read(".claude/agents/helper.md")).toBe(text);
});

test.each([
  ["workflows/ship.js", 1],
  ["workflows/ship.md", 0],
])("a plugin with %s gets %i warnings of its workflows", async (path, count) => {
  const { context } = embed({ ...MANIFEST, [path]: "\n", "skills/go/SKILL.md": skill("go") });
  const { notes } = await install(context, { source: "acme/kit", names: ["plugin:gate"] });
  expect(notes.filter(({ message }) => message.includes("workflows"))).toHaveLength(count);
});

test("a skill's script with no ending that goes up to its plugin runs from the plugin's copy", async () => {
  const project = await installed({
    "data/words.txt": "Words.\n",
    "skills/go/SKILL.md": skill("go", "Run `<skill>/scripts/tool`.\n"),
    "skills/go/scripts/tool": script('cd "$(dirname "$0")/../../.." && cat data/words.txt'),
  });
  expect(project.read(INSTALLED)).toContain(`${FOLDER}/skills/go/scripts/tool`);
  expect(project.has(`${FOLDER}/data/words.txt`)).toBe(true);
});

test("a skill that the manifest declares in a folder of any name has its plugin's root", async () => {
  const project = await installed({
    ".claude-plugin/plugin.json": json({ name: "gate", skills: ["./research/go", "./research/stop"] }),
    "lib/x.sh": script(),
    "research/go/SKILL.md": skill("go", `Run \`sh ${ROOT}/lib/x.sh\`.\n`),
    "research/stop/SKILL.md": skill("stop"),
  });
  expect(project.read(INSTALLED)).toContain(`${FOLDER}/lib/x.sh`);
});

test("a plugin's skill is on offer before any file of its paths is read", async () => {
  const head = "---\nname: go\ndescription: Goes\n";
  const project = await installed({ "skills/go/SKILL.md": `${head}paths:\n  - "*.go"\n---\nGo.\n` });
  expect(project.read(INSTALLED)).toBe(`${head}---\nGo.\n`);
});

test("a command that looks for its plugin among the installed ones is told the root", async () => {
  const project = await installed({
    "commands/go.md": "---\ndescription: Goes\n---\nLook in `~/.claude/plugins/*/gate/forms/`.\n",
    "forms/one.md": "One.\n",
  });
  expect(project.read(INSTALLED)).toMatch(/The plugin's root is `.*acme__kit\/gate`/);
  expect(project.has(`${FOLDER}/forms/one.md`)).toBe(true);
});
