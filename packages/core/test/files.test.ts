import { memoryTree, openFiles, subtree } from "@palm/core/internal";
import { expect, test } from "vitest";

const link = (content) => ({ content, mode: "symlink" });
const open = (files) => openFiles(memoryTree(files));

test("a linked file is listed under the link's name, with its target's mode", async () => {
  const files = await open({
    "bin/run.sh": { content: "", mode: "executable" },
    "bin/alias.sh": link("run.sh"),
    "skill/go.sh": link("../bin/alias.sh"),
  });
  expect(files.list("skill")).toEqual({
    files: [{ path: "skill/go.sh", real: "bin/run.sh", executable: true }],
    escapes: [],
  });
});

test("two links to one folder both show its files", async () => {
  const files = await open({
    "shared/a.md": "",
    "skill/x": link("../shared"),
    "skill/y": link("../shared/"),
  });
  expect(files.list("skill").files.map(({ path }) => path)).toEqual(["skill/x/a.md", "skill/y/a.md"]);
  expect(files.names("skill/x")).toEqual(["a.md"]);
});

test(".. after a link steps up from where the link leads", async () => {
  const files = await open({ "a/b/c.md": "", "a/n.md": "", "n.md": "", short: link("a/b") });
  expect(files.find("short/../n.md")).toEqual({ type: "file", real: "a/n.md" });
});

test.each([
  ["climbs above the root", "../../secret"],
  ["climbs out and comes back", "../../source/skill/SKILL.md"],
  ["is absolute", "/secret"],
  ["names a drive", "C:/secret"],
  ["leaves through another link", "../out/secret"],
  ["leads to itself", "link"],
  ["leads to its own folder", "."],
])("a link that %s is an escape", async (_, target) => {
  const files = await open({ "skill/SKILL.md": "", "skill/link": link(target), out: link("..") });
  expect(files.list("skill")).toEqual({
    files: [{ path: "skill/SKILL.md", real: "skill/SKILL.md", executable: false }],
    escapes: ["skill/link"],
  });
});

test("a link to nothing is neither a file nor an escape", async () => {
  const files = await open({ "skill/link": link("gone.md") });
  expect(files.find("skill/link")).toEqual({ type: "missing" });
  expect(files.list("skill")).toEqual({ files: [], escapes: [] });
});

test("a link in a skipped folder is no escape", async () => {
  const files = await open({ "skill/a.md": "", "skill/tests/link": link("/secret") });
  const listing = files.list("skill", (path, isFolder) => isFolder && path === "skill/tests");
  expect(listing).toMatchObject({ files: [{ path: "skill/a.md" }], escapes: [] });
});

test("a source that is a subfolder ends at that folder", async () => {
  const tree = memoryTree({ "kit/link": link("../private.md"), "private.md": "" });
  expect((await openFiles(subtree(tree, "kit"))).find("link")).toEqual({ type: "outside" });
});
