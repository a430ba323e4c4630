import {
  type Container,
  isSameJson,
  type Json,
  type Note,
  quietly,
  someOf,
  warning,
} from "@palm/core/internal";
import type { SharedEntry } from "@palm/merge";
import { definitionsIn, placesIn, readServer, serverFilesOf } from "@palm/targets";
import { ignoredAmong } from "../scope/ignored";
import type { Workspace } from "../workspace/workspace";
import { serverText } from "./programs";

/** A project file with servers, which a harness stops reading once the file `real` exists. */
export interface HiddenServers {
  real: string;
  /** The two files, as shown. */
  path: string;
  hidden: string;
  target: string;
  container: Container;
  /** A private one is in a file that git ignores, or holds a secret, so a copy could publish it. */
  servers: { key: string; value: Json; isPrivate: boolean }[];
}

/** Finds those files, whatever the project's targets: one that is there shows that someone uses its harness. */
export async function findHiddenServers({ scope, disk }: Workspace): Promise<HiddenServers[]> {
  const files = scope.name === "project" ? serverFilesOf(scope.adapters) : [];
  const found = files.map(
    async ({ hides, places, format: { container }, target }): Promise<HiddenServers[]> => {
      const path = placesIn(places.project)[0]?.path;
      if (hides === undefined || path === undefined) return [];
      // The harness can read no server from a file that palm cannot.
      const [real, hidden] = quietly(() => [disk.real(path), disk.real(hides)]) ?? [];
      if (!real || !hidden || real === hidden) return [];
      const definitions = definitionsIn(quietly(() => disk.shared(hidden, container.format).valueAt([])));
      if (definitions.length === 0) return [];
      const isIgnored = (await ignoredAmong(scope, [hidden])).size > 0;
      const servers = definitions.map(([key, value]) => {
        const secrets = quietly(() => serverText(readServer(key, value, { path: hides, root: "" })).secrets);
        return { key, value, isPrivate: isIgnored || secrets?.length !== 0 };
      });
      return [{ real, path, hidden: hides, target: target.id, container, servers }];
    },
  );
  return (await Promise.all(found)).flat();
}

/** The entries of the file in front that are copies of hidden servers. */
export function copiesAmong(entries: readonly SharedEntry[], { servers }: HiddenServers): SharedEntry[] {
  return entries.filter(({ id, value }) =>
    servers.some((one) => one.key === id && isSameJson(one.value, value)),
  );
}

/** The hidden servers that palm can copy, and that the file in front lacks. */
export function missingAmong(names: readonly string[], { servers }: HiddenServers): HiddenServers["servers"] {
  return servers.filter(({ key, isPrivate }) => !isPrivate && !names.includes(key));
}

/** A warning for the servers that have no equal among the entries of the file in front. */
export function hiddenServerNotes(entries: readonly SharedEntry[], file: HiddenServers): Note[] {
  const { path, hidden, target, servers } = file;
  const copied = copiesAmong(entries, file).map(({ id }) => id);
  const names = servers.map(({ key }) => key).filter((key) => !copied.includes(key));
  const message = `${path} hides ${someOf(names)} in your ${hidden}, which is read only where there is no ${path}.`;
  const fix = `Move the servers of ${hidden} into ${path}.`;
  return names.length > 0 ? [warning("hidden-file", message, { target, path, fix })] : [];
}
