// Which shell commands only read. The patterns are for `grep -E`, over a command as JSON spells it, so `[\]"` is a
// double quote and `[\][\]` a backslash. Whatever they do not describe is refused: redirection, substitution, variables.

const PROGRAMS = "cat|cd|cut|diff|echo|find|grep|head|ls|nl|pwd|rg|stat|tail|tr|wc";
const GIT_COMMANDS = "blame|diff|log|ls-files|rev-parse|show|status";

/** The options by which one of those writes or runs something. git takes any start of an option's name. */
const ACTING_OPTIONS = " -(exec|ok|delete|fprint|fls|-pre[ =]|-hostname-bin|-ou)";

const SPECIAL = `"'\\$\`;&|<>(){}#!`;
const SINGLE_QUOTED = `'([^'"\\]|[\\].)*'`;
const DOUBLE_QUOTED = '[\\]"([^"\\$`]|[\\][\\][^"\\$`])*[\\]"';
const ARGUMENTS = `( ([^${SPECIAL}]|${SINGLE_QUOTED}|${DOUBLE_QUOTED})*)?`;

const anyQuoting = (text: string): string => `(${text}|'${text}'|[\\]"${text}[\\]")`;

/** sed has commands that write and run, so it may only print a range of lines, from files whose names are no options. */
const SED = `sed -n ${anyQuoting("[0-9,]+p")}( ${anyQuoting(`[^${SPECIAL} -][^${SPECIAL} ]*`)})*`;

const COMMAND = `((${PROGRAMS}|git (${GIT_COMMANDS}))${ARGUMENTS}|${SED})( 2>/dev/null| 2>&1)?`;

/** Commands with a separator after each but the last, which the end of the input follows. */
const LIST = `^:[{]"command":"( *${COMMAND} *(;|&&|[|][|]?|"[}].*))+$`;

/** A shell condition on a hook's `$call` and `$head`, with its arguments. It holds for a shell call that only reads. */
export const ONLY_READS = {
  test: [
    'input=${call#*\\"tool_input\\"}',
    'case $head in *\\"tool_name\\":\\"Bash\\"*) printf %s "$input" | grep -Eq "$1";; *) false;; esac',
    // Quotes can split an option's name, so they are taken out first.
    '! printf %s "$input" | tr -d "\\042\\047\\134" | grep -Eq "$2"',
  ].join(" && "),
  args: [LIST, ACTING_OPTIONS],
};

export const READING_PROGRAMS = `${PROGRAMS.replaceAll("|", ", ")}, sed -n 1,9p, and git ${GIT_COMMANDS.replaceAll("|", ", ")}`;
