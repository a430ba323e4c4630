import { expect, test } from "vitest";
import { refuses } from "./support/checks";
import { serveMirror } from "./support/git-server";
import { TRIO, withKit } from "./support/world";

async function counted() {
  const world = withKit(TRIO, "claude");
  const answers = [];
  const host = await serveMirror(world, undefined, (response, body) => answers.push(response.end(body)));
  return { ...world, answers, url: `http://${host}/acme/kit` };
}

test("all of a new repository is installed with three requests", async () => {
  const { project, url, answers } = await counted();
  await project.ok("install", url, "--all");
  expect([project.has(".claude/skills/tdd/SKILL.md"), answers.length]).toEqual([true, 3]);
});

test.each([
  ["a policy forbids", { "palm.yaml": "targets: [claude]\npolicy:\n  sources: []\n" }, "E_POLICY", []],
  ["--offline rules out", {}, "E_NETWORK", ["--offline"]],
])("a source that %s gets no request", async (_, files, code, flags) => {
  const { project, url, answers } = await counted();
  await refuses(project.write(files), code, "install", url, "--all", ...flags);
  expect(answers).toEqual([]);
});

test("a folder of a forbidden source's name makes palm ask no host", async () => {
  const { project } = withKit(TRIO, "claude");
  project.write({ "palm.yaml": "targets: [claude]\npolicy:\n  sources: []\n", "acme/none/a.md": "A.\n" });
  // The host has no such repository, so a request would end in E_NOT_FOUND.
  await refuses(project, "E_POLICY", "install", "acme/none", "a");
});
