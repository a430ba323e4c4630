import { expect, test } from "vitest";
import { refuses } from "./support/checks";
import { TRIO, withKit } from "./support/world";

const withNewKey = (lock) => lock.replace("    inputs:", "    requiredBy: [other]\n    inputs:");
const conflict = (ours, theirs) => `<<<<<<< ours\n${ours}=======\n${theirs}>>>>>>> theirs\n`;

async function expectUpgrade(folder, ...args) {
  const { stderr } = await refuses(folder, "E_PARSE", ...args);
  expect(stderr).toContain("upgrade palm");
  expect(stderr).not.toMatch(/damaged|--force/);
}

test.each([
  ["alone", withNewKey],
  ["as one side of a conflict", (lock) => conflict(lock, withNewKey(lock))],
  ["in conflict with a damaged one", (lock) => conflict("entries: [\n", withNewKey(lock))],
])("a newer palm's lock, %s, asks for an upgrade and is left as it is", async (_, change) => {
  const { project } = withKit(TRIO, "claude");
  await project.ok("install", "acme/kit", "tdd");
  project.write({ "palm.lock.yaml": change(project.read("palm.lock.yaml")) });

  await expectUpgrade(project, "install");
  await expectUpgrade(project, "install", "--force");
  // A command that does not resolve conflict markers points to `install` first.
  const { stderr } = await refuses(project, "E_PARSE", "remove", "tdd", "--force");
  expect(stderr).toMatch(/upgrade palm|conflict markers/);
});

test("the same holds for the copy of the lock in state/global.json", async () => {
  const { home } = withKit(TRIO);
  await home.ok("install", "-g", "acme/kit", "tdd", "--target", "claude");
  const record = JSON.parse(home.read(".palm/state/global.json"));
  home.write({ ".palm/state/global.json": JSON.stringify({ ...record, lock: withNewKey(record.lock) }) });

  await expectUpgrade(home, "install", "-g", "--force");
  await expectUpgrade(home.write({ ".palm/palm.lock.yaml": null }), "install", "-g", "--force");
});
