import { canonicalJson, encode, groupBy, sortBy, truncate, uniqueBy } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { handlerOf } from "@palm/targets";
import type { LoadedItem } from "../../inventory/found";
import type { Inventory } from "../../inventory/inventory";
import { ignoredAmong } from "../../scope/ignored";
import { isInside } from "../../scope/paths";
import { type Claim, conditionOf, findFragment } from "../../workspace/claims";
import type { Workspace } from "../../workspace/workspace";
import { finding, type Problem } from "./finding";
import type { Claimed } from "./outputs";
import { declaredServers, manifestSecrets, secretFindings } from "./secrets";

/** Looks through the hooks and servers that the targets load, those in frontmatter too, for programs that the lock does not explain, and for secrets. */
export async function configFindings(
  workspace: Workspace,
  { found, hidden, problems }: Inventory,
  claimed: readonly Claimed[],
): Promise<Problem[]> {
  const { scope, disk, manifest } = workspace;
  const isTarget = (id = ""): boolean => manifest?.targets.includes(id) ?? false;
  // A project's check is the team's, so what one person's home or ignored files add to it does not count.
  const isHere = (path: string): boolean =>
    scope.name === "global" || isInside(scope.root, scope.expand(path));
  const items = uniqueBy(
    [...found, ...hidden].filter(({ target, file }) => isTarget(target.id) && isHere(file)),
    ({ key }) => key,
  );
  const managed = new Set(claimed.flatMap(({ claims }) => claims.map(({ real }) => real)));
  const declared = declaredServers(workspace);
  const unmanaged = items.flatMap(({ real, commands }) =>
    commands.length > 0 && !managed.has(real) ? real : [],
  );
  const ignored = await ignoredAmong(scope, scope.name === "project" ? unmanaged : []);

  const byFile = groupBy(
    sortBy(items, ({ kind }) => kind),
    ({ kind, real }) => `${kind} ${real}`,
  );
  const inFiles = [...byFile.values()].flatMap((own) => {
    const [{ file, real }] = own;
    const foreign = ignored.has(real) ? [] : own.filter((item) => !isAsWritten(workspace, item));
    const servers = own.flatMap((item) => {
      // The marks of a server from palm.yaml are there, so it is judged there, and not in each harness's spelling.
      const marked = declared.find(
        ({ name, literal, harnessKeys }) => name === item.name && (literal || harnessKeys),
      );
      return item.entity?.kind === "mcp" ? (!foreign.includes(item) && marked) || item.entity : [];
    });
    const values = own.map(({ inConfig }) => inConfig?.entry.value);
    return [
      ...foreign.flatMap((item) => foreignFindings(disk.show(file), item)),
      ...(managed.has(real) ? secretFindings(workspace, { file, values, servers }, declared) : []),
    ];
  });
  const unreadable = problems
    .filter(({ target, path = "" }) => isTarget(target) && isHere(path) && !path.endsWith(".md"))
    .map(
      ({ message, path }): Problem => ({
        ...finding("unreadable", message, { path, fix: `Repair ${path ?? "it"}.` }),
        level: "warning",
      }),
    );
  return [...unreadable, ...inFiles, ...manifestSecrets(workspace, declared)];
}

/** Whether it is in a file of palm's, or is an entry of palm's that no one has edited. */
function isAsWritten({ disk, last }: Workspace, { owner, real, inConfig }: LoadedItem): boolean {
  const isIntactHere = (claim: Claim): boolean =>
    `${findFragment(claim, disk)?.path}` === `${inConfig?.entry.path}` &&
    conditionOf(claim, disk) === "intact";
  return (
    owner !== undefined &&
    last.claims(owner).some((claim) => claim.real === real && (!claim.container || isIntactHere(claim)))
  );
}

function foreignFindings(
  path: string,
  { entity, inConfig, commands, target, embedded }: LoadedItem,
): Problem[] {
  const fix =
    "If it is meant to be there, move it to ./agent-kit or palm.yaml, where it is reviewed. Otherwise delete it.";
  const invocations = embedded ?? (entity ? handlerOf(entity).invocations(entity) : []);
  return commands.flatMap((command, index) => {
    const { event, type } = invocations[index] ?? {};
    // Inline shell runs only when someone calls the skill, and under the harness's permission rules.
    if (type === "inline") return [];
    const server = inConfig ? `the server "${inConfig.entry.id}"` : "a server";
    const what = event ? `a ${event} hook` : server;
    const message = `${path} has ${what} that the lock does not explain: ${truncate(command, 120)}`;
    // Accepting one program must not accept the next that appears in its file, nor a change to it.
    const hash = sha256(encode(canonicalJson([event, command, inConfig?.entry.value])));
    const accept = { code: "foreign-program", entry: `${path}#${hash.slice(-16)}` };
    return finding("foreign-program", message, { path, target: target.id, fix, accept });
  });
}
