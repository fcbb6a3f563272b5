/* Rules on the ranks' CPUs: whether the ranks had to wait for them, and where they lie. */
#include <math.h>
#include <stdlib.h>

#include "hosts.h"
#include "hpccompare/analysis/stats.h"
#include "hpccompare/base/memory.h"
#include "rules.h"

/* Of a rank's time, or of a figure. Ranks on an idle machine wait for 8% at most. */
static const double LARGE_SHARE = 0.25;

#define REMEDY_OTHER_WORK                                                                          \
    "Measure on nodes where nothing else runs, with a core for each rank. On a node of your own, " \
    "'top' shows what else is running."

#define REMEDY_STEAL                                                                               \
    "The virtual machine shares its cores or is throttled: use a machine type with dedicated "     \
    "cores."

static double waited_share(const struct rank_evidence *rank)
{
    return fmin(1, rank->queued_share + rank->stolen_share);
}

static const struct rank_evidence *longest_waiter(const struct launch_evidence *launch)
{
    const struct rank_evidence *longest = launch->ranks;
    for (size_t i = 1; i < launch->rank_count; i++)
        if (waited_share(&launch->ranks[i]) > waited_share(longest))
            longest = &launch->ranks[i];
    return longest;
}

struct waiter {
    const struct rank_evidence *rank;
};

static int compare_waiters(const void *left, const void *right)
{
    double a = waited_share(((const struct waiter *)left)->rank);
    double b = waited_share(((const struct waiter *)right)->rank);
    return (a > b) - (a < b);
}

/* Of each launch's longest waiter, the middle one; NULL if no ranks are known. */
static const struct rank_evidence *typical_waiter(const struct evidence *evidence)
{
    struct waiter *waiters = xcalloc(evidence->launch_count + 1, sizeof *waiters);
    size_t count = 0;
    for (size_t i = 0; i < evidence->launch_count; i++)
        if (evidence->launches[i].measured && evidence->launches[i].rank_count > 0)
            waiters[count++].rank = longest_waiter(&evidence->launches[i]);
    qsort(waiters, count, sizeof *waiters, compare_waiters);
    const struct rank_evidence *typical = waiters[count / 2].rank;
    free(waiters);
    return typical;
}

/* Whether the wire is so slow that a rank can wait for its CPU at no cost while the message
 * travels. Even without the waiting, a repetition then takes longer than a slow core would need for
 * it. */
static bool is_held_up_by_wire(const struct timed_loop *loop)
{
    const double longest_overhead_us = 1000, slowest_copy_mb_s = 1000;
    return loop->mean_us * (1 - loop->waited_share) >
           longest_overhead_us + (double)loop->bytes / slowest_copy_mb_s;
}

/*
 * The least share of a loop's median that is waiting. Without the waiting, a repetition would take
 * mean × (1 − share) on average. A few long stalls raise the mean far above the median, and leave
 * that as large as the median; a wait in every repetition leaves it much smaller.
 */
static double share_of_median(const struct timed_loop *loop)
{
    double unexplained = 1 - loop->mean_us * (1 - loop->waited_share) / loop->median_us;
    /* Two levels can put the median above the mean with no waiting at all. At most, all the
     * waiting lies in the slower half of the repetitions. */
    double available = 2 * loop->waited_share * loop->mean_us / loop->median_us;
    double share = fmin(unexplained, available);
    if (is_held_up_by_wire(loop))
        share = fmin(share, 1 - loop->min_us / loop->median_us);
    return fmax(0, share);
}

/* The median of that over the loops of one size or, with point NULL, over all. */
static double share_of_point(const struct evidence *evidence, const struct point *point)
{
    double *shares = NULL;
    size_t count = 0;
    for (size_t i = 0; i < evidence->launch_count; i++)
        for (size_t k = 0; k < evidence->launches[i].loop_count; k++) {
            const struct timed_loop *loop = &evidence->launches[i].loops[k];
            if (!point || loop->bytes == point->bytes)
                *ARRAY_ADD(shares, count) = share_of_median(loop);
        }
    double share = count ? stats_median(shares, count) : 0;
    free(shares);
    return share;
}

static bool has_loops(const struct evidence *evidence)
{
    for (size_t i = 0; i < evidence->launch_count; i++)
        if (evidence->launches[i].loop_count > 0)
            return true;
    return false;
}

static const struct point *bandwidth_point(const struct result *result)
{
    for (size_t i = 0; i < result->point_count; i++)
        if (result->points[i].mb_s == result_figure(result, &metric_bandwidth))
            return &result->points[i];
    return NULL;
}

/* The reported figure that holds the most waiting. */
struct spoilt {
    const char *subject;
    double share;
};

static struct spoilt most_spoilt(const struct result *result, const struct rank_evidence *waiter)
{
    const struct evidence *evidence = &result->evidence;
    const struct point *latency = result_latency_point(result);
    const struct point *bandwidth = bandwidth_point(result);
    if (series_is_workload(&result->key))
        return (struct spoilt){"the program's time", waited_share(waiter)};
    if (series_is_of_nodes(&result->key))
        return (struct spoilt){"that node's time", waited_share(waiter)};
    if (result->key.tool != TOOL_PROBE) /* A mean holds every wait. */
        return (struct spoilt){"the mean times", waited_share(waiter)};
    if (!has_loops(evidence)) /* No pair ran alone, so nothing shows that a median escaped. */
        return (struct spoilt){"the times", waited_share(waiter)};
    if (quantity_row(result->key.quantity)->shape != SHAPE_CURVE || (!latency && !bandwidth))
        return (struct spoilt){"the typical time", share_of_point(evidence, NULL)};

    struct spoilt spoilt = {"the latency", latency ? share_of_point(evidence, latency) : 0};
    if (spoilt.share < LARGE_SHARE && bandwidth)
        return (struct spoilt){"the time behind the bandwidth",
                               share_of_point(evidence, bandwidth)};
    return spoilt;
}

/* A launch that was cut short has its loops' waiting, but no rank has reported its own. */
static char *describe_waiter(const struct rank_evidence *waiter, bool stolen)
{
    double percent = floor(100 * waited_share(waiter));
    if (percent == 0)
        return xstrdup("A rank waited for a CPU");
    return xasprintf("On %s, a rank waited for a CPU %.0f%% of the time%s",
                     text_or(waiter->host, "one node"), percent,
                     stolen ? ", mostly as the hypervisor took it away (steal time)" : "");
}

static void check_contention(struct result *result)
{
    const struct rank_evidence *waiter = typical_waiter(&result->evidence);
    /* A relay is meant to outgrow its cores, and has been told so. */
    if (!waiter || (quantity_row(result->key.quantity)->shape == SHAPE_CHAINS &&
                    findings_get(&result->findings, RULE_TOO_FEW_CORES)))
        return;
    struct spoilt spoilt = most_spoilt(result, waiter);
    if (spoilt.share < LARGE_SHARE && waited_share(waiter) < LARGE_SHARE)
        return;

    bool stolen = waiter->stolen_share > waiter->queued_share;
    const char *remedy = stolen ? REMEDY_STEAL : REMEDY_OTHER_WORK;
    char *cause = describe_waiter(waiter, stolen);
    if (spoilt.share >= LARGE_SHARE)
        findings_report(&result->findings, RULE_CPU_CONTENTION, SEVERITY_SUSPECT, remedy,
                        "%s. About %.0f%% of %s is that waiting, not %s.", cause,
                        floor(100 * spoilt.share), spoilt.subject,
                        series_is_workload(&result->key) || series_is_of_nodes(&result->key)
                            ? "work"
                            : "communication");
    else
        findings_report(&result->findings, RULE_CPU_CONTENTION, SEVERITY_NOTE, remedy,
                        "%s. The reported medians escaped it; the tail, and other sizes, may not "
                        "have.",
                        cause);
    free(cause);
}

/* An adapter that carried the payload, if all that did lie on other NUMA nodes than the rank. */
static const struct adapter_traffic *far_adapter(const struct rank_evidence *rank,
                                                 const struct wire *wire)
{
    const struct adapter_traffic *far = NULL;
    for (size_t i = 0; rank->numa.known && i < rank->adapter_count; i++) {
        const struct adapter_traffic *adapter = &rank->adapters[i];
        if (!strlist_has(&wire->adapters, adapter->name))
            continue;
        if (!adapter->numa.known || adapter->numa.node == rank->numa.node)
            return NULL;
        far = adapter;
    }
    return far;
}

/* Of several ranks on a node, some must be far from the adapter. */
static bool is_alone_on_host(const struct launch_evidence *launch, const struct rank_evidence *rank)
{
    for (size_t i = 0; i < launch->rank_count; i++)
        if (&launch->ranks[i] != rank && same_host_name(launch->ranks[i].host, rank->host))
            return false;
    return true;
}

static const struct rank_evidence *far_rank(const struct launch_evidence *launch,
                                            const struct wire *wire)
{
    for (size_t i = 0; i < launch->rank_count; i++)
        if (far_adapter(&launch->ranks[i], wire) && is_alone_on_host(launch, &launch->ranks[i]))
            return &launch->ranks[i];
    return NULL;
}

static void check_distance(struct result *result)
{
    const struct rank_evidence *example = NULL;
    size_t far = 0, measured = 0;
    for (size_t i = 0; i < result->evidence.launch_count; i++) {
        const struct launch_evidence *launch = &result->evidence.launches[i];
        const struct rank_evidence *rank =
            launch->measured ? far_rank(launch, &result->wire) : NULL;
        measured += launch->measured;
        far += rank != NULL;
        if (!example)
            example = rank;
    }
    /* Fewer than half of the launches do not move their median. */
    if (!example || 2 * far < measured)
        return;
    const struct adapter_traffic *adapter = far_adapter(example, &result->wire);
    char *remedy = xasprintf(
        "With \"exclusive\": true, the probe pins itself beside the fastest adapter. A binding of "
        "your own goes before that: in \"launch_args\", bind the ranks to NUMA node %d.",
        adapter->numa.node);
    findings_report(&result->findings, RULE_FAR_FROM_ADAPTER, SEVERITY_NOTE, remedy,
                    "On %s, a rank ran on NUMA node %d, and its adapter %s is on NUMA node %d. "
                    "Beside the adapter, the figures may be better.",
                    text_or(example->host, "one node"), example->numa.node, adapter->name,
                    adapter->numa.node);
    free(remedy);
}

void judge_cpus(struct result *result)
{
    check_contention(result);
    if (!series_is_workload(&result->key)) /* A program is left where its launcher puts it. */
        check_distance(result);
}
