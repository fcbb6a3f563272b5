/* The order of the report's parts. */
#include "text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"

/* One list item; the text is the caller's to free, the remark is borrowed. */
struct item {
    char *text;
    const char *remark;
};

static void put_more(const struct text_page *page, size_t count)
{
    char *more = xasprintf("And %zu more; --full shows all.", count - page->most_items);
    page->style->paragraph(page, more, false);
    free(more);
}

static void put_list(const struct text_page *page, const struct report *report, const char *title,
                     size_t count, struct item (*item_at)(const struct report *, size_t))
{
    if (count)
        page->style->heading(page, title);
    for (size_t i = 0; i < count && i < page->most_items; i++) {
        struct item item = item_at(report, i);
        page->style->item(page, item.text, item.remark, i == 0);
        free(item.text);
    }
    if (count > page->most_items)
        put_more(page, count);
}

static struct item unranked_at(const struct report *report, size_t index)
{
    const struct comparison *comparison = report->comparison;
    const struct unranked *unranked = &comparison->unranked[index];
    char *reason = phrase_unranked(comparison, unranked);
    struct item item = {xasprintf("%s: %s", unranked->provider, reason), NULL};
    free(reason);
    return item;
}

static const char *remedy_of(const struct exclusion *exclusion)
{
    const struct finding *gravest = findings_gravest(&exclusion->newest.findings);
    return gravest && exclusion->newest.mark != MARK_EXCLUDE ? gravest->remedy : NULL;
}

static void put_rules(FILE *out, const struct result *result)
{
    const char *separator = " (";
    for (size_t i = 0; i < result->findings.count; i++)
        if (result->findings.items[i].severity > SEVERITY_NOTE) {
            fprintf(out, "%s%s", separator, rule_names[result->findings.items[i].rule]);
            separator = ", ";
        }
    fputs(*separator == ',' ? ")" : "", out);
}

static struct item exclusion_at(const struct report *report, size_t index)
{
    const struct comparison *comparison = report->comparison;
    const struct exclusion *exclusion = &comparison->excluded[index];
    const struct result *result = &exclusion->newest;
    struct text text;
    FILE *out = text_open(&text);
    char *label = phrase_series(result), *reason = phrase_exclusion(exclusion);
    fprintf(out, "%s, result %s", label, result_id(result).text);
    if (result->date)
        fprintf(out, " of %s", date_format_day(result->date).text);
    if (exclusion->ids.count > 1)
        fprintf(out, " and %zu like it", exclusion->ids.count - 1);
    if (exclusion->first_date && exclusion->first_date != result->date)
        fprintf(out, " since %s", date_format_day(exclusion->first_date).text);
    fprintf(out, ": %s", verdict_names[result->verdict]);
    put_rules(out, result);
    fprintf(out, ". %s", reason);
    free(label);
    free(reason);
    bool said = index > 0 && text_equal(remedy_of(exclusion), remedy_of(exclusion - 1));
    return (struct item){text_close(&text), said ? NULL : remedy_of(exclusion)};
}

static struct item change_at(const struct report *report, size_t index)
{
    const struct comparison *comparison = report->comparison;
    return (struct item){phrase_change(&comparison->changes[index]), NULL};
}

static struct item mark_at(const struct report *report, size_t index)
{
    const struct comparison *comparison = report->comparison;
    const struct run_mark *mark = &comparison->marks.items[index];
    return (struct item){xasprintf("%s, %s: %s on %s: %s", mark->provider,
                                   format_mark_id(mark).text,
                                   mark->mark == MARK_ACCEPT ? "accepted" : "excluded",
                                   date_format_day(mark->date).text, mark->reason),
                         NULL};
}

static struct item pending_at(const struct report *report, size_t index)
{
    const struct comparison *comparison = report->comparison;
    const struct run *run = &comparison->pending.items[index];
    return (struct item){xasprintf("%s, run %" PRId64 ": %s%s%s", run->provider, run->id,
                                   run_state_names[run->state], run->reason ? ", " : "",
                                   run->reason ? run_reason_names[run->reason] : ""),
                         NULL};
}

/* A command gets a line of its own, so that it can be copied. */
static struct item advice_at(const struct report *report, size_t index)
{
    const struct advice *advice = &report->advice.items[index];
    return (struct item){xasprintf("%s%s", advice->text, advice->command ? ":" : ""),
                         advice->command};
}

static struct item note_at(const struct report *report, size_t index)
{
    return (struct item){xstrdup(report->notes.items[index]), NULL};
}

static void put_grid(const struct text_page *page, const char *title, struct grid grid)
{
    grid.is_brief = page->is_brief;
    if (grid.line_count && title)
        page->style->heading(page, title);
    if (grid.line_count)
        page->style->grid(page, &grid, title != NULL);
    grid_release(&grid);
}

static void put_host_figures(const struct text_page *page, const struct ranked_row *row)
{
    size_t count = 0;
    struct grid grid = grid_of_host_figures(&row->newest, page->most_items, &count);
    if (count > 0) {
        char *lead = xasprintf("The hosts of %s in result %s, the worst first:", row->label,
                               result_id(&row->newest).text);
        page->style->paragraph(page, lead, false);
        free(lead);
    }
    put_grid(page, NULL, grid);
    if (count > page->most_items)
        put_more(page, count);
}

static void put_table(const struct text_page *page, const struct comparison *comparison,
                      const struct ranked_table *table, size_t family_size)
{
    struct text text;
    FILE *out = text_open(&text);
    char *name = phrase_family_title(comparison, table, family_size);
    char *metric = phrase_metric(table, table->metric);
    fputs(name, out);
    if (table->count > 0 && (table->count > 1 || table->rows->size_bytes != NO_SIZE) &&
        table->rows->rank)
        fprintf(out, ", by %s", metric);
    free(metric);
    free(name);
    for (size_t i = 0; i < table->count && comparison->baseline && table == &comparison->ranking;
         i++)
        if (table->rows[i].is_reference)
            fprintf(out, "; ratios are to %s", table->rows[i].label);
    char *title = text_close(&text);
    put_grid(page, title, grid_of_tables(comparison, table, family_size));
    free(title);
    for (size_t member = 0; member < family_size; member++)
        for (size_t i = 0; i < table[member].count; i++)
            put_host_figures(page, &table[member].rows[i]);
}

/* What a suite found is in its findings, such as which link is slow. */
static void put_remarks(const struct text_page *page, const struct ranked_table *table)
{
    size_t said = 0;
    for (const struct ranked_row *row = table->rows; row < table->rows + table->count; row++) {
        if (row->misplaced_neighbour.run && row == table->rows) {
            char *doubt = phrase_neighbour(row),
                 *text = xasprintf("%s is in doubt: %s.", row->label, doubt);
            page->style->item(page, text, NULL, said++ == 0);
            free(text);
            free(doubt);
        }
        for (size_t i = 0; i < row->newest.findings.count && tool_row(row->key.tool)->is_pooled;
             i++) {
            const struct finding *finding = &row->newest.findings.items[i];
            if (finding->rule == RULE_NOISY || finding->rule == RULE_CURVE_STEP)
                continue; /* The Notes column says enough. */
            char *text =
                xasprintf("%s, result %s (%s): %s", row->label, result_id(&row->newest).text,
                          rule_names[finding->rule], finding->message);
            page->style->item(page, text, finding->remedy, said++ == 0);
            free(text);
        }
    }
}

static void put_workload(const struct text_page *page, const struct comparison *comparison,
                         const struct workload *workload)
{
    char *name = phrase_workload_title(workload);
    char *title = xasprintf("%s, by %s%s", name, workload->tables->metric->title,
                            workload->table_count > 1 ? " at each size" : "");
    put_grid(page, title, grid_of_tables(comparison, workload->tables, workload->table_count));
    struct strlist remarks = phrase_workload_remarks(comparison, workload);
    for (size_t i = 0; i < remarks.count; i++)
        page->style->item(page, remarks.items[i], NULL, i == 0);
    for (size_t i = 0; i < workload->table_count; i++)
        put_remarks(page, &workload->tables[i]);
    strlist_release(&remarks);
    free(title);
    free(name);
}

static void put_workloads(const struct text_page *page, const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->workload_count && i < page->most_items; i++)
        put_workload(page, comparison, &comparison->workloads[i]);
    if (comparison->workload_count > page->most_items)
        put_more(page, comparison->workload_count);
}

/* Those of the suite that was asked for, or else the rest. The probe's tables, which come first,
 * were wanted; one foreign file can hold a hundred. */
static void put_others(const struct text_page *page, const struct comparison *comparison,
                       bool of_suite)
{
    size_t foreign = 0;
    for (size_t i = 0, family_size; i < comparison->other_count; i += family_size) {
        const struct ranked_table *table = &comparison->others[i];
        family_size = comparison_family_size(comparison, table);
        if (table->quantity == QUANTITY_WORKLOAD ||
            comparison_suite_has(comparison, table) != of_suite ||
            (table->rows->key.tool != TOOL_PROBE && ++foreign > page->most_items))
            continue;
        put_table(page, comparison, table, family_size);
        if (quantity_row(table->quantity)->shape == SHAPE_CHAINS)
            put_grid(page, NULL, grid_of_relay(table));
        for (size_t member = 0; member < family_size; member++)
            put_remarks(page, &table[member]);
    }
    if (foreign > page->most_items)
        put_more(page, foreign);
}

static void put_scorecard(const struct text_page *page, const struct scorecard *card)
{
    struct text_page whole = *page;
    whole.is_brief = false;
    if (card->count == 0)
        return;
    put_grid(&whole, "Scorecard", grid_of_scorecard(card, BASIS_FIGURE, MEDIUM_TEXT));
    char *terms = phrase_scorecard_terms(card);
    page->style->item(page, terms, NULL, true);
    free(terms);
    put_grid(&whole, "Scorecard for the money", grid_of_scorecard(card, BASIS_MONEY, MEDIUM_TEXT));
}

/* The answer comes first: the summary, one table, and what to do next. */
void page_write(const struct text_page *page, const struct report *report)
{
    const struct comparison *comparison = report->comparison;
    const struct ranked_table *lead = comparison_lead_table(comparison);
    struct text_page whole = *page;
    whole.most_items = SIZE_MAX;
    for (size_t i = 0; i < report->summary.count; i++)
        page->style->paragraph(page, report->summary.items[i], i == 0);
    if (comparison_programs_lead(comparison))
        put_workloads(page, comparison);
    put_others(page, comparison, true);
    if (comparison_scorecard_leads(comparison))
        put_scorecard(page, &comparison->scorecard);
    put_table(page, comparison, lead, 1);
    if (!comparison_scorecard_leads(comparison))
        put_scorecard(page, &comparison->scorecard);
    if (!comparison_programs_lead(comparison))
        put_workloads(page, comparison);
    if (lead->count == 0)
        put_others(page, comparison, false);
    put_list(&whole, report, "What to do next", report->advice.count, advice_at);

    put_list(&whole, report, phrase_unranked_title(comparison), comparison->unranked_count,
             unranked_at);
    put_list(page, report, "Left out", comparison->excluded_count, exclusion_at);
    put_list(page, report, "Changes", comparison->change_count, change_at);
    if (!page->is_brief && lead != &comparison->same_node)
        put_table(page, comparison, &comparison->same_node, 1);
    if (lead->count > 0)
        put_others(page, comparison, false);
    put_list(page, report, "Marked by hand", comparison->marks.count, mark_at);
    if (!page->is_brief)
        put_grid(page, "Estimated cost of measuring", grid_of_spending(comparison));
    put_list(page, report, "Pending", comparison->pending.count, pending_at);
    put_list(&whole, report, "Notes", report->notes.count, note_at);
    if (page->is_brief && !comparison->empty)
        page->style->paragraph(
            page, "--full adds all columns, the same-node controls and the cost of measuring.",
            false);
}
