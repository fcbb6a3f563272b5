#!/bin/bash
# Faults around a job on real Slurm: each ends in the right state, and keeps what was measured.
source "$(dirname "$0")/runs.sh"

before_all() {
    lab_start --slurm-conf MessageTimeout=3 --slurm-conf MinJobAge=300 --slurm-conf SlurmdTimeout=10
}
after_all() { lab_stop; }

submit_and_let_end() {
    submit_quick lab
    expect_status 0
    await_empty_queue
}

expect_collected() {
    collect_all
    expect_status 0
    expect_run collected/
    expect_json '[.results[].verdict]' '["verified","verified"]'
    [ ! -e "$(last_folder)" ]
}

test_a_stalled_controller_takes_the_job_once_and_it_is_adopted() {
    lab_provider lab
    local before
    before=$(lab_slurm_job_count)
    lab_stall_controller
    submit_quick lab
    lab_resume_controller
    expect_status 1
    expect_run submitting/unconfirmed
    expect_out 'Socket timed out'
    expect_collected
    expect_equal "$(lab_slurm_job_count)" $((before + 1))
}

test_a_job_that_lands_after_it_was_given_up_is_adopted() {
    cat >sbatch <<'SH'
#!/bin/bash
(until [ -e ~/land ]; do sleep 0.1; done; /usr/bin/sbatch "$@") >/dev/null 2>&1 &
echo 'sbatch: error: Batch job submission failed: Socket timed out on send/recv operation' >&2
exit 1
SH
    install -D sbatch "$LAB_HOME/slow/sbatch"
    # shellcheck disable=SC2016 # expanded on the login node
    lab_provider lab 'login_setup: ["PATH=~/slow:$PATH"], grace_seconds: 1'
    submit_quick lab --wait
    expect_status 1
    expect_run lost/vanished
    touch "$LAB_HOME/land"
    eventually 120 test -e "$(last_folder)/end"
    await_empty_queue
    expect_collected
}

test_a_link_that_drops_in_mid_download_loses_nothing() {
    lab_provider lab
    submit_and_let_end
    use_relay
    RELAY_BREAK=4:midway hc collect
    expect_status 1
    expect_err "cannot fetch the job's output: the connection to 'login' dropped"
    expect_run finished/awaiting-output
    expect_sql 'SELECT count(*) FROM results' 0
    expect_collected
}

test_an_output_that_appears_late_is_waited_for() {
    lab_provider lab
    submit_and_let_end
    local folder
    folder=$(last_folder)
    mv "$folder/output" "$folder/end" .
    hc collect
    expect_status 4
    expect_run finished/awaiting-output
    cp end "$folder/"
    head -c 2000 output >"$folder/output"
    hc collect
    expect_status 4
    cp output "$folder/"
    expect_collected
}

test_a_deleted_folder_is_a_lost_run_and_no_second_job() {
    lab_provider lab
    submit_and_let_end
    local before
    before=$(lab_slurm_job_count)
    rm -r "$(last_folder)"
    sql "UPDATE runs SET state = 'submitting', job_id = NULL"
    hc collect
    expect_status 1
    expect_run lost/folder-deleted
    expect_out 'was deleted'
    expect_equal "$(lab_slurm_job_count)" "$before"
}

test_an_unreadable_folder_does_not_keep_any_job_from_being_cancelled() {
    lab_provider lab 'scheduler_args: ["--hold"]'
    submit_quick lab --repeat 2
    chmod 0 "$(last_folder)"
    hc cancel 1 2
    expect_status 1
    expect_err "cannot list the run's folder"
    queue_is_empty
    chmod 755 "$(last_folder)"
    hc collect
    expect_sql 'SELECT DISTINCT state FROM runs' cancelled
}

test_a_full_disk_on_the_cluster_is_named() {
    lab_small_disk "$LAB_HOME/small" 4m
    lab_provider lab 'workdir: "~/small"'
    lab_fill_disk "$LAB_HOME/small"
    submit_quick lab
    expect_status 1
    expect_run failed/setup
    expect_out 'No space left on device'

    lab_free_disk "$LAB_HOME/small"
    lab_provider lab 'workdir: "~/small", grace_seconds: 1,
        variants: {late: {setup: ["cat /dev/zero >~/small/ballast; true"]}}'
    submit_quick lab --wait
    expect_status 1
    expect_equal "$(last_run state)" failed
    expect_inter .verdict verified
}

test_a_full_or_read_only_disk_here_leaves_the_output_on_the_cluster() {
    lab_small_disk "$LAB/local" 4m
    HPCCOMPARE_DB=$LAB/local/results.db
    lab_provider lab
    submit_and_let_end
    local folder
    folder=$(last_folder)
    head -c 50000 /dev/zero >"$LAB/local/room" # enough to open the database, but not to store
    lab_fill_disk "$LAB/local"
    rm "$LAB/local/room"
    hc collect
    expect_status 1
    expect_err 'which stays on the cluster'
    expect_err 'free space'
    lab_free_disk "$LAB/local"
    expect_sql 'PRAGMA integrity_check' ok

    mount -o remount,ro "$LAB/local"
    hc collect
    expect_status 1
    expect_err 'read-only'
    hc status
    expect_status 0
    mount -o remount,rw "$LAB/local"
    [ -s "$folder/output" ]
    expect_collected
}

test_a_walltime_kill_keeps_what_was_measured() {
    hanging_provider lab
    submit_quick lab
    await_hang
    lab_root login scontrol update "JobId=$(last_run job_id)" EndTime=now+2
    collect_all
    expect_status 1
    expect_run failed/walltime
    expect_inter .verdict verified
}

test_a_killed_node_keeps_what_was_measured() {
    hanging_provider lab
    submit_quick lab
    await_hang
    lab_kill_node node1
    collect_all
    expect_status 1
    expect_run failed/node-failure
    expect_inter .verdict verified
}

is_purged() { [ -z "$(lab_user login squeue -h -t all)" ]; }

test_a_job_purged_from_the_schedulers_memory_is_collected() {
    lab_start --slurm-conf MinJobAge=2
    lab_provider lab
    submit_quick lab
    eventually 180 is_purged
    expect_collected
}

run_tests "$@"
