/* The nightly job: collect, submit what is due, wait, write the reports, and tell what is wrong. */
#ifndef HPCCOMPARE_SWEEP_SWEEP_H
#define HPCCOMPARE_SWEEP_SWEEP_H

#include <stdbool.h>
#include <stdio.h>

#include "hpccompare/model/event.h"
#include "hpccompare/provider/config.h"
#include "hpccompare/report/report.h"
#include "hpccompare/run/runner.h"

struct sweep_options {
    const char *config_dir;
    const struct config *config;
    const struct strlist *named; /* submit to these, due or not, and to no others; may be empty */
    int64_t max_wait_s;
    const struct comparison_options *comparison;
    struct report_options report;
    FILE *echo; /* gets the log's lines too; may be NULL */
};

struct sweep_outcome {
    struct run_ids runs;    /* those that it submitted or advanced */
    struct events events;   /* what people must be told: new events, and problems that last */
    struct strlist notices; /* worth saying, though nothing needs doing; they are in the log too */
    bool pending;
};

/* Takes the database's sweep lock, which goes with the process. Returns 1 if it has, 0 if another
 * sweep holds it, or -1. *fd is to be closed by the caller unless it is negative. */
int sweep_lock(const char *db_path, int *fd, struct error *err);

/* Fails only if it cannot begin; later failures are events. Release the outcome even then. */
int sweep_run(struct store *store, const struct sweep_options *options,
              struct sweep_outcome *outcome, struct error *err);
/* Call once the events are printed; if that never happens, the next sweep has them again. */
int sweep_acknowledge(struct store *store, const struct sweep_outcome *outcome, struct error *err);
void sweep_outcome_release(struct sweep_outcome *outcome);

/* An alert is deleted with the run that found it. Call this first, in the same transaction: it
 * stores a 'cleared' event for each such alert, which the next sweep announces. */
int sweep_withdraw_alerts(struct store *store, const struct runs *runs, struct error *err);

/* Entries that run the command, a list of words, every night. */
int sweep_write_cron(FILE *out, const struct strlist *command, struct error *err);
int sweep_write_systemd(FILE *out, const struct strlist *command, struct error *err);

#endif
