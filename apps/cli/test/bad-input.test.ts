import { describe, expect, test } from "vitest";
import { followHint, manifestOf, markdown, refuses, written } from "./support/checks";
import { screenOf } from "./support/screen";
import { page } from "./support/spellings";
import { agent, createWorld, skill, TRIO, withKit } from "./support/world";

describe("a mistake on the command line writes nothing, names its cause and ends with a command that works", () => {
  test.each([
    ["install acme/gone tdd", /E_SOURCE|E_NOT_FOUND/, "acme/gone"],
    ["install acme/kit#v9 tdd", /E_SOURCE|E_NOT_FOUND/, "v9"],
    ["install acme/kit/nowhere tdd", /E_SOURCE|E_NOT_FOUND/, "nowhere"],
    ["install ./nowhere tdd", /E_SOURCE|E_NOT_FOUND/, "nowhere"],
    ["install acme/kit agent:tdd", "E_NOT_FOUND", "tdd"],
    ["install acme/kit zebra*", "E_NOT_FOUND", "zebra*"],
    ["install acme/kit skil:tdd", /E_USAGE|E_NOT_FOUND/, "skil"],
    ["install acme/kit tdd --target claud", "E_USAGE", "claud"],
    ["install acme/kit tdd reviewer --as one", "E_USAGE", "--as"],
    ["install acme/kit tdd --forse", "E_USAGE", "--forse"],
    ["install --all", "E_USAGE", "--all"],
    ["instal acme/kit", "E_USAGE", "instal"],
    ["remove", "E_USAGE", "name"],
    ["remove tdd", "E_NOT_FOUND", "tdd"],
    ["list skils", "E_USAGE", "skils"],
    ["describe zebra", "E_NOT_FOUND", "zebra"],
    ["describe target gemni", /E_USAGE|E_NOT_FOUND/, "gemni"],
  ])("palm %s", async (line, code, cause) => {
    const { project } = withKit(TRIO, "claude");
    const error = await refuses(project, code, ...line.split(" "));
    expect(error.stderr).toContain(cause);
    expect(error.stdout).toBe("");
    await followHint(project, error);
  });

  test("palm install tdd, which leads to the search", async () => {
    const { project } = withKit(TRIO, "claude");
    project.write({ "palm.yaml": "targets: [claude]\ncatalogs: [acme/kit]\n" });
    const error = await refuses(project, "E_NOT_FOUND", "install", "tdd");
    expect(error.stdout).toBe("");
    expect((await followHint(project, error)).stdout).toContain("palm install acme/kit skill:tdd");
  });
});

describe("a hint keeps the rest of the command", () => {
  test("for a misspelt name, with the other names, the ref and the options", async () => {
    const { project, kit } = withKit(TRIO);
    kit.git("tag", "v1.0.0");
    project.write({ "palm.yaml": null });
    const args = ["acme/kit#>=1 <2", "tdd", "reviwer", "--target", "claude"];
    await followHint(project, await refuses(project, "E_NOT_FOUND", "install", ...args));
    expect(manifestOf(project)).toEqual({
      targets: ["claude"],
      sources: { "acme/kit": { ref: ">=1 <2", skills: ["tdd"], agents: ["reviewer"] } },
    });
    await followHint(project, await refuses(project, "E_NOT_FOUND", "remove", "tdd", "reviwer"));
    expect(written(project)).toEqual([]);
  });

  test("so that the fix for a dry run writes nothing", async () => {
    const { project } = withKit(TRIO, "claude");
    await followHint(
      project,
      await refuses(project, "E_NOT_FOUND", "install", "acme/kit", "tdx", "--dry-run"),
    );
    expect(written(project)).toEqual([]);
  });

  test("for a folder with a space, typed in a subfolder", async () => {
    const { project, folder } = withKit({}, "claude");
    project.write({ "our kit/skills/tdd/SKILL.md": skill("tdd") });
    const sub = folder("my project/src");
    await followHint(sub, await refuses(sub, "E_NOT_FOUND", "install", "../our kit", "tdx"));
    expect(project.has(".claude/skills/tdd/SKILL.md")).toBe(true);
  });
});

describe("an ambiguous name", () => {
  test("of two kinds is settled by kind:name", async () => {
    const { project } = withKit(
      { "skills/review/SKILL.md": skill("review"), "agents/review.md": agent("review") },
      "claude",
    );
    const error = await refuses(project, "E_AMBIGUOUS", "install", "acme/kit", "review");
    expect(screenOf(error)).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_AMBIGUOUS: acme/kit has more than one "review". Name one of these:
        skill:review  (skills/review)
        agent:review  (agents/review.md)
          palm install acme/kit skill:review
      "
    `);
    await project.ok("install", "acme/kit", "skill:review", "agent:review");
    await followHint(project, await refuses(project, "E_AMBIGUOUS", "remove", "review"));
    expect(written(project)).toHaveLength(1);
  });

  test("in two folders is settled by kind:folder/name, for later installs too", async () => {
    const { project } = withKit(
      {
        "skills/api/lint/SKILL.md": skill("lint", "Api.\n"),
        "skills/web/lint/SKILL.md": skill("lint", "Web.\n"),
      },
      "claude",
    );
    await refuses(project, "E_AMBIGUOUS", "install", "acme/kit", "lint");
    await project.ok("install", "acme/kit", "skill:web/lint");
    await project.write({ ".claude": null, "palm.lock.yaml": null }).ok("install");
    expect(project.read(".claude/skills/lint/SKILL.md")).toBe(skill("lint", "Web.\n"));
  });
});

describe("a broken file", () => {
  const source = (line) => `targets: [claude]\nsources:\n  acme/kit:\n    ${line}\n`;
  const bomb = [..."bcdefg"].map((name, n) => `${name}: &${name} [${Array(9).fill(`*${"abcdef"[n]}`)}]`);

  test.each([
    ["is not YAML", "targets: [claude\nsources: {\n", "E_PARSE", /palm\.yaml/],
    ["has a wrong key", source("skils: [tdd]"), "E_PARSE", /palm\.yaml\D{1,12}4\b.*skills/s],
    ["has a wrong type", source("skills: 3"), "E_PARSE", /palm\.yaml\D{1,12}4\b/],
    ["has an unknown target", "targets: [claud]\n", /E_PARSE|E_USAGE/, /claud\b.*claude/s],
    ["expands without end", `a: &a [x]\n${bomb.join("\n")}\n`, "E_LIMIT", /palm\.yaml/],
    ["names what the source lacks", source("skills: [tdx]"), "E_NOT_FOUND", /tdx.*tdd/s],
  ])("palm.yaml that %s", async (_, text, code, message) => {
    const { project } = withKit(TRIO);
    const error = await refuses(project.write({ "palm.yaml": text }), code, "install");
    expect(error.stderr).toMatch(message);
  });

  test("a lock that is not YAML has a hint that rebuilds it; a newer one is left alone", async () => {
    const { project } = withKit(TRIO, "claude");
    await project.ok("install", "acme/kit", "tdd");
    const lock = project.read("palm.lock.yaml");
    project.commit();
    project.write({ "palm.lock.yaml": lock.replace("lockfileVersion: 1", "lockfileVersion: 99") });
    expect((await refuses(project, "E_PARSE", "install")).stderr).toMatch(/newer|upgrade/i);
    const error = await refuses(project.write({ "palm.lock.yaml": "entries: [\n" }), "E_PARSE", "install");
    expect(error.stderr).toContain("palm.lock.yaml");
    await followHint(project, error);
    expect((await project.ok("list")).stdout).toContain("tdd");
  });

  test.each(['{ "theme": ', '{ "instructions": "a.md" }', "[]"])("opencode.json holding %s", async (text) => {
    const { project } = withKit(TRIO, "opencode");
    project.write({ "opencode.json": text });
    const error = await refuses(project, /E_PARSE|E_CONFLICT/, "install", "acme/kit", "--all");
    expect(error.stderr).toContain("opencode.json");
  });

  test("in the source costs only its own entity", async () => {
    const { project } = withKit(
      {
        ...TRIO,
        "agents/torn.toml": 'name = "torn\n',
        "skills/huge/SKILL.md": `---\nname: huge\ndescription: ${"x".repeat(300_000)}\n---\nText.\n`,
      },
      "claude",
    );
    await refuses(project, "E_LIMIT", "install", "acme/kit", "huge");
    expect(screenOf(await project.ok("install", "acme/kit", "--all"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      + agent        reviewer  acme/kit [COMMIT]  .claude/agents/reviewer.md
      + instruction  style     acme/kit [COMMIT]  .claude/rules/style.md
      + skill        tdd       acme/kit [COMMIT]  .claude/skills/tdd/
      i Saved ref: main for acme/kit, since it has no release tag. Edit palm.yaml to follow another.
      3 added. 7 files changed.
      --- stderr
      ! skill:huge: Left out. skills/huge/SKILL.md is past palm's limit of 256 KB of frontmatter.
      ! agent:torn: Left out. agents/torn.toml:1: Unterminated string constant.
      "
    `);
    expect(written(project)).toHaveLength(4);
  });
});

describe("a place that is no project", () => {
  test("with no palm.yaml and nothing to detect, the hint supplies targets", async () => {
    const { project, source } = createWorld();
    source("acme/kit", TRIO);
    await refuses(project, /E_USAGE|E_NOT_FOUND/, "install");
    await followHint(
      project,
      await refuses(project, /E_USAGE|E_NON_INTERACTIVE/, "install", "acme/kit", "tdd"),
    );
    expect(manifestOf(project).targets).not.toEqual([]);
  });

  test("the home folder is never one, even as a git root", async () => {
    const { home, folder } = createWorld();
    home.git("init", "-q");
    await refuses(home, "E_USAGE", "init", "--target", "claude");
    await folder("home/work").ok("init", "--target", "claude");
    expect(home.files().filter((path) => !path.startsWith(".palm/"))).toEqual(["work/palm.yaml"]);
  });
});

test("an argument hint stays text, and unreadable entities hide nothing else", async () => {
  const { project } = withKit(
    {
      "commands/ship.md": page("description: Ship", "argument-hint: [a] [b]"),
      "agents/broken.toml": "name = ",
      "skills/noise/SKILL.md": Buffer.from([0, 255, 254, 0]),
      "hooks/hooks.json": "{ nope",
      ".mcp.json": '{ // ours\n "mcpServers": { "docs": { "url": "https://example.com/mcp" }, "x": 1, } }',
    },
    "claude",
  );
  const { output } = await project.ok("install", "acme/kit", "--all");
  expect(markdown(project.read(".claude/skills/ship/SKILL.md")).head["argument-hint"]).toBe("[a] [b]");
  expect(project.read(".mcp.json")).toContain("docs");
  expect(output).toMatch(/broken/);
  expect(output).toMatch(/noise/);
});
