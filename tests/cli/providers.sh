#!/bin/bash
# providers, and init, doctor and login as far as they go without a cluster.
source "$(dirname "$0")/../harness.sh"

test_built_ins_load_and_say_they_are_untested() {
    local name
    hc providers --format json
    expect_status 0
    expect_json '[.providers[] | select(.name | startswith("pod")) | [.queue, .definition.cores_per_node]]' \
        '[["FREE",12],["H30",16],["H30G",16],["M40",12],["T30",20]]'
    expect_json '[.providers[] | select(.sweep or .definition.price.per_node_hour)]' '[]'
    for name in $(jq -r '.providers[].name | select(. != "local")' out); do
        hc providers "$name"
        expect_out 'Untested'
    done
}

test_every_starting_point_gives_a_job() {
    local name
    hc providers --format json
    expect_json '.providers | length >= 13' true
    for name in $(jq -r '.providers[].name' out); do
        provider mine <<<"{\"extends\": \"$name\"}"
        printf 'n1:4\nn2:4\n' >config/providers/mpd.hosts
        hc submit --provider mine --dry-run
        expect_status 0
        expect_out '#!/bin/bash'
    done
}

test_own_providers_are_listed_first_and_safely() {
    provider zeta <<<'{"extends": "pod-mt1-m40", "description": "red \u001b[31m", "sweep": true}'
    hc providers
    expect_status 0
    expect_equal "$(awk 'NR == 2 { print $1, $2 }' out)" 'zeta torque'
    expect_out 'pod-mt1, queue M40, swept: red'
    expect_not_out $'\e'
}

test_a_shown_provider_is_a_provider_file() {
    provider mine <<<'{"extends": "pod-mt1-h30", "env": {"A": "x \"y\"\n"}}'
    hc providers mine
    provider copy <out
    hc providers --format json
    expect_json '.providers[0].definition == .providers[1].definition' true
    expect_json '.providers[0] | [.name, .queue, .ssh]' '["copy","H30","pod-mt1"]'
}

test_a_broken_file_hides_no_other() {
    provider good <<<'{"scheduler": "slurm"}'
    provider bad <<<'{"scheduler": "slurm", "wall_time": "5m"}'
    hc providers
    expect_status 2
    expect_out 'good slurm'
    expect_err "bad.json': unknown key 'wall_time'; did you mean 'walltime'?"
    hc doctor --provider bad
    expect_status 2
    hc providers pod-mt2
    expect_status 2
    expect_err "did you mean 'pod-mt1'?"
}

test_files_from_windows_are_read() {
    printf '\xef\xbb\xbf// mine\r\n{\r\n\t"scheduler": "slurm", /* the big one */\r\n\t"queue": "q",\r\n}\r\n' |
        provider mine
    hc providers mine --format json
    expect_json '.providers[0].queue' q
}

test_rest_refuses_an_option_that_would_be_dropped() {
    provider api <<<'{"scheduler": "slurmrest", "rest": {"unix_socket": "socket"},
        "results_url": "http://127.0.0.1:1", "scheduler_args": ["--qos", "high", "--switches=1"]}'
    hc submit --provider api --dry-run
    expect_status 2
    expect_err "'--switches=1' cannot be passed through slurmrestd"
}

test_init_overwrites_nothing() {
    provider mine <<<'precious'
    hc init mine
    expect_status 2
    expect_err 'exists and is left as it is'
    expect_equal "$(cat config/providers/mine.json)" precious
    hc init ../outside
    expect_status 2
    hc init other --ssh=-oProxyCommand=false
    expect_status 2
    expect_equal "$(find config -type f)" config/providers/mine.json
}

test_init_and_doctor_on_this_machine() {
    hc init here --scheduler none
    expect_status 0
    hc providers here --format json
    expect_json '.providers[0].definition | [.scheduler, .nodes, .compiler]' '["none",1,"mpicc"]'
    provider broken <<<'{"extends": "here", "compiler": "no-such-cc"}'
    hc doctor --provider broken --format json
    expect_status 1
    expect_json '[.providers[0].checks[] | select(.status == "failed") | .check]' '["compiler"]'
    expect_out "name an MPI module in 'modules'"
    expect_equal "$(ls home/.hpccompare)" ''
}

test_doctor_finds_a_queue_on_another_server() {
    mkdir bin
    cat >bin/qstat <<'END'
#!/bin/sh
[ "$1 $PBS_DEFAULT" != '-Qf second' ] ||
    printf 'Queue: %s\n    enabled = %s\n    started = True\n' batch2 False batch True
END
    printf '#!/bin/sh\n' >bin/pbsnodes
    printf '#!/bin/sh\n' >bin/sbatch
    chmod +x bin/*
    provider far <<<"{\"scheduler\": \"torque\", \"queue\": \"batch@second\", \"compiler\": \"no-such-cc\",
        \"login_setup\": [\"PATH=$SCRATCH/bin:\$PATH\"]}"
    hc doctor --provider far --format json
    expect_json '.providers[0].checks[] | select(.check == "queue") | [.status, .message]' \
        "[\"ok\",\"'batch@second' is open\"]"
}

stand_in_for_partitions() {
    mkdir bin
    cat >bin/sinfo <<'END'
#!/bin/sh
printf '%s|%s|30:00|0/4/0/4|8|%s\n' closed down 1-infinite single up 1 batch up 1-infinite
END
    printf '#!/bin/sh\n' | tee bin/sbatch >bin/scontrol
    chmod +x bin/*
}

test_doctor_holds_a_templates_request_against_the_queue() {
    stand_in_for_partitions
    provider big <<<"{\"scheduler\": \"slurm\", \"queue\": \"batch\", \"compiler\": \"no-such-cc\",
        \"template\": \"mine\", \"login_setup\": [\"PATH=$SCRATCH/bin:\$PATH\"]}"
    mkdir -p config/templates
    local option expected
    while read -r option expected; do
        sed "/{{directives}}/a #SBATCH $option" "$ROOT/providers/templates/slurm.sh.in" >config/templates/mine
        hc doctor --provider big --format json
        expect_out "$expected"
        expect_out "set the size with 'nodes' and 'walltime', not in the template"
    done <<'CASES'
--nodes=9 'batch' cannot give a job 9 nodes
--nodes=2-9 'batch' is open
--time=120 'batch' allows a job 30m, and this one asks for 2h
CASES
}

test_doctor_takes_any_usable_queue_of_a_list() {
    stand_in_for_partitions
    local queue expected
    while read -r queue expected; do
        provider listed <<<"{\"scheduler\": \"slurm\", \"queue\": \"$queue\", \"compiler\": \"no-such-cc\",
            \"login_setup\": [\"PATH=$SCRATCH/bin:\$PATH\"]}"
        hc doctor --provider listed --format json
        expect_json '.providers[0].checks[] | select(.check == "queue") | "\(.status) \(.message | split(" ")[0])"' \
            "$expected"
    done <<'CASES'
closed,single,batch ok 'batch'
batch,closed ok 'batch'
closed,single failed 'closed'
batc,closed failed the
batch,batc failed the
@server warning '@server'
*.q warning '*.q'
CASES
}

test_login_needs_ssh() {
    hc login local
    expect_status 2
    expect_err 'needs no login'
}

run_tests "$@"
