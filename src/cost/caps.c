/* Spending caps, checked against the worst case before anything is submitted. */
#include <math.h>
#include <time.h>

#include "hpccompare/base/text.h"
#include "hpccompare/cost/cost.h"

static bool is_capped(struct spending cap)
{
    return !isnan(cap.money) || !isnan(cap.node_hours);
}

int64_t caps_month_start(const struct caps *caps, int64_t now)
{
    if (!is_capped(caps->per_month))
        return 0;
    struct tm fields;
    gmtime_r(&(time_t){(time_t)now}, &fields);
    return (int64_t)timegm(
        &(struct tm){.tm_year = fields.tm_year, .tm_mon = fields.tm_mon, .tm_mday = 1});
}

static int check_price(const struct caps *caps, const struct run *run, struct error *err)
{
    if (isnan(caps->per_sweep.money) && isnan(caps->per_month.money))
        return 0;
    if (run->rate_doubt)
        return error_set(err, ERROR_USAGE,
                         "config.json caps money, and the price of '%s' is unknown: %s; give these "
                         "nodes a provider file with their own \"price\"",
                         run->provider, run->rate_doubt);
    if (isnan(run->cost))
        return error_set(err, ERROR_USAGE,
                         "config.json caps money, and '%s' names no price; add one, with "
                         "\"per_node_hour\": 0 if it is free",
                         run->provider);
    if (run->cost > 0 && !currency_equal(run->currency, caps->currency))
        return error_set(err, ERROR_USAGE,
                         "config.json caps money in %s, and '%s' is priced in %s; currencies are "
                         "never converted",
                         caps->currency, run->provider, text_or(run->currency, "none"));
    return 0;
}

int caps_count_run(const struct caps *caps, const struct run *run, const char *resizer,
                   struct spending *wanted, struct error *err)
{
    if (check_price(caps, run, err) < 0)
        return -1;
    if (resizer && (is_capped(caps->per_sweep) || is_capped(caps->per_month)))
        return error_set(
            err, ERROR_USAGE,
            "config.json caps spending, and '%s' in the scheduler_args or template of '%s' hides "
            "the job's size; use \"nodes\" and \"walltime\" instead",
            resizer, run->provider);
    wanted->money += isnan(run->cost) ? 0 : run->cost;
    wanted->node_hours += run->node_hours;
    return 0;
}

static int check_amount(const char *period, double cap, double spent, double wanted,
                        const char *unit, struct error *err)
{
    if (wanted > 0 && spent + wanted > cap + 1e-9) /* False if there is no cap, which is NaN. */
        return error_set(err, ERROR_USAGE,
                         "the cap of %g %s per %s in config.json would be passed: %.4g spent or "
                         "reserved, and this could cost %.4g",
                         cap, unit, period, spent, wanted);
    return 0;
}

static int check_cap(const struct caps *caps, const char *period, struct spending cap,
                     struct spending spent, struct spending wanted, struct error *err)
{
    if (check_amount(period, cap.money, spent.money, wanted.money, caps->currency, err) < 0)
        return -1;
    return check_amount(period, cap.node_hours, spent.node_hours, wanted.node_hours, "node-hours",
                        err);
}

int caps_check_month(const struct caps *caps, struct spending this_month, struct spending wanted,
                     struct error *err)
{
    return check_cap(caps, "month", caps->per_month, this_month, wanted, err);
}

int budget_reserve(struct budget *budget, struct spending this_month, struct spending wanted,
                   struct error *err)
{
    const struct caps *caps = budget->caps;
    if (check_cap(caps, "sweep", caps->per_sweep, budget->reserved, wanted, err) < 0 ||
        caps_check_month(caps, this_month, wanted, err) < 0)
        return -1;
    budget->reserved.money += wanted.money;
    budget->reserved.node_hours += wanted.node_hours;
    return 0;
}
