import {
  canonicalJson,
  decode,
  defined,
  type Entity,
  type Exec,
  type Handler,
  type Invocation,
  mapValues,
  partsOf,
  sortBy,
} from "@palm/core/internal";
import { hashValue, sha256 } from "@palm/core/internal/hash";
import {
  embeddedInvocations,
  invocationsOfKeys,
  invocationsOfServer,
  isLoadedInSkill,
  parseAgentFile,
  runsCode,
  skillInvocations,
} from "@palm/targets";

/** In a skill's or agent's `exec`, a path that starts so is in the source, outside the entity's own folder. */
export const OUTSIDE = "../";

/** Everything that an entity makes a harness run. An entity with any is a program. */
export function invocationsOf(entity: Entity): Invocation[] {
  switch (entity.kind) {
    case "hook":
      return entity.variants.flatMap(({ format, handlers }) =>
        handlers.filter(runsCode).map((handler) => invocationOf(handler, format)),
      );
    case "mcp":
      return [...invocationsOfServer(entity), ...invocationsOfKeys(entity)];
    case "agent":
      return embeddedInvocations(parseAgentFile({ path: entity.path, bytes: entity.original }), "agent");
    case "skill":
      return (
        entity.files
          .filter(({ path }) => isLoadedInSkill(path))
          // A render takes stray shell out of the skill's own SKILL.md, and leaves a nested one as it is.
          .flatMap(({ path, bytes }) =>
            skillInvocations({ path, text: decode(bytes) }, { runsStrays: path !== "SKILL.md" }),
          )
      );
    case "instruction":
      return [];
  }
}

export function invocationOf(
  { timeoutSeconds: _, options: __, ...invocation }: Handler,
  variant: string,
): Invocation {
  return { ...invocation, variant };
}

/** An invocation as the lock may hold it: a literal value could be private, so only its digest is kept. */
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
