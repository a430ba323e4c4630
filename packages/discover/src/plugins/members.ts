import {
  asObject,
  below,
  cached,
  groupBy,
  isObject,
  isWithin,
  joinPath,
  PalmError,
  parentOf,
  unique,
} from "@palm/core/internal";
import { kindOf, type Shape, setNameOf } from "@palm/targets";
import { type Candidate, newOffer, type Offer } from "../offer";
import { isClaudes, prefixOf } from "../runtime/plugin";
import type { Declared } from "./declared";
import { dependenciesOf } from "./dependencies";
import type { BrokenManifest, HostedAt, PluginManifest } from "./find";

/** Each plugin as an offer of its members. */
export function pluginOffers(
  plugins: readonly Declared[],
  candidates: readonly Candidate[],
  offers: readonly Offer[],
): Offer[] {
  const byPath = new Map<string, Offer[]>();
  for (const offer of offers)
    for (const path of [offer.path, ...offer.copies]) cached(byPath, path, () => []).push(offer);
  const byHome = groupBy(
    candidates.filter(({ isSecondary, isCollected }) => !isSecondary && !isCollected),
    ({ home }) => home,
  );

  const elsewhere = offers.filter(({ hostedAt }) => hostedAt);

  return plugins.map((declared) => {
    const { name, root, description, hostedAt, manifests } = declared.plugin;
    const base = { kind: "plugin" as const, name, path: root, root, description };
    if (hostedAt !== undefined)
      return newOffer({ ...base, hostedAt, listedBy: manifests[0], problem: hostedProblem(hostedAt) });
    // The folder of a plugin can itself be a skill, which may lie in another plugin too.
    const own: Candidate = {
      shape: "skill",
      file: joinPath(root, "SKILL.md"),
      home: root,
      isSecondary: false,
    };
    const members = unique(
      memberFiles(declared, [...(byHome.get(root) ?? []), own]).flatMap(({ shape, file }) => {
        const found = byPath.get(shape === "skill" ? parentOf(file) : file) ?? [];
        const entry = manifests.find(({ path, isMarketplaceEntry }) => isMarketplaceEntry && path === file);
        return found.filter(
          (offer) => offer.kind === kindOf(shape) && (!entry || isWrittenIn(entry, root, offer)),
        );
      }),
    );
    const submodules = elsewhere.filter(({ path }) => isWithin(path, joinPath(root, "skills")));
    const lacks = [...declared.lacks, ...submodules.flatMap((offer) => offer.problem ?? [])];
    const problem =
      members.length > 0 || dependenciesOf({ manifests }).length > 0
        ? undefined
        : (submodules[0]?.problem ??
          new PalmError("E_NOT_FOUND", "It has no skill, agent, instruction, hook or MCP server."));
    const isProgram = members.some((member) => member.isProgram);
    const offer = newOffer({ ...base, members, manifests, isProgram, problem, lacks });
    return { ...offer, aliases: prefixOf(offer) === name ? [] : [prefixOf(offer)] };
  });
}

/** Only `install` follows a marketplace to another repository. */
function hostedProblem({ source, root, other }: HostedAt): PalmError {
  if (other !== undefined || source === "")
    return new PalmError(
      "E_SOURCE",
      `Its source is of the type "${other ?? "none"}", and palm fetches only git repositories.`,
    );
  return new PalmError("E_SOURCE", "It is hosted in another repository. To see what that has:", {
    next: { run: "install", source, root, global: false },
  });
}

/** Whether a hook or server in a marketplace's file is this entry's. */
function isWrittenIn({ data }: PluginManifest, root: string, offer: Offer): boolean {
  const servers = Object.keys(asObject(data.mcpServers));
  return offer.kind === "mcp"
    ? [offer.name, ...offer.aliases].some((name) => servers.includes(name))
    : offer.root === root;
}

/** Tells each plugin of its manifests that cannot be read. One that has no other manifest is offered with the reason. */
export function withBrokenManifests(plugins: readonly Offer[], broken: readonly BrokenManifest[]): Offer[] {
  const told = plugins.map((plugin) => {
    const own = broken.filter(({ root }) => root === plugin.root);
    const lacks = [
      ...(plugin.lacks ?? []),
      ...own.filter(({ isFatal }) => !isFatal).map(({ fault }) => fault),
    ];
    return { ...plugin, lacks, problem: own.find(({ isFatal }) => isFatal)?.fault ?? plugin.problem };
  });
  const lost = broken
    .filter(
      ({ root, name, isFatal }) =>
        isFatal && name && !plugins.some((plugin) => plugin.root === root || plugin.name === name),
    )
    .map(({ root, name, fault }) =>
      newOffer({ kind: "plugin", name, path: root, root, members: [], problem: fault }),
    );
  return [...told, ...lost];
}

/** A kind that the marketplace entry or the first manifest declares is just those files. Any other is found by convention. */
function memberFiles({ plugin, byManifest }: Declared, conventional: readonly Candidate[]): Candidate[] {
  const deciding = byManifest.slice(0, plugin.manifests[0]?.isMarketplaceEntry ? 2 : 1);
  const listed = new Map([...deciding].reverse().flatMap((declared) => [...declared]));
  // Claude Code goes by convention where only another harness's manifest has a list.
  const isListed = (shape: Shape): boolean =>
    deciding.some(
      (declared, at) =>
        declared.has(shape) && (!isClaudes(plugin) || plugin.manifests[at]?.format === "claude"),
    );
  const loadsRules = plugin.manifests.some(({ format }) => format === "cursor");
  // A hook file that a manifest names comes on top of the usual one, and a folder that is not there declares nothing.
  const replaces = (shape: Shape): boolean =>
    isListed(shape) &&
    shape !== "hook" &&
    (shape === "mcp" ? !hasNoServers(plugin) : listed.get(shape)?.length !== 0);
  // Only Cursor loads a plugin's rules. For the others, rules in category folders are a collection to pick from.
  const isInCollection = ({ shape, file, home }: Candidate): boolean =>
    !loadsRules && shape === "instruction" && /^rules\/[^/]+\//.test(below(file, home));
  // Claude Code finds the other kinds by convention even for an entry that is not `strict`.
  const isSubset =
    !isClaudes(plugin) && plugin.manifests[0]?.data.strict === false && (byManifest[0]?.size ?? 0) > 0;
  // Claude Code reads no further `plugin.json`, nor a spare file such as `hooks/hooks-template.json`.
  const servers = byManifest.slice(deciding.length).flatMap((declared) => declared.get("mcp") ?? []);
  const isSpare = ({ shape, file, home, declaredFor }: Candidate): boolean =>
    shape === "hook" &&
    !declaredFor &&
    parentOf(file) === joinPath(home, "hooks") &&
    setNameOf(file) !== undefined;
  const isUnread = (candidate: Candidate): boolean =>
    isClaudes(plugin) && (servers.includes(candidate) || isSpare(candidate));
  const found = isSubset
    ? []
    : conventional.filter(
        ({ shape, declaredFor }) => !replaces(shape) && (declaredFor === undefined || shape === "hook"),
      );
  return [
    ...[...listed.values()].flat(),
    ...found.filter((candidate) => !isInCollection(candidate) && !isUnread(candidate)),
  ];
}

/** Claude Code still loads `.mcp.json` beside a manifest with `"mcpServers": {}`. */
function hasNoServers({ manifests }: Declared["plugin"]): boolean {
  const { mcpServers } = manifests.find(({ data }) => data.mcpServers !== undefined)?.data ?? {};
  return manifests[0]?.format === "claude" && isObject(mcpServers) && Object.keys(mcpServers).length === 0;
}
