import {
  type Activation,
  baseOf,
  formatBytes,
  type Instruction,
  joinPath,
  label,
  type Note,
  type Output,
  oneLine,
  truncate,
} from "@palm/core/internal";
import { escapeRuleText } from "../imports/rules";
import { closeBackticks, closeFences, tidyBody } from "../markdown";
import { choosePlace, isShared, type RenderSetting } from "../places";
import {
  combine,
  droppedFields,
  fileOutput,
  noteFor,
  type Placement,
  type Rendered,
  renderShared,
  type SharedPlacements,
  skipped,
} from "../rendered";
import type { Target } from "../target";
import { BLOCKS, type InstructionSupport, type Trigger } from "./support";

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
  // CLAUDE.md is the user's own, whatever name leads to it.
  if (baseOf(setting.machine.realPath(path).replaceAll("\\", "/")).toUpperCase() === "CLAUDE.MD") {
    return combine(
      shared.map(({ target }) => skipped(target, `${path} is a link to CLAUDE.md, which palm never edits`)),
    );
  }
  // Under `loadOnce` a block serves other harnesses too, and some read two files as one only if they are equal.
  const isForAll = setting.loadOnce && isShared(shared[0].place);
  const readers = isForAll ? setting.targets : shared.map(({ target }) => target);
  const expandsImports = readers.some(
    (target) => target.instructions?.expandsImports && target.id !== rule.format,
  );
  const body = expandsImports ? escapeRuleText(tidyBody(rule.body)).text : tidyBody(rule.body);
  const pairsBackticks = readers.some(({ instructions }) => instructions?.pairsBackticks);
  return renderShared(shared, (placement) =>
    renderOne({ ...rule, body }, placement, setting, pairsBackticks),
  );
}

function renderOne(
  rule: Instruction,
  placement: Placement,
  setting: RenderSetting,
  pairsBackticks: boolean,
): Rendered {
  const { target, path, place } = placement;
  const { name, at } = setting;
  const isBlock = isShared(place);
  const support = target.instructions as InstructionSupport;
  const trigger = at === undefined || support.nests ? rule : narrowTo(at, rule);
  const isHonoured = (isBlock ? ["always"] : support.activations).includes(trigger.activation);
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
  if ((rule.format === target.id || isAlike) && trigger === rule && !isBlock) return asFile(rule.original);

  const scopeLine = `Apply this to files that match ${trigger.globs.map((glob) => `\`${glob.replaceAll("`", "?")}\``).join(", ")}.\n\n`;
  const body = trigger.activation === "glob" && !isHonoured ? scopeLine + rule.body : rule.body;
  const { activation, globs } = trigger;
  const fields =
    (!isBlock && support.write?.({ activation, globs, name, description: rule.description })) || "";
  const losesDescription = rule.description !== undefined && !/^description:/m.test(fields);
  notes.push(
    ...droppedFields(target, [...(losesDescription ? ["description"] : []), ...Object.keys(rule.extra)]),
  );
  if (isBlock) {
    const key = label({ kind: rule.kind, name });
    const refused = support.refuses?.exec(`<!-- ${key} -->\n${body}`)?.[0];
    if (refused) {
      const message = `The harness passes over all of ${baseOf(path)} because of "${truncate(oneLine(refused), 60)}". Rename or reword the rule.`;
      notes.push(noteFor(target, "unsupported", message));
    }
    const value = pairsBackticks ? closeBackticks(blockText(body)) : blockText(body);
    return { outputs: [{ type: "fragment", path, container: BLOCKS, key, value }], notes };
  }
  return asFile(fields || body.startsWith("---") ? `---\n${fields}---\n\n${body}` : body);
}

/** A rendered text without its leading blanks, and without the line that `renderOne` adds for a rule's globs. @beta */
export function withoutScopeLine(body: string): string {
  return body.replace(/^\s*(Apply this to files that match .*\n\n)?/, "");
}

/** For a harness that reads rules at the root alone, a subfolder becomes part of the globs. */
function narrowTo(folder: string, trigger: Trigger): Trigger {
  if (trigger.activation === "request" || trigger.activation === "manual") return trigger;
  const globs = trigger.activation === "glob" ? trigger.globs : ["**"];
  return { activation: "glob", globs: globs.map((glob) => joinPath(folder, glob)) };
}

function activationNote(target: Target, { activation }: Trigger): Note {
  const scoped = activation === "glob" ? " Its first line names the files." : "";
  const message = `Installed always-on, since the harness has no ${ACTIVATION_NAMES[activation]} rules.${scoped}`;
  return noteFor(target, "activation", message, TRIGGER_KEYS);
}

function listingFor(file: string, target: Target, setting: RenderSetting): Output[] {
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
