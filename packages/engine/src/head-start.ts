import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quietly, withTypedName } from "@palm/core/internal";
import { parseAddress, type Repository } from "@palm/sources/internal";
import type { Context } from "./context";
import { openGitSource, palmHomeOf } from "./scope/palm-home";
import { ancestry } from "./scope/paths";

// The binary loads this file before the rest of the engine, so it imports as little as it can.

/** A first request to a source, which is under way while the rest of palm loads. */
export interface HeadStart {
  url: string;
  repository: Repository;
  /** Resolves once git has ended, however it went. */
  ended: Promise<unknown>;
}

/** Starts to fetch what `install <source>` will ask for first, and resolves once git is on its way. */
export async function headStart(
  context: Context,
  {
    source: typed,
    names,
    all,
    root,
  }: { source: string; names: readonly string[]; all?: boolean; root?: string },
): Promise<HeadStart | undefined> {
  const address = quietly(() => parseAddress(withTypedName({ source: typed }).source));
  if (address?.type !== "git" || address.ref || address.place || address.otherwise) return undefined;
  const folders = [palmHomeOf(context), ...ancestry(context.cwd)];
  if (quietly(() => folders.some((folder) => mayHaveASay(folder, address.name))) ?? true) return undefined;

  // For all that a repository offers, most of its small files are needed, so they come at once.
  const wantsAll = all || names.some((name) => /^(?:\w+:)?\*+$/.test(name));
  return new Promise((started) => {
    const repository = openGitSource(
      {
        ...context,
        onProgress(progress) {
          context.onProgress?.(progress);
          setImmediate(done);
        },
      },
      address,
    );
    const done = (): void => started({ url: address.url, repository, ended });
    const ended: Promise<void> = repository
      .refs({ tip: wantsAll && !address.root && !root ? "small" : "none" })
      .then(done, done);
  });
}

/** A manifest that has the source may pin it or lead it elsewhere, and a policy may forbid any request to it. */
function mayHaveASay(folder: string, name: string): boolean {
  // The names are spelt out here, since `@palm/manifest` takes long to load.
  const texts = ["palm.yaml", "palm.local.yaml"]
    .map((file) => join(folder, file))
    .flatMap((path) => (existsSync(path) ? readFileSync(path, "utf8").toLowerCase() : []));
  return texts.some((text) =>
    ["policy", "extends", "\0", name.toLowerCase()].some((word) => text.includes(word)),
  );
}
