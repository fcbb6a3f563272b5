/* The ledger of alerts: which are open, which runs answer for them, and their events. */
#include "alerts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/hash.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/store/sweeps.h"

enum {
    MOST_NAMED = 8
};

int ledger_open(struct ledger *ledger, struct sweep *sweep, struct error *err)
{
    *ledger = (struct ledger){.sweep = sweep};
    int rc = store_get_alerts(sweep->store, NULL, &ledger->open, err);
    ledger->is_closed = xcalloc(ledger->open.count, sizeof *ledger->is_closed);
    return rc;
}

int ledger_close(struct ledger *ledger, int rc, struct error *err)
{
    struct store *store = ledger->sweep->store;
    for (size_t i = 0; i < ledger->open.count && rc == 0; i++)
        if (ledger->is_closed[i])
            rc = store_remove_alert(store, ledger->open.items[i].id, err);
    if (rc == 0)
        rc = store_add_alerts(store, &ledger->raised, err);
    if (rc == 0)
        rc = store_add_events(store, &ledger->events, err);
    events_release(&ledger->events);
    alerts_release(&ledger->raised);
    alerts_release(&ledger->open);
    free(ledger->is_closed);
    return rc;
}

void ledger_raise(struct ledger *ledger, struct alert alert, const char *variant,
                  const char *subject, const char *message)
{
    alert.variant = xstrdup(variant);
    alert.subject = xstrdup(subject);
    alert.message = xstrdup(message);
    *ARRAY_ADD(ledger->raised.items, ledger->raised.count) = alert;
}

/* Consumes the message. */
static struct event event_of_clearing(const struct alert *alert, int64_t run, char *message)
{
    return (struct event){xasprintf("alert-%" PRId64 ":cleared", alert->id),
                          EVENT_CLEARED,
                          xstrdup(alert->provider),
                          run,
                          message,
                          date_now()};
}

void ledger_clear(struct ledger *ledger, const struct alert *alert, int64_t run, char *message)
{
    ledger->is_closed[alert - ledger->open.items] = true;
    events_take(&ledger->events, event_of_clearing(alert, run, message));
}

void ledger_announce(struct ledger *ledger, enum event_kind kind, const struct run *run,
                     const char *variant, const char *subject, char *message)
{
    char *about = xasprintf("%s\n%s", variant, subject);
    char *key = xasprintf("%s:%s:%.8s", run->token, event_kind_names[kind],
                          hash_sha256(about, strlen(about)).hex);
    bool is_plain = text_equal(variant, DEFAULT_VARIANT);
    events_take(
        &ledger->events,
        (struct event){key, kind, xstrdup(run->provider), run->id,
                       is_plain ? xstrdup(message) : xasprintf("variant %s: %s", variant, message),
                       date_now()});
    free(message);
    free(about);
}

/* A nightly job on four nodes cannot clear what the weekly one on all of them has found. */
bool ledger_answers_for(const struct ledger *ledger, const struct run *run,
                        const struct alert *alert)
{
    if (ledger->is_closed[alert - ledger->open.items] || alert->kind == EVENT_REGRESSION ||
        !text_equal(alert->provider, run->provider) || !text_equal(alert->suite, run->suite) ||
        !text_equal(alert->queue, text_or(run->asked_queue, run->queue)))
        return false;
    const struct target *own =
        sweep_find_target(ledger->sweep, run->provider, run->suite, run_nodes_asked(run));
    if (!own)
        return alert->nodes == run_nodes_asked(run);
    return own == sweep_find_target(ledger->sweep, run->provider, run->suite, alert->nodes);
}

const struct alert *ledger_find(const struct ledger *ledger, const struct run *run,
                                enum event_kind kind, const char *variant, const char *subject)
{
    for (size_t i = 0; i < ledger->open.count; i++) {
        const struct alert *alert = &ledger->open.items[i];
        if (alert->kind == kind && text_equal(alert->subject, subject) &&
            text_equal(alert->variant, variant) && ledger_answers_for(ledger, run, alert))
            return alert;
    }
    return NULL;
}

char *alert_sentence(const struct alert *alert, const char *words)
{
    struct text text;
    FILE *out = text_open(&text);
    if (alert->kind == EVENT_REGRESSION)
        fprintf(out, "the collapse in %s", alert->subject);
    else
        fprintf(out, "%s of %s", event_kind_names[alert->kind], alert->subject);
    if (alert->variant && !text_equal(alert->variant, DEFAULT_VARIANT))
        fprintf(out, " (variant %s)", alert->variant);
    fprintf(out, " %s", words);
    return text_close(&text);
}

char *alert_describe_absent(const struct alert *alert, const struct result *result)
{
    struct strlist present = hosts_names(&result->hosts), absent = {0};
    for (size_t i = 0; i < alert->hosts.count; i++)
        if (!strlist_has(&present, alert->hosts.items[i]))
            strlist_add(&absent, alert->hosts.items[i]);
    char *names = strlist_in_words(&absent, MOST_NAMED);
    char *words =
        absent.count
            ? xasprintf(" But this run had other nodes, so %s may still be at fault.", names)
            : xstrdup("");
    free(names);
    strlist_release(&absent);
    strlist_release(&present);
    return words;
}

/* A sweep of named providers knows nothing of the others, and none knows a file that is broken. */
static bool is_known(const struct sweep *sweep, const char *provider)
{
    const struct strlist *named = sweep->options->named;
    for (size_t i = 0; i < sweep->problems.count; i++)
        if (text_equal(sweep->problems.items[i].provider, provider))
            return false;
    return named->count == 0 || strlist_has(named, provider);
}

static bool is_watched(const struct sweep *sweep, const struct alert *alert)
{
    const struct target *target =
        sweep_find_target(sweep, alert->provider, alert->suite, alert->nodes);
    for (size_t i = 0; target && i < target->provider.variant_count; i++)
        if (text_equal(target->provider.variants[i].name, alert->variant))
            return text_equal(alert->queue, target->provider.queue);
    return false;
}

void ledger_clear_unwatched(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->open.count; i++) {
        const struct alert *alert = &ledger->open.items[i];
        if (alert->kind != EVENT_REGRESSION && is_known(ledger->sweep, alert->provider) &&
            !is_watched(ledger->sweep, alert))
            ledger_clear(ledger, alert, alert->run,
                         alert_sentence(alert, "is no longer watched, as the sweep runs no such "
                                               "job. It may still hold."));
    }
}

int sweep_withdraw_alerts(struct store *store, const struct runs *runs, struct error *err)
{
    struct events cleared = {0};
    struct alerts open = {0};
    int rc = store_get_alerts(store, NULL, &open, err);
    for (size_t i = 0; i < open.count && rc == 0; i++) {
        const struct alert *alert = &open.items[i];
        for (size_t k = 0; k < runs->count; k++) {
            if (runs->items[k].id != alert->run)
                continue;
            char *words = xasprintf("is withdrawn, as run %" PRId64
                                    ", which found it, was forgotten. It may still hold.",
                                    alert->run);
            events_take(&cleared, event_of_clearing(alert, 0, alert_sentence(alert, words)));
            free(words);
        }
    }
    if (rc == 0)
        rc = store_add_events(store, &cleared, err);
    events_release(&cleared);
    alerts_release(&open);
    return rc;
}
