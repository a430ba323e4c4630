import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withLock } from "@palm/disk/internal";
import { expect, test } from "vitest";
import { createProject } from "./support";

test("runs on one scope never overlap", async () => {
  const { state } = createProject();
  const events = [];
  const work = async () => {
    events.push("start");
    await sleep(20);
    events.push("end");
  };
  await Promise.all([1, 2, 3].map(() => withLock(state, {}, work)));

  expect(events).toEqual(["start", "end", "start", "end", "start", "end"]);
});

test("a run that fails gives up its turn", async () => {
  const { state } = createProject();

  await expect(withLock(state, {}, () => Promise.reject(new Error("Broken")))).rejects.toThrow("Broken");
  expect(readdirSync(state.turns)).toEqual([]);
});

test("a waiting run says whom it waits for, and can be interrupted", async () => {
  const { state } = createProject();
  const abort = new AbortController();
  const onWait = (pid) => abort.abort(pid);
  const nested = withLock(state, {}, () => withLock(state, { signal: abort.signal, onWait }, async () => {}));

  await expect(nested).rejects.toMatchObject({ code: "E_CANCELLED" });
  expect(abort.signal.reason).toBe(process.pid);
});

test.each([
  ["has ended", () => `${spawnSync(process.execPath, ["--version"]).pid}__a`],
  ["had the id that a later one has", () => `${process.pid}_1_a`],
])("the ticket of a process that %s blocks nobody", async (_, ticket) => {
  const { state } = createProject();
  mkdirSync(state.turns, { recursive: true });
  writeFileSync(join(state.turns, ticket()), "");

  expect(await withLock(state, {}, async () => "done")).toBe("done");
  expect(readdirSync(state.turns)).toEqual([]);
});

test("the state folder is private and ignores itself in git", async () => {
  const { state } = createProject();
  await withLock(state, {}, async () => {});

  expect(statSync(state.root).mode & 0o777).toBe(0o700);
  expect(readFileSync(join(state.root, ".gitignore"), "utf8")).toBe("*\n");
});
