# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the files around this one
# Stands in for a scheduler: waits for hosts, runs job.sh on the first, enforces the walltime, and
# leaves no process behind. hc_supervise runs detached, in the run's folder.
# In:  hc_token and hc_walltime_s; process.sh and hosts.sh; the files job.sh and, to stop it,
#      'cancel'.
# Out: the files 'state' (PHASE|REASON|DETAIL) and 'heartbeat'.

# hc_set_state PHASE REASON DETAIL
hc_set_state() { printf '%s|%s|%s\n' "$1" "$2" "${3//$'\n'/ }" >state.new && mv -f state.new state; }

hc_give_up() {
    hc_set_state ended "$1" "$2"
    exit 1
}

# The connection that started this must be free to close.
hc_close_inherited_files() {
    local file descriptor
    for file in "/proc/$$/fd/"*; do
        descriptor=${file##*/}
        ((descriptor <= 2 || descriptor == 255)) || exec {descriptor}>&-
    done
}

# Not in the work folder: providers may share hosts but not that, and it may have no locks.
hc_make_lock_folder() {
    hc_locks=${TMPDIR:-/tmp}/hpccompare-locks-$UID
    (umask 077 && mkdir -p "$hc_locks") && [ -O "$hc_locks" ] && ! [ -L "$hc_locks" ] && return
    hc_give_up rejected "'$hc_locks' is not a folder of this user's; set TMPDIR in 'login_setup'"
}

hc_try_for_hosts() {
    local status
    flock 9
    hc_choose_hosts
    status=$?
    flock -u 9
    ((status != 2)) || hc_give_up nodes-down "$(hc_explain_shortage <<<"$hc_findings")"
    return "$status"
}

hc_wait_for_hosts() {
    hc_chosen=() hc_busy='' hc_surveyed=''
    exec 9>>"$hc_locks/choosing"
    until hc_try_for_hosts; do
        hc_set_state waiting resources "another run of hpccompare is using the hosts" || exit 1
        [ ! -e cancel ] || hc_give_up cancelled ""
        : >heartbeat
        sleep 0.3
    done
    exec 9>&-
}

hc_start_job() {
    local hosts
    printf -v hosts '%s\n' "${hc_chosen[@]}"
    printf 'export HPCCOMPARE_JOB=%q HPCCOMPARE_JOB_ID=%q HPCCOMPARE_HOSTS=%q HPCCOMPARE_BUSY=%q
        exec bash %q </dev/null\n' "$hc_token" "$$" "$hosts" "$hc_busy" "$PWD/job.sh" |
        hc_on "${hc_chosen[0]}"
}

hc_clear_host() {
    hc_on "$1" <<<"$(declare -f hc_signal_marked hc_stop_marked)
        hc_stop_marked HPCCOMPARE_JOB=$hc_token 50"
}

# The first host goes first, so that the job's teardown finds the others as it left them.
hc_clear_hosts() (
    local host
    hc_clear_host "${hc_chosen[0]}"
    for host in "${hc_chosen[@]:1}"; do
        hc_clear_host "$host" &
    done
    wait
)

# Sets hc_reason and hc_detail. Waiting starts no process, which would disturb a measurement here.
hc_watch_job() {
    local limit=$((SECONDS + hc_walltime_s)) status
    while :; do
        read -r -t 1 status
        (($? > 128)) || break
        : >heartbeat
        hc_reason=cancelled hc_detail=
        [ ! -e cancel ] || return
        hc_reason=walltime hc_detail="the job was stopped at its walltime of $hc_walltime_s s"
        ((SECONDS <= limit)) || return
    done < <(
        hc_start_job >&2
        echo "$?"
    )
    hc_reason=job-failed hc_detail="the job on ${hc_chosen[0]} ended with status $status"
    [ "$status" != 127 ] || hc_detail+="; 'workdir' must be shared by all hosts"
    [ ! -e cancel ] || hc_reason=cancelled hc_detail=
}

hc_supervise() {
    hc_close_inherited_files
    hc_make_lock_folder
    if [ "${#hc_names[@]}" = 0 ]; then
        hc_names=("$(uname -n)") hc_wanted=1 hc_use_head_node=yes
    fi
    hc_wait_for_hosts
    hc_set_state running "" "on ${hc_chosen[*]}"
    trap ': >cancel' "${hc_stop_signals[@]}"
    trap 'sleep 1; : >cancel' INT # Ctrl-C has reached the job too, whose teardown gets a moment.
    hc_watch_job
    hc_clear_hosts
    # After a proper end the folder is being removed, and is best left alone.
    [ -e end ] || [ ! -e job.sh ] || hc_set_state ended "$hc_reason" "$hc_detail"
}
