#!/bin/bash
# The main job on real Slurm, through real ssh: what is verified, what is caught, and what fails.
source "$(dirname "$0")/runs.sh"

before_all() { lab_start --nodes 2; }
after_all() { lab_stop; }
before_each() { lab_pack_jobs off; }

expect_left_out_for() {
    expect_status 3
    expect_inter .verdict invalid
    expect_inter "any(.findings[]; .rule == \"$1\" and .severity == \"invalid\" and .remedy)" true
    hc report --format json
    expect_status 0
    expect_json '.ranking | length' 0
    expect_json "any(.excluded[].findings[]; .rule == \"$1\")" true
    hc report
    expect_out "$1"
}

test_the_default_suite_through_a_jump_host_is_verified_and_ranked() {
    lab_provider lab 'ssh: "login-via-jump"'
    hc submit --provider lab --wait --format json
    expect_status 0
    expect_json '[.results[] | [.placement_claimed, .placement_observed, .verdict]]' \
        '[["inter","inter","verified"],["intra","intra","verified"]]'
    expect_inter .hosts '["node1","node2"]'
    expect_inter '[.points[0, -1].bytes]' '[0,4194304]'
    expect_sql 'SELECT group_concat(name) FROM run_files WHERE name <> "log"' output,script
    [ ! -e "$(last_folder)" ]
    hc report --format json
    expect_json '[.ranking[] | [.provider, .rank, .verdict]]' '[["lab",1,"verified"]]'
}

test_without_wait_a_later_collect_finishes_runs_whose_provider_file_is_gone() {
    lab_provider one
    lab_provider two 'launcher: "srun"'
    lab_root login scontrol create reservation=busy start=now duration=10 nodes=ALL users=root
    submit_quick one two --repeat 2
    expect_status 0
    expect_json '[.runs[].state] | unique' '["queued"]'
    expect_json '[.runs[].job_id] | unique | length' 4
    hc collect
    expect_status 4
    rm "$HPCCOMPARE_CONFIG_DIR"/providers/*
    lab_root login scontrol delete reservation=busy
    collect_all
    expect_status 0
    expect_json '[.results[].verdict] | [length, unique]' '[8,["verified"]]'
}

test_a_site_filter_that_packs_the_job_is_caught() {
    lab_provider lab
    lab_pack_jobs on
    submit_quick lab --wait
    expect_left_out_for same-node
}

test_a_launcher_that_puts_both_ranks_on_one_node_is_caught() {
    lab_provider lab 'launch_args: ["--map-by", "slot"]'
    submit_quick lab --wait
    expect_left_out_for same-node
}

test_two_nodes_on_one_kernel_are_caught() {
    lab_start --shared-boot-id
    lab_provider lab
    submit_quick lab --wait
    expect_inter .hosts '["node1","node2"]'
    expect_left_out_for same-machine
}

test_a_banner_tcsh_lmod_and_an_odd_work_folder_change_nothing() {
    lab_start --modules
    lab_banner on
    # shellcheck disable=SC2016 # the folder's name really holds these characters
    lab_provider lab 'ssh: "bob@login", modules: ["openmpi"], workdir: "~/my work $(x) 100%j!"'
    submit_quick lab --wait
    expect_status 0
    expect_json '[.results[].verdict]' '["verified","verified"]'
    # shellcheck disable=SC2016
    [ -d "$LAB/home/bob/"'my work $(x) 100%j!' ]

    lab_provider slash 'modules: ["openmpi"], workdir: "~/a\\b%j", setup: ["false"]'
    submit_quick slash --wait
    expect_run failed/setup # so the job started, which it does not if its log cannot be opened

    lab_provider bare
    submit_quick bare --wait
    expect_status 1
    expect_run failed/build
    expect_out 'mpicc: command not found'
    expect_equal "$(lab_slurm_job_count)" 2
}

test_values_in_directives_stay_text_and_the_users_variables_do_not_interfere() {
    local account="a b\"c\\d#e'\$(touch ~/ran)"
    lab_provider lab "account: $(jq -n --arg text "$account" '$text'),
        scheduler_args: [\"--hold\", \"--comment\", \"-x y\"],
        login_setup: [\"export SBATCH_PARTITION=closed SQUEUE_PARTITION=debug\"]"
    submit_quick lab
    expect_run queued/held
    expect_equal "$(lab_user login squeue -h -o '%a|%k|%P')" "$account|-x y|batch"
    [ ! -e "$LAB_HOME/ran" ]
    hc cancel last
    expect_status 0
    expect_run cancelled/cancelled
    expect_equal "$(last_run node_hours)" 0.0
    [ ! -e "$(last_folder)" ]
    queue_is_empty
}

test_an_unknown_or_closed_partition_is_named_with_the_open_ones() {
    lab_provider lab
    submit_quick lab --queue nosuch --wait
    expect_status 1
    expect_run failed/rejected
    expect_out 'invalid partition specified: nosuch'
    expect_out 'Open queues: batch, debug'
    [ ! -e "$(last_folder)" ]
    submit_quick lab --queue draining
    expect_run failed/queue-closed
    submit_quick lab --queue closed --wait
    expect_status 4
    expect_run queued/queue-closed
    expect_out 'Open queues: batch, debug'
    hc cancel last
    queue_is_empty
}

test_a_job_that_can_never_start_is_withdrawn_at_once() {
    lab_provider lab
    submit_quick lab --queue debug
    expect_status 1
    expect_run failed/never-starts
    expect_out 'PENDING, Partition'
    queue_is_empty
}

test_bad_hosts_are_named_and_do_not_stop_a_good_one() {
    lab_provider good
    lab_provider dead 'ssh: "unreachable"'
    lab_provider unknown 'ssh: "no-such-alias"'
    lab_provider locked 'ssh: "carol@login"'
    submit_quick good dead unknown locked --wait
    expect_status 1
    expect_json '[.runs[] | [.state, .reason]]' \
        '[["collected",null],["failed","unreachable"],["failed","unreachable"],["failed","authentication"]]'
    expect_out "cannot connect to 'unreachable'"
    expect_out 'Host no-such-alias'
}

test_a_failed_job_says_why() {
    lab_provider lab 'setup: ["echo the licence server is down >&2; false"]'
    submit_quick lab --wait
    expect_status 1
    expect_run failed/setup
    expect_out 'the licence server is down'
}

test_a_cancelled_job_keeps_what_it_measured() {
    hanging_provider lab
    submit_quick lab
    await_hang
    hc cancel last --format json
    expect_status 0
    expect_run cancelled/cancelled
    expect_inter .verdict verified
    await_empty_queue
    hc cancel last
    expect_status 1
    expect_err 'already ended'

    hanging_provider lab
    submit_quick lab
    await_hang
    lab_root login scancel -u alice
    collect_all
    expect_status 1
    expect_run cancelled/cancelled
}

run_tests "$@"
