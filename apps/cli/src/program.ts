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
      const [{ execute }, handlers] = await Promise.all([import("./session"), import("./commands")]);
      exitCode = await execute(handlers[spec.name], spec.name, this.args, {
        ...this.opts<Flags>(),
        commandLine,
      });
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
