import * as engine from "@palm/engine";
import { reportOutcome } from "../output/report";
import { printLine } from "../output/terminal";
import type { CommandHandler } from "../session";
import { namesFor } from "./pick-here";

export const adopt: CommandHandler = async (typed, { all, from, as, target: targets, literal }, session) => {
  const names = all ? typed : await namesFor("adopt", typed, session);
  return reportOutcome(
    await session.write(engine.adopt, { names, all, from, as, targets, literal }),
    session,
  );
};

export const remove: CommandHandler = async (names, { all }, session) =>
  reportOutcome(await session.write(engine.remove, { names, all }), session);

export const patch: CommandHandler = async (names, { drop, ours }, session) =>
  reportOutcome(await session.write(engine.patch, { names, drop, ours }), session);

export const update: CommandHandler = async (sources, { to }, session) =>
  reportOutcome(await session.write(engine.update, { sources, to }), session);

export const enable: CommandHandler = async (typed, { target: targets }, session) => {
  const names = await namesFor("enable", typed, session);
  return reportOutcome(await session.write(engine.enable, { names, targets }), session);
};

export const disable: CommandHandler = async (typed, { target: targets }, session) => {
  const names = await namesFor("disable", typed, session);
  return reportOutcome(await session.write(engine.disable, { names, targets }), session);
};

export const create: CommandHandler = async ([kind = "", name = ""], flags, session) => {
  const { files, ...report } = await session.write(engine.create, { kind, name, targets: flags.target });
  const advice = `Edit ${files.join(" and ")}, then run: palm install${flags.global ? " -g" : ""}`;
  return reportOutcome(report, session, { fields: { files }, advice });
};

export const importManifest: CommandHandler = async ([given], { target: targets, literal }, session) => {
  const { file, plugins, ...report } = await session.write(engine.importManifest, {
    file: given,
    targets,
    literal,
  });
  const advice = `${file} is unchanged. Stop using its tool here, or both will write the same files.`;
  return reportOutcome(report, session, {
    fields: { file, plugins },
    advice: file !== "" && report.changes.length > 0 && advice,
  });
};

export const init: CommandHandler = async (_, flags, session) => {
  const { targets, ...report } = await session.write(engine.init, {
    targets: flags.target,
    extends: flags.extends,
  });
  const verb = report.changes.length === 0 ? "has" : report.dryRun ? "would have" : "now has";
  return {
    ...reportOutcome(report, session, { fields: { targets } }),
    summarise() {
      printLine(`palm.yaml ${verb} the targets ${targets.join(", ")}.`);
      if (report.items.length === 0)
        printLine("Next, see what a repository offers: palm install <owner>/<repo>");
    },
  };
};
