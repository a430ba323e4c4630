import { defaultRef, isNewer, latestRelease, resolveRef, splitPlace } from "@palm/sources/internal";
import { describe, expect, test } from "vitest";

const refsOf = (tags, branches = ["main"]) => ({
  tags: new Map(tags.map((tag) => [tag, `tag ${tag}`])),
  branches: new Map(branches.map((branch) => [branch, `branch ${branch}`])),
  defaultBranch: branches[0],
});

const REFS = refsOf(
  ["v1.2.0", "v1.10.0", "1.9.3", "v2.0.0", "v2.1.0-rc.1", "stable"],
  ["trunk", "stable", "1.x", "feature/x"],
);

test.each([
  ["v1.2.0", "tag v1.2.0"],
  ["1.2.0", "tag v1.2.0"],
  ["^1.2", "tag v1.10.0"],
  ["~1.9", "tag 1.9.3"],
  ["1.10", "tag v1.10.0"],
  [">=1", "tag v2.0.0"],
  ["^2.1.0-rc.0", "tag v2.1.0-rc.1"],
  ["stable", "tag stable"],
  ["1.x", "branch 1.x"],
  ["feature/x", "branch feature/x"],
  ["HEAD", "branch trunk"],
  ["ABC1234", "abc1234"],
  ["1234567", "1234567"],
  ["^3", undefined],
  ["main", undefined],
])("the ref %s leads to %s", (ref, commit) => {
  expect(resolveRef(REFS, ref)?.commit).toBe(commit);
});

test("a range says which tag it chose", () => {
  expect(resolveRef(REFS, "^1").tag).toBe("v1.10.0");
});

test.each([
  [["v1.9.0", "v1.10.2", "v2.0.0-rc.1"], "^1.10", "tag v1.10.2"],
  [["v0.3.1", "v0.2.0"], "^0.3", "tag v0.3.1"],
  [["0.0.4"], "^0.0.4", "tag 0.0.4"],
  [["v0.20.0", "kit@0.21.0", "kit@0.43.1", "kit@0.44.0-rc.1", "editor@0.50.0"], "^0.43", "tag kit@0.43.1"],
  [["v1.4.0", "kit-v1.5.0"], "^1.5", "tag kit-v1.5.0"],
  [["@acme/kit@1.0.0", "@acme/kit@1.1.0"], "^1.1", "tag @acme/kit@1.1.0"],
  [["v0.5.0", "sdk@1.0.0", "sdk@1.1.0"], "^0.5", "tag v0.5.0"],
  [["v0.5.0", "sdk@0.2.0", "sdk@0.9.0"], "^0.5", "tag v0.5.0"],
  [["a@1.0.0", "b@2.0.0"], "main", "branch main"],
  [["nightly", "v1.0.0-beta"], "main", "branch main"],
])("with the tags %j the default ref is %s", (tags, ref, commit) => {
  expect(defaultRef(refsOf(tags))).toBe(ref);
  expect(resolveRef(refsOf(tags), ref).commit).toBe(commit);
});

test.each([
  ["feature/x/skills/a", "feature/x", "skills/a"],
  ["trunk", "trunk", ""],
  ["abc1234/skills", "abc1234", "skills"],
])("the link path %s is the ref %s and the folder %j", (path, ref, root) => {
  expect(splitPlace(REFS, { refAndPath: path })).toEqual({ ref, path: root });
});

test("a package's tags take over from plain ones that end at their first version", () => {
  expect(resolveRef(refsOf(["v2.4.0", "kit-v2.4.0", "kit-v3.1.0"]), "*").tag).toBe("kit-v3.1.0");
});

test("a range from before the tags took a package's name still leads to its tag", () => {
  expect(resolveRef(refsOf(["v0.20.0", "kit@0.21.0"]), "^0.20").tag).toBe("v0.20.0");
});

test.each([
  ["kit@0.21.0", "v0.20.0", true],
  ["kit@0.21.0", "kit@0.20.0", true],
  ["kit@0.21.0", "editor@0.20.0", false],
  ["v2.0.0", "editor@0.20.0", false],
])("whether %s is newer than %s is %s", (tag, than, expected) => {
  expect(isNewer(tag, than)).toBe(expected);
});

test("of a tag and a branch that both start a link's path, the longer is its ref", () => {
  expect(splitPlace(refsOf(["v1"], ["v1/fix"]), { refAndPath: "v1/fix/a" })).toEqual({
    ref: "v1/fix",
    path: "a",
  });
});

describe.each(["-v", "@", "--v", "/v"])("with tags such as a%s1.0.0", (mark) => {
  const [a1, a2, a3, b] = ["a:1.0.0", "a:1.1.0", "a:2.0.0", "b:1.5.0"].map((tag) => tag.replace(":", mark));
  const refs = refsOf([a1, a2, a3, b]);

  test.each(["packages/a", "plugins/a/skills/x"])("the folder %s has a's versions", (root) => {
    expect(resolveRef(refs, "^1", { root }).tag).toBe(a2);
    expect(defaultRef(refs, { root })).toBe("^2.0");
  });

  test("a range can name its package, and a pinned tag names it too", () => {
    expect(resolveRef(refs, "^1")).toBeUndefined();
    expect(resolveRef(refs, "a@^1").tag).toBe(a2);
    expect(latestRelease(refs, { tag: a1 })).toBe(a3);
    expect(defaultRef(refs, { tag: a1 })).toBe("a@^2.0");
  });
});

test("a range that a plain tag fits keeps that meaning, unless the source is at its package's tag", () => {
  const [refs, root] = [refsOf(["v1.2.0", "a@1.0.0", "a@1.1.0", "b@1.0.0"]), "packages/a"];
  expect(resolveRef(refs, "^1", { root }).tag).toBe("v1.2.0");
  expect(resolveRef(refs, "^1", { root, tag: "a@1.0.0" }).tag).toBe("a@1.1.0");
  expect(defaultRef(refs, { root })).toBe("a@^1.1");
});
