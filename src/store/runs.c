/* Runs, their diagnoses and their raw files in the database. */
#include <inttypes.h>
#include <stdlib.h>

#include "hpccompare/store/duplicates.h"
#include "hpccompare/store/runs.h"
#include "statement.h"

#define COLUMNS                                                                                    \
    "token, kind, state, reason, detail, provider, queue, node_constraint, suite, suite_hash, "    \
    "nodes, date, created_at, source, content_hash, placement, fabric, read_options, "             \
    "destination, provider_hash, job_id, walltime_s, submitted_at, started_at, ended_at, "         \
    "doubted_at, cancel_reason, cleanup_pending, retry_of, price_per_node_hour, currency, "        \
    "node_hours, cost, ranks_per_node, link_gbit, batch, spacing_s, due_at, merged, "              \
    "asked_queue, asked_nodes, asked_walltime_s, default_queue, price_increment_s, "               \
    "price_overhead_s, cluster, rate_doubt"
#define VALUES                                                                                     \
    "?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,"                                             \
    "?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?"

static const char *const file_names[] = {"script", "output", "log"};

static void bind_run(struct statement *statement, const struct run *run)
{
    bind_text(statement, run->token);
    bind_text(statement, run_kind_names[run->kind]);
    bind_text(statement, run_state_names[run->state]);
    bind_text(statement, run->reason ? run_reason_names[run->reason] : NULL);
    bind_text(statement, run->detail);
    bind_text(statement, run->provider);
    bind_text(statement, run->queue);
    bind_text(statement, run->constraint);
    bind_text(statement, run->suite);
    bind_text(statement, run->suite_hash);
    bind_nonzero(statement, run->nodes);
    bind_nonzero(statement, run->date);
    bind_int(statement, run->created_at);
    bind_text(statement, run->source);
    bind_text(statement, run->content_hash);
    bind_text(statement, run->placement ? placement_names[run->placement] : NULL);
    bind_text(statement, run->fabric);
    bind_text(statement, run->read_options);
    bind_text(statement, run->destination);
    bind_text(statement, run->provider_hash);
    bind_text(statement, run->job_id);
    bind_nonzero(statement, run->walltime_s);
    bind_nonzero(statement, run->submitted_at);
    bind_nonzero(statement, run->started_at);
    bind_nonzero(statement, run->ended_at);
    bind_nonzero(statement, run->doubted_at);
    bind_text(statement, run->cancel_reason ? run_reason_names[run->cancel_reason] : NULL);
    bind_int(statement, run->cleanup_pending);
    bind_nonzero(statement, run->retry_of);
    bind_real(statement, run->price_per_node_hour);
    bind_text(statement, run->currency);
    bind_real(statement, run->node_hours);
    bind_real(statement, run->cost);
    bind_nonzero(statement, run->ranks_per_node);
    bind_real(statement, run->link_gbit);
    bind_text(statement, run->batch);
    bind_nonzero(statement, run->spacing_s);
    bind_nonzero(statement, run->due_at);
    bind_int(statement, run->merged);
    bind_text(statement, run->asked_queue);
    bind_nonzero(statement, run->asked_nodes);
    bind_nonzero(statement, run->asked_walltime_s);
    bind_text(statement, run->default_queue);
    bind_nonzero(statement, run->price_increment_s);
    bind_nonzero(statement, run->price_overhead_s);
    bind_text(statement, run->cluster);
    bind_text(statement, run->rate_doubt);
}

static void read_run(struct statement *row, struct run *run)
{
    run->id = column_int(row);
    run->token = column_text(row);
    run->kind = (enum run_kind)column_name(row, run_kind_names);
    run->state = (enum run_state)column_name(row, run_state_names);
    run->reason = (enum run_reason)column_name(row, run_reason_names);
    run->detail = column_text(row);
    run->provider = column_text(row);
    run->queue = column_text(row);
    run->constraint = column_text(row);
    run->suite = column_text(row);
    run->suite_hash = column_text(row);
    run->nodes = (int)column_int(row);
    run->date = column_int(row);
    run->created_at = column_int(row);
    run->source = column_text(row);
    run->content_hash = column_text(row);
    run->placement = (enum placement)column_name(row, placement_names);
    run->fabric = column_text(row);
    run->read_options = column_text(row);
    run->destination = column_text(row);
    run->provider_hash = column_text(row);
    run->job_id = column_text(row);
    run->walltime_s = column_int(row);
    run->submitted_at = column_int(row);
    run->started_at = column_int(row);
    run->ended_at = column_int(row);
    run->doubted_at = column_int(row);
    run->cancel_reason = (enum run_reason)column_name(row, run_reason_names);
    run->cleanup_pending = column_int(row) != 0;
    run->retry_of = column_int(row);
    run->price_per_node_hour = column_real(row);
    run->currency = column_text(row);
    run->node_hours = column_real(row);
    run->cost = column_real(row);
    run->ranks_per_node = (int)column_int(row);
    run->link_gbit = column_real(row);
    run->batch = column_text(row);
    run->spacing_s = column_int(row);
    run->due_at = column_int(row);
    run->merged = column_int(row) != 0;
    run->asked_queue = column_text(row);
    run->asked_nodes = (int)column_int(row);
    run->asked_walltime_s = column_int(row);
    run->default_queue = column_text(row);
    run->price_increment_s = (int)column_int(row);
    run->price_overhead_s = (int)column_int(row);
    run->cluster = column_text(row);
    run->rate_doubt = column_text(row);
}

int store_add_run(struct store *store, struct run *run, struct error *err)
{
    struct statement insert;
    statement_open(&insert, store, "INSERT INTO runs (" COLUMNS ") VALUES (" VALUES ")");
    bind_run(&insert, run);
    statement_again(&insert);
    if (!insert.failed)
        run->id = sqlite3_last_insert_rowid(store->db);
    return statement_close(&insert, err);
}

int store_update_run(struct store *store, const struct run *run, enum run_state expected,
                     struct error *err)
{
    struct statement update;
    statement_open(&update, store,
                   "UPDATE runs SET (" COLUMNS ") = (" VALUES ") WHERE id = ? AND state = ?");
    bind_run(&update, run);
    bind_int(&update, run->id);
    bind_text(&update, run_state_names[expected]);
    return statement_run(&update, err);
}

int store_set_run_findings(struct store *store, const struct run *run, struct error *err)
{
    struct statement statement;
    statement_open(&statement, store, "DELETE FROM run_findings WHERE run_id = ?");
    bind_int(&statement, run->id);
    if (statement_run(&statement, err) < 0)
        return -1;
    statement_open(&statement, store, "INSERT INTO run_findings VALUES (?, ?, ?, ?, ?, ?)");
    for (size_t i = 0; i < run->findings.count; i++) {
        bind_int(&statement, run->id);
        bind_int(&statement, (int64_t)i + 1);
        bind_finding(&statement, &run->findings.items[i]);
        statement_again(&statement);
    }
    return statement_close(&statement, err);
}

static int read_findings(struct store *store, struct run *run, struct error *err)
{
    struct statement query;
    statement_open(&query, store,
                   "SELECT rule, severity, message, remedy FROM run_findings WHERE run_id = ?"
                   " ORDER BY position");
    bind_int(&query, run->id);
    while (statement_row(&query)) {
        column_finding(&query, &run->findings);
        /* A diagnosis only explains, so the run is whole without one of an unknown kind. */
        if (statement_forget_word(&query))
            findings_remove(&run->findings, run->findings.count - 1);
    }
    return statement_close(&query, err);
}

int store_get_run(struct store *store, int64_t id, struct run *run, struct error *err)
{
    struct statement query;
    *run = run_blank();
    statement_open(&query, store, "SELECT id, " COLUMNS " FROM runs WHERE id = ?");
    bind_int(&query, id);
    if (statement_row(&query))
        read_run(&query, run);
    if (statement_close(&query, err) < 0)
        return -1;
    if (!run->id)
        return error_set(err, ERROR_NOT_FOUND, "there is no run %" PRId64, id);
    return read_findings(store, run, err);
}

/* Only the conditions in use are written out, so that SQLite can pick an index. */
static char *filter_sql(const struct run_filter *filter)
{
    struct text sql;
    FILE *out = text_open(&sql);
    fputs("SELECT * FROM (SELECT id, " COLUMNS " FROM runs WHERE 1", out);
    fputs(filter->provider ? " AND provider = ?1" : "", out);
    fputs(filter->token ? " AND token = ?2" : "", out);
    fputs(filter->content_hash ? " AND content_hash = ?3" : "", out);
    fputs(filter->batch ? " AND batch = ?4" : "", out);
    fputs(filter->own_jobs ? " AND kind = 'job' AND NOT merged" : "", out);
    fputs(filter->pending ? " AND " RUN_IS_PENDING : "", out);
    fputs(filter->swept ? " AND id IN (SELECT run_id FROM sweep_runs)" : "", out);
    if (filter->unsettled)
        fputs(" AND id IN (SELECT id FROM runs WHERE " RUN_IS_PENDING
              " UNION SELECT id FROM runs WHERE cleanup_pending)",
              out);
    fputs(" ORDER BY id DESC LIMIT ?5) ORDER BY id", out);
    return text_close(&sql);
}

int store_list_runs(struct store *store, const struct run_filter *filter, struct runs *runs,
                    struct error *err)
{
    char *sql = filter_sql(filter);
    struct statement query;
    statement_open(&query, store, sql);
    free(sql);
    bind_text(&query, filter->provider);
    bind_text(&query, filter->token);
    bind_text(&query, filter->content_hash);
    bind_text(&query, filter->batch);
    bind_int(&query, filter->newest > 0 ? filter->newest : -1);
    size_t first = runs->count;
    while (statement_row(&query)) {
        struct run *run = runs_add(runs);
        read_run(&query, run);
        if (filter->lenient && statement_skips_row(&query, run->id, 0))
            run_release(&runs->items[--runs->count]);
    }
    int rc = statement_close(&query, err);
    for (size_t i = first; i < runs->count && rc == 0; i++)
        rc = read_findings(store, &runs->items[i], err);
    return rc;
}

int store_put_file(struct store *store, int64_t run_id, enum run_file file,
                   const struct bytes *content, struct error *err)
{
    struct statement insert;
    statement_open(&insert, store, "INSERT OR REPLACE INTO run_files VALUES (?, ?, ?)");
    bind_int(&insert, run_id);
    bind_text(&insert, file_names[file]);
    bind_blob(&insert, content);
    return statement_run(&insert, err) < 0 ? -1 : 0;
}

int store_get_file(struct store *store, int64_t run_id, enum run_file file, struct bytes *content,
                   struct error *err)
{
    struct statement query;
    *content = (struct bytes){0};
    statement_open(&query, store, "SELECT content FROM run_files WHERE run_id = ? AND name = ?");
    bind_int(&query, run_id);
    bind_text(&query, file_names[file]);
    if (statement_row(&query))
        *content = column_blob(&query);
    return statement_close(&query, err);
}

int store_find_token(struct store *store, const char *token, int64_t *id, struct error *err)
{
    struct statement query;
    statement_open(&query, store, "SELECT id FROM runs WHERE token = ?");
    bind_text(&query, token);
    *id = statement_row(&query) ? column_int(&query) : 0;
    return statement_close(&query, err);
}

int store_find_other_cluster(struct store *store, const struct run *run, char **cluster,
                             struct error *err)
{
    struct statement query;
    statement_open(&query, store,
                   "SELECT cluster FROM runs WHERE provider = ? AND cluster != ? LIMIT 1");
    bind_text(&query, run->provider);
    bind_text(&query, run->cluster);
    *cluster = statement_row(&query) ? column_text(&query) : NULL;
    return statement_close(&query, err);
}

int store_forget_run(struct store *store, int64_t run_id, struct error *err)
{
    struct statement removal;
    if (store_remove_results(store, run_id, err) < 0)
        return -1;
    statement_open(&removal, store, "DELETE FROM runs WHERE id = ?");
    bind_int(&removal, run_id);
    return statement_run(&removal, err) < 0 ? -1 : 0;
}

int store_rename_provider(struct store *store, const char *from, const char *to, struct error *err)
{
    struct statement update;
    statement_open(&update, store, "UPDATE runs SET provider = ? WHERE provider = ?");
    bind_text(&update, to);
    bind_text(&update, from);
    return statement_run(&update, err);
}
