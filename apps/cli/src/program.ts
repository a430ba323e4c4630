import { isAbsolute } from "node:path";
import type { HeadStart } from "@palm/engine/internal/head-start";
import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { COMMANDS, type CommandSpec, JOBS, optionsOf, PROGRAM } from "./command-table";
import type { Flags } from "./flags";
import type { UnderWay } from "./session";

/** Runs one command line and gives its exit code. */
export async function run(argv: readonly string[]): Promise<number> {
  let exitCode = 0;
  const commandLine = argv.includes("--") ? argv.slice(argv.indexOf("--") + 1) : [];
  const program = new Command("palm")
    .description(PROGRAM.summary)
    .version(version, "-v, --version", "print palm's version")
    .helpOption("-h, --help", "show this help")
    .commandsGroup(JOBS.other)
    .helpCommand("help [command]", "show a command's options and examples")
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText("after", `\n${PROGRAM.help}`)
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  for (const spec of COMMANDS) {
    register(program, spec).action(async function (this: Command) {
      exitCode = await runSpec(spec, this.args, { ...this.opts<Flags>(), commandLine });
    });
  }

  try {
    await program.parseAsync(argv.length > 0 ? argv : ["--help"], { from: "user" });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return 0;
    const named = COMMANDS.find(({ name, aliases = [] }) => [name, ...aliases].includes(argv[0] ?? ""));
    const { failUsage } = await import("./session");
    const message = error.message.replace(/^error: /, "").replace(/=[^']*('?)/, "=…$1");
    return failUsage(message, named?.name, argv.includes("--json"));
  }
}

async function runSpec({ name }: CommandSpec, args: string[], flags: Flags): Promise<number> {
  const { createProgress } = await import("./output/progress");
  const abort = new AbortController();
  // The first interrupt lets a transaction end cleanly. A second one ends the process as usual.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => abort.abort());
  const underWay = { signal: abort.signal, progress: createProgress() };
  const headStart =
    name === "install" && !flags.offline ? await startEarly(args, flags, underWay) : undefined;
  try {
    const [{ execute }, handlers] = await Promise.all([import("./session"), import("./commands")]);
    return await execute(handlers[name], { command: name, args, flags }, { ...underWay, headStart });
  } finally {
    // A run that ended early has not waited for its head start.
    abort.abort();
    await headStart?.ended;
  }
}

/** Loading the commands takes about as long as a first request, so the two overlap. */
async function startEarly(
  [source, ...names]: string[],
  { all, root }: Flags,
  { signal, progress }: UnderWay,
): Promise<HeadStart | undefined> {
  const { env } = process;
  if (source === undefined || !env.HOME || !isAbsolute(env.HOME)) return undefined;
  try {
    const { headStart } = await import("@palm/engine/internal/head-start");
    const context = { cwd: process.cwd(), home: env.HOME, env, platform: process.platform, signal };
    return await headStart(
      { ...context, onProgress: ({ message }) => progress.show(message) },
      { source, names, all, root },
    );
  } catch {
    // The command itself says what is wrong, such as a working folder that has gone.
    return undefined;
  }
}

function register(program: Command, spec: CommandSpec): Command {
  const command = program
    .command(spec.name)
    .description(spec.summary)
    .helpGroup(JOBS[spec.job])
    .aliases(spec.aliases ?? []);
  if (spec.args) command.arguments(spec.args);
  for (const option of optionsOf(spec)) command.addOption(option);
  return spec.help ? command.addHelpText("after", `\n${spec.help}`) : command;
}
