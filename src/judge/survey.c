/* The rules of whole nodes, of a loaded network and of a long stream. */
#include <stdlib.h>
#include <string.h>

#include "hpccompare/analysis/host_order.h"
#include "hpccompare/analysis/stats.h"
#include "hpccompare/analysis/stream_log.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/model/benchmark.h"
#include "rules.h"

enum {
    MOST_NODES_NAMED = 10,
    CACHE_FACTOR = 4, /* that the probe aims at, for each array */
    USUAL_THREADS = 2 /* of a core */
};

static const double FLOW_CAP_FACTOR = 1.5;
static const double BUSY_SHARE = 0.85;  /* A flow that its core holds back has about 0.95. */
static const double WHOLE_SHARE = 0.85; /* Some sites keep one core in eight for the system. */
static const double MIB = 1 << 20;

/* Names the hosts that are far behind the middle one, the worst first. Returns how many there are.
 */
static size_t put_slow_hosts(FILE *out, const struct result *result, const struct metric *metric,
                             size_t named)
{
    struct host_order order = host_order_of(result, metric);
    const char *middle = order.count % 2 ? "the middle one" : "the better of the middle two";
    if (order.count == 2)
        middle = "the other";
    for (size_t i = 0; i < order.slow_count && named + i < MOST_NODES_NAMED; i++) {
        const struct figure *figure = &order.figures[i];
        double own = figure->estimate.value;
        fprintf(out, "Node %s is off in %s: %.*f %s, where %s has %.*f. ",
                hosts_name(&result->hosts, figure->host), metric->title, 2 * (own < 100), own,
                metric->unit, middle, 2 * (order.middle < 100), order.middle);
    }
    free(order.figures);
    return order.slow_count;
}

static void check_slow_nodes(struct result *result)
{
    struct text text;
    FILE *out = text_open(&text);
    size_t slow = 0;
    for (const struct metric *const *metric = metrics; *metric; metric++)
        slow += put_slow_hosts(out, result, *metric, slow);
    if (slow > MOST_NODES_NAMED)
        fprintf(out, "So are %zu more figures.", slow - MOST_NODES_NAMED);
    char *message = text_close(&text);
    if (slow)
        findings_add(&result->findings, RULE_SLOW_NODE, SEVERITY_NOTE, text_trim(message),
                     REMEDY_AVOID_NODES);
    free(message);
}

static void judge_arrays(struct result *result)
{
    const struct node_evidence *worst = NULL;
    for (size_t i = 0; i < result->evidence.launch_count; i++) {
        const struct node_evidence *node = &result->evidence.launches[i].node;
        if (node->is_known && (!worst || node_evidence_is_tighter(node, worst)))
            worst = node;
    }
    if (!worst)
        return;
    double array_mib = (double)worst->array_bytes / MIB,
           cache_mib = (double)worst->cache_bytes / MIB;
    char *cache = cache_mib > 0 ? xasprintf("its last-level caches hold %.0f MiB", cache_mib)
                                : xstrdup("its caches are unknown");
    strlist_take(&result->proof,
                 xasprintf("The kernels were %s, on %d core%s a node. The triad's three arrays had "
                           "%.0f MiB each on a node; %s. All results were checked.",
                           text_or(result->key.mode, "unknown"), result->key.processes,
                           text_plural((size_t)result->key.processes), array_mib, cache));
    if (worst->is_cut && array_mib < 0.99 * CACHE_FACTOR * (cache_mib > 0 ? cache_mib : INFINITY))
        findings_report(
            &result->findings, RULE_TOO_LITTLE_MEMORY, SEVERITY_NOTE,
            "Give the job more memory; with Slurm, --mem=0 in \"scheduler_args\".",
            "Half of the job's memory held arrays of only %.0f MiB on a node, and %s. %s",
            array_mib, cache,
            isnan(result_figure(result, &metric_memory))
                ? "That would have measured the caches, so there is no memory bandwidth."
                : "The memory bandwidth may be too high.");
    free(cache);
}

/* "All cores" are those that the job was given, which may be few of the node's. */
static void check_whole_node(struct result *result)
{
    if (result->evidence.launch_count == 0 || result->evidence.launches->rank_count == 0)
        return;
    const struct launch_evidence *launch = result->evidence.launches;
    const struct rank_evidence *first = launch->ranks;
    const int cores = first->physical_cores;
    int ranks = 0;
    for (size_t i = 0; i < launch->rank_count; i++)
        ranks += text_equal(launch->ranks[i].host, first->host);
    if (launch->lost_records ||
        ranks >= WHOLE_SHARE * (cores ? cores : first->facts.cores / USUAL_THREADS))
        return;
    findings_report(&result->findings, RULE_PARTIAL_NODE, SEVERITY_NOTE,
                    "To measure whole nodes, ask the scheduler for them, and give all their cores "
                    "in the provider's \"cores_per_node\".",
                    "Only %d rank%s ran on %s, which has %d %s, so the figures are those of part "
                    "of a node.",
                    ranks, text_plural((size_t)ranks), text_or(first->host, "a node"),
                    cores ? cores : first->facts.cores, cores ? "cores" : "CPUs");
}

static void judge_node(struct result *result)
{
    judge_arrays(result);
    check_slow_nodes(result);
    if (result->key.mode && strstr(result->key.mode, PLAIN_KERNEL))
        findings_report(
            &result->findings, RULE_PLAIN_KERNEL, SEVERITY_NOTE,
            "On x86-64 with AVX2, or on 64-bit Arm, build with GCC 5 or later or with "
            "Clang (\"modules\", \"compiler\").",
            "Plain C ran in place of the tuned kernels. Its GFLOP/s can be a small part "
            "of the node's, and its memory bandwidth is lower too.");
}

/* Several flows also gain where one core is too slow for the link, which is no limit of the
 * network. */
static void check_flow_cap(struct result *result, const struct stream_levels *levels)
{
    const double busy = result->evidence.launches->flow_busy_share;
    if (!(levels->best >= FLOW_CAP_FACTOR * levels->single_flow))
        return;
    char *rates = xasprintf("One flow carries %.1f MB/s (%.3g Gbit/s), and %d flows %.1f MB/s",
                            levels->single_flow, levels->single_flow / MB_S_PER_GBIT,
                            levels->best_flows, levels->best);
    if (busy < BUSY_SHARE)
        findings_report(
            &result->findings, RULE_FLOW_CAP, SEVERITY_NOTE,
            "Let several ranks of a node communicate. On AWS, a cluster placement "
            "group, ENA Express or EFA raises the limit.",
            "%s. The lone flow's cores had time to spare, so the network holds it back.", rates);
    else if (isnan(busy))
        strlist_take(&result->proof,
                     xasprintf("%s. Nothing shows whether its core or the network holds the lone "
                               "flow back.",
                               rates));
    else
        strlist_take(
            &result->proof,
            xasprintf("%s. The lone flow kept a core busy %.0f%% of the time, which explains that.",
                      rates, 100 * busy));
    free(rates);
}

static void report_fall(struct result *result, const struct stream_levels *levels)
{
    char *course =
        levels->is_one_step
            ? xasprintf(" %s %.1f s of sending, and did not recover",
                        levels->fell_early ? "within" : "after", levels->fall_s)
            : xasprintf(", but not in one step. It had lost a quarter after %.0f s of sending",
                        levels->fall_s);
    findings_report(&result->findings, RULE_BURST_LIMIT, SEVERITY_NOTE,
                    "Plan long jobs by the sustained rate. Short tests, such as the ping-pong, "
                    "see only the burst.",
                    "With %d flow%s the rate fell from %.1f to %.1f MB/s%s.", levels->best_flows,
                    text_plural((size_t)levels->best_flows), levels->burst, levels->sustained,
                    course);
    free(course);
}

/* What there is to say of a stream with no lasting fall. */
static void describe_course(struct result *result, const struct stream_levels *levels)
{
    const char *flows = text_plural((size_t)levels->best_flows);
    if (levels->held) {
        strlist_take(&result->proof,
                     xasprintf("With %d flow%s the rate held for %d s, between %.1f and %.1f MB/s. "
                               "That says nothing of a longer stream.",
                               levels->best_flows, flows, levels->stream_s, levels->lowest,
                               levels->highest));
        return;
    }
    char *range = xasprintf("With %d flow%s the rate ranged from %.1f to %.1f MB/s in %d s; it was "
                            "%.1f at the start.",
                            levels->best_flows, flows, levels->lowest, levels->highest,
                            levels->stream_s, levels->burst);
    if (levels->low_end_s > 0)
        findings_report(&result->findings, RULE_NOISY, SEVERITY_NOTE,
                        "Raise the step's \"seconds\".",
                        "%s In the last %d s it was down by a quarter or more, which is too short "
                        "to tell whether that lasts.",
                        range, levels->low_end_s);
    else if (levels->slow_seconds > 0)
        findings_report(&result->findings, RULE_NOISY, SEVERITY_NOTE, NULL,
                        "%s For %d s in all it was under half of that.", range,
                        levels->slow_seconds);
    else
        strlist_add(&result->proof, range);
    free(range);
}

static void judge_stream(struct result *result)
{
    const struct stream_levels levels = stream_log_analyse(result);
    check_flow_cap(result, &levels);
    if (levels.most_flows == 1)
        findings_report(&result->findings, RULE_TOO_FEW_CORES, SEVERITY_NOTE, NULL,
                        "There were ranks for only one flow, so a limit on each flow cannot show.");
    if (levels.fall_s > 0)
        report_fall(result, &levels);
    else if (levels.stream_s > 0)
        describe_course(result, &levels);
    if (result->clues.missing_rows > 0)
        findings_report(&result->findings, RULE_TRUNCATED, SEVERITY_NOTE,
                        "Raise the step's \"limit_seconds\", or the provider's \"walltime\".",
                        "The stream ended %d s early%s.", result->clues.missing_rows,
                        levels.is_cut_short ? ", so it gives no sustained rate" : "");
}

void judge_survey(struct result *result)
{
    const struct benchmark *benchmark = benchmark_find(result->key.benchmark);
    if (result->key.tool != TOOL_PROBE || !benchmark || !result_has_data(result))
        return;
    if (benchmark->needs_nodes && result->key.placement_claimed == PLACEMENT_INTRA)
        findings_report(&result->findings, RULE_TOO_FEW_NODES, SEVERITY_NOTE, NULL,
                        "%s is a test of the links between nodes. On one node, each rank stood "
                        "in for a node, so the figures say nothing of a network.",
                        benchmark->name);
    /* A long stream has at most 16 flows, and says how many. */
    if (series_is_of_nodes(&result->key) ||
        (series_fills_nodes(&result->key) && result->key.quantity != QUANTITY_SUSTAINED))
        check_whole_node(result);
    if (result->key.quantity == QUANTITY_NODE)
        judge_node(result);
    else if (result->key.quantity == QUANTITY_SUSTAINED)
        judge_stream(result);
    else if (result->key.quantity == QUANTITY_CONGESTION &&
             isnan(result_figure(result, &metric_congestion)))
        findings_report(&result->findings, RULE_TOO_FEW_CORES, SEVERITY_NOTE, NULL,
                        "Beside the two ranks of the ping-pong, no pair was left to load the link, "
                        "so there is only the quiet latency.");
}
