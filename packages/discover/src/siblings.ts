import {
  asList,
  cached,
  decode,
  type Entity,
  foldersAbove,
  groupBy,
  isPlugin,
  label,
  parentOf,
  resolvePath,
  toLf,
  unique,
} from "@palm/core/internal";
import { isConfig, isFolderKind } from "@palm/targets";
import type { Catalog, Offer } from "./offer";

const PARENT_LINK = /(?<![\w./-])\.\.\/[\w@+./-]{1,300}/g;
// `/name` and `/plugin:name` as commands, and `plugin:name` as skills call each other; not a path such as `/usr/bin`.
// It starts at the slash or colon and looks back, since trying every word is slow.
const CALL =
  /[/:](?<=(?:^|[\s`(*"])(?:\/|([a-z][\w-]{0,63}):))(?:(?<=\/)[a-z][\w-]{0,63}:)?([a-z][a-z0-9-]{0,63})(?![\w/-]|\.\w)/gm;

// A bare name is a member's where the text says so: `subagent_type: name`, `Task(name)`, or the name beside its kind.
const DISPATCH =
  /\b(?:(?:sub)?agent_?[tT]ype["']?\s?[:=]? ?|(?:Task|Agent)\(|@agent-)["'`]?([a-z][a-z0-9-]{0,63})(?![\w:-])/g;
const BEFORE_KIND = /(?<![\w/.:-])([`"*]{0,3})([a-z][a-z0-9-]{0,63})[`"*]{0,3} (?:sub-?)?(agent|skill)\b/g;
const AFTER_KIND = /\b(?:sub-?)?([Aa]gent|[Ss]kill):? [`"*]{1,3}([a-z][a-z0-9-]{0,63})[`"*]/g;

// A name of several words is seldom anything else, once it is marked as a name or follows an order.
const MARKED = /`([a-z0-9]{1,30}-[a-z0-9-]{1,60})(?=`)/g;
const ORDERED =
  /\b(?:invoke|run|execute|use|load|call|apply|dispatch|spawn|launch|skill:) (?:the )?([a-z0-9]{1,30}-[a-z0-9-]{1,60})(?![\w:/-]|\.\w)/gi;

/** A section or a phrase that names further reading, which the text does not call. A link there would still lead nowhere. */
const RELATED =
  /^#{1,4} (?:related|see also|cross-ref).*(?:\n(?!#).*)*|\bsee:? (?:also )?(?:the )?\S{1,200}/gim;

interface Index {
  byPath: Map<string, Offer>;
  skills: Map<string, Offer[]>;
  agents: Map<string, Offer[]>;
  /** Each plugin's members, by its name. */
  plugins: Map<string, Offer[]>;
}

const indexes = new WeakMap<Catalog, Index>();

/** The other entities of its source that a skill or agent links to, calls, dispatches to or preloads. */
export function siblingsOf(entity: Entity, offer: Offer, catalog: Catalog): Offer[] {
  if (entity.kind !== "skill" && entity.kind !== "agent") return [];
  const index = cached(indexes, catalog, () => indexOf(catalog));
  const main =
    entity.kind === "skill" ? entity.files.find(({ path }) => path === "SKILL.md")?.bytes : entity.original;
  const whole = main ? toLf(decode(main)) : "";
  const text = whole.replace(RELATED, "");
  const folder = offer.content ? parentOf(offer.path) : offer.path;

  const paths = [...whole.matchAll(PARENT_LINK)].flatMap(
    ([link]) => resolvePath(folder, link.replace(/(?<!\.)\.+$/, "")) ?? [],
  );
  const ownerOf = (path: string): Offer | undefined =>
    [path, ...foldersAbove(path)].map((other) => (other ? index.byPath.get(other) : undefined)).find(Boolean);
  const linked = paths.flatMap((path) => ownerOf(path) ?? []);
  const calls = [...text.matchAll(CALL)];
  const prefixed = calls.flatMap(([, plugin = "", name = ""]) => (index.plugins.has(plugin) ? name : []));
  const commands = calls.flatMap(([, plugin, name = ""]) => (plugin === undefined ? name : []));
  const members = calls.flatMap(([call, plugin, name]) => {
    const prefix = plugin ?? /^\/([\w-]+):/.exec(call)?.[1] ?? "";
    return index.plugins.get(prefix)?.find((member) => member.name === name && !isConfig(member)) ?? [];
  });
  const hyphenated = [MARKED, ORDERED].flatMap((pattern) =>
    [...text.matchAll(pattern)].map(([, name = ""]) => name),
  );
  const called = [...prefixed, ...commands, ...namedAs("skill", text), ...hyphenated];
  const dispatched = [
    ...prefixed,
    ...[...text.matchAll(DISPATCH)].map(([, name = ""]) => name),
    ...namedAs("agent", text),
    ...hyphenated,
  ];
  const agents = dispatched.flatMap(
    (name) => index.agents.get(name)?.find(({ root }) => root === offer.root) ?? [],
  );
  const preloaded =
    entity.kind === "agent" ? asList(entity.extra.skills).map((name) => name.split(":").at(-1) ?? "") : [];
  const named = [...called, ...preloaded].flatMap((name) => {
    const namesakes = index.skills.get(name) ?? [];
    return (
      namesakes.find(({ root }) => root === offer.root) ??
      (namesakes.length === 1 && preloaded.includes(name) ? namesakes : [])
    );
  });
  // A plugin's copy of a sibling counts only where the caller's own folder has none.
  const near = [...linked, ...named, ...agents];
  const far = members.filter((member) => !near.some((other) => label(other) === label(member)));
  return unique([...near, ...far]).filter((other) => label(other) !== label(offer));
}

/** The names that stand beside the word for a kind. One plain word may be any adjective, as in "a new agent". */
function namedAs(kind: "skill" | "agent", text: string): string[] {
  if (!text.includes(kind.slice(1))) return [];
  const before = [...text.matchAll(BEFORE_KIND)].flatMap(([, mark, name = "", word]) =>
    word === kind && (mark || name.includes("-")) ? name : [],
  );
  const after = [...text.matchAll(AFTER_KIND)].flatMap(([, word = "", name = ""]) =>
    word.toLowerCase() === kind ? name : [],
  );
  return [...before, ...after];
}

function indexOf({ offers }: Catalog): Index {
  const usable = offers.filter(({ isUnlisted, problem }) => !isUnlisted && !problem);
  const files = usable.filter((offer) => !isConfig(offer) && !isPlugin(offer));
  return {
    byPath: new Map(
      files.flatMap((offer) => [offer.path, ...offer.copies].map((path) => [path, offer] as const)),
    ),
    skills: groupBy(usable.filter(isFolderKind), ({ name }) => name),
    agents: groupBy(
      usable.filter(({ kind }) => kind === "agent"),
      ({ name }) => name,
    ),
    plugins: new Map(usable.filter(isPlugin).map(({ name, members = [] }) => [name, members])),
  };
}
