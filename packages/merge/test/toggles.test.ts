import { applyToggle, openShared, parseDocument, undoToggles } from "@palm/merge";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { failure } from "./documents/helpers";
import { layouts } from "./documents/layouts";

const RUNS = { seed: 20261, numRuns: 60 };
const file = "config";

const containersOf = (format) => ({
  servers: { format, at: ["servers"], holds: "keys" },
  off: { format, at: ["off"], holds: "items" },
});

/** Makes the toggles in turn. `undo` takes back those at some positions, from the text as it is or as given. */
function toggled(original, toggles) {
  const state = { text: original, made: [] };
  for (const [position, toggle] of toggles.entries()) {
    const { text, toggled: record } = applyToggle(state.text, toggle, file);
    // As stored between two runs.
    if (text !== state.text) state.made.push(JSON.parse(JSON.stringify({ ...record, position })));
    state.text = text;
  }
  state.undo = (positions, text = state.text) => {
    const result = undoToggles(text, state.made, {
      file,
      isUndone: ({ position }) => positions.includes(position),
    });
    [state.text, state.made] = [result.text, result.left];
    return result.text;
  };
  return state;
}

describe.each(["json", "json5", "yaml", "toml"])("toggles in %s of any layout", (format) => {
  const { servers, off } = containersOf(format);
  const server = fc.record(
    {
      command: fc.constantFrom("y", "# // ]"),
      enabled: fc.constant(true),
      args: fc.array(fc.constant("y"), { maxLength: 2 }),
    },
    { requiredKeys: ["command"], noNullPrototype: true },
  );
  const configs = fc.record(
    {
      servers: fc.record({ a: server, b: server, c: server }, { noNullPrototype: true }),
      off: fc.subarray(["p", "q"]),
      other: fc.constant({ d: true }),
    },
    { requiredKeys: ["servers"], noNullPrototype: true },
  );
  const onServer = (id) =>
    fc.constantFrom(
      { op: "take", container: servers, id },
      { op: "set", container: servers, id, key: "enabled", value: false },
    );
  const toggles = fc
    .tuple(
      ...[..."abc"].map(onServer),
      ...[..."ab"].map((value) => fc.constant({ op: "add", container: off, value })),
    )
    .chain((all) => fc.shuffledSubarray(all, { minLength: 1 }));
  const cases = fc
    .tuple(layouts(format, configs), toggles)
    .chain(([text, list]) =>
      fc.tuple(
        fc.constant(text),
        fc.constant(list),
        fc.shuffledSubarray([...list.keys()], { minLength: list.length }),
      ),
    );

  /** What a text says, or would say after some toggles. An empty container says nothing. */
  function meaning(text, list = []) {
    const value = { servers: {}, off: [], ...parseDocument(text, { format, file }) };
    const result = JSON.parse(
      JSON.stringify({ ...value, servers: value.servers ?? {}, off: value.off ?? [] }),
    );
    for (const toggle of list) {
      if (toggle.op === "take") delete result.servers[toggle.id];
      if (toggle.op === "set") result.servers[toggle.id].enabled = false;
      if (toggle.op === "add") result.off.push(toggle.value);
    }
    return { ...result, off: result.off.sort() };
  }

  test("can be taken back in any order: each step means what is left, and the last gives the same bytes", () => {
    const property = fc.property(cases, ([original, list, order]) => {
      const state = toggled(original, list);
      for (const [step, position] of order.entries()) {
        expect(meaning(state.text)).toEqual(
          meaning(
            original,
            order.slice(step).map((index) => list[index]),
          ),
        );
        state.undo([position]);
      }
      expect([state.text, state.made]).toEqual([original, []]);
    });
    fc.assert(property, RUNS);
  });

  test("give the same bytes when an entry is installed before they are taken back, and removed after", () => {
    const property = fc.property(cases, ([original, list, order]) => {
      const state = toggled(original, list);
      const put = [{ container: servers, key: "new", value: { command: "z" } }];
      const { text, memory } = openShared(state.text, format, file).edit({ put, take: [] });
      state.text = text;
      for (const position of order) state.undo([position]);
      const take = [{ container: servers, id: "new" }];
      expect(openShared(state.text, format, file).edit({ put: [], take, memory }).text).toBe(original);
    });
    fc.assert(property, RUNS);
  });

  test("keep an entry that was added meanwhile", () => {
    const add = (text) => applyToggle(text, { op: "add", container: off, value: "new" }, file).text;
    const property = fc.property(cases, ([original, list, order]) => {
      const state = toggled(original, list);
      state.text = add(state.text);
      for (const position of order) state.undo([position]);
      expect(meaning(state.text)).toEqual(meaning(add(original)));
    });
    fc.assert(property, RUNS);
  });
});

describe("taking a toggle back", () => {
  const { servers, off } = containersOf("json");
  const ORIGINAL = '{ "servers": { "a": { "command": "x" }, "b": {} } }';
  const TAKE = { op: "take", container: servers, id: "a" };

  test("refuses to overwrite a new entry of the same name", () => {
    const state = toggled(ORIGINAL, [TAKE]);
    expect(failure(() => state.undo([0], ORIGINAL.replace('"x"', '"new"')))).toMatch(
      /^E_CONFLICT config .*"a"/,
    );
  });

  test.each([
    TAKE,
    { op: "set", container: servers, id: "a", key: "enabled", value: false },
    { op: "add", container: off, value: "a" },
  ])("changes nothing where the user has undone a $op already", (toggle) => {
    expect(toggled(ORIGINAL, [toggle]).undo([0], ORIGINAL)).toBe(ORIGINAL);
  });

  test("leaves a key as the user has set it since", () => {
    const state = toggled(ORIGINAL, [
      { op: "set", container: servers, id: "a", key: "enabled", value: false },
    ]);
    const edited = state.text.replace("false", "true");
    expect(state.undo([0], edited)).toBe(edited);
  });
});

test.each([
  ["toml", "", "[servers.a]\ncommand = 'x' # why\nsize = 0x10", "\n\n[servers.b]\ncommand = 'y'\n"],
  [
    "json",
    '{\n  "servers": {\n    ',
    '"a": { "size": 1.0 /* why */ }',
    ',\n    "b": { "size": 2 }\n  }\n}\n',
  ],
  ["json", '{"servers": {"b": {"size": 2}, ', '"a": {"size":1.0}', "}}"],
  ["yaml", "servers:\n  ", "a:\n    size: 0x10 # why", "\n  b:\n    size: 2\n"],
])(
  "an entry in %s comes back as it was spelt, though its neighbour has gone meanwhile",
  (format, head, entry, tail) => {
    const { servers } = containersOf(format);
    const original = head + entry + tail;
    const state = toggled(original, [{ op: "take", container: servers, id: "a" }]);
    const { text } = openShared(state.text, format, file).edit({
      put: [],
      take: [{ container: servers, id: "b" }],
    });
    const restored = state.undo([0], text);
    expect(restored).toContain(entry);
    const { a } = parseDocument(original, { format, file }).servers;
    expect(parseDocument(restored, { format, file })).toEqual({ servers: { a } });
  },
);

test("an item comes back as it was spelt, though a neighbour that began alike has gone meanwhile", () => {
  const { off } = containersOf("json");
  const item = (last) => `{"matcher": "Bash", "type": "command", "command": "echo ${last}", "size": 1.0}`;
  const original = `{"off": [${item("a")}, ${item("b")}]}`;
  const [{ id }] = openShared(original, "json", file).entries(off);
  expect(toggled(original, [{ op: "take", container: off, id }]).undo([0], "{}\n")).toContain(item("a"));
});

test("setting a key changes only that key", () => {
  const toggle = { op: "set", container: containersOf("yaml").servers, id: "a", key: "enabled", value: true };
  expect(applyToggle("servers:\n  a: {enabled: false}  # mine\n", toggle, file).text).toBe(
    "servers:\n  a: {enabled: true}  # mine\n",
  );
});
