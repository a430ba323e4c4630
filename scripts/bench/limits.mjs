import { INIT } from "./everyday.mjs";
import { writeAll } from "./fixtures.mjs";

const MB = 1024 * 1024;
const ALIASES = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`);

const skill = (line = "") => [
  "skills/big/SKILL.md",
  `---\nname: big\ndescription: Big\n${line}\n---\nWork.\n`,
];

/** Input past each limit. `refusal` is what palm's error must name. */
export const LIMITS = {
  "200001-files": inSource("200,000 files", () => [
    skill(),
    ...Array.from({ length: 200_000 }, (_, index) => [`data/${index % 400}/${index}.txt`, ""]),
  ]),
  "file-past-100-mb": inSource("100 MB", () => [skill(), ["skills/big/data.txt", "a".repeat(100 * MB + 1)]]),
  "config-past-64-mb": inConfig("64 MB", () => `{"history":"${"a".repeat(64 * MB)}"}`),
  "frontmatter-past-256-kb": inSource("256 KB", () => [skill("key: value\n".repeat(MB))]),
  "nesting-past-200": inConfig("200 levels", () => `{"a":${"[".repeat(MB)}${"]".repeat(MB)}}`),
  "aliases-past-10000": inSource("10,000 nodes", () => [skill(["a0: &a0 [x]", ...ALIASES].join("\n"))]),
};

function inSource(refusal, files) {
  return {
    refusal,
    source: () => new Map(files()),
    before: () => [INIT],
    timed: (url) => ["install", url, "big"],
  };
}

function inConfig(refusal, text) {
  return {
    refusal,
    source: () => new Map([skill()]),
    before: () => [INIT],
    timed(_, { project }) {
      writeAll(project, [[".mcp.json", text()]]);
      return ["install", "mcp", "docs", "--url", "https://docs.example.com/mcp"];
    },
  };
}
