/* Decides a run's next state from what the scheduler and its folder show. */
#include "transition.h"

#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/cost/cost.h"
#include "hpccompare/job/job.h"

enum {
    ADOPTION_PERIOD_S = 7 * SECONDS_PER_DAY
};

static const char *const sentences[] = {
    [REASON_RESOURCES] = "waiting for free nodes",
    [REASON_PRIORITY] = "waiting behind other jobs",
    [REASON_BOOTING] = "its nodes are booting",
    [REASON_NO_CAPACITY] = "the provider could not supply the nodes",
    [REASON_NODES_DOWN] = "nodes that it needs are down, drained or reserved",
    [REASON_HELD] = "the job is held",
    [REASON_LIMIT] = "waiting because of a limit on your account",
    [REASON_QUEUE_CLOSED] = "the queue is closed",
    [REASON_NEVER_STARTS] =
        ("the job can never start as requested, so it was withdrawn; compare "
         "its nodes, walltime and memory with the limits of the queue and your account"),
    [REASON_UNCONFIRMED] = ("it is not known whether the scheduler took the job; it is never "
                            "submitted twice, and 'hpccompare collect' looks for it"),
    [REASON_AWAITING_OUTPUT] = "the job has ended, and its output has not arrived yet",
    [REASON_REJECTED] = "the scheduler refused the job",
    [REASON_SETUP] = "the set-up failed",
    [REASON_BUILD] = "the probe could not be built",
    [REASON_JOB_FAILED] = "the job failed",
    [REASON_WALLTIME] = "the job passed its time limit (\"walltime\") and was killed",
    [REASON_PREEMPTED] = "the job was preempted",
    [REASON_NODE_FAILURE] = "a node failed under the job",
    [REASON_OUT_OF_MEMORY] = "the job ran out of memory",
    [REASON_CANCELLED] = "the job was cancelled",
    [REASON_EXPIRED] = "the job waited too long, so it was cancelled",
    [REASON_NO_OUTPUT] = ("the job ended, but its whole output never arrived; check that the nodes "
                          "share \"workdir\" with the login node and that it is not full"),
    [REASON_VANISHED] = "the scheduler does not know the job, and it left no end mark",
    [REASON_FOLDER_DELETED] = "the run's folder on the cluster was deleted, and its output with it",
    [REASON_ABANDONED] = "given up on request; the job may still exist on the cluster",
    [REASON_SPACING] = "not sent yet",
    [REASON_SUSPENDED] = "the scheduler has suspended the job",
    [REASON_NO_FOLDER] =
        ("the job ended without a trace in its folder, which its nodes probably "
         "cannot reach; set \"workdir\" to a folder that they share with the login node"),
    [REASON_OVER_CAP] = "it was not sent",
    [REASON_ELSEWHERE] = ("another copy of this database saw the run to its end; 'hpccompare "
                          "import THAT.db' brings in what it measured"),
};

void run_move(struct run *run, enum run_state state, enum run_reason reason, const char *words)
{
    const char *sentence = sentences[reason];
    if (text_equal(words, run_reason_names[reason])) /* as in "the job is held: held" */
        words = NULL;
    char *detail = sentence && words ? xasprintf("%s: %s", sentence, words)
                                     : xstrdup(sentence ? sentence : words);
    free(run->detail);
    run->detail = detail;
    run->state = state;
    run->reason = reason;
}

bool run_is_unsettled(const struct run *run)
{
    return run_is_pending(run) || run->cleanup_pending;
}

bool run_is_watched(const struct run *run)
{
    return !run_is_pending(run) && run->cleanup_pending && run->doubted_at;
}

bool job_is_alive(const struct job_status *job)
{
    return job && (job->phase == JOB_WAITING || job->phase == JOB_RUNNING);
}

static enum next_step end_without_mark(struct run *run, enum run_state state,
                                       enum run_reason reason, const char *words, int64_t now)
{
    run_move(run, state, reason, words);
    run->ended_at = run->doubted_at = now;
    return STEP_SALVAGE;
}

/* Notes when the job was first missed, and says whether the grace period has passed since. */
static bool doubt(struct run *run, const struct observation *seen)
{
    if (!run->doubted_at)
        run->doubted_at = seen->now;
    return seen->now - run->doubted_at >= seen->grace_s;
}

void transition_cancelled(struct run *run, const struct observation *seen)
{
    const struct job_status *job = seen->job;
    bool failed =
        run->cancel_reason == REASON_NEVER_STARTS || run->cancel_reason == REASON_WALLTIME;
    bool only_waited = job && job->phase == JOB_WAITING && !seen->folder.started;
    end_without_mark(run, failed ? RUN_FAILED : RUN_CANCELLED, run->cancel_reason,
                     failed && job ? job->detail : NULL, seen->now);
    if (only_waited)
        run->doubted_at = 0;
    if (only_waited && job->reason != REASON_BOOTING)
        bill_nothing(run);
}

static enum next_step when_alive(struct run *run, const struct observation *seen)
{
    const struct job_status *job = seen->job;
    bool waiting = job->phase == JOB_WAITING;
    run->doubted_at = run->ended_at = 0;
    run_move(run, waiting ? RUN_QUEUED : RUN_RUNNING, job->reason,
             job->reason ? job->detail : NULL);
    if (!waiting && !run->started_at)
        run->started_at = seen->now - seen->folder.running_for_s;
    if (!run->cancel_reason && job->reason == REASON_NEVER_STARTS)
        run->cancel_reason = REASON_NEVER_STARTS;
    if (!run->cancel_reason && waiting && seen->max_queue_age_s > 0 &&
        seen->now - run->submitted_at >= seen->max_queue_age_s)
        run->cancel_reason = REASON_EXPIRED;
    /* A scheduler can fail to enforce its own limit. The local clock has no say: it can jump, and
     * it runs on while a job is suspended. */
    if (!run->cancel_reason && !waiting && job->reason != REASON_SUSPENDED &&
        job->elapsed_s > 2 * run->walltime_s + seen->grace_s)
        run->cancel_reason = REASON_WALLTIME;
    return run->cancel_reason ? STEP_CANCEL : STEP_RECORD;
}

static enum next_step when_ended(struct run *run, const struct observation *seen)
{
    const struct job_status *job = seen->job;
    bool withdrawn = job->reason == REASON_CANCELLED || job->reason == REASON_EXPIRED ||
                     job->reason == REASON_NODES_DOWN;
    bool untouched = withdrawn && seen->folder.listed && !seen->folder.started;
    if ((untouched || job->never_ran) && !run->started_at && run->reason != REASON_BOOTING)
        bill_nothing(run);
    if (job->reason == REASON_CANCELLED)
        return end_without_mark(run, RUN_CANCELLED, REASON_CANCELLED, job->detail, seen->now);
    if (job->reason != REASON_NONE)
        return end_without_mark(run, RUN_FAILED, job->reason, job->detail, seen->now);
    if (doubt(run, seen))
        return end_without_mark(run, RUN_FAILED, REASON_NO_OUTPUT, NULL, seen->now);
    run_move(run, RUN_FINISHED, REASON_AWAITING_OUTPUT, NULL);
    return STEP_RECORD;
}

/* A job can be absent from one listing and still exist, so it is given up only after the grace
 * period. */
static enum next_step when_unlisted(struct run *run, const struct observation *seen)
{
    bool overdue = seen->folder.running_for_s > run->walltime_s + seen->grace_s;
    if (doubt(run, seen) || overdue) {
        int64_t missed_at = run->doubted_at;
        if (seen->folder.missing)
            end_without_mark(run, RUN_LOST, REASON_FOLDER_DELETED, NULL, seen->now);
        else if (run->state == RUN_FINISHED)
            end_without_mark(run, RUN_FAILED, REASON_NO_OUTPUT, NULL, seen->now);
        else
            end_without_mark(run, RUN_LOST, REASON_VANISHED, NULL, seen->now);
        if (run->started_at)
            run->ended_at = missed_at;
        return STEP_SALVAGE;
    }
    if (run->state == RUN_QUEUED || run->state == RUN_RUNNING)
        run_move(run, run->state, REASON_NONE,
                 "the scheduler does not list the job just now; waiting for it or its output");
    return STEP_RECORD;
}

static enum next_step decide_pending(struct run *run, const struct observation *seen)
{
    const struct job_status *job = seen->job;
    if (job_is_alive(job))
        return when_alive(run, seen);
    if (run->cancel_reason)
        return STEP_CANCEL;
    if (!job)
        return STEP_RECORD;
    if (seen->folder.missing && job->phase == JOB_ENDED)
        return end_without_mark(run, RUN_LOST, REASON_FOLDER_DELETED, NULL, seen->now);
    return job->phase == JOB_ENDED ? when_ended(run, seen) : when_unlisted(run, seen);
}

static enum next_step decide_watched(struct run *run, const struct observation *seen)
{
    if (job_is_alive(seen->job) && run->state == RUN_LOST)
        return when_alive(run, seen);
    if (job_is_alive(seen->job))
        return run->cancel_reason ? STEP_CANCEL : STEP_RECORD;
    bool may_appear = run->state == RUN_LOST || !run->job_id;
    if (!seen->job ||
        seen->now - run->doubted_at < (may_appear ? ADOPTION_PERIOD_S : seen->grace_s))
        return STEP_RECORD;
    run->doubted_at = 0;
    return STEP_SALVAGE;
}

/* While a job is completing, Slurm counts only the nodes that are not yet done with it. So once it
 * has started, a smaller count is believed only beside the job's own list of hosts. 0 is no news.
 */
static int nodes_held(const struct run *run, const struct job_status *job, int hosts)
{
    if (!job->nodes)
        return hosts > run->nodes ? hosts : 0;
    if (!hosts && job->phase != JOB_WAITING && job->nodes < run->nodes)
        return 0;
    return hosts > job->nodes ? hosts : job->nodes;
}

bool transition_take_report(struct run *run, const struct observation *seen)
{
    static const struct job_status silence = {0};
    const struct job_status *job = seen->job ? seen->job : &silence;
    if (!run_is_pending(run))
        return false;
    const char *queue = text_or(job->queue, NULL);
    if (seen->folder.ended)
        queue = text_or(seen->folder.end.queue, queue);
    if (queue && !strchr(queue, ',')) /* Of a list, it has yet to choose one. */
        run_change_queue(run, queue);
    int nodes = nodes_held(run, job, seen->folder.hosts);
    bool other_nodes = nodes && nodes != run->nodes;
    bool other_time = job->time_limit_s && job->time_limit_s != run->walltime_s;
    if (other_nodes && !run->asked_nodes)
        run->asked_nodes = run->nodes;
    if (other_nodes)
        run->nodes = nodes;
    if (other_time && !run->asked_walltime_s)
        run->asked_walltime_s = run->walltime_s;
    if (other_time)
        run->walltime_s = job->time_limit_s;
    return other_nodes || other_time;
}

void transition_by_receipt(struct run *run, const struct folder_view *folder)
{
    run_move(run, folder->receipt.state, REASON_ELSEWHERE, NULL);
    run->ended_at = folder->receipt.ended_at;
    run->doubted_at = 0;
    run->cleanup_pending = folder->listed;
    bill_node_hours(run, folder->receipt.node_hours);
    if (!run->submitted_at && run->node_hours > 0)
        run->submitted_at = run->ended_at;
}

/* A lost run's own receipt may show, while another command is removing its folder. */
static bool has_ended_elsewhere(const struct run *run, const struct folder_view *folder)
{
    return folder->has_receipt &&
           (run_is_pending(run) || (run->state == RUN_LOST && folder->receipt.state != RUN_LOST));
}

enum next_step transition_decide(struct run *run, const struct observation *seen)
{
    /* Dates from a clock that was ahead would put off every time limit until they come. */
    if (run->doubted_at > seen->now)
        run->doubted_at = seen->now;
    if (run_is_pending(run) && run->submitted_at > seen->now)
        run->submitted_at = seen->now;
    if (seen->job && seen->job->job_id && !run->job_id) {
        run->job_id = xstrdup(seen->job->job_id);
        if (run->state == RUN_FAILED) /* The scheduler said no, and took the job all the same. */
            run_move(run, RUN_QUEUED, REASON_NONE, NULL);
    }
    if (!run_is_pending(run) && !run_is_watched(run)) /* PBS delivers its log after the script. */
        return job_is_alive(seen->job) && !run->cancel_reason ? STEP_RECORD : STEP_CLEAN_UP;
    if (seen->folder.ended)
        return STEP_COLLECT;
    if (has_ended_elsewhere(run, &seen->folder)) {
        transition_by_receipt(run, &seen->folder);
        return STEP_RECORD;
    }
    return run_is_pending(run) ? decide_pending(run, seen) : decide_watched(run, seen);
}

void transition_by_end_mark(struct run *run, const struct observation *seen, const char *words)
{
    int status = seen->folder.end.status;
    enum run_reason told =
        seen->job && seen->job->phase == JOB_ENDED ? seen->job->reason : REASON_NONE;
    run->doubted_at = 0;
    if (status == JOB_EXIT_DONE)
        run_move(run, RUN_COLLECTED, REASON_NONE, NULL);
    else if (told != REASON_NONE && told != REASON_JOB_FAILED) /* Its launches were killed first. */
        run_move(run, told == REASON_CANCELLED ? RUN_CANCELLED : RUN_FAILED, told,
                 seen->job->detail);
    else
        run_move(run, RUN_FAILED,
                 status == JOB_EXIT_SETUP   ? REASON_SETUP
                 : status == JOB_EXIT_BUILD ? REASON_BUILD
                                            : REASON_JOB_FAILED,
                 words);
}

void transition_by_log(struct run *run, const char *log)
{
    static const struct {
        const char *text;
        enum run_reason reason;
    } signs[] = {
        {"DUE TO TIME LIMIT", REASON_WALLTIME},
        {"job killed: walltime", REASON_WALLTIME},
        {"exceeded hard wallclock time", REASON_WALLTIME},
        {"DUE TO PREEMPTION", REASON_PREEMPTED},
        {"DUE TO NODE FAILURE", REASON_NODE_FAILURE},
    };
    if (run->reason != REASON_VANISHED && run->reason != REASON_NO_OUTPUT &&
        run->reason != REASON_JOB_FAILED)
        return;
    for (size_t i = 0; log && i < COUNT_OF(signs); i++)
        if (strstr(log, signs[i].text))
            run_move(run, RUN_FAILED, signs[i].reason, NULL);
}

/* The scheduler's log is in that folder too, so the job can rarely say this itself. */
void transition_by_untouched_folder(struct run *run, const char *log, const char *workdir)
{
    bool said_so = log && strstr(log, "'workdir' must be shared");
    if (!said_so && !text_empty(log))
        return;
    if (run->reason == REASON_JOB_FAILED || run->reason == REASON_NO_OUTPUT ||
        (run->reason == REASON_VANISHED && (said_so || run->started_at))) {
        char *words = xasprintf("it is now '%s'", workdir);
        run_move(run, RUN_FAILED, REASON_NO_FOLDER, words);
        free(words);
    } else if (run->reason == REASON_VANISHED && run->job_id) {
        run_move(run, run->state, REASON_VANISHED,
                 "it was deleted in the queue, a routing queue found no place for it, or its nodes "
                 "do not share \"workdir\"");
    }
}
