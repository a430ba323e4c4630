import {
  asFlag,
  cached,
  decode,
  encode,
  type FileOutput,
  info,
  type Note,
  type Skill,
  unique,
} from "@palm/core/internal";
import { splitAtBody } from "../imports/rules";
import type { RenderSetting } from "../places";
import { fileOutput, noteFor, type Rendered, type SharedPlacements } from "../rendered";
import { withoutStrayShell } from "../shell/inline";
import type { Target } from "../target";
import { flawsOf, readSkillFile, repairNote, repairSkill, type SkillFile } from "./repair";

/** One skill is rendered for many folders. */
const parsed = new WeakMap<Uint8Array, SkillFile>();

const BANG = 0x21;

const SPACED_BANGS =
  "Put a space after each ! that ends a code span, since the harness would run the text that follows.";

/** Copies a skill into one folder, which must suit every target that reads it. */
export function renderSkill(
  skill: Skill,
  shared: SharedPlacements,
  { name, targets }: RenderSetting,
): Rendered {
  const readers = shared.map(({ target }) => target);
  const original = skill.files.find(({ path }) => path === "SKILL.md")?.bytes ?? new Uint8Array();
  const file = cached(parsed, original, () => readSkillFile(original, skill.path));
  const isRenamed = name !== skill.name;
  const flaws = flawsOf(file, name);
  const rejections = readers.flatMap((target) =>
    flaws.filter((flaw) => target.skills?.rejects.includes(flaw)).map((flaw) => ({ target, flaw })),
  );
  const mended = rejections.map(({ flaw }) => flaw);
  const repaired = mended.length > 0 || isRenamed ? repairSkill(file, name, mended) : original;
  const notes = [
    ...rejections
      .filter(({ flaw }) => !(isRenamed && flaw === "other-name"))
      .map(({ target, flaw }) => repairNote(target, flaw, file, name)),
    ...unsupportedNotes(readers, file, name),
    ...(skill.isCommand ? readers.flatMap((target) => commandNotes(target, file.body)) : []),
  ];
  const runner = targets.find(({ skills }) => skills?.runsStrayShell);
  const bytes = runner ? withInertBangs(repaired, skill.path) : repaired;
  if (runner && bytes !== repaired) notes.push(info("repaired", SPACED_BANGS, { target: runner.id }));
  const outputs = unique(shared.map(({ path }) => path)).flatMap((folder) =>
    skill.files.flatMap(({ path, bytes: own, executable }): FileOutput[] =>
      isForeignTo(shared, path)
        ? []
        : [{ ...fileOutput(`${folder}/${path}`, path === "SKILL.md" ? bytes : own), executable, folder }],
    ),
  );
  return { outputs, notes };
}

function withInertBangs(bytes: Uint8Array, path: string): Uint8Array {
  const text = bytes.includes(BANG) ? decode(bytes) : "";
  if (!text.includes("!`")) return bytes;
  const { head = "", body } = splitAtBody(text, path);
  const spaced = withoutStrayShell(body);
  return spaced === body ? bytes : encode(head + spaced);
}

/** Whether to leave a file out: every path that leads to the folder belongs to a target that lists it in `foreignFiles`. */
function isForeignTo(shared: SharedPlacements, file: string): boolean {
  const declining = shared.filter(({ target }) => target.skills?.foreignFiles?.includes(file));
  return shared.every(({ path }) => declining.some((placement) => placement.path === path));
}

function unsupportedNotes(readers: readonly Target[], { data }: SkillFile, name: string): Note[] {
  const key = "disable-model-invocation";
  const refusing = readers.filter(({ skills }) => skills?.names?.test(name) === false);
  const ignoring = readers.filter(({ skills }) => skills?.ignoresManualOnly && asFlag(data[key]));
  const refused = "The harness does not allow its name; pick a plainer one with --as.";
  const ignored = `${key} is ignored, so the model may use it unasked.`;
  return [
    ...refusing.map((target) => noteFor(target, "unsupported", refused)),
    ...ignoring.map((target) => noteFor(target, "unsupported", ignored, [key])),
  ];
}

function commandNotes(target: Target, body: string): Note[] {
  const { noSlashCall, expandsArguments } = target.skills?.commands ?? {};
  const unexpanded = "$ARGUMENTS is not expanded, so the model sees it as text.";
  return [
    // No wording of the command changes this, so it is no loss.
    ...(noSlashCall
      ? [info("unsupported", `There is no /name call for skills; ${noSlashCall}.`, { target: target.id })]
      : []),
    ...(!expandsArguments && body.includes("$ARGUMENTS")
      ? [noteFor(target, "unsupported", unexpanded, ["$ARGUMENTS"])]
      : []),
  ];
}
