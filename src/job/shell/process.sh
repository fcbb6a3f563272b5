# shellcheck shell=bash
# Time limits. Processes are found by a mark in their environment: launchers put ranks in sessions
# of their own, and a new process group would hide them from some schedulers.
# In:  only the functions' arguments.
# Out: only their statuses; a command's output goes to stderr.

# hc_signal_marked SIGNAL NAME=VALUE: fails if no process bears the mark.
hc_signal_marked() {
    local file found=1
    while read -r file; do
        kill -s "$1" "${file//[^0-9]/}" 2>/dev/null && found=0
    done < <(grep -lszxF -- "$2" /proc/[0-9]*/environ)
    return "$found"
}

# hc_stop_marked NAME=VALUE [TENTHS]: TERM, then KILL for what outlasts that many tenths of a second.
hc_stop_marked() {
    local tenths=${2:-20}
    hc_signal_marked TERM "$1" || return 0
    while ((tenths-- > 0)); do
        sleep 0.1
        hc_signal_marked 0 "$1" || return 0
    done
    hc_signal_marked KILL "$1" || true
}

# A scheduler signals a job's processes one after another, so a shell may see its child die shortly
# before its own signal comes. It waits this long before it calls that a failure of the job.
# shellcheck disable=SC2034 # read by main.sh and bundle.sh
hc_signal_lag_s=2

# The signals that stop a job. Grid Engine's -notify sends USR1 before it suspends one, and USR2
# before it kills one.
# shellcheck disable=SC2034 # read by bundle.sh and supervisor.sh
hc_stop_signals=(TERM INT HUP QUIT XCPU USR1 USR2)

# hc_within SECONDS NAME=VALUE COMMAND...: runs it in a subshell; status 124 if it had to be stopped.
hc_within() { hc_within_unless false "$@"; }

# hc_await SECONDS CHECK: reads hc_status. Fails with 124 when the time is up or CHECK succeeds, and
# with 143, as after TERM, if the shell that was to write the status has been killed.
# A second that lasts over five means that the job was suspended. Slurm's and PBS's clocks stand
# still meanwhile, so SECONDS is put back.
hc_await() {
    local hc_left hc_part hc_code hc_before
    hc_status=
    for ((hc_left = $1; hc_left > 0; hc_left--)); do
        hc_before=$SECONDS
        read -r -t 1 hc_part
        hc_code=$?
        ((SECONDS - hc_before <= 5)) || SECONDS=$((hc_before + 1))
        hc_status+=$hc_part # A read that times out may have got a part of the line.
        [[ $hc_code != 1 || $hc_status ]] || return 143
        ((hc_code > 128)) || break
        ! "$2" || return 124
    done
    [ "$hc_status" ] || return 124
}

# hc_within_unless CHECK SECONDS NAME=VALUE COMMAND...: also stops it once CHECK, which runs every
# second, succeeds.
hc_within_unless() {
    local hc_check=$1 hc_seconds=$2 hc_mark=$3 hc_pid hc_status hc_why
    shift 3
    {
        read -r hc_pid
        hc_await "$hc_seconds" "$hc_check" && return "$hc_status"
        hc_why=$?
        # Held still meanwhile, so that what its exit trap starts is not stopped with the rest.
        kill -s STOP "$hc_pid" 2>/dev/null
        hc_stop_marked "$hc_mark"
        kill "$hc_pid" 2>/dev/null && kill -s CONT "$hc_pid" 2>/dev/null
        read -r -t 2 hc_status || kill -s KILL "$hc_pid" 2>/dev/null
        return "$hc_why"
    } < <(
        (
            echo "$BASHPID"
            export "${hc_mark?}"
            "$@" >&2
        ) </dev/null
        echo "$?"
    )
}
