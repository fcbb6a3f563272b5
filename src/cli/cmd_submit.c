/* hpccompare submit: sends a suite to providers. */
#include <stdlib.h>

#include "commands.h"
#include "follow.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/terminal.h"
#include "hpccompare/run/order.h"
#include "hpccompare/scheduler/scheduler.h"
#include "hpccompare/suite/suite.h"
#include "plan.h"

enum {
    OPTION_ALL = OPTION_FIRST,
    OPTION_SUITE,
    OPTION_VARIANT,
    OPTION_QUEUE,
    OPTION_NODES,
    OPTION_REPEAT,
    OPTION_SPACING,
    OPTION_DRY_RUN,
};

enum {
    MOST_REPEATS = 100,
    MOST_SIZES = 16
};

struct options {
    struct strlist providers;
    bool all;
    const char *suite;
    struct strlist variants;
    const char *queue;
    int nodes[MOST_SIZES]; /* 0 leaves it to the provider and the suite */
    size_t size_count;
    int repeat;
    int64_t spacing_s; /* negative to send all at once */
    bool dry_run;
    struct patience patience;
};

static const struct argp_option option_table[] = {
    {"provider", 'p', "NAME", 0, "Submit to this provider; more names may follow", 0},
    {"all", OPTION_ALL, NULL, 0, "Submit to all your own providers, never the built-in ones", 0},
    {"suite", OPTION_SUITE, "SUITE", 0, "What to measure (default: pingpong)", 0},
    {"variant", OPTION_VARIANT, "NAME", 0, "Run only this variant; may be repeated", 0},
    {"queue", OPTION_QUEUE, "QUEUE", 0, "Use this queue in place of the provider's", 0},
    {"nodes", OPTION_NODES, "N[,N...]", 0,
     "Hold this many nodes (default: the suite's); a list sends a job of each size, to measure "
     "scaling",
     0},
    {"repeat", OPTION_REPEAT, "N", 0, "Submit N separate jobs to each provider", 0},
    {"spacing", OPTION_SPACING, "DURATION", 0,
     "Send the repeats one after another, each this long after the last has ended (30m, 6h, 1d). "
     "Without --wait, a later 'collect' or 'sweep' sends them",
     0},
    {"dry-run", OPTION_DRY_RUN, NULL, 0,
     "Print the worst-case cost and then the scripts; submit nothing", 0},
    {0},
};

static void parse_sizes(struct argp_state *state, const char *text, struct options *options)
{
    struct strlist sizes = strlist_fields(text, ',');
    if (sizes.count > MOST_SIZES)
        argp_error(state, "--nodes takes up to %d sizes", MOST_SIZES);
    for (size_t i = 0; i < sizes.count; i++) {
        options->nodes[i] =
            cli_int(state, "--nodes", text_trim(sizes.items[i]), 1, SUITE_MAX_NODES);
        for (size_t k = 0; k < i; k++)
            if (options->nodes[k] == options->nodes[i])
                argp_error(state, "--nodes names %d twice; --repeat sends several jobs of a size",
                           options->nodes[i]);
    }
    options->size_count = sizes.count;
    strlist_release(&sizes);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->patience;
        break;
    case 'p':
    case ARGP_KEY_ARG:
        strlist_add_unique(&options->providers, text);
        break;
    case OPTION_ALL:
        options->all = true;
        break;
    case OPTION_SUITE:
        options->suite = text;
        break;
    case OPTION_VARIANT:
        strlist_add_unique(&options->variants, text);
        break;
    case OPTION_QUEUE:
        options->queue = text;
        break;
    case OPTION_NODES:
        parse_sizes(state, text, options);
        break;
    case OPTION_REPEAT:
        options->repeat = cli_int(state, "--repeat", text, 1, MOST_REPEATS);
        break;
    case OPTION_SPACING:
        options->spacing_s = cli_duration(state, "--spacing", text);
        break;
    case OPTION_DRY_RUN:
        options->dry_run = true;
        break;
    case ARGP_KEY_END:
        if (options->all == (options->providers.count > 0))
            argp_error(state, "give either --provider NAME or --all");
        if (options->spacing_s >= 0 && options->repeat < 2)
            argp_error(state, "--spacing sets repeats apart; give --repeat 2 or more with it");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options = option_table,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &patience_parser}, {0}},
    .args_doc = "--provider NAME...\n--all",
    .doc = "Submits the benchmark job. Without --wait it returns once the jobs are queued, and "
           "'hpccompare collect' fetches the results later."
           "\vExample:\n  hpccompare submit --provider local --wait\n"
           "  hpccompare submit --all --repeat 4 --spacing 6h\n"
           "  hpccompare submit --all --suite melt --nodes 2,4,8 --repeat 3",
};

static int add_orders(const struct cli *cli, const struct options *options, const char *name,
                      size_t size, struct orders *orders, struct error *err)
{
    const struct provider_overrides overrides = {
        .queue = options->queue,
        .variants = options->variants.count ? &options->variants : NULL,
        .nodes = options->nodes[size],
    };
    struct provider provider = {0};
    int rc = provider_load(scheduler_kinds, cli->config_dir, name, &overrides, &provider, err);
    for (int i = 0; i < options->repeat && rc == 0; i++)
        rc = orders_add(orders, cli->config_dir, &provider, options->suite, err);
    if (rc == 0 && options->spacing_s >= 0)
        orders_space(orders, (size_t)options->repeat, options->spacing_s);
    const struct order *last = rc == 0 && size == 0 ? &orders->items[orders->count - 1] : NULL;
    for (size_t i = 0; last && i < last->warning_count; i++)
        terminal_notice("%s: %s", name, last->warnings[i].text);
    provider_release(&provider);
    return rc;
}

/* Every provider is checked before any job goes out. */
static int plan(const struct cli *cli, struct options *options, struct orders *orders,
                struct error *err)
{
    if (options->all &&
        provider_list_runnable(scheduler_kinds, cli->config_dir, &options->providers, err) < 0)
        return -1;
    if (options->providers.count == 0)
        return error_set(err, ERROR_USAGE,
                         "there is no provider in '%s/providers' that can run a job; make one with "
                         "'hpccompare init'",
                         cli->config_dir);
    for (size_t i = 0; i < options->providers.count; i++)
        for (size_t size = 0; size < options->size_count; size++)
            if (add_orders(cli, options, options->providers.items[i], size, orders, err) < 0)
                return -1;
    return 0;
}

static enum exit_status print_plan(struct cli *cli, const struct orders *orders, int repeat)
{
    struct budget budget = {.caps = &cli->config.caps};
    struct error err;
    bool refused = cli_open_store(cli, STORE_DRY_RUN, &err) < 0 ||
                   orders_reserve(cli->store, orders, &budget, &err) < 0;
    if (cli->json)
        plan_print_json(orders);
    else
        plan_print_text(orders, repeat, refused ? err.text : NULL);
    fflush(stdout);
    return refused ? cli_fail(&err) : EXIT_DONE;
}

static enum exit_status submit(struct cli *cli, struct orders *orders,
                               const struct patience *patience)
{
    struct error err;
    struct run_ids ids = {0};
    struct budget budget = {.caps = &cli->config.caps};
    if (cli_open_store(cli, STORE_WRITE, &err) < 0 ||
        orders_store(cli->store, orders, &budget, &err) < 0)
        return cli_fail(&err);
    for (size_t i = 0; i < orders->count; i++)
        run_ids_add(&ids, orders->items[i].run.id);
    orders_release(orders);
    enum exit_status status =
        follow(cli, &ids, patience->wait ? GOAL_COLLECTED : GOAL_SUBMITTED, patience, true);
    run_ids_release(&ids);
    return status;
}

static enum exit_status run(struct cli *cli, int argc, char **argv)
{
    struct options options = {.size_count = 1, .repeat = 1, .spacing_s = -1};
    struct orders orders = {0};
    struct error err;
    cli_parse(cli, &parser, argc, argv, &options);
    enum exit_status status =
        cli_load_config(cli, &err) < 0 || plan(cli, &options, &orders, &err) < 0 ? cli_fail(&err)
        : options.dry_run ? print_plan(cli, &orders, options.repeat)
                          : submit(cli, &orders, &options.patience);
    orders_release(&orders);
    strlist_release(&options.providers);
    strlist_release(&options.variants);
    return status;
}

const struct command command_submit = {
    .name = "submit", .summary = "Submit the benchmark job to providers", .run = run};
