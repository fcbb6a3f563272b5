/* The answer in sentences: which provider, how sure that is, and what it costs. */
#include <math.h>
#include <stdlib.h>

#include "hpccompare/base/memory.h"
#include "hpccompare/compare/rivals.h"
#include "hpccompare/model/fabric.h"
#include "prose.h"

static void put_figure(FILE *out, const struct ranked_row *row, const struct metric *metric)
{
    double value = row_figure(row, metric);
    const char *currency = text_or(row->currency, "unit");
    fputs(format_figure(metric, value).text, out);
    if (metric == &metric_price)
        fprintf(out, " %s per node-hour", currency);
    else if (metric == &metric_value)
        fprintf(out, " MB/s per %s an hour", currency);
    else if (metric != &metric_steadiness)
        fprintf(out, " %s", metric->unit);
}

/* Bandwidth has several measures, so the sentence names the one that it compares. */
static void put_title(FILE *out, const struct ranked_table *table, const struct metric *metric)
{
    char *title = phrase_metric(table, metric);
    fprintf(out, "%s%s", metric == &metric_bandwidth || metric == &metric_value ? "ping-pong " : "",
            title);
    free(title);
}

static void put_gbit(FILE *out, const struct ranked_row *row, const struct metric *metric)
{
    if (metric == &metric_bandwidth)
        fprintf(out, ", or %s Gbit/s", format_number(row_figure(row, metric) / MB_S_PER_GBIT).text);
}

static const char *best_word(const struct metric *metric)
{
    return metric == &metric_value ? "most" : metric->higher_is_better ? "highest" : "lowest";
}

static bool has_split_rival(const struct ranked_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (table_groups_ahead(table, &table->rows[i]) > 0)
            return true;
    return false;
}

static void put_lead(FILE *out, const struct ranked_table *table, const struct ranked_row *leader,
                     bool alone)
{
    const struct metric *metric = table->metric;
    struct estimate estimate = row_estimate(leader, metric);
    if (alone)
        fprintf(out, "%s is the only one to rank; its ", leader->label);
    else
        fprintf(out, "%s%s has the %s ", has_split_rival(table) ? "Of the ranked rows, " : "",
                leader->label, best_word(metric));
    put_title(out, table, metric);
    fputs(alone ? " is " : ": ", out);
    put_figure(out, leader, metric);
    if (!isnan(estimate.low) && !estimate_is_vague(&estimate))
        fprintf(out, " (95%% interval %s to %s)", format_number(estimate.low).text,
                format_number(estimate.high).text);
    if (metric != &metric_price)
        fprintf(out, " %s %d run%s", leader->runs > 1 ? "over" : "in", leader->runs,
                text_plural((size_t)leader->runs));
    put_gbit(out, leader, metric);
    fputc('.', out);
}

static char *labels_in_words(struct row_list rows, size_t most)
{
    struct strlist labels = {0};
    for (size_t i = 0; i < rows.count; i++)
        strlist_add(&labels, rows.items[i]->label);
    char *list = strlist_in_words(&labels, most);
    strlist_release(&labels);
    return list;
}

/* Names the rows whose figure prints as the best one's does. False if there are none. */
static bool put_equals(FILE *out, const struct ranked_table *table, const struct ranked_row *best,
                       const struct metric *metric, const char *before, const char *after)
{
    struct number_text figure = format_figure(metric, row_figure(best, metric));
    struct strlist labels = {0};
    for (const struct ranked_row *row = table->rows; row < table->rows + table->count; row++)
        if (row != best && row_competes(row, best, metric) &&
            text_equal(format_figure(metric, row_figure(row, metric)).text, figure.text))
            strlist_add(&labels, row->label);
    bool any = labels.count > 0;
    char *list = strlist_in_words(&labels, 4);
    if (any)
        fprintf(out, "%s%s%s", before, list, after);
    free(list);
    strlist_release(&labels);
    return any;
}

static void put_next(FILE *out, const struct ranked_table *table, const struct ranked_row *leader,
                     const struct ranked_row *next)
{
    double lead = row_lead_over(leader, next, table->metric);
    if (table->metric == &metric_price)
        fputs(" Next is", out);
    else if (lead < RANKING_SMALL_LEAD)
        fprintf(out, " Its lead is real but small: %s over the next,", format_percent(lead).text);
    else
        fputs(" It is significantly ahead of the next,", out);
    fprintf(out, " %s, at ", next->label);
    put_figure(out, next, table->metric);
    fputc('.', out);
}

static void put_erratic(FILE *out, const struct ranked_table *table,
                        const struct ranked_row *leader, struct row_list rows)
{
    struct strlist names = {0};
    for (size_t i = 0; i < rows.count; i++) {
        double ratio = 1 + row_lead_over(leader, rows.items[i], table->metric);
        strlist_take(&names, xasprintf("%s (%s times worse)", rows.items[i]->label,
                                       format_number(ratio).text));
    }
    char *list = strlist_in_words(&names, 3);
    if (names.count)
        fprintf(out, " The runs scatter too much to prove its lead over %s.", list);
    free(list);
    strlist_release(&names);
}

static void put_certainty(FILE *out, const struct ranked_table *table,
                          const struct ranked_row *leader, const struct rivals *rivals)
{
    bool tested = table->metric != &metric_price;
    char *close = labels_in_words(rivals->close, 4),
         *untested = labels_in_words(rivals->untested, 3);
    if (tested && !*close)
        put_equals(out, table, leader, table->metric, " It is level with ", ".");
    if (tested && leader->provisional) {
        fprintf(out, " That is provisional: it takes three runs to %s.",
                *untested ? "test the order" : "know a provider");
    } else if (*close) {
        fprintf(out, tested ? " It is too close to call against %s." : " So has %s.", close);
    } else if (rivals->next && !(rivals->erratic.count && rivals->next != leader + 1)) {
        put_next(out, table, leader, rivals->next);
    }
    put_erratic(out, table, leader, rivals->erratic);
    if (*untested && !leader->provisional)
        fprintf(out, " Too few runs to test: %s.", untested);
    free(close);
    free(untested);
}

/* A lucky single run must not hide the best of those that are known well. */
static void put_best_tested(FILE *out, const struct ranked_table *table,
                            const struct ranked_row *row)
{
    if (!row)
        return;
    fprintf(out, " The best with enough runs is %s, at ", row->label);
    put_figure(out, row, table->metric);
    fputc('.', out);
}

static char *answer_for(const struct comparison *comparison, const struct ranked_row *leader)
{
    const struct ranked_table *table = &comparison->ranking;
    struct rivals rivals = table_rivals(table, leader);
    struct text text;
    FILE *out = text_open(&text);
    if (table->metric->is_money)
        fprintf(out, "In %s, ", text_or(leader->currency, "no named currency"));
    const bool alone =
        !rivals.close.count && !rivals.erratic.count && !rivals.untested.count && !rivals.next;
    if (alone && comparison->other_count > 0) /* Other tables may rank more. */
        fputs(table->metric->is_money ? "by the ping-pong, " : "By the ping-pong, ", out);
    put_lead(out, table, leader, alone);
    put_certainty(out, table, leader, &rivals);
    put_best_tested(out, table, rivals.best_tested);
    if (table->metric == &metric_bandwidth)
        put_disagreement(out, comparison, leader);
    put_caveats(out, comparison, leader, table->metric);
    put_moments(out, (struct row_list){&leader, 1});
    put_ages(out, comparison, table, leader);
    rivals_release(&rivals);
    return text_close(&text);
}

static void put_doubt(FILE *out, const struct ranked_table *table, struct podium podium,
                      const struct metric *metric)
{
    const struct ranked_row *best = podium.first, *second = podium.second;
    if (!best || put_equals(out, table, best, metric, ", level with ", ""))
        return;
    if (!table_lead_is_significant(table, best, metric))
        fprintf(out, ", though its lead over %s is unproven", second->label);
    else if (row_lead_over(best, second, metric) < RANKING_SMALL_LEAD)
        fprintf(out, ", though its lead over %s is small", second->label);
}

/* The leader's other main figure, and who does better there. */
static void put_other_side(FILE *out, const struct comparison *comparison)
{
    const struct ranked_table *table = &comparison->ranking;
    const struct ranked_row *leader = table->rows;
    const struct metric *metric =
        table->metric == &metric_latency ? &metric_bandwidth : &metric_latency;
    const struct podium podium = table_podium(table, metric, leader);
    const struct ranked_row *best = podium.first;
    if (isnan(row_figure(leader, metric)))
        return;
    fputs("The ", out);
    put_title(out, table, metric);
    fprintf(out, " of %s is ", leader->label);
    put_figure(out, leader, metric);
    put_gbit(out, leader, metric);
    if (best == leader) {
        fprintf(out, ", also the %s", best_word(metric));
    } else if (best) {
        fprintf(out, "; %s has the %s, ", best->label, best_word(metric));
        put_figure(out, best, metric);
    }
    put_doubt(out, table, podium, metric);
    fputc('.', out);
    if (metric == &metric_bandwidth)
        put_disagreement(out, comparison, best ? best : leader);
    fputc(' ', out);
}

static void put_cost(FILE *out, const struct ranked_table *table)
{
    const struct ranked_row *priced = table_first_priced(table);
    if (priced != table->rows)
        fprintf(out, "No price is known for %s%s", table->rows->label, priced ? "; " : ".");
    if (!priced)
        return;
    fprintf(out, priced == table->rows ? "%s costs " : "the best with one, %s, costs ",
            priced->label);
    put_figure(out, priced, &metric_price);
    fputc('.', out);
}

static void put_bargain(FILE *out, const struct ranked_table *table)
{
    const struct ranked_row *priced = table_first_priced(table);
    if (!priced)
        return;
    const struct podium podium = table_podium(table, &metric_value, priced);
    const struct ranked_row *bargain = podium.first;
    if (!bargain)
        return;
    fprintf(out, " Of those that charge in %s, %s gives the most ping-pong bandwidth for the money",
            text_or(bargain->currency, "no named currency"), bargain->label);
    if (bargain != priced) {
        fputs(", at ", out);
        put_figure(out, bargain, &metric_price);
    }
    put_doubt(out, table, podium, &metric_value);
    fputc('.', out);
}

/* The measured sizes on either side of the one that was asked for. */
static void put_nearest_sizes(FILE *out, const struct ranked_table *table, int64_t asked)
{
    double below = NAN, above = NAN;
    for (const struct ranked_row *row = table->rows; row < table->rows + table->count; row++)
        for (size_t i = 0; i < row->curve.count; i++) {
            int64_t bytes = row->curve.points[i].bytes;
            if (bytes == asked)
                return;
            if (bytes > asked)
                above = fmin(above, (double)bytes);
            else if (bytes >= 0)
                below = fmax(below, (double)bytes);
        }
    if (!isnan(below) && !isnan(above))
        fprintf(out, " The nearest measured sizes are %.0f and %.0f bytes.", below, above);
    else if (!isnan(fmax(below, above)))
        fprintf(out, " The nearest measured size is %.0f bytes.", fmax(below, above));
}

static void add_no_figure(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    const struct ranked_table *table = &comparison->ranking;
    struct text text;
    FILE *out = text_open(&text);
    char *title = phrase_metric(table, table->metric);
    fprintf(out, "No provider has a figure for %s that can be ranked.", title);
    free(title);
    if (comparison->size_bytes != NO_SIZE)
        put_nearest_sizes(out, table, comparison->size_bytes);
    add_unless_empty(report, &text);
}

void add_answer(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    const struct ranked_table *table = &comparison->ranking;
    size_t said = report->summary.count;
    for (size_t i = 0; i < table->count && table->rows[i].rank; i++)
        if (i == 0 || !row_competes(&table->rows[i], &table->rows[i - 1], table->metric))
            strlist_take(&report->summary, answer_for(comparison, &table->rows[i]));
    if (!table->rows->rank) {
        add_no_figure(report);
        return;
    }
    if (report->summary.count > said + 1) /* Each currency has a leader, and none is the first. */
        return;
    struct text text;
    FILE *out = text_open(&text);
    put_other_side(out, comparison);
    if (table->metric != &metric_price)
        put_cost(out, table);
    /* Beside a program's cost per result, it would be a second and poorer answer. */
    if (!table->metric->is_money && !comparison_programs_lead(comparison))
        put_bargain(out, table);
    add_unless_empty(report, &text);
}
