import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { browse, init, install, outdated } from "@palm/engine";
import { expect, test } from "vitest";
import { thrown } from "../layers/support";
import { described, marketplace, said, searching } from "./support";

const NOTES = described("notes", "Keeps notes");

test("the team's catalogue comes before a built-in one, and says what is installed", async () => {
  const { context, find } = searching("catalogs: [acme/kit]", {
    "acme/kit": NOTES,
    "github/awesome-copilot": NOTES,
  });
  await install(context, { source: "acme/kit", names: ["notes"], as: "jot" });
  const hit = { kind: "skill", name: "notes", description: "Keeps notes" };
  expect((await find("notes")).items).toMatchObject([
    { ...hit, source: "acme/kit", installed: true, install: "palm install acme/kit skill:notes" },
    { ...hit, source: "github/awesome-copilot", installed: false },
  ]);
  expect((await find("notes", { kind: "agents" })).items).toEqual([]);
});

test("a new entry shows at once, and its command first updates a source that is locked before it", async () => {
  const { context, repos, commands } = searching("catalogs: [acme/kit]", {
    "acme/kit": { ...NOTES, ...described("old-notes", "Old") },
  });
  await install(context, { source: "acme/kit", names: ["notes"] });
  expect(await commands("new")).toEqual([]);
  repos["acme/kit"].commit(described("new-notes", "New"));
  expect(await commands("new")).toEqual(["palm update acme/kit && palm install acme/kit skill:new-notes"]);
  expect(await commands("old")).toEqual(["palm install acme/kit skill:old-notes"]);
});

test("catalogues come from the personal layer, the project and a baseline, in that order", async () => {
  const { context, project, commands } = searching("catalogs: [./shelf]", {
    "acme/base": {
      "palm.yaml": "catalogs: [acme/company, ./extras]\n",
      "extras/skills/notes/SKILL.md": NOTES["skills/notes/SKILL.md"],
    },
    "acme/company": NOTES,
    "me/mine": NOTES,
  });
  await init(context, { extends: ["acme/base"] });
  project.write({
    "palm.local.yaml": "catalogs: [me/mine]\n",
    "shelf/skills/notes/SKILL.md": NOTES["skills/notes/SKILL.md"],
    "src/a": "",
  });
  expect(await commands("notes", { cwd: join(project.path, "src"), local: true })).toEqual(
    ["me/mine", "../shelf", "acme/company", "acme/base/extras#main"].map(
      (source) => `palm install ${source} skill:notes --local`,
    ),
  );
  expect((await commands("notes"))[0]).toBe("palm install me/mine skill:notes");
});

test("the home folder searches as -g does, and a folder that is no project searches the rest", async () => {
  const { home, folder, commands } = searching("", {
    "me/mine": NOTES,
    "cursor/plugins": described("todo", "Lists"),
  });
  home.write({ ".palm/palm.yaml": "targets: [claude]\ncatalogs: [me/mine]\n" });
  expect(await commands("notes", { cwd: home.path })).toEqual(["palm install me/mine skill:notes -g"]);
  expect(await commands("notes", { global: true })).toEqual(["palm install me/mine skill:notes -g"]);
  expect(await commands("todo", { cwd: folder("elsewhere").path })).toEqual([
    "palm install cursor/plugins skill:todo",
  ]);
});

test("a source that palm has read is searched offline, at the ref and folder that were read", async () => {
  const { context, repos, commands } = searching("", {
    "acme/kit": { "README.md": "" },
    "acme/other": NOTES,
  });
  repos["acme/kit"].commit({}, { tag: "v1.0.0" });
  repos["acme/kit"].commit({
    "tools/skills/notes-next/SKILL.md": described("notes-next", "Next")["skills/notes-next/SKILL.md"],
  });
  await browse(context, { source: "acme/kit/tools#main" });
  await browse(context, { source: repos["acme/other"].url });
  expect(await commands("notes", { offline: true })).toEqual([
    `palm install ${repos["acme/other"].url} skill:notes`,
    "palm install acme/kit/tools#main skill:notes-next",
  ]);
});

test("a catalogue that has gone is searched as the cache has it, and one never seen is named", async () => {
  const { context, repos, find } = searching("catalogs: [acme/kit, acme/none]", { "acme/kit": NOTES });
  await install(context, { source: "acme/kit", names: ["notes"] });
  // The cache now knows of a commit that it does not have.
  repos["acme/kit"].commit();
  await outdated(context, []);
  rmSync(repos["acme/kit"].path, { recursive: true });
  const [online, offline] = [await find("notes"), await find("notes", { offline: true })];
  expect([online, offline].map(({ items }) => items.length)).toEqual([1, 1]);
  expect(said(online)).toEqual([
    expect.stringMatching(/^The catalogue acme\/kit was searched as the cache has it\. .* was not found/),
    expect.stringMatching(/^The catalogue acme\/none was not searched\. .* was not found/),
  ]);
  expect(said(offline)).toEqual(["The catalogue acme/none was not searched, since the cache lacks it."]);
});

test("only the first search reads a commit, and a damaged listing is made again", async () => {
  const { home, find } = searching("catalogs: [acme/kit]", { "acme/kit": NOTES });
  const reads = async () => {
    const steps = [];
    expect((await find("notes", { onProgress: ({ message }) => steps.push(message) })).total).toBe(1);
    return steps.includes("Reading what acme/kit offers");
  };
  expect([await reads(), await reads()]).toEqual([true, false]);
  const cache = join(home.path, ".palm/cache");
  for (const path of readdirSync(cache, { recursive: true }).filter((name) => name.endsWith(".json")))
    writeFileSync(join(cache, path), "[{");
  expect(await reads()).toBe(true);
});

test("an entry hosted elsewhere has a command, unless palm cannot fetch it or the policy forbids it", async () => {
  const entry = (name, source) => ({ name, description: "Keeps notes", source });
  const { context, find } = searching(
    "catalogs: [acme/market, other/kit]\npolicy: { sources: [github.com/acme/*] }",
    {
      "acme/market": marketplace(
        entry("near", { source: "github", repo: "acme/near" }),
        entry("far", { source: "github", repo: "other/far" }),
        entry("packed", { source: "npm", package: "notes" }),
        entry("zipped", { source: "archive", url: "https://files.example/notes.zip" }),
      ),
      "acme/near": NOTES,
      "other/kit": NOTES,
    },
  );
  await install(context, { source: "acme/market", names: ["plugin:near"] });
  const { items } = await find("notes");
  expect(
    Object.fromEntries(items.map((hit) => [hit.name, hit.install ?? hit.forbidden ?? hit.problem])),
  ).toEqual({
    near: "palm install acme/market plugin:near",
    far: expect.stringContaining("github.com/other/far is not allowed"),
    notes: expect.stringContaining("github.com/other/kit is not allowed"),
    packed: expect.stringContaining('"npm"'),
    zipped: expect.stringContaining('"archive"'),
  });
  expect(items.filter(({ installed }) => installed)).toMatchObject([{ name: "near", hostedAt: "acme/near" }]);
});

test("a word that is no source suggests the search, and an empty search is refused", async () => {
  const { context, find } = searching("", {});
  expect(await thrown(install(context, { source: "postgres" }))).toMatchObject({
    code: "E_NOT_FOUND",
    hint: "palm search postgres",
  });
  expect((await thrown(find(" - "))).code).toBe("E_USAGE");
  expect((await thrown(find("notes", { kind: "thing" }))).code).toBe("E_USAGE");
});
