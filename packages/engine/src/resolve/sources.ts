import {
  baseOf,
  cached,
  canonicalJson,
  helpFor,
  memoryTree,
  nearest,
  openFiles,
  PalmError,
  type SourceFiles,
  shortCommit,
  someOf,
  subtree,
  type Tree,
  withChanges,
} from "@palm/core/internal";
import { type Catalog, discover } from "@palm/discover/internal";
import { type Change, isFolder } from "@palm/disk/internal";
import { LOCK_FILE, type LockEntry, type Pin } from "@palm/lock";
import type { Source } from "@palm/manifest";
import {
  defaultRef,
  folderTree,
  openRepository,
  type Refs,
  type Repository,
  resolveRef,
} from "@palm/sources/internal";
import { isSourceFormat, type Target } from "@palm/targets";
import { withoutIgnored } from "../scope/ignored";
import { pathInside } from "../scope/paths";
import type { Scope } from "../scope/scope";
import { inlineContents } from "./inline";
import { withKnownModes } from "./modes";
import { type Origin, originOf } from "./origin";

/** A source at one commit, or a folder as it is now. Nothing is fetched until its contents are asked for. */
export interface OpenSource {
  name: string;
  origin: Origin;
  /** Undefined for a folder. */
  pin: Pin | undefined;
  contents(): Promise<{ files: SourceFiles; catalog: Catalog }>;
}

/** The sources of one command. Each is resolved, fetched and read once, however often the plan is made. */
export interface Sources {
  /** Opens at the `locked` pin if that is still for this URL and ref; otherwise at the newest that the ref allows. */
  open(source: Source, locked: Pin | undefined, targets?: readonly string[]): Promise<OpenSource>;
  repository(origin: { url: string; login?: string }): Promise<Repository>;
  /** Makes folders read as these changes will leave them. */
  stage(changes: readonly Change[]): void;
  /** Makes folders on Windows read with the executable bits that these entries record. */
  recall(entries: readonly LockEntry[]): void;
  /** Makes a source that the lock does not have yet open at this pin. */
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
  const { env, offline, signal, onProgress } = scope.context;
  let staged: readonly Change[] = [];
  const held = new Map<string, Pin>();
  const timeoutMs = Number(env.PALM_GIT_TIMEOUT) * 1000 || undefined;
  const repositories = new Map<string, Promise<Repository>>();
  const contents = new Map<string, ReturnType<OpenSource["contents"]>>();

  const repository: Sources["repository"] = ({ url, login }) =>
    cached(repositories, url, async () =>
      openRepository(url, {
        cacheFolder: scope.cacheFolder,
        env,
        login,
        offline,
        signal,
        timeoutMs,
        onProgress: (message) => onProgress?.({ step: "fetch", message }),
      }),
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

  async function readCommit(origin: { url: string; root: string }, pin: Pin): Promise<Tree> {
    const tree = subtree(await (await repository(origin)).tree(pin.commit), origin.root);
    if (tree.files.size > 0 || origin.root === "") return tree;
    const [submodule] = (await tree.submodules?.()) ?? [];
    // Discovery offers each submodule with the command that installs it.
    if (submodule) return tree;
    throw new PalmError("E_NOT_FOUND", `${origin.url} has no folder ${origin.root} at ${versionOf(pin)}.`, {
      next: { run: "install", source: origin.url },
    });
  }

  async function open(
    source: Source,
    locked = held.get(source.name),
    targets: readonly string[] = [],
  ): Promise<OpenSource> {
    const { name, ref, layout } = source;
    const origin = originOf(scope, source);
    // Merely knowing one more harness must not change how a source's agents and rules are read.
    const isRead = ({ id }: Target): boolean => isSourceFormat(id) || targets.includes(id);
    const formats = scope.adapters.map((target) =>
      isRead(target) ? target : { ...target, agents: undefined, instructions: undefined },
    );
    const opened = (path: string, readTree: () => Promise<Tree>, pin?: Pin): OpenSource => {
      const read = async (): ReturnType<OpenSource["contents"]> => {
        const files = await openFiles(await readTree());
        const isProject = !pin && (pathInside(path, scope.root) === "" || files.tree.files.has(LOCK_FILE));
        const catalog = await discover(files, { name: baseOf(path), layout, formats, isProject });
        return { files, catalog };
      };
      const key = canonicalJson([origin, pin?.commit, layout, scope.adapters.map(isRead)]);
      return { name, origin, pin, contents: () => cached(contents, key, read) };
    };
    if (origin.type === "inline")
      return { name, origin, pin: undefined, contents: () => inlineContents(scope, source, asCloned(name)) };
    if (origin.type === "folder") return opened(origin.folder, () => readFolder(name, origin.folder));
    const { url, root } = origin;
    const pin = isPinFor(locked, url, ref) ? locked : await newestPin(source, url, await repository(origin));
    return opened(root || url.replace(/(\.git)?\/?$/, ""), () => readCommit(origin, pin), pin);
  }

  return {
    open,
    repository,
    stage(changes) {
      staged = changes;
    },
    recall(entries) {
      recalled = entries;
    },
    hold: (name, pin) => void held.set(name, pin),
  };
}

export function isPinFor(pin: Pin | undefined, url: string, ref: string | undefined): pin is Pin {
  return pin !== undefined && pin.url === url && (ref ?? pin.ref) === pin.ref;
}

async function newestPin(source: Source, url: string, repository: Repository): Promise<Pin> {
  const refs = await repository.refs();
  const ref = source.ref ?? defaultRef(refs);
  if (ref === undefined) throw new PalmError("E_SOURCE", `${url} is empty: it has no commits.`);
  const resolved = resolveRef(refs, ref);
  if (!resolved) throw missingRef(source, url, refs);
  const isAbbreviated = resolved.commit.length < 40;
  const commit = isAbbreviated ? await repository.fetch(resolved.commit) : resolved.commit;
  return { url, ref, tag: resolved.tag, commit };
}

function missingRef({ name, ref = "", url: declaredUrl }: Source, url: string, refs: Refs): PalmError {
  const names = [...refs.branches.keys(), ...[...refs.tags.keys()].reverse()];
  const [guess = refs.defaultBranch ?? ""] = nearest(ref, names, 1);
  const message = `${name} has no tag, branch or version "${ref}". It has ${someOf(names, 8)}.`;
  return new PalmError("E_NOT_FOUND", message, {
    next: { run: "install", source: `${declaredUrl ? url : name}#${guess}` },
  });
}

/** How messages name a pin: by its tag, or by the start of its commit. */
export function versionOf(pin: Pin | undefined): string | undefined {
  return pin && (pin.tag ?? shortCommit(pin.commit));
}
