import { describe, expect, test } from "vitest";
import { contents, lockOf, refuses, written } from "./support/checks";
import { allowing, configOf, GATE, group, handlersOf, json, ROOT, SERVER, servers } from "./support/programs";
import { skill, TRIO, withKit } from "./support/world";

const KIT = { ...TRIO, ...GATE, ...SERVER };
const NAMES = ["tdd", "reviewer", "style", "hook:gate", "mcp:helper"];

async function installed(targets) {
  const world = withKit(KIT, targets);
  await allowing(world.project, "install", "acme/kit", ...NAMES);
  return world;
}

describe("after a lost lock", () => {
  test.each(["claude", undefined])(
    "palm's outputs are its own again, for the targets %s",
    async (targets) => {
      const { project } = await installed(targets);
      const lock = project.read("palm.lock.yaml");
      await allowing(project.write({ "palm.lock.yaml": null }), "install");
      expect(project.read("palm.lock.yaml")).toBe(lock);
      await project.ok("remove", ...NAMES);
      expect(written(project)).toEqual([]);
    },
  );

  test("remove finds them with no install first", async () => {
    const { project } = await installed();
    await project.write({ "palm.lock.yaml": null }).ok("remove", ...NAMES);
    expect(written(project)).toEqual([]);
  });

  test("a change of targets takes out what the old ones had", async () => {
    const { project } = withKit(KIT, "claude");
    await project.ok("install", "acme/kit", "tdd", "reviewer");
    await project.write({ "palm.lock.yaml": null }).ok("init", "--force", "--target", "codex");
    await project.ok("install");
    expect(written(project).filter((path) => path.startsWith(".claude"))).toEqual([]);
  });

  test("an update replaces the handler and the skill", async () => {
    const { project, kit } = await installed("claude");
    await allowing(project.write({ "palm.lock.yaml": null }), "install");
    kit.commit({
      "skills/tdd/SKILL.md": skill("tdd", "Newer.\n"),
      "hooks/hooks.json": json({ hooks: { Stop: [group(`sh "${ROOT}/hooks/gate.sh" new`)] } }),
    });
    await allowing(project, "update", "--yes");
    expect(handlersOf(project, "claude")).toMatchObject([{ event: "Stop" }]);
    expect(project.read(".claude/skills/tdd/SKILL.md")).toContain("Newer.");
  });

  test("a handler from an older commit is never left beside the new one", async () => {
    const { project, kit } = withKit(GATE, "claude");
    await allowing(project, "install", "acme/kit", "hook:gate");
    kit.commit({ "hooks/hooks.json": json({ hooks: { Stop: [group(`sh "${ROOT}/hooks/gate.sh" new`)] } }) });
    await refuses(project.write({ "palm.lock.yaml": null }), "E_CONFLICT", "install");
    await allowing(project, "install", "--force");
    expect(handlersOf(project, "claude")).toMatchObject([{ event: "Stop" }]);
  });
});

test.each(["claude", undefined])(
  "what a lock from the other side of a merge lacks is palm's again, for %s",
  async (targets) => {
    const { project } = withKit(KIT, targets);
    await project.ok("install", "acme/kit", "tdd");
    const [ours, files] = [project.read("palm.lock.yaml"), contents(project)];
    await allowing(project, "install", "acme/kit", ...NAMES);
    project.commit();
    await allowing(project.write({ "palm.lock.yaml": ours }), "install");
    await project.ok("remove", ...NAMES.slice(1));
    expect(contents(project)).toEqual(files);
  },
);

test.each([["install"], ["check"]])(
  "a renamed config's entries go on removal, also after %s",
  async (first) => {
    const { project } = await installed("opencode");
    project.write({ "opencode.jsonc": project.read("opencode.json"), "opencode.json": null });
    await project.palm(first);
    await project.ok("remove", "style");
    await project.ok("remove", "tdd", "reviewer", "hook:gate", "mcp:helper");
    expect(written(project)).toEqual([]);
  },
);

describe("a handler that names a script which goes", () => {
  test("goes too when it was only moved to another of the harness's files", async () => {
    const { project } = await installed("claude");
    project.write({
      ".claude/settings.local.json": project.read(".claude/settings.json"),
      ".claude/settings.json": null,
    });
    await project.ok("remove", "hook:gate");
    expect(configOf(project, ".claude/settings.local.json")).toEqual({});
  });

  test("stops the removal when the user wrote it, and goes with --force", async () => {
    const { project } = await installed("claude");
    const config = configOf(project, ".claude/settings.json");
    config.hooks.Stop = [group("sh .palm/assets/acme__kit/gate/hooks/gate.sh"), group("echo mine")];
    await refuses(
      project.write({ ".claude/settings.json": json(config) }),
      "E_CONFLICT",
      "remove",
      "hook:gate",
    );
    await project.ok("remove", "hook:gate", "--force");
    expect(handlersOf(project, "claude")).toMatchObject([{ command: "echo mine" }]);
  });

  test("goes although the lock calls it adopted", async () => {
    const { project } = await installed("claude");
    const lock = project.read("palm.lock.yaml").replace(/^( +)at: \/hooks.*\n/m, "$&$1adopted: true\n");
    await project.write({ "palm.lock.yaml": lock }).ok("remove", "hook:gate");
    expect(handlersOf(project, "claude")).toEqual([]);
  });
});

describe("a hand-written twin", () => {
  const DOCS = servers({ docs: { type: "http", url: "https://docs.example/mcp" } });
  const MANIFEST = "targets: [claude, codex]\nsources:\n  acme/kit:\n    ref: main\n    mcp: [docs]\n";

  test("stays the user's when they add its entry to palm.yaml by hand", async () => {
    const { project } = withKit(DOCS);
    await project.write({ ...DOCS, "palm.yaml": MANIFEST }).ok("install");
    await project.ok("remove", "docs");
    expect(contents(project)).toEqual(DOCS);
  });

  test("stays the user's when it is the entry's only output, and the lock is there", async () => {
    const { project } = withKit({ ...TRIO, ...DOCS }, "claude");
    await project.ok("install", "acme/kit", "tdd");
    const manifest = `${project.read("palm.yaml")}    mcp: [docs]\n`;
    await project.write({ ...DOCS, "palm.yaml": manifest }).ok("install");
    await project.ok("remove", "docs");
    expect(project.read(".mcp.json")).toBe(DOCS[".mcp.json"]);
  });

  test("becomes palm's only when it is named with --force", async () => {
    const { project } = withKit(DOCS, "claude");
    await project.write(DOCS).ok("install", "acme/kit", "docs");
    await project.ok("install", "--force");
    expect(lockOf(project).entries[0].fragments[0].adopted).toBe(true);
    await project.ok("install", "acme/kit", "docs", "--force");
    await project.ok("remove", "docs");
    expect(configOf(project, ".mcp.json").mcpServers).toBeUndefined();
  });
});
