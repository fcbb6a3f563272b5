/* One result, drawn with characters: its curves, its matrix of pairs or its speedups. */
#include "text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/memory.h"
#include "hpccompare/base/terminal.h"
#include "hpccompare/report/phrases.h"

enum {
    CHART_ROWS = 10,
    MOST_COLUMNS = 48,
    AXIS_WIDTH = 11,
    NAME_WIDTH = 16,
    MOST_SLOW_PAIRS = 12,
};

/* Heights are logarithms, one a column; NaN where the curve has none. */
struct text_chart {
    const char *title;
    double heights[MOST_COLUMNS];
    double low;
    double high;
};

/* The points with a size, among the most processes. */
struct stretch {
    const struct point **points;
    size_t count;
};

static struct stretch stretch_of(const struct result *result)
{
    struct stretch stretch = {0};
    int processes = 0;
    for (size_t i = 0; i < result->point_count; i++)
        processes =
            result->points[i].processes > processes ? result->points[i].processes : processes;
    for (size_t i = 0; i < result->point_count; i++) {
        const struct point *point = &result->points[i];
        if (point->processes == processes &&
            point->bytes > (stretch.count ? stretch.points[stretch.count - 1]->bytes : 0))
            *ARRAY_ADD(stretch.points, stretch.count) = point;
    }
    return stretch;
}

static struct text_chart chart_of(const struct stretch *stretch, size_t columns, bool of_rate)
{
    struct text_chart chart = {.title = of_rate ? "MB/s" : "µs", .low = NAN, .high = NAN};
    const struct point *const *points = stretch->points;
    double first = log((double)points[0]->bytes);
    double last = log((double)points[stretch->count - 1]->bytes);
    for (size_t column = 0, at = 0; column < columns; column++) {
        double x = first + (last - first) * (double)column / (double)(columns - 1);
        while (at + 2 < stretch->count && log((double)points[at + 1]->bytes) < x)
            at++;
        const struct point *a = points[at], *b = points[at + 1];
        double share = (x - log((double)a->bytes)) / log((double)b->bytes / (double)a->bytes);
        double height = (1 - share) * log(of_rate ? a->mb_s : a->time_us) +
                        share * log(of_rate ? b->mb_s : b->time_us);
        chart.heights[column] = isfinite(height) ? height : NAN;
    }
    /* The axis ends at measured values, which may lie between two columns. */
    for (size_t i = 0; i < stretch->count; i++) {
        double height = log(of_rate ? points[i]->mb_s : points[i]->time_us);
        chart.low = isfinite(height) ? fmin(chart.low, height) : chart.low;
        chart.high = isfinite(height) ? fmax(chart.high, height) : chart.high;
    }
    return chart;
}

/* Each row of characters holds two levels. */
static void put_chart_row(FILE *out, const struct text_chart *chart, size_t columns, int row)
{
    double span = fmax(chart->high - chart->low, 0.1);
    bool labelled = row % 3 == 0;
    double value = exp(chart->low + span * row / (CHART_ROWS - 1));
    fprintf(out, "%*s %s", AXIS_WIDTH - 2, labelled ? format_number(value).text : "",
            labelled ? "┤" : "│");
    for (size_t column = 0; column < columns; column++) {
        double level = round((chart->heights[column] - chart->low) / span * (2 * CHART_ROWS - 1));
        fputs(level == 2 * row ? "▄" : level == 2 * row + 1 ? "▀" : " ", out);
    }
}

static void put_charts(FILE *out, const struct text_chart *charts, size_t count, size_t columns,
                       const struct stretch *stretch)
{
    struct number_text first = format_bytes((double)stretch->points[0]->bytes);
    struct number_text last = format_bytes((double)stretch->points[stretch->count - 1]->bytes);
    for (size_t i = 0; i < count; i++)
        fprintf(
            out, "%*s%s",
            (int)((i ? columns + 2 : 0) + AXIS_WIDTH - 2 - terminal_text_width(charts[i].title)),
            "", charts[i].title);
    for (int row = CHART_ROWS - 1; row >= 0; row--) {
        struct text text;
        FILE *line = text_open(&text);
        for (size_t i = 0; i < count; i++)
            put_chart_row(line, &charts[i], columns, row);
        char *drawn = text_close(&text);
        while (drawn[text.size - 1] == ' ') /* The axis ends this. */
            drawn[--text.size] = '\0';
        fprintf(out, "\n%s", drawn);
        free(drawn);
    }
    fputc('\n', out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%*s%s%*s", AXIS_WIDTH, "", first.text, (int)(columns - strlen(first.text)),
                last.text);
    fputc('\n', out);
}

static void plot_curve(FILE *out, const struct result *result)
{
    struct stretch stretch = stretch_of(result);
    size_t half = terminal_width(out) / 2, count = 0;
    size_t columns = half > AXIS_WIDTH + 16 ? half - AXIS_WIDTH - 1 : 16;
    columns = columns < MOST_COLUMNS ? columns : MOST_COLUMNS;
    struct text_chart charts[2];
    for (int of_rate = 0; of_rate < 2 && stretch.count > 2; of_rate++) {
        charts[count] = chart_of(&stretch, columns, of_rate);
        if (!isnan(charts[count].low))
            count++;
    }
    if (count) {
        fputs("\n  By message size, on logarithmic axes", out);
        if (stretch.points[0]->processes)
            fprintf(out, ", with %d processes", stretch.points[0]->processes);
        fputs(":\n", out);
        size_t together = half > AXIS_WIDTH + columns ? count : 1;
        for (size_t i = 0; i < count; i += together)
            put_charts(out, charts + i, together, columns, &stretch);
        fputc('\n', out);
    }
    free(stretch.points);
}

static void plot_relay(FILE *out, const struct result *result)
{
    double most = 1;
    for (size_t i = 0; i < result->point_count; i++)
        most = fmax(most, result->points[i].serial_us / result->points[i].time_us);
    fputs("\n  Processes  Speedup (serial time over pipelined)\n", out);
    for (size_t i = 0; i < result->point_count; i++) {
        double speedup = result->points[i].serial_us / result->points[i].time_us;
        fprintf(out, "  %9d  %6s× ", result->points[i].processes, format_number(speedup).text);
        for (int cell = 0; cell < speedup / most * 40; cell++)
            fputs("█", out);
        fputc('\n', out);
    }
    fputc('\n', out);
}

static void put_host(FILE *out, const struct result *result, size_t index)
{
    char *clipped = xstrndup(result->hosts.items[index].name, NAME_WIDTH),
         *safe = terminal_safe(clipped);
    fprintf(out, "  %3zu ", index + 1);
    terminal_put_padded(out, safe, NAME_WIDTH);
    free(safe);
    free(clipped);
}

/* By what factor the value is worse than the other. */
static double lag_of(double value, double other, const struct metric *metric)
{
    return metric->higher_is_better ? other / value : value / other;
}

static double best_pair_value(const struct result *result, const struct metric *metric)
{
    double best = NAN;
    for (size_t i = 0; i < result->pair_count; i++) {
        double value = pair_figure(&result->pairs[i], metric);
        best = metric->higher_is_better ? fmax(best, value) : fmin(best, value);
    }
    return best;
}

/* The measure in which the slow pairs lag most behind the best; else the latency. */
static const struct metric *measure_at_fault(const struct result *result)
{
    const struct metric *const measures[] = {&metric_latency, &metric_bandwidth};
    double lags[COUNT_OF(measures)] = {0};
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        double best = best_pair_value(result, measures[i]);
        for (const struct pair *pair = result->pairs; pair < result->pairs + result->pair_count;
             pair++)
            if (pair->slow)
                lags[i] = fmax(lags[i], lag_of(pair_figure(pair, measures[i]), best, measures[i]));
    }
    return measures[lags[1] > lags[0]];
}

static void put_matrix_cell(FILE *out, const struct pair *pair, const struct metric *metric,
                            double best, bool in_figures)
{
    static const char *const shades[] = {"░", "▒", "▓", "█"};
    double value = pair ? pair_figure(pair, metric) : NAN, lag = lag_of(value, best, metric);
    if (in_figures)
        fprintf(out, "%7s%c", format_number(value).text, pair && pair->slow ? '!' : ' ');
    else if (!pair || !(lag >= 1))
        fputc(' ', out);
    else
        fputs(pair->slow ? "!" : shades[(int)fmin(3, log(lag) / log(1.25))], out);
}

static void put_matrix(FILE *out, const struct result *result, bool in_figures)
{
    size_t count = result->hosts.count;
    const struct pair **cells = xcalloc(count * count, sizeof(struct pair *));
    const struct metric *metric = measure_at_fault(result);
    double best = best_pair_value(result, metric);
    for (const struct pair *pair = result->pairs; pair < result->pairs + result->pair_count;
         pair++) {
        cells[(size_t)pair->host_a * count + (size_t)pair->host_b] = pair;
        cells[(size_t)pair->host_b * count + (size_t)pair->host_a] = pair;
    }
    if (in_figures)
        fprintf(out, "\n  %s in %s; ! marks a slow link:\n%*s", metric->heading, metric->unit,
                NAME_WIDTH + 5, "");
    else
        fprintf(out,
                "\n  %s from %s %s (░) %s, 25%% a shade; ! marks a slow link:", metric->heading,
                format_number(best).text, metric->unit, metric->higher_is_better ? "down" : "up");
    for (size_t i = 0; i < count && in_figures; i++)
        fprintf(out, "%8zu", i + 1);
    for (size_t i = 0; i < count; i++) {
        fputc('\n', out);
        put_host(out, result, i);
        for (size_t j = 0; j < count; j++)
            put_matrix_cell(out, cells[i * count + j], metric, best, in_figures);
    }
    fputc('\n', out);
    free(cells);
}

static void say(FILE *out, char *paragraph)
{
    terminal_paragraph(out, "  - ", paragraph, terminal_width(out));
    free(paragraph);
}

static void put_groups(FILE *out, const struct result *result)
{
    for (int group = 1;; group++) {
        struct strlist hosts = {0};
        for (size_t i = 0; i < result->hosts.count; i++)
            if (result->hosts.items[i].latency_group == group)
                strlist_add(&hosts, result->hosts.items[i].name);
        if (hosts.count == 0)
            return;
        char *list = strlist_in_words(&hosts, 12);
        say(out, xasprintf("latency group %d: %s", group, list));
        free(list);
        strlist_release(&hosts);
    }
}

static void plot_pairs(FILE *out, const struct result *result)
{
    size_t needed = NAME_WIDTH + 6, slow = 0;
    if (needed + result->hosts.count <= terminal_width(out))
        put_matrix(out, result, needed + 8 * result->hosts.count <= terminal_width(out));
    put_groups(out, result);
    for (const struct pair *pair = result->pairs; pair < result->pairs + result->pair_count; pair++)
        if (pair->slow && slow++ < MOST_SLOW_PAIRS)
            say(out, xasprintf("slow: %s and %s, %s µs and %s MB/s%s",
                               result->hosts.items[pair->host_a].name,
                               result->hosts.items[pair->host_b].name,
                               format_number(pair->latency_us).text, format_number(pair->mb_s).text,
                               pair->retested ? ", measured again alone" : ""));
    if (slow > MOST_SLOW_PAIRS)
        say(out,
            xasprintf("and %zu more slow pairs; --format json has all", slow - MOST_SLOW_PAIRS));
}

void plot_result(FILE *out, const struct result *result)
{
    if (result->pair_count)
        plot_pairs(out, result);
    else if (quantity_row(result->key.quantity)->shape == SHAPE_CHAINS && result->point_count)
        plot_relay(out, result);
    else
        plot_curve(out, result);
}
