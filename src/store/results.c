/* Results in the database, with their figures, hosts, points, pairs and findings. */
#include "hpccompare/store/results.h"

#include <math.h>
#include <stdlib.h>

#include "hpccompare/base/memory.h"
#include "hpccompare/store/duplicates.h"
#include "statement.h"

#define COLUMNS                                                                                    \
    "run_id, position, variant, tool, suite, benchmark, nodes, placement_claimed, quantity, "      \
    "buffer, processes, mode, placement_observed, verdict, spread, half_peak_bytes, launches, "    \
    "tool_version, fabric, link_gbit, mpi_library, proof, own_job, first_line, last_line, "        \
    "wire_protocol, wire_network, wire_adapters, wire_gbit, part_hash, listed_gpu, command, "      \
    "definition, time_unit, rate_unit, scale"

/* A WHERE clause may follow, on any of the columns selected. */
#define SELECT_RESULTS                                                                             \
    "SELECT id, " COLUMNS ", provider, queue, node_constraint, date, source, mark, mark_reason, "  \
    "(SELECT run_id FROM results WHERE id = original_id), "                                        \
    "(SELECT position FROM results WHERE id = original_id) "                                       \
    "FROM (SELECT results.*, provider, queue, node_constraint, date, source, original_id, "        \
    "coalesce(own.mark, whole.mark) AS mark, coalesce(own.reason, whole.reason) AS mark_reason "   \
    "FROM results JOIN runs ON runs.id = results.run_id"                                           \
    " LEFT JOIN duplicates ON result_id = results.id"                                              \
    " LEFT JOIN marks own ON own.run_id = runs.id AND own.position = results.position"             \
    " LEFT JOIN marks whole ON whole.run_id = runs.id AND whole.position = 0)"

static void bind_sentences(struct statement *statement, const struct strlist *lines)
{
    struct text text;
    FILE *out = text_open(&text);
    for (size_t i = 0; i < lines->count; i++) {
        fputs(i ? "\n" : "", out);
        for (const char *at = lines->items[i]; *at; at++)
            fputc(*at == '\n' ? ' ' : *at, out);
    }
    char *joined = text_close(&text);
    bind_text(statement, lines->count ? joined : NULL);
    free(joined);
}

static void bind_wire(struct statement *statement, const struct wire *wire)
{
    char *adapters = wire->adapters.count ? strlist_join(&wire->adapters, " ") : NULL;
    bind_text(statement, wire->protocol ? protocol_names[wire->protocol] : NULL);
    bind_text(statement, wire->network ? network_names[wire->network] : NULL);
    bind_text(statement, adapters);
    bind_real(statement, wire->gbit > 0 ? wire->gbit : NAN);
    free(adapters);
}

static void bind_program(struct statement *statement, const struct program *program)
{
    bind_text(statement, program->command);
    bind_text(statement, program->definition);
    bind_text(statement, program->time_unit);
    bind_text(statement, program->rate_unit);
    bind_real(statement, program->scale > 0 ? program->scale : NAN);
}

static void bind_result(struct statement *statement, const struct result *result)
{
    const struct series_key *key = &result->key;
    bind_text(statement, key->variant);
    bind_text(statement, key->tool ? tool_row(key->tool)->name : NULL);
    bind_text(statement, key->suite);
    bind_text(statement, key->benchmark);
    bind_nonzero(statement, key->nodes);
    bind_text(statement, placement_names[key->placement_claimed]);
    bind_text(statement, quantity_row(key->quantity)->name);
    bind_text(statement, buffer_names[key->buffer]);
    bind_nonzero(statement, key->processes);
    bind_text(statement, key->mode);
    bind_text(statement, placement_names[result->placement_observed]);
    bind_text(statement, verdict_names[result->verdict]);
    bind_real(statement, result->spread);
    bind_real(statement, result->half_peak_bytes);
    bind_nonzero(statement, result->launches);
    bind_text(statement, result->tool_version);
    bind_text(statement, result->fabric);
    bind_real(statement, result->link_gbit);
    bind_text(statement, result->mpi_library);
    bind_sentences(statement, &result->proof);
    bind_int(statement, result->own_job);
    bind_nonzero(statement, result->lines.first);
    bind_nonzero(statement, result->lines.last);
    bind_wire(statement, &result->wire);
    bind_text(statement, result->suite_hash);
    bind_text(statement, result->listed_gpu);
    bind_program(statement, &result->program);
}

static int add_figures(struct store *store, int64_t id, const struct figures *figures,
                       struct error *err)
{
    struct statement insert;
    statement_open(&insert, store, "INSERT INTO figures VALUES (?,?,?,?,?,?,?,?)");
    for (size_t i = 0; i < figures->count; i++) {
        const struct figure *figure = &figures->items[i];
        bind_int(&insert, id);
        bind_int(&insert, figure->host);
        bind_text(&insert, figure->metric->id);
        bind_real(&insert, figure->estimate.value);
        bind_real(&insert, figure->estimate.low);
        bind_real(&insert, figure->estimate.high);
        bind_real(&insert, figure->scatter);
        bind_real(&insert, figure->worst_launch);
        statement_again(&insert);
    }
    return statement_close(&insert, err);
}

static int add_hosts(struct store *store, int64_t id, const struct hosts *hosts, struct error *err)
{
    struct statement insert;
    statement_open(&insert, store, "INSERT INTO hosts VALUES (?,?,?,?,?,?,?,?,?,?,?)");
    for (size_t i = 0; i < hosts->count; i++) {
        const struct host *host = &hosts->items[i];
        bind_int(&insert, id);
        bind_int(&insert, (int64_t)i);
        bind_text(&insert, host->name);
        bind_nonzero(&insert, host->latency_group);
        bind_text(&insert, host->facts.cpu_model);
        bind_nonzero(&insert, host->facts.cores);
        bind_nonzero(&insert, host->facts.memory_mb);
        bind_text(&insert, host->facts.kernel);
        bind_text(&insert, host->facts.virtualisation);
        bind_text(&insert, host->facts.instance_type);
        bind_text(&insert, host->facts.gpu_model);
        statement_again(&insert);
    }
    return statement_close(&insert, err);
}

static int add_points(struct store *store, int64_t id, const struct result *result,
                      struct error *err)
{
    struct statement insert;
    statement_open(&insert, store, "INSERT INTO points VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
    for (size_t i = 0; i < result->point_count; i++) {
        const struct point *point = &result->points[i];
        bind_int(&insert, id);
        bind_int(&insert, (int64_t)i + 1);
        if (point->bytes >= 0)
            bind_int(&insert, point->bytes);
        else
            bind_text(&insert, NULL);
        bind_nonzero(&insert, point->processes);
        bind_nonzero(&insert, point->repetitions);
        for (const struct point_value *which = point_values; which->name; which++)
            bind_real(&insert, point_get(point, which));
        statement_again(&insert);
    }
    return statement_close(&insert, err);
}

static int add_pairs(struct store *store, int64_t id, const struct result *result,
                     struct error *err)
{
    struct statement insert;
    /* A damaged output can name a pair twice; that must not cost the run. */
    statement_open(&insert, store, "INSERT OR REPLACE INTO pairs VALUES (?,?,?,?,?,?,?,?,?)");
    for (size_t i = 0; i < result->pair_count; i++) {
        const struct pair *pair = &result->pairs[i];
        bind_int(&insert, id);
        bind_int(&insert, pair->host_a);
        bind_int(&insert, pair->host_b);
        bind_real(&insert, pair->latency_us);
        bind_real(&insert, pair->mb_s);
        bind_int(&insert, pair->retested);
        bind_int(&insert, pair->slow);
        bind_real(&insert, pair_ran_alone(result, pair) ? pair->worst_us : NAN);
        bind_real(&insert, pair_ran_alone(result, pair) ? pair->worst_mb_s : NAN);
        statement_again(&insert);
    }
    return statement_close(&insert, err);
}

static int add_findings(struct store *store, int64_t id, const struct findings *findings,
                        struct error *err)
{
    struct statement insert;
    statement_open(&insert, store, "INSERT INTO findings VALUES (?,?,?,?,?,?)");
    for (size_t i = 0; i < findings->count; i++) {
        bind_int(&insert, id);
        bind_int(&insert, (int64_t)i + 1);
        bind_finding(&insert, &findings->items[i]);
        statement_again(&insert);
    }
    return statement_close(&insert, err);
}

static int add_result(struct store *store, int64_t run_id, int64_t position,
                      const struct result *result, struct error *err)
{
    struct statement insert;
    statement_open(
        &insert, store,
        "INSERT INTO results (" COLUMNS
        ") VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
    bind_int(&insert, run_id);
    bind_int(&insert, position);
    bind_result(&insert, result);
    statement_again(&insert);
    int64_t id = sqlite3_last_insert_rowid(store->db);
    if (statement_close(&insert, err) < 0 || add_figures(store, id, &result->figures, err) < 0 ||
        add_hosts(store, id, &result->hosts, err) < 0 || add_points(store, id, result, err) < 0 ||
        add_pairs(store, id, result, err) < 0)
        return -1;
    return add_findings(store, id, &result->findings, err);
}

int store_add_results(struct store *store, int64_t run_id, const struct results *results,
                      struct error *err)
{
    for (size_t i = 0; i < results->count; i++)
        if (add_result(store, run_id, (int64_t)i + 1, &results->items[i], err) < 0)
            return -1;
    return 0;
}

int store_set_results(struct store *store, int64_t run_id, const struct results *results,
                      struct error *err)
{
    if (store_remove_results(store, run_id, err) < 0)
        return -1;
    return store_add_results(store, run_id, results, err);
}

static void column_wire(struct statement *row, struct wire *wire)
{
    wire->protocol = column_protocol(row);
    wire->network = column_network(row);
    wire->adapters = strlist_split(column_peek(row), " ");
    wire->gbit = fmax(column_real(row), 0);
}

static void column_program(struct statement *row, struct program *program)
{
    program->command = column_text(row);
    program->definition = column_text(row);
    program->time_unit = column_text(row);
    program->rate_unit = column_text(row);
    program->scale = fmax(column_real(row), 0);
}

/* Returns the result's id in the database. */
static int64_t column_result(struct statement *row, struct result *result)
{
    struct series_key *key = &result->key;
    int64_t id = column_int(row);
    result->run = column_int(row);
    result->position = (int)column_int(row);
    key->variant = column_text(row);
    key->tool = (enum tool)column_word(row, tool_find);
    key->suite = column_text(row);
    key->benchmark = column_text(row);
    key->nodes = (int)column_int(row);
    key->placement_claimed = (enum placement)column_name(row, placement_names);
    key->quantity = (enum quantity)column_word(row, quantity_find);
    key->buffer = (enum buffer)column_name(row, buffer_names);
    key->processes = (int)column_int(row);
    key->mode = column_text(row);
    result->placement_observed = (enum placement)column_name(row, placement_names);
    result->verdict = (enum verdict)column_name(row, verdict_names);
    result->spread = column_real(row);
    result->half_peak_bytes = column_real(row);
    result->launches = (int)column_int(row);
    result->tool_version = column_text(row);
    result->fabric = column_text(row);
    result->link_gbit = column_real(row);
    result->mpi_library = column_text(row);
    result->proof = strlist_split(column_peek(row), "\n");
    result->own_job = column_int(row) != 0;
    result->lines.first = (int)column_int(row);
    result->lines.last = (int)column_int(row);
    column_wire(row, &result->wire);
    result->suite_hash = column_text(row);
    result->listed_gpu = column_text(row);
    column_program(row, &result->program);
    key->provider = column_text(row);
    key->queue = column_text(row);
    key->constraint = column_text(row);
    result->date = column_int(row);
    result->source = column_text(row);
    result->mark = (enum mark)column_name(row, mark_names);
    result->mark_reason = column_text(row);
    result->duplicate_of.run = column_int(row);
    result->duplicate_of.position = (int)column_int(row);
    return id;
}

static int read_hosts(struct store *store, int64_t id, struct hosts *hosts, struct error *err)
{
    struct statement query;
    statement_open(
        &query, store,
        "SELECT name, latency_group, cpu_model, cores, memory_mb, kernel, virtualisation,"
        " instance_type, gpu_model FROM hosts WHERE result_id = ? ORDER BY position");
    bind_int(&query, id);
    while (statement_row(&query)) {
        int index = hosts_add(hosts, column_peek(&query));
        struct host *host = &hosts->items[index];
        node_facts_release(&host->facts);
        host->latency_group = (int)column_int(&query);
        host->facts.cpu_model = column_text(&query);
        host->facts.cores = (int)column_int(&query);
        host->facts.memory_mb = column_int(&query);
        host->facts.kernel = column_text(&query);
        host->facts.virtualisation = column_text(&query);
        host->facts.instance_type = column_text(&query);
        host->facts.gpu_model = column_text(&query);
    }
    return statement_close(&query, err);
}

static int compare_figures(const void *left, const void *right)
{
    const struct figure *a = left, *b = right;
    int order = (int)metric_index(a->metric) - (int)metric_index(b->metric);
    return order ? order : a->host - b->host;
}

/* This and the next set *known to false if they meet an unknown word. */
static int read_figures(struct store *store, int64_t id, struct result *result, bool *known,
                        struct error *err)
{
    struct figures *figures = &result->figures;
    struct statement query;
    statement_open(&query, store,
                   "SELECT metric, host, value, low, high, scatter, worst_launch FROM figures"
                   " WHERE result_id = ? AND host BETWEEN -1 AND ?");
    bind_int(&query, id);
    bind_int(&query, (int64_t)result->hosts.count - 1);
    while (statement_row(&query)) {
        const struct metric *metric = column_metric(&query);
        int host = (int)column_int(&query);
        struct estimate estimate = {.value = column_real(&query)};
        estimate.low = column_real(&query);
        estimate.high = column_real(&query);
        double scatter = column_real(&query), worst_launch = column_real(&query);
        if (statement_skips_row(&query, result->run, result->position))
            *known = false;
        else
            figures_add_scattered(figures,
                                  (struct figure){metric, host, estimate, scatter, worst_launch});
    }
    if (figures->count)
        qsort(figures->items, figures->count, sizeof *figures->items, compare_figures);
    return statement_close(&query, err);
}

static int read_findings(struct store *store, int64_t id, struct result *result, bool *known,
                         struct error *err)
{
    struct statement query;
    statement_open(&query, store,
                   "SELECT rule, severity, message, remedy FROM findings WHERE result_id = ?"
                   " ORDER BY position");
    bind_int(&query, id);
    while (statement_row(&query)) {
        column_finding(&query, &result->findings);
        if (statement_skips_row(&query, result->run, result->position))
            *known = false;
    }
    return statement_close(&query, err);
}

int store_get_findings(struct store *store, int64_t id, struct result *result, struct error *err)
{
    return read_findings(store, id, result, &(bool){true}, err);
}

int store_get_points(struct store *store, int64_t id, struct result *result, struct error *err)
{
    struct statement query;
    statement_open(&query, store,
                   "SELECT " POINT_COLUMNS " FROM points WHERE result_id = ? ORDER BY position");
    bind_int(&query, id);
    while (statement_row(&query))
        column_point(&query, result);
    return statement_close(&query, err);
}

static int read_pairs(struct store *store, int64_t id, struct result *result, struct error *err)
{
    struct statement query;
    statement_open(&query, store,
                   "SELECT host_a, host_b, latency_us, mb_s, retested, slow, worst_us, worst_mb_s"
                   " FROM pairs WHERE result_id = ?1 AND min(host_a, host_b) >= 0"
                   " AND max(host_a, host_b) < ?2 ORDER BY host_a, host_b");
    bind_int(&query, id);
    bind_int(&query, (int64_t)result->hosts.count);
    while (statement_row(&query)) {
        struct pair *pair = ARRAY_ADD(result->pairs, result->pair_count);
        pair->host_a = (int)column_int(&query);
        pair->host_b = (int)column_int(&query);
        pair->latency_us = column_real(&query);
        pair->mb_s = column_real(&query);
        pair->retested = column_int(&query) != 0;
        pair->slow = column_int(&query) != 0;
        pair->worst_us = column_real(&query);
        pair->worst_mb_s = column_real(&query);
    }
    return statement_close(&query, err);
}

static int read_whole(struct store *store, const char *sql, int64_t key, struct results *results,
                      struct error *err)
{
    struct statement query;
    struct error closing;
    int rc = 0;
    statement_open(&query, store, sql);
    bind_int(&query, key);
    while (rc == 0 && statement_row(&query)) {
        struct result *result = results_add(results);
        int64_t id = column_result(&query, result);
        bool known = !statement_skips_row(&query, result->run, result->position);
        if (read_hosts(store, id, &result->hosts, err) < 0 ||
            read_figures(store, id, result, &known, err) < 0 ||
            read_findings(store, id, result, &known, err) < 0 ||
            store_get_points(store, id, result, err) < 0 || read_pairs(store, id, result, err) < 0)
            rc = -1;
        if (!known)
            result_release(&results->items[--results->count]);
    }
    return statement_close(&query, rc < 0 ? &closing : err) < 0 ? -1 : rc;
}

int store_get_results(struct store *store, int64_t run_id, struct results *results,
                      struct error *err)
{
    return read_whole(store, SELECT_RESULTS " WHERE run_id = ? ORDER BY position", run_id, results,
                      err);
}

int store_get_result(struct store *store, int64_t id, struct result *result, struct error *err)
{
    struct results found = {0};
    int rc = read_whole(store, SELECT_RESULTS " WHERE id = ?", id, &found, err);
    if (rc == 0 && found.count == 0)
        rc = error_set(err, ERROR_NOT_FOUND, "a result was removed while it was being read");
    *result = (struct result){0};
    if (rc == 0)
        *result = found.items[--found.count];
    results_release(&found);
    return rc;
}

int store_count_results(struct store *store, int64_t run_id, size_t *count, struct error *err)
{
    struct statement query;
    statement_open(&query, store, "SELECT count(*) FROM results WHERE run_id = ?");
    bind_int(&query, run_id);
    *count = statement_row(&query) ? (size_t)column_int(&query) : 0;
    return statement_close(&query, err);
}
