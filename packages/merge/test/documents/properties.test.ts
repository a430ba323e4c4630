import toml from "@iarna/toml";
import fc from "fast-check";
import JSON5 from "json5";
import { parse as parseJsonc } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { append, documents, remove, set } from "./helpers";
import { isMap, layouts, newValue } from "./layouts";

const RUNS = { seed: 20260, numRuns: 200 };

// As a string, the scalar is one value that no path leads into.
const JS_SCALAR = { tag: "tag:yaml.org,2002:js", resolve: (text) => `js(${text})` };
const withJsAsText = (value) =>
  JSON.parse(JSON.stringify(value), (_, member) => (member?.["!!js"] ? `js(${member["!!js"]})` : member));

const PARSERS = {
  json: (text) => {
    const errors = [];
    const value = parseJsonc(text, errors, { allowTrailingComma: true });
    expect(errors).toEqual([]);
    return value;
  },
  json5: (text) => JSON5.parse(text),
  yaml: (text) => parseYaml(text, { customTags: [JS_SCALAR] }),
  // @iarna/toml rejects a comment that ends in CRLF, which TOML allows.
  toml: (text) => toml.parse(text.replaceAll("\r\n", "\n")),
};

const at = (value, path) => path.reduce((parent, key) => parent[key], value);
const isContainer = (value) => typeof value === "object";
const notesIn = (text) => text.match(/note\d+\./g) ?? [];

function pathsIn(value, path = []) {
  if (!isContainer(value)) return [path];
  const keys = isMap(value) ? Object.keys(value) : [...value.keys()];
  return [path, ...keys.flatMap((key) => pathsIn(value[key], [...path, key]))];
}

/** A TOML table without a header goes with its last key, so empty containers are left out of a comparison. */
function withoutEmpties(value) {
  if (!isContainer(value)) return value;
  const members = Object.entries(value).map(([key, member]) => [key, withoutEmpties(member)]);
  const kept = members.filter(([, member]) => member !== undefined);
  if (kept.length === 0) return undefined;
  return isMap(value) ? Object.fromEntries(kept) : kept.map(([, member]) => member);
}

describe.each(["json", "json5", "yaml", "toml"])("%s in any layout", (format) => {
  const { edit, parse } = documents(format);
  const read = (text) => JSON.parse(JSON.stringify(PARSERS[format](text.replace(/^\uFEFF/, ""))));
  // A list of tables in TOML can hold only tables.
  const fitting = (list, value) => {
    return format === "toml" && Array.isArray(list) && list.every(isMap) ? { value } : value;
  };
  const additions = fc.array(fc.tuple(fc.nat(), newValue, fc.nat()), { minLength: 1, maxLength: 4 });

  test("additions are read by another parser, and removing them in any order restores every byte", () => {
    const property = fc.property(layouts(format), additions, fc.boolean(), (text, picks, atOnce) => {
      const data = read(text);
      expect(withJsAsText(parse(text))).toEqual(data);
      const containers = pathsIn(data).filter((path) => isContainer(at(data, path)));
      const added = picks.map(([choice, picked, order], index) => {
        const path = containers[choice % containers.length];
        const parent = at(data, path);
        const value = fitting(parent, picked);
        const key = isMap(parent) ? `new ${index}` : parent.length;
        parent[key] = value;
        return { path, key, order, edit: isMap(parent) ? set([...path, key], value) : append(path, value) };
      });
      const edits = added.map((addition) => addition.edit);
      let edited = atOnce ? edit(text, ...edits) : edits.reduce((current, one) => edit(current, one), text);
      expect(read(edited)).toEqual(data);
      expect(notesIn(edited)).toEqual(notesIn(text));
      if (text.includes("\r\n")) expect(edited).not.toMatch(/(?<!\r)\n/);

      for (const { path, key } of added.sort((a, b) => a.order - b.order)) {
        edited = edit(edited, remove([...path, key]));
        for (const other of added) {
          if (other.path === path && typeof key === "number" && other.key > key) other.key--;
        }
      }
      expect(edited).toBe(text);
    });
    fc.assert(property, RUNS);
  });

  test("replacements and removals change no other value, and no comment outside a container", () => {
    const changes = fc.array(fc.tuple(fc.nat(), fc.option(newValue, { freq: 2 })), { maxLength: 5 });
    const property = fc.property(layouts(format), changes, (text, picks) => {
      const data = read(text);
      let free = pathsIn(data).slice(1);
      const edits = [];
      for (const [choice, value] of picks) {
        const path = free[choice % free.length];
        if (!path) break;
        free = free.filter((other) => other.some((key, index) => index < path.length && key !== path[index]));
        edits.push(value === null ? remove(path) : set(path, fitting(at(data, path.slice(0, -1)), value)));
      }
      const edited = edit(text, ...edits);
      if (!edits.some(({ path }) => isContainer(at(data, path))))
        expect(notesIn(edited)).toEqual(notesIn(text));

      for (const { path, value } of edits) at(data, path.slice(0, -1))[path.at(-1)] = value;
      const dropRemoved = (_, value) =>
        Array.isArray(value) ? value.filter((item) => item !== undefined) : value;
      const expected = JSON.parse(JSON.stringify(data, dropRemoved));
      const normalise = format === "toml" ? withoutEmpties : (value) => value;
      expect(normalise(read(edited))).toEqual(normalise(expected));
    });
    fc.assert(property, RUNS);
  });
});
