/* What to do next. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/file.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/shell.h"
#include "prose.h"

enum {
    MOST_NAMED = 4
};

static void put_option(FILE *out, const char *option, const char *value)
{
    fprintf(out, " %s ", option);
    shell_word(out, value);
}

/* The path as a report that is passed on may give it: from the current folder if it lies there,
 * and else not at all. */
static const char *public_path(const char *path)
{
    char *here = path_absolute("");
    size_t length = strlen(here);
    bool is_below = text_starts(path, here);
    free(here);
    return is_below ? path + length : NULL;
}

/* The --db that commands need, or NULL. */
static const char *shown_db(const struct report_options *options)
{
    const char *db = options->db_path;
    return db && options->is_passed_on ? text_or(public_path(db), strrchr(db, '/') + 1) : db;
}

static const char *shown_config_dir(const struct report_options *options)
{
    const char *dir = options->config_dir;
    return dir && options->is_passed_on ? text_or(public_path(dir), "CONFIG_DIR") : dir;
}

static void advise(struct report *report, const char *text)
{
    *ARRAY_ADD(report->advice.items, report->advice.count) = (struct advice){xstrdup(text), NULL};
}

/* Which of the report's paths a command needs. */
enum paths {
    DATABASE_ONLY,
    WITH_CONFIG
};

/* Consumes the words and the command. */
static void advise_command(struct report *report, char *words, char *command, enum paths paths)
{
    const char *db = shown_db(&report->options), *config = shown_config_dir(&report->options);
    struct text text;
    FILE *out = text_open(&text);
    fputs(command, out);
    if (db)
        put_option(out, "--db", db);
    if (config && paths == WITH_CONFIG)
        put_option(out, "--config-dir", config);
    *ARRAY_ADD(report->advice.items, report->advice.count) =
        (struct advice){words, text_close(&text)};
    free(command);
}

static void advise_step(struct report *report, const char *words, const char *command)
{
    advise_command(report, xstrdup(words), xstrdup(command), WITH_CONFIG);
}

static void advise_new_cluster(struct report *report, const char *words)
{
    advise_step(report, words, "hpccompare init NAME --ssh DEST");
    advise_step(report, "Then measure it", "hpccompare submit --provider NAME --repeat 3 --wait");
    advise_step(report, "Or bring in IMB or OSU outputs", "hpccompare import FILE --provider NAME");
}

static void advise_first_steps(struct report *report)
{
    advise_step(report, "Measure this machine", "hpccompare submit --provider local --wait");
    advise_new_cluster(report, "Add a cluster");
}

/* Runs that came with someone else's database, or whose file is gone, name such a provider. */
static void advise_missing_file(struct report *report, const char *provider)
{
    char *words = xasprintf("No provider file here can submit to %s. To write one", provider);
    bool is_needless = strlist_has(report->options.providers, provider);
    for (size_t i = 0; i < report->advice.count; i++)
        is_needless |= text_equal(report->advice.items[i].text, words);
    char *name = shell_quoted(provider),
         *command = xasprintf("hpccompare init %s --ssh DEST", name);
    if (!is_needless)
        advise_step(report, words, command);
    free(command);
    free(name);
    free(words);
}

/* Consumes the words and the options, which start with a blank. */
static void advise_submitting(struct report *report, char *words, const char *provider,
                              char *options)
{
    char *name = shell_quoted(provider);
    advise_missing_file(report, provider);
    advise_command(report, words, xasprintf("hpccompare submit --provider %s%s", name, options),
                   WITH_CONFIG);
    free(name);
    free(options);
}

/* Without the row's queue, the jobs could go to another one, which may be paid. */
static char *options_to_repeat(const struct ranked_row *row, int runs)
{
    struct text text;
    FILE *out = text_open(&text);
    if (row->key.queue)
        put_option(out, "--queue", row->key.queue);
    if (row->key.suite && !text_equal(row->key.suite, "pingpong"))
        put_option(out, "--suite", row->key.suite);
    if (series_is_workload(&row->key))
        fprintf(out, " --nodes %d", row->key.nodes);
    fprintf(out, " --repeat %d", runs);
    return text_close(&text);
}

static void advise_more_runs(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    struct strlist measured = {0}, imported = {0};
    const struct ranked_row *first = NULL;
    for (size_t i = 0; i < comparison->ranking.count; i++) {
        const struct ranked_row *row = &comparison->ranking.rows[i];
        if (row->runs >= RANKING_MIN_RUNS || row_split_headline(row))
            continue;
        strlist_add(row->newest.source ? &imported : &measured, row->label);
        first = first || row->newest.source ? first : row;
    }
    char *jobs = strlist_in_words(&measured, MOST_NAMED),
         *files = strlist_in_words(&imported, MOST_NAMED);
    if (first)
        advise_submitting(report,
                          xasprintf("Firm up the ping-pong of %s with three allocations%s", jobs,
                                    measured.count > 1 ? " each, such as" : ""),
                          first->key.provider,
                          options_to_repeat(first, RANKING_MIN_RUNS - first->runs));
    if (imported.count)
        advise_command(report,
                       xasprintf("Firm up the ping-pong of %s: import outputs of three separate "
                                 "jobs or more, or measure anew with",
                                 files),
                       xstrdup("hpccompare submit --provider NAME --repeat 3"), WITH_CONFIG);
    free(jobs);
    free(files);
    strlist_release(&measured);
    strlist_release(&imported);
}

static void advise_on_programs(struct report *report)
{
    const struct workload *workload = report->comparison->workloads;
    const struct ranked_row *first = NULL;
    size_t count = 0;
    for (size_t i = 0; workload && i < workload->rows.count; i++) {
        const struct ranked_row *row = workload->rows.items[i];
        if (row->runs < RANKING_MIN_RUNS && !row->newest.source &&
            (count++ == 0 || row == workload->fastest.best))
            first = row;
    }
    if (!first || report->comparison->pending.count)
        return;
    advise_submitting(report,
                      xasprintf("Firm up %s with three runs%s", first->key.benchmark,
                                count > 1 ? " of each row, such as" : ""),
                      first->key.provider,
                      options_to_repeat(first, RANKING_MIN_RUNS - first->runs));
}

static void advise_spacing(struct report *report)
{
    const struct ranked_row *leader = report->comparison->ranking.rows;
    if (!leader || leader->provisional || leader->newest.source || !row_is_of_one_hour(leader))
        return;
    char *options = options_to_repeat(leader, RANKING_MIN_RUNS);
    advise_submitting(report, xstrdup("See whether it holds at other hours"), leader->key.provider,
                      xasprintf("%s --spacing 8h", options));
    free(options);
}

/* The smallest group is the likeliest to be the odd one. */
static const struct datum_group *odd_group(const struct pooled_figure *figure)
{
    const struct datum_group *odd = figure->groups;
    for (size_t i = 1; i < figure->group_count; i++)
        if (figure->groups[i].count <= odd->count)
            odd = &figure->groups[i];
    return odd;
}

static bool shares_a_run(const struct pooled_figure *figure, const struct datum_group *group)
{
    for (const struct datum_group *other = figure->groups;
         other < figure->groups + figure->group_count; other++)
        for (size_t i = 0; other != group && i < other->count; i++)
            for (size_t j = 0; j < group->count; j++)
                if (other->data[i].run == group->data[j].run)
                    return true;
    return false;
}

static char *command_to_move(const struct datum_group *group)
{
    struct text text;
    FILE *out = text_open(&text);
    fputs("hpccompare edit", out);
    for (size_t i = 0; i < group->count; i++)
        if (i == 0 || group->data[i].run != group->data[i - 1].run)
            fprintf(out, " %" PRId64, group->data[i].run);
    fputs(" --queue other", out);
    return text_close(&text);
}

static void advise_on_groups(struct report *report, const struct ranked_row *row,
                             const struct pooled_figure *figure)
{
    const struct datum_group *odd = odd_group(figure);
    char *words, *command;
    if (!row->newest.source && figure->group_count == 2 && row_group_was_a_spell(row, odd)) {
        char *ids = phrase_group_ids(odd);
        words = xasprintf("On %s, the runs before and after %s agree. If that was a passing fault, "
                          "leave %s",
                          row->label, ids, odd->count > 1 ? "each out, as in" : "it out");
        command = xasprintf("hpccompare mark %s --exclude --reason 'a passing fault'",
                            result_id_at(odd->data->run, odd->data->position).text);
        free(ids);
    } else if (!row->newest.source) {
        /* Jobs have their real queue, and the odd ones may be the truth. */
        const struct datum *newest = &odd->data[odd->count - 1];
        words = xasprintf("Nothing on record tells the groups of %s apart. If some runs had a "
                          "known cause, leave them out with 'mark --exclude'; --since starts "
                          "after a change. First look at one",
                          row->label);
        command = xasprintf("hpccompare show %s", result_id_at(newest->run, newest->position).text);
    } else if (shares_a_run(figure, odd)) {
        words = xasprintf("One file of %s holds tables that lie far apart. Leave out each that "
                          "does not belong, such as",
                          row->label);
        command = xasprintf("hpccompare mark %s --exclude --reason 'another set-up'",
                            result_id_at(odd->data->run, odd->data->position).text);
    } else {
        words = xasprintf("If the groups of %s were measured on different things, give one a "
                          "queue or a --fabric of its own",
                          row->label);
        command = command_to_move(odd);
    }
    advise_command(report, words, command, DATABASE_ONLY);
}

static void advise_splitting(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    const struct ranked_table *table;
    struct strlist providers = {0};
    for (size_t t = 0; (table = comparison_table_at(comparison, t)); t++)
        for (const struct ranked_row *row = table->rows; row < table->rows + table->count; row++) {
            const struct pooled_figure *split = row_split_headline(row);
            /* A control's groups are its near and far cores. */
            if (!split || (table == &comparison->same_node && row->newest.own_job) ||
                strlist_has(&providers, row->key.provider) || providers.count == MOST_NAMED)
                continue;
            strlist_add(&providers, row->key.provider);
            advise_on_groups(report, row, split);
        }
    strlist_release(&providers);
}

/* One whose two-node job went wrong or is missing; a one-node machine can give none. */
static const struct unranked *provider_to_measure(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->unranked_count; i++) {
        const struct run *run = &comparison->unranked[i].newest_run;
        if (run->id && run->kind == RUN_JOB && run->nodes >= 2 && !run_is_pending(run))
            return &comparison->unranked[i];
    }
    return NULL;
}

static bool has_programs(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->excluded_count; i++)
        if (series_is_workload(&comparison->excluded[i].newest.key))
            return true;
    return comparison->workload_count > 0;
}

static bool lacks_prices(const struct comparison *comparison)
{
    if (!comparison_programs_lead(comparison))
        return comparison->ranking.count && !table_first_priced(&comparison->ranking);
    for (size_t i = 0; i < comparison->workloads->table_count; i++)
        if (table_first_priced(&comparison->workloads->tables[i]))
            return false;
    return true;
}

static bool is_across_or_alone(const struct ranked_table *table)
{
    return table->placement == PLACEMENT_INTER || table_stands_alone(table);
}

/* The most providers that one of the project's own suites, or a tool beyond MPI, compares. */
static int count_compared(const struct comparison *comparison)
{
    int most = table_count_providers(&comparison->ranking, NULL);
    for (size_t i = 0; i < comparison->other_count; i++) {
        const struct ranked_table *table = &comparison->others[i];
        if ((table->rows->key.tool == TOOL_PROBE ||
             quantity_row(table->quantity)->layer != LAYER_MPI) &&
            is_across_or_alone(table) && table_count_providers(table, NULL) > most)
            most = table_count_providers(table, NULL);
    }
    return most;
}

/* A row of a tool such as nccl-tests, which a second provider's output would be compared with. */
static const struct ranked_row *row_beyond_mpi(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->other_count; i++) {
        const struct ranked_table *table = &comparison->others[i];
        if (table->rows->key.tool != TOOL_PROBE &&
            quantity_row(table->quantity)->layer != LAYER_MPI && is_across_or_alone(table))
            return table->rows;
    }
    return NULL;
}

/* Another provider with results of that row's benchmark, in some other table; or NULL. */
static const char *provider_run_otherwise(const struct comparison *comparison,
                                          const struct ranked_row *like)
{
    for (size_t i = 0; i < comparison->other_count; i++) {
        const struct ranked_table *table = &comparison->others[i];
        for (const struct ranked_row *row = table->rows; row < table->rows + table->count; row++)
            if (text_equal(row->key.benchmark, like->key.benchmark) &&
                !text_equal(row->key.provider, like->key.provider))
                return row->key.provider;
    }
    return NULL;
}

/* A second provider's ping-pong would have nothing to be compared with. */
static void advise_same_benchmark(struct report *report, const struct ranked_row *row)
{
    const char *benchmark = text_or(row->key.benchmark, "the benchmark");
    const char *other = provider_run_otherwise(report->comparison, row);
    char *words =
        other ? xasprintf("%s and %s ran %s with different ranks, nodes or settings, so they "
                          "are not compared. Run it the same way on both, and bring in the output",
                          row->key.provider, other, benchmark)
              : xasprintf("A comparison needs a second provider. Run %s there in the same "
                          "way, and bring in its output",
                          benchmark);
    advise_command(report, words, xstrdup("hpccompare import FILE --provider NAME"), WITH_CONFIG);
}

static void advise_comparing(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    int count = table_count_providers(&comparison->ranking, NULL);
    const struct unranked *known = provider_to_measure(comparison);
    if (count_compared(comparison) >= 2 || comparison->is_filtered || has_programs(comparison))
        return;
    const char *lack = count ? "A comparison needs a second provider measured between two nodes"
                             : "A comparison needs two providers, each measured between two nodes";
    if (known) {
        const struct run *run = &known->newest_run;
        bool went_wrong = run->state != RUN_COLLECTED || text_equal(run->suite, "pingpong");
        const char *step = went_wrong ? "Once nothing stands in the way" : "Run the ping-pong";
        advise_submitting(report, xasprintf("%s. %s on %s", lack, step, known->provider),
                          known->provider, xstrdup(" --repeat 3 --wait"));
        return;
    }
    const struct ranked_row *other = count ? NULL : row_beyond_mpi(comparison);
    if (other) {
        advise_same_benchmark(report, other);
        return;
    }
    char *words = xasprintf("%s. Add a cluster", lack);
    advise_new_cluster(report, words);
    free(words);
}

static void advise_on_folder(struct report *report)
{
    const struct report_options *options = &report->options;
    bool has_commands = false;
    for (size_t i = 0; i < report->advice.count; i++)
        has_commands |= report->advice.items[i].command != NULL;
    if (!has_commands || !options->db_path || !options->is_passed_on ||
        public_path(options->db_path))
        return;
    char *words = xasprintf("Run these in the folder that holds %s.", shown_db(options));
    advise(report, words);
    free(words);
}

void advice_write(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    if (comparison->database_is_empty)
        advise_first_steps(report);
    else if (comparison->empty)
        advise(report, "Widen --since and --until, or leave them out.");
    if (comparison->pending.count)
        advise_step(report, "Fetch the pending runs", "hpccompare collect --wait");
    if (!comparison->empty && !comparison->pending.count)
        advise_comparing(report);
    advise_splitting(report);
    advise_on_programs(report);
    advise_more_runs(report);
    if (!comparison->pending.count)
        advise_spacing(report);
    if (lacks_prices(comparison))
        advise(report, "To compare costs, give each provider's file a \"price\".");
    if (comparison->excluded_count)
        advise_command(
            report, xstrdup("See the evidence against a result"),
            xasprintf("hpccompare show %s", result_id(&comparison->excluded->newest).text),
            DATABASE_ONLY);
    advise_on_folder(report);
}
