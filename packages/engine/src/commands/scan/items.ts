import { attempt, cached, groupBy, label, type PalmError, unique } from "@palm/core/internal";
import { keepsRestrictions } from "../../inventory/copies";
import type { LoadedCopy, LoadedItem } from "../../inventory/found";
import type { FoundPlugin } from "../../inventory/plugins";
import type { PromptSize } from "../../inventory/prompt-sizes";
import type { InLayer } from "../../report";
import type { Scope } from "../../scope/scope";
import type { Scanned } from "./report";

/** What a scan has worked out about an item. */
export type ItemVerdict = (item: LoadedItem) => { off?: string; tokens?: PromptSize } & Partial<InLayer>;

/** One scope's items, or one plugin's, each with its namesakes among them. */
export function loadedItems(scope: Scope, found: readonly LoadedItem[], verdictOn: ItemVerdict): Scanned[] {
  const digests = new Map<string, string | PalmError>();
  const digestOf = ({ key, digest }: LoadedItem): unknown => cached(digests, key, () => attempt(digest));
  return [...groupBy(found, label).values()].flatMap((namesakes) => {
    const copies = groupBy(namesakes, ({ key }) => key);
    const distinct = [...copies.values()].map(([first]) => first);
    const byFile = groupBy(namesakes, ({ real }) => real);
    // palm's copies of one entry differ by design, and a file may well run one script in several ways.
    const differs = (a: LoadedItem, b: LoadedItem): boolean => {
      if (a.real === b.real || (a.owner && a.owner === b.owner)) return false;
      const [own, theirs] = [a, b].map(({ real }) =>
        byFile.get(real)?.filter((item) => digestOf(item) === digestOf(a)),
      ) as [LoadedCopy, LoadedCopy];
      return (
        theirs.length === 0 ||
        !(keepsRestrictions(scope, own, theirs) || keepsRestrictions(scope, theirs, own))
      );
    };
    return [...copies.values()].flatMap((same) => {
      const differsFrom = unique(distinct.filter((other) => differs(same[0], other)).map(({ path }) => path));
      return same.map((item): Scanned => {
        const { kind, name, path, target, owner, event, commands, url, secrets } = item;
        const sharedWith = same.filter((other) => other !== item).map((other) => other.target.id);
        const { off, tokens, ...verdict } = verdictOn(item);
        const state = {
          scope: item.scope,
          enabled: off === undefined,
          offBecause: item.offBy[0]?.type === "renamed" ? undefined : off,
          onlyIn: item.load.onlyIn,
          tokens,
        };
        const origin = { managed: owner !== undefined, source: owner?.source, ...verdict };
        const runs = { event, program: commands.length > 0, commands, url, secrets };
        return { kind, name, target: target.id, path, ...state, ...origin, sharedWith, ...runs, differsFrom };
      });
    });
  });
}

/** A plugin, and then its members. */
export function pluginItems(scope: Scope, plugin: FoundPlugin, verdictOn: ItemVerdict): Scanned[] {
  const { kind, name, id, target, path, version, off } = plugin;
  const members = loadedItems(scope, plugin.members, verdictOn).map((member) => ({ ...member, plugin: id }));
  const program = plugin.isModule === true || members.some((member) => member.program);
  const state = { scope: plugin.scope, enabled: off === undefined, offBecause: off, managed: false };
  const blank = { sharedWith: [], commands: [], secrets: [], differsFrom: [] };
  return [
    { kind, name, target: target.id, path, ...state, plugin: id, version, program, ...blank },
    ...members,
  ];
}
