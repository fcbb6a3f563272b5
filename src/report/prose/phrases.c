/* Titles, headlines and reasons, so that every format says the same. */
#include <math.h>
#include <stdlib.h>

#include "hpccompare/base/memory.h"
#include "prose.h"

char *phrase_interval(const struct estimate *estimate)
{
    if (!isfinite(estimate->low))
        return NULL;
    if (estimate_is_vague(estimate))
        return xstrdup("very uncertain");
    return xasprintf("%s-%s", format_number(estimate->low).text,
                     format_number(estimate->high).text);
}

/* What sets a result apart from inter-node ping-pong between host buffers. */
static void add_circumstances(struct strlist *parts, const struct result *result, bool with_count)
{
    if (series_is_of_nodes(&result->key))
        return;
    with_count &= !series_fills_nodes(&result->key);
    if (result->key.placement_claimed == PLACEMENT_INTRA)
        strlist_add(parts, "same node");
    if (result->key.buffer == BUFFER_GPU && result->key.tool != TOOL_NCCL)
        strlist_add(parts, series_claims_no_placement(&result->key) ? "on GPUs" : "GPU buffers");
    if (series_is_two_way_total(&result->key))
        strlist_add(parts, "two-way total");
    if (with_count && series_key_processes(&result->key) &&
        result->key.processes != result->key.nodes)
        strlist_take(parts, xasprintf("%d process%s", result->key.processes,
                                      result->key.processes == 1 ? "" : "es"));
    if (result->key.mode && !series_is_workload(&result->key) &&
        !quantity_row(result->key.quantity)->is_tuned)
        strlist_add(parts, result->key.mode);
}

char *phrase_verdict(const struct result *result)
{
    char *wire = wire_describe(&result->wire);
    bool is_slow = findings_get(&result->findings, RULE_BELOW_LINE_RATE) != NULL;
    char *text = xasprintf("%s%s%s%s", verdict_names[result->verdict], wire ? ", over " : "",
                           text_or(wire, ""), is_slow ? ", " BELOW_LINE_RATE : "");
    free(wire);
    return text;
}

char *phrase_series(const struct result *result)
{
    struct strlist parts = {0};
    if (result->key.tool && !tool_row(result->key.tool)->is_pooled)
        strlist_add(&parts, tool_row(result->key.tool)->name);
    if (result->key.quantity != QUANTITY_PINGPONG && result->key.benchmark)
        strlist_add(&parts, result->key.benchmark);
    if (series_is_workload(&result->key) && result->key.nodes > 1)
        strlist_take(&parts, xasprintf("%d nodes", result->key.nodes));
    if (series_is_of_nodes(&result->key) && result->key.processes)
        strlist_take(&parts, xasprintf("%d rank%s%s", result->key.processes,
                                       text_plural((size_t)result->key.processes),
                                       result->key.tool == TOOL_PROBE ? " a node" : ""));
    add_circumstances(&parts, result, true);
    if (result->key.mode && quantity_row(result->key.quantity)->is_tuned)
        strlist_add(&parts, result->key.mode);
    return series_label(&result->key, &parts);
}

static char *title_of(const struct ranked_table *table, bool with_counts)
{
    const struct result *result = &table->rows->newest;
    struct strlist parts = {0};
    strlist_add(&parts, result->key.suite && tool_row(result->key.tool)->is_pooled
                            ? result->key.suite
                            : tool_row(result->key.tool)->name);
    if (with_counts && result->key.nodes && table->placement != PLACEMENT_INTRA &&
        !series_is_of_nodes(&result->key))
        strlist_take(&parts, xasprintf("%d node%s", result->key.nodes,
                                       text_plural((size_t)result->key.nodes)));
    add_circumstances(&parts, result, with_counts && !series_is_workload(&result->key));
    if (table->has_namesake && result->program.definition)
        strlist_take(&parts, xasprintf("definition %.8s", result->program.definition));
    if (series_lacks_process_count(&result->key))
        strlist_add(&parts, "process count unknown");
    else if (with_counts && result->key.tool == TOOL_NCCL && !result->key.nodes)
        strlist_add(&parts, "node count unknown");
    if (table->has_namesake && table->suite_hash && !result->program.definition)
        strlist_take(&parts, xasprintf("definition %.8s", table->suite_hash));
    return strlist_qualify(text_or(result->key.benchmark, "Nothing read"), &parts);
}

char *phrase_table_title(const struct comparison *comparison, const struct ranked_table *table)
{
    if (table == &comparison->ranking)
        return xstrdup("Ping-pong between two nodes");
    if (table == &comparison->same_node)
        return xstrdup("Ping-pong within one node");
    return title_of(table, true);
}

char *phrase_family_title(const struct comparison *comparison, const struct ranked_table *tables,
                          size_t count)
{
    return count > 1 ? title_of(tables, false) : phrase_table_title(comparison, tables);
}

char *phrase_metric(const struct ranked_table *table, const struct metric *metric)
{
    if (table->count == 0 || table->rows->size_bytes == NO_SIZE || metric == &metric_price)
        return xstrdup(metric->title);
    return xasprintf("%s at %s", metric->title, format_bytes((double)table->rows->size_bytes).text);
}

char *phrase_group_values(const struct pooled_figure *figure)
{
    struct strlist values = {0};
    for (size_t i = 0; i < figure->group_count; i++)
        strlist_add(&values, format_number(figure->groups[i].value).text);
    char *text = strlist_join(&values, " or ");
    strlist_release(&values);
    return text;
}

static void add_peak_rate(struct strlist *parts, const struct curve *curve)
{
    double most = NAN;
    for (size_t i = 0; i < curve->count; i++)
        most = fmax(most, curve->points[i].messages_s);
    if (most > 0)
        strlist_take(parts, xasprintf("%s messages/s", format_number(most).text));
}

/* The time at the smallest message that is not empty; failing that, the largest one's rate. */
static void add_first_point(struct strlist *parts, const struct ranked_row *row)
{
    const struct curve_point *point = row->curve.points, *last = point + row->curve.count - 1;
    while (point < last && point->bytes <= 0)
        point++;
    char *figure = NULL;
    if (!isnan(point->time_us.value)) {
        figure = xasprintf("%s µs", format_number(point->time_us.value).text);
    } else if (!isnan(last->mb_s.value)) {
        point = last;
        figure = xasprintf("%s MB/s", format_number(point->mb_s.value).text);
    } else {
        return;
    }
    strlist_take(parts, point->bytes > 0
                            ? xasprintf("%s at %s", figure, format_bytes((double)point->bytes).text)
                            : xstrdup(figure));
    free(figure);
}

/* The size that the row's latency belongs to; 0 if that says nothing. */
static int64_t latency_bytes(const struct ranked_row *row)
{
    const struct point *point = result_latency_point(&row->newest);
    if (row->size_bytes != NO_SIZE)
        return row->size_bytes;
    return point && quantity_row(row->key.quantity)->lacks_rate ? point->bytes : 0;
}

static void add_topology(struct strlist *parts, const struct result *result)
{
    int groups = 0;
    size_t slow = 0;
    for (size_t i = 0; i < result->hosts.count; i++)
        if (result->hosts.items[i].latency_group > groups)
            groups = result->hosts.items[i].latency_group;
    for (size_t i = 0; i < result->pair_count; i++)
        slow += result->pairs[i].slow;
    if (groups > 1)
        strlist_take(parts, xasprintf("%d latency groups", groups));
    if (slow)
        strlist_take(parts, xasprintf("%zu slow link%s", slow, text_plural(slow)));
}

/* Latency and bandwidth are known by their units; any other metric is named. */
static void add_figure(struct strlist *parts, const struct pooled_figure *figure, int64_t bytes)
{
    const struct metric *metric = figure->metric;
    struct text text;
    FILE *out = text_open(&text);
    char *groups = phrase_group_values(figure);
    if (metric != &metric_latency && metric != &metric_bandwidth)
        fprintf(out, "%s ", metric->title);
    fprintf(out, "%s %s", text_or(groups, format_number(figure->estimate.value).text),
            figure->unit);
    if (bytes > 0)
        fprintf(out, " at %s", format_bytes((double)bytes).text);
    free(groups);
    strlist_take(parts, text_close(&text));
}

char *phrase_headline(const struct ranked_row *row)
{
    const struct quantity_row *quantity = quantity_row(row->key.quantity);
    const struct curve *curve = &row->curve;
    struct strlist parts = {0};
    if (curve->count && quantity->shape == SHAPE_CHAINS) {
        const struct curve_point *last = &curve->points[curve->count - 1];
        strlist_take(&parts, xasprintf("speedup %s× with %d processes",
                                       format_number(last->speedup).text, last->processes));
    }
    for (size_t i = 0; i < row->figure_count; i++) {
        const struct metric *metric = row->figures[i].metric;
        if (!metric->is_detail && (quantity->layer != LAYER_NCCL || metric == quantity->headline))
            add_figure(&parts, &row->figures[i],
                       metric == &metric_latency ? latency_bytes(row) : row->size_bytes);
    }
    bool of_all_sizes = row->size_bytes == NO_SIZE;
    if (of_all_sizes && quantity->scope == SCOPE_PAIRS)
        add_peak_rate(&parts, curve);
    /* If the newest stream was cut short, the sustained rate is that of longer ones. */
    bool is_of_newest = !row_pooled(row, &metric_sustained) ||
                        !isnan(result_figure(&row->newest, &metric_sustained));
    if (quantity->shape == SHAPE_LOG && row->newest.point_count && is_of_newest)
        strlist_take(&parts, xasprintf("in a test of %.0f s",
                                       row->newest.points[row->newest.point_count - 1].at_s));
    add_topology(&parts, &row->newest);
    if (of_all_sizes && parts.count == 0 && curve->count)
        add_first_point(&parts, row);
    char *headline = strlist_join(&parts, ", ");
    strlist_release(&parts);
    return headline;
}

struct strlist phrase_evidence(const struct ranked_row *row)
{
    const struct result *newest = &row->newest;
    struct strlist evidence = {0};
    strlist_extend(&evidence, &newest->proof);
    if (row->verdict == VERDICT_PLAUSIBLE && newest->verdict == VERDICT_VERIFIED)
        strlist_add(&evidence, "That holds for the newest run; nothing proves the placement "
                               "of some earlier ones.");
    else if (row->verdict == VERDICT_PLAUSIBLE && newest->proof.count == 0)
        strlist_add(&evidence, "Nothing speaks against the placement, and nothing proves it.");
    if (row->accepted)
        strlist_take(&evidence,
                     xasprintf("Accepted by hand, against the rules' verdict: %d result%s.",
                               row->accepted, text_plural((size_t)row->accepted)));
    return evidence;
}

char *phrase_node(const struct ranked_row *row)
{
    const struct node_facts *facts = hosts_facts(&row->newest.hosts);
    struct strlist parts = {0};
    if (!text_empty(facts->cpu_model))
        strlist_add(&parts, facts->cpu_model);
    if (facts->cores)
        strlist_take(&parts,
                     xasprintf("%d core%s", facts->cores, text_plural((size_t)facts->cores)));
    if (facts->memory_mb)
        strlist_take(&parts,
                     xasprintf("%s GB", format_number((double)facts->memory_mb / 1000).text));
    if (!text_empty(result_gpu_model(&row->newest)))
        strlist_add(&parts, result_gpu_model(&row->newest));
    char *node = parts.count ? strlist_join(&parts, ", ") : NULL;
    strlist_release(&parts);
    return node;
}

char *phrase_culprit(const struct result *result, const struct culprit *culprit)
{
    const char *host = hosts_name(&result->hosts, culprit->host);
    if (culprit->other_host < 0)
        return xstrdup(host);
    return xasprintf("%s and %s", host, hosts_name(&result->hosts, culprit->other_host));
}

void put_names(FILE *out, const char *before, struct strlist *names, const char *after)
{
    char *list = strlist_in_words(names, 6);
    if (names->count)
        fprintf(out, "%s%s%s", before, list, after);
    free(list);
    strlist_release(names);
}

void add_unless_empty(struct report *report, struct text *text)
{
    char *sentences = text_trim(text_close(text));
    if (*sentences)
        strlist_add(&report->summary, sentences);
    free(sentences);
}
