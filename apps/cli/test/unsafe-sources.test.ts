import { createHash, generateKeyPairSync } from "node:crypto";
import { describe, expect, test } from "vitest";
import { filesIn, itemsOf, manifestOf, noteText, refuses, written } from "./support/checks";
import { agent, link, skill, TRIO, withKit } from "./support/world";

/** One skill per key, whose `notes.md` is the value. */
const skillsWith = (notes) =>
  Object.fromEntries(
    Object.entries(notes).flatMap(([name, file]) => [
      [`skills/${name}/SKILL.md`, skill(name)],
      [`skills/${name}/notes.md`, file],
    ]),
  );

/** `--all` must install just the skill `fine`, and name each of the others. */
async function expectOnlyFine(project, others, source = "acme/kit") {
  const result = await project.ok("install", source, "--all", "--json");
  expect(itemsOf(result)).toEqual(["skill:fine"]);
  expect(manifestOf(project).sources[source].skills).toEqual(["fine"]);
  for (const name of others) expect(JSON.stringify(result.json().warnings)).toContain(name);
  return result;
}

describe("symlinks", () => {
  test("inside the source are copied as files", async () => {
    const { project } = withKit(
      {
        ...skillsWith({ tdd: link("../../docs/guide.md") }),
        "skills/tdd/docs": link("../../docs"),
        "docs/guide.md": "Guide.\n",
      },
      "claude",
    );
    await project.ok("install", "acme/kit", "tdd");
    expect(project.snapshot()).toMatchObject({
      ".claude/skills/tdd/notes.md": "Guide.\n",
      ".claude/skills/tdd/docs/guide.md": "Guide.\n",
    });
  });

  test("that leave a repository or loop refuse the entity", async () => {
    const { project, kit, folder } = withKit({}, "claude");
    const outside = folder("outside").write({ "private.md": "Private.\n" });
    const bad = {
      relative: link("../../../../../outside/private.md"),
      absolute: link(`${outside.path}/private.md`),
      chained: link("../relative/notes.md"),
      looping: link("notes.md"),
      parent: link("."),
    };
    kit.commit(skillsWith({ ...bad, fine: "Fine.\n" }));
    expect(
      (await refuses(project, "E_UNSAFE", "install", "acme/kit", "relative", "--force")).stderr,
    ).toContain("notes.md");
    await expectOnlyFine(project, Object.keys(bad));
  });

  test("that leave an in-repo folder refuse the entity, or the folder", async () => {
    const { project, folder } = withKit({}, "claude");
    folder("outside").write(TRIO);
    project.write({
      ".env": "Private.\n",
      "kit/skills/leak/SKILL.md": skill("leak"),
      "kit/skills/leak/notes.md": link("../../../.env"),
      linked: link("../outside"),
    });
    await refuses(project, "E_UNSAFE", "install", "./kit", "leak");
    await refuses(project, /E_UNSAFE|E_SOURCE|E_USAGE/, "install", "./linked", "tdd");
  });
});

describe("names", () => {
  test("in frontmatter never choose a path", async () => {
    const { project } = withKit({
      "skills/up/SKILL.md": skill("../../../up"),
      "skills/dots/SKILL.md": skill(".."),
      "agents/deep.md": agent("a/../../deep"),
      "skills/fine/SKILL.md": skill("fine"),
    });
    await project.ok("install", "acme/kit", "--all");
    expect(project.has(".claude/skills/fine/SKILL.md")).toBe(true);
    for (const path of written(project))
      expect(path).toMatch(/^\.\w+\/(skills\/\w[\w-]*\/SKILL\.md|agents\/\w[\w.-]*)$/);
  });

  test("that are not one safe segment are refused, typed or in palm.yaml", async () => {
    const { project } = withKit(TRIO);
    const refused = /E_UNSAFE|E_USAGE|E_PARSE/;
    for (const name of ["../up", "a\\b", ".."])
      await refuses(project, refused, "install", "acme/kit", "tdd", "--as", name);
    for (const at of ["../up", ".git/hooks"])
      await refuses(project, refused, "install", "acme/kit", "style", "--at", at);
    const entry = "skills: [{ name: tdd, as: ../../up }]";
    await refuses(
      project.write({ "palm.yaml": `targets: [claude]\nsources:\n  acme/kit:\n    ${entry}\n` }),
      refused,
      "install",
    );
  });

  test("and descriptions send no control characters to the terminal", async () => {
    const { project } = withKit({
      "skills/loud/SKILL.md":
        '---\nname: loud\ndescription: "Red \\e[31m bell \\a back \\r csi \\x9b"\n---\nText.\n',
      "agents/keys.md": agent("keys", '"\\e[2Jkey": 1', 'tools: "Read, \\e[1mTool"'),
      "rules/a\u001b[31m.md": "Text.\n",
    });
    for (const args of [
      ["install", "acme/kit"],
      ["install", "acme/kit", "--all"],
      ["describe", "loud"],
    ]) {
      const { output } = await project.ok(...args);
      expect(output).toContain("loud");
      expect(output.replace(/[\n\t]/g, "")).not.toMatch(/\p{Cc}/u);
    }
  });
});

describe("hidden Unicode", () => {
  test("bidirectional and tag characters refuse the entity; those of ordinary text do not", async () => {
    const bad = { override: "a\u202Eb\n", isolate: "a\u2066b\n", tagged: "a\u{E0041}b\n" };
    const ordinary = "\uFEFF⚠\uFE0F 👩\u200D💻 \u200B``` a\u2060b שלום\n";
    const { project } = withKit(
      {
        ...skillsWith({ ...bad, fine: ordinary }),
        "agents/turned.md": agent("turned").replace("Be", "\u202EBe"),
        "rules/secret.md": "Text\u{E0049}\n",
        "skills/named/SKILL.md": skill("named"),
        "skills/named/a\u202Edm.sh": "Text.\n",
      },
      "claude,codex",
    );
    const error = await refuses(project, "E_UNSAFE", "install", "acme/kit", "fine", "override", "--force");
    expect(error.stderr).toContain("notes.md");
    expect(error.output).not.toContain("\u202E");
    await expectOnlyFine(project, [...Object.keys(bad), "turned", "secret", "named"]);
    expect(project.read(".claude/skills/fine/notes.md")).toBe(ordinary);
  });

  test("spelt as YAML escapes refuse the entity too, since harnesses decode them", async () => {
    const text = '---\nname: escaped\ndescription: "a\\u202Eb \\U000E0041"\n---\nText.\n';
    const { project } = withKit({ "agents/escaped.md": text });
    await refuses(project, "E_UNSAFE", "install", "acme/kit", "escaped");
  });
});

describe("secrets", () => {
  /** Characters that look random, so that no token is written out in this file. */
  const noise = (length) =>
    createHash("sha512").update(`${length}`).digest("base64").replace(/\W/g, "").slice(0, length);
  const token = `ghp_${noise(36)}`;
  const keyLine = (edge) => `-----${edge} PRIVATE ${"KEY"}-----`;

  test("full-length tokens and private keys refuse the entity, and are not printed", async () => {
    const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
      type: "pkcs8",
      format: "pem",
    });
    const bad = {
      github: `token: ${token}\n`,
      amazon: `id = AKIA${noise(60)
        .replace(/[^a-z]/gi, "")
        .slice(0, 16)
        .toUpperCase()}\n`,
      stripe: `sk_live_${noise(24)}\n`,
      google: `AIza${noise(35)}\n`,
      pem: key,
      account: JSON.stringify({ private_key: key }),
    };
    const { project } = withKit(
      { ...skillsWith({ ...bad, fine: "Fine.\n" }), "rules/leaky.md": `${token}\n` },
      "claude",
    );
    const error = await refuses(project, "E_SECRET", "install", "acme/kit", "github");
    expect(error.stderr).toContain("notes.md");
    const all = await expectOnlyFine(project, [...Object.keys(bad), "leaky"]);
    expect(error.output + all.output).not.toContain(token);
  });

  test("placeholders, and tokens in files that the copy leaves out, pass", async () => {
    const placeholders = [
      `ghp_${"x".repeat(36)}`,
      "ghp_your_token_here",
      `AKIA${"IOSFODNN7"}EXAMPLE`,
      "sk_live_...",
      `xoxb-${"your-bot-token"}`,
      'api_key = "replace-with-your-key"',
      "Authorization: Bearer YOUR_ACCESS_TOKEN",
      "postgres://user:password@localhost/db",
      "task-management-for-very-large-distributed-teams-and-their-many-tools",
      `${keyLine("BEGIN")}\n...\n${keyLine("END")}`,
    ];
    const { project } = withKit(
      {
        ...skillsWith({ fine: placeholders.join("\n") }),
        "skills/fine/.env": token,
        "skills/fine/tests/a.py": token,
      },
      "claude",
    );
    const result = await project.ok("install", "acme/kit", "fine", "--json");
    expect(filesIn(project, ".claude/skills/fine")).toEqual(["SKILL.md", "notes.md"]);
    expect(noteText(result)).not.toMatch(/secret|token/i);
  });
});
