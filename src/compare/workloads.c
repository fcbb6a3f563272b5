/* A program's tables, taken together: how it scales, and where it is fastest and cheapest. */
#include <math.h>
#include <stdlib.h>

#include "draft.h"
#include "hpccompare/base/memory.h"

/* While a workload is built, its rows may still change. */
struct open_rows {
    struct ranked_row **items;
    size_t count;
};

/* Billing by the hour, or not at all, makes equal costs common. */
static bool are_equal(double a, double b)
{
    return fabs(a - b) <= 1e-9 * fabs(a);
}

/* Of two rows with these scores, the lower is better, and of equals the faster. */
static bool is_better(const struct ranked_row *row, double score, const struct ranked_row *other,
                      double other_score)
{
    return are_equal(score, other_score) ? row_slowdown(row, other) < 1 : score < other_score;
}

static struct contest hold_contest(struct row_list rows, const struct metric *metric)
{
    struct contest contest = {.entrants = rows.count};
    struct contender *contenders = xcalloc(rows.count + 1, sizeof *contenders);
    size_t best = 0;
    for (size_t i = 0; i < rows.count; i++) {
        contenders[i] = contender_of(rows.items[i], metric);
        if (is_better(rows.items[i], contenders[i].score, rows.items[best], contenders[best].score))
            best = i;
    }
    ranking_assign(contenders, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        contest.is_untested |= contenders[i].tier == 0;
        if (i == best)
            contest.best = rows.items[i];
        else if (metric->is_money && are_equal(contenders[i].score, contenders[best].score))
            row_list_add(&contest.equal, rows.items[i]);
        else if (contenders[best].tier && contenders[i].tier && !contenders[i].behind_first)
            row_list_add(&contest.close, rows.items[i]);
    }
    free(contenders);
    return contest;
}

static void find_fastest(struct workload *workload)
{
    struct row_list rows = {0};
    for (size_t i = 0; i < workload->rows.count; i++)
        if (!isnan(row_figure(workload->rows.items[i], workload->speed)))
            row_list_add(&rows, workload->rows.items[i]);
    workload->fastest = hold_contest(rows, workload->speed);
    free(rows.items);
}

static void find_cheapest(struct workload *workload)
{
    const struct row_list all = workload->rows;
    struct strlist currencies = {0};
    for (size_t i = 0; i < all.count; i++)
        if (row_has_cost_in(all.items[i], all.items[i]->currency) && !all.items[i]->job.is_late)
            strlist_add_unique(&currencies, text_or(all.items[i]->currency, ""));
    strlist_sort(&currencies);
    for (size_t k = 0; k < currencies.count; k++) {
        struct row_list rows = {0};
        for (size_t i = 0; i < all.count; i++)
            if (row_has_cost_in(all.items[i], text_or(currencies.items[k], NULL)) &&
                !all.items[i]->job.is_late)
                row_list_add(&rows, all.items[i]);
        *ARRAY_ADD(workload->cheapest, workload->currency_count) = hold_contest(rows, &metric_cost);
        free(rows.items);
    }
    strlist_release(&currencies);
}

static bool is_beaten(const struct ranked_row *row, struct row_list rows)
{
    double cost = row_figure(row, &metric_cost), time_s = row->job.time_s.value;
    for (size_t i = 0; i < rows.count; i++) {
        const struct ranked_row *other = rows.items[i];
        double other_cost = row_figure(other, &metric_cost), other_s = other->job.time_s.value;
        if (row_has_cost_in(other, row->currency) && other_s <= time_s &&
            is_better(other, other_cost, row, cost))
            return true;
    }
    return false;
}

/* A provider's sizes share a price, so the fewest billed node-hours cost least, even without one.
 */
static void mark_cheapest_size(struct open_rows line)
{
    struct ranked_row *cheapest = NULL;
    for (size_t i = 0; i < line.count; i++) {
        struct ranked_row *row = line.items[i];
        if (row->job.is_late || isnan(row->job.node_hours))
            continue;
        if (!cheapest || is_better(row, row->job.node_hours, cheapest, cheapest->job.node_hours))
            cheapest = row;
    }
    if (cheapest)
        cheapest->job.is_cheapest_size = true;
}

/* Strong scaling. */
static void take_efficiencies(struct open_rows line)
{
    const struct ranked_row *base = line.items[0];
    for (size_t i = 0; line.count > 1 && i < line.count; i++) {
        struct ranked_row *row = line.items[i];
        row->job.efficiency = row_slowdown(base, row) * base->key.nodes / row->key.nodes;
    }
}

/* The rows come by rising nodes, and so do those of each line. */
static void add_line(struct workload *workload, struct open_rows rows, size_t first)
{
    struct open_rows line = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (rows_share_site(rows.items[i], rows.items[first]))
            *ARRAY_ADD(line.items, line.count) = rows.items[i];
    if (line.items && line.items[0] == rows.items[first]) {
        struct row_list *kept = ARRAY_ADD(workload->lines, workload->line_count);
        for (size_t i = 0; i < line.count; i++)
            row_list_add(kept, line.items[i]);
        take_efficiencies(line);
        mark_cheapest_size(line);
    }
    free(line.items);
}

static const struct ranked_row *pingpong_of(const struct comparison *comparison,
                                            const struct ranked_row *row)
{
    const struct ranked_row *best = NULL;
    for (size_t i = 0; i < comparison->ranking.count; i++) {
        const struct ranked_row *other = &comparison->ranking.rows[i];
        if (series_key_same_set_up(&other->key, &row->key) &&
            !isnan(row_figure(other, &metric_latency)) && (!best || row_is_newer(other, best)))
            best = other;
    }
    return best;
}

static bool is_clearly_ahead(const struct ranked_row *a, const struct ranked_row *b,
                             const struct metric *metric)
{
    if (!row_pooled(a, metric) || !row_pooled(b, metric))
        return false;
    struct contender both[] = {contender_of(a, metric), contender_of(b, metric)};
    if (!(both[0].score < both[1].score))
        return false;
    ranking_assign(both, COUNT_OF(both));
    return ranking_lead_is_clear(&both[0], &both[1]);
}

/* Of all such pairs, the one that a choice by latency would have got most wrong. */
static void find_reversal(const struct comparison *comparison, struct workload *workload)
{
    const struct row_list rows = workload->rows;
    struct row_list pingpongs = {0};
    double worst = 1;
    for (size_t i = 0; i < rows.count; i++)
        row_list_add(&pingpongs,
                     rows.items[i]->key.nodes > 1 ? pingpong_of(comparison, rows.items[i]) : NULL);
    for (size_t i = 0; i < pingpongs.count; i++)
        for (size_t j = 0; pingpongs.items[i] && j < pingpongs.count; j++) {
            const struct ranked_row *faster = rows.items[i], *slower = rows.items[j];
            if (!pingpongs.items[j] || faster->key.nodes != slower->key.nodes ||
                !(row_slowdown(slower, faster) > worst) ||
                !is_clearly_ahead(pingpongs.items[j], pingpongs.items[i], &metric_latency) ||
                !is_clearly_ahead(faster, slower, workload->speed))
                continue;
            worst = row_slowdown(slower, faster);
            workload->reversal =
                (struct reversal){faster, slower, row_figure(pingpongs.items[i], &metric_latency),
                                  row_figure(pingpongs.items[j], &metric_latency)};
        }
    free(pingpongs.items);
}

static void fill_workload(const struct comparison *comparison, struct workload *workload)
{
    struct open_rows rows = {0};
    workload->newest = workload->tables->rows;
    for (size_t t = 0; t < workload->table_count; t++)
        for (size_t i = 0; i < workload->tables[t].count; i++) {
            struct ranked_row *row = &workload->tables[t].rows[i];
            if (row_is_newer(row, workload->newest))
                workload->newest = row;
            if (row->retirement == ROW_SUPERSEDED)
                continue;
            *ARRAY_ADD(rows.items, rows.count) = row;
            row_list_add(&workload->rows, row);
        }
    workload->speed = row_speed_metric(workload->newest);
    for (size_t i = 0; i < rows.count; i++) {
        struct ranked_row *row = rows.items[i];
        add_line(workload, rows, i);
        row->job.is_unbeaten =
            row_has_cost_in(row, row->currency) && !is_beaten(row, workload->rows);
        workload->commands_differ |=
            !text_equal(row->newest.program.command, workload->newest->newest.program.command);
    }
    free(rows.items);
    find_fastest(workload);
    find_cheapest(workload);
    if (comparison->size_bytes == NO_SIZE)
        find_reversal(comparison, workload);
}

/* The suite that was asked for, then what is current, then the newest. */
static int compare_workloads(const void *left, const void *right, void *context)
{
    const struct workload *a = left, *b = right;
    const struct comparison *comparison = context;
    int order =
        comparison_suite_has(comparison, b->tables) - comparison_suite_has(comparison, a->tables);
    if (!order)
        order = a->is_outdated - b->is_outdated;
    if (!order)
        order = row_is_newer(b->newest, a->newest) - row_is_newer(a->newest, b->newest);
    return order ? order : a->newest->newest.position - b->newest->newest.position;
}

static bool outdates(const struct workload *a, const struct workload *b)
{
    return text_equal(a->newest->key.benchmark, b->newest->key.benchmark) &&
           text_equal(a->newest->key.suite, b->newest->key.suite) &&
           row_is_newer(a->newest, b->newest);
}

static void retire_rows(const struct workload *workload)
{
    for (size_t t = 0; t < workload->table_count; t++)
        for (size_t i = 0; i < workload->tables[t].count; i++) {
            struct ranked_row *row = &workload->tables[t].rows[i];
            if (row->retirement == ROW_CURRENT)
                row->retirement = ROW_OUTDATED;
        }
}

void workloads_fill(struct comparison *comparison)
{
    for (size_t i = 0, count; i < comparison->other_count; i += count) {
        const struct ranked_table *table = &comparison->others[i];
        count = comparison_family_size(comparison, table);
        if (table->quantity != QUANTITY_WORKLOAD)
            continue;
        struct workload *workload = ARRAY_ADD(comparison->workloads, comparison->workload_count);
        workload->tables = table;
        workload->table_count = count;
        tables_label_rows(table, count);
        fill_workload(comparison, workload);
    }
    struct workload *all = comparison->workloads;
    for (size_t i = 0; i < comparison->workload_count; i++)
        for (size_t j = 0; j < comparison->workload_count; j++)
            all[i].is_outdated |= outdates(&all[j], &all[i]);
    for (size_t i = 0; i < comparison->workload_count; i++)
        if (all[i].is_outdated)
            retire_rows(&all[i]);
    if (all)
        qsort_r(all, comparison->workload_count, sizeof *all, compare_workloads, comparison);
}

void workload_release(struct workload *workload)
{
    free(workload->rows.items);
    for (size_t i = 0; i < workload->line_count; i++)
        free(workload->lines[i].items);
    free(workload->lines);
    free(workload->fastest.close.items);
    for (size_t i = 0; i < workload->currency_count; i++) {
        free(workload->cheapest[i].close.items);
        free(workload->cheapest[i].equal.items);
    }
    free(workload->cheapest);
}
