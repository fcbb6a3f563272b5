/* The queries of sweeps and caps: spending, each provider's past, events and alerts. */
#include "hpccompare/store/sweeps.h"

#include <stdlib.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "statement.h"

int store_spent_since(struct store *store, int64_t since, const char *currency, int64_t sending,
                      struct spending *spent, struct error *err)
{
    struct statement query;
    statement_open(&query, store,
                   "SELECT total(CASE WHEN currency = ?1 COLLATE NOCASE THEN cost END),"
                   " total(node_hours) FROM (SELECT cost, currency, node_hours FROM runs"
                   "  WHERE kind = 'job' AND NOT merged"
                   "  AND (ended_at >= ?2 OR created_at BETWEEN ?2 AND ?4 OR " RUN_IS_PENDING ")"
                   "  AND (?3 IS NULL OR id < ?3 OR id > ?3 AND state != 'planned')"
                   " UNION ALL SELECT cost, currency, node_hours FROM forgotten_spending"
                   "  WHERE ended_at >= ?2)");
    bind_text(&query, currency);
    bind_int(&query, since);
    bind_nonzero(&query, sending);
    /* A run created later than this is from a clock that was ahead. */
    bind_int(&query, date_now() + SECONDS_PER_DAY);
    if (statement_row(&query)) {
        spent->money = column_real(&query);
        spent->node_hours = column_real(&query);
    }
    return statement_close(&query, err);
}

int store_provider_past(struct store *store, const char *provider, struct job_kind kind,
                        struct provider_past *past, struct error *err)
{
    struct statement query;
    *past = (struct provider_past){0};
    statement_open(&query, store,
                   "SELECT (SELECT created_at FROM runs WHERE provider = ?3 AND kind = 'job'"
                   "  AND NOT merged AND suite = ?1 AND coalesce(asked_queue, queue) IS ?2"
                   "  AND (?5 IS NULL OR coalesce(asked_nodes, nodes) = ?5)"
                   "  AND (submitted_at IS NOT NULL AND reason IS NOT 'unreachable'"
                   "   OR reason = 'authentication') ORDER BY id DESC LIMIT 1),"
                   " max(CASE WHEN state = 'collected' AND date <= ?4 THEN date END),"
                   " min(created_at), min(CASE WHEN " RUN_IS_PENDING " THEN created_at END)"
                   " FROM runs WHERE provider = ?3 AND kind = 'job' AND NOT merged");
    bind_text(&query, kind.suite);
    bind_text(&query, kind.queue);
    bind_text(&query, provider);
    bind_int(&query, date_now() + SECONDS_PER_DAY);
    bind_nonzero(&query, kind.nodes);
    if (statement_row(&query)) {
        past->last_attempt_at = column_int(&query);
        past->last_result_at = column_int(&query);
        past->first_run_at = column_int(&query);
        past->oldest_pending_at = column_int(&query);
    }
    return statement_close(&query, err);
}

int store_outage_before(struct store *store, const struct run *run, struct outage *outage,
                        struct error *err)
{
    struct statement query;
    *outage = (struct outage){0};
    statement_open(&query, store,
                   "SELECT events.id, events.date FROM events JOIN runs ON runs.id = run_id"
                   " WHERE runs.provider = ?1 AND run_id <= ?2 AND run_id > (SELECT"
                   "  coalesce(max(id), 0) FROM runs WHERE provider = ?1 AND id < ?2"
                   "  AND kind = 'job' AND NOT merged AND state = 'collected')"
                   " AND (events.kind = 'silence' OR instr(key, ':" PROBLEM_OF_RUN ":')"
                   "  OR reason IN ('unreachable', 'authentication', 'needs-login'))"
                   " ORDER BY events.id LIMIT 1");
    bind_text(&query, run->provider);
    bind_int(&query, run->id);
    if (statement_row(&query)) {
        outage->event = column_int(&query);
        outage->told_at = column_int(&query);
    }
    return statement_close(&query, err);
}

int store_watch_pending(struct store *store, struct error *err)
{
    return store_execute(
        store,
        "INSERT OR IGNORE INTO sweep_runs (run_id) SELECT id FROM runs WHERE " RUN_IS_PENDING, err);
}

int store_unwatch_settled(struct store *store, struct error *err)
{
    return store_execute(store,
                         "DELETE FROM sweep_runs WHERE NOT EXISTS (SELECT * FROM runs"
                         " WHERE id = run_id AND (cleanup_pending OR " RUN_IS_PENDING "))",
                         err);
}

int store_add_events(struct store *store, const struct events *events, struct error *err)
{
    struct statement insert;
    statement_open(&insert, store,
                   "INSERT OR IGNORE INTO events (key, kind, provider, run_id, message, date)"
                   " VALUES (?, ?, ?, ?, ?, ?)");
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        bind_text(&insert, event->key);
        bind_text(&insert, event_kind_names[event->kind]);
        bind_text(&insert, event->provider);
        bind_nonzero(&insert, event->run);
        bind_text(&insert, event->message);
        bind_int(&insert, event->date);
        statement_again(&insert);
    }
    return statement_close(&insert, err);
}

int store_find_later_clearing(struct store *store, const struct event *event, int64_t *number,
                              struct error *err)
{
    struct statement query;
    statement_open(&query, store,
                   "SELECT max(later.id) FROM events told JOIN events later ON later.id > told.id"
                   " WHERE told.key = ? AND later.kind = ?"
                   " AND later.provider IN (told.provider, ?)");
    bind_text(&query, event->key);
    bind_text(&query, event_kind_names[EVENT_CLEARED]);
    bind_text(&query, event->provider);
    *number = statement_row(&query) ? column_int(&query) : 0;
    return statement_close(&query, err);
}

int store_unsent_events(struct store *store, enum event_channel channel, int limit,
                        struct events *events, struct error *err)
{
    struct statement query;
    statement_open(&query, store,
                   "SELECT key, kind, provider, run_id, message, date FROM events"
                   " WHERE NOT CASE WHEN ? THEN printed ELSE delivered END ORDER BY id LIMIT ?");
    bind_int(&query, channel == CHANNEL_PRINTED);
    bind_int(&query, limit);
    while (statement_row(&query)) {
        struct event event = {.key = column_text(&query)};
        event.kind = (enum event_kind)column_name(&query, event_kind_names);
        event.provider = column_text(&query);
        event.run = column_int(&query);
        event.message = column_text(&query);
        event.date = column_int(&query);
        events_take(events, event);
    }
    return statement_close(&query, err);
}

int store_set_events_sent(struct store *store, enum event_channel channel,
                          const struct events *events, struct error *err)
{
    if (store_begin(store, err) < 0)
        return -1;
    struct statement update;
    statement_open(&update, store,
                   channel == CHANNEL_PRINTED ? "UPDATE events SET printed = 1 WHERE key = ?"
                                              : "UPDATE events SET delivered = 1 WHERE key = ?");
    for (size_t i = 0; i < events->count; i++) {
        bind_text(&update, events->items[i].key);
        statement_again(&update);
    }
    return store_end(store, statement_close(&update, err), err);
}

int store_mark_reviewed(struct store *store, int64_t run_id, struct error *err)
{
    struct statement update;
    statement_open(&update, store,
                   "UPDATE sweep_runs SET reviewed = 1 WHERE run_id = ? AND NOT reviewed");
    bind_int(&update, run_id);
    return statement_run(&update, err);
}

int store_get_alerts(struct store *store, const struct strlist *providers, struct alerts *alerts,
                     struct error *err)
{
    struct statement query;
    statement_open(
        &query, store,
        "SELECT alerts.id, alerts.kind, provider, run_id, variant, subject, unproven,"
        " hosts, message, coalesce(asked_queue, queue), suite, coalesce(asked_nodes, nodes), date"
        " FROM alerts JOIN runs ON runs.id = run_id ORDER BY alerts.id");
    while (statement_row(&query)) {
        int64_t id = column_int(&query);
        enum event_kind kind = (enum event_kind)column_name(&query, event_kind_names);
        const char *provider = column_peek(&query);
        if (statement_forget_word(&query) ||
            (providers && providers->count && !strlist_has(providers, provider)))
            continue;
        struct alert *alert = ARRAY_ADD(alerts->items, alerts->count);
        *alert = (struct alert){.id = id, .kind = kind, .run = column_int(&query)};
        alert->variant = column_text(&query);
        alert->subject = column_text(&query);
        alert->is_unproven = column_int(&query) != 0;
        alert->hosts = strlist_split(column_peek(&query), "\n");
        alert->message = column_text(&query);
        alert->provider = xstrdup(provider);
        alert->queue = column_text(&query);
        alert->suite = column_text(&query);
        alert->nodes = (int)column_int(&query);
        alert->date = column_int(&query);
    }
    return statement_close(&query, err);
}

int store_add_alerts(struct store *store, const struct alerts *alerts, struct error *err)
{
    struct statement insert;
    statement_open(&insert, store,
                   "INSERT INTO alerts (kind, run_id, variant, subject, unproven, hosts, message)"
                   " VALUES (?, ?, ?, ?, ?, ?, ?)");
    for (size_t i = 0; i < alerts->count; i++) {
        const struct alert *alert = &alerts->items[i];
        bind_text(&insert, event_kind_names[alert->kind]);
        bind_int(&insert, alert->run);
        bind_text(&insert, alert->variant);
        bind_text(&insert, alert->subject);
        bind_int(&insert, alert->is_unproven);
        char *hosts = strlist_join(&alert->hosts, "\n");
        bind_text(&insert, hosts);
        bind_text(&insert, alert->message);
        statement_again(&insert);
        free(hosts);
    }
    return statement_close(&insert, err);
}

int store_remove_alert(struct store *store, int64_t id, struct error *err)
{
    struct statement removal;
    statement_open(&removal, store, "DELETE FROM alerts WHERE id = ?");
    bind_int(&removal, id);
    return statement_run(&removal, err) < 0 ? -1 : 0;
}
