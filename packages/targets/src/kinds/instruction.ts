import {
  asText,
  baseOf,
  decode,
  type Instruction,
  type JsonObject,
  leftOver,
  type Markdown,
  oneLine,
  readMarkdown,
} from "@palm/core/internal";
import { renderInstruction } from "../instructions/render";
import { ALWAYS, MUTED } from "../instructions/support";
import { pathsOnBlankMachine } from "../loading";
import type { Load } from "../loads/support";
import { arrangeRule } from "../placement/arrange";
import type { Target } from "../target";
import { formatsFor, ownerOfFolder, safeName, soleFile, stemOf } from "./formats";
import type { KindHandler } from "./handler";

/** A harness loads these always, though a rule file of its own without frontmatter would wait to be named. */
const ALWAYS_ON = /(?:^|\/)(?:\.cursorrules|\.windsurfrules|copilot-instructions\.md|AGENTS\.md)$/;

export const instruction: KindHandler<Instruction> = {
  form: "file",
  synonyms: ["rule"],
  entryKeys: ["at"],
  options: ["loadOnce"],
  sharesFiles: true,
  conventions: [
    {
      shape: "instruction",
      layoutKey: "instructions",
      holds: /\.mdc?$/,
      anywhere: /\.(instructions\.md|mdc)$/,
      folders: ["rules", "instructions", "steering"],
      inFolder: /\.md$/,
      alone: /^copilot-instructions\.md$/,
    },
  ],
  read(file, { format, formats, load }) {
    const markdown = unmuted(readMarkdown(decode(file.bytes), file.path));
    const { data, body } = markdown;
    const target = format ?? ruleFormatOf(file.path, data, formatsFor(file.path, "instruction", formats));
    const own = target.instructions?.format;
    const { activation, globs } = (!isAlwaysOn(file.path, load) && own?.read(data)) || ALWAYS;
    const entity: Instruction = {
      kind: "instruction",
      name: safeName(stemOf(file.path)),
      path: file.path,
      description: asText(data.description),
      format: target.id,
      original: file.bytes,
      body,
      activation,
      globs: globs.map(oneLine),
      extra: leftOver(markdown, ["description", ...(own?.keys ?? [])]),
    };
    return [{ entity, notes: [], markdown, invocations: [] }];
  },
  arrange: arrangeRule,
  render: renderInstruction,
  invocations: () => [],
  files: soleFile,
  template: (name) => ({
    [`rules/${name}.md`]: `# ${name}\n\nWrite the rule here. It is always on, unless frontmatter gives it \`paths\`.\n`,
  }),
};

/** So does any file that a harness loads by its very name, such as `GEMINI.md`. */
function isAlwaysOn(path: string, load: Load | undefined): boolean {
  const patterns = [load?.project, load?.global].flatMap(pathsOnBlankMachine);
  return ALWAYS_ON.test(path) || patterns.some((pattern) => baseOf(pattern) === baseOf(path));
}

/** A rule that palm wrote, without the key that is there for another harness's sake. */
function unmuted(markdown: Markdown): Markdown {
  const { applyTo, ...data } = markdown.data;
  return applyTo === MUTED.applyTo ? { ...markdown, data } : markdown;
}

function ruleFormatOf(path: string, data: JsonObject, formats: readonly Target[]): Target {
  const keysIn = ({ instructions }: Target): number => {
    const { accepts, keys = [] } = instructions?.format ?? {};
    return accepts?.(data) === false ? 0 : keys.filter((key) => key in data).length;
  };
  // Several formats share keys. The one that explains the most wins, and of equals the one whose folder it is in.
  const most = Math.max(...formats.map(keysIn));
  const best = formats.filter((target) => most > 0 && keysIn(target) === most);
  const accepting = formats.filter(({ instructions }) => instructions?.format?.accepts?.(data));
  return (
    formats.find(({ instructions }) => path.endsWith(instructions?.format?.suffix ?? "/")) ??
    ownerOfFolder(path, "instruction", best) ??
    best[0] ??
    ownerOfFolder(path, "instruction", accepting) ??
    (formats[0] as Target)
  );
}
