/* What a reader of the headline must know before acting on it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "prose.h"

enum {
    MOST_NAMED = 3
};

/* A smaller lead in streaming bandwidth is no disagreement worth a sentence. */
static const double STREAM_LEAD = 1.1;

static char *age_in_words(const struct comparison *comparison, int64_t date)
{
    long long days = (comparison_date(comparison) - date) / SECONDS_PER_DAY;
    return days < 730 ? xasprintf("%lld months", days * 12 / 365)
                      : xasprintf("%lld years", days / 365);
}

void put_ages(FILE *out, const struct comparison *comparison, const struct ranked_table *table,
              const struct ranked_row *leader)
{
    int64_t middle_date = leader->basis[leader->basis_count / 2].date;
    if (!leader->last_date) {
        fprintf(out, " The runs of %s carry no date.", leader->label);
    } else if (row_is_stale(comparison, leader)) {
        char *age = age_in_words(comparison, leader->last_date);
        fprintf(out, " The newest run of %s is %s old, from %s.", leader->label, age,
                date_format_day(leader->last_date).text);
        free(age);
    } else if (leader->last_date > comparison->generated_at + SECONDS_PER_DAY) {
        fprintf(out, " The newest run of %s is dated %s, which lies in the future.", leader->label,
                date_format_day(leader->last_date).text);
    } else if (middle_date && comparison_date(comparison) - middle_date > 365LL * SECONDS_PER_DAY) {
        char *age = age_in_words(comparison, middle_date);
        fprintf(out, " At least half of the runs of %s are %s old or more.", leader->label, age);
        free(age);
    }
    struct strlist others = {0};
    for (const struct ranked_row *row = table->rows; row < table->rows + table->count; row++) {
        if (row == leader || !row->rank || !row_is_stale(comparison, row))
            continue;
        char *age = age_in_words(comparison, row->last_date);
        strlist_take(&others, xasprintf("%s (%s)", row->label, age));
        free(age);
    }
    char *list = strlist_in_words(&others, MOST_NAMED);
    if (others.count && (leader == table->rows || series_is_workload(&leader->key)))
        fprintf(out, " It is compared with old results of %s.", list);
    free(list);
    strlist_release(&others);
}

/* "one hour, so they show that moment only", or NULL. The interval takes runs for independent
 * draws, which such runs are not. */
static char *describe_moment(const struct ranked_row *row)
{
    bool one_hour = row_is_of_one_hour(row);
    bool one_pair = row->node_pairs == 1;
    if (row->provisional || (!one_hour && !one_pair))
        return NULL;
    const char *nodes = row->key.nodes == 1  ? "node"
                        : row->key.nodes > 2 ? "set of nodes"
                                             : "pair of nodes";
    if (one_hour && one_pair)
        return xasprintf("one hour and one %s, so they show that moment only", nodes);
    if (one_hour)
        return xstrdup("one hour, so they show that moment only");
    return xasprintf("one %s, so they show that %.*s only", nodes, (int)strcspn(nodes, " "), nodes);
}

static void put_moment(FILE *out, struct row_list rows, const char *moment)
{
    const struct series_key *key = &rows.items[0]->key;
    struct strlist labels = {0};
    for (size_t i = 0; i < rows.count; i++) {
        char *own = describe_moment(rows.items[i]);
        if (text_equal(own, moment))
            strlist_add_unique(&labels, rows.items[i]->label);
        free(own);
    }
    char *list = strlist_in_words(&labels, rows.count);
    if (labels.count > 1)
        fprintf(out, " On each of %s, all %s runs are from %s.", list, key->benchmark, moment);
    else if (series_is_workload(key))
        fprintf(out, " All %s runs on %s are from %s.", key->benchmark, list, moment);
    else
        fprintf(out, " All runs of %s are from %s.", list, moment);
    free(list);
    strlist_release(&labels);
}

void put_moments(FILE *out, struct row_list rows)
{
    struct strlist said = {0};
    for (size_t i = 0; i < rows.count; i++) {
        char *moment = describe_moment(rows.items[i]);
        if (moment && !strlist_has(&said, moment)) {
            strlist_add(&said, moment);
            put_moment(out, rows, moment);
        }
        free(moment);
    }
    strlist_release(&said);
}

/* A mean over 30 runs hardly moves with the newest three, and it takes four to find a change. */
static void put_recent_turn(FILE *out, const struct ranked_row *row, const struct metric *metric)
{
    double value;
    size_t runs = row_recent_turn(row, metric, &value);
    if (runs == 1)
        fprintf(out, " The newest run of %s read %s %s.", row->label, format_number(value).text,
                result_unit(&row->newest, metric));
    else if (runs > 1)
        fprintf(out, " The newest %zu runs of %s read about %s %s.", runs, row->label,
                format_number(value).text, result_unit(&row->newest, metric));
}

/* Only --since pools across a change. */
static void put_spanned_change(FILE *out, const struct comparison *comparison,
                               const struct ranked_row *row, const struct metric *metric)
{
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        if (change->row != row || change->metric != metric || change->date <= row->first_date)
            continue;
        fprintf(out, " That figure spans a change from %s to %s %s on %s.",
                format_number(change->before).text, format_number(change->after).text,
                result_unit(&row->newest, metric), date_format_day(change->date).text);
        return;
    }
}

void put_caveats(FILE *out, const struct comparison *comparison, const struct ranked_row *leader,
                 const struct metric *metric)
{
    const char *label = leader->label;
    put_spanned_change(out, comparison, leader, metric);
    put_recent_turn(out, leader, metric);
    if (leader->verdict == VERDICT_PLAUSIBLE)
        fprintf(out, " Nothing proves that the ranks on %s were on %s.", label,
                leader->key.nodes == 1  ? "one node"
                : leader->key.nodes > 2 ? "separate nodes"
                                        : "two nodes");
    else if (leader->accepted)
        fprintf(out, " The figures of %s include results that were accepted by hand.", label);
    if (leader->misplaced_neighbour.run) {
        char *doubt = phrase_neighbour(leader);
        fprintf(out, " Doubt it: %s.", doubt);
        free(doubt);
    }
    if (leader->newer_left_out)
        fprintf(out, " The newest results of %s are left out, so this may no longer hold.", label);
    if (leader->other_set_up_runs)
        fprintf(out, " %d more run%s of %s had another set-up, and %s not count.",
                leader->other_set_up_runs, text_plural((size_t)leader->other_set_up_runs), label,
                leader->other_set_up_runs == 1 ? "does" : "do");
}

/* Its fastest one-way stream between two nodes' host memory; of any provider if that is NULL. */
static const struct ranked_row *best_stream(const struct comparison *comparison,
                                            const char *provider)
{
    const struct ranked_row *best = NULL;
    for (size_t i = 0; i < comparison->other_count; i++) {
        const struct ranked_table *table = &comparison->others[i];
        if (table->quantity != QUANTITY_STREAM || table->buffer != BUFFER_HOST ||
            table->placement != PLACEMENT_INTER)
            continue;
        for (const struct ranked_row *row = table->rows; row < table->rows + table->count; row++)
            if ((!provider || text_equal(row->key.provider, provider)) &&
                row_figure(row, &metric_bandwidth) >
                    (best ? row_figure(best, &metric_bandwidth) : 0))
                best = row;
    }
    return best;
}

void put_disagreement(FILE *out, const struct comparison *comparison, const struct ranked_row *best)
{
    const struct ranked_row *stream = best_stream(comparison, NULL);
    const struct ranked_row *own = best_stream(comparison, best->key.provider);
    if (!stream || stream == own)
        return;
    double mb_s = row_figure(stream, &metric_bandwidth);
    if (mb_s < STREAM_LEAD * row_figure(own ? own : best, &metric_bandwidth))
        return;
    fprintf(
        out,
        " The measures disagree: with many messages in flight (%s), %s reaches %s MB/s, and %s ",
        text_or(stream->key.benchmark, "a stream"), stream->label, format_number(mb_s).text,
        best->key.provider);
    if (own)
        fprintf(out, "%s MB/s.", format_number(row_figure(own, &metric_bandwidth)).text);
    else
        fputs("has no stream of one pair to set against that.", out);
}
