import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { anchorLine } from "../packages/consent/src/closure/anchor";
import { followClosure } from "../packages/consent/src/closure/closure";
import { noUsedPaths } from "../packages/consent/src/closure/used-paths";
import {
  attempt,
  matchesGlob,
  memoryTree,
  openFiles,
  PalmError,
  readMarkdown,
} from "../packages/core/src/internal";
import {
  cleanText,
  createReferences,
  findHiddenCharacters,
  findSecrets,
} from "../packages/guard/src/internal";
import { editDocument, parseDocument } from "../packages/merge/src";
import { editBlocks, parseBlocks } from "../packages/merge/src/blocks";
import { scanShell } from "../packages/targets/src";
import { convert, TARGETS } from "../packages/targets/src/index";

// For a longer run: FUZZ_SCALE=50 FUZZ_SEED=7 npx vitest run test/fuzz --testTimeout 0
const runs = (count) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: count * Number(process.env.FUZZ_SCALE ?? 1),
});

const ODD = [
  "\n",
  "\r\n",
  "\r",
  " ",
  "\t",
  "\0",
  "\uFEFF",
  "\u2028",
  "\uD800",
  "😀",
  "\\",
  '"',
  "'",
  "a",
  "1",
];
const NAMES = ["__proto__", "constructor"];

/** Text made of a syntax's own pieces, which gets much further into its reader than random text does. */
const soup = (pieces, maxLength = 24) =>
  fc
    .array(
      fc.oneof(
        { arbitrary: fc.constantFrom(...pieces), weight: 4 },
        { arbitrary: fc.constantFrom(...ODD, ...NAMES), weight: 1 },
      ),
      { maxLength, size: "max" },
    )
    .map((parts) => parts.join(""));

/** A valid text with a few pieces put in or cut out. */
const damaged = (texts, pieces) =>
  fc
    .tuple(
      fc.constantFrom(...texts),
      fc.array(fc.tuple(fc.nat(500), fc.nat(3), soup(pieces, 2)), { maxLength: 2 }),
    )
    .map(([text, cuts]) =>
      cuts.reduce((rest, [place, length, piece]) => {
        const at = place % (rest.length + 1);
        return rest.slice(0, at) + piece + rest.slice(at + length);
      }, text),
    );

/** The result, or undefined for a coded error. Any other error fails the test. */
function unlessRefused(work) {
  const result = attempt(work);
  if (!(result instanceof PalmError)) return result;
  expect(result.code).not.toBe("E_INTERNAL");
  return undefined;
}

const YAML = [
  ..."[]{},:#|>-?*&!",
  ": ",
  "- ",
  "\n",
  "\n  ",
  "&x ",
  "*x",
  "<<: ",
  "!!js ",
  "!!set ",
  "---\n",
  "~",
  "b: ",
];
const JSONS = [..."[]{},:", '"b"', "null", "//", "/*", "*/", "0x1", "+", ".", "NaN", "\\u", "\\\n"];
const TOML = [..."[]{},.=#", "[[", "]]", '"""', "'''", " = ", "b", "\n", "inf", "1979-05-27"];
const SHELL = [
  ...";&|()<>`{}*#=",
  ...[
    " ",
    " ",
    "\n",
    "$(",
    "${",
    "sh -c '",
    "bash ",
    "if ",
    "../",
    "./",
    "/",
    "A=",
    "$A",
    "$0",
    "dirname ",
    "cd ",
  ],
  ...[
    "${CLAUDE_PLUGIN_ROOT}",
    "$CLAUDE_PROJECT_DIR",
    "hooks/",
    "a.sh",
    "lib",
    "loop",
    "out",
    "b.constructor",
  ],
];

test("frontmatter of any kind is read, and the body is kept", () => {
  const keys = ["\nname:", "\ndescription: ", "\ntools:", "\nuser: ", "\n<<: ", "\n__proto__: "];
  const property = fc.property(soup([...YAML, ...keys]), (yaml) => {
    const read = attempt(() => readMarkdown(`---\n${yaml}\n---\nThe body.\n`, "a.md"));
    if (read instanceof PalmError) return void expect(read.code).toBe("E_LIMIT");
    expect(read.body.endsWith("The body.\n")).toBe(true);
    expect(Object.getPrototypeOf(read.data)).toBe(Object.prototype);
  });
  fc.assert(property, runs(1500));
});

describe.each([
  [
    "jsonc",
    JSONS,
    ['{\n  // c\n  "a": { "b": [1, 2,], "c": null },\n  "d": []\n}\n', '{"a":{},"d":[{"b":1}]}'],
  ],
  ["json5", JSONS, ["{\n  a: { b: [1, +2,], 'c': null }, /* c */\n  d: [],\n}\n", "{a:{},d:[{b:.5}]}"]],
  [
    "toml",
    TOML,
    ['d = [1, { b = 2 }]\n\n[a] # c\nb = "x"\n[a.c]\n', "a.b = 1\n[[d]]\nb = '''\nx'''\n[[d]]\n"],
  ],
  [
    "yaml",
    YAML,
    ["a:\n  b: [1, 2] # c\n  c:\nd:\n- x\n- b: |\n    y\n", "a: &x { b: 1 }\nd:\n  - *x\n  - ? k\n"],
  ],
  ["lines", ["#", "b", "\n", "$&"], ["# c\na\n\n b \n", "a\r\nb"]],
])("damaged %s", (format, pieces, texts) => {
  const options = { format, file: "config" };
  const path = fc.constantFrom(
    [],
    [0],
    ["a"],
    ["a", "b"],
    ["a", "c", "e"],
    ["d"],
    ["d", 0],
    ["d", 1, "b"],
    ["__proto__"],
  );
  const value = fc.oneof(soup(pieces, 4), fc.constantFrom(1, [], {}, { b: ["x"] }));
  const edit = fc.record({ op: fc.constantFrom("set", "append", "remove"), path, value });

  test("is read and edited, or refused with a code", () => {
    let edited = 0;
    const property = fc.property(fc.oneof(damaged(texts, pieces), soup(pieces)), edit, (text, change) => {
      const result = unlessRefused(() => editDocument(text, [change], options));
      if (result === undefined) return;
      expect(() => parseDocument(result, options)).not.toThrow();
      if (result !== text) edited++;
    });
    fc.assert(property, runs(1500));
    expect(edited).toBeGreaterThan(30);
  });
});

test("among whole and broken markers, a block is added and removed without a trace, or refused", () => {
  const markers = ["begin a", "end a", "begin b", "end b"].map((words) => `<!-- palm:${words} -->`);
  const property = fc.property(
    soup([...markers, `\n${markers[0]}\nx\n${markers[1]}\n`, "\n", "```"], 8),
    (text) => {
      const added = unlessRefused(() => editBlocks(text, new Map([["new", "Text."]]), "AGENTS.md"));
      if (added === undefined) return;
      expect(parseBlocks(added, "AGENTS.md").at(-1)).toMatchObject({ id: "new", text: "Text." });
      expect(editBlocks(added, new Map([["new", undefined]]), "AGENTS.md")).toBe(text);
    },
  );
  fc.assert(property, runs(1500));
});

describe("commands and scripts", () => {
  const FILES = {
    "hooks/a.sh": "",
    "hooks/b.constructor": "",
    "lib/b.py": "",
    loop: { mode: "symlink", content: "loop" },
    out: { mode: "symlink", content: "../outside" },
  };
  const follow = async (path, text, files = FILES) =>
    followClosure(
      { source: await openFiles(memoryTree({ ...files, [path]: text })), root: "", isPlugin: false },
      { ...noUsedPaths(), paths: [path] },
      [],
    );

  test("the words of any shell line lie within it", () => {
    const property = fc.property(soup(SHELL), (line) =>
      scanShell(line).words.every(({ start, end }) => start >= 0 && start < end && end <= line.length),
    );
    fc.assert(property, runs(3000));
  });

  test("any command reaches only files of its source, or is refused", async () => {
    const source = await openFiles(memoryTree(FILES));
    const property = fc.property(soup(SHELL, 10), (line) => {
      const origin = { source, root: "", definition: "hooks/hooks.json", used: noUsedPaths() };
      expect(unlessRefused(() => anchorLine(line, origin)) ?? "").not.toContain("[native code]");
      for (const path of origin.used.paths) expect(source.find(path).type).toMatch(/file|folder/);
    });
    fc.assert(property, runs(2000));
  });

  test("the closure of any script holds only files of its source, or is refused", async () => {
    const code = ["require(", "\nimport ", "\nfrom ", " import ", "join(", '", "', "__dirname", ".", "b"];
    const names = fc.constantFrom("hooks/run.sh", "hooks/run.js", "hooks/run.py");
    const property = fc.asyncProperty(names, soup([...SHELL, ...code]), async (name, text) => {
      const closure = await follow(name, text).catch((error) => error);
      if (closure instanceof Error) return void expect(closure.code, closure.stack).toBe("E_UNSAFE");
      const paths = closure.files.map(({ path }) => path);
      expect(paths).toContain(name);
      expect([name, "hooks/a.sh", "hooks/b.constructor", "lib/b.py"]).toEqual(expect.arrayContaining(paths));
    });
    await fc.assert(property, runs(1500));
  });

  test("a script may name more files than a call takes arguments", async () => {
    const { unresolved } = await follow("run.sh", "$PLUGIN_ROOT/x\n".repeat(150_000), {});
    expect(unresolved).toEqual([{ path: "x", by: "run.sh" }]);
  });

  test("a link may have more segments than a call takes arguments", async () => {
    const source = await openFiles(
      memoryTree({ a: { mode: "symlink", content: `${"./".repeat(150_000)}b` }, b: "" }),
    );
    expect(source.find("a")).toEqual({ type: "file", real: "b" });
  });

  test("any matcher and command convert for every harness, or are refused", () => {
    const matchers = soup([..."|,^$()[]*", ".*", "(?:", "Bash", "Edit", "mcp__", "__", "mcp_", "startup"], 8);
    const events = fc.constantFrom("PreToolUse", "SessionStart", "SubagentStop", ...NAMES);
    const property = fc.property(
      events,
      matchers,
      soup(SHELL, 10),
      fc.boolean(),
      (event, matcher, command, bridgeHooks) => {
        const content = JSON.stringify({
          hooks: { [event]: [{ matcher, hooks: [{ type: "command", command }] }] },
        });
        const result = unlessRefused(() =>
          convert({ path: "hooks/hooks.json", content }, { to: TARGETS, bridgeHooks }),
        );
        expect(JSON.stringify(result ?? {})).not.toMatch(/\[native code\]|\[object Object\]/);
      },
    );
    fc.assert(property, runs(300));
  });
});

test("a glob matches what the regular expression for it does", () => {
  const joined = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 }).map((all) => all.join("/"));
  const property = fc.property(
    joined("a", "b", "ab", "aba"),
    joined("a", "*", "**", "a*", "*a*", "*b"),
    (path, glob) => {
      const parts = glob
        .split("/")
        .map((part) => (part === "**" ? "(?:[^/]+/)*" : `${part.replaceAll("*", "[^/]*")}/`));
      return matchesGlob(path, glob) === new RegExp(`^${parts.join("")}$`).test(`${path}/`);
    },
  );
  fc.assert(property, runs(2000));
});

describe("the scanners", () => {
  // In two parts, so that no scanner takes this file for a leak.
  const TOKEN = ["ghp", "R7kq2LmX9vTb4NcW8yHd3JfP6sZa1GeU5oQi"].join("_");
  const around = soup(
    [..."=:@/?&;-", "https://", "curl -u ", "Bearer ", "token", "--key ", "${", "}", "sk-", "-----BEGIN "],
    10,
  );

  test("find and replace a token whatever stands around it", () => {
    const property = fc.property(around, around, (before, after) => {
      const text = `${before} ${TOKEN} ${after}`;
      expect(findSecrets(text)).toEqual([{ name: "GitHub token", line: before.split("\n").length }]);
      expect(cleanText(text, createReferences().refer)).not.toContain(TOKEN);
    });
    fc.assert(property, runs(1500));
  });

  test("give each secret one name, and each name one secret", () => {
    const uses = fc.array(fc.tuple(fc.constantFrom("key", "key_2", "token"), fc.constantFrom(..."abcd")));
    const property = fc.property(uses, (pairs) => {
      const { refer, values } = createReferences();
      const names = () => pairs.map(([word, value]) => refer([word], value).slice(2, -1));
      const first = names();
      expect(first.map((name) => values.get(name))).toEqual(pairs.map(([, value]) => value));
      expect(names()).toEqual(first);
    });
    fc.assert(property, runs(500));
  });

  test("find a direction override whatever stands around it", () => {
    const property = fc.property(around, around, (before, after) =>
      findHiddenCharacters(`${before}\u202E${after}`).some(({ codePoint }) => codePoint === "U+202E"),
    );
    fc.assert(property, runs(500));
  });
});
