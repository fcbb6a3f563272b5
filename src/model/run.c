/* Runs, the words for their states, and their JSON. */
#include "hpccompare/model/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/json.h"
#include "hpccompare/base/memory.h"

const char *const run_kind_names[] = {"job", "import", NULL};

const char *const run_state_names[] = {"planned",  "submitting", "queued", "running",
                                       "finished", "collected",  "failed", "cancelled",
                                       "lost",     NULL};

const char *const run_reason_names[] = {
    [REASON_NONE] = "none",
    [REASON_RESOURCES] = "resources",
    [REASON_PRIORITY] = "priority",
    [REASON_BOOTING] = "booting",
    [REASON_NO_CAPACITY] = "no-capacity",
    [REASON_NODES_DOWN] = "nodes-down",
    [REASON_HELD] = "held",
    [REASON_LIMIT] = "limit",
    [REASON_QUEUE_CLOSED] = "queue-closed",
    [REASON_NEVER_STARTS] = "never-starts",
    [REASON_NEEDS_LOGIN] = "needs-login",
    [REASON_UNREACHABLE] = "unreachable",
    [REASON_AUTHENTICATION] = "authentication",
    [REASON_UNCONFIRMED] = "unconfirmed",
    [REASON_AWAITING_OUTPUT] = "awaiting-output",
    [REASON_REJECTED] = "rejected",
    [REASON_SETUP] = "setup",
    [REASON_BUILD] = "build",
    [REASON_JOB_FAILED] = "job-failed",
    [REASON_WALLTIME] = "walltime",
    [REASON_PREEMPTED] = "preempted",
    [REASON_NODE_FAILURE] = "node-failure",
    [REASON_OUT_OF_MEMORY] = "out-of-memory",
    [REASON_CANCELLED] = "cancelled",
    [REASON_EXPIRED] = "expired",
    [REASON_NO_OUTPUT] = "no-output",
    [REASON_VANISHED] = "vanished",
    [REASON_FOLDER_DELETED] = "folder-deleted",
    [REASON_ABANDONED] = "abandoned",
    [REASON_SPACING] = "spacing",
    [REASON_SUSPENDED] = "suspended",
    [REASON_NO_FOLDER] = "no-folder",
    [REASON_OVER_CAP] = "over-cap",
    [REASON_ELSEWHERE] = "elsewhere",
    NULL,
};

struct run run_blank(void)
{
    return (struct run){
        .link_gbit = NAN, .price_per_node_hour = NAN, .node_hours = NAN, .cost = NAN};
}

struct run *runs_add(struct runs *runs)
{
    struct run *run = ARRAY_ADD(runs->items, runs->count);
    *run = run_blank();
    return run;
}

bool run_awaits_submission(const struct run *run)
{
    return run->state == RUN_PLANNED || run->state == RUN_SUBMITTING;
}

bool run_state_is_pending(enum run_state state)
{
    return state < RUN_COLLECTED;
}

bool run_is_pending(const struct run *run)
{
    return run_state_is_pending(run->state);
}

bool run_is_held(const struct run *run)
{
    return run->state == RUN_PLANNED && run->reason == REASON_SPACING;
}

int64_t run_turn_s(const struct run *run, int64_t now)
{
    if (!run_is_held(run) || !run->due_at)
        return -1;
    return run->due_at > now ? run->due_at - now : 1;
}

const char *run_queue_used(const struct run *run)
{
    return run->queue ? run->queue : run->default_queue;
}

int run_nodes_asked(const struct run *run)
{
    return run->asked_nodes ? run->asked_nodes : run->nodes;
}

/* PBS's "batch@server" and Grid Engine's "all.q@host" are reported without their second part. */
static bool same_queue(const char *asked, const char *used)
{
    size_t size = strcspn(asked, "@");
    return size == strcspn(used, "@") && strncmp(asked, used, size) == 0;
}

void run_copy_progress(struct run *to, const struct run *from)
{
    to->state = from->state;
    to->reason = from->reason;
    text_replace(&to->detail, from->detail);
    if (from->job_id)
        text_replace(&to->job_id, from->job_id);
    to->submitted_at = from->submitted_at;
    to->started_at = from->started_at;
    to->ended_at = from->ended_at;
    to->node_hours = from->node_hours;
    to->cost = from->cost;
    to->nodes = from->nodes;
    to->walltime_s = from->walltime_s;
    to->asked_nodes = from->asked_nodes;
    to->asked_walltime_s = from->asked_walltime_s;
    text_replace(&to->default_queue, from->default_queue);
    if (from->asked_queue) {
        text_replace(&to->queue, from->queue);
        text_replace(&to->asked_queue, from->asked_queue);
    }
}

void run_change_queue(struct run *run, const char *queue)
{
    if (!run->queue) {
        text_replace(&run->default_queue, queue);
    } else if (!same_queue(run->queue, queue)) {
        if (!run->asked_queue)
            run->asked_queue = xstrdup(run->queue);
        text_replace(&run->queue, queue);
    }
}

/* A request may list several queues, and leave the choice to the scheduler. */
bool run_has_left_its_queue(const struct run *run)
{
    struct strlist asked = strlist_split(run->asked_queue, ",");
    bool left = asked.count > 0 && run->queue && !strlist_has(&asked, run->queue);
    strlist_release(&asked);
    return left;
}

cJSON *run_to_json(const struct run *run)
{
    cJSON *object = cJSON_CreateObject();
    json_add_count(object, "id", run->id);
    json_add_string(object, "provider", run->provider);
    json_add_string(object, "kind", run_kind_names[run->kind]);
    json_add_string(object, "state", run_state_names[run->state]);
    json_add_string(object, "job_id", run->job_id);
    json_add_string(object, "reason", run->reason ? run_reason_names[run->reason] : NULL);
    json_add_string(object, "detail", run->detail);
    json_add_string(object, "token", run->token);
    json_add_string(object, "queue", run_queue_used(run));
    json_add_string(object, "cluster", run->cluster);
    json_add_count(object, "nodes", run->nodes);
    json_add_count(object, "walltime_seconds", run->walltime_s);
    json_add_string(object, "asked_queue", run->asked_queue);
    json_add_count(object, "asked_nodes", run->asked_nodes);
    json_add_count(object, "asked_walltime_seconds", run->asked_walltime_s);
    json_add_string(object, "suite", run->suite);
    json_add_string(object, "source", run->source);
    json_add_date(object, "date", run->date);
    json_add_number(object, "spacing_seconds", run->batch ? (double)run->spacing_s : NAN);
    json_add_date(object, "due_at", run->due_at);
    json_add_date(object, "submitted_at", run->submitted_at);
    json_add_date(object, "started_at", run->started_at);
    json_add_date(object, "ended_at", run->ended_at);
    json_add_number(object, "node_hours", run->node_hours);
    json_add_number(object, "cost", run->cost);
    json_add_string(object, "currency", run->currency);
    json_add_bool(object, "merged", run->merged);
    findings_to_json(&run->findings, object);
    return object;
}

void run_release(struct run *run)
{
    char *const owned[] = {
        run->token,        run->detail,        run->provider,      run->queue,
        run->constraint,   run->suite,         run->suite_hash,    run->source,
        run->content_hash, run->fabric,        run->read_options,  run->job_id,
        run->currency,     run->destination,   run->provider_hash, run->batch,
        run->asked_queue,  run->default_queue, run->cluster,       run->rate_doubt};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    findings_release(&run->findings);
    *run = run_blank();
}

void runs_release(struct runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        run_release(&runs->items[i]);
    free(runs->items);
    *runs = (struct runs){0};
}

void run_ids_add(struct run_ids *ids, int64_t id)
{
    *ARRAY_ADD(ids->items, ids->count) = id;
}

void run_ids_release(struct run_ids *ids)
{
    free(ids->items);
    *ids = (struct run_ids){0};
}
