/* The rules of single suites: slow nodes and links, crashing windows, and too few cores. */
#include <stdlib.h>

#include "hpccompare/analysis/allpairs.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/model/benchmark.h"
#include "rules.h"

#define REMEDY_COPY_SUITE                                                                          \
    " To change a built-in suite, save what 'hpccompare suites NAME' prints as "                   \
    "suites/NAME.json in the configuration folder."

enum {
    MOST_LAGGARDS_NAMED = 10
};

static void describe_laggard(FILE *out, const struct result *result, const struct laggard *laggard)
{
    const char *host = result->hosts.items[laggard->host].name;

    if (laggard->other_host < 0)
        fprintf(out, "Node %s is slow to the others: ", host);
    else
        fprintf(out, "The link between %s and %s is slow: ", host,
                result->hosts.items[laggard->other_host].name);
    /* A node is held against the others' best quartile, and a link against its nodes' medians. */
    const char *yardstick = laggard->other_host < 0 ? "a good pair" : "a usual pair";
    if (laggard->by_bandwidth)
        fprintf(out, "%.1f MB/s, where %s has %.1f. ", laggard->figure, yardstick, laggard->usual);
    else
        fprintf(out, "%.2f µs, where %s has %.2f. ", laggard->figure, yardstick, laggard->usual);
}

static void check_pairs(struct result *result)
{
    struct laggards laggards = allpairs_analyse(result);
    struct text text;

    if (laggards.count == 0)
        return;
    FILE *out = text_open(&text);
    for (size_t i = 0; i < laggards.count && i < MOST_LAGGARDS_NAMED; i++)
        describe_laggard(out, result, &laggards.items[i]);
    if (laggards.count > MOST_LAGGARDS_NAMED)
        fprintf(out, "So are %zu more.", laggards.count - MOST_LAGGARDS_NAMED);
    char *message = text_close(&text);
    findings_add(&result->findings, RULE_SLOW_LINK, SEVERITY_NOTE, text_trim(message),
                 REMEDY_AVOID_NODES);
    free(message);
    free(laggards.items);
}

/* A launch that died once it had begun on its window. A job that was killed has no status. */
static const struct launch_evidence *find_crash(const struct result *result)
{
    for (size_t i = 0; i < result->evidence.launch_count; i++) {
        const struct launch_evidence *launch = &result->evidence.launches[i];
        if (launch->stage && !launch->finished && launch->exit_status > 0)
            return launch;
    }
    return NULL;
}

static bool counterpart_works(const struct result *result, const char *name,
                              const struct results *job)
{
    for (size_t i = 0; i < job->count; i++) {
        const struct result *other = &job->items[i];
        if (text_equal(other->key.benchmark, name) &&
            text_equal(other->key.variant, result->key.variant) &&
            other->key.placement_claimed == result->key.placement_claimed)
            return other->point_count > 0 && !find_crash(other);
    }
    return false;
}

static const char *describe_stage(const char *stage)
{
    if (text_equal(stage, "create"))
        return "making";
    if (text_equal(stage, "touch"))
        return "touching the pages of";
    return text_equal(stage, "free") ? "freeing" : "using";
}

static void check_window(struct result *result, const struct results *job)
{
    const struct benchmark *benchmark = benchmark_find(result->key.benchmark);
    const struct launch_evidence *crash = find_crash(result);

    if (!benchmark || !benchmark->window || !crash)
        return;
    const char *other_way = benchmark_find(benchmark->counterpart)->window;
    bool works = counterpart_works(result, benchmark->counterpart, job);
    char *remedy = works ? xasprintf("With this MPI, make windows by %s.", other_way)
                         : xstrdup("Try a smaller \"window_bytes\" in the suite, or another "
                                   "one-sided transport (Open MPI: '--mca osc ucx', or in version "
                                   "4 '--mca osc pt2pt')." REMEDY_COPY_SUITE);
    char *cause = crash->error ? xstrdup(crash->error) : xasprintf("status %d", crash->exit_status);
    findings_report(&result->findings, RULE_WINDOW_CRASH, SEVERITY_NOTE, remedy,
                    "The launch failed (%s) while %s a %.4g MiB window from %s; one from %s %s.",
                    cause, describe_stage(crash->stage), (double)crash->window_bytes / (1 << 20),
                    benchmark->window, other_way, works ? "works" : "was not seen to work either");
    free(cause);
    free(remedy);
}

/* The ranks of one kernel, and the CPUs that they can use between them. */
struct crowd {
    int ranks;
    int cpus;
};

static bool share_kernel(const struct rank_evidence *a, const struct rank_evidence *b)
{
    return a->boot_id ? text_equal(a->boot_id, b->boot_id) : text_equal(a->host, b->host);
}

static struct crowd crowd_around(const struct launch_evidence *launch,
                                 const struct rank_evidence *rank)
{
    struct strlist cpu_sets = {0};
    struct crowd crowd = {0};

    for (size_t i = 0; i < launch->rank_count; i++) {
        const struct rank_evidence *other = &launch->ranks[i];
        if (!share_kernel(rank, other))
            continue;
        crowd.ranks++;
        if (other->cpu_set && !strlist_has(&cpu_sets, other->cpu_set)) {
            strlist_add(&cpu_sets, other->cpu_set);
            crowd.cpus += other->cpu_count;
        }
    }
    strlist_release(&cpu_sets);
    if (rank->facts.cores > 0 && (crowd.cpus == 0 || crowd.cpus > rank->facts.cores))
        crowd.cpus = rank->facts.cores;
    return crowd;
}

static bool report_crowding(struct result *result, const struct launch_evidence *launch)
{
    for (size_t i = 0; i < launch->rank_count; i++) {
        struct crowd crowd = crowd_around(launch, &launch->ranks[i]);
        if (crowd.cpus == 0 || crowd.ranks <= crowd.cpus)
            continue;
        findings_report(
            &result->findings, RULE_TOO_FEW_CORES, SEVERITY_NOTE,
            "Lower \"ranks_per_node\" in the suite, or use more or larger nodes." REMEDY_COPY_SUITE,
            "%d ranks shared %d CPU%s on %s, so they took turns: the figures%s show "
            "the lack of cores.",
            crowd.ranks, crowd.cpus, text_plural((size_t)crowd.cpus),
            text_or(launch->ranks[i].host, "a node"),
            quantity_row(result->key.quantity)->shape == SHAPE_CHAINS ? " of the longer chains"
                                                                      : "");
        return true;
    }
    return false;
}

static void check_cores(struct result *result)
{
    for (size_t i = 0; i < result->evidence.launch_count; i++) {
        const struct launch_evidence *launch = &result->evidence.launches[i];
        if (launch->measured && report_crowding(result, launch))
            return;
    }
}

static void check_budget(struct result *result)
{
    const struct evidence *evidence = &result->evidence;
    int skipped = evidence->launches_without_time;

    if (skipped > 0)
        findings_report(&result->findings, RULE_TRUNCATED, SEVERITY_NOTE,
                        "Raise \"budget_seconds\" in the suite, or the provider's "
                        "\"walltime\"." REMEDY_COPY_SUITE,
                        "The time ran out before %d of the %zu launches.", skipped,
                        (size_t)skipped + evidence->launch_count + evidence->other_launches);
}

void judge_suite_rules(struct result *result, const struct results *job)
{
    check_budget(result);
    if (!tool_row(result->key.tool)->is_pooled)
        return;
    if (quantity_row(result->key.quantity)->shape == SHAPE_MATRIX)
        check_pairs(result);
    else if (result_is_one_pair(result))
        check_window(result, job);
    else
        check_cores(result);
}
