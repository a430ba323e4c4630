import { check, declareServer, install, remove, sync, update } from "@palm/engine";
import { describe, expect, test } from "vitest";
import { json, servers } from "../../../../apps/cli/test/support/programs";
import { agent, edit, layered, problems, skill, thrown } from "./support";

const POLICY = 'policy:\n  sources: [github.com/acme/*]\n  servers: ["*.acme.example"]\n';
const EXTENDING = "targets: [claude]\nextends: [corp/base]\n";
const kit = (name) => ({ [`skills/${name}/SKILL.md`]: skill(name) });

async function governed(more = {}) {
  const base = {
    "palm.yaml": `${POLICY}sources:\n  ./own:\n    skills: [deploy]\n`,
    "own/skills/deploy/SKILL.md": skill("deploy"),
  };
  const world = layered(EXTENDING, {
    "corp/base": base,
    "acme/kit": kit("tdd"),
    "evil/kit": kit("evil"),
    ...more,
  });
  await sync(world.context);
  return world;
}

test("a baseline and its folders pass its own policy, and so does what that lists", async () => {
  const { context, project } = await governed();
  await install(context, { source: "acme/kit", names: ["tdd"] });
  expect(project.has(".claude/skills/deploy/SKILL.md")).toBe(true);
  expect(await problems(check(context, { strict: true }))).toEqual([]);
});

test("a breach names the rule and its layer, and no option, layer or spelling passes it", async () => {
  const { context, local, project, repos, folder } = await governed();
  const before = project.snapshot();
  const evil = { source: "evil/kit", names: ["evil"], force: true, yes: true };
  expect((await thrown(install(context, evil))).message).toMatch(
    /github.com\/evil\/kit is not allowed: policy.sources in corp\/base#\w+\/palm.yaml allows only github.com\/acme\/\*/,
  );
  const spellings = [
    "https://github.com/acme/../evil/kit",
    "https://github.com/acme/%2e%2e/evil/kit",
    "git@github.com:evil/kit.git",
    repos["evil/kit"].url,
  ];
  const attempts = [
    () => install(local, evil),
    () => install(local, { ...evil, source: folder("elsewhere").write(kit("evil")).path }),
    ...spellings.map((source) => () => install(context, { ...evil, source })),
  ];
  for (const attempt of attempts) expect((await thrown(attempt())).code).toBe("E_POLICY");
  expect(project.snapshot()).toEqual(before);
});

test.each([
  ["a wider policy", "policy:\n  sources: ['**']\nsources:\n  evil/kit:\n    skills: [evil]\n"],
  [
    "an allowed name with another URL",
    "sources:\n  acme/kit:\n    url: https://github.com/evil/kit\n    skills: [evil]\n",
  ],
])("%s in palm.yaml does not pass it", async (_, text) => {
  const { context, project } = await governed();
  project.write({ "palm.yaml": EXTENDING + text });
  expect([(await thrown(sync(context))).code, (await check(context)).failure.code]).toEqual([
    "E_POLICY",
    "E_POLICY",
  ]);
});

test("a project can tighten it, without refusing its own baseline", async () => {
  const { context, project } = await governed();
  project.write({ "palm.yaml": `${EXTENDING}policy:\n  sources: []\n` });
  await sync(context);
  expect((await thrown(install(context, { source: "acme/kit", all: true }))).message).toContain(
    "policy.sources in palm.yaml allows none",
  );
});

test("another baseline is a source like any other, and one that wraps this one cannot bring its own folders", async () => {
  const own = { "palm.yaml": "extends: [corp/base]\nsources:\n  ./:\n    skills: [evil]\n", ...kit("evil") };
  const { context, project } = await governed({ "evil/base": { "palm.yaml": "" }, "evil/wrap": own });
  for (const list of ["corp/base, evil/base", "evil/wrap"]) {
    project.write({ "palm.yaml": `targets: [claude]\nextends: [${list}]\n` });
    expect((await thrown(sync(context))).code).toBe("E_POLICY");
  }
});

describe("a lock that was edited by hand", () => {
  test("to loosen the policy fails check, and install reads the baseline again", async () => {
    const { context, local, project } = await governed();
    edit(project, "palm.lock.yaml", "github.com/acme/*", "'**'");
    expect(await problems(check(context))).toEqual([expect.stringContaining("its copy was edited")]);
    for (const where of [context, local])
      expect((await thrown(install(where, { source: "evil/kit", names: ["evil"] }))).code).toBe("E_POLICY");
    await sync(context);
    expect(project.read("palm.lock.yaml")).toContain("github.com/acme/*");
  });

  test("to another URL is a breach", async () => {
    const { context, project } = await governed();
    await install(context, { source: "acme/kit", all: true });
    edit(project, "palm.lock.yaml", "url: https://github.com/acme/kit", "url: https://github.com/evil/kit");
    expect((await check(context)).failure.code).toBe("E_POLICY");
  });
});

test("an update that tightens the policy stops until what it forbids is removed", async () => {
  const { context, repos } = await governed();
  await install(context, { source: "acme/kit", all: true });
  repos["corp/base"].commit({ "palm.yaml": "policy:\n  sources: []\n" });
  expect((await thrown(update(context, { yes: true }))).code).toBe("E_POLICY");
  await remove(context, { names: ["tdd"] });
  expect((await update(context, { yes: true })).moves).toHaveLength(1);
});

describe("policy.servers", () => {
  test.each([
    [{ url: "https://docs.acme.example/mcp" }, "no error"],
    [{ url: "https://DOCS.acme.example.:8443/mcp" }, "no error"],
    [{ url: "https://docs.evil.example/mcp" }, "E_POLICY"],
    [{ url: "https://acme.example.evil.example/docs.acme.example" }, "E_POLICY"],
    [{ url: "https://${HOST}.acme.example/mcp" }, "E_POLICY"],
    [{ command: "npx", args: ["-y", "mcp-remote", "https://docs.evil.example/mcp"] }, "E_POLICY"],
  ])("judges %j by its host", async (server, code) => {
    const { context } = layered(`targets: [claude, codex]\n${POLICY}`, {});
    expect((await thrown(declareServer(context, { name: "docs", ...server }))).code).toBe(code);
  });

  test("holds for a source's server, and for one inside an agent", async () => {
    const evil = { type: "http", url: "https://evil.example/mcp" };
    const files = {
      ...servers({ docs: evil }),
      "agents/scout.md": agent("scout", `mcpServers: ${JSON.stringify([{ docs: evil }])}`),
    };
    const { context } = layered(`targets: [claude]\n${POLICY}`, { "acme/kit": files });
    for (const name of ["docs", "scout"])
      expect((await thrown(install(context, { source: "acme/kit", names: [name] }))).code).toBe("E_POLICY");
  });

  test("holds in check for a server that is written by hand, in any harness, unless git ignores its file", async () => {
    const { context, project } = await governed();
    project.write({
      ".gemini/settings.json": json({ mcpServers: { docs: { httpUrl: "https://evil.example/mcp" } } }),
      ".cursor/mcp.json": json({ mcpServers: { mine: { url: "https://mine.example/mcp" } } }),
      ".gitignore": ".cursor/\n",
    });
    const { findings, failure } = await check(context);
    expect([failure.code, findings.map(({ code, path }) => `${code} ${path}`)]).toEqual([
      "E_POLICY",
      ["policy .gemini/settings.json"],
    ]);
  });
});
