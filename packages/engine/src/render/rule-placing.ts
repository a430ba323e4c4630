import { baseOf, type Instruction, isAsset, label, portableName, unique } from "@palm/core/internal";
import type { LockEntry, LockedOutput } from "@palm/lock";
import { isAskedFor, isConvertedRule, type RenderOptions, render, skillNamesFor } from "@palm/targets";
import { foldersOf } from "../scope/outputs";
import { targetsOf } from "../scope/scope";
import { locationsFor, renderOptions, type Site } from "../scope/site";
import { type Wanted, wantedIn } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { lockOutputs } from "./digests";

/** The options that place a rule among the other harnesses of its scope. */
export function ruleOptions(
  site: Site,
  { options, targets, readers = targets, entry }: Wanted,
): Partial<RenderOptions> {
  return { ...options, at: entry.at, readers: targetsOf(site, readers) };
}

/**
 * The name of the skill that stands in for a rule: the rule's own, unless a skill has it. `offered` are the skills of
 * the rule's source. The second name stays once it is taken, since users call a skill by its name.
 */
export function skillNameFor(
  { site, layers }: Workspace,
  { name, targets, locked }: { name: string; targets: readonly string[]; locked?: LockEntry },
  offered: readonly string[] = [],
): string {
  const [plain, suffixed] = skillNamesFor(name);
  const held = foldersOf(locked?.outputs ?? []);
  const wanted = [...wantedIn(layers).values()].map(({ entry }) =>
    label({ kind: entry.kind, name: portableName(entry.as ?? entry.name) }),
  );
  const isHandMade = ({ path }: { path: string }): boolean => {
    const text = site.machine.text?.(`${path}/SKILL.md`);
    return text !== undefined && !held.includes(path) && !isConvertedRule(text);
  };
  const skill = { kind: "skill", name: plain } as const;
  const isTaken =
    held.some((folder) => baseOf(folder) === suffixed) ||
    [...wanted, ...offered].includes(label(skill)) ||
    locationsFor(site, skill, targets).some(isHandMade);
  return isTaken ? suffixed : plain;
}

/**
 * Whether a rule would now go to other files than the lock has, since the user's own instruction files or skills have
 * changed. Where a rule goes does not depend on its text, so this needs no source.
 */
export function isMisplaced(workspace: Workspace, wanted: Wanted, entry: LockEntry): boolean {
  const { site } = workspace;
  const { kind, name, targets, activation = "always" } = entry;
  if (kind !== "instruction" || entry.enabled === false || wanted.options.loadOnce === false) return false;
  const text = { body: name, description: name, original: new Uint8Array(), extra: {} };
  const rule: Instruction = { ...text, kind, name, path: name, format: "", activation, globs: [name] };
  const { outputs } = render(rule, {
    ...ruleOptions(site, wanted),
    ...renderOptions(site, targets, entry),
    skillName: isAskedFor(activation) ? skillNameFor(workspace, { name, targets, locked: entry }) : undefined,
  });
  return placesOf(lockOutputs(outputs)) !== placesOf(entry.outputs.filter(({ path }) => !isAsset(path)));
}

/** A config's entry counts by what it says, since the config may since have got a sibling that the harness prefers. */
function placesOf(outputs: readonly LockedOutput[]): string {
  const placeOf = (output: LockedOutput): string =>
    output.type === "fragment" && output.at !== "" ? `${output.at} ${output.id}` : output.path;
  return unique(outputs.map(placeOf)).sort().join("\n");
}
