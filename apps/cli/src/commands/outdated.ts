import { hintWord, PalmError, plural, shortCommit, someOf } from "@palm/core/internal";
import { type Freshness, outdated, type Version } from "@palm/engine";
import { printAside, printTable } from "../output/terminal";
import type { CommandHandler } from "../session";

const COLUMNS = ["locked", "wanted", "latest"] as const;

export const run: CommandHandler = async (sources, { exitCode }, { context }) => {
  const items = await outdated(context, sources);
  const behind = items.filter((item) => item.outdated).length;
  const shown = (version: Version | undefined): string =>
    version?.tag ?? (version?.commit ? shortCommit(version.commit) : "none");
  const rows = items.map((item) => [
    item.name,
    item.ref ?? item.registry ?? "",
    ...COLUMNS.map((key) => shown(item[key])),
  ]);
  const scopeFlag = context.global ? " -g" : context.local ? " --local" : "";
  return {
    items,
    failure: exitCode ? failureOf(items, scopeFlag) : undefined,
    print() {
      if (rows.length > 0) printTable([["source", "ref", ...COLUMNS], ...rows]);
      if (behind > 0) printAside(`palm update${scopeFlag} would move ${plural(behind, "source")}.`);
      else if (!items.some(({ problem }) => problem))
        printAside("Every source is at the newest commit that its ref allows.");
      for (const { name, newerRef, problem, warning, behind: others } of items) {
        if (others) printAside(`${name} brings ${someOf(others)}, which an update would move.`);
        if (warning) printAside(warning);
        if (problem) printAside(`${problem.message}\n  ${problem.hint}`);
        if (newerRef)
          printAside(
            `Past its ref: palm update ${hintWord(name, process.platform)} --to ${hintWord(newerRef, process.platform)}${scopeFlag}`,
          );
      }
    },
  };
};

/** A release outside a source's ref is no failure, since the ref was chosen to keep it out. */
function failureOf(items: readonly Freshness[], scopeFlag: string): PalmError | undefined {
  const failing = items.filter((item) => item.outdated || item.problem);
  if (failing.length === 0) return undefined;
  const hint = failing.find(({ problem }) => problem)?.problem?.hint ?? `palm update${scopeFlag}`;
  return new PalmError("E_CHECK", `Not up to date: ${someOf(failing.map(({ name }) => name))}.`, { hint });
}
