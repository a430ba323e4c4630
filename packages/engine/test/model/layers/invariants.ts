import { check, sync } from "@palm/engine";
import { expect } from "vitest";
import { configOf } from "../../../../../apps/cli/test/support/programs";
import { problems } from "../../layers/support";
import { MARKS, thingOf } from "../kits";
import { marksOf, personalPlace, placedMarks } from "./kits";
import { installedIn, versionOf } from "./model";

/** `git status`, and every file that is committed or that `git add -A` would take. */
export function seenByGit(project) {
  const visible = project.git("ls-files", "-co", "--exclude-standard").split("\n");
  const files = Object.entries(project.snapshot()).filter(([path]) => visible.includes(path));
  return { status: project.git("status", "--porcelain", "-uall"), files: Object.fromEntries(files) };
}

/** Each `path mark` in the files that a harness reads. */
const marksIn = (files) =>
  Object.entries(files)
    .filter(([path]) => !/^palm\.|\.patch$/.test(path))
    .flatMap(([path, text]) => (text.match(MARKS) ?? []).map((mark) => `${path} ${mark}`));
const distinct = (items) => [...new Set(items)].sort();
const anywhere = (placed) => distinct(placed.map((one) => one.split(" ").at(-1)));

function teamsOutputsAreAsModelled({ model, targets, hasDefaults }, files) {
  const placed = (some) =>
    installedIn(model, model.team).flatMap((id) => placedMarks(id, versionOf(model.team, id), some));
  // By default a harness that reads another's files gets no copy, so there only the versions are compared.
  const view = hasDefaults ? anywhere : (marks) => marks.toSorted();
  expect(view(marksIn(files)), "the team's outputs").toEqual(view(placed(targets)));
}

function personalOutputsAreAsModelled({ model, user: { project, home } }, teams) {
  const hidden = Object.entries(project.snapshot()).filter(([path]) => !(path in teams));
  const inHome = home.has(".claude.json") ? [["~/.claude.json", home.read(".claude.json")]] : [];
  const found = marksIn(Object.fromEntries([...hidden, ...inHome]));
  const wanted = installedIn(model, model.local).flatMap((id) =>
    marksOf(id, { [id]: versionOf(model.local, id) }).map((mark) => `${personalPlace(id)} ${mark}`),
  );
  expect(anywhere(found), "the personal outputs").toEqual(anywhere(wanted));
  expect(found, "what Claude Code reads of them").toEqual(
    expect.arrayContaining(wanted.filter((one) => !one.includes("_script_"))),
  );
}

function switchesAreAsModelled({ model, user }) {
  const off = installedIn(model, model.team)
    .filter((id) => model.offForMe.includes(id))
    .map(thingOf);
  const names = (kind) => off.filter((thing) => thing.kind === kind).map(({ name }) => name);
  const { skillOverrides = {}, disabledMcpjsonServers = [] } = configOf(
    user.project,
    ".claude/settings.local.json",
  );
  expect(
    [Object.keys(skillOverrides).sort(), disabledMcpjsonServers.toSorted()],
    "what is off for me",
  ).toEqual([names("skill"), names("mcp")]);
}

function usersLinesAreIntact({ phrases, user }) {
  for (const [path, some] of Object.entries(phrases))
    for (const phrase of some) expect(user.project.read(path), `the user's ${path}`).toContain(phrase);
}

/** The warnings that a set-up earns by itself: `loadOnce: false`, and the hook in the user's own files. */
const unexplained = ({ hasDefaults }, found) =>
  found.filter(
    (one) => !/^foreign-program: .* echo own$/.test(one) && (hasDefaults || !one.startsWith("loaded-twice")),
  );

async function checkGivesTheTeamsAnswer(run, { files }) {
  const answerIn = ({ context }) => problems(check(context, { strict: true }));
  const state = JSON.stringify(files);
  if (run.teams?.state !== state) run.teams = { state, answer: await answerIn(run.twin) };
  expect(unexplained(run, run.teams.answer), "the twin's check").toEqual([]);
  expect(await answerIn(run.user), "the team's check").toEqual(run.teams.answer);
}

/** An absorbed patch is worth a warning, and the model leaves notes aside. */
const errors = async (pending) =>
  (await pending).findings
    .filter(({ level }) => level === "error")
    .map(({ code, message }) => `${code}: ${message}`);

/** What holds after every step. */
export async function assertInvariants(run) {
  const { user, twin, model } = run;
  const before = user.project.snapshot();
  const state = JSON.stringify([
    before,
    user.project.git("rev-parse", "HEAD"),
    model.team,
    model.local,
    model.offForMe,
  ]);
  if (state === run.lastSeen) return;
  run.lastSeen = state;
  const seen = seenByGit(user.project);
  expect(seen, "against a twin with no personal layer").toEqual(seenByGit(twin.project));
  teamsOutputsAreAsModelled(run, seen.files);
  personalOutputsAreAsModelled(run, seen.files);
  switchesAreAsModelled(run);
  usersLinesAreIntact(run);
  await checkGivesTheTeamsAnswer(run, seen);
  expect(await errors(check({ ...user.context, local: true })), "the personal check").toEqual([]);
  expect((await sync(user.context)).changes, "an idle install").toEqual([]);
  expect(user.project.snapshot(), "after an idle install").toEqual(before);
}

export async function assertCloneIsSound(run) {
  const { folder, trace, user, twin, count } = run;
  const clone = folder(`clone ${trace.length}`);
  clone.git("clone", "-q", user.project.path, ".");
  const context = { ...twin.context, cwd: clone.path, consent: undefined };
  const found = await problems(check(context, { strict: true, sources: true }));
  expect(unexplained(run, found), "a fresh clone").toEqual([]);
  count("clones");
}
