/* Faults that last: each is announced when it is first seen, and again when it has cleared. */
#ifndef HPCCOMPARE_SWEEP_ALERTS_H
#define HPCCOMPARE_SWEEP_ALERTS_H

#include "hpccompare/model/alert.h"
#include "state.h"

/* The open alerts, and what is to be done to them. It is used inside a transaction. */
struct ledger {
    struct sweep *sweep;
    struct alerts open;
    struct alerts raised;
    bool *is_closed; /* for each open one */
    struct events events;
};

int ledger_open(struct ledger *ledger, struct sweep *sweep, struct error *err);
/* Writes it, unless rc says that something has failed, and releases it. */
int ledger_close(struct ledger *ledger, int rc, struct error *err);

void ledger_raise(struct ledger *ledger, struct alert alert, const char *variant,
                  const char *subject, const char *message);
/* Consumes the message. */
void ledger_clear(struct ledger *ledger, const struct alert *alert, int64_t run, char *message);
/* Consumes the message. The subject tells a run's events of one kind apart. */
void ledger_announce(struct ledger *ledger, enum event_kind kind, const struct run *run,
                     const char *variant, const char *subject, char *message);

/* Whether the run can renew or clear the alert. */
bool ledger_answers_for(const struct ledger *ledger, const struct run *run,
                        const struct alert *alert);
/* The open alert that the run answers for, or NULL. */
const struct alert *ledger_find(const struct ledger *ledger, const struct run *run,
                                enum event_kind kind, const char *variant, const char *subject);
/* Clears the alerts of jobs that the sweep no longer runs. */
void ledger_clear_unwatched(struct ledger *ledger);

/* The alert's name and then these words: "slow-link of n2 (variant tcp) WORDS". */
char *alert_sentence(const struct alert *alert, const char *words);

/* The scheduler may never give us the faulty nodes again, so a run without them clears the alert
 * too. These words, which may be empty, say what it does not prove. */
char *alert_describe_absent(const struct alert *alert, const struct result *result);

/* Each kind of alert has a file, which raises and clears them. */
int requirements_review(struct ledger *ledger, struct run *run, const struct results *results,
                        struct error *err);
void slow_parts_review(struct ledger *ledger, const struct run *run, const struct results *results);
int regressions_review(struct ledger *ledger, const struct comparison *comparison,
                       struct error *err);

#endif
