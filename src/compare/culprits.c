/* Which nodes and links are to blame for a set of bad pairs, or are slow. */
#include <math.h>
#include <stdlib.h>

#include "draft.h"
#include "hpccompare/analysis/allpairs.h"
#include "hpccompare/analysis/host_order.h"
#include "hpccompare/base/memory.h"
#include "requirement_check.h"

enum {
    TELLING_PAIRS = 3 /* the probe measures so many of a bad node's alone */
};

static const double BAD_SHARE = 0.9; /* of its pairs, from which the node itself is at fault */

/* One host's pairs, without the doubtful ones. */
struct tally {
    size_t sound;
    size_t bad;
    double worst;
    bool is_blamed;
};

static void count_pair(struct tally *tally, const struct metric *metric, double value,
                       enum pair_state state)
{
    tally->sound += state == PAIR_SOUND;
    if (state != PAIR_BAD)
        return;
    if (tally->bad++ == 0 || (value < tally->worst) == metric->higher_is_better)
        tally->worst = value;
}

static struct culprits slow_links(const struct result *result)
{
    struct laggards laggards = allpairs_laggards(result);
    struct culprits culprits = {0};
    for (size_t i = 0; i < laggards.count; i++) {
        const struct laggard *laggard = &laggards.items[i];
        *ARRAY_ADD(culprits.items, culprits.count) =
            (struct culprit){laggard->host, laggard->other_host, laggard->figure};
    }
    free(laggards.items);
    return culprits;
}

static bool is_slow_node(const struct culprits *slow, size_t host)
{
    for (size_t i = 0; i < slow->count; i++)
        if (slow->items[i].other_host < 0 && slow->items[i].host == (int)host)
            return true;
    return false;
}

/* Blames a node if 90% of its pairs fail, and none if most nodes would be blamed. If no pair is
 * sound, it blames only a slow node that is in every failed pair: any may have been retested. */
static void blame_nodes(const struct result *result, struct tally *tallies)
{
    const size_t hosts = result->hosts.count;
    size_t sound_ends = 0, bad_ends = 0, blamed = 0;
    for (size_t i = 0; i < hosts; i++) {
        sound_ends += tallies[i].sound;
        bad_ends += tallies[i].bad;
    }
    struct culprits slow = sound_ends == 0 ? slow_links(result) : (struct culprits){0};
    for (struct tally *tally = tallies; tally < tallies + hosts; tally++) {
        bool stands_out =
            2 * tally->bad == bad_ends && is_slow_node(&slow, (size_t)(tally - tallies));
        tally->is_blamed = tally->bad >= (hosts == TELLING_PAIRS ? 2 : TELLING_PAIRS) &&
                           (double)tally->bad >= BAD_SHARE * (double)(tally->bad + tally->sound) &&
                           (sound_ends > 0 || stands_out);
        blamed += tally->is_blamed;
    }
    for (size_t i = 0; i < hosts && 2 * blamed > hosts; i++)
        tallies[i].is_blamed = false;
    free(slow.items);
}

static int compare_culprits(const struct culprit *a, const struct culprit *b, bool lowest_first)
{
    if ((a->other_host < 0) != (b->other_host < 0))
        return a->other_host < 0 ? -1 : 1;
    if (a->worst != b->worst)
        return (a->worst < b->worst) == lowest_first ? -1 : 1;
    return a->host != b->host ? a->host - b->host : a->other_host - b->other_host;
}

static int lowest_first(const void *left, const void *right)
{
    return compare_culprits(left, right, true);
}

static int highest_first(const void *left, const void *right)
{
    return compare_culprits(left, right, false);
}

struct culprits culprits_of_pairs(const struct result *result, const enum pair_state *states,
                                  const struct metric *metric)
{
    struct culprits culprits = {0};
    struct tally *tallies = xcalloc(result->hosts.count, sizeof *tallies);
    for (size_t i = 0; i < result->pair_count; i++) {
        const struct pair *pair = &result->pairs[i];
        count_pair(&tallies[pair->host_a], metric, pair_figure(pair, metric), states[i]);
        count_pair(&tallies[pair->host_b], metric, pair_figure(pair, metric), states[i]);
    }
    blame_nodes(result, tallies);
    for (size_t host = 0; host < result->hosts.count; host++)
        if (tallies[host].is_blamed)
            *ARRAY_ADD(culprits.items, culprits.count) =
                (struct culprit){(int)host, -1, tallies[host].worst};
    for (size_t i = 0; i < result->pair_count; i++) {
        const struct pair *pair = &result->pairs[i];
        if (states[i] == PAIR_BAD && !tallies[pair->host_a].is_blamed &&
            !tallies[pair->host_b].is_blamed)
            *ARRAY_ADD(culprits.items, culprits.count) =
                (struct culprit){pair->host_a, pair->host_b, pair_figure(pair, metric)};
    }
    if (culprits.items)
        qsort(culprits.items, culprits.count, sizeof *culprits.items,
              metric->higher_is_better ? lowest_first : highest_first);
    free(tallies);
    return culprits;
}

static struct culprits slow_nodes(const struct result *result)
{
    struct culprits culprits = {0};
    bool *is_named = xcalloc(result->hosts.count, sizeof *is_named);
    for (const struct metric *const *metric = metrics; *metric; metric++) {
        struct host_order order = host_order_of(result, *metric);
        for (size_t i = 0; i < order.slow_count; i++) {
            int host = order.figures[i].host;
            if (!is_named[host])
                *ARRAY_ADD(culprits.items, culprits.count) = (struct culprit){host, -1, NAN};
            is_named[host] = true;
        }
        free(order.figures);
    }
    free(is_named);
    return culprits;
}

struct culprits result_slow_parts(const struct result *result, enum rule rule)
{
    if (!findings_get(&result->findings, rule))
        return (struct culprits){0};
    return rule == RULE_SLOW_LINK ? slow_links(result) : slow_nodes(result);
}

/* The best pair of a node, or the one pair of a link; NaN if it was not measured. */
static double best_pair(const struct result *result, const struct strlist *hosts,
                        const struct metric *metric)
{
    double best = NAN;
    for (size_t i = 0; i < result->pair_count; i++) {
        const struct pair *pair = &result->pairs[i];
        size_t ends = (size_t)strlist_has(hosts, hosts_name(&result->hosts, pair->host_a)) +
                      (size_t)strlist_has(hosts, hosts_name(&result->hosts, pair->host_b));
        if (ends == hosts->count)
            best = metric->higher_is_better ? fmax(best, pair_figure(pair, metric))
                                            : fmin(best, pair_figure(pair, metric));
    }
    return best;
}

bool result_is_still_slow(const struct result *then, const struct result *now,
                          const struct strlist *hosts)
{
    if (now->pair_count > 0)
        return allpairs_is_slow(then, &metric_bandwidth,
                                best_pair(now, hosts, &metric_bandwidth)) ||
               allpairs_is_slow(then, &metric_latency, best_pair(now, hosts, &metric_latency));
    for (size_t i = 0; i < now->figures.count; i++) {
        const struct figure *figure = &now->figures.items[i];
        if (figure->host != FIGURE_WHOLE &&
            strlist_has(hosts, hosts_name(&now->hosts, figure->host))) {
            struct host_order order = host_order_of(then, figure->metric);
            free(order.figures);
            if (host_is_slow(figure->metric, figure->estimate.value, order.middle))
                return true;
        }
    }
    return false;
}

void culprit_add_hosts(const struct culprit *culprit, const struct result *result,
                       struct strlist *hosts)
{
    strlist_add_unique(hosts, hosts_name(&result->hosts, culprit->host));
    if (culprit->other_host >= 0)
        strlist_add_unique(hosts, hosts_name(&result->hosts, culprit->other_host));
}

static enum rule slowness_rule(const struct result *result)
{
    return series_is_of_nodes(&result->key) ? RULE_SLOW_NODE : RULE_SLOW_LINK;
}

static bool has_measured(const struct result *result, const struct strlist *hosts)
{
    if (result->pair_count > 0)
        return !isnan(best_pair(result, hosts, &metric_latency));
    for (size_t i = 0; i < result->figures.count; i++) {
        const int host = result->figures.items[i].host;
        if (host != FIGURE_WHOLE && strlist_has(hosts, hosts_name(&result->hosts, host)))
            return true;
    }
    return false;
}

/* Whether the other row has measured those hosts again in the same way. If it has slow parts, it
 * names them itself; if it has none, all its nodes may be slow. */
static bool answers_for(const struct ranked_row *other, const struct ranked_row *row,
                        const struct strlist *hosts)
{
    const struct result *then = &row->newest, *now = &other->newest;
    if (!other->rank || other->key.quantity != row->key.quantity || !rows_share_site(other, row) ||
        (series_is_of_nodes(&row->key) && other->key.processes != row->key.processes) ||
        !row_is_newer(other, row) || !has_measured(now, hosts))
        return false;
    return findings_get(&now->findings, slowness_rule(now)) ||
           !result_is_still_slow(then, now, hosts);
}

static bool is_answered_for(const struct comparison *comparison, const struct ranked_row *row,
                            const struct culprit *culprit)
{
    struct strlist hosts = {0};
    bool is_answered = false;
    culprit_add_hosts(culprit, &row->newest, &hosts);
    for (size_t i = 0; i < comparison->other_count; i++)
        for (size_t k = 0; k < comparison->others[i].count && !is_answered; k++)
            is_answered = answers_for(&comparison->others[i].rows[k], row, &hosts);
    strlist_release(&hosts);
    return is_answered;
}

struct culprits row_slow_parts(const struct comparison *comparison, const struct ranked_row *row)
{
    struct culprits parts = result_slow_parts(&row->newest, slowness_rule(&row->newest));
    size_t kept = 0;
    for (size_t i = 0; i < parts.count; i++)
        if (!is_answered_for(comparison, row, &parts.items[i]))
            parts.items[kept++] = parts.items[i];
    parts.count = kept;
    return parts;
}
