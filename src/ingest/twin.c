/* Recognises a whole run by its token or its content, and completes a job's stored output. */
#include "twin.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "duplicates.h"
#include "hpccompare/base/hash.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/cost/cost.h"
#include "hpccompare/ingest/ingest.h"
#include "hpccompare/store/results.h"
#include "hpccompare/store/runs.h"

/* Schedulers add their server's name to a job's number in some places, and not in others. */
static bool job_ids_differ(const char *a, const char *b)
{
    return a && b && isdigit((unsigned char)*a) && isdigit((unsigned char)*b) &&
           strtoull(a, NULL, 10) != strtoull(b, NULL, 10);
}

/* Whether the import came from another execution of the twin's script. Returns 1, 0 or -1. */
static int ran_apart(struct store *store, const struct import *import, const struct run *twin,
                     struct error *err)
{
    struct bytes output = {0};
    struct reading reading = {0};
    if (store_get_file(store, twin->id, RUN_FILE_OUTPUT, &output, err) < 0)
        return -1;
    ingest_read(twin, &output, &reading, &(struct error){0});
    bool apart = job_ids_differ(import->job_id, twin->job_id);
    if (reading.token) { /* Either output may have been cut inside its first line. */
        char *ours = text_trim(reading.execution), *theirs = text_trim(import->execution);
        apart = !text_starts(ours, theirs) && !text_starts(theirs, ours);
    }
    reading_release(&reading);
    bytes_release(&output);
    return apart;
}

/* These two load what they find into *twin; else twin->id stays 0. */
static int find_by_token(struct store *store, const char *token, struct run *twin,
                         struct error *err)
{
    int64_t id = 0;
    if (store_find_token(store, token, &id, err) < 0)
        return -1;
    return id ? store_get_run(store, id, twin, err) : 0;
}

/* A script that is run by hand prints the same token each time. The first execution to be stored
 * keeps it, and the others get one that is derived from it. */
static int find_job(struct store *store, struct import *import, struct run *twin, struct error *err)
{
    const struct digest digest = hash_sha256(import->execution, strlen(import->execution));
    char *derived = xasprintf("%s-%.12s", import->job_token, digest.hex);
    int rc = find_by_token(store, derived, twin, err);
    if (rc == 0 && !twin->id) {
        rc = find_by_token(store, import->job_token, twin, err);
        if (rc == 0 && twin->id)
            rc = ran_apart(store, import, twin, err);
    }
    if (rc > 0) {
        run_release(twin);
        if (text_equal(import->run.token, import->job_token))
            text_replace(&import->run.token, derived);
    }
    free(derived);
    return rc < 0 ? -1 : 0;
}

/* Separate runs can print the same few digits, and nothing else. Two such files are two runs if
 * they have different places, and different providers or dates too. */
static bool equal_by_chance(const struct import *import, const struct run *twin)
{
    const struct run *run = &import->run;
    for (size_t i = 0; i < import->results.count; i++)
        if (import->results.items[i].fingerprint.key_count > 0)
            return false;
    if (!results_have_data(&import->results))
        return false;
    /* Standard input is no place, and nor is a member of it, such as "-:imb.txt". */
    if (text_equal(run->source, twin->source) && !text_starts(text_or(run->source, ""), "-"))
        return false;
    return !text_equal(run->provider, twin->provider) ||
           (run->date && twin->date && run->date != twin->date);
}

static int find_by_content(struct store *store, const struct import *import, struct run *twin,
                           struct error *err)
{
    struct runs equals = {0};
    const struct run_filter filter = {.content_hash = import->run.content_hash};
    int rc = filter.content_hash ? store_list_runs(store, &filter, &equals, err) : 0;
    for (size_t i = 0; i < equals.count && !twin->id; i++) {
        if (equal_by_chance(import, &equals.items[i]))
            continue;
        *twin = equals.items[i];
        equals.items[i] = run_blank();
    }
    runs_release(&equals);
    return rc;
}

int twin_find(struct store *store, struct import *import, struct run *twin, struct error *err)
{
    if (import->job_token && find_job(store, import, twin, err) < 0)
        return -1;
    if (!twin->id && find_by_token(store, import->run.token, twin, err) < 0)
        return -1;
    return twin->id ? 0 : find_by_content(store, import, twin, err);
}

int twin_is_continued(struct store *store, const struct import *import, const struct run *twin,
                      struct error *err)
{
    struct bytes stored = {0};
    if (!import->job_token && !text_equal(twin->token, import->run.token))
        return 0;
    if (store_get_file(store, twin->id, RUN_FILE_OUTPUT, &stored, err) < 0)
        return -1;
    bool longer = output_extends(&import->raw, &stored);
    bytes_release(&stored);
    return longer;
}

int twin_complete(struct store *store, struct import *import, int64_t id, struct error *err)
{
    struct run theirs = import->run, *run = &import->run;
    *run = run_blank();
    results_release(&import->results);
    if (store_get_run(store, id, run, err) < 0 || ingest_anchor_marks(store, run, err) < 0) {
        run_release(&theirs);
        return -1;
    }
    enum run_state was = run->state;
    run->date = theirs.date ? theirs.date : run->date;
    bool unseen = was == RUN_LOST || run->reason == REASON_ELSEWHERE || !run->submitted_at;
    if (unseen && run->kind == RUN_JOB && theirs.kind == RUN_JOB && !run_is_pending(&theirs) &&
        theirs.state != RUN_LOST) {
        /* The other database saw the end of a job that this one never sent, or lost sight of. */
        run_copy_progress(run, &theirs);
        run->cancel_reason = theirs.cancel_reason;
    } else if (was == RUN_LOST || (was == RUN_COLLECTED && run->reason == REASON_ELSEWHERE)) {
        run->state = RUN_COLLECTED;
        run->reason = REASON_NONE;
        text_replace(&run->detail, NULL);
    }
    if (!run->cluster)
        run->cluster = xstrdup(theirs.cluster);
    if (run->kind == RUN_IMPORT && theirs.kind == RUN_IMPORT && theirs.node_hours > 0)
        bill_node_hours(run, theirs.node_hours); /* Only its last record has a bundle's time. */
    run_release(&theirs);
    if (store_update_run(store, run, was, err) < 0 ||
        store_put_file(store, id, RUN_FILE_OUTPUT, &import->raw, err) < 0 ||
        ingest_again(store, run, err) < 0)
        return -1;
    return store_get_results(store, id, &import->results, err);
}
