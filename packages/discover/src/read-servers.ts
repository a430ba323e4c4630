import {
  attempt,
  baseOf,
  isSafeName,
  type JsonObject,
  PalmError,
  portableName,
  uniqueBy,
} from "@palm/core/internal";
import { referenceSecrets } from "@palm/guard/internal";
import { definitionsIn, invocationsOfServer, readServer, remoteInvocations, serverName } from "@palm/targets";
import { parseConfig } from "./config";
import { type Candidate, newOffer, type Offer } from "./offer";
import type { Plugin } from "./plugins/plugin";

/**
 * One offer per server, or for a file that cannot be read. A plugin that defines a name once for each harness offers
 * its first.
 */
export function readServers(
  candidates: readonly Candidate[],
  contents: ReadonlyMap<string, Uint8Array>,
  pluginAt: (root: string) => Plugin | undefined,
): Offer[] {
  const offers = candidates.flatMap(({ file, home, isSecondary }) => {
    const manifest = pluginAt(home)?.manifests.find(({ path }) => path === file);
    const config = manifest
      ? { mcpServers: manifest.data.mcpServers ?? {} }
      : parseConfig(file, contents.get(file));
    const place = { path: file, root: home };
    const found =
      config instanceof PalmError
        ? [newOffer({ kind: "mcp", name: portableName(baseOf(file)), ...place, problem: config })]
        : definitionsIn(config).map(([name, definition]) => serverOffer(name, definition, place));
    return found.map((offer) => ({ ...offer, isUnlisted: isSecondary }));
  });
  const keyOf = ({ root, name, isUnlisted }: Offer): string => `${root} ${name} ${isUnlisted}`;
  return uniqueBy(offers, keyOf).map((offer) => {
    return {
      ...offer,
      copies: offers
        .filter((other) => other !== offer && other.name === offer.name && keyOf(other) === keyOf(offer))
        .map(({ path }) => path),
    };
  });
}

export function serverOffer(
  written: string,
  definition: JsonObject,
  place: { path: string; root: string },
): Offer {
  const name = serverName(written);
  const base = {
    kind: "mcp" as const,
    name: name || written,
    aliases: name === written ? [] : [written],
    ...place,
  };
  if (!isSafeName(name) || /(^|[/\\])\.\.([/\\]|$)/.test(written)) {
    return newOffer({
      ...base,
      problem: new PalmError(
        "E_UNSAFE",
        `${place.path} has a server whose name is not one safe path segment.`,
      ),
    });
  }
  const entity = attempt(() => readServer(written, definition, place));
  if (entity instanceof PalmError) return newOffer({ ...base, problem: entity });
  // A placeholder becomes a variable when the server is installed.
  const requests = remoteInvocations(referenceSecrets(entity).server);
  const isProgram = invocationsOfServer(entity).length + requests.length > 0;
  return newOffer({ ...base, description: entity.description, isProgram, content: { entity, notes: [] } });
}
