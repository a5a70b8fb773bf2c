# shellcheck shell=bash
# Completion for bash. Commands and options are read from --help, and isolates from the server.

_atoll() {
    local atoll=$1 word=$2 command=${COMP_WORDS[1]} choice choices
    if ((COMP_CWORD == 1)); then
        choices=$("$atoll" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')
    elif [[ $word == --* ]]; then
        choices=$("$atoll" "$command" --help 2>&1 | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
    elif [[ $command =~ ^(inspect|logs|classes|threads|heap|gc|hibernate|restart|unload)$ ]]; then
        choices=$("$atoll" ps --names 2>/dev/null)
    fi
    while IFS= read -r choice; do
        printf -v choice %q "$choice"
        [[ $choice != "$word"* ]] || COMPREPLY+=("$choice")
    done < <(grep . <<<"${choices-}")
}

complete -o default -F _atoll atoll
