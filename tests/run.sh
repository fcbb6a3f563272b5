#!/bin/bash
# Runs shell test files, TEST_JOBS at a time, and prints one total.
set -u
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# Files that run side by side make each other's ranks wait for a CPU, which the probe would rightly
# report. A test of that rule sets this variable to nothing.
export HPCCOMPARE_PROBE_ROOT=$logs/root
"$(dirname "$0")/support/hide_load.sh" "$HPCCOMPARE_PROBE_ROOT"

export TEST_PROBE_CACHE=$logs/probes

run_file() {
    local log=$logs/${1//\//_}.log
    if ! bash "$1" >"$log" 2>&1 && ! grep -q '^not ok' "$log"; then
        echo "not ok $1 ended outside a test" >>"$log"
    fi
    grep -qE '^((not )?ok|left out)' "$log" || echo "not ok $1 ran no test" >>"$log"
    cat "$log"
}

for file in "$@"; do
    while [ "$(jobs -rp | wc -l)" -ge "${TEST_JOBS:-2}" ]; do
        wait -n
    done
    run_file "$file" &
done
wait

passed=$(cat "$logs"/*.log | grep -c '^ok')
failed=$(cat "$logs"/*.log | grep -c '^not ok')
[ "$failed" = 0 ] || grep -hE '^(not ok|    failed: )' "$logs"/*.log
left=$(cat "$logs"/*.log | grep -c '^left out')
echo "$passed passed, $failed failed"
[ "$left" = 0 ] || echo "TEST_BRIEF left out $left long tests (tests/long.txt)"
[ "$failed" = 0 ] && [ "$passed" -gt 0 ]
