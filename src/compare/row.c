/* A row's figures, by metric. */
#include <math.h>
#include <stdlib.h>

#include "draft.h"
#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"

enum {
    STALE_DAYS = 90,
    TREND_RUNS = 60
};

const struct pooled_figure *row_pooled(const struct ranked_row *row, const struct metric *metric)
{
    for (size_t i = 0; i < row->figure_count; i++)
        if (row->figures[i].metric == metric)
            return &row->figures[i];
    return NULL;
}

struct estimate row_estimate(const struct ranked_row *row, const struct metric *metric)
{
    const struct pooled_figure *figure = row_pooled(row, metric);
    return figure ? figure->estimate : estimate_of_value(NAN);
}

double row_figure(const struct ranked_row *row, const struct metric *metric)
{
    return row_estimate(row, metric).value;
}

const struct metric *row_speed_metric(const struct ranked_row *row)
{
    return row->newest.program.rate_unit ? &metric_rate : &metric_time;
}

double row_slowdown(const struct ranked_row *row, const struct ranked_row *other)
{
    const struct metric *speed = row_speed_metric(row);
    double ratio = row_figure(row, speed) / row_figure(other, speed);
    return speed->higher_is_better ? 1 / ratio : ratio;
}

void row_add_derived(struct ranked_row *row, const struct metric *metric, struct estimate estimate,
                     struct moments logs)
{
    if (!isnan(estimate.value))
        *ARRAY_ADD(row->figures, row->figure_count) = (struct pooled_figure){
            .metric = metric, .unit = metric->unit, .estimate = estimate, .logs = logs};
}

bool row_is_newer(const struct ranked_row *a, const struct ranked_row *b)
{
    /* Which of a program's definitions is the current one goes by the order of submitting. */
    if (series_is_workload(&a->key) && a->ordered_at != b->ordered_at)
        return a->ordered_at > b->ordered_at;
    return a->last_date != b->last_date ? a->last_date > b->last_date
                                        : a->newest.run > b->newest.run;
}

bool rows_share_workload(const struct ranked_row *a, const struct ranked_row *b)
{
    return series_is_workload(&a->key) && series_is_workload(&b->key) &&
           text_equal(a->key.benchmark, b->key.benchmark) &&
           text_equal(a->key.suite, b->key.suite) &&
           text_equal(a->newest.program.definition, b->newest.program.definition);
}

bool rows_share_site(const struct ranked_row *a, const struct ranked_row *b)
{
    return series_key_same_set_up(&a->key, &b->key) && text_equal(a->set_up_name, b->set_up_name);
}

bool row_is_retired(const struct ranked_row *row)
{
    return row->retirement != ROW_CURRENT;
}

bool row_has_cost_in(const struct ranked_row *row, const char *currency)
{
    return !isnan(row_figure(row, &metric_cost)) && text_equal(row->currency, currency);
}

bool row_is_split(const struct ranked_row *row, const struct metric *metric)
{
    const struct pooled_figure *figure = row_pooled(row, metric);
    return figure && figure->group_count > 0;
}

const struct pooled_figure *row_split_headline(const struct ranked_row *row)
{
    for (size_t i = 0; i < row->figure_count; i++)
        if (row->figures[i].group_count > 0 && !row->figures[i].metric->is_detail)
            return &row->figures[i];
    return NULL;
}

bool row_is_of_one_hour(const struct ranked_row *row)
{
    /* A date at midnight is usually a day without a time. */
    return row->first_date % SECONDS_PER_DAY != 0 &&
           row->last_date - row->first_date < SECONDS_PER_HOUR;
}

int64_t comparison_date(const struct comparison *comparison)
{
    const bool ends_in_past = comparison->until && comparison->until < comparison->generated_at;
    return ends_in_past ? comparison->until : comparison->generated_at;
}

bool row_is_stale(const struct comparison *comparison, const struct ranked_row *row)
{
    return row->last_date &&
           comparison_date(comparison) - row->last_date > (int64_t)STALE_DAYS * SECONDS_PER_DAY;
}

size_t row_recent_turn(const struct ranked_row *row, const struct metric *metric, double *mean)
{
    const double far_worse = 1.5;
    const struct pooled_figure *figure = row_pooled(row, metric);
    struct moments logs = {0};
    for (size_t i = row->history_count;
         figure && figure->history && !row->provisional && i-- > 0;) {
        double ratio = figure->history[i] / figure->estimate.value;
        if (!((metric->higher_is_better ? 1 / ratio : ratio) > far_worse))
            break;
        moments_add(&logs, log(figure->history[i]));
    }
    *mean = exp(logs.mean);
    return logs.count;
}

size_t row_trend(const struct ranked_row *row, const struct metric *metric,
                 double logs[TREND_STEPS])
{
    const struct pooled_figure *figure = row_pooled(row, metric);
    size_t runs = row->history_count < TREND_RUNS ? row->history_count : TREND_RUNS;
    size_t steps = runs < TREND_STEPS ? runs : TREND_STEPS;
    if (!figure || !figure->history || runs < 3)
        return 0;
    double each[TREND_RUNS];
    for (size_t i = 0; i < runs; i++)
        each[i] = log(figure->history[row->history_count - runs + i]);
    for (size_t i = 0; i < steps; i++) {
        size_t first = i * runs / steps;
        logs[i] = stats_median(each + first, (i + 1) * runs / steps - first);
    }
    return steps;
}

void row_release(struct ranked_row *row)
{
    series_key_release(&row->key);
    free(row->label);
    for (size_t i = 0; i < row->figure_count; i++)
        pooled_figure_release(&row->figures[i]);
    free(row->figures);
    set_up_release(&row->set_up);
    set_up_release(&row->other_set_up);
    free(row->set_up_name);
    for (size_t i = 0; i < row->basis_count; i++)
        free(row->basis[i].source);
    free(row->basis);
    free(row->finding_origins);
    free(row->currency);
    free(row->listed_currency);
    findings_release(&row->findings);
    result_release(&row->newest);
    free(row->curve.points);
    free(row->fabric.name);
    free(row->history);
}

static bool group_has_run(const struct datum_group *group, int64_t run)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->data[i].run == run)
            return true;
    return false;
}

bool row_group_was_a_spell(const struct ranked_row *row, const struct datum_group *group)
{
    size_t starts = 0;
    bool was_inside = false;
    for (size_t i = 0; i < row->history_count; i++) {
        bool is_inside = group_has_run(group, row->history[i].run);
        if (is_inside && i == 0)
            return false;
        starts += is_inside && !was_inside;
        was_inside = is_inside;
    }
    return starts == 1 && !was_inside;
}

void row_list_add(struct row_list *list, const struct ranked_row *row)
{
    *ARRAY_ADD(list->items, list->count) = row;
}
