import { expect, test } from "vitest";
import { served, textAt } from "./support";

async function filtering(files) {
  const world = await served(({ smart }) => smart(), files);
  for (const key of ["allowFilter", "allowAnySHA1InWant"])
    world.kit.git("config", `uploadpack.${key}`, "true");
  return world;
}

test("a new repository gives its refs, its tip and its small files in one conversation", async () => {
  const { kit, open, first, tip, requests } = await filtering({ "b.md": "other\n" });
  kit.git("tag", "-a", "-m", "One", "v1.0.0", first);
  kit.git("branch", "feature/x", first);
  const repository = open();
  expect(await repository.refs({ tip: "small" })).toEqual({
    tags: new Map([["v1.0.0", first]]),
    branches: new Map([
      ["feature/x", first],
      ["main", tip],
    ]),
    defaultBranch: "main",
  });
  expect([await textAt(repository, tip), await textAt(repository, tip, "b.md")]).toEqual([
    "second\n",
    "other\n",
  ]);
  // The capabilities, the refs and the pack.
  expect(requests).toHaveLength(3);
});

test("a repository of few files gives all small ones at the first read, and a large one only when that is read", async () => {
  const large = "Long.\n".repeat(10_000);
  const { open, tip, requests } = await filtering({ "b.md": "other\n", "large.md": large });
  const repository = open();
  await textAt(repository, tip);
  const { length } = requests;
  expect([await textAt(repository, tip, "b.md"), requests.length]).toEqual(["other\n", length]);
  expect(await textAt(repository, tip, "large.md")).toBe(large);
  expect(requests.length).toBeGreaterThan(length);
});

test("a branch whose name is not ASCII is listed as it is", async () => {
  const { kit, open, tip } = await filtering();
  kit.git("branch", "größe");
  expect((await open().refs({ tip: "none" })).branches.get("größe")).toBe(tip);
});

test("a dumb server still gives its refs when the tip is asked for too", async () => {
  const { open, tip } = await served(({ dumb }) => dumb());
  expect((await open().refs({ tip: "none" })).branches.get("main")).toBe(tip);
});
