# shellcheck shell=bash
# For lab tests that follow runs on the lab's Slurm.
source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"
source "$(dirname "${BASH_SOURCE[0]}")/lab.sh"
source "$ROOT/tests/support/programs.sh"

# lab_provider NAME [MEMBERS]: the lab's Slurm, with more JSON members that win over the defaults.
lab_provider() {
    mkdir -p "$HPCCOMPARE_CONFIG_DIR/suites"
    cp "$ROOT/tests/fixtures/suites/quick.json" "$HPCCOMPARE_CONFIG_DIR/suites/"
    jq -n "{ssh: \"login\", scheduler: \"slurm\", poll_seconds: 1, walltime: \"10m\"} + {${2:-}}" |
        provider "$1"
}

# A provider whose job measures its default variant, and then hangs.
hanging_provider() {
    rm -f "$LAB_HOME/hanging"
    lab_provider "$1" "variants: {stuck: {setup: [\"touch ~/hanging; sleep 500\"]}}, ${2:-}"
}

await_hang() { eventually 120 test -e "$LAB_HOME/hanging"; }
submit_quick() { hc submit --suite quick --format json --provider "$@"; }
collect_all() { hc collect --max-wait 3m --format json; }
queue_is_empty() { [ -z "$(lab_user login squeue -h)" ]; }
await_empty_queue() { eventually 180 queue_is_empty; }
last_run() { sql "SELECT $1 FROM runs ORDER BY id DESC LIMIT 1"; }
last_folder() { echo "$LAB_HOME/.hpccompare/$(last_run token)"; }
expect_run() { expect_equal "$(last_run "state || '/' || coalesce(reason, '')")" "$1"; }

# The inter-node result of the last output, through a jq filter.
expect_inter() { expect_json "first(.results[] | select(.placement_claimed == \"inter\")) | $1" "$2"; }

# Puts tests/support/relay_ssh.py in front of ssh.
use_relay() {
    RELAY_SSH=$(command -v ssh)
    export RELAY_SSH RELAY_COUNT=$SCRATCH/calls
    mkdir "$SCRATCH/relay"
    ln -s "$ROOT/tests/support/relay_ssh.py" "$SCRATCH/relay/ssh"
    PATH=$SCRATCH/relay:$PATH
}
