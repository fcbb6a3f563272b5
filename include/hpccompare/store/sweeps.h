/* What sweeps and spending caps keep in, and ask of, the database. */
#ifndef HPCCOMPARE_STORE_SWEEPS_H
#define HPCCOMPARE_STORE_SWEEPS_H

#include <stdint.h>

#include "hpccompare/model/alert.h"
#include "hpccompare/model/event.h"
#include "hpccompare/model/money.h"
#include "hpccompare/store/runs.h"
#include "hpccompare/store/store.h"

/* Jobs that ended since then or are pending: forgotten ones too, but no merged ones. Money is in
 * that currency. sending is 0, or a run that is left out with the unsent runs that follow it. */
int store_spent_since(struct store *store, int64_t since, const char *currency, int64_t sending,
                      struct spending *spent, struct error *err);

/* Of the provider's own jobs. Dates are 0 when there is no such run. */
struct provider_past {
    /* Of the last run of that kind that reached the scheduler or was refused a login. */
    int64_t last_attempt_at;
    int64_t last_result_at; /* never in the future */
    int64_t first_run_at;
    int64_t oldest_pending_at;
};

struct job_kind {
    const char *suite;
    const char *queue;
    int nodes; /* as asked for; 0 for any */
};

int store_provider_past(struct store *store, const char *provider, struct job_kind kind,
                        struct provider_past *past, struct error *err);

/* In the key of the event for a pending run whose site a sweep cannot reach or ask. */
#define PROBLEM_OF_RUN "trouble"

/* The event that first told of it. Both are 0 if there was none. */
struct outage {
    int64_t event;
    int64_t told_at;
};

/* Whether the run's provider was silent or out of reach, between its previous result and this run.
 */
int store_outage_before(struct store *store, const struct run *run, struct outage *outage,
                        struct error *err);

/* Puts every pending run on the list that sweeps look at, and takes off those that are settled. */
int store_watch_pending(struct store *store, struct error *err);
int store_unwatch_settled(struct store *store, struct error *err);
/* Returns 1 the first time for a run on that list, then 0; or -1. */
int store_mark_reviewed(struct store *store, int64_t run_id, struct error *err);

enum event_channel {
    CHANNEL_PRINTED,
    CHANNEL_DELIVERED
};

/* An event whose key is known is left as it was. */
int store_add_events(struct store *store, const struct events *events, struct error *err);
/* If an event with this one's key is stored, the number of the provider's newest 'cleared' event
 * after it; else 0. The provider may have been renamed in between. */
int store_find_later_clearing(struct store *store, const struct event *event, int64_t *number,
                              struct error *err);
/* The oldest events, up to limit, that have not gone through the channel. */
int store_unsent_events(struct store *store, enum event_channel channel, int limit,
                        struct events *events, struct error *err);
int store_set_events_sent(struct store *store, enum event_channel channel,
                          const struct events *events, struct error *err);

/* Oldest first. providers is NULL or empty for all. */
int store_get_alerts(struct store *store, const struct strlist *providers, struct alerts *alerts,
                     struct error *err);
int store_add_alerts(struct store *store, const struct alerts *alerts, struct error *err);
int store_remove_alert(struct store *store, int64_t id, struct error *err);

#endif
