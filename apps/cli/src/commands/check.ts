import { groupBy, joinPath, plural, someOf, spaced, unique } from "@palm/core/internal";
import { check, type Finding } from "@palm/engine";
import { printAside, printLine, printMessage } from "../output/terminal";
import type { CommandHandler } from "../session";

const MARKS = { error: "x", warning: "!", info: "i" } as const;
const ANNOTATIONS = { error: "error", warning: "warning", info: "notice" };
/** As information, these may be about an example in a text, so they wait for `--verbose`. */
const DOUBTFUL: readonly Finding["code"][] = ["dead-name", "dead-link", "unexpanded-variable"];

export const run: CommandHandler = async (_, { strict, sources, json, verbose }, { context }) => {
  const { findings, entries, pathInRepository, failure } = await check(context, { strict, sources });
  const open = findings.filter(
    ({ accepted, code, level }) => !accepted && !(level === "info" && DOUBTFUL.includes(code)),
  );
  if (context.env.GITHUB_ACTIONS === "true") {
    // The runner reads both streams, and with --json the first is one document.
    for (const found of open)
      (json ? printAside : printLine)(annotation(found, pathInRepository, strict ?? false));
  }
  const warnings = findings.filter(({ level }) => level === "warning");
  return {
    items: findings,
    fields: { warnings },
    failure,
    print: () => printFindings(verbose ? findings : open),
    summarise() {
      const verdict =
        warnings.length > 0 ? `no errors, ${plural(warnings.length, "warning")}` : "no problems";
      const accepted = findings.filter((found) => found.accepted).length;
      const rest = accepted > 0 ? `, and ${plural(accepted, "accepted warning")}` : "";
      if (!failure) printLine(`Checked ${plural(entries, "entry", "entries")}: ${verdict}${rest}.`);
    },
  };
};

function printFindings(findings: readonly Finding[]): void {
  for (const same of groupBy(
    findings,
    ({ level, message, fix }) => `${level}\n${message}\n${fix}`,
  ).values()) {
    const [{ level, code, message, fix, hint, discard }] = same;
    const entities = someOf(unique(same.flatMap(({ entity }) => entity ?? [])), 4);
    const subject = spaced(code, entities, unique(same.flatMap(({ target }) => target ?? [])));
    const isSentence = hint === undefined;
    const whole = [
      ...(isSentence ? [] : [`fix: ${fix}`]),
      ...(discard ? [`or discard the edit:  ${discard}`] : []),
      ...acceptLines(same),
    ];
    printMessage(
      `${subject}: ${message}${isSentence ? `\nfix: ${fix}` : ""}`,
      MARKS[level],
      whole.join("\n"),
    );
  }
}

/** How to accept these warnings, as YAML to paste. */
function acceptLines(findings: readonly Finding[]): string[] {
  const items = findings.flatMap(({ accept, accepted }) =>
    accept && !accepted ? `{ code: ${accept.code}, entry: ${JSON.stringify(accept.entry)} }` : [],
  );
  return items.length > 0 ? ["or add to palm.yaml:", `  accept: [${unique(items).join(", ")}]`] : [];
}

function annotation(found: Finding, folder: string, strict: boolean): string {
  const { level, code, message, fix, entity, path, line } = found;
  const data = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
  const file = path && joinPath(folder, path);
  const properties = Object.entries({ file, line, title: `palm check: ${code}` })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${data(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
  const command = strict && level === "warning" ? "error" : ANNOTATIONS[level];
  const lines = [`${entity ? `${entity}: ` : ""}${message}`, `Fix: ${fix}`, ...acceptLines([found])];
  return `::${command} ${properties.join(",")}::${data(lines.join("\n"))}`;
}
