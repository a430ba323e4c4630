import {
  type Activation,
  baseOf,
  decode,
  formatBytes,
  type Instruction,
  joinPath,
  label,
  type Note,
  type Output,
  oneLine,
  readMarkdown,
  truncate,
  unicodeEscape,
  writeFields,
} from "@palm/core/internal";
import { escapeRuleText } from "../imports/rules";
import { closeBackticks, closeFences, tidyBody } from "../markdown";
import { choosePlace, isShared, type RenderSetting, usualPlace } from "../places";
import {
  combine,
  droppedFields,
  fileOutput,
  misreadNote,
  noteFor,
  type Placement,
  type Rendered,
  renderShared,
  type SharedPlacements,
  skipped,
} from "../rendered";
import type { Target } from "../target";
import { honours, triggerFor } from "./activation";
import { BLOCKS, type InstructionSupport, type Trigger } from "./support";
import { scopeLine, sourceComment, withPlainLinks, withRebasedImports } from "./text";

const ACTIVATION_NAMES: Record<Activation, string> = {
  always: "always-on",
  glob: "path-scoped",
  request: "on-request",
  manual: "manual",
};

const TRIGGER_KEYS = ["trigger", "inclusion", "paths", "applyTo", "globs", "alwaysApply", "description"];

export function renderInstruction(
  rule: Instruction,
  shared: SharedPlacements,
  setting: RenderSetting,
): Rendered {
  const [{ path }] = shared;
  if (isClaudeFile(shared[0], setting)) {
    return combine(
      shared.map(({ target }) => skipped(target, `${path} is a link to CLAUDE.md, which palm never edits`)),
    );
  }
  // Under `loadOnce` a block serves other harnesses too, and some read two files as one only if they are equal.
  const isForAll = setting.loadOnce && isShared(shared[0].place);
  const readers = isForAll ? setting.targets : shared.map(({ target }) => target);
  const isConverted = (rule.format !== shared[0].target.id || isMovedAside(shared[0])) && setting.loadOnce;
  const text = isConverted
    ? withPlainLinks(movedText(rule, path, setting), path, setting)
    : tidyBody(rule.body);
  const body = readers.some((reader) => wouldImport(reader, rule, shared, setting))
    ? escapeRuleText(text).text
    : text;
  const pairsBackticks = readers.some(({ instructions }) => instructions?.pairsBackticks);
  return renderShared(shared, (placement) =>
    renderOne({ ...rule, body }, placement, setting, { pairsBackticks, isOnlyReader: shared.length === 1 }),
  );
}

/** A rule that is not in its harness's usual place has imports to mend, even in that harness's own format. */
function isMovedAside({ place }: Placement): boolean {
  return place.when !== undefined && "rule" in place.when;
}

/** A rule's imports keep leading to the same files when their harness gets the rule from a block. */
function movedText(rule: Instruction, path: string, setting: RenderSetting): string {
  const { targets, scope, at } = setting;
  const source = targets.find(({ id }) => id === rule.format);
  const home = source?.instructions?.expandsImports && usualPlace(source, "instruction", scope)?.path;
  const isMoved = scope === "project" && typeof home === "string";
  return tidyBody(isMoved ? withRebasedImports(rule, joinPath(at ?? "", home), path) : rule.body);
}

/** Whether a harness would take `@word` in this file for an import, which the rule's own harness would not. */
function wouldImport(
  reader: Target,
  rule: Instruction,
  shared: SharedPlacements,
  setting: RenderSetting,
): boolean {
  if (!reader.instructions?.expandsImports || reader.id === rule.format) return false;
  // Where the rule's own harness reads this file too, an import in it is meant.
  const isMeant =
    setting.loadOnce &&
    setting.targets.some(({ id, instructions }) => id === rule.format && instructions?.expandsImports);
  return !isMeant || shared.some(({ target }) => target === reader);
}

function renderOne(
  rule: Instruction,
  placement: Placement,
  setting: RenderSetting,
  { pairsBackticks, isOnlyReader }: { pairsBackticks: boolean; isOnlyReader: boolean },
): Rendered {
  const { target, path, place, fields: added = {} } = placement;
  const { name, at } = setting;
  const isBlock = isShared(place);
  const support = target.instructions as InstructionSupport;
  const trigger = triggerFor(target, rule, at);
  const isHonoured = honours(placement, trigger);
  const notes = isHonoured ? [] : [activationNote(target, trigger)];
  const asFile = (content: string | Uint8Array): Rendered => {
    const file = fileOutput(path, content);
    const cap = support.capBytes?.[setting.scope] ?? Number.POSITIVE_INFINITY;
    const cut = noteFor(target, "block-size", `The harness reads only the first ${formatBytes(cap)} of it.`);
    return {
      outputs: [file, ...listingFor(path, target, setting)],
      notes: file.bytes.length > cap ? [...notes, cut] : notes,
    };
  };
  const source = setting.formats.find(({ id }) => id === rule.format)?.instructions;
  const isAlike =
    support.format !== undefined && support.format === source?.format && !support.expandsImports;
  const muting = writeFields(added);
  if (
    (rule.format === target.id || isAlike) &&
    trigger === rule &&
    !isBlock &&
    !muting &&
    !isMovedAside(placement) &&
    !isOnByNameAlone(rule, support)
  ) {
    if (!support.misreads?.(decode(rule.original))) return asFile(rule.original);
    notes.push(misreadNote(target));
  }

  const isUnscoped = trigger.activation === "glob" && !isHonoured;
  const body = sourceComment(setting) + (isUnscoped ? scopeLine(trigger.globs) : "") + rule.body;
  const { activation, globs } = trigger;
  const fields =
    ((!isBlock && support.write?.({ activation, globs, name, description: rule.description })) || "") +
    muting;
  const losesDescription = rule.description !== undefined && !/^description:/m.test(fields);
  notes.push(
    ...droppedFields(target, [...(losesDescription ? ["description"] : []), ...Object.keys(rule.extra)]),
  );
  if (isBlock) {
    const key = label({ kind: rule.kind, name });
    const refused = support.refuses?.[setting.scope]?.exec(`<!-- ${key} -->\n${body}`)?.[0];
    if (refused) {
      const quoted = truncate(oneLine(refused.replace(/\p{Cf}/gu, unicodeEscape)), 60);
      const reason = `passes over all of ${baseOf(path)} because of "${quoted}". Rename or reword the rule`;
      // The block would cost the harness the user's own text too, so it is written only for another reader.
      if (isOnlyReader) return skipped(target, `with it, the harness ${reason}`);
      notes.push(noteFor(target, "unsupported", `The harness ${reason}.`));
    }
    const value = pairsBackticks ? closeBackticks(blockText(body)) : blockText(body);
    return { outputs: [{ type: "fragment", path, container: BLOCKS, key, value }], notes };
  }
  return asFile(fields || rule.body.startsWith("---") ? `---\n${fields}---\n\n${body}` : body);
}

/** A file such as `.cursorrules` is always on for its name. Under a rule's name, it needs the keys that say so. */
function isOnByNameAlone(
  { activation, original, path }: Instruction,
  { format }: InstructionSupport,
): boolean {
  if (activation !== "always" || !format) return false;
  return format.read(readMarkdown(decode(original), path).data).activation !== "always";
}

function activationNote(target: Target, { activation }: Trigger): Note {
  const scoped = activation === "glob" ? " Its first line names the files." : "";
  const message = `Installed always-on, since the harness has no ${ACTIVATION_NAMES[activation]} rules.${scoped}`;
  return noteFor(target, "activation", message, TRIGGER_KEYS);
}

/** The entry by which a harness that loads only listed files gets this one. */
export function listingFor(file: string, target: Target, setting: RenderSetting): Output[] {
  const listedIn = target.instructions?.listedIn;
  const path = listedIn && choosePlace(target, listedIn.places[setting.scope], setting)?.path;
  if (!listedIn || !path) return [];
  const value = setting.scope === "global" ? setting.machine.homePath(file) : file;
  return [{ type: "fragment", path, container: listedIn.container, value }];
}

/** Text that can neither end its managed block early nor reach past it. */
function blockText(body: string): string {
  return closeFences(body.trimEnd()).replace(/<!--(?=[ \t]{0,20}palm:)/g, "&lt;!--");
}

/** CLAUDE.md is the user's own, whatever name leads to it. */
export function isClaudeFile({ path }: Placement, { machine }: RenderSetting): boolean {
  return baseOf(machine.realPath(path).replaceAll("\\", "/")).toUpperCase() === "CLAUDE.MD";
}
