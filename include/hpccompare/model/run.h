/* A run is one job or one imported file. */
#ifndef HPCCOMPARE_MODEL_RUN_H
#define HPCCOMPARE_MODEL_RUN_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hpccompare/model/finding.h"
#include "hpccompare/model/series.h"

enum run_kind {
    RUN_JOB,
    RUN_IMPORT
};
extern const char *const run_kind_names[];

enum run_state {
    RUN_PLANNED,
    RUN_SUBMITTING,
    RUN_QUEUED,
    RUN_RUNNING,
    RUN_FINISHED,
    RUN_COLLECTED,
    RUN_FAILED,
    RUN_CANCELLED,
    RUN_LOST,
};
extern const char *const run_state_names[];

/* Why a run waits or ended. The words are stored and printed, so they never change. */
enum run_reason {
    REASON_NONE,
    REASON_RESOURCES,
    REASON_PRIORITY,
    REASON_BOOTING,
    REASON_NO_CAPACITY,
    REASON_NODES_DOWN,
    REASON_HELD,
    REASON_LIMIT,
    REASON_QUEUE_CLOSED,
    REASON_NEVER_STARTS,
    REASON_NEEDS_LOGIN,
    REASON_UNREACHABLE,
    REASON_AUTHENTICATION,
    REASON_UNCONFIRMED,
    REASON_AWAITING_OUTPUT,
    REASON_REJECTED,
    REASON_SETUP,
    REASON_BUILD,
    REASON_JOB_FAILED,
    REASON_WALLTIME,
    REASON_PREEMPTED,
    REASON_NODE_FAILURE,
    REASON_OUT_OF_MEMORY,
    REASON_CANCELLED,
    REASON_EXPIRED,
    REASON_NO_OUTPUT,
    REASON_VANISHED,
    REASON_FOLDER_DELETED,
    REASON_ABANDONED,
    REASON_SPACING,
    REASON_SUSPENDED,
    REASON_NO_FOLDER,
    REASON_OVER_CAP,
    REASON_ELSEWHERE,
};
extern const char *const run_reason_names[];

/* Strings are owned. NULL, date 0 and NaN mean unknown. */
struct run {
    int64_t id;
    char *token; /* unique across databases; a job's name and the name of its remote folder */
    enum run_kind kind;
    enum run_state state;
    enum run_reason reason;
    char *detail; /* the reason in a sentence */

    char *provider;
    char *queue;
    char *constraint;
    char *cluster; /* as its scheduler calls it, if the job's output says */
    char *suite;
    char *suite_hash;
    int nodes;
    int64_t date; /* when it measured; until that is known, when it was created */
    int64_t created_at;

    /* An import's claim, or a person's correction of a job's. */
    char *source;
    char *content_hash;
    enum placement placement;
    char *fabric;
    double link_gbit;
    char *read_options; /* what the reader was told about an ambiguous table */

    /* Jobs only. */
    char *destination; /* the resolved provider as JSON, so that later edits cannot lose the job */
    char *provider_hash;
    char *job_id;
    int ranks_per_node;
    int64_t walltime_s;
    int64_t submitted_at;
    int64_t started_at;
    int64_t ended_at;
    int64_t doubted_at;            /* since when neither the job nor its output can be found */
    enum run_reason cancel_reason; /* set once someone has asked for the job to stop */
    bool cleanup_pending;          /* its remote folder may still exist */
    int64_t retry_of;
    char *batch;       /* of runs that go one after another: the token of the first; else NULL */
    int64_t spacing_s; /* from the end of one of them to the sending of the next */
    int64_t due_at;    /* known once the run before it has ended */
    bool merged;       /* another database sent it, so it counts against no cap here */

    /* queue, nodes and walltime_s follow the scheduler. These are set where that changed them. */
    char *asked_queue;
    int asked_nodes;
    int64_t asked_walltime_s;
    char *default_queue; /* where it went, if none was asked for; no part of its series */

    double price_per_node_hour;
    char *rate_doubt; /* why it has no rate, or why that may be the wrong one; or NULL */
    char *currency;
    int price_increment_s; /* these two as in struct price */
    int price_overhead_s;
    double node_hours; /* billed; the worst case until the job has ended */
    double cost;

    struct findings findings; /* diagnoses of the job as a whole */
};

struct runs {
    struct run *items;
    size_t count;
};

struct run run_blank(void); /* everything unknown */
struct run *runs_add(struct runs *runs);
bool run_awaits_submission(const struct run *run); /* planned or submitting */
bool run_state_is_pending(enum run_state state);   /* planned to finished */
bool run_is_pending(const struct run *run);
bool run_is_held(const struct run *run); /* planned, and not to be sent yet */
/* How long to wait for a held run's turn: a second if it has passed, and -1 if it has no date. */
int64_t run_turn_s(const struct run *run, int64_t now);
const char *run_queue_used(const struct run *run); /* NULL if unknown */
/* What became of the job: its state, times, real size and queue, and its bill. */
void run_copy_progress(struct run *to, const struct run *from);
/* Moves a run to the queue that its job is in, and remembers the one that was asked for. */
void run_change_queue(struct run *run, const char *queue);
bool run_has_left_its_queue(const struct run *run);
int run_nodes_asked(const struct run *run);
cJSON *run_to_json(const struct run *run);
void run_release(struct run *run);
void runs_release(struct runs *runs);

struct run_ids {
    int64_t *items;
    size_t count;
};

void run_ids_add(struct run_ids *ids, int64_t id);
void run_ids_release(struct run_ids *ids);

#endif
