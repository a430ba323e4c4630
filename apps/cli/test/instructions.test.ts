import { describe, expect, test } from "vitest";
import {
  contents,
  followHint,
  listOf,
  manifestOf,
  markdown,
  notedTargets,
  notesOf,
  noteText,
  outputs,
  refuses,
  written,
} from "./support/checks";
import { screenOf } from "./support/screen";
import { installSpellings, page } from "./support/spellings";
import { link, withKit } from "./support/world";

const STYLE = { "rules/style.md": "Write short functions.\n" };
const LISTED = ".opencode/instructions/style.md";
const rule = (body, ...lines) => `---\n${lines.join("\n")}\n---\n${body}\n`;
const textOf = (bytes) => `${"x".repeat(63)}\n`.repeat(bytes / 64);

/** Installs every rule at the own place of each of six targets. The readers give the frontmatter of a rule's file. */
async function install(files) {
  const { project } = withKit(files);
  project.write({ "palm.yaml": `${project.read("palm.yaml")}loadOnce: false\n` });
  const result = await project.ok("install", "acme/kit", "instruction:*", "--json");
  const head = (path) => markdown(project.read(path)).head;
  return {
    project,
    result,
    claude: (name) => head(`.claude/rules/${name}.md`),
    copilot: (name) => head(`.github/instructions/${name}.instructions.md`),
    // Cursor's frontmatter is not YAML: `globs` is bare text, even when it starts with a star.
    cursor: (name) =>
      Object.fromEntries(
        [...project.read(`.cursor/rules/${name}.mdc`).matchAll(/^(\w+): *(.+)$/gm)].map((line) =>
          line.slice(1),
        ),
      ),
    noticed: (name) => notedTargets(result, { code: "activation", entity: `instruction:${name}` }),
  };
}

describe("formats and activation", () => {
  test("an always-on rule reaches each harness's place", async () => {
    const { project, claude, copilot, cursor, noticed } = await install(STYLE);
    const places = [
      ".claude/rules/style.md",
      ".cursor/rules/style.mdc",
      ".github/instructions/style.instructions.md",
      LISTED,
      "AGENTS.md",
      "GEMINI.md",
    ];
    expect(written(project)).toEqual([...places, "opencode.json"]);
    for (const path of places) expect(project.read(path), path).toContain("Write short functions.");
    expect(project.read("opencode.json")).toBe(`${JSON.stringify({ instructions: [LISTED] }, null, 2)}\n`);
    expect(claude("style").paths).toBeUndefined();
    expect(copilot("style").applyTo).toBe("**");
    expect(cursor("style").alwaysApply).toBe("true");
    expect(noticed("style")).toEqual([]);
  });

  test("globs carry over from Claude's, Copilot's and Cursor's formats", async () => {
    const { project, claude, copilot, cursor, noticed } = await install({
      "rules/a.md": rule("Rule a.", "paths:", '  - "**/*.go"', "  - docs/**"),
      "instructions/b.instructions.md": rule("Rule b.", "applyTo: '**/*.go,docs/**'"),
      "rules/c.mdc": rule("Rule c.", "globs: **/*.go, docs/**", "alwaysApply: false"),
      "instructions/braces.instructions.md": rule("Rule d.", "applyTo: '**/*.{ts,tsx}, docs/**'"),
    });
    const globs = ["**/*.go", "docs/**"];
    for (const name of ["a", "b", "c"]) {
      expect(listOf(claude(name).paths), name).toEqual(globs);
      expect(listOf(copilot(name).applyTo), name).toEqual(globs);
      expect(listOf(cursor(name).globs), name).toEqual(globs);
      expect(cursor(name).alwaysApply, name).toBe("false");
      expect(noticed(name), name).toEqual(["codex", "gemini", "opencode"]);
      // OpenCode would send frontmatter to the model as text.
      expect(project.read(`.opencode/instructions/${name}.md`)).not.toMatch(/^---/);
    }
    expect([
      ["**/*.{ts,tsx}", "docs/**"],
      ["**/*.ts", "**/*.tsx", "docs/**"],
    ]).toContainEqual(listOf(claude("braces").paths));
  });

  test("with loadOnce off, on-request and manual rules are always-on but in Cursor, with one notice per rule", async () => {
    const { project, result, claude, cursor, noticed } = await install({
      "rules/asked.mdc": rule("Asked.", "description: For migrations", "alwaysApply: false"),
      "rules/named.mdc": rule("Named.", "description:", "globs:", "alwaysApply: false"),
      "rules/forced.mdc": rule("Forced.", "globs: src/**", "alwaysApply: true"),
      "instructions/wide.instructions.md": rule("Wide.", "applyTo: '**'"),
    });
    expect(cursor("asked")).toEqual({ description: "For migrations", alwaysApply: "false" });
    expect(cursor("named")).toEqual({ alwaysApply: "false" });
    for (const name of ["asked", "named"]) {
      expect(noticed(name)).toEqual(["claude", "codex", "copilot", "gemini", "opencode"]);
      expect(
        notesOf(result, { code: "activation", entity: `instruction:${name}`, target: "claude" }),
      ).toHaveLength(1);
    }
    expect(claude("forced").paths).toBeUndefined();
    expect(cursor("wide").alwaysApply).toBe("true");
    expect([...noticed("forced"), ...noticed("wide")]).toEqual([]);
    expect((await project.ok("describe", "asked")).stdout).toMatch(/request/);
    expect((await project.ok("describe", "named")).stdout).toMatch(/manual/);
  });

  test("a Claude rule arrives byte for byte but for its import, with its file name's case", async () => {
    const text =
      "---\r\n# ours\r\npaths:   ['src/**']\r\nowner: web\r\n---\r\n\r\nSee @docs/api.md  \r\nNo end";
    const { project } = withKit({ "rules/API_Style.md": text }, "claude");
    await project.write({ "CLAUDE.md": "Mine.\n" }).ok("install", "acme/kit", "API_Style");
    const plain = text.replace("@docs/api.md", "`@docs/api.md`");
    expect(outputs(project)).toEqual({ ".claude/rules/API_Style.md": plain, "CLAUDE.md": "Mine.\n" });
  });

  test("--at puts the block in a subfolder and records it", async () => {
    const { project } = withKit(STYLE, "codex");
    await project.ok("install", "acme/kit", "style", "--at", "packages/db");
    expect(written(project)).toEqual(["packages/db/AGENTS.md"]);
    expect(manifestOf(project).sources["acme/kit"].instructions).toEqual([
      { name: "style", at: "packages/db" },
    ]);
    await project.ok("remove", "style");
    expect(written(project)).toEqual([]);
  });

  test("applyTo splits at the comma between globs, and not at one in braces", async () => {
    const rule = '---\napplyTo: "a/**, b/*.{ts,tsx}"\n---\nBe typed.\n';
    const { project } = withKit({ "instructions/typed.instructions.md": rule }, "claude");
    await project.ok("install", "acme/kit", "typed");
    expect(listOf(markdown(project.read(".claude/rules/typed.md")).head.paths)).toEqual([
      "a/**",
      "b/*.{ts,tsx}",
    ]);
  });

  test("glob lists keep their braces, quoted or not", async () => {
    const spellings = {
      bare: page("globs: **/*.{ts,tsx}, docs/**"),
      quoted: page('globs: "**/*.{ts,tsx},docs/**"'),
      flow: page('globs: ["**/*.{ts,tsx}", "docs/**"]'),
      loose: page("globs: [**/*.{ts,tsx}, docs/**]"),
    };
    const results = await installSpellings(
      "claude",
      spellings,
      (name) => `rules/${name}.mdc`,
      (name) => `.claude/rules/${name}.md`,
    );
    for (const { spelling, head } of results)
      expect(listOf(head.paths), spelling).toEqual(["**/*.{ts,tsx}", "docs/**"]);
  });
});

describe("managed blocks", () => {
  test("come and go one by one, around the user's text", async () => {
    const { project } = withKit({ ...STYLE, "rules/sql.md": "Name columns.\n" }, "codex");
    await project.write({ "AGENTS.md": "# Ours\n" }).ok("install", "acme/kit", "style", "sql");
    expect(project.read("AGENTS.md")).toMatch(/^# Ours\n/);
    await project.write({ "AGENTS.md": `${project.read("AGENTS.md")}Added later.\n` }).ok("remove", "style");
    expect(project.read("AGENTS.md")).toContain("Name columns.");
    expect(project.read("AGENTS.md")).not.toContain("short functions");
    await project.ok("remove", "sql");
    expect(project.read("AGENTS.md")).toMatch(/^# Ours\n+Added later\.\n$/);
  });

  test("warn past 24 KiB, in a dry run too", async () => {
    const { project } = withKit(
      { "rules/a.md": textOf(20 * 1024), "rules/b.md": textOf(6 * 1024) },
      "codex,gemini",
    );
    const sizes = async (...args) =>
      noteText(await project.ok("install", "acme/kit", ...args, "--json"), { code: "block-size" });
    expect(await sizes("a")).toBe("");
    for (const warnings of [await sizes("b", "--dry-run"), await sizes("b")]) {
      expect(warnings).toContain("AGENTS.md");
      expect(warnings).toContain("GEMINI.md");
    }
  });

  test("are refused without --force when the whole AGENTS.md would pass Codex's cap", async () => {
    const { project } = withKit({ "rules/big.md": textOf(16 * 1024) }, "claude,codex");
    project.write({ "AGENTS.md": textOf(20 * 1024) });
    const error = await refuses(project, "E_LIMIT", "install", "acme/kit", "big");
    expect(screenOf(error)).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_LIMIT: Cannot install instruction:big from acme/kit. It would take AGENTS.md to 36 KB, and Codex reads only the first 32 KB. Keep it out of that file with targets: on the entry, or go ahead with --force.
          palm install acme/kit instruction:big --target claude
      "
    `);
    await followHint(project, error);
    expect(project.has(".claude/rules/big.md")).toBe(true);
    await project.ok("install", "acme/kit", "big", "--target", "claude,codex", "--force");
    expect(project.read("AGENTS.md").length).toBeGreaterThan(36 * 1024);
    await project.ok("install");
  });

  test("skip an AGENTS.md that is really CLAUDE.md", async () => {
    const { project } = withKit(STYLE, "claude,codex");
    project.write({ "CLAUDE.md": "Mine.\n", "AGENTS.md": link("CLAUDE.md") });
    const result = await project.ok("install", "acme/kit", "style", "--json");
    expect(project.snapshot()).toMatchObject({ "CLAUDE.md": "Mine.\n", "AGENTS.md": "-> CLAUDE.md" });
    expect(noteText(result, { code: "skipped-target", target: "codex" })).toContain("CLAUDE.md");
  });

  test("are written once when GEMINI.md links to AGENTS.md, in a form that suits both", async () => {
    const { project } = withKit({ "rules/types.md": "Install @types/node first.\n" }, "codex,gemini");
    const before = contents(project.write({ "AGENTS.md": "Mine.\n", "GEMINI.md": link("AGENTS.md") }));
    await project.ok("install", "acme/kit", "types");
    expect(project.read("AGENTS.md").match(/.@types\/node/g)).toEqual([expect.stringMatching(/^[`\\]/)]);
    await project.ok("remove", "types");
    expect(contents(project)).toEqual(before);
  });

  test("warn when one instruction file hides another", async () => {
    const { project } = withKit(STYLE, "codex,pi");
    project.write({ "AGENTS.override.md": "Mine.\n", "CLAUDE.md": "Mine.\n" });
    const warnings = noteText(await project.ok("install", "acme/kit", "style", "--json"), {
      level: "warning",
    });
    expect(warnings).toContain("AGENTS.override.md");
    expect(warnings).toContain("CLAUDE.md");
  });
});

describe("OpenCode's list", () => {
  test("goes into opencode.jsonc when it exists, keeping comments", async () => {
    const config = '{\n\t// ours\n\t"instructions": [\n\t\t"docs/a.md", // first\n\t],\n}\n';
    const { project } = withKit(STYLE, "opencode");
    await project.write({ "opencode.jsonc": config }).ok("install", "acme/kit", "style");
    expect(written(project)).toEqual([LISTED, "opencode.jsonc"]);
    for (const part of ["\t// ours\n", '"docs/a.md", // first\n', `"${LISTED}"`])
      expect(project.read("opencode.jsonc")).toContain(part);
    await project.ok("remove", "style");
    expect(contents(project)).toEqual({ "opencode.jsonc": config });
  });

  test("takes a $schema that OpenCode added as neither an edit nor content", async () => {
    const { project } = withKit(STYLE, "opencode");
    await project.ok("install", "acme/kit", "style");
    const config = project
      .read("opencode.json")
      .replace("{", '{\n  "$schema": "https://opencode.ai/config.json",');
    await project.write({ "opencode.json": config }).ok("install");
    expect(project.read("opencode.json")).toBe(config);
    await project.ok("remove", "style");
    expect(written(project)).toEqual([]);
  });

  test("keeps an entry that the user listed first", async () => {
    const config = `{ "instructions": ["${LISTED}"] }\n`;
    const { project } = withKit(STYLE, "opencode");
    await project.write({ "opencode.json": config }).ok("install", "acme/kit", "style");
    expect(project.read("opencode.json")).toBe(config);
    await project.ok("remove", "style");
    expect(contents(project)).toEqual({ "opencode.json": config });
  });
});

describe("text stays text", () => {
  test("a rule that quotes palm's markers stays inside its block", async () => {
    const { project, source } = withKit(STYLE, "codex");
    await project.write({ "AGENTS.md": "Mine.\n" }).ok("install", "acme/kit", "style");
    const before = project.read("AGENTS.md");
    const markers = before.match(/<!-- palm:.*-->/g);
    expect(markers).toHaveLength(2);
    const quoted = [...markers.map((marker) => marker.replace("style", "docs")).reverse(), ...markers];
    source("acme/docs", { "rules/docs.md": `${quoted.join("\nOutside?\n")}\n\`\`\`\nAn open fence\n` });
    await project.ok("install", "acme/docs", "docs");
    await project.ok("install");
    await project.ok("remove", "docs");
    expect(project.read("AGENTS.md")).toBe(before);
  });

  test("an @word does not become an import, nor a body frontmatter", async () => {
    const { project, claude, cursor } = await install({
      "instructions/at.instructions.md": rule(
        "Read @./private.md and `@scope/pkg`, ask a@example.com.",
        "applyTo: '**'",
      ),
      "rules/dashes.mdc": rule("---\npaths: [never/**]\n---\nText.", "alwaysApply: true"),
      "instructions/lines.instructions.md": rule(
        "Text.",
        'description: "One\\nalwaysApply: true"',
        "applyTo: a/**",
      ),
    });
    for (const path of ["GEMINI.md", ".claude/rules/at.md"]) {
      expect(project.read(path), path).toMatch(/[`\\]@\.\/private\.md/);
      expect(project.read(path), path).toContain("and `@scope/pkg`, ask a@example.com.");
    }
    expect(project.read("AGENTS.md")).toContain("Read `@./private.md` and");
    expect(claude("dashes").paths).toBeUndefined();
    expect(project.read(".cursor/rules/lines.mdc")).not.toMatch(/^alwaysApply: true/m);
    expect(cursor("lines").alwaysApply).toBe("false");
  });

  test("a name that is OpenCode's expansion syntax never reaches its config", async () => {
    const { project } = withKit({ ...STYLE, "rules/{env:HOME}.md": "Text.\n" }, "opencode");
    await project.ok("install", "acme/kit", "--all");
    expect(project.read("opencode.json")).toContain(LISTED);
    expect(project.read("opencode.json")).not.toContain("{env:");
  });
});
