# Written by palm, and verified by "palm check". Do not edit it.
# Usage: sh <this file> <harness> <event> <command> [option=value...]
# Starts the bridge beside it. Without Node it does what a guard needs by itself, with sed.
if command -v node >/dev/null 2>&1; then exec node "${0%.sh}.cjs" "$@"; fi

harness=$1 event=$2 command=$3 matcher='' only='' rule='' from='' commands=''
shift 3
for option; do
  case $option in
    matcher=*) matcher=${option#*=} ;;
    only=*) only=${option#*=} matcher=${option#*=} ;;
    if=*) rule=${option#*=} ;;
    from=*) from=${option#*=} ;;
    commands=*) commands=${option#*=} ;;
  esac
done
nl='
'
set -f

edit() { text=$1; shift; printf '%s\n' "$text" | sed -E "$@"; }
# The first string under this key, as JSON spells it.
field() { edit "$1" -n -e "/\"$2\": *\"/!d" -e "s/\"$2\": *\"/\\$nl/" -e 's/.*\n((\\.|[^"\\])*)".*/\1/p' -e q; }
as_json() { edit "$1" -e 's/[\\"]/\\&/g' -e 's/[[:cntrl:]]/ /g' -e '$!s/$/\\n/' | while IFS= read -r line; do printf %s "$line"; done; }
matches() { [ -n "$(edit "$2" -n -e "\\#$1#p")" ]; }

# Sets $tool to Claude Code's name, and how the harness names an MCP tool and takes context.
name_tool() {
  case $harness:$tool in
  # TOOLS
  esac
  case $harness in
  # PROTOCOLS
  esac
}

# Whether the call in $tool and $input meets the handler's "if".
meets_rule() {
  case $tool in ${rule%%(*} | ${rule%%(*}__*) ;; *) return 1 ;; esac
  case $rule in *\(*) glob=$(edit "$rule" -e 's/^[^(]*\((.*)\)$/\1/' -e 's/:\*$/ */' -e 's/\*\*\/?/*/g') ;; *) return 0 ;; esac
  case $tool in
    Bash) subjects=$(edit "$(field "$input" command)" -e "s/([;&|()\`]|\\\\n)+/\\$nl/g") ;;
    Read | Write | Edit) subjects=$(field "$input" file_path) glob=*/$(edit "$glob" -e 's,^[.~]?/+,,') ;;
    *) return 0 ;;
  esac
  edit "$subjects" -e 's/^ *([A-Za-z_0-9]+=[^ ]* +)*//' -e 's/ +$//' | {
    while IFS= read -r subject; do case $subject in $glob | ${glob% \*}) exit 0 ;; esac; done
    exit 1
  }
}

# Runs the hook on $input. A refusal ends this script with exit code 2, which blocks in each harness.
run_hook() {
  [ -z "$rule" ] || meets_rule || return 0
  [ -z "$commands" ] || matches "$commands" "$(field "$input" command)" || return 0
  name=$tool
  case ${from%:*}:$tool in
  # DIALECTS
  esac
  [ -z "$only" ] || matches "^($only)\$" "$name" || return 0
  named=$input
  [ -z "$tool" ] || named=$(edit "$input" -e "s#\"tool_name\": *\"[^\"]*\"#\"tool_name\":\"$name\",\"toolName\":\"$name\"#")
  said=$(printf '%s\n' "$named" | sh -c "$command")
  code=$?
  reason=$(field "$said" permissionDecisionReason)$(field "$said" reason)
  if [ $code = 0 ] && matches '"(permissionDecision|permission|decision|behavior)": *"(deny|block|ask)"' "$said"; then code=2; fi
  if [ $code = 2 ]; then printf '%s\n' "${reason:-A hook blocked this.}" >&2; exit 2; fi
}

input=$(sed '')
tool=$(field "$input" tool_name) cwd=$(field "$input" cwd) said='' prefix='' separator='' reply=''
native=$tool
name_tool
if [ "$tool" = "$native" ] && [ -n "$separator" ]; then
  case $native in "$prefix"*"$separator"*)
    # The handler's own spelling of the server comes first, since a name may hold the separator.
    server=$(field "$input" server_name)
    [ -n "$server" ] || server=$(edit "$matcher $rule" -n -e 's/.*mcp__([A-Za-z0-9_-]+)__.*/\1/p')
    rest=${native#"$prefix"} own=$(edit "$server" -e 's/[_-]/[_-]/g')
    case $rest in $own"$separator"*) ;; *) server=${rest%%"$separator"*} own=$server ;; esac
    tool=mcp__${server}__${rest#$own"$separator"}
  esac
fi

case $tool in Read | Write | Edit)
  input=$(edit "$input" -e 's/([{,] *)"(path|target_file)":/\1"file_path":/' -e 's/([{,] *)"file_text":/\1"content":/' \
    -e 's/([{,] *)"(old|new)_str":/\1"\2_string":/g')
esac
files=''
case $native:$input in apply_patch:*)
  files=$(edit "$input" -e "s/\\\\n/\\$nl/g" | sed -nE 's/^ *\*\*\* ([A-Za-z]+ File|Move to): *//p')
esac
[ -n "$files" ] || run_hook
patch=$input IFS=$nl
for file in $files; do
  case $file in /*) ;; *) file=$cwd/$file ;; esac
  case $rule$matcher in Write*) tool=Write ;; esac
  input="${patch%%\"tool_input\":*}\"tool_input\":{\"file_path\":\"$file\",${patch#*\"tool_input\":*\{}"
  run_hook
done

context=$(field "$said" additionalContext)$(field "$said" additional_context)
case $event:$said in *:*\{*) ;; SessionStart:?* | UserPromptSubmit:?*) context=$(as_json "$said") ;; esac
if [ -n "$context" ] && [ -n "$reply" ]; then
  reply=$(edit "$reply" -e "s/\\\$event/$event/")
  printf '%s\n' "${reply%%\$context*}$context${reply#*\$context}"
fi
