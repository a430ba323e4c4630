import { cpSync, renameSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { adopt, disable, init, install, PalmError, remove, update } from "@palm/engine";
import { expect } from "vitest";
import { link, skill } from "../../../../apps/cli/test/support/world";

// A detour plays on a copy of the project as it stands, so the model need not predict how the command ends.

/** The copy, and a function that runs a command in it, agrees to everything, and passes over a refusal. */
export function fork(run) {
  const project = run.folder(`fork ${run.trace.length}`);
  cpSync(run.project.path, project.path, { recursive: true });
  const context = { ...run.context, cwd: project.path, consent: async () => true };
  const attempt = (command, request) =>
    command(context, { yes: true, force: true, ...request }).catch((error) => {
      if (!(error instanceof PalmError)) throw error;
      run.count(`detour ${error.code}`);
    });
  return { project, attempt };
}

/** The user moves an output, or a folder above it, to where they work on it, and links it back. */
export async function linkOutput(run, { id, path }, { pick, targets }) {
  const { project, attempt } = fork(run);
  const moved = [path, dirname(path), dirname(dirname(path))][pick % 3];
  const [command, request] = [
    [remove, { names: [id] }],
    [disable, { names: [id] }],
    [update, {}],
    [init, { targets }],
  ][(pick >> 2) % 4];
  run.trace.push(`link ${moved}, then ${command.name}`);
  const work = run.folder(relative(run.root, join(project.path, "work")));
  renameSync(join(project.path, moved), join(work.path, "moved"));
  project.write({ [moved]: link(relative(dirname(moved), "work/moved")) });
  const before = work.snapshot();
  await attempt(command, request);
  expect(work.snapshot(), "the folder that the user works in").toEqual(before);
}

/** The user keeps a private file in a skill of their own, and installs or adopts that skill. */
export async function ignoreFile(run, { flag }) {
  const { project, attempt } = fork(run);
  const folder = flag ? ".claude/skills/mine" : "kit/skills/mine";
  run.trace.push(`ignore a file in ${folder}`);
  project.write({
    ".gitignore": `/${folder}/token.txt\n`,
    [`${folder}/SKILL.md`]: skill("mine"),
    [`${folder}/token.txt`]: "only for me\n",
  });
  await (flag
    ? attempt(adopt, { names: ["skill:mine"] })
    : attempt(install, { source: "./kit", names: ["mine"] }));
  const copies = project.files().filter((path) => path.endsWith("token.txt"));
  expect(copies, "the private file").toEqual([`${folder}/token.txt`]);
}
