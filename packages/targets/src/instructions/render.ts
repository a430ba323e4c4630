import {
  type Activation,
  baseOf,
  type Instruction,
  joinPath,
  label,
  type Note,
  type Output,
} from "@palm/core";
import { escapeImports, tidyBody } from "../markdown";
import { choosePlace, type Setting } from "../places";
import {
  combine,
  droppedFields,
  fileOutput,
  noteFor,
  type Placement,
  type Rendered,
  renderAlike,
  type Shared,
  skipped,
} from "../rendered";
import type { Target } from "../target";
import { BLOCKS, blockText } from "./block";
import type { InstructionSupport, Trigger } from "./support";

interface Naming {
  name: string;
  at: string | undefined;
}

const ACTIVATION_NAMES: Record<Activation, string> = {
  always: "always-on",
  glob: "path-scoped",
  request: "on-request",
  manual: "manual",
};

export function renderInstruction(
  rule: Instruction,
  naming: Naming,
  shared: Shared,
  setting: Setting,
): Rendered {
  const [{ path }] = shared;
  // That file is the user's own, whatever name leads to it.
  if (baseOf(setting.machine.realPath(path).replaceAll("\\", "/")).toUpperCase() === "CLAUDE.MD") {
    return combine(
      shared.map(({ target }) => skipped(target, `${path} is a link to CLAUDE.md, which palm never edits`)),
    );
  }
  // Under `loadOnce` a block serves other harnesses too, and some read two files as one only if they are equal.
  const isForAll = setting.loadOnce && shared[0].target.instructions?.write === "block";
  const readers = isForAll ? setting.targets : shared.map(({ target }) => target);
  const expandsImports = readers.some(
    (target) => target.instructions?.expandsImports && target.id !== rule.format,
  );
  const body = expandsImports ? escapeImports(tidyBody(rule.body)) : tidyBody(rule.body);
  return renderAlike(shared, (placement) => renderOne({ ...rule, body }, naming, placement, setting));
}

function renderOne(
  rule: Instruction,
  { name, at }: Naming,
  placement: Placement,
  setting: Setting,
): Rendered {
  const { target, path } = placement;
  const support = target.instructions as InstructionSupport;
  const trigger = at === undefined || support.nests ? rule : narrowTo(at, rule);
  const isHonoured = support.activations.includes(trigger.activation);
  const notes = isHonoured ? [] : [activationNote(target, trigger)];
  const listing = listingFor(path, support, setting);
  if (rule.format === target.id && trigger === rule) {
    return { outputs: [fileOutput(path, rule.original), ...listing], notes };
  }

  const scopeLine = `Apply this to files that match ${trigger.globs.map((glob) => `\`${glob}\``).join(", ")}.\n\n`;
  const body = trigger.activation === "glob" && !isHonoured ? scopeLine + rule.body : rule.body;
  const fields =
    support.write === "block" ? "" : support.write({ ...trigger, description: rule.description });
  const losesDescription = rule.description !== undefined && !/^description:/m.test(fields);
  notes.push(
    ...droppedFields(target, [...(losesDescription ? ["description"] : []), ...Object.keys(rule.extra)]),
  );
  if (support.write === "block") {
    const key = label({ kind: rule.kind, name });
    return { outputs: [{ type: "fragment", path, container: BLOCKS, key, value: blockText(body) }], notes };
  }
  const text = fields || body.startsWith("---") ? `---\n${fields}---\n\n${body}` : body;
  return { outputs: [fileOutput(path, text), ...listing], notes };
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
  return noteFor(target, "activation", message);
}

function listingFor(file: string, { listedIn }: InstructionSupport, setting: Setting): Output[] {
  const path = listedIn && choosePlace(listedIn.places[setting.scope], setting);
  if (!listedIn || !path) return [];
  const value = setting.scope === "global" ? setting.machine.homePath(file) : file;
  return [{ type: "fragment", path, container: listedIn.container, value }];
}
