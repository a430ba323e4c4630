import { decode } from "@palm/core/internal";
import { describe, expect, test } from "vitest";
import { examineHook, link, onStop, ROOT, script } from "./support";

const SAY = script('echo "said $1"');

describe("a command names its script from the plugin's root", () => {
  test.each([
    [`sh "${ROOT}/bin/say.sh"`],
    [`sh ${ROOT}/bin/say.sh`],
    [`sh '${ROOT}/bin/say.sh'`],
    ["sh $CLAUDE_PLUGIN_ROOT/bin/say.sh"],
    ['sh "${CLAUDE_PLUGIN_ROOT:-.}/bin/say.sh"'],
    ["sh ${CURSOR_PLUGIN_ROOT}/bin/say.sh"],
    ["sh ${PLUGIN_ROOT}/bin/say.sh"],
    ["sh ${extensionPath}${/}bin${/}say.sh"],
    ["sh ./bin/say.sh"],
  ])("given %s", async (line) => {
    const { command, copied } = await examineHook({
      ...onStop(line),
      "bin/say.sh": SAY,
      "bin/other.sh": SAY,
    });
    expect(command.replace(/["']/g, "")).toBe(`sh ${ROOT}/bin/say.sh`);
    expect(copied).toEqual(["bin/say.sh"]);
  });

  test("given the path after installation, and with an interpreter where the executable bit is missing", async () => {
    const hooks = { sessionEnd: [{ type: "command", bash: ".github/hooks/gate/say.sh it" }] };
    const { command, copied } = await examineHook({
      "hooks/gate/hooks.json": JSON.stringify({ version: 1, hooks }),
      "hooks/gate/say.sh": SAY.content,
    });
    expect(command).toBe(`bash "${ROOT}/hooks/gate/say.sh" it`);
    expect(copied).toEqual(["hooks/gate/say.sh"]);
  });

  test("given the source's own project folder", async () => {
    const { command, copied } = await examineHook({
      ...onStop("sh $CLAUDE_PROJECT_DIR/.claude/hooks/say.sh it"),
      ".claude/hooks/say.sh": SAY,
    });
    expect(command).toBe(`sh "${ROOT}/.claude/hooks/say.sh" it`);
    expect(copied).toEqual([".claude/hooks/say.sh"]);
  });
});

test("a script of the user's project is not taken for the source's of that name", async () => {
  const line = 'sh "${CLAUDE_PROJECT_DIR}/scripts/lint.sh"';
  expect(await examineHook({ ...onStop(line), "scripts/lint.sh": SAY })).toMatchObject({
    command: line,
    copied: [],
  });
});

test.each([
  ["a script that the source lacks", onStop(`sh "${ROOT}/hooks/gone.sh"`), "E_NOT_FOUND", "gone.sh"],
  ["a relative script that the source lacks", onStop("bash ./scripts/gone.sh"), "E_NOT_FOUND", "gone.sh"],
  [
    "a script that is never copied",
    { ...onStop(`node ${ROOT}/node_modules/x/index.js`), "node_modules/x/index.js": "" },
    "E_NOT_FOUND",
    "node_modules/x/index.js",
  ],
  ["a path above the source", onStop(`sh "${ROOT}/../../up.sh"`), "E_UNSAFE", "up.sh"],
  [
    "a symlink that leaves the source",
    { ...onStop(`sh "${ROOT}/hooks/say.sh"`), "hooks/say.sh": SAY, "hooks/out": link("../../gitconfig") },
    "E_UNSAFE",
    "hooks/out",
  ],
])("%s is refused", async (_, files, code, named) => {
  await expect(examineHook(files)).rejects.toMatchObject({ code, message: expect.stringContaining(named) });
});

describe("the closure", () => {
  const UNWANTED = {
    "hooks/AGENTS.md": "No.\n",
    "hooks/CLAUDE.md": "No.\n",
    "hooks/GEMINI.md": "No.\n",
    "hooks/node_modules/a/index.js": "",
  };

  test("is the hook's folder and what it reads, with modes kept and links resolved", async () => {
    const { copied, assets, notes } = await examineHook({
      ...onStop(`sh "${ROOT}/hooks/gate.sh"`),
      ...UNWANTED,
      "hooks/gate.sh": script('cat "$CLAUDE_PLUGIN_ROOT/data/read.txt" "$CLAUDE_PLUGIN_ROOT/data/gone.txt"'),
      "hooks/linked.txt": link("../data/far.txt"),
      "data/read.txt": "Read.\n",
      "data/far.txt": "Far.\n",
    });
    expect(copied).toEqual(["data/read.txt", "hooks/gate.sh", "hooks/linked.txt"]);
    expect(decode(assets.find(({ path }) => path === "hooks/linked.txt").bytes)).toBe("Far.\n");
    expect(assets.filter(({ executable }) => executable)).toMatchObject([{ path: "hooks/gate.sh" }]);
    expect(notes).toMatchObject([{ level: "warning", message: expect.stringContaining("gone.txt") }]);
  });

  test.each([
    [`cd "${ROOT}" && make`],
    [`node -e "require(require('path').join(process.env.CLAUDE_PLUGIN_ROOT, process.argv[1]))" lib/a.js`],
  ])("is the whole plugin, less the exclusions, when its root cannot be followed in %s", async (line) => {
    const { copied, program } = await examineHook({
      ...onStop(line),
      ...UNWANTED,
      Makefile: "all:\n",
      "lib/a.js": "",
    });
    expect(program.isWholePlugin).toBe(true);
    expect(copied).toEqual(["Makefile", "lib/a.js"]);
  });
});

describe("in a plugin, a script that finds out where it lies", () => {
  const reading = (name) =>
    `import path from "node:path";\nconst ${name} = path.dirname(import.meta.dirname);\nread(path.join(${name}, process.argv[2]), path.join(process.cwd(), ".github"));\n`;

  test.each(["dir", "baseDir", "x"])(
    "gets all of the plugin, less the usual exclusions, with %s for a variable",
    async (name) => {
      const files = {
        ...onStop(`node ${ROOT}/lib/run.mjs texts/a.txt`),
        "lib/run.mjs": reading(name),
        "texts/a.txt": "",
        "lib/run.d.mts": "",
        "tests/run.mjs": "",
        "logo.png": "",
        ".github/ci.yml": "",
      };
      const { copied, program } = await examineHook(files, "", { isPlugin: true });
      expect(copied).toEqual(["lib/run.mjs", "texts/a.txt"]);
      expect(program.isWholePlugin).toBe(true);
    },
  );
});
