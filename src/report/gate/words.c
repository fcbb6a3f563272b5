/* A gate's sentences and its table, so that every format says the same. */
#include "words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"

enum {
    MOST_NAMED = 8,
    MOST_DIGITS = 9
};

char *gate_headline(const struct gate *gate)
{
    size_t all = gate_check_count(gate);
    size_t failed = gate_count(gate, GATE_FAIL), unproven = gate_count(gate, GATE_UNPROVEN);
    if (all == 1)
        return xstrdup(failed     ? "Failed: the requirement is not met."
                       : unproven ? "Unproven: the requirement could not be shown to be met."
                                  : "Passed: the requirement is met.");
    if (failed && unproven)
        return xasprintf("Failed: %zu of %zu requirements %s not met, and %zu %s unproven.", failed,
                         all, failed == 1 ? "is" : "are", unproven, unproven == 1 ? "is" : "are");
    if (failed)
        return xasprintf("Failed: %zu of %zu requirements %s not met.", failed, all,
                         failed == 1 ? "is" : "are");
    if (unproven)
        return xasprintf("Unproven: %zu of %zu requirements could not be shown to be met.",
                         unproven, all);
    return xasprintf("Passed: all %zu requirements are met.", all);
}

char *gate_site_name(const struct gate_site *site)
{
    struct strlist parts = {0};
    if (!site->key.provider)
        return text_equal(site->key.variant, DEFAULT_VARIANT)
                   ? xstrdup("")
                   : xasprintf("variant %s", site->key.variant);
    if (site->key.queue)
        strlist_take(&parts, xasprintf("queue %s", site->key.queue));
    if (site->key.constraint)
        strlist_add(&parts, site->key.constraint);
    return series_label(&site->key, &parts);
}

char *gate_run_line(const struct run *run)
{
    struct text text;
    FILE *out = text_open(&text);
    fprintf(out, "Run %" PRId64 " on %s", run->id, run->provider);
    if (run->suite)
        fprintf(out, ", suite %s", run->suite);
    if (run->job_id)
        fprintf(out, ", job %s", run->job_id);
    fprintf(out, ", %s", run->date ? date_format(run->date).text : "undated");
    if (run->source)
        fprintf(out, ", from %s", run->source);
    if (run->state != RUN_COLLECTED)
        fprintf(out, ": %s", run_state_names[run->state]);
    return text_close(&text);
}

static const char *unit_of(const struct gate_check *check)
{
    const struct requirement *requirement = check->requirement;
    if (check->result && requirement->yardstick && requirement->metric->of_programs)
        return result_unit(check->result, requirement->metric);
    return requirement->unit;
}

/* 1.996 must not be shown as 2.00 beside a limit of 2. */
static struct number_text format_apart(double value, double limit)
{
    struct number_text number = format_number(value);
    char other[sizeof number.text];
    if (value == limit || !text_equal(number.text, format_number(limit).text))
        return number;
    for (int digits = 4; digits <= MOST_DIGITS; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        snprintf(other, sizeof other, "%.*g", digits, limit);
        if (!text_equal(number.text, other) && value < pow(10, digits))
            break;
    }
    return number;
}

static char *amount_beside(const struct gate_check *check, double value, double other)
{
    double worth = check->requirement->unit_worth;
    if (isnan(value))
        return NULL;
    if (value / worth < 0.001 && check->result) /* as with latency<1s */
        return xasprintf("%s %s", format_number(value).text,
                         result_unit(check->result, check->requirement->metric));
    return xasprintf("%s %s", format_apart(value / worth, other / worth).text, unit_of(check));
}

char *check_amount(const struct gate_check *check, double value)
{
    return amount_beside(check, value, check->limit);
}

static void put_amount(FILE *out, const struct gate_check *check, double value)
{
    char *amount = check_amount(check, value);
    fputs(text_or(amount, "unknown"), out);
    free(amount);
}

static char *limit_amount(const struct gate_check *check)
{
    const struct requirement *requirement = check->requirement;
    if (requirement->yardstick)
        return amount_beside(check, check->limit, check->worst.value);
    return xasprintf("%.9g %s", check->limit / requirement->unit_worth, requirement->unit);
}

static struct number_text format_margin(double margin)
{
    struct number_text number;
    snprintf(number.text, sizeof number.text, "%s%.40s", margin > 0 ? "+" : "",
             format_percent(margin).text);
    if (margin != 0 && fabs(margin) < 0.001)
        snprintf(number.text, sizeof number.text, "%+.1g%%", 100 * margin);
    return number;
}

/* Results of files that were only checked are numbered within each. */
static char *name_result(const struct result *result)
{
    if (!result)
        return NULL;
    if (result->run || !result->source)
        return xstrdup(result_id(result).text);
    return xasprintf("%s of %s", result_id(result).text, result->source);
}

/* "n1", or "the link between n1 and n2" */
static char *name_culprit(const struct result *result, const struct culprit *culprit)
{
    char *hosts = phrase_culprit(result, culprit);
    char *name = xasprintf("%s%s", culprit->other_host < 0 ? "" : "the link between ", hosts);
    free(hosts);
    return name;
}

static void put_culprits(FILE *out, const struct gate_check *check)
{
    const struct culprits *culprits = &check->culprits;
    for (size_t i = 0; i < culprits->count && i < MOST_NAMED; i++) {
        char *name = name_culprit(check->result, &culprits->items[i]);
        fprintf(out, "%s%s (", i ? ", " : " At fault: ", name);
        put_amount(out, check, culprits->items[i].worst);
        fputc(')', out);
        free(name);
    }
    if (culprits->count > MOST_NAMED)
        fprintf(out, ", and %zu more", culprits->count - MOST_NAMED);
    if (culprits->count > 0)
        fputc('.', out);
}

/* Where all miss a limit, one part may still be far worse than the rest. */
static void put_flagged(FILE *out, const struct result *result)
{
    const enum rule rule = result->pair_count > 0 ? RULE_SLOW_LINK : RULE_SLOW_NODE;
    struct culprits slow = result_slow_parts(result, rule);
    struct strlist names = {0};
    for (size_t i = 0; i < slow.count; i++)
        strlist_take(&names, name_culprit(result, &slow.items[i]));
    char *list = strlist_in_words(&names, MOST_NAMED);
    if (names.count > 0)
        fprintf(out, " Besides, a %s note names %s.", rule_names[rule], list);
    free(list);
    strlist_release(&names);
    free(slow.items);
}

/* If every pair misses the limit, no single link is at fault. */
static void put_misses(FILE *out, const struct gate_check *check, const char *kind)
{
    bool names_a_node = check->culprits.count > 0 && check->culprits.items->other_host < 0;
    bool is_everyone = check->missed + check->doubtful == check->measured;
    bool blames =
        check->missed > 1 && check->missed < check->measured && (names_a_node || !is_everyone);
    if (check->missed == check->measured)
        fprintf(out, " Every %s misses it.", kind);
    else if (check->missed > 1)
        fprintf(out, " %zu %ss miss it.", check->missed, kind);
    if (blames)
        put_culprits(out, check);
    if (check->doubtful > 0)
        fprintf(out, " %zu more missed it beside other pairs, and did not run alone.",
                check->doubtful);
    if (is_everyone && !blames)
        put_flagged(out, check->result);
}

static bool is_beyond_mpi(const struct result *result)
{
    return result && quantity_row(result->key.quantity)->layer != LAYER_MPI;
}

/* Names the benchmark with its mode, ranks and buffers: "ib_write_bw (on GPUs)". */
static char *name_benchmark(const struct result *result)
{
    const struct series_key *key = &result->key;
    const struct quantity_row *quantity = quantity_row(key->quantity);
    struct strlist parts = {0};
    if (is_beyond_mpi(result)) {
        if (key->tool == TOOL_IPERF3)
            strlist_add(&parts, tool_row(key->tool)->name);
        if (key->buffer == BUFFER_GPU && quantity->layer != LAYER_NCCL)
            strlist_add(&parts, "on GPUs");
        if (key->processes > 1 && quantity->scope == SCOPE_GROUP)
            strlist_take(&parts, xasprintf("%d ranks", key->processes));
        if (key->mode)
            strlist_add(&parts, key->mode);
        if (series_is_two_way_total(key))
            strlist_add(&parts, "each direction: half of the two-way total");
    }
    return strlist_qualify(text_or(key->benchmark, "The result"), &parts);
}

static void put_figure(FILE *out, const struct gate_check *check)
{
    struct strlist hosts = gate_check_where(check);
    char *where = strlist_in_words(&hosts, MOST_NAMED), *limit = limit_amount(check);
    const char *kind = check->extent == EXTENT_PAIRS ? "pair" : "node";
    char *name = name_benchmark(check->result);
    if (check->extent == EXTENT_WHOLE)
        fprintf(out, " %s%s%s gave ", name, hosts.count ? " on " : "", hosts.count ? where : "");
    else if (check->measured == 1)
        fprintf(out, " The one %s, %s, gave ", kind, where);
    else
        fprintf(out, " The worst of %zu %ss, %s, gave ", check->measured, kind, where);
    put_amount(out, check, check->worst.value);
    if (check->worst_ran_alone && check->measured > 1)
        fputs(" when measured alone", out);
    if (limit)
        fprintf(out, "; the limit is %s", limit);
    if (limit && check->requirement->yardstick) {
        fprintf(out, ", %.9g%% of ", 100 * check->requirement->limit);
        if (check->requirement->yardstick == YARDSTICK_MEDIAN)
            fputs("the median node's ", out);
        else
            fprintf(out, "run %" PRId64 "'s ", check->requirement->baseline_run);
        put_amount(out, check, check->yardstick);
    }
    fputc('.', out);
    if (check->status == GATE_FAIL && check->missed + check->doubtful > 1)
        put_misses(out, check, kind);
    free(name);
    free(limit);
    free(where);
    strlist_release(&hosts);
}

static const char *how_to_use(const struct result *result)
{
    const struct series_key *key = &result->key;
    return series_claims_no_placement(key) && key->processes > 1 && !key->nodes &&
                   key->buffer == BUFFER_HOST
               ? " (name it to use it, or give --nodes 1 if it ran on one)"
               : " (name it to use it)";
}

static void put_not_measured(FILE *out, const struct gate *gate, const struct gate_site *site,
                             const struct requirement *requirement)
{
    struct strlist names = {0};
    for (size_t i = 0; i < gate->results->count; i++) {
        const struct result *result = &gate->results->items[i];
        bool is_intra = result->key.placement_claimed == PLACEMENT_INTRA &&
                        requirement_is_of_network(requirement) && !series_is_of_nodes(&result->key);
        char *benchmark =
            result->key.benchmark ? name_benchmark(result) : xstrdup("an unnamed table");
        bool needs_name = !requirement->benchmark && !is_intra &&
                          !isnan(result_figure(result, requirement->metric)) &&
                          (is_beyond_mpi(result) || result->key.buffer == BUFFER_GPU);
        char *name = xasprintf(
            "%s%s%s%s", benchmark,
            result->key.buffer == BUFFER_GPU && !is_beyond_mpi(result) ? " between GPUs" : "",
            needs_name ? how_to_use(result) : "", is_intra ? " within one node" : "");
        free(benchmark);
        if (gate_site_has(site, result) && result_has_data(result))
            strlist_add_unique(&names, name);
        free(name);
    }
    fprintf(out, " No result%s%s has the %s", requirement->benchmark ? " of " : "",
            text_or(requirement->benchmark, ""), requirement->metric->title);
    if (requirement->size_bytes >= 0)
        fprintf(out, " at %s", format_bytes((double)requirement->size_bytes).text);
    if (requirement->yardstick == YARDSTICK_MEDIAN)
        fputs(" of each node", out);
    else if (requirement->metric->has_sizes)
        fputs(requirement->benchmark ? " between nodes" : " of a link between two nodes", out);
    else if (requirement->metric == &metric_busbw)
        fputs(" between nodes", out);
    else if (!requirement->benchmark &&
             (requirement->metric == &metric_memory || requirement->metric == &metric_gflops))
        fputs(" of a node", out);
    if (requirement->yardstick == YARDSTICK_RUN)
        fprintf(out, ", by a benchmark that run %" PRId64 " has too", requirement->baseline_run);
    char *list = strlist_in_words(&names, MOST_NAMED);
    fprintf(out, "%s%s.", names.count ? "; there are results of " : "", names.count ? list : "");
    free(list);
    strlist_release(&names);
}

static void put_incomplete(FILE *out, const struct gate_check *check, const char *id)
{
    fprintf(out, " Result %s is incomplete", id);
    if (check->measured < check->expected)
        fprintf(out, ": it has %zu of the %zu %s.", check->measured, check->expected,
                check->extent == EXTENT_PAIRS ? "pairs" : "nodes");
    else if (check->finding)
        fprintf(out, " (%s): %s", rule_names[check->finding->rule], check->finding->message);
    else
        fputs(": it lacks this figure.", out);
}

static void put_doubt(FILE *out, const struct gate_check *check, const struct result *result)
{
    const struct finding *finding = check->finding;
    char *id = name_result(result);
    switch (check->doubt) {
    case DOUBT_UNTRUSTED:
        fprintf(out, " Result %s is %s", id, verdict_names[result->verdict]);
        if (finding)
            fprintf(out, " (%s): %s", rule_names[finding->rule], finding->message);
        break;
    case DOUBT_EXCLUDED:
        fprintf(out, " Result %s was excluded by hand: %s", id,
                text_or(result->mark_reason, "no reason was given"));
        break;
    case DOUBT_INCOMPLETE:
        put_incomplete(out, check, id);
        break;
    case DOUBT_BIASED:
        fprintf(out, " That figure may be off (%s): %s", rule_names[finding->rule],
                finding->message);
        break;
    case DOUBT_PLAUSIBLE:
        fprintf(out, " But result %s is %s; --allow-plausible lets it pass.", id,
                result->verdict == VERDICT_PLAUSIBLE
                    ? "only plausible, as nothing in it proves where it ran"
                    : "not verified, and counts only by a person's mark");
        break;
    case DOUBT_NOT_ALONE:
        fprintf(out,
                " %zu pair%s missed it while other pairs were at work, and none that was measured "
                "again alone did. Raise \"retests\" in the suite to measure them all alone; a "
                "built-in suite must be copied first.",
                check->doubtful, text_plural(check->doubtful));
        break;
    case DOUBT_OTHER_UNIT:
        fprintf(out, " The %s of result %s is in %s, and not in %s.",
                check->requirement->metric->title, id,
                result_unit(result, check->requirement->metric), check->requirement->unit);
        break;
    case DOUBT_NO_BASELINE:
        fprintf(out, " Run %" PRId64 " has no sound result like %s to compare that with.",
                check->requirement->baseline_run, id);
        break;
    case DOUBT_NO_MEDIAN:
        fputs(" There are too few nodes for a median.", out);
        break;
    case DOUBT_NONE:
    case DOUBT_NOT_MEASURED:
    case DOUBT_RUN_UNFINISHED:
        break;
    }
    free(id);
}

char *phrase_check(const struct gate *gate, const struct gate_site *site,
                   const struct gate_check *check)
{
    struct text text;
    FILE *out = text_open(&text);
    const struct run *unfinished = check->unfinished;
    if (check->status == GATE_FAIL && !check->result->run && check->result->source)
        fprintf(out, " In %s:", check->result->source);
    if (!isnan(check->worst.value))
        put_figure(out, check);
    if (check->result)
        put_doubt(out, check, check->result);
    if (check->doubt == DOUBT_NOT_MEASURED)
        put_not_measured(out, gate, site, check->requirement);
    if (unfinished)
        fprintf(out, " Run %" PRId64 " %s: it is %s%s%s%s.", unfinished->id,
                run_is_pending(unfinished) ? "has not ended" : "did not end well",
                run_state_names[unfinished->state], unfinished->reason ? " (" : "",
                unfinished->reason ? run_reason_names[unfinished->reason] : "",
                unfinished->reason ? ")" : "");
    if (check->dip_misses) {
        char *name = phrase_culprit(check->result, &check->dip);
        fprintf(out, " The limit lies within the measurement's own spread: in one launch, %s gave ",
                name);
        put_amount(out, check, check->dip.worst);
        fputc('.', out);
        free(name);
    } else if (gate_check_is_within_spread(check)) {
        fputs(" The limit lies within the measurement's own spread, about ", out);
        put_amount(out, check, check->worst.low);
        fputs(" to ", out);
        put_amount(out, check, check->worst.high);
        fputs(", so another run may come out otherwise.", out);
    }
    return text_trim(text_close(&text));
}

bool check_needs_words(const struct gate_check *check)
{
    return check->status != GATE_PASS || gate_check_is_within_spread(check) ||
           is_beyond_mpi(check->result);
}

static struct cell status_cell(enum gate_status status)
{
    static const enum tone tones[] = {
        [GATE_PASS] = TONE_VERIFIED, [GATE_UNPROVEN] = TONE_SUSPECT, [GATE_FAIL] = TONE_INVALID};
    struct cell cell = cell_text(gate_status_names[status]);
    cell.tone = tones[status];
    return cell;
}

static char *coverage(const struct gate_check *check)
{
    const struct result *result = check->result;
    if (!result || isnan(check->worst.value))
        return NULL;
    size_t nodes = result->hosts.count ? result->hosts.count : (size_t)result->key.nodes;
    if (check->extent == EXTENT_PAIRS)
        return xasprintf("%zu pair%s", check->measured, text_plural(check->measured));
    if (check->extent == EXTENT_NODES)
        nodes = check->measured;
    return nodes ? xasprintf("%zu node%s", nodes, text_plural(nodes)) : NULL;
}

struct grid grid_of_checks(const struct gate_site *site)
{
    struct grid grid = {.is_brief = true};
    bool has_relative = false;
    for (size_t i = 0; i < site->check_count; i++)
        has_relative |= site->checks[i].requirement->yardstick != YARDSTICK_NONE;
    for (size_t i = 0; i < site->check_count; i++) {
        const struct gate_check *check = &site->checks[i];
        struct strlist hosts = gate_check_where(check);
        grid_add_line(&grid, NULL);
        grid_put(&grid, (struct column){"Requirement", .kind = COLUMN_NAME},
                 cell_text(check->requirement->text));
        grid_put(&grid, (struct column){"Status", .kind = COLUMN_VERDICT, .urgency = 9},
                 status_cell(check->status));
        grid_put(&grid, (struct column){"Worst", .urgency = 9},
                 cell_take(check_amount(check, check->worst.value)));
        grid_put(&grid, (struct column){"Limit", .urgency = 5},
                 cell_take(has_relative ? limit_amount(check) : NULL));
        grid_put(&grid, (struct column){"Margin", .urgency = 8},
                 cell_figure(check->margin, format_margin(check->margin)));
        grid_put(&grid, (struct column){"Where", .kind = COLUMN_TEXT, .urgency = 7},
                 cell_take(hosts.count && hosts.count <= 2 ? strlist_join(&hosts, ", ") : NULL));
        grid_put(&grid, (struct column){"Of", .kind = COLUMN_TEXT, .urgency = 6},
                 cell_take(coverage(check)));
        grid_put(&grid, (struct column){"Result", .kind = COLUMN_TEXT, .urgency = 4},
                 cell_take(name_result(check->result)));
        strlist_release(&hosts);
    }
    return grid;
}
