/* What a node costs, and what a job is billed. */
#include "hpccompare/cost/cost.h"

#include "hpccompare/base/clock.h"
#include "hpccompare/base/json.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

double billed_node_hours(const struct price *price, int nodes, double seconds)
{
    const double rounding = 1e-9; /* 0.06 s times 1000 is a minute, and not a moment more */
    double step_s = price->increment_seconds > 0 ? price->increment_seconds : 1;
    double steps = ceil((seconds + price->overhead_seconds) / step_s * (1 - rounding));
    return steps * step_s * nodes / SECONDS_PER_HOUR;
}

void run_set_price(struct run *run, const struct price *price)
{
    run->price_per_node_hour = price->per_node_hour;
    text_replace(&run->currency, price->currency);
    run->price_increment_s = price->increment_seconds;
    run->price_overhead_s = price->overhead_seconds;
}

struct price run_price(const struct run *run)
{
    return (struct price){run->price_per_node_hour, xstrdup(run->currency), run->price_increment_s,
                          run->price_overhead_s};
}

bool currency_equal(const char *a, const char *b)
{
    return strcasecmp(text_or(a, ""), text_or(b, "")) == 0;
}

double exchange_worth(const struct exchange_rates *rates, const char *currency)
{
    if (!rates || !rates->currency || !currency)
        return NAN;
    for (size_t i = 0; i < rates->count; i++)
        if (currency_equal(rates->items[i].currency, currency))
            return rates->items[i].worth;
    return currency_equal(rates->currency, currency) ? 1 : NAN;
}

void bill_node_hours(struct run *run, double node_hours)
{
    run->node_hours = node_hours;
    run->cost = node_hours * run->price_per_node_hour;
}

void bill_run(struct run *run, const struct price *price, int64_t seconds)
{
    bill_node_hours(run, billed_node_hours(price, run->nodes, seconds > 0 ? (double)seconds : 1));
}

/* Slurm rounds a time limit up to whole minutes; no scheduler allows less than was asked. */
static int64_t whole_minutes_s(int64_t walltime_s)
{
    return (walltime_s + SECONDS_PER_MINUTE - 1) / SECONDS_PER_MINUTE * SECONDS_PER_MINUTE;
}

void bill_worst_case(struct run *run, const struct price *price)
{
    bill_run(run, price, whole_minutes_s(run->walltime_s));
}

void bill_nothing(struct run *run)
{
    bill_node_hours(run, 0);
}

static int64_t asked_walltime_s(const struct run *run)
{
    return run->asked_walltime_s ? run->asked_walltime_s : run->walltime_s;
}

bool bill_has_grown(const struct run *run)
{
    return run->nodes > run_nodes_asked(run) ||
           whole_minutes_s(run->walltime_s) > whole_minutes_s(asked_walltime_s(run));
}

char *bill_describe_change(const struct run *run)
{
    struct strlist parts = {0};
    if (bill_has_grown(run))
        strlist_take(&parts,
                     xasprintf("the job is larger than planned, and is counted at its real size: "
                               "%d node%s for up to %s, not %d for %s",
                               run->nodes, text_plural((size_t)run->nodes),
                               duration_format(run->walltime_s).text, run_nodes_asked(run),
                               duration_format(asked_walltime_s(run)).text));
    if (run_has_left_its_queue(run))
        strlist_take(
            &parts,
            xasprintf("the job went to the queue '%s', not '%s'%s", run->queue, run->asked_queue,
                      isnan(run->price_per_node_hour) ? "" : ", whose rate its cost still uses"));
    char *sentence = parts.count ? strlist_join(&parts, "; ") : NULL;
    strlist_release(&parts);
    return sentence;
}

void price_list_add(struct price_list *list, const char *provider, const char *queue,
                    const char *constraint, int gpus_per_node, const struct price *price)
{
    if (isnan(price->per_node_hour))
        return;
    struct listed_price *listed = ARRAY_ADD(list->items, list->count);
    *listed = (struct listed_price){xstrdup(provider), xstrdup(queue), xstrdup(constraint),
                                    gpus_per_node, *price};
    listed->price.currency = xstrdup(price->currency);
}

static int gpus_asked(const struct run *run)
{
    cJSON *provider = cJSON_Parse(text_or(run->destination, ""));
    const cJSON *gpus = json_member(provider, "gpus_per_node");
    int count = cJSON_IsNumber(gpus) ? gpus->valueint : 0;
    cJSON_Delete(provider);
    return count;
}

/* The file may name other nodes by now. A job without a queue used the default one, while an
 * import without one just does not say. */
static bool price_applies(const struct listed_price *price, const struct run *run)
{
    bool imported = run->kind == RUN_IMPORT;
    return text_equal(price->provider, run->provider) &&
           (text_equal(price->queue, run->queue) || (imported && !run->queue)) &&
           (text_equal(price->constraint, run->constraint) || (imported && !run->constraint)) &&
           (imported || price->gpus_per_node == gpus_asked(run));
}

const struct price *price_list_find(const struct price_list *list, const struct run *run)
{
    for (size_t i = 0; list && i < list->count; i++)
        if (price_applies(&list->items[i], run))
            return &list->items[i].price;
    return NULL;
}

void price_list_release(struct price_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].provider);
        free(list->items[i].queue);
        free(list->items[i].constraint);
        free(list->items[i].price.currency);
    }
    free(list->items);
    *list = (struct price_list){0};
}
