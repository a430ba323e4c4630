import { type ChildProcess, spawnSync } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readdirSync, readFileSync } from "node:fs";
import { orNothing } from "../or-nothing";

/** Collects the processes that Node starts until `close`, since simple-git gives out only their streams. */
export function watchChildren(): { withOutput(stdout: unknown): ChildProcess | undefined; close(): void } {
  const children: ChildProcess[] = [];
  const add = (message: unknown): void => void children.push((message as { process: ChildProcess }).process);
  subscribe("child_process", add);
  return {
    withOutput: (stdout) => children.find((child) => child.stdout === stdout),
    close: () => void unsubscribe("child_process", add),
  };
}

/**
 * Ends a process and all below it. git leaves its HTTP helper, ssh and credential helpers running when it is stopped.
 * A process group would be simpler, but Node makes one only by giving up the terminal, where ssh asks for a passphrase.
 */
export function endProcessTree({ pid, exitCode, signalCode }: ChildProcess): void {
  if (pid === undefined || exitCode !== null || signalCode !== null) return;
  if (process.platform === "win32") {
    spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
    return;
  }
  // Each is paused before its children are listed, so that none starts unseen.
  const tree = new Set<number>();
  for (let found = [pid]; found.length > 0; ) {
    for (const id of found) orNothing(() => tree.add(id) && process.kill(id, "SIGSTOP"));
    found = processTable().flatMap(([id = 0, parent = 0]) =>
      id && tree.has(parent) && !tree.has(id) ? id : [],
    );
  }
  for (const signal of ["SIGTERM", "SIGCONT"])
    for (const id of tree) orNothing(() => process.kill(id, signal));
}

/** Each process's id and its parent's. Slim Linux images have no `ps`. */
function processTable(): number[][] {
  if (process.platform !== "linux") {
    const { stdout } = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" });
    return (stdout ?? "").split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  }
  const ids = orNothing(() => readdirSync("/proc"))?.filter((name) => /^\d+$/.test(name)) ?? [];
  return ids.map((id) => {
    const status = orNothing(() => readFileSync(`/proc/${id}/status`, "latin1")) ?? "";
    return [Number(id), Number(/^PPid:\t(\d+)/m.exec(status)?.[1])];
  });
}
