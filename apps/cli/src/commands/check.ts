import { groupBy, joinPath, plural, someOf, unique } from "@palm/core/internal";
import { check, type Finding } from "@palm/engine";
import { printAside, printLine, printMessage } from "../output/terminal";
import type { CommandHandler } from "../session";

const MARKS = { error: "x", warning: "!", info: "i" } as const;
const ANNOTATIONS = { error: "error", warning: "warning", info: "notice" };

export const run: CommandHandler = async (_, { strict, sources, json }, { context }) => {
  const { findings, entries, pathInRepository, failure } = await check(context, { strict, sources });
  if (context.env.GITHUB_ACTIONS === "true") {
    // The runner reads both streams, and with --json the first is one document.
    for (const found of findings)
      (json ? printAside : printLine)(annotation(found, pathInRepository, strict ?? false));
  }
  const warnings = findings.filter(({ level }) => level === "warning");
  return {
    items: findings,
    fields: { warnings },
    failure,
    print: () => printFindings(findings),
    summarise() {
      const verdict =
        warnings.length > 0 ? `no errors, ${plural(warnings.length, "warning")}` : "no problems";
      if (!failure) printLine(`Checked ${plural(entries, "entry", "entries")}: ${verdict}.`);
    },
  };
};

function printFindings(findings: readonly Finding[]): void {
  for (const same of groupBy(findings, ({ message, fix }) => `${message}\n${fix}`).values()) {
    const [{ level, code, message, fix }] = same;
    const entities = someOf(unique(same.flatMap(({ entity }) => entity ?? [])), 4);
    const targets = unique(same.flatMap(({ target }) => target ?? [])).join(", ");
    const subject = [code, entities, targets && `(${targets})`].filter(Boolean).join(" ");
    const isSentence = /\w\.$/.test(fix);
    if (isSentence) printMessage(`${subject}: ${message}\nfix: ${fix}`, MARKS[level]);
    else printMessage(`${subject}: ${message}`, MARKS[level], `fix: ${fix}`);
  }
}

function annotation(
  { level, code, message, fix, entity, path, line }: Finding,
  folder: string,
  strict: boolean,
): string {
  const data = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
  const file = path && joinPath(folder, path);
  const properties = Object.entries({ file, line, title: `palm check: ${code}` })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${data(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
  const command = strict && level === "warning" ? "error" : ANNOTATIONS[level];
  return `::${command} ${properties.join(",")}::${data(`${entity ? `${entity}: ` : ""}${message}\nFix: ${fix}`)}`;
}
