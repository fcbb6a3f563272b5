#!/bin/bash
# init, doctor and login against real clusters.
source "$(dirname "$0")/runs.sh"

before_all() {
    lab_start --modules
    lab_banner on
}

before_each() {
    mkdir -p config/suites
    cp "$ROOT/tests/fixtures/suites/quick.json" config/suites/pingpong.json
}

# For a test that needs another kind of cluster than the shared one.
own_lab() {
    unset LAB
    lab_start "$@"
}

# Runs the doctor on a provider 'p' with these JSON members.
examine() {
    provider p <<<"{\"ssh\": \"login\", \"scheduler\": \"slurm\", $1}"
    hc doctor --provider p --format json
}

# expect_check TOPIC STATUS TEXT: the text is in its message or its fix.
expect_check() {
    jq -e --arg topic "$1" --arg status "$2" --arg text "$3" 'any(.providers[0].checks[];
        .check == $topic and .status == $status and ("\(.message) \(.fix)" | contains($text)))' \
        out >/dev/null || fail "no check '$1' is $2 with '$3'"
}

expect_failures() { expect_json '[.providers[0].checks[] | select(.status == "failed") | .check]' "$1"; }

expect_a_verified_run() {
    provider quick <<<"{\"extends\": \"$1\", \"poll_seconds\": 1}"
    hc submit --provider quick --wait --format json
    expect_status 0
    expect_inter '[.verdict, .hosts]' '["verified",["node1","node2"]]'
}

test_init_writes_a_provider_that_works() {
    mkdir -p "$LAB/opt/modulefiles/openmpi"
    echo 'LmodError("not installed")' >"$LAB/opt/modulefiles/openmpi/5.lua"
    hc init mine --ssh login-via-jump
    expect_status 0
    expect_out '// batch: open, the default, 2 of 2 nodes free, 2 cores a node, up to 1h'
    expect_out '// closed: closed'
    expect_out 'MPI modules: openmpi/5, openmpi/4, mpich/4'
    hc providers mine --format json
    expect_json '.providers[0].definition | [.scheduler, .queue, .cores_per_node, .modules]' \
        '["slurm","batch",2,["openmpi/4"]]'
    hc doctor --provider mine --format json
    expect_status 0
    expect_check compiler ok '/opt/openmpi/bin/mpicc builds the probe'
    expect_check launcher ok openmpi
    expect_equal "$(lab_slurm_job_count) $(ls "$LAB_HOME/.hpccompare")" '0 cache'
    expect_a_verified_run mine
}

test_init_under_tcsh_writes_nothing_when_asked_not_to() {
    hc init mine --ssh bob@login --dry-run --format json
    expect_json '[.scheduler, .modules, .path]' '["slurm",["openmpi/4"],null]'
    hc init mine --ssh no-such-alias
    expect_status 1
    expect_err 'Host no-such-alias'
    hc init mine --ssh carol@login
    expect_err 'give --interactive'
    [ ! -e config/providers ] || fail "something was written"
}

test_init_finds_mpi_below_a_compiler_module() {
    mkdir -p "$LAB/opt/core/gcc"
    echo 'prepend_path("MODULEPATH", "/opt/modulefiles")' >"$LAB/opt/core/gcc/12.lua"
    echo 'export MODULEPATH=/opt/core' >"$LAB_HOME/.bash_profile"
    trap 'rm "$LAB_HOME/.bash_profile"' EXIT
    hc init mine --ssh login --format json
    expect_json .modules '["gcc","openmpi/4"]'
}

test_doctor_finds_each_fault_of_the_request() {
    examine '"queue": "nosuch", "modules": ["nosuch"]'
    expect_status 1
    expect_failures '["queue","modules"]'
    expect_check queue failed 'may cost more: batch'
    expect_check modules failed 'module avail'
    examine '"queue": "closed", "workdir": "/tmp/hc"'
    expect_failures '["queue","workdir","compiler"]'
    expect_check queue failed "'closed' is closed"
    expect_check workdir failed 'each node has for itself'
    examine '"queue": "debug", "workdir": "/etc/hc"'
    expect_check queue failed 'cannot give a job 2 nodes'
    expect_check workdir failed 'Permission denied'
    examine '"walltime": "2h", "build": "job"'
    expect_failures '["queue"]'
    expect_check queue failed "allows a job 1h"
    expect_check compiler warning 'mpicc: command not found'
}

test_doctor_finds_a_wrong_scheduler_or_connection() {
    provider p <<<'{"ssh": "login", "scheduler": "torque"}'
    hc doctor --provider p --format json
    expect_check scheduler failed "set 'scheduler' to \"slurm\""
    examine '"login_setup": ["module load nosuch"]'
    expect_check connection failed login_setup
    hc doctor --provider pod-mt1
    expect_status 1
    expect_out 'Host pod-mt1 HostName THE-LOGIN-NODE'
    expect_out 'skipped scheduler'
}

# sshd may log the end of a closed connection at any time.
sshd_lines() { grep carol "$LAB/log/login.sshd" | grep -cvE 'Disconnected from user|session closed' || true; }

test_only_login_ever_authenticates() {
    local before
    printf '#!/bin/sh\necho >>%s/asked; echo %s\n' "$PWD" "$LAB_PASSWORD" | install -m 755 /dev/stdin askpass
    export SSH_ASKPASS=$PWD/askpass SSH_ASKPASS_REQUIRE=force
    trap '"$HPCCOMPARE" login mfa --close' EXIT
    hc init mfa --ssh carol@login --interactive
    expect_status 0
    hc login mfa
    expect_out 'already open'
    hc login mfa --close
    before=$(sshd_lines)
    hc submit --provider mfa --format json
    expect_status 1
    expect_json '.runs[0].reason' needs-login
    hc doctor --provider mfa --format json
    expect_check connection failed 'hpccompare login mfa'
    expect_equal "$(sshd_lines) $(wc -l <asked)" "$before 1"
    hc login mfa --format json
    expect_json .connection opened
    provider p <<<'{"extends": "mfa", "build": "job", "queue": "closed"}'
    hc submit --provider p
    expect_run queued/queue-closed
    hc cancel last
    expect_run cancelled/cancelled
    expect_equal "$(wc -l <asked)" 2
}

test_a_cluster_without_a_scheduler() {
    own_lab --scheduler none
    printf 'login\nnode1:2\nnode2 slots=2\n' >hosts
    hc init plain --ssh login --hostfile hosts
    expect_status 0
    provider p <<<'{"extends": "plain", "compiler": "false"}'
    hc doctor --provider p --format json
    expect_failures '["compiler"]'
    expect_check hosts ok '2 of 3'
    expect_check workdir ok 'see it'
    provider p <<<'{"extends": "plain", "workdir": "/tmp/hc", "compiler": "false",
        "hostfile": null, "hosts": ["node1", "nosuch"]}'
    hc doctor --provider p --format json
    expect_check hosts failed 'nosuch: ssh: Could not resolve'
    expect_check workdir failed 'not shared with node1'
}

test_grid_engine_gets_an_environment_that_spreads() {
    own_lab --scheduler gridengine
    hc init ge --ssh login
    expect_status 0
    [ -z "${LAB_FULL:-}" ] || expect_a_verified_run ge
    provider p <<<'{"extends": "ge", "compiler": "false"}'
    hc doctor --provider p --format json
    expect_failures '["compiler"]'
    expect_check placement ok 'allocation rule 2'
    provider p <<<'{"extends": "ge", "compiler": "false", "parallel_environment": "smp"}'
    hc doctor --provider p --format json
    expect_check placement failed pe_slots
}

test_pbs_pro_is_told_from_torque() {
    own_lab --scheduler pbspro
    hc init pbs --ssh login --format json
    expect_json '[.scheduler, .queue]' '["pbspro","batch"]'
    provider p <<<'{"extends": "pbs", "scheduler": "torque", "compiler": "false"}'
    hc doctor --provider p --format json
    expect_check scheduler failed "set 'scheduler' to \"pbspro\""
}

run_tests "$@"
