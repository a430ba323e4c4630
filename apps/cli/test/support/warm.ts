import { fork } from "node:child_process";
import { fileURLToPath } from "node:url";

// Starting Node and compiling palm take most of a short run, so the tests keep processes that have done both.

const SCRIPT = fileURLToPath(new URL("warm-process.mjs", import.meta.url));
/** Node reads these once, when it starts. */
const START_VARIABLE = /^(NODE_|LD_|LC_|LANG|TZ$)/;

/** A process takes longer to start git the larger it is, so one that has grown past this is let go. */
const MAX_BYTES = 250e6;

/** V8's optimising compiler takes more time than it saves in such short runs. */
const NODE_FLAGS = ["--no-opt"];

/** `other-system.cjs` keeps no state for this trait, so its runs can share processes that preloaded it. */
const startEnvOf = ({ NODE_OPTIONS, PALM_TEST_SYSTEM }) =>
  PALM_TEST_SYSTEM === "folds-names" ? { NODE_OPTIONS, PALM_TEST_SYSTEM } : {};

/** By the environment that they started with. On `globalThis`, so that they outlive a test file. */
const IDLE = Symbol.for("palm.idle-processes");
globalThis[IDLE] ??= {};

/** Whether a run can do without a process of its own. `PALM_TEST_COLD` gives every run one. */
export const canRunWarm = ({ env, input }) =>
  !process.env.PALM_TEST_COLD &&
  input === undefined &&
  !Object.keys(env).some((name) => START_VARIABLE.test(name) && !(name in startEnvOf(env)));

/** Runs the binary in an idle process, or in a new one while all are busy. Gives its exit code and what it printed. */
export function runWarm(binary, args, { cwd, env }) {
  const startEnv = startEnvOf(env);
  const key = JSON.stringify(startEnv);
  globalThis[IDLE][key] ??= [];
  const idle = globalThis[IDLE][key];
  const child =
    idle.pop() ??
    fork(SCRIPT, [binary], {
      env: startEnv,
      execArgv: NODE_FLAGS,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
  return new Promise((resolve, reject) => {
    const onExit = (code, signal) =>
      reject(new Error(`palm ${args.join(" ")} ended its process with ${signal ?? code}.`));
    child.once("exit", onExit).once("message", (result) => {
      child.off("exit", onExit);
      if (result.bytes < MAX_BYTES) idle.push(child);
      else child.disconnect();
      resolve(result);
    });
    child.send({ args, cwd, env });
  });
}
