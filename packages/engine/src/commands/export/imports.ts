import {
  decode,
  encode,
  type Instruction,
  parentOf,
  readFiles,
  resolvePath,
  type SourceFiles,
} from "@palm/core/internal";
import { inspectFile } from "@palm/guard/internal";

const IMPORT_LINE = /^@(\S+\.(?:md|txt))[ \t]*$/gm;
/** As deep as the harnesses follow imports. */
const MAX_DEPTH = 5;

/** A rule with the files that it imports from its plugin in place of those lines, so that it is whole in any harness and folder. */
export async function withImportsInlined(rule: Instruction, source: SourceFiles): Promise<Instruction> {
  const body = await inlined(rule.body, [rule.path], source);
  return body === rule.body
    ? rule
    : { ...rule, body, original: encode(decode(rule.original).replace(rule.body, () => body)) };
}

async function inlined(text: string, chain: readonly string[], source: SourceFiles): Promise<string> {
  const pathOf = (written: string): string => resolvePath(parentOf(chain.at(-1) ?? ""), written) ?? "";
  const paths = [...text.matchAll(IMPORT_LINE)].map(([, written = ""]) => pathOf(written));
  const followed = chain.length > MAX_DEPTH ? [] : paths.filter((path) => !chain.includes(path));
  const texts = new Map<string, string>();
  for (const [path, bytes] of await readFiles(source, followed)) {
    inspectFile(path, bytes);
    texts.set(path, (await inlined(decode(bytes), [...chain, path], source)).trimEnd());
  }
  return text.replace(IMPORT_LINE, (line, written: string) => texts.get(pathOf(written)) ?? line);
}
