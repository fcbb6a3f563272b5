/* The scorecard in sentences: who leads where, to which code that matters, and what disagrees. */
#include <math.h>
#include <stdlib.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "prose.h"

static const struct wording {
    const char *name;
    const char *matters_to;
} wordings[MEASURE_COUNT] = {
    [MEASURE_LATENCY] = {"latency", "many small messages"},
    [MEASURE_BANDWIDTH] = {"bandwidth", "large halos and transposes"},
    [MEASURE_ALLREDUCE] = {"Allreduce on all cores", "iterative solvers"},
    [MEASURE_MEMORY] = {"memory bandwidth", "stencils, CFD and sparse matrices"},
    [MEASURE_GFLOPS] = {"arithmetic", "dense matrices and molecular dynamics"},
    [MEASURE_NOISE] = {"low noise", "tightly coupled jobs on many nodes"},
};

static const struct standing *standing_of(const struct score_line *line, enum measure measure,
                                          enum basis basis)
{
    return &line->scores[measure].standings[basis];
}

static const struct score_line *leader_in(const struct scorecard *card, enum measure measure)
{
    for (size_t i = 0; i < card->count; i++)
        if (standing_of(&card->lines[i], measure, BASIS_FIGURE)->leads)
            return &card->lines[i];
    return NULL;
}

/* The size of a measure's messages, where that is not the one that its wording is about. */
static int64_t unusual_bytes(const struct scorecard *card, enum measure measure)
{
    if (measure == MEASURE_BANDWIDTH)
        return card->size_bytes;
    int64_t bytes = measure == MEASURE_LATENCY     ? card->size_bytes
                    : measure == MEASURE_ALLREDUCE ? card->allreduce_bytes
                                                   : NO_SIZE;
    return bytes > SMALL_MESSAGE_BYTES ? bytes : NO_SIZE;
}

static char *name_of(const struct scorecard *card, enum measure measure)
{
    const int64_t bytes = unusual_bytes(card, measure);
    if (bytes == NO_SIZE)
        return xstrdup(wordings[measure].name);
    return xasprintf("%s at %s", wordings[measure].name, format_bytes((double)bytes).text);
}

static char *name_with_use(const struct scorecard *card, enum measure measure)
{
    if (unusual_bytes(card, measure) != NO_SIZE)
        return name_of(card, measure);
    return xasprintf("%s (for %s)", wordings[measure].name, wordings[measure].matters_to);
}

/* A line's proven leads, or its others. Returns whether it has any. */
static bool put_leads(FILE *out, const struct scorecard *card, const struct score_line *line,
                      enum basis basis, bool proven)
{
    struct strlist won = {0};
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        const struct standing *standing = standing_of(line, measure, basis);
        if (standing->leads && standing->is_proven == proven)
            strlist_take(&won, basis == BASIS_MONEY ? name_of(card, measure)
                                                    : name_with_use(card, measure));
    }
    if (won.count == 0)
        return false;
    if (basis == BASIS_MONEY)
        fprintf(out, " For the money in %s,", text_or(line->priced->currency, "no named currency"));
    fprintf(out, " %s", line->label);
    put_names(out, proven ? " leads in " : " is well ahead in ", &won,
              proven ? "." : ", on too few runs to prove it.");
    return true;
}

/* Returns the number of leaders. */
static size_t put_leaders(FILE *out, const struct scorecard *card, enum basis basis)
{
    size_t leaders = 0;
    for (const struct score_line *line = card->lines; line < card->lines + card->count; line++) {
        const bool has_proven = put_leads(out, card, line, basis, true);
        const bool has_unproven = put_leads(out, card, line, basis, false);
        leaders += has_proven || has_unproven;
    }
    return leaders;
}

static bool is_contested(const struct scorecard *card, enum measure measure)
{
    for (size_t i = 0; i < card->count; i++)
        if (standing_of(&card->lines[i], measure, BASIS_FIGURE)->rivals)
            return true;
    return false;
}

/* The measures that only one line has. */
static void put_lone_figures(FILE *out, const struct scorecard *card)
{
    for (const struct score_line *line = card->lines; line < card->lines + card->count; line++) {
        struct strlist figures = {0};
        for (enum measure measure = MEASURE_ALLREDUCE; measure < MEASURE_COUNT; measure++) {
            const struct standing *standing = standing_of(line, measure, BASIS_FIGURE);
            const struct metric *metric = score_measures[measure].metric;
            if (!standing->rank || standing->rivals)
                continue;
            const struct number_text value = format_number(standing->estimate.value);
            char *name = name_of(card, measure);
            strlist_take(&figures, measure == MEASURE_NOISE
                                       ? xasprintf("noise %s%s", value.text, metric->unit)
                                       : xasprintf("%s %s %s", name, value.text, metric->unit));
            free(name);
        }
        char *opening =
            xasprintf(card->count > 1 ? " Measured only on %s: " : " %s has ", line->label);
        put_names(out, opening, &figures, ".");
        free(opening);
    }
}

static void put_disagreements(FILE *out, const struct scorecard *card, size_t leaders)
{
    const struct score_line *idle = leader_in(card, MEASURE_LATENCY);
    const struct score_line *loaded = leader_in(card, MEASURE_ALLREDUCE);
    if (idle && loaded && idle != loaded && idle->scores[MEASURE_ALLREDUCE].row &&
        loaded->scores[MEASURE_LATENCY].row)
        fprintf(
            out,
            " An idle pair misleads here: %s has the lowest latency, yet an Allreduce on all "
            "%d cores takes %s µs there, against %s on the %d of %s.",
            idle->label, idle->scores[MEASURE_ALLREDUCE].row->key.processes,
            format_number(standing_of(idle, MEASURE_ALLREDUCE, BASIS_FIGURE)->estimate.value).text,
            format_number(standing_of(loaded, MEASURE_ALLREDUCE, BASIS_FIGURE)->estimate.value)
                .text,
            loaded->scores[MEASURE_ALLREDUCE].row->key.processes, loaded->label);
    if (leaders > 1)
        fputs(" As the measures disagree, the choice depends on your code; a suite's Command step "
              "times that itself.",
              out);
}

/* Why a line's figures cannot stand for its nodes. */
static const char *flaw_of(const struct score_line *line)
{
    if (!line->scores[MEASURE_GFLOPS].row)
        return "the suite 'node' has no result there";
    if (line->ran_plain)
        return "plain C ran there";
    if (!line->scores[MEASURE_MEMORY].row)
        return "its memory bandwidth is unknown";
    return "only part of a node was measured";
}

static void put_closest(FILE *out, const struct comparison *comparison)
{
    const struct scorecard *card = &comparison->scorecard;
    const struct score_line *baseline = card->baseline;
    if (!comparison->baseline)
        return;
    if (!baseline || !baseline->scores[MEASURE_GFLOPS].row) {
        fprintf(out, " To find the nodes closest to those of %s, run the suite 'node' there.",
                baseline ? baseline->label : comparison->baseline);
        return;
    }
    if (!score_line_shows_node(baseline)) {
        fprintf(out, " No nodes can be matched with those of %s, as %s.", baseline->label,
                flaw_of(baseline));
        return;
    }
    if (card->closest)
        fprintf(out,
                " The nodes closest to those of %s are those of %s, with %s times their memory "
                "bandwidth and %s times their arithmetic.",
                baseline->label, card->closest->label,
                format_number(card->closest->scores[MEASURE_MEMORY].ratio).text,
                format_number(card->closest->scores[MEASURE_GFLOPS].ratio).text);
    else
        fprintf(out, " No other provider's nodes can be matched with those of %s.",
                baseline->label);
    struct strlist unfit = {0};
    for (const struct score_line *line = card->lines; line < card->lines + card->count; line++)
        if (!score_line_shows_node(line))
            strlist_take(&unfit, xasprintf("%s (%s)", line->label, flaw_of(line)));
    put_names(out, " That leaves out ", &unfit, ".");
}

/* The ping-pong's own answer tells its age. */
static void put_old_scores(FILE *out, const struct comparison *comparison)
{
    const struct scorecard *card = &comparison->scorecard;
    struct strlist stale = {0};
    for (const struct score_line *line = card->lines; line < card->lines + card->count; line++) {
        const struct ranked_row *oldest = NULL;
        for (enum measure measure = MEASURE_ALLREDUCE; measure < MEASURE_COUNT; measure++) {
            const struct ranked_row *row = line->scores[measure].row;
            if (row && row_is_stale(comparison, row) &&
                (!oldest || row->last_date < oldest->last_date))
                oldest = row;
        }
        if (oldest)
            strlist_take(&stale, xasprintf("%s (from %s)", line->label,
                                           date_format_day(oldest->last_date).text));
    }
    put_names(out, " The scorecard has old results of ", &stale, ".");
}

/* What a reader must know before trusting a place. */
static void put_doubts(FILE *out, const struct scorecard *card)
{
    struct strlist plain = {0}, cramped = {0}, uneven = {0}, provisional = {0}, lacking = {0};
    struct strlist partial = {0};
    for (const struct score_line *line = card->lines; line < card->lines + card->count; line++) {
        const struct ranked_row *nodes = line->scores[MEASURE_GFLOPS].row;
        if (line->is_partial)
            strlist_add(&partial, line->label);
        if (line->ran_plain)
            strlist_add(&plain, line->label);
        if (nodes && findings_get(&nodes->findings, RULE_TOO_LITTLE_MEMORY) &&
            line->scores[MEASURE_MEMORY].row)
            strlist_add(&cramped, line->label);
        if (nodes && findings_get(&nodes->newest.findings, RULE_SLOW_NODE))
            strlist_add(&uneven, line->label);
        for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
            const struct standing *standing = standing_of(line, measure, BASIS_FIGURE);
            if (standing->provisional && standing->rivals)
                strlist_add_unique(&provisional, line->label);
            if (!standing->rank && is_contested(card, measure))
                strlist_add_unique(&lacking, line->label);
        }
    }
    put_names(out, " Only part of each node's cores ran on ", &partial,
              ", so the figures there are not those of whole nodes.");
    put_names(out, " Plain C ran in place of the tuned kernels on ", &plain,
              ", so the nodes there look slower than they are.");
    put_names(out, " Too little memory may flatter the memory bandwidth of ", &cramped, ".");
    put_names(out, " A slow node was found on ", &uneven, ".");
    put_names(out, " Some measures are missing for ", &lacking, ".");
    put_names(out, " The places of ", &provisional,
              " are provisional, with fewer than three runs.");
}

void add_scorecard_answer(struct report *report)
{
    const struct scorecard *card = &report->comparison->scorecard;
    struct strlist open = {0};
    struct text text;
    if (card->count == 0)
        return;
    FILE *out = text_open(&text);
    put_closest(out, report->comparison);
    size_t leaders = put_leaders(out, card, BASIS_FIGURE);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (is_contested(card, measure) && !leader_in(card, measure))
            strlist_take(&open, name_of(card, measure));
    put_names(out, " Nobody leads clearly in ", &open, ".");
    put_lone_figures(out, card);
    put_disagreements(out, card, leaders);
    add_unless_empty(report, &text);

    out = text_open(&text);
    put_leaders(out, card, BASIS_MONEY);
    put_doubts(out, card);
    put_old_scores(out, report->comparison);
    add_unless_empty(report, &text);
}

char *phrase_scorecard_terms(const struct scorecard *card)
{
    struct text text;
    FILE *out = text_open(&text);
    fputs("Each measure is ranked alone, with the place in brackets: = is too close to call, and ? "
          "has fewer than three runs. Below a figure stand its 95% interval and any ratio to the "
          "baseline. Memory and arithmetic are those of one node, on the cores that are shown. "
          "Lower is better for latency, Allreduce and noise.",
          out);
    if (card->size_bytes != NO_SIZE)
        fprintf(out, " Latency and bandwidth are those at %s.",
                format_bytes((double)card->size_bytes).text);
    if (card->allreduce_nodes) {
        fputs(" Allreduce is that", out);
        if (card->allreduce_bytes != NO_SIZE)
            fprintf(out, " of %s,", format_bytes((double)card->allreduce_bytes).text);
        fprintf(out, " on %d nodes.", card->allreduce_nodes);
    }
    return text_close(&text);
}
