/* Events for lasting changes for the worse, and alerts for sudden collapses. */
#include <inttypes.h>
#include <stdlib.h>

#include "alerts.h"
#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/report/phrases.h"
#include "hpccompare/store/sweeps.h"

/* Consumes the message. */
static struct event event_of_regression(const struct change *change, char *message)
{
    return (struct event){xasprintf("%s:regression", change->id),
                          EVENT_REGRESSION,
                          xstrdup(change->row->key.provider),
                          change->run,
                          message,
                          date_now()};
}

/* "latency (imb, Allreduce, 8 processes)": without the provider's name, which can be changed. */
static char *subject_of(const struct ranked_row *row, const struct metric *metric)
{
    struct result nameless = row->newest;
    nameless.key.provider = nameless.key.variant = NULL;
    char *series = phrase_series(&nameless), *subject = xasprintf("%s%s", metric->title, series);
    free(series);
    return subject;
}

static bool is_about(const struct alert *alert, const struct ranked_row *row, const char *subject)
{
    return alert->kind == EVENT_REGRESSION && text_equal(alert->subject, subject) &&
           text_equal(alert->variant, row->key.variant) && row_history_has(row, alert->run);
}

/* Several steps of one run can have the same subject, and a sound one must not clear the alert. */
static bool any_row_upholds(const struct comparison *comparison, const struct alert *alert,
                            const struct metric *metric)
{
    const struct ranked_table *table;
    bool upholds = false;
    for (size_t i = 0; (table = comparison_table_at(comparison, i)); i++)
        for (size_t k = 0; k < table->count && !upholds; k++) {
            struct change collapse = {0};
            char *subject = subject_of(&table->rows[k], metric);
            upholds = is_about(alert, &table->rows[k], subject) &&
                      row_find_collapse(&table->rows[k], metric, &collapse) &&
                      collapse.run == alert->run;
            free(collapse.id);
            free(subject);
        }
    return upholds;
}

/* The event has the key that the lasting change would get, so that it is not told again once that
 * is certain. A collapse that was cleared, by a run that has since been left out, needs a new one.
 */
static int raise_collapse(struct ledger *ledger, const struct change *collapse, const char *subject,
                          struct error *err)
{
    struct event event = event_of_regression(collapse, phrase_collapse(collapse));
    int64_t clearing;
    int rc = store_find_later_clearing(ledger->sweep->store, &event, &clearing, err);
    if (clearing) {
        char *key = xasprintf("%s:%" PRId64, event.key, clearing);
        free(event.key);
        event.key = key;
    }
    ledger_raise(ledger, (struct alert){.kind = EVENT_REGRESSION, .run = collapse->run},
                 collapse->row->key.variant, subject, event.message);
    events_take(&ledger->events, event);
    return rc;
}

/* is_seen has an entry for each open alert. */
static int review_collapse(struct ledger *ledger, const struct comparison *comparison,
                           const struct ranked_row *row, const struct metric *metric, bool *is_seen,
                           struct error *err)
{
    struct change collapse;
    bool has_collapsed = row_find_collapse(row, metric, &collapse), is_known = false;
    char *subject = subject_of(row, metric);
    for (size_t i = 0; i < ledger->open.count; i++) {
        const struct alert *alert = &ledger->open.items[i];
        if (!is_about(alert, row, subject))
            continue;
        is_seen[i] = true;
        if (has_collapsed && alert->run == collapse.run)
            is_known = true;
        else if (!ledger->is_closed[i] && !any_row_upholds(comparison, alert, metric))
            ledger_clear(ledger, alert, row->newest.run,
                         phrase_collapse_end(row, metric, alert->run));
    }
    int rc = has_collapsed && !is_known ? raise_collapse(ledger, &collapse, subject, err) : 0;
    free(collapse.id);
    free(subject);
    return rc;
}

static int review_collapses(struct ledger *ledger, const struct comparison *comparison,
                            struct error *err)
{
    const struct ranked_table *table;
    bool *is_seen = xcalloc(ledger->open.count, sizeof *is_seen);
    int rc = 0;
    for (size_t i = 0; (table = comparison_table_at(comparison, i)); i++)
        for (size_t k = 0; k < table->count; k++)
            for (size_t m = 0; m < table->rows[k].figure_count && rc == 0; m++)
                rc = review_collapse(ledger, comparison, &table->rows[k],
                                     table->rows[k].figures[m].metric, is_seen, err);
    for (size_t i = 0; i < ledger->open.count; i++) {
        const struct alert *alert = &ledger->open.items[i];
        if (alert->kind == EVENT_REGRESSION && !is_seen[i])
            ledger_clear(ledger, alert, alert->run,
                         alert_sentence(alert, "no longer counts: its run was left out."));
    }
    free(is_seen);
    return rc;
}

int regressions_review(struct ledger *ledger, const struct comparison *comparison,
                       struct error *err)
{
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        if (change->regression && !row_is_retired(change->row) &&
            comparison_newest_change(comparison, change) == change)
            events_take(&ledger->events, event_of_regression(change, phrase_change(change)));
    }
    return review_collapses(ledger, comparison, err);
}
