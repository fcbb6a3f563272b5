/* After each run, the newest few are compared with those before them by a t-test on logarithms.
 * The test is repeated every night for years, hence its tiny level. tests/unit/test_changepoint.c
 * holds the simulations that the constants answer to. */
#include "hpccompare/analysis/changepoint.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/analysis/stats.h"
#include "hpccompare/base/memory.h"

enum {
    BASE_MIN = 5,
    BASE_MAX = 60,
    LONGEST_OUTAGE = 3, /* bad nights in a row that count as one: too few to be a step */
    DATING_SLACK = 4,   /* runs before the tail that may already be on the new level */
};

/* Short tails find large steps soon, and long ones find small steps in the end. The tail of five
 * runs gets most of the allowed rate of false alarms. */
static const struct look {
    size_t tail_size;
    double level;
} looks[] = {{4, 1e-6}, {5, 5e-5}, {7, 1e-7}, {10, 1e-7}, {15, 1e-7}, {24, 1e-7}};
static const double least_step = 0.05;
static const double least_correlation = 0.25;

struct span {
    const double *values;
    size_t count;
};

struct watch {
    double *logs;
    double *calm_sums; /* running sums of the logarithms, without single spikes */
    size_t start;      /* of the present level */
};

static double median_of(struct span span)
{
    double copy[BASE_MAX];
    memcpy(copy, span.values, span.count * sizeof *copy);
    return stats_median(copy, span.count);
}

/* Whether the tail's last run, and four in five of all, lie beyond the line. */
static bool stays_beyond(struct span tail, double line, double direction)
{
    size_t misses = 0;
    for (size_t i = tail.count; i-- > 0;)
        if ((tail.values[i] - line) * direction <= 0 &&
            (i + 1 == tail.count || ++misses > tail.count / 5))
            return false;
    return true;
}

/* Copies the base without its rare bad nights, which would hide any step for weeks. Frequent ones
 * stay: they are a second level that the provider really has. */
static struct span without_spikes(struct span base, double *kept)
{
    double centre = median_of(base), distances[BASE_MAX];
    for (size_t i = 0; i < base.count; i++)
        distances[i] = fabs(base.values[i] - centre);
    double far = fmax(7 * stats_median(distances, base.count), least_step);
    size_t count = 0, outages = 0, length = 0;
    for (size_t i = 0; i < base.count; i++) {
        if (fabs(base.values[i] - centre) <= far) {
            kept[count++] = base.values[i];
            length = 0;
        } else if (length++ % LONGEST_OUTAGE == 0) {
            outages++;
        }
    }
    return outages <= 1 + base.count / 20 ? (struct span){kept, count} : base;
}

static struct moments moments_of(struct span span)
{
    struct moments moments = {0};
    for (size_t i = 0; i < span.count; i++)
        moments_add(&moments, span.values[i]);
    return moments;
}

/* Between one night and the next, with a short sample's bias and standard error added. */
static double correlation_of(struct span base, const struct moments *moments)
{
    double products = 0;
    for (size_t i = 1; i < base.count; i++)
        products += (base.values[i] - moments->mean) * (base.values[i - 1] - moments->mean);
    double seen = moments->squares > 0 ? products / moments->squares : 0;
    double n = (double)base.count;
    return fmin(fmax(seen + (1 + 3 * seen) / n + 1 / sqrt(n), least_correlation), 0.9);
}

/* The variance of the mean of correlated nights, as a share of one night's. */
static double variance_of_mean(size_t count, double correlation)
{
    double n = (double)count, rest = 1 - correlation;
    return (1 + correlation) / (rest * n) -
           2 * correlation * (1 - pow(correlation, n)) / (rest * rest * n * n);
}

static bool differs(struct span whole_base, struct span tail, double level)
{
    double kept[BASE_MAX];
    struct span base = without_spikes(whole_base, kept);
    struct moments old = moments_of(base), new = moments_of(tail);
    double gap = new.mean - old.mean, degrees = (double)(base.count + tail.count - 2);
    if (fabs(gap) < least_step || !stays_beyond(tail, old.mean + gap / 2, gap))
        return false;
    double correlation = correlation_of(base, &old);
    double share =
        variance_of_mean(base.count, correlation) + variance_of_mean(tail.count, correlation);
    double t = gap / sqrt((old.squares + new.squares) / degrees * share);
    return stats_t_tail(t, degrees) < level;
}

/* A cheap check that lets nearly all nights skip the t-test. */
static bool may_differ(const struct watch *watch, size_t from, size_t split, struct span tail)
{
    double base = (watch->calm_sums[split] - watch->calm_sums[from]) / (double)(split - from);
    double direction = tail.values[tail.count - 1] > base ? 1 : -1;
    return stays_beyond(tail, base + direction * least_step / 2, direction);
}

/* The split that leaves the most runs nearer to their own level than to the other. */
static size_t date_step(const double *logs, size_t earliest, size_t last, double old, double new)
{
    size_t best = last;
    double gain = 0, best_gain = -INFINITY;
    for (size_t i = last + 1; i-- > earliest;) {
        gain += fabs(logs[i] - old) - fabs(logs[i] - new);
        if (gain > best_gain) {
            best_gain = gain;
            best = i;
        }
    }
    return best;
}

static bool step_at(const struct watch *watch, size_t last, const struct look *look,
                    struct changepoint *step)
{
    size_t tail_size = look->tail_size;
    if (last + 1 < watch->start + BASE_MIN + tail_size)
        return false;
    size_t split = last + 1 - tail_size;
    size_t from = split - watch->start > BASE_MAX ? split - BASE_MAX : watch->start;
    struct span base = {watch->logs + from, split - from}, tail = {watch->logs + split, tail_size};
    if (!may_differ(watch, from, split, tail) || !differs(base, tail, look->level))
        return false;
    double old = median_of(base), new = median_of(tail);
    size_t first = date_step(watch->logs, split - DATING_SLACK, last, old, new);
    *step = (struct changepoint){first, last, exp(old), exp(new)};
    return true;
}

static double middle_of(double a, double b, double c)
{
    return fmax(fmin(a, b), fmin(fmax(a, b), c));
}

struct changepoints changepoints_find(const double *values, size_t count)
{
    struct changepoints steps = {0};
    struct watch watch = {xcalloc(count + 1, sizeof(double)), xcalloc(count + 1, sizeof(double)),
                          0};
    double *logs = watch.logs;
    for (size_t last = 0; last < count; last++) {
        logs[last] = log(values[last]);
        if (last >= 2) /* A base ends before the newest run, so its sums may lag by one. */
            for (size_t i = last == 2 ? 0 : last - 1; i < last; i++)
                watch.calm_sums[i + 1] =
                    watch.calm_sums[i] + middle_of(logs[last - 2], logs[last - 1], logs[last]);
        struct changepoint step;
        for (size_t i = 0; i < COUNT_OF(looks); i++)
            if (step_at(&watch, last, &looks[i], &step)) {
                *ARRAY_ADD(steps.items, steps.count) = step;
                watch.start = step.first;
                break;
            }
    }
    free(watch.logs);
    free(watch.calm_sums);
    return steps;
}

enum {
    COLLAPSE_BASE_MIN = 3,
    COLLAPSE_RUNS = 30, /* that give the usual level; and after which a collapse is the usual */
    MOST_BAD_SPELLS = 2 /* among them; more are a second level that the provider has */
};

static const double collapse_factor = 3;
static const double recovery_factor = 1.5;

static size_t base_start(size_t at)
{
    return at > COLLAPSE_RUNS ? at - COLLAPSE_RUNS : 0;
}

double collapse_base(const double *costs, size_t at)
{
    return at ? median_of((struct span){costs + base_start(at), at - base_start(at)}) : NAN;
}

/* The usual level before that cost, if the cost is a collapse; else NaN. */
static double level_lost_at(const double *costs, size_t at)
{
    size_t from = base_start(at), spells = 0;
    double least = INFINITY;
    for (size_t i = from; i < at; i++)
        least = fmin(least, costs[i]);
    if (at < COLLAPSE_BASE_MIN || costs[at] < collapse_factor * least)
        return NAN;
    double usual = collapse_base(costs, at);
    double bad = collapse_factor * usual / recovery_factor;
    for (size_t i = from; i < at; i++)
        spells += costs[i] >= bad && (i == from || costs[i - 1] < bad);
    return costs[at] >= collapse_factor * usual && spells <= MOST_BAD_SPELLS ? usual : NAN;
}

bool collapse_is_over(double cost, double usual)
{
    return cost < recovery_factor * usual;
}

bool collapse_find(const double *costs, size_t count, struct changepoint *collapse)
{
    double usual = NAN;
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(usual)) {
            usual = level_lost_at(costs, i);
            first = i;
        } else if (collapse_is_over(costs[i], usual) || i - first == COLLAPSE_RUNS) {
            usual = NAN;
        }
    }
    if (!isnan(usual))
        *collapse = (struct changepoint){first, first, usual, costs[count - 1]};
    return !isnan(usual);
}
