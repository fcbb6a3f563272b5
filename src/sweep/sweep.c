/* One sweep from start to end: lock, advance the runs, write the reports, announce. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/file.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/names.h"
#include "hpccompare/report/report.h"
#include "hpccompare/store/sweeps.h"
#include "hpccompare/sweep/sweep.h"
#include "state.h"

/* The file stays: removing it would let two sweeps lock two different files. */
int sweep_lock(const char *db_path, int *fd, struct error *err)
{
    char *real = realpath(db_path, NULL);
    char *path = xasprintf("%s.sweep-lock", real ? real : db_path);
    int rc = 1;
    *fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*fd < 0 || flock(*fd, LOCK_EX | LOCK_NB) < 0)
        rc = errno == EWOULDBLOCK ? 0 : error_errno(err, "cannot lock '%s'", path);
    free(path);
    free(real);
    return rc;
}

/* Stands where a provider's name would, in problems that are the sweep's own. */
static const char whole_sweep[] = "sweep";

static void log_change(struct runner_hooks *hooks, const struct run *run)
{
    log_line(&((struct sweep *)hooks)->log, "%s: run %" PRId64 " %s%s%s", run->provider, run->id,
             run_state_names[run->state], run->detail ? ": " : "", text_or(run->detail, ""));
}

static void log_warning(struct runner_hooks *hooks, const struct run *run, const char *text)
{
    log_line(&((struct sweep *)hooks)->log, "%s: run %" PRId64 ": %s", run->provider, run->id,
             text);
}

/* The setting, or else the name in the database's folder. */
static char *path_or_beside_database(const struct sweep *sweep, const char *setting,
                                     const char *name)
{
    char *folder = path_parent(store_path(sweep->store));
    char *path = setting ? xstrdup(setting) : xasprintf("%s/%s", folder, name);
    free(folder);
    return path;
}

static int check_formats(const struct strlist *formats, struct error *err)
{
    for (size_t i = 0; i < formats->count; i++)
        if (names_parse(report_format_names, "format", formats->items[i], err) < 0)
            return error_wrap(err, "in 'report_formats' of config.json");
    return 0;
}

static int save_reports(const struct sweep *sweep, const struct report *report, struct error *err)
{
    static const char *const usual[] = {"text", "html", "json", NULL};
    const struct sweep_settings *settings = &sweep->options->config->sweep;
    const char *const *names = settings->report_formats.count
                                   ? (const char *const *)settings->report_formats.items
                                   : usual;
    char *folder = path_or_beside_database(sweep, settings->report_dir, "reports");
    int rc = file_make_folders(folder, err);
    for (; rc == 0 && *names; names++) {
        const struct report_format *format = report_format_find(*names);
        char *path = xasprintf("%s/report.%s", folder, format->extension);
        rc = report_save(report, format, path, err);
        free(path);
    }
    if (rc == 0 && sweep->options->echo)
        fprintf(sweep->options->echo, "The reports are in %s\n", folder);
    free(folder);
    return rc;
}

static int compare_and_report(struct sweep *sweep, struct error *err)
{
    struct comparison comparison = {0};
    int rc = comparison_build(sweep->store, sweep->options->comparison, &comparison, err);
    if (rc == 0)
        rc = review_changes(sweep, &comparison, err);
    if (rc == 0)
        rc = comparison_load_alerts(sweep->store, sweep->options->comparison, &comparison, err);
    if (rc == 0) {
        struct report_options options = sweep->options->report;
        options.full = options.is_passed_on =
            true; /* They are files, in a folder that is served. */
        struct report report = report_new(&comparison, options);
        rc = save_reports(sweep, &report, err);
        report_release(&report);
    }
    comparison_release(&comparison);
    return rc;
}

static int advance(struct sweep *sweep, struct sweep_outcome *outcome, struct error *err)
{
    const struct sweep_options *options = sweep->options;
    struct strlist names = {0};
    struct runner_options plan = {.providers = &names,
                                  .budget = &sweep->budget,
                                  .max_unsent_age_s = options->config->max_unsent_age_s,
                                  .wait = true,
                                  .max_wait_s = options->max_wait_s,
                                  .max_queue_age_s = options->config->sweep.max_queue_age_s,
                                  .parallel = options->config->parallel,
                                  .hooks = &sweep->hooks};
    if (store_watch_pending(sweep->store, err) < 0 ||
        runner_find_unsettled(sweep->store, NULL, &plan.runs, err) < 0) {
        run_ids_release(&plan.runs);
        return -1;
    }
    for (size_t i = 0; i < sweep->target_count; i++)
        strlist_add_unique(&names, sweep->targets[i].provider.name);
    struct runner_outcome advanced;
    runner_advance(sweep->store, &plan, &advanced);
    for (size_t i = 0; i < advanced.trouble_count; i++) {
        const struct trouble *trouble = &advanced.troubles[i];
        sweep_add_problem(sweep, EVENT_FAILURE, trouble->provider, trouble->run,
                          trouble->kind == ERROR_USAGE ? "deferred" : PROBLEM_OF_RUN,
                          trouble->text);
    }
    outcome->runs = advanced.runs;
    advanced.runs = (struct run_ids){0};
    runner_outcome_release(&advanced);
    run_ids_release(&plan.runs);
    strlist_release(&names);
    return 0;
}

/* No step's failure stops the later ones: above all, the news must still get out. */
static void note_failure(struct sweep *sweep, const char *what, int rc, const struct error *err)
{
    if (rc < 0)
        sweep_add_problem(sweep, EVENT_FAILURE, whole_sweep, 0, what, err->text);
}

static void gather_events(struct sweep *sweep, struct events *events)
{
    struct events stored = {0};
    struct error err;
    note_failure(sweep, "events",
                 store_unsent_events(sweep->store, CHANNEL_PRINTED, INT_MAX, &stored, &err), &err);
    if (sweep->log.failure.kind != ERROR_NONE)
        note_failure(sweep, "log", -1, &sweep->log.failure);
    for (size_t i = 0; i < stored.count; i++) {
        if (events_have(&sweep->problems, stored.items[i].key))
            continue;
        events_take(&sweep->problems, stored.items[i]);
        stored.items[i] = (struct event){0};
    }
    events_release(&stored);
    *events = sweep->problems;
    sweep->problems = (struct events){0};
}

static void conclude(struct sweep *sweep, struct sweep_outcome *outcome)
{
    struct error err;
    note_failure(sweep, "review", review_runs(sweep, &err), &err);
    note_failure(sweep, "review", review_waiting(sweep, &outcome->pending, &err), &err);
    note_failure(sweep, "reports", compare_and_report(sweep, &err), &err);
    note_failure(sweep, "events", store_add_events(sweep->store, &sweep->problems, &err), &err);
    note_failure(sweep, "webhook",
                 webhook_deliver(sweep->store, &sweep->options->config->webhook, &err), &err);
    gather_events(sweep, &outcome->events);
    sweep->log.echo = NULL; /* The caller prints these. */
    for (size_t i = 0; i < outcome->events.count; i++) {
        char *line = event_line(&outcome->events.items[i]);
        log_line(&sweep->log, "%s: %s", event_kind_names[outcome->events.items[i].kind], line);
        free(line);
    }
    log_line(&sweep->log, "sweep ended%s", outcome->pending ? ", with runs pending" : "");
}

/* With no provider to submit to, runs may still need collecting, or their ends announcing. */
static int check_for_work(const struct sweep *sweep, struct error *err)
{
    const struct run_filter unsettled = {.unsettled = true, .newest = 1};
    const struct run_filter unreviewed = {.swept = true, .newest = 1};
    struct runs runs = {0};
    struct events undelivered = {0};
    struct alerts alerts = {0};
    int rc = 0;
    if (store_list_runs(sweep->store, &unsettled, &runs, err) < 0 ||
        store_list_runs(sweep->store, &unreviewed, &runs, err) < 0 ||
        store_get_alerts(sweep->store, NULL, &alerts, err) < 0 ||
        store_unsent_events(sweep->store, CHANNEL_DELIVERED, 1, &undelivered, err) < 0)
        rc = -1;
    else if (runs.count == 0 && undelivered.count == 0 && alerts.count == 0)
        rc = error_set(err, ERROR_USAGE,
                       "nothing to sweep: no run is pending, no provider in '%s/providers' has "
                       "\"sweep\": true, and none was named with --provider",
                       sweep->options->config_dir);
    runs_release(&runs);
    events_release(&undelivered);
    alerts_release(&alerts);
    return rc;
}

int sweep_run(struct store *store, const struct sweep_options *options,
              struct sweep_outcome *outcome, struct error *err)
{
    const struct sweep_settings *settings = &options->config->sweep;
    struct sweep sweep = {
        .hooks = {.changed = log_change, .warned = log_warning, .replenish = schedule_replenish},
        .store = store,
        .options = options,
        .log = {.max_size = (int64_t)settings->log_max_kb * 1000, .echo = options->echo},
        .budget = {.caps = &options->config->caps},
        .notices = &outcome->notices,
    };
    sweep.log.path = path_or_beside_database(&sweep, settings->log_file, "sweep.log");
    *outcome = (struct sweep_outcome){0};
    int rc =
        check_formats(&settings->report_formats, err) < 0 ? -1 : schedule_load_targets(&sweep, err);
    if (rc == 0 && sweep.target_count == 0 && sweep.problems.count == 0)
        rc = check_for_work(&sweep, err);
    if (rc == 0) {
        log_line(&sweep.log, "sweep began");
        note_failure(&sweep, "runs", advance(&sweep, outcome, err), err);
        conclude(&sweep, outcome);
    }
    for (size_t i = 0; i < sweep.target_count; i++) {
        provider_release(&sweep.targets[i].provider);
        free(sweep.targets[i].suite);
    }
    free(sweep.targets);
    events_release(&sweep.problems);
    free(sweep.log.path);
    return rc;
}

int sweep_acknowledge(struct store *store, const struct sweep_outcome *outcome, struct error *err)
{
    if (outcome->events.count == 0)
        return 0;
    return store_set_events_sent(store, CHANNEL_PRINTED, &outcome->events, err);
}

void sweep_outcome_release(struct sweep_outcome *outcome)
{
    run_ids_release(&outcome->runs);
    events_release(&outcome->events);
    strlist_release(&outcome->notices);
}
