/* The report's opening: the answer, and what stands outside it. */
#include <inttypes.h>
#include <stdlib.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/compare/rivals.h"
#include "prose.h"

enum {
    RECENT_DAYS = 30,
    MOST_SPLIT_ROWS = 2,
    MOST_TABLES = 4
};

static void add_split_row(struct report *report, const struct ranked_row *row)
{
    const struct ranked_table *table = &report->comparison->ranking;
    const struct pooled_figure *split =
        row_is_split(row, table->metric) ? row_pooled(row, table->metric) : row_split_headline(row);
    size_t ahead = table_groups_ahead(table, row);
    char *groups = phrase_groups(split);
    struct text text;
    FILE *out = text_open(&text);
    fprintf(out, row->rank ? "The results of %s fall" : "%s is not ranked, as its results fall",
            row->label);
    fprintf(out, " into far-apart groups: %s.", groups);
    if (ahead > 0)
        fprintf(out, " %s ahead of every ranked row.",
                ahead == split->group_count ? "Each is" : "At its best it is");
    if (split == row_split_headline(row))
        row_list_add(&report->told_splits, row);
    free(groups);
    add_unless_empty(report, &text);
}

/* Those that may be the best come before the answer, and the others after it. */
static void add_split_rows(struct report *report, bool rivals)
{
    const struct ranked_table *table = &report->comparison->ranking;
    size_t count = 0;
    for (const struct ranked_row *row = table->rows; row < table->rows + table->count; row++)
        if ((row_is_split(row, table->metric) || row_split_headline(row)) &&
            (table_groups_ahead(table, row) > 0) == rivals && count++ < MOST_SPLIT_ROWS)
            add_split_row(report, row);
}

static void add_no_answer(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    const struct ranked_row *row = comparison->same_node.rows;
    strlist_add(&report->summary, "No provider can be ranked: there is no trustworthy ping-pong "
                                  "result between two nodes.");
    if (!row)
        return;
    char *headline = phrase_headline(row);
    strlist_take(&report->summary,
                 xasprintf("Within one node, %s%s measures %s. That says nothing of a network.",
                           row->is_control ? "the control of " : "", row->label,
                           text_or(headline, "no latency")));
    free(headline);
}

static void put_left_out(FILE *out, const struct comparison *comparison)
{
    struct strlist names = {0};
    size_t count = 0;
    for (size_t i = 0; i < comparison->excluded_count; i++)
        count += comparison->excluded[i].ids.count;
    for (size_t i = 0; i < comparison->unranked_count; i++)
        strlist_add(&names, comparison->unranked[i].provider);
    char *list = strlist_in_words(&names, 4);
    if (count)
        fprintf(out, "%zu %s left out. ", count, count == 1 ? "result is" : "results are");
    if (names.count && comparison->ranking.count)
        fprintf(out, "%s: %s. ", phrase_unranked_title(comparison), list);
    free(list);
    strlist_release(&names);
}

static void put_alerts(FILE *out, const struct alerts *alerts)
{
    struct strlist faults = {0};
    for (size_t i = 0; i < alerts->count; i++) {
        const struct alert *alert = &alerts->items[i];
        strlist_take(&faults,
                     alert->kind == EVENT_REGRESSION
                         ? xasprintf("a collapse on %s, in %s", alert->provider, alert->subject)
                         : xasprintf("%s on %s (%s)", event_kind_names[alert->kind],
                                     alert->provider, alert->subject));
    }
    put_names(out, "Found by sweeps, and not yet cleared: ", &faults, ". ");
}

static void add_slow_parts(struct strlist *parts, const struct comparison *comparison,
                           const struct ranked_row *row)
{
    struct culprits slow = row_slow_parts(comparison, row);
    for (size_t i = 0; i < slow.count; i++) {
        char *name = phrase_culprit(&row->newest, &slow.items[i]);
        char *part = xasprintf("%s %s of %s (run %" PRId64 ", %s)",
                               slow.items[i].other_host < 0 ? "node" : "the link between", name,
                               row->key.provider, row->newest.run,
                               row->last_date ? date_format_day(row->last_date).text : "no date");
        strlist_add_unique(parts, part);
        free(part);
        free(name);
    }
    free(slow.items);
}

/* A row's figures are medians, which one bad node or link does not move. */
static void put_slow_parts(FILE *out, const struct comparison *comparison)
{
    struct strlist parts = {0};
    for (size_t i = 0; i < comparison->other_count; i++)
        for (size_t k = 0; k < comparison->others[i].count; k++)
            if (comparison->others[i].rows[k].rank)
                add_slow_parts(&parts, comparison, &comparison->others[i].rows[k]);
    put_names(out, "Slow when last measured: ", &parts, ". ");
}

static void add_events(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    int64_t now = comparison_date(comparison);
    struct strlist worse = {0};
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        if (change->regression && !row_is_retired(change->row) &&
            !comparison_change_is_undone(comparison, change) &&
            now - change->date <= (int64_t)RECENT_DAYS * SECONDS_PER_DAY)
            strlist_add_unique(&worse, change->row->label);
    }
    char *list = strlist_in_words(&worse, 4);
    struct text text;
    FILE *out = text_open(&text);
    put_left_out(out, comparison);
    if (worse.count)
        fprintf(out, "Got worse in the last %d days: %s. ", RECENT_DAYS, list);
    put_slow_parts(out, comparison);
    put_alerts(out, &comparison->alerts);
    if (comparison->pending.count)
        fprintf(out, "%zu %s still pending.", comparison->pending.count,
                comparison->pending.count == 1 ? "run is" : "runs are");
    add_unless_empty(report, &text);
    free(list);
    strlist_release(&worse);
}

/* Whether it can open a report that has no ping-pong. */
static bool is_an_answer(const struct comparison *comparison, const struct ranked_table *table)
{
    (void)comparison;
    if (quantity_row(table->quantity)->layer != LAYER_MPI)
        return table->placement != PLACEMENT_INTRA;
    return table->rows->key.tool == TOOL_PROBE && table->placement == PLACEMENT_INTER;
}

static void put_standing(FILE *out, const struct ranked_table *table, const struct ranked_row *row)
{
    char *metric = phrase_metric(table, table->metric);
    /* To lead in noise or in slowdown would read as having the most. */
    const char *low = table->metric->is_apart && !table->metric->higher_is_better ? "low " : "";
    if (table->count > 1 && !row->rank)
        fputs("is one of several, with", out);
    else if (table->count == 1 || !row[1].rank)
        fputs("measures", out);
    else if (table_lead_is_significant(table, row, table->metric))
        fprintf(out, "leads in %s%s, with", low, metric);
    else
        fprintf(out, "comes first in %s%s, though its lead is unproven, with", low, metric);
    free(metric);
}

/* The scorecard may name another leader, as it takes one table and each provider's newest nodes. */
static bool is_off_scorecard(const struct scorecard *card, const struct ranked_row *row)
{
    for (size_t i = 0; i < card->count; i++)
        if (card->lines[i].scores[MEASURE_GFLOPS].row == row)
            return false;
    return series_is_of_nodes(&row->key);
}

static void put_leader_caveats(FILE *out, const struct comparison *comparison,
                               const struct ranked_table *table)
{
    const struct scorecard *card = &comparison->scorecard;
    const struct ranked_row *row = table->rows;
    if (is_off_scorecard(card, row))
        fputs(table == card->nodes
                  ? " The scorecard leaves that out, as it has since run on another set-up."
                  : " The scorecard takes its nodes from another table.",
              out);
    if (row_is_stale(comparison, row))
        fprintf(out, " Its newest run is from %s.", date_format_day(row->last_date).text);
}

/* The first row of each table that is wanted. */
static void add_suite_leaders(struct report *report, bool (*is_wanted)(const struct comparison *,
                                                                       const struct ranked_table *))
{
    const struct comparison *comparison = report->comparison;
    for (size_t i = 0; i < comparison->other_count && report->summary.count < MOST_TABLES; i++) {
        const struct ranked_table *table = &comparison->others[i];
        const struct ranked_row *row = table->rows;
        if (!is_wanted(comparison, table) || row_is_split(row, table->metric))
            continue;
        char *title = phrase_table_title(comparison, table), *headline = phrase_headline(row);
        if (*headline) {
            struct text text;
            FILE *out = text_open(&text);
            fprintf(out, "%s: %s ", title, row->label);
            put_standing(out, table, row);
            fprintf(out, " %s.", headline);
            put_leader_caveats(out, comparison, table);
            add_unless_empty(report, &text);
        }
        free(headline);
        free(title);
    }
}

/* The ping-pong and users' programs say so themselves when they lack the metric. */
static void add_unmeasured(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    const struct metric *by = comparison->by;
    if (!by->is_apart || by->of_programs)
        return;
    for (size_t i = 0; i < comparison->other_count; i++)
        for (size_t k = 0; k < comparison->others[i].count; k++)
            if (row_pooled(&comparison->others[i].rows[k], by))
                return;
    strlist_take(&report->summary, xasprintf("No trustworthy result has measured %s, so nothing is "
                                             "ranked by it.",
                                             by->title));
}

void summary_write(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    if (comparison->empty) {
        strlist_add(&report->summary, comparison->since || comparison->until
                                          ? "There are no runs in that period."
                                          : "There are no runs yet.");
        return;
    }
    const bool programs_first = comparison_asks_for_programs(comparison);
    add_unmeasured(report);
    const size_t preface = report->summary.count;
    add_failed_programs(report, true);
    if (programs_first)
        add_workload_answers(report);
    else
        add_suite_leaders(report, comparison_suite_has);
    if (comparison_scorecard_leads(comparison))
        add_scorecard_answer(report);
    if (!comparison->ranking.count && report->summary.count == preface)
        add_suite_leaders(report, is_an_answer);
    bool is_answered = report->summary.count > preface;
    add_split_rows(report, true);
    if (comparison->ranking.count)
        add_answer(report);
    else if (!is_answered)
        add_no_answer(report);
    add_split_rows(report, false);
    if (!comparison_scorecard_leads(comparison))
        add_scorecard_answer(report);
    if (!programs_first)
        add_workload_answers(report);
    add_losses(report);
    add_events(report);
}
