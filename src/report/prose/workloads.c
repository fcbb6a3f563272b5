/* The answer for a user's own program: where it finishes soonest, and where it costs least. */
#include <math.h>
#include <stdlib.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "prose.h"

enum {
    MOST_ANSWERS = 3 /* further programs have only their tables */
};

char *phrase_workload_title(const struct workload *workload)
{
    const struct series_key *key = &workload->newest->key;
    struct strlist parts = {0};
    if (key->suite && !text_equal(key->suite, key->benchmark))
        strlist_take(&parts, xasprintf("suite %s", key->suite));
    if (workload->is_outdated)
        strlist_take(&parts, xasprintf("earlier definition %.8s",
                                       text_or(workload->newest->newest.program.definition, "")));
    return strlist_qualify(text_or(key->benchmark, "A program"), &parts);
}

char *phrase_result_size(const struct workload *workload)
{
    const char *work = program_work_unit(&workload->newest->newest.program);
    double scale = workload->newest->job.scale;
    struct number_text count = format_number(scale);
    if (scale < 100)
        snprintf(count.text, sizeof count.text, "%g", scale);
    if (work)
        return xasprintf("%s %s", count.text, work);
    return scale == 1 ? NULL : xasprintf("%s times the trial", count.text);
}

/* "lab", or "lab with 4 nodes" where several sizes were measured. */
static char *place_of(const struct workload *workload, const struct ranked_row *row)
{
    if (workload->table_count == 1)
        return xstrdup(row->label);
    return xasprintf("%s with %d node%s", row->label, row->key.nodes,
                     text_plural((size_t)row->key.nodes));
}

static void put_place(FILE *out, const struct workload *workload, const struct ranked_row *row)
{
    char *place = place_of(workload, row);
    fputs(place, out);
    free(place);
}

/* "72.0 s, 69.0 to 75.0" */
static void put_estimate(FILE *out, const struct ranked_row *row, const struct metric *metric)
{
    struct estimate estimate = row_estimate(row, metric);
    struct number_text low = format_figure(metric, estimate.low);
    struct number_text high = format_figure(metric, estimate.high);
    fputs(format_figure(metric, estimate.value).text, out);
    if (metric == &metric_cost)
        fprintf(out, " %s a result", text_or(row->currency, "units"));
    else
        fprintf(out, " %s", result_unit(&row->newest, metric));
    if (!isnan(estimate.low) && !estimate_is_vague(&estimate) && !text_equal(low.text, high.text))
        fprintf(out, ", %s to %s", low.text, high.text);
}

static void put_cheapest(FILE *out, const struct workload *workload, const struct ranked_row *row)
{
    const struct ranked_row *fastest = workload->fastest.best;
    if (row == fastest && workload->currency_count == 1) {
        fputs("there too (", out);
    } else {
        fputs("on ", out);
        put_place(out, workload, row);
        fputs(" (", out);
    }
    put_estimate(out, row, &metric_cost);
    double slowdown = row_slowdown(row, fastest);
    if (row != fastest && slowdown >= 1.005)
        fprintf(out, "; %s times slower", format_number(slowdown).text);
    fputc(')', out);
}

static void put_headline(FILE *out, const struct comparison *comparison,
                         const struct workload *workload)
{
    const struct ranked_row *fastest = workload->fastest.best;
    bool alone = workload->fastest.entrants == 1;
    fputs(alone                             ? " can be ranked only on "
          : workload->speed == &metric_rate ? " runs fastest on "
                                            : " finishes soonest on ",
          out);
    put_place(out, workload, fastest);
    fputs(" (", out);
    put_estimate(out, fastest, workload->speed);
    if (alone && !isnan(row_figure(fastest, &metric_cost))) {
        fputs("; ", out);
        put_estimate(out, fastest, &metric_cost);
    }
    fputc(')', out);
    for (size_t i = 0; !alone && i < workload->currency_count; i++) {
        const struct ranked_row *cheapest = workload->cheapest[i].best;
        if (i == 0 && comparison->deadline_s)
            fprintf(out, " and, within %s, costs least ",
                    duration_format(comparison->deadline_s).text);
        else
            fputs(i == 0 ? " and costs least " : ", and ", out);
        if (workload->currency_count > 1)
            fprintf(out, "in %s ", text_or(cheapest->currency, "no named currency"));
        put_cheapest(out, workload, cheapest);
    }
    fputc('.', out);
}

/* The two figures that the headline lacks for a choice between the fastest and the cheapest. */
static void put_trade(FILE *out, const struct workload *workload)
{
    const struct ranked_row *fastest = workload->fastest.best;
    const struct ranked_row *cheapest =
        workload->currency_count == 1 ? workload->cheapest->best : fastest;
    if (cheapest == fastest)
        return;
    double cost = row_figure(fastest, &metric_cost);
    if (!isnan(cost))
        fprintf(out, " (%s %s)", format_figure(&metric_cost, cost).text,
                text_or(fastest->currency, "units"));
    fprintf(out, " and %s on ", format_duration(cheapest->job.time_s.value).text);
    put_place(out, workload, cheapest);
}

static void put_real_job(FILE *out, const struct comparison *comparison,
                         const struct workload *workload)
{
    const struct ranked_row *fastest = workload->fastest.best;
    char *size = phrase_result_size(workload);
    if (size) {
        fprintf(out, " A result (%s) takes %s on ", size,
                format_duration(fastest->job.time_s.value).text);
        put_place(out, workload, fastest);
        put_trade(out, workload);
        fputc('.', out);
    }
    free(size);
    if (!comparison->deadline_s)
        return;
    const struct time_text deadline = duration_format(comparison->deadline_s);
    size_t in_time = 0;
    for (size_t i = 0; i < workload->rows.count; i++)
        in_time += workload->rows.items[i]->job.is_cheapest_size;
    if (in_time == 0)
        fprintf(out, " No measured size finishes within %s.", deadline.text);
    else if (workload->currency_count == 0)
        fprintf(out, " Only providers without a price finish within %s.", deadline.text);
    for (size_t i = 0; i < workload->currency_count; i++) {
        const struct ranked_row *row = workload->cheapest[i].best;
        if (!(row->job.time_s.high > (double)comparison->deadline_s))
            continue;
        fputs(" On ", out);
        put_place(out, workload, row);
        fprintf(out, " it may miss %s: it takes %s, and perhaps %s.", deadline.text,
                format_duration(row->job.time_s.value).text,
                format_duration(row->job.time_s.high).text);
    }
}

static struct strlist places_of(const struct workload *workload, struct row_list rows)
{
    struct strlist places = {0};
    for (size_t i = 0; i < rows.count; i++)
        strlist_take(&places, place_of(workload, rows.items[i]));
    return places;
}

static void put_close(FILE *out, const struct workload *workload, const struct contest *contest,
                      const char *respect)
{
    struct strlist equal = places_of(workload, contest->equal);
    struct strlist close = places_of(workload, contest->close);
    char *best = place_of(workload, contest->best);
    char *same = xasprintf(" A result costs the same on %s as on ", best);
    char *unproven = xasprintf(" In %s, the runs do not prove that %s is ahead of ", respect, best);
    put_names(out, same, &equal, ".");
    put_names(out, unproven, &close, ".");
    free(unproven);
    free(same);
    free(best);
}

static void put_certainty(FILE *out, const struct workload *workload)
{
    put_close(out, workload, &workload->fastest, "speed");
    for (size_t i = 0; i < workload->currency_count; i++)
        put_close(out, workload, &workload->cheapest[i], "cost");
    if (workload->fastest.is_untested)
        fprintf(out, " That is provisional: it takes three runs %s.",
                workload->fastest.entrants > 1 ? "of each to test the order"
                                               : "to know a provider");
}

/* What makes the comparison less than one of like with like. */
static void put_differences(FILE *out, const struct workload *workload)
{
    struct strlist unpriced = {0}, split = {0}, fewer_sizes = {0}, incomplete = {0};
    const struct program *program = &workload->newest->newest.program;
    for (size_t i = 0; i < workload->rows.count; i++) {
        const struct ranked_row *row = workload->rows.items[i];
        if (row_is_split(row, workload->speed))
            strlist_take(&split, place_of(workload, row));
        else if (isnan(row_figure(row, &metric_cost)))
            strlist_add_unique(&unpriced, row->label);
        if (findings_get(&row->findings, RULE_LAUNCH_FAILED))
            strlist_take(&incomplete, place_of(workload, row));
    }
    for (size_t i = 0; workload->line_count > 1 && i < workload->line_count; i++)
        if (workload->lines[i].count < workload->table_count)
            strlist_add(&fewer_sizes, workload->lines[i].items[0]->label);
    put_names(out, " Some launches failed or ran out of time on ", &incomplete,
              "; only the others count, which may flatter.");
    if (program->rate_unit && !program_work_unit(program))
        fprintf(
            out,
            " As %s names no unit of time, times and costs go by the wall time, not by that rate.",
            program->rate_unit);
    if (workload->currency_count > 1)
        fputs(" Costs in different currencies are not compared.", out);
    if (workload->commands_differ)
        fputs(" The providers ran different commands, which stand under the table.", out);
    put_names(out, " No price is known for ", &unpriced, ".");
    put_names(out, " Not ranked, as the runs fall into far-apart groups: ", &split, ".");
    put_names(out, " Not measured at every size: ", &fewer_sizes, ".");
}

static bool has_row_like(const struct workload *workload, const struct series_key *key)
{
    for (size_t i = 0; workload && i < workload->rows.count; i++) {
        const struct series_key *own = &workload->rows.items[i]->key;
        if (series_key_same_set_up(own, key) && own->nodes == key->nodes)
            return true;
    }
    return false;
}

static bool is_of_step(const struct series_key *key, const struct series_key *step)
{
    return text_equal(key->benchmark, step->benchmark) && text_equal(key->suite, step->suite);
}

/* Those that ran the step and have no row, with the reason. workload is NULL if none has one. */
static void put_left_out(FILE *out, const struct comparison *comparison,
                         const struct series_key *step, const struct workload *workload)
{
    struct strlist names = {0};
    for (size_t i = 0; i < comparison->excluded_count; i++) {
        const struct result *result = &comparison->excluded[i].newest;
        const struct finding *gravest = findings_gravest(&result->findings);
        if (!is_of_step(&result->key, step) || has_row_like(workload, &result->key))
            continue;
        struct strlist parts = {0};
        if (workload && (workload->table_count > 1 || result->key.nodes != step->nodes))
            strlist_take(&parts, xasprintf("%d node%s", result->key.nodes,
                                           text_plural((size_t)result->key.nodes)));
        strlist_add(&parts, result->mark == MARK_EXCLUDE || !gravest ? "excluded by hand"
                                                                     : rule_names[gravest->rule]);
        char *name = series_label(&result->key, &parts);
        strlist_add_unique(&names, name);
        free(name);
    }
    put_names(out, " Left out: ", &names, ".");
}

/* Those whose newest attempt, with another command or input, gave nothing to rank. */
static void put_failed_successors(FILE *out, const struct comparison *comparison,
                                  const struct workload *workload)
{
    struct strlist names = {0};
    for (size_t i = 0; i < comparison->excluded_count; i++) {
        const struct result *result = &comparison->excluded[i].newest;
        for (size_t k = 0; k < workload->rows.count; k++) {
            const struct ranked_row *row = workload->rows.items[k];
            if (is_of_step(&result->key, &row->key) && result->date > row->last_date &&
                series_key_same_set_up(&result->key, &row->key) && result->key.mode &&
                !text_equal(result->key.mode, row->key.mode))
                strlist_add_unique(&names, row->label);
        }
    }
    put_names(out, " These figures are of an earlier command or input: the newer runs on ", &names,
              " are left out.");
}

static void put_earlier_definitions(FILE *out, const struct comparison *comparison,
                                    const struct workload *workload)
{
    struct strlist names = {0};
    for (size_t i = 0; i < comparison->workload_count; i++) {
        const struct workload *other = &comparison->workloads[i];
        for (size_t k = 0; other->is_outdated && k < other->rows.count; k++) {
            const struct ranked_row *row = other->rows.items[k];
            if (is_of_step(&row->key, &workload->newest->key) && !has_row_like(workload, &row->key))
                strlist_take(&names,
                             other->table_count > 1 ? place_of(other, row) : xstrdup(row->label));
        }
    }
    put_names(out,
              " Not compared, as the step's command, files, ranks or figure have changed since: ",
              &names, ".");
}

static void put_reversal(FILE *out, const struct workload *workload)
{
    const struct reversal *reversal = &workload->reversal;
    if (!reversal->faster)
        return;
    fprintf(out,
            " The ping-pong would have misled: %s has a lower latency than %s (%s against %s µs), "
            "yet %s is %s times slower there",
            reversal->slower->label, reversal->faster->label,
            format_number(reversal->slower_latency_us).text,
            format_number(reversal->faster_latency_us).text, workload->newest->key.benchmark,
            format_number(row_slowdown(reversal->slower, reversal->faster)).text);
    if (workload->table_count > 1)
        fprintf(out, " with %d nodes", reversal->faster->key.nodes);
    fputc('.', out);
}

static void put_leaders_caveats(FILE *out, const struct comparison *comparison,
                                const struct workload *workload)
{
    const struct ranked_row *fastest = workload->fastest.best;
    const struct ranked_table *table = workload->tables;
    put_caveats(out, comparison, fastest, workload->speed);
    for (size_t i = 0; i < workload->currency_count; i++)
        if (workload->cheapest[i].best != fastest)
            put_caveats(out, comparison, workload->cheapest[i].best, workload->speed);
    while (table->rows->key.nodes != fastest->key.nodes)
        table++;
    struct row_list leaders = {0};
    row_list_add(&leaders, fastest);
    for (size_t i = 0; i < workload->currency_count; i++)
        if (!text_equal(workload->cheapest[i].best->label, fastest->label))
            row_list_add(&leaders, workload->cheapest[i].best);
    put_moments(out, leaders);
    put_ages(out, comparison, table, fastest);
    free(leaders.items);
}

static void add_workload_answer(struct report *report, const struct workload *workload)
{
    const struct comparison *comparison = report->comparison;
    char *title = phrase_workload_title(workload);
    struct text text;
    FILE *out = text_open(&text);
    fputs(title, out);
    free(title);
    if (workload->fastest.best) {
        put_headline(out, comparison, workload);
        put_failed_successors(out, comparison, workload);
        put_real_job(out, comparison, workload);
        put_certainty(out, workload);
        put_reversal(out, workload);
        add_unless_empty(report, &text);
        out = text_open(&text);
    } else {
        fputs(" cannot be ranked.", out);
    }
    put_differences(out, workload);
    put_left_out(out, comparison, &workload->newest->key, workload);
    put_earlier_definitions(out, comparison, workload);
    if (workload->fastest.best)
        put_leaders_caveats(out, comparison, workload);
    add_unless_empty(report, &text);
}

static bool has_workload(const struct comparison *comparison, const struct series_key *key)
{
    for (size_t i = 0; i < comparison->workload_count; i++)
        if (is_of_step(key, &comparison->workloads[i].newest->key))
            return true;
    return false;
}

/* Programs all of whose results are left out: those of the suite that was asked for, or the others.
 * Returns their number. */
size_t add_failed_programs(struct report *report, bool of_suite)
{
    const struct comparison *comparison = report->comparison;
    size_t count = 0;
    for (size_t i = 0; i < comparison->excluded_count && count < MOST_ANSWERS; i++) {
        const struct series_key *key = &comparison->excluded[i].newest.key;
        size_t first = 0;
        while (!is_of_step(&comparison->excluded[first].newest.key, key))
            first++;
        if (!series_is_workload(key) || first < i || has_workload(comparison, key) ||
            of_suite != (comparison->suite && text_equal(comparison->suite, key->suite)))
            continue;
        struct text text;
        FILE *out = text_open(&text);
        fprintf(out, "%s has no trustworthy result.", text_or(key->benchmark, "A program"));
        put_left_out(out, comparison, key, NULL);
        add_unless_empty(report, &text);
        count++;
    }
    return count;
}

void add_workload_answers(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    for (size_t i = 0; i < comparison->workload_count && i < MOST_ANSWERS; i++)
        if (!comparison->workloads[i].is_outdated)
            add_workload_answer(report, &comparison->workloads[i]);
    if (add_failed_programs(report, false) == 0 && comparison->workload_count == 0 &&
        !comparison->suite && (comparison->by->of_programs || comparison->deadline_s))
        strlist_add(&report->summary,
                    "No program of yours has been measured, so there is no time or cost per "
                    "result. A suite's Command step runs one.");
}

static char *cheapest_size_of(const struct comparison *comparison, struct row_list line)
{
    const struct ranked_row *best = NULL;
    struct strlist sizes = {0};
    struct text text;
    FILE *out = text_open(&text);
    for (size_t i = 0; i < line.count; i++) {
        strlist_take(&sizes, xasprintf("%d", line.items[i]->key.nodes));
        if (line.items[i]->job.is_cheapest_size)
            best = line.items[i];
    }
    fprintf(out, "%s, measured on ", line.items[0]->label);
    put_names(out, "", &sizes, line.items[line.count - 1]->key.nodes == 1 ? " node" : " nodes");
    if (!best) {
        fputs(comparison->deadline_s ? ": no size is fast enough." : ": no size has one figure.",
              out);
        return text_close(&text);
    }
    fprintf(out, ": the cheapest size%s is %d (",
            comparison->deadline_s ? " that is fast enough" : "", best->key.nodes);
    if (isnan(row_figure(best, &metric_cost)))
        fprintf(out, "%s node-hours a result", format_number(best->job.node_hours).text);
    else
        put_estimate(out, best, &metric_cost);
    fprintf(out, "; %s).", format_duration(best->job.time_s.value).text);
    return text_close(&text);
}

struct strlist phrase_workload_remarks(const struct comparison *comparison,
                                       const struct workload *workload)
{
    struct strlist remarks = {0};
    for (size_t i = 0; workload->table_count > 1 && i < workload->line_count; i++)
        strlist_take(&remarks, cheapest_size_of(comparison, workload->lines[i]));
    for (size_t i = 0; workload->commands_differ && i < workload->line_count; i++) {
        const struct ranked_row *row = workload->lines[i].items[0];
        strlist_take(&remarks,
                     xasprintf("%s ran: %s", row->label, text_or(row->newest.program.command, "")));
    }
    for (size_t t = 0; t < workload->table_count; t++)
        for (size_t i = 0; i < workload->tables[t].count; i++) {
            const struct ranked_row *row = &workload->tables[t].rows[i];
            if (row->retirement != ROW_SUPERSEDED)
                continue;
            char *remark = xasprintf(
                "%s has no rank, as a newer run had another command, settings, kind of node "
                "or number of ranks. It ran: %s",
                row->label, text_or(row->newest.program.command, ""));
            strlist_add_unique(&remarks, remark);
            free(remark);
        }
    return remarks;
}

void add_workload_notes(struct report *report)
{
    const struct comparison *comparison = report->comparison;
    bool scales = false;
    for (size_t i = 0; i < comparison->workload_count; i++)
        scales |= comparison->workloads[i].table_count > 1;
    if (comparison->workload_count)
        strlist_add(&report->notes,
                    "A program's cost per result is what its real job would be billed: its time, "
                    "with the price's overhead and in whole increments, times nodes and price. "
                    "Figures are geometric means over runs, and ranges are 95% intervals.");
    if (scales)
        strlist_add(&report->notes,
                    "Efficiency is the speed-up over a provider's smallest size, divided by the "
                    "growth in nodes. Nothing is said of sizes that were not measured.");
}
