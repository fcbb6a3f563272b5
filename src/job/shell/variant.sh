# shellcheck shell=bash disable=SC2154 # the settings are written in front of this file
# One variant's launches. Times are values of SECONDS, which counts from the job's start.
# In:  hc_folder, hc_token, hc_index, hc_stop_at, hc_budget_s, hc_plan, hc_site_plan, hc_site_parts
#      and the variant's settings; process.sh, build.sh and launcher.sh.
# Out: hc_run_variant prints the launches' records and output, and leaves the job's exit status so
#      far in the file 'reached'. The file 'failed-at' has the time of the last failure.

# hc_format_record TYPE KEY=VALUE...: sets hc_line. Empty values are left out.
hc_format_record() {
    local LC_ALL=C field value byte
    hc_line="@hpccompare $1"
    shift
    for field; do
        value=${field#*=}
        [ "$value" ] || continue
        hc_line+=" ${field%%=*}="
        while [[ $value =~ ^([A-Za-z0-9_.,:/+-]*)([^A-Za-z0-9_.,:/+-])(.*)$ ]]; do
            printf -v byte %d "'${BASH_REMATCH[2]}"
            printf -v hc_line '%s%s%%%02X' "$hc_line" "${BASH_REMATCH[1]}" $((byte & 255))
            value=${BASH_REMATCH[3]}
        done
        hc_line+=$value
    done
}

# hc_record TYPE KEY=VALUE...
hc_record() {
    local hc_line
    hc_format_record "$@"
    printf '%s\n' "$hc_line"
}

# hc_summed_record TYPE KEY=VALUE...: with the probe's checksum, for one that figures rest on.
hc_summed_record() {
    local hc_line sum=2166136261 byte
    hc_format_record "$@"
    for byte in $(printf %s "$hc_line" | od -An -v -tu1); do
        sum=$(((sum ^ byte) * 16777619 & 0xffffffff))
    done
    printf '%s sum=%08x\n' "$hc_line" "$sum"
}

# hc_record_launch TYPE KEY=VALUE...
hc_record_launch() {
    hc_record "$1" "variant=$hc_variant" "tool=$hc_tool" "benchmark=$hc_benchmark" \
        "placement=$hc_placement" "nodes=$hc_nodes" "suite=${hc_part-}" \
        "suite_hash=${hc_part_hash-}" "cores=$hc_cores" "${@:2}"
}

# How far the variant got, for the job's exit status; it may be killed at any time.
hc_reach() { echo "$1" >"$hc_folder/reached"; }

# For a failure that the scheduler's signal may have caused; our own time limits are none.
hc_note_failure() { echo "$SECONDS" >"$hc_folder/failed-at"; }

# hc_output_since OFFSET
hc_output_since() { tail -c "+$(($1 + 1))" "$hc_folder/output"; }

# Sets hc_flooded once the launch has printed more than hc_log_limit bytes besides its records. Until
# the output has grown that much, this starts no process, which would disturb the measurement.
hc_floods() {
    local position logged
    read -r _ position 2>/dev/null <"/proc/$BASHPID/fdinfo/1" || return
    ((position > hc_next_count)) || return
    logged=$(hc_output_since "$hc_offset" | LC_ALL=C grep -avF '@hpccompare ' | wc -c)
    hc_next_count=$((position + hc_log_limit - logged))
    ((logged > hc_log_limit)) && hc_flooded=yes
}

# Keeps the records and the log's first lines. The line that was cut could be a row of figures.
hc_trim_flood() {
    {
        hc_output_since "$hc_offset" | LC_ALL=C grep -avF '@hpccompare ' | head -c 65536 | sed '$d'
        hc_output_since "$hc_offset" | LC_ALL=C grep -aF '@hpccompare '
    } >"$hc_folder/kept" 2>/dev/null
    truncate -s "$hc_offset" "$hc_folder/output" && cat "$hc_folder/kept"
    rm -f "$hc_folder/kept"
}

# hc_start ARGUMENT...: the probe, under the launcher.
hc_start() {
    hc_within_unless hc_floods "$hc_limit" "HPCCOMPARE_LAUNCH=$hc_token" "${hc_command[@]}" "$@"
}

hc_start_probe() {
    local left=$((hc_stop_at - SECONDS - 2))
    hc_start "$@" --limit-seconds $((left > 1 ? left : 1))
}

hc_start_site_benchmark() {
    local evidence=$hc_folder/evidence status
    [ "$hc_tool" != imb ] || set -- -time 1 "$hc_benchmark" # Seconds a size; 10 would not fit a job.
    mkdir -p "$evidence"
    hc_start wrap --evidence-dir "$evidence" -- "$hc_site_path" "$@"
    status=$?
    cat "$evidence"/* 2>/dev/null
    rm -rf "$evidence"
    return "$status"
}

# hc_measured_since OFFSET: a world of one rank also prints an end record, but no plan.
hc_measured_since() {
    [ "$(hc_output_since "$1" | grep -acE '@hpccompare (plan|end) ')" -ge 2 ]
}

hc_run_launch() {
    local started=$SECONDS status hc_offset hc_next_count hc_flooded='' hc_per_node
    local hc_log_limit=$((1048576 + 65536 * hc_ranks)) # leaves room for a library's debugging lines
    hc_make_command
    hc_command+=("$hc_probe")
    if [[ $hc_owns_nodes ]] && ! hc_user_binds; then
        if [ "$hc_cores" ]; then
            hc_command+=(--whole-node)
        elif ((hc_per_node == 1)); then
            hc_command+=(--near-adapter)
        fi
    fi
    [ "${hc_failures[$hc_kind]-}" ] || hc_say "launching with: ${hc_command[*]}"
    hc_record_launch launch "launcher=$hc_launcher" "ranks=$hc_ranks"
    hc_offset=$(wc -c <"$hc_folder/output")
    hc_next_count=$((hc_offset + hc_log_limit))
    if [ "$hc_tool" = probe ]; then
        hc_start_probe "$@"
    else
        hc_start_site_benchmark "$@"
    fi
    status=$?
    if [ "$hc_flooded" ]; then
        hc_trim_flood
        hc_say "the launch flooded its log with over $((hc_log_limit / 1024)) KiB, and was stopped"
    elif [ "$status" = 124 ]; then
        hc_say "the launch was stopped at its time limit of $hc_limit s"
    fi
    hc_record launch-end "status=$status" "seconds=$((SECONDS - started))" "flooded=${hc_flooded:+1}"
    # Some libraries hang or crash in MPI_Finalize, when the measurement is already complete.
    ((status == 0)) || hc_measured_since "$hc_offset" || return "$status"
}

# hc_launch BENCHMARK PLACEMENT NODES RANKS_A_NODE SECONDS ARGUMENT...
# A kind of launch is given up after one hang, or two failures in a row.
hc_launch() {
    local hc_benchmark=$1 hc_placement=$2 hc_nodes=$3 hc_ranks=$4 hc_limit=$5
    local hc_kind=${hc_part-}/$hc_tool/$1/$2/$3 hc_cores=''
    shift 5
    [ "$hc_ranks" != all ] || hc_cores=all hc_ranks=$(hc_count_cores)
    hc_ranks=$((hc_ranks * hc_nodes))
    [[ $hc_ranks != 1 || $hc_tool == command || $hc_benchmark == Node ]] || hc_ranks=2
    if [ "$hc_skip" ]; then
        hc_record_launch skipped "reason=$hc_skip"
    elif ((${hc_failures[$hc_kind]:-0} >= 2)); then
        hc_record_launch skipped reason=failed
    elif ((SECONDS >= hc_last_start)); then
        hc_record_launch skipped reason=time
    else
        ((hc_limit < hc_stop_at - SECONDS)) || hc_limit=$((hc_stop_at - SECONDS))
        ((hc_limit > 0)) || hc_limit=1
        if [ "$hc_tool" = command ]; then hc_run_program; else hc_run_launch "$@"; fi
        case $? in
        0) hc_failures[$hc_kind]=0 && hc_reach 0 ;;
        124) hc_failures[$hc_kind]=2 ;;
        *) hc_failures[$hc_kind]=$((${hc_failures[$hc_kind]:-0} + 1)) && hc_note_failure ;;
        esac
    fi
}

hc_run_site_plan() {
    local hc_tool=$hc_site_tool hc_skip='' hc_last_start=$((hc_stop_at - 2))
    # Behind a wrapper, the path may exist only in a container.
    if [ "${#hc_wrapper[@]}" = 0 ] && ! type -P -- "$hc_site_path" >/dev/null; then
        hc_say "warning: the site benchmark '$hc_site_path' is not on $(uname -n);" \
            "correct or remove 'site_benchmark'"
        hc_skip=absent
    fi
    hc_site_plan
}

hc_run_probe_plan() {
    local hc_tool=probe hc_skip='' hc_stop_at=$hc_stop_at hc_last_start
    [ -z "$hc_site_tool" ] || hc_stop_at=$((hc_stop_at - (hc_stop_at - SECONDS) / hc_site_parts))
    hc_last_start=$((SECONDS + hc_budget_s))
    # A launch that is cut short for want of time would look like one that hangs.
    ((hc_last_start < hc_stop_at - 2)) || hc_last_start=$((hc_stop_at - 2))
    hc_plan
}

# hc_run_lines KEY LINE...: the only place where a provider's text is run as shell.
hc_run_lines() {
    local hc_key=$1 hc_line hc_status hc_failed=0
    shift
    for hc_line; do
        eval "$hc_line" && continue
        hc_status=$?
        # After TERM, as at the walltime, or Ctrl-C, the line is not at fault.
        if ((hc_status == 143 || hc_status == 130)); then
            hc_say "variant '$hc_variant' was stopped during a '$hc_key' line: $hc_line"
        else
            hc_say "variant '$hc_variant': a '$hc_key' line failed with status $hc_status: $hc_line"
        fi
        hc_failed=1
        [ "$hc_key" = teardown ] || break
    done
    return "$hc_failed"
}

hc_provide_probe() {
    if [ "$hc_build_in_job" ]; then
        hc_build "$hc_probe"
    elif ! [ -x "$hc_probe" ]; then
        cat "$hc_folder/problem-$hc_index" 2>/dev/null ||
            hc_say "variant '$hc_variant': '$hc_probe' is missing or may not be run on" \
                "$(uname -n); choose another 'workdir', or set \"build\": \"job\""
        return 1
    fi
}

# In a subshell of its own, so that nothing it loads or sets reaches the next variant.
hc_run_variant() {
    local hc_probe=$hc_folder/probe-$hc_index
    local -A hc_failures=() hc_first_values=()
    local hc_item
    # shellcheck disable=SC2034 # read by program.sh
    for hc_item in $(compgen -e); do hc_first_values[$hc_item]=${!hc_item}; done
    export HPCCOMPARE_VARIANT=$hc_variant
    hc_load_environment || return
    # A TERM that killed the last command may reach this shell only during the teardown.
    trap 'trap : TERM; set +eu; hc_run_lines teardown "${hc_teardown[@]}" >&2' EXIT
    trap 'exit 143' TERM
    hc_run_lines setup "${hc_setup[@]}" || return
    set +eu
    cd "$hc_folder" || return
    hc_reach "$hc_exit_build"
    hc_provide_probe || return
    hc_reach "$hc_exit_setup"
    hc_find_launcher || return
    hc_set_up_launcher "$hc_probe"
    hc_reach 1
    hc_run_probe_plan
    [ -z "$hc_site_tool" ] || hc_run_site_plan
}
