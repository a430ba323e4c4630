import {
  asText,
  attempt,
  baseOf,
  decode,
  isSafeName,
  isSafePath,
  type Kind,
  PalmError,
  parentOf,
  portableName,
  readMarkdown,
  unique,
} from "@palm/core";
import { declaredName, type InputFile, readAgent, readCommand, readInstruction, stemOf } from "@palm/targets";
import type { Candidate } from "./conventions";
import type { Loaded, Offer, Shape } from "./offer";

interface Reading {
  name: string;
  /** The name in its frontmatter. */
  declared?: string;
  description?: string;
  content?: Loaded;
}

const KIND_OF: Record<Shape, Kind> = {
  skill: "skill",
  command: "skill",
  agent: "agent",
  instruction: "instruction",
};

/** `plainName` is that of its file or folder. */
const READERS: Record<Shape, (file: InputFile, plainName: string) => Reading> = {
  skill({ path, bytes }, plainName) {
    const { data } = readMarkdown(decode(bytes), path);
    const declared = declaredName(data, path);
    const preferred = declared !== undefined && isSafeName(declared) ? declared : plainName;
    const name = portableName(preferred) || portableName(declared ?? "");
    return { name, declared, description: asText(data.description) };
  },
  command: (file, plainName) => fromContent(readCommand(file, portableName(plainName))),
  agent(file) {
    const entity = readAgent(file);
    return { ...fromContent({ entity, notes: [] }), declared: entity.title };
  },
  instruction: (file) => fromContent({ entity: readInstruction(file), notes: [] }),
};

function fromContent(content: Loaded): Reading {
  return { name: content.entity.name, description: content.entity.description, content };
}

/** A file that cannot be read still makes an offer, which says why it cannot be installed. */
export function readOffer(candidate: Candidate, bytes: Uint8Array | undefined, sourceName: string): Offer {
  const { shape, file } = candidate;
  const path = shape === "skill" ? parentOf(file) : file;
  const plainName = shape === "skill" ? baseOf(path || sourceName) : stemOf(file);
  const reading = attempt(() => {
    if (!bytes) throw new PalmError("E_UNSAFE", `${file} is a symlink that leaves the source.`);
    const read = READERS[shape]({ path: file, bytes }, plainName);
    if (isSafeName(read.name) && isSafePath(file)) return read;
    throw new PalmError("E_UNSAFE", `${file} has no name that is one safe path segment.`);
  });
  const base = { kind: KIND_OF[shape], path, isUnlisted: false };
  if (reading instanceof PalmError) {
    return { ...base, name: plainName, reference: plainName, aliases: [], problem: reading };
  }
  const { name, declared, description, content } = reading;
  const aliases = unique([plainName, declared ?? name]).filter((alias) => alias !== name);
  return { ...base, name, reference: name, aliases, description, content };
}
