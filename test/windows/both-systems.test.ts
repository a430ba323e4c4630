import { expect, test } from "vitest";
import { allowing, asks, trustOf } from "../../apps/cli/test/support/programs";
import { SIX, TRIO } from "../../apps/cli/test/support/world";
import { ENTITIES, KIT, PLAIN_KIT } from "./support/kit";
import { below, bytesOf, fromWindows, onBothSystems, worldOn } from "./support/windows";

test("both systems write the same bytes, and each passes the other's project", async () => {
  const [first, second] = [onBothSystems(below("kit", PLAIN_KIT)), onBothSystems(below("kit", PLAIN_KIT))];
  await allowing(first.linux, "install", "./kit", ...ENTITIES);
  await allowing(second.windows, "install", ".\\kit", ...ENTITIES);
  expect(bytesOf(second.windows)).toEqual(bytesOf(first.linux));
  await first.windows.ok("check", "--sources");
  await second.linux.ok("check", "--sources");
});

test("executable bits that Linux locked cause no change and no question on Windows", async () => {
  const { linux, windows } = onBothSystems(below("kit", KIT));
  await allowing(linux, "install", "./kit", ...ENTITIES);
  const written = bytesOf(linux);
  await windows.ok("check", "--sources");
  await windows.ok("update", "--yes");
  expect(bytesOf(windows)).toEqual(written);
});

test("a script that is edited on Windows keeps its bit, and a new one has none, as on Linux", async () => {
  const [first, second] = [onBothSystems(below("kit", KIT)), onBothSystems(below("kit", KIT))];
  for (const { linux } of [first, second]) {
    await allowing(linux, "install", "./kit", ...ENTITIES);
    linux.write({
      "kit/hooks/gate.sh": { content: "#!/bin/sh\nexit 0\n", mode: 0o755 },
      "kit/skills/tdd/scripts/new.sh": "#!/bin/sh\necho new\n",
    });
  }
  const trusted = trustOf(second.windows);
  await asks(second.windows);
  await allowing(first.linux, "install");
  await allowing(second.windows, "install");
  expect(trustOf(second.windows)).not.toEqual(trusted);
  expect(bytesOf(second.windows)).toEqual(bytesOf(first.linux));
});

test("a CRLF clone of a project with a git source passes check, and needs no git to install or remove", async () => {
  const world = worldOn("D:");
  world.source("acme/kit", KIT);
  const { project } = world;
  await allowing(project, "install", "acme/kit", ...ENTITIES, "--target", SIX);
  project.commit();
  const clone = fromWindows(world, world.folder("clone"));
  clone.git("clone", "--quiet", "--config", "core.autocrlf=true", project.path, ".");
  expect(clone.read(".claude/agents/reviewer.md")).toContain("\r\n");
  await clone.ok("check");
  await clone.ok("install");
  expect(clone.git("status", "--porcelain")).toBe("");
  await clone.ok("remove", "acme/kit", "--all");
  expect(clone.has(".claude/skills/tdd")).toBe(false);
});

test("a folder that was typed into palm.yaml with backslashes is found on both", async () => {
  const manifest = "targets: [claude]\nsources:\n  .\\tools\\kit:\n    skills: [tdd]\n";
  const { linux, windows } = onBothSystems({ ...below("tools/kit", TRIO), "palm.yaml": manifest });
  await windows.ok("install");
  await linux.ok("check");
});
