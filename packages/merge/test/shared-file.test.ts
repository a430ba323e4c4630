import toml from "@iarna/toml";
import { identityOf, openShared } from "@palm/merge";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";

const OURS = '{ "matcher": "Bash", "hooks": [{ "command": "ours" }] }';
const LAYOUTS = {
  jsonc: [
    "{}",
    '\uFEFF{"ratio":1.0}\n',
    '{\n  "top": {}\n}\n',
    '// Top\n{\n    "ratio": 1.0 // why\n}',
    '{ "top": { "keys": {}, "items": [], "groups": [] } }\n',
    `{\n\t"top": {\n\t\t"keys": { "ours": { "n": 1e3 } }, /* why */\n\t\t"items": [{ "command": "ours" },],\n\t\t"groups": [\n\t\t\t${OURS} // why\n\t\t],\n\t},\n}\n`,
  ],
  toml: [
    "",
    "# Only a comment",
    "\uFEFFratio = 1.0 # why\n",
    "[top]\n\n[after]\nsize = 0x10",
    "top.other = 'dotted'\n",
    "top = { keys = {}, items = [], groups = [] }\n",
    "[top]\nitems = [\n  { command = 'ours' }, # why\n]\n\n[top.keys]\nours = { n = 1 }\n",
    "[top.keys.ours]\nn = 1\n\n# About after\n[after]\ntext = '''\n[top.keys.fake]\n'''\n\n[[top.items]]\ncommand = 'ours'\n\n[[top.groups]]\nmatcher = 'Bash'\n\n[[top.groups.hooks]]\ncommand = 'ours'\n",
  ],
};

const READERS = { jsonc: parse, toml: (text) => JSON.parse(JSON.stringify(toml.parse(text))) };

const word = fc.oneof(
  fc.string({ unit: "grapheme", minLength: 1, maxLength: 5 }),
  fc.constantFrom("a.b", 'q"\\', "two\nlines", "'''", "#", "//"),
);
const handler = (command, timeout) => ({ command, timeout, env: { A: command }, args: [command] });

/** For each kind of container: a fragment, and what the container holds once it has these fragments. */
const KINDS = {
  keys: {
    fragment: (name, number) => ({ key: name, value: handler(name, number) }),
    filled: (held = {}, fragments) => ({
      ...held,
      ...Object.fromEntries(fragments.map(({ key, value }) => [key, value])),
    }),
  },
  items: {
    fragment: (name, number) => ({ value: handler(name, number) }),
    filled: (held = [], fragments) => [...held, ...fragments.map(({ value }) => value)],
  },
  groups: {
    fragment: (name, number) => ({ value: { matcher: "Bash", hooks: [handler(name, number)] } }),
    filled: (held = [], fragments) => [...held, ...fragments.map(({ value }) => value)],
  },
};

describe.each(Object.keys(LAYOUTS).flatMap((format) => Object.keys(KINDS).map((holds) => [holds, format])))(
  "%s in %s",
  (holds, format) => {
    const container = { format, at: ["top", holds], holds, identity: ["matcher", "command"] };
    const edit = (text, changes) =>
      openShared(text, format, "config").edit({ put: [], take: [], ...changes });
    // @iarna/toml refuses a comment that ends in CRLF, which TOML allows.
    const read = (text) => READERS[format](text.replace("\uFEFF", "").replaceAll("\r\n", "\n"));
    const files = fc
      .tuple(fc.constantFrom(...LAYOUTS[format]), fc.constantFrom("\n", "\r\n"))
      .map(([text, lineEnd]) => text.replaceAll("\n", lineEnd));
    const fragments = fc
      .uniqueArray(word, { minLength: 1, maxLength: 3 })
      .map((names) => names.map((name, index) => ({ container, ...KINDS[holds].fragment(name, index) })));
    const always = (check) =>
      fc.assert(fc.property(files, fragments, fc.nat(), check), { seed: 1, numRuns: 100 });

    test("adding one by one and removing in another order gives back the same bytes", () => {
      always((text, added, turn) => {
        let state = { text };
        for (const fragment of added) state = edit(state.text, { put: [fragment], memory: state.memory });
        for (const index of added.keys()) {
          const id = identityOf(added[(index + turn) % added.length]);
          state = edit(state.text, { take: [{ container, id }], memory: state.memory });
        }
        expect(state.text).toBe(text);
      });
    });

    test("adding twice equals adding once", () => {
      always((text, put) => {
        const once = edit(text, { put });
        expect(edit(once.text, { put, memory: once.memory }).text).toBe(once.text);
      });
    });

    test("new entries go last, and no other value changes", () => {
      always((text, put) => {
        const { top = {}, ...rest } = read(text);
        expect(read(edit(text, { put }).text)).toEqual({
          ...rest,
          top: { ...top, [holds]: KINDS[holds].filled(top[holds], put) },
        });
      });
    });
  },
);
