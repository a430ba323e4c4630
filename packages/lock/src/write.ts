import { below, type Exec, filled, groupBy, sortBy, uniqueBy } from "@palm/core/internal";
import { assetsOf, LOCKFILE_VERSION, type Lock, type LockEntry, type LockedFile } from "./lock";
import { printYaml } from "./print";

const HEADER = "# Written by palm. Commit it with palm.yaml, and do not edit it.\n";

/** The same lock gives the same bytes on every machine. */
export function writeLock(lock: Lock): string {
  const sources = sortBy(lock.sources, ([name]) => name).map(([name, { url, ref, tag, commit }]) => {
    return [name, { url, ref, tag, commit }] as const;
  });
  const shared = sortBy(lock.shared, ([path]) => path).map(
    ([path, { created, keep, nulls, added, blank }]) => {
      return [
        path,
        {
          created: created || undefined,
          keep: filled(keep?.toSorted() ?? []),
          nulls: mapOf(sortBy(Object.entries(nulls ?? {}), ([pointer]) => pointer)),
          added: filled(created ? [] : (added ?? [])),
          blank: (blank && !created) || undefined,
        },
      ] as const;
    },
  );
  const entries = sortBy(lock.entries, ({ kind, name }) => `${kind}:${name}`).map(storeEntry);
  return (
    HEADER +
    printYaml({
      lockfileVersion: LOCKFILE_VERSION,
      sources: mapOf(sources),
      entries: filled(entries),
      shared: mapOf(shared),
    })
  );
}

function storeEntry(entry: LockEntry): object {
  const implied = new Set(assetsOf(entry).map(({ path }) => path));
  const outputs = sortBy(
    entry.outputs.filter(({ path }) => !implied.has(path)),
    (output) => {
      return output.type === "file" ? output.path : `${output.path}\n${output.at}\n${output.id}`;
    },
  );
  const files = outputs.filter((output) => output.type === "file");
  const fragments = outputs.filter((output) => output.type === "fragment");
  return {
    kind: entry.kind,
    name: entry.name,
    source: entry.source,
    from: entry.from,
    path: entry.path,
    targets: entry.targets,
    at: entry.at,
    enabled: entry.enabled,
    switches: filled(entry.switches ?? []),
    subfolders: mapOf(sortBy(Object.entries(entry.subfolders ?? {}), ([id]) => id)),
    activation: entry.activation,
    oversized: entry.oversized || undefined,
    inputs: entry.inputs,
    renderer: entry.renderer,
    digest: entry.digest,
    through: filled(entry.through ?? []),
    members: entry.members,
    variables: filled(entry.variables ?? []),
    scripts: entry.scripts,
    exec: entry.exec && storeExec(entry.exec),
    trust: entry.trust,
    folders: filled(storeFolders(files.filter(({ folder }) => folder !== undefined))),
    files: mapOf(
      files.filter(({ folder }) => folder === undefined).map((file) => [file.path, recordOf(file)]),
    ),
    fragments: filled(
      fragments.map(({ path, at, id, hash, adopted }) => {
        return { file: path, at: at || undefined, id, hash, adopted: adopted || undefined };
      }),
    ),
  };
}

/** `id` is for the reader of a diff. The hash covers the fields that it is made of. */
function storeExec({ version, commands, root, files, hash }: Exec): object {
  return {
    version,
    commands: commands.map(
      ({ type, variant, event, matcher, command, args, cwd, env, headers, call, ...rest }) => ({
        id: event === undefined ? type : `${event}//${matcher ?? "-"}`,
        command,
        args,
        type: type === "command" ? undefined : type,
        variant,
        event,
        matcher,
        if: rest.if,
        cwd,
        env: mapOf(sortBy(Object.entries(env ?? {}), ([name]) => name)),
        headers: mapOf(sortBy(Object.entries(headers ?? {}), ([name]) => name)),
        call,
      }),
    ),
    closure:
      files.length > 0 || root
        ? { root: root || ".", files: new Map(files.map((file) => [file.path, recordOf(file)])) }
        : undefined,
    hash,
  };
}

/** States a file once for all the folders that hold it. */
function storeFolders(files: readonly LockedFile[]): object[] {
  const inside = (file: LockedFile): string => below(file.path, file.folder ?? "");
  const copies = [...groupBy(files, (file) => `${inside(file)}\n${recordOf(file)}`).values()].map((same) => ({
    at: uniqueBy(same, ({ path }) => path).map(({ folder }) => folder),
    file: [inside(same[0]), recordOf(same[0])] as const,
  }));
  return sortBy(
    groupBy(copies, ({ at }) => at.join("\n")),
    ([key]) => key,
  ).map(([, group]) => ({
    at: group[0].at,
    files: mapOf(
      sortBy(
        group.map(({ file }) => file),
        ([path]) => path,
      ),
    ),
  }));
}

function recordOf({
  hash,
  executable,
  adopted,
}: Pick<LockedFile, "hash" | "executable" | "adopted">): string {
  return `${hash}${executable ? " executable" : ""}${adopted ? " adopted" : ""}`;
}

// A Map keeps its order for keys such as `1`, where an object would not.
function mapOf<T>(pairs: readonly (readonly [string, T])[]): Map<string, T> | undefined {
  return pairs.length > 0 ? new Map(pairs) : undefined;
}
