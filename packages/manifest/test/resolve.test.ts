import { resolveManifest } from "@palm/manifest";
import { expect, test } from "vitest";
import { parse } from "yaml";

const options = { file: "palm.yaml", targetIds: ["claude", "codex", "pi"], laterRef: () => undefined };
const manifest = (source, targets = "claude") =>
  `targets: [${targets}]\nsources:\n  acme/kit: { ${source} }\n`;
const resolve = (base, ours, theirs) => resolveManifest({ base, ours, theirs }, options);

test.each([
  ["additions and removals", ["skills: [a, b]", "skills: [b, c]", "skills: [a, d]"], { skills: ["c", "d"] }],
  [
    "a ref that one side moved",
    ["ref: v1, skills: [a]", "ref: v2, skills: [a]", "ref: v1, skills: [a, b]"],
    { ref: "v2", skills: ["a", "b"] },
  ],
  [
    "a plugin that one side took whole",
    ["skills: [a]", "skills: [a], plugins: [{ name: p, only: [x] }]", "skills: [a], plugins: [p]"],
    { skills: ["a"], plugins: ["p"] },
  ],
  [
    "members that each side left out",
    ["plugins: [p]", "plugins: [{ name: p, exclude: [x] }]", "plugins: [{ name: p, exclude: [y] }]"],
    { plugins: [{ name: "p", exclude: ["x", "y"] }] },
  ],
])("merges %s", (_, versions, source) => {
  expect(parse(resolve(...versions.map((one) => manifest(one))).text).sources["acme/kit"]).toEqual(source);
});

test("a target that each side added is kept", () => {
  const versions = ["claude", "claude, codex", "claude, pi"].map((targets) =>
    manifest("skills: [a]", targets),
  );
  expect(parse(resolve(...versions).text).targets).toEqual(["claude", "codex", "pi"]);
});

test("two branches for one source, or a new comment on each side, are the user's to settle", () => {
  expect(resolve(...["main", "next", "stable"].map((ref) => manifest(`ref: ${ref}, skills: [a]`)))).toEqual({
    disputed: ["ref:"],
  });
  const base = manifest("skills: [a]");
  expect(resolve(base, `${base}# ours\n`, `${base}# theirs\n`).disputed).toContain("# theirs");
});
