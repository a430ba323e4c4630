import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { served, textAt } from "./support";

function withFilters(world) {
  for (const key of ["allowFilter", "allowAnySHA1InWant"])
    world.kit.git("config", `uploadpack.${key}`, "true");
  return world;
}

const numbered = (length) => Object.fromEntries(Array.from({ length }, (_, at) => [`${at}.md`, `${at}`]));

const filtering = async (files) => withFilters(await served(({ smart }) => smart(), files));

test("a new repository gives its refs, its tip and its small files in one conversation", async () => {
  const { kit, open, first, tip, requests } = await filtering({ "b.md": "other\n" });
  kit.git("tag", "-a", "-m", "One", "first-draft", first);
  kit.git("branch", "feature/x", first);
  const repository = open();
  expect(await repository.refs({ tip: "small" })).toEqual({
    tags: new Map([["first-draft", first]]),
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

test.each(["none", "small"])(
  "with %s of the tip, a release elsewhere comes with its small files",
  async (extent) => {
    const { kit, open, first, requests } = await filtering();
    kit.git("tag", "-a", "-m", "One", "v1.0.0", first);
    const repository = open();
    expect((await repository.refs({ tip: extent })).tags.get("v1.0.0")).toBe(first);
    expect(await textAt(repository, first)).toBe("first\n");
    // Each conversation starts by asking for the capabilities.
    expect(requests.filter((url) => url.includes("/info/refs"))).toHaveLength(2);
  },
);

test.each([
  ["it has a release elsewhere", {}, ["v1.0.0"]],
  ["it has thousands", numbered(5100), []],
])("the tip's small files are not waited for when %s", async (_, files, tags) => {
  // The pack never ends, so only giving it up lets the refs through.
  const world = await served(
    ({ smart, response, count }) =>
      count === 3 ? smart((body) => response.write(body.subarray(0, -40))) : smart(),
    files,
  );
  const { kit, open, first, tip } = withFilters(world);
  for (const tag of tags) kit.git("tag", tag, first);
  const repository = open();
  expect((await repository.refs({ tip: "small" })).branches.get("main")).toBe(tip);
  expect(await textAt(repository, tip)).toBe("second\n");
});

test.each(["none", "small"])(
  "with %s of the tip, a file that the server has lost keeps no other away",
  async (extent) => {
    const { kit, open } = await filtering();
    const tip = kit.commit({ "lost.md": "Long.\n".repeat(10_000) });
    const id = kit.git("rev-parse", "HEAD:lost.md");
    rmSync(join(kit.path, ".git/objects", id.slice(0, 2), id.slice(2)));
    const messages = [];
    const repository = open({ onProgress: (message) => messages.push(message) });
    await repository.refs({ tip: extent });
    expect(await textAt(repository, tip)).toBe("second\n");
    expect(messages.filter((message) => message.endsWith("again"))).toEqual([]);
  },
);

test("a later commit of a repository of few files comes with its small files", async () => {
  const { open, first, tip, requests } = await filtering();
  await textAt(open(), first);
  requests.length = 0;
  expect(await textAt(open(), tip)).toBe("second\n");
  // The capabilities and the pack.
  expect(requests).toHaveLength(2);
});

test("a repository that has outgrown its last commit does not give all its small files", async () => {
  const { kit, open, first } = await filtering();
  await textAt(open(), first);
  const grown = kit.commit(numbered(1100));
  await textAt(open(), grown);
  await expect(textAt(open({ offline: true }), grown, "7.md")).rejects.toMatchObject({ code: "E_NETWORK" });
});

test.each([
  ["a refused login", 401, {}, ({ request }) => request.method === "GET"],
  ["a long Retry-After", 429, { "Retry-After": "120" }, ({ input }) => input.includes("want ")],
])("%s ends a fetch with small files, and nothing else is tried", async (_, status, headers, isRefused) => {
  let refusals = null;
  const { open, first, tip } = withFilters(
    await served((call) =>
      refusals && isRefused(call)
        ? refusals.push(call.response.writeHead(status, headers).end())
        : call.smart(),
    ),
  );
  await textAt(open(), first);
  refusals = [];
  await expect(textAt(open(), tip)).rejects.toThrow(/needs a login|limiting requests/);
  expect(refusals).toHaveLength(1);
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
