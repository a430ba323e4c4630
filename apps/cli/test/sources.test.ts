import { randomBytes } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { followHint, itemsOf, lockOf, manifestOf, outputs, refuses, written } from "./support/checks";
import { serveMirror } from "./support/git-server";
import { allowing, GATE } from "./support/programs";
import { executable, skill, TRIO, withKit } from "./support/world";

const COPY = ".claude/skills/tdd/SKILL.md";
const version = (text) => ({ "skills/tdd/SKILL.md": skill("tdd", `${text}\n`) });

/** A source whose skill says which ref it is from. */
function withHistory() {
  const world = withKit(version("first"), "claude");
  const { kit } = world;
  const first = kit.git("rev-parse", "HEAD");
  for (const tag of ["v1.2.0", "v1.9.0", "v1.10.0", "v2.0.0", "v3.0.0-beta.1"])
    kit.commit(version(tag), { tag });
  kit.commit(version("feature"));
  kit.git("branch", "feature/x");
  kit.commit({ ...version("main"), "skills/fresh/SKILL.md": skill("fresh") });
  return { ...world, first };
}

describe("addresses", () => {
  test.each([
    ["acme/kit/packs/web", "web"],
    ["acme/kit/packs/web/skills/tdd", "web"],
    ["acme/kit/packs/web#next", "next"],
    ["https://github.com/acme/kit/tree/next/packs/web", "next"],
    ["https://github.com/acme/kit/tree/feature/x/packs/web", "next"],
  ])("%s leads to that folder, and palm.yaml leads there again", async (address, text) => {
    const inPack = (body) => ({ "packs/web/skills/tdd/SKILL.md": skill("tdd", body) });
    const { project, kit } = withKit({ ...version("root"), ...inPack("web") }, "claude");
    kit.git("checkout", "-qb", "next");
    kit.commit(inPack("next"));
    kit.git("branch", "feature/x");
    kit.git("checkout", "-q", "main");
    await project.ok("install", address, "tdd");
    expect(project.read(COPY)).toBe(skill("tdd", text));
    await project.write({ ".claude": null, "palm.lock.yaml": null }).ok("install");
    expect(project.read(COPY)).toBe(skill("tdd", text));
  });

  test("a URL is named after its repository or by --name, and that name is then a source", async () => {
    const { project, kit, source, mirror, configureGit } = withKit(TRIO, "claude");
    source("team/tools.git", { "skills/lint/SKILL.md": skill("lint") });
    configureGit(`url.file://${mirror}/.insteadOf`, "https://git.example.com/");
    await project.ok("install", "https://git.example.com/team/tools.git", "lint");
    await project.ok("install", `${kit.url}#main`, "tdd", "--name", "ours");
    await project.ok("install", "ours", "reviewer");
    expect(manifestOf(project).sources).toEqual({
      tools: { url: "https://git.example.com/team/tools.git", ref: "main", skills: ["lint"] },
      ours: { url: kit.url, ref: "main", skills: ["tdd"], agents: ["reviewer"] },
    });
  });

  test("a second repository of the same name does not take over the first", async () => {
    const { project, kit, source } = withKit(TRIO, "claude");
    const other = source("other/kit", { "skills/lint/SKILL.md": skill("lint") });
    await project.ok("install", kit.url, "tdd");
    const result = await project.palm("install", other.url, "lint");
    if (result.code !== 0) await followHint(project, result);
    expect(manifestOf(project).sources.kit).toMatchObject({ url: kit.url, skills: ["tdd"] });
    expect(project.has(".claude/skills/lint/SKILL.md")).toBe(true);
  });

  test("SSH addresses use GIT_SSH_COMMAND", async () => {
    const { project, mirror, folder, configureGit, env } = withKit(TRIO, "claude");
    // The `ssh` on the PATH fails, so that no connection is made if the variable is lost.
    const bin = folder("bin").write({
      ssh: executable("#!/bin/sh\nexit 255\n"),
      "local-ssh": executable(`#!/bin/sh\nfor last; do :; done\ncd "${mirror}" && exec sh -c "$last"\n`),
    });
    configureGit("protocol.ssh.allow", "always");
    configureGit("ssh.variant", "simple");
    const options = { env: { GIT_SSH_COMMAND: "local-ssh", PATH: `${bin.path}:${env.PATH}` } };
    for (const address of ["git@git.invalid:acme/kit", `ssh://git@git.invalid${mirror}/acme/kit#main`])
      expect(itemsOf(await project.ok("install", address, "--json", options))).toContain("skill:tdd");
  });

  test("settings in GIT_CONFIG_* apply, and a git hook's GIT_DIR does not", async () => {
    const { project, mirror } = withKit(TRIO, "claude");
    const env = {
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: `url.file://${mirror}/.insteadOf`,
      GIT_CONFIG_VALUE_0: "https://git.example.com/",
      GIT_DIR: `${project.path}/.git`,
      GIT_INDEX_FILE: `${project.path}/.git/index`,
    };
    await project.ok("install", "https://git.example.com/acme/kit", "tdd", { env });
    expect(project.read(COPY)).toBe(skill("tdd"));
    expect(project.git("count-objects", "-v")).toMatch(/^count: 0\n.*\nin-pack: 0\n/);
  });

  test("option-like addresses and ext:: transports are refused, typed or in palm.yaml", async () => {
    const { project, root, folder, configureGit } = withKit(TRIO, "claude");
    configureGit("protocol.ext.allow", "always");
    const touch = `touch ${root}/marks/ran`;
    const marks = folder("marks");
    const refused = /E_UNSAFE|E_USAGE|E_SOURCE|E_PARSE/;
    for (const address of [`ext::${touch}`, `--upload-pack=${touch}`, `acme/kit#--upload-pack=${touch}`])
      await refuses(project, refused, "install", "--", address, "tdd");
    for (const url of [`ext::${touch}`, `--upload-pack=${touch}`, "ssh://-oProxyCommand=false/kit"]) {
      project.write({
        "palm.yaml": `targets: [claude]\nsources:\n  kit: { url: "${url}", skills: [tdd] }\n`,
      });
      await refuses(project, refused, "install");
    }
    expect(marks.files()).toEqual([]);
  });

  test("credentials in a URL are used, but never saved or printed", async () => {
    const world = withKit(TRIO, "claude");
    const { project, home, kit } = world;
    kit.git("config", "uploadpack.allowFilter", "true");
    const host = await serveMirror(world, "deploy:right-sesame");
    const at = (password, name = "acme/kit") => `http://deploy:${password}@${host}/${name}`;
    const results = [
      await refuses(project, /E_SOURCE|E_NETWORK/, "install", at("wrong-sesame"), "tdd"),
      await refuses(project, /E_SOURCE|E_NOT_FOUND/, "install", at("right-sesame", "acme/gone"), "tdd"),
      await refuses(project, "E_NOT_FOUND", "install", at("right-sesame"), "tdx"),
      await refuses(project, "E_USAGE", "install", at("right-sesame"), "tdd", "--dry-rum"),
      await project.ok("install", at("right-sesame")),
      await project.ok("install", at("right-sesame"), "tdd", "--json"),
    ];
    expect(project.read(COPY)).toBe(skill("tdd"));
    expect(manifestOf(project).sources.kit.url).toBe(`http://${host}/acme/kit`);
    for (const { output } of results) expect.soft(output).not.toContain("sesame");
    const saved = Object.entries({ ...project.snapshot(), ...home.snapshot() });
    expect(saved.filter((file) => file.join().includes("sesame")).map(([path]) => path)).toEqual([]);
  });
});

describe("refs", () => {
  test("with none, palm saves a caret range on the newest release, and says so", async () => {
    const { project, kit } = withHistory();
    const { output } = await project.ok("install", "acme/kit", "tdd");
    const { ref } = manifestOf(project).sources["acme/kit"];
    expect(ref).toMatch(/^\^2\.0(\.0)?$/);
    expect(output).toContain(ref);
    expect(project.read(COPY)).toBe(skill("tdd", "v2.0.0\n"));
    expect(lockOf(project).sources["acme/kit"].commit).toBe(kit.git("rev-parse", "v2.0.0^{commit}"));
  });

  test("with no release, palm saves the default branch, whatever its name", async () => {
    const { project, kit } = withKit(version("main"), "claude");
    kit.git("checkout", "-qb", "trunk");
    kit.commit(version("trunk"), { tag: "nightly" });
    await project.ok("install", "acme/kit", "tdd");
    expect(manifestOf(project).sources["acme/kit"].ref).toBe("trunk");
    expect(project.read(COPY)).toBe(skill("tdd", "trunk\n"));
  });

  test("a tag, a branch, a commit or a range picks its commit", async () => {
    const { folder, first } = withHistory();
    const expected = [
      ["v1.2.0", "v1.2.0"],
      ["feature/x", "feature"],
      ["^1.2", "v1.10.0"],
      [">=1.0 <1.10", "v1.9.0"],
      [first.slice(0, 8), "first"],
      [first, "first"],
    ];
    for (const [index, [ref, text]] of expected.entries()) {
      const project = folder(`project-${index}`);
      await project.ok("install", `acme/kit#${ref}`, "tdd", "--target", "claude");
      expect.soft(project.read(COPY), ref).toBe(skill("tdd", `${text}\n`));
    }
  });

  test("ref: 1.10 in palm.yaml is text", async () => {
    const { project, kit } = withKit(version("first"), "claude");
    for (const tag of ["1.1", "1.10"]) kit.commit(version(tag), { tag });
    const manifest = "targets: [claude]\nsources:\n  acme/kit:\n    ref: 1.10\n    skills: [tdd]\n";
    await project.write({ "palm.yaml": manifest }).ok("install");
    expect(project.read(COPY)).toBe(skill("tdd", "1.10\n"));
    expect(project.read("palm.yaml")).toBe(manifest);
  });

  test("a name that is newer than the tag gets a #branch hint", async () => {
    const { project } = withHistory();
    const error = await refuses(project, "E_NOT_FOUND", "install", "acme/kit", "fresh");
    expect(error.hint).toContain("#main");
    await followHint(project, error);
    expect(written(project)).toEqual([".claude/skills/fresh/SKILL.md"]);
  });

  test("another ref for a declared source does not move it without a question", async () => {
    const { project } = withHistory();
    await project.ok("install", "acme/kit#v1.2.0", "tdd");
    const error = await refuses(project, /E_/, "install", "acme/kit#main", "fresh");
    await followHint(project, error);
  });
});

describe("folders", () => {
  test("one in the project is read from the working tree, and an edit arrives on the next install", async () => {
    const { project } = withKit({}, "claude");
    project.write({ "agent-kit/skills/tdd/SKILL.md": skill("tdd"), "agent-kit/skills/tdd/old.md": "Old\n" });
    await project.ok("install", "../agent-kit", "tdd", { cwd: "agent-kit" });
    expect(manifestOf(project).sources).toEqual({ "./agent-kit": { skills: ["tdd"] } });
    expect(project.read("palm.lock.yaml")).not.toContain(project.path);
    const edited = skill("tdd", "Edited.\n");
    project.write({ "agent-kit/skills/tdd/SKILL.md": edited, "agent-kit/skills/tdd/old.md": null });
    await project.ok("install");
    expect(outputs(project)).toEqual({ [COPY]: edited, "agent-kit/skills/tdd/SKILL.md": edited });
  });

  test("one outside the project is listed, but refused for an install", async () => {
    const { project, folder } = withKit({}, "claude");
    folder("outside").write(TRIO);
    expect(itemsOf(await project.ok("install", "../outside", "--json"))).toContain("skill:tdd");
    const error = await refuses(project, /E_SOURCE|E_USAGE|E_UNSAFE/, "install", "../outside", "tdd");
    await followHint(project, error);
  });
});

describe("the cache", () => {
  test("is shared by runs that start together", async () => {
    const { folder, kit, home } = withKit(TRIO);
    kit.git("config", "uploadpack.allowFilter", "true");
    const env = { PALM_HOME: folder("palm-home").path };
    const projects = ["a", "b", "c", "d"].map(folder);
    await Promise.all(
      projects.map((each) => each.ok("install", "acme/kit", "--all", "--target", "claude", { env })),
    );
    expect(written(projects[0])).toHaveLength(4);
    for (const each of projects) expect(each.snapshot()).toEqual(projects[0].snapshot());
    expect(home.files()).toEqual([]);
  });

  test("runs in one project take turns, and none is lost", async () => {
    const { project } = withKit(TRIO, "claude");
    await Promise.all(["tdd", "reviewer", "style"].map((name) => project.ok("install", "acme/kit", name)));
    expect(manifestOf(project).sources["acme/kit"]).toMatchObject({
      skills: ["tdd"],
      agents: ["reviewer"],
      instructions: ["style"],
    });
    expect(lockOf(project).entries).toHaveLength(3);
  });

  test("is emptied by cache clean, and nothing else is", async () => {
    const { project, home } = withKit(GATE, "claude");
    await allowing(project, "install", "-g", "acme/kit", "plugin:gate", "--target", "claude");
    const before = home.files();
    await project.ok("cache", "clean", "--dry-run");
    expect(home.files()).toEqual(before);
    await project.ok("cache", "clean");
    expect(home.files()).toEqual(before.filter((path) => !path.startsWith(".palm/cache/")));
    await refuses(project, "E_NETWORK", "install", "acme/kit", "--offline");
  });
});

describe("a repository on this machine", () => {
  const objectOf = (kit, path) => `.git/objects/${kit.git("rev-parse", `HEAD:${path}`).replace(/../, "$&/")}`;

  test.each([
    ["with a file for each object", () => {}],
    ["that is packed", (kit) => kit.git("gc", "-q")],
    [
      "that is packed in part",
      (kit) => kit.git("gc", "-q") + kit.commit({ "skills/tdd/more.md": "More.\n" }),
    ],
  ])("%s is left as it was, and the cache outlives it", async (_, prepare) => {
    const { project, source, folder } = withKit(TRIO, "claude");
    const kit = source('100% "odd":näme', TRIO);
    prepare(kit);
    const before = folder(`mirror/100% "odd":näme/.git`).snapshot();
    await project.ok("install", kit.url, "tdd", "--name", "kit");
    expect(project.read(COPY)).toBe(TRIO["skills/tdd/SKILL.md"]);
    expect(folder(`mirror/100% "odd":näme/.git`).snapshot()).toEqual(before);

    const installed = project.snapshot();
    kit.write({ ".git": null });
    await project.write({ ".claude": null }).ok("install", "--offline");
    expect(project.snapshot()).toEqual(installed);
  });

  test("is read through a linked work tree", async () => {
    const { project, kit, root } = withKit(TRIO, "claude");
    kit.git("worktree", "add", "-q", `${root}/linked`);
    await project.ok("install", `file://${root}/linked`, "tdd");
    expect(project.read(COPY)).toBe(TRIO["skills/tdd/SKILL.md"]);
  });

  test("cannot pass off other content under a commit's id", async () => {
    const { project, kit } = withKit(TRIO, "claude");
    kit.write({
      [objectOf(kit, "skills/tdd/notes/steps.md")]: kit.bytes(objectOf(kit, "skills/tdd/SKILL.md")),
    });
    await refuses(project, "E_SOURCE", "install", "acme/kit", "tdd");
  });

  test("is read from its pack where an object's own file is damaged", async () => {
    const { project, kit } = withKit(TRIO, "claude");
    const object = objectOf(kit, "skills/tdd/SKILL.md");
    kit.git("repack", "-aq");
    kit.write({ [object]: "" });
    await project.ok("install", "acme/kit", "tdd");
    expect(project.read(COPY)).toBe(TRIO["skills/tdd/SKILL.md"]);
  });
});

describe("one skill in a large repository", () => {
  const notes = Array.from({ length: 37 }, (_, index) => [
    `skills/tdd/notes/${index}.md`,
    `Note ${index}.\n`,
  ]);
  const SKILL = { "skills/tdd/SKILL.md": skill("tdd"), ...Object.fromEntries(notes) };

  test("is fetched without the rest", async () => {
    const { project, kit, home } = withKit({ ...SKILL, "media/film.bin": randomBytes(4_000_000) }, "claude");
    kit.git("config", "uploadpack.allowFilter", "true");
    await project.ok("install", "acme/kit", "tdd");
    expect(written(project)).toHaveLength(38);
    const sizes = readdirSync(home.path, { recursive: true }).map(
      (path) => statSync(join(home.path, path)).size,
    );
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(1_000_000);
  });

  test("is not blamed on a login when its fetch is slow", async () => {
    const { project, configureGit, folder } = withKit(SKILL, "claude");
    // The refs arrive at once, and then the pack takes too long.
    const slow = folder("tools").write({ "slow-pack": executable('#!/bin/sh\nsleep 4\nexec "$@"\n') });
    configureGit("uploadpack.packObjectsHook", join(slow.path, "slow-pack"));
    const { stderr } = await refuses(project, "E_NETWORK", "install", "acme/kit", "tdd", {
      env: { PALM_GIT_TIMEOUT: "1" },
    });
    expect(stderr).toMatch(/answer|timed out/i);
    expect(stderr).not.toMatch(/login|credential|authenticat/i);
  });
});
