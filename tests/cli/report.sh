#!/bin/bash
# The report, on histories whose every figure is chosen here.
source "$(dirname "$0")/../harness.sh"
source "$ROOT/tests/support/fixture.sh"

history_tool=$(dirname "$HPCCOMPARE")/bench/history

before_each() { "$history_tool" "$HPCCOMPARE_DB" 0 0; }

of() { echo "run_id IN (SELECT id FROM runs WHERE provider = '$1')"; }
price() { sql "UPDATE runs SET price_per_node_hour = $2, currency = '$3' WHERE provider = '$1'"; }

json() {
    hc report --format json "$@"
    expect_status 0
}

widest() { jq -Rn '[inputs | length] | max' "$SCRATCH/out"; }

test_an_empty_database_says_what_to_do() {
    local format
    hc report --db missing.db
    expect_status 0
    expect_out "There are no runs yet"
    expect_out "hpccompare init NAME --ssh DEST"
    [ ! -e missing.db ] || fail "the report made a database"
    for format in html markdown csv csv-points prometheus json; do
        hc report --format "$format"
        expect_status 0
    done
    expect_json '[.schema, .ranking, .same_node, .excluded, .changes]' '[1,[],[],[],[]]'
}

test_a_row_is_a_geometric_mean_with_an_interval_over_runs() {
    nights a 1 2 4
    fixture "UPDATE flat_results SET hosts = 'n2' || char(10) || 'n1' WHERE id = 2;
         UPDATE flat_results SET hosts = 'n1' || char(10) || 'n3' WHERE id = 3"
    json
    # 2 divided and multiplied by exp(4.3027 * ln 2 / sqrt 3)
    expect_json '.ranking[0] | [.latency_us, .latency_interval_us[]] | map(. * 100 | round)' \
        '[200,36,1119]'
    expect_json '.ranking[0] | [.runs, .node_pairs, .provisional, .points[0].time_us]' '[3,2,false,2]'
}

test_close_rows_share_a_rank() {
    nights a 1.00 1.05 0.95 1.02
    nights b 1.01 1.06 0.97 1.03
    nights c 2.00 2.10 1.90 2.04
    json
    expect_json '[.ranking[] | [.provider, .rank]]' '[["a",1],["b",1],["c",3]]'
    hc report
    expect_out "It is too close to call against b."
    hc report --provider a --provider c
    expect_out "It is significantly ahead of the next, c, at 2.01 µs."
}

test_advice_to_submit_starts_with_the_provider_file_if_there_is_none() {
    nights a 1
    nights b 2
    hc report
    expect_out 'No provider file here can submit to a. To write one: hpccompare init a --ssh DEST'
    echo '{"price": {"per_node_hour": 1}}' | provider a
    hc report
    expect_out 'No provider file here can submit to a.'
    echo '{"scheduler": "slurm"}' | provider a
    hc report
    expect_out 'hpccompare submit --provider a '
    expect_not_out 'No provider file'
}

test_a_lead_in_another_metric_is_tested_too() {
    nights a 1.00 1.05 0.95 1.02
    nights b 1.01 1.06 0.97 1.03
    price a 1 USD
    price b 1 USD
    hc report
    expect_out "also the highest, though its lead over b is unproven."
    expect_out "for the money, though its lead over b is unproven."
    fixture "UPDATE flat_results SET bandwidth_mb_s = 2 * bandwidth_mb_s WHERE $(of b)"
    hc report
    expect_out "b has the highest"
    expect_not_out unproven
}

test_one_allocation_is_provisional_however_many_tables_it_holds() {
    nights a 1 1 1
    nights b 9 9.1 9.2
    sql "UPDATE results SET position = id, run_id = 1 WHERE id <= 3"
    json
    expect_json '[.ranking[] | [.runs, .provisional, .rank]]' '[[1,true,1],[3,false,2]]'
    expect_json '.ranking[0].latency_interval_us' null
    hc report
    expect_out "That is provisional"
    expect_out "The best with enough runs is b, at 9.10 µs."
    expect_out "? a 1.00"
    expect_out "hpccompare submit --provider a --repeat 2"
}

test_by_and_baseline() {
    nights a 1 1.2 0.8 1.1 0.9
    nights b 2 2.01 1.99 2 2
    nights c 4 4.1 3.9 4 4
    fixture "UPDATE flat_results SET bandwidth_mb_s = 50000 + id, tail_us = 3 WHERE $(of c)"
    json --by bandwidth
    expect_json '[.ranking[] | [.provider, .rank]]' '[["c",1],["a",2],["b",3]]'
    json --by tail
    expect_json '[.ranking[] | [.provider, .rank]]' '[["c",1],["a",null],["b",null]]'
    json --by steadiness
    expect_json '[.ranking[].provider]' '["b","c","a"]'
    json --baseline b
    expect_json '[.ranking[].ratio * 10 | round]' '[5,10,20]'
}

test_currencies_are_never_compared() {
    local name
    for name in dollar dear euro free; do nights "$name" 1 1.01 0.99; done
    price dollar 2 USD
    price dear 4 USD
    price euro 100 EUR
    json --by value
    expect_json '[.ranking[] | [.provider, .rank, .ratio]]' \
        '[["euro",1,1],["dollar",1,1],["dear",2,0.5],["free",null,null]]'
    json --by price
    expect_json '[.ranking[] | [.provider, .rank, .ratio]]' \
        '[["euro",1,1],["dollar",1,1],["dear",2,2],["free",null,null]]'
    provider free <<<'{"scheduler": "slurm", "price": {"per_node_hour": 1, "currency": "USD"}}'
    json --by price --provider free dollar
    expect_json '[.ranking[].price_per_node_hour]' '[1,2]'
    sql "UPDATE runs SET queue = 'another'"
    json --provider free
    expect_json '.ranking[0].price_per_node_hour' null
}

test_todays_price_is_only_for_the_nodes_that_the_file_names() {
    nights a 1
    provider a <<<'{"scheduler": "slurm", "queue": "q", "constraint": "big", "price": {"per_node_hour": 9}}'
    local change
    for change in "queue = NULL, node_constraint = 'big'" "queue = 'q', node_constraint = 'small'"; do
        sql "UPDATE runs SET $change"
        json
        expect_json '.ranking[0].price_per_node_hour' null
    done
    for change in "node_constraint = 'big'" "kind = 'import', queue = NULL, node_constraint = NULL"; do
        sql "UPDATE runs SET $change"
        json
        expect_json '.ranking[0].price_per_node_hour' 9
    done
}

test_a_mean_cost_keeps_to_one_currency() {
    nights a 1 1 1
    price a 3 USD
    sql "UPDATE runs SET cost = id; UPDATE runs SET cost = 500, currency = 'JPY' WHERE id = 1"
    json
    expect_json '.ranking[0] | [.cost_per_run, .currency]' '[2.5,"USD"]'
}

test_a_paid_provider_is_not_called_better_value_than_a_free_one() {
    local name
    for name in 0 1 2; do
        nights "p$name" "1.$name"
        price "p$name" "$name" USD
    done
    hc report
    expect_out "Of those that charge in USD, p1 gives the most"
}

test_a_table_without_the_baseline_has_no_ratios() {
    nights a 1
    nights b 2
    nights c 4
    sql "UPDATE results SET placement_claimed = 'intra' WHERE run_id > 1"
    json --baseline a
    expect_json '[.ranking[].ratio, .same_node[].ratio]' '[1,null,null]'
}

test_a_provider_outside_the_period_is_named() {
    nights current 1 1 1
    nights old 1
    nights undated 1
    sql "UPDATE runs SET date = NULL WHERE provider = 'undated'"
    json --since 2024-01-02
    expect_json '[.unranked[].provider]' '["old","undated"]'
    expect_out "none of its runs is dated within that period"
    json --since 2024-01-02 --provider current old
    expect_json '[.unranked[].provider]' '["old"]'
}

test_a_regression_that_is_over_is_no_news() {
    nights a 1 1.01 0.99 1 1 1.01 0.99 1 2 2.02 1.98 2 2 2.02 1.98 2
    hc report --until 2024-01-31
    expect_out "Got worse in the last 30 days: a."
    nights a 1 1.01 0.99 1 1 1.01
    hc report --until 2024-01-31
    expect_out "a: latency fell 50%"
    expect_not_out "Got worse"
}

test_advice_repeats_a_run_in_its_own_queue() {
    nights a 1
    sql "UPDATE runs SET queue = 'free'"
    hc report
    expect_out "hpccompare submit --provider a --queue free --repeat 2"
}

test_a_doubtful_pingpong_casts_doubt_on_unproven_other_results() {
    nights packed 0.2 5
    condemn "run_id = 1" suspect below-fabric-floor
    sql "UPDATE results SET quantity = 'stream', benchmark = 'osu_bw' WHERE id = 2"
    hc report
    expect_not_out "Doubt the other benchmarks"
    sql "UPDATE results SET verdict = 'plausible' WHERE id = 2"
    hc report
    expect_out "Doubt the other benchmarks of packed too"
}

test_every_format_hides_the_same_vague_intervals() {
    nights a 1 1.5
    hc report
    expect_out "very uncertain"
    hc report --format html
    expect_out "very uncertain"
}

test_only_like_is_ranked_with_like() {
    local name
    for name in plain imb gpu within stream relay1 relay2; do nights "$name" 1; done
    sql "UPDATE results SET tool = 'imb' WHERE $(of imb);
         UPDATE results SET buffer = 'gpu' WHERE $(of gpu);
         UPDATE results SET placement_claimed = 'intra' WHERE $(of within);
         UPDATE results SET quantity = 'stream', benchmark = 'Stream' WHERE $(of stream);
         UPDATE results SET quantity = 'relay', benchmark = 'Relay' WHERE run_id >= 6;
         UPDATE runs SET suite_hash = 'b' WHERE id = 7"
    json
    expect_json '[.ranking, .same_node, .stream, .other | map(.provider)]' \
        '[["imb","plain"],["within"],["stream"],["gpu"]]'
    expect_json '[.relay[].table] | unique | length' 2
    expect_json '[.unranked[].provider]' '["gpu","relay1","relay2","stream","within"]'
    expect_out "The probe gives a median, IMB and OSU a mean"
    sql "UPDATE results SET quantity = 'collective', processes = nullif(run_id * 2, 14) WHERE run_id >= 6"
    json
    expect_json '[.collectives[] | [.processes, .rank]]' '[[null,null],[12,1]]'
}

test_series_are_not_pooled() {
    nights a 1 2 3 4 5
    sql "UPDATE results SET variant = 'tcp' WHERE id = 2; UPDATE runs SET queue = 'big' WHERE id = 3;
         UPDATE runs SET suite_hash = 'old' WHERE id = 1;
         UPDATE results SET placement_claimed = 'intra' WHERE id = 4"
    json
    expect_json '[.ranking[] | [.label, .latency_us, .control_latency_us]]' \
        '[["a/tcp",2,null],["a (big)",3,null],["a",5,4]]'
}

test_a_row_uses_its_newest_runs_since_its_last_change() {
    local low=() high=(1.5 1.51 1.49 1.5 1.5 1.5) id
    while [ ${#low[@]} -lt 40 ]; do low+=(1 1.01 0.99 1); done
    nights a "${low[@]}"
    json
    expect_json '[.ranking[0].runs, .changes]' '[30,[]]'
    nights a "${high[@]}"
    fixture "UPDATE flat_results SET kernel = CASE WHEN id > 40 THEN '6.1' ELSE '5.14' END, cpu_model = 'same',
                            hosts = 'n' || id;
         UPDATE runs SET destination = json_object('ssh', 'a', 'env', id > 40)"
    json
    expect_json '.ranking[0] | [.runs, (.latency_us * 100 | round)]' '[6,150]'
    expect_json '.changes[0] | [.metric, .date, .before, .after, .regression, .also_changed]' \
        '["latency_us","2024-02-10",1,1.5,true,["kernel: 5.14 to 6.1","provider file: env"]]'
    expect_json '.changes[1] | [.metric, .regression]' '["bandwidth_mb_s",true]'
    id=$(jq -r '.changes[0].id' out)
    nights a "${high[@]}"
    json --since 2024-02-09
    expect_json '[.ranking[0].runs, .changes[0].id]' "[13,\"$id\"]"
    json --since 2024-01-01 --until 2024-02-09
    expect_json '[.ranking[0].runs, .changes]' '[40,[]]'
    hc report --since 7d
    expect_out "There are no runs in that period."
}

test_runs_without_a_date_count_but_show_no_change() {
    local format
    nights a 1 1 1 1 1 1 2 2 2 2 2 0.1
    condemn "run_id = 12" invalid same-node
    sql "UPDATE runs SET date = NULL"
    json
    expect_json '[.ranking[0].runs, .ranking[0].last_date, .changes]' '[11,null,[]]'
    for format in text html markdown csv; do
        hc report --format "$format"
        expect_not_out 1970-
    done
    json --until 2100-01-01
    expect_json .ranking '[]'
}

test_untrustworthy_results_stand_apart_in_groups() {
    nights good 2 2 2 0.2
    nights packed 0.3 0.3 0.3 0.4
    condemn "run_id BETWEEN 4 AND 7" invalid same-node
    condemn "run_id = 8" suspect below-fabric-floor
    add_run broken failed "detail='no such partition'"
    json
    expect_json '[.ranking[] | [.provider, .latency_us, .newer_left_out]]' '[["good",2,1]]'
    expect_json '[.excluded[] | [.id, .count, .findings[0].rule]]' \
        '[["8.1",1,"below-fabric-floor"],["4.1",1,"same-node"],["7.1",3,"same-node"]]'
    hc report
    expect_status 0
    expect_out "The newest results of good are left out"
    expect_out "packed: all 4 of its inter-node results are left out"
    expect_out "broken: it has no results; run 9 is failed: no such partition"
    expect_out "and 2 like it since 2024-01-01: invalid (same-node). The evidence."
}

test_marks_outrank_verdicts() {
    nights a 1 50
    nights b 0.5
    condemn "run_id = 3" suspect below-fabric-floor
    hc mark 2 --exclude --reason maintenance
    hc mark 3.1 --accept --reason 'new adapter'
    json
    expect_json '[.ranking[] | [.provider, .latency_us, .accepted]]' '[["b",0.5,1],["a",1,0]]'
    expect_json '[.excluded[].id, .marks[].id]' '["2.1","3.1","2"]'
    hc report
    expect_out "Excluded by hand: maintenance"
    expect_out "new adapter"
    expect_sql "SELECT group_concat(id) FROM (SELECT id FROM v_pingpong ORDER BY id)" 1.1,3.1
}

test_spending_counts_ended_jobs_only() {
    nights a 1 1 1
    price a 3 USD
    sql "UPDATE runs SET node_hours = id, cost = 3 * id; UPDATE runs SET state = 'queued' WHERE id = 3;
         DELETE FROM results WHERE run_id = 3"
    json
    expect_json '.spending[] | [.runs, .node_hours, .cost, .last_cost]' '[2,3,9,6]'
    expect_json '[.ranking[0].cost_per_run, .pending[].id]' '[4.5,3]'
}

test_text_fits_the_terminal_and_uses_its_width() {
    "$history_tool" "$HPCCOMPARE_DB" 14 20
    nights "$(printf 'long%.0s' {1..40})" 0.9 0.9 0.9
    local columns lines=1000 by
    for columns in 40 80 200; do
        COLUMNS=$columns hc report
        [ "$(widest)" -le "$columns" ] || fail "a line has $(widest) of $columns columns"
        [ "$(wc -l <out)" -lt "$lines" ] || fail "$columns columns save no lines"
        lines=$(wc -l <out)
    done
    for by in bandwidth tail steadiness price value; do
        hc report --by "$by" --baseline nimbus-1
        expect_status 0
        [ "$(widest)" -le 80 ] || fail "a line has $(widest) columns by $by"
    done
    hc report --provider campus-1 nimbus-1 fjord-1 cirrus-1
    head -n 24 out >screen
    for by in "has the lowest latency" "95% interval" "per node-hour" "cirrus-1" "verified"; do
        contains screen "$by" || fail "the first screen lacks '$by'"
    done
    COLUMNS=100 hc report --provider campus-1 nimbus-1
    expect_out █
}

test_colour_is_for_terminals_only() {
    nights a 1
    hc report
    expect_not_out $'\e'
    TERM=xterm run script -qec "$(printf %q "$HPCCOMPARE") report" /dev/null
    expect_out $'\e[32mverified'
    TERM=xterm NO_COLOR=1 run script -qec "$(printf %q "$HPCCOMPARE") report" /dev/null
    expect_not_out $'\e'
}

test_every_format_prints_the_same_figures() {
    nights a 1.25
    hc report --format csv
    expect_equal "$(sqlite3 :memory: '.import --csv out t' 'SELECT provider, latency_us FROM t')" "a|1.25"
    hc report --format csv-points
    expect_equal "$(sqlite3 :memory: '.import --csv out t' 'SELECT bytes, time_us FROM t')" "0|1.25"
    hc report --format markdown
    expect_out "| ? | a | 1.25 | 8,000 |"
    hc report --format prometheus
    grep -qx 'hpccompare_latency_seconds{provider="a",.*} 1.25e-06' out
    grep -qx 'hpccompare_bandwidth_bytes_per_second{provider="a",.*} 8000000000' out
    expect_not_out 'hpccompare_rank{'
}

test_hostile_names_stay_text() {
    local name=$'=1+1;@x,"<b>|[l](http://x)\\\e[31m\n# *y*\xff' format
    nights "$name" 1
    nights "${name/$'\e'/$'\a'}" 2
    condemn "run_id = 2" invalid same-node
    fixture "UPDATE flat_results SET cpu_model = (SELECT provider FROM runs WHERE id = 1);
         UPDATE findings SET message = (SELECT provider FROM runs WHERE id = 1)"
    for format in text markdown csv csv-points prometheus json; do
        hc report --format "$format"
        expect_not_out $'\e'
        iconv -f UTF-8 -t UTF-8 out >/dev/null
    done
    expect_json '.ranking[0].provider | contains("\u001b[31m\n")' true
    hc report --format markdown
    expect_out '| =1+1;\@x,"&lt;b&gt;\|\[l\](http\://x)\\?\[31m \# \*y\*? |'
    expect_not_out '<b>'
    hc report --format csv
    expect_equal "$(sqlite3 :memory: '.import --csv out t' \
        'SELECT count(*), min(substr(provider, 1, 12)) FROM t' 2>&1)" "3|'=1+1;'@x,\"<"
    hc report --format prometheus
    expect_out 'provider="=1+1;@x,\"<b>|[l](http://x)\\\\x1b[31m\n# *y*\\xff"'
}

test_a_file_is_replaced_whole() {
    nights a 1
    echo old >report.json
    ln report.json reader
    hc report -o report.json
    expect_status 0
    expect_equal "$(cat reader out) $(jq -r '.ranking[0].provider' report.json)" "old a"
    hc report -o nowhere/report.txt
    expect_status 1
    expect_err "cannot write 'nowhere/report.txt'"
    hc report -o "$HPCCOMPARE_DB"
    expect_status 2
    expect_sql "SELECT count(*) FROM runs" 1
}

refused() {
    hc report "${@:2}"
    expect_status 2
    expect_err "$1"
}

test_every_suite_of_the_probe_has_its_place() {
    hc import "$ROOT"/tests/fixtures/probe/*.txt --provider lab
    json
    expect_json '[.ranking, .same_node, .allpairs, .stream, .collectives, .relay, .rma, .other] | map(length)' \
        '[1,1,1,3,6,1,4,0]'
    expect_json '.ranking[0].control_latency_us == .same_node[0].latency_us' true
    hc report
    expect_out "Node node3 is slow"
    expect_out "Pipelined µs"
    expect_out "messages/s"
    expect_not_out "more; --full"
}

test_wrong_options_name_their_cause() {
    nights campus 1
    refused "campus" --provider campsu
    refused "the baseline 'other' has no row" --baseline other
    refused "bandwidth" --by bandwith
    refused "--since" --since yesterday
    refused "--since is later than --until" --since 2024-02-01 --until 2024-01-01
    refused "unknown format" --format xml
}

test_views_hold_what_the_docs_list() {
    local view column
    nights a 1.5 0.2
    condemn "run_id = 2" invalid same-node
    fixture "UPDATE flat_results SET quantity = 'allpairs', hosts = 'x' || char(10) || 'y' || char(10) || 'z'
         WHERE id = 2; INSERT INTO pairs VALUES (2, 0, 2, 7, 100, 1, 1, NULL, NULL)"
    expect_sql "SELECT id, date, hosts, latency_us FROM v_pingpong" "1.1|2024-01-01T02:00:00Z|n1 n2|1.5"
    expect_sql "SELECT id, bytes, time_us FROM v_points WHERE NOT trusted" "2.1|0|0.2"
    expect_sql "SELECT id, provider, rule FROM v_findings" "2.1|a|same-node"
    expect_sql "SELECT id, host_a, host_b, slow FROM v_pairs" "2.1|x|z|1"
    for view in $(sql "SELECT name FROM sqlite_master WHERE type = 'view'"); do
        for column in "$view" $(sql "SELECT name FROM pragma_table_info('$view')"); do
            grep -qF "\`$column\`" "$ROOT/docs/database.md" || fail "$view's $column is undocumented"
        done
    done
}

test_a_word_from_a_newer_version_leaves_only_its_result_out() {
    local change word
    for change in "results SET "{tool,quantity,buffer,verdict,placement_claimed,placement_observed}" = 'novel' WHERE id = 2" \
        "runs SET "{state,kind,reason}" = 'novel' WHERE id = 2" "findings SET "{rule,severity}" = 'novel'" \
        "figures SET metric = 'novel' WHERE result_id = 2 AND value = 2" "marks SET mark = 'novel'"; do
        rm -f "$HPCCOMPARE_DB"*
        before_each
        nights a 1
        nights b 2
        condemn "id = 2" suspect tcp-fallback
        hc mark 2.1 --accept --reason fine
        sql "UPDATE $change"
        json
        word="$(cut -d ' ' -f 3 <<<"$change") 'novel'"
        expect_json '[.ranking[].provider, .unranked[].provider, .excluded[].id]' '["a","b"]'
        expect_json "any(.notes[]; contains(\"$word\"))" true
        expect_err "is left out, as is any other with the $word"
        hc status
        expect_status 0
    done
}

test_gpu_and_host_streams_are_two_series_by_the_documented_key() {
    local key
    hc import "$ROOT/tests/fixtures/readers/osu_gpu_bw.txt" --provider a
    grep -v 'Send Buffer' "$ROOT/tests/fixtures/readers/osu_gpu_bw.txt" | sed 's/-ROCM//' >host.txt
    hc import host.txt --provider a
    # shellcheck disable=SC2016 # Markdown's backquotes
    key=$(sed -n '/^The \*series key\*/,/Pool only/p' "$ROOT/docs/database.md" | sed 's/Pool only.*//' |
        grep -o '`[a-z_]*`' | tr '`' '"' | paste -sd ,)
    expect_sql "SELECT count(*) FROM (SELECT DISTINCT $key FROM v_figures)" 2
    json
    expect_json "[.stream[] | [.[$key]]] | unique | length" 2
}

test_a_run_with_an_unknown_word_is_never_passed_over_by_a_command_that_acts() {
    local command
    nights a 1
    add_run b queued "reason='novel'"
    cp "$HPCCOMPARE_DB" other.db
    for command in collect 'show last' 'forget --provider b' 'import other.db --db merged.db'; do
        # shellcheck disable=SC2086 # several words
        hc $command
        expect_status 1
        grep -q "reason 'novel'" out err
    done
    sql "UPDATE runs SET state = 'failed' WHERE provider = 'b'"
    hc report --provider a
    expect_equal "$(cat err)" ''
}

test_only_the_provider_with_unreadable_results_is_said_to_have_them() {
    nights a 1
    add_run b failed
    sql "UPDATE results SET tool = 'novel'"
    json
    expect_json '[.unranked[].reason]' \
        '["it has results that only a newer hpccompare can read","it has no results; run 2 is failed"]'
    hc show 1.1
    expect_err 'run 1 has 0 results that this version can read'
}

test_a_change_names_the_nodes_that_left_and_came() {
    nights a 1 1 1 1 1 1 1 1 1 1 1 1 2 2 2 2 2 2
    fixture "UPDATE flat_results SET hosts = replace('a b c d e f ' || iif(id > 12, 'y', 'x'), ' ', char(10))"
    json
    expect_json '.changes[0].also_changed' '["nodes: x to y"]'
}

test_all_formats_head_their_columns_alike() {
    nights a 1 1.1 1.2
    nights b 1 2
    fixture "UPDATE flat_results SET tail_us = 9; UPDATE runs SET price_per_node_hour = 2, currency = 'EUR'"
    local format word
    for format in text markdown html; do
        COLUMNS=200 hc report --format "$format"
        for word in Latency Bandwidth Tail Varies Price 'very uncertain'; do expect_out "$word"; done
        expect_not_out Peak
    done
    hc show 1
    expect_out 'Latency Bandwidth'
}

test_advice_says_when_two_providers_ran_a_benchmark_differently() {
    hc import "$ROOT/tests/fixtures/network/nccl_two_nodes.txt" --provider a
    sed 's/gpu2 device  1/gpu3 device  1/; s/Pid  4/Pid  5/' "$ROOT/tests/fixtures/network/nccl_two_nodes.txt" >b.txt
    hc import b.txt --provider b
    hc report
    expect_out 'a and b ran all_reduce with different ranks, nodes or settings'
    expect_not_out 'needs a second provider'
}

test_advice_offers_to_leave_out_a_passing_fault() {
    nights a 1 1.01 0.99 100 101 1 1.02
    hc report
    expect_out 'the runs before and after results'
    expect_out "hpccompare mark $(sql 'SELECT min(id) FROM v_results WHERE latency_us > 50') --exclude"
    nights a 100
    hc report
    expect_out 'Nothing on record tells the groups of a apart'
}

test_advice_names_the_benchmark_that_it_is_about() {
    hc import "$ROOT/tests/fixtures/network/nccl_two_nodes.txt" --provider gpus
    hc report
    expect_out 'A comparison needs a second provider. Run all_reduce there in the same way'
    expect_not_out 'IMB or OSU'
    nights campus 1.5
    hc report
    expect_out 'Or bring in IMB or OSU outputs'
    nights cloud 20
    hc report
    expect_out 'Firm up the ping-pong of campus and cloud with three allocations each'
}

run_tests "$@"
