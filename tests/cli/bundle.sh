#!/bin/bash
# A bundle: what is in the file, its executions on this machine, and the import of what they leave.
# shellcheck disable=SC2016 # these words must reach the job unexpanded
source "$(dirname "$0")/../harness.sh"
source "$ROOT/tests/support/programs.sh"

# Two executions of one bundle, started at once. The suite has a program with a binary input.
execute_twice() {
    enter_scratch "$TEST_TMP/sender"
    program_suite tiny 'files: ["data"], command: ["cksum", "data"], launches: 1'
    printf '\0\1\r\n\377' >config/suites/data
    jq --arg sum "$(cksum <config/suites/data)" '.steps[0].expect = $sum | .steps +=
        [{benchmark: "PingPong", placement: "intra", max_bytes: 1024, point_seconds: 0.002}]' \
        config/suites/tiny.json >suite && mv suite config/suites/tiny.json
    printf '#!/bin/sh\nexec mpicc "$@" -O0\n' >"$TEST_TMP/quick-cc" && chmod +x "$TEST_TMP/quick-cc"
    jq -n --arg cc "$TEST_TMP/quick-cc" '{scheduler: "none", nodes: 1, compiler: $cc, fabric: "ib-edr",
        price: {per_node_hour: 3600, currency: "EUR", increment_seconds: 600}}' | provider "vendor's lab"
    "$HPCCOMPARE" bundle --provider "vendor's lab" --suite tiny -o job.sh >/dev/null || return
    rm -r config
    mkdir "$THERE" && cd "$THERE" || return
    timeout 200 bash ../sender/job.sh >../first.log 2>&1 &
    timeout 200 bash ../sender/job.sh >../second.log 2>&1 && wait $!
}

before_all() {
    THERE="$TEST_TMP/a folder's name"
    (execute_twice) || { cat "$TEST_TMP"/*.log "$THERE"/*.out && return 1; }
    RETURNED=("$THERE"/*)
}

vendor() { jq -n "{scheduler: \"slurm\"} + {${1:-}}" | provider vendor; }
bundle() { hc bundle --provider vendor -o job.sh "$@"; }
runs() { sql 'SELECT count(*) FROM runs'; }

# relabel FIELD...: prints the first output as a bundle with this label would have written it.
relabel() (
    source "$ROOT/src/job/shell/variant.sh"
    source "$ROOT/src/job/shell/bundle.sh"
    { hc_summed_record bundle "$@" && sed '1d;$d' "${RETURNED[0]}"; } >output
    cat output
    hc_summed_record bundle-end status=0 seconds=10 "frames=$(hc_digest_frames)"
)

test_each_execution_leaves_one_file_and_ends_by_naming_it() {
    expect_equal "$(tail -qn 1 "$TEST_TMP"/{first,second}.log | sort)" \
        "$(find "$THERE" -mindepth 1 -printf 'hpccompare: send back this file: %p\n' | sort)"
    expect_equal "$(find "$THERE" -name 'hpccompare-*.out' | wc -l)" 2
    expect_equal "$(ls -A "$TEST_TMP/sender/home")" ''
}

test_two_executions_are_two_runs_that_need_no_option() {
    hc import "$THERE" --format json
    expect_json '[.runs[] | [.provider, .suite, .nodes, .cost, .currency]] | unique' \
        "[[\"vendor's lab\",\"tiny\",1,600,\"EUR\"]]"
    expect_json '[.results[] | [.benchmark, .fabric, .verdict != "invalid"]] | unique' \
        '[["PingPong","ib-edr",true],["tiny","ib-edr",true]]'
    expect_sql 'SELECT count(*) FROM v_results WHERE duplicate_of IS NULL' 4
    local all='SELECT * FROM v_results; SELECT * FROM v_runs' before
    before=$(sql "$all")
    hc rejudge
    expect_out '0 verdicts changed'
    expect_equal "$(sql "$all")" "$before"
}

test_a_recording_from_slurm_is_verified() {
    hc import "$ROOT/tests/fixtures/probe/bundle.txt.gz" --format json
    expect_status 0
    expect_json '.runs[] | [.provider, .queue, .cluster, .nodes, .currency]' '["site","batch","lab",2,"USD"]'
    expect_json '[.results[] | [.placement_observed, .verdict]]' '[["inter","verified"],["intra","verified"]]'
}

test_a_file_counts_once_however_it_was_saved() {
    sed 's/$/\r/' "${RETURNED[0]}" >crlf
    { printf 'Hello,\nhere it is:\n\n' && sed 's/^/> /; s/$/ /' "${RETURNED[0]}" && echo Regards; } >mail
    gzip <"${RETURNED[0]}" >packed
    local first
    for first in crlf mail packed; do
        hc import "$first" "${RETURNED[0]}" crlf mail packed --db "$first.db"
        expect_out '1 imported, 4 known'
        expect_not_out damaged-output
    done
}

test_its_cost_counts_against_no_cap_even_once_forgotten() {
    hc import "$THERE"
    vendor 'price: {per_node_hour: 1, currency: "EUR"}'
    echo '{"caps": {"per_month": {"money": 100}, "currency": "EUR"}}' >config/config.json
    hc submit --provider vendor --dry-run
    expect_status 0
    hc forget 1 2
    expect_equal "$(runs)" 0
    hc submit --provider vendor --dry-run
    expect_status 0
}

test_a_price_is_only_for_its_provider_and_queue() {
    local fields option row
    while IFS='|' read -r fields option row; do
        # shellcheck disable=SC2086 # several words
        relabel provider=vendor per_node_hour=360 currency=USD constraint=icx $fields >returned
        rm -f "$HPCCOMPARE_DB"*
        hc import returned ${option:+"$option"}
        expect_sql "SELECT provider, queue, node_constraint, round(cost, 6) FROM runs" "${row//,/|}"
        if [[ $row == *, ]]; then expect_err 'is not used'; else expect_not_err 'is not used'; fi
    done <<'END'
queue=hpc ran_in=hpc||vendor,hpc,icx,1.0
queue=hpc,big ran_in=big||vendor,big,icx,1.0
ran_in=hpc||vendor,,icx,1.0
queue=hpc ran_in=gpu||vendor,gpu,icx,
queue=hpc ran_in=hpc|--queue=gpu|vendor,gpu,icx,
queue=hpc ran_in=hpc|--provider=vendor|vendor,hpc,icx,1.0
queue=hpc ran_in=hpc|--provider=other|other,hpc,icx,
END
}

test_another_cluster_gets_a_row_of_its_own() {
    hc import "$THERE"
    hc report --format json
    expect_json '[.same_node[].runs]' '[2]'
    sql "UPDATE runs SET cluster = 'c' || id"
    hc report --format json
    expect_json '[.same_node[].runs]' '[1,1]'
    expect_out '(c2)'
}

test_an_unfit_label_is_refused() {
    local field words
    while IFS='|' read -r field words; do
        relabel "$(printf %b "$field")" provider=vendor currency=USD >returned
        hc import returned
        expect_status 1
        expect_err "$words"
    done <<'END'
provider=../../x|is no provider name
provider=a\033[2Jb|'provider' in its 'bundle' record
queue=a\nb|'queue' in its 'bundle' record
per_node_hour=-1|'per_node_hour' in its 'bundle' record
per_node_hour=nan|'per_node_hour' in its 'bundle' record
increment_s=99999999999|'increment_s' in its 'bundle' record
END
    expect_equal "$(runs)" 0
}

test_careless_edits_are_caught() {
    local edit
    for edit in 's/fabric=ib-edr/fabric=tcp/' 's/per_node_hour=3600/per_node_hour=36/' 1d \
        '/ launch .*tool=command/,/ launch-end /d'; do
        sed "$edit" "${RETURNED[0]}" >edited
        rm -f "$HPCCOMPARE_DB"*
        hc import edited --provider "vendor's lab"
        expect_status 3
        expect_out damaged-output
        hc rejudge
        expect_sql 'SELECT max(trusted), count(cost) FROM v_results JOIN runs ON runs.id = run' '0|0'
    done
    sed 's/provider=vendor/provider=other/' "${RETURNED[0]}" >edited
    hc import edited
    expect_status 1
    expect_err 'missing or damaged'
}

test_a_cut_file_is_completed_by_a_whole_one() {
    sed '/ launch-end /q' "${RETURNED[0]}" >start
    hc import start
    expect_err 'lacks its last record'
    expect_sql 'SELECT count(*), count(cost) FROM runs' '1|0'
    hc import "${RETURNED[0]}"
    expect_sql 'SELECT count(*), cost, (SELECT count(*) FROM results) FROM runs' '1|600.0|2'
}

test_other_files_still_need_a_provider() {
    hc import "$ROOT/tests/fixtures/probe/by_hand_1.txt.gz" "${RETURNED[0]}"
    expect_status 2
    expect_err 'say whose results these are'
    expect_out '1 imported, 0 known, 1 skipped'
    hc import "$TEST_TMP/sender/job.sh"
    expect_status 1
    expect_err 'is a bundle itself'
}

test_it_opens_with_its_cost_and_keeps_its_directives() {
    local scheduler command directive worst
    while read -r scheduler command directive; do
        vendor "scheduler: \"$scheduler\", parallel_environment: \"mpi\", queue: \"hpc\", price: {per_node_hour: 3}"
        hc submit --provider vendor --nodes 5 --dry-run
        worst=$(sed -n '1s/^# //p' out)
        bundle --nodes 5
        expect_out "$worst"
        sed '/^[^#]/,$d' job.sh | tee head | sed 's/^#//' >out
        expect_out "$worst"
        expect_out "$command job.sh"
        grep -qxF -- "$directive" head
        run bash job.sh
        expect_status 2
        expect_err "submit it with '$command job.sh'"
    done <<'END'
slurm sbatch #SBATCH --partition=hpc
pbspro qsub #PBS -q hpc
torque qsub #PBS -q hpc
gridengine qsub #$ -q hpc
END
    [ ! -e "$HPCCOMPARE_DB" ]
}

test_names_stay_text() {
    local name='$(touch pwned) `touch pwned`'
    echo '{"scheduler": "none", "nodes": 1, "compiler": "no-such-mpicc"}' | provider "$name"
    hc bundle --provider "$name" -o $'a\ntouch pwned\n.sh'
    run timeout 60 bash a*.sh
    hc import hpccompare-*.out --format json
    expect_json '.runs[0].provider' "$name"
    [ ! -e pwned ]
}

test_nothing_of_the_sender_is_in_it() {
    vendor 'scheduler: "slurmrest", ssh: "private1@private2", ssh_options: ["-Jprivate3"], workdir: "/private4",
        account: "private5", login_setup: ["private6"], results_url: "https://private7/", ca_file: "/private8",
        rest: {url: "https://private9", token_command: "echo private0"}, description: "private0", env: {UCX_TLS: "rc"}'
    bundle --format json
    expect_json '[.carried, .left_out]' '[["env"],["account","workdir","login_setup"]]'
    expect_equal "$(grep -cE "private[0-9]|$SCRATCH" job.sh)" 0
    grep -q '^#SBATCH --nodes=2$' job.sh
}

test_what_should_not_travel_is_refused() {
    local members words
    mkdir -p config/templates
    printf '#!/bin/bash\ncd {{folder}}\n{{body}}\n' >config/templates/own
    while IFS='|' read -r members words; do
        vendor "$members"
        bundle
        expect_status 2
        expect_err "$words"
        expect_not_err hunter2
        [ ! -e job.sh ]
    done <<'END'
variants: {b: {env: {HF_TOKEN: "hunter2"}}}|'HF_TOKEN', which looks like a secret
setup: ["export AWS_SECRET_ACCESS_KEY='hunter2'"]|'AWS_SECRET_ACCESS_KEY'
env: {MY_TOKEN: "$hunter2"}|'MY_TOKEN'
env: {GITHUB_TOKEN_RO: "hunter2"}|'GITHUB_TOKEN_RO'
env: {DB_PASS: "hunter2"}|'DB_PASS'
setup: ["cd " + env.HOME]|your home folder
env: {https_proxy: "http://me:hunter2@proxy"}|the password in a 'http://' address
wrapper: ["apptainer", "exec", env.HOME + "/mpi.sif"]|your home folder
ssh: "me@login", teardown: ["scp log me@login:"]|your ssh login
template: "own"|{{folder}}
END
    hc bundle --provider vendor
    expect_status 2
    expect_err '-o FILE'
}

test_a_resaved_bundle_or_a_bad_host_file_gets_a_clear_message() {
    vendor 'scheduler: "none"'
    bundle
    sed 's/$/\r/' job.sh >windows.sh
    run bash windows.sh
    expect_status 2
    expect_err "Windows line ends (CRLF); mend it with: sed -i 's/\\r\$//' FILE"
    local hosts words
    while IFS='|' read -r hosts words; do
        printf %b "$hosts" >hosts
        run bash job.sh ${hosts:+hosts}
        expect_status 2
        expect_err "$words"
    done <<'END'
|the job needs 2 hosts
\xef\xbb\xbfa:2\r\n# b\r\na slots=2\r\n|'hosts' names 1
a\nb:many\n|has 'b many'
a\n$(b)\n|has '$(b)'
END
    expect_equal "$(find . -name 'hpccompare-*')" ''
}

test_a_failed_job_returns_its_diagnosis() {
    vendor 'scheduler: "none", nodes: 1, compiler: "no-such-mpicc"'
    bundle
    run timeout 60 bash job.sh
    expect_status 71
    expect_equal "$(tail -n 1 out)" "hpccompare: send back this file: $(echo "$PWD"/hpccompare-*)"
    hc import hpccompare-*.out
    expect_status 3
    expect_out 'no MPI compiler'
}

test_a_stopped_job_cleans_up_and_names_its_file() {
    vendor 'scheduler: "none", nodes: 1, setup: ["echo $BASHPID >~/pid; sleep 100"], teardown: ["touch ~/torn"]'
    bundle
    bash job.sh >log 2>&1 &
    eventually 60 test -s ~/pid
    kill $!
    wait $! && fail 'it succeeded'
    expect_equal "$(tail -n 1 log)" "hpccompare: send back this file: $(echo "$PWD"/hpccompare-*)"
    [ -e ~/torn ]
    hc import hpccompare-*.out
    expect_status 3
    expect_out 'stopped by SIGTERM'
    expect_not_out damaged-output
}

test_ctrl_c_leaves_nothing_running() {
    vendor 'scheduler: "none", nodes: 1, setup: ["(trap \"\" INT; echo $BASHPID >~/pid; exec sleep 100)"]'
    bundle
    env --default-signal=INT setsid bash job.sh >log 2>&1 &
    eventually 60 test -s ~/pid
    kill -INT -- -$!
    wait $! && fail 'it succeeded'
    expect_gone ~/pid
    hc import hpccompare-*.out
    expect_out 'stopped by SIGINT'
    expect_not_out setup-failed
}

# A scheduler signals one process after another, and may reach the outermost last. The pause for
# that is made longer here, so that a slow machine cannot miss it.
test_a_signal_is_told_though_the_jobs_other_processes_got_theirs_first() {
    vendor 'scheduler: "pbspro", nodes: 1, setup: ["echo $$ >~/shell; sleep 100"]'
    bundle
    sed -i 's/^hc_signal_lag_s=.*/hc_signal_lag_s=30/' job.sh
    uname -n >nodes
    PBS_JOBID=1 PBS_O_WORKDIR=$PWD PBS_NODEFILE=$PWD/nodes bash job.sh >log 2>&1 &
    eventually 60 test -s ~/shell
    kill "$(cat ~/shell)"
    sleep 0.5
    kill $!
    wait $! && fail 'it succeeded'
    hc import hpccompare-*.out
    expect_out 'stopped by SIGTERM'
    expect_not_out damaged-output
}

has_recorded_its_end() { compgen -G 'hpccompare-*.tmp/*/end'; }

test_a_signal_is_told_though_the_job_has_recorded_its_end() {
    vendor 'scheduler: "none", nodes: 1, setup: ["sh -c \"echo \\$\\$ >~/pid; exec sleep 100\""]'
    bundle
    bash job.sh >log 2>&1 &
    local outermost=$!
    eventually 60 test -s ~/pid
    kill -STOP "$outermost"
    kill "$(cat ~/pid)"
    eventually 60 has_recorded_its_end
    kill "$outermost"
    kill -CONT "$outermost"
    wait "$outermost" && fail 'it succeeded'
    hc import hpccompare-*.out
    expect_out 'stopped by SIGTERM'
    expect_not_out damaged-output
}

test_a_provider_that_is_only_for_bundles_gets_no_job_from_here() {
    vendor 'bundle_only: true'
    echo '{"scheduler": "slurm"}' | provider mine
    bundle
    expect_status 0
    hc submit --all --dry-run --format json
    expect_json '[.runs[].provider]' '["mine"]'
    hc submit --provider vendor --dry-run
    expect_status 2
    expect_err bundle_only
    hc doctor --provider vendor
    expect_status 2
    expect_err bundle_only
    vendor 'bundle_only: true, sweep: true'
    hc providers vendor
    expect_err "'sweep' cannot be set"
}

run_tests "$@"
