# shellcheck shell=bash disable=SC2154 # the settings are written in front of this file
# The checks of 'doctor' on the login node, in a scratch folder where a run's folder would be.
# In:  hc_scheduler, hc_build_in_job and the variants; hosts.sh, build.sh, launcher.sh and
#      program.sh; the files problem-N from prepare.sh.
# Out: hc_check_workdir, hc_check_request and hc_check_variants print a line for each check: @check,
#      topic, state, text and fix, separated by tabs.

# hc_check TOPIC STATE TEXT [FIX]
hc_check() {
    local text=${3//[$'\t\r\n']/ } fix=${4-}
    printf '@check\t%s\t%s\t%s\t%s\n' "$1" "$2" "$text" "${fix//[$'\t\r\n']/ }"
}

# hc_check_log TOPIC STATE FILE: the job's own last message reads "fault; remedy".
hc_check_log() {
    local message cause
    message=$(sed -n 's/^hpccompare: //p' "$3" | tail -n 1)
    cause=$(grep -v '^hpccompare: ' "$3" | grep -i -m 1 error)
    hc_check "$1" "$2" "${message%%; *}${cause:+ ($cause)}" "${message#*; }"
}

# hc_check_request STATUS FILE: how the scheduler's trial of the script went.
hc_check_request() {
    local words
    words=$(sed -E 's/^(sbatch: )?(error: |allocation failure: )?//' "$2" | awk 'NF && !seen[$0]++' | tail -n 4)
    if [ "$1" = 0 ]; then
        hc_check request ok "the scheduler would take the job"
    elif [[ $words == *'down, drained or reserved'* || $words == *'nodes are busy'* ]]; then
        hc_check request warning "the job would have to wait: $words" "try again later"
    else
        hc_check request failed "the scheduler would refuse the job: ${words//$'\n'/; }" \
            "compare 'queue', 'account', 'constraint' and 'scheduler_args' (QOS, memory, GPUs) with what the queue has and requires"
    fi
}

# What a login node lacks may yet be there for a job that builds for itself.
hc_gravity() { if [ "$hc_build_in_job" ]; then echo warning; else echo failed; fi; }

hc_check_launcher() {
    local state=warning # 'setup' lines are not run here, and compute nodes may have more.
    [[ $hc_scheduler != none || ${#hc_setup[@]} != 0 ]] || state=failed
    if hc_find_launcher 2>log; then
        hc_check launcher ok "$1$hc_launcher, $hc_program"
    else
        hc_check_log launcher "$state" log
    fi
}

hc_check_site_benchmark() {
    [[ $hc_site_tool && ${#hc_wrapper[@]} == 0 ]] || return 0
    if type -P -- "$hc_site_path" >/dev/null; then
        hc_check site-benchmark ok "$1$hc_site_path"
    else
        hc_check site-benchmark warning "$1'$hc_site_path' is not there, so only the probe will run" \
            "correct or remove 'site_benchmark'"
    fi
}

# hc_check_command LABEL WORD: prints a check, and fails, unless the program is there and can start.
hc_check_command() {
    local state=failed lacking file
    # Set-up lines, a wrapper or the compute nodes may have what the login node lacks.
    [[ $hc_build_in_job || ${#hc_setup[@]} != 0 ]] && state=warning
    for file in "${hc_executables[@]}"; do
        [[ $2 != */* || ${2#./} != "$file" ]] || return 0
    done
    if ((${#hc_wrapper[@]} > 0)); then
        hc_check program warning "$1behind a 'wrapper', only a job can tell whether '$2' is there"
    elif [[ $2 == */* && $2 != /* ]]; then
        ((${#hc_prepare[@]} == 0)) || state=warning
        hc_check program "$state" "$1'$2' is no executable file among the step's 'files'" \
            "add it to 'files', and give it 'chmod +x'"
    elif ! [ -x "$(type -P -- "$2")" ]; then
        hc_check program "$state" "$1'$2' is not on $(uname -n)" \
            "give its path or modules in the provider's \"commands\": {\"$hc_name\": {\"path\": \"...\", \"modules\": [...]}}"
    else
        # The GPUs' driver is often on the compute nodes alone.
        lacking=$(hc_libraries_of "$2" | awk '/not found/ && $1 !~ /^lib(cuda|nvidia-ml)\.so/ && !seen[$1]++ { printf " %s", $1 }')
        [ "$lacking" ] || return 0
        hc_check program "$state" "$1'$2' lacks libraries on $(uname -n):$lacking" \
            "add their modules to the provider's \"commands\""
    fi
    return 1
}

# nccl-tests builds without MPI unless it is told otherwise.
hc_is_nccl_without_mpi() {
    local libraries
    [[ ${hc_words[0]} == *_perf ]] && libraries=$(hc_libraries_of "${hc_words[0]}") &&
        [[ $libraries != *libmpi* ]]
}

hc_check_program() (
    local hc_mpi hc_foreign
    if ! hc_load_program_environment >log 2>&1; then
        hc_check_log program "$(hc_gravity)" log
        exit
    fi
    ((${#hc_prepare[@]} == 0)) || hc_check_command "$1" "${hc_prepare[0]}" || exit
    hc_check_command "$1" "${hc_words[0]}" || exit
    if ! hc_find_program_launcher 2>log; then
        hc_check_log program warning log
    elif [[ $hc_uses_gpus ]] && hc_is_nccl_without_mpi; then
        hc_check program warning "$1'${hc_words[0]}' is linked to no MPI, so each rank would run alone" \
            "build nccl-tests with 'make MPI=1'"
    elif [ "$hc_foreign" ]; then
        hc_check program warning "$1its ${hc_mpi##*/} is of another MPI than the launcher $hc_program" \
            "name its MPI's module, or its 'launcher', in the provider's \"commands\""
    else
        hc_check program ok "$1$(type -P -- "${hc_words[0]}" || echo "${hc_words[0]}"), started by $hc_program"
    fi
)

# After hc_prepare, which has tried to build each variant's probe.
hc_check_variant() (
    local label='' step checked=' '
    "hc_variant_$1"
    ((hc_variant_count == 1)) || label="variant '$hc_variant': "
    if ! hc_load_environment >log 2>&1; then
        hc_check_log modules "$(hc_gravity)" log
        hc_check compiler skipped "${label}it needs the modules"
        exit
    fi
    hc_check modules ok "$label${hc_modules[*]:-none are asked for}"
    if [ -e "problem-$1" ]; then
        hc_check_log compiler "$(hc_gravity)" "problem-$1"
        exit
    fi
    hc_check compiler ok "$label$(type -P -- "$hc_compiler" || echo "$hc_compiler") builds the probe"
    hc_check_launcher "$label"
    hc_check_site_benchmark "$label"
    for step in "${hc_program_steps[@]}"; do
        "hc_program_$1_$step"
        # A step's same-node control runs the same program.
        [[ $checked == *" $hc_mode/$hc_name "* ]] || hc_check_program "$label$hc_name: "
        checked+="$hc_mode/$hc_name "
    done
)

hc_check_variants() {
    local hc_index
    for ((hc_index = 0; hc_index < hc_variant_count; hc_index++)); do
        hc_check_variant "$hc_index"
    done
}

# Sets hc_usable to the indexes of the hosts that a job could take.
hc_check_hosts() {
    local survey trouble state=failed
    survey=$(hc_survey "${!hc_names[@]}")
    mapfile -t hc_usable < <(awk '$2 == "up" { print $1 }' <<<"$survey")
    trouble=$(hc_explain_shortage <<<"$survey")
    ((${#hc_usable[@]} < hc_wanted)) || state=warning
    if [[ $state == warning && $survey != *' down '* ]]; then
        hc_check hosts ok "${#hc_usable[@]} of ${#hc_names[@]} can be used"
    else
        hc_check hosts "$state" "${#hc_usable[@]} of ${#hc_names[@]} can be used, a job needs $hc_wanted: ${trouble#*; }" \
            "list hosts that ssh reaches from $(uname -n) without a password"
    fi
}

hc_check_sharing_on_hosts() {
    local index blind=()
    for index in "${hc_usable[@]:0:8}"; do
        hc_on "${hc_names[index]}" <<<"test -e $(printf %q "$PWD/marker")" >/dev/null 2>&1 ||
            blind+=("${hc_names[index]}")
    done
    if ((${#hc_usable[@]} == 0)); then
        hc_check workdir skipped "no host could be asked whether it sees $1"
    elif ((${#blind[@]} == 0)); then
        hc_check workdir ok "$1 can be written, and the hosts that were asked see it"
    else
        hc_check workdir failed "$1 is not shared with ${blind[*]}" "$2"
    fi
}

# Only a job can prove it, as sites forbid logins to compute nodes. The file system is a good sign,
# except for home folders, which some sites mount on their login nodes alone.
hc_check_sharing_by_type() {
    local type mount network='^(nfs|lustre|gpfs|beegfs|panfs|ceph|wekafs|dvs|cifs|gfs2|ocfs2|fuse\.gluster)'
    read -r type mount < <(df -PT . | awk 'NR == 2 { print $2, $7 }')
    if grep -qsr '^collected ' ../receipts; then
        hc_check workdir ok "$1 can be written, and an earlier job has used it"
    elif [[ $type =~ $network && $(pwd -P)/ == "$(cd ~ && pwd -P)"/* ]]; then
        hc_check workdir warning \
            "$1 can be written, but is in your home folder ($type), which compute nodes may lack" \
            "if the first job finds no folder, $2"
    elif [[ $type =~ $network ]]; then
        hc_check workdir ok "$1 can be written, and is on a network file system ($type)"
    elif [[ $(pwd -P) =~ ^/(tmp|var/tmp|dev/shm|run)/ ]]; then
        hc_check workdir failed "$1 is in a folder that each node has for itself" "$2"
    elif [ "$(cat /etc/exports /etc/exports.d/* 2>/dev/null |
        awk -v here="$(pwd -P)/" '$1 ~ /^\// && index(here, $1 "/") == 1')" ]; then
        hc_check workdir ok "$1 can be written, and this node exports it"
    else
        hc_check workdir warning \
            "$1 can be written, but is on a local disk ($type, $mount): nodes may not see it" \
            "if the first job finds no folder, $2"
    fi
}

hc_check_workdir() {
    local workdir=${PWD%/*} fix="set 'workdir' to a folder that all nodes share" hc_usable=()
    ((${#hc_names[@]} == 0)) || hc_check_hosts
    printf '#!/bin/sh\n' >program && chmod u+x program
    if ! ./program 2>/dev/null; then
        hc_check workdir failed "programs in $workdir may not be run" \
            "set 'workdir' to a folder that is not mounted noexec"
    elif ((${#hc_names[@]} > 0)); then
        hc_check_sharing_on_hosts "$workdir" "$fix"
    elif [ "$hc_scheduler" = none ]; then
        hc_check workdir ok "$workdir can be written"
    else
        hc_check_sharing_by_type "$workdir" "$fix"
    fi
}
