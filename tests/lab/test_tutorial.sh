#!/bin/bash
# Follows docs/tutorial.md with two logins and Debian's LAMMPS. Only the hosts are replaced, and the
# suites shortened. TUTORIAL_OUTPUT=FOLDER keeps what the steps print, to renew the page from.
# shellcheck disable=SC2016 # jq's variables
source "$(dirname "$0")/runs.sh"

# Both queues hold node1, so their jobs take turns on the machine's cores.
before_all() {
    lab_start --nodes 3 \
        --slurm-conf 'PartitionName=campus Nodes=node1,node3 MaxTime=60 State=UP' \
        --slurm-conf 'PartitionName=cloud Nodes=node1,node2 MaxTime=60 State=UP'
    lab_link_rate node3 100mbit
}
after_all() { lab_stop; }

# block LANGUAGE N: the page's Nth code block in that language.
block() {
    awk -v fence="\`\`\`$1" -v wanted="$2" '
        /^```$/ { inside = 0 } inside { print } $0 == fence && ++seen == wanted { inside = 1 }' \
        "$ROOT/docs/tutorial.md"
}

step() {
    block sh "$1" | sed 's/me@login.example.org/login/; s/me@head.cloud.example.org/bob@login/' >step.sh
    [ -s step.sh ] || fail "the page has no step $1"
    run bash -eo pipefail step.sh
    [ -z "${TUTORIAL_OUTPUT-}" ] || cp out "$TUTORIAL_OUTPUT/$1.txt"
    expect_status 0
}

# edit_provider NAME N: adds the page's Nth snippet, and names the queue.
edit_provider() {
    local file=$HPCCOMPARE_CONFIG_DIR/providers/$1.json
    { block jsonc "$2" && echo '"poll_seconds": 1,'; } >snippet
    sed -i -e '/^{/r snippet' -e "s/\"queue\": \"batch\"/\"queue\": \"$1\"/" "$file"
}

test_the_tutorial_ends_with_the_provider_how_sure_and_the_cost() {
    export HPCCOMPARE_CONFIG_DIR=$HOME/.config/hpccompare
    local suites=$HPCCOMPARE_CONFIG_DIR/suites
    mkdir -p bin "$suites"
    ln -s "$HPCCOMPARE" bin/hpccompare
    ln -s "$ROOT/providers" providers
    PATH=$SCRATCH/bin:$PATH
    [ "${TUTORIAL_OUTPUT-}" ] || cp "$ROOT/tests/fixtures/suites/quick.json" "$suites/pingpong.json"

    step 1
    edit_provider campus 1
    edit_provider cloud 2
    step 2
    step 3
    sed -i -e 's/"all"/1/; s/"launches": 3/"launches": 1/' \
        -e 's/"-log", "none"/&, "-var", "steps", "100"/' "$suites/melt.json"
    step 4
    expect_sql 'SELECT count(*) FROM v_runs' 2
    step 5
    step 6
    expect_equal "$(block sh 7)" ''

    tr -s '[:space:]' ' ' <out >memo.txt
    grep -Eq 'melt finishes soonest on cloud .* costs least on campus \([0-9.]+ USD a result, [0-9.]+ to' memo.txt ||
        fail "the memo says: $(cat out)"
    grep -q 'On each of cloud and campus, all melt runs are from one hour' memo.txt
    grep -q 'costs least on' memo.html
    hc report --by cost --format json
    expect_json '.workloads | map([.provider, .runs, .verdict, .provisional])' \
        '[["campus",3,"verified",false],["cloud",3,"verified",false]]'
    # The page's prices, by the formula of programs.md.
    expect_json '.workloads | map(.result_time_s as $s | .cost_per_result /
        {campus: (2 * 0.4 * ($s | ceil) / 3600), cloud: (2 * 3.6 * (($s + 300) / 60 | ceil) / 60)}[.provider]
        | . * 1000 | round)' '[1000,1000]'
}

run_tests "$@"
