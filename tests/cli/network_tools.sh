#!/bin/bash
# The outputs of nccl-tests, perftest and iperf3. Those of iperf3 are recorded; NCCL's is made up.
source "$(dirname "$0")/../harness.sh"

NETWORK=$ROOT/tests/fixtures/network

expect_results() {
    expect_json '[.results[] | [.quantity, .mode // empty, (.figures[0].value // empty | round),
        .verdict] | join("/")] | join("; ")' "$1"
}

# recorded FILE RESULTS
recorded() {
    hc check --format json "$NETWORK/$1"
    expect_results "$2"
}

test_recorded_runs_of_iperf3() {
    recorded tcp.txt "socket-stream/24/plausible"
    recorded server_tcp.txt "socket-stream/24/plausible"
    recorded reverse.txt "socket-stream/24/plausible"
    recorded server_reverse.txt "socket-stream/sender's count/25/plausible"
    recorded streams.txt "socket-stream/3 streams/24/plausible"
    recorded two_way.txt "socket-bistream/2 streams/47/plausible"
    recorded udp.txt "socket-stream/sent at 73 Mbit/s/6/plausible"
    recorded both_ends_loopback.txt "socket-stream/12/invalid"
    recorded tcp.json "socket-stream/24/plausible"
    recorded two_way.json "socket-bistream/45/plausible"
    recorded udp.json "socket-stream/sent at 130 Mbit/s/12/plausible"
}

test_a_failed_run_gives_its_own_words() {
    local file
    for file in refused.txt refused.json; do
        hc check "$NETWORK/$file"
        expect_status 3
        expect_out "unable to connect to server"
    done
}

test_one_node_is_right_where_it_is_claimed() {
    hc check --format json --placement intra "$NETWORK/both_ends_loopback.txt"
    expect_results "socket-stream/12/verified"
    hc check --format json --placement intra "$NETWORK/nccl_two_nodes.txt"
    expect_json '.results[0].findings[0].rule' different-nodes
}

test_a_log_gives_all_of_its_tools() {
    cat "$NETWORK"/{tcp.json,nccl_two_nodes.txt,streams.txt} >all.log
    printf '# OSU MPI Latency Test v7.1\n# Size Latency (us)\n1 2.50\n2 2.51\n' >>all.log
    hc check --format json all.log
    expect_json '[.results[] | .tool + " " + .verdict] | join(", ")' \
        "iperf3 plausible, nccl verified, iperf3 plausible, osu plausible"
}

test_a_run_that_is_imported_twice_counts_once() {
    { echo "from a mail" && sed 's/^/> /' "$NETWORK/tcp.txt"; } >mail.txt
    { echo "from a mail" && sed 's/^/> /' "$NETWORK/nccl_two_nodes.txt"; } >nccl.txt
    sed -E 's/port [0-9]+ connected/port 1234 connected/' "$NETWORK/tcp.txt" >again.txt
    hc import --provider lab "$NETWORK"/{tcp.txt,tcp.json,nccl_two_nodes.txt} again.txt
    expect_sql 'SELECT count(*), count(duplicate_of) FROM v_results' '4|0'
    hc import --provider lab mail.txt nccl.txt "$NETWORK/server_tcp.json"
    expect_out "0 imported, 3 known"
}

test_a_rate_at_one_size_is_still_bus_bandwidth() {
    hc import --provider lab "$NETWORK/nccl_two_nodes.txt"
    local bytes mb_s
    IFS='|' read -r bytes mb_s < <(sql 'SELECT bytes, mb_s FROM points ORDER BY bytes DESC LIMIT 1 OFFSET 1')
    hc report --size "$bytes" --format json
    expect_json ".nccl[0] | [.bandwidth_mb_s, (.figures[] | select(.metric == \"busbw_mb_s\") | .value - $mb_s | fabs < 1)]" \
        '[null,true]'
}

test_nccl_results_of_different_gpus_are_not_averaged() {
    local name
    for name in gpu job-worker-; do
        rm -f "$HPCCOMPARE_DB"*
        sed "s/gpu\([12]\)/$name\1/" "$NETWORK/nccl_two_nodes.txt" >one.txt
        sed 's/Made-up GPU/Other GPU 80GB/; s/Pid  4/Pid  5/' one.txt >other.txt
        hc import --provider lab one.txt other.txt
        expect_sql 'SELECT gpu_model FROM v_results ORDER BY run' $'Made-up GPU\nOther GPU 80GB'
        hc report --format json
        expect_json '[.. | objects | select(.benchmark == "all_reduce" and .runs) | .runs]' '[1,1]'
        hc show 2
        expect_out 'GPU Other GPU 80GB'
    done
    expect_sql 'SELECT count(*) FROM v_hosts' 0
}

run_tests "$@"
