// A small installer of its own, on palm's engine: node main.js <source> <targets> <name>…
// It shows the plan, and trusts a program only if its name is in the variable TRUSTED.
import { homedir } from "node:os";
import { type Context, install, PalmError, plan } from "@palm/engine";

const [source = "", targets = "", ...names] = process.argv.slice(2);
const trusted = process.env.TRUSTED?.split(",") ?? [];
const abort = new AbortController();
process.once("SIGINT", () => abort.abort());

const context: Context = {
  cwd: process.cwd(),
  home: homedir(),
  env: process.env,
  platform: process.platform,
  signal: abort.signal,
  onProgress: ({ message }) => console.error(message),
  consent: async ({ programs }) => programs.every(({ name }) => trusted.includes(name)),
};

try {
  const planned = await plan(install, context, { source, names, targets: targets.split(",") });
  for (const { action, path } of planned.changes) console.log(`will ${action} ${path}`);
  for (const { name, commands } of planned.review?.programs ?? []) {
    console.log(`${name} runs on ${commands.map(({ trigger }) => trigger).join(", ")}`);
  }

  const { items } = await planned.apply();
  for (const { kind, name, status } of items) console.log(`${kind} ${name}: ${status}`);
} catch (error) {
  if (!(error instanceof PalmError)) throw error;
  console.error(`${error.code}: ${error.message}`);
  if (error.hint) console.error(`  ${error.hint}`);
  process.exitCode = 1;
}
