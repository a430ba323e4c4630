import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt, guarded, interrupted, systemCode, writingHome } from "@palm/core/internal";
import { ABSENT, ignoringCodes, namesIn } from "./read";
import { prepareState, type ScopeState } from "./state";

export interface WaitOptions {
  signal?: AbortSignal;
  /** Called once when another process holds the lock. */
  onWait?: (pid: number) => void;
}

/**
 * Runs `work` while no other palm works on the scope.
 *
 * Each run leaves a ticket, then looks for others; it goes ahead only when it is alone. Tickets have
 * unique names, so that of a dead process can be deleted with no risk of deleting a live one.
 */
export async function withLock<T>(
  state: ScopeState,
  options: WaitOptions,
  work: () => Promise<T>,
): Promise<T> {
  const name = [process.pid, startTime(process.pid) ?? "", randomUUID()].join("_");
  const ticket = join(state.turns, name);
  try {
    for (let tries = 0; ; tries++) {
      writingHome(state.root, () => {
        prepareState(state);
        writeFileSync(ticket, "");
      });
      const rival = liveTickets(state.turns).find((other) => other !== name);
      if (rival === undefined) return await work();
      discard(ticket);
      if (tries === 10) options.onWait?.(Number.parseInt(rival, 10));
      if (options.signal?.aborted) throw interrupted();
      await sleep(10 + Math.random() * 60);
    }
  } finally {
    // A ticket that cannot be deleted expires with this process, so that failure must not replace the result.
    attempt(() => discard(ticket));
  }
}

export function isLocked(state: ScopeState): boolean {
  return namesIn(state.turns).some(isLive);
}

function discard(ticket: string): void {
  guarded("write", ticket, () => rmSync(ticket, { force: true }));
}

function liveTickets(folder: string): string[] {
  return namesIn(folder).filter((name) => {
    if (isLive(name)) return true;
    discard(join(folder, name));
    return false;
  });
}

/** Whether the process that left a ticket still runs. */
function isLive(ticket: string): boolean {
  const [id = "", started = ""] = ticket.split("_");
  const pid = Number(id);
  if (started !== "") return startTime(pid) === started;
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}

/** Tells a process from a later one with the same id, where the system says when it started. */
function startTime(pid: number): string | undefined {
  const stat = ignoringCodes([...ABSENT, "ESRCH", "EACCES"], () => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields?.[0] === "Z" ? undefined : fields?.[19];
}
