import { rmSync } from "node:fs";
import {
  browse,
  check,
  describe as describeEntity,
  disable,
  enable,
  install,
  listInstalled,
  outdated,
  patch,
  remove,
  search,
  sync,
  update,
} from "@palm/engine";
import { describe, expect, test } from "vitest";
import { manifestOf } from "../../../apps/cli/test/support/checks";
import { GATE, json } from "../../../apps/cli/test/support/programs";
import { edit, layered, problems, skill, thrown } from "./layers/support";

const market = (...plugins) => ({ ".claude-plugin/marketplace.json": json({ name: "shop", plugins }) });
const local = (name, keys) => ({ name, source: `./${name}`, ...keys });
/** The plugin `name` in a folder of that name, with one skill that states its version. */
const plugin = (name, version, dependencies) => ({
  [`${name}/.claude-plugin/plugin.json`]: json({ name, version, dependencies }),
  [`${name}/skills/${name}-skill/SKILL.md`]: skill(`${name}-skill`, `Version ${version}.\n`),
});
const world = (sources, more = "") => layered(`targets: [claude]\n${more}`, sources);
const add = (context, ...names) => install(context, { source: "acme/shop", names });
const installed = async (context) =>
  (await listInstalled(context)).map(({ kind, name }) => `${kind}:${name}`);
const textOf = (project, name) => project.read(`.claude/skills/${name}/SKILL.md`);

async function expectSettled({ context, project }) {
  expect(await problems(check(context, { strict: true, sources: true }))).toEqual([]);
  const before = project.snapshot();
  await sync(context);
  expect(project.snapshot()).toEqual(before);
}

describe("an entry that is hosted elsewhere", () => {
  const far = (sha, keys) =>
    market({
      name: "far",
      source: { source: "git-subdir", url: "https://github.com/third/far.git", path: "p", sha },
      ...keys,
    });
  const FAR = {
    "p/skills/one/SKILL.md": skill("one"),
    "p/skills/two/SKILL.md": skill("two"),
    "q/skills/other/SKILL.md": skill("other"),
  };

  async function hosted(keys) {
    const made = world({ "third/far": FAR });
    const pin = made.repos["third/far"].git("rev-parse", "HEAD");
    const newer = made.repos["third/far"].commit({ "p/skills/one/SKILL.md": skill("one", "Newer.\n") });
    const shop = made.source("acme/shop", far(pin, keys));
    return { ...made, shop, newer, report: await add(made.context, "far") };
  }

  test("installs in one step at the catalogue's pin, names the real repository, and follows the catalogue", async () => {
    const made = await hosted();
    const { project, context, shop, newer, report } = made;
    expect(report.items.map(({ name, source }) => `${name} ${source}`)).toEqual([
      "far acme/shop",
      "one third/far/p",
      "two third/far/p",
    ]);
    expect(Object.keys(manifestOf(project).sources)).toEqual(["acme/shop"]);
    expect((await browse(context, { source: "acme/shop" })).items).toMatchObject([
      { installed: true, problem: undefined },
    ]);
    await update(context, { yes: true });
    expect(textOf(project, "one")).toBe(skill("one"));
    shop.commit(far(newer));
    await update(context, { yes: true });
    expect(textOf(project, "one")).toContain("Newer.");
    await expectSettled(made);
    await remove(context, { names: ["plugin:far"] });
    expect(project.files()).toEqual(["palm.lock.yaml", "palm.yaml"]);
  });

  test("has what its entry lists, and then needs no source to check", async () => {
    const { context, mirror, home } = await hosted({ strict: false, skills: ["./skills/two"] });
    expect(await installed(context)).toEqual(["plugin:far", "skill:two"]);
    for (const folder of [mirror, `${home.path}/.palm/cache`]) rmSync(folder, { recursive: true });
    expect([await problems(check(context, { strict: true })), (await sync(context)).changes]).toEqual([
      [],
      [],
    ]);
  });

  test("has members that can be switched off, patched and removed, with the catalogue as its only source", async () => {
    const made = await hosted();
    const { project, context } = made;
    const before = project.read("palm.yaml");
    await disable(context, { names: ["one"] });
    expect(project.has(".claude/skills/one")).toBe(false);
    await expectSettled(made);
    await enable(context, { names: ["one"] });
    expect(project.read("palm.yaml")).toBe(before);
    edit(project, ".claude/skills/one/SKILL.md", "Do one.", "Mine.");
    await patch(context, { names: ["one"] });
    await remove(context, { names: ["two"] });
    await expectSettled(made);
    expect(Object.keys(manifestOf(project).sources)).toEqual(["acme/shop"]);
  });

  test("can stand beside its repository as a source of its own, at another commit", async () => {
    const made = await hosted({ skills: ["./skills/two"], strict: false });
    await install(made.context, { source: "third/far/p", names: ["one"] });
    expect([textOf(made.project, "one"), await installed(made.context)]).toEqual([
      expect.stringContaining("Newer."),
      ["plugin:far", "skill:one", "skill:two"],
    ]);
    await expectSettled(made);
  });

  test("is reviewed under its real repository, and is held to the policy there", async () => {
    const sources = {
      "third/gate": GATE,
      "acme/shop": market({ name: "gate", source: { source: "github", repo: "third/gate" } }),
    };
    const { review } = await thrown(add({ ...world(sources).context, consent: undefined }, "plugin:gate"));
    expect(review.programs).toMatchObject([{ kind: "hook", source: "third/gate" }]);
    const { context } = world(sources, "policy:\n  sources: [github.com/acme/*]\n");
    expect((await thrown(add(context, "plugin:gate"))).code).toBe("E_POLICY");
  });

  test.each([
    [{ source: "npm", package: "far" }],
    [{ source: "archive", url: "https://example.com/far.zip" }],
  ])("says that palm cannot fetch %j, with no command for it", async (source) => {
    const { context } = world({ "acme/shop": market({ name: "far", source }) });
    const [item] = (await browse(context, { source: "acme/shop" })).items;
    expect([item.problem, item.install]).toEqual([expect.stringContaining(`"${source.source}"`), undefined]);
    expect((await thrown(add(context, "far"))).hint).toBe("palm install acme/shop");
  });
});

describe("a plugin's dependencies", () => {
  const shop = (names, ...files) => ({
    "acme/shop": Object.assign(market(...names.map((name) => local(name))), ...files),
  });

  test("come with it, say why, end at a cycle, and go when nothing needs them", async () => {
    const made = world(
      shop(
        ["app", "tool", "lib"],
        plugin("app", "1.0.0", ["lib"]),
        plugin("tool", "1.0.0", ["lib@shop"]),
        plugin("lib", "1.0.0", ["app"]),
      ),
    );
    const { context, project } = made;
    const { items } = await add(context, "plugin:app");
    expect(items.find(({ name }) => name === "lib")).toMatchObject({
      status: "added",
      neededBy: ["plugin:app"],
    });
    await add(context, "plugin:tool");
    await expectSettled(made);
    expect((await describeEntity(context, "plugin:lib"))[0].neededBy).toEqual(["plugin:app", "plugin:tool"]);
    expect((await thrown(remove(context, { names: ["plugin:lib"] }))).message).toContain(
      "needed by plugin:app, plugin:tool",
    );
    await remove(context, { names: ["plugin:tool"] });
    expect(project.has(".claude/skills/lib-skill")).toBe(true);
    await remove(context, { names: ["plugin:app"] });
    expect(await installed(context)).toEqual([]);
  });

  test("can be all that a plugin has, may be hosted elsewhere, and need a yes", async () => {
    const bundle = { "all/.claude-plugin/plugin.json": json({ name: "all" }) };
    const entries = market(local("all", { dependencies: ["gate"] }), {
      name: "gate",
      source: { source: "github", repo: "third/gate" },
    });
    const made = world({ "third/gate": GATE, "acme/shop": { ...entries, ...bundle } });
    expect((await thrown(add({ ...made.context, consent: undefined }, "plugin:all"))).code).toBe(
      "E_UNTRUSTED_EXEC",
    );
    await add(made.context, "plugin:all");
    expect(await installed(made.context)).toEqual(["hook:gate", "plugin:all", "plugin:gate", "skill:tdd"]);
    await disable(made.context, { names: ["plugin:all"] });
    expect(made.project.has(".claude/skills/tdd")).toBe(false);
    await expectSettled(made);
  });

  function versioned(ranges) {
    const needers = Object.entries(ranges).map(([name, version]) =>
      plugin(name, "1.0.0", [{ name: "lib", version }]),
    );
    const made = world(shop([...Object.keys(ranges), "lib"], ...needers));
    const release = (version) =>
      made.repos["acme/shop"].commit(plugin("lib", version), { tag: `lib--v${version}` });
    for (const version of ["1.0.0", "1.1.0", "2.0.0"]) release(version);
    made.project.write({ "palm.yaml": "targets: [claude]\nsources:\n  acme/shop:\n    ref: main\n" });
    return { ...made, release, version: () => /Version (.*)\./.exec(textOf(made.project, "lib-skill"))[1] };
  }

  test("get the newest tag in every range, and only an update moves them", async () => {
    const made = versioned({ app: "^1.0.0", tool: "~1.0.0", third: "1.x" });
    const { context, release, version } = made;
    await add(context, "plugin:app");
    expect(version()).toBe("1.1.0");
    await add({ ...context, confirm: async () => true }, "plugin:tool");
    expect(version()).toBe("1.0.0");
    release("1.0.1");
    await add(context, "plugin:third");
    expect(version()).toBe("1.0.0");
    await update(context, { yes: true });
    expect(version()).toBe("1.0.1");
    await expectSettled(made);
  });

  test("with ranges that nothing suits name both chains, and nothing is written", async () => {
    const { context, project, repos } = versioned({ app: "^1.0.0", tool: "^2.0.0" });
    repos["acme/shop"].commit({
      ...market(...["app", "tool", "lib", "suite"].map((name) => local(name))),
      ...plugin("suite", "1.0.0", ["tool"]),
    });
    await add(context, "plugin:app");
    const before = project.snapshot();
    const { code, message } = await thrown(add(context, "plugin:suite"));
    expect(code).toBe("E_CONFLICT");
    expect(message).toContain("plugin:app from acme/shop needs ^1.0.0");
    expect(message).toContain("plugin:suite from acme/shop -> plugin:tool needs ^2.0.0");
    expect((await thrown(add(context, "plugin:lib"))).message).toContain(
      "palm.yaml has it from acme/shop at 2.0.0",
    );
    expect(project.snapshot()).toEqual(before);
  });

  test("that no source here has are named", async () => {
    const { context } = world(shop(["app"], plugin("app", "1.0.0", ["lost", "far@elsewhere"])));
    const { notes } = await add(context, "plugin:app");
    expect(notes.filter(({ code }) => code === "needs").map(({ message }) => message)).toEqual([
      expect.stringContaining("lost"),
      expect.stringContaining("marketplace elsewhere"),
    ]);
  });
});

describe("dependencies.apm", () => {
  const pack = (name, ...apm) => ({
    "apm.yml": json({ name, version: "1.0.0", dependencies: { apm } }),
    [`skills/${name}/SKILL.md`]: skill(name),
  });

  test("brings packages, folders and single files, at the version that suits all", async () => {
    const made = world({
      "acme/shop": {
        ...pack(
          "app",
          "acme/mid",
          "acme/base#^1.0.0",
          "acme/loose/skills/lone",
          "acme/loose/a.instructions.md",
          "./parts/near",
        ),
        "parts/near/SKILL.md": skill("near"),
      },
      "acme/mid": pack("mid", { git: "https://github.com/acme/base.git", ref: "~1.0.0" }, "acme/shop"),
      "acme/loose": {
        "skills/lone/SKILL.md": skill("lone"),
        "skills/not/SKILL.md": skill("not"),
        "a.instructions.md": "---\napplyTo: '**'\n---\nA.\n",
      },
      "acme/base": pack("base"),
    });
    for (const tag of ["v1.0.0", "v1.1.0"])
      made.repos["acme/base"].commit({ "skills/base/SKILL.md": skill("base", `${tag}\n`) }, { tag });
    await add(made.context, "plugin:app");
    expect((await installed(made.context)).filter((one) => !one.startsWith("plugin"))).toEqual([
      "instruction:a",
      ...["app", "base", "lone", "mid", "near"].map((name) => `skill:${name}`),
    ]);
    expect(textOf(made.project, "base")).toContain("v1.0.0");
    await expectSettled(made);
    await remove(made.context, { names: ["plugin:app"] });
    expect(made.project.files()).toEqual(["palm.lock.yaml", "palm.yaml"]);
  });

  test("is held to the policy, and reaches no folder of the user's", async () => {
    const sources = {
      "acme/shop": pack("app", "evil/kit"),
      "evil/kit": pack("evil"),
      "acme/sly": pack("sly", "~/private", "../.."),
    };
    const { context, project } = world(sources, "policy:\n  sources: [github.com/acme/*]\n");
    expect([(await thrown(add(context, "plugin:app"))).code, project.files()]).toEqual([
      "E_POLICY",
      ["palm.yaml"],
    ]);
    const { notes } = await install(context, { source: "acme/sly", names: ["plugin:sly"] });
    expect(notes.filter(({ code }) => code === "needs")).toHaveLength(2);
  });
});

describe("the siblings that an entity calls", () => {
  const SHOP = {
    "acme/shop": Object.fromEntries(
      [
        ["ask", "Run /probe now.\n"],
        ["quiz", "Run /probe too.\n"],
        ["probe", "Then /note.\n"],
        ["note", "Back to /probe.\n"],
        ["apart", ""],
      ].map(([name, body]) => [`skills/${name}/SKILL.md`, skill(name, body)]),
    ),
  };

  test("come with withDeps, at any remove, and go with their last caller", async () => {
    const made = world(SHOP);
    const { context } = made;
    for (const name of ["ask", "quiz"])
      await install(context, { source: "acme/shop", names: [name], withDeps: true });
    await expectSettled(made);
    await remove(context, { names: ["ask"] });
    expect(await installed(context)).toEqual(["skill:note", "skill:probe", "skill:quiz"]);
    await remove(context, { names: ["note"] });
    expect(manifestOf(made.project).sources["acme/shop"].skills).toEqual([
      { name: "quiz", needs: ["skill:probe"] },
    ]);
    await remove(context, { names: ["quiz"] });
    expect(await installed(context)).toEqual([]);
  });

  test.each([
    [true, 3],
    [false, 1],
  ])("are offered where there is someone to ask, who says %s", async (answer, count) => {
    const { context } = world(SHOP);
    const asked = [];
    await add({ ...context, confirmSiblings: async (names) => asked.push(names) && answer }, "ask");
    expect([asked, (await installed(context)).length]).toEqual([[["skill:probe", "skill:note"]], count]);
  });
});

test("a plugin does not get its dependency from another marketplace that has one of that name", async () => {
  const shop = (app) => ({
    ...market(local(app), local("lib")),
    ...plugin(app, "1.0.0", ["lib"]),
    ...plugin("lib", "1.0.0"),
  });
  const { context } = world({ "acme/shop": shop("app"), "acme/other": shop("tool") });
  await add(context, "plugin:app");
  const error = await thrown(install(context, { source: "acme/other", names: ["plugin:tool"] }));
  expect([error.code, error.message]).toEqual(["E_CONFLICT", expect.stringContaining("acme/shop")]);
});

test("one plugin's tags do not hold its marketplace back, and outdated sees a dependency's new tag", async () => {
  const files = {
    ...market(local("app"), local("lib")),
    ...plugin("app", "1.0.0", [{ name: "lib", version: "^1" }]),
    ...plugin("lib", "1.0.0"),
  };
  const { context, project, repos } = world({ "acme/shop": files });
  const shop = repos["acme/shop"];
  shop.commit({}, { tag: "lib--v1.0.0" });
  await add(context, "plugin:app");
  expect(manifestOf(project).sources["acme/shop"].ref).toBe("main");
  expect(await outdated(context)).toMatchObject([{ outdated: false }]);
  shop.git("checkout", "-qb", "release");
  shop.commit(plugin("lib", "1.1.0"), { tag: "lib--v1.1.0" });
  shop.git("checkout", "-q", "main");
  expect(await outdated(context)).toMatchObject([{ name: "acme/shop", outdated: true }]);
  await update(context, { yes: true });
  expect(textOf(project, "lib-skill")).toContain("1.1.0");
});

describe("a package that needs one skill of a repository", () => {
  const SOURCES = {
    "acme/pack": {
      "apm.yml": "name: pack\ndependencies:\n  apm: [acme/kit/skills/extra]\n",
      ".apm/skills/own/SKILL.md": skill("own"),
    },
    "acme/kit": { "skills/extra/SKILL.md": skill("extra") },
  };
  const requests = [
    { source: "acme/kit", names: ["extra"] },
    { source: "acme/pack", names: ["plugin:pack"] },
  ];

  test.each([[requests], [requests.toReversed()]])(
    "takes the one that the project has, in either order",
    async (inTurn) => {
      const one = world(SOURCES);
      for (const request of inTurn) await install(one.context, request);
      expect((await installed(one.context)).sort()).toEqual(["plugin:pack", "skill:extra", "skill:own"]);
      await expectSettled(one);
    },
  );

  test("brings it with --all too", async () => {
    const { context } = world(SOURCES);
    await install(context, { source: "acme/pack", all: true });
    expect(await installed(context)).toContain("skill:extra");
  });
});

test("withDeps brings what the one chosen member of a plugin calls", async () => {
  const { context } = world({
    "acme/shop": {
      ".claude-plugin/plugin.json": json({ name: "kit" }),
      "skills/caller/SKILL.md": skill("caller", "Run /helper.\n"),
      "skills/helper/SKILL.md": skill("helper"),
      "skills/other/SKILL.md": skill("other"),
    },
  });
  await install(context, { source: "acme/shop", names: ["plugin:kit"], only: ["caller"], withDeps: true });
  expect((await installed(context)).sort()).toEqual(["plugin:kit", "skill:caller", "skill:helper"]);
});

test("a marketplace that cannot be read is named, with its line, where its plugin is asked for or searched", async () => {
  const files = { ".claude-plugin/marketplace.json": '{\n"name": "shop"\n"plugins": []\n}' };
  const { context } = world({ "acme/shop": files }, "catalogs: [acme/shop]\n");
  expect((await thrown(add(context, "plugin:far"))).message).toContain("marketplace.json:3");
  const { notes } = await search(context, { query: "far" });
  expect(notes.map(({ message }) => message).join()).toContain("marketplace.json:3");
});
