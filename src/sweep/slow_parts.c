/* Alerts for slow links and slow nodes. */
#include <inttypes.h>
#include <stdlib.h>

#include "alerts.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/report/gate.h"
#include "hpccompare/report/phrases.h"
#include "hpccompare/store/results.h"

/* One run's results, searched for one kind of slow part. */
struct slowness {
    enum event_kind kind;
    enum rule rule;
    const struct run *run;
    const struct results *results;
};

static bool can_show(enum rule rule, const struct result *result)
{
    return rule == RULE_SLOW_LINK ? result->pair_count > 0 : series_is_of_nodes(&result->key);
}

/* A suite may measure its nodes with several numbers of ranks, whose figures lie far apart. */
static const struct result *find_counterpart(const struct results *results,
                                             const struct result *like)
{
    const struct result *found = NULL;
    for (size_t i = 0; i < results->count; i++) {
        const struct result *result = &results->items[i];
        if (result->key.quantity != like->key.quantity ||
            !text_equal(result->key.variant, like->key.variant))
            continue;
        if (series_key_compare(&result->key, &like->key) == 0)
            return result;
        if (!found || result->key.processes == like->key.processes)
            found = result;
    }
    return found;
}

static bool names_part(const struct result *result, enum rule rule, const char *subject)
{
    struct culprits culprits = result_slow_parts(result, rule);
    bool is_named = false;
    for (size_t i = 0; i < culprits.count && !is_named; i++) {
        char *name = phrase_culprit(result, &culprits.items[i]);
        is_named = text_equal(name, subject);
        free(name);
    }
    free(culprits.items);
    return is_named;
}

/* then holds the results of the run that found the fault. */
static bool shows_recovery(const struct result *now, enum rule rule, const struct alert *alert,
                           const struct results *then)
{
    if (!verdict_is_trusted(now->verdict, now->mark) ||
        findings_get(&now->findings, RULE_TRUNCATED) || names_part(now, rule, alert->subject))
        return false;
    const struct result *before = find_counterpart(then, now);
    return !before || !result_is_still_slow(before, now, &alert->hosts);
}

/* Only one step of a suite may show the fault, so all must agree that it is gone. Returns one of
 * their results, or NULL. If the run that found it cannot be read, the alert stays. */
static const struct result *find_recovery(struct store *store, const struct slowness *slowness,
                                          const struct alert *alert)
{
    struct results then = {0};
    const struct result *proof = NULL;
    bool recovered = store_get_results(store, alert->run, &then, &(struct error){0}) == 0;
    for (size_t i = 0; i < slowness->results->count && recovered; i++) {
        const struct result *now = &slowness->results->items[i];
        if (!can_show(slowness->rule, now) || !text_equal(alert->variant, now->key.variant))
            continue;
        recovered = shows_recovery(now, slowness->rule, alert, &then);
        proof = now;
    }
    results_release(&then);
    return recovered ? proof : NULL;
}

static void clear_recovered(struct ledger *ledger, const struct slowness *slowness)
{
    const struct run *run = slowness->run;
    for (size_t i = 0; i < ledger->open.count; i++) {
        const struct alert *alert = &ledger->open.items[i];
        if (alert->kind != slowness->kind || !ledger_answers_for(ledger, run, alert) ||
            alert->run > run->id)
            continue;
        const struct result *proof = find_recovery(ledger->sweep->store, slowness, alert);
        if (!proof)
            continue;
        char *absent = alert_describe_absent(alert, proof);
        ledger_clear(ledger, alert, run->id,
                     xasprintf("%s of %s, found in run %" PRId64 ", is not in this run.%s",
                               event_kind_names[alert->kind], alert->subject, alert->run, absent));
        free(absent);
    }
}

static bool is_raised(const struct ledger *ledger, enum event_kind kind, const char *variant,
                      const char *subject)
{
    for (size_t i = 0; i < ledger->raised.count; i++) {
        const struct alert *alert = &ledger->raised.items[i];
        if (alert->kind == kind && text_equal(alert->subject, subject) &&
            text_equal(alert->variant, variant))
            return true;
    }
    return false;
}

static void raise_slow_parts(struct ledger *ledger, const struct slowness *slowness,
                             const struct result *result)
{
    const struct finding *finding = findings_get(&result->findings, slowness->rule);
    const enum event_kind kind = slowness->kind;
    const char *variant = result->key.variant;
    struct culprits culprits = result_slow_parts(result, slowness->rule);
    size_t fresh = 0;
    for (size_t i = 0; i < culprits.count; i++) {
        char *subject = phrase_culprit(result, &culprits.items[i]);
        if (!ledger_find(ledger, slowness->run, kind, variant, subject) &&
            !is_raised(ledger, kind, variant, subject)) {
            struct alert alert = {.kind = kind, .run = slowness->run->id};
            culprit_add_hosts(&culprits.items[i], result, &alert.hosts);
            ledger_raise(ledger, alert, variant, subject, finding->message);
            fresh++;
        }
        free(subject);
    }
    if (fresh > 0)
        ledger_announce(ledger, kind, slowness->run, variant, result_id(result).text,
                        xstrdup(finding->message));
    free(culprits.items);
}

static void review_slowness(struct ledger *ledger, const struct slowness *slowness)
{
    for (size_t i = 0; i < slowness->results->count; i++) {
        const struct result *result = &slowness->results->items[i];
        if (can_show(slowness->rule, result) && verdict_is_trusted(result->verdict, result->mark))
            raise_slow_parts(ledger, slowness, result);
    }
    if (slowness->run->state == RUN_COLLECTED)
        clear_recovered(ledger, slowness);
}

void slow_parts_review(struct ledger *ledger, const struct run *run, const struct results *results)
{
    review_slowness(ledger, &(struct slowness){EVENT_SLOW_LINK, RULE_SLOW_LINK, run, results});
    review_slowness(ledger, &(struct slowness){EVENT_SLOW_NODE, RULE_SLOW_NODE, run, results});
}
