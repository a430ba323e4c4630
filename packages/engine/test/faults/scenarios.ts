import { adopt, disable, enable, install, remove, update } from "@palm/engine";
import { group, json, onStop, ROOT, script } from "../../../../apps/cli/test/support/programs";
import { skill } from "../../../../apps/cli/test/support/world";
import { createStage, faulty, timeless } from "./support";

const kitWith = (name) => ({
  ...onStop([`sh "${ROOT}/hooks/${name}.sh"`], { [`hooks/${name}.sh`]: script(`echo ${name}`) }),
  "rules/style.md": `Mind the ${name}.\n`,
});

const MINE = {
  "CLAUDE.md": "My notes.\n",
  ".claude/settings.json": json({
    model: "mine",
    hooks: { Stop: [group('"$CLAUDE_PROJECT_DIR"/.claude/hooks/greet.sh')] },
  }),
  ".claude/hooks/greet.sh": script("echo hello"),
  ".claude/skills/notes/SKILL.md": skill("notes"),
  ".claude/agents/helper.md": skill("helper"),
};

const installAll = (context, options) =>
  install(context, { source: "acme/kit", names: ["hook:gate", "instruction:style"], ...options });
const SWITCHED = { names: ["hook:gate", "skill:notes", "agent:helper"] };
const installed = ({ context }) => installAll(context);

/** Each has a command to `run`, and what to do `first`. */
const SCENARIOS = {
  install: { run: installAll },
  "install -g": { global: true, run: installAll },
  "install --force": {
    first: ({ project }) => project.write({ ".claude/rules/style.md": "In the way.\n" }),
    run: (context) => installAll(context, { force: true }),
  },
  update: {
    async first({ context, kit }) {
      await installAll(context);
      kit.commit({ ...kitWith("door"), "hooks/gate.sh": null });
      await update(context, { dryRun: true });
    },
    run: (context) => update({ ...context, offline: true }, { yes: true }),
  },
  remove: { first: installed, run: (context) => remove(context, { names: ["hook:gate", "style"] }) },
  disable: { first: installed, run: (context) => disable(context, SWITCHED) },
  enable: {
    first: ({ context }) => installAll(context).then(() => disable(context, SWITCHED)),
    run: (context) => enable(context, SWITCHED),
  },
  adopt: { run: (context) => adopt(context, { names: ["hook:greet", "skill:notes"] }) },
  "adopt of an edited script": {
    async first({ context, project }) {
      await installAll(context);
      const path = project.files().find((name) => name.endsWith("/gate.sh"));
      project.write({ [path]: script("echo my gate") });
    },
    run: (context) => adopt(context, { names: ["hook:gate"] }),
  },
};

/** Runs a scenario once without a fault, to learn the trees before and after it and the operations between. */
export async function recordRun(name) {
  const { global, first, run } = SCENARIOS[name];
  const stage = createStage({ global });
  const { project, home, context, tree, restore, next } = stage;
  const kit = stage.source("acme/kit", kitWith("gate"));
  const manifest = "# Mine\ntargets: [claude, codex]\n";
  if (global) home.write({ ...MINE, ".codex/AGENTS.md": "My text.\n", ".palm/palm.yaml": manifest });
  else project.write({ ...MINE, "AGENTS.md": "My text.\n", "palm.yaml": manifest });
  await installAll(context, { dryRun: true });
  await next();
  await first?.({ ...stage, kit });

  const saved = tree();
  /** Runs the command from the start on these operations, and gives its error if it fails. */
  const attempt = (files) => {
    restore(saved);
    return run({ ...context, files, offline: true }).then(
      () => undefined,
      (error) => error,
    );
  };
  const files = faulty(() => false);
  const error = await attempt(files);
  if (error) throw error;
  const { calls } = files;
  return {
    ...stage,
    attempt,
    calls,
    /** The operation that makes the run count. Those after it only tidy up. */
    closing: calls.findLastIndex(({ path }) => path.endsWith("journal/journal")),
    /** The one that makes its last change. From then on a crash is finished, not undone. */
    last: calls.findLastIndex(
      ({ name, path }) => /rename|removeFile/.test(name) && !path.includes("/journal/"),
    ),
    before: timeless(saved),
    after: timeless(tree()),
    now: () => timeless(tree()),
  };
}
