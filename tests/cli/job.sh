#!/bin/bash
# The job script and scheduler 'none' on this machine. Stand-ins for mpicc and mpiexec show exactly
# what the job starts; demo.sh runs the real ones.
# shellcheck disable=SC2016 # shell text for the job
source "$(dirname "$0")/../harness.sh"

before_each() {
    PATH=$ROOT/tests/fixtures/job:$PATH
    mkdir -p "$HPCCOMPARE_CONFIG_DIR"/{suites,templates}
    cp "$ROOT/tests/fixtures/suites/quick.json" "$HPCCOMPARE_CONFIG_DIR/suites/"
    echo '{"budget_seconds": 300, "steps": [{"benchmark": "PingPong", "launches": 5}]}' \
        >"$HPCCOMPARE_CONFIG_DIR/suites/five.json"
}

# here JQ_OBJECT [JQ_OPTION...]: provider 'here', with those keys added.
here() { jq -n "${@:2}" "{scheduler: \"none\"} + $1" | provider here; }
submit() { hc submit --provider here --suite quick --wait --format json; }
launches() { jq -sc "$1" "$SCRATCH/launches"; }
output() { cat "$HOME"/.hpccompare/hc-*/output; }
expect_output() { [[ $(output) == *"$1"* ]] || fail "no '$1' in: $(output)"; }

# write_script JQ_OBJECT [SUITE]
write_script() {
    here "{build: \"job\"} + $1"
    "$HPCCOMPARE" submit --provider here --suite "${2:-quick}" --dry-run >job.sh
}

# run_script_on JQ_OBJECT [HOST...]: runs the script as a scheduler would, in that allocation.
run_script_on() {
    write_script "$1"
    HPCCOMPARE_HOSTS=$(printf '%s\n' "${@:2}") run bash job.sh
}

test_values_stay_text() {
    local text=$'a b\'"$(>$HOME.hit)`>$HOME.hit`;*\\\n#$ {{x}}'
    local word=${text//$'\n'/}
    cp "$ROOT/tests/fixtures/job/mpicc" "$HOME/cc$word"
    here '{workdir: ("~/w" + $word), env: {VALUE: $text}, launch_args: ["--x", $text, ""],
        compiler: ($ENV.HOME + "/cc" + $word), wrapper: ["env", "A=" + $text],
        site_benchmark: {tool: "imb", path: ("~/" + $word)}}' --arg text "$text" --arg word "$word"
    submit
    expect_equal "$(jq -sr '.[0].env.VALUE' launches)" "$text"
    expect_equal "$(launches '.[0].words | .[index("--x") + 1:][:4]')" \
        "$(jq -nc --arg text "$text" '[$text, "", "env", "A=" + $text]')"
    expect_equal "$(jq -sr '.[-1].words | .[index("--") + 1]' launches)" "$HOME/$word"
    [ ! -e "$HOME.hit" ] || fail "a value was run as shell"
}

test_each_launcher_gets_its_own_words() {
    local words='.words[:(.words | map(test("/probe-")) | index(true))] | join(" ")'
    run_script_on '{variants: {default: null,
        a: {env: {FAKE_VERSION: "HYDRA build details:"}, launch_args: ["-iface", "ib0"]},
        b: {env: {FAKE_VERSION: "Intel(R) MPI Library"}},
        c: {env: {FAKE_VERSION: "mpiexec version 1.2"}, launcher: "pals"},
        d: {env: {UCX_TLS: "rc"}}}}' 'n1 2 all.q@n1' n1 n2
    expect_status 0
    expect_equal "$(launches ".[0] | [($words), .hosts]")" \
        '["-machinefile launch-hosts -iface ib0 -n 2","n1:1\nn2:1\n"]'
    expect_equal "$(launches '.[1].hosts')" '"n1:2\n"'
    expect_equal "$(launches '.[2].env.I_MPI_JOB_RESPECT_PROCESS_PLACEMENT')" '"0"'
    expect_equal "$(launches "[.[4, 5] | $words]")" '["-n 2 --ppn 1","-n 2 --ppn 2"]'
    expect_equal "$(launches '.[6].hosts')" '"n1 slots=1\nn2 slots=1\n"'
    [[ $(launches ".[6] | $words") == *'--map-by ppr:1:node --hostfile '*'-x UCX_TLS'* ]]
}

# moved_launches MEMBERS: for a Slurm job's launch between nodes, and then its control.
moved_launches() {
    rm -f launches
    write_script "{scheduler: \"slurm\", launcher: \"openmpi\", $1}"
    HPCCOMPARE_HOSTS=$'n1\nn2' run bash job.sh
    launches 'map(any(.words[]; . == "--near-adapter"))'
}

test_only_a_lone_unbound_rank_on_a_whole_node_is_moved() {
    local members
    expect_equal "$(moved_launches '')" '[true,false]'
    for members in 'exclusive: false' 'scheduler: "none"' 'launch_args: ["--bind-to", "none"]' \
        'launch_args: ["--cpu-bind=cores"]' 'env: {I_MPI_PIN_PROCESSOR_LIST: "3"}' \
        'launch_args: ["--mca", "hwloc_base_binding_policy", "core"]' \
        'wrapper: ["env", "taskset", "-c", "0"]' 'wrapper: ["nice"]' \
        'env: {OMPI_MCA_rmaps_base_mapping_policy: "numa"}'; do
        expect_equal "$members $(moved_launches "$members")" "$members [false,false]"
    done
}

test_a_set_up_line_that_is_stopped_is_not_blamed() {
    here '{setup: ["sh -c \"kill \\$\\$\""]}'
    submit
    expect_out 'was stopped during'
    expect_not_out '|| true'
}

test_a_remedy_does_not_advise_what_is_on() {
    local members='env: {FAKE_LAUNCH: "echo There are not enough slots available in the system; exit 1"}'
    here "{$members, exclusive: false}"
    submit
    expect_out 'whole nodes with \"exclusive\": true'
    here "{$members}"
    submit
    expect_out '\"cores_per_node\": N'
    expect_not_out exclusive
}

test_the_end_file_describes_the_output_and_a_second_start_changes_nothing() {
    run_script_on '{}' n1 'n=2%é'
    cd "$HOME"/.hpccompare/hc-*
    local sum
    sum=$(sha256sum <output)
    grep -E "^hpccompare-end 1 status=0 bytes=$(wc -c <output) sha256=${sum%% *} started=" end
    grep -E '^@hpccompare job format=1 .* allocation=n1,n%3D2%25%C3%A9$' output
    run bash "$SCRATCH/job.sh"
    expect_err 'has been started before'
    expect_equal "$(sha256sum <output)" "$sum"
}

test_a_failing_launch_is_given_up_and_other_variants_go_on() {
    write_script '{variants: {default: null, a: {env: {FAKE_LAUNCH: "exit 9"}},
        b: {setup: ["exit 0"]}, c: {compiler: "no-such-cc"}, d: {}}}' five
    run bash job.sh
    expect_status 0
    expect_equal "$(launches 'map(.env.HPCCOMPARE_VARIANT) | add')" '"aaddddd"'
    expect_equal "$(output | grep -c reason=failed)" 13
    expect_output 'no-such-cc: command not found'
}

test_a_launch_that_fails_after_measuring_is_repeated() {
    write_script '{env: {FAKE_LAUNCH: "printf \"@hpccompare %s x\\n\" plan end; exit 9"}}' five
    run bash job.sh
    expect_status 0
    expect_equal "$(output | grep -c 'launch-end status=9')" 5
}

test_set_up_surrounds_the_launches_and_stays_in_its_variant() {
    run_script_on '{nodes: 1, teardown: ["false", "echo down-$HPCCOMPARE_VARIANT >>~/log"], variants: {
        a: {setup: ["set -eu", "cd /", "export SEEN=$(cat \"$HPCCOMPARE_HOSTFILE\")"]},
        b: {setup: ["false", "echo not-reached >>~/log"]}, c: {}}}'
    expect_equal "$(xargs <"$HOME/log")" 'down-default down-a down-b down-c'
    expect_equal "$(launches 'map(.env.SEEN)')" "[null,\"$(uname -n)\",null]"
    expect_output "a 'setup' line failed with status 1: false"
}

test_a_missing_compiler_or_module_is_named_before_submitting() {
    here '{compiler: "no-such-cc"}'
    submit
    expect_status 1
    expect_json '.runs[0] | [.state, .reason, .job_id]' '["failed","build",null]'
    expect_out "name an MPI module in 'modules' or the compiler in 'compiler'"
    # Environment Modules 3 exits with 0.
    echo 'module() { echo "ModuleCmd_Load.c(213):ERROR:105: no $2" >&2; }' >"$HOME/.bash_profile"
    here '{modules: ["mpi/9"]}'
    submit
    expect_json '.runs[0].reason' setup
    expect_out "cannot load module 'mpi/9'"
}

test_the_probe_is_built_once_per_toolchain() {
    run_script_on '{nodes: 1, variants: {tcp: {env: {A: "b"}}}}'
    expect_equal "$(wc -l <builds)" 1
    run_script_on '{nodes: 1, variants: {wrapped: {wrapper: ["env"]}}}'
    expect_equal "$(wc -l <builds)" 2
}

test_a_hanging_launch_is_stopped_with_its_processes_and_not_repeated() {
    write_script '{nodes: 1, env: {FAKE_LAUNCH: "setsid sleep 600 & echo $! >$SCRATCH/pid; wait"}}' five
    # No suite can set a time limit this short.
    sed -i -E 's/^( *hc_launch PingPong intra 1 2) [0-9]+/\1 1/' job.sh
    run bash job.sh
    expect_status 1
    expect_equal "$(output | grep -oE 'launch-end status=[0-9]+|reason=.*' | uniq -c | xargs)" \
        '1 launch-end status=124 4 reason=failed'
    expect_gone pid
}

test_a_launch_that_floods_its_log_is_stopped_and_says_so() {
    local flood='echo first words; echo $$ >$SCRATCH/pid; while sleep 0.1; do seq 50000; done'
    here '{nodes: 1, variants: {default: null, loud: {env: {FAKE_LAUNCH: $flood}}, quiet: {}}}' \
        --arg flood "$flood"
    hc submit --provider here --suite five --wait --format json
    expect_json '.results[0].findings | map(.rule)' '["no-data","log-flood"]'
    expect_json '.results[0].findings[0].message' \
        'Nothing was measured: the launch flooded its log, and was stopped.'
    expect_equal "$(launches 'map(.env.HPCCOMPARE_VARIANT[:1]) | add')" '"lqqqqq"'
    expect_gone pid
    hc show 1 --raw
    expect_out 'first words 1 2 3'
    (($(wc -c <out) < 80000)) || fail "the flood was kept"
    expect_equal "$(grep -x '[0-9]*' out | awk '$1 != NR')" ''
}

test_records_are_no_flood() {
    write_script '{nodes: 1, env: {FAKE_LAUNCH:
        "yes @hpccompare pairs values=0:1:1:1 | head -n 100000; sleep 2.5"}}'
    run bash job.sh
    expect_status 0
    expect_equal "$(output | grep -c '^@hpccompare pairs')" 100000
}

test_a_hanging_set_up_still_lets_the_job_end_properly() {
    run_script_on '{walltime: "00:00:04", setup: ["sleep 600"],
        teardown: ["env touch ~/down"]}'
    expect_status 70
    expect_output 'was stopped at the end of its share of the walltime'
    test -s "$HOME"/.hpccompare/hc-*/end
    test -e "$HOME/down"
}

test_jobs_take_turns_and_a_cancel_leaves_nothing_behind() {
    here '{nodes: 1, teardown: ["touch ~/down"],
        env: {FAKE_LAUNCH: "setsid sleep 600 & echo $! >$SCRATCH/pid; wait"}}'
    hc submit --provider here --suite quick
    eventually 60 test -s pid
    here '{nodes: 1}'
    hc submit --provider here --suite quick
    eventually 60 grep -qs '^waiting|resources' \
        "$HOME/.hpccompare/$(sql 'SELECT token FROM runs WHERE id = 2')/state"
    expect_equal "$(launches length)" 1
    hc cancel 1
    expect_gone pid
    test -e "$HOME/down"
    hc collect --wait
    expect_sql 'SELECT group_concat(state) FROM runs' cancelled,collected
}

test_the_walltime_is_enforced_on_a_job_that_ignores_it() {
    printf '%s\n' '#!/bin/bash' 'sleep 600 & echo $! >$SCRATCH/pid; wait' '{{body}}' \
        >"$HPCCOMPARE_CONFIG_DIR/templates/none.sh.in"
    here '{nodes: 1, walltime: "00:00:01"}'
    submit
    expect_json '.runs[0] | [.state, .reason]' '["failed","walltime"]'
    expect_gone pid
}

test_variables_of_an_enclosing_job_do_not_reach_the_launcher() {
    SLURM_JOBID=7 PBS_NODEFILE=/x run_script_on '{nodes: 1}'
    expect_equal "$(launches 'map(.env | [.SLURM_JOBID, .PBS_NODEFILE])')" '[[null,null]]'
}

test_an_absent_site_benchmark_is_only_a_warning() {
    here '{nodes: 1, site_benchmark: {tool: "osu", path: "/no/osu_latency"}}'
    submit
    expect_json '[.runs[0].state, [.results[].tool]]' '["collected",["probe"]]'
    expect_json 'any(.runs[0].findings[]; .rule == "site-benchmark-absent")' true
    expect_out /no/osu_latency
}

test_too_few_hosts_are_refused_at_once() {
    here '{hosts: ["n1:2", "n1"]}'
    submit
    expect_status 2
    expect_err 'names 1 host'
}

# Starts a job that measures its first variant and hangs in the second. The files 'command',
# 'variant' and 'job' in ~ name its processes, which a scheduler may signal in any order. The job's
# pause for that is made longer, so that a slow machine cannot miss it.
start_hanging_job() {
    write_script '{variants: {stuck: {
        setup: ["echo $BASHPID >~/variant", "sh -c \"echo \\$\\$ >~/command; exec sleep 100\""],
        teardown: ["touch ~/tearing; until [ -e ~/go ]; do sleep 0.1; done; touch ~/torn"]}}}'
    sed -i 's/^hc_signal_lag_s=.*/hc_signal_lag_s=10/' job.sh
    HPCCOMPARE_HOSTS=$'a\nb' bash job.sh &
    echo $! >~/job
    eventually 60 test -s ~/command
}

test_a_job_whose_command_is_signalled_first_does_not_count_as_complete() {
    start_hanging_job
    touch ~/go
    kill "$(<~/command)"
    eventually 60 test -e ~/torn
    sleep 0.5
    kill "$(<~/job)"
    wait "$(<~/job)" && fail 'it succeeded'
    expect_output 'launch-end status=0'
    expect_equal "$(find ~/.hpccompare -name end)" ''
}

test_a_late_signal_does_not_cut_the_teardown_short() {
    start_hanging_job
    kill "$(<~/command)"
    eventually 60 test -e ~/tearing
    kill "$(<~/variant)" "$(<~/job)"
    touch ~/go
    eventually 30 test -e ~/torn
}

has_skipped() { [[ $(output) == *'@hpccompare skipped'* ]]; }

test_a_signalled_variant_is_not_said_to_have_run_out_of_time() {
    start_hanging_job
    touch ~/go
    kill "$(awk '/^PPid/ { print $2 }' "/proc/$(<~/variant)/status")" "$(<~/command)"
    eventually 60 has_skipped
    expect_equal "$(output | grep -c walltime)" 0
    kill "$(<~/job)"
}

run_tests "$@"
