import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { quietly, withTypedName } from "@palm/core/internal";
import { openRepository, parseAddress, type Repository } from "@palm/sources/internal";
import { ancestry } from "./scope/paths";

// The binary loads this file before the rest of the engine, so it imports as little as it can.

/** A first request to a source, which is under way while the rest of palm loads. */
export interface HeadStart {
  url: string;
  repository: Repository;
  /** Resolves once git has ended, however it went. */
  ended: Promise<unknown>;
}

interface Surroundings {
  cwd: string;
  home: string;
  env: Readonly<Record<string, string | undefined>>;
  signal: AbortSignal;
}

/** Starts to fetch what `install <source>` will ask for first, and resolves once git is on its way. */
export async function headStart(
  { cwd, home, env, signal }: Surroundings,
  {
    source: typed,
    names,
    all,
    root,
  }: { source: string; names: readonly string[]; all?: boolean; root?: string },
): Promise<HeadStart | undefined> {
  const address = quietly(() => parseAddress(withTypedName({ source: typed }).source));
  if (address?.type !== "git" || address.ref || address.place || address.otherwise) return undefined;
  const palmHome = resolve(cwd, env.PALM_HOME || join(home, ".palm"));
  if (quietly(() => [palmHome, ...ancestry(cwd)].some((folder) => mayHaveASay(folder, address.name))) ?? true)
    return undefined;

  // For all that a repository offers, most of its small files are needed, so they come at once.
  const wantsAll = all || names.some((name) => /^(?:\w+:)?\*+$/.test(name));
  return new Promise((started) => {
    const repository = openRepository(address.url, {
      cacheFolder: join(palmHome, "cache"),
      env,
      login: address.login,
      signal,
      timeoutMs: Number(env.PALM_GIT_TIMEOUT) * 1000 || undefined,
      onProgress: () => setImmediate(done),
    });
    const done = (): void => started({ url: address.url, repository, ended });
    const ended: Promise<void> = repository
      .refs({ tip: wantsAll && !address.root && !root ? "small" : "none" })
      .then(done, done);
  });
}

/** A manifest that has the source may pin it or lead it elsewhere, and a policy may forbid any request to it. */
function mayHaveASay(folder: string, name: string): boolean {
  const texts = ["palm.yaml", "palm.local.yaml"]
    .map((file) => join(folder, file))
    .flatMap((path) => (existsSync(path) ? readFileSync(path, "utf8").toLowerCase() : []));
  return texts.some((text) =>
    ["policy", "extends", "url", "\0", name.toLowerCase()].some((word) => text.includes(word)),
  );
}
