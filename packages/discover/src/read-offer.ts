import {
  asText,
  attempt,
  baseOf,
  FileError,
  isSafePath,
  PalmError,
  parentOf,
  unique,
} from "@palm/core/internal";
import { type InputFile, kindOf, type Reading, readAs, stemOf, type Target } from "@palm/targets";
import { type Candidate, newOffer, type Offer } from "./offer";
import type { Plugin } from "./plugins/plugin";

/** What reading a source's files needs to know of it. */
export interface Reader {
  contents: ReadonlyMap<string, Uint8Array>;
  pluginAt(root: string): Plugin | undefined;
  /** The source's. */
  name: string;
  formats: readonly Target[];
}

/** A file that the source lists, which a link may have kept out of reach. */
export function fileIn(contents: Reader["contents"], path: string, alsoBecause = ""): InputFile {
  const bytes = contents.get(path);
  if (bytes) return { path, bytes };
  throw new FileError("E_UNSAFE", `${path} is a symlink that leaves the source${alsoBecause}.`, { path });
}

/** A skill, agent or instruction. A file that cannot be read still makes an offer, which says why it cannot be installed. */
export function readDocumentOffer(
  { shape, file, home, isSecondary, isGuess }: Candidate,
  { contents, name: rootName, formats }: Reader,
): Offer[] {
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
