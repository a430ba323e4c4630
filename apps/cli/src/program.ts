import { isAbsolute } from "node:path";
import type { HeadStart } from "@palm/engine/internal/head-start";
import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { COMMANDS, type CommandSpec, JOBS, optionsOf, PROGRAM } from "./command-table";
import type { Flags } from "./flags";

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
      const flags = { ...this.opts<Flags>(), commandLine };
      const started =
        spec.name === "install" && !flags.offline ? await startEarly(this.args, flags) : undefined;
      try {
        const [{ execute }, handlers] = await Promise.all([import("./session"), import("./commands")]);
        exitCode = await execute(handlers[spec.name], {
          command: spec.name,
          args: this.args,
          flags,
          started,
        });
      } finally {
        started?.stop();
      }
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

/** Loading the commands takes about as long as a first request, so the two overlap. */
async function startEarly(
  [source, ...names]: string[],
  { all, root }: Flags,
): Promise<HeadStart | undefined> {
  const { HOME: home } = process.env;
  if (source === undefined || !home || !isAbsolute(home)) return undefined;
  const { headStart } = await import("@palm/engine/internal/head-start");
  // The command itself says what is wrong, such as a working folder that has gone.
  return Promise.resolve()
    .then(() =>
      headStart(
        { cwd: process.cwd(), home, env: process.env },
        { source, names: root ? [] : names, all: all && !root },
      ),
    )
    .catch(() => undefined);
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
