/* What 'submit --dry-run' prints: the worst case, as comments, and then the scripts. */
#include "plan.h"

#include <math.h>
#include <stdlib.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/json.h"
#include "hpccompare/base/terminal.h"

void plan_print_json(const struct orders *orders)
{
    cJSON *doc = json_new_output(), *runs = json_add_array(doc, "runs");
    for (size_t i = 0; i < orders->count; i++) {
        const struct order *order = &orders->items[i];
        cJSON *object = json_add(runs, NULL, run_to_json(&order->run));
        json_add_count(object, "cores", order->cores);
        json_add_string(object, "script", order->script);
    }
    json_add_array(doc, "results");
    json_print(stdout, doc);
    cJSON_Delete(doc);
}

/* A worst case is rounded up, but not for the last digit of a double. */
static double cents_of(const struct run *run, int repeat)
{
    double cents = ceil(run->cost * repeat * 100 - 1e-6);
    return cents > 0 ? cents : 0;
}

static void print_money(FILE *out, double cents, const char *currency)
{
    fprintf(out, "%.2f ", cents / 100);
    terminal_put(out, text_or(currency, ""));
}

static void print_node_hours(FILE *out, double node_hours)
{
    fprintf(out, node_hours < 1000 ? "%.3g node-hours" : "%.0f node-hours", node_hours);
}

char *plan_describe(const struct order *order, int repeat)
{
    const struct run *run = &order->run;
    struct text text;
    FILE *out = text_open(&text);
    terminal_put(out, run->provider);
    fprintf(out, ": %d job%s, %sholding %d node%s ", repeat, text_plural((size_t)repeat),
            repeat > 1 ? "each " : "", order->most_nodes, text_plural((size_t)order->most_nodes));
    if (order->cores)
        fprintf(out, "(%d cores)", order->cores);
    else
        fputs("(all their cores)", out);
    fprintf(out, " for at most %s. Worst case: ", duration_format(order->longest_s).text);
    print_node_hours(out, run->node_hours * repeat);
    fputs(isnan(run->cost) ? ", no price" : ", ", out);
    if (!isnan(run->cost))
        print_money(out, cents_of(run, repeat), run->currency);
    if (order->resizer) {
        fputs(", unless '", out);
        terminal_put(out, order->resizer);
        fputs("' makes the job larger", out);
    }
    return text_close(&text);
}

static bool is_priced_in(const struct run *run, const char *currency)
{
    return !isnan(run->cost) && currency_equal(run->currency, currency);
}

/* Currencies are never converted, so each has its own sum: that of the lines above. */
static void print_total(const struct orders *orders, int repeat)
{
    double node_hours = 0;
    size_t unpriced = 0, sums = 0;
    for (size_t i = 0; i < orders->count; i++) {
        node_hours += orders->items[i].run.node_hours;
        unpriced += isnan(orders->items[i].run.cost) != 0;
    }
    printf("# Total: %zu job%s. Worst case: ", orders->count, text_plural(orders->count));
    print_node_hours(stdout, node_hours);
    for (size_t i = 0; i < orders->count; i++) {
        const char *currency = orders->items[i].run.currency;
        size_t first = 0;
        while (first < i && !is_priced_in(&orders->items[first].run, currency))
            first++;
        if (first < i || isnan(orders->items[i].run.cost))
            continue;
        double cents = 0;
        for (size_t j = i; j < orders->count; j += (size_t)repeat)
            if (is_priced_in(&orders->items[j].run, currency))
                cents += cents_of(&orders->items[j].run, repeat);
        fputs(sums++ ? " and " : ", ", stdout);
        print_money(stdout, cents, currency);
    }
    if (unpriced > 0 && sums > 0)
        printf(", not counting %zu job%s with no price", unpriced, text_plural(unpriced));
    puts(sums ? "" : ", no price");
}

void plan_print_text(const struct orders *orders, int repeat, const char *refusal)
{
    const struct run *first = &orders->items[0].run;
    for (size_t i = 0; i < orders->count; i += (size_t)repeat) {
        char *line = plan_describe(&orders->items[i], repeat);
        printf("# %s\n", line);
        free(line);
    }
    print_total(orders, repeat);
    if (refusal) {
        fputs("# Refused: ", stdout);
        terminal_put(stdout, refusal);
        putchar('\n');
    }
    if (first->batch)
        printf("# Each line's jobs go one after another, %s apart: the last is sent in %s at the "
               "earliest\n",
               duration_format(first->spacing_s).text,
               duration_format(first->spacing_s * (repeat - 1)).text);
    for (size_t i = 0; i < orders->count; i += (size_t)repeat) {
        fputs("\n# The script for ", stdout);
        terminal_put(stdout, orders->items[i].run.provider);
        printf(":\n%s\n", orders->items[i].script);
    }
}
