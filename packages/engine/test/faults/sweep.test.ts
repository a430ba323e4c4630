import { basename } from "node:path";
import { install, remove } from "@palm/engine";
import { expect, test } from "vitest";
import { skill } from "../../../../apps/cli/test/support/world";
import { recordRun } from "./scenarios";
import { brokenFiles, crashingAt, createStage, faulty, missingScripts, namedScripts } from "./support";

/** How many file operations each command makes here. */
const FAULT_POINTS = [
  ["install", 32],
  ["install -g", 31],
  ["install --force", 34],
  ["update", 26],
  ["remove", 27],
  ["disable", 29],
  ["enable", 30],
  ["adopt", 34],
  ["adopt of an edited script", 33],
];

test.each(FAULT_POINTS)(
  "%s is all or nothing, whichever of its %i file operations fails or crashes",
  async (name, points) => {
    const { attempt, calls, closing, last, before, after, now, next } = await recordRun(name);
    expect(calls.length).toBe(points);
    expect(namedScripts({ ...before, ...after }).length).toBeGreaterThan(0);

    for (const [number, call] of calls.entries()) {
      const faults = {
        failure: faulty((other) => other === number, { isTorn: true }),
        crash: crashingAt(number),
        ...(call.name === "write" && { "torn crash": crashingAt(number, { isTorn: true }) }),
      };
      for (const [fault, files] of Object.entries(faults)) {
        const where = `${fault} at ${number}, ${call.name} ${call.path}`;
        const isDone = number > closing;
        expect((await attempt(files))?.code, where).toBe(isDone ? undefined : "E_IO");
        const left = now();
        if (fault === "failure" && !isDone) expect(left, where).toEqual(before);
        expect(brokenFiles(left, before, after), where).toEqual([]);
        expect(missingScripts(left), where).toEqual([]);
        await next();
        expect(now(), where).toEqual(isDone || (fault !== "failure" && number > last) ? after : before);
      }
    }
  },
  180_000,
);

test("a skill's text lands after its other files, and leaves before them", async () => {
  const { context, source } = createStage();
  source("acme/kit", { "skills/tdd/A.sh": "", "skills/tdd/SKILL.md": skill("tdd"), "skills/tdd/z.sh": "" });
  const orderOf = async (command, request) => {
    const files = faulty(() => false);
    await command({ ...context, files }, { names: ["tdd"], ...request });
    return files.calls.map(({ path }) => basename(path)).filter((name) => /\.(sh|md)$/.test(name));
  };
  expect(await orderOf(install, { source: "acme/kit", targets: ["claude"] })).toEqual([
    "A.sh",
    "z.sh",
    "SKILL.md",
  ]);
  expect(await orderOf(remove)).toEqual(["SKILL.md", "A.sh", "z.sh"]);
});
