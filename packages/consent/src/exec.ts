import {
  canonicalJson,
  defined,
  type Exec,
  type Invocation,
  mapValues,
  partsOf,
  sortBy,
} from "@palm/core/internal";
import { hashValue, sha256 } from "@palm/core/internal/hash";

/** In a skill's or agent's `exec`, a path that starts so is in the source, outside the entity's own folder. @beta */
export const OUTSIDE = "../";

/** An invocation as the lock may hold it: a literal value could be private, so only its digest is kept. @beta */
export function sealed(invocation: Invocation): Invocation {
  const seal = (map: Record<string, string> | undefined): Record<string, string> | undefined =>
    map &&
    mapValues(map, (value) => (partsOf(value).some(({ type }) => type !== "text") ? value : sha256(value)));
  return { ...invocation, ...defined({ env: seal(invocation.env), headers: seal(invocation.headers) }) };
}

export function execOf(invocations: readonly Invocation[], root: string, files: Exec["files"]): Exec {
  const unit = {
    version: 1 as const,
    commands: sortBy(invocations.map(sealed), canonicalJson),
    root,
    files: sortBy(files, ({ path }) => path),
  };
  return { ...unit, hash: hashOfExec(unit) };
}

/**
 * The hash that a user trusts. Trust in existing locks depends on this encoding, so it never changes;
 * another would be a new `version`.
 */
export function hashOfExec({ version, commands, root, files }: Omit<Exec, "hash">): string {
  return hashValue({
    version,
    commands: sortBy(commands, canonicalJson),
    root,
    files: sortBy(files, ({ path }) => path).map(({ path, hash, executable }) => [path, hash, executable]),
  });
}
