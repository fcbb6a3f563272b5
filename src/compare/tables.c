/* Rows go into tables of like with like, and are ranked there. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "draft.h"
#include "hpccompare/analysis/ranking.h"
#include "hpccompare/base/memory.h"

/* A table's drafts, before their rows move into it. */
struct group {
    struct draft **drafts;
    size_t count;
    const struct metric *metric;
};

const struct ranked_table *comparison_table_at(const struct comparison *comparison, size_t index)
{
    if (index < 2)
        return index == 0 ? &comparison->ranking : &comparison->same_node;
    return index - 2 < comparison->other_count ? &comparison->others[index - 2] : NULL;
}

const struct ranked_table *comparison_lead_table(const struct comparison *comparison)
{
    return comparison->ranking.count > 0 ? &comparison->ranking : &comparison->same_node;
}

static bool is_of_family(const struct ranked_table *first, const struct ranked_table *table)
{
    const struct series_key *a = &first->rows->key, *b = &table->rows->key;
    if (series_is_workload(a))
        return rows_share_workload(first->rows, table->rows);
    return quantity_row(first->quantity)->needs_processes && a->processes && b->processes &&
           a->quantity == b->quantity && a->tool == b->tool && a->buffer == b->buffer &&
           a->placement_claimed == b->placement_claimed && text_equal(a->benchmark, b->benchmark) &&
           text_equal(a->mode, b->mode) && first->metric == table->metric &&
           text_equal(first->suite_hash, table->suite_hash);
}

size_t comparison_family_size(const struct comparison *comparison, const struct ranked_table *first)
{
    const struct ranked_table *end = first + 1;
    while (end < comparison->others + comparison->other_count && is_of_family(first, end))
        end++;
    return (size_t)(end - first);
}

/* Ping-pong's figures are defined apart from any suite or tool. All others depend on both. */
static bool same_benchmark(const struct series_key *a, const struct series_key *b)
{
    if (series_is_of_nodes(a) && series_is_of_nodes(b))
        return a->tool == b->tool && text_equal(a->benchmark, b->benchmark);
    if (a->quantity != b->quantity || a->buffer != b->buffer ||
        a->placement_claimed != b->placement_claimed)
        return false;
    return series_is_host_pingpong(a) ||
           ((series_key_processes(a) == series_key_processes(b) || series_fills_nodes(a)) &&
            a->nodes == b->nodes && a->tool == b->tool && text_equal(a->benchmark, b->benchmark) &&
            (text_equal(a->mode, b->mode) || quantity_row(a->quantity)->is_tuned));
}

static bool comparable(const struct draft *a, const struct draft *b)
{
    /* Each provider may have its own command, and its own number of cores. */
    if (series_is_workload(&a->row.key))
        return rows_share_workload(&a->row, &b->row) && a->row.key.nodes == b->row.key.nodes;
    return same_benchmark(&a->row.key, &b->row.key) &&
           (series_is_host_pingpong(&a->row.key) || text_equal(a->suite_hash, b->suite_hash));
}

bool rows_share_unit(const struct ranked_row *a, const struct ranked_row *b,
                     const struct metric *metric)
{
    return !metric->is_money || text_equal(a->currency, b->currency);
}

/* Lower is better. */
static double score_of(const struct ranked_row *row, const struct metric *metric)
{
    if (row->retirement == ROW_SUPERSEDED || (row->job.is_late && metric == &metric_cost))
        return NAN;
    return row_figure(row, metric) * (metric->higher_is_better ? -1 : 1);
}

static int compare_scores(double a, double b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static int compare_drafts(const void *left, const void *right, void *context)
{
    const struct draft *one = *(struct draft *const *)left, *other = *(struct draft *const *)right;
    const struct ranked_row *a = &one->row, *b = &other->row;
    const struct metric *metric = *(const struct metric *const *)context;
    double a_score = score_of(a, metric), b_score = score_of(b, metric);
    int order = 0;
    if (!isnan(a_score) && !isnan(b_score) && !rows_share_unit(a, b, metric))
        order = strcmp(text_or(a->currency, ""), text_or(b->currency, ""));
    if (!order)
        order = compare_scores(a_score, b_score);
    if (!order)
        order = compare_scores(row_figure(a, &metric_latency), row_figure(b, &metric_latency));
    if (!order)
        order = (a->retirement == ROW_SUPERSEDED) - (b->retirement == ROW_SUPERSEDED);
    if (!order)
        order = compare_scores(row_figure(a, &metric_time), row_figure(b, &metric_time));
    return order ? order : (one > other) - (one < other);
}

struct contender contender_of(const struct ranked_row *row, const struct metric *metric)
{
    struct contender contender = {.score = score_of(row, metric),
                                  .sample = row_pooled(row, metric)->logs,
                                  .of_logs = metric != &metric_steadiness};
    if (metric->higher_is_better)
        moments_negate(&contender.sample);
    return contender;
}

bool table_lead_is_significant(const struct ranked_table *table, const struct ranked_row *best,
                               const struct metric *metric)
{
    struct contender *contenders = xcalloc(table->count, sizeof *contenders);
    size_t count = 0, unbeaten = 0;
    for (const struct ranked_row *row = table->rows; row < table->rows + table->count; row++)
        if (!isnan(score_of(row, metric)) && rows_share_unit(row, best, metric))
            contenders[count++] = contender_of(row, metric);
    ranking_assign(contenders, count);
    for (size_t i = 0; i < count; i++)
        unbeaten += contenders[i].tier <= 1;
    free(contenders);
    return unbeaten == 1;
}

int table_count_providers(const struct ranked_table *table,
                          bool (*counts)(const struct ranked_row *))
{
    struct strlist names = {0};
    for (size_t i = 0; i < table->count; i++)
        if (!counts || counts(&table->rows[i]))
            strlist_add_unique(&names, table->rows[i].key.provider);
    const int count = (int)names.count;
    strlist_release(&names);
    return count;
}

const struct ranked_row *table_first_priced(const struct ranked_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (!isnan(row_figure(&table->rows[i], &metric_price)))
            return &table->rows[i];
    return NULL;
}

static void rank_by_test(struct draft *const *drafts, size_t count, const struct metric *metric)
{
    struct contender *contenders = xcalloc(count, sizeof *contenders);
    for (size_t i = 0; i < count; i++)
        contenders[i] = contender_of(&drafts[i]->row, metric);
    ranking_assign(contenders, count);
    for (size_t i = 0; i < count; i++) {
        drafts[i]->row.rank = contenders[i].rank;
        drafts[i]->row.tier = contenders[i].tier;
        drafts[i]->row.behind_first = contenders[i].behind_first;
        drafts[i]->row.provisional = contenders[i].tier == 0;
    }
    free(contenders);
}

/* A price needs no test, and no runs. */
static void rank_by_price(struct draft *const *drafts, size_t count)
{
    for (size_t i = 0, first = 0; i < count; i++) {
        if (row_figure(&drafts[i]->row, &metric_price) >
            row_figure(&drafts[first]->row, &metric_price))
            first = i;
        drafts[i]->row.rank = drafts[i]->row.tier = (int)first + 1;
    }
}

/* The drafts are sorted, have the metric, and share a currency. */
static void rank_run(struct draft *const *drafts, size_t count, const struct metric *metric)
{
    if (metric == &metric_price)
        rank_by_price(drafts, count);
    else
        rank_by_test(drafts, count, metric);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++) {
            struct ranked_row *a = &drafts[i]->row, *b = &drafts[j]->row;
            if (a->tier == b->tier && !a->provisional && !b->provisional)
                a->tied = b->tied = true;
        }
}

static void rank_group(struct group *group, const struct metric *metric)
{
    struct draft **drafts = group->drafts;
    qsort_r(drafts, group->count, sizeof(struct draft *), compare_drafts, &metric);
    const struct series_key *key = &drafts[0]->row.key;
    if (series_lacks_process_count(key) ||
        (text_equal(key->benchmark, UNKNOWN_BENCHMARK) && key->tool != TOOL_COMMAND))
        return;
    size_t scored = 0;
    while (scored < group->count && !isnan(score_of(&drafts[scored]->row, metric)))
        scored++;
    for (size_t first = 0, end = 0; first < scored; first = end) {
        while (end < scored && rows_share_unit(&drafts[first]->row, &drafts[end]->row, metric))
            end++;
        rank_run(drafts + first, end - first, metric);
    }
}

/* A program's sizes are shown as one table, so all of them count. */
static bool has_metric(const struct drafts *all, const struct group *group,
                       const struct metric *metric)
{
    const struct draft *first = group->drafts[0];
    for (const struct draft *draft = all->items; draft < all->items + all->count; draft++)
        if (row_pooled(&draft->row, metric) &&
            (comparable(first, draft) || rows_share_workload(&first->row, &draft->row)))
            return true;
    return false;
}

/* What a table is ranked by. Ping-pong tables follow --by. Others follow it only if it names a
 * headline metric that they have, other than the default, latency. */
static const struct metric *metric_for(const struct drafts *all, const struct group *group,
                                       const struct metric *asked)
{
    const struct ranked_row *row = &group->drafts[0]->row;
    if (asked->is_apart && has_metric(all, group, asked))
        return asked;
    const struct metric *headline = quantity_row(row->key.quantity)->headline;
    if (series_is_workload(&row->key))
        return row_speed_metric(row);
    if (asked->is_apart)
        asked = &metric_latency;
    if (row->key.quantity == QUANTITY_PINGPONG ||
        (asked != &metric_latency && !asked->is_detail && row_pooled(row, asked)))
        return asked;
    for (size_t i = 0; i < row->figure_count && !headline->is_apart && !row_pooled(row, headline);
         i++)
        if (!row->figures[i].metric->is_detail)
            return row->figures[i].metric;
    return headline;
}

static struct ranked_row *find_baseline(const struct ranked_table *table, const char *name)
{
    struct ranked_row *of_provider = NULL;
    for (size_t i = 0; name && i < table->count; i++) {
        struct ranked_row *row = &table->rows[i];
        if (row->rank && text_equal(row->label, name))
            return row;
        if (row->rank && !of_provider && text_equal(row->key.provider, name))
            of_provider = row;
    }
    return of_provider;
}

/* A table that lacks the baseline has no ratios: those to its best row would pass for them. */
static void set_ratios(struct ranked_table *table, const char *baseline_name)
{
    const struct ranked_row *reference = find_baseline(table, baseline_name);
    for (size_t i = 0; i < table->count; i++) {
        struct ranked_row *row = &table->rows[i];
        row->ratio = NAN;
        if (!baseline_name && row->rank &&
            (!reference || !rows_share_unit(reference, row, table->metric)))
            reference = row;
        if (!row->rank || !reference || !rows_share_unit(reference, row, table->metric))
            continue;
        double base = row_figure(reference, table->metric);
        row->is_reference = row == reference;
        row->ratio = base > 0 ? row_figure(row, table->metric) / base : NAN;
    }
}

static struct ranked_table *table_for(struct comparison *comparison, const struct draft *draft)
{
    const struct series *series = draft->series;
    bool plain = series_is_host_pingpong(&series->key);
    if (plain && series->key.placement_claimed != PLACEMENT_UNKNOWN)
        return series->key.placement_claimed == PLACEMENT_INTER ? &comparison->ranking
                                                                : &comparison->same_node;
    struct ranked_table *table = ARRAY_ADD(comparison->others, comparison->other_count);
    table->quantity = series->key.quantity;
    table->buffer = series->key.buffer;
    table->placement = series->key.placement_claimed;
    table->suite_hash = xstrdup(draft->suite_hash);
    return table;
}

static void move_changes(struct comparison *comparison, struct draft *draft,
                         const struct ranked_row *row)
{
    for (size_t i = 0; i < draft->change_count; i++) {
        struct change *change = ARRAY_ADD(comparison->changes, comparison->change_count);
        *change = draft->changes[i];
        change->row = row;
    }
    draft->change_count = 0;
}

static void fill_table(struct comparison *comparison, struct group *group)
{
    struct ranked_table *table = table_for(comparison, group->drafts[0]);
    table->metric = group->metric;
    rank_group(group, table->metric);
    table->rows = xcalloc(group->count, sizeof *table->rows);
    for (; table->count < group->count; table->count++) {
        struct draft *draft = group->drafts[table->count];
        table->rows[table->count] = draft->row;
        draft->row = (struct ranked_row){0};
        if (!table->rows[table->count].is_control)
            move_changes(comparison, draft, &table->rows[table->count]);
    }
    tables_label_rows(table, 1);
    set_ratios(table, comparison->baseline);
}

int control_fit(const struct series_key *control, const struct series_key *key)
{
    if (!series_key_same_set_up(control, key))
        return 0;
    return 1 + 4 * (control->tool == key->tool) + 2 * text_equal(control->suite, key->suite) +
           (control->nodes == key->nodes);
}

const struct ranked_row *control_for(const struct comparison *comparison,
                                     const struct series_key *key, const struct set_up *set_up)
{
    const struct ranked_row *best = NULL;
    if (!series_is_ranked(key))
        return NULL;
    for (size_t i = 0; i < comparison->same_node.count; i++) {
        const struct ranked_row *row = &comparison->same_node.rows[i];
        if (!set_ups_differ(&row->set_up, set_up) &&
            control_fit(&row->key, key) > (best ? control_fit(&best->key, key) : 0))
            best = row;
    }
    return best;
}

/* The sizes of one definition stand together. */
static int compare_programs(const struct result *a, const struct result *b)
{
    int order = strcmp(text_or(a->key.benchmark, ""), text_or(b->key.benchmark, ""));
    if (!order)
        order = strcmp(text_or(a->key.suite, ""), text_or(b->key.suite, ""));
    if (!order)
        order = strcmp(text_or(a->program.definition, ""), text_or(b->program.definition, ""));
    return order ? order : a->key.nodes - b->key.nodes;
}

/* The project's own suites come before the many tables of a foreign file. */
static int compare_tables(const void *left, const void *right)
{
    const struct ranked_table *a = left, *b = right;
    const struct result *x = &a->rows->newest, *y = &b->rows->newest;
    if (series_is_workload(&x->key) && series_is_workload(&y->key))
        return compare_programs(x, y);
    const int orders[] = {
        (int)x->key.tool - (int)y->key.tool,
        (quantity_row(b->quantity)->shape == SHAPE_MATRIX) -
            (quantity_row(a->quantity)->shape == SHAPE_MATRIX),
        (a->quantity == QUANTITY_OTHER) - (b->quantity == QUANTITY_OTHER),
        (int)a->quantity - (int)b->quantity,
        (int)a->placement - (int)b->placement,
        strcmp(text_or(x->key.benchmark, ""), text_or(y->key.benchmark, "")),
        quantity_row(a->quantity)->is_tuned
            ? 0
            : strcmp(text_or(x->key.mode, ""), text_or(y->key.mode, "")),
        (int)a->buffer - (int)b->buffer,
        series_fills_nodes(&x->key) ? strcmp(text_or(a->suite_hash, ""), text_or(b->suite_hash, ""))
                                    : x->key.processes - y->key.processes,
        x->key.nodes - y->key.nodes,
        (x->run > y->run) - (x->run < y->run),
        x->position - y->position,
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

/* Only the tables of a suite's own steps are titled by their suite. */
static bool are_namesakes(const struct ranked_row *one, const struct ranked_row *other)
{
    const struct series_key *a = &one->key, *b = &other->key;
    if (tool_row(a->tool)->is_pooled && !text_equal(a->suite, b->suite))
        return false;
    if (series_is_workload(a))
        return text_equal(a->benchmark, b->benchmark) && !rows_share_workload(one, other);
    return same_benchmark(a, b);
}

static void find_namesakes(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->other_count; i++)
        for (size_t j = 0; j < i; j++) {
            if (are_namesakes(comparison->others[i].rows, comparison->others[j].rows))
                comparison->others[i].has_namesake = comparison->others[j].has_namesake = true;
        }
}

bool table_stands_alone(const struct ranked_table *table)
{
    const struct quantity_row *quantity = quantity_row(table->quantity);
    return quantity->headline->is_apart || quantity->layer != LAYER_MPI ||
           series_fills_nodes(&table->rows->key);
}

static int check_baseline(const struct build *build)
{
    const struct comparison *comparison = build->comparison;
    const struct ranked_table *table = comparison_lead_table(comparison);
    if (!comparison->baseline || find_baseline(table, comparison->baseline))
        return 0;
    for (size_t i = 0; i < comparison->other_count; i++) {
        const struct ranked_table *other = &comparison->others[i];
        if (table_stands_alone(other) && find_baseline(other, comparison->baseline))
            return 0;
        if (other->quantity == QUANTITY_WORKLOAD && (comparison->by->of_programs || !table->count))
            table = other;
    }
    struct strlist labels = {0};
    for (size_t i = 0; i < table->count; i++)
        if (table->rows[i].rank)
            strlist_add(&labels, table->rows[i].label);
    char *list = strlist_in_words(&labels, 12);
    error_set(build->err, ERROR_USAGE, "the baseline '%s' has no row ranked by %s; %s%s",
              comparison->baseline, table->metric->title,
              labels.count ? "the rows are " : "nor has any provider", list);
    free(list);
    strlist_release(&labels);
    return -1;
}

int tables_fill(const struct build *build, struct drafts *drafts)
{
    struct comparison *comparison = build->comparison;
    struct group *groups = NULL;
    size_t count = 0;
    for (size_t i = 0; i < drafts->count; i++) {
        size_t at = 0;
        while (at < count && !comparable(groups[at].drafts[0], &drafts->items[i]))
            at++;
        struct group *group = at < count ? &groups[at] : ARRAY_ADD(groups, count);
        *ARRAY_ADD(group->drafts, group->count) = &drafts->items[i];
    }
    for (size_t i = 0; i < count; i++) /* before any row leaves its draft */
        groups[i].metric = metric_for(drafts, &groups[i], comparison->by);
    for (size_t i = 0; i < count; i++) {
        fill_table(comparison, &groups[i]);
        free(groups[i].drafts);
    }
    free(groups);
    if (comparison->other_count)
        qsort(comparison->others, comparison->other_count, sizeof *comparison->others,
              compare_tables);
    for (size_t i = 0; i < comparison->ranking.count; i++) {
        struct ranked_row *row = &comparison->ranking.rows[i];
        row->control = control_for(comparison, &row->key, &row->set_up);
    }
    find_namesakes(comparison);
    return check_baseline(build);
}
