#!/bin/bash
# Which nodes a rate is for, whose jobs a cap counts, and what a dry run says of the cost.
source "$(dirname "$0")/../harness.sh"
source "$ROOT/tests/support/fixture.sh"

cap_money() { echo "{\"caps\": {\"per_month\": {\"money\": $1}}}" >"$HPCCOMPARE_CONFIG_DIR/config.json"; }
plan() { hc submit --dry-run --format json --provider "$@"; }
expect_plan() { expect_json '.runs[0] | [.queue, .cost]' "$1"; }

# site NAME RATE MEMBERS: a job costs twice the rate at worst.
site() {
    jq -n "{scheduler: \"slurm\", ssh: \"me@site.invalid\", walltime: \"1h\", price: {per_node_hour: $2}} + {${3:-}}" |
        provider "$1"
}
child() { jq -n "{extends: \"parent\"} + {$1}" | provider child; }

test_an_inherited_rate_stays_with_its_queue_constraint_and_cluster() {
    local change
    site parent 0 'queue: "free"'
    cap_money 1
    for change in 'queue: "batch"' 'queue: null' 'constraint: "gpu"' 'ssh: "me@other.invalid"' 'ssh: null' \
        'ssh_options: ["-p", "2222"]' 'ssh_options: ["-o", "HostName=other.invalid"]' \
        'scheduler_args: ["-p", "batch"]' 'scheduler_args: ["-pbatch"]' 'scheduler_args: ["--part=batch"]' \
        'scheduler_args: ["--constraint", "gpu"]' 'scheduler_args: ["-M", "other"]' \
        'queue: "batch", price: {currency: "USD"}'; do
        child "$change"
        plan child
        expect_status 2
        expect_err "the price of 'child' is unknown: the rate is for"
    done
    for change in 'account: "x"' 'ssh_options: ["-i", "key"]' 'ssh: "you@site.invalid"' 'scheduler_args: ["--partition=free", "--prefer=x"]'; do
        child "$change"
        plan child
        expect_status 0
        expect_plan '["free",0]'
    done
}

test_a_rate_that_names_no_queue_holds_for_all_unless_it_is_zero() {
    site paid 3
    site free 0
    plan paid --queue big
    expect_plan '["big",6]'
    plan free --queue big
    expect_plan '["big",null]'
    expect_err "free: no price: the rate is for jobs with no queue, and this asks for 'big'"
}

test_scheduler_args_win_and_their_queue_is_the_one_that_is_priced() {
    local pair
    for pair in slurm:--partition torque:-q pbspro:-q gridengine:-q; do
        site parent 3 "scheduler: \"${pair%:*}\", parallel_environment: \"mpi\", scheduler_args: [\"${pair#*:}\", \"batch\"]"
        cap_money 10
        plan parent --queue debug
        expect_status 0
        expect_plan '["batch",6]'
        expect_err "scheduler_args name the queue 'batch', so that is used and not 'debug'"
        expect_json '.runs[0].script | split("\n") | map(select(test("^#.*debug")))' '[]'
    done
    child 'queue: "free", price: {per_node_hour: 0}'
    plan child
    expect_plan '["batch",6]'
    site unclear 0 'queue: "free", scheduler_args: ["-p", "batch"]'
    plan unclear
    expect_status 2
    expect_err "the rate stands beside the queue 'free', but scheduler_args name 'batch'"
}

# template LINE [SCHEDULER]: the template 'mine' has that line after its directives.
template() {
    mkdir -p "$HPCCOMPARE_CONFIG_DIR/templates"
    sed "/{{directives}}/a $1" "$ROOT/providers/templates/${2:-slurm}.sh.in" >"$HPCCOMPARE_CONFIG_DIR/templates/mine"
}

test_a_template_that_names_other_nodes_takes_the_rate_away() {
    local line provider
    site free 0 'queue: "free", template: "mine"'
    site default 0 'template: "mine"'
    cap_money 1
    template '#SBATCH -p batch # and not -p free'
    plan free
    expect_plan '["batch",null]'
    expect_err "the rate is for the queue 'free', and this asks for 'batch' through its template"
    for provider in free default; do
        for line in '-p batch' '--partition="batch"' "-J 'a b' -p 'batch'" --constraint=gpu '-M other'; do
            template "#SBATCH $line"
            plan "$provider"
            expect_status 2
            expect_err "the price of '$provider' is unknown"
        done
        for line in '--comment "-p batch"' '--comment -project' '--mem=1G # -p batch'; do
            template "#SBATCH $line"
            plan "$provider"
            expect_status 0
        done
    done
}

test_the_caps_see_the_size_that_a_template_asks_for() {
    local scheduler line cost
    while IFS='|' read -r scheduler line cost; do
        site big 1 "scheduler: \"$scheduler\", parallel_environment: \"mpi\", template: \"mine\""
        template "$line" "$scheduler"
        cap_money 1000
        plan big
        if [ "$cost" = open ]; then
            expect_status 2
            expect_err "hides the job's size"
        else
            expect_status 0
            expect_plan "[null,$cost]"
        fi
    done <<'CASES'
slurm|#SBATCH --time-min=5 -N 1|2
slurm|#SBATCH --nodes=3 --time=120|6
slurm|#SBATCH -N2-5 -t 1-12|180
slurm|#SBATCH --time=90:00|3
slurm|#SBATCH --time=0|open
slurm|#SBATCH -t UNLIMITED|open
slurm|#SBATCH --array=1-4|open
torque|#PBS -l nodes=3:ppn=2+big,walltime=02:00:00|8
pbspro|#PBS -J 1-4|open
gridengine|#$ -l h_rt=7200|4
gridengine|#$ -pe mpi 64|open
CASES
    for scheduler in slurm torque pbspro gridengine; do
        site plain 1 "scheduler: \"$scheduler\", parallel_environment: \"mpi\", walltime: \"150s\""
        plan plain
        expect_not_err template
    done
    site big 1 'template: "mine"'
    template '#SBATCH --nodes=3 --time=120'
    cap_money 5
    hc submit --provider big --dry-run
    expect_status 2
    expect_equal "$(head -n 3 out | grep -c 'holding 3 nodes .* at most 2h.*6.00 USD\|^# Refused: the cap of 5')" 2
}

test_grid_engines_hard_requests_choose_nodes_and_its_limits_and_wishes_do_not() {
    local words
    site parent 0 'scheduler: "gridengine", parallel_environment: "mpi", queue: "free"'
    cap_money 1
    for words in '-soft -l x=1 -hard -q paid' '-l h_vmem=1G,gpu=true'; do
        child "scheduler_args: (\"$words\" | split(\" \"))"
        plan child
        expect_status 2
        expect_err 'the rate is for'
    done
    for words in '-soft -q paid -l gpu=true' '-l h_vmem=1G'; do
        child "scheduler_args: (\"$words\" | split(\" \"))"
        plan child
        expect_status 0
        expect_plan '["free",0]'
    done
}

test_a_job_sent_by_a_clock_that_was_ahead_counts_only_in_the_month_that_it_ran() {
    site lab 3
    hc collect
    add_run lab failed "created_at=strftime('%s', 'now', '+1 year')" "ended_at=strftime('%s', 'now', '-40 days')" \
        node_hours=50 cost=150 "currency='USD'"
    cap_money 10
    plan lab
    expect_status 0
    sql "UPDATE runs SET ended_at = strftime('%s')"
    plan lab
    expect_status 2
}

test_merged_jobs_count_against_no_cap_even_once_forgotten() {
    site lab 3
    HPCCOMPARE_DB=$SCRATCH/theirs.db hc collect
    HPCCOMPARE_DB=$SCRATCH/theirs.db add_run lab failed "created_at=strftime('%s')" node_hours=50 cost=150 "currency='USD'"
    cap_money 10
    plan lab --db theirs.db
    expect_status 2
    hc import theirs.db
    expect_sql 'SELECT cost, merged FROM v_runs' '150.0|1'
    plan lab
    expect_status 0
    hc forget 1
    plan lab
    expect_status 0
}

test_a_file_with_only_a_price_prices_imports_and_gets_no_job() {
    echo '{"price": {"per_node_hour": 2.5, "currency": "EUR"}}' | provider vendor
    site lab 3
    printf '# OSU MPI Latency Test v5.0\n# Size Latency (us)\n0 21.50\n1 21.60\n' >osu.out
    hc import osu.out --provider vendor --placement inter
    hc report --format json
    expect_json '.ranking[0] | [.price_per_node_hour, .currency]' '[2.5,"EUR"]'
    hc providers
    expect_status 0
    expect_out 'vendor - a price for imports'
    hc submit --all --dry-run --format json
    expect_json '[.runs[].provider]' '["lab"]'
    hc submit --provider vendor
    expect_status 2
    expect_err "only serves imports; a job needs 'scheduler'"
    hc sweep
    expect_err 'nothing to sweep'
    echo '{"ssh": "site.invalid", "price": {"per_node_hour": 1}}' | provider forgot
    hc providers forgot
    expect_err "'scheduler' is missing"
}

test_a_dry_run_opens_with_each_providers_worst_case_and_the_total() {
    site a 3
    site b 0
    site c 1.001 'price: {per_node_hour: 1.001, currency: "EUR"}'
    site d null
    hc submit --all --dry-run --repeat 2
    expect_equal "$(head -n 5 out | sed 's/each holding 2 nodes (all their cores) for at most 1h/.../')" \
        "# a: 2 jobs, .... Worst case: 4 node-hours, 12.00 USD
# b: 2 jobs, .... Worst case: 4 node-hours, 0.00 USD
# c: 2 jobs, .... Worst case: 4 node-hours, 4.01 EUR
# d: 2 jobs, .... Worst case: 4 node-hours, no price
# Total: 8 jobs. Worst case: 16 node-hours, 12.00 USD and 4.01 EUR, not counting 2 jobs with no price"
    site d 1.001 'price: {per_node_hour: 1.001, currency: "EUR"}'
    hc submit --provider c d --dry-run --repeat 2
    expect_out '8 node-hours, 8.02 EUR'
}

run_tests "$@"
