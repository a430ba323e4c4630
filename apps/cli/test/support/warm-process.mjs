// Runs the built binary once for each message, as Node would: with that message's arguments, folder and environment.
import { pathToFileURL } from "node:url";

// palm trades speed for a small heap, which only its benchmark measures.
process.getBuiltinModule("v8").setFlagsFromString = () => {};

const binary = process.argv[2];
let runs = 0;

process.on("message", async ({ args, cwd, env }) => {
  const printed = { stdout: "", stderr: "" };
  for (const name of Object.keys(printed)) {
    process[name].removeAllListeners("error");
    process[name].write = (text) => {
      printed[name] += text;
      return true;
    };
  }
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [process.execPath, binary, ...args];
  // A new address makes Node evaluate the entry again. The chunks that it imports stay loaded.
  await import(`${pathToFileURL(binary)}?run=${runs++}`);
  const code = process.exitCode ?? 0;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.removeAllListeners(signal);
  process.chdir("/");
  process.send({ code, ...printed, bytes: process.memoryUsage.rss() });
});
