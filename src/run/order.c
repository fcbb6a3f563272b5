/* Plans runs: makes their scripts, checks the caps and stores them as planned. */
#include "hpccompare/run/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/hash.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/names.h"
#include "hpccompare/cost/cost.h"
#include "hpccompare/job/job.h"
#include "hpccompare/scheduler/scheduler.h"
#include "hpccompare/store/runs.h"
#include "hpccompare/store/sweeps.h"
#include "hpccompare/suite/suite.h"
#include "transition.h"

enum {
    LONGEST_SUITE_S = 7 * SECONDS_PER_DAY
};

static struct run planned_run(const struct provider *provider, const struct suite *suite)
{
    struct run run = run_blank();
    run.token = xasprintf("hc-%s", random_token().hex);
    run.provider = xstrdup(provider->name);
    run.queue = xstrdup(provider->queue);
    run.constraint = xstrdup(provider->constraint);
    run.suite = xstrdup(suite->name);
    run.suite_hash = xstrdup(suite->hash.hex);
    run.nodes = provider->nodes ? provider->nodes : suite->nodes;
    run.date = run.created_at = date_now();
    run.destination = xstrdup(provider->json);
    run.provider_hash = xstrdup(hash_sha256(provider->json, strlen(provider->json)).hex);
    run_set_price(&run, &provider->price);
    return run;
}

/* The job counts its cores itself, but most schedulers give it only as many as it asks for. */
static int size_run(struct order *order, const struct provider *provider,
                    const struct launch_plan *plan, struct error *err)
{
    struct run *run = &order->run;
    bool takes_whole_nodes = provider->exclusive && !provider->scheduler->uses_hosts;
    bool must_ask = plan->uses_all_cores && !provider->scheduler->uses_hosts &&
                    !(takes_whole_nodes && provider->scheduler->grants_all_cores);
    if (must_ask && provider->cores_per_node == 0)
        return error_set(err, ERROR_USAGE,
                         "suite '%s' runs a rank on each core, so the provider's file must give "
                         "'cores_per_node'; or give the step a number as 'ranks_per_node'",
                         run->suite);
    run->ranks_per_node = plan->ranks_per_node;
    if (must_ask && provider->cores_per_node > run->ranks_per_node)
        run->ranks_per_node = provider->cores_per_node;
    order->cores =
        run->nodes * (takes_whole_nodes || plan->uses_all_cores ? provider_core_limit(provider)
                                                                : run->ranks_per_node);
    run->walltime_s = job_walltime_s(provider, plan);
    if (run->walltime_s > provider->walltime_s && run->walltime_s > LONGEST_SUITE_S)
        return error_set(err, ERROR_USAGE,
                         "suite '%s' could take %s; lower 'launches' or 'limit_seconds' to keep "
                         "it under %s",
                         run->suite, duration_format(run->walltime_s).text,
                         duration_format(LONGEST_SUITE_S).text);
    bill_worst_case(run, &provider->price);
    return 0;
}

static const char FIX_NODES[] =
    "name the queue and constraint in one place, with their own 'price'";
static const char FIX_SIZE[] = "set the size with 'nodes' and 'walltime', not in the template";

/* Consumes the text. */
static void warn(struct order *order, const char *fix, char *text)
{
    *ARRAY_ADD(order->warnings, order->warning_count) = (struct order_warning){text, fix};
}

/* A provider may hold commands for other suites, so only a near miss is worth a word. */
static void check_command_names(struct order *order, const struct provider *provider,
                                const struct suite *suite)
{
    const struct variant *variant = provider->variants;
    struct strlist unused = {0};
    for (size_t i = 0; i < variant->command_count; i++) {
        bool used = false;
        for (size_t k = 0; k < suite->step_count; k++)
            used |= suite->steps[k].command &&
                    text_equal(suite->steps[k].command->name, variant->commands[i].name);
        if (!used)
            strlist_add(&unused, variant->commands[i].name);
    }
    for (size_t i = 0; i < suite->step_count; i++) {
        const struct suite_command *step = suite->steps[i].command;
        const char *near = step && !variant_command(variant, step->name)
                               ? names_nearest((const char *const *)unused.items, step->name)
                               : NULL;
        if (near)
            warn(order, NULL,
                 xasprintf("'commands' has '%s', which is not used: the step is named '%s'", near,
                           step->name));
    }
    strlist_release(&unused);
}

/* The request stays as it is, and the scheduler's report corrects it later. Only the worst case is
 * raised now, so that the caps see it. */
static void allow_for_size(struct order *order, const struct provider *provider,
                           struct job_size size)
{
    struct run largest = order->run;
    if (size.nodes > largest.nodes)
        largest.nodes = size.nodes;
    if (size.walltime_s > largest.walltime_s)
        largest.walltime_s = size.walltime_s;
    if (size.unbounded) {
        order->resizer = xstrdup(size.unbounded);
        warn(order, FIX_SIZE,
             xasprintf("'%s' in the template hides the job's size, so it may cost more "
                       "than is counted",
                       size.unbounded));
    }
    if (largest.nodes == order->run.nodes && largest.walltime_s == order->run.walltime_s)
        return;
    bill_worst_case(&largest, &provider->price);
    order->run.node_hours = largest.node_hours;
    order->run.cost = largest.cost;
    order->cores = largest.nodes == order->run.nodes ? order->cores : 0;
    order->most_nodes = largest.nodes;
    order->fewest_nodes = size.fewest_nodes ? size.fewest_nodes : largest.nodes;
    order->longest_s = largest.walltime_s;
    warn(order, FIX_SIZE,
         xasprintf("the template asks for %d node%s for up to %s, which the worst case "
                   "allows for",
                   largest.nodes, text_plural((size_t)largest.nodes),
                   duration_format(largest.walltime_s).text));
}

/* A template's own directives can send the job to other nodes, which the rate is not for. */
static void follow_template(struct order *order, const struct provider *provider,
                            const char *directives)
{
    const struct scheduler *scheduler = scheduler_of(provider->scheduler);
    struct run *run = &order->run;
    struct strlist own = scheduler_read_directives(scheduler, directives);
    struct strlist all = scheduler_read_directives(scheduler, order->script);
    const char *queue = scheduler_option_value(&scheduler->kind.queue, &all);
    if (queue && !text_equal(queue, scheduler_option_value(&scheduler->kind.queue, &own)))
        run_change_queue(run, queue);
    if (run->asked_queue)
        warn(order, FIX_NODES,
             xasprintf("the template names the queue '%s', so that is used and not '%s'", queue,
                       run->asked_queue));
    order->fewest_nodes = order->most_nodes = run->nodes;
    order->longest_s = run->walltime_s;
    if (scheduler->read_size && !order->resizer)
        allow_for_size(order, provider, scheduler->read_size(&all));
    char *why = isnan(run->cost) ? NULL : provider_doubt_script(provider, &own, &all);
    if (why) {
        run->rate_doubt = xasprintf("%s through its template", why);
        run->price_per_node_hour = run->cost = NAN;
    }
    free(why);
    strlist_release(&all);
    strlist_release(&own);
}

/* A template with directives of its own, in place of ours, would get the job no GPU. */
static int check_gpu_request(const struct provider *provider, const char *script, struct error *err)
{
    const struct scheduler *scheduler = scheduler_of(provider->scheduler);
    if (provider->gpus_per_node == 0 || !scheduler->asks_for_gpus)
        return 0;
    struct strlist words = scheduler_read_directives(scheduler, script);
    bool asks = scheduler->asks_for_gpus(&words);
    strlist_release(&words);
    if (asks)
        return 0;
    return error_set(
        err, ERROR_USAGE,
        "its template asks for no GPUs, though 'gpus_per_node' is set; add "
        "{{directives}} above the first command, or a %s line for {{gpus_per_node}} GPUs",
        scheduler->directive);
}

static int write_script(struct order *order, struct job job, struct error *err)
{
    const struct scheduler *scheduler = scheduler_of(job.provider->scheduler);
    const struct job_request request = job_request_of(&order->run);
    struct text text;
    FILE *out = text_open(&text);
    int rc = scheduler->write_directives
                 ? scheduler->write_directives(out, job.provider, &request, err)
                 : 0;
    char *directives = text_trim(text_close(&text));
    job.directives = directives;
    if (rc == 0)
        rc = job_script(&job, &order->script, err);
    if (rc == 0)
        rc = check_gpu_request(job.provider, order->script, err);
    if (rc == 0)
        follow_template(order, job.provider, directives);
    free(directives);
    return rc;
}

static void note_warnings(struct order *order, const struct provider *provider)
{
    if (!order->run.rate_doubt)
        order->run.rate_doubt = xstrdup(provider->rate_doubt);
    for (size_t i = 0; i < provider->contradictions.count; i++)
        warn(order, FIX_NODES, xstrdup(provider->contradictions.items[i]));
    if (order->run.rate_doubt)
        warn(order, FIX_NODES,
             xasprintf("%s: %s", isnan(order->run.cost) ? "no price" : "the cost may be wrong",
                       order->run.rate_doubt));
}

static void order_release(struct order *order)
{
    run_release(&order->run);
    free(order->script);
    free(order->resizer);
    for (size_t i = 0; i < order->warning_count; i++)
        free(order->warnings[i].text);
    free(order->warnings);
}

static int add_order(struct orders *orders, const char *config_dir, const struct provider *provider,
                     const char *suite_name, bool is_bundle, struct error *err)
{
    int rc = -1;
    struct suite suite = {0};
    struct launch_plan plan = {0};
    struct order order = {0};

    if (!provider->scheduler) {
        error_set(err, ERROR_USAGE, "its file only serves imports; a job needs 'scheduler'");
        goto out;
    }
    if (provider->bundle_only && !is_bundle) {
        error_set(err, ERROR_USAGE,
                  "it has 'bundle_only' set, so nothing is submitted or checked "
                  "from here; 'hpccompare bundle' writes its job as a file");
        goto out;
    }
    if (suite_load(config_dir, text_or(suite_name, DEFAULT_SUITE), &suite, err) < 0)
        goto out;
    order.run = planned_run(provider, &suite);
    if (suite_plan(&suite, order.run.nodes, provider->gpus_per_node, &plan, err) < 0 ||
        size_run(&order, provider, &plan, err) < 0)
        goto out;
    plan.ranks_per_node = order.run.ranks_per_node;
    order.has_programs = plan.has_programs;
    check_command_names(&order, provider, &suite);
    order.resizer = xstrdup(scheduler_find_resizer(provider));
    rc = write_script(&order,
                      (struct job){.provider = provider,
                                   .suite = &suite,
                                   .plan = &plan,
                                   .config_dir = config_dir,
                                   .token = order.run.token,
                                   .nodes = order.run.nodes,
                                   .walltime_s = order.run.walltime_s,
                                   .is_bundle = is_bundle},
                      err);
    if (rc == 0)
        note_warnings(&order, provider);
out:
    launch_plan_release(&plan);
    suite_release(&suite);
    if (rc == 0) {
        *ARRAY_ADD(orders->items, orders->count) = order;
        return 0;
    }
    order_release(&order);
    err->kind = ERROR_USAGE;
    return error_wrap(err, "cannot plan a job for '%s'", provider->name);
}

int orders_add(struct orders *orders, const char *config_dir, const struct provider *provider,
               const char *suite, struct error *err)
{
    return add_order(orders, config_dir, provider, suite, false, err);
}

int orders_add_bundle(struct orders *orders, const char *config_dir,
                      const struct provider *provider, const char *suite, struct error *err)
{
    return add_order(orders, config_dir, provider, suite, true, err);
}

void orders_space(struct orders *orders, size_t count, int64_t spacing_s)
{
    struct order *batch = &orders->items[orders->count - count];
    for (size_t i = 0; i < count; i++) {
        struct run *run = &batch[i].run;
        run->batch = xstrdup(batch[0].run.token);
        run->spacing_s = spacing_s;
        if (i > 0)
            run_move(run, RUN_PLANNED, REASON_SPACING, NULL);
    }
}

static int spent_this_month(struct store *store, const struct caps *caps, int64_t sending,
                            struct spending *month, struct error *err)
{
    int64_t since = caps_month_start(caps, date_now());
    return since ? store_spent_since(store, since, caps->currency, sending, month, err) : 0;
}

int orders_reserve(struct store *store, const struct orders *orders, struct budget *budget,
                   struct error *err)
{
    const struct caps *caps = budget->caps;
    struct spending wanted = {0}, month = {0};
    for (size_t i = 0; i < orders->count; i++) {
        const struct order *order = &orders->items[i];
        if (caps_count_run(caps, &order->run, order->resizer, &wanted, err) < 0)
            return -1;
    }
    if (spent_this_month(store, caps, 0, &month, err) < 0)
        return -1;
    if (budget_reserve(budget, month, wanted, err) == 0)
        return 0;
    const struct error refusal = *err;
    return error_set(err, refusal.kind, "%s; nothing was submitted", refusal.text);
}

static int read_stored_directives(struct store *store, const struct run *run,
                                  const struct provider *provider, struct strlist *words,
                                  struct error *err)
{
    struct bytes script = {0};
    if (store_get_file(store, run->id, RUN_FILE_SCRIPT, &script, err) < 0)
        return -1;
    *words = scheduler_read_directives(scheduler_of(provider->scheduler), text_or(script.data, ""));
    bytes_release(&script);
    return 0;
}

int order_recall_queue(struct store *store, const struct run *run, struct provider *provider,
                       struct error *err)
{
    struct strlist words = {0};
    if (read_stored_directives(store, run, provider, &words, err) < 0)
        return -1;
    const char *queue = scheduler_option_value(&provider->scheduler->queue, &words);
    if (queue)
        text_replace(&provider->queue, queue);
    strlist_release(&words);
    return 0;
}

/* As caps_count_run(), for a run whose order is gone: its stored script still has the template. */
static int count_stored_run(struct store *store, const struct run *run,
                            const struct provider *provider, const struct caps *caps,
                            struct spending *wanted, struct error *err)
{
    const struct scheduler *scheduler = scheduler_of(provider->scheduler);
    struct strlist words = {0};
    if (read_stored_directives(store, run, provider, &words, err) < 0)
        return -1;
    const char *resizer = scheduler_find_resizer(provider);
    if (!resizer && scheduler->read_size)
        resizer = scheduler->read_size(&words).unbounded;
    int rc = caps_count_run(caps, run, resizer, wanted, err);
    strlist_release(&words);
    return rc;
}

int order_check_again(struct store *store, const struct run *run, const struct provider *provider,
                      struct budget *budget, bool is_reserved, struct error *err)
{
    const struct caps *caps = budget->caps;
    struct spending wanted = {0}, month = {0};
    if (count_stored_run(store, run, provider, caps, &wanted, err) < 0 ||
        store_begin(store, err) < 0)
        return -1;
    int rc = spent_this_month(store, caps, run->id, &month, err);
    struct budget alone = {.caps = caps};
    if (rc == 0)
        rc = is_reserved ? caps_check_month(caps, month, wanted, err)
                         : budget_reserve(&alone, month, wanted, err);
    bool must_wait = rc == 0 && !is_reserved && budget_reserve(budget, month, wanted, err) < 0;
    return store_end(store, rc, err) < 0 ? -1 : !must_wait;
}

int orders_store(struct store *store, struct orders *orders, struct budget *budget,
                 struct error *err)
{
    if (store_begin(store, err) < 0)
        return -1;
    int rc = orders_reserve(store, orders, budget, err);
    for (size_t i = 0; i < orders->count && rc == 0; i++) {
        struct order *order = &orders->items[i];
        const struct bytes script = {order->script, strlen(order->script)};
        rc = store_add_run(store, &order->run, err);
        if (rc == 0)
            rc = store_put_file(store, order->run.id, RUN_FILE_SCRIPT, &script, err);
    }
    return store_end(store, rc, err);
}

void orders_release(struct orders *orders)
{
    for (size_t i = 0; i < orders->count; i++)
        order_release(&orders->items[i]);
    free(orders->items);
    *orders = (struct orders){0};
}
