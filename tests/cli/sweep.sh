#!/bin/bash
# The sweep and the spending caps, with real jobs on this machine.
source "$(dirname "$0")/../harness.sh"
source "$ROOT/tests/support/fixture.sh"
source "$(dirname "$0")/../support/here.sh"

swept() { here "$1" "sweep: {suite: \"quick\"}, ${2:-}"; }
config() { cat >"$HPCCOMPARE_CONFIG_DIR/config.json"; }
expect_silence() { expect_equal "$(cat "$SCRATCH/out" "$SCRATCH/err")" ''; }
expect_runs() { expect_sql 'SELECT count(*) FROM runs' "$1"; }
age_runs() { sql "UPDATE runs SET created_at = created_at - $1, date = date - $1, submitted_at = submitted_at - $1"; }

start_webhook() {
    python3 "$ROOT/tests/support/webhook_server.py" "$SCRATCH" >/dev/null 2>&1 &
    eventually 60 test -s port
    : >posts
    echo "{\"webhook\": {\"url\": \"http://127.0.0.1:$(cat port)/s3cret\", \"format\": \"$1\"}}" | config
}

test_nothing_to_sweep_and_bad_settings_are_usage_errors() {
    here idle
    hc sweep
    expect_status 2
    expect_err 'nothing to sweep'
    hc sweep --provider idel
    expect_status 2
    expect_err "did you mean 'idle'"
    echo '{"caps": {"per_mont": {}}}' | config
    hc sweep
    expect_status 2
    expect_err "config.json': in 'caps': unknown key 'per_mont'; did you mean 'per_month'"
    echo '{"webhook": "https://example.invalid/s3cret"}' | config
    hc sweep
    expect_status 2
    expect_not_err s3cret
    echo '{"webhook": {"url_file": "https://example.invalid/s3cret"}}' | config
    hc sweep
    expect_status 2
    expect_not_err s3cret
    expect_runs 0
}

test_a_good_night_is_silent_writes_reports_and_is_not_repeated_until_due() {
    swept nightly
    here idle
    run env -i HOME="$HOME" PATH="$PATH" HPCCOMPARE_PROBE_ROOT="${HPCCOMPARE_PROBE_ROOT-}" \
        "$HPCCOMPARE" sweep --db "$HPCCOMPARE_DB" --config-dir "$HPCCOMPARE_CONFIG_DIR"
    expect_status 0
    expect_silence
    expect_sql 'SELECT provider, state FROM runs' 'nightly|collected'
    expect_equal "$(jq -r '.same_node[].provider' reports/report.json)" nightly
    contains reports/report.html nightly
    contains sweep.log 'nightly: run 1 collected'
    age_runs 3600
    hc sweep
    expect_status 0
    expect_runs 1
    age_runs 82000
    hc sweep --format json
    expect_json '[.runs[].id, .events]' '[2,[]]'
}

test_a_waiting_job_is_not_piled_on_and_is_spoken_of_only_after_long_silence() {
    gated slow 'sweep: {suite: "quick"}'
    hc sweep --max-wait 0
    expect_status 4
    expect_silence
    age_runs 100000
    hc sweep --provider slow --max-wait 0
    expect_status 4
    expect_silence
    age_runs 200000
    hc sweep --max-wait 0
    expect_status 4
    expect_out 'slow, run 1: no result for 3d'
    expect_runs 1
    touch go
    echo '{"extends": "local"}' | provider slow
    hc sweep --format json
    expect_status 0
    expect_json '[.events[] | .kind, .run]' '["cleared",1]'
}

test_the_end_of_an_outage_is_told_once() {
    mkdir bin
    cat >bin/ssh <<SH
#!/bin/sh
[ -e "$SCRATCH/up" ] || { echo "ssh: connect to host far port 22: Connection refused" >&2; exit 255; }
for last; do :; done
exec sh -c "\$last"
SH
    chmod +x bin/ssh
    PATH=$SCRATCH/bin:$PATH
    swept far 'ssh: "far"'
    swept near
    hc sweep
    expect_status 1
    hc sweep
    expect_status 1
    touch up
    age_runs 100000
    sql "UPDATE events SET date = strftime('%s', '2024-03-01') + 86400 * (id - 1)"
    hc sweep --format json
    expect_status 0
    expect_json '[.events[] | .kind, .provider, .message]' \
        '["cleared","far","results are arriving again, after the trouble first reported on 2024-03-01."]'
    age_runs 100000
    hc sweep
    expect_silence
    expect_runs 7
    # shellcheck disable=SC2046 # several runs
    hc forget $(sql "SELECT id FROM runs WHERE provider = 'far' AND state = 'collected'")
    expect_status 0
    hc sweep --provider far
    expect_silence
}

test_a_last_job_in_the_future_makes_one_more_and_is_mentioned() {
    swept nightly
    hc collect
    add_run nightly collected "suite='quick'" "created_at=strftime('%s')" submitted_at=1
    add_run nightly collected "suite='quick'" "created_at=strftime('%s', 'now', '+1 year')" submitted_at=1
    hc sweep
    expect_status 0
    expect_err 'in the future, so it counts as due'
    expect_runs 3
    hc sweep
    expect_silence
    expect_runs 3
}

test_a_sweep_with_no_provider_collects_and_a_short_wait_looks_again() {
    gated slow 'poll_seconds: 3600'
    hc submit --provider slow --suite quick
    eventually 120 test -e waiting
    local began=$SECONDS
    hc sweep --max-wait 2s
    expect_status 4
    ((SECONDS - began >= 2)) || fail "it did not wait"
    touch go
    eventually 120 test -e "$TEST_TMP/work/$(sql 'SELECT token FROM runs')/end"
    hc sweep --max-wait 2s
    expect_status 0
    expect_sql 'SELECT state FROM runs' collected
}

test_a_second_sweep_leaves_and_a_killed_ones_lock_does_not_block() {
    gated slow 'sweep: {suite: "quick"}'
    "$HPCCOMPARE" sweep &
    local first=$!
    eventually 120 test -e waiting
    hc sweep
    expect_status 4
    expect_err 'another sweep is running'
    hc backup copy.db
    expect_status 0
    expect_equal "$(sqlite3 copy.db 'SELECT provider FROM runs; PRAGMA integrity_check')" $'slow\nok'
    hc backup copy.db
    expect_status 2
    kill -KILL "$first"
    wait "$first" || true
    touch go
    hc sweep
    expect_status 0
    expect_sql 'SELECT state FROM runs' collected
}

test_a_failure_is_told_once_and_a_failed_delivery_is_tried_again() {
    swept broken 'setup: ["echo no licence >&2; false"]'
    start_webhook json
    touch down
    hc sweep
    expect_status 1
    expect_out 'broken, run 1: failed (setup)'
    expect_out 'cannot deliver to the webhook'
    if grep -a s3cret out err sweep.log results.db*; then fail 'the URL leaked'; fi
    rm down
    hc sweep
    expect_status 0
    expect_silence
    hc sweep
    expect_equal "$(jq -c '.events[] | [.kind, .provider, .run]' posts)" '["failure","broken",1]'
}

test_a_broken_provider_file_stops_no_other_and_slack_gets_text() {
    swept good
    echo '{"scheduler": "none", "<!channel>": 1}' | provider bad
    start_webhook slack
    for _ in 1 2; do
        hc sweep
        expect_status 1
        expect_out "unknown key '<!channel>'"
    done
    expect_sql 'SELECT state FROM runs' collected
    expect_equal "$(jq -r .text posts | grep -c '&lt;!channel&gt;')" 1
}

test_a_regression_is_told_once() {
    swept idle
    local night
    for night in $(seq 10 29); do
        awk -v night="$night" 'BEGIN { print "# OSU MPI Latency Test v5.0\n# Size Latency (us)"
            printf "0 %.2f\n1 39.00\n", (night < 23 ? 20 : 30) + night * 7 % 20 / 100 }' >night.out
        "$HPCCOMPARE" import night.out --provider old --date "2026-03-$night" >/dev/null 2>&1
    done
    add_run idle collected "suite='quick'" "created_at=strftime('%s')" submitted_at=1
    hc sweep --format json
    expect_status 3
    expect_json '.events[] | [.kind, .provider]' '["regression","old"]'
    hc sweep
    expect_status 0
    expect_silence
}

test_caps_count_the_worst_case_with_overhead_and_outlast_forget() {
    local price='price: {per_node_hour: 6, increment_seconds: 60, overhead_seconds: 360}'
    swept a "$price" # (4 minutes + 6) at 6 an hour: 1 at worst, and 0.7 for a short job
    swept b "$price"
    echo '{"caps": {"per_sweep": {"money": 1.5}, "per_month": {"money": 1.6}}}' | config
    hc submit --provider a b --suite quick
    expect_status 2
    expect_err 'the cap of 1.5 USD per sweep'
    expect_runs 0
    hc sweep
    expect_status 1
    expect_out 'the cap of 1.5 USD per sweep'
    expect_sql 'SELECT state, cost BETWEEN 0.69 AND 1 FROM runs' 'collected|1'
    hc forget 1
    hc submit --provider a --suite quick --dry-run
    expect_status 2
    expect_err 'the cap of 1.6 USD per month'
    sql 'UPDATE forgotten_spending SET ended_at = ended_at - 32 * 86400'
    hc submit --provider a --suite quick --dry-run
    expect_status 0
}

test_a_money_cap_refuses_no_price_and_another_currency() {
    here free
    here euro 'price: {per_node_hour: 1, currency: "EUR"}'
    echo '{"caps": {"per_month": {"money": 100}}}' | config
    hc submit --provider free
    expect_status 2
    expect_err "'free' names no price"
    hc submit --provider euro
    expect_status 2
    expect_err 'priced in EUR'
    echo '{"caps": {"per_month": {"node_hours": 0.1}}}' | config
    hc submit --provider free --repeat 2
    expect_status 2
    expect_err '0.1 node-hours per month'
    expect_runs 0
}

test_a_cap_refuses_scheduler_args_that_resize_the_job() {
    echo '{"caps": {"per_month": {"node_hours": 100}}}' | config
    local pair
    for pair in slurm:--nodes=16 slurm:-t600 slurm:--array=1-9 torque:-lwalltime=9:00:00; do
        echo "{\"scheduler\": \"${pair%%:*}\", \"scheduler_args\": [\"${pair#*:}\"]}" | provider big
        hc submit --provider big --dry-run
        expect_status 2
        expect_err "'${pair#*:}' in the scheduler_args"
    done
    echo '{"scheduler": "slurm", "scheduler_args": ["--time-min=1", "--qos=x"]}' | provider fine
    hc submit --provider fine --dry-run
    expect_status 0
}

test_a_night_with_the_scheduler_down_does_not_count_as_a_job() {
    swept weekly
    hc collect
    add_run weekly failed "reason='unreachable'" "suite='quick'" "created_at=strftime('%s')" submitted_at=1
    hc sweep
    expect_runs 2
}

test_the_log_is_private_and_stays_within_its_bound() {
    local number
    umask 0
    mkdir -p "$HPCCOMPARE_CONFIG_DIR/providers"
    for number in $(seq 100); do echo '{' >"$HPCCOMPARE_CONFIG_DIR/providers/p$number.json"; done
    echo '{"sweep": {"log_max_kb": 8, "log_file": "logs/night"}}' | config
    hc sweep
    expect_status 1
    [ "$(cat config/logs/* | wc -c)" -le 8000 ]
    [ -s config/logs/night.1 ]
    contains config/logs/night 'sweep ended'
    expect_equal "$(stat -c %a config/logs/* | xargs)" '600 600'
}

test_entries_have_absolute_paths_and_keep_odd_ones_as_text() {
    hc sweep --print-cron --db '50% off.db' --max-wait 2h
    expect_out "17 2 * * * $(realpath "$HPCCOMPARE") sweep --db '$(pwd -P)/50\\% off.db'"
    expect_out '--max-wait 2h'
    # shellcheck disable=SC2016 # systemd would expand it
    hc sweep --print-systemd --db '50% $off.db'
    expect_out "\"--db\" \"$(pwd -P)/50%% \$\$off.db\""
    expect_out Persistent=true
}

run_tests "$@"
