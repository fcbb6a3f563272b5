/* Advances runs for submit, collect and cancel, with progress, and prints how they stand. */
#include "follow.h"

#include <inttypes.h>
#include <stdlib.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/interrupt.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/terminal.h"
#include "listing.h"
#include "progress.h"
#include "requirement_options.h"

enum {
    OPTION_WAIT = OPTION_FIRST,
    OPTION_MAX_WAIT
};

static error_t parse_patience(int key, char *text, struct argp_state *state)
{
    struct patience *patience = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        *patience = (struct patience){.max_wait_s = -1};
        return 0;
    case OPTION_MAX_WAIT:
        patience->max_wait_s = cli_duration(state, "--max-wait", text);
        patience->wait = true;
        return 0;
    case OPTION_WAIT:
        patience->wait = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option patience_options[] = {
    {"wait", OPTION_WAIT, NULL, 0, "Wait for the results; Ctrl-C stops the waiting, not the jobs",
     0},
    {"max-wait", OPTION_MAX_WAIT, "DURATION", 0, "Wait, but no longer than this (90s, 15m, 2h)", 0},
    {0},
};

const struct argp patience_parser = {.options = patience_options, .parser = parse_patience};

static enum exit_status status_of(const struct run *run, enum follow_goal goal)
{
    if (goal == GOAL_CANCELLED)
        return run_is_pending(run) ? EXIT_FAILED : EXIT_DONE;
    if (!run_is_pending(run))
        return run->state == RUN_COLLECTED ? EXIT_DONE : EXIT_FAILED;
    if (goal == GOAL_COLLECTED || interrupt_pending())
        return EXIT_PENDING;
    return run_awaits_submission(run) && !run_is_held(run) ? EXIT_FAILED : EXIT_DONE;
}

static void say_what_is_unsent(const struct cli *cli, const struct runs *runs)
{
    struct strlist ids = {0};
    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].state == RUN_PLANNED && !run_is_held(&runs->items[i]))
            strlist_take(&ids, xasprintf("%" PRId64, runs->items[i].id));
    char *list = strlist_join(&ids, " ");
    const char *them = ids.count == 1 ? "it" : "them";
    int64_t limit_s = cli->config.max_unsent_age_s;
    if (ids.count > 0)
        terminal_notice(
            "%zu run%s not sent; a 'hpccompare collect' or 'sweep'%s%s sends %s, if the "
            "caps allow. 'hpccompare cancel %s' withdraws %s",
            ids.count, ids.count == 1 ? " was" : "s were", limit_s ? " within " : "",
            limit_s ? duration_format(limit_s).text : "", them, list, them);
    free(list);
    strlist_release(&ids);
}

static void say_how_to_resume(const struct cli *cli, const struct runs *runs, enum follow_goal goal)
{
    size_t sent = 0, unsure = 0, held = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = &runs->items[i];
        held += run_is_held(run);
        unsure += run->state == RUN_SUBMITTING;
        sent += run_is_pending(run) && !run_awaits_submission(run);
    }
    if (goal == GOAL_CANCELLED) {
        if (sent + unsure > 0)
            terminal_notice(
                "the next 'hpccompare collect' tries the cancellation again; if the cluster "
                "is gone for good, use 'hpccompare cancel --abandon'");
        return;
    }
    if (sent > 0 && interrupt_pending())
        terminal_notice(
            "stopped waiting; %zu job%s on. Resume with 'hpccompare collect --wait', or "
            "stop a job with 'hpccompare cancel RUN'",
            sent, sent == 1 ? " goes" : "s go");
    else if (sent > 0)
        terminal_notice("%zu run%s pending; 'hpccompare collect --wait' fetches the results", sent,
                        text_plural(sent));
    if (unsure > 0)
        terminal_notice("%zu run%s may not have reached the scheduler; 'hpccompare collect' finds "
                        "out and carries on, and 'hpccompare cancel RUN' withdraws a run",
                        unsure, text_plural(unsure));
    say_what_is_unsent(cli, runs);
    if (held > 0)
        terminal_notice(
            "%zu run%s not sent yet; 'hpccompare collect' or 'sweep' sends a run that is "
            "due, and 'collect --wait' stays for them all",
            held, text_plural(held));
}

static bool is_same_trouble(const struct trouble *a, const struct trouble *b)
{
    return text_equal(a->provider, b->provider) && text_equal(a->text, b->text);
}

/* One refused login or dead host stands in the way of all its runs, and is said once. */
static void say_troubles(const struct runner_outcome *outcome)
{
    const struct trouble *all = outcome->troubles;
    for (size_t i = 0; i < outcome->trouble_count; i++) {
        struct strlist ids = {0};
        bool is_first = true;
        for (size_t k = 0; k < outcome->trouble_count && is_first; k++) {
            if (!is_same_trouble(&all[i], &all[k]))
                continue;
            is_first = k >= i;
            strlist_take(&ids, xasprintf("%" PRId64, all[k].run));
        }
        char *list = strlist_in_words(&ids, ids.count);
        if (is_first)
            terminal_notice("%s: run%s %s: %s", all[i].provider, text_plural(ids.count), list,
                            all[i].text);
        free(list);
        strlist_release(&ids);
    }
}

static enum exit_status print_outcome(struct cli *cli, const struct runner_outcome *outcome,
                                      const struct run_ids *shown, enum follow_goal goal)
{
    enum exit_status status = outcome->trouble_count ? EXIT_FAILED : EXIT_DONE;
    struct listing listing = {0};
    struct error err;
    for (size_t i = 0; i < shown->count; i++)
        if (listing_add_run(&listing, cli->store, shown->items[i], &err) < 0)
            status = cli_worse(status, cli_fail(&err));
    struct gate gate = gate_open_for_jobs(&listing.runs, &listing.results);
    listing.gate = &gate;
    if (goal != GOAL_CANCELLED && listing.results.count > 0 &&
        cli_judge_gate(cli, &(struct requirement_options){0}, &gate, &err) < 0) {
        terminal_notice("no requirement was checked: %s", err.text);
        status = cli_worse(status, EXIT_FAILED);
    }
    if (cli->json || listing.runs.count > 0)
        listing_print(cli, &listing);
    else if (status == EXIT_DONE)
        puts("No run is pending.");
    fflush(stdout);
    say_troubles(outcome);
    say_how_to_resume(cli, &listing.runs, goal);
    for (size_t i = 0; i < listing.runs.count; i++)
        status = cli_worse(status, status_of(&listing.runs.items[i], goal));
    if (goal != GOAL_CANCELLED)
        status = cli_worse(status, listing_status(&listing));
    gate_release(&gate);
    listing_release(&listing);
    return status;
}

enum exit_status follow(struct cli *cli, const struct run_ids *runs, enum follow_goal goal,
                        const struct patience *patience, bool just_planned)
{
    struct budget budget = {.caps = &cli->config.caps};
    struct progress progress;
    struct runner_outcome outcome;
    progress_start(&progress, patience->wait);
    const struct runner_options options = {
        .runs = *runs,
        .just_planned = just_planned,
        .budget = &budget,
        .max_unsent_age_s = cli->config.max_unsent_age_s,
        .wait = patience->wait,
        .max_wait_s = patience->max_wait_s,
        .parallel = cli->config.parallel,
        .may_prompt = cli_may_prompt(),
        .hooks = &progress.hooks,
    };
    interrupt_catch();
    runner_advance(cli->store, &options, &outcome);
    progress_finish(&progress);
    enum exit_status status =
        print_outcome(cli, &outcome, goal == GOAL_CANCELLED ? runs : &outcome.runs, goal);
    runner_outcome_release(&outcome);
    return status;
}
