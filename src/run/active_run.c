/* Loads, saves and fails a run that this command is advancing. */
#include "active_run.h"

#include <stdlib.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/cost/cost.h"
#include "hpccompare/ingest/ingest.h"
#include "hpccompare/store/runs.h"

static void adopt(struct active_run *active, struct run *stored)
{
    run_release(&active->run);
    active->run = *stored;
    active->stored_state = stored->state;
}

int active_run_reload(struct active_run *active, struct error *err)
{
    struct run stored;
    if (store_get_run(active->store, active->run.id, &stored, err) == 0) {
        adopt(active, &stored);
        return 0;
    }
    run_release(&stored);
    if (err->kind != ERROR_NOT_FOUND)
        return -1;
    active->run.state = RUN_CANCELLED;
    active->run.cleanup_pending = false;
    return 0;
}

int active_run_save(struct active_run *active, struct error *err)
{
    struct run stored = run_blank();
    if (store_begin(active->store, err) < 0)
        return -1;
    int won = store_get_run(active->store, active->run.id, &stored, err);
    /* Once its folder is gone a run is final, whatever a slower command thinks it has seen. */
    bool is_final = !run_is_pending(&stored) && !stored.cleanup_pending;
    if (won == 0 && stored.state == active->stored_state && !is_final) {
        /* Only these fields, so that a rename or a wish to cancel made in the meantime is kept. */
        run_copy_progress(&stored, &active->run);
        stored.date = active->run.date;
        stored.doubted_at = active->run.doubted_at;
        stored.cleanup_pending = active->run.cleanup_pending;
        if (active->run.cancel_reason)
            stored.cancel_reason = active->run.cancel_reason;
        won = store_update_run(active->store, &stored, active->stored_state, err);
    }
    if (store_end(active->store, won, err) < 0) {
        run_release(&stored);
        return -1;
    }
    adopt(active, &stored);
    return won;
}

void active_run_name_open_queues(struct active_run *active)
{
    struct site *site = active->site;
    struct run *run = &active->run;
    struct queues queues = {0};
    struct strlist open = {0};
    if (site->scheduler->list_queues)
        site->scheduler->list_queues(site, &queues, &(struct error){0});
    for (size_t i = 0; i < queues.count; i++)
        if (queues.items[i].open)
            strlist_add(&open, queues.items[i].name);
    bool to_blame =
        run->reason == REASON_QUEUE_CLOSED || (run->queue && !strlist_has(&open, run->queue));
    if (to_blame && open.count > 0) {
        char *names = strlist_join(&open, ", ");
        char *detail = xasprintf("%s. Open queues: %s (choose one with --queue or \"queue\"; it "
                                 "may cost more)",
                                 run->detail, names);
        free(run->detail);
        run->detail = detail;
        free(names);
    }
    strlist_release(&open);
    queues_release(&queues);
}

int active_run_fail_unsubmitted(struct active_run *active, enum run_reason reason,
                                const char *words, struct error *err)
{
    struct run *run = &active->run;
    bool withdrawn =
        reason == REASON_CANCELLED || reason == REASON_EXPIRED || reason == REASON_OVER_CAP;
    run_move(run, withdrawn ? RUN_CANCELLED : RUN_FAILED, reason, words);
    /* run_move() would say that "the job" was cancelled, but none was sent. */
    if (reason == REASON_EXPIRED || reason == REASON_CANCELLED)
        text_replace(&run->detail, words);
    run->ended_at = date_now();
    run->doubted_at = 0;
    bill_nothing(run);
    if (reason == REASON_QUEUE_CLOSED || reason == REASON_REJECTED)
        active_run_name_open_queues(active);
    if (store_begin(active->store, err) < 0)
        return -1;
    int rc = active_run_save(active, err);
    if (rc > 0)
        rc = ingest_diagnose(active->store, run, NULL, NULL, err);
    return store_end(active->store, rc, err) < 0 ? -1 : 0;
}

int active_run_unreadable_error(const struct active_run *active, struct error *err)
{
    return error_set(err, ERROR_FAILED, "cannot list the run's folder '%s' in '%s'",
                     active->run.token, active->provider.workdir);
}
