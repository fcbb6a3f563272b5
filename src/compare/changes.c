/* A row's lasting changes, and what else changed with them. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "draft.h"
#include "hpccompare/analysis/changepoint.h"
#include "hpccompare/base/hash.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/store/results.h"

enum {
    RUNS_EACH_SIDE = 4,
    DATING_ERROR = 2, /* runs before a change that may already belong to it */
};

/* A setting has changed only if it was constant before the change and never had that value again.
 * Otherwise a cloud's host names, which always differ, would be named every time. */
static void compare_setting(enum setting setting, const struct strlist *before,
                            const struct strlist *after, struct change *change)
{
    if (before->count == 0 || after->count == 0)
        return;
    const char *old = before->items[before->count - 1], *new = after->items[after->count - 1];
    size_t repeats = 0;
    for (size_t i = 0; i < before->count; i++)
        repeats += text_equal(before->items[i], old);
    bool steady = setting != SETTING_HOSTS || repeats == before->count;
    if (steady && !text_equal(old, new) && !strlist_has(before, new))
        *ARRAY_ADD(change->also_changed, change->also_changed_count) =
            (struct setting_change){setting, xstrdup(old), xstrdup(new)};
}

static int load_settings(const struct build *build, const struct draft *draft, size_t from,
                         size_t end, struct strlist settings[SETTING_COUNT])
{
    int64_t results[RUNS_EACH_SIDE];
    size_t count = 0;
    for (size_t i = from; i < end && i < draft->sample_count && count < RUNS_EACH_SIDE; i++)
        results[count++] = draft->samples[i].first->result;
    return store_get_settings(build->store, (struct result_ids){results, count}, settings,
                              build->err);
}

static int find_other_changes(const struct build *build, const struct draft *draft, size_t first,
                              struct change *change)
{
    size_t end = first > DATING_ERROR ? first - DATING_ERROR : first;
    struct strlist before[SETTING_COUNT] = {0}, after[SETTING_COUNT] = {0};
    int rc =
        load_settings(build, draft, end > RUNS_EACH_SIDE ? end - RUNS_EACH_SIDE : 0, end, before);
    if (rc == 0)
        rc = load_settings(build, draft, first, first + 1 + DATING_ERROR, after);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        compare_setting(setting, &before[setting], &after[setting], change);
        strlist_release(&before[setting]);
        strlist_release(&after[setting]);
    }
    return rc;
}

/* Without the provider's name, which can be changed; the run stands for it. */
char *change_id(const struct series_key *key, int64_t run, const struct metric *metric)
{
    char *rest = xasprintf("%s\n%s\n%s\n%s\n%s\n%s\n%d", text_or(key->variant, ""),
                           tool_row(key->tool)->name, text_or(key->benchmark, ""),
                           placement_names[key->placement_claimed], buffer_names[key->buffer],
                           text_or(key->mode, ""), series_key_processes(key));
    char *id =
        xasprintf("%" PRId64 "-%s-%.8s", run, metric->name, hash_sha256(rest, strlen(rest)).hex);
    free(rest);
    return id;
}

static int add_change(const struct build *build, struct draft *draft, const struct metric *metric,
                      const struct changepoint *step)
{
    const struct brief *first = draft->samples[step->first].first;
    if (step->first > draft->steady_from)
        draft->steady_from = step->first;
    if (build->options->since && first->date < build->options->since)
        return 0;
    struct change *change = ARRAY_ADD(draft->changes, draft->change_count);
    *change = (struct change){
        .id = change_id(&draft->series->key, first->run, metric),
        .metric = metric,
        .date = first->date,
        .run = first->run,
        .found_date = draft->samples[step->found].first->date,
        .before = step->before,
        .after = step->after,
        .regression = (step->after < step->before) == metric->higher_is_better,
    };
    return find_other_changes(build, draft, step->first, change);
}

static int find_changes_in(const struct build *build, struct draft *draft,
                           const struct metric *metric)
{
    double *values = xcalloc(draft->sample_count, sizeof *values);
    size_t *origins = xcalloc(draft->sample_count, sizeof *origins), count = 0;
    size_t index = metric_index(metric);
    for (size_t i = 0; i < draft->sample_count; i++) {
        values[count] = draft->samples[i].figures[index];
        origins[count] = i;
        if (draft->samples[i].first->date && !isnan(values[count]))
            count++;
    }
    struct changepoints steps = changepoints_find(values, count);
    int rc = 0;
    for (size_t i = 0; i < steps.count && rc == 0; i++) {
        steps.items[i].first = origins[steps.items[i].first];
        steps.items[i].found = origins[steps.items[i].found];
        rc = add_change(build, draft, metric, &steps.items[i]);
    }
    free(steps.items);
    free(origins);
    free(values);
    return rc;
}

int draft_find_changes(const struct build *build, struct draft *draft)
{
    const struct brief *last = draft->samples[draft->sample_count - 1].first;
    struct result newest = {0}; /* The row has none yet, as its window depends on the changes. */
    int rc = 0;
    if (series_is_workload(&draft->series->key))
        rc = store_get_result(build->store, last->result, &newest, build->err);
    for (const struct metric *const *metric = metrics; *metric && rc == 0; metric++)
        if (!(*metric)->is_detail && !program_restates_rate(&newest.program, *metric))
            rc = find_changes_in(build, draft, *metric);
    result_release(&newest);
    return rc;
}

/* Between the cores of one node, latency has levels that lie far apart. */
static bool can_collapse(const struct ranked_row *row, const struct metric *metric)
{
    return !program_restates_rate(&row->newest.program, metric) && !row_is_retired(row) &&
           !(metric->has_sizes && row->key.placement_claimed == PLACEMENT_INTRA);
}

/* A row's history of a metric, turned so that more is worse, without the runs that lack it. */
struct costs {
    double *values;
    struct dated_run *runs;
    size_t count;
    double power; /* turns a figure into a cost, and back */
};

static struct costs costs_of(const struct ranked_row *row, const struct pooled_figure *figure)
{
    struct costs costs = {xcalloc(row->history_count, sizeof *costs.values),
                          xcalloc(row->history_count, sizeof *costs.runs), 0,
                          figure->metric->higher_is_better ? -1 : 1};
    for (size_t i = 0; i < row->history_count; i++) {
        if (isnan(figure->history[i]))
            continue;
        costs.values[costs.count] = pow(figure->history[i], costs.power);
        costs.runs[costs.count++] = row->history[i];
    }
    return costs;
}

static void costs_release(struct costs *costs)
{
    free(costs->runs);
    free(costs->values);
}

struct collapse_end row_collapse_end(const struct ranked_row *row, const struct metric *metric,
                                     int64_t began_in)
{
    struct costs costs = costs_of(row, row_pooled(row, metric));
    size_t at = 0;
    while (at < costs.count && costs.runs[at].run != began_in)
        at++;
    double usual = collapse_base(costs.values, at);
    double now = costs.count ? costs.values[costs.count - 1] : NAN;
    const struct collapse_end end = {.now = pow(now, costs.power),
                                     .usual = pow(usual, costs.power),
                                     .runs = costs.count - at,
                                     .has_recovered = collapse_is_over(now, usual)};
    costs_release(&costs);
    return end;
}

bool row_find_collapse(const struct ranked_row *row, const struct metric *metric,
                       struct change *collapse)
{
    const struct pooled_figure *figure = row_pooled(row, metric);
    *collapse = (struct change){0};
    if (!figure || !figure->history || !can_collapse(row, metric))
        return false;
    struct costs costs = costs_of(row, figure);
    struct changepoint step;
    bool found = collapse_find(costs.values, costs.count, &step);
    if (found)
        *collapse = (struct change){
            .id = change_id(&row->key, costs.runs[step.first].run, metric),
            .row = row,
            .metric = metric,
            .date = costs.runs[step.first].date,
            .run = costs.runs[step.first].run,
            .found_date = costs.runs[step.first].date,
            .before = pow(step.before, costs.power),
            .after = pow(step.after, costs.power),
            .regression = true,
        };
    costs_release(&costs);
    return found;
}

bool row_history_has(const struct ranked_row *row, int64_t run)
{
    for (size_t i = 0; i < row->history_count; i++)
        if (row->history[i].run == run)
            return true;
    return false;
}

void change_release(struct change *change)
{
    free(change->id);
    for (size_t i = 0; i < change->also_changed_count; i++) {
        free(change->also_changed[i].before);
        free(change->also_changed[i].after);
    }
    free(change->also_changed);
}
