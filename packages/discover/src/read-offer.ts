import {
  asText,
  attempt,
  baseOf,
  decode,
  isSafeName,
  isSafePath,
  PalmError,
  parentOf,
  portableName,
  readMarkdown,
  unique,
} from "@palm/core/internal";
import {
  declaredName,
  embeddedInvocations,
  type InputFile,
  readAgent,
  readCommand,
  readInstruction,
  stemOf,
  type Target,
} from "@palm/targets";
import { type Candidate, type Loaded, newOffer, type Offer } from "./offer";

interface Reading {
  name: string;
  /** The name in its frontmatter. */
  declared?: string;
  description?: string;
  isProgram?: boolean;
  content?: Loaded;
}

export type MarkdownShape = "skill" | "command" | "agent" | "instruction";

/** `plainName` is that of its file or folder. */
const READERS: Record<
  MarkdownShape,
  (file: InputFile, plainName: string, formats: readonly Target[]) => Reading
> = {
  skill({ path, bytes }, plainName) {
    const markdown = readMarkdown(decode(bytes), path);
    const declared = declaredName(markdown.data, path);
    const preferred = declared !== undefined && isSafeName(declared) ? declared : plainName;
    const name = portableName(preferred) || portableName(declared ?? "");
    const isProgram = embeddedInvocations(markdown, "skill").length > 0;
    return { name, declared, description: asText(markdown.data.description), isProgram };
  },
  command(file, plainName) {
    const content = readCommand(file, portableName(plainName));
    const skillFile = readMarkdown(decode(content.entity.files[0]?.bytes ?? file.bytes), file.path);
    return { ...fromContent(content), isProgram: embeddedInvocations(skillFile, "skill").length > 0 };
  },
  agent(file, _, formats) {
    const entity = readAgent(file, { formats });
    const isProgram =
      Object.keys(entity.extra).length > 0 &&
      embeddedInvocations({ data: entity.extra, body: "" }, "agent").length > 0;
    return { ...fromContent({ entity, notes: [] }), declared: entity.title, isProgram };
  },
  instruction: (file, _, formats) => fromContent({ entity: readInstruction(file, { formats }), notes: [] }),
};

function fromContent(content: Loaded): Reading {
  return { name: content.entity.name, description: content.entity.description, content };
}

/** A file that cannot be read still makes an offer, which says why it cannot be installed. */
export function readOffer(
  candidate: Candidate & { shape: MarkdownShape },
  bytes: Uint8Array | undefined,
  { name: sourceName, formats }: { name: string; formats: readonly Target[] },
): Offer {
  const { shape, file, home } = candidate;
  const path = shape === "skill" ? parentOf(file) : file;
  const plainName = shape === "skill" ? baseOf(path || sourceName) : stemOf(file);
  const reading = attempt(() => {
    if (!bytes)
      throw new PalmError(
        "E_UNSAFE",
        `${file} is a symlink that leaves the source, or has lost its content.`,
      );
    const read = READERS[shape]({ path: file, bytes }, plainName, formats);
    if (isSafeName(read.name) && isSafePath(file)) return read;
    throw new PalmError("E_UNSAFE", `${file} has no name that is one safe path segment.`);
  });
  const base = { kind: shape === "command" ? "skill" : shape, path, root: home } as const;
  if (reading instanceof PalmError) return newOffer({ ...base, name: plainName, problem: reading });
  const { name, declared, description, content, isProgram = false } = reading;
  const aliases = unique([plainName, declared ?? name]).filter((alias) => alias !== name);
  return newOffer({ ...base, name, aliases, description, content, isProgram });
}

/** A blog post has a title and a description. An agent has a name too. */
export function declaresAgent(bytes: Uint8Array | undefined, file: string): boolean {
  const markdown = bytes && attempt(() => readMarkdown(decode(bytes), file));
  if (!markdown || markdown instanceof PalmError) return false;
  return [markdown.data.name, markdown.data.description].every(asText) && !("title" in markdown.data);
}
