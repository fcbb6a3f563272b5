#!/bin/bash
# submit, collect, status and cancel, with real jobs on this machine.
source "$(dirname "$0")/../harness.sh"
source "$(dirname "$0")/../support/here.sh"

test_wrong_usage_submits_nothing() {
    here good
    echo '{"scheduler": "none", "qeue": "x"}' | provider bad
    hc submit --provider good bad
    expect_status 2
    expect_err "did you mean 'queue'"
    hc submit --provider god
    expect_status 2
    expect_err "did you mean 'good'"
    hc submit --provider good --repeat 0
    expect_status 2
    hc submit --provider good --max-wait soon
    expect_err "'soon' is not a duration"
    hc submit
    expect_status 2
    hc sumbit
    expect_status 2
    expect_err "did you mean 'submit'"
    [ ! -e "$HPCCOMPARE_DB" ]
}

test_all_never_means_the_built_in_providers() {
    hc submit --all
    expect_status 2
    expect_err 'there is no provider in'
    here mine
    hc submit --all --dry-run --format json
    expect_json '[.runs[].provider]' '["mine"]'
}

test_a_dry_run_prints_script_cores_and_cost_and_stores_nothing() {
    provider paid <<'JSON'
{"scheduler": "slurm", "queue": "big", "walltime": "00:02:30", "cores_per_node": 36,
 "price": {"per_node_hour": 3, "currency": "EUR", "increment_seconds": 60, "overhead_seconds": 420}}
JSON
    hc submit --provider paid --dry-run --repeat 3
    expect_status 0
    expect_out '#SBATCH --partition=big'
    expect_out '3 jobs, each holding 2 nodes (72 cores) for at most 2m30s'
    expect_out 'Worst case: 1 node-hours, 3.00 EUR'
    bash -n out
    [ ! -e "$HPCCOMPARE_DB" ]
}

test_submit_returns_and_a_later_collect_finishes_the_run() {
    gated slow
    hc submit --provider slow --suite quick
    expect_status 0
    expect_err "hpccompare collect --wait"
    hc collect --max-wait 1s
    expect_status 4
    hc status
    expect_status 0
    expect_out '1 pending'
    touch go
    hc collect --max-wait 3m --format json
    expect_status 0
    expect_json '[.runs[].state, .results[].verdict]' '["collected","verified"]'
    hc status --format json
    expect_json '.runs[] | [.state, .node_hours > 0]' '["collected",true]'
    hc collect
    expect_status 0
    expect_out 'No run is pending'
    hc collect --provider slwo
    expect_status 2
}

test_on_a_terminal_progress_is_live_and_ctrl_c_leaves_the_job_running() {
    gated slow
    run python3 "$ROOT/tests/support/interrupt_on_terminal.py" 'slow: run 1 running' \
        "$HPCCOMPARE" submit --provider slow --suite quick --wait
    expect_status 4
    expect_out $'\033[1A'
    expect_out "Resume with 'hpccompare collect --wait'"
    touch go
    hc collect --max-wait 3m
    expect_status 0
}

test_a_dry_run_shows_the_spacing() {
    here mine
    hc submit --provider mine --repeat 3 --spacing 6h --dry-run
    expect_out 'go one after another, 6h apart: the last is sent in 12h at the earliest'
    hc submit --provider mine --repeat 2 --spacing 6h --dry-run --format json
    expect_json '[.runs[] | .spacing_seconds, .reason]' '[21600,null,21600,"spacing"]'
    hc submit --provider mine --spacing 6h
    expect_status 2
    expect_err 'give --repeat 2 or more'
    hc submit --provider mine --repeat 2 --spacing often
    expect_err "'often' is not a duration"
    [ ! -e "$HPCCOMPARE_DB" ]
}

test_waiting_sends_spaced_runs_one_after_another() {
    here spaced "setup: [\"echo job >>'$SCRATCH/started'\"]"
    hc submit --provider spaced --suite quick --repeat 3 --spacing 3s --max-wait 5m
    expect_status 0
    expect_sql "SELECT b.state, b.submitted_at - a.ended_at >= 3 FROM runs a JOIN runs b ON b.id = a.id + 1" \
        $'collected|1\ncollected|1'
    expect_equal "$(wc -l <started)" 3
}

an_hour_passes() { sql 'UPDATE runs SET submitted_at = submitted_at - 3600, ended_at = ended_at - 3600, due_at = due_at - 3600'; }
expect_states() { expect_sql "SELECT group_concat(state, ' ') FROM (SELECT state FROM runs ORDER BY id)" "$1"; }

test_later_commands_send_each_spaced_run_once_when_it_is_due() {
    here spaced "sweep: {suite: \"quick\"}, setup: [\"echo job >>'$SCRATCH/started'\", \"until [ -e '$SCRATCH/go' ]; do sleep 0.1; done\"]"
    hc submit --provider spaced --suite quick --repeat 4 --spacing 1h
    expect_status 0
    expect_err '3 runs not sent yet'
    hc cancel 2
    hc collect
    hc status
    expect_out 'not sent yet: it is due 1h after run 1 ends'
    touch go
    hc collect --max-wait 30m
    expect_status 4
    expect_states 'collected cancelled planned planned'
    hc status --format json
    expect_json '(.runs[2].due_at | fromdate) - (.runs[0].ended_at | fromdate)' 3600
    local due
    due=$(jq -r '.runs[2].due_at' out)
    hc status
    expect_out "it is due at $due"
    hc forget 1 2
    hc collect
    expect_states 'planned planned'

    an_hour_passes
    "$HPCCOMPARE" collect >other 2>&1 &
    hc collect --max-wait 30m
    wait $! || [ $? = 4 ]
    expect_states 'collected planned'
    an_hour_passes
    hc sweep
    expect_states 'collected collected'
    expect_equal "$(wc -l <started)" 3
}

test_a_spaced_run_connects_only_when_due_and_outlasts_an_unreachable_site() {
    mkdir bin
    printf '#!/bin/sh\necho try >>"%s/tries"\necho "ssh: connect to host far port 22: Connection refused" >&2\nexit 255\n' "$SCRATCH" >bin/ssh
    chmod +x bin/ssh
    PATH=$SCRATCH/bin:$PATH
    here far 'ssh: "far"'
    hc submit --provider far --suite quick --repeat 3 --spacing 1h
    expect_states 'failed planned planned'
    rm tries
    hc collect
    [ ! -e tries ] || fail "it connected for a run that is not due"
    an_hour_passes
    hc collect
    expect_status 1
    expect_err 'Connection refused'
    expect_states 'failed planned planned'
    sql "UPDATE runs SET reason = NULL, due_at = NULL, batch = NULL, state = 'queued', submitted_at = created_at WHERE id > 1"
    hc collect
    expect_err "far: runs 2 and 3: cannot connect"
}

test_cancel_stops_the_job() {
    gated slow
    hc submit --provider slow --suite quick
    eventually 120 test -e waiting
    hc cancel 7
    expect_status 2
    expect_err 'there is no run 7'
    hc cancel last --format json
    expect_status 0
    expect_json '.runs[] | [.state, .reason]' '["cancelled","cancelled"]'
}

test_a_run_on_a_cluster_that_is_gone_can_be_abandoned() {
    mkdir bin
    printf '#!/bin/sh\necho "ssh: connect to host old port 22: No route to host" >&2; exit 255\n' >bin/ssh
    chmod +x bin/ssh
    PATH=$SCRATCH/bin:$PATH
    echo '{"scheduler": "slurm", "ssh": "old"}' | provider old
    hc submit --provider old
    expect_status 1
    sql "UPDATE runs SET state = 'queued', job_id = '5', cleanup_pending = 1"
    hc collect
    expect_status 1
    expect_err 'No route to host'
    hc cancel 1
    expect_status 1
    expect_err 'cancel --abandon'
    hc cancel 1 --abandon
    expect_status 0
    expect_sql 'SELECT state, reason FROM runs' 'lost|abandoned'
    hc collect
    expect_status 0
}

test_a_refused_login_is_tried_once_and_a_hanging_host_delays_no_other() {
    mkdir bin
    cat >bin/ssh <<SH
#!/bin/sh
case "\$*" in
*hangs*) until [ -e "$SCRATCH/go" ]; do sleep 0.1; done ;;
*) echo >>"$SCRATCH/attempts"; echo "me@locked: Permission denied (publickey)." >&2 ;;
esac
exit 255
SH
    chmod +x bin/ssh
    PATH=$SCRATCH/bin:$PATH
    echo '{"scheduler": "slurm", "ssh": "locked"}' | provider locked
    echo '{"extends": "locked", "queue": "other"}' | provider twin
    echo '{"scheduler": "slurm", "ssh": "hangs", "timeout_seconds": 600}' | provider hangs
    here good "teardown: [\"touch '$SCRATCH/go'\"]"
    hc submit --provider hangs locked twin good --suite quick --repeat 2 --wait --format json
    expect_status 1
    expect_json '[.runs[0, 3, 5, 7].reason]' '["unreachable","authentication","authentication",null]'
    expect_equal "$(wc -l <attempts)" 1
}

test_finished_runs_share_one_table_and_say_each_thing_once() {
    here a
    here b
    hc submit --provider a b --suite quick --repeat 3 --wait
    expect_equal "$(grep -c 'Benchmark' out)" 1
    expect_equal "$(grep -cE '^ +[1-6]\.1 +[ab] +PingPong' out)" 6
    expect_equal "$(grep -c 'In the one launch' out)" 1
}

run_tests "$@"
