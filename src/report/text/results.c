/* The results of one run or file as text: a table of all, and each in full. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/memory.h"
#include "hpccompare/base/terminal.h"
#include "hpccompare/report/results.h"
#include "text.h"

enum {
    INDENT = 2,
    MOST_SINGLE_ROWS = 12,
    MOST_SHARED_ROWS = 40
};

struct range {
    double low, high;
};

/* One result, or several that differ only in their figures. */
struct row {
    const struct result *first;
    char *label;
    size_t count;
    struct range *ranges; /* in the order of metrics[] */
};

struct rows {
    struct row *items;
    size_t count;
    size_t left_out;
};

static bool is_site_benchmark(const struct result *result)
{
    return result->own_job && result->key.tool && !tool_row(result->key.tool)->is_pooled;
}

static char *label_of(const struct result *result, bool alone)
{
    struct text text;
    FILE *out = text_open(&text);
    fputs(text_or(result->key.benchmark, "(nothing read)"), out);
    if (result->key.buffer == BUFFER_GPU)
        fputs(" GPU", out);
    if (series_is_two_way_total(&result->key))
        fputs(" two-way", out);
    if (series_is_workload(&result->key) && result->key.nodes > 1)
        fprintf(out, ", %d nodes", result->key.nodes);
    else if (alone && result->key.mode && series_claims_no_placement(&result->key))
        fprintf(out, " %.*s", (int)strcspn(result->key.mode, ","), result->key.mode); /* its gist */
    else if (alone && result->key.mode && !tool_row(result->key.tool)->is_pooled)
        fprintf(out, " %s", result->key.mode);
    if (alone && result->key.processes > 2 && !series_is_of_nodes(&result->key))
        fprintf(out, ", %d ranks", result->key.processes);
    if (is_site_benchmark(result))
        fprintf(out, " (%s)", tool_row(result->key.tool)->name);
    if (result->key.variant && !text_equal(result->key.variant, DEFAULT_VARIANT))
        fprintf(out, " [%s]", result->key.variant);
    return text_close(&text);
}

static struct row *find_like(const struct rows *rows, const struct result *result,
                             const char *label)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct result *first = rows->items[i].first;
        if (text_equal(rows->items[i].label, label) &&
            (!series_is_workload(&first->key) || text_equal(first->key.mode, result->key.mode)) &&
            first->verdict == result->verdict && first->mark == result->mark &&
            text_equal(first->key.provider, result->key.provider) &&
            !findings_get(&first->findings, RULE_BELOW_LINE_RATE) ==
                !findings_get(&result->findings, RULE_BELOW_LINE_RATE) &&
            first->key.placement_claimed == result->key.placement_claimed)
            return &rows->items[i];
    }
    return NULL;
}

static void widen(struct range *range, double value)
{
    *range = (struct range){fmin(range->low, value), fmax(range->high, value)};
}

static void add_result(struct rows *rows, const struct result *result, bool alone)
{
    char *label = label_of(result, alone);
    struct row *row = alone ? NULL : find_like(rows, result, label);
    if (!row && (alone || rows->count < MOST_SHARED_ROWS)) {
        row = ARRAY_ADD(rows->items, rows->count);
        *row = (struct row){result, xstrdup(label), 0, xcalloc(metric_count, sizeof(struct range))};
        for (size_t i = 0; i < metric_count; i++)
            row->ranges[i] = (struct range){NAN, NAN};
    }
    free(label);
    if (!row) {
        rows->left_out++;
        return;
    }
    row->count++;
    for (size_t i = 0; i < metric_count; i++)
        widen(&row->ranges[i], result_figure(result, metrics[i]));
}

static struct cell range_cell(struct range range)
{
    struct number_text low = format_number(range.low), high = format_number(range.high);
    if (text_equal(low.text, high.text))
        return cell_number(range.low);
    return cell_take(xasprintf("%s-%s", low.text, high.text));
}

/* Programs differ in their units, so those stand in the cells. */
static void put_range(struct grid *grid, const struct result *first, const struct metric *metric,
                      struct range range)
{
    struct column column = column_of_metric(metric);
    struct cell cell = range_cell(range);
    if (metric->of_programs)
        column.unit = NULL;
    if (metric->of_programs && cell.text) {
        char *bare = cell.text;
        cell.text = xasprintf("%s %s", bare, result_unit(first, metric));
        free(bare);
    }
    grid_put(grid, column, cell);
}

/* What it measured, if that gives neither a latency nor a bandwidth; else NULL. */
static char *other_headline(const struct result *result)
{
    const struct quantity_row *quantity = quantity_row(result->key.quantity);
    for (const struct metric *const *metric = metrics; *metric; metric++)
        if (!(*metric)->is_detail && !isnan(result_figure(result, *metric)))
            return NULL;
    if (result->point_count == 0)
        return NULL;
    const struct point *point = &result->points[result->point_count - 1];
    if (quantity->shape == SHAPE_CHAINS)
        return xasprintf("speedup %s× with %d ranks",
                         format_number(point->serial_us / point->time_us).text, point->processes);
    const char *unit = "MB/s";
    double value = point->mb_s;
    if (quantity->scope == SCOPE_PAIRS && !isnan(result->points->messages_s)) {
        point = result->points;
        unit = "messages/s";
        value = point->messages_s;
    } else if (!quantity->streams && !isnan(point->time_us)) {
        for (point = result->points;
             point->bytes == 0 && point + 1 < result->points + result->point_count;)
            point++;
        unit = "µs";
        value = point->time_us;
    }
    if (point->bytes < 0)
        return xasprintf("%s %s", format_number(value).text, unit);
    return xasprintf("%s %s at %s", format_number(value).text, unit,
                     format_bytes((double)point->bytes).text);
}

/* Few results have such a figure, so a column for each would be mostly empty. */
static bool is_listed(const struct metric *metric)
{
    return metric->is_apart && !metric->of_programs;
}

static char *listed_figures(const struct row *row)
{
    struct strlist parts = {0};
    for (size_t i = 0; i < metric_count; i++) {
        char *range = is_listed(metrics[i]) && !metrics[i]->is_detail
                          ? range_cell(row->ranges[i]).text
                          : NULL;
        if (range)
            strlist_take(&parts, xasprintf("%s %s %s", metrics[i]->name, range, metrics[i]->unit));
        free(range);
    }
    char *text = parts.count ? strlist_join(&parts, ", ") : NULL;
    strlist_release(&parts);
    return text;
}

static void put_row(struct grid *grid, const struct row *row, bool names_provider)
{
    const struct result *first = row->first;
    enum placement claim = first->key.placement_claimed;
    grid_add_line(grid, NULL);
    grid_put(grid, (struct column){"#", .kind = COLUMN_TEXT, .is_key = true},
             cell_text(result_id(first).text));
    grid_put(grid, (struct column){"Provider", .kind = COLUMN_TEXT, .urgency = 9},
             cell_text(names_provider ? first->key.provider : NULL));
    grid_put(grid, (struct column){"Benchmark", .kind = COLUMN_NAME},
             cell_take(row->count > 1 ? xasprintf("%s ×%zu", row->label, row->count)
                                      : xstrdup(row->label)));
    grid_put(grid, (struct column){"Claim", .kind = COLUMN_TEXT, .urgency = 9},
             cell_text(claim ? placement_names[claim] : NULL));
    for (size_t i = 0; i < metric_count; i++)
        if (!metrics[i]->is_detail && !is_listed(metrics[i]))
            put_range(grid, first, metrics[i], row->ranges[i]);
    grid_put(grid, (struct column){"Figures", .kind = COLUMN_PROSE, .urgency = 8},
             cell_take(listed_figures(row)));
    grid_put(grid, (struct column){"Figure", .kind = COLUMN_TEXT, .urgency = 8},
             cell_take(other_headline(first)));
    char *word = xasprintf("%s%s", verdict_names[first->verdict], first->mark ? "*" : "");
    grid_put(grid, (struct column){"Verdict", .kind = COLUMN_VERDICT, .urgency = 9},
             cell_verdict(first->verdict, word, &first->findings));
    free(word);
}

/* What the result's figures are medians over, or NULL. */
static const char *median_parts(const struct result *result)
{
    if (result->pair_count > 1)
        return "pairs";
    for (size_t i = 0; series_is_of_nodes(&result->key) && i < result->figures.count; i++)
        if (result->figures.items[i].host > 0)
            return "nodes";
    return NULL;
}

/* Half the pairs at 12 MB/s and half at 1,050 give a figure that no pair had. */
static void print_medians(FILE *out, const struct rows *rows)
{
    struct strlist parts = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const struct result *result = rows->items[i].first;
        if (!median_parts(result))
            continue;
        char *part = xasprintf("%s shows the median of its %s.",
                               text_or(result->key.benchmark, "A result"), median_parts(result));
        strlist_add_unique(&parts, part);
        free(part);
    }
    char *text = strlist_join(&parts, " ");
    if (parts.count > 0)
        terminal_paragraph(out, "  ", text, terminal_width(out));
    free(text);
    strlist_release(&parts);
}

void results_write_table(FILE *out, const struct results *results, bool each)
{
    struct rows rows = {0};
    struct grid grid = {.is_sparse = true};
    bool several_providers = false;
    for (size_t i = 0; i < results->count; i++) {
        add_result(&rows, &results->items[i], each || results->count <= MOST_SINGLE_ROWS);
        several_providers |=
            !text_equal(results->items[i].key.provider, results->items->key.provider);
    }
    for (size_t i = 0; i < rows.count; i++) {
        put_row(&grid, &rows.items[i], several_providers);
        free(rows.items[i].label);
        free(rows.items[i].ranges);
    }
    text_write_grid(out, &grid, INDENT);
    if (rows.left_out)
        fprintf(out, "  and %zu more; --format json has them all\n", rows.left_out);
    print_medians(out, &rows);
    grid_release(&grid);
    free(rows.items);
}

static void print_fact(FILE *out, const char *lead, const char *text)
{
    if (!text_empty(text))
        terminal_paragraph(out, lead, text, terminal_width(out));
}

static char *setting_of(const struct result *result, FILE *like)
{
    const struct node_facts *facts = hosts_facts(&result->hosts);
    char *node =
        facts->cores ? xasprintf("%d cores, %" PRId64 " MB", facts->cores, facts->memory_mb) : NULL;
    const char *const lines[][2] = {
        {"  fabric    ", result->fabric},
        {"  MPI       ", result->mpi_library},
        {"  CPU       ", facts->cpu_model},
        {"  GPU       ", result_gpu_model(result)},
        {"  node      ", node},
        {"  instance  ", facts->instance_type},
        {"  virtual   ", facts->virtualisation},
        {"  kernel    ", facts->kernel},
    };
    struct text text;
    FILE *out = text_open(&text);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (!text_empty(lines[i][1]))
            terminal_paragraph(out, lines[i][0], lines[i][1], terminal_width(like));
    free(node);
    return text_close(&text);
}

static void print_setting(FILE *out, const struct result *result, const struct result *previous)
{
    struct strlist names = hosts_names(&result->hosts);
    char *hosts = strlist_join(&names, ", ");
    strlist_release(&names);
    print_fact(out, "  hosts     ", hosts);
    free(hosts);
    print_fact(out, "  command   ", result->program.command);
    char *setting = setting_of(result, out), *said = previous ? setting_of(previous, out) : NULL;
    if (*setting && text_equal(setting, said))
        fprintf(out, "  set-up    as for %s\n", result_id(previous).text);
    else
        fputs(setting, out);
    free(said);
    free(setting);
    for (const struct metric *const *metric = metrics; *metric; metric++) {
        struct estimate figure = figures_whole(&result->figures, *metric);
        if (isfinite(figure.low)) {
            fprintf(out, "  %-9s %s to %s %s (95%% interval over ", (*metric)->name,
                    format_number(figure.low).text, format_number(figure.high).text,
                    result_unit(result, *metric));
            if (!(*metric)->is_detail) /* Near and far cores each have only some of them. */
                fprintf(out, "%d ", result->launches);
            fputs("launches)\n", out);
        } else if (isfinite(figure.value) && (*metric)->is_detail) { /* The table has the others. */
            fprintf(out, "  %-9s %s %s\n", (*metric)->name, format_number(figure.value).text,
                    result_unit(result, *metric));
        }
    }
    if (isfinite(result->half_peak_bytes))
        fprintf(out, "  half peak at %s\n", format_bytes(result->half_peak_bytes).text);
}

static void print_grid(FILE *out, struct grid grid)
{
    text_write_grid(out, &grid, INDENT);
    grid_release(&grid);
}

void result_write_detail(FILE *out, const struct result *result, const struct result *previous,
                         struct strlist *remedies)
{
    fputc('\n', out);
    char *verdict = phrase_verdict(result);
    bool is_sites = is_site_benchmark(result);
    char *title = xasprintf("%s %s%s%s (%s, variant %s): %s", result_id(result).text,
                            text_or(result->key.benchmark, "nothing read"), is_sites ? " by " : "",
                            is_sites ? tool_row(result->key.tool)->name : "",
                            quantity_row(result->key.quantity)->name,
                            text_or(result->key.variant, DEFAULT_VARIANT), verdict);
    print_fact(out, "", title);
    free(title);
    free(verdict);
    result_write_mark(out, result);
    for (size_t i = 0; i < result->findings.count; i++)
        finding_write(out, NULL, &result->findings.items[i], remedies);
    for (size_t i = 0; i < result->proof.count; i++)
        print_fact(out, "  - ", result->proof.items[i]);
    print_setting(out, result, previous);
    plot_result(out, result);
    print_grid(out, grid_of_points(result));
    size_t hosts = 0;
    struct grid by_host = grid_of_host_figures(result, SIZE_MAX, &hosts);
    fputs(hosts ? "\n" : "", out);
    print_grid(out, by_host);
}
