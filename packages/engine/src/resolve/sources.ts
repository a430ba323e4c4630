import {
  baseOf,
  cached,
  canonicalJson,
  encode,
  helpFor,
  memoryTree,
  openFiles,
  PalmError,
  type SourceFiles,
  subtree,
  type Tree,
  withChanges,
} from "@palm/core/internal";
import { type Catalog, discover } from "@palm/discover/internal";
import { type Change, isFolder } from "@palm/disk/internal";
import { LOCK_FILE, type LockEntry, type Pin } from "@palm/lock";
import { MANIFEST_FILE } from "@palm/manifest";
import { folderTree, MissingCommit, RemoteError, type Repository } from "@palm/sources/internal";
import { isSourceFormat, type Target } from "@palm/targets";
import { withoutIgnored } from "../scope/ignored";
import { openGitSource } from "../scope/palm-home";
import { pathInside } from "../scope/paths";
import type { Scope } from "../scope/scope";
import type { IndirectSource } from "../workspace/dependencies";
import { declaredCatalog, inlineContents } from "./inline";
import { withKnownModes } from "./modes";
import { isFolderHere, type Origin, originOf } from "./origin";
import { type Followed, isPinFor, lostCommit, missingCommitRef, newestPin, versionOf } from "./pins";
import { rememberSource } from "./remembered";

/** A source at one commit, or a folder as it is now. Nothing is fetched until its contents are asked for. */
export interface OpenSource {
  name: string;
  origin: Origin;
  /** Undefined for a folder. */
  pin: Pin | undefined;
  /** With `changes`, as a patch leaves it. */
  contents(changes?: Parameters<typeof withChanges>[1]): Promise<{ files: SourceFiles; catalog: Catalog }>;
}

/** The sources of one command. Each is resolved, fetched and read once, however often the plan is made. */
export interface Sources {
  /** Opens at the `locked` pin if that is still for this URL and ref; otherwise at the newest that the ref allows. */
  open(source: IndirectSource, locked: Pin | undefined, targets?: readonly string[]): Promise<OpenSource>;
  repository(origin: { url: string; login?: string }): Promise<Repository>;
  /** A git source's files at one commit, without a look at what they offer. */
  tree(source: Followed, pin: Pin): Promise<Tree>;
  /** The newest commit that a git source's ref allows. */
  newest(source: Followed & { login?: string }): Promise<Pin>;
  /** Makes folders read as these changes will leave them. */
  stage(changes: readonly Change[]): void;
  /** Makes folders on Windows read with the executable bits that these entries record. */
  recall(entries: readonly LockEntry[]): void;
  /** Makes a source open at this pin when it is given none. */
  hold(name: string, pin: Pin): void;
}

/** `readsIgnored` is for telling whether a locked entry was rendered from files that git ignores. */
export function createSources(scope: Scope, { readsIgnored = false } = {}): Sources {
  let recalled: readonly LockEntry[] = [];
  const asCloned =
    (name: string) =>
    async (folder: string, tree: Tree): Promise<Tree> => {
      const locked = recalled.filter(({ source }) => source === name);
      return withKnownModes(
        scope,
        folder,
        readsIgnored ? tree : await withoutIgnored(scope, folder, tree),
        locked,
      );
    };
  const { headStart } = scope.context;
  let staged: readonly Change[] = [];
  const held = new Map<string, Pin>();
  const repositories = new Map<string, Promise<Repository>>();
  const contents = new Map<string, ReturnType<OpenSource["contents"]>>();

  const repository: Sources["repository"] = ({ url, login }) =>
    cached(repositories, url, async () =>
      headStart?.url === url
        ? (headStart.repository as Repository)
        : openGitSource(scope.context, { url, login }),
    );

  async function readFolder(name: string, folder: string): Promise<Tree> {
    const inside = staged.filter(({ path }) => pathInside(folder, path));
    const changes = new Map(inside.map(({ path, content }) => [pathInside(folder, path) ?? "", content]));
    const onDisk = isFolder(folder) ? folderTree(folder) : undefined;
    const all = changes.size > 0 ? withChanges(onDisk ?? memoryTree({}), changes) : onDisk;
    if (!all) throw new PalmError("E_NOT_FOUND", `There is no folder ${name}.`, helpFor("install"));
    const tree = await asCloned(name)(folder, all);
    if (tree.files.size > 0 || all.files.size === 0) return tree;
    const message = `Git ignores all of ${name}, and palm copies no ignored file to a place that git tracks. Narrow the rule, or install it for yourself with -g.`;
    throw new PalmError("E_SOURCE", message);
  }

  async function newest(source: Followed): Promise<Pin> {
    const remote = await repository(source);
    return newestPin(source, remote).catch(async (error: unknown) => {
      if (error instanceof MissingCommit) throw missingCommitRef(source, await remote.refs());
      const isAbsent = error instanceof RemoteError && ["E_NOT_FOUND", "E_SOURCE"].includes(error.code);
      if (!isAbsent || source.locked || !isFolderHere(scope, source.name)) throw error;
      throw new PalmError(
        error.code,
        `${error.message}\nFor the folder of that name here, write ./${source.name}.`,
        error,
      );
    });
  }

  async function readCommit(origin: Followed, pin: Pin): Promise<Tree> {
    const remote = await repository(origin);
    const explain = async (error: unknown): Promise<never> => {
      throw error instanceof MissingCommit ? lostCommit(scope, origin, pin, await remote.refs()) : error;
    };
    const whole = await remote.tree(pin.commit).catch(explain);
    const tree = subtree({ ...whole, read: (paths) => whole.read(paths).catch(explain) }, origin.root);
    if (tree.files.size > 0 || origin.root === "") return tree;
    const [submodule] = (await tree.submodules?.()) ?? [];
    // Discovery offers each submodule with the command that installs it.
    if (submodule) return tree;
    throw new PalmError("E_NOT_FOUND", `${origin.url} has no folder ${origin.root} at ${versionOf(pin)}.`, {
      next: { run: "install", source: origin.url },
    });
  }

  async function open(
    source: IndirectSource,
    locked = held.get(source.name),
    targets: readonly string[] = [],
  ): Promise<OpenSource> {
    const { name, ref, layout, listing } = source;
    const origin = originOf(scope, source);
    // Merely knowing one more harness must not change how a source's agents and rules are read.
    const isRead = ({ id }: Target): boolean => isSourceFormat(id) || targets.includes(id);
    const formats = scope.adapters.map((target) =>
      isRead(target) ? target : { ...target, agents: undefined, instructions: undefined },
    );
    const opened = (path: string, readTree: () => Promise<Tree>, pin?: Pin): OpenSource => {
      const read: OpenSource["contents"] = async (changes) => {
        const tree = await readTree();
        const all = new Map([
          ...(listing ? [[listing.path, { bytes: encode(listing.text) }] as const] : []),
          ...(changes ?? []),
        ]);
        const files = await openFiles(all.size > 0 ? { ...tree, ...withChanges(tree, all) } : tree);
        if (baseOf(name) === MANIFEST_FILE) return { files, catalog: declaredCatalog(scope, source) };
        const isProject = !pin && (pathInside(path, scope.root) === "" || files.tree.files.has(LOCK_FILE));
        const catalog = await discover(files, { name: baseOf(path), layout, formats, isProject });
        if (pin && origin.type === "git" && all.size === 0 && !layout)
          rememberSource(scope, origin.root, pin);
        return { files, catalog };
      };
      const key = canonicalJson([
        origin,
        pin?.commit,
        layout,
        listing,
        scope.adapters.map(isRead),
        baseOf(name) === MANIFEST_FILE,
      ]);
      return {
        name,
        origin,
        pin,
        contents: (changes) => (changes ? read(changes) : cached(contents, key, () => read())),
      };
    };
    if (origin.type === "inline")
      return { name, origin, pin: undefined, contents: () => inlineContents(scope, source, asCloned(name)) };
    if (origin.type === "folder") return opened(origin.folder, () => readFolder(name, origin.folder));
    const { url, root } = origin;
    const followed = { ...origin, name, ref, locked };
    const pin = isPinFor(locked, url, ref) ? locked : await newest(followed);
    return opened(root || url.replace(/(\.git)?\/?$/, ""), () => readCommit(followed, pin), pin);
  }

  return {
    open,
    newest,
    repository,
    tree: readCommit,
    stage(changes) {
      staged = changes;
    },
    recall(entries) {
      recalled = entries;
    },
    hold: (name, pin) => void held.set(name, pin),
  };
}
