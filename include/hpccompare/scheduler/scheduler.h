/* Schedulers. Each is a file in src/scheduler/, a template, and a row that holds all that is its
 * own. */
#ifndef HPCCOMPARE_SCHEDULER_SCHEDULER_H
#define HPCCOMPARE_SCHEDULER_SCHEDULER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "hpccompare/base/json.h"
#include "hpccompare/model/check.h"
#include "hpccompare/model/run.h"
#include "hpccompare/provider/provider.h"
#include "hpccompare/transport/transport.h"

/* A provider and the connection to it, for one command and one thread. */
struct site {
    const struct provider *provider;
    const struct scheduler *scheduler;
    struct transport *shell; /* NULL if there is no shell access: slurmrest without ssh */
    char *api_version;       /* slurmrest, once discovered */
    char *api_token;
};

void site_open(struct site *site, const struct provider *provider, bool may_prompt);
void site_close(struct site *site);
struct transport_target site_target(const struct provider *provider, bool may_prompt);

struct job_request {
    const char *name; /* the run's token: the job's name, and its folder's name in the workdir */
    int nodes;
    int ranks_per_node; /* the most that any launch needs */
    int64_t walltime_s;
    const char *leftovers; /* for the job's HPCCOMPARE_LEFTOVERS, as job.h has it; may be NULL */
};

struct job_request job_request_of(const struct run *run); /* it points into the run */

enum submit_outcome {
    SUBMIT_ACCEPTED,
    SUBMIT_REFUSED, /* the scheduler itself said no, so there is certainly no job */
    SUBMIT_UNCLEAR, /* a job may exist, or appear later */
};

struct submit_answer {
    enum submit_outcome outcome;
    enum run_reason reason; /* of a refusal: REASON_REJECTED, or REASON_QUEUE_CLOSED */
    char *job_id;
    char *message; /* the scheduler's words, unless it accepted */
};

enum job_phase {
    JOB_UNLISTED, /* the query worked but does not show it; this proves nothing */
    JOB_WAITING,
    JOB_RUNNING,
    JOB_ENDED,
};

struct job_status {
    const char *name;     /* in */
    const char *known_id; /* in; NULL while the submission is unconfirmed */
    char *job_id;
    enum job_phase phase;
    /* Why it waits or ended; REASON_NONE for a normal end. REASON_NEVER_STARTS cancels it. */
    enum run_reason reason;
    char *detail; /* the scheduler's own words; may be NULL */

    /* As the scheduler has them; NULL or 0 if it does not say. */
    char *queue;
    int nodes;
    int64_t time_limit_s;
    int64_t elapsed_s; /* what counts against that limit */
    int64_t held_s;    /* for the bill of a job that leaves no end mark */
    bool never_ran;    /* it has ended without ever getting nodes */
};

/* The most that a script's directives ask for; 0 where they do not say. */
struct job_size {
    int nodes;
    int fewest_nodes; /* if they give a range */
    int64_t walltime_s;
    const char *unbounded; /* a word that leaves it open, as for an array; or NULL */
};

struct queue {
    char *name;
    bool open; /* it takes jobs and starts them */
    bool is_default;
    int nodes; /* this and the following are -1 when unknown or unlimited */
    int free_nodes;
    int max_nodes;
    int cores_per_node;
    int most_gpus; /* on one node; 0 when unknown */
    int64_t max_walltime_s;
};

struct queues {
    struct queue *items;
    size_t count;
};

/* How sure a survey is that a scheduler runs the cluster, from least to most. */
enum presence {
    PRESENCE_NONE,
    PRESENCE_INSTALLED, /* its commands are there, but sites that have moved keep the old ones */
    PRESENCE_LIKELY,
    PRESENCE_ANSWERS,
};

/* What doctor knows when it asks whether a job would get whole, separate nodes. */
struct placement_question {
    const struct provider *provider;
    int nodes;
    const struct queue *queue; /* NULL if it is unknown */
    const struct strlist *survey;
};

/* How a person submits a bundle. */
struct by_hand {
    const char *command;
    const char *advice;     /* sentences on what they may have to add to it */
    const char *directives; /* in place of write_submit's options; this and the rest may be NULL */
    const char *job_variable;    /* one that is set only in a job */
    const char *origin_variable; /* the one with the folder that the job was submitted from */
};

struct scheduler {
    struct scheduler_kind kind;
    struct by_hand by_hand;

    /* The lines for {{directives}} in providers/templates/NAME.sh.in. May be NULL. */
    int (*write_directives)(FILE *out, const struct provider *provider,
                            const struct job_request *request, struct error *err);

    /* Bash that submits ./job.sh, with the scheduler's log going to ./job.log. It runs at most
     * once, in a subshell in the run's folder; its outputs and status go to read_answer. */
    void (*write_submit)(FILE *out, const struct provider *provider,
                         const struct job_request *request);
    void (*read_answer)(const struct reply *reply, struct submit_answer *answer);
    /* In place of those two, for a scheduler that is not reached through a shell. A failure means
     * that nothing was sent; a lost reply is SUBMIT_UNCLEAR. */
    int (*submit)(struct site *site, const struct job_request *request, const char *script,
                  struct submit_answer *answer, struct error *err);

    /* One query for all the jobs, found by name. Fails unless the scheduler really answered. */
    int (*query)(struct site *site, struct job_status *jobs, size_t count, struct error *err);
    /* A job that has already ended is no failure. */
    int (*cancel)(struct site *site, const char *name, const char *job_id, struct error *err);
    /* Everything from here on may be NULL. */
    int (*list_queues)(struct site *site, struct queues *queues, struct error *err);
    /* Whether a word of scheduler_args changes the job's nodes, time limit or number. */
    bool (*resizes_job)(const char *word);
    struct job_size (*read_size)(const struct strlist *directive_words);
    bool (*asks_for_gpus)(const struct strlist *directive_words);
    const char *directive; /* what its lines in a script begin with */
    /* It reports no elapsed time, and its limit runs on while a job is suspended. */
    bool counts_from_start;
    /* As write_submit, but it only asks whether the job would be taken. Status 0 says yes. */
    void (*write_validation)(FILE *out, const struct provider *provider,
                             const struct job_request *request);

    /* For init and doctor: bash that prints "KEY VALUE" lines, with the helpers of discover.sh.
     * The survey that the functions below get is the lines of all schedulers. */
    const char *survey;
    /* Sets *version, to the scheduler's own words, unless it is absent. */
    enum presence (*detect)(const struct strlist *survey, char **version);
    /* Adds the keys that a new provider file needs, and comments on them. */
    void (*propose)(const struct strlist *survey, struct strlist *comments, cJSON *keys);
    void (*check_access)(const struct provider *provider, struct checks *checks);
    void (*check_placement)(const struct placement_question *question, struct checks *checks);
    const char *fix_if_silent; /* in place of the usual advice about 'login_setup' */
};

extern const struct scheduler scheduler_slurm;
extern const struct scheduler scheduler_slurmrest;
extern const struct scheduler scheduler_torque;
extern const struct scheduler scheduler_pbspro;
extern const struct scheduler scheduler_gridengine;
extern const struct scheduler scheduler_none;

/* The table, as the heads of its rows. It ends in NULL. */
extern const struct scheduler_kind *const scheduler_kinds[];

static inline const struct scheduler *scheduler_of(const struct scheduler_kind *kind)
{
    return (const struct scheduler *)kind;
}

/* A word of scheduler_args that changes the job's nodes, time limit or number, or NULL. */
const char *scheduler_find_resizer(const struct provider *provider);

/* Where a script's comments, and with them its directives, end. */
const char *scheduler_first_command(const char *script);
/* The words of a script's directives, in order. */
struct strlist scheduler_read_directives(const struct scheduler *scheduler, const char *script);

/* For back ends. */
/* Runs the script, which it closes and releases. A status other than 0 fails with the command's
 * own words. */
int site_ask(struct site *site, const char *what, struct text *script, struct reply *reply,
             struct error *err);
/* The job of that name, unless it is known under another id; else NULL. */
struct job_status *job_status_find(struct job_status *jobs, size_t count, const char *name,
                                   const char *job_id);
void job_status_set(struct job_status *job, const char *job_id, enum job_phase phase,
                    enum run_reason reason, const char *detail);
/* After job_status_set(). elapsed_s is negative if the scheduler does not say. */
void job_status_set_elapsed(struct job_status *job, int64_t elapsed_s);
struct queue *queues_add(struct queues *queues, const char *name); /* closed, all else unknown */

void submit_answer_release(struct submit_answer *answer);
void job_status_release(struct job_status *job);
void queues_release(struct queues *queues);

/* The distinct values of one key of a survey, in order; and a copy of the last, or NULL. */
struct strlist survey_values(const struct strlist *survey, const char *key);
char *survey_last(const struct strlist *survey, const char *key);

#endif
