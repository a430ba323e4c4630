import { own, PalmError } from "@palm/core/internal";
import type { Option } from "commander";
import { COMMANDS, type CommandSpec, optionsOf } from "../command-table";
import { printLine } from "../output/terminal";
import type { CommandHandler } from "../session";

/** Shell pipelines that print what an argument can be, one to a line. */
const LOOK_UPS = {
  installed: "palm list 2>/dev/null | cut -f2",
  scanned: "palm scan 2>/dev/null | cut -f2 | sort -u",
  sources: "palm list sources 2>/dev/null | cut -f1",
  targets: "palm list targets 2>/dev/null | cut -f1",
};

const namesOf = ({ name, aliases = [] }: CommandSpec): string[] => [name, ...aliases];
const offeredFlags = (spec: CommandSpec): Option[] => optionsOf(spec).filter(({ hidden }) => !hidden);

function argumentsOf({ completes = [] }: CommandSpec, substitute: (pipeline: string) => string): string {
  return typeof completes === "string" ? substitute(LOOK_UPS[completes]) : completes.join(" ");
}

/** Sets `choices` from `command`, `previous` and `current`. Bash and zsh read it alike. */
function chooser(): string {
  const cases = COMMANDS.map((spec) => {
    const flags = [...offeredFlags(spec).map(({ long }) => long), "--help"].join(" ");
    const words = argumentsOf(spec, (pipeline) => `$(${pipeline})`);
    return `      ${namesOf(spec).join("|")}) case "$current" in -*) choices="${flags}" ;; *) choices="${words}" ;; esac ;;`;
  });
  return `  if [ "$previous" = --target ]; then choices="$(${LOOK_UPS.targets})"; else
    case "$command" in
      "") choices="${COMMANDS.map(({ name }) => name).join(" ")}" ;;
${cases.join("\n")}
    esac
  fi`;
}

const SCRIPTS: Record<string, () => string> = {
  bash: () => `_palm() {
  local current="\${COMP_WORDS[COMP_CWORD]}" previous="\${COMP_WORDS[COMP_CWORD-1]}" command="" choices="" choice
  [ "$COMP_CWORD" -gt 1 ] && command="\${COMP_WORDS[1]}"
${chooser()}
  # Not compgen -W, which would expand a name that came from someone else's palm.yaml.
  COMPREPLY=()
  while read -r choice; do
    case "$choice" in "") ;; "$current"*) COMPREPLY+=("$(printf %q "$choice")") ;; esac
  done <<<"\${choices// /$'\\n'}"
}
complete -o default -F _palm palm`,

  zsh: () => `#compdef palm
_palm() {
  local current="\${words[CURRENT]}" previous="\${words[CURRENT-1]}" command="" choices=""
  (( CURRENT > 2 )) && command="\${words[2]}"
${chooser()}
  compadd -- \${=choices} || _files
}
compdef _palm palm`,

  fish: () =>
    COMMANDS.flatMap((spec) => {
      const quoted = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
      const within = `complete -c palm -n '__fish_seen_subcommand_from ${namesOf(spec).join(" ")}'`;
      const flagLine = ({ long = "", description }: Option): string => {
        const values = long === "--target" ? ` -x -a '(${LOOK_UPS.targets})'` : "";
        return `${within} -l ${long.slice(2)}${values} -d ${quoted(description)}`;
      };
      const words = argumentsOf(spec, (pipeline) => `(${pipeline})`);
      return [
        `complete -c palm -n __fish_use_subcommand -f -a ${spec.name} -d ${quoted(spec.summary)}`,
        ...(words ? [`${within} -a '${words}'`] : []),
        ...offeredFlags(spec).map(flagLine),
      ];
    }).join("\n"),
};

export const run: CommandHandler = async ([shell = ""]) => {
  const script = own(SCRIPTS, shell)?.();
  if (script === undefined)
    throw new PalmError("E_USAGE", "palm completes in bash, zsh and fish.", { hint: "palm completion bash" });
  return { items: [], fields: { script }, print: () => printLine(script) };
};
