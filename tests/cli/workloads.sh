#!/bin/bash
# What reports and sweeps make of a program's results. The histories are made up, to have round answers.
source "$(dirname "$0")/../harness.sh"
source "$ROOT/tests/support/fixture.sh"

before_each() {
    mkdir -p config
    hc import "$ROOT/tests/fixtures/readers/imb_pingpong.txt" --provider first
    hc forget 1
}

report() { hc report --format json "$@"; }
# expect_rows JQ VALUE: numbers are rounded to four decimals.
expect_rows() {
    expect_json "[.workloads[] | $1] | walk(if type == \"number\" then . * 1e4 | round / 1e4 else . end)" "$2"
}

test_the_report_opens_with_the_fastest_and_the_cheapest() {
    trials a 4 72 price=3 scale=100
    trials b 4 93.6 price=1 scale=100
    hc report --by cost
    [[ $(tr '\n' ' ' <out) == 'melt finishes soonest on a (72.0 s, 68.5 to 75.6) and costs least on b (10.40 USD a result, 9.90 to 10.92; 1.30 times slower). A result (100 times the trial) takes 2.00 h on a (24.00 USD) and 2.60 h on b.'* ]]
    report --by cost
    expect_rows '[.label, .rank, (.cost_per_result * 100 | round), .unbeaten]' '[["b",1,1040,true],["a",2,2400,true]]'
    report --by time
    expect_rows '[.label, .rank]' '[["a",1],["b",2]]'
    report --by cost --scale 1000
    expect_rows '.cost_per_result | round' '[104,240]'
}

test_overhead_and_increments_are_billed_once_for_the_real_job() {
    trials hourly 2 30 price=1 scale=100 increment_s=3600 overhead_s=700 # 3,700 s are two hours
    trials booting 2 30 price=1.5 scale=100 increment_s=60 overhead_s=590
    report --by cost
    expect_rows '[.label, .node_hours_per_result, .cost_per_result]' '[["booting",2,3],["hourly",4,4]]'
    expect_rows 'select(.label == "hourly") | .cost_per_result_interval' '[[2,4]]'
}

test_of_equal_costs_the_faster_is_advised() {
    trials a 2 30 price=1 scale=100 increment_s=3600
    trials b 2 10 price=1 scale=100 increment_s=3600
    hc report --by cost
    expect_out 'costs least there too'
    expect_out 'A result costs the same on b as on a.'
    report --by cost
    expect_rows '[.label, .unbeaten]' '[["b",true],["a",false]]'
    trials free 2 50 price=0 scale=100
    hc report --by cost --full
    expect_not_out 'very uncertain'
}

test_the_real_job_is_costed_at_todays_price_in_every_variant() {
    trials a 2 1800 price=1
    fixture "UPDATE results SET variant = 'other'"
    trials a 2 1800 price=5
    report
    expect_rows '.cost_per_result | round' '[5,5]'
    provider a <<<'{"scheduler": "none", "price": {"per_node_hour": 7}}'
    report
    expect_rows '.cost_per_result | round' '[7,7]'
    report --until 2025-01-01
    expect_rows '.cost_per_result | round' '[5,5]'
}

test_suite_leads_even_without_a_result_and_limits_the_scale() {
    trials a 2 10
    trials a 2 10 "name='other'"
    report --suite other --scale 3
    expect_rows '[.suite, .scale]' '[["melt",1],["other",3]]'
    condemn "suite = 'other'" invalid same-node
    report --suite other
    expect_json '.summary[0]' 'other has no trustworthy result. Left out: a (same-node).'
}

scaling() {
    trials a 2 100 price=1 scale=360
    trials a 4 62.5 price=1 scale=360
    trials a 8 50 price=1 scale=360
    trials b 2 60 price=5 scale=360
}

test_scaling_gives_efficiency_and_the_cheapest_size_that_is_fast_enough() {
    scaling
    report --by cost
    expect_rows 'select(.label == "a") | [.nodes, .parallel_efficiency, (.cost_per_result | round), .cheapest_size]' \
        '[[2,1,20,true],[4,0.8,25,false],[8,0.5,40,false]]'
    expect_rows 'select(.label == "b") | [.parallel_efficiency, .unbeaten]' '[[null,false]]'
    hc report --by cost --deadline 7h
    expect_out 'within 7h, costs least on a with 4 nodes'
    expect_out 'a, measured on 2, 4 and 8 nodes: the cheapest size that is fast enough is 4'
    expect_out 'Not measured at every size: b.'
    report --by cost --deadline 7h
    expect_rows 'select(.nodes == 2) | [.label, .rank, .misses_deadline]' '[["b",1,false],["a",null,true]]'
    hc report --deadline 7
    expect_status 2
    hc report --by cost --deadline 6h20m
    expect_out 'On a with 4 nodes it may miss'
    hc report --by cost --deadline 60h
    expect_out 'within 2d12h, costs least'
    hc report --by cost --deadline 71h30m
    expect_out 'within 2d23h30m, costs least'
    hc report --by cost --deadline 4h
    expect_out 'No measured size finishes within 4h.'
    expect_not_out 'costs least'
}

test_currencies_stay_apart_until_rates_are_given() {
    trials dollars 2 1800 price=1
    trials euros 2 1800 price=0.95 "currency='EUR'"
    trials unpriced 2 900
    hc report --by cost
    expect_out 'costs least in EUR on euros'
    expect_out 'in USD on dollars'
    expect_out 'No price is known for unpriced.'
    echo '{"exchange_rates": {"date": "2026-03-01", "currency": "USD", "worth": {"EUR": 1.4}}}' >config/config.json
    hc report --by cost
    expect_out 'costs least on dollars'
    expect_out 2026-03-01
    report --by cost
    expect_rows 'select(.rank) | [.label, .rank, (.cost_per_result * 100 | round), .currency, .listed_currency]' \
        '[["dollars",1,100,"USD",null],["euros",2,133,"USD","EUR"]]'
    echo '{"exchange_rates": {"currency": "USD", "worth": {"EUR": 1.4}}}' >config/config.json
    hc report --by cost
    expect_err 'no exchange rate is used'
    expect_out 'costs least in EUR'
}

test_a_rate_ranks_the_highest_first_and_its_scale_counts_units() {
    trials a 2 NULL rate=48 scale=100 price=1
    trials b 2 NULL rate=24 scale=100 price=0.25
    hc report --by rate
    expect_out 'melt runs fastest on a (48.0 ns/day'
    expect_out 'costs least on b (50.00 USD a result'
    expect_out 'A result (100 ns) takes'
    report --by rate
    expect_rows '[.label, .rank, .result_time_s]' '[["a",1,180000],["b",2,360000]]'
}

test_a_close_race_and_few_runs_are_called_so() {
    trials a 2 100 price=1
    trials b 2 101 price=9
    hc report
    expect_out 'In speed, the runs do not prove that a is ahead of b.'
    expect_not_out 'In cost, the runs'
    fixture "INSERT INTO program_runs (provider, nodes, time_s) VALUES ('once', 2, 50)"
    hc report
    expect_out 'finishes soonest on once (50.0 s)'
    expect_out 'That is provisional'
}

test_the_summary_says_when_the_ping_pong_would_have_misled() {
    nights a 1 1.01 0.99
    nights b 20 20.2 19.8
    trials a 2 100
    trials b 2 200
    hc report --by time
    expect_not_out misled
    nights c 30 30.3 29.7
    trials c 2 50
    hc report
    expect_out 'The ping-pong would have misled: b has a lower latency than c (20.0 against 30.0 µs), yet melt is 4.00 times slower there.'
    report --suite melt
    expect_json '.summary[0] | startswith("melt finishes soonest on c")' true
}

test_a_provider_without_a_sound_ping_pong_is_unranked_only_by_that() {
    nights a 1
    nights b 2
    hc mark last --exclude --reason noise
    trials a 2 100
    trials b 2 50
    hc report --by time
    expect_out 'By the ping-pong, a is the only one to rank'
    expect_out 'Unranked by the ping-pong: b.'
}

test_the_cost_of_a_result_stands_without_the_bandwidth_for_the_money() {
    nights a 1 1.01 0.99
    nights b 20 20.2 19.8
    trials a 2 100 price=1
    trials b 2 200 price=1
    sql "UPDATE runs SET price_per_node_hour = 1, currency = 'USD'"
    hc report
    expect_out 'bandwidth for the money'
    hc report --by cost
    expect_not_out 'bandwidth for the money'
}

test_other_commands_and_definitions_are_never_averaged() {
    trials a 2 10 price=1
    trials a 2 100 price=1 "command='lmp-slow'"
    trials b 2 50 price=1
    report
    expect_rows '[.provider, .rank, .runs, .superseded]' '[["b",1,3,false],["a",2,3,false],["a",null,3,true]]'
    hc report
    expect_out 'finishes soonest on b'
    expect_out 'ran: lmp-slow'
    hc report --format prometheus
    expect_equal "$(grep -c '^hpccompare_workload_seconds' out)" 2
    trials a 2 500 "definition='d2'"
    hc report
    expect_out 'melt can be ranked only on a (500 s'
    expect_out "figure have changed since: b."
}

test_the_current_definition_is_the_one_submitted_last() {
    trials a 2 10 "definition='new'"
    fixture 'UPDATE runs SET created_at = 200'
    trials a 2 99 "definition='old'" # They waited longer in the queue.
    report
    expect_rows '[.program.definition, .superseded]' '[["new",false],["old",true]]'
    hc report --format prometheus
    expect_equal "$(grep -c '^hpccompare_workload_seconds' out)" 1
    trials a 2 5 "definition='broken'"
    condemn "definition = 'broken'" invalid wrong-result
    hc report
    expect_out 'These figures are of an earlier command or input: the newer runs on a are left out.'
}

test_sizes_on_other_nodes_are_told_apart() {
    trials a 2 100 price=1
    trials a 4 10 price=9
    fixture 'UPDATE results SET processes = 128 WHERE nodes = 4'
    report
    expect_rows '[.label, .rank]' '[["a (earlier)",null],["a",1]]'
    fixture "UPDATE runs SET queue = 'q' || nodes"
    report
    expect_rows '[.label, .rank, .price_per_node_hour]' '[["a (q2)",1,1],["a (q4)",1,9]]'
}

test_every_format_has_the_cost() {
    local format
    trials a 2 1800 price=3.21 "command='=lmp <b>'"
    trials b 2 3600 price=1
    for format in text markdown html; do
        hc report --by cost --format "$format"
        expect_out 3.21
        expect_out 'costs least'
    done
    expect_not_out 'lmp <b>'
    hc report --format csv
    expect_equal "$(sqlite3 :memory: '.import --csv out t' \
        "SELECT section, round(cost_per_result, 2), round(time_s), command FROM t WHERE provider = 'a'")" \
        "workloads|3.21|1800.0|'=lmp <b>"
    hc report --format prometheus
    grep -E '^hpccompare_workload_cost_per_result\{provider="a".*currency="USD"\} 3\.21' out
}

test_a_sweep_tells_a_lasting_slowdown_once() {
    provider idle <<<'{"scheduler": "none", "sweep": true}'
    add_run idle collected "suite='pingpong'" "created_at=strftime('%s')" submitted_at=1
    for _ in 1 2 3 4 5; do
        trials timed 2 100
        trials rated 2 NULL 'rate=48 + abs(random() % 9) / 10.0'
    done
    for _ in 1 2; do
        trials timed 2 150
        trials rated 2 NULL 'rate=32 + abs(random() % 9) / 10.0'
    done
    hc sweep --format json
    expect_status 3
    expect_json '.events | map([.kind, .provider]) | sort' '[["regression","rated"],["regression","timed"]]'
    report
    expect_json '.changes | map([.provider, .metric, .regression]) | sort' '[["rated","rate",true],["timed","time_s",true]]'
    expect_rows 'select(.label == "timed") | [.runs, .figures[0].value]' '[[6,150]]'
    hc sweep
    expect_status 0
}

test_a_size_without_a_price_shifts_no_column() {
    trials campus 1 200
    trials a 2 1800 price=3
    trials b 2 1800 price=5
    hc report --by cost --format markdown
    expect_equal "$(awk -F ' *[|] *' '/[|] Provider / { for (i = 1; i <= NF; i++) if ($i ~ /^Cost/) cost = i }
        cost && $3 == "b" { print $cost; exit }' out)" '5.00 USD'
    expect_out 'melt, by cost'
    expect_not_out 'To compare costs'
}

test_a_slowdown_of_a_retired_command_or_definition_raises_no_alarm() {
    local successor seconds
    provider idle <<<'{"scheduler": "none", "sweep": true}'
    add_run idle collected "suite='pingpong'" "created_at=strftime('%s')" submitted_at=1
    for successor in command definition; do
        for seconds in 100 100 100 100 150 150; do trials "$successor" 2 "$seconds" "name='$successor'"; done
        trials "$successor" 2 150 "name='$successor'" "$successor='new'"
    done
    report --until 2024-01-25
    expect_json '[.changes[].regression]' '[true,true]'
    expect_not_out 'Got worse'
    hc report --format prometheus
    expect_not_out 'hpccompare_last_change_ratio{'
    hc sweep --format json
    expect_json .events '[]'
}

test_one_note_says_when_currencies_are_compared() {
    nights dollars 1
    nights euros 2
    trials dollars 2 1800
    trials euros 2 1800
    fixture "UPDATE runs SET price_per_node_hour = 1, currency = iif(provider = 'euros', 'EUR', 'USD')"
    report
    expect_json '[.notes[] | select(contains("currencies")) | contains("exchange_rates")]' '[true]'
}

test_a_currency_is_the_same_in_either_case() {
    trials a 2 1800 price=1 "currency='usd'"
    report --by cost
    expect_rows .currency '["usd"]'
    trials b 2 1800 price=2
    report --by cost
    expect_rows '[.label, .rank, .currency]' '[["a",1,"USD"],["b",2,"USD"]]'
    expect_not_out 'costs least in'
}

run_tests "$@"
