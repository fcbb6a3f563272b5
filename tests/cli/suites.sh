#!/bin/bash
# The command that lists suites and prints the built-in ones.
source "$(dirname "$0")/../harness.sh"

before_each() { mkdir -p "$HPCCOMPARE_CONFIG_DIR/suites"; }

test_a_built_in_suite_can_be_saved_under_its_own_name_and_changed() {
    local copy=$HPCCOMPARE_CONFIG_DIR/suites/allpairs.json
    "$HPCCOMPARE" suites allpairs >"$copy"
    cmp "$copy" "$ROOT/providers/suites/allpairs.json"
    sed -i 's/"retests": 16/"retests": 77/' "$copy"
    echo '{"scheduler": "slurm"}' | provider lab
    hc submit --provider lab --suite allpairs --dry-run
    expect_out '--retests 77'
    hc suites --format json
    expect_json '[.suites[] | select(.built_in | not) | .name, .path]' "[\"allpairs\",\"$copy\"]"
    expect_json '.suites | length' "$(find "$ROOT/providers/suites" -name '*.json' | wc -l)"
}

test_a_broken_file_is_named_and_hides_no_other() {
    echo '{' >"$HPCCOMPARE_CONFIG_DIR/suites/broken.json"
    echo '{"description": "Mine", "steps": [{"benchmark": "PingPong"}]}' >"$HPCCOMPARE_CONFIG_DIR/suites/mine.json"
    hc suites
    expect_status 2
    expect_err 'broken.json'
    expect_equal "$(sed -n '2s/  */ /gp' out)" ' mine Mine'
    expect_out 'pingpong'
    hc suites mine
    expect_err "your own file '$HPCCOMPARE_CONFIG_DIR/suites/mine.json'"
}

test_an_unknown_name_is_refused() {
    hc suites alpairs
    expect_status 2
    expect_err "unknown built-in suite 'alpairs'; did you mean 'allpairs'"
    hc suites ../local
    expect_status 2
    expect_equal "$(cat out)" ''
}

run_tests "$@"
