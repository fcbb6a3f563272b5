#!/bin/bash
# The probe itself, on this machine's Open MPI.
source "$(dirname "$0")/../harness.sh"

PROBE=$(dirname "$HPCCOMPARE")/probe

before_all() {
    FAULTY=$TEST_TMP/faulty.so
    mpicc -shared -fPIC "$ROOT/tests/support/faulty_mpi.c" -o "$FAULTY"
}

before_each() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 \
        OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
    before_probe=()
}

# launch RANKS ARGUMENT...: leaves the probe's output in 'output', and its check on stdout.
launch() {
    timeout 300 mpirun --oversubscribe --bind-to none -n "$1" "${before_probe[@]}" "$PROBE" "$2" \
        --point-seconds 0.0005 "${@:3}" >output 2>&1 || echo "the launch ended with status $?" >>output
    cat output >&2
    hc check --placement intra --format json output
}

with_fault() { before_probe=(env "LD_PRELOAD=$FAULTY" "FAULT=$1"); }
expect_rule() { expect_json "any(.results[0].findings[]; .rule == \"$1\")" true; }
expect_sizes() { expect_json '[.results[0].points[].bytes]' "$1"; }

test_pingpong_has_the_sizes_of_imb_in_shuffled_order() {
    launch 2 PingPong
    expect_json '.results[0].verdict' verified
    expect_sizes "$(jq -nc '[0, (range(23) | pow(2; .))]')"
    expect_json 'all(.results[0].points[]; .min_us <= .time_us and .time_us <= .p99_us)' true
    if sed -n 's/.* point bytes=\([0-9]*\).*/\1/p' output | sort -nC; then
        fail "the sizes came in order"
    fi
    grep -F "boot_id=$(cat /proc/sys/kernel/random/boot_id) " output
}

test_the_lowest_time_limit_cuts_the_curve_and_says_so() {
    launch 3 PingPong --limit-seconds 0 --limit-seconds 100
    expect_json '.results[0].points | length' 1
    expect_rule truncated
    grep '^@hpccompare end ' output
}

test_ranks_that_start_alone_measure_nothing() {
    run "$PROBE" PingPong
    expect_status 1
    cat out out >output
    hc check --format json output
    expect_status 3
    expect_json '[.results[].points]' '[[]]'
    expect_rule singleton-launch
}

test_a_changed_payload_is_caught() {
    with_fault corrupt
    launch 2 PingPong --min-bytes 1024 --max-bytes 1024
    expect_rule corrupt-payload
    expect_sizes '[]'
}

test_a_size_that_stalled_is_measured_again() {
    with_fault stall
    launch 2 PingPong --min-bytes 32 --max-bytes 256
    expect_sizes '[32,64,128,256]'
    expect_json '.results[0].points[1].time_us' \
        "$(sed -n 's/.* bytes=64 .* median_us=\([^ ]*\) .* again=1 .*/\1/p' output | tail -n 1)"
}

test_a_hang_in_mpi_finalize_is_cut_short() {
    with_fault endless-finalize
    launch 2 PingPong --max-bytes 0
    expect_json '.results[0].verdict' verified
    if grep 'status 124' output; then fail "the launch had to be killed"; fi
}

test_a_window_page_that_is_not_reached_is_caught() {
    with_fault lost-page
    launch 2 PutAllocate --window-bytes 2097152 --max-bytes 8
    expect_rule corrupt-payload
}

test_every_pair_meets_once_for_odd_and_even_counts() {
    local ranks
    for ranks in 4 5; do
        launch "$ranks" AllPairs --max-bytes 64 --retests 2
        expect_equal "$(grep ' pairs ' output | grep -oE '[=,][0-9]+:[0-9]+' | cut -c2- | sort | xargs)" \
            "$(jq -nr "range($ranks) as \$a | range(\$a + 1; $ranks) | \"\(\$a):\(.)\"" | xargs)"
        expect_equal "$(grep -c ' pairs ' output)" $((ranks - 1 + ranks % 2))
        expect_equal "$(grep -c ' retest ' output)" 2
    done
}

test_a_relay_never_deadlocks() {
    local setting bytes messages in_flight
    for setting in '0 7 2' '300000 9 3' '300000 2 50'; do
        read -r bytes messages in_flight <<<"$setting"
        launch 4 Relay --max-bytes "$bytes" --messages "$messages" --in-flight "$in_flight" --work-us 1
        expect_json '[.results[0].points[] | [.processes, .serial_us > 0]]' '[[2,true],[3,true],[4,true]]'
    done
}

first_cpu() { awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status; }

# Whatever else runs, all that the test starts from now on shares one CPU with two busy processes.
crowd_one_cpu() {
    export HPCCOMPARE_PROBE_ROOT=
    taskset -pc "$(first_cpu)" "$BASHPID"
    for _ in 1 2; do timeout 60 sha256sum /dev/zero & done
    trap 'kill $(jobs -p)' EXIT
}

expect_contention() {
    expect_json '.results[0].findings[] | select(.rule == "cpu-contention") | .severity' suspect
}

test_ranks_that_wait_for_a_cpu_are_suspect() {
    crowd_one_cpu
    launch 2 PingPong --max-bytes 0 --point-seconds 0.05
    expect_contention
    expect_out '% of the latency is that waiting'
    launch 2 AllPairs --max-bytes 8 --point-seconds 0.05
    expect_contention
    launch 4 AllPairs --max-bytes 8 --retests 0 --point-seconds 0.02
    expect_contention
}

test_the_idle_target_of_a_window_counts_its_wait_against_the_whole_loop() {
    launch 2 GetCreate --window-bytes 2097152 --max-bytes 8
    expect_equal "$(sed -n 's/^@hpccompare cpu .* timed_s=\([^ ]*\) .*/\1/p' output |
        xargs | awk '{ print NF, ($2 >= $1) }')" '2 1'
}

test_wrap_records_how_long_its_command_waited() {
    crowd_one_cpu
    mkdir evidence
    PMI_RANK=0 "$PROBE" wrap --evidence-dir evidence -- awk 'BEGIN { while (i++ < 3e6); }'
    cat evidence/*
    sed -n "s/.* cpu rank=0 last=$(first_cpu) .*timed_s=\([^ ]*\) queued_s=\([^ ]*\) .*/\2 \/ \1/p" \
        evidence/* >share
    expect_equal "$(jq -n "$(<share) | . > 0.4 and . < 1")" true
}

launch_has_a_level() {
    launch 2 PingPong --max-bytes 1
    grep -q 'point bytes=0 .* line_before_ns=.* line_after_ns=' output && contains out cores_us
}

# Ranks that have to take turns give up, so it may take a few launches.
test_two_ranks_of_a_node_time_a_cache_line() {
    eventually 120 launch_has_a_level
    if grep 'point bytes=1 .* line_before_ns' output; then fail "it was timed at another size"; fi
}

test_a_relay_on_too_few_cores_is_noted() {
    before_probe=(taskset -c "$(first_cpu)")
    launch 3 Relay --max-bytes 8 --messages 2 --work-us 1
    expect_rule too-few-cores
    expect_out '3 ranks shared 1 CPU on'
}

# put FILE TEXT...: writes files under 'root'.
put() {
    while [ $# -gt 0 ]; do
        mkdir -p "root/$(dirname "$1")"
        printf '%b\n' "$2" >"root/$1"
        shift 2
    done
}

make_node() {
    local ports=sys/class/infiniband
    local port=$ports/mlx5_0/ports intel=$ports/irdma0/ports/1 soft=$ports/rxe0/ports/1
    put proc/cpuinfo 'model name\t: Xeon 100% "Gold"\nflags\t: sse2 hypervisor' \
        sys/class/dmi/id/sys_vendor 'Amazon EC2' sys/class/dmi/id/product_name c5n.18xlarge \
        $port/1/link_layer InfiniBand $port/1/state '4: ACTIVE' $port/1/rate '100 Gb/sec (4X EDR)' \
        $port/1/counters/port_xmit_data 10 $port/1/counters/port_rcv_data 20 \
        $port/2/link_layer Ethernet $port/2/counters/port_xmit_data 'N/A (no PMA)' \
        $port/3/link_layer InfiniBand $port/3/counters/port_xmit_data 4294967295 \
        $port/3/counters/port_rcv_data 5 \
        sys/class/infiniband/rdmap0/ports/1/hw_counters/tx_bytes 7 \
        sys/class/infiniband/rdmap0/ports/1/hw_counters/rx_bytes 8 \
        sys/class/cxi/cxi0/device/telemetry/hni_sts_tx_ok_octets 30@1700000000.5 \
        sys/class/cxi/cxi0/device/telemetry/hni_sts_rx_ok_octets 31@1700000000.5 \
        $ports/hfi1_0/ports/1/counters/port_xmit_data 3 $ports/hfi1_0/ports/1/counters/port_rcv_data 4 \
        $intel/link_layer Ethernet $intel/rate '100 Gb/sec (4X EDR)' $intel/gid_attrs/ndevs/0 rdma0 \
        $intel/counters/port_xmit_data 0 $intel/counters/port_rcv_data 0 \
        $intel/hw_counters/ip4OutOctets 100 $intel/hw_counters/ip4InOctets 200 \
        $intel/hw_counters/ip6OutOctets 1 $intel/hw_counters/ip6InOctets 2 \
        sys/class/net/rdma0/speed 200000 sys/class/net/rdma0/device '' \
        $ports/rxe0/parent eth0 $soft/link_layer Ethernet $soft/rate '2.5 Gb/sec (1X SDR)' \
        $soft/hw_counters/sent_pkts 11 $soft/hw_counters/rcvd_pkts 12
    mkdir root/$ports/hfi1_0/device
    ln -s ../drivers/hfi1 root/$ports/hfi1_0/device/driver
    mkdir root/sys/class/infiniband/rdmap0/device evidence
    ln -s ../drivers/efa root/sys/class/infiniband/rdmap0/device/driver
}

test_wrap_records_the_node_and_its_counters_around_a_command() {
    make_node
    run env HPCCOMPARE_PROBE_ROOT=root PMI_RANK=1 SLURM_PROCID=0 SLURM_TOPOLOGY_ADDR=top.leaf3.n1 \
        "$PROBE" wrap --evidence-dir evidence -- sh -c \
        'echo 260 >root/sys/class/infiniband/mlx5_0/ports/1/counters/port_xmit_data; echo hi; exit 7'
    expect_status 7
    expect_equal "$(cat out)" hi
    run cat evidence/*
    expect_out '@hpccompare rank rank=1 '
    expect_out 'cpu_model=Xeon%20100%25%20%22Gold%22'
    expect_out 'virtualisation=amazon vendor=Amazon%20EC2 product=c5n.18xlarge switch=top.leaf3 '
    expect_out 'name=mlx5_0:1 kind=infiniband up=1 gbit=100 tx_before=40 tx_after=1040 rx_before=80'
    expect_out 'name=mlx5_0:2 kind=roce up=0 sum='
    expect_out 'name=mlx5_0:3 kind=infiniband up=0 sum='
    expect_out 'name=rdmap0:1 kind=efa up=0 tx_before=7 '
    expect_out 'name=cxi0 kind=slingshot up=1 tx_before=30 '
    expect_out 'name=hfi1_0:1 kind=omnipath up=0 tx_before=24 tx_after=24 rx_before=32 rx_after=32 word_bytes=8'
    expect_out 'name=irdma0:1 kind=roce up=0 gbit=200 tx_before=101 tx_after=101 rx_before=202 '
    expect_out 'name=rxe0:1 kind=roce up=0 tx_packets_before=11 tx_packets_after=11 rx_packets_before=12 '
}

test_wrap_looks_at_all_of_many_children_and_at_no_stranger() {
    mkdir evidence
    put children "$(seq -s ' ' 12300 12399)" proc/12399/schedstat '0 2000000000 0'
    local stranger
    for stranger in 1 12 123 1234; do put "proc/$stranger/schedstat" '0 9000000000 0'; done
    # shellcheck disable=SC2016
    HPCCOMPARE_PROBE_ROOT=root PMI_RANK=0 "$PROBE" wrap --evidence-dir evidence -- \
        sh -c 'mkdir -p root/proc/$$/task/$$ && mv root/children root/proc/$$/task/$$'
    expect_equal "$(sed -n 's/.* queued_s=\([^ ]*\) .*/\1/p' evidence/*)" 2
}

test_steal_is_read_for_the_ranks_own_cpu() {
    mkdir evidence
    put proc/self/stat "1 (a) b) R$(printf ' 0%.0s' {4..38}) 3 0" \
        proc/stat 'cpu  0 0 0 0 0 0 0 0\ncpu3 1 2 3 4 5 6 7 100 9\ncpu30 0 0 0 0 0 0 0 0'
    HPCCOMPARE_PROBE_ROOT=root PMI_RANK=0 "$PROBE" wrap --evidence-dir evidence -- \
        sed -i 's/ 100 / 151 /' root/proc/stat
    expect_equal "$(sed -n 's/.* stolen_s=\([^ ]*\) .*/\1/p' evidence/* | jq '. * 10 | round')" 5
}

# cpus_after_moving: where a command runs that starts on the first CPU, beside the ports in 'root'.
cpus_after_moving() {
    HPCCOMPARE_PROBE_ROOT=root taskset -c 0 "$PROBE" --near-adapter wrap --evidence-dir . -- \
        sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status
}

test_a_rank_moves_beside_the_best_adapter() {
    local cpus=sys/devices/system/cpu ib=sys/class/infiniband/mlx5_0
    put $cpus/cpu0/node0 '' $cpus/cpu1/node1 '' $cpus/cpu1/topology/thread_siblings_list 1 \
        sys/class/net/eth0/type 1 sys/class/net/eth0/operstate up sys/class/net/eth0/speed 400000 \
        sys/class/net/eth0/device/numa_node 0 \
        $ib/ports/1/state '4: ACTIVE' $ib/ports/1/rate '100 Gb/sec' $ib/device/numa_node 1
    expect_equal "$(cpus_after_moving)" 1
    PMI_RANK=0 cpus_after_moving
    grep 'name=mlx5_0:1 .* numa_node=1 ' rank-0-*

    put $cpus/cpu1/topology/thread_siblings_list 0-1
    expect_equal "$(cpus_after_moving)" 0
    put $cpus/cpu1/topology/thread_siblings_list 1 $ib/device/numa_node -1
    expect_equal "$(cpus_after_moving)" 0
    put $ib/device/numa_node 1 $ib/ports/1/state '1: DOWN'
    expect_equal "$(cpus_after_moving)" 0
}

test_the_move_leaves_the_benchmark_its_arguments() {
    mpirun --oversubscribe --bind-to none -n 2 "$PROBE" --near-adapter PingPong --max-bytes 1 \
        --point-seconds 0.0005 >output
    hc check --placement intra --format json output
    expect_sizes '[0,1]'
}

test_wrap_runs_the_command_even_without_a_place_for_evidence() {
    run env PMI_RANK=0 "$PROBE" wrap --evidence-dir absent -- echo hi
    expect_status 0
    expect_out hi
    expect_err "cannot write 'absent/"
}

test_generated_switches_and_a_slow_node_are_found() {
    "$ROOT/tests/support/allpairs_output.py" 70 1 >output
    hc check --format json output
    expect_json '[.results[0].findings[] | select(.rule == "slow-link") | .message | scan("n[0-9]+")]' \
        '["n0007"]'
    expect_json '.results[0].verdict' verified
}

run_tests "$@"
