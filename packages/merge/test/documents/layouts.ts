import fc from "fast-check";

// Each writer takes `pick`, which chooses among its arguments, and `note`, which makes a unique comment.
const entries = (value) => Object.entries(value);
export const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isFilled = (value) => typeof value === "object" && value !== null && entries(value).length > 0;

function bracketed(value, indent, style) {
  const { pick, note, key, comment, canBreak } = style;
  if (typeof value !== "object") return (style.scalar ?? JSON.stringify)(value);
  const [open, close] = isMap(value) ? "{}" : "[]";
  const inner = indent + style.unit;
  const items = entries(value).map(([name, member]) => {
    return (isMap(value) ? key(name) : "") + bracketed(member, inner, style);
  });
  const mayTrail = items.length > 0 && canBreak(value);
  const comma = (index) => (index < items.length - 1 ? "," : mayTrail ? pick("", "", ",") : "");
  if (!canBreak(value) || pick(true, false)) {
    const [pad, space] = [pick("", " "), pick(" ", "")];
    const aside = () => (comment === "//" ? pick("", "", ` /* ${note()} */`) : "");
    const body = items.map((item, index) => item + aside() + comma(index)).join(space);
    return open + pad + (body || aside()) + pad + close;
  }
  const end = () => pick("", "", " ", ` ${comment} ${note()}`);
  const above = () => pick("", "", "\n", `\n${inner}${comment} ${note()}`);
  const lines = items.map((item, index) => `${above()}\n${inner}${item}${comma(index)}${end()}`);
  return `${open}${end()}${lines.join("")}${above()}\n${indent}${close}`;
}

function json(value, pick, note) {
  const colon = pick(": ", ":");
  const key = (name) => JSON.stringify(name) + colon;
  const style = { pick, note, key, comment: "//", unit: pick("  ", "\t", "    "), canBreak: () => true };
  return pick("", `// ${note()}\n`) + bracketed(value, "", style);
}

function json5(value, pick, note) {
  const quoted = (text) => pick(`"${text}"`, `'${text}'`, `'\\\n${text}'`);
  const key = (name) => pick(name, name, quoted(name)) + pick(": ", ":", " :\u00A0");
  const scalar = (one) => {
    if (typeof one === "string") return quoted(one);
    return one === 1 ? pick("1", "+1", "0x1", "1.", ".1e1") : String(one);
  };
  const unit = pick("  ", "\t", "\u00A0\u2003", " \v\f");
  const style = { pick, note, key, scalar, comment: "//", unit, canBreak: () => true };
  return pick("", `// it's ${note()}\n`) + bracketed(value, "", style);
}

function yaml(root, pick, note) {
  const unit = pick("  ", "    ");
  const listUnit = pick(unit, "");
  const scalar = (one) => (one === "x" ? pick('"x"', "!!js x", '!!js "x"') : JSON.stringify(one));
  const style = { pick, note, key: (name) => `${name}: `, scalar, comment: "#", unit, canBreak: () => true };
  const end = () => pick("", "", " ", `  # ${note()}`);
  const block = (value, indent) => {
    const lines = entries(value).map(([name, member]) => {
      const head = `${pick("", "", "\n", `\n${indent}# ${note()}`)}\n${indent}${isMap(value) ? `${name}:` : "-"}`;
      if (!isFilled(member) || pick(false, false, true)) {
        return `${head} ${bracketed(member, indent + unit, style)}${end()}`;
      }
      if (!isMap(value)) return `${head} ${block(member, `${indent}  `).trimStart()}`;
      return head + end() + block(member, indent + (isMap(member) ? unit : listUnit));
    });
    return lines.join("");
  };
  return pick("", "---\n") + (isFilled(root) ? block(root, "").slice(1) : "{}");
}

function toml(root, pick, note) {
  const style = {
    pick,
    note,
    key: (name) => `${name} = `,
    comment: "#",
    unit: "  ",
    canBreak: Array.isArray,
  };
  const end = () => pick("", "", " ", ` # ${note()}`);
  const above = () => pick("\n", "\n", "\n\n", `\n# ${note()}\n`);
  const pair = (name, value) => {
    if (isMap(value) && isFilled(value) && pick(true, false)) {
      return entries(value).flatMap(([inner, member]) => pair(`${name}.${inner}`, member));
    }
    return [`${above()}${name} = ${bracketed(value, "", style)}${end()}`];
  };
  const table = (value, path) => {
    const [pairs, sections] = [[], []];
    for (const [name, member] of entries(value)) {
      const inner = [...path, name];
      const section = (header, content) => above() + header + end() + table(content, inner);
      const isTables = Array.isArray(member) && isFilled(member) && member.every(isMap);
      if (isMap(member) && pick(true, true, false)) sections.push(section(`[${inner.join(".")}]`, member));
      else if (isTables && pick(true, false)) {
        sections.push(...member.map((item) => section(`[[${inner.join(".")}]]`, item)));
      } else pairs.push(...pair(name, member));
    }
    return [...pairs, ...sections].join("");
  };
  return table({ version: 1, ...root }, []).slice(1);
}

const valuesOf = (key, scalar) => {
  return fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, scalar, tie("list"), tie("map")),
    list: fc.array(tie("value"), { maxLength: 3 }),
    map: fc.dictionary(key, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  }));
};

const AWKWARD = [
  "1.10",
  "true",
  "a: b",
  "a #b",
  "x\ny",
  "- x",
  "-",
  "?",
  "a,b",
  "~",
  "yes",
  "!!js x",
  "\x7f\u0085",
  "é😀",
  '"""',
];
const text = fc.oneof(fc.constantFrom(...AWKWARD, "long ".repeat(12).trim()), fc.string({ maxLength: 5 }));

export const newValue = valuesOf(text, fc.oneof(text, fc.integer(), fc.boolean())).value;

const anyData = valuesOf(fc.constantFrom(..."abcde"), fc.constantFrom(1, true, "x", "# // ]")).map;

/** Texts in many layouts, with comments that read `note<number>.`. */
export function layouts(format, data = anyData) {
  return fc.tuple(data, fc.array(fc.nat(59), { minLength: 61, maxLength: 61 })).map(([value, choices]) => {
    let [picks, notes] = [0, 0];
    const pick = (...options) => options[choices[picks++ % choices.length] % options.length];
    const body = { json, json5, yaml, toml }[format](value, pick, () => `note${notes++}.`);
    return (pick("", "", "\uFEFF") + body + pick("\n", "\n", "", "\n\n")).replaceAll(
      "\n",
      pick("\n", "\r\n"),
    );
  });
}
