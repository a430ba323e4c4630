import { attempt, baseOf, groupBy, PalmError, portableName, type Server } from "@palm/core/internal";
import { referenceSecrets } from "@palm/guard/internal";
import { nameProblem, type Reading, readAs, remoteInvocations } from "@palm/targets";
import { type Candidate, newOffer, type Offer } from "./offer";
import { fileIn, type Reader } from "./read-offer";

/** One offer per server, or for a file that cannot be read. A plugin that defines a name once for each harness offers its first. */
export function readServers(
  candidates: readonly Candidate[],
  { contents, pluginAt, formats }: Reader,
): Offer[] {
  const offers = candidates.flatMap(({ shape, file, home: root, isSecondary }) => {
    const manifest = pluginAt(root)?.manifests.find(({ path }) => path === file);
    const config = manifest && { mcpServers: manifest.data.mcpServers ?? {} };
    const readings = attempt(() => readAs(fileIn(contents, file), { shape, formats, root, config }));
    const found =
      readings instanceof PalmError
        ? [newOffer({ kind: "mcp", name: portableName(baseOf(file)), path: file, root, problem: readings })]
        : readings.map((reading) => serverOffer(reading as Reading<Server>));
    return found.map((offer) => ({ ...offer, isUnlisted: isSecondary }));
  });
  const namesakes = groupBy(offers, ({ root, name, isUnlisted }) => `${root} ${name} ${isUnlisted}`);
  return [...namesakes.values()].map(([first, ...rest]) => ({
    ...first,
    copies: rest.map(({ path }) => path),
  }));
}

export function serverOffer(reading: Reading<Server>): Offer {
  const { entity, declared = "", invocations } = reading;
  const { kind, name, path, root, description } = entity;
  const base = { kind, name: name || declared, aliases: name === declared ? [] : [declared], path, root };
  const problem = nameProblem(path, reading) ?? reading.problem;
  if (problem) return newOffer({ ...base, problem });
  // A placeholder becomes a variable when the server is installed.
  const isProgram = invocations.length + remoteInvocations(referenceSecrets(entity).server).length > 0;
  return newOffer({ ...base, description, isProgram, content: { entity, notes: [] } });
}
