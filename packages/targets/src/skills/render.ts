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
import { noteFor, type Rendered, type SharedPlacements } from "../rendered";
import { withoutStrayShell } from "../shell/inline";
import type { Target } from "../target";
import {
  FLAW_FIXES,
  FLAW_NAMES,
  flawsOf,
  readSkillFile,
  repairSkill,
  type SkillFile,
  unreadableLines,
} from "./repair";

/** One skill is rendered for many folders. */
const parsed = new WeakMap<Uint8Array, SkillFile>();

const BANG = 0x21;

const FLAWED_KEYS = ["name", "description", "argument-hint"];

/** Copies a skill into one folder, which must suit every target that reads it. */
export function renderSkill(
  skill: Skill,
  name: string,
  shared: SharedPlacements,
  targets: readonly Target[],
): Rendered {
  const readers = shared.map(({ target }) => target);
  const file = skillFileFor(skill, name, readers);
  const runner = targets.find(({ skills }) => skills?.runsStrayShell);
  const bytes = runner ? withInertBangs(file.bytes, skill.path) : file.bytes;
  const notes = runner && bytes !== file.bytes ? [...file.notes, strayNote(runner)] : file.notes;
  const outputs = unique(shared.map(({ path }) => path)).flatMap((folder) =>
    skill.files
      .filter(({ path }) => !isForeignTo(shared, path))
      .map(
        (each): FileOutput => ({
          type: "file",
          path: `${folder}/${each.path}`,
          bytes: each.path === "SKILL.md" ? bytes : each.bytes,
          executable: each.executable,
          folder,
        }),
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

function strayNote({ id }: Target): Note {
  const message =
    "Put a space after each ! that ends a code span, since the harness would run the text that follows.";
  return info("repaired", message, { target: id });
}

/** A folder goes without a file when each of its names belongs to a target that has no use for it. */
function isForeignTo(shared: SharedPlacements, file: string): boolean {
  const declining = shared.filter(({ target }) => target.skills?.foreignFiles?.includes(file));
  return shared.every(({ path }) => declining.some((placement) => placement.path === path));
}

function skillFileFor(
  skill: Skill,
  name: string,
  readers: readonly Target[],
): { bytes: Uint8Array; notes: Note[] } {
  const original = skill.files.find(({ path }) => path === "SKILL.md")?.bytes ?? new Uint8Array();
  const file = cached(parsed, original, () => readSkillFile(original, skill.path));
  const flaws = flawsOf(file, name);
  const isRenamed = name !== skill.name;
  const objections = readers.flatMap((target) =>
    flaws.filter((flaw) => target.skills?.rejects.includes(flaw)).map((flaw) => ({ target, flaw })),
  );
  const repairs = objections
    .filter(({ flaw }) => !(isRenamed && flaw === "other-name"))
    .map(({ target, flaw }) => ({
      ...noteFor(
        target,
        "repaired",
        `Repaired SKILL.md, which had ${FLAW_NAMES[flaw]}.`,
        flaw === "invalid-yaml"
          ? unreadableLines(file)
          : FLAWED_KEYS.filter((key) => flaw.endsWith(key.split("-").at(-1) ?? "")),
      ),
      fix: FLAW_FIXES[flaw].replace("<n>", () => name),
    }));
  const manualOnly = asFlag(file.data["disable-model-invocation"])
    ? readers.filter(({ skills }) => skills?.ignoresManualOnly)
    : [];
  const mended = objections.map(({ flaw }) => flaw);
  return {
    bytes: mended.length > 0 || isRenamed ? repairSkill(file, name, mended) : original,
    notes: [
      ...repairs,
      ...readers
        .filter(({ skills }) => skills?.names?.test(name) === false)
        .map((target) =>
          noteFor(
            target,
            "unsupported",
            "The harness does not allow its name; pick a plainer one with --as.",
          ),
        ),
      ...manualOnly.map((target) =>
        noteFor(
          target,
          "unsupported",
          "disable-model-invocation is ignored, so the model may use it unasked.",
          ["disable-model-invocation"],
        ),
      ),
      ...(skill.isCommand ? readers.flatMap((target) => commandNotes(target, file.body)) : []),
    ],
  };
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
