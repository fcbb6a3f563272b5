# shellcheck shell=bash
# Sourced by every shell test. A test file defines functions named test_*, then calls run_tests.
# Each test runs under 'set -e' in a subshell, in an empty folder with its own home, database and
# configuration. 'bash FILE [TEST...]' runs a file, or some of its tests.
#
# A file may define before_all and after_all (run once, in the file's own shell; after_all runs
# whatever happens) and before_each.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
HPCCOMPARE=${HPCCOMPARE:-$ROOT/build/hpccompare}

fail() {
    printf 'failed: %s\n' "$*" >&2
    exit 1
}

# Runs a command, leaving its output in the files 'out' and 'err' and its exit code in $status.
run() {
    printf '$ %s\n' "$*" >&2
    status=0
    "$@" >"$SCRATCH/out" 2>"$SCRATCH/err" || status=$?
    head -n 60 "$SCRATCH/out" "$SCRATCH/err" >&2
    if grep -qE 'Sanitizer|: runtime error: ' "$SCRATCH/err"; then
        fail "a sanitizer reported a fault"
    fi
}

hc() { run "$HPCCOMPARE" "$@"; }

expect_status() {
    [ "$status" != "$1" ] || return 0
    # The reason for status 3 lies far down in a JSON output.
    grep -A1 -E '"severity":\s*"(suspect|invalid)"' "$SCRATCH/out" >&2 || true
    fail "exit status $status, expected $1"
}

expect_equal() { [ "$1" = "$2" ] || fail "got '$1', expected '$2'"; }

# Text is matched with white space folded, so that wrapping does not matter.
contains() { tr -s '[:space:]' ' ' <"$1" | grep -F -- "$2" >/dev/null; }
expect_out() { contains "$SCRATCH/out" "$1" || fail "stdout lacks '$1'"; }
expect_err() { contains "$SCRATCH/err" "$1" || fail "stderr lacks '$1'"; }
expect_not_out() { ! contains "$SCRATCH/out" "$1" || fail "stdout holds '$1'"; }
expect_not_err() { ! contains "$SCRATCH/err" "$1" || fail "stderr holds '$1'"; }

# expect_json FILTER VALUE: jq's raw, compact answer on the last stdout.
expect_json() { expect_equal "$(jq -rc "$1" "$SCRATCH/out")" "$2"; }

# expect_gone FILE: the process whose id is in the file has ended.
expect_gone() { ! grep -qs . "/proc/$(<"$1")/cmdline" || fail "a process was left behind"; }

sql() { sqlite3 -cmd '.timeout 30000' "$HPCCOMPARE_DB" "$1"; }
expect_sql() { expect_equal "$(sql "$1")" "$2"; }

# provider NAME: writes standard input to that provider's file.
provider() {
    mkdir -p "$HPCCOMPARE_CONFIG_DIR/providers"
    cat >"$HPCCOMPARE_CONFIG_DIR/providers/$1.json"
}

# eventually SECONDS COMMAND...: waits until the command succeeds.
eventually() {
    local end=$((SECONDS + $1))
    shift
    until "$@"; do
        [ "$SECONDS" -lt "$end" ] || fail "gave up waiting for: $*"
        sleep 0.1
    done
}

enter_scratch() {
    export SCRATCH=$1 HOME=$1/home TMPDIR=$1/tmp
    export HPCCOMPARE_DB=$1/results.db HPCCOMPARE_CONFIG_DIR=$1/config
    unset XDG_DATA_HOME XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME NO_COLOR COLUMNS
    mkdir -p "$HOME" "$TMPDIR"
    cd "$SCRATCH" || exit 1
}

call_if_defined() { if declare -F "$1" >/dev/null; then "$1"; fi; }

run_one_test() {
    local name=$1 scratch=$TEST_TMP/$2 started=$SECONDS code
    mkdir "$scratch"
    # Not inside a condition, where bash would ignore 'set -e'.
    (
        set -eE
        trap 'echo "failed: line $LINENO: $BASH_COMMAND" >&2' ERR
        enter_scratch "$scratch"
        call_if_defined before_each
        "$name"
    ) >"$scratch.log" 2>&1 </dev/null
    code=$?
    if [ "$code" = 0 ]; then
        echo "ok ${0##*/} $name ($((SECONDS - started)) s)"
    else
        echo "not ok ${0##*/} $name"
        tail -n 80 "$scratch.log" | sed 's/^/    /'
    fi
    return "$code"
}

run_tests() {
    local names=("$@") name number=0 failed=0
    [ $# -gt 0 ] || mapfile -t names < <(sed -n 's/^\(test_[a-z0-9_]*\)().*/\1/p' "$0")
    [ "${#names[@]}" -gt 0 ] || fail "$0 defines no test"
    TEST_TMP=$(mktemp -d)
    # A build of the probe takes seconds, so test files share the cache that jobs keep of them.
    export TEST_PROBE_CACHE=${TEST_PROBE_CACHE:-$TEST_TMP/probes}
    mkdir -p "$TEST_PROBE_CACHE"
    trap 'call_if_defined after_all; chmod -R u+rwX "$TEST_TMP"; rm -rf "$TEST_TMP"' EXIT
    trap 'exit 130' INT TERM HUP
    call_if_defined before_all || fail "before_all of $0"
    for name in "${names[@]}"; do
        if [ -n "${TEST_BRIEF:-}" ] && grep -qxF "${0##*/} $name" "$ROOT/tests/long.txt"; then
            echo "left out ${0##*/} $name"
            continue
        fi
        run_one_test "$name" $((number += 1))
        # shellcheck disable=SC2181 # a condition around the call would switch 'set -e' off in it
        [ $? = 0 ] || failed=1
    done
    return "$failed"
}
