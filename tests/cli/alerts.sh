#!/bin/bash
# What sweeps announce once and then clear, on made-up nights; and several suites on one provider.
source "$(dirname "$0")/../harness.sh"
source "$ROOT/tests/support/fixture.sh"
source "$ROOT/tests/support/here.sh"

# A provider that is never due. MEMBERS are added to its file.
watched() {
    here new "nodes: null, sweep: [{suite: \"acceptance\", every: \"9999d\"},
                                  {suite: \"acceptance\", nodes: 9, every: \"9999d\"}], ${1:-}"
    echo '{"sweep": {"report_formats": ["prometheus", "json", "text"]}}' >"$HPCCOMPARE_CONFIG_DIR/config.json"
    hc collect
    add_run new collected "suite='acceptance'" nodes=9 "created_at=strftime('%s')" submitted_at=1
}

sweep_last_run() {
    sql 'INSERT INTO sweep_runs (run_id) SELECT max(id) FROM runs'
    hc sweep --format json
}

import_night() {
    "$ROOT/tests/support/allpairs_output.py" "$1" 3 --slow --memory --retests 16 --seed $((++seed)) "${@:2}" >night.out
    "$HPCCOMPARE" import night.out --provider new --nodes "$1" --date "2026-03-$((10 + seed))" >/dev/null
}

# night NODES [OPTION...]: a sweep finds that job of the provider ended.
night() {
    import_night "$@"
    sweep_last_run
}

expect_events() { expect_json '[.events[].kind] | join(" ")' "$1"; }
expect_alerts() { expect_equal "$(grep -c '^hpccompare_alert{' reports/report.prom)" "$1"; }

test_a_fault_is_told_on_its_first_night_and_when_it_has_cleared() {
    watched 'require: ["bandwidth>=90Gbit/s", "latency<2us", "melt.time<1s"]'
    night 6
    expect_json '.events[].message' 'melt.time<1s is required, but no run has measured it. Mend its name, or sweep a suite that does.'
    night 6
    expect_status 0
    expect_events ''
    night 6 --slow 2 --memory 200000
    expect_status 3
    expect_events 'requirement slow-link slow-node'
    expect_json '[.events[].message | scan("n000[0-9] [(i]")[:5]] | join(" ")' 'n0002 n0002 n0000'
    expect_alerts 3
    contains reports/report.prom 'kind="slow-link",subject="n0002"'
    contains reports/report.txt 'not yet cleared: requirement on new (bandwidth>=90Gbit/s), slow-link on new (n0002)'
    night 6 --slow 2 --memory 200000
    expect_status 0
    expect_events ''
    expect_alerts 3
    night 6 --slow 2 --slow-link 0 1
    expect_status 3
    expect_events 'slow-link cleared'
    expect_json '.events[1].message' 'slow-node of n0000, found in run 4, is not in this run.'
    night 6
    expect_status 0
    expect_events 'cleared cleared cleared'
    expect_alerts 0
    night 6 --slow 2
    expect_events 'requirement slow-link'
    expect_sql 'SELECT count(*), min(delivered) FROM events' '11|1'
}

test_an_unproven_requirement_is_told_again_if_it_fails_and_clears_nothing() {
    watched 'require: ["latency<2us", "bandwidth>=90Gbit/s"]'
    night 6 --lost 1
    expect_events 'requirement requirement'
    night 6 --slow 1
    expect_events 'cleared requirement slow-link'
    night 6 --lost 1
    expect_events requirement
    expect_equal "$(jq -c '[.alerts[].subject]' reports/report.json)" '["bandwidth>=90Gbit/s","n0001","latency<2us"]'
    watched
    night 6 --slow 1
    expect_json '[.events[].message]' '["bandwidth>=90Gbit/s is no longer required.","latency<2us is no longer required."]'
}

test_forgetting_the_run_that_found_a_fault_clears_its_alert() {
    watched
    night 6
    night 6 --slow 2
    night 6 --slow 2 --memory 200000
    expect_alerts 2
    hc forget 2 3 3
    hc sweep --format json
    expect_status 0
    expect_json '[.events[] | [.kind, .run, .message]]' \
        '[["cleared",null,"slow-link of n0002 is withdrawn, as run 3, which found it, was forgotten. It may still hold."]]'
    expect_alerts 1
    night 6 --slow 2 --memory 200000
    expect_events slow-link
}

test_a_fault_that_spreads_has_not_cleared() {
    watched
    night 6 --slow 2 --memory 200000
    night 6 --slow 0 1 2 3 4 --memory 200000 200000 200000 200000
    expect_events ''
    expect_alerts 2
}

test_a_small_job_does_not_clear_what_the_large_one_found() {
    watched 'require: ["bandwidth>=90Gbit/s"]'
    night 9 --slow 8
    expect_events 'requirement slow-link'
    night 4
    expect_events ''
    expect_alerts 2
    night 9
    expect_events 'cleared cleared'
    night 6 --slow 5
    night 4
    expect_json '[.events[].message | contains("other nodes, so n0005 may still be at fault.")]' '[true,true]'
    night 9 --slow 8
    watched 'variants: {default: null, other: {}}'
    hc sweep --format json
    expect_json '[.events[].message | contains("no longer watched")]' '[true,true]'
}

test_a_collapse_is_told_on_its_first_night_and_not_again_as_a_lasting_change() {
    watched
    nights old 2 2.02 1.98 2 2 1.99 2 2.05
    nights old 9.5
    hc sweep --format json
    expect_status 3
    expect_events 'regression regression'
    expect_json '.events[1].message' 'old: bandwidth collapsed on 2024-01-09, from the usual 5,000 to 1,053 MB/s.'
    expect_alerts 2
    grep -q 'regression: old, run 10: bandwidth collapsed' sweep.log
    hc rename old older
    nights older 9.4 9.6 9.5 9.5 9.4
    hc sweep --format json
    expect_status 0
    expect_events ''
    expect_equal "$(jq '.changes | length' reports/report.json)" 2
    nights older 2.1
    hc sweep --format json
    expect_status 0
    expect_events 'cleared cleared'
    expect_json '.events[0].message | contains("It is now 2.10 µs, and was usually 2.00 before run 10")' true
    expect_alerts 0
}

test_a_collapse_is_told_again_when_its_recovery_is_left_out() {
    watched
    nights old 2 2.02 1.98 2 2 1.99 2 2.05 9.5
    hc sweep
    nights old 2
    hc sweep --format json
    expect_events 'cleared cleared'
    hc forget 11
    hc sweep --format json
    expect_status 3
    expect_events 'regression regression'
    nights old 9.4 9.6 9.5 9.5 9.4
    hc sweep --format json
    expect_events ''
    sql "UPDATE alerts SET variant = 'tcp'"
    hc forget 10
    expect_sql "SELECT message FROM events WHERE message LIKE '%latency%withdrawn%'" \
        'the collapse in latency (variant tcp) is withdrawn, as run 10, which found it, was forgotten. It may still hold.'
}

test_a_collapse_that_ends_without_a_recovery_says_so() {
    local run
    watched
    nights old 2 2 2 2 9.5
    hc sweep
    cp "$HPCCOMPARE_DB" collapsed.db
    # shellcheck disable=SC2046 # a word for each night
    nights old $(printf '9.5 %.0s' {1..31})
    hc sweep --format json
    expect_out 'latency has not recovered in 32 runs, but no longer counts as collapsed. It is now 9.50 µs'
    export HPCCOMPARE_DB=$SCRATCH/collapsed.db
    for run in $(sql "SELECT run FROM v_results WHERE provider = 'old' AND latency_us = 2"); do
        hc mark "$run" --exclude --reason 'another network'
    done
    hc sweep --format json
    expect_out 'It is now 9.50 µs, and the runs before run 6 are left out.'
}

test_each_suite_of_a_provider_has_its_own_period_and_they_never_overlap() {
    cp "$HPCCOMPARE_CONFIG_DIR"/suites/{quick,weekly}.json
    here desk 'sweep: [{suite: "absent"}, {suite: "quick"}, {suite: "weekly", every: "7d", nodes: 1}]'
    hc sweep
    expect_status 1
    expect_out 'desk: suite absent: cannot plan'
    expect_sql 'SELECT suite, state FROM runs' $'quick|collected\nweekly|collected'
    expect_sql 'SELECT max(created_at) >= min(ended_at) FROM runs' 1
    here desk 'sweep: [{suite: "quick"}, {suite: "weekly", every: "7d", nodes: 1}]'
    sql 'UPDATE runs SET created_at = created_at - 86400'
    hc sweep
    expect_status 0
    expect_sql 'SELECT group_concat(suite) FROM runs' quick,weekly,quick
    contains sweep.log 'desk: suite weekly skipped: not due yet'
    here desk 'sweep: [{}, {suite: "pingpong", every: "7d"}]'
    hc sweep --provider desk
    expect_status 2
    expect_err 'the same suite and nodes'
}

# second_step MEMORY: the last run gets a second Node result, of 8 ranks and with sound nodes.
second_step() {
    fixture "CREATE TEMP TABLE step AS SELECT * FROM results WHERE id = (SELECT max(id) FROM results);
             UPDATE step SET id = id + 1, position = position + 1, processes = 8;
             INSERT INTO results SELECT * FROM step;
             INSERT INTO hosts (result_id, position, name)
             SELECT step.id, hosts.position, name FROM hosts, step WHERE result_id = step.id - 1;
             INSERT INTO figures (result_id, host, metric, value)
             SELECT step.id, host, metric, $1 FROM figures, step
             WHERE result_id = step.id - 1 AND metric = 'memory_mb_s'"
}

test_one_node_step_does_not_clear_the_slow_node_of_another() {
    local memory events=()
    watched
    for memory in 200000 200000 320000; do
        import_night 4 --memory "$memory"
        second_step 900000
        sweep_last_run
        events+=("$(jq -c '[.events[].kind]' out)")
    done
    expect_equal "${events[*]}" '["slow-node"] [] ["cleared"]'
}

test_one_step_does_not_clear_the_collapse_of_another() {
    watched
    surveyed old 1 2 300 200000 2000
    surveyed old 1 2 300 200000 2000
    fixture "INSERT INTO flat_results (run_id, position, suite, benchmark, quantity)
             SELECT run_id, 4 + value, iif(value, 'own', 'node'), benchmark, quantity
             FROM results, generate_series(0, 1) WHERE quantity = 'node';
             UPDATE results SET mode = 'avx2', processes = iif(position = 4, 1, 8), part_hash = 'n' WHERE position > 3;
             INSERT INTO figures (result_id, host, metric, value)
             SELECT id, -1, 'memory_mb_s', 20000 FROM results WHERE position > 3;
             UPDATE figures SET value = 40000 WHERE metric = 'memory_mb_s'
             AND result_id = (SELECT max(id) FROM results WHERE position = 3)"
    hc sweep --format json
    expect_events regression
    hc sweep --format json
    expect_events ''
    expect_equal "$(jq -r '.alerts[].subject' reports/report.json)" 'memory bandwidth (Node, 8 ranks a node)'
}

run_tests "$@"
