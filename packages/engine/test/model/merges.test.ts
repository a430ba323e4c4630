import { check, declareServer, disable, install, listInstalled, remove, sync } from "@palm/engine";
import fc from "fast-check";
import { expect, test } from "vitest";
import { group, json, script } from "../../../../apps/cli/test/support/programs";
import { SIX, skill } from "../../../../apps/cli/test/support/world";
import { embed } from "../support";

const { PALM_MODEL_RUNS = "4", PALM_MODEL_SEED = "1" } = process.env;

const LETTERS = ["a", "b", "c"];
const NAMES = ["skill", "instruction", "hook", "mcp"].flatMap((kind) =>
  LETTERS.map((letter) => `${kind}:${kind}-${letter}`),
);
const KIT = Object.fromEntries(
  LETTERS.flatMap((letter) => [
    [`skills/skill-${letter}/SKILL.md`, skill(`skill-${letter}`)],
    [`rules/instruction-${letter}.md`, `Shared words.\n\nRule ${letter}.\n\nMore shared words.\n`],
    [`hooks/hook-${letter}/run.sh`, script(`echo ${letter}`)],
    [
      `hooks/hook-${letter}/hooks.json`,
      json({ hooks: { Stop: [group(`sh "\${CLAUDE_PLUGIN_ROOT}/hooks/hook-${letter}/run.sh"`)] } }),
    ],
  ]),
);

async function add(context, names) {
  for (const name of names) {
    const [kind, short] = name.split(":");
    if (kind === "mcp") await declareServer(context, { name: short, url: `https://${short}.example` });
    else await install(context, { source: "acme/kit", names: [name] });
  }
}

/** What each entity is on the base, and what one branch or both do to it. */
const FATES = [
  "absent",
  "kept",
  "ours adds",
  "theirs adds",
  "both add",
  "ours removes",
  "theirs removes",
  "theirs disables",
];

async function play(fates) {
  const { project, context: plain } = embed(KIT, SIX);
  const context = { ...plain, consent: async () => true };
  const those = (pattern) => NAMES.filter((_, index) => pattern.test(fates[index]));
  const change = async (side) => {
    await add(context, those(new RegExp(`${side} adds|both add`)));
    for (const [command, verb] of [
      [remove, "removes"],
      [disable, "disables"],
    ]) {
      const names = those(new RegExp(`${side} ${verb}`));
      if (names.length > 0) await command(context, { names });
    }
    project.commit();
  };
  await add(context, those(/kept|removes|disables/));
  project.commit();
  project.git("switch", "-qc", "theirs");
  await change("theirs");
  project.git("switch", "-q", "main");
  await change("ours");
  await project.paste("git merge theirs");

  await sync({ ...plain });
  expect(
    (await check(plain, { strict: true, sources: true })).findings.filter(({ level }) => level !== "info"),
  ).toEqual([]);
  const listed = (await listInstalled(plain)).map(({ kind, name }) => `${kind}:${name}`);
  expect(listed.sort()).toEqual(those(/kept|add|disables/).sort());
  const { "palm.yaml": _manifest, "palm.lock.yaml": _lock, ...files } = project.snapshot();
  const gone = those(/absent|removes|disables/).map((name) => new RegExp(`${name.split(":")[1]}\\b`));
  const traces = Object.entries(files).filter((file) => gone.some((name) => name.test(file.join("\n"))));
  expect(traces).toEqual([]);
}

test("after any two branches are merged, one install gives just what both meant, with no question", async () => {
  const fates = fc.array(fc.constantFrom(...FATES), { minLength: NAMES.length, maxLength: NAMES.length });
  const options = { seed: Number(PALM_MODEL_SEED), numRuns: Number(PALM_MODEL_RUNS), endOnFailure: true };
  await fc.assert(fc.asyncProperty(fates, play), options);
}, 0);
