#!/bin/bash
# Requirements: gate, check --require, and a provider's "require".
source "$(dirname "$0")/../harness.sh"
source "$ROOT/tests/support/fixture.sh"
source "$ROOT/tests/support/here.sh"

FIXTURES=$ROOT/tests/fixtures

# cluster NODES [OPTION...]: imports a run of provider 'new', whose sound pairs have 96 Gbit/s.
cluster() {
    "$ROOT/tests/support/allpairs_output.py" "$1" 3 --slow --retests 16 --seed $((++seed)) "${@:2}" >cluster.out
    "$HPCCOMPARE" import cluster.out --provider new --date "2026-03-$((10 + seed))" >/dev/null || true
}

# gate REQUIREMENT [ARGUMENT...]
gate() { hc gate --format json --require "$@"; }
expect_check() { expect_json ".checks[0] | [$1]" "$2"; }

test_a_sound_cluster_passes_with_its_margins() {
    cluster 8 --memory
    hc gate --format json --require 'latency<2us' --require 'bandwidth >= 90 Gb/s' --require 'memory>=300GB/s'
    expect_status 0
    expect_json '[.schema, .passed, .checks[].status]' '[1,true,"pass","pass","pass"]'
    expect_json '[.checks[] | .limit, .measured, .result]' '[2,28,"1.1",11250,28,"1.1",300000,8,"1.2"]'
    expect_json ".checks[1].worst == $(sql 'SELECT min(mb_s) FROM v_pairs')" true
    expect_json '.checks[1] | .margin - (.worst / 11250 - 1) | fabs < 1e-9' true
    gate 'bandwidth>=90GB/s'
    expect_status 3
    expect_check '.status, .limit, .at_fault[0].hosts[1] != null' '["fail",90000,true]'
    hc gate --require 'bandwidth>=90GB/s'
    expect_out '16 pairs miss it. 12 more missed it beside other pairs'
    expect_not_out 'At fault'
}

test_the_worst_node_or_link_decides_and_is_named() {
    cluster 8 --slow 2 --slow-link 4 5 --memory 320000 250000
    hc gate --format json --require 'bandwidth>=90Gbit/s' --require 'memory>=300GB/s' --require 'latency<2us'
    expect_status 3
    expect_json '[.passed, .checks[].status]' '[false,"fail","fail","pass"]'
    expect_check '.missed, (.worst / 3000 | round), .at_fault[].hosts' '[8,1,["n0002"],["n0004","n0005"]]'
    expect_json '.checks[1] | [.where, .at_fault[].hosts]' '[["n0001"],["n0001"]]'
    hc gate --require 'bandwidth>=90Gbit/s'
    expect_out 'Failed: the requirement is not met.'
    expect_out 'when measured alone; the limit is 90 Gbit/s. 8 pairs miss it. At fault: n0002 ('
    expect_out 'the link between n0004 and n0005'
    hc gate --require 'bandwidth>=900Gbit/s'
    expect_out 'did not run alone. Besides, a slow-link note names n0002 and the link between n0004 and n0005.'
    hc show 1
    expect_out 'where a good pair has'
    expect_out 'where a usual pair has'
    expect_out 'where the better of the middle two has'
    hc report
    expect_out 'Slow when last measured: node n0002 of new (run 1, 2026-03-11), the link between n0004 and n0005 of'
    expect_out 'and node n0001 of new (run 1, 2026-03-11).'
}

test_a_pair_fails_only_once_it_has_run_alone() {
    cluster 8 --crowded
    gate 'bandwidth>=90Gbit/s'
    expect_status 3
    expect_check '.status, .reason, .missed, .missed_beside_others, .at_fault' '["unproven","not-alone",0,12,[]]'
    cluster 8 --crowded --retests 28
    gate 'bandwidth>=90Gbit/s'
    expect_status 0
    cluster 8 --crowded --slow 3
    gate 'bandwidth>=90Gbit/s'
    expect_check '.status, (.worst / 3000 * 10 | round), .at_fault[].hosts' '["fail",10,["n0003"]]'
    cluster 40 --crowded --slow 3
    hc gate --require 'bandwidth>=90Gbit/s'
    expect_out '16 pairs miss it. At fault: n0003 ('
    expect_out '764 more missed it beside other pairs'
}

test_a_sound_node_is_not_blamed_for_a_limit_that_all_miss() {
    cluster 8 --retests 4
    hc gate --require 'bandwidth>=190Gbit/s'
    expect_out '4 pairs miss it. 24 more missed it'
    expect_not_out 'At fault'
}

test_crowded_pairs_are_no_yardstick() {
    cluster 32 --crowded
    cluster 32 --crowded --slow-link 4 5
    gate 'bandwidth within 60% of median'
    expect_check '.status, (.limit / 100 | floor), .at_fault[].hosts' '["fail",47,["n0004","n0005"]]'
    gate 'bandwidth within 60% of run 1'
    expect_check '.status, (.limit / 100 | floor)' '["fail",46]'
    gate 'bandwidth within 60% of run 2' 1
    expect_check .reason '["no-baseline"]'
}

test_what_is_suspect_missing_or_incomplete_never_passes() {
    cluster 8 --lost 3
    gate 'latency<2us'
    expect_status 3
    expect_check '.status, .reason' '["unproven","incomplete"]'
    expect_json '.checks[0].message | contains("25 of the 28 pairs")' true
    gate 'memory>1GB/s'
    expect_check '.status, .reason, .worst, .result' '["unproven","not-measured",null,null]'
    cluster 8 --lost 3 --slow 0
    gate 'bandwidth>=90Gbit/s'
    expect_check .status '["fail"]'
    head -n -1 cluster.out >cut.out
    hc check cut.out --require 'latency<2us' --format json
    expect_json '.results[0].findings | any(.message | contains("lacks its end"))' true
    nights old 1.5
    condemn 'run_id = 3' suspect tcp-fallback
    gate 'latency<2us' --allow-plausible
    expect_check '.status, .reason, .worst' '["unproven","untrusted",null]'
    nights old 1.5
    gate 'latency<2us'
    expect_status 0
    add_run old failed "reason='walltime'"
    gate 'latency<2us' 4 5
    expect_check '.status, .reason' '["unproven","run-unfinished"]'
    hc mark 4 --exclude --reason 'wrong nodes'
    gate 'latency<2us' 4
    expect_check '.status, .reason' '["unproven","excluded"]'
}

test_latency_within_one_node_never_answers_for_a_link() {
    hc import "$FIXTURES/probe/pingpong.txt" --provider lab
    gate 'latency<5us'
    expect_check '.status, .worst > 10' '["fail",true]'
    sql "DELETE FROM results WHERE placement_claimed = 'inter'"
    local require
    for require in 'latency<5us' 'PingPong.latency<5us'; do
        gate "$require"
        expect_check '.status, .reason' '["unproven","not-measured"]'
    done
}

test_a_plausible_result_passes_only_if_that_is_allowed() {
    printf '# OSU MPI Latency Test v5.0\n# Size Latency (us)\n0 1.996\n8 2.10\n4096 4.50\n' >latency.out
    printf '# OSU MPI Bandwidth Test v5.0\n# Size Bandwidth (MB/s)\n1048576 24000\n4194304 24500\n' >bw.out
    local options=(--require 'latency<2us' --require 'latency@4KiB<=4.5us' --require 'bandwidth>=190Gbit/s')
    hc check latency.out bw.out "${options[@]}" --format json
    expect_status 3
    expect_json '[.checks[] | .reason, .worst]' '["plausible",1.996,"plausible",4.5,"plausible",24500]'
    hc check latency.out bw.out "${options[@]}" --allow-plausible
    expect_status 0
    expect_out 'Passed: all 3 requirements are met.'
    expect_out '1.996 µs'
    hc check latency.out --require 'latency@4KiB<4.5us' --require 'latency@2KiB<9us' --format json
    expect_json '[.checks[].status]' '["fail","unproven"]'
    hc check latency.out missing.out --require 'latency<2us' --allow-plausible
    expect_status 1
    expect_not_out Passed
    echo junk >junk.out
    hc check latency.out junk.out --require 'latency<2us' --allow-plausible
    expect_out 'Result 1 of junk.out is invalid'
}

test_a_limit_within_the_spread_is_pointed_out() {
    cluster 4 --memory
    gate 'bandwidth>=50Gbit/s'
    expect_check .within_spread '[false]'
    hc gate --require "bandwidth>=$(jq '.checks[0].worst * 0.998' out)MB/s"
    expect_status 0
    expect_out "The limit lies within the measurement's own spread"
    gate 'memory>1GB/s'
    gate "memory>=$(jq '.checks[0].worst * 1.0001' out)MB/s"
    expect_check '.status, .within_spread' '["fail",true]'
}

test_a_miss_in_one_launch_is_named_although_the_median_passes() {
    local generate=("$ROOT/tests/support/allpairs_output.py" 6 --retests 15)
    { "${generate[@]}" 1 --slow 2 --memory 100000 | sed '$d' && "${generate[@]}" 2 --seed 2 --slow --memory | sed 1d; } >flap.out
    hc import flap.out --provider new
    hc gate --require 'bandwidth>=90Gbit/s' --require 'memory>=300GB/s' --format json
    expect_json '[.checks[] | .status, .within_spread]' '["pass",true,"pass",true]'
    expect_json '[.checks[].message | capture("in one launch, (?<hosts>.*) gave").hosts | test("n0002|^n0000$")]' '[true,true]'
}

test_limits_can_follow_the_median_node_or_a_baseline() {
    cluster 40 --memory
    cluster 3 --slow 1 --memory 280000
    gate 'bandwidth within 10% of median' 2
    expect_check '.status, (.limit / 1000 | round), .at_fault[].hosts' '["fail",11,["n0001"]]'
    gate 'memory>=90% of median' 2
    expect_check '.status, .where' '["fail",["n0000"]]'
    gate 'memory within 15% of run 1' 2
    expect_status 0
    gate 'memory within 10% of run 1' 2
    expect_check .status '["fail"]'
    gate 'latency within 0.1% of run 1' 1
    expect_status 0
    gate 'latency within 10% of run 9'
    expect_status 2
    cluster 2
    gate 'bandwidth within 10% of median'
    expect_check .reason '["no-median"]'
    condemn 'run_id = 1' suspect tcp-fallback
    gate 'latency within 10% of run 1'
    expect_check .reason '["no-baseline"]'
}

test_a_program_is_held_in_its_own_units() {
    hc collect
    fixture "INSERT INTO program_runs (provider, name, nodes, time_s, rate)
             VALUES ('a', 'melt', 2, 72, NULL), ('a', 'water', 2, NULL, 48)"
    hc gate --provider a --format json --require 'melt.time<1.5min' --require 'melt.time<60s' \
        --require 'water.rate>40ns/day' --require 'water.rate>1ns/h' --require 'water.time<3600s' \
        --require 'water.time<=30min/ns'
    expect_json '[.checks[] | .reason // .status]' '["pass","fail","pass","other-unit","other-unit","pass"]'
}

test_a_provider_is_judged_by_its_newest_result_of_each_benchmark() {
    cluster 4 --slow 1 --memory
    cluster 4
    provider new <<<'{"require": ["bandwidth>=90Gbit/s", "memory>=300GB/s"]}'
    hc gate --provider new --format json
    expect_status 0
    expect_json '[.checks[].result]' '["2.1","1.2"]'
    add_run new failed "reason='build'" "date=strftime('%s')"
    hc gate --provider new --format json
    expect_json '[.checks[].reason] | unique' '["run-unfinished"]'
    nights new 1.5
    sql "UPDATE runs SET suite = 'acceptance' WHERE id = 3"
    gate 'memory>=300GB/s' --provider new
    expect_check .reason '["run-unfinished"]'
    nights other 1.5
    hc gate --provider new other
    expect_status 2
    expect_err "nothing is required of 'other'"
    hc gate --provider nobody --require 'latency<2us'
    expect_status 2
    provider new <<<'{"require": ["bandwidth>=90gb/s"]}'
    hc gate 1
    expect_status 2
    expect_err "new.json': in 'require': cannot read the requirement 'bandwidth>=90gb/s'"
}

test_a_small_or_old_result_does_not_hide_a_fault() {
    cluster 9 --slow 8
    cluster 4
    gate 'bandwidth>=90Gbit/s' --provider new
    expect_check '.status, .result' '["fail","1.1"]'
    cluster 8
    gate 'bandwidth>=90Gbit/s' --provider new
    expect_status 0
    printf '# OSU MPI Bandwidth Test v5.0\n# Size Bandwidth (MB/s)\n1048576 24000\n4194304 24500\n' >bw.out
    hc import bw.out --provider old --date 2020-01-01
    hc import "$FIXTURES/probe/pingpong.txt" --provider old
    gate 'bandwidth>=190Gbit/s' --provider old --allow-plausible
    expect_check '.status, .benchmark' '["fail","PingPong"]'
}

test_submit_applies_the_providers_requirements_by_variant() {
    echo '{"steps": [{"benchmark": "Node", "launches": 1, "point_seconds": 0.01}]}' \
        >"$HPCCOMPARE_CONFIG_DIR/suites/node.json"
    here desk 'require: ["flops>=9TFLOPS", "latency<2us"], variants: {easy: {require: ["flops>0.001GFLOPS"]}}'
    hc submit --provider desk --suite node --wait
    expect_status 3
    expect_out 'Failed: 1 of 2 requirements is not met.'
    expect_out 'Required, but not measured by this suite: latency<2us.'
    hc gate --variant easy -o page.html
    expect_status 0
    contains page.html '--variant easy --require'
    hc submit --provider desk --suite node --variant easy --wait --format json
    expect_status 0
    expect_json '[.passed, .checks[].variant]' '[true,"easy"]'
}

test_suggestions_pass_the_run_that_they_come_from() {
    cluster 40 --memory
    hc gate --suggest 1 -o contract.txt
    expect_status 0
    hc gate --require-file contract.txt -o contract.txt
    expect_status 2
    hc gate --require-file contract.txt --format json
    expect_status 0
    expect_json '[.checks[] | .metric, (.margin * 10 | round)]' \
        '["latency_us",2,"bandwidth_mb_s",1,"memory_mb_s",1,"gflops",1]'
    cluster 8 --slow 1
    hc gate --suggest 2
    expect_status 2
    expect_err 'result 2.1 is no yardstick (slow-link)'
    provider new <<<'{"scheduler": "slurm", "fabric": "ib-hdr", "link_gbit": 400}'
    hc gate --suggest --provider new --format json
    expect_json '.require[:2]' '["latency<=4us","bandwidth>=360Gbit/s"]'
    hc gate --suggest --fabric tcp
    expect_status 2
}

test_a_file_of_requirements_may_be_saved_on_windows() {
    cluster 4
    printf '\xef\xbb\xbf# §4.2\r\nlatency ≤ 2 µs  # promised\r\n\r\nbandwidth>=90Gbit/s' >contract.txt
    hc gate --require-file contract.txt --format json
    expect_json '[.checks[].require]' '["latency <= 2 µs","bandwidth>=90Gbit/s"]'
    printf 'latency<2us\nbandwidth>90\n' >contract.txt
    hc gate --require-file contract.txt
    expect_status 2
    expect_err "in 'contract.txt': line 2: cannot read"
    iconv -t utf-16 <<<'latency<2us' >contract.txt
    hc gate --require-file contract.txt
    expect_err 'not UTF-8'
    echo '# nothing' >contract.txt
    hc gate --require-file contract.txt
    expect_status 2
}

test_junit_and_prometheus_count_unproven_as_not_met() {
    cluster 4 --slow 1
    hc rename new '<a&"b>'
    local options=(--require 'latency<2us' --require 'bandwidth>90Gbit/s' --require 'memory>1GB/s')
    hc gate "${options[@]}" -o gate.xml
    expect_status 3
    expect_err 'Failed: 1 of 3 requirements is not met, and 1 is unproven.'
    run python3 -c 'import xml.etree.ElementTree as tree
suite = tree.parse("gate.xml").getroot()[0]
print(*suite.attrib.values(), *(case.get("name") + ":" + case[0].tag for case in suite))'
    expect_out '<a&"b> 3 1 1 latency<2us:system-out bandwidth>90Gbit/s:failure memory>1GB/s:error'
    hc gate "${options[@]}" --format prometheus
    expect_equal "$(awk '/^hpccompare_requirement_(met|unproven)/ { printf "%s", $NF }' out)" 100001
}

test_the_vendor_gets_the_same_answer_from_the_page_alone() {
    cluster 4
    cluster 8 --slow 2 --memory
    hc edit 2 --fabric ib-edr
    local options=(--require 'latency within 10% of run 1' --require 'bandwidth>=90Gbit/s'
        --require 'memory within 5% of median')
    local filter='[.checks[] | .status, .worst, (.limit * 1000 | round), .at_fault]'
    hc gate "${options[@]}" --format json
    jq -c "$filter" out >ours
    hc gate "${options[@]}" -o page.html
    expect_status 3
    contains page.html '<th scope="row">n0002'
    if grep -F "$SCRATCH" page.html; then fail 'the page names a folder of this machine'; fi
    python3 -c 'import base64, html, re
page = open("page.html").read()
name, data = re.search(r"download=\"(.*?)\" href=\"data:.*?,(.*?)\"", page).groups()
open(name, "wb").write(base64.b64decode(data))
print(html.unescape(re.search("<pre>(.*)</pre>", page)[1]), "--format json")' >command.sh
    rm "$HPCCOMPARE_DB"
    contains command.sh '--fabric ib-edr'
    PATH=$(dirname "$HPCCOMPARE"):$PATH run bash command.sh
    expect_status 3
    expect_json "$filter" "$(<ours)"
}

test_a_pending_or_failed_run_takes_no_pass_from_another() {
    echo '{"steps": [{"benchmark": "Node", "launches": 1, "point_seconds": 0.01}]}' \
        >"$HPCCOMPARE_CONFIG_DIR/suites/node.json"
    here desk 'require: ["flops>0.001GFLOPS"]'
    hc submit --provider desk --suite node --repeat 2 --spacing 6h --max-wait 5m --format json
    expect_json '[.runs[].state, .checks[].status]' '["collected","planned","pass"]'
    expect_status 4
    hc gate 1 2 --format json
    expect_check .reason '["run-unfinished"]'
    hc cancel 2
    here desk "require: [\"flops>0.001GFLOPS\"], setup: [\"mkdir '$SCRATCH/once' || exit 1\"]"
    hc submit --provider desk --suite node --repeat 2 --wait --format json
    expect_json '[.runs[].state, .checks[].status]' '["collected","failed","pass"]'
    expect_status 1
}

test_the_report_names_a_slow_part_until_a_newer_run_finds_it_sound() {
    cluster 6 --slow 5 --slow-link 0 1
    cluster 8 --slow 5
    hc report --format json
    expect_json '[.summary[] | scan("n000[0-9]")]' '["n0005"]'
    cluster 4
    hc report
    expect_out 'Slow when last measured: node n0005 of new (run 2, 2026-03-12).'
    cluster 7 --slow 0 1 2 3 4 5
    hc report
    expect_out 'node n0005 of new (run 2'
    cluster 7
    hc report
    expect_not_out 'Slow when'
}

test_json_tells_the_checks_of_two_constraints_apart() {
    cluster 3
    cluster 3
    fixture "UPDATE runs SET node_constraint = 'c' || id"
    gate 'latency<2us' 1 2
    expect_json '[.checks[].constraint]' '["c1","c2"]'
}

test_writing_a_file_still_tells_the_outcome() {
    cluster 4 --slow 1
    hc gate --require 'bandwidth>90Gbit/s' -o page.html
    expect_status 3
    expect_err "Failed: the requirement is not met. Wrote 'page.html'."
    expect_equal "$(<out)" ''
    hc gate --require 'latency<2us' -o page.html
    expect_equal "$(<err)" ''
    hc gate --require 'latency<2us' -o missing/page.html
    expect_not_err Wrote
    hc gate --require 'latency<2us'
    expect_not_err Passed
}

# The page's failing pairs, as "HOST HOST FIGURE" in Gbit/s.
failing_pairs() {
    sed 's/<[^>]*>/ /g' <(tr -d '\n' <page.html | grep -oP 'Failing pair.*?</table>') |
        grep -oP 'n\d+ and n\d+ +[\d.]+(?= Gbit/s)' | awk '{ print $1, $3, $4 }'
}

test_the_page_lists_the_worst_failing_pairs() {
    cluster 4 --slow 1
    hc gate --require 'bandwidth>90Gbit/s' -o page.html
    expect_equal "$(failing_pairs | grep -c n0001)" 3
    if contains page.html 'failing pairs.'; then fail 'the page says that it left pairs out'; fi
    cluster 32 --slow 3 --retests 64
    hc gate --require 'bandwidth>90Gbit/s' -o page.html
    contains page.html 'The worst 20 of 31 failing pairs.'
    expect_equal "$(failing_pairs)" "$(sql "SELECT printf('%s %s %.1f', host_a, host_b, mb_s / 125)
        FROM v_pairs WHERE run = 2 ORDER BY mb_s LIMIT 20")"
}

run_tests "$@"
