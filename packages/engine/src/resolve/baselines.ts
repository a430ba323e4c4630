import { posix } from "node:path";
import {
  allInOrder,
  contentOf,
  decode,
  filled,
  joinPath,
  lineAt,
  PalmError,
  type Tree,
  toLf,
  Unavailable,
  unique,
  withoutBom,
} from "@palm/core/internal";
import { hashText } from "@palm/core/internal/hash";
import { isFolder } from "@palm/disk/internal";
import { findSecrets } from "@palm/guard/internal";
import { digestOfBaseline, type LockedBaseline } from "@palm/lock";
import { MANIFEST_FILE, type Manifest, patchesOf } from "@palm/manifest";
import { folderTree, hostAndPath, parseAddress, withoutCredentials } from "@palm/sources/internal";
import { isInside, pathInside, repositoryOf } from "../scope/paths";
import { type Scope, show } from "../scope/scope";
import type { BaselinePlace } from "../workspace/baselines";
import { baselineFile, folderIn, lockedAt, readBaseline } from "../workspace/baselines";
import { type Workspace, withBaselines } from "../workspace/workspace";
import { realFolder } from "./origin";
import { followLink } from "./pasted-link";
import type { Sources } from "./sources";

const MAX_DEPTH = 5;

/** Which baselines to read from their repositories, beside those that the lock lacks. A folder is always read. */
export interface BaselineReading {
  /** Whether one moves to the newest commit that its ref allows. Those that it extends move with it. */
  moves?(name: string): boolean;
  /** Reads the others too, at their locked commits. */
  rereads?: boolean;
}

/** The workspace with every baseline that its manifest leads to. Throws unless each one can be read. */
export async function expandBaselines(
  workspace: Workspace,
  sources: Sources,
  reading: BaselineReading = {},
): Promise<Workspace> {
  const { scope, lock, layers } = workspace;
  const manifest = layers.at(-1)?.manifest;
  if (!manifest?.extends?.length) return scope.isPersonal ? workspace : withBaselines(workspace, []);

  async function visit(
    parent: Manifest,
    above: LockedBaseline[],
    isMoving: boolean,
  ): Promise<LockedBaseline[]> {
    const visits = (parent.extends ?? []).map(async ({ source }) => {
      const chain = [...(above.at(-1)?.chain ?? []), withoutCredentials(source)];
      const [before, valid] = [
        lock.baselines?.find((one) => one.chain.join() === chain.join()),
        lockedAt(lock.baselines ?? [], chain),
      ];
      const moves = isMoving || (before !== undefined && (reading.moves?.(before.name) ?? false));
      const explain = (error: unknown): never => {
        throw unreadable(workspace, above.at(-1), source, error);
      };
      const place = await located(scope, sources, {
        source,
        parent: above.at(-1),
        locked: before,
        moves,
      }).catch(explain);
      assertEnds(above, place);
      const stands =
        valid?.pin && valid.pin.commit === place.pin?.commit && valid.root === place.root && !reading.rereads;
      const record = stands ? valid : await read(scope, sources, place, chain).catch(explain);
      return [
        ...(await visit(readBaseline(scope, record, record.manifest), [...above, record], moves)),
        record,
      ];
    });
    return (await allInOrder(visits)).flat();
  }
  return withBaselines(workspace, await visit(manifest, [], false));
}

async function located(
  scope: Scope,
  sources: Sources,
  {
    source,
    parent,
    locked,
    moves,
  }: { source: string; parent?: BaselinePlace; locked?: LockedBaseline; moves: boolean },
): Promise<BaselinePlace> {
  const address = parseAddress(source);
  if (!address) throw new PalmError("E_PARSE", "A baseline is owner/repo, a git URL or link, or ./folder.");
  if (address.type === "folder") {
    const place = parent ? folderIn(parent, address.path) : folderOf(scope, address.path);
    const isInReach =
      scope.name === "global" ||
      isInside(repositoryOf(scope.root) ?? scope.root, realFolder(scope, scope.root, place.root));
    if (place.pin || isInReach) return place;
    throw new PalmError(
      "E_USAGE",
      "It is outside the repository, so a clone would not have it. Name its git URL.",
    );
  }
  // A lock is untrusted, so its pin counts only for the repository that `extends` names.
  const isPinned = [address, address.otherwise].some(
    (one) => one?.url === locked?.pin?.url && (one?.ref ?? locked?.pin?.ref) === locked?.pin?.ref,
  );
  const pinned = isPinned ? locked?.pin : undefined;
  if (locked && pinned && !moves && address.place) return locked;
  const {
    name,
    url,
    login,
    root = "",
    ref,
  } = address.place || address.otherwise ? await followLink(address, sources) : address;
  // Without a ref in `extends`, the range that palm once chose holds, as it does for a source.
  const pin =
    pinned && !moves
      ? pinned
      : await sources.newest({ name, url, login, root, ref: ref ?? pinned?.ref, locked: pinned });
  return { name, pin, root };
}

/** A failure, at the line of `extends` that led to it. `update --to` cannot mend the ref of a baseline that is not known yet. */
function unreadable(
  { scope, disk }: Workspace,
  parent: LockedBaseline | undefined,
  source: string,
  error: unknown,
): unknown {
  if (!(error instanceof PalmError) || error instanceof Unavailable || error.code === "E_CANCELLED")
    return error;
  const text = parent?.manifest ?? disk.text(disk.real(scope.manifestPath))?.text ?? "";
  const offset = text.indexOf(source, Math.max(0, text.search(/^extends:/m)));
  const where =
    offset === -1
      ? ""
      : `${parent ? baselineFile(parent) : show(scope, scope.manifestPath)}:${lineAt(text, offset)}: `;
  const message = `${where}Cannot use the baseline ${withoutCredentials(source)}.\n${error.message}`;
  return new PalmError(error.code, message, { hint: error.hint, cause: error });
}

function folderOf(scope: Scope, typed: string): BaselinePlace {
  const root = posix.normalize(typed.replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
  return {
    name: pathInside(scope.root, realFolder(scope, scope.root, root)) ? joinPath(".", root) : root,
    root,
  };
}

function assertEnds(above: readonly BaselinePlace[], place: BaselinePlace): void {
  const idOf = ({ pin, root }: BaselinePlace): string =>
    `${pin ? (hostAndPath(pin.url) ?? pin.url) : ""} ${root}`;
  const chain = [MANIFEST_FILE, ...[...above, place].map(({ name }) => name)].join(" -> ");
  if (above.some((other) => idOf(other) === idOf(place)) || (!place.pin && place.root === "."))
    throw new PalmError("E_PARSE", `The baselines extend each other in a cycle: ${chain}.`);
  if (above.length === MAX_DEPTH)
    throw new PalmError("E_LIMIT", `Baselines go at most ${MAX_DEPTH} deep: ${chain}.`);
}

/** Some files of a baseline, by their paths from its manifest. Throws for one that it lacks. */
export async function baselineFiles(
  scope: Scope,
  sources: Sources,
  place: BaselinePlace,
  paths: readonly string[],
): Promise<Uint8Array[]> {
  const { name, pin, root } = place;
  const folder = pin ? "" : realFolder(scope, scope.root, root);
  if (!pin && !isFolder(folder)) throw new PalmError("E_NOT_FOUND", `There is no folder ${name}.`);
  const tree: Tree = pin
    ? await sources.tree({ name, url: pin.url, root, ref: pin.ref }, pin)
    : folderTree(folder, paths);
  const lacking = paths.find((path) => (tree.files.get(path) ?? "symlink") === "symlink");
  if (lacking) throw new PalmError("E_NOT_FOUND", `There is no file ${baselineFile(place, lacking)}.`);
  const contents = await tree.read(paths);
  return paths.map((path) => contentOf(contents, path));
}

async function read(
  scope: Scope,
  sources: Sources,
  place: BaselinePlace,
  chain: string[],
): Promise<LockedBaseline> {
  const [bytes = new Uint8Array()] = await baselineFiles(scope, sources, place, [MANIFEST_FILE]);
  const manifest = withoutCredentials(toLf(withoutBom(decode(bytes))));
  const [secret] = findSecrets(manifest);
  if (secret)
    throw new PalmError(
      "E_SECRET",
      `${baselineFile(place)}:${secret.line} holds a secret (${secret.name}), which the lock would copy. Write \${NAME} there.`,
    );
  const { sources: declared } = readBaseline(scope, place, manifest);
  const paths = unique(declared.flatMap(({ entries }) => entries.flatMap(patchesOf).map(([, path]) => path)));
  const contents = paths.length > 0 ? await baselineFiles(scope, sources, place, paths) : [];
  const patches = filled(
    Object.fromEntries(contents.map((patch, index) => [paths[index] ?? "", hashText(patch)])),
  );
  const record = { name: place.name, chain, pin: place.pin, root: place.root, manifest, patches };
  return { ...record, digest: digestOfBaseline(record) };
}
