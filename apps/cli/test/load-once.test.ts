import { expect, test } from "vitest";
import {
  allowing,
  fire,
  fireAll,
  GATE,
  group,
  handlersOf,
  plugin,
  withAwkwardPath,
} from "./support/programs";

test("a hook fires once in each harness that also runs Claude Code's", async () => {
  const world = withAwkwardPath(GATE);
  await allowing(world.project, "install", "acme/kit", "hook:gate");
  const [claudes] = handlersOf(world.project, "claude");
  expect(await fire(world, "claude", claudes)).toBe("gate ran");
  for (const target of ["copilot", "cursor"]) {
    expect([await fire(world, target, claudes), ...(await fireAll(world, target))]).toEqual(["", "gate ran"]);
  }
  await world.project.ok("check", "--strict");
});

test("a handler that a harness gets no copy of stays active for it in Claude Code's file", async () => {
  const world = withAwkwardPath(
    plugin({ PreToolUse: [group("echo guarded", { matcher: "Ba.*" })] }),
    "claude,copilot",
  );
  world.project.write({ "palm.yaml": "targets: [claude, copilot]\nbridgeHooks: false\n" });
  await allowing(world.project, "install", "acme/kit", "hook:gate");
  expect(await fire(world, "copilot", handlersOf(world.project, "claude")[0])).toBe("guarded");
  await world.project.ok("check");
});
