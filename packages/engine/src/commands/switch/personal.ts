import { filled, groupBy, label, type Note, unique, uniqueBy, warning } from "@palm/core/internal";
import type { PersonalSwitch } from "@palm/manifest";
import { spell } from "../../hints";
import type { Goal } from "../../pipeline/goal";
import { handMadeIn, personalSwitches } from "../../plan/personal-switches";
import { selectHere } from "../../resolve/pools";
import { parseSelector } from "../../selector";
import type { ManifestEdit } from "../../workspace/edits";
import { firstTargets } from "../../workspace/targets";
import { standsAside } from "../../workspace/wanted";
import { edited, type Team, type Workspace } from "../../workspace/workspace";
import { ownEntries, type SwitchDecision, type Switched } from "./decide";
import { switchEdits } from "./own-entries";

/** With `--local`: one's own entries change as any of palm's do, and the team's things go into `disable` or out of it. */
export function decidePersonalSwitch(
  workspace: Workspace,
  { names, targets: only }: { names: readonly string[]; targets?: readonly string[] },
  on: boolean,
): Goal & { result: SwitchDecision } {
  const { scope, manifest } = workspace;
  const { workspace: project } = workspace.team as Team;
  const before = manifest?.disable ?? [];
  const entries = ownEntries(workspace, () => true).filter(({ wanted }) => !standsAside(wanted));
  const listed = before
    .map(({ name }) => parseSelector(name))
    .flatMap(({ kind, name }) => (kind ? { kind, name } : []));
  const candidates = [...entries, ...project.lock.entries, ...handMadeIn(project), ...listed];
  const picked = new Set(names.flatMap((text) => selectHere(candidates, text)));
  const own = entries.filter((entry) => picked.has(label(entry)));
  const teams = [...picked].filter((entity) => !own.some((entry) => label(entry) === entity));
  const edits: ManifestEdit[] = manifest ? [] : firstTargets(scope, undefined).edits;
  for (const { wanted } of own) edits.push(...switchEdits(edited(workspace, edits), wanted, { on, only }));

  const all = edited(workspace, edits).manifest?.targets ?? [];
  const disable = teams.reduce((list, name) => withSwitch(list, name, { on, only, all }), before);
  edits.push({ op: "setDisable", disable });
  const [was, is] = [workspace, edited(workspace, edits)].map((one) =>
    personalSwitches(one).filter(({ item }) => teams.includes(item.name)),
  );
  const isAsked = ({ target }: { target: string }): boolean => only?.includes(target) ?? true;
  const switched = ((on ? was : is) ?? []).filter((outcome) => outcome.claim && isAsked(outcome));
  const others = [...groupBy(switched, ({ item }) => item.name)].flatMap(([entity, same]): Switched | [] => {
    const { kind, name } = parseSelector(entity);
    const paths = unique(same.flatMap(({ claim }) => (claim ? workspace.disk.show(claim.real) : [])));
    const status = on ? "enabled" : "disabled";
    return kind
      ? {
          kind,
          name,
          targets: unique(same.map(({ target }) => target)),
          paths,
          enabled: on,
          status,
          managed: project.lock.entries.some((entry) => label(entry) === entity),
        }
      : [];
  });
  const stillOn = on ? [] : (is ?? []).filter(isAsked).flatMap(({ note }) => note ?? []);
  const notes = [
    ...uniqueBy(stillOn, ({ entity, target }) => `${entity} ${target}`),
    ...(on ? teamsOffNotes(workspace, project, teams) : []),
  ];
  const named = new Set(own.map(({ wanted }) => wanted.key));
  return {
    edits,
    mode: named.size > 0 ? { name: "add", named } : { name: "keep" },
    notes,
    result: { picked, loaded: [], others },
  };
}

function withSwitch(
  list: readonly PersonalSwitch[],
  name: string,
  { on, only, all }: { on: boolean; only?: readonly string[]; all: readonly string[] },
): PersonalSwitch[] {
  const old = list.find((item) => item.name === name);
  const was = old ? (old.targets ?? all) : [];
  const targets = on ? was.filter((id) => only && !only.includes(id)) : unique([...was, ...(only ?? all)]);
  const isEverywhere = !on && (!only || (old !== undefined && !old.targets));
  const items = isEverywhere ? [{ name }] : filled(targets) ? [{ name, targets }] : [];
  return old ? list.flatMap((item) => (item === old ? items : item)) : [...list, ...items];
}

/** No personal switch brings back files that the team has taken out. */
function teamsOffNotes({ scope }: Workspace, { lock }: Workspace, entities: readonly string[]): Note[] {
  return lock.entries
    .filter((entry) => entry.enabled === false && entities.includes(label(entry)))
    .map((entry) => {
      const names = [label({ kind: entry.kind, name: entry.from ?? entry.name })];
      const hint = spell(scope, { run: "install", source: entry.source, names });
      return warning("kept", "The team has it off. To install a copy for yourself:", {
        entity: label(entry),
        hint,
      });
    });
}
