# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the files around this one
# One execution of a bundle. It stands where hpccompare would: it makes a folder, runs a copy of this
# script there as an ordinary job, and leaves only that job's output.
# In:  hc_label, hc_submit_command, and the names of two of the scheduler's variables in
#      hc_job_variable and hc_origin_variable; main.sh and what that needs; with no scheduler,
#      prepare.sh, hosts.sh and supervisor.sh.
# Out: hc_bundle_main leaves hpccompare-*.out in the folder that the job was submitted from.

hc_refuse() {
    hc_say "$@"
    exit 2
}

# hc_read_host_file FILE: sets hc_names and hc_slots, and lowers hc_core_limit to the fewest slots.
hc_read_host_file() {
    local name slots
    [[ -r $1 && ! -d $1 ]] || hc_refuse "cannot read the host file '$1'"
    hc_names=() hc_slots=()
    while read -r name slots; do
        [[ $name =~ ^[A-Za-z0-9_.][A-Za-z0-9_.@-]*$ && $slots =~ ^([1-9][0-9]{0,4})?$ ]] ||
            hc_refuse "the host file '$1' has '$name${slots:+ $slots}'; write one host a line," \
                "as HOST, HOST:4 or HOST slots=4"
        hc_names+=("$name") hc_slots+=("$slots")
        ((${slots:-0} == 0 || (hc_core_limit > 0 && hc_core_limit <= slots))) || hc_core_limit=$slots
    done < <(LC_ALL=C sed '1s/^\xef\xbb\xbf//' <"$1" | tr '\r:' '\n ' | awk '
        { sub(/#.*/, "") }
        NF {
            given = ""
            for (i = 2; i <= NF; i++)
                if (sub(/^(slots|cpu)=/, "", $i) || $i !~ /=/) given = $i
            if ($1 in slots) given = (slots[$1] ? slots[$1] : 1) + (given ? given : 1)
            else order[count++] = $1
            slots[$1] = given
        }
        END { for (i = 0; i < count; i++) print order[i], slots[order[i]] }')
    ((${#hc_names[@]} >= hc_wanted)) ||
        hc_refuse "the job needs $hc_wanted host(s), but the host file '$1' names ${#hc_names[@]}"
    # Whoever lists just enough hosts means all of them, even the one that they are on.
    ((${#hc_names[@]} > hc_wanted)) || hc_use_head_node=yes
}

# hc_check_start [HOST_FILE]: sets hc_origin, or says how to submit this file.
hc_check_start() {
    [ -f "$0" ] || hc_refuse "this script must be run from its file, as in '$hc_submit_command FILE'"
    if [ "$hc_scheduler" != none ]; then
        [[ ${!hc_job_variable-} && ${!hc_origin_variable-} ]] ||
            hc_refuse "this is a job for $hc_scheduler; submit it with '$hc_submit_command $0'"
        hc_origin=${!hc_origin_variable}
        return
    fi
    hc_origin=$PWD
    (($# <= 1)) || hc_refuse "give one host file: bash $0 HOST_FILE"
    (($# == 0)) || hc_read_host_file "$1"
    ((${#hc_names[@]} > 0 || hc_wanted == 1)) ||
        hc_refuse "the job needs $hc_wanted hosts; list them in a file, and run: bash $0 HOST_FILE"
    type -P flock >/dev/null || hc_refuse "flock: command not found; install util-linux"
}

# Sets hc_token, hc_folder and hc_returned. The job writes straight into the file that is sent back,
# so that even SIGKILL loses nothing.
hc_make_execution() {
    local digits name
    digits=$(od -An -N6 -tx1 /dev/urandom | tr -d ' \n')
    name=$hc_origin/hpccompare-$(date -u +%Y%m%d-%H%M%S)-$digits
    printf -v hc_token hc-%s "$digits"
    hc_returned=$name.out hc_folder=$name.tmp/$hc_token
    if mkdir "$name.tmp"; then
        mkdir "$hc_folder" && cat -- "$0" >"$hc_folder/job.sh" &&
            ln -s "$hc_returned" "$hc_folder/output" &&
            hc_summed_record bundle "${hc_label[@]}" "ran_in=$(hc_queue_used)" >"$hc_returned" && return
        rm -rf "$name.tmp" "$hc_returned"
    fi
    hc_say "cannot write in '$hc_origin' on $(uname -n); submit the job from a folder that all" \
        "nodes share"
    exit "$hc_exit_setup"
}

hc_start_execution() {
    if [ "$hc_scheduler" != none ]; then
        HPCCOMPARE_JOB=$hc_token exec bash "$hc_folder/job.sh"
    fi
    echo "$hc_core_limit" >core-limit
    ((${#hc_names[@]} == 0)) || hc_note_login_node
    hc_supervise
}

hc_await_signal() {
    local tenths
    for ((tenths = 0; tenths < 10 * hc_signal_lag_s; tenths++)); do
        [ -z "$hc_signal" ] || return
        sleep 0.1
    done
}

# hc_stop_execution PID. A scheduler signals all of a job's processes, and a second signal would cut
# their teardown short, so they first get a moment to end.
hc_stop_execution() {
    local tenths
    : >cancel
    if [ "$hc_scheduler" != none ]; then
        for ((tenths = 0; tenths < 10; tenths++)); do
            hc_signal_marked 0 "HPCCOMPARE_JOB=$hc_token" || break
            sleep 0.1
        done
        hc_stop_marked "HPCCOMPARE_JOB=$hc_token" 50
    fi
    wait "$1"
}

# Why a job did not reach its end: its own log, and the words of the scheduler or the supervisor.
hc_explain_early_end() {
    local log=/proc/$$/fd/2 reason detail
    echo
    tail -n 40 job.log
    [ ! -f "$log" ] || grep -aE '^slurmstepd|\*\*\* JOB |PBS: job killed' "$log" | tail -n 5
    [ ! -e state ] || IFS='|' read -r _ reason detail <state
    if [ "$hc_signal" ]; then
        hc_say "the job was stopped by SIG$hc_signal after $SECONDS s"
    elif [ "$reason" = cancelled ]; then
        hc_say "the job was stopped by a signal after $SECONDS s"
    elif [[ $detail == *"'workdir'"* ]]; then
        hc_say "${detail%%;*}; run it from a folder that all hosts share"
    else
        hc_say "${detail:-${reason:-the job ended early}}"
    fi
}

# The job's own records have no sums, so the last record vouches for them together.
hc_digest_frames() {
    local types='bundle|job|variant|launch|launch-end|skipped|job-end' sum
    sum=$(LC_ALL=C grep -aoE "@hpccompare ($types) [A-Za-z0-9_.,:/+%= -]*" output | tr -d ' \n' | sha256sum)
    echo "${sum:0:32}"
}

# Completes the output, and sets hc_result.
hc_close_output() {
    local seconds='' digest
    hc_result=1
    if [[ $(cat end 2>/dev/null) =~ status=([0-9]+).*started=([0-9]+)\ ended=([0-9]+) ]]; then
        hc_result=${BASH_REMATCH[1]} seconds=$((BASH_REMATCH[3] - BASH_REMATCH[2]))
        # A job may just finish while it is being stopped.
        [[ -z $hc_signal ]] || hc_explain_early_end 2>&1 | tee -a output
    else
        [ ! -e started ] || seconds=$(($(date +%s) - $(stat -c %Y started)))
        grep -aq '^@hpccompare job[ ]' output || hc_record_job >>output
        hc_explain_early_end 2>&1 | tee -a output
    fi
    digest=$(hc_digest_frames)
    hc_summed_record bundle-end "status=$hc_result" "seconds=$seconds" "frames=$digest" >>output
}

hc_execute() {
    local hc_origin hc_returned hc_result hc_signal='' signal pid
    hc_check_start "$@"
    for signal in "${hc_stop_signals[@]}"; do
        # shellcheck disable=SC2064 # each trap names its own signal
        trap "hc_signal=\${hc_signal:-$signal}" "$signal"
    done
    hc_make_execution
    cd "$hc_folder" || exit "$hc_exit_setup"
    echo "hpccompare: measuring; if this job is killed, send back $hc_returned as it is"
    hc_start_execution </dev/null >job.log 2>&1 &
    pid=$!
    [ "$hc_signal" ] || wait "$pid"
    [ -e end ] || hc_await_signal
    trap '' "${hc_stop_signals[@]}" PIPE
    [[ -e end && -z $hc_signal ]] || hc_stop_execution "$pid"
    hc_close_output
    cd "$hc_origin" && rm -rf "${hc_folder%/*}"
    ((hc_result == 0)) || echo "hpccompare: the job failed, and its output says why"
    echo "hpccompare: send back this file: $hc_returned"
    exit "$hc_result"
}

hc_bundle_main() {
    set +euC
    [[ ${HPCCOMPARE_JOB-} && $0 == */"$HPCCOMPARE_JOB"/job.sh ]] || hc_execute "$@"
    hc_token=$HPCCOMPARE_JOB hc_folder=${0%/*}
    [ ! -e "$hc_folder/core-limit" ] || read -r hc_core_limit <"$hc_folder/core-limit"
    hc_main
}
