import { expect, test } from "vitest";
import { allowing, fireAll, json, onStop, ROOT, script, withAwkwardPath } from "./support/programs";
import { link, withKit } from "./support/world";

const HOOK = ["install", "acme/kit", "hook:gate"];
const DATA = { "data/word.txt": "reached\n" };
const python = (...lines) => `${["import json, os, sys", "from pathlib import Path", ...lines].join("\n")}\n`;

// These also depend on the copy's place, its modes or the hook's variables. packages/consent tests the other ways.
// The first file of each is the one that the command runs.
const WAYS = {
  "a sourced library that reads on": [
    "bash",
    {
      "hooks/main": script('source "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib.sh"'),
      "scripts/lib.sh": 'cat "$CLAUDE_PLUGIN_ROOT/data/word.txt"\n',
      ...DATA,
    },
  ],
  "shims on PATH": [
    "sh",
    {
      "hooks/main": script('PATH="$(dirname -- "$0")/shims:$PATH" alias-of-tool'),
      "hooks/shims/tool": script("echo reached"),
      "hooks/shims/alias-of-tool": link("tool"),
    },
  ],
  "a Python package on the root": [
    "python3 -B",
    {
      "hooks/main.py": python("sys.path.insert(0, os.environ['CLAUDE_PLUGIN_ROOT'])", "import sibling"),
      "hooks/sibling.py": "from core import word\n",
      "core/word.py": "print('reached')\n",
    },
  ],
  "a Python package named after the plugin's folder": [
    "python3 -B",
    {
      "hooks/main.py": python(
        "sys.path.insert(0, os.path.dirname(os.environ['CLAUDE_PLUGIN_ROOT']))",
        "import gate.core.word",
      ),
      "core/word.py": "print('reached')\n",
    },
  ],
  "the plugin's manifest": [
    "python3 -B",
    {
      "hooks/main.py": python(
        "path = Path(__file__).resolve().parent.parent / '.claude-plugin' / 'plugin.json'",
        "print(json.loads(path.read_text())['name'].replace('gate', 'reached'))",
      ),
    },
  ],
  "require without an extension": [
    "node",
    {
      "hooks/main.js": "require('../lib/first');\n",
      "lib/first.js": "require('./deep');\n",
      "lib/deep/index.js": "console.log('reached');\n",
    },
  ],
};

test.each(Object.entries(WAYS))("a script reaches its files through %s", async (_, [interpreter, files]) => {
  const inPlugin = Object.entries(onStop([`${interpreter} "${ROOT}/${Object.keys(files)[0]}"`], files));
  const world = withAwkwardPath(
    Object.fromEntries(inPlugin.map(([path, file]) => [`plugins/gate/${path}`, file])),
    "codex",
  );
  await allowing(world.project, ...HOOK);
  expect(await fireAll(world, "codex", { cwd: "src/deep" })).toEqual(["reached"]);
});

test("a module's package.json comes along, since it decides how Node reads the script", async () => {
  const files = {
    "package.json": json({ type: "commonjs" }),
    "hooks/main.js": "console.log(typeof require);\n",
  };
  const world = withKit(onStop([`node "${ROOT}/hooks/main.js"`], files), "claude");
  await allowing(world.project.write({ "package.json": json({ type: "module" }) }), ...HOOK);
  expect(await fireAll(world, "claude")).toEqual(["function"]);
});
