/* Finds what people must hear of. It reads the database rather than this process's memory, so what
 * a killed sweep or another command collected is not missed. */
#include <inttypes.h>
#include <stdlib.h>

#include "alerts.h"
#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/report/phrases.h"
#include "hpccompare/store/results.h"
#include "hpccompare/store/sweeps.h"

static void add_run_event(struct events *events, enum event_kind kind, const struct run *run,
                          char *message)
{
    events_take(events, (struct event){xasprintf("%s:%s", run->token, event_kind_names[kind]), kind,
                                       xstrdup(run->provider), run->id, message, date_now()});
}

static int review_alerts(struct sweep *sweep, struct run *run, const struct results *results,
                         struct error *err)
{
    struct ledger ledger;
    int rc = ledger_open(&ledger, sweep, err);
    if (rc == 0)
        rc = requirements_review(&ledger, run, results, err);
    slow_parts_review(&ledger, run, results);
    return ledger_close(&ledger, rc, err);
}

/* Whoever has heard of an outage is waiting to hear of its end. */
static int review_recovery(struct store *store, const struct run *run, struct events *events,
                           struct error *err)
{
    struct outage outage = {0};
    if (run->state == RUN_COLLECTED && store_outage_before(store, run, &outage, err) < 0)
        return -1;
    if (!outage.event)
        return 0;
    char *message = xasprintf("results are arriving again, after the trouble first reported on %s.",
                              date_format_day(outage.told_at).text);
    events_take(events,
                (struct event){xasprintf("outage-%" PRId64 ":cleared", outage.event), EVENT_CLEARED,
                               xstrdup(run->provider), run->id, message, date_now()});
    return 0;
}

static int review_results(struct sweep *sweep, struct run *run, struct events *events,
                          struct error *err)
{
    struct results results = {0};
    const struct result *first = NULL;
    size_t count = 0;
    int rc = store_get_results(sweep->store, run->id, &results, err);
    for (size_t i = 0; i < results.count; i++) {
        const struct result *result = &results.items[i];
        bool explained = run->state != RUN_COLLECTED && !result_has_data(result);
        if (result_is_alarming(result) && result->mark == MARK_NONE && !explained && count++ == 0)
            first = result;
    }
    const struct finding *finding = first ? findings_gravest(&first->findings) : NULL;
    if (finding)
        add_run_event(events, EVENT_SUSPECT, run,
                      xasprintf("%zu of %zu results cannot be trusted; %s is %s (%s): %s", count,
                                results.count, result_id(first).text, verdict_names[first->verdict],
                                rule_names[finding->rule], finding->message));
    if (rc == 0)
        rc = store_mark_reviewed(sweep->store, run->id, err);
    if (rc > 0)
        rc = review_alerts(sweep, run, &results, err) < 0
                 ? -1
                 : review_recovery(sweep->store, run, events, err);
    results_release(&results);
    return rc;
}

static int review_watched(struct sweep *sweep, struct error *err)
{
    struct store *store = sweep->store;
    struct runs runs = {0};
    struct events events = {0};
    struct ledger ledger;
    int rc = ledger_open(&ledger, sweep, err);
    ledger_clear_unwatched(&ledger);
    rc = ledger_close(&ledger, rc, err);
    if (rc == 0)
        rc = store_list_runs(store, &(struct run_filter){.swept = true}, &runs, err);
    for (size_t i = 0; i < runs.count && rc == 0; i++) {
        struct run *run = &runs.items[i];
        bool no_news = run->cancel_reason == REASON_CANCELLED || run->reason == REASON_ABANDONED ||
                       run->reason == REASON_ELSEWHERE;
        if (bill_has_grown(run))
            events_take(&events, (struct event){xasprintf("%s:larger", run->token), EVENT_FAILURE,
                                                xstrdup(run->provider), run->id,
                                                bill_describe_change(run), date_now()});
        if (run_is_pending(run) || no_news)
            continue;
        if (run->state != RUN_COLLECTED)
            add_run_event(&events, EVENT_FAILURE, run,
                          xasprintf("%s (%s): %s", run_state_names[run->state],
                                    run_reason_names[run->reason], text_or(run->detail, "")));
        rc = review_results(sweep, run, &events, err);
    }
    if (rc == 0)
        rc = store_add_events(store, &events, err);
    events_release(&events);
    runs_release(&runs);
    return rc < 0 ? -1 : store_unwatch_settled(store, err);
}

int review_runs(struct sweep *sweep, struct error *err)
{
    if (store_begin(sweep->store, err) < 0)
        return -1;
    return store_end(sweep->store, review_watched(sweep, err), err);
}

int review_changes(struct sweep *sweep, const struct comparison *comparison, struct error *err)
{
    struct ledger ledger;
    if (store_begin(sweep->store, err) < 0)
        return -1;
    int rc = ledger_open(&ledger, sweep, err);
    if (rc == 0)
        rc = regressions_review(&ledger, comparison, err);
    return store_end(sweep->store, ledger_close(&ledger, rc, err), err);
}

/* A provider that is swept weekly is not silent on the six days between. */
static int64_t allowed_silence_s(const struct sweep *sweep, const char *provider)
{
    int64_t every_s = 0;
    for (size_t i = 0; i < sweep->target_count; i++) {
        const struct target *target = &sweep->targets[i];
        if (text_equal(target->provider.name, provider) && (!every_s || target->every_s < every_s))
            every_s = target->every_s;
    }
    return sweep->options->config->sweep.silence_s +
           (every_s > SECONDS_PER_DAY ? every_s - SECONDS_PER_DAY : 0);
}

static int review_silence(struct sweep *sweep, const struct run *run, struct error *err)
{
    struct provider_past past;
    if (store_provider_past(sweep->store, run->provider, (struct job_kind){0}, &past, err) < 0)
        return -1;
    int64_t silent_s = date_now() - (past.last_result_at ? past.last_result_at : past.first_run_at);
    if (silent_s < allowed_silence_s(sweep, run->provider))
        return 0;
    char *message =
        xasprintf("no result for %s; this run is %s%s%s", duration_format(silent_s).text,
                  run_state_names[run->state], run->detail ? ": " : "", text_or(run->detail, ""));
    sweep_add_problem(sweep, EVENT_SILENCE, run->provider, run->id, "silence", message);
    free(message);
    return 0;
}

int review_waiting(struct sweep *sweep, bool *pending, struct error *err)
{
    struct runs runs = {0};
    int rc = store_list_runs(sweep->store, &(struct run_filter){.pending = true}, &runs, err);
    *pending = runs.count > 0;
    for (size_t i = 0; i < runs.count && rc == 0; i++)
        if (!run_is_held(&runs.items[i]))
            rc = review_silence(sweep, &runs.items[i], err);
    runs_release(&runs);
    return rc;
}
