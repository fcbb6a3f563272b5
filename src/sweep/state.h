/* The state of one sweep, and the steps that share it. */
#ifndef HPCCOMPARE_SWEEP_STATE_H
#define HPCCOMPARE_SWEEP_STATE_H

#include "hpccompare/run/order.h"
#include "hpccompare/sweep/sweep.h"

struct sweep_log {
    char *path;
    int64_t max_size;
    FILE *echo;
    struct error failure;
};

void log_line(struct sweep_log *log, const char *format, ...) PRINTF_LIKE(2, 3);

/* A job that this sweep may submit: a provider, and one entry of its "sweep". */
struct target {
    struct provider provider; /* with the entry's nodes */
    char *suite;
    int nodes; /* 0 if the entry names none */
    int64_t every_s;
    bool named;
    bool decided; /* it has been submitted to, or passed over */
    bool was_chosen;
    int64_t retried_run;
};

struct sweep {
    struct runner_hooks hooks;
    struct store *store;
    const struct sweep_options *options;
    struct sweep_log log;
    struct budget budget;
    struct target *targets;
    size_t target_count;
    struct events problems;  /* said by every sweep while they last, but delivered once */
    struct strlist *notices; /* the outcome's */
};

/* Records a lasting problem. 'what' identifies it among the provider's problems, so that it is
 * delivered once; the provider's next result resets that. */
void sweep_add_problem(struct sweep *sweep, enum event_kind kind, const char *provider, int64_t run,
                       const char *what, const char *message);
/* The target that such a job counts for, or NULL. */
const struct target *sweep_find_target(const struct sweep *sweep, const char *provider,
                                       const char *suite, int nodes);

int schedule_load_targets(struct sweep *sweep, struct error *err);
void schedule_replenish(struct runner_hooks *hooks, const char *provider, struct run_ids *added);

/* These store events for what they find. */
int review_runs(struct sweep *sweep, struct error *err);
int review_changes(struct sweep *sweep, const struct comparison *comparison, struct error *err);
/* Adds a problem for each provider that waits and has long had no result; sets *pending. */
int review_waiting(struct sweep *sweep, bool *pending, struct error *err);

/* Delivers the events that are still undelivered. With no webhook they count as delivered. */
int webhook_deliver(struct store *store, const struct webhook *webhook, struct error *err);

#endif
