#!/bin/bash
# Runs that a command planned and did not send, and copies of the database that hold them.
source "$(dirname "$0")/../harness.sh"
source "$ROOT/tests/support/here.sh"

config() { cat >"$HPCCOMPARE_CONFIG_DIR/config.json"; }
jobs_run() { touch "$SCRATCH/jobs" && wc -l <"$SCRATCH/jobs"; }
days_pass() { sql "UPDATE runs SET created_at = created_at - $1 * 86400, due_at = due_at - $1 * 86400"; }
expect_ends() { expect_sql "SELECT group_concat(coalesce(reason, state), ' ') FROM (SELECT * FROM runs ORDER BY id)" "$1"; }

# Starts a submit whose login waits for the file 'go'. A job costs 0.4 at worst, and at least that.
begin_submit() {
    here paid "login_setup: [\"touch '$SCRATCH/waiting'; until [ -e '$SCRATCH/go' ]; do sleep 0.1; done\"],
        setup: [\"echo >>'$SCRATCH/jobs'\"], price: {per_node_hour: 6, increment_seconds: 240},
        ${MEMBERS-}"
    env --default-signal=INT "$HPCCOMPARE" submit --provider paid --suite quick "$@" >out 2>err &
    submitter=$!
    eventually 60 test -e waiting
}

interrupted_submit() {
    begin_submit "$@"
    kill -INT "$submitter"
    wait "$submitter" || expect_equal $? 4
    touch go
}

test_a_copy_sends_nothing_that_its_twin_has_finished_and_can_import_it() {
    begin_submit --repeat 3 --wait
    hc backup copy.db
    touch go
    wait "$submitter"
    local original=$HPCCOMPARE_DB state
    for state in planned submitting queued running finished; do
        export HPCCOMPARE_DB=$SCRATCH/$state.db
        cp copy.db "$HPCCOMPARE_DB"
        sql "UPDATE runs SET state = '$state', cleanup_pending = '$state' != 'planned'"
        hc collect --wait --format json
        expect_status 0
        expect_json '[.runs[] | [.state, .reason, (.cost * 10 | round)]] | unique' '[["collected","elsewhere",4]]'
    done
    expect_equal "$(jobs_run)" 3
    hc import "$original"
    expect_ends 'collected collected collected'
    expect_sql 'SELECT count(*), sum(merged) FROM results JOIN runs ON runs.id = run_id' '3|0'
}

test_a_restored_copy_counts_the_originals_jobs_as_its_own() {
    begin_submit --wait
    hc backup copy.db
    touch go
    wait "$submitter"
    hc submit --provider paid --suite quick --wait
    local original=$HPCCOMPARE_DB
    export HPCCOMPARE_DB=$SCRATCH/copy.db
    hc cancel 1
    expect_out 'it was withdrawn before it was sent'
    hc import "$original"
    expect_ends 'collected collected'
    expect_sql 'SELECT round(sum(cost), 6), sum(merged), count(job_id) FROM runs' '0.8|0|2'
}

test_a_copy_collects_the_job_that_its_twin_sent_however_old_it_is() {
    begin_submit
    hc backup copy.db
    touch go
    wait "$submitter"
    export HPCCOMPARE_DB=$SCRATCH/copy.db
    days_pass 40
    hc collect --wait --format json
    expect_json '[.runs[].state, (.results | length)]' '["collected",1]'
    expect_equal "$(jobs_run)" 1
}

test_copies_that_collect_at_once_send_each_run_once() {
    interrupted_submit --repeat 3
    hc backup copy.db
    "$HPCCOMPARE" collect --wait --db copy.db >other 2>&1 &
    hc collect --wait
    wait $! || fail "$(cat other)"
    expect_status 0
    expect_equal "$(jobs_run)" 3
}

test_ctrl_c_says_that_nothing_was_sent_and_how_to_withdraw_it() {
    interrupted_submit --repeat 3
    expect_not_err 'go on'
    expect_err "3 runs were not sent; a 'hpccompare collect' or 'sweep' within 7d sends them"
    expect_err "'hpccompare cancel 1 2 3'"
    hc cancel 1 2 3
    hc collect
    expect_equal "$(jobs_run)" 0
}

test_a_cap_that_is_set_later_refuses_a_doubtful_rate() {
    mkdir bin
    printf '#!/bin/sh\nexit 255\n' >bin/ssh
    chmod +x bin/ssh
    PATH=$SCRATCH/bin:$PATH
    provider unclear <<<'{"scheduler": "slurm", "ssh": "far", "queue": "free",
        "scheduler_args": ["-p", "batch"], "price": {"per_node_hour": 0}}'
    hc submit --provider unclear --repeat 2 --spacing 1h
    expect_err 'the cost may be wrong'
    echo '{"caps": {"per_month": {"money": 5}}}' | config
    printf '#!/bin/sh\nfor last; do :; done\nexec sh -c "$%s"\n' last >bin/ssh
    printf '#!/bin/sh\ntouch "%s/submitted"\n' "$SCRATCH" >bin/sbatch
    printf '#!/bin/sh\n' | tee bin/squeue bin/sinfo bin/sacct >bin/scontrol
    chmod +x bin/*
    days_pass 1
    sql 'UPDATE runs SET ended_at = ended_at - 86400'
    hc collect
    expect_ends 'unreachable over-cap'
    expect_out "the rate stands beside the queue 'free'"
    [ ! -e submitted ]
}

test_runs_that_a_cap_left_to_the_next_sweep_were_no_outage() {
    interrupted_submit --repeat 3
    echo '{"caps": {"per_sweep": {"money": 1}}}' | config
    hc sweep
    expect_out 'left for the next'
    hc sweep --format json
    expect_json .events '[]'
    expect_ends 'collected collected collected'
}

test_an_unsent_run_expires_with_the_rest_of_its_batch() {
    interrupted_submit --repeat 3 --spacing 1s
    hc backup kept.db
    days_pass 8
    hc collect --wait
    expect_status 1
    expect_out 'was not sent within 7d'
    expect_ends 'expired expired expired'
    expect_sql 'SELECT total(cost) FROM runs' 0.0
    expect_equal "$(jobs_run)" 0
    export HPCCOMPARE_DB=$SCRATCH/kept.db
    days_pass 8
    echo '{"max_unsent_age": "9d"}' | config
    hc cancel 2 3
    hc collect --wait
    expect_equal "$(jobs_run)" 1
}

test_a_run_that_was_killed_before_its_claim_expires_too() {
    interrupted_submit
    mkdir -p "$TEST_TMP/work/$(sql 'SELECT token FROM runs')"
    sql "UPDATE runs SET state = 'submitting', cleanup_pending = 1, submitted_at = created_at"
    days_pass 40
    hc collect --wait
    expect_ends expired
}

test_the_caps_are_checked_when_a_run_is_really_sent() {
    interrupted_submit --repeat 5
    echo '{"caps": {"per_month": {"money": 1}}}' | config
    hc collect --wait
    expect_status 1
    expect_out 'it was not sent: the cap of 1 USD per month'
    expect_ends 'collected collected over-cap over-cap over-cap'
    expect_equal "$(jobs_run)" 2
}

test_a_later_cap_refuses_a_run_whose_template_makes_it_an_array() {
    mkdir -p "$HPCCOMPARE_CONFIG_DIR/templates"
    sed '/{{directives}}/a #SBATCH --array=1-9' "$ROOT/providers/templates/slurm.sh.in" \
        >"$HPCCOMPARE_CONFIG_DIR/templates/mine"
    MEMBERS='scheduler: "slurm", template: "mine"' interrupted_submit
    echo '{"caps": {"per_month": {"money": 100}}}' | config
    hc collect
    expect_ends over-cap
    expect_out --array
}

test_what_one_commands_cap_has_no_room_for_is_left_to_the_next() {
    interrupted_submit --repeat 4
    echo '{"caps": {"per_sweep": {"money": 1}}}' | config
    hc collect --wait
    expect_status 1
    expect_err "runs 3 and 4: left for the next 'collect' or 'sweep': the cap of 1 USD per sweep"
    expect_not_err 'trying again'
    expect_equal "$(jobs_run)" 2
    echo '{"caps": {"per_sweep": {"money": 0.5}}}' | config
    hc collect --wait
    expect_equal "$(jobs_run)" 3
    echo '{"caps": {"per_sweep": {"money": 0.1}}}' | config
    hc collect --wait
    expect_ends 'collected collected collected over-cap'
}

run_tests "$@"
