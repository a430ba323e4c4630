import { describe, expect, test } from "vitest";
import { file, planOf, server } from "./support";

const FOLDER = ".claude/skills/tdd";
const SKILL = `${FOLDER}/SKILL.md`;
const NOTES = `${FOLDER}/notes.md`;
const SCRIPTS = ".palm/assets/kit/docs";
const [OLD, NEW] = [file(SKILL, "Old."), file(SKILL, "New.")];
const config = (mcpServers) => ({ ".mcp.json": `${JSON.stringify({ mcpServers }, null, 2)}\n` });

describe("a file", () => {
  test("is written where there is none, and the write expects none", () => {
    expect(planOf({ wanted: [NEW] })).toMatchObject({
      changes: [{ path: SKILL, expect: undefined, backupAs: undefined }],
      texts: { [SKILL]: "New." },
    });
  });

  test("of palm's is replaced without a backup, and the write expects what was seen", () => {
    expect(planOf({ wanted: [NEW], last: [OLD], disk: { [SKILL]: "Old." } })).toMatchObject({
      changes: [{ path: SKILL, expect: "Old.", backupAs: undefined }],
      texts: { [SKILL]: "New." },
    });
  });

  test("that is as wanted is not touched, even with force", () => {
    const states = { wanted: [OLD], last: [OLD], disk: { [SKILL]: "Old." } };
    expect(planOf({ ...states, force: true, overwritten: ["skill:tdd"] })).toMatchObject({
      verdicts: ["none"],
      actions: [],
    });
  });

  test("of the user's that equals the render is adopted, unless its entry takes it over", () => {
    const states = { wanted: [NEW], disk: { [SKILL]: "New." } };
    expect(planOf(states)).toMatchObject({ verdicts: ["adopt"], actions: [] });
    expect(planOf({ ...states, takenOver: ["skill:tdd"] })).toMatchObject({
      verdicts: ["none"],
      actions: [],
    });
  });

  test("that was edited is kept while another is written, and force replaces it only for its own entry", () => {
    const agent = file(".claude/agents/a.md", "Agent.", { owner: "agent:a" });
    const states = { wanted: [OLD, agent], last: [OLD], disk: { [SKILL]: "Mine." } };
    const kept = { verdicts: ["keep", "write"], actions: ["write .claude/agents/a.md"] };
    expect(planOf(states)).toMatchObject(kept);
    expect(planOf({ ...states, force: true, overwritten: ["agent:a"] })).toMatchObject(kept);
    expect(planOf({ ...states, overwritten: ["skill:tdd"] })).toMatchObject(kept);
    expect(planOf({ ...states, force: true, overwritten: ["skill:tdd"] }).actions).toContain(
      `back up and write ${SKILL}`,
    );
  });

  test.each([
    ["palm did not write", { wanted: [NEW] }, "write"],
    ["was edited and has a new version", { wanted: [NEW], last: [OLD] }, "write"],
    ["was edited and is to go", { last: [OLD] }, "delete"],
  ])("that %s is a conflict, and force backs it up first", (_, claims, action) => {
    const states = { ...claims, disk: { [SKILL]: "Mine." } };
    expect(planOf(states)).toMatchObject({ verdicts: ["conflict"], actions: [] });
    expect(planOf({ ...states, force: true })).toMatchObject({
      actions: [`back up and ${action} ${SKILL}`],
      changes: [{ expect: "Mine.", backupAs: SKILL }],
    });
  });

  test("that two entries want with different content stops the plan, even with force", () => {
    const rival = file(SKILL, "Other.", { owner: "skill:other" });
    expect(() => planOf({ wanted: [NEW, rival], force: true })).toThrow(
      expect.objectContaining({
        code: "E_CONFLICT",
        message: expect.stringMatching(/skill:tdd.*skill:other/),
      }),
    );
  });
});

test("every conflict is in the plan, not just the first", () => {
  const plan = planOf({
    wanted: [NEW],
    last: [file(NOTES, "Old.")],
    disk: { [SKILL]: "Mine.", [NOTES]: "Mine." },
  });
  expect(plan.verdicts).toEqual(["conflict", "conflict"]);
});

describe("a removal", () => {
  test("deletes what palm wrote, and names it so that its folder can go", () => {
    expect(planOf({ last: [OLD], disk: { [SKILL]: "Old." } })).toMatchObject({
      actions: [`delete ${SKILL}`],
      vacated: [{ path: SKILL }],
    });
  });

  test("leaves what was adopted, even with force", () => {
    const states = { last: [file(SKILL, "Old.", { adopted: true })], disk: { [SKILL]: "Old." } };
    expect(planOf({ ...states, force: true, overwritten: ["skill:tdd"] })).toMatchObject({
      verdicts: ["leave"],
      actions: [],
    });
  });

  test("leaves the user's file in the folder, even with force, and sweeps a cache", () => {
    const cache = `${FOLDER}/__pycache__/a.pyc`;
    const strays = [NOTES, cache].map((path) => ({
      real: path,
      path,
      owner: "skill:tdd",
      isAbandoned: true,
    }));
    const disk = { [SKILL]: "Old.", [NOTES]: "Mine.", [cache]: "" };
    expect(planOf({ last: [OLD], disk, strays, force: true, overwritten: ["skill:tdd"] })).toMatchObject({
      actions: [`delete ${SKILL}`, `delete ${cache}`],
      leftovers: [{ path: NOTES }],
    });
  });

  test("of one entry keeps what another shares, which was written once and goes with the last", () => {
    const both = ["skill:one", "skill:two"].map((owner) => file(NOTES, "Both.", { owner }));
    const disk = { [NOTES]: "Both." };
    expect(planOf({ wanted: both }).actions).toEqual([`write ${NOTES}`]);
    expect(planOf({ wanted: [both[1]], last: both, disk }).actions).toEqual([]);
    expect(planOf({ last: [both[1]], disk }).actions).toEqual([`delete ${NOTES}`]);
  });
});

describe("a shared file", () => {
  const [DOCS, MINE] = [{ url: "https://docs.example/mcp" }, { command: "mine" }];

  test("gets all its fragments in one write, beside the user's, and is the same again after their removal", () => {
    const claims = [server("docs", DOCS), server("more", DOCS)];
    const installed = planOf({ wanted: claims, disk: config({ mine: MINE }) });
    expect(installed.actions).toEqual(["write .mcp.json"]);
    expect(JSON.parse(installed.texts[".mcp.json"]).mcpServers).toEqual({
      mine: MINE,
      docs: DOCS,
      more: DOCS,
    });
    const shared = Object.fromEntries(installed.shared);
    expect(planOf({ last: claims, disk: installed.texts, shared }).texts).toEqual(config({ mine: MINE }));
  });

  test("goes with its last fragment only if palm made it", () => {
    const claims = [server("docs", DOCS)];
    const { texts: disk, shared } = planOf({ wanted: claims });
    expect(planOf({ last: claims, disk, shared: Object.fromEntries(shared) }).actions).toEqual([
      "delete .mcp.json",
    ]);
    expect(planOf({ last: claims, disk }).actions).toEqual(["write .mcp.json"]);
  });

  test("with the user's other server of the same name is a conflict, and force backs up the file", () => {
    const states = { wanted: [server("docs", DOCS)], disk: config({ docs: MINE }) };
    expect(planOf(states)).toMatchObject({ verdicts: ["conflict"], actions: [] });
    const forced = planOf({ ...states, force: true });
    expect(forced.actions).toEqual(["back up and write .mcp.json"]);
    expect(JSON.parse(forced.texts[".mcp.json"]).mcpServers).toEqual({ docs: DOCS });
  });
});

describe("the order of changes", () => {
  test("a script lands before the config that names it, and leaves after it", () => {
    const version = (name) => [
      server("docs", { command: `${SCRIPTS}/${name}.sh` }),
      file(`${SCRIPTS}/${name}.sh`, name, { owner: "mcp:docs" }),
    ];
    const disk = { ...config({ docs: { command: `${SCRIPTS}/old.sh` } }), [`${SCRIPTS}/old.sh`]: "old" };
    expect(planOf({ wanted: version("new"), last: version("old"), disk }).actions).toEqual([
      `write ${SCRIPTS}/new.sh`,
      "write .mcp.json",
      `delete ${SCRIPTS}/old.sh`,
    ]);
  });

  test("so it does around a config that is a file of its own", () => {
    const [hook, script] = [file(".github/hooks/gate.json", "{}"), file(`${SCRIPTS}/a.sh`, "Script.")];
    expect(planOf({ wanted: [hook, script] }).actions).toEqual([
      `write ${script.real}`,
      `write ${hook.real}`,
    ]);
    const disk = { [hook.real]: "{}", [script.real]: "Script." };
    expect(planOf({ last: [script, hook], disk }).actions).toEqual([
      `delete ${hook.real}`,
      `delete ${script.real}`,
    ]);
  });

  test("a skill's SKILL.md lands last and leaves first", () => {
    const notes = file(NOTES, "Notes.");
    expect(planOf({ wanted: [OLD, notes] }).actions).toEqual([`write ${NOTES}`, `write ${SKILL}`]);
    expect(planOf({ last: [notes, OLD], disk: { [SKILL]: "Old.", [NOTES]: "Notes." } }).actions).toEqual([
      `delete ${SKILL}`,
      `delete ${NOTES}`,
    ]);
  });
});

describe("an obstacle", () => {
  test.each([
    ["a file where a folder goes", NEW, FOLDER],
    ["a file where a harness's folder goes", NEW, ".claude"],
    ["a folder where a file goes", NEW, `${SKILL}/mine.md`],
    ["a folder where a shared file goes", server("docs", { command: "docs" }), ".mcp.json/mine.md"],
  ])("is %s, and force backs it up and clears it first", (_, claim, path) => {
    const states = { wanted: [claim], disk: { [path]: "Mine." } };
    expect(planOf(states)).toMatchObject({ obstacles: [path], actions: [`write ${claim.real}`] });
    expect(planOf({ ...states, force: true })).toMatchObject({
      obstacles: [],
      actions: [`back up and delete ${path}`, `write ${claim.real}`],
    });
  });

  test("is not a file of palm's that goes anyway, which then goes first", () => {
    const [before, after] = [file(`${FOLDER}/notes`, "Old."), file(`${FOLDER}/notes/a.md`, "New.")];
    expect(planOf({ wanted: [after], last: [before], disk: { [before.real]: "Old." } })).toMatchObject({
      obstacles: [],
      actions: [`delete ${before.real}`, `write ${after.real}`],
    });
  });
});

test("a file that appeared among a program's is reported, and force on that entry backs it up and deletes it", () => {
  const [script, path] = [file(`${SCRIPTS}/a.py`, "Script.", { owner: "mcp:docs" }), `${SCRIPTS}/json.py`];
  const states = {
    wanted: [script],
    last: [script],
    disk: { [script.real]: "Script.", [path]: "Mine." },
    strays: [{ real: path, path, owner: "mcp:docs", isInProgram: true }],
  };
  expect(planOf({ ...states, force: true })).toMatchObject({ strays: [{ path }], actions: [] });
  expect(planOf({ ...states, force: true, overwritten: ["mcp:docs"] })).toMatchObject({
    strays: [],
    actions: [`back up and delete ${path}`],
  });
});
