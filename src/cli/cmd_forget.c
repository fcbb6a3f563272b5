/* hpccompare forget: deletes runs from the database. */
#include <inttypes.h>

#include "commands.h"
#include "duplicate_notes.h"
#include "hpccompare/base/json.h"
#include "hpccompare/base/terminal.h"
#include "hpccompare/store/runs.h"
#include "hpccompare/sweep/sweep.h"
#include "run_selection.h"

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    const struct run_selection *selection = state->input;
    if (key == ARGP_KEY_END && !selection->provider && !selection->names.count)
        argp_error(state, "name a run: its number, or 'last'");
    return run_selection_parse(key, text, state);
}

static const struct argp parser = {
    .options = (const struct argp_option[]){{"provider", OPTION_SELECT_PROVIDER, "NAME", 0,
                                             "Forget all of this provider's runs", 0},
                                            {0}},
    .parser = parse_option,
    .args_doc = "RUN...",
    .doc = "Removes runs for good, with their output, results and marks. To keep a run but leave "
           "it out of reports, use 'mark --exclude'."
           "\vExample:\n"
           "  hpccompare forget 7",
};

static int forget_runs(struct cli *cli, const struct run_selection *selection, struct runs *runs,
                       struct error *err)
{
    if (cli_begin_write(cli, err) < 0)
        return -1;
    struct duplicates before = {0};
    int rc = store_list_duplicates(cli->store, &before, err);
    if (rc == 0)
        rc = run_selection_load(cli, selection, runs, err);
    if (rc == 0)
        rc = sweep_withdraw_alerts(cli->store, runs, err);
    for (size_t i = 0; i < runs->count && rc == 0; i++)
        rc = refuse_pending(&runs->items[i], "forget", err) < 0
                 ? -1
                 : store_forget_run(cli->store, runs->items[i].id, err);
    if (rc == 0)
        rc = duplicates_mention_changes(cli->store, &before, INT64_MAX, err);
    duplicates_release(&before);
    return store_end(cli->store, rc, err);
}

static void print_forgotten(const struct cli *cli, const struct runs *runs)
{
    cJSON *doc = json_new_output(), *ids = json_add_array(doc, "forgotten");
    for (const struct run *run = runs->items; run < runs->items + runs->count; run++) {
        json_add_int(ids, NULL, run->id);
        if (run->cleanup_pending)
            terminal_notice("the folder '%s' of run %" PRId64
                            " may remain in the work folder of %s",
                            run->token, run->id, run->provider);
    }
    if (cli->json)
        json_print(stdout, doc);
    else if (runs->count == 1)
        printf("Forgot run %" PRId64 ".\n", runs->items->id);
    else
        printf("Forgot %zu runs.\n", runs->count);
    cJSON_Delete(doc);
}

static enum exit_status run_forget(struct cli *cli, int argc, char **argv)
{
    struct run_selection selection = {0};
    struct runs runs = {0};
    struct error err;
    cli_parse(cli, &parser, argc, argv, &selection);
    int rc = forget_runs(cli, &selection, &runs, &err);
    if (rc == 0)
        print_forgotten(cli, &runs);
    runs_release(&runs);
    strlist_release(&selection.names);
    return rc < 0 ? cli_fail(&err) : EXIT_DONE;
}

const struct command command_forget = {
    .name = "forget", .summary = "Remove runs from the history", .run = run_forget};
