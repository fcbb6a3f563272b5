/* Results, lists of them, and their points and figures. */
#include "hpccompare/model/result.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/memory.h"
#include "hpccompare/model/fabric.h"

const char *const verdict_names[] = {"verified", "plausible", "suspect", "invalid", NULL};

enum {
    LARGEST_LATENCY_BYTES = 8
};

#define POINT_VALUE(field)                                                                         \
    {                                                                                              \
#field, offsetof(struct point, field)                                                      \
    }

const struct point_value point_values[] = {
    POINT_VALUE(time_us),   POINT_VALUE(mb_s),    POINT_VALUE(printed_mb_s),
    POINT_VALUE(min_us),    POINT_VALUE(p99_us),  POINT_VALUE(mean_us),
    POINT_VALUE(low_us),    POINT_VALUE(high_us), POINT_VALUE(messages_s),
    POINT_VALUE(serial_us), POINT_VALUE(at_s),    {NULL, 0},
};

struct estimate point_bandwidth(const struct point *point)
{
    return (struct estimate){point->mb_s, point->mb_s * point->time_us / point->high_us,
                             point->mb_s * point->time_us / point->low_us};
}

double point_get(const struct point *point, const struct point_value *which)
{
    return *(const double *)((const char *)point + which->offset);
}

void point_set(struct point *point, const struct point_value *which, double value)
{
    *(double *)((char *)point + which->offset) = value;
}

struct result result_blank(void)
{
    return (struct result){
        .verdict = VERDICT_PLAUSIBLE, .link_gbit = NAN, .spread = NAN, .half_peak_bytes = NAN};
}

struct result *results_add(struct results *results)
{
    struct result *result = ARRAY_ADD(results->items, results->count);
    *result = result_blank();
    return result;
}

struct point *result_add_point(struct result *result, int64_t bytes)
{
    struct point *point = ARRAY_ADD(result->points, result->point_count);
    point->bytes = bytes;
    for (const struct point_value *which = point_values; which->name; which++)
        point_set(point, which, NAN);
    return point;
}

struct result_id result_id_at(int64_t run, int position)
{
    struct result_id id;
    if (run)
        snprintf(id.text, sizeof id.text, "%" PRId64 ".%d", run, position);
    else
        snprintf(id.text, sizeof id.text, "%d", position);
    return id;
}

struct result_id result_id(const struct result *result)
{
    return result_id_at(result->run, result->position);
}

const char *result_step(const struct result *result)
{
    return result->evidence.launch_count ? result->evidence.launches->program.step : NULL;
}

double result_figure(const struct result *result, const struct metric *metric)
{
    return figures_whole(&result->figures, metric).value;
}

const char *result_gpu_model(const struct result *result)
{
    return text_or(hosts_facts(&result->hosts)->gpu_model, result->listed_gpu);
}

const char *result_unit(const struct result *result, const struct metric *metric)
{
    if (metric == &metric_time)
        return text_or(result->program.time_unit, metric->unit);
    return metric == &metric_rate ? text_or(result->program.rate_unit, metric->unit) : metric->unit;
}

void result_offer_figure(struct result *result, const struct metric *metric, double value)
{
    if (isnan(result_figure(result, metric)))
        figures_add(&result->figures, metric, FIGURE_WHOLE, estimate_of_value(value));
}

void result_set_mode(struct result *result, struct strlist *parts)
{
    result->key.mode = parts->count ? strlist_join(parts, ", ") : NULL;
    strlist_release(parts);
}

void result_add_hosts(struct result *result, const struct launch_evidence *launch)
{
    for (size_t i = 0; i < launch->rank_count; i++) {
        const struct rank_evidence *rank = &launch->ranks[i];
        if (text_empty(rank->host))
            continue;
        int index = hosts_add(&result->hosts, rank->host);
        struct node_facts *facts = &result->hosts.items[index].facts;
        if (!facts->kernel && !facts->cpu_model)
            node_facts_copy(facts, &rank->facts);
    }
}

bool result_has_data(const struct result *result)
{
    return result->figures.count || result->point_count || result->pair_count;
}

bool results_have_data(const struct results *results)
{
    for (size_t i = 0; i < results->count; i++)
        if (result_has_data(&results->items[i]))
            return true;
    return false;
}

size_t results_count_duplicates(const struct results *results)
{
    size_t count = 0;
    for (size_t i = 0; i < results->count; i++)
        count += results->items[i].duplicate_of.run != 0;
    return count;
}

double pair_figure(const struct pair *pair, const struct metric *metric)
{
    return metric == &metric_bandwidth ? pair->mb_s : pair->latency_us;
}

bool pair_ran_alone(const struct result *result, const struct pair *pair)
{
    const size_t hosts_of_two_pairs = 4;
    return pair->retested || result->hosts.count < hosts_of_two_pairs;
}

bool result_is_one_pair(const struct result *result)
{
    enum scope scope = quantity_row(result->key.quantity)->scope;
    int processes = series_key_processes(&result->key);
    return (scope == SCOPE_PAIR && processes <= 2) || (scope == SCOPE_PAIRS && processes == 2);
}

bool result_is_round_trip(const struct result *result)
{
    const struct quantity_row *quantity = quantity_row(result->key.quantity);
    const char *name = text_or(result->key.benchmark, "");
    if (quantity->scope == SCOPE_PAIRS) /* Streams and ping-pongs share this quantity. */
        return strstr(name, "PingPong") || strstr(name, "multi_lat");
    /* With threads, forked processes or derived datatypes it is ranked apart, but a ping-pong. */
    return quantity->round_trip || text_starts(name, "osu_latency");
}

static bool point_is_transfer(const struct series_key *key, const struct point *point)
{
    return point->bytes != 0 || key->tool == TOOL_PROBE ||
           (key->buffer == BUFFER_HOST && !quantity_row(key->quantity)->skips_empty);
}

bool result_point_is_transfer(const struct result *result, const struct point *point)
{
    return point_is_transfer(&result->key, point);
}

double point_figure(const struct series_key *key, const struct point *point,
                    const struct metric *metric)
{
    const struct quantity_row *quantity = quantity_row(key->quantity);
    /* Bus bandwidth is a metric of its own, and must not pass for a link's. */
    const struct metric *rate =
        quantity->headline == &metric_busbw ? &metric_busbw : &metric_bandwidth;
    if (metric == rate)
        return point->bytes > 0 ? point->mb_s : NAN;
    /* The probe's time for a stream is no latency. Other tools print a time only if it is one. */
    if ((quantity->streams && key->tool == TOOL_PROBE) || !point_is_transfer(key, point))
        return NAN;
    if (metric == &metric_latency)
        return point->time_us;
    return metric == &metric_tail ? point->p99_us : NAN;
}

const struct point *result_latency_point(const struct result *result)
{
    if (quantity_row(result->key.quantity)->shape != SHAPE_CURVE)
        return NULL;
    const struct point *smallest = NULL;
    for (size_t i = 0; i < result->point_count; i++) {
        const struct point *point = &result->points[i];
        if (isfinite(point_figure(&result->key, point, &metric_latency)) &&
            (!smallest || point->bytes < smallest->bytes))
            smallest = point;
    }
    return smallest && smallest->bytes <= LARGEST_LATENCY_BYTES ? smallest : NULL;
}

double result_ceiling_gbit(const struct result *result)
{
    const struct wire *wire = &result->wire;
    const struct fabric *fabric = fabric_find(result->fabric);
    double stated = fmax(wire->gbit, result->link_gbit);
    if (stated > 0)
        return stated;
    return fabric ? fabric->link_gbit * fmax(1, (double)wire->adapters.count) : NAN;
}

/* People run HPCC with a small N for its ping-pong, which leaves STREAM's arrays in the cache. */
bool result_is_alarming(const struct result *result)
{
    const bool is_hpccs =
        result->key.tool == TOOL_STREAM && !text_equal(result->key.benchmark, STREAM_BENCHMARK);
    return result->verdict >= (is_hpccs ? VERDICT_INVALID : VERDICT_SUSPECT);
}

bool verdict_is_trusted(enum verdict verdict, enum mark mark)
{
    return mark ? mark == MARK_ACCEPT : verdict <= VERDICT_PLAUSIBLE;
}

void result_release(struct result *result)
{
    free(result->source);
    series_key_release(&result->key);

    free(result->suite_hash);
    free(result->tool_version);
    free(result->fabric);
    wire_release(&result->wire);
    program_release(&result->program);
    free(result->points);
    free(result->pairs);
    free(result->figures.items);
    hosts_release(&result->hosts);
    free(result->listed_gpu);
    free(result->mpi_library);
    evidence_release(&result->evidence);
    strlist_release(&result->proof);
    findings_release(&result->findings);
    free(result->mark_reason);
    free(result->fingerprint.keys);
    free(result->fingerprint.leads);
    bytes_release(&result->fingerprint.rows);
    *result = (struct result){0};
}

const struct result *results_at(const struct results *results, int position)
{
    size_t end = (size_t)position < results->count ? (size_t)position : results->count;
    while (end > 0 && results->items[end - 1].position > position)
        end--;
    return end > 0 && results->items[end - 1].position == position ? &results->items[end - 1]
                                                                   : NULL;
}

void results_move(struct results *to, struct results *from)
{
    if (to->count == 0) { /* A file can hold a million results: spare the second copy. */
        free(to->items);
        *to = *from;
    } else {
        for (size_t i = 0; i < from->count; i++)
            *results_add(to) = from->items[i];
        free(from->items);
    }
    *from = (struct results){0};
}

void results_release(struct results *results)
{
    for (size_t i = 0; i < results->count; i++)
        result_release(&results->items[i]);
    free(results->items);
    *results = (struct results){0};
}
