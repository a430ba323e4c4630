import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

const TIME_LIMIT_MS = 150_000;

interface Place {
  cwd: string;
  env: Record<string, string>;
}

/** Runs a command to its end and gives what it printed. Any exit code but 0 is an error. */
export async function run([program = "", ...args]: string[], place: Place) {
  const child = spawn(program, args, { ...place, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const printed = Promise.all([text(child.stdout), text(child.stderr)]);
  const timer = setTimeout(() => child.kill("SIGKILL"), TIME_LIMIT_MS);
  const [code, signal] = await once(child, "exit").finally(() => clearTimeout(timer));
  if (child.pid) endGroup(child.pid);
  const [stdout, stderr] = await printed;
  if (code !== 0)
    throw new Error(`${program} ${args.join(" ")} ended with ${code ?? signal}:\n${stdout}${stderr}`);
  return { stdout, stderr };
}

/** A server that outlived its harness would hold the pipes open and write into the next run. */
function endGroup(leader: number): void {
  try {
    process.kill(-leader, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
