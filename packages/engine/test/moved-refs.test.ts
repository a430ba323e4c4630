import { browse, install, outdated, update } from "@palm/engine";
import { expect, test } from "vitest";
import { followHint, lockOf, manifestOf } from "../../../apps/cli/test/support/checks";
import { skill, TRIO } from "../../../apps/cli/test/support/world";
import { embed } from "./support";

const source = "acme/kit";
const errorOf = (promise) => promise.catch((error) => error);

test("a package's tags are its folder's versions", async () => {
  const inA = (text) => ({ "packages/a/SKILL.md": skill("a", text) });
  const { context, project, kit } = embed(inA("0"));
  kit.commit(inA("1.0"), { tag: "a--v1.0.0" });
  kit.commit(inA("unreleased"), { tag: "b--v1.5.0" });
  await install(context, { source, root: "packages/a", all: true });
  expect(manifestOf(project).sources["acme/kit/packages/a"].ref).toBe("^1.0");
  for (const version of ["1.1", "2.0"]) kit.commit(inA(version), { tag: `a--v${version}.0` });
  expect(await outdated(context)).toMatchObject([
    { wanted: { tag: "a--v1.1.0" }, latest: { tag: "a--v2.0.0" }, newerRef: "^2.0" },
  ]);
  await update(context, { yes: true });
  expect(project.read(".claude/skills/a/SKILL.md")).toBe(skill("a", "1.1"));
});

test("a folder's package.json says which tags are its own", async () => {
  const { context, kit } = embed({
    "cli/SKILL.md": skill("a"),
    "cli/package.json": '{ "name": "@acme/tool" }',
  });
  for (const tag of ["@acme/tool@0.3.0", "web@2.0.0"]) kit.git("tag", tag);
  expect(await browse(context, { source, root: "cli" })).toMatchObject({
    ref: "@acme/tool@^0.3",
    version: "@acme/tool@0.3.0",
  });
});

test("another folder's tags are not a folder's releases", async () => {
  const { context, kit } = embed({ "packages/a/SKILL.md": skill("a"), "packages/b/SKILL.md": skill("b") });
  kit.git("tag", "b-v1.0.0");
  expect(await browse(context, { source, root: "packages/a" })).toMatchObject({ ref: "main" });
});

test("a renamed branch and a deleted tag are named, and stop no other source", async () => {
  const { context, project, kit, source: create } = embed(TRIO);
  const [tagged, other] = ["tagged", "other"].map((name) =>
    create(`acme/${name}`, { "SKILL.md": skill(name) }, { tag: "v1.0.0" }),
  );
  for (const typed of [source, "acme/tagged#v1.0.0", "acme/other"])
    await install(context, { source: typed, all: true });
  kit.git("branch", "-m", "trunk");
  tagged.commit({}, { tag: "v1.0.1" });
  tagged.git("tag", "-d", "v1.0.0");
  const newer = other.commit({ "more.md": "More.\n" }, { tag: "v1.1.0" });

  expect(await outdated(context, [source])).toMatchObject([
    { outdated: false, problem: { hint: "palm update acme/kit --to trunk" } },
  ]);
  const { failure } = await update(context, { yes: true });
  expect(failure.message).toMatch(/branch main: it was renamed.*\n.*tag v1\.0\.0: it was deleted/);
  expect(lockOf(project).sources["acme/other"].commit).toBe(newer);
  await followHint(project, failure);
  expect(manifestOf(project).sources).toMatchObject({
    [source]: { ref: "trunk" },
    "acme/tagged": { ref: "v1.0.1" },
  });
});

test("a force-push is named, with the commands that get past it", async () => {
  const { context, project, kit, home } = embed(TRIO);
  await install(context, { source, names: ["tdd"] });
  kit.git("commit", "--amend", "-qm", "rewritten");
  kit.git("reflog", "expire", "--expire=now", "--all");
  kit.git("gc", "-q", "--prune=now");
  home.write({ ".palm/cache": null });

  const error = await errorOf(install(context, { source, names: ["reviewer"], yes: true }));
  expect(error.message).toContain("main was force-pushed");
  expect(error.message).not.toMatch(/try again/i);
  await followHint(project, error);
  expect(project.has(".claude/agents/reviewer.md")).toBe(true);
});
