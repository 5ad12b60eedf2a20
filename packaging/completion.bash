# Bash completion for trainvet. It asks the command for its commands, options and rules, so it fits any version.

_trainvet_ask() {
    LC_ALL=C "$program" "$@" --no-config --color never --width 1000 2>/dev/null </dev/null
}

_trainvet_commands() {
    _trainvet_ask --help | awk '/^[A-Z]/ { listing = /^Commands:/; next } listing && NF { print $1 }'
}

_trainvet_rules() {
    _trainvet_ask explain | awk '/^  [a-z]/ { print $1 }'
}

# Offers the words in $1, after any list of words that has been typed already.
_trainvet_offer() {
    local typed=${word%"${word##*,}"}
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -P "$typed" -W "$1" -- "${word##*,}")
}

# Completes the value of the option whose help is the row $1. Fails if it takes none.
_trainvet_value() {
    [[ $1 =~ --[a-z-]+\ ([A-Z][^ ]*)\ +(.*) ]] || return 1
    local kind=${BASH_REMATCH[1]} text=${BASH_REMATCH[2]}
    case $kind in
    RULE*) _trainvet_offer "$(_trainvet_rules)" ;;
    LEVEL) _trainvet_offer "note warning error" ;;
    FORMAT | WHEN) _trainvet_offer "$(sed 's/(default)//; s/,//g; s/ or / /' <<<"$text")" ;;
    esac
}

_trainvet() {
    local program=${1/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local command=check commands options i
    COMPREPLY=()
    # What follows -- is the job's own command line.
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            ((i + 1 == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -c -- "$word")
            return 0
        fi
    done
    # Bash splits --format=json into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    commands=$(_trainvet_commands)
    ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands" && command=${COMP_WORDS[1]}
    options=$(_trainvet_ask "$command" --help | grep -E '^ +(-., )?--')
    if [[ $before =~ ^--?[a-zA-Z-]+$ ]] && _trainvet_value "$(grep -E -- "^ +(-., )?${before}[, ]" <<<"$options")"; then
        return 0
    elif [[ $word == -* ]]; then
        _trainvet_offer "$(sed -E 's/^ +(-., )?(--[a-z-]+).*/\2/' <<<"$options")"
    elif [[ $command == explain ]]; then
        _trainvet_offer "$(_trainvet_rules)"
    elif ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -f -- "$word")
        _trainvet_offer "$commands"
    fi
}

# When nothing else is offered, bash completes file names.
complete -o filenames -o default -F _trainvet trainvet
