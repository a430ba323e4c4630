import {
  asText,
  cached,
  decode,
  encode,
  type FileOutput,
  filled,
  info,
  joinPath,
  type Note,
  type Output,
  type Skill,
  unique,
} from "@palm/core/internal";
import { companionOutputs } from "../companions";
import { splitAtBody } from "../imports/rules";
import type { RenderSetting } from "../places";
import {
  type Arrangement,
  fileOutput,
  noteFor,
  type Placement,
  type Rendered,
  type SharedPlacements,
} from "../rendered";
import { withoutStrayShell } from "../shell/inline";
import type { Target } from "../target";
import { aliasPath } from "./alias";
import { isManualOnly, MANUAL_KEY, missingManualFields, POLICY_FILE, withManualPolicy } from "./manual";
import { flawsOf, readSkillFile, repairNote, repairSkill, type SkillFile } from "./repair";

/** One skill is rendered for many folders. */
const parsed = new WeakMap<Uint8Array, SkillFile>();

const BANG = 0x21;

const SPACED_BANGS =
  "Put a space after each ! that ends a code span, since the harness would run the text that follows.";

/** Makes each harness a reader of the other harnesses' folders that it loads too. */
export function arrangeSkill(skill: Skill, own: readonly Placement[], setting: RenderSetting): Arrangement {
  const foreign = own.flatMap(({ target }) =>
    own
      .filter(({ place }) => target.skills?.alsoReads?.includes(place.path))
      .map((other) => ({ ...other, target })),
  );
  return { parts: [{ entity: skill, placements: [...own, ...foreign], setting }], outputs: [], notes: [] };
}

/** Copies a skill into one folder, which must suit every target that reads it. */
export function renderSkill(skill: Skill, shared: SharedPlacements, setting: RenderSetting): Rendered {
  const { name, targets } = setting;
  const readers = shared.map(({ target }) => target);
  const original = skill.files.find(({ path }) => path === "SKILL.md")?.bytes ?? new Uint8Array();
  const file = cached(parsed, original, () => readSkillFile(original, skill.path));
  const isRenamed = name !== skill.name;
  const flaws = flawsOf(file, name);
  const rejections = readers.flatMap((target) =>
    flaws.filter((flaw) => target.skills?.rejects.includes(flaw)).map((flaw) => ({ target, flaw })),
  );
  const mended = rejections.map(({ flaw }) => flaw);
  const isManual = isManualOnly(skill, file.data);
  const gained = isManual ? missingManualFields(file.data, readers) : {};
  const gainsKey = filled(gained) !== undefined;
  const marked = { ...file, data: { ...file.data, ...gained } };
  const repaired = mended.length > 0 || isRenamed || gainsKey ? repairSkill(marked, name, mended) : original;
  const needsPolicy = isManual && readers.some(({ skills }) => skills?.readsPolicyFile);
  const withPolicy = needsPolicy ? withManualPolicy(skill.files) : undefined;
  const notes = [
    ...rejections
      .filter(({ flaw }) => !(isRenamed && flaw === "other-name"))
      .map(({ target, flaw }) => repairNote(target, flaw, file, name)),
    ...refusedNameNotes(readers, name),
    ...(isManual ? stillOfferedNotes(readers, withPolicy !== undefined) : []),
    ...(skill.isCommand ? readers.flatMap((target) => commandNotes(target, file.body, isManual)) : []),
  ];
  const runner = targets.find(({ skills }) => skills?.runsStrayShell);
  const bytes = runner ? withInertBangs(repaired, skill.path) : repaired;
  if (runner && bytes !== repaired) notes.push(info("repaired", SPACED_BANGS, { target: runner.id }));
  const outputs = unique(shared.map(({ path }) => path)).flatMap((folder) =>
    [...(withPolicy ?? skill.files), ...(skill.licences ?? [])].flatMap(
      ({ path, bytes: own, executable }): FileOutput[] =>
        isForeignTo(shared, path)
          ? []
          : [{ ...fileOutput(`${folder}/${path}`, path === "SKILL.md" ? bytes : own), executable, folder }],
    ),
  );
  const beside = [
    ...(isManual ? manualOutputs(skill, file, shared, setting) : []),
    ...aliasOutputs(isManual, shared, setting),
  ];
  return { outputs: [...outputs, ...beside], notes };
}

function aliasOutputs(isManual: boolean, shared: SharedPlacements, setting: RenderSetting): Output[] {
  const { name, alias, scope } = setting;
  return shared.flatMap(({ target }) => {
    const place = aliasPath(target, alias, scope);
    const text = place && target.skills?.alias?.write({ name, isManual });
    return place && text ? fileOutput(place, text) : [];
  });
}

function manualOutputs(
  { files }: Skill,
  { data, body }: SkillFile,
  shared: SharedPlacements,
  setting: RenderSetting,
): Output[] {
  const { name, scope, machine } = setting;
  const description = asText(data.description) ?? name;
  const hasFiles = files.some(({ path }) => path !== "SKILL.md" && path !== POLICY_FILE);
  return shared.flatMap(({ target, path }) => {
    const inScope = scope === "global" && hasFiles ? machine.homePath(path) : path;
    const folder = hasFiles ? joinPath(machine.plugin?.inTexts.skill ?? "", inScope) : undefined;
    return companionOutputs(
      target,
      target.skills?.manualOnly,
      { name, description, body, scope, folder },
      setting,
    );
  });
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

function refusedNameNotes(readers: readonly Target[], name: string): Note[] {
  const refused = "The harness does not allow its name; pick a plainer one with --as.";
  return readers
    .filter(({ skills }) => skills?.names?.test(name) === false)
    .map((target) => noteFor(target, "unsupported", refused));
}

function stillOfferedNotes(readers: readonly Target[], hasPolicy: boolean): Note[] {
  return readers.flatMap((target) => {
    const { ignoresManualOnly, readsPolicyFile, manualOnly, manualFields } = target.skills ?? {};
    if (!ignoresManualOnly || manualOnly || manualFields || (readsPolicyFile && hasPolicy)) return [];
    const cause = readsPolicyFile
      ? `Its ${POLICY_FILE} is no YAML map that can take a policy`
      : `${MANUAL_KEY} is ignored`;
    return noteFor(target, "unsupported", `${cause}, so the model may use it unasked.`, [MANUAL_KEY]);
  });
}

function commandNotes(target: Target, body: string, isManual: boolean): Note[] {
  const { noSlashCall, expandsArguments, expandsWhenManual } = target.skills?.commands ?? {};
  const unexpanded = "$ARGUMENTS is not expanded, so the model sees it as text.";
  return [
    // No wording of the command changes this, so it is no loss.
    ...(noSlashCall
      ? [info("unsupported", `There is no /name call for skills; ${noSlashCall}.`, { target: target.id })]
      : []),
    ...(!expandsArguments && !(isManual && expandsWhenManual) && body.includes("$ARGUMENTS")
      ? [noteFor(target, "unsupported", unexpanded, ["$ARGUMENTS"])]
      : []),
  ];
}
