import {
  asObject,
  asText,
  attempt,
  baseOf,
  contentOf,
  FileError,
  groupBy,
  isObject,
  isSafePath,
  PalmError,
  parentOf,
  portableName,
  quietly,
  type Server,
  unique,
} from "@palm/core/internal";
import { referenceSecrets } from "@palm/guard/internal";
import {
  type InputFile,
  kindOf,
  nameProblem,
  parseConfig,
  type Reading,
  readAs,
  remoteInvocations,
  stemOf,
  type Target,
  WRAPPERS,
} from "@palm/targets";
import { type Candidate, newOffer, type Offer } from "./offer";
import type { Plugin } from "./plugins/find";

/** What reading a source's files needs to know of it. */
export interface Reader {
  contents: ReadonlyMap<string, Uint8Array>;
  /** Several entries of a marketplace may share a folder. */
  pluginsAt(root: string): readonly Plugin[];
  /** The source's name. */
  name: string;
  formats: readonly Target[];
  /** Whether palm installs into the source's own folder. */
  isProject?: boolean;
}

/** A file that the source lists, which a link may have kept out of reach. */
export function fileIn(contents: Reader["contents"], path: string, alsoBecause = ""): InputFile {
  if (contents.has(path)) return { path, bytes: contentOf(contents, path) };
  throw new FileError("E_UNSAFE", `${path} is a symlink that leaves the source${alsoBecause}.`, { path });
}

/** Skills, agents or instructions. A file that cannot be read still makes an offer, which says why it cannot be installed. */
export function readDocuments(candidates: readonly Candidate[], reader: Reader): Offer[] {
  return candidates.flatMap((candidate) => readDocument(candidate, reader));
}

function readDocument(candidate: Candidate, { contents, name: rootName, formats }: Reader): Offer[] {
  const { shape, file, home, isSecondary, isGuess } = candidate;
  const isFolder = shape === "skill";
  const path = isFolder ? parentOf(file) : file;
  const plainName = isFolder ? baseOf(path || rootName) : stemOf(file);
  const base = { kind: kindOf(shape), path, root: home, isUnlisted: isSecondary };
  const readings = attempt(() =>
    readAs(fileIn(contents, file, ", or has lost its content"), { shape, formats, rootName }),
  );
  if (readings instanceof PalmError)
    return isGuess ? [] : [newOffer({ ...base, name: plainName, problem: readings })];
  return readings
    .filter((reading) => !isGuess || declaresAgent(reading))
    .map(({ entity, notes, declared, invocations, problem }) => {
      const unsafe = isSafePath(file)
        ? undefined
        : new PalmError("E_UNSAFE", `${file} has no name that is one safe path segment.`);
      if (problem ?? unsafe) return newOffer({ ...base, name: plainName, problem: problem ?? unsafe });
      const { name, description } = entity;
      const aliases = unique([plainName, declared ?? name]).filter((alias) => alias !== name);
      const content = isFolder ? undefined : { entity, notes };
      return newOffer({ ...base, name, aliases, description, content, isProgram: invocations.length > 0 });
    });
}

/** A blog post has a title and a description. An agent has a name too. */
function declaresAgent({ markdown: { data } = { data: {}, body: "" } }: Reading): boolean {
  return [data.name, data.description].every(asText) && !("title" in data);
}

/** One offer per server, or for a file that cannot be read. A plugin that defines a name once for each harness offers its first. */
export function readServers(candidates: readonly Candidate[], reader: Reader): Offer[] {
  const { contents, pluginsAt, formats } = reader;
  const conventional = candidates.filter(({ isCollected }) => !isCollected);
  const offers = conventional.flatMap(({ shape, file, home: root, isSecondary }) => {
    const written = pluginsAt(root).flatMap(({ manifests }) => manifests.filter(({ path }) => path === file));
    const servers = written.toReversed().flatMap(({ data }) => Object.entries(asObject(data.mcpServers)));
    const config = written.length > 0 ? { mcpServers: Object.fromEntries(servers) } : undefined;
    const readings = attempt(() => readAs(fileIn(contents, file), { shape, formats, root, config }));
    const found =
      readings instanceof PalmError
        ? [newOffer({ kind: "mcp", name: portableName(baseOf(file)), path: file, root, problem: readings })]
        : readings.map((reading) => serverOffer(reading as Reading<Server>));
    return found.map((offer) => ({ ...offer, isUnlisted: isSecondary }));
  });
  const namesakes = groupBy(offers, ({ root, name, isUnlisted }) => `${root} ${name} ${isUnlisted}`);
  return [
    ...[...namesakes.values()].map(([first, ...rest]) => ({
      ...first,
      copies: rest.map(({ path }) => path),
    })),
    ...candidates
      .filter(({ isCollected }) => isCollected)
      .flatMap((candidate) => readCollectedServers(candidate, reader)),
  ];
}

/** Much other JSON has maps with a `url`, so a file in a collection counts only if a key says that they are servers. */
function readCollectedServers(
  { shape, file, home: root, isSecondary }: Candidate,
  { contents, formats }: Reader,
): Offer[] {
  const config = quietly(() => parseConfig(fileIn(contents, file)));
  if (!WRAPPERS.some((key) => isObject(config?.[key]))) return [];
  return readAs(fileIn(contents, file), { shape, formats, root, config })
    .filter(({ problem }) => !problem)
    .map((reading) => serverOffer(reading as Reading<Server>))
    .map((offer, _, all) => {
      // A collection's README calls a server by its file.
      const byFile = all.length === 1 ? [baseOf(file).replace(/\.\w+$/, "")] : [];
      return { ...offer, aliases: [...offer.aliases, ...byFile], isUnlisted: isSecondary };
    });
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
