/* What a comparison reads besides the series: details of a few results, and accounts. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/hash.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/names.h"
#include "hpccompare/store/history.h"
#include "statement.h"

int store_count_host_sets(struct store *store, struct result_ids ids, int *sets, struct error *err)
{
    uint64_t *digests = xcalloc(ids.count, sizeof *digests);
    struct statement query;
    statement_open(&query, store, "SELECT name FROM hosts WHERE result_id = ?");
    *sets = 0;
    for (size_t i = 0; i < ids.count; i++) {
        bind_int(&query, ids.items[i]);
        while (statement_row(&query))
            digests[i] += hash_quick(column_peek(&query));
        statement_reset(&query);
        size_t first = 0;
        while (digests[first] != digests[i])
            first++;
        *sets += first == i && digests[i] != 0;
    }
    free(digests);
    return statement_close(&query, err);
}

/* Opens "head (the selected ids) tail". */
static void open_selected(struct statement *query, struct store *store, const char *head,
                          struct result_ids ids, const char *tail)
{
    struct text text;
    FILE *out = text_open(&text);
    fprintf(out, "%s (", head);
    for (size_t i = 0; i < ids.count; i++)
        fputs(i ? ", ?" : "?", out);
    fprintf(out, ") %s", tail);
    char *sql = text_close(&text);
    statement_open(query, store, sql);
    free(sql);
    for (size_t i = 0; i < ids.count; i++)
        bind_int(query, ids.items[i]);
}

int store_get_background(struct store *store, int64_t result, struct background *background,
                         struct error *err)
{
    struct statement query;
    statement_open(
        &query, store,
        "SELECT results.fabric, wire_protocol, wire_network, mpi_library, cpu_model,"
        " cores, instance_type, coalesce(gpu_model, listed_gpu), destination, cluster, source,"
        " max(0, started_at - submitted_at)"
        " FROM results JOIN runs ON runs.id = run_id"
        " LEFT JOIN hosts ON result_id = results.id AND hosts.position = 0"
        " WHERE results.id = ?");
    bind_int(&query, result);
    if (statement_row(&query)) {
        background->fabric = column_text(&query);
        background->protocol = column_protocol(&query);
        background->network = column_network(&query);
        background->mpi_library = column_text(&query);
        background->node.cpu_model = column_text(&query);
        background->node.cores = (int)column_int(&query);
        background->node.instance_type = column_text(&query);
        background->node.gpu_model = column_text(&query);
        background->destination = column_text(&query);
        background->cluster = column_text(&query);
        background->source = column_text(&query);
        background->queue_wait_s = column_real(&query);
    }
    return statement_close(&query, err);
}

void background_release(struct background *background)
{
    free(background->fabric);
    free(background->mpi_library);
    node_facts_release(&background->node);
    free(background->destination);
    free(background->cluster);
    free(background->source);
}

int store_list_misplaced(struct store *store, struct misplaced_results *results, struct error *err)
{
    struct statement query;
    statement_open(&query, store,
                   "SELECT rule, run_id, results.position, provider, source FROM findings"
                   " JOIN results ON results.id = result_id JOIN runs ON runs.id = run_id"
                   " WHERE source IS NOT NULL AND severity != 'note'"
                   " AND NOT EXISTS (SELECT 1 FROM marks WHERE marks.run_id = results.run_id"
                   "  AND marks.position IN (0, results.position) AND mark = 'accept')"
                   " ORDER BY 2, 3");
    while (statement_row(&query)) {
        int rule = names_find(rule_names, column_peek(&query));
        if (rule < 0 || !rule_means_one_node((enum rule)rule))
            continue;
        struct misplaced_result *result = ARRAY_ADD(results->items, results->count);
        result->run = column_int(&query);
        result->position = (int)column_int(&query);
        result->provider = column_text(&query);
        result->source = column_text(&query);
    }
    return statement_close(&query, err);
}

void misplaced_results_release(struct misplaced_results *results)
{
    for (size_t i = 0; i < results->count; i++) {
        free(results->items[i].provider);
        free(results->items[i].source);
    }
    free(results->items);
}

int store_get_settings(struct store *store, struct result_ids ids,
                       struct strlist settings[SETTING_COUNT], struct error *err)
{
    struct statement query;
    open_selected(&query, store,
                  "SELECT mpi_library, kernel, cpu_model, coalesce(gpu_model, listed_gpu),"
                  " instance_type, results.fabric,"
                  " (SELECT group_concat(name, char(10)) FROM"
                  "  (SELECT name FROM hosts WHERE result_id = results.id ORDER BY name)),"
                  " coalesce(part_hash, suite_hash), destination,"
                  " CASE WHEN quantity = 'node' THEN mode END,"
                  " CASE WHEN quantity = 'node' OR mode = '" ALL_CORES_MODE "' THEN processes END"
                  " FROM results JOIN runs ON runs.id = run_id"
                  " LEFT JOIN hosts ON result_id = results.id AND hosts.position = 0"
                  " WHERE results.id IN",
                  ids, "ORDER BY date, run_id");
    while (statement_row(&query))
        for (size_t i = 0; i < SETTING_COUNT; i++) {
            const char *value = column_peek(&query);
            if (!text_empty(value))
                strlist_add(&settings[i], value);
        }
    return statement_close(&query, err);
}

static int compare_account(const struct account *account, const char *provider,
                           const char *currency)
{
    int order = strcmp(account->provider, provider);
    return order ? order : strcasecmp(text_or(account->currency, ""), text_or(currency, ""));
}

/* Keeps the accounts sorted. SQL's GROUP BY would sort all runs, which takes twice as long. */
static struct account *account_for(struct accounts *accounts, const char *provider,
                                   const char *currency)
{
    size_t low = 0;
    for (size_t high = accounts->count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = compare_account(&accounts->items[middle], provider, currency);
        if (order == 0)
            return &accounts->items[middle];
        *(order < 0 ? &low : &high) = middle + (order < 0 ? 1 : 0);
    }
    (void)ARRAY_ADD(accounts->items, accounts->count);
    struct account *account = &accounts->items[low];
    memmove(account + 1, account, (accounts->count - 1 - low) * sizeof *account);
    *account = (struct account){xstrdup(provider), xstrdup(currency), 0, 0, NAN, NAN, NAN};
    return account;
}

static double plus_known(double sum, double value)
{
    return isnan(sum) ? value : isnan(value) ? sum : sum + value;
}

int store_get_accounts(struct store *store, const struct history_filter *filter,
                       struct accounts *accounts, struct error *err)
{
    struct statement query;
    statement_open(&query, store,
                   "SELECT id, " RUN_WORDS
                   ", node_hours, cost, provider, currency FROM runs WHERE " RUN_IN_PERIOD
                   " ORDER BY id");
    bind_nonzero(&query, filter->since);
    bind_nonzero(&query, filter->until);
    while (statement_row(&query)) {
        struct run run = {.id = column_int(&query)};
        run.state = column_run_words(&query);
        run.node_hours = column_real(&query);
        run.cost = column_real(&query);
        const char *provider = column_peek(&query);
        bool wanted = history_wants(filter, provider);
        if (!wanted)
            statement_forget_word(&query);
        if (!wanted || statement_skips_row(&query, run.id, 0))
            continue;
        struct account *account = account_for(accounts, provider, column_peek(&query));
        account->newest_run = run.id;
        if (run_is_pending(&run) || !(run.node_hours > 0 || run.cost > 0))
            continue;
        account->billed_runs++;
        account->node_hours = plus_known(account->node_hours, run.node_hours);
        account->cost = plus_known(account->cost, run.cost);
        account->last_cost = run.cost;
    }
    return statement_close(&query, err);
}

void accounts_release(struct accounts *accounts)
{
    for (size_t i = 0; i < accounts->count; i++) {
        free(accounts->items[i].provider);
        free(accounts->items[i].currency);
    }
    free(accounts->items);
    *accounts = (struct accounts){0};
}

int store_get_provider_names(struct store *store, struct strlist *names, struct error *err)
{
    struct statement query;
    statement_open(&query, store, "SELECT DISTINCT provider FROM runs ORDER BY provider");
    while (statement_row(&query))
        strlist_take(names, column_text(&query));
    return statement_close(&query, err);
}

int store_get_repeated_provider(struct store *store, const char *provider, char **other,
                                struct error *err)
{
    struct statement query;
    statement_open(&query, store,
                   "SELECT original_run.provider FROM duplicates"
                   " JOIN results copy ON copy.id = result_id"
                   " JOIN runs copy_run ON copy_run.id = copy.run_id"
                   " JOIN results original ON original.id = original_id"
                   " JOIN runs original_run ON original_run.id = original.run_id"
                   " WHERE copy_run.provider = ?1 AND original_run.provider != ?1 LIMIT 1");
    bind_text(&query, provider);
    if (statement_row(&query))
        *other = column_text(&query);
    return statement_close(&query, err);
}
