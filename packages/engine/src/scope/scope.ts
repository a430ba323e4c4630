import { devNull } from "node:os";
import { join, resolve, sep } from "node:path";
import { type Container, helpFor, interrupted, joinPath, own, PalmError, quietly } from "@palm/core/internal";
import { createRealPath, exists, modeOf, type ScopeState, scopeState } from "@palm/disk/internal";
import { LOCAL_LOCK_FILE, LOCK_FILE } from "@palm/lock";
import { LOCAL_MANIFEST_FILE, MANIFEST_FILE } from "@palm/manifest";
import { gitFolders } from "@palm/sources/internal";
import { asPersonal, asTarget, type Probe, TARGETS, type Target } from "@palm/targets";
import type { Context } from "../context";
import { type Caller, spell, withHints } from "../hints";
import { ignoredInstructions } from "./ignored";
import { cacheFolderOf, palmHomeOf } from "./palm-home";
import { ancestry, pathInside, repositoryOf, splitToken } from "./paths";
import { openMachine } from "./probe";
import { checkContext } from "./request";

/** The source that holds a team's own entities, beside the manifest. */
export const KIT = "./agent-kit";

/** Absolute folders by token. */
export type Homes = Readonly<Record<string, string>>;

/** The place that a command works on. */
export interface Scope extends Caller {
  /** The folder of its manifest, with symlinks resolved. */
  root: string;
  /** The way from the git root down to `root`. */
  pathInRepository: string;
  /** The folder that a token stands for here. Worked out on first use, since some take reading a harness's config. */
  home(token: string): string | undefined;
  /** The absolute form of a path as a harness's own config may spell it. */
  expand(path: string, from?: string): string;
  probe: Probe;
  /** False on Windows, and on a disk that shows every file as executable. */
  hasModes: boolean;
  /** The user's instruction files that git ignores. */
  ignored?: readonly string[];
  /** Nothing will be written, so where git cannot say what it ignores, nothing counts as ignored. */
  isGitOptional?: boolean;
  /** Its two files and its adapters are those of the personal layer. */
  isPersonal?: boolean;
  manifestPath: string;
  lockPath: string;
  state: ScopeState;
  cacheFolder: string;
  adapters: readonly Target[];
  context: Context;
}

/** With `anywhere`, the command needs no project, and so also runs in the home folder. */
export type Call = Caller["call"] & { anywhere?: boolean };

/** Runs a command in its scope, and gives whatever it throws a hint. */
export async function inScope<T>(
  context: Context,
  call: Call,
  work: (scope: Scope) => Promise<T> | T,
): Promise<T> {
  const scope = openScope(context, call);
  return withHints(scope, async () => work({ ...scope, ignored: await ignoredInstructions(scope) }));
}

function openScope(context: Context, { anywhere, ...call }: Call): Scope {
  checkContext(context);
  if (context.signal?.aborted) throw interrupted();
  const realPath = createRealPath();
  const adapters = adaptersOf(context);
  const palmHome = palmHomeOf(context);
  const [cwd, home] = [realPath(resolve(context.cwd)), realPath(context.home)];
  const notProjects = [...(isCheckout(home, cwd) ? [] : [home]), realPath(palmHome)];
  const root = context.global ? realPath(palmHome) : findRoot(cwd, notProjects);
  if (!context.global && notProjects.includes(root) && !anywhere) {
    const message =
      "The home folder is never a project. Change to a project's folder, or add -g for your own set-up:";
    const next = call.run ? { dryRun: call.dryRun, review: call.review } : helpFor("install").next;
    throw new PalmError("E_USAGE", message, { hint: spell({ name: "global", call, context }, next) });
  }
  if (context.local && context.global)
    throw new PalmError(
      "E_USAGE",
      "--local is for one project, and -g for your home folder. Give one of them.",
      helpFor(call.run ?? "install"),
    );
  const base = context.global ? "<palm>" : "";
  const repository = context.global ? undefined : repositoryOf(root);
  return {
    name: context.global ? "global" : "project",
    call,
    root,
    pathInRepository: pathInside(repository ?? root, root) ?? "",
    ...openMachine(context, { adapters, root, palmHome }),
    hasModes: context.platform !== "win32" && !showsAllAsExecutable(root),
    manifestPath: joinPath(base, MANIFEST_FILE),
    lockPath: joinPath(base, LOCK_FILE),
    state: scopeState(palmHome, root),
    cacheFolder: cacheFolderOf(context),
    adapters,
    context: withHome(context),
  };
}

/** Git finds the user's settings, and so their logins and proxies, by `HOME`. */
function withHome(context: Context): Context {
  const { env, home } = context;
  return env.HOME || home === devNull ? context : { ...context, env: { ...env, HOME: home } };
}

/** A project as its personal layer sees it. */
export function personalScope(scope: Scope): Scope {
  return {
    ...scope,
    isPersonal: true,
    manifestPath: LOCAL_MANIFEST_FILE,
    lockPath: LOCAL_LOCK_FILE,
    adapters: scope.adapters.map((target) => asPersonal(target)),
    context: { ...scope.context, local: true },
  };
}

export function adaptersOf({ adapters = [] }: Pick<Context, "adapters">): Target[] {
  if (!Array.isArray(adapters)) {
    throw new PalmError("E_USAGE", "adapters must be a list of targets from defineTarget.");
  }
  return [...new Map([...TARGETS, ...adapters.map(asTarget)].map((target) => [target.id, target])).values()];
}

/** No one makes palm's two files executable, so where both are, the disk does that. */
function showsAllAsExecutable(root: string): boolean {
  return [MANIFEST_FILE, LOCK_FILE].every(
    (name) => ((quietly(() => modeOf(join(root, name))) ?? 0) & 0o100) !== 0,
  );
}

/** Some CI systems point HOME at the checkout. palm starts no manifest in a home, so one that is there shows that. */
function isCheckout(home: string, cwd: string): boolean {
  const has = (name: string): boolean => quietly(() => exists(join(home, name))) ?? false;
  return has(MANIFEST_FILE) && has(LOCK_FILE) && (cwd === home || has(".git"));
}

/** The nearest folder with a manifest. A repository inside another project is a project of its own. */
function findRoot(cwd: string, notProjects: readonly string[]): string {
  const isRoot = (folder: string): boolean =>
    !notProjects.includes(folder) &&
    [MANIFEST_FILE, LOCAL_MANIFEST_FILE, ".git"].some((name) => exists(join(folder, name)));
  return ancestry(cwd).find(isRoot) ?? cwd;
}

/** The absolute form of a path as outputs and the lock write it. */
export function locate(scope: Scope, path: string, homes?: Homes): string {
  const [token, rest] = splitToken(path);
  if (token === undefined) return resolve(scope.root, path);
  return join(own(homes, token) ?? scope.home(token) ?? scope.root, rest);
}

/** An absolute path as the user would type it. It may go into a manifest or a command, so it has forward slashes. */
export function tilde(scope: Scope, path: string): string {
  const inHome = pathInside(scope.context.home, path);
  return inHome === undefined ? path.replaceAll(sep, "/") : `~/${inHome}`;
}

/** An absolute path for messages: from the project's root where it lies inside. */
export function showPath(scope: Scope, path: string): string {
  return (scope.name === "project" && pathInside(scope.root, path)) || tilde(scope, path);
}

/** A path for messages. */
export function show(scope: Scope, path: string): string {
  return path.startsWith("<") ? tilde(scope, locate(scope, path)) : path;
}

/** The adapters of the given ids, in the adapters' own order. */
export function targetsOf({ adapters }: Pick<Scope, "adapters">, ids: readonly string[]): Target[] {
  return adapters.filter(({ id }) => ids.includes(id));
}

/** An adapter's container as it is in this scope. */
export function containerIn({ root }: Scope, container: Container): Container {
  return { ...container, at: container.at.map((key) => (key === "<project>" ? projectKey(root) : key)) };
}

/** A harness keeps one record for all work trees and folders of a repository, under its main checkout or its bare folder. */
function projectKey(root: string): string {
  const repository = repositoryOf(root);
  const { own, common } = (repository && quietly(() => gitFolders(repository))) || {};
  const main = common && own !== common ? common.replace(/[/\\]\.git$/, "") : repository;
  return (main ?? root).replaceAll(sep, "/");
}
