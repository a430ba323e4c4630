import { check, sync } from "@palm/engine";
import { expect } from "vitest";
import { contents } from "../../../../apps/cli/test/support/checks";
import { isProgram, MARKS, markOf, THINGS } from "./kits";
import { problemsOf } from "./model";
import { meaningOf } from "./user-files";

const marksIn = (files) =>
  Object.entries(files).flatMap(([path, text]) => (text.match(MARKS) ?? []).map((mark) => ({ path, mark })));

const meanings = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, meaningOf(path, text)]));

function usersBytesAreIntact({ own, model }, files) {
  for (const [path, { text, phrases, isExact }] of Object.entries(own)) {
    const isShared = Object.values(model.outputs).some((output) => output.path === path);
    for (const phrase of phrases) expect(files[path], `the user's ${path}`).toContain(phrase);
    if (isExact && !isShared) expect(files[path], `the user's ${path}`).toBe(text);
  }
}

function programsAreTrusted({ allowed }, files) {
  const stems = THINGS.filter(({ id }) => isProgram(id)).flatMap(({ id, parts }) =>
    parts.map((part) => markOf(id, part, "")),
  );
  const programs = marksIn(files).filter(({ mark }) => stems.some((stem) => mark.startsWith(stem)));
  expect(
    programs.filter(({ mark }) => !allowed.has(mark)),
    "programs without a yes",
  ).toEqual([]);
}

const presentIn = (model) => Object.values(model.outputs).filter(({ found }) => found !== null);

function outputsAreAsModelled({ model }, files) {
  const outputs = presentIn(model);
  expect(
    marksIn(files)
      .map(({ path, mark }) => `${path} ${mark}`)
      .sort(),
    "the outputs",
  ).toEqual(outputs.flatMap(({ path, found }) => (found ? `${path} ${found}` : [])).sort());
}

function nothingIsLeftOver({ model, own }, files) {
  const known = new Set([...presentIn(model).map(({ path }) => path), ...Object.keys(own)]);
  if (Object.keys(model.outputs).length > 0) known.add(".gitattributes");
  const strays = Object.keys(files).filter((path) => !known.has(path) && !/^\.palm\/.*\.git\w+$/.test(path));
  expect(strays, "files that are no one's").toEqual([]);
}

async function checkAgrees({ context, model }) {
  const { findings, failure } = await check(context);
  const problems = problemsOf(model);
  const errors = findings.filter(({ level }) => level === "error");
  const isOfOutput = ({ code }) => ["missing", "script-missing", "changed", "out-of-sync"].includes(code);
  const told = errors
    .filter(isOfOutput)
    .map(({ code, entity, path }) => `${code.replace("script-", "")} ${entity} ${path}`);
  expect([...new Set(told)].sort(), "what check finds").toEqual(problems);
  // A damaged program also draws findings about its trust, but a sound thing draws none.
  const isSound = ({ entity }) => !problems.some((problem) => problem.includes(` ${entity} `));
  expect(errors.filter(isSound), "findings about what is sound").toEqual([]);
  expect(failure?.code).toBe(problems.length > 0 ? "E_CHECK" : undefined);
}

/** The clone has no one to ask, so this also shows that the lock trusts every program in it. */
async function equalsFreshInstall(run, files) {
  const { project, own, context, trace } = run;
  const records = ["palm.yaml", "palm.lock.yaml"]
    .filter(project.has)
    .map((path) => [path, project.read(path)]);
  const owns = Object.entries(own).map(([path, { text }]) => [path, text]);
  const clone = run.folder(`clone ${trace.length}`).write(Object.fromEntries([...records, ...owns]));
  await sync({ ...context, cwd: clone.path });
  expect(meanings(files), "against a fresh install").toEqual(meanings(contents(clone)));
  run.count("fresh installs");
}

/** What holds after every step. */
export async function assertInvariants(run) {
  const state = JSON.stringify([run.project.snapshot(), run.ownOff, { ...run.model, upstream: undefined }]);
  if (state === run.lastSeen) return;
  run.lastSeen = state;
  const files = contents(run.project);
  programsAreTrusted(run, files);
  outputsAreAsModelled(run, files);
  await checkAgrees(run);
  // What the user has switched off is out of their files for now. Every sequence ends with it back on.
  if (run.ownOff.length > 0) return;
  usersBytesAreIntact(run, files);
  nothingIsLeftOver(run, files);
  if (problemsOf(run.model).length === 0) await equalsFreshInstall(run, files);
}
