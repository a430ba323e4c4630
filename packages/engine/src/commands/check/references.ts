import { posix, resolve } from "node:path";
import { ASSETS, baseOf, cached, groupBy, isPlugin, label, lineAt } from "@palm/core/internal";
import { exists } from "@palm/disk/internal";
import { isFromRendererOne, type LockEntry } from "@palm/lock";
import { type DeadReference, findDeadReferences, roleOf, SOURCE_FIXES } from "../../references/find";
import type { NamedEntity, Referrer, Surroundings } from "../../references/reference";
import { folderOf } from "../../scope/outputs";
import { allLocationsFor } from "../../scope/site";
import { parseSelector } from "../../selector";
import type { Workspace } from "../../workspace/workspace";
import { finding, type Problem, updating } from "./finding";
import type { InstalledText } from "./outputs";

type ReferenceFindings = (entry: LockEntry, texts: readonly InstalledText[]) => Problem[];

/** Finds the dead names, dead links and unexpanded variables in an entry's texts, from the lock and the disk alone. */
export function referenceFinder(workspace: Workspace): ReferenceFindings {
  const installed = installedBySource(workspace);
  return (entry, texts) => {
    const around = installed.get(entry.source) as Surroundings;
    const listing = [...around.plugins].filter(([, members]) => members.some((one) => isEntry(one, entry)));
    const owners = [...listing.map(([name]) => name), ...pluginNamesOf(entry)];
    const problems = texts.flatMap((text) => {
      const referrer = referrerOf(workspace, entry, text);
      return (referrer ? findDeadReferences({ ...referrer, owners }, around) : []).map((dead) => ({
        ...finding(dead.code, dead.message, {
          entity: label(entry),
          path: text.path,
          fix: fixFor(entry, dead),
        }),
        level: dead.level,
        line: text.locked.type === "file" ? dead.line : lineInShared(workspace, text, dead),
      }));
    });
    // Each harness's copy has the same fault, and one fix cures them all.
    return [...groupBy(problems, ({ message }) => message).values()].map((same) => {
      const first = same.find(({ level }) => level === "warning") ?? same[0];
      return { ...first, message: `${first.path}:${first.line}: ${first.message}` };
    });
  };
}

const isEntry = (member: NamedEntity, { kind, name, from = name }: LockEntry): boolean =>
  member.kind === kind && member.name === from;

function referrerOf({ scope }: Workspace, entry: LockEntry, file: InstalledText): Referrer | undefined {
  const { path, text, locked, block } = file;
  const folder = folderOf(locked);
  const role = roleOf(entry, locked, path);
  if (!role) return undefined;
  const plain = { path, text: block ?? text, isStale: isFromRendererOne(entry), expandsFolder: () => false };
  if (role === "config" || !folder) return { ...plain, role };
  // One text stands for all its equal copies, so each of their folders needs a harness that fills the variable in.
  const expandsFolder = (): boolean => {
    const expanding = allLocationsFor(scope, entry, entry.targets).filter(
      ({ target }) => target.skills?.expandsFolder,
    );
    const copies = entry.outputs.filter(({ hash }) => hash === locked.hash);
    const mains = expanding.map((location) => `${location.path}/SKILL.md`);
    return copies.every((copy) => mains.includes(copy.path));
  };
  return { ...plain, role, folder: path.slice(0, folder.length - locked.path.length), expandsFolder };
}

function lineInShared({ disk }: Workspace, { locked, block }: InstalledText, dead: DeadReference): number {
  const whole = disk.text(disk.real(locked.path))?.text ?? "";
  return lineAt(whole, whole.indexOf(dead.written, block ? whole.indexOf(block) : 0));
}

function fixFor(entry: LockEntry, { code, needs }: DeadReference): Problem["fix"] {
  if (isFromRendererOne(entry)) return updating(entry);
  if (needs) return `Install ${label(needs)} from ${entry.source} too.`;
  return `Have it mended in ${entry.source}, then update. ${SOURCE_FIXES[code]}`;
}

function installedBySource({ scope, disk, lock }: Workspace): Map<string, Surroundings> {
  const active = lock.entries.filter((entry) => entry.enabled !== false && !isPlugin(entry));
  const names = new Set(active.flatMap(({ name, alias }) => (alias ? [name, alias] : name)));
  const seen = new Map<string, boolean>();
  const isThere = (path: string): boolean =>
    // What lies above a project differs between machines.
    !path.startsWith("../") &&
    cached(seen, path, () =>
      exists(path.startsWith("~/") ? resolve(scope.context.home, path.slice(2)) : resolve(scope.root, path)),
    );
  const assets = disk.show(disk.real(ASSETS[scope.name]));
  const sources = [...groupBy(lock.entries, ({ source }) => source)].map(([source, entries]) => {
    const siblings = entries
      .filter((entry) => entry.enabled !== false && !isPlugin(entry))
      .map(({ kind, name, from = name }): NamedEntity => ({ kind, name: baseOf(from) }));
    const plugins = pluginsIn(entries);
    const present = new Set(siblings.map(label));
    const absent = [...plugins.values()]
      .flat()
      .filter((one) => !present.has(label(one)) && !names.has(one.name));
    const url = lock.sources.get(source)?.url ?? source;
    const likely = [baseOf(source), posix.basename(url, ".git"), ...entries.flatMap(pluginNamesOf)];
    const likelyPlugins = new Set(likely.filter((name) => !plugins.has(name)));
    return [source, { plugins, likelyPlugins, siblings, absent, names, assets, exists: isThere }] as const;
  });
  return new Map(sources);
}

/** A plugin is nearly always named as its repository is, or as the folder that holds its members. */
const PLUGIN_FOLDER = /(?:^|\/)([\w-]{1,100})\/(?:skills|agents|commands|hooks|\.mcp\.json)(?:\/|$)/;

function pluginNamesOf({ plugin, alias, path }: LockEntry): string[] {
  return [plugin, alias?.split(":")[0], PLUGIN_FOLDER.exec(path)?.[1]].filter((name) => name !== undefined);
}

/** Only a plugin that was installed as a whole has its members in the lock. */
function pluginsIn(entries: readonly LockEntry[]): Map<string, NamedEntity[]> {
  const membersOf = ({ members = [] }: LockEntry): NamedEntity[] =>
    members.map(parseSelector).flatMap(({ kind, name }) => (kind ? { kind, name: baseOf(name) } : []));
  return new Map(entries.filter(isPlugin).map((entry) => [entry.name, membersOf(entry)]));
}
