/* How a ranked table's rows stand against its leader, and against each other in another metric. */
#include "hpccompare/compare/rivals.h"

#include <math.h>
#include <stdlib.h>

#include "draft.h"

static const double CLOSE_LEAD = 0.25; /* a wider gap is not "close", however unsure */

bool row_competes(const struct ranked_row *row, const struct ranked_row *leader,
                  const struct metric *metric)
{
    return !isnan(row_figure(row, metric)) && rows_share_unit(row, leader, metric);
}

double row_lead_over(const struct ranked_row *best, const struct ranked_row *other,
                     const struct metric *metric)
{
    return expm1(fabs(log(row_figure(other, metric) / row_figure(best, metric))));
}

size_t table_groups_ahead(const struct ranked_table *table, const struct ranked_row *row)
{
    const struct pooled_figure *figure = row_pooled(row, table->metric);
    double first = row_figure(table->rows, table->metric);
    size_t count = 0;
    for (size_t i = 0; figure && i < figure->group_count; i++)
        count += table->metric->higher_is_better ? figure->groups[i].value > first
                                                 : figure->groups[i].value < first;
    return count;
}

struct rivals table_rivals(const struct ranked_table *table, const struct ranked_row *leader)
{
    const struct metric *metric = table->metric;
    const bool is_tested = metric != &metric_price;
    struct rivals rivals = {0};
    for (const struct ranked_row *row = leader + 1;
         row < table->rows + table->count && row_competes(row, leader, metric); row++) {
        if (is_tested && leader->provisional && !row->provisional && !rivals.best_tested)
            rivals.best_tested = row;
        if (is_tested && (row->provisional || leader->provisional))
            row_list_add(&rivals.untested, row);
        else if (is_tested && !row->behind_first &&
                 (row->tier != leader->tier || row_lead_over(leader, row, metric) > CLOSE_LEAD))
            row_list_add(&rivals.erratic, row);
        else if (row->tier == leader->tier)
            row_list_add(&rivals.close, row);
        else if (!rivals.next)
            rivals.next = row;
    }
    return rivals;
}

void rivals_release(struct rivals *rivals)
{
    free(rivals->close.items);
    free(rivals->erratic.items);
    free(rivals->untested.items);
    *rivals = (struct rivals){0};
}

struct podium table_podium(const struct ranked_table *table, const struct metric *metric,
                           const struct ranked_row *like)
{
    const double sign = metric->higher_is_better ? 1 : -1;
    struct podium podium = {0};
    for (const struct ranked_row *row = table->rows; row < table->rows + table->count; row++) {
        if (!row_competes(row, like, metric))
            continue;
        const double score = sign * row_figure(row, metric);
        if (!podium.first || score > sign * row_figure(podium.first, metric))
            podium = (struct podium){row, podium.first};
        else if (!podium.second || score > sign * row_figure(podium.second, metric))
            podium.second = row;
    }
    return podium.second ? podium : (struct podium){0};
}
