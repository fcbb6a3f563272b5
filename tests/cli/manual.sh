#!/bin/bash
# Holds the help, the man pages and the completion to the options that the program really parses.
source "$(dirname "$0")/../harness.sh"

commands() { "$HPCCOMPARE" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'; }
long_options() { grep -oE -- '--[a-z][a-z-]*' | sort -u; }
# --usage is printed straight from the parser's table.
real_options() { "$HPCCOMPARE" "$1" --usage | long_options; }
plain_roff() { sed 's/\\-/-/g; s/\\f[BR]//g' "$ROOT/man/$1"; }

# The tags of the man page's common options, and of one command's.
manual_options() {
    plain_roff hpccompare.1 | awk -v command="$1" '
        /^\.S[HS] / { gsub(/"/, ""); inside = $2 == command || $2 == "OPTIONS" }
        inside && tagged { print }
        { tagged = $0 == ".TP" }' | long_options
}

completions() {
    source "$ROOT/packaging/hpccompare.bash"
    COMP_WORDS=("$HPCCOMPARE" "$@")
    COMP_CWORD=$#
    _hpccompare
    printf '%s\n' "${COMPREPLY[@]}" | sort -u
}

test_every_command_is_listed_everywhere() {
    local sources
    sources=$(cd "$ROOT/src/cli" && sed -n 's/^const struct command command_\([a-z]*\) .*/\1/p' ./*.c | sort)
    expect_equal "$(commands | sort)" "$sources"
    expect_equal "$(plain_roff hpccompare.1 | sed -n 's/^\.SS "\([a-z]*\).*/\1/p' | sort)" "$sources"
    expect_equal "$(completions '' | grep -v '^-')" "$sources"
}

test_help_manual_and_completion_have_the_real_options_and_help_has_an_example() {
    local command options
    for command in $(commands); do
        options=$(real_options "$command")
        hc "$command" --help
        expect_status 0
        sed -n '/^Example/,$p' out | grep -q "hpccompare $command" || fail "$command has no example"
        expect_equal "$(grep -E '^  (-., |    )--' out | cut -c1-29 | long_options)" "$options"
        expect_equal "$(manual_options "$command")" "$options"
        expect_equal "$(completions "$command" --)" "$options"
    done
}

test_completion_offers_providers_and_values() {
    echo '{"scheduler": "slurm"}' | provider pod-mine
    expect_equal "$(completions submit --provider pod-mi)" pod-mine
    expect_equal "$(completions submit --provider = pod-mt1-m)" pod-mt1-m40
    expect_equal "$(completions --config-dir elsewhere login pod-mi)" ''
    expect_equal "$(completions submit --suite al)" allpairs
    expect_equal "$(completions suites acc)" acceptance
    expect_equal "$(completions report --format ht)" html
    expect_equal "$(completions report --by ba)" bandwidth
    expect_equal "$(completions check --fabric ib-q)" ib-qdr
    [ ! -e "$HPCCOMPARE_DB" ]
}

test_the_provider_manual_has_exactly_the_real_keys() {
    echo '{"scheduler": "none", "????????": 1}' | provider odd
    hc providers odd
    expect_equal \
        "$(plain_roff hpccompare-provider.5 | sed -n '/^\.TP/{n;p}' | tr -s ', ' '\n' | sort)" \
        "$(sed -n 's/.*choose from //p' err | tr -s ', ' '\n' | sort)"
}

test_the_version_is_the_makefiles() {
    hc --version
    expect_equal "$(cat out)" "hpccompare $(sed -n 's/^VERSION := //p' "$ROOT/Makefile")"
}

run_tests "$@"
