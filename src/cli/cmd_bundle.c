/* hpccompare bundle: writes a job that someone else submits by hand. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "hpccompare/base/file.h"
#include "hpccompare/base/json.h"
#include "hpccompare/base/terminal.h"
#include "hpccompare/run/bundle.h"
#include "hpccompare/scheduler/scheduler.h"
#include "hpccompare/suite/suite.h"
#include "plan.h"

enum {
    OPTION_SUITE = OPTION_FIRST,
    OPTION_NODES,
};

struct bundle_options {
    const char *provider;
    const char *suite;
    const char *output;
    int nodes; /* 0 leaves it to the provider and the suite */
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct bundle_options *options = state->input;
    switch (key) {
    case 'p':
        if (options->provider)
            argp_error(state, "a bundle is for one provider");
        options->provider = text;
        return 0;
    case 'o':
        options->output = text;
        return 0;
    case OPTION_SUITE:
        options->suite = text;
        return 0;
    case OPTION_NODES:
        options->nodes = cli_int(state, "--nodes", text, 1, SUITE_MAX_NODES);
        return 0;
    case ARGP_KEY_END:
        if (!options->provider)
            argp_error(state, "say whose cluster it is for, with --provider NAME");
        if (text_empty(options->output) || text_equal(options->output, "-"))
            argp_error(state, "name the file to write, with -o FILE");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"provider", 'p', "NAME", 0, "The provider whose scheduler, queue and MPI it uses", 0},
            {"suite", OPTION_SUITE, "SUITE", 0, "What to measure (default: pingpong)", 0},
            {"nodes", OPTION_NODES, "N", 0, "Hold this many nodes (default: the suite's)", 0},
            {"output", 'o', "FILE", 0, "The file to write", 0},
            {0}},
    .parser = parse_option,
    .args_doc = "--provider NAME -o FILE",
    .doc =
        "Writes the benchmark job as one file, for a cluster that only someone else can reach. "
        "Each execution leaves an hpccompare-*.out to send back, which 'import' reads with no "
        "option. The provider's file needs only {\"scheduler\": \"slurm\", \"bundle_only\": true}."
        "\vExample:\n"
        "  hpccompare bundle --provider vendor --suite allpairs --nodes 16 -o job.sh\n"
        "  hpccompare import hpccompare-*.out",
};

static void print_json(const char *path, const struct order *order, const struct bundle_keys *keys)
{
    cJSON *doc = json_new_output();
    json_add_string(doc, "file", path);
    json_add_string(doc, "provider", order->run.provider);
    json_add_string(doc, "suite", order->run.suite);
    json_add_count(doc, "nodes", order->most_nodes);
    json_add_count(doc, "walltime_seconds", order->longest_s);
    json_add_number(doc, "node_hours", order->run.node_hours);
    json_add_number(doc, "cost", order->run.cost);
    json_add_string(doc, "currency", order->run.currency);
    json_add_strings(doc, "carried", &keys->carried);
    json_add_strings(doc, "left_out", &keys->left_out);
    json_print(stdout, doc);
    cJSON_Delete(doc);
}

static void print_keys(const char *lead, const struct strlist *keys)
{
    if (keys->count == 0)
        return;
    char *list = strlist_join(keys, ", ");
    printf("%s: %s.\n", lead, list);
    free(list);
}

static void print_text(const char *path, const char *worst_case, const struct bundle_keys *keys)
{
    fputs("Wrote ", stdout);
    terminal_put(stdout, path);
    printf(", which opens with how to submit it.\n%s\n", worst_case);
    print_keys("Whoever gets it can read these keys of the provider", &keys->carried);
    print_keys("It leaves out these keys", &keys->left_out);
    puts("'hpccompare import FILE' stores the hpccompare-*.out that comes back.");
}

static int write_bundle(const struct cli *cli, const char *path, const struct order *order,
                        const struct provider *provider, struct error *err)
{
    const char *slash = strrchr(path, '/');
    char *worst_case = plan_describe(order, 1);
    char *text = bundle_text(order, provider, worst_case, slash ? slash + 1 : path);
    struct bundle_keys keys = bundle_keys_of(provider);
    for (size_t i = 0; i < order->warning_count; i++)
        terminal_notice("%s: %s", provider->name, order->warnings[i].text);
    int rc = file_replace(path, text, strlen(text), err);
    if (rc == 0 && cli->json)
        print_json(path, order, &keys);
    else if (rc == 0)
        print_text(path, worst_case, &keys);
    bundle_keys_release(&keys);
    free(text);
    free(worst_case);
    return rc;
}

static enum exit_status run_bundle(struct cli *cli, int argc, char **argv)
{
    struct bundle_options options = {0};
    cli_parse(cli, &parser, argc, argv, &options);
    const struct provider_overrides overrides = {.nodes = options.nodes};
    struct provider provider = {0};
    struct orders orders = {0};
    struct error err;
    int rc = provider_load(scheduler_kinds, cli->config_dir, options.provider, &overrides,
                           &provider, &err);
    const struct strlist inputs = {(char *[]){provider.path, NULL}, provider.path != NULL};
    if (rc == 0)
        rc = cli_check_output(cli, options.output, &inputs, &err);
    if (rc == 0)
        rc = bundle_plan(&orders, cli->config_dir, &provider, options.suite, &err);
    if (rc == 0)
        rc = write_bundle(cli, options.output, orders.items, &provider, &err);
    orders_release(&orders);
    provider_release(&provider);
    return rc < 0 ? cli_fail(&err) : EXIT_DONE;
}

const struct command command_bundle = {
    .name = "bundle", .summary = "Write a job for someone else to submit", .run = run_bundle};
