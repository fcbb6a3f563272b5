/* A result as JSON; docs/database.md lists its fields. */
#include <math.h>
#include <stdlib.h>

#include "hpccompare/base/json.h"
#include "hpccompare/model/result.h"

static void add_point(cJSON *array, const struct point *point, enum tool tool)
{
    cJSON *object = json_add_object(array, NULL);
    json_add_number(object, "bytes", point->bytes >= 0 ? (double)point->bytes : NAN);
    if (point->processes)
        json_add_int(object, "processes", point->processes);
    if (point->repetitions)
        json_add_int(object, "repetitions", point->repetitions);
    for (const struct point_value *which = point_values; which->name; which++) {
        /* These fields are always printed, if only as null; the others only where the table has
         * them. */
        bool always = text_equal(which->name, "time_us") || text_equal(which->name, "mb_s") ||
                      (tool != TOOL_PROBE && text_equal(which->name, "printed_mb_s"));
        if (always || isfinite(point_get(point, which)))
            json_add_number(object, which->name, point_get(point, which));
    }
}

static char *pair_to_text(const struct result *result, const struct pair *pair)
{
    cJSON *object = cJSON_CreateObject(), *hosts = json_add_array(object, "hosts");
    json_add_string(hosts, NULL, hosts_name(&result->hosts, pair->host_a));
    json_add_string(hosts, NULL, hosts_name(&result->hosts, pair->host_b));
    json_add_number(object, "latency_us", pair->latency_us);
    json_add_number(object, "mb_s", pair->mb_s);
    json_add_bool(object, "retested", pair->retested);
    json_add_bool(object, "slow", pair->slow);
    char *text = json_compact(object);
    cJSON_Delete(object);
    return text;
}

/* A thousand nodes have half a million pairs, which as a tree would take ten times their text. */
static void add_pairs(cJSON *parent, const struct result *result)
{
    struct text list;
    FILE *out = text_open(&list);
    fputc('[', out);
    for (size_t i = 0; i < result->pair_count; i++) {
        char *text = pair_to_text(result, &result->pairs[i]);
        fprintf(out, "%s\n%s", i ? "," : "", text);
        free(text);
    }
    fputc(']', out);
    json_add_printed(parent, "pairs", text_close(&list));
    cJSON *groups = json_add_array(parent, "host_groups");
    for (size_t i = 0; i < result->hosts.count && result->hosts.items[i].latency_group; i++)
        json_add_int(groups, NULL, result->hosts.items[i].latency_group);
}

static void add_setting(cJSON *object, const struct result *result)
{
    const struct node_facts *facts = hosts_facts(&result->hosts);
    json_add_bool(object, "own_job", result->own_job);
    json_add_string(object, "tool_version", result->tool_version);
    json_add_string(object, "mpi_library", result->mpi_library);
    json_add_string(object, "fabric", result->fabric);
    json_add_number(object, "link_gbit", result->link_gbit);
    wire_to_json(&result->wire, object);
    program_to_json(&result->program, object);
    cJSON *node = json_add_object(object, "node");
    json_add_string(node, "cpu_model", facts->cpu_model);
    json_add_count(node, "cores", facts->cores);
    json_add_count(node, "memory_mb", facts->memory_mb);
    json_add_string(node, "kernel", facts->kernel);
    json_add_string(node, "virtualisation", facts->virtualisation);
    json_add_string(node, "instance_type", facts->instance_type);
    json_add_string(node, "gpu_model", result_gpu_model(result));
}

static void add_judgement(cJSON *object, const struct result *result)
{
    json_add_string(object, "placement_observed", placement_names[result->placement_observed]);
    cJSON *hosts = json_add_array(object, "hosts");
    for (size_t i = 0; i < result->hosts.count; i++)
        json_add_string(hosts, NULL, result->hosts.items[i].name);
    json_add_string(object, "verdict", verdict_names[result->verdict]);
    json_add_strings(object, "proof", &result->proof);
    findings_to_json(&result->findings, object);
    json_add_string(object, "mark", result->mark ? mark_names[result->mark] : NULL);
    json_add_string(object, "mark_reason", result->mark_reason);
    json_add_string(object, "duplicate_of",
                    result->duplicate_of.run
                        ? result_id_at(result->duplicate_of.run, result->duplicate_of.position).text
                        : NULL);
}

static void add_figures(cJSON *object, const struct result *result)
{
    cJSON *figures = json_add_array(object, "figures");
    for (size_t i = 0; i < result->figures.count; i++)
        figure_to_json(&result->figures.items[i], &result->hosts, figures);
    json_add_number(object, "latency_us", result_figure(result, &metric_latency));
    estimate_interval_to_json(figures_whole(&result->figures, &metric_latency),
                              "latency_interval_us", object);
    json_add_number(object, "tail_us", result_figure(result, &metric_tail));
    json_add_number(object, "bandwidth_mb_s", result_figure(result, &metric_bandwidth));
    json_add_number(object, "half_peak_bytes", result->half_peak_bytes);
    json_add_number(object, "spread", result->spread);
    json_add_count(object, "launches", result->launches);
}

cJSON *result_to_json(const struct result *result)
{
    cJSON *object = cJSON_CreateObject();
    json_add_string(object, "id", result->run ? result_id(result).text : NULL);
    json_add_count(object, "run", result->run);
    json_add_int(object, "position", result->position);
    json_add_date(object, "date", result->date);
    json_add_string(object, "source", result->source);
    series_key_to_json(&result->key, object);
    add_setting(object, result);
    add_judgement(object, result);
    add_figures(object, result);
    cJSON *points = json_add_array(object, "points");
    for (size_t i = 0; i < result->point_count; i++)
        add_point(points, &result->points[i], result->key.tool);
    if (quantity_row(result->key.quantity)->shape == SHAPE_MATRIX)
        add_pairs(object, result);
    return object;
}
