import { expect, test } from "vitest";
import { examineHook, link, onStop, ROOT, script } from "./support";

const DATA = { "data/word.txt": "reached\n" };
const python = (...lines) => `${["import json, os, sys", "from pathlib import Path", ...lines].join("\n")}\n`;

// An interpreter, and the files that a run needs. The first file is the one that the command names.
const FOLLOWED = {
  "a script whose language only the command names": [
    "node",
    { "hooks/main": "require('../lib/word');\n", "lib/word.js": "console.log('reached');\n" },
  ],
  "require of a folder": [
    "node",
    {
      "hooks/main.js": "require('../lib');\n",
      "lib/index.js": "require('../core/word');\n",
      "core/word.js": "console.log('reached');\n",
    },
  ],
  "a path joined over several lines": [
    "node",
    {
      "hooks/main.js":
        "const file = require('path').join(\n  __dirname,\n  '..',\n  'data',\n  'word.txt',\n);\nconsole.log(require('fs').readFileSync(file, 'utf8'));\n",
      ...DATA,
    },
  ],
  "a Python folder put on the path": [
    "python3 -B",
    {
      "hooks/main.py": python("sys.path.insert(0, str(Path(__file__).parents[1] / 'lib'))", "import word"),
      "lib/word.py": "print('reached')\n",
    },
  ],
  "a shell glob": [
    "sh",
    { "hooks/main": script('for file in "$(dirname "$0")"/../data/*.txt; do cat "$file"; done'), ...DATA },
  ],
  "a chain of variables": [
    "sh",
    {
      "hooks/main": script(
        'HERE="$(cd "$(dirname "$0")" && pwd)"',
        'TOP="$(cd "${HERE}/.." && pwd)"',
        'SKILLS="$TOP/skills"',
        'tail -1 "${SKILLS}/x/SKILL.md"',
      ),
      "skills/x/SKILL.md": "---\nname: x\n---\nreached\n",
    },
  ],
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
  "a trimmed $0": ["sh", { "hooks/main": script('cat "${0%/*}/../data/word.txt"'), ...DATA }],
  "the plugin's manifest": [
    "python3 -B",
    {
      "hooks/main.py": python(
        "path = Path(__file__).resolve().parent.parent / '.claude-plugin' / 'plugin.json'",
        "print(json.loads(path.read_text())['name'].replace('gate', 'reached'))",
      ),
      ".claude-plugin/plugin.json": '{ "name": "gate" }',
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
  "joined path segments": [
    "node",
    {
      "hooks/main.js":
        "const file = require('path').join(__dirname, '..', 'data', 'word.txt');\nconsole.log(require('fs').readFileSync(file, 'utf8'));\n",
      ...DATA,
    },
  ],
  "a case arm": [
    "sh",
    {
      "scripts/main.sh": script('D="$(dirname "$0")"', 'case "$1" in', '  *) . "$D/lib.sh" ;;', "esac"),
      "scripts/lib.sh": "echo reached\n",
    },
  ],
};

// These compute a path or use the plugin's root itself, so any of its files may be needed.
const UNFOLLOWED = {
  "require of a variable": [
    "node",
    {
      "hooks/main.js": "const name = ['wo', 'rd'].join('');\nrequire(`../lib/${name}`);\n",
      "lib/word.js": "console.log('reached');\n",
    },
  ],
  "a change of folder": [
    "sh",
    { "hooks/main": script('cd "$(dirname "$0")/.."', "cat data/word.txt"), ...DATA },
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
};

const UNUSED = "other/unused.txt";

async function closureOf(interpreter, files) {
  const hook = onStop(`${interpreter} "${ROOT}/${Object.keys(files)[0]}"`);
  return (await examineHook({ ...hook, ...files, [UNUSED]: "" }, "plugins/gate")).copied;
}

test.each(Object.entries(FOLLOWED))(
  "a closure has just the files reached through %s",
  async (_, [interpreter, files]) => {
    expect(await closureOf(interpreter, files)).toEqual(Object.keys(files).sort());
  },
);

test.each(Object.entries(UNFOLLOWED))(
  "a closure has the whole plugin after %s",
  async (_, [interpreter, files]) => {
    expect(await closureOf(interpreter, files)).toEqual([...Object.keys(files), UNUSED].sort());
  },
);
