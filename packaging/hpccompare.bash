# shellcheck shell=bash
# Bash completion for hpccompare. It asks the program itself, so it cannot fall behind.

# A value that matches nothing makes the program list its choices, and do nothing else.
_hpccompare_choices() { "$@" 2>&1 | sed -n 's/.*; choose from //p' | tr -d , | tr ' ' '\n'; }

_hpccompare_names() {
    "$@" --format json 2>/dev/null | sed -n 's/^\t\t\t"name":\t"\(.*\)",$/\1/p'
}

# _hpccompare_words PROGRAM COMMAND OPTION WORD [--config-dir DIR]
_hpccompare_words() {
    local program=$1 command=$2 option=$3 word=$4
    shift 4
    if [ -z "$command" ]; then
        "$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'
        printf '%s\n' --help --version
        return
    fi
    case $word:$option in
    -*) "$program" "$command" --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p' ;;
    *:-p | *:--provider | *:--baseline) _hpccompare_names "$program" providers "$@" ;;
    *:--suite) _hpccompare_names "$program" suites "$@" ;;
    *:--format | *:--by | *:--placement | *:--fabric | *:--decimal)
        _hpccompare_choices "$program" "$command" "$option" '?????'
        ;;
    *:--db | *:--config-dir | *:--require | *:--require-file | *:-o | *:--output) ;;
    *)
        case $command in
        providers | login | rename) _hpccompare_names "$program" providers "$@" ;;
        suites) _hpccompare_choices "$program" suites '?????' ;;
        show | cancel | mark | gate) echo last ;;
        esac
        ;;
    esac
}

_hpccompare() {
    local word=${COMP_WORDS[COMP_CWORD]} words=() settings=() command='' candidate index
    # Bash makes three words of --option=value.
    [ "$word" != = ] || word=
    for ((index = 1; index < COMP_CWORD; index++)); do
        [ "${COMP_WORDS[index]}" = = ] || words+=("${COMP_WORDS[index]}")
    done
    for ((index = 0; index < ${#words[@]}; index++)); do
        case ${words[index]} in
        --config-dir) settings=(--config-dir "${words[++index]-.}") ;;
        --db | --format) ((++index)) ;;
        -*) ;;
        *) command=${command:-${words[index]}} ;;
        esac
    done
    COMPREPLY=()
    # Not through 'compgen -W', which would expand a name.
    while IFS= read -r candidate; do
        [[ $candidate != "$word"* ]] || COMPREPLY+=("$(printf %q "$candidate")")
    done < <(_hpccompare_words "${COMP_WORDS[0]/#\~/$HOME}" "$command" "${words[*]: -1}" "$word" \
        "${settings[@]}" 2>/dev/null)
}

complete -o default -F _hpccompare hpccompare
