import { isWithin, PalmError, someOf } from "@palm/core/internal";
import type { LockedBaseline } from "@palm/lock";
import type { Policy, Source } from "@palm/manifest";
import { hostAndPath, withoutCredentials } from "@palm/sources/internal";
import picomatch from "picomatch";
import { isInside, repositoryOf } from "../scope/paths";
import { show } from "../scope/scope";
import { baselineFile } from "../workspace/baselines";
import { type Baseline, baselineOwning, baselinesOf } from "../workspace/layers";
import type { Workspace } from "../workspace/workspace";
import { originOf } from "./origin";

/** One layer's policy. Each must allow a thing, so a layer can only tighten what it inherits. */
interface Rule {
  policy: Policy;
  /** The manifest that sets it, for messages. */
  file: string;
  /** The baselines that it does not refuse: its own, and those that its own inherits a policy or sources from. */
  vouchesFor: readonly LockedBaseline[];
}

/** Something that a policy does not allow. */
export interface Breach {
  message: string;
  entity?: string;
  path?: string;
}

function rulesOf({ scope, layers, team }: Workspace): Rule[] {
  const baselines = baselinesOf(layers);
  const from = (chain: readonly string[]): Baseline[] =>
    baselines.filter(({ locked }) => isBelow(locked, chain));
  const inherited = baselines.flatMap(({ locked, written: { policy } }) =>
    policy
      ? { policy, file: baselineFile(locked), vouchesFor: from(locked.chain).map((one) => one.locked) }
      : [],
  );
  const policy = layers.at(-1)?.manifest?.policy;
  const tightened = baselines.filter(({ locked }) =>
    from(locked.chain.slice(0, 1)).some(({ written }) => written.policy),
  );
  const own = policy
    ? [{ policy, file: show(scope, scope.manifestPath), vouchesFor: tightened.map(({ locked }) => locked) }]
    : [];
  return [...(team ? rulesOf(team.workspace) : []), ...inherited, ...own];
}

function isBelow({ chain }: LockedBaseline, above: readonly string[]): boolean {
  return above.every((source, index) => chain[index] === source);
}

export function hasServerPolicy(workspace: Workspace): boolean {
  return rulesOf(workspace).some(({ policy }) => policy.servers);
}

function refusal(subject: string, key: keyof Policy, { policy, file }: Rule): string {
  const allowed = policy[key] ?? [];
  return `${subject} is not allowed: policy.${key} in ${file} allows ${allowed.length > 0 ? `only ${someOf(allowed, 8)}` : "none"}.`;
}

/** A pattern may be pasted as a URL, and hosts and their paths have no case. */
function allowsPlace(patterns: readonly string[], place: string | undefined): boolean {
  const globs = patterns.map((pattern) =>
    pattern.replace(/^[a-z+]+:\/\/(?:[^/@]*@)?|(?:\.git)?\/?$/g, "").replace(/^[\w.-]+@([^/:]+):/, "$1/"),
  );
  return (
    place !== undefined &&
    globs.some(
      (glob) =>
        glob !== "" &&
        picomatch.isMatch(place, glob, { dot: true, nonegate: true, nocase: !place.startsWith("/") }),
    )
  );
}

/** With `folder`, a baseline vouches only for what lies in its own folder of that repository. */
function breachAt(
  rules: readonly Rule[],
  place: string | undefined,
  shown: string,
  folder?: string,
): string | undefined {
  const isVouchedFor = ({ pin, root }: LockedBaseline): boolean =>
    pin !== undefined &&
    place !== undefined &&
    hostAndPath(pin.url) === place &&
    isWithin(folder ?? root, root);
  const rule = rules.find(
    ({ policy, vouchesFor }) =>
      policy.sources && !allowsPlace(policy.sources, place) && !vouchesFor.some(isVouchedFor),
  );
  return rule && refusal(`The source ${place ?? shown}`, "sources", rule);
}

/** Why the policy refuses a repository, if it does. */
export function urlBreach(workspace: Workspace, url: string): string | undefined {
  return breachAt(rulesOf(workspace), hostAndPath(url), withoutCredentials(url));
}

/** The same for a source. A folder of the project's repository is reviewed with it, and any other counts by its path. */
export function sourceBreach(workspace: Workspace, source: Source): string | undefined {
  const { scope } = workspace;
  if (!rulesOf(workspace).some(({ policy }) => policy.sources)) return undefined;
  const origin = originOf(scope, source);
  if (origin.type === "git") {
    const folder = baselineOwning(workspace.layers, source.name) ? undefined : origin.root;
    return breachAt(
      rulesOf(workspace),
      hostAndPath(origin.login ?? origin.url),
      withoutCredentials(origin.url),
      folder,
    );
  }
  if (origin.type === "inline" || isInside(repositoryOf(scope.root) ?? scope.root, origin.folder))
    return undefined;
  return breachAt(rulesOf(workspace), origin.folder.replaceAll("\\", "/"), source.name);
}

/** The sources and baselines that the layers ask for and the policy refuses. */
export function sourceBreaches(workspace: Workspace): Breach[] {
  const rules = rulesOf(workspace);
  const ofSources = (workspace.manifest?.sources ?? []).map(
    (source) => source.entries.length > 0 && sourceBreach(workspace, source),
  );
  const ofBaselines = baselinesOf(workspace.layers).map(({ locked: { pin, chain, patches } }) => {
    // A baseline that only passes a policy on brings no text of its own. Its folders count as sources.
    const binding = rules.filter(
      ({ vouchesFor }) =>
        patches || vouchesFor.length === 0 || !vouchesFor.every((one) => isBelow(one, chain)),
    );
    return pin && breachAt(binding, hostAndPath(pin.url), pin.url);
  });
  return [...new Set([...ofBaselines, ...ofSources])].flatMap((message) => (message ? { message } : []));
}

/** Why the policy refuses a remote server's address, if it does. A host that a variable fills in could be any. */
export function serverBreach(workspace: Workspace, url: string): string | undefined {
  const [, authority = "$"] = /^[a-z]+:\/\/([^/?#]*)/i.exec(url) ?? [];
  const host =
    /[${}\\%]/.test(authority) || !URL.canParse(url) ? undefined : new URL(url).hostname.replace(/\.$/, "");
  const hostOf = (pattern: string): string => pattern.replace(/^[a-z]+:\/\//, "").split(/[:/]/)[0] ?? "";
  const rule = rulesOf(workspace).find(
    ({ policy }) => policy.servers && !allowsPlace(policy.servers.map(hostOf), host),
  );
  return (
    rule && refusal(host ? `The host ${host}` : "A host that palm cannot tell from its URL", "servers", rule)
  );
}

/** No option passes a policy, so the error names none. */
export function policyError(breaches: readonly Breach[]): PalmError {
  const lines = breaches.map(({ message, entity }) => (entity ? `${entity}: ${message}` : message));
  return new PalmError(
    "E_POLICY",
    `${lines.join("\n")}\nDo without it, or ask whoever keeps that policy. To see what is in use:`,
    {
      next: { run: "list sources" },
    },
  );
}

export function assertAllowed(workspace: Workspace, source: Source): void {
  const message = sourceBreach(workspace, source);
  if (message) throw policyError([{ message }]);
}
