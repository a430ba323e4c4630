import { describe, expect, test } from "vitest";
import { dropping, withEdits } from "../src/workspace/edits";
import { effectiveManifest } from "../src/workspace/layers";
import { wantedIn } from "../src/workspace/wanted";

const lock = (...entries) => ({ sources: new Map(), shared: new Map(), entries });
const kit = (...entries) => [{ name: "acme/kit", entries }];
const [tdd, plan, pack] = [
  { kind: "skill", name: "tdd" },
  { kind: "skill", name: "plan" },
  { kind: "plugin", name: "pack" },
];

const LAYERS = [
  {
    id: "low",
    manifest: { targets: ["claude"], sources: kit(tdd, pack) },
    lock: lock({ ...pack, source: "acme/kit", members: ["skill:tdd", "agent:scout"] }),
  },
  {
    id: "high",
    manifest: { targets: ["codex"], sources: kit({ ...tdd, enabled: false }, plan) },
    lock: lock(),
  },
];

const summary = (layers) =>
  [...wantedIn(layers).values()].map(({ entry, layer, requiredBy }) => [
    entry.name,
    layer,
    requiredBy?.entry.name,
  ]);

test("a wanted entry knows its layer and what required it, and the higher layer's entry wins", () => {
  expect(summary(LAYERS)).toEqual([
    ["tdd", "high", undefined],
    ["pack", "low", undefined],
    ["plan", "high", undefined],
    ["scout", "low", "pack"],
  ]);
  expect(wantedIn(LAYERS).get("skill:tdd@acme/kit")).toMatchObject({
    entry: { enabled: false },
    targets: ["codex"],
  });
});

describe("an edit", () => {
  test("goes to the highest layer, and leaves the others as they are", () => {
    const [low, high] = withEdits(LAYERS, [{ op: "setTargets", targets: ["cursor"] }]);
    expect([low, high.manifest.targets]).toEqual([LAYERS[0], ["cursor"]]);
  });

  test("that drops an entry uncovers the one below", () => {
    const edited = withEdits(LAYERS, dropping([wantedIn(LAYERS).get("skill:tdd@acme/kit")]));
    expect(summary(edited)[0]).toEqual(["tdd", "low", undefined]);
  });

  test("that drops a member excludes it in its plugin's layer", () => {
    const edited = withEdits(LAYERS, dropping([wantedIn(LAYERS).get("agent:scout@acme/kit")]));
    expect(edited[1]).toBe(LAYERS[1]);
    expect(effectiveManifest(edited).sources[0].entries).toContainEqual({
      ...pack,
      exclude: ["agent:scout"],
    });
  });
});
