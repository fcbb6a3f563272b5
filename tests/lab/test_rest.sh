#!/bin/bash
# The real slurmrestd with JWT, and outputs through a real web server.
# shellcheck disable=SC2016 # $ in provider files is meant
source "$(dirname "$0")/runs.sh"

before_all() {
    lab_start --nodes 2
    lab_rest_start
    lab_web_start
    export no_proxy='*' TOKEN
    TOKEN=$(lab_rest_token)
}

before_each() {
    mkdir -p config/suites
    cp "$ROOT/tests/fixtures/suites/quick.json" config/suites/pingpong.json
    provider api <<END
{
  "scheduler": "slurmrest", "queue": "batch", "poll_seconds": 1, "ca_file": "$LAB_CA_FILE",
  "rest": {"url": "$LAB_WEB_TLS_URL", "token_env": "TOKEN"},
  "workdir": "~/public_html/hc runs", "results_url": "$LAB_WEB_TLS_URL/~alice/hc%20runs"
}
END
}

# change JSON-MEMBERS: the provider 'other' is 'api' with these changes.
change() { provider other <<<"{\"extends\": \"api\", $1}"; }

expect_verified() {
    expect_status 0
    expect_inter '[.verdict, .hosts]' '["verified",["node1","node2"]]'
}

job_field() { lab_user login squeue -h -t all -j "$(last_run job_id)" -O "$1:99" | xargs; }

test_a_program_travels_with_its_files() { runs_a_program api 4 'ranks_per_node: "all"'; }

test_a_run_needs_no_shell_and_stores_no_token() {
    change '"scheduler_args": ["--comment", "a \"b\" $(c)", "--mem=100M"], "walltime": "150s"'
    hc submit --provider other --wait --format json
    expect_verified
    await_empty_queue # The counts shrink while a job completes.
    expect_equal "$(job_field NumNodes) $(job_field TimeLimit) $(job_field Requeue)" '2 3:00 0'
    expect_equal "$(job_field OverSubscribe) $(job_field NumCPUs) $(job_field MinMemory)" 'NO 4 100M'
    lab_user login squeue -h -t all -o %k | grep -qxF 'a "b" $(c)'
    ! grep -aqF "${TOKEN##*.}" results.db* out err || fail "the token was kept"
    grep -qE 'GET /~alice/hc%20runs/hc-.*/end HTTP/1.1" 404' "$LAB/log/login.access"
}

test_a_proxy_sees_the_token_only_if_the_provider_allows_it() {
    python3 -u "$ROOT/tests/support/proxy_server.py" >proxy.log &
    proxy=$!
    trap 'kill "$proxy"' EXIT
    eventually 30 test -s proxy.log
    unset no_proxy
    export http_proxy
    http_proxy=http://127.0.0.1:$(head -n 1 proxy.log)
    # 0.0.0.0 stands for another host, though it leads to this one.
    local other=${LAB_WEB_URL/127.0.0.1/0.0.0.0} allowed='"allow_plain_proxy": true' rest
    for rest in "\"$other\"" "\"${LAB_WEB_URL/127.0.0.1/localhost}\", $allowed"; do
        change "\"rest\": {\"url\": $rest}"
        hc doctor --provider other
        expect_status 0
        ! grep -qF "$TOKEN" proxy.log || fail "the proxy saw the token"
    done
    change "\"rest\": {\"url\": \"$other\", $allowed}"
    hc doctor --provider other
    grep -qF "$TOKEN" proxy.log
}

test_without_a_shell_an_unusable_folder_is_named_and_costs_only_its_seconds() {
    change '"workdir": "/proc/absent/runs", "walltime": "10m"'
    hc submit --provider other --wait
    expect_run failed/no-folder
    expect_sql 'SELECT node_hours * 3600 / nodes < 60 FROM runs' 1
}

test_a_folder_whose_output_never_came_back_is_not_removed() {
    change "\"results_url\": \"$LAB_WEB_TLS_URL/~alice/typo\", \"grace_seconds\": 0"
    hc submit --provider other --wait
    expect_run failed/no-output
    hc collect
    local token
    token=$(last_run token)
    change '"grace_seconds": 0'
    hc submit --provider other --wait --format json
    expect_verified
    lab_user login test -s "public_html/hc runs/$token/output"
}

test_the_next_job_removes_a_folder_and_no_copy_of_the_database_sends_its_run_again() {
    local before first
    before=$(lab_slurm_job_count)
    hc submit --provider api
    first="$LAB_HOME/public_html/hc runs/$(last_run token)"
    hc backup planned.db
    sqlite3 planned.db "UPDATE runs SET state = 'planned', job_id = NULL, submitted_at = NULL, cleanup_pending = 0"
    cp planned.db early.db
    hc collect --db early.db --wait --format json
    expect_verified
    collect_all
    await_empty_queue
    hc collect
    [ -d "$first" ]
    hc submit --provider api --wait --format json
    expect_verified
    [ ! -e "$first" ] || fail "its folder is left"
    hc collect --db planned.db --wait --format json
    expect_json '.runs[] | [.state, .reason]' '["collected","elsewhere"]'
    expect_equal "$(lab_slurm_job_count)" $((before + 2))
}

test_with_ssh_the_token_and_output_come_through_it() {
    change "\"ssh\": \"login\", \"results_url\": null,
        \"rest\": {\"url\": null, \"token_env\": null, \"unix_socket\": \"$LAB_REST_SOCKET\"}"
    hc submit --provider other --wait --format json
    expect_verified
    [ ! -e "$LAB_HOME/public_html/hc runs/$(last_run token)" ] || fail "its folder is left"
}

# A relay that cuts the first download of the output in mid-file, and drops the reply to a POST.
start_cutter() {
    cat >cut.sh <<END
#!/bin/bash
IFS= read -r request
pass_on() { socat -t 30 - TCP:${LAB_WEB_URL#http://},shut-none; }
relay() { { echo "\$request"; sed -u '/^\r\$/ { s/^/Connection: close\r\n/; q }'; } | pass_on; }
if [[ \$request == POST* ]]; then
    exec 3<&0
    read -r _ < <({ echo "\$request"; cat <&3; } 2>/dev/null | pass_on 2>/dev/null)
elif [[ \$request == */output* ]] && mkdir "$PWD/cut" 2>/dev/null; then
    relay | head -c 1000
else
    relay
fi
END
    chmod +x cut.sh
    socat -d -d TCP4-LISTEN:0,bind=127.0.0.1,fork EXEC:./cut.sh 2>cutter.log &
    # shellcheck disable=SC2064 # the id is known now
    trap "kill $!" EXIT
    eventually 30 grep -q listening cutter.log
    CUTTER_URL=http://127.0.0.1:$(sed -n 's/.* listening on AF=2 127.0.0.1://p' cutter.log | head -n 1)
}

test_plain_slurm_resumes_a_broken_download() {
    start_cutter
    change "\"scheduler\": \"slurm\", \"ssh\": \"login\", \"results_url\": \"$CUTTER_URL/~alice/hc%20runs/\""
    hc submit --provider other --wait --format json
    expect_verified
    grep -q "$(last_run token)/output HTTP/1.1\" 206" "$LAB/log/login.access"
}

test_a_job_whose_reply_was_lost_is_found_and_not_sent_again() {
    local jobs
    jobs=$(lab_slurm_job_count)
    start_cutter
    : >"$LAB/log/login.access"
    change "\"rest\": {\"url\": \"$CUTTER_URL\"}, \"queue\": \"closed\""
    hc submit --provider other
    hc collect
    expect_run queued/queue-closed
    expect_equal "$(lab_slurm_job_count)" $((jobs + 1))
    # Only a job without a known id is looked for in the whole list.
    grep -q 'GET /slurm/v0.0.[0-9]*/jobs ' "$LAB/log/login.access"
    hc cancel last
    expect_run cancelled/cancelled
}

test_bad_tokens_and_certificates_submit_nothing() {
    local jobs short
    jobs=$(lab_slurm_job_count)
    short=$(lab_rest_token 1)
    change '"ca_file": null'
    hc submit --provider other
    expect_status 1
    expect_out "name its certificate as 'ca_file'"
    TOKEN=${TOKEN%.*}.AAAA hc submit --provider api --format json
    expect_out 'refuses the token'
    expect_json '.runs[0].state' failed
    TOKEN='' hc submit --provider api
    expect_out "the variable TOKEN, which 'token_env' names, is not set"
    change '"rest": {"token_env": null}'
    hc submit --provider other
    expect_out 'wants a token'
    change '"rest": {"token_env": null, "token_command": "echo $TOKEN; echo vault is shut >&2; false"}'
    hc submit --provider other
    expect_out "'token_command' failed: vault is shut"
    expect_not_out "$TOKEN"
    expect_not_err "$TOKEN"
    change "\"rest\": {\"url\": \"$LAB_WEB_URL/nothing\"}"
    hc submit --provider other
    expect_out "serves no version of Slurm's API"
    sleep 2
    TOKEN=$short hc submit --provider api
    expect_status 1
    expect_out 'the token for slurmrestd expired at'
    expect_run failed/authentication
    expect_equal "$(lab_slurm_job_count)" "$jobs"
}

test_an_unknown_partition_is_refused_with_the_open_ones() {
    hc submit --provider api --queue nosuch
    expect_status 1
    expect_out 'Invalid partition name'
    expect_out 'Open queues: batch'
}

test_waiting_jobs_outlast_a_bad_token_and_can_be_cancelled() {
    change "\"rest\": {\"url\": \"$LAB_REST_URL\", \"token_env\": null,
        \"token_command\": \"cat $PWD/token\"}"
    echo "SLURM_JWT=$TOKEN" >token
    hc submit --provider other --queue closed --repeat 2
    expect_sql 'SELECT group_concat(state) FROM runs' queued,queued
    echo "SLURM_JWT=${TOKEN%.*}.AAAA" >token
    hc collect
    expect_status 1
    expect_sql 'SELECT group_concat(state) FROM runs' queued,queued
    echo "$TOKEN" >token
    hc collect --format json
    expect_json '[.runs[].reason]' '["queue-closed","queue-closed"]'
    hc cancel 1 2
    expect_sql 'SELECT group_concat(state) FROM runs' cancelled,cancelled
    expect_equal "$(lab_user login squeue -h -p closed)" ''
}

test_doctor_follows_the_way_back() {
    hc doctor --provider api
    expect_status 0
    expect_out 'slurmrest answers (v0.0.'
    expect_out "'batch' is open"
    change '"ssh": "login"'
    hc doctor --provider other
    expect_status 0
    expect_out 'ok output a test file came back from https://'
    change '"ssh": "login", "workdir": "~/elsewhere", "compiler": "false"'
    hc doctor --provider other
    expect_status 1
    expect_out "FAILED output a test file in the work folder did not come back"
}

run_tests "$@"
