#!/bin/bash
source "$(dirname "$0")/../harness.sh"
source "$ROOT/tests/support/fixture.sh"
source "$ROOT/tests/tables.sh"

before_each() { "$(dirname "$HPCCOMPARE")/bench/history" "$HPCCOMPARE_DB" 1 1; }

test_a_curve_is_drawn_beside_its_evidence_and_points() {
    hc show last
    expect_status 0
    expect_out "ranks ran under different kernels"
    expect_out "1 B 4 MiB 1 B 4 MiB"
    expect_out "4194304"
    grep -m1 '┤' out | grep -q '▀ .*┤.*▀$' || fail "both curves should end at the top"
    expect_equal "$(jq -Rn '[inputs | length] | max <= 80' out)" true
}

test_an_axis_ends_at_the_highest_measured_value() {
    printf '%s\n' '# OSU MPI Bandwidth Test v5.8' '# Size Bandwidth (MB/s)' \
        '1 1' '2 2' '4 4' '8 900' '16 16' '32 32' '64 64' '128 128' >peak.txt
    hc import peak.txt --provider peak
    hc show last
    expect_out '900 ┤'
}

test_one_result_can_be_chosen() {
    hc show 1.2 --format json
    expect_json '[.results[] | [.id, .placement_claimed]]' '[["1.2","intra"]]'
    hc show 1.3
    expect_status 2
    expect_err "run 1 has 2 results"
    hc show 9
    expect_status 2
    hc show
    expect_status 2
}

test_all_pairs_are_a_matrix_that_names_slow_links() {
    all_pairs 1 3
    hc show 1.1
    expect_out "1 n0 - 1.50 7.50!"
    expect_out "latency group 2: n2"
    expect_out "slow: n0 and n2, 7.50 µs and 100 MB/s, measured again alone"
    hc report
    expect_out "2 latency groups, 2 slow links"
    all_pairs 1 20
    hc show 1.1
    expect_out "n0 ░░░░░░░░░░░░░░░░░░!"
    all_pairs 1 100
    hc show 1.1
    expect_out "and 87 more slow pairs"
}

test_the_matrix_shows_the_measure_that_is_at_fault() {
    hc check --verbose "$ROOT/tests/fixtures/probe/allpairs-slow-node.txt"
    expect_out 'Bandwidth in MB/s; ! marks a slow link'
    expect_out '3 node3 11.9! 11.6! - 12.1!'
}

test_every_results_line_has_a_figure() {
    hc check "$ROOT"/tests/fixtures/probe/{relay,stream}.txt
    expect_out 'inter speedup 4.82× with 4 ranks verified'
    expect_out '24,628 messages/s at 1 B verified'
    printf '# OSU MPI Latency Test v5.8\n# Size Latency (us)\n1024 5.00\n2048 6.00\n' >late.txt
    hc check late.txt
    expect_out '5.00 µs at 1 KiB'
}

test_a_file_of_many_tables_is_shown_in_brief() {
    local pair
    for pair in {1..28}; do imb_table "1.$pair" $((9000 + pair)); done >pairs.txt
    hc import pairs.txt --provider site
    hc show last
    expect_equal "$(grep -c ' PingPong ' out)" 28
    (($(wc -l <out) < 50))
    expect_out "'hpccompare show 2.1' prints one result"
    hc show last --full
    expect_equal "$(grep -c 'By message size' out)" 28
}

test_a_set_up_is_shown_once() {
    hc show 1
    expect_equal "$(grep -c 'Xeon' out)" 1
    expect_out 'set-up as for 1.1'
}

test_a_relay_shows_its_speedups() {
    sql "UPDATE results SET quantity = 'relay' WHERE id = 1; DELETE FROM points;
         INSERT INTO points (result_id, position, processes, time_us, serial_us)
         VALUES (1, 0, 2, 100, 150), (1, 1, 3, 100, 300)"
    hc show 1.1
    expect_out "2 1.50× ████████████████████ 3 3.00× █"
    hc report
    expect_out "Serial µs Pipelined µs Speedup campus-1 2 150 100 1.50 campus-1 3 300 100 3.00"
}

test_stored_files_come_back_whole_but_cannot_steer_a_terminal() {
    printf 'a\tb\0\033[2J\377\nlast' >output
    sql "INSERT INTO run_files VALUES (1, 'output', readfile('output')), (1, 'script', 'echo hi')"
    hc show 1 --raw
    cmp out output
    run script -qec "$(printf %q "$HPCCOMPARE") show 1 --raw" /dev/null
    expect_out "a b?[2J? last"
    hc show 1 --script --format json
    expect_json .script "echo hi"
    hc show 1 --log
    expect_status 0
    expect_err "has no scheduler's log"
}

test_a_table_that_is_split_repeats_what_names_its_lines() {
    hc import "$ROOT/tests/fixtures/probe/pingpong.txt" --provider lab
    COLUMNS=40 hc show 1
    expect_equal "$(grep -cE '^  1\.2 +PingPong ' out)" 2
    expect_equal "$(grep -E '(Time|Best|Tail) µs' out | grep -vc Bytes)" 0
}

test_near_cores_do_not_claim_all_launches() {
    sql "UPDATE results SET launches = 15;
         UPDATE figures SET low = 1, high = 2 WHERE metric = 'latency_us';
         INSERT INTO figures (result_id, host, metric, value, low, high) VALUES (2, -1, 'near_cores_us', 0.2, 0.1, 0.3)"
    hc show 1.2
    expect_out 'latency 1.00 to 2.00 µs (95% interval over 15 launches)'
    expect_out 'near 0.100 to 0.300 µs (95% interval over launches)'
}

test_a_listing_says_what_is_a_median_and_has_no_empty_rows() {
    "$ROOT/tests/support/allpairs_output.py" 4 3 --slow 1 --memory >cluster.out
    hc import cluster.out --provider new
    expect_out 'AllPairs shows the median of its pairs. Node shows the median of its nodes.'
    expect_equal "$(grep -c '^  2\.1 ' out) $(grep -c '^  2\.2 ' out)" '1 2'
    hc check "$ROOT/tests/fixtures/probe/pingpong.txt"
    expect_not_out 'shows the median'
}

run_tests "$@"
