# shellcheck shell=bash disable=SC2154 # the settings are written in front of this file
# The job from start to end; hc_main is its entry.
# In:  hc_folder, hc_token, hc_scheduler, hc_suite, hc_suite_hash, hc_walltime_s, hc_reserve_s (of
#      that, for the job's end), the variants and the hc_exit_* statuses; the template's job_hosts
#      and job_id; process.sh, receipt.sh and variant.sh.
# Out: the files 'started', 'hosts', 'output' and, last of all, 'end' in hc_folder; the job's exit
#      status.

# Schedulers differ in what they hand on, and 'module' may exist only in a login shell. Debian's
# profile resets PATH, so what the profile adds goes in front of what the job came with.
hc_read_login_profile() {
    local hc_path=$PATH hc_slurm=" ${!SLURM_*} " hc_item hc_added='' hc_entries
    shopt -q login_shell && return
    # shellcheck disable=SC1090,SC1091 # the cluster's files
    {
        [ ! -r /etc/profile ] || . /etc/profile
        for hc_item in ~/.bash_profile ~/.bash_login ~/.profile; do
            [ -r "$hc_item" ] || continue
            . "$hc_item"
            break
        done
    } </dev/null >/dev/null 2>&1
    set +euC
    IFS=: read -ra hc_entries <<<"$PATH"
    for hc_item in "${hc_entries[@]}"; do
        [[ :$hc_path: == *:"$hc_item":* ]] || hc_added+=$hc_item:
    done
    export PATH=$hc_added$hc_path
    # srun reads these as options, and one that contradicts the job is fatal.
    for hc_item in "${!SLURM_@}"; do
        [[ $hc_slurm == *" $hc_item "* || $hc_item =~ ^SLURM_(CONF|MPI_TYPE) ]] || unset "$hc_item"
    done
}

hc_learn_allocation() {
    export HPCCOMPARE_HOSTFILE=$hc_folder/hosts HPCCOMPARE_NODES
    job_hosts | awk 'NF && !seen[$1]++ { print $1 }' >"$HPCCOMPARE_HOSTFILE"
    mapfile -t hc_hosts <"$HPCCOMPARE_HOSTFILE"
    HPCCOMPARE_NODES=${#hc_hosts[@]}
}

# What the scheduler calls its cluster. PBS has only its server's name, in a job's id.
hc_cluster_name() {
    case $hc_scheduler in
    slurm*) printf %s "${SLURM_CLUSTER_NAME-}" ;;
    pbspro | torque) [[ ${PBS_JOBID-} != *.* ]] || printf %s "${PBS_JOBID#*.}" ;;
    gridengine) printf %s "${SGE_CLUSTER_NAME-}" ;;
    esac
}

hc_record_job() {
    local login=()
    [ ! -r login ] || mapfile -t login <login
    hc_record job format=1 "token=$hc_token" "suite=$hc_suite" "suite_hash=$hc_suite_hash" \
        "scheduler=$hc_scheduler" "job_id=${job_id-}" "date=$(date -u +%Y-%m-%dT%H:%M:%SZ)" \
        "login_host=${login[0]-}" "login_boot_id=${login[1]-}" "cluster=$(hc_cluster_name)" \
        "allocation=$(IFS=, && echo "${hc_hosts[*]}")"
}

# shellcheck disable=SC2034 # read by hc_launch
hc_skip_variant() {
    local hc_tool=probe hc_skip=failed
    hc_plan
}

# Gives the variant an equal share of the time that is left. The status is how far it got.
hc_try_variant() {
    local hc_stop_at=$((SECONDS + (hc_deadline - SECONDS) / (hc_variant_count - hc_index)))
    local limit=$((hc_stop_at - SECONDS + hc_reserve_s / 2)) reached
    "hc_variant_$hc_index"
    hc_record variant "name=$hc_variant" "launcher=$hc_launcher" "fabric=$hc_fabric" \
        "link_gbit=$hc_link_gbit"
    hc_reach "$hc_exit_setup"
    hc_within $((limit > 1 ? limit : 1)) "HPCCOMPARE_STEP=$hc_token" hc_run_variant
    case $? in
    0) ;;
    124)
        hc_say "variant '$hc_variant' was stopped at the end of its share of the walltime; raise" \
            "'walltime', or look for a 'setup' or 'teardown' line that hangs"
        ;;
    *) hc_note_failure ;;
    esac
    read -r reached <"$hc_folder/reached"
    ((${reached:=1} <= 1)) || hc_skip_variant
    return "$reached"
}

hc_run_variants() {
    local hc_deadline=$((hc_walltime_s - hc_reserve_s)) hc_index hc_best=$hc_exit_setup
    for ((hc_index = 0; hc_index < hc_variant_count; hc_index++)); do
        hc_try_variant
        case $? in
        0) hc_best=0 ;;
        1) [ "$hc_best" = 0 ] || hc_best=1 ;;
        "$hc_exit_build") ((hc_best <= 1)) || hc_best=$hc_exit_build ;;
        esac
    done
    return "$hc_best"
}

# A job that is being stopped must leave no end mark, or it would count as complete.
hc_pause_after_failure() {
    local failed_at
    read -r failed_at 2>/dev/null <failed-at || return
    ((SECONDS - failed_at > hc_signal_lag_s)) || sleep "$hc_signal_lag_s"
}

hc_queue_used() {
    case $hc_scheduler in
    slurm*) printf %s "${SLURM_JOB_PARTITION-}" ;;
    pbspro | torque) printf %s "${PBS_QUEUE-}" ;;
    gridengine) printf %s "${QUEUE-}" ;;
    esac
}

# hc_write_end STATUS STARTED
hc_write_end() {
    local sum
    sum=$(sha256sum <output) &&
        printf 'hpccompare-end 1 status=%d bytes=%d sha256=%s started=%d ended=%d queue=%s\n' "$1" \
            "$(wc -c <output)" "${sum%% *}" "$2" "$(date +%s)" "$(hc_queue_used)" >end.new &&
        mv -f end.new end
}

# A job that was submitted from its folder must find its script there. A folder that it made itself
# would be on the node's own disk, where nobody collects the output.
hc_sees_folder() {
    local origins=" ${SLURM_SUBMIT_DIR-} ${PBS_O_WORKDIR-} ${SGE_O_WORKDIR-} " try
    [[ $origins == *"/$hc_token "* ]] || return 0
    for ((try = 0; try < 5; try++)); do
        [ ! -e "$hc_folder/job.sh" ] || return 0
        ls "${hc_folder%/*}" "$hc_folder" >/dev/null 2>&1 # refreshes an NFS client's cache
        sleep 1
    done
    return 1
}

hc_enter_folder() {
    if [ -e "$(hc_receipt_of "$hc_folder")" ]; then
        hc_say "this job's run has ended already"
        exit 1
    fi
    if ! hc_sees_folder || ! mkdir -p "$hc_folder/claim" || ! cd "$hc_folder"; then
        hc_say "cannot use '$hc_folder' on $(uname -n); 'workdir' must be shared by all nodes"
        exit "$hc_exit_setup"
    fi
    [ ! -e cancel ] || exit 0
    mkdir started 2>/dev/null && return
    hc_say "this job has been started before, or '$hc_folder' cannot be written"
    exit 1
}

hc_main() {
    local hc_started hc_result
    set +euC
    hc_started=$(($(date +%s) - SECONDS))
    hc_enter_folder
    hc_remove_leftovers "${hc_folder%/*}"
    hc_read_login_profile
    cd "$hc_folder" || exit "$hc_exit_setup"
    # Under --export=NONE, srun would drop what the modules set. Slurm then also reads the profile
    # itself, and two kinds of memory request are fatal to srun; a step needs neither.
    ! hc_under_slurm || export SLURM_EXPORT_ENV=ALL
    # The probe sizes its arrays by the request, so it keeps that under other names.
    export HPCCOMPARE_MEM_PER_NODE=${SLURM_MEM_PER_NODE-} HPCCOMPARE_MEM_PER_CPU=${SLURM_MEM_PER_CPU-}
    unset "${!SLURM_MEM_PER_@}"
    {
        hc_learn_allocation
        hc_record_job
        [ -z "${HPCCOMPARE_BUSY-}" ] || hc_say "warning: too few hosts were idle, so the job" \
            "shares $HPCCOMPARE_BUSY with other work"
        hc_run_variants
        hc_result=$?
        hc_pause_after_failure
        hc_stop_marked "HPCCOMPARE_STEP=$hc_token" 10
        hc_record job-end "status=$hc_result"
    } </dev/null >>output 2>&1
    hc_write_end "$hc_result" "$hc_started"
    exit "$hc_result"
}
