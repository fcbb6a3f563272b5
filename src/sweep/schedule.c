/* Which providers a sweep submits to, and when. */
#include <stdlib.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/scheduler/scheduler.h"
#include "hpccompare/store/sweeps.h"
#include "state.h"

enum {
    CLOCK_TOLERANCE_S = 10 * SECONDS_PER_MINUTE /* between machines that share a database */
};

static int add_target(struct sweep *sweep, const char *name, bool named,
                      const struct sweep_choice *choice, struct error *err)
{
    struct target target = {.named = named, .nodes = choice->nodes, .every_s = choice->every_s};
    if (provider_load(scheduler_kinds, sweep->options->config_dir, name,
                      &(struct provider_overrides){.nodes = choice->nodes}, &target.provider,
                      err) < 0) {
        provider_release(&target.provider);
        return -1;
    }
    target.suite = xstrdup(text_or(choice->suite, DEFAULT_SUITE));
    *ARRAY_ADD(sweep->targets, sweep->target_count) = target;
    return 0;
}

static int load_target(struct sweep *sweep, const char *name, bool named, struct error *err)
{
    struct provider provider = {0};
    int rc = provider_load(scheduler_kinds, sweep->options->config_dir, name, NULL, &provider, err);
    for (size_t i = 0; i < provider.sweep_count && rc == 0; i++)
        rc = add_target(sweep, name, named, &provider.sweeps[i], err);
    if (rc == 0 && named && provider.sweep_count == 0)
        rc = add_target(sweep, name, true, &(struct sweep_choice){.every_s = SECONDS_PER_DAY}, err);
    provider_release(&provider);
    return rc;
}

int schedule_load_targets(struct sweep *sweep, struct error *err)
{
    const struct strlist *named = sweep->options->named;
    for (size_t i = 0; i < named->count; i++)
        if (load_target(sweep, named->items[i], true, err) < 0)
            return -1;
    struct strlist own = {0};
    if (named->count == 0 && provider_list_own(sweep->options->config_dir, &own, err) < 0)
        return -1;
    for (size_t i = 0; i < own.count;
         i++) /* One broken file must not stop the others for a year. */
        if (load_target(sweep, own.items[i], false, err) < 0)
            sweep_add_problem(sweep, EVENT_FAILURE, own.items[i], 0, "file", err->text);
    strlist_release(&own);
    return 0;
}

/* A daily provider is due 18 hours after its last job, so that a sweep that starts a little early
 * does not skip a night. */
static bool is_due(const struct target *target, int64_t last_attempt_at)
{
    int64_t slack_s =
        target->every_s / 4 < 6 * SECONDS_PER_HOUR ? target->every_s / 4 : 6 * SECONDS_PER_HOUR;
    return date_now() - last_attempt_at >= target->every_s - slack_s;
}

/* Waiting for such a date would stop the provider's sweeps until then. The next job's date takes
 * its place, so this makes one job and no more. */
static bool is_in_the_future(int64_t last_attempt_at)
{
    return last_attempt_at > date_now() + CLOCK_TOLERANCE_S;
}

static void mention_wrong_date(struct sweep *sweep, const char *provider, int64_t last_attempt_at)
{
    if (!is_in_the_future(last_attempt_at))
        return;
    char *notice = xasprintf("%s: its last job is dated %s, in the future, so it counts as due; "
                             "the clock was wrong then, or is now",
                             provider, date_format(last_attempt_at).text);
    log_line(&sweep->log, "%s", notice);
    strlist_take(sweep->notices, notice);
}

/* Sets *retry_of if the newest job was preempted and has tries left. */
static int find_retry(struct sweep *sweep, const struct target *target, int64_t *retry_of,
                      struct error *err)
{
    int allowed = sweep->options->config->sweep.preemption_retries, used = 0;
    const struct run_filter filter = {
        .provider = target->provider.name, .own_jobs = true, .newest = allowed + 1};
    struct runs runs = {0};
    int rc = store_list_runs(sweep->store, &filter, &runs, err);
    for (size_t i = runs.count; i > 0 && runs.items[i - 1].retry_of; i--)
        used++;
    const struct run *newest = runs.count ? &runs.items[runs.count - 1] : NULL;
    if (newest && newest->reason == REASON_PREEMPTED && used < allowed &&
        sweep_find_target(sweep, newest->provider, newest->suite, run_nodes_asked(newest)) ==
            target &&
        text_equal(text_or(newest->asked_queue, newest->queue), target->provider.queue) &&
        newest->id != target->retried_run)
        *retry_of = newest->id;
    runs_release(&runs);
    return rc;
}

/* The job that a provider gets next. */
struct choice {
    struct target *target; /* NULL for none */
    int64_t retry_of;
    int64_t last_attempt_at;
};

static void pass_over(struct sweep *sweep, struct target *target, const char *why)
{
    target->decided = true;
    if (target->provider.sweep_count > 1)
        log_line(&sweep->log, "%s: suite %s skipped: %s", target->provider.name, target->suite,
                 why);
    else
        log_line(&sweep->log, "%s: skipped: %s", target->provider.name, why);
}

/* A provider's jobs go one after another, so that they never measure each other. The one that is
 * longest overdue goes first, or a slow queue could keep the last entry from ever running. */
static int consider(struct sweep *sweep, struct target *target, bool has_submitted,
                    struct choice *choice, struct error *err)
{
    const struct provider *provider = &target->provider;
    struct provider_past past;
    int64_t retry_of = 0;
    if (target->decided && sweep->options->config->sweep.preemption_retries == 0)
        return 0;
    if (store_provider_past(sweep->store, provider->name,
                            (struct job_kind){target->suite, provider->queue, target->nodes}, &past,
                            err) < 0)
        return -1;
    if (past.oldest_pending_at) {
        if (!target->decided && !has_submitted)
            pass_over(sweep, target, "its last job is still pending");
        return 0;
    }
    bool is_wanted = !target->decided && (target->named || is_due(target, past.last_attempt_at) ||
                                          is_in_the_future(past.last_attempt_at));
    if (!is_wanted && find_retry(sweep, target, &retry_of, err) < 0)
        return -1;
    if (retry_of)
        *choice = (struct choice){target, retry_of, 0};
    else if (!is_wanted && !target->decided)
        pass_over(sweep, target, "not due yet (--provider would submit now)");
    else if (is_wanted &&
             (!choice->target || past.last_attempt_at + target->every_s <
                                     choice->last_attempt_at + choice->target->every_s))
        *choice = (struct choice){target, 0, past.last_attempt_at};
    return 0;
}

static int choose(struct sweep *sweep, const char *provider, struct choice *choice,
                  struct error *err)
{
    bool has_submitted = false;
    for (size_t i = 0; i < sweep->target_count; i++)
        has_submitted |=
            text_equal(sweep->targets[i].provider.name, provider) && sweep->targets[i].was_chosen;
    for (size_t i = 0; i < sweep->target_count; i++)
        if (text_equal(sweep->targets[i].provider.name, provider) &&
            consider(sweep, &sweep->targets[i], has_submitted, choice, err) < 0)
            return -1;
    return 0;
}

static int order_next(struct sweep *sweep, const char *provider, struct choice *choice,
                      struct orders *orders, struct error *err)
{
    if (choose(sweep, provider, choice, err) < 0) {
        choice->target = NULL;
        return -1;
    }
    struct target *target = choice->target;
    if (!target)
        return 0;
    target->decided = target->was_chosen = true;
    target->retried_run = choice->retry_of;
    mention_wrong_date(sweep, provider, choice->last_attempt_at);
    if (orders_add(orders, sweep->options->config_dir, &target->provider, target->suite, err) < 0)
        return -1;
    orders->items[0].run.retry_of = choice->retry_of;
    for (size_t i = 0; i < orders->items[0].warning_count; i++)
        log_line(&sweep->log, "%s: %s", provider, orders->items[0].warnings[i].text);
    if (orders_store(sweep->store, orders, &sweep->budget, err) < 0)
        return -1;
    return store_watch_pending(sweep->store, err);
}

static void report_refusal(struct sweep *sweep, const char *provider, const struct target *target,
                           struct error *err)
{
    bool is_one_of_several = target && target->provider.sweep_count > 1;
    char *what = is_one_of_several ? xasprintf("order %s %d", target->suite, target->nodes)
                                   : xstrdup("order");
    if (is_one_of_several)
        error_record_context(err, "suite %s", target->suite);
    sweep_add_problem(sweep, EVENT_FAILURE, provider, 0, what, err->text);
    free(what);
}

/* A job that is refused, as by a cap, gives way to the provider's next. */
void schedule_replenish(struct runner_hooks *hooks, const char *provider, struct run_ids *added)
{
    struct sweep *sweep = (struct sweep *)hooks;
    struct choice choice;
    do {
        struct orders orders = {0};
        struct error err;
        choice = (struct choice){0};
        /* One transaction, so that a submit command cannot slip in between the look and the order.
         */
        if (store_begin(sweep->store, &err) < 0 ||
            store_end(sweep->store, order_next(sweep, provider, &choice, &orders, &err), &err) < 0)
            report_refusal(sweep, provider, choice.target, &err);
        else if (orders.count > 0)
            run_ids_add(added, orders.items[0].run.id);
        orders_release(&orders);
    } while (choice.target && added->count == 0);
}
